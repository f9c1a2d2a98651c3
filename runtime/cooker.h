/* This library reads shader-cooker bundles. Copy this file and cooker.c into a C99 or C++ project, and link zstd.
 *
 * There is no global state. A bundle, a shader and a stage-set never change once they are made, so any number of
 * threads may read them, provided that the allocator is thread-safe. A damaged bundle gives an error code.
 *
 * docs/runtime.md shows the calls in order, and docs/headers.md explains the fields of a header. */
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
#define COOKER_NONE UINT32_MAX /* This value stands in place of an index where there is none. */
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

/* In the structs below, a field that does not apply is 0 or NULL. A format is the name of a VkFormat without its
 * prefix, such as "R32G32_SFLOAT". Sizes and offsets are in bytes. */

typedef struct CookerMember {
    const char *name;
    CookerType type;
    uint32_t rows, columns;
    uint32_t offset; /* The offset counts from the start of the buffer or struct that holds the member. */
    uint32_t size;
    bool used;
    bool row_major; /* This is the order as HLSL means it, which is the opposite of SPIR-V's. */
    uint32_t matrix_stride;
    uint32_t array_stride;
    uint32_t array_count; /* This is the number of dimensions, and `array` has the length of each. */
    const uint32_t *array;
    const char *struct_name;
    uint32_t member_count;
    const struct CookerMember *members;
    /* These place a bit field within the word at `offset`. Any other member has a width of 0. */
    uint32_t bit_offset, bit_width;
} CookerMember;

typedef struct CookerRegister {
    char kind; /* The kind is 'b', 't', 's' or 'u', or 0 if the source gives no register. */
    uint32_t slot;
    uint32_t space;
} CookerRegister;

typedef struct CookerDescriptor {
    const char *name;
    uint32_t set, binding;
    uint32_t count; /* The count is 0 for an unbounded array. */
    CookerDescriptorType type;
    CookerRegister hlsl;
    CookerResourceKind kind;
    bool writable, arrayed, multisampled;
    CookerType sampled_type;
    const char *format;
    uint32_t input_attachment_index;
    const char *counter_of;
    uint32_t size;   /* This is the size of a cbuffer. */
    uint32_t stride; /* This is the size of a structured buffer's element. */
    const char *struct_name;
    uint32_t member_count;
    const CookerMember *members;
    const char *sampler; /* This names the sampler that the texture is combined with. */
    CookerRegister sampler_hlsl;
    bool compares;  /* This is true if the combined sampler is a comparison sampler. */
    bool immutable; /* This is true for a static sampler, whose descriptor you do not write. */
    bool pinned;    /* This is true for an array whose binding was chosen, so that other arrays may share it. */
} CookerDescriptor;

typedef struct CookerPushConstants {
    const char *name;
    uint32_t size; /* The size is 0 if the stage has no such block. */
    uint32_t member_count;
    const CookerMember *members;
} CookerPushConstants;

typedef struct CookerNumber {
    int64_t integer; /* This holds the value of a bool or a whole number. */
    double real;     /* This holds the value of a floating-point number. */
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
    uint32_t index; /* The index is 1 for the second source of dual-source blending. */
    uint32_t stream;
} CookerVarying;

typedef struct CookerVertexAttribute {
    const char *semantic;
    uint32_t location;
    const char *format; /* This is the format in the vertex buffer. */
    uint32_t offset;
    bool used; /* This is true if the attribute is among the stage's inputs. */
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

/* These masks say which registers of space 0 a stage uses. The first word has a bit for each of the slots 0 to 63, and
 * the second for 64 to 127. */
typedef struct CookerSlotMasks {
    uint64_t b[2], t[2], s[2], u[2];
} CookerSlotMasks;

typedef struct CookerHeader {
    const char *entry_point;
    const char *vulkan; /* This is the lowest Vulkan version that the stage runs on, such as "1.1". */
    uint32_t feature_count;
    const char *const *features;
    uint32_t descriptor_count;
    const CookerDescriptor *descriptors; /* They are sorted by set and binding. */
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
    uint32_t shared_memory; /* This is the size of the stage's groupshared variables. */
    uint32_t output_vertices;
    uint32_t stream_output_count;
    const CookerCaptureBuffer *stream_output;
    CookerPushConstants shader_record;
    uint32_t payload_size, attribute_size, callable_data_size;
    uint32_t addressed_struct_count;
    const CookerPushConstants *addressed_structs; /* The code reaches these structs through buffer addresses. */
    uint32_t output_primitives;
    /* These describe the whole vertex that a vertex stage declares, in the order of declaration. A bundle from an
     * earlier release has no attributes here. */
    uint32_t vertex_attribute_count, vertex_stride;
    const CookerVertexAttribute *vertex_attributes;
} CookerHeader;

/* The values are those of VkDescriptorBindingFlagBits. */
typedef enum CookerBindingFlag {
    COOKER_UPDATE_AFTER_BIND = 1,
    COOKER_PARTIALLY_BOUND = 4,
    COOKER_VARIABLE_COUNT = 8
} CookerBindingFlag;

/* This describes an immutable sampler. Its modes are the values of Vulkan's enums. */
typedef struct CookerSampler {
    uint32_t mag_filter, min_filter, mipmap_mode, address_modes[3];
    bool compares;
    uint32_t compare_op, border_color, reduction;
    float mip_lod_bias, max_anisotropy, min_lod, max_lod; /* An anisotropy of 0 turns that filter off. */
} CookerSampler;

typedef struct CookerBinding {
    uint32_t set, binding;
    uint32_t type;   /* The type is a CookerDescriptorType, or COOKER_DESCRIPTOR_MUTABLE. */
    uint32_t count;  /* The count is 0 for an unbounded array. */
    uint32_t stages; /* This is a mask of CookerStageKinds, or COOKER_ALL_STAGES. */
    uint32_t flags;  /* This is a mask of CookerBindingFlags. */
    uint32_t mutable_type_count;
    const CookerDescriptorType *mutable_types;
    const CookerSampler *sampler; /* This is the binding's immutable sampler, if it has one. */
    const char *name;             /* Only a binding in a shared set or a heap has a name. */
    CookerRegister hlsl;          /* Only a binding in a shared set or a root signature has a register. */
    uint32_t size;                /* If the stages declare a cbuffer with different sizes, this is the largest. */
    uint32_t root_parameter;      /* This is the index of the binding's root parameter, or COOKER_NONE. */
} CookerBinding;

#define COOKER_DESCRIPTOR_MUTABLE 1000351000u /* This is VK_DESCRIPTOR_TYPE_MUTABLE_EXT. */

typedef struct CookerPushRange {
    uint32_t size, stages;
} CookerPushRange;

typedef enum CookerRootKind { COOKER_ROOT_CONSTANTS, COOKER_ROOT_DESCRIPTOR, COOKER_ROOT_TABLE } CookerRootKind;

typedef struct CookerRootParameter {
    CookerRootKind kind;
    uint32_t stages;
    uint32_t set, binding; /* A table takes a whole set. */
    uint32_t offset, size; /* These place root constants among the push constants. */
    CookerRegister hlsl;   /* A table has no register. */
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
    uint32_t general, closesthit, anyhit, intersection; /* Each is the index of a stage, or COOKER_NONE. */
    uint32_t record_size;
} CookerGroup;

/* A bundle stores this for a pipeline whose layout or groups do not follow from the stages' headers. Do not read it
 * directly: cooker_next_binding and the calls after it also work for a pipeline that has none. */
typedef struct CookerStoredPipeline {
    uint32_t binding_count, root_parameter_count, group_count, feature_count;
    const CookerBinding *bindings;
    const CookerRootParameter *root_parameters;
    const CookerGroup *groups;
    const char *const *features; /* The layout requires these device features. */
    CookerPushRange push_range;
    uint8_t digest[COOKER_DIGEST_SIZE];
} CookerStoredPipeline;

/* This is the value that one permutation gives to the specialization constant of a specialized axis. */
typedef struct CookerConstant {
    const char *name;
    uint32_t id;
    CookerType type; /* The type is int, uint or float. */
    uint32_t bits;
} CookerConstant;

typedef struct CookerStage {
    CookerStageKind kind;
    const uint32_t *spirv;
    size_t spirv_size; /* The size is in bytes. */
    CookerHeader header;
    /* Equal SPIR-V has an equal digest, so this can be the key of your VkShaderModules. */
    uint8_t module_digest[COOKER_DIGEST_SIZE];
    uint8_t header_digest[COOKER_DIGEST_SIZE];
    const CookerStoredPipeline *stored; /* This is NULL if the headers imply the whole pipeline. */
    uint32_t constant_count;            /* Pass the permutation's constants to Vulkan with cooker_vk_specialize. */
    const CookerConstant *constants;
} CookerStage;

/* A stage-set holds one permutation's stages, in pipeline order. It owns all that it points to, and may outlive its
 * bundle. */
typedef struct CookerStageSet {
    uint32_t stage_count;
    CookerStage stages[COOKER_MAX_STAGES];
} CookerStageSet;

typedef struct CookerAxis {
    const char *name;
    uint32_t value_count;
    /* The first value is the default. A NULL value stands for the explicit rows that leave the name undefined. */
    const char *const *values;
    uint32_t rank_count;       /* This equals value_count for an ordered axis, and is 0 for any other. */
    const uint32_t *ranks;     /* A rank is a value's place in the order from the least to the greatest. */
} CookerAxis;

typedef struct CookerShader {
    const char *name;
    uint32_t stage_count;
    const CookerStageKind *stages;
    uint32_t axis_count;
    const CookerAxis *axes;
    uint32_t permutation_count;
} CookerShader;

/* A value for one axis. Every call ignores a define whose name is NULL, such as the unused rest of an array. */
typedef struct CookerDefine {
    const char *name, *value;
} CookerDefine;

/* This names an axis on which the nearest permutation differs from the wanted one. A NULL value means undefined. */
typedef struct CookerDifference {
    const char *axis, *wanted, *found;
} CookerDifference;

/* `allocate` must align memory as malloc does. It may return NULL. */
typedef struct CookerAllocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} CookerAllocator;

/* A use is a permutation that playtests looked up, with the key that the engine attached to it. The key is aligned to 8
 * bytes. */
typedef struct CookerUse {
    const CookerShader *shader;
    uint32_t permutation;
    uint32_t key_size;
    const void *key;
} CookerUse;

typedef struct CookerBundle CookerBundle;
typedef struct CookerUses CookerUses;

/* Opens a bundle from its bytes, of which it reads only the first 92. `data` needs no alignment, and must outlive the
 * bundle. A NULL allocator means malloc and free. */
CookerResult cooker_open(const void *data, size_t size, const CookerAllocator *allocator, const CookerBundle **bundle);
/* Opens a patch, DLC or mod over the bundle `below`, which may itself be such a stack, or NULL. The stack has the
 * shaders of both, and works wherever a bundle does. Close it before you close `below`, which this call does not
 * change.
 *
 * For a patch, it returns COOKER_WRONG_BASE unless `below` has exactly the packs that the patch was cooked for. */
CookerResult cooker_open_over(const CookerBundle *below, const void *data, size_t size,
                              const CookerAllocator *allocator, const CookerBundle **stack);
void cooker_close(const CookerBundle *bundle);
/* Returns whether `--keep-going` wrote the bundle in spite of errors, so that some permutations are old or missing. */
bool cooker_is_incomplete(const CookerBundle *bundle);

/* A bundle's shaders are sorted by name. Free each shader that you get before you close its bundle. */
uint32_t cooker_shader_count(const CookerBundle *bundle);
CookerResult cooker_shader_at(const CookerBundle *bundle, uint32_t index, const CookerShader **shader);
CookerResult cooker_find_shader(const CookerBundle *bundle, const char *name, const CookerShader **shader);
void cooker_free_shader(const CookerShader *shader);

/* Finds the index of the permutation that has these defines. They may come in any order, and an axis that they do not
 * name takes its default. The call allocates nothing. */
CookerResult cooker_find_permutation(const CookerShader *shader, const CookerDefine *defines, size_t count,
                                     uint32_t *permutation);
/* Does the same as cooker_find_permutation, but skips each define that the shader has no axis for. */
CookerResult cooker_match_permutation(const CookerShader *shader, const CookerDefine *defines, size_t count,
                                      uint32_t *permutation);
/* Does the same as cooker_match_permutation if that permutation was cooked, and sets `difference_count` to 0. Otherwise
 * it reads all permutations, and gives the one that differs in the fewest axes. `differences` must be NULL, or have
 * room for one entry for each axis. */
CookerResult cooker_find_nearest(const CookerShader *shader, const CookerDefine *defines, size_t count,
                                 uint32_t *permutation, CookerDifference *differences, uint32_t *difference_count);
/* Writes the permutation's values into `defines`, which must have room for one define for each axis. */
CookerResult cooker_permutation_defines(const CookerShader *shader, uint32_t permutation, CookerDefine *defines);

/* Decodes a permutation's SPIR-V and headers. Free the result with cooker_free_stage_set. */
CookerResult cooker_load(const CookerShader *shader, uint32_t permutation, const CookerStageSet **stages);
void cooker_free_stage_set(const CookerStageSet *stages);

/* Does the work of cooker_find_shader, cooker_find_permutation and cooker_load in one call. */
CookerResult cooker_load_by_name(const CookerBundle *bundle, const char *shader, const CookerDefine *defines,
                                 size_t count, const CookerStageSet **stages);

/* Opens the uses of the list that the bundle was cooked from, in the order of first use. They own their shaders and
 * keys. Close them before you close the bundle. */
CookerResult cooker_open_uses(const CookerBundle *bundle, CookerUses **uses);
uint32_t cooker_use_count(const CookerUses *uses);
/* Returns NULL if the index is past the last use. */
const CookerUse *cooker_use_at(const CookerUses *uses, uint32_t index);
/* Loads a use's permutation as cooker_load does, but keeps each decoded block until the last use that needs it has been
 * loaded. So loading every use once decodes each block once. The call changes `uses`, so only one thread at a time may
 * make it. */
CookerResult cooker_load_use(CookerUses *uses, uint32_t index, const CookerStageSet **stages);
void cooker_close_uses(CookerUses *uses);

/* Explains why a lookup gave COOKER_NOT_FOUND, and lists the names or values that exist. It writes as much of the
 * explanation as fits into `text`, and returns `text`. */
const char *cooker_explain_miss(const CookerBundle *bundle, const char *shader, const CookerDefine *defines,
                                size_t count, char *text, size_t capacity);

/* These two return NULL if there is no such stage or descriptor. An array is found by any of its registers, and a
 * combined image sampler by its texture's or its sampler's. Root constants have no descriptor: see
 * cooker_root_parameter. */
const CookerStage *cooker_find_stage(const CookerStageSet *stages, CookerStageKind kind);
const CookerDescriptor *cooker_find_register(const CookerHeader *header, char kind, uint32_t slot, uint32_t space);

/* Steps through the whole layout in the order of sets and bindings, including the bindings that no stage uses:
 *
 *     CookerBinding binding;
 *     for (uint64_t cursor = 0; cooker_next_binding(stages, &cursor, &binding);) ...
 *
 * This call and those below also take a stage-set that you have put together from the stages of several others. */
bool cooker_next_binding(const CookerStageSet *stages, uint64_t *cursor, CookerBinding *binding);
uint32_t cooker_set_count(const CookerStageSet *stages);
/* Returns a digest of one set's layout. Sets with the same digest have the same VkDescriptorSetLayout, in any
 * bundle. */
uint64_t cooker_set_digest(const CookerStageSet *stages, uint32_t set);
CookerPushRange cooker_push_range(const CookerStageSet *stages);
/* Returns where a parameter of the root signature went, or NULL if the index is past the last parameter. */
const CookerRootParameter *cooker_root_parameter(const CookerStageSet *stages, uint32_t index);
/* Gets one of a ray-tracing pipeline's groups, which are sorted by kind. Returns false if the index is past the last
 * group. A stage-set that you have put together has at most one group of each kind. To have more, list the stages in
 * one shader of a manifest. */
bool cooker_group(const CookerStageSet *stages, uint32_t index, CookerGroup *group);

const char *cooker_result_text(CookerResult result);

#ifdef __cplusplus
}
#endif
#endif
