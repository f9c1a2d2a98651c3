/* The shape of a shader's description. */

typedef struct AxisIndex {
    uint32_t first_bit, bit_count; /* in a key, counted from its end */
    const char *const **sorted;    /* the axis's values, for a binary search */
} AxisIndex;

typedef struct Shader {
    CookerShader open; /* first, so that one pointer serves for both */
    const CookerBundle *bundle;
    uint64_t table;
    bool has_pipelines;
    uint32_t key_size;
    AxisIndex *indices;
    Arena arena;
} Shader;

static const Field axis_fields[] = {
    FIELD(CookerAxis, name, a_text, NEEDED),
    LIST_OF(CookerAxis, values, value_count, a_text_or_nil)};
static const Shape an_axis = SHAPE(TUPLE, CookerAxis, axis_fields);
static const Field shader_fields[] = {
    FIELD(Shader, open.name, a_text, NEEDED),
    LIST_OF(Shader, open.stages, open.stage_count, a_stage),
    LIST_OF(Shader, open.axes, open.axis_count, an_axis),
    FIELD(Shader, table, a_u64, NEEDED),
    FIELD(Shader, open.permutation_count, a_u32, NEEDED),
    FIELD(Shader, has_pipelines, a_flag, MAYBE)};
static const Shape a_shader = SHAPE(TUPLE, Shader, shader_fields);
