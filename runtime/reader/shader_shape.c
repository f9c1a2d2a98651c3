/* These tables describe how a shader's description is decoded. */

typedef struct AxisIndex {
    uint32_t first_bit, bit_count; /* These give the axis's bits in a key, counted from the key's end. */
    const char *const **sorted;    /* The axis's values are sorted here for a binary search. */
} AxisIndex;

typedef struct SpecializedAxis {
    CookerConstant constant;
    uint32_t position, word_count;
    const uint32_t *words; /* Each of the axis's values has one word. */
} SpecializedAxis;

/* A merged row is one permutation of a merged shader. */
typedef struct MergedRow {
    const struct Shader *source; /* This is the shader of the layer that stores the permutation. */
    const uint8_t *key;          /* The key is for the merged axes. */
    uint32_t index;              /* This is the permutation's index in the source. */
    uint8_t key_size;
    bool is_upper;
} MergedRow;

typedef struct Shader {
    CookerShader open; /* This field comes first, so that one pointer serves for both structs. */
    const CookerBundle *bundle;
    Bytes stage_labels; /* The labels are still encoded as msgpack. */
    uint64_t table;
    bool has_pipelines;
    uint32_t specialized_count;
    const SpecializedAxis *specialized;
    uint32_t key_size;
    AxisIndex *indices;
    Arena arena;
    /* These fields are set if the shader is merged from two versions. Its bundle then owns it and both versions. */
    MergedRow *rows;
    const struct Shader *lower, *upper;
} Shader;

static const Field axis_fields[] = {
    FIELD(CookerAxis, name, a_text, NEEDED),
    LIST_OF(CookerAxis, values, value_count, a_text_or_nil),
    LIST_OF(CookerAxis, ranks, rank_count, a_u32)};
static const Shape an_axis = SHAPE(TUPLE, CookerAxis, axis_fields);
static const Field specialized_fields[] = {
    FIELD(SpecializedAxis, constant.name, a_text, NEEDED),
    FIELD(SpecializedAxis, position, a_u32, NEEDED),
    FIELD(SpecializedAxis, constant.id, a_u32, NEEDED),
    FIELD(SpecializedAxis, constant.type, a_type, NEEDED),
    LIST_OF(SpecializedAxis, words, word_count, a_u32)};
static const Shape a_specialized_axis = SHAPE(TUPLE, SpecializedAxis, specialized_fields);
static const Field shader_fields[] = {
    FIELD(Shader, open.name, a_text, NEEDED),
    LIST_OF(Shader, open.stages, open.stage_count, a_stage),
    LIST_OF(Shader, open.axes, open.axis_count, an_axis),
    FIELD(Shader, table, a_u64, NEEDED),
    FIELD(Shader, open.permutation_count, a_u32, NEEDED),
    FIELD(Shader, has_pipelines, a_flag, MAYBE),
    LIST_OF(Shader, specialized, specialized_count, a_specialized_axis)};
static const Shape a_shader = SHAPE(TUPLE, Shader, shader_fields);
