#include "stand_in.h"

#include <stdlib.h>
#include <string.h>

#include "support.h"

/* These numbers are from the SPIR-V specification. */
enum { MAGIC = 0x07230203, VERSION_1_0 = 0x10000, VERSION_1_4 = 0x10400, LOGICAL = 0, GLSL450 = 1 };
enum { OUTPUT = 3, TASK_PAYLOAD = 5402 };
enum { OP_EXTENSION = 10, OP_MEMORY_MODEL = 14, OP_ENTRY_POINT, OP_EXECUTION_MODE, OP_CAPABILITY };
enum { OP_TYPE_VOID = 19, OP_TYPE_INT = 21, OP_TYPE_FLOAT, OP_TYPE_VECTOR, OP_TYPE_ARRAY = 28, OP_TYPE_POINTER = 32 };
enum { OP_TYPE_FUNCTION = 33, OP_CONSTANT = 43, OP_FUNCTION = 54, OP_FUNCTION_END = 56, OP_VARIABLE = 59 };
enum { OP_STORE = 62, OP_DECORATE = 71, OP_LABEL = 248, OP_RETURN = 253, OP_EMIT_MESH_TASKS = 5294 };
enum { SHADER = 1, TESSELLATION = 3, FLOAT64 = 10, INT64, STORAGE_INPUT_OUTPUT_16 = 4436 };
enum { RAY_TRACING = 4479, MESH_SHADING = 5283 };
enum { VERTEX, TESSELLATION_CONTROL, TESSELLATION_EVALUATION, RAY_GENERATION = 5313, TASK = 5364, MESH };
enum { LOCAL_SIZE = 17, OUTPUT_VERTICES = 26, OUTPUT_PRIMITIVES = 5270, OUTPUT_TRIANGLES = 5298 };
enum { BUILT_IN = 11, PATCH = 15, LOCATION = 30, POINT_SIZE = 1 };

enum { MAX_OUTPUTS = 96, MAIN = 1, FIRST_OUTPUT, POINT = FIRST_OUTPUT + MAX_OUTPUTS, FIRST_FREE_ID };

typedef struct Writer {
    uint32_t *start, *at;
    uint32_t next_id;
} Writer;

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, COUNT(((const uint32_t[]){__VA_ARGS__}))
#define EMIT(writer, ...) emit(writer, WORDS(__VA_ARGS__))
#define TYPE(writer, op, ...) intern(writer, WORDS(op, 0, __VA_ARGS__))

static uint32_t *emit(Writer *writer, const uint32_t *words, size_t count)
{
    uint32_t *first = memcpy(writer->at, words, count * sizeof *words);
    *first |= (uint32_t)count << 16;
    writer->at += count;
    return first;
}

/* Returns the id of a type, and declares the type if it is new, since SPIR-V allows only one declaration. The function
 * fills in the id, which is the second word. */
static uint32_t intern(Writer *writer, const uint32_t *words, size_t count)
{
    for (uint32_t *each = writer->start; each < writer->at; each += *each >> 16) {
        if (*each == (words[0] | count << 16) && !memcmp(each + 2, words + 2, (count - 2) * sizeof *words))
            return each[1];
    }
    return emit(writer, words, count)[1] = writer->next_id++;
}

/* Adds data to the instruction that was written last. */
static void extend(Writer *writer, uint32_t *first, const void *data, size_t size)
{
    size_t count = (size + 3) / 4;
    memcpy(memset(writer->at, 0, 4 * count), data, size);
    writer->at += count;
    *first += (uint32_t)count << 16;
}

static void require_extension(Writer *writer, const char *name)
{
    extend(writer, EMIT(writer, OP_EXTENSION), name, strlen(name) + 1);
}

static uint32_t bits_of(const char *format)
{
    return (uint32_t)atoi(format + (*format != '\0'));
}

static uint32_t type_of(Writer *writer, const char *format)
{
    uint32_t bits = bits_of(format), channels = 1;
    while (channels < 4 && strlen(format) > 3 * channels && format[3 * channels] != '_')
        channels++;
    uint32_t scalar = strstr(format, "SFLOAT") ? TYPE(writer, OP_TYPE_FLOAT, bits)
                                               : TYPE(writer, OP_TYPE_INT, bits, strstr(format, "SINT") != NULL);
    return channels > 1 ? TYPE(writer, OP_TYPE_VECTOR, scalar, channels) : scalar;
}

static uint32_t constant(Writer *writer, const char *format, uint32_t bits)
{
    uint32_t type = type_of(writer, format), id = writer->next_id++;
    EMIT(writer, OP_CONSTANT, type, id, bits);
    return id;
}

static void write_preamble(Writer *writer, CookerStageKind kind, const CookerVarying *outputs, uint32_t count)
{
    bool is_mesh = kind == COOKER_STAGE_MESH || kind == COOKER_STAGE_AMPLIFICATION;
    bool is_ray = kind == COOKER_STAGE_RAYGEN, has_16_bits = false;
    uint32_t classic = kind == COOKER_STAGE_VERTEX ? SHADER : TESSELLATION;
    EMIT(writer, OP_CAPABILITY, is_mesh ? MESH_SHADING : is_ray ? RAY_TRACING : classic);
    for (uint32_t at = 0; at < count; at++) {
        uint32_t bits = bits_of(outputs[at].format), wide = strstr(outputs[at].format, "SFLOAT") ? FLOAT64 : INT64;
        has_16_bits |= bits == 16;
        if (bits != 32)
            EMIT(writer, OP_CAPABILITY, bits == 16 ? STORAGE_INPUT_OUTPUT_16 : wide);
    }
    if (is_mesh || is_ray)
        require_extension(writer, is_mesh ? "SPV_EXT_mesh_shader" : "SPV_KHR_ray_tracing");
    if (has_16_bits)
        require_extension(writer, "SPV_KHR_16bit_storage");
    EMIT(writer, OP_MEMORY_MODEL, LOGICAL, GLSL450);
}

static void write_entry_point(Writer *writer, CookerStageKind kind, uint32_t count, uint32_t vertices)
{
    uint32_t model = kind == COOKER_STAGE_VERTEX   ? VERTEX
                     : kind == COOKER_STAGE_HULL   ? TESSELLATION_CONTROL
                     : kind == COOKER_STAGE_DOMAIN ? TESSELLATION_EVALUATION
                     : kind == COOKER_STAGE_MESH   ? MESH
                                                   : RAY_GENERATION;
    uint32_t *entry = EMIT(writer, OP_ENTRY_POINT, model, MAIN);
    extend(writer, entry, "main", sizeof "main");
    for (uint32_t id = FIRST_OUTPUT; id <= POINT; id++) {
        if (id < FIRST_OUTPUT + count || (id == POINT && model == VERTEX))
            extend(writer, entry, &id, sizeof id);
    }
    if (model == TESSELLATION_CONTROL || model == MESH)
        EMIT(writer, OP_EXECUTION_MODE, MAIN, OUTPUT_VERTICES, vertices);
    if (model == MESH) {
        EMIT(writer, OP_EXECUTION_MODE, MAIN, LOCAL_SIZE, 1, 1, 1);
        EMIT(writer, OP_EXECUTION_MODE, MAIN, OUTPUT_PRIMITIVES, 1);
        EMIT(writer, OP_EXECUTION_MODE, MAIN, OUTPUT_TRIANGLES);
    }
}

static void declare_output(Writer *writer, uint32_t id, uint32_t type)
{
    uint32_t pointer = TYPE(writer, OP_TYPE_POINTER, OUTPUT, type);
    EMIT(writer, OP_VARIABLE, pointer, id, OUTPUT);
}

static void begin_main(Writer *out)
{
    uint32_t nothing = intern(out, WORDS(OP_TYPE_VOID, 0)), signature = TYPE(out, OP_TYPE_FUNCTION, nothing);
    EMIT(out, OP_FUNCTION, nothing, MAIN, 0, signature);
    EMIT(out, OP_LABEL, out->next_id);
}

/* Writes an amplification stage that starts no mesh group. It declares a payload of the size that the mesh stage
 * takes. */
static void write_amplification(Writer *out, uint32_t payload_size)
{
    uint32_t payload = FIRST_OUTPUT;
    write_preamble(out, COOKER_STAGE_AMPLIFICATION, NULL, 0);
    uint32_t *entry = EMIT(out, OP_ENTRY_POINT, TASK, MAIN);
    extend(out, entry, "main", sizeof "main");
    extend(out, entry, &payload, sizeof payload);
    EMIT(out, OP_EXECUTION_MODE, MAIN, LOCAL_SIZE, 1, 1, 1);
    uint32_t length = constant(out, "R32_UINT", (payload_size + 3) / 4), zero = constant(out, "R32_UINT", 0);
    uint32_t word = type_of(out, "R32_UINT"), array = TYPE(out, OP_TYPE_ARRAY, word, length);
    uint32_t pointer = TYPE(out, OP_TYPE_POINTER, TASK_PAYLOAD, array);
    EMIT(out, OP_VARIABLE, pointer, payload, TASK_PAYLOAD);
    begin_main(out);
    EMIT(out, OP_EMIT_MESH_TASKS, zero, zero, zero, payload);
}

static void write_other_stage(Writer *out, CookerStageKind kind, const CookerHeader *next)
{
    const CookerVarying *outputs = next ? next->inputs : NULL;
    uint32_t count = !next ? 0 : next->input_count < MAX_OUTPUTS ? next->input_count : MAX_OUTPUTS;
    uint32_t vertices = next && next->patch_control_points ? next->patch_control_points : 3;
    /* A vertex stage writes a point size, since the topology may be points. */
    bool is_vertex = kind == COOKER_STAGE_VERTEX;

    write_preamble(out, kind, outputs, count);
    write_entry_point(out, kind, count, vertices);
    for (uint32_t at = 0; at < count; at++) {
        EMIT(out, OP_DECORATE, FIRST_OUTPUT + at, LOCATION, outputs[at].location);
        if (outputs[at].patch)
            EMIT(out, OP_DECORATE, FIRST_OUTPUT + at, PATCH);
    }
    if (is_vertex) {
        EMIT(out, OP_DECORATE, POINT, BUILT_IN, POINT_SIZE);
        declare_output(out, POINT, type_of(out, "R32_SFLOAT"));
    }
    uint32_t length = constant(out, "R32_UINT", vertices), one = constant(out, "R32_SFLOAT", 0x3F800000);
    for (uint32_t at = 0; at < count; at++) {
        uint32_t type = type_of(out, outputs[at].format);
        bool per_vertex = kind == COOKER_STAGE_HULL && !outputs[at].patch;
        declare_output(out, FIRST_OUTPUT + at, per_vertex ? TYPE(out, OP_TYPE_ARRAY, type, length) : type);
    }
    begin_main(out);
    if (is_vertex)
        EMIT(out, OP_STORE, POINT, one);
    EMIT(out, OP_RETURN);
}

size_t write_stand_in(CookerStageKind kind, const CookerHeader *next, uint32_t words[STAND_IN_WORDS])
{
    Writer writer = {words + 5, words + 5, FIRST_FREE_ID}, *out = &writer;
    if (kind == COOKER_STAGE_AMPLIFICATION)
        write_amplification(out, next->payload_size);
    else
        write_other_stage(out, kind, next);
    EMIT(out, OP_FUNCTION_END);
    uint32_t header[] = {MAGIC, kind >= COOKER_STAGE_AMPLIFICATION ? VERSION_1_4 : VERSION_1_0, 0, out->next_id + 1, 0};
    memcpy(words, header, sizeof header);
    return (size_t)(out->at - words) * sizeof *words;
}
