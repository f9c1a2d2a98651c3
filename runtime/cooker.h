/* Reads shader-cooker bundles. Copy this file and cooker.c into a C99 or C++ project, and link zstd.
 *
 * There is no global state. A bundle, a shader and a stage-set never change once made, so any number of threads may
 * read them, provided that the allocator is thread-safe. Any damage gives an error code.
 *
 * docs/runtime.md shows the calls in order, and docs/headers.md explains the fields of a header.
 */
#ifndef COOKER_H
#define COOKER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COOKER_MAX_STAGES 64
#define COOKER_MAX_CONSTANTS 64
#define COOKER_DIGEST_SIZE 16
#define COOKER_NONE UINT32_MAX /* in place of an index */
#define COOKER_ALL_STAGES 0x3FFFu

typedef enum CookerResult {
    COOKER_OK,
    COOKER_NOT_FOUND,
    COOKER_NOT_A_BUNDLE,
    COOKER_TOO_NEW,
    COOKER_TRUNCATED,
    COOKER_DAMAGED,
    COOKER_OUT_OF_MEMORY,
    COOKER_WRONG_BASE
} CookerResult;

/* The values are those of VkShaderStageFlagBits. */
typedef enum CookerStageKind {
    COOKER_STAGE_VERTEX = 0x1,
    COOKER_STAGE_HULL = 0x2,
    COOKER_STAGE_DOMAIN = 0x4,
    COOKER_STAGE_GEOMETRY = 0x8,
    COOKER_STAGE_PIXEL = 0x10,
    COOKER_STAGE_COMPUTE = 0x20,
    COOKER_STAGE_AMPLIFICATION = 0x40,
    COOKER_STAGE_MESH = 0x80,
    COOKER_STAGE_RAYGEN = 0x100,
    COOKER_STAGE_ANYHIT = 0x200,
    COOKER_STAGE_CLOSESTHIT = 0x400,
    COOKER_STAGE_MISS = 0x800,
    COOKER_STAGE_INTERSECTION = 0x1000,
    COOKER_STAGE_CALLABLE = 0x2000
} CookerStageKind;

/* The values are those of VkDescriptorType. */
typedef enum CookerDescriptorType {
    COOKER_DESCRIPTOR_SAMPLER = 0,
    COOKER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER = 1,
    COOKER_DESCRIPTOR_SAMPLED_IMAGE = 2,
    COOKER_DESCRIPTOR_STORAGE_IMAGE = 3,
    COOKER_DESCRIPTOR_UNIFORM_TEXEL_BUFFER = 4,
    COOKER_DESCRIPTOR_STORAGE_TEXEL_BUFFER = 5,
    COOKER_DESCRIPTOR_UNIFORM_BUFFER = 6,
    COOKER_DESCRIPTOR_STORAGE_BUFFER = 7,
    COOKER_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC = 8,
    COOKER_DESCRIPTOR_INPUT_ATTACHMENT = 10,
    COOKER_DESCRIPTOR_ACCELERATION_STRUCTURE = 1000150000
} CookerDescriptorType;

typedef enum CookerResourceKind {
    COOKER_KIND_CBUFFER,
    COOKER_KIND_TBUFFER,
    COOKER_KIND_STRUCTURED_BUFFER,
    COOKER_KIND_BYTE_ADDRESS_BUFFER,
    COOKER_KIND_STORAGE_BLOCK,
    COOKER_KIND_COUNTER,
    COOKER_KIND_TEXEL_BUFFER,
    COOKER_KIND_TEXTURE_1D,
    COOKER_KIND_TEXTURE_2D,
    COOKER_KIND_TEXTURE_3D,
    COOKER_KIND_TEXTURE_CUBE,
    COOKER_KIND_SUBPASS_INPUT,
    COOKER_KIND_SAMPLER,
    COOKER_KIND_COMPARISON_SAMPLER,
    COOKER_KIND_ACCELERATION_STRUCTURE
} CookerResourceKind;

typedef enum CookerType {
    COOKER_TYPE_NONE,
    COOKER_TYPE_STRUCT,
    COOKER_TYPE_BOOL,
    COOKER_TYPE_HALF,
    COOKER_TYPE_FLOAT,
    COOKER_TYPE_DOUBLE,
    COOKER_TYPE_INT8,
    COOKER_TYPE_UINT8,
    COOKER_TYPE_INT16,
    COOKER_TYPE_UINT16,
    COOKER_TYPE_INT,
    COOKER_TYPE_UINT,
    COOKER_TYPE_INT64,
    COOKER_TYPE_UINT64
} CookerType;

typedef enum CookerPrimitive {
    COOKER_PRIMITIVE_NONE,
    COOKER_PRIMITIVE_POINT,
    COOKER_PRIMITIVE_LINE,
    COOKER_PRIMITIVE_LINE_ADJACENCY,
    COOKER_PRIMITIVE_TRIANGLE,
    COOKER_PRIMITIVE_TRIANGLE_ADJACENCY
} CookerPrimitive;

/* In all that follows, a field that does not apply is 0 or NULL. A format is a VkFormat's name without the prefix. */

typedef struct CookerMember {
    const char *name;
    CookerType type;
    uint32_t rows, columns;
    uint32_t offset; /* from the start of its parent */
    uint32_t size;
    bool used;
    bool row_major; /* as HLSL means it */
    uint32_t matrix_stride;
    uint32_t array_stride;
    uint32_t array_count; /* of dimensions */
    const uint32_t *array;
    const char *struct_name;
    uint32_t member_count;
    const struct CookerMember *members;
    uint32_t bit_offset, bit_width; /* of a bit field within the word at offset. Any other member has a width of 0 */
} CookerMember;

typedef struct CookerRegister {
    char kind; /* 'b', 't', 's' or 'u', or 0 where the source gives no register */
    uint32_t slot;
    uint32_t space;
} CookerRegister;

typedef struct CookerDescriptor {
    const char *name;
    uint32_t set, binding;
    uint32_t count; /* 0 for an unbounded array */
    CookerDescriptorType type;
    CookerRegister hlsl;
    CookerResourceKind kind;
    bool writable, arrayed, multisampled;
    CookerType sampled_type;
    const char *format;
    uint32_t input_attachment_index;
    const char *counter_of;
    uint32_t size;   /* of a cbuffer */
    uint32_t stride; /* of a structured buffer */
    const char *struct_name;
    uint32_t member_count;
    const CookerMember *members;
    const char *sampler; /* the one that this texture is combined with */
    CookerRegister sampler_hlsl;
    bool compares;  /* that sampler */
    bool immutable; /* a static sampler, which takes no write */
    bool pinned;    /* an array whose binding was chosen, and may hold other arrays too */
} CookerDescriptor;

typedef struct CookerPushConstants {
    const char *name;
    uint32_t size; /* 0 if the stage has none */
    uint32_t member_count;
    const CookerMember *members;
} CookerPushConstants;

typedef struct CookerNumber {
    int64_t integer; /* for a bool or a whole number */
    double real;     /* for the other types */
} CookerNumber;

typedef struct CookerSpecializationConstant {
    const char *name;
    uint32_t id;
    CookerType type;
    uint32_t size;
    CookerNumber default_value;
} CookerSpecializationConstant;

typedef struct CookerVarying {
    const char *semantic;
    uint32_t location;
    const char *format;
    bool patch;
    uint32_t index; /* 1 for the second source of dual-source blending */
    uint32_t stream;
} CookerVarying;

typedef struct CookerVertexAttribute {
    const char *semantic;
    uint32_t location;
    const char *format; /* in the vertex buffer */
    uint32_t offset;
    bool used; /* whether it is among the stage's inputs */
} CookerVertexAttribute;

typedef struct CookerCapture {
    const char *semantic;
    uint32_t offset;
    const char *format;
} CookerCapture;

typedef struct CookerCaptureBuffer {
    uint32_t buffer, stream, stride;
    uint32_t capture_count;
    const CookerCapture *captures;
} CookerCaptureBuffer;

typedef struct CookerDescriptorCounts {
    uint32_t images, buffers, texel_buffers;
} CookerDescriptorCounts;

/* The registers of space 0 in use: a bit for each of the slots 0 to 63, then for 64 to 127. */
typedef struct CookerSlotMasks {
    uint64_t b[2], t[2], s[2], u[2];
} CookerSlotMasks;

typedef struct CookerHeader {
    const char *entry_point;
    const char *vulkan; /* the least version, such as "1.1" */
    uint32_t feature_count;
    const char *const *features;
    uint32_t descriptor_count;
    const CookerDescriptor *descriptors; /* sorted by set and binding */
    CookerDescriptorCounts descriptor_counts;
    CookerSlotMasks slot_masks;
    CookerPushConstants push_constants;
    uint32_t specialization_constant_count;
    const CookerSpecializationConstant *specialization_constants;
    uint32_t input_count, output_count;
    const CookerVarying *inputs, *outputs;
    uint32_t builtin_input_count, builtin_output_count;
    const char *const *builtin_inputs, *const *builtin_outputs;
    uint32_t workgroup_size[3];
    uint32_t patch_control_points;
    CookerPrimitive input_primitive;
    uint32_t wave_size;
    bool y_flipped;
    uint32_t shared_memory; /* bytes */
    uint32_t output_vertices;
    uint32_t stream_output_count;
    const CookerCaptureBuffer *stream_output;
    CookerPushConstants shader_record;
    uint32_t payload_size, attribute_size, callable_data_size;
    uint32_t addressed_struct_count;
    const CookerPushConstants *addressed_structs; /* those that the code reaches through buffer addresses */
    uint32_t output_primitives;
    /* The whole vertex that a vertex stage declares, in that order. A bundle of an earlier release has none. */
    uint32_t vertex_attribute_count, vertex_stride;
    const CookerVertexAttribute *vertex_attributes;
} CookerHeader;

/* The values are those of VkDescriptorBindingFlagBits. */
typedef enum CookerBindingFlag {
    COOKER_UPDATE_AFTER_BIND = 1,
    COOKER_PARTIALLY_BOUND = 4,
    COOKER_VARIABLE_COUNT = 8
} CookerBindingFlag;

/* With Vulkan's values. */
typedef struct CookerSampler {
    uint32_t mag_filter, min_filter, mipmap_mode, address_modes[3];
    bool compares;
    uint32_t compare_op, border_color, reduction;
    float mip_lod_bias, max_anisotropy, min_lod, max_lod; /* an anisotropy of 0 turns it off */
} CookerSampler;

typedef struct CookerBinding {
    uint32_t set, binding;
    uint32_t type;   /* a CookerDescriptorType, or COOKER_DESCRIPTOR_MUTABLE */
    uint32_t count;  /* 0 for an unbounded array */
    uint32_t stages; /* CookerStageKinds, or COOKER_ALL_STAGES */
    uint32_t flags;  /* CookerBindingFlags */
    uint32_t mutable_type_count;
    const CookerDescriptorType *mutable_types;
    const CookerSampler *sampler; /* an immutable one */
    const char *name;             /* in a shared set or a heap */
    CookerRegister hlsl;          /* in a shared set or a root signature */
    uint32_t size;                /* of a cbuffer that the stages declare with several: the largest */
    uint32_t root_parameter;      /* or COOKER_NONE */
} CookerBinding;

#define COOKER_DESCRIPTOR_MUTABLE 1000351000u /* VK_DESCRIPTOR_TYPE_MUTABLE_EXT */

typedef struct CookerPushRange {
    uint32_t size, stages;
} CookerPushRange;

typedef enum CookerRootKind { COOKER_ROOT_CONSTANTS, COOKER_ROOT_DESCRIPTOR, COOKER_ROOT_TABLE } CookerRootKind;

typedef struct CookerRootParameter {
    CookerRootKind kind;
    uint32_t stages;
    uint32_t set, binding; /* a table is a whole set */
    uint32_t offset, size; /* of constants, among the push constants */
    CookerRegister hlsl;   /* of all but a table */
} CookerRootParameter;

typedef enum CookerGroupKind {
    COOKER_GROUP_RAYGEN,
    COOKER_GROUP_MISS,
    COOKER_GROUP_HIT,
    COOKER_GROUP_CALLABLE
} CookerGroupKind;

typedef struct CookerGroup {
    const char *name;
    CookerGroupKind kind;
    uint32_t general, closesthit, anyhit, intersection; /* indices of stages, or COOKER_NONE */
    uint32_t record_size;
} CookerGroup;

/* Where the headers do not say it all. Read it through cooker_next_binding and the calls after that one. */
typedef struct CookerStoredPipeline {
    uint32_t binding_count, root_parameter_count, group_count, feature_count;
    const CookerBinding *bindings;
    const CookerRootParameter *root_parameters;
    const CookerGroup *groups;
    const char *const *features; /* what its layout requires */
    CookerPushRange push_range;
    uint8_t digest[COOKER_DIGEST_SIZE];
} CookerStoredPipeline;

/* What a specialized axis must be set to. */
typedef struct CookerConstant {
    const char *name;
    uint32_t id;
    CookerType type; /* int, uint or float */
    uint32_t bits;
} CookerConstant;

typedef struct CookerStage {
    CookerStageKind kind;
    const uint32_t *spirv;
    size_t spirv_size; /* in bytes */
    CookerHeader header;
    uint8_t module_digest[COOKER_DIGEST_SIZE]; /* equal for equal SPIR-V: a key for your VkShaderModules */
    uint8_t header_digest[COOKER_DIGEST_SIZE];
    const CookerStoredPipeline *stored; /* or NULL */
    uint32_t constant_count;            /* the permutation's own: pass them on with cooker_vk_specialize */
    const CookerConstant *constants;
} CookerStage;

/* One permutation's stages, in pipeline order. It owns all that it points to, and may outlive its bundle. */
typedef struct CookerStageSet {
    uint32_t stage_count;
    CookerStage stages[COOKER_MAX_STAGES];
} CookerStageSet;

typedef struct CookerAxis {
    const char *name;
    uint32_t value_count;
    const char *const *values; /* the first is the default; NULL stands for rows that leave the name undefined */
} CookerAxis;

typedef struct CookerShader {
    const char *name;
    uint32_t stage_count;
    const CookerStageKind *stages;
    uint32_t axis_count;
    const CookerAxis *axes;
    uint32_t permutation_count;
} CookerShader;

typedef struct CookerDefine {
    const char *name, *value;
} CookerDefine;

/* NULL stands for undefined. */
typedef struct CookerDifference {
    const char *axis, *wanted, *found;
} CookerDifference;

/* `allocate` aligns as malloc does, and may return NULL. */
typedef struct CookerAllocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} CookerAllocator;

/* A permutation that playtests used, with the key that the engine attached to it. The key is aligned to 8 bytes. */
typedef struct CookerUse {
    const CookerShader *shader;
    uint32_t permutation;
    uint32_t key_size;
    const void *key;
} CookerUse;

typedef struct CookerBundle CookerBundle;
typedef struct CookerUses CookerUses;

/* Reads only the first 92 bytes. `data` needs no alignment, and must outlive the bundle. A NULL allocator means malloc
 * and free. */
CookerResult cooker_open(const void *data, size_t size, const CookerAllocator *allocator, const CookerBundle **bundle);
/* Opens a patch, DLC or mod over a bundle, which may itself be such a stack, or NULL. The result has the shaders of
 * both, and every call takes it. Close it before `below`, which stays as it was.
 *
 * A patch gives COOKER_WRONG_BASE unless `below` has exactly the packs that it was cooked for. */
CookerResult cooker_open_over(const CookerBundle *below, const void *data, size_t size,
                              const CookerAllocator *allocator, const CookerBundle **stack);
void cooker_close(const CookerBundle *bundle);
/* Whether `--keep-going` wrote it in spite of errors, so that some permutations are old or missing. */
bool cooker_is_incomplete(const CookerBundle *bundle);

/* Shaders are sorted by name. Free each before you close its bundle. */
uint32_t cooker_shader_count(const CookerBundle *bundle);
CookerResult cooker_shader_at(const CookerBundle *bundle, uint32_t index, const CookerShader **shader);
CookerResult cooker_find_shader(const CookerBundle *bundle, const char *name, const CookerShader **shader);
void cooker_free_shader(const CookerShader *shader);

/* The defines may come in any order, and an axis that is not named takes its default. Allocates nothing. */
CookerResult cooker_find_permutation(const CookerShader *shader, const CookerDefine *defines, size_t count,
                                     uint32_t *permutation);
/* The same, but it skips the defines that the shader has no axis for. */
CookerResult cooker_match_permutation(const CookerShader *shader, const CookerDefine *defines, size_t count,
                                      uint32_t *permutation);
/* As cooker_match_permutation, or else the one that differs in the fewest axes, for which it reads them all.
 * `differences` is NULL or has room for each axis, and `difference_count` gets 0 for the very one. */
CookerResult cooker_find_nearest(const CookerShader *shader, const CookerDefine *defines, size_t count,
                                 uint32_t *permutation, CookerDifference *differences, uint32_t *difference_count);
/* Fills in one define for each axis. */
CookerResult cooker_permutation_defines(const CookerShader *shader, uint32_t permutation, CookerDefine *defines);

CookerResult cooker_load(const CookerShader *shader, uint32_t permutation, const CookerStageSet **stages);
void cooker_free_stage_set(const CookerStageSet *stages);

/* The three steps above in one call. */
CookerResult cooker_load_by_name(const CookerBundle *bundle, const char *shader, const CookerDefine *defines,
                                 size_t count, const CookerStageSet **stages);

/* The uses of the list that the bundle was cooked from, in the order of first use. Close them before the bundle. They
 * own their shaders and keys. */
CookerResult cooker_open_uses(const CookerBundle *bundle, CookerUses **uses);
uint32_t cooker_use_count(const CookerUses *uses);
const CookerUse *cooker_use_at(const CookerUses *uses, uint32_t index); /* NULL past the last */
/* As cooker_load, but it keeps each decoded block until the last use that needs it has been loaded. So loading every
 * use once decodes each block once. This changes `uses`: only one thread at a time may call it. */
CookerResult cooker_load_use(CookerUses *uses, uint32_t index, const CookerStageSet **stages);
void cooker_close_uses(CookerUses *uses);

/* After COOKER_NOT_FOUND: writes why, and which names or values exist, cut to fit. Returns `text`. */
const char *cooker_explain_miss(const CookerBundle *bundle, const char *shader, const CookerDefine *defines,
                                size_t count, char *text, size_t capacity);

/* These return NULL if there is none. An array is found by any of its registers, and a combined image
 * sampler by either of its two. Root constants are no descriptor: see cooker_root_parameter. */
const CookerStage *cooker_find_stage(const CookerStageSet *stages, CookerStageKind kind);
const CookerDescriptor *cooker_find_register(const CookerHeader *header, char kind, uint32_t slot, uint32_t space);

/* The whole layout, with the bindings that no stage uses, in the order of sets and bindings:
 *
 *     CookerBinding binding;
 *     for (uint64_t cursor = 0; cooker_next_binding(stages, &cursor, &binding);) ...
 *
 * These calls also take a stage-set that you have put together from the stages of several. */
bool cooker_next_binding(const CookerStageSet *stages, uint64_t *cursor, CookerBinding *binding);
uint32_t cooker_set_count(const CookerStageSet *stages);
/* Sets with the same digest have the same VkDescriptorSetLayout, in any bundle. */
uint64_t cooker_set_digest(const CookerStageSet *stages, uint32_t set);
CookerPushRange cooker_push_range(const CookerStageSet *stages);
/* NULL past the last. */
const CookerRootParameter *cooker_root_parameter(const CookerStageSet *stages, uint32_t index);
/* A ray-tracing pipeline's groups, in the order of their kinds. Returns false past the last. A stage-set that you
 * have put together has one group of each kind at most: for more, list the stages in one shader of a manifest. */
bool cooker_group(const CookerStageSet *stages, uint32_t index, CookerGroup *group);

const char *cooker_result_text(CookerResult result);

#ifdef __cplusplus
}
#endif
#endif
