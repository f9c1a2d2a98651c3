/* The reader is one file so that it drops into an engine. docs/bundle-format.md describes what it reads.
 *
 * From the top: memory, sealed records, msgpack, the shape of a header, compact SPIR-V, blobs, and the public calls.
 * It reads msgpack itself because msgpack-c takes no allocator.
 */
#include "cooker.h"

#include <stdlib.h>
#include <string.h>

#define ZSTD_STATIC_LINKING_ONLY /* for the caller's allocator */
#include <zstd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TRY(call)                     \
    do {                              \
        CookerResult tried = (call);  \
        if (tried != COOKER_OK)       \
            return tried;             \
    } while (0)
#define REQUIRE(condition) TRY((condition) ? COOKER_OK : COOKER_DAMAGED)

enum { FORMAT_VERSION = 1, SEAL_SIZE = 4, PREAMBLE_SIZE = 60, DIRECTORY_SIZE = 12, BLOB_SIZE = 32, BLOCK_SIZE = 20 };
enum { MAX_BLOCK = 64 << 20, MAX_EXPANSION = 1024, MAX_HEADER = 4 << 20, MAX_KEY = 64, MAX_DEPTH = 256 };
enum { CODEC_STORED, CODEC_ZSTD, CODEC_COMPACT_SPIRV };

/* ---- Memory ---- */

typedef union Chunk {
    union Chunk *previous;
    uint64_t alignment;
} Chunk;

/* Everything in an arena is freed at once. */
typedef struct Arena {
    CookerAllocator allocator;
    Chunk *last;
    uint8_t *free;
    size_t room;
    size_t budget; /* what the input at hand can honestly need */
} Arena;

static void *default_allocate(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static void default_release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static Arena new_arena(CookerAllocator allocator, size_t budget)
{
    Arena arena = {allocator, NULL, NULL, 0, budget};
    return arena;
}

/* The memory is zeroed. `result` is the address of a pointer of any type. */
static CookerResult take(Arena *arena, uint64_t count, size_t each, void *result)
{
    REQUIRE(count <= arena->budget / each);
    size_t size = (size_t)count * each, padded = (size + sizeof(Chunk) - 1) / sizeof(Chunk) * sizeof(Chunk);
    if (padded > arena->room || !arena->last) {
        size_t room = padded > 4096 ? padded : 4096;
        Chunk *chunk = (Chunk *)arena->allocator.allocate(arena->allocator.user, sizeof(Chunk) + room);
        if (!chunk)
            return COOKER_OUT_OF_MEMORY;
        chunk->previous = arena->last;
        arena->last = chunk;
        arena->free = (uint8_t *)(chunk + 1);
        arena->room = room;
    }
    memset(arena->free, 0, size);
    memcpy(result, &arena->free, sizeof arena->free);
    arena->free += padded;
    arena->room -= padded;
    arena->budget -= size;
    return COOKER_OK;
}

/* By value, since an arena may lie in its own memory. */
static void free_arena(Arena arena)
{
    while (arena.last) {
        Chunk *previous = arena.last->previous;
        arena.allocator.release(arena.allocator.user, arena.last);
        arena.last = previous;
    }
}

/* ---- Sealed records ---- */

typedef struct Bytes {
    const uint8_t *at;
    size_t size;
} Bytes;

struct CookerBundle {
    Bytes file;
    CookerAllocator allocator;
    uint64_t directory, blobs, blocks;
    uint32_t shader_count, blob_count, block_count;
};

static uint32_t le32(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static uint64_t le64(const uint8_t *at)
{
    return le32(at) | (uint64_t)le32(at + 4) << 32;
}

static CookerResult advance(Bytes *bytes, uint64_t size, Bytes *passed)
{
    REQUIRE(size <= bytes->size);
    passed->at = bytes->at;
    passed->size = (size_t)size;
    bytes->at += passed->size;
    bytes->size -= passed->size;
    return COOKER_OK;
}

#define CRC_BIT(c) ((c) >> 1 ^ ((c) & 1) * 0xEDB88320u)
#define CRC_NIBBLE(c) CRC_BIT(CRC_BIT(CRC_BIT(CRC_BIT(c##u))))
#define CRC_FOUR(a, b, c, d) CRC_NIBBLE(a), CRC_NIBBLE(b), CRC_NIBBLE(c), CRC_NIBBLE(d)

static bool is_sealed(Bytes bytes, uint64_t offset)
{
    static const uint32_t table[16] = {CRC_FOUR(0, 1, 2, 3), CRC_FOUR(4, 5, 6, 7), CRC_FOUR(8, 9, 10, 11),
                                       CRC_FOUR(12, 13, 14, 15)};
#ifdef COOKER_SKIP_CHECKSUMS /* so that a fuzzer gets past them */
    return true;
#endif
    uint32_t crc = ~(uint32_t)offset;
    for (size_t index = 0; index < bytes.size; index++) {
        crc ^= bytes.at[index];
        crc = crc >> 4 ^ table[crc & 15];
        crc = crc >> 4 ^ table[crc & 15];
    }
    return ~crc == le32(bytes.at + bytes.size);
}

static CookerResult read_sealed(Bytes file, uint64_t offset, uint32_t size, Bytes *sealed)
{
    Bytes skipped;
    TRY(advance(&file, offset, &skipped));
    TRY(advance(&file, size, sealed));
    REQUIRE(file.size >= SEAL_SIZE && is_sealed(*sealed, offset));
    return COOKER_OK;
}

static CookerResult read_record(Bytes file, uint64_t table, uint32_t index, uint32_t size, const uint8_t **record)
{
    Bytes sealed;
    REQUIRE(table <= file.size);
    TRY(read_sealed(file, table + (uint64_t)index * (size + SEAL_SIZE), size, &sealed));
    *record = sealed.at;
    return COOKER_OK;
}

/* ---- msgpack ---- */

typedef enum Token { NIL, BOOLEAN, NATURAL, NEGATIVE, REAL, STRING, ARRAY, MAP } Token;

typedef struct Item {
    Token token;
    uint64_t value; /* a number's bits, or a length */
    Bytes text;
} Item;

static CookerResult next_item(Bytes *input, Item *item)
{
    /* From 0xC0 on, a token and the size of the number after it. Bundles have no ext types and no 32-bit floats. */
    static const struct {
        Token token;
        int size;
    } wide[32] = {{NIL, 0},      {NIL, -1},     {BOOLEAN, 0},  {BOOLEAN, 0},  {STRING, 1},  {STRING, 2},  {STRING, 4},
                  {NIL, -1},     {NIL, -1},     {NIL, -1},     {NIL, -1},     {REAL, 8},    {NATURAL, 1}, {NATURAL, 2},
                  {NATURAL, 4},  {NATURAL, 8},  {NEGATIVE, 1}, {NEGATIVE, 2}, {NEGATIVE, 4}, {NEGATIVE, 8}, {NIL, -1},
                  {NIL, -1},     {NIL, -1},     {NIL, -1},     {NIL, -1},     {STRING, 1},  {STRING, 2},  {STRING, 4},
                  {ARRAY, 2},    {ARRAY, 4},    {MAP, 2},      {MAP, 4}};
    Bytes read;
    TRY(advance(input, 1, &read));
    uint8_t first = *read.at;
    if (first < 0xC0) {
        item->token = first < 0x80 ? NATURAL : first < 0x90 ? MAP : first < 0xA0 ? ARRAY : STRING;
        item->value = first & (first < 0x80 ? 0x7F : first < 0xA0 ? 0x0F : 0x1F);
    } else if (first >= 0xE0) {
        item->token = NEGATIVE;
        item->value = (uint64_t)first - 256;
    } else {
        item->token = wide[first - 0xC0].token;
        TRY(advance(input, (uint64_t)wide[first - 0xC0].size, &read));
        item->value = item->token == NEGATIVE && *read.at & 0x80 ? UINT64_MAX : first == 0xC3;
        for (size_t index = 0; index < read.size; index++)
            item->value = item->value << 8 | read.at[index];
    }
    REQUIRE((item->token != ARRAY && item->token != MAP) || item->value <= input->size);
    return advance(input, item->token == STRING ? item->value : 0, &item->text);
}

static CookerResult expect(Bytes *input, Token token, Item *item)
{
    TRY(next_item(input, item));
    return item->token == token ? COOKER_OK : COOKER_DAMAGED;
}

static CookerResult skip(Bytes *input)
{
    Item item;
    for (uint64_t left = 1; left; left += (item.token == MAP ? 2 : item.token == ARRAY) * item.value - 1)
        TRY(next_item(input, &item));
    return COOKER_OK;
}

static int compare(Bytes text, const char *other)
{
    size_t size = strlen(other);
    int order = memcmp(text.at, other, text.size < size ? text.size : size);
    return order ? order : (text.size > size) - (text.size < size);
}

/* ---- From msgpack to structs, by tables ---- */

typedef enum Form { U32, U64, FLAG, NUMBER, TEXT, CHOICE, TEXT_OR_NIL, REGISTER, RECORD, TUPLE } Form;
typedef enum Role { MAYBE, NEEDED, ONE_BY_DEFAULT, LIST, FIXED } Role;

typedef struct Choice {
    const char *name;
    uint32_t value;
} Choice;

typedef struct Shape {
    Form form;
    size_t size;
    const void *parts; /* Choices or Fields */
    size_t part_count;
} Shape;

typedef struct Field {
    const char *key;
    const Shape *shape;
    size_t offset;
    Role role;
    size_t count; /* for a list, the offset of its count; for a fixed array, its length */
} Field;

#define SHAPE(form, type, parts) {form, sizeof(type), parts, COUNT(parts)}
#define AS(key, type, name, shape, role) {key, &shape, offsetof(type, name), role, 0}
#define FIELD(type, name, shape, role) AS(#name, type, name, shape, role)
#define LIST_AS(key, type, name, count, shape) {key, &shape, offsetof(type, name), LIST, offsetof(type, count)}
#define LIST_OF(type, name, count, shape) LIST_AS(#name, type, name, count, shape)
#define FIXED_OF(type, name, length, shape) {#name, &shape, offsetof(type, name), FIXED, length}

static CookerResult decode(Bytes *input, const Shape *shape, void *target, Arena *arena, int depth);

static CookerResult decode_field(Bytes *input, const Field *field, uint8_t *record, Arena *arena, int depth)
{
    uint8_t *target = record + field->offset;
    Bytes ahead = *input;
    Item item;
    TRY(next_item(&ahead, &item));
    if (item.token == NIL) {
        *input = ahead;
        return field->role == NEEDED ? COOKER_DAMAGED : COOKER_OK;
    }
    if (field->role != LIST && field->role != FIXED)
        return decode(input, field->shape, target, arena, depth);
    TRY(expect(input, ARRAY, &item));
    REQUIRE(field->role == LIST || item.value == field->count);
    if (field->role == LIST) {
        TRY(take(arena, item.value, field->shape->size, &target));
        memcpy(record + field->offset, &target, sizeof target);
        *(uint32_t *)(record + field->count) = (uint32_t)item.value;
    }
    for (size_t index = 0; index < item.value; index++)
        TRY(decode(input, field->shape, target + index * field->shape->size, arena, depth));
    return COOKER_OK;
}

/* A key that it does not know is skipped, so that a later cooker can add some. */
static CookerResult decode_record(Bytes *input, uint64_t count, const Shape *shape, uint8_t *record, Arena *arena,
                                  int depth)
{
    const Field *fields = (const Field *)shape->parts;
    uint32_t seen = 0;
    for (uint64_t index = 0; index < count; index++) {
        uint64_t found = index;
        if (shape->form == RECORD) {
            Item key;
            TRY(expect(input, STRING, &key));
            for (found = 0; found < shape->part_count && compare(key.text, fields[found].key);)
                found++;
        }
        TRY(found < shape->part_count ? decode_field(input, &fields[found], record, arena, depth) : skip(input));
        seen |= found < shape->part_count ? 1u << found : 0;
    }
    for (size_t index = 0; index < shape->part_count; index++) {
        REQUIRE(seen >> index & 1 || fields[index].role != NEEDED);
        if (!(seen >> index & 1) && fields[index].role == ONE_BY_DEFAULT)
            *(uint32_t *)(record + fields[index].offset) = 1;
    }
    return COOKER_OK;
}

static CookerResult decode_choice(Bytes text, const Shape *shape, void *target)
{
    const Choice *choices = (const Choice *)shape->parts;
    for (size_t index = 0; index < shape->part_count; index++) {
        if (!compare(text, choices[index].name)) {
            memcpy(target, &choices[index].value, sizeof choices[index].value);
            return COOKER_OK;
        }
    }
    return COOKER_TOO_NEW;
}

static CookerResult decode_register(Bytes text, CookerRegister *target)
{
    REQUIRE(text.size > 1);
    target->kind = (char)text.at[0];
    for (size_t index = 1; index < text.size; index++)
        target->slot = target->slot * 10 + (uint32_t)(text.at[index] - '0');
    return COOKER_OK;
}

static CookerResult decode(Bytes *input, const Shape *shape, void *target, Arena *arena, int depth)
{
    static const Token token_of[] = {NATURAL, NATURAL, BOOLEAN, REAL, STRING, STRING, STRING, STRING, MAP, ARRAY};
    Item item;
    TRY(next_item(input, &item));
    if (item.token == NIL && shape->form == TEXT_OR_NIL)
        return COOKER_OK;
    REQUIRE(depth < MAX_DEPTH && (item.token == token_of[shape->form] || (shape->form == NUMBER && item.token < REAL)));
    switch (shape->form) {
    case U32:
        *(uint32_t *)target = (uint32_t)item.value;
        return item.value <= UINT32_MAX ? COOKER_OK : COOKER_DAMAGED;
    case U64:
        *(uint64_t *)target = item.value;
        return COOKER_OK;
    case FLAG:
        *(bool *)target = item.value != 0;
        return COOKER_OK;
    case NUMBER: {
        CookerNumber *number = (CookerNumber *)target;
        memcpy(item.token == REAL ? (void *)&number->real : (void *)&number->integer, &item.value, sizeof item.value);
        return COOKER_OK;
    }
    case TEXT:
    case TEXT_OR_NIL:
        TRY(take(arena, (uint64_t)item.text.size + 1, 1, target));
        memcpy(*(char **)target, item.text.at, item.text.size);
        return COOKER_OK;
    case CHOICE:
        return decode_choice(item.text, shape, target);
    case REGISTER:
        return decode_register(item.text, (CookerRegister *)target);
    default:
        return decode_record(input, item.value, shape, (uint8_t *)target, arena, depth + 1);
    }
}

static CookerResult decode_all(Bytes input, const Shape *shape, void *target, Arena *arena)
{
    arena->budget = 1024 + 16 * input.size;
    REQUIRE(input.size < SIZE_MAX / 32);
    return decode(&input, shape, target, arena, 0);
}

/* ---- The shapes of a header and of a shader's description ---- */

typedef char EnumsHave32Bits[sizeof(CookerType) == sizeof(uint32_t) ? 1 : -1];

static const Choice stage_names[] = {
    {"vertex", COOKER_STAGE_VERTEX},         {"hull", COOKER_STAGE_HULL},
    {"domain", COOKER_STAGE_DOMAIN},         {"geometry", COOKER_STAGE_GEOMETRY},
    {"pixel", COOKER_STAGE_PIXEL},           {"compute", COOKER_STAGE_COMPUTE},
    {"mesh", COOKER_STAGE_MESH},             {"amplification", COOKER_STAGE_AMPLIFICATION},
    {"raygen", COOKER_STAGE_RAYGEN},         {"anyhit", COOKER_STAGE_ANYHIT},
    {"closesthit", COOKER_STAGE_CLOSESTHIT}, {"miss", COOKER_STAGE_MISS},
    {"callable", COOKER_STAGE_CALLABLE},     {"intersection", COOKER_STAGE_INTERSECTION}};
static const Choice descriptor_names[] = {
    {"sampler", COOKER_DESCRIPTOR_SAMPLER},
    {"combined_image_sampler", COOKER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER},
    {"sampled_image", COOKER_DESCRIPTOR_SAMPLED_IMAGE},
    {"storage_image", COOKER_DESCRIPTOR_STORAGE_IMAGE},
    {"uniform_texel_buffer", COOKER_DESCRIPTOR_UNIFORM_TEXEL_BUFFER},
    {"storage_texel_buffer", COOKER_DESCRIPTOR_STORAGE_TEXEL_BUFFER},
    {"uniform_buffer", COOKER_DESCRIPTOR_UNIFORM_BUFFER},
    {"storage_buffer", COOKER_DESCRIPTOR_STORAGE_BUFFER},
    {"uniform_buffer_dynamic", COOKER_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC},
    {"input_attachment", COOKER_DESCRIPTOR_INPUT_ATTACHMENT},
    {"acceleration_structure_khr", COOKER_DESCRIPTOR_ACCELERATION_STRUCTURE}};
static const Choice kind_names[] = {
    {"cbuffer", COOKER_KIND_CBUFFER},             {"structured_buffer", COOKER_KIND_STRUCTURED_BUFFER},
    {"tbuffer", COOKER_KIND_TBUFFER},             {"byte_address_buffer", COOKER_KIND_BYTE_ADDRESS_BUFFER},
    {"counter", COOKER_KIND_COUNTER},             {"storage_block", COOKER_KIND_STORAGE_BLOCK},
    {"texel_buffer", COOKER_KIND_TEXEL_BUFFER},   {"texture_1d", COOKER_KIND_TEXTURE_1D},
    {"texture_2d", COOKER_KIND_TEXTURE_2D},       {"texture_3d", COOKER_KIND_TEXTURE_3D},
    {"texture_cube", COOKER_KIND_TEXTURE_CUBE},   {"subpass_input", COOKER_KIND_SUBPASS_INPUT},
    {"sampler", COOKER_KIND_SAMPLER},             {"comparison_sampler", COOKER_KIND_COMPARISON_SAMPLER},
    {"acceleration_structure", COOKER_KIND_ACCELERATION_STRUCTURE}};
static const Choice type_names[] = {
    {"struct", COOKER_TYPE_STRUCT}, {"bool", COOKER_TYPE_BOOL},     {"half", COOKER_TYPE_HALF},
    {"float", COOKER_TYPE_FLOAT},   {"double", COOKER_TYPE_DOUBLE}, {"int8_t", COOKER_TYPE_INT8},
    {"uint8_t", COOKER_TYPE_UINT8}, {"int16_t", COOKER_TYPE_INT16}, {"uint16_t", COOKER_TYPE_UINT16},
    {"int", COOKER_TYPE_INT},       {"uint", COOKER_TYPE_UINT},     {"int64_t", COOKER_TYPE_INT64},
    {"uint64_t", COOKER_TYPE_UINT64}};
static const Choice primitive_names[] = {
    {"point", COOKER_PRIMITIVE_POINT},       {"line", COOKER_PRIMITIVE_LINE},
    {"triangle", COOKER_PRIMITIVE_TRIANGLE}, {"lineadj", COOKER_PRIMITIVE_LINE_ADJACENCY},
    {"triangleadj", COOKER_PRIMITIVE_TRIANGLE_ADJACENCY}};

static const Shape a_u32 = {U32, sizeof(uint32_t), NULL, 0}, a_u64 = {U64, sizeof(uint64_t), NULL, 0};
static const Shape a_flag = {FLAG, sizeof(bool), NULL, 0}, a_number = {NUMBER, sizeof(CookerNumber), NULL, 0};
static const Shape a_text = {TEXT, sizeof(char *), NULL, 0}, a_text_or_nil = {TEXT_OR_NIL, sizeof(char *), NULL, 0};
static const Shape a_register = {REGISTER, sizeof(CookerRegister), NULL, 0};
static const Shape a_stage = SHAPE(CHOICE, CookerStageKind, stage_names);
static const Shape a_descriptor_type = SHAPE(CHOICE, CookerDescriptorType, descriptor_names);
static const Shape a_kind = SHAPE(CHOICE, CookerResourceKind, kind_names);
static const Shape a_type = SHAPE(CHOICE, CookerType, type_names);
static const Shape a_primitive = SHAPE(CHOICE, CookerPrimitive, primitive_names);

/* A member holds members. One object for the shape and its fields lets each name the other, in C++ too. */
static const struct {
    Shape shape;
    Field fields[15];
} a_member = {{RECORD, sizeof(CookerMember), a_member.fields, 15},
              {FIELD(CookerMember, name, a_text, NEEDED),
               FIELD(CookerMember, type, a_type, NEEDED),
               FIELD(CookerMember, rows, a_u32, ONE_BY_DEFAULT),
               FIELD(CookerMember, columns, a_u32, ONE_BY_DEFAULT),
               FIELD(CookerMember, offset, a_u32, NEEDED),
               FIELD(CookerMember, size, a_u32, NEEDED),
               FIELD(CookerMember, used, a_flag, NEEDED),
               LIST_OF(CookerMember, array, array_count, a_u32),
               FIELD(CookerMember, array_stride, a_u32, MAYBE),
               FIELD(CookerMember, row_major, a_flag, MAYBE),
               FIELD(CookerMember, matrix_stride, a_u32, MAYBE),
               FIELD(CookerMember, bit_offset, a_u32, MAYBE),
               FIELD(CookerMember, bit_width, a_u32, MAYBE),
               AS("struct", CookerMember, struct_name, a_text, MAYBE),
               LIST_OF(CookerMember, members, member_count, a_member.shape)}};

static const Field descriptor_fields[] = {
    FIELD(CookerDescriptor, name, a_text, NEEDED),
    FIELD(CookerDescriptor, set, a_u32, NEEDED),
    FIELD(CookerDescriptor, binding, a_u32, NEEDED),
    FIELD(CookerDescriptor, count, a_u32, NEEDED),
    AS("descriptor_type", CookerDescriptor, type, a_descriptor_type, NEEDED),
    AS("register", CookerDescriptor, hlsl, a_register, MAYBE),
    AS("space", CookerDescriptor, hlsl.space, a_u32, NEEDED),
    FIELD(CookerDescriptor, kind, a_kind, NEEDED),
    FIELD(CookerDescriptor, writable, a_flag, MAYBE),
    FIELD(CookerDescriptor, arrayed, a_flag, MAYBE),
    FIELD(CookerDescriptor, multisampled, a_flag, MAYBE),
    FIELD(CookerDescriptor, sampled_type, a_type, MAYBE),
    FIELD(CookerDescriptor, format, a_text, MAYBE),
    FIELD(CookerDescriptor, input_attachment_index, a_u32, MAYBE),
    FIELD(CookerDescriptor, counter_of, a_text, MAYBE),
    FIELD(CookerDescriptor, size, a_u32, MAYBE),
    FIELD(CookerDescriptor, stride, a_u32, MAYBE),
    AS("struct", CookerDescriptor, struct_name, a_text, MAYBE),
    LIST_OF(CookerDescriptor, members, member_count, a_member.shape)};
static const Field push_fields[] = {
    FIELD(CookerPushConstants, name, a_text, NEEDED),
    FIELD(CookerPushConstants, size, a_u32, NEEDED),
    LIST_OF(CookerPushConstants, members, member_count, a_member.shape)};
static const Field constant_fields[] = {
    FIELD(CookerSpecializationConstant, name, a_text, NEEDED),
    FIELD(CookerSpecializationConstant, id, a_u32, NEEDED),
    FIELD(CookerSpecializationConstant, type, a_type, NEEDED),
    FIELD(CookerSpecializationConstant, size, a_u32, NEEDED),
    AS("default", CookerSpecializationConstant, default_value, a_number, NEEDED)};
static const Field varying_fields[] = {
    FIELD(CookerVarying, semantic, a_text, NEEDED), FIELD(CookerVarying, location, a_u32, NEEDED),
    FIELD(CookerVarying, format, a_text, NEEDED),   FIELD(CookerVarying, patch, a_flag, MAYBE),
    FIELD(CookerVarying, index, a_u32, MAYBE)};
static const Field count_fields[] = {
    FIELD(CookerDescriptorCounts, images, a_u32, NEEDED),
    FIELD(CookerDescriptorCounts, buffers, a_u32, NEEDED),
    FIELD(CookerDescriptorCounts, texel_buffers, a_u32, NEEDED)};
static const Field mask_fields[] = {
    FIXED_OF(CookerSlotMasks, b, 2, a_u64), FIXED_OF(CookerSlotMasks, t, 2, a_u64),
    FIXED_OF(CookerSlotMasks, s, 2, a_u64), FIXED_OF(CookerSlotMasks, u, 2, a_u64)};

static const Shape a_descriptor = SHAPE(RECORD, CookerDescriptor, descriptor_fields);
static const Shape a_push_block = SHAPE(RECORD, CookerPushConstants, push_fields);
static const Shape a_constant = SHAPE(RECORD, CookerSpecializationConstant, constant_fields);
static const Shape a_varying = SHAPE(RECORD, CookerVarying, varying_fields);
static const Shape the_counts = SHAPE(RECORD, CookerDescriptorCounts, count_fields);
static const Shape the_masks = SHAPE(RECORD, CookerSlotMasks, mask_fields);

static const Field header_fields[] = {
    FIELD(CookerHeader, entry_point, a_text, NEEDED),
    FIELD(CookerHeader, vulkan, a_text, NEEDED),
    LIST_AS("requires", CookerHeader, features, feature_count, a_text),
    LIST_OF(CookerHeader, descriptors, descriptor_count, a_descriptor),
    FIELD(CookerHeader, descriptor_counts, the_counts, NEEDED),
    FIELD(CookerHeader, slot_masks, the_masks, NEEDED),
    FIELD(CookerHeader, push_constants, a_push_block, MAYBE),
    LIST_OF(CookerHeader, specialization_constants, specialization_constant_count, a_constant),
    LIST_OF(CookerHeader, inputs, input_count, a_varying),
    LIST_OF(CookerHeader, outputs, output_count, a_varying),
    LIST_OF(CookerHeader, builtin_inputs, builtin_input_count, a_text),
    LIST_OF(CookerHeader, builtin_outputs, builtin_output_count, a_text),
    FIXED_OF(CookerHeader, workgroup_size, 3, a_u32),
    FIELD(CookerHeader, patch_control_points, a_u32, MAYBE),
    FIELD(CookerHeader, input_primitive, a_primitive, MAYBE),
    FIELD(CookerHeader, wave_size, a_u32, MAYBE),
    FIELD(CookerHeader, y_flipped, a_flag, NEEDED),
    FIELD(CookerHeader, shared_memory, a_u32, MAYBE),
    FIELD(CookerHeader, output_vertices, a_u32, MAYBE)};
static const Shape a_header = SHAPE(RECORD, CookerHeader, header_fields);

typedef struct AxisIndex {
    uint32_t first_bit, bit_count; /* in a key, counted from its end */
    const char *const **sorted;    /* the axis's values, for a binary search */
} AxisIndex;

typedef struct Shader {
    CookerShader open; /* first, so that one pointer serves for both */
    const CookerBundle *bundle;
    uint64_t table;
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
    FIELD(Shader, open.permutation_count, a_u32, NEEDED)};
static const Shape a_shader = SHAPE(TUPLE, Shader, shader_fields);

/* ---- Compact SPIR-V. cooker/bundle/compact.py gives the reasons. ---- */

enum { SPIRV_HEADER_WORDS = 5, OP_FUNCTION = 54, RECENT = 256, REACH = 256, CODE_FRESH = 0, CODE_FAR = 1 };

typedef struct InstructionForm {
    uint32_t first_word;
    Bytes id_mask;
} InstructionForm;

typedef struct Ids {
    uint32_t fresh, last_far, recent_count;
    uint32_t previous[256], recent[RECENT];
} Ids;

static CookerResult read_varint(Bytes *input, uint64_t *number)
{
    *number = 0;
    for (int shift = 0; shift < 35 && input->size; shift += 7) {
        input->size--;
        *number |= (uint64_t)(*input->at & 0x7F) << shift;
        if (*input->at++ < 0x80)
            return COOKER_OK;
    }
    return COOKER_DAMAGED;
}

static uint32_t unzigzag(uint64_t code)
{
    return (uint32_t)(code & 1 ? ~(code >> 1) : code >> 1);
}

static uint32_t move_to_front(Ids *ids, size_t rank, uint32_t id)
{
    memmove(ids->recent + 1, ids->recent, rank * sizeof id);
    return ids->recent[0] = id;
}

/* `previous` is NULL inside functions. */
static CookerResult decode_id(uint64_t code, Bytes *input, Ids *ids, uint32_t *previous, uint32_t *id)
{
    if (code == CODE_FRESH) {
        *id = ids->fresh;
    } else if (previous) {
        *id = *previous += unzigzag(code - 1);
    } else if (code == CODE_FAR) {
        TRY(read_varint(input, &code));
        ids->last_far += unzigzag(code);
        ids->recent_count += ids->recent_count < RECENT;
        *id = move_to_front(ids, ids->recent_count - 1, ids->last_far);
    } else if (code & 1) {
        uint64_t rank = (code - 3) / 2;
        REQUIRE(rank < ids->recent_count);
        *id = move_to_front(ids, (size_t)rank, ids->recent[rank]);
    } else {
        *id = ids->fresh - (uint32_t)(code / 2);
    }
    if (*id >= ids->fresh && *id - ids->fresh < REACH)
        ids->fresh = *id + 1;
    return COOKER_OK;
}

static CookerResult read_forms(Bytes block, Arena *scratch, InstructionForm **forms, uint64_t *count)
{
    TRY(read_varint(&block, count));
    REQUIRE(*count <= block.size / 3); /* a first word takes three bytes or more */
    scratch->budget = MAX_BLOCK;
    TRY(take(scratch, *count, sizeof **forms, forms));
    for (InstructionForm *form = *forms; form < *forms + *count; form++) {
        uint64_t first;
        TRY(read_varint(&block, &first));
        REQUIRE(first >> 16 && first <= UINT32_MAX);
        form->first_word = (uint32_t)first;
        TRY(advance(&block, ((first >> 16) + 6) / 8, &form->id_mask));
    }
    return COOKER_OK;
}

static CookerResult expand_spirv(Bytes block, Bytes input, Arena *scratch, uint32_t *word, const uint32_t *end)
{
    InstructionForm *forms;
    uint64_t form_count, code;
    Ids ids = {1, 0, 0, {0}, {0}};
    bool in_functions = false;
    TRY(read_forms(block, scratch, &forms, &form_count));
    for (int index = 0; index < SPIRV_HEADER_WORDS; index++) {
        TRY(read_varint(&input, &code));
        *word++ = (uint32_t)code;
    }
    while (input.size) {
        TRY(read_varint(&input, &code));
        REQUIRE(code < form_count && forms[code].first_word >> 16 <= (size_t)(end - word));
        const uint8_t *mask = forms[code].id_mask.at;
        uint32_t first = *word++ = forms[code].first_word;
        in_functions |= (first & 0xFFFF) == OP_FUNCTION;
        for (uint32_t operand = 0; operand + 1 < first >> 16; operand++, word++) {
            uint32_t *previous = in_functions ? NULL : &ids.previous[first % 64 * 4 + (operand < 3 ? operand : 3)];
            TRY(read_varint(&input, &code));
            *word = (uint32_t)code;
            if (mask[operand / 8] >> operand % 8 & 1)
                TRY(decode_id(code, &input, &ids, previous, word));
        }
    }
    return word == end ? COOKER_OK : COOKER_DAMAGED;
}

/* ---- Blobs ---- */

/* Serves one load. It keeps the last block, since the stages of a permutation often share one. */
typedef struct Loader {
    const CookerBundle *bundle;
    Arena scratch;
    ZSTD_DCtx *zstd;
    uint32_t index, codec;
    Bytes block;
} Loader;

static void release_for_zstd(void *allocator, void *memory)
{
    if (memory)
        ((CookerAllocator *)allocator)->release(((CookerAllocator *)allocator)->user, memory);
}

static void *allocate_for_zstd(void *allocator, size_t size)
{
    return ((CookerAllocator *)allocator)->allocate(((CookerAllocator *)allocator)->user, size);
}

static CookerResult load_block(Loader *loader, uint32_t index)
{
    const uint8_t *record;
    uint8_t *plain;
    if (loader->block.at && loader->index == index)
        return COOKER_OK;
    free_arena(loader->scratch);
    loader->scratch = new_arena(loader->bundle->allocator, MAX_BLOCK);
    REQUIRE(index < loader->bundle->block_count);
    TRY(read_record(loader->bundle->file, loader->bundle->blocks, index, BLOCK_SIZE, &record));
    TRY(read_sealed(loader->bundle->file, le64(record), le32(record + 8), &loader->block));
    uint32_t size = le32(record + 12);
    loader->index = index;
    loader->codec = le32(record + 16);
    REQUIRE(loader->codec <= CODEC_COMPACT_SPIRV && size <= (uint64_t)MAX_EXPANSION * loader->block.size);
    if (loader->codec == CODEC_STORED)
        return COOKER_OK;
    ZSTD_customMem memory = {allocate_for_zstd, release_for_zstd, (void *)&loader->bundle->allocator};
    if (!loader->zstd && !(loader->zstd = ZSTD_createDCtx_advanced(memory)))
        return COOKER_OUT_OF_MEMORY;
    TRY(take(&loader->scratch, size, 1, &plain));
    /* The check keeps zstd from its decoders for old formats, which allocate by themselves. */
    REQUIRE(loader->block.size >= 4 && le32(loader->block.at) == ZSTD_MAGICNUMBER);
    REQUIRE(ZSTD_decompressDCtx(loader->zstd, plain, size, loader->block.at, loader->block.size) == size);
    loader->block.at = plain;
    loader->block.size = size;
    return COOKER_OK;
}

static CookerResult load_blob(Loader *loader, uint32_t index, Bytes *encoded, uint32_t *size, uint8_t *digest)
{
    const uint8_t *record;
    REQUIRE(index < loader->bundle->blob_count);
    TRY(read_record(loader->bundle->file, loader->bundle->blobs, index, BLOB_SIZE, &record));
    TRY(load_block(loader, le32(record)));
    Bytes rest = loader->block;
    TRY(advance(&rest, le32(record + 4), encoded));
    TRY(advance(&rest, le32(record + 8), encoded));
    *size = le32(record + 12);
    memcpy(digest, record + 16, COOKER_DIGEST_SIZE);
    REQUIRE(loader->codec == CODEC_COMPACT_SPIRV ? *size / 4 <= encoded->size : *size == encoded->size);
    return COOKER_OK;
}

static CookerResult load_module(Loader *loader, uint32_t index, CookerStage *stage, Arena *arena)
{
    Bytes encoded;
    uint32_t size, *words;
    TRY(load_blob(loader, index, &encoded, &size, stage->module_digest));
    REQUIRE(size % 4 == 0 && size / 4 >= SPIRV_HEADER_WORDS);
    arena->budget = MAX_BLOCK;
    TRY(take(arena, size / 4, 4, &words));
    stage->spirv = words;
    stage->spirv_size = size;
    if (loader->codec == CODEC_COMPACT_SPIRV)
        return expand_spirv(loader->block, encoded, &loader->scratch, words, words + size / 4);
    for (size_t at = 0; at < size / 4; at++)
        words[at] = le32(encoded.at + 4 * at);
    return COOKER_OK;
}

static CookerResult load_header(Loader *loader, uint32_t index, CookerStage *stage, Arena *arena)
{
    Bytes encoded;
    uint32_t size;
    TRY(load_blob(loader, index, &encoded, &size, stage->header_digest));
    REQUIRE(loader->codec != CODEC_COMPACT_SPIRV && size <= MAX_HEADER);
    return decode_all(encoded, &a_header, &stage->header, arena);
}

/* ---- Bundles and shaders ---- */

CookerResult cooker_open(const void *data, size_t size, const CookerAllocator *allocator, const CookerBundle **bundle)
{
    static const CookerAllocator standard = {default_allocate, default_release, NULL};
    Bytes file = {(const uint8_t *)data, size};
    const uint8_t *at;
    *bundle = NULL;
    if (size && memcmp(data, "COOKER\r\n", size < 8 ? size : 8))
        return COOKER_NOT_A_BUNDLE;
    if (size < PREAMBLE_SIZE + SEAL_SIZE)
        return COOKER_TRUNCATED;
    if (le32(file.at + 8) > FORMAT_VERSION)
        return COOKER_TOO_NEW;
    TRY(read_record(file, 0, 0, PREAMBLE_SIZE, &at));
    if (size < le64(at + 16))
        return COOKER_TRUNCATED;
    REQUIRE(size == le64(at + 16) && le32(at + 12) <= size / DIRECTORY_SIZE);
    CookerBundle read = {file,          allocator ? *allocator : standard, le64(at + 24), le64(at + 32),
                         le64(at + 40), le32(at + 12),                     le32(at + 48), le32(at + 52)};
    void *memory = read.allocator.allocate(read.allocator.user, sizeof read);
    if (!memory)
        return COOKER_OUT_OF_MEMORY;
    *bundle = (const CookerBundle *)memcpy(memory, &read, sizeof read);
    return COOKER_OK;
}

void cooker_close(const CookerBundle *bundle)
{
    if (bundle)
        bundle->allocator.release(bundle->allocator.user, (void *)bundle);
}

uint32_t cooker_shader_count(const CookerBundle *bundle)
{
    return bundle->shader_count;
}

static CookerResult read_description(const CookerBundle *bundle, uint32_t index, Bytes *description, Bytes *name)
{
    const uint8_t *entry;
    Item item;
    TRY(read_record(bundle->file, bundle->directory, index, DIRECTORY_SIZE, &entry));
    TRY(read_sealed(bundle->file, le64(entry), le32(entry + 8), description));
    Bytes input = *description;
    TRY(expect(&input, ARRAY, &item));
    TRY(expect(&input, STRING, &item));
    *name = item.text;
    return COOKER_OK;
}

static int compare_values(const void *left, const void *right)
{
    const char *one = **(const char *const *const *)left, *other = **(const char *const *const *)right;
    return one && other ? strcmp(one, other) : (one != NULL) - (other != NULL);
}

static CookerResult read_shader(Bytes description, Shader *shader)
{
    const CookerShader *open = &shader->open;
    uint32_t bits = 0;
    TRY(decode_all(description, &a_shader, shader, &shader->arena));
    REQUIRE(open->stage_count && open->stage_count <= COOKER_MAX_STAGES);
    REQUIRE(open->permutation_count <= shader->bundle->file.size / SEAL_SIZE);
    shader->arena.budget = 16 * description.size;
    TRY(take(&shader->arena, open->axis_count, sizeof(AxisIndex), &shader->indices));
    for (uint32_t at = open->axis_count; at--;) {
        const CookerAxis *axis = &open->axes[at];
        AxisIndex *index = &shader->indices[at];
        REQUIRE(axis->value_count);
        while ((uint64_t)1 << index->bit_count < axis->value_count)
            index->bit_count++;
        index->first_bit = bits;
        bits += index->bit_count;
        REQUIRE(bits <= 8 * MAX_KEY);
        TRY(take(&shader->arena, axis->value_count, sizeof *index->sorted, &index->sorted));
        for (uint32_t value = 0; value < axis->value_count; value++)
            index->sorted[value] = &axis->values[value];
        qsort(index->sorted, axis->value_count, sizeof *index->sorted, compare_values);
    }
    shader->key_size = (bits + 7) / 8;
    return COOKER_OK;
}

CookerResult cooker_shader_at(const CookerBundle *bundle, uint32_t index, const CookerShader **result)
{
    Arena arena = new_arena(bundle->allocator, sizeof(Shader));
    Bytes description, name;
    Shader *shader;
    *result = NULL;
    TRY(index < bundle->shader_count ? read_description(bundle, index, &description, &name) : COOKER_NOT_FOUND);
    TRY(take(&arena, 1, sizeof *shader, &shader));
    shader->arena = arena;
    shader->bundle = bundle;
    CookerResult outcome = read_shader(description, shader);
    if (outcome == COOKER_OK)
        *result = &shader->open;
    else
        free_arena(shader->arena);
    return outcome;
}

CookerResult cooker_find_shader(const CookerBundle *bundle, const char *name, const CookerShader **shader)
{
    *shader = NULL;
    for (uint32_t low = 0, high = bundle->shader_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        Bytes description, found;
        TRY(read_description(bundle, middle, &description, &found));
        int order = compare(found, name);
        if (!order)
            return cooker_shader_at(bundle, middle, shader);
        *(order < 0 ? &low : &high) = middle + (order < 0);
    }
    return COOKER_NOT_FOUND;
}

void cooker_free_shader(const CookerShader *shader)
{
    if (shader)
        free_arena(((const Shader *)shader)->arena);
}

/* ---- Permutations ---- */

static CookerResult read_permutation(const Shader *shader, uint32_t index, const uint8_t **record)
{
    if (index >= shader->open.permutation_count)
        return COOKER_NOT_FOUND;
    uint32_t size = shader->key_size + 8 * shader->open.stage_count;
    return read_record(shader->bundle->file, shader->table, index, size, record);
}

static bool is_word(const char *text, const char *lower_case)
{
    for (; *lower_case; text++, lower_case++) {
        if ((*text | 0x20) != *lower_case)
            return false;
    }
    return !*text;
}

/* Sets the axis's bits in a key. Returns false if it has no such value. */
static bool put_value(const Shader *shader, uint32_t axis, const char *value, uint8_t *key)
{
    const AxisIndex *index = &shader->indices[axis];
    const char *const *wanted = &value;
    uint32_t count = shader->open.axes[axis].value_count;
    void *found = bsearch(&wanted, index->sorted, count, sizeof wanted, compare_values);
    if (!found && value && (!*value || is_word(value, "true") || is_word(value, "false")))
        return put_value(shader, axis, !*value ? NULL : is_word(value, "true") ? "1" : "0", key);
    size_t number = found ? (size_t)(*(const char *const **)found - shader->open.axes[axis].values) : 0;
    for (uint32_t bit = index->first_bit; number; bit++, number >>= 1)
        key[shader->key_size - 1 - bit / 8] |= (uint8_t)((number & 1) << bit % 8);
    return found != NULL;
}

static CookerResult find_key(const Shader *shader, const uint8_t *key, uint32_t *permutation)
{
    for (uint32_t low = 0, high = shader->open.permutation_count; low < high;) {
        const uint8_t *record;
        uint32_t middle = low + (high - low) / 2;
        TRY(read_permutation(shader, middle, &record));
        int order = memcmp(record, key, shader->key_size);
        if (!order) {
            *permutation = middle;
            return COOKER_OK;
        }
        *(order < 0 ? &low : &high) = middle + (order < 0);
    }
    return COOKER_NOT_FOUND;
}

static const CookerDefine *find_define(const CookerDefine *defines, size_t count, const char *name)
{
    for (size_t index = 0; index < count; index++) {
        if (!strcmp(defines[index].name, name))
            return &defines[index];
    }
    return NULL;
}

/* The explicit row that defines just the named axes, if there is one. Else the others take their defaults. */
CookerResult cooker_find_permutation(const CookerShader *open, const CookerDefine *defines, size_t count,
                                     uint32_t *permutation)
{
    const Shader *shader = (const Shader *)open;
    uint8_t with_defaults[MAX_KEY] = {0}, exact[MAX_KEY] = {0};
    size_t named = 0;
    bool may_be_exact = true;
    for (uint32_t axis = 0; axis < open->axis_count; axis++) {
        const CookerDefine *define = find_define(defines, count, open->axes[axis].name);
        named += define && put_value(shader, axis, define->value, with_defaults);
        may_be_exact = may_be_exact && put_value(shader, axis, define ? define->value : NULL, exact);
    }
    if (named != count)
        return COOKER_NOT_FOUND;
    CookerResult result = may_be_exact ? find_key(shader, exact, permutation) : COOKER_NOT_FOUND;
    return result == COOKER_NOT_FOUND ? find_key(shader, with_defaults, permutation) : result;
}

static CookerResult value_of(const Shader *shader, uint32_t permutation, uint32_t axis, const char **value)
{
    const AxisIndex *index = &shader->indices[axis];
    const uint8_t *key;
    uint32_t number = 0;
    TRY(read_permutation(shader, permutation, &key));
    for (uint32_t bit = index->first_bit + index->bit_count; bit-- > index->first_bit;)
        number = number << 1 | (key[shader->key_size - 1 - bit / 8] >> bit % 8 & 1);
    REQUIRE(number < shader->open.axes[axis].value_count);
    *value = shader->open.axes[axis].values[number];
    return COOKER_OK;
}

CookerResult cooker_permutation_defines(const CookerShader *shader, uint32_t permutation, CookerDefine *defines)
{
    for (uint32_t axis = 0; axis < shader->axis_count; axis++) {
        defines[axis].name = shader->axes[axis].name;
        TRY(value_of((const Shader *)shader, permutation, axis, &defines[axis].value));
    }
    return permutation < shader->permutation_count ? COOKER_OK : COOKER_NOT_FOUND;
}

/* ---- Stage-sets ---- */

typedef struct StageSet {
    CookerStageSet open;
    Arena arena;
} StageSet;

static CookerResult load_stages(Loader *loader, const CookerShader *shader, const uint8_t *blobs, StageSet *set)
{
    set->open.stage_count = shader->stage_count;
    for (uint32_t at = 0; at < shader->stage_count; at++) {
        set->open.stages[at].kind = shader->stages[at];
        TRY(load_module(loader, le32(blobs + 8 * at), &set->open.stages[at], &set->arena));
    }
    for (uint32_t at = 0; at < shader->stage_count; at++)
        TRY(load_header(loader, le32(blobs + 8 * at + 4), &set->open.stages[at], &set->arena));
    return COOKER_OK;
}

CookerResult cooker_load(const CookerShader *open, uint32_t permutation, const CookerStageSet **stages)
{
    const Shader *shader = (const Shader *)open;
    Arena arena = new_arena(shader->bundle->allocator, sizeof(StageSet));
    Loader loader = {shader->bundle, arena, NULL, 0, 0, {NULL, 0}};
    const uint8_t *record;
    StageSet *set;
    *stages = NULL;
    TRY(read_permutation(shader, permutation, &record));
    TRY(take(&arena, 1, sizeof *set, &set));
    set->arena = arena;
    CookerResult result = load_stages(&loader, open, record + shader->key_size, set);
    ZSTD_freeDCtx(loader.zstd);
    free_arena(loader.scratch);
    if (result == COOKER_OK)
        *stages = &set->open;
    else
        free_arena(set->arena);
    return result;
}

void cooker_free_stage_set(const CookerStageSet *stages)
{
    if (stages)
        free_arena(((const StageSet *)stages)->arena);
}

CookerResult cooker_load_by_name(const CookerBundle *bundle, const char *name, const CookerDefine *defines,
                                 size_t count, const CookerStageSet **stages)
{
    const CookerShader *shader;
    uint32_t permutation = 0;
    *stages = NULL;
    TRY(cooker_find_shader(bundle, name, &shader));
    CookerResult result = cooker_find_permutation(shader, defines, count, &permutation);
    if (result == COOKER_OK)
        result = cooker_load(shader, permutation, stages);
    cooker_free_shader(shader);
    return result;
}

const CookerStage *cooker_find_stage(const CookerStageSet *stages, CookerStageKind kind)
{
    for (uint32_t at = 0; at < stages->stage_count; at++) {
        if (stages->stages[at].kind == kind)
            return &stages->stages[at];
    }
    return NULL;
}

const CookerDescriptor *cooker_find_register(const CookerHeader *header, char kind, uint32_t slot, uint32_t space)
{
    for (uint32_t at = 0; at < header->descriptor_count; at++) {
        const CookerDescriptor *each = &header->descriptors[at];
        bool covers = slot >= each->hlsl.slot && (!each->count || slot - each->hlsl.slot < each->count);
        if (each->hlsl.kind == kind && each->hlsl.space == space && covers)
            return each;
    }
    return NULL;
}

/* ---- Messages ---- */

typedef struct Message {
    char *at;
    size_t room; /* without the final NUL */
} Message;

static void say_bytes(Message *message, const void *text, size_t size)
{
    size = size < message->room ? size : message->room;
    memcpy(message->at, text, size);
    message->at += size;
    message->room -= size;
    *message->at = '\0';
}

static void say(Message *message, const char *before, const char *text, const char *after)
{
    const char *parts[] = {before, text ? text : "(undefined)", after};
    for (size_t at = 0; at < COUNT(parts); at++)
        say_bytes(message, parts[at], strlen(parts[at]));
}

static void explain_shader(const CookerBundle *bundle, const char *name, Message *message)
{
    Bytes description, known;
    say(message, "there is no shader '", name, "'; known:");
    for (uint32_t at = 0; at < bundle->shader_count && message->room; at++) {
        if (read_description(bundle, at, &description, &known) != COOKER_OK)
            return;
        say(message, at ? ", " : " ", "", "");
        say_bytes(message, known.at, known.size);
    }
}

/* Returns false if nothing is wrong with this define by itself. */
static bool explain_define(const Shader *shader, const CookerDefine *define, Message *message)
{
    const CookerShader *open = &shader->open;
    uint8_t key[MAX_KEY] = {0};
    uint32_t axis = 0;
    while (axis < open->axis_count && strcmp(open->axes[axis].name, define->name))
        axis++;
    if (axis == open->axis_count) {
        say(message, "there is no axis '", define->name, "'; known:");
        for (axis = 0; axis < open->axis_count; axis++)
            say(message, axis ? ", " : " ", open->axes[axis].name, "");
        return true;
    }
    if (put_value(shader, axis, define->value, key))
        return false;
    say(message, "axis ", define->name, " has no value ");
    say(message, "'", define->value, "'; known:");
    for (uint32_t at = 0; at < open->axes[axis].value_count; at++)
        say(message, at ? ", " : " ", open->axes[axis].values[at], "");
    return true;
}

static void explain_permutation(const Shader *shader, const CookerDefine *defines, size_t count, Message *message)
{
    say(message, "shader '", shader->open.name, "': ");
    for (size_t at = 0; at < count; at++) {
        if (find_define(defines, at, defines[at].name)) {
            say(message, "axis ", defines[at].name, " is named twice");
            return;
        }
        if (explain_define(shader, &defines[at], message))
            return;
    }
    say(message, "these values were not cooked together; known:", "", "");
    for (uint32_t permutation = 0; permutation < shader->open.permutation_count && message->room; permutation++) {
        const char *value, *separator = "";
        say(message, " {", "", "");
        for (uint32_t axis = 0; axis < shader->open.axis_count; axis++) {
            if (value_of(shader, permutation, axis, &value) == COOKER_OK && value) {
                say(message, separator, shader->open.axes[axis].name, "=");
                say(message, "", value, "");
                separator = ", ";
            }
        }
        say(message, "}", "", "");
    }
}

const char *cooker_explain_miss(const CookerBundle *bundle, const char *name, const CookerDefine *defines,
                                size_t count, char *text, size_t capacity)
{
    Message message = {text, capacity - 1};
    const CookerShader *shader;
    uint32_t permutation;
    if (!capacity)
        return text;
    CookerResult result = cooker_find_shader(bundle, name, &shader);
    if (shader)
        result = cooker_find_permutation(shader, defines, count, &permutation);
    if (result != COOKER_NOT_FOUND)
        say(&message, "", cooker_result_text(result), "");
    else if (shader)
        explain_permutation((const Shader *)shader, defines, count, &message);
    else
        explain_shader(bundle, name, &message);
    cooker_free_shader(shader);
    return text;
}

const char *cooker_result_text(CookerResult result)
{
    static const char *const texts[] = {"no error",
                                        "there is no such shader or permutation",
                                        "this is not a bundle",
                                        "the bundle is newer than this reader",
                                        "the bundle is truncated",
                                        "the bundle is damaged",
                                        "out of memory"};
    return (size_t)result < COUNT(texts) ? texts[result] : "unknown result";
}
