/* scripts/reader.py writes this file from the parts in runtime/reader. Edit those. */

/* This is the bundle reader. docs/bundle-format.md describes the format that it reads.
 *
 * Each part builds on the parts before it. The reader decodes msgpack itself, because msgpack-c takes no allocator. */
#include "cooker.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define ZSTD_STATIC_LINKING_ONLY /* This lets zstd use the caller's allocator. */
#include <zstd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TRY(call)                     \
    do {                              \
        CookerResult tried = (call);  \
        if (tried != COOKER_OK)       \
            return tried;             \
    } while (0)
#define REQUIRE(condition) TRY((condition) ? COOKER_OK : COOKER_DAMAGED)

enum { FORMAT_VERSION = 3, SEAL_SIZE = 4, PREAMBLE_SIZE = 60, DIRECTORY_SIZE = 12, BLOB_SIZE = 32, BLOCK_SIZE = 20 };
enum { EXTENSION_SIZE = 24, USE_PAGE_SIZE = 4, CODEC_BITS = 8 };
enum { MAX_BLOCK = 64 << 20, MAX_EXPANSION = 1024, MAX_HEADER = 4 << 20, MAX_KEY = 64, MAX_DEPTH = 256 };
enum { FLAG_INCOMPLETE = 1 };
enum { CODEC_STORED, CODEC_ZSTD, CODEC_COMPACT_SPIRV };

/* This part allocates memory in arenas. */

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
    size_t budget; /* An undamaged input needs no more bytes than this. */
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

/* Takes zeroed memory for `count` elements from the arena. `result` is the address of a pointer of any type. */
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

/* Frees all of an arena's memory. The arena is passed by value, since it may lie in its own memory. */
static void free_arena(Arena arena)
{
    while (arena.last) {
        Chunk *previous = arena.last->previous;
        arena.allocator.release(arena.allocator.user, arena.last);
        arena.last = previous;
    }
}

/* This part reads sealed records, which are those that a checksum follows. */

typedef struct Bytes {
    const uint8_t *at;
    size_t size;
} Bytes;

/* This is an entry in a stack's list of shaders. The shader is either at `index` in one layer's directory, or merged
 * from several layers. */
typedef struct Listed {
    Bytes name;
    const CookerBundle *layer;
    uint32_t index;
    struct Shader *merged;
} Listed;

/* A bundle is one file, called a layer, together with all the layers that lie beneath it. */
struct CookerBundle {
    Bytes file;
    CookerAllocator allocator;
    uint64_t directory, blobs, blocks, bases, use_pages;
    uint32_t shader_count, blob_count, block_count, flags, use_page_count;
    uint32_t base_count; /* This counts the packs that a patch was made for. It is 0 for a whole pack. */

    /* The fields below are 0 for the lowest layer. Blobs and blocks are numbered through the stack, from the bottom
     * up. */
    const CookerBundle *below;
    uint32_t first_blob, first_block, listed_count;
    Listed *listed;
    Arena arena;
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
#ifdef COOKER_SKIP_CHECKSUMS /* This lets a fuzzer get past the checksums. */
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

/* This part reads msgpack. */

typedef enum Token { NIL, TRUTH, NATURAL, NEGATIVE, REAL, STRING, ARRAY, MAP } Token;

typedef struct Item {
    Token token;
    uint64_t value; /* This holds a number's bits, or a length. */
    Bytes text;
} Item;

static CookerResult next_item(Bytes *input, Item *item)
{
    /* For each first byte from 0xC0 on, this table gives the token and the size of the number that follows. Bundles
     * have no ext types and no 32-bit floats. */
    static const struct {
        Token token;
        int size;
    } wide[32] = {{NIL, 0},      {NIL, -1},     {TRUTH, 0},  {TRUTH, 0},  {STRING, 1},  {STRING, 2},  {STRING, 4},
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

static int compare_bytes(Bytes one, Bytes other)
{
    int order = memcmp(one.at, other.at, one.size < other.size ? one.size : other.size);
    return order ? order : (one.size > other.size) - (one.size < other.size);
}

static int compare(Bytes text, const char *other)
{
    Bytes bytes = {(const uint8_t *)other, strlen(other)};
    return compare_bytes(text, bytes);
}

/* This part decodes msgpack into structs, guided by tables that describe their shapes. */

typedef enum Form { U32, U64, FLAG, F32, NUMBER, TEXT, CHOICE, TEXT_OR_NIL, BINARY, REGISTER, RECORD, TUPLE } Form;
/* A MASK is a list of choices that become bits. A field that is POINTED_TO may be absent. */
typedef enum Role { MAYBE, NEEDED, ONE_BY_DEFAULT, NONE_BY_DEFAULT, POINTED_TO, LIST, FIXED_LIST, MASK } Role;

typedef struct Choice {
    const char *name;
    uint32_t value;
} Choice;

typedef struct Shape {
    Form form;
    size_t size;
    const void *parts; /* The parts are Choices or Fields. */
    size_t part_count;
} Shape;

typedef struct Field {
    const char *key;
    const Shape *shape;
    size_t offset;
    Role role;
    size_t count; /* For a list, this is the offset of its count. For a fixed array, it is the length. */
} Field;

#define SHAPE(form, type, parts) {form, sizeof(type), parts, COUNT(parts)}
#define AS(key, type, name, shape, role) {key, &shape, offsetof(type, name), role, 0}
#define FIELD(type, name, shape, role) AS(#name, type, name, shape, role)
#define LIST_AS(key, type, name, count, shape) {key, &shape, offsetof(type, name), LIST, offsetof(type, count)}
#define LIST_OF(type, name, count, shape) LIST_AS(#name, type, name, count, shape)
#define FIXED_OF(type, name, length, shape) {#name, &shape, offsetof(type, name), FIXED_LIST, length}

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
    if (field->role == POINTED_TO) {
        TRY(take(arena, 1, field->shape->size, &target));
        memcpy(record + field->offset, &target, sizeof target);
    }
    if (field->role < LIST)
        return decode(input, field->shape, target, arena, depth);
    TRY(expect(input, ARRAY, &item));
    for (uint32_t bit; field->role == MASK && item.value; item.value--) {
        TRY(decode(input, field->shape, &bit, arena, depth));
        *(uint32_t *)target |= bit;
    }
    REQUIRE(field->role != FIXED_LIST || item.value == field->count);
    if (field->role == LIST) {
        TRY(take(arena, item.value, field->shape->size, &target));
        memcpy(record + field->offset, &target, sizeof target);
        *(uint32_t *)(record + field->count) = (uint32_t)item.value;
    }
    for (size_t index = 0; index < item.value; index++)
        TRY(decode(input, field->shape, target + index * field->shape->size, arena, depth));
    return COOKER_OK;
}

/* Decodes the fields of a record or a tuple. An unknown key is skipped, so that a later cooker can add keys. */
static CookerResult decode_record(Bytes *input, uint64_t count, const Shape *shape, uint8_t *record, Arena *arena,
                                  int depth)
{
    const Field *fields = (const Field *)shape->parts;
    uint32_t seen = 0;
    for (uint64_t index = 0; index < count; index++) {
        uint64_t field = index;
        if (shape->form == RECORD) {
            Item key;
            TRY(expect(input, STRING, &key));
            for (field = 0; field < shape->part_count && compare(key.text, fields[field].key);)
                field++;
        }
        TRY(field < shape->part_count ? decode_field(input, &fields[field], record, arena, depth) : skip(input));
        seen |= field < shape->part_count ? 1u << field : 0;
    }
    for (size_t index = 0; index < shape->part_count; index++) {
        Role absent = seen >> index & 1 ? MAYBE : fields[index].role;
        REQUIRE(absent != NEEDED);
        if (absent == ONE_BY_DEFAULT || absent == NONE_BY_DEFAULT)
            *(uint32_t *)(record + fields[index].offset) = absent == ONE_BY_DEFAULT ? 1 : COOKER_NONE;
    }
    return COOKER_OK;
}

static CookerResult decode_choice(Bytes text, const Shape *shape, void *target)
{
    const Choice *choices = (const Choice *)shape->parts;
    const uint8_t *label = (const uint8_t *)memchr(text.at, ':', text.size); /* A label may follow, as in miss:Sky. */
    text.size = label ? (size_t)(label - text.at) : text.size;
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
    static const Token token_of[] = {NATURAL, NATURAL, TRUTH,  REAL,   REAL, STRING,
                                     STRING,  STRING,  STRING, STRING, MAP,  ARRAY};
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
    case F32: {
        double real;
        memcpy(&real, &item.value, sizeof real);
        REQUIRE(real >= -FLT_MAX && real <= FLT_MAX);
        *(float *)target = (float)real;
        return COOKER_OK;
    }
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
    case BINARY: /* The result still points into the input. */
        *(Bytes *)target = item.text;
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

/* These tables describe how a stage's header is decoded. */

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
    {"acceleration_structure_khr", COOKER_DESCRIPTOR_ACCELERATION_STRUCTURE},
    {"mutable_ext", COOKER_DESCRIPTOR_MUTABLE}}; /* This one comes last, since only a binding can have it. */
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
static const Shape a_descriptor_type = {CHOICE, sizeof(uint32_t), descriptor_names, COUNT(descriptor_names) - 1};
static const Shape a_kind = SHAPE(CHOICE, CookerResourceKind, kind_names);
static const Shape a_type = SHAPE(CHOICE, CookerType, type_names);
static const Shape a_primitive = SHAPE(CHOICE, CookerPrimitive, primitive_names);

/* A member holds members. With the shape and its fields in one object, each can name the other, in C++ too. */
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
    LIST_OF(CookerDescriptor, members, member_count, a_member.shape),
    FIELD(CookerDescriptor, sampler, a_text, MAYBE),
    AS("sampler_register", CookerDescriptor, sampler_hlsl, a_register, MAYBE),
    AS("sampler_space", CookerDescriptor, sampler_hlsl.space, a_u32, MAYBE),
    FIELD(CookerDescriptor, compares, a_flag, MAYBE),
    FIELD(CookerDescriptor, immutable, a_flag, MAYBE),
    FIELD(CookerDescriptor, pinned, a_flag, MAYBE)};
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
    FIELD(CookerVarying, index, a_u32, MAYBE),    FIELD(CookerVarying, stream, a_u32, MAYBE)};
static const Field attribute_fields[] = {
    FIELD(CookerVertexAttribute, semantic, a_text, NEEDED),
    FIELD(CookerVertexAttribute, location, a_u32, NEEDED),
    FIELD(CookerVertexAttribute, format, a_text, NEEDED),
    FIELD(CookerVertexAttribute, offset, a_u32, NEEDED),
    FIELD(CookerVertexAttribute, used, a_flag, NEEDED)};
static const Field capture_fields[] = {
    FIELD(CookerCapture, semantic, a_text, NEEDED),
    FIELD(CookerCapture, offset, a_u32, NEEDED),
    FIELD(CookerCapture, format, a_text, NEEDED)};
static const Shape a_capture = SHAPE(RECORD, CookerCapture, capture_fields);
static const Field capture_buffer_fields[] = {
    FIELD(CookerCaptureBuffer, buffer, a_u32, NEEDED),
    FIELD(CookerCaptureBuffer, stream, a_u32, NEEDED),
    FIELD(CookerCaptureBuffer, stride, a_u32, NEEDED),
    LIST_OF(CookerCaptureBuffer, captures, capture_count, a_capture)};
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
static const Shape an_attribute = SHAPE(RECORD, CookerVertexAttribute, attribute_fields);
static const Shape a_capture_buffer = SHAPE(RECORD, CookerCaptureBuffer, capture_buffer_fields);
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
    FIELD(CookerHeader, output_vertices, a_u32, MAYBE),
    LIST_OF(CookerHeader, stream_output, stream_output_count, a_capture_buffer),
    FIELD(CookerHeader, shader_record, a_push_block, MAYBE),
    FIELD(CookerHeader, payload_size, a_u32, MAYBE),
    FIELD(CookerHeader, attribute_size, a_u32, MAYBE),
    FIELD(CookerHeader, callable_data_size, a_u32, MAYBE),
    LIST_OF(CookerHeader, addressed_structs, addressed_struct_count, a_push_block),
    FIELD(CookerHeader, output_primitives, a_u32, MAYBE),
    LIST_OF(CookerHeader, vertex_attributes, vertex_attribute_count, an_attribute),
    FIELD(CookerHeader, vertex_stride, a_u32, MAYBE)};
static const Shape a_header = SHAPE(RECORD, CookerHeader, header_fields);

/* These tables describe how a stored pipeline is decoded. */

static const Choice flag_names[] = {{"update_after_bind", COOKER_UPDATE_AFTER_BIND},
                                    {"partially_bound", COOKER_PARTIALLY_BOUND},
                                    {"variable_count", COOKER_VARIABLE_COUNT}};
static const Choice filter_names[] = {{"nearest", 0}, {"linear", 1}};
static const Choice address_names[] = {
    {"repeat", 0}, {"mirrored_repeat", 1}, {"clamp_to_edge", 2}, {"clamp_to_border", 3}, {"mirror_clamp_to_edge", 4}};
static const Choice comparison_names[] = {
    {"never", 0},   {"less", 1},      {"equal", 2},            {"less_or_equal", 3},
    {"greater", 4}, {"not_equal", 5}, {"greater_or_equal", 6}, {"always", 7}};
static const Choice border_names[] = {
    {"float_transparent_black", 0}, {"int_transparent_black", 1}, {"float_opaque_black", 2},
    {"int_opaque_black", 3},        {"float_opaque_white", 4},    {"int_opaque_white", 5}};
static const Choice reduction_names[] = {{"weighted_average", 0}, {"min", 1}, {"max", 2}};
static const Choice root_names[] = {
    {"constants", COOKER_ROOT_CONSTANTS}, {"descriptor", COOKER_ROOT_DESCRIPTOR}, {"table", COOKER_ROOT_TABLE}};
static const Choice group_names[] = {{"raygen", COOKER_GROUP_RAYGEN}, {"miss", COOKER_GROUP_MISS},
                                     {"hit", COOKER_GROUP_HIT},       {"callable", COOKER_GROUP_CALLABLE}};

static const Shape a_float = {F32, sizeof(float), NULL, 0};
static const Shape a_binding_type = SHAPE(CHOICE, uint32_t, descriptor_names);
static const Shape a_binding_flag = SHAPE(CHOICE, uint32_t, flag_names);
static const Shape a_filter = SHAPE(CHOICE, uint32_t, filter_names);
static const Shape an_address_mode = SHAPE(CHOICE, uint32_t, address_names);
static const Shape a_comparison = SHAPE(CHOICE, uint32_t, comparison_names);
static const Shape a_border = SHAPE(CHOICE, uint32_t, border_names);
static const Shape a_reduction = SHAPE(CHOICE, uint32_t, reduction_names);
static const Shape a_root_kind = SHAPE(CHOICE, CookerRootKind, root_names);
static const Shape a_group_kind = SHAPE(CHOICE, CookerGroupKind, group_names);

static const Field sampler_fields[] = {
    FIELD(CookerSampler, mag_filter, a_filter, NEEDED),
    FIELD(CookerSampler, min_filter, a_filter, NEEDED),
    FIELD(CookerSampler, mipmap_mode, a_filter, NEEDED),
    FIXED_OF(CookerSampler, address_modes, 3, an_address_mode),
    FIELD(CookerSampler, compares, a_flag, NEEDED),
    FIELD(CookerSampler, compare_op, a_comparison, NEEDED),
    FIELD(CookerSampler, border_color, a_border, NEEDED),
    FIELD(CookerSampler, reduction, a_reduction, NEEDED),
    FIELD(CookerSampler, mip_lod_bias, a_float, NEEDED),
    FIELD(CookerSampler, max_anisotropy, a_float, NEEDED),
    FIELD(CookerSampler, min_lod, a_float, NEEDED),
    FIELD(CookerSampler, max_lod, a_float, NEEDED)};
static const Shape a_sampler = SHAPE(RECORD, CookerSampler, sampler_fields);

static const Field binding_fields[] = {
    FIELD(CookerBinding, set, a_u32, NEEDED),
    FIELD(CookerBinding, binding, a_u32, NEEDED),
    AS("descriptor_type", CookerBinding, type, a_binding_type, NEEDED),
    FIELD(CookerBinding, count, a_u32, NEEDED),
    FIELD(CookerBinding, stages, a_stage, MASK),
    FIELD(CookerBinding, flags, a_binding_flag, MASK),
    LIST_OF(CookerBinding, mutable_types, mutable_type_count, a_descriptor_type),
    FIELD(CookerBinding, sampler, a_sampler, POINTED_TO),
    FIELD(CookerBinding, name, a_text, MAYBE),
    AS("register", CookerBinding, hlsl, a_register, MAYBE),
    AS("space", CookerBinding, hlsl.space, a_u32, MAYBE),
    FIELD(CookerBinding, size, a_u32, MAYBE),
    FIELD(CookerBinding, root_parameter, a_u32, NONE_BY_DEFAULT)};
static const Field range_fields[] = {
    FIELD(CookerPushRange, size, a_u32, NEEDED),
    FIELD(CookerPushRange, stages, a_stage, MASK)};
static const Field root_fields[] = {
    FIELD(CookerRootParameter, kind, a_root_kind, NEEDED),
    FIELD(CookerRootParameter, stages, a_stage, MASK),
    FIELD(CookerRootParameter, set, a_u32, MAYBE),
    FIELD(CookerRootParameter, binding, a_u32, MAYBE),
    FIELD(CookerRootParameter, offset, a_u32, MAYBE),
    FIELD(CookerRootParameter, size, a_u32, MAYBE),
    AS("register", CookerRootParameter, hlsl, a_register, MAYBE),
    AS("space", CookerRootParameter, hlsl.space, a_u32, MAYBE)};
static const Field group_fields[] = {
    FIELD(CookerGroup, name, a_text, NEEDED),
    FIELD(CookerGroup, kind, a_group_kind, NEEDED),
    FIELD(CookerGroup, general, a_u32, NONE_BY_DEFAULT),
    FIELD(CookerGroup, closesthit, a_u32, NONE_BY_DEFAULT),
    FIELD(CookerGroup, anyhit, a_u32, NONE_BY_DEFAULT),
    FIELD(CookerGroup, intersection, a_u32, NONE_BY_DEFAULT),
    FIELD(CookerGroup, record_size, a_u32, MAYBE)};

static const Shape a_binding = SHAPE(RECORD, CookerBinding, binding_fields);
static const Shape a_push_range = SHAPE(RECORD, CookerPushRange, range_fields);
static const Shape a_root_parameter = SHAPE(RECORD, CookerRootParameter, root_fields);
static const Shape a_group = SHAPE(RECORD, CookerGroup, group_fields);

static const Field pipeline_fields[] = {
    LIST_AS("layout", CookerStoredPipeline, bindings, binding_count, a_binding),
    FIELD(CookerStoredPipeline, push_range, a_push_range, MAYBE),
    LIST_OF(CookerStoredPipeline, root_parameters, root_parameter_count, a_root_parameter),
    LIST_OF(CookerStoredPipeline, groups, group_count, a_group),
    LIST_AS("requires", CookerStoredPipeline, features, feature_count, a_text)};
static const Shape a_pipeline = SHAPE(RECORD, CookerStoredPipeline, pipeline_fields);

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

/* This part expands compact SPIR-V. cooker/bundle/compact.py explains the encoding. */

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

/* Decodes one id. `previous` is NULL if the instruction is inside a function. */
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
    REQUIRE(*count <= block.size / 3); /* A form's first word takes three bytes or more. */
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

/* This part decodes blocks, and loads the blobs in them. */

typedef struct Block {
    const CookerBundle *layer; /* The layer is NULL until the block is decoded. */
    uint32_t index, codec;
    Bytes plain;
    void *memory;
    int64_t needs; /* This counts how often the uses that are still to come will read the block. */
} Block;

/* A loader decodes blocks. For a single load it keeps only the last block and the last dictionary, which the stages of
 * a permutation often share. */
typedef struct Loader {
    CookerAllocator allocator;
    ZSTD_DCtx *zstd;
    Block last, last_dictionary;
    Block *kept; /* For a list of uses, this has a place for each block of the stack. */
} Loader;

typedef struct Blob {
    Bytes encoded;
    uint32_t size;
    const Block *block;
} Blob;

static void release_for_zstd(void *allocator, void *memory)
{
    if (memory)
        ((CookerAllocator *)allocator)->release(((CookerAllocator *)allocator)->user, memory);
}

static void *allocate_for_zstd(void *allocator, size_t size)
{
    return ((CookerAllocator *)allocator)->allocate(((CookerAllocator *)allocator)->user, size);
}

static Loader new_loader(CookerAllocator allocator)
{
    Loader loader;
    memset(&loader, 0, sizeof loader);
    loader.allocator = allocator;
    return loader;
}

static void drop_block(Loader *loader, Block *block)
{
    release_for_zstd(&loader->allocator, block->memory);
    block->memory = NULL;
    block->layer = NULL;
}

static void free_loader(Loader *loader)
{
    ZSTD_freeDCtx(loader->zstd);
    drop_block(loader, &loader->last);
    drop_block(loader, &loader->last_dictionary);
}

static CookerResult read_block_record(const CookerBundle *layer, uint32_t index, const uint8_t **record)
{
    REQUIRE(index < layer->block_count);
    return read_record(layer->file, layer->blocks, index, BLOCK_SIZE, record);
}

/* Returns the index of the block that holds this block's dictionary, or COOKER_NONE if it has no dictionary. */
static uint32_t dictionary_of(const uint8_t *block_record)
{
    return (le32(block_record + 16) >> CODEC_BITS) - 1;
}

static CookerResult decompress(Loader *loader, Bytes stored, Bytes dictionary, uint32_t size, Block *block)
{
    ZSTD_customMem memory = {allocate_for_zstd, release_for_zstd, &loader->allocator};
    /* The check keeps zstd from its decoders for old formats, which allocate by themselves. */
    REQUIRE(stored.size >= 4 && le32(stored.at) == ZSTD_MAGICNUMBER);
    if (!loader->zstd && !(loader->zstd = ZSTD_createDCtx_advanced(memory)))
        return COOKER_OUT_OF_MEMORY;
    if (!(block->memory = allocate_for_zstd(&loader->allocator, size ? size : 1)))
        return COOKER_OUT_OF_MEMORY;
    block->plain.at = (const uint8_t *)block->memory;
    block->plain.size = ZSTD_decompress_usingDict(loader->zstd, block->memory, size, stored.at, stored.size,
                                                  dictionary.at, dictionary.size);
    return block->plain.size == size ? COOKER_OK : COOKER_DAMAGED;
}

static CookerResult load_block(Loader *loader, const CookerBundle *layer, uint32_t index, bool is_dictionary,
                               const Block **result)
{
    const uint8_t *record;
    Bytes stored, dictionary = {NULL, 0};
    TRY(read_block_record(layer, index, &record));
    REQUIRE(!is_dictionary || dictionary_of(record) == COOKER_NONE);
    Block *block = is_dictionary ? &loader->last_dictionary : &loader->last;
    *result = block = loader->kept ? &loader->kept[layer->first_block + index] : block;
    if (block->layer == layer && block->index == index)
        return COOKER_OK;

    drop_block(loader, block);
    TRY(read_sealed(layer->file, le64(record), le32(record + 8), &stored));
    uint32_t size = le32(record + 12);
    block->codec = le32(record + 16) & ((1u << CODEC_BITS) - 1);
    REQUIRE(block->codec <= CODEC_COMPACT_SPIRV && size <= MAX_BLOCK && size <= (uint64_t)MAX_EXPANSION * stored.size);
    if (dictionary_of(record) != COOKER_NONE) {
        const Block *holder;
        TRY(load_block(loader, layer, dictionary_of(record), true, &holder));
        dictionary = holder->plain;
    }
    block->plain = stored;
    if (block->codec != CODEC_STORED)
        TRY(decompress(loader, stored, dictionary, size, block));
    block->layer = layer;
    block->index = index;
    return COOKER_OK;
}

/* Finds a blob's record, and moves `layer` down to the layer that stores the blob. A whole pack numbers only its own
 * blobs, while a patch numbers those of the whole stack. */
static CookerResult find_blob(const CookerBundle **layer, uint32_t index, const uint8_t **record)
{
    if ((*layer)->base_count) {
        while (index < (*layer)->first_blob)
            *layer = (*layer)->below;
        index -= (*layer)->first_blob;
    }
    REQUIRE(index < (*layer)->blob_count);
    return read_record((*layer)->file, (*layer)->blobs, index, BLOB_SIZE, record);
}

static CookerResult load_blob(Loader *loader, const CookerBundle *layer, uint32_t index, Blob *blob, uint8_t *digest)
{
    const uint8_t *record;
    TRY(find_blob(&layer, index, &record));
    TRY(load_block(loader, layer, le32(record), false, &blob->block));
    Bytes rest = blob->block->plain;
    TRY(advance(&rest, le32(record + 4), &blob->encoded));
    TRY(advance(&rest, le32(record + 8), &blob->encoded));
    blob->size = le32(record + 12);
    memcpy(digest, record + 16, COOKER_DIGEST_SIZE);
    bool is_compact = blob->block->codec == CODEC_COMPACT_SPIRV;
    REQUIRE(is_compact ? blob->size / 4 <= blob->encoded.size : blob->size == blob->encoded.size);
    return COOKER_OK;
}

static CookerResult load_module(Loader *loader, const CookerBundle *layer, uint32_t index, CookerStage *stage,
                                Arena *arena)
{
    Blob blob;
    uint32_t *words;
    TRY(load_blob(loader, layer, index, &blob, stage->module_digest));
    REQUIRE(blob.size % 4 == 0 && blob.size / 4 >= SPIRV_HEADER_WORDS);
    arena->budget = MAX_BLOCK;
    TRY(take(arena, blob.size / 4, 4, &words));
    stage->spirv = words;
    stage->spirv_size = blob.size;
    if (blob.block->codec != CODEC_COMPACT_SPIRV) {
        for (size_t at = 0; at < blob.size / 4; at++)
            words[at] = le32(blob.encoded.at + 4 * at);
        return COOKER_OK;
    }
    Arena scratch = new_arena(loader->allocator, MAX_BLOCK);
    CookerResult result = expand_spirv(blob.block->plain, blob.encoded, &scratch, words, words + blob.size / 4);
    free_arena(scratch);
    return result;
}

static CookerResult load_record(Loader *loader, const CookerBundle *layer, uint32_t index, const Shape *shape,
                                void *record, uint8_t *digest, Arena *arena)
{
    Blob blob;
    TRY(load_blob(loader, layer, index, &blob, digest));
    REQUIRE(blob.block->codec != CODEC_COMPACT_SPIRV && blob.size <= MAX_HEADER);
    return decode_all(blob.encoded, shape, record, arena);
}

/* This part finds and opens shaders. */

typedef struct Described {
    Bytes whole, name, stage_labels;
    bool is_removal; /* A patch gives no stages to a shader that it removes. */
} Described;

static CookerResult read_description(const CookerBundle *layer, uint32_t index, Described *described)
{
    const uint8_t *entry;
    Item item;
    TRY(read_record(layer->file, layer->directory, index, DIRECTORY_SIZE, &entry));
    TRY(read_sealed(layer->file, le64(entry), le32(entry + 8), &described->whole));
    Bytes input = described->whole;
    TRY(expect(&input, ARRAY, &item));
    TRY(expect(&input, STRING, &item));
    described->name = item.text;
    described->stage_labels = input;
    Bytes stages = input;
    TRY(expect(&stages, ARRAY, &item));
    described->is_removal = layer->base_count && !item.value;
    TRY(skip(&input));
    described->stage_labels.size -= input.size;
    return COOKER_OK;
}

uint32_t cooker_shader_count(const CookerBundle *bundle)
{
    return bundle->below ? bundle->listed_count : bundle->shader_count;
}

static CookerResult read_listed(const CookerBundle *bundle, uint32_t index, Listed *listed)
{
    Described described;
    if (bundle->below) {
        *listed = bundle->listed[index];
        return COOKER_OK;
    }
    TRY(read_description(bundle, index, &described));
    Listed own = {described.name, bundle, index, NULL};
    *listed = own;
    return COOKER_OK;
}

static int compare_values(const void *left, const void *right)
{
    const char *one = **(const char *const *const *)left, *other = **(const char *const *const *)right;
    return one && other ? strcmp(one, other) : (one != NULL) - (other != NULL);
}

/* Gives each axis its bits in a key, and sorts its values. */
static CookerResult index_axes(Shader *shader)
{
    const CookerShader *open = &shader->open;
    uint32_t bits = 0;
    TRY(take(&shader->arena, open->axis_count, sizeof(AxisIndex), &shader->indices));
    for (uint32_t at = open->axis_count; at--;) {
        const CookerAxis *axis = &open->axes[at];
        AxisIndex *index = &shader->indices[at];
        REQUIRE(axis->value_count && (!axis->rank_count || axis->rank_count == axis->value_count));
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

static CookerResult read_shader(const Described *described, Shader *shader)
{
    const CookerShader *open = &shader->open;
    TRY(decode_all(described->whole, &a_shader, shader, &shader->arena));
    REQUIRE(open->stage_count && open->stage_count <= COOKER_MAX_STAGES);
    REQUIRE(open->permutation_count <= shader->bundle->file.size / SEAL_SIZE);
    REQUIRE(shader->specialized_count <= COOKER_MAX_CONSTANTS);
    for (uint32_t at = 0; at < shader->specialized_count; at++) {
        const SpecializedAxis *each = &shader->specialized[at];
        REQUIRE(each->position < open->axis_count && each->word_count == open->axes[each->position].value_count);
    }
    shader->stage_labels = described->stage_labels;
    shader->arena.budget = 16 * described->whole.size;
    return index_axes(shader);
}

static CookerResult new_shader(const CookerBundle *layer, Shader **shader)
{
    Arena arena = new_arena(layer->allocator, sizeof(Shader));
    TRY(take(&arena, 1, sizeof **shader, shader));
    (*shader)->arena = arena;
    (*shader)->bundle = layer;
    return COOKER_OK;
}

static CookerResult open_listed(const Listed *listed, const Shader **result)
{
    Described described;
    Shader *shader;
    if ((*result = listed->merged) != NULL)
        return COOKER_OK;
    TRY(read_description(listed->layer, listed->index, &described));
    TRY(new_shader(listed->layer, &shader));
    CookerResult outcome = read_shader(&described, shader);
    if (outcome == COOKER_OK)
        *result = shader;
    else
        free_arena(shader->arena);
    return outcome;
}

CookerResult cooker_shader_at(const CookerBundle *bundle, uint32_t index, const CookerShader **result)
{
    Listed listed;
    const Shader *shader;
    *result = NULL;
    TRY(index < cooker_shader_count(bundle) ? read_listed(bundle, index, &listed) : COOKER_NOT_FOUND);
    TRY(open_listed(&listed, &shader));
    *result = &shader->open;
    return COOKER_OK;
}

static CookerResult find_listed(const CookerBundle *bundle, const char *name, uint32_t *index)
{
    for (uint32_t low = 0, high = cooker_shader_count(bundle); low < high;) {
        Listed listed;
        *index = low + (high - low) / 2;
        TRY(read_listed(bundle, *index, &listed));
        int order = compare(listed.name, name);
        if (!order)
            return COOKER_OK;
        *(order < 0 ? &low : &high) = *index + (order < 0);
    }
    return COOKER_NOT_FOUND;
}

CookerResult cooker_find_shader(const CookerBundle *bundle, const char *name, const CookerShader **shader)
{
    uint32_t index;
    *shader = NULL;
    TRY(find_listed(bundle, name, &index));
    return cooker_shader_at(bundle, index, shader);
}

void cooker_free_shader(const CookerShader *open)
{
    const Shader *shader = (const Shader *)open;
    if (shader && !shader->lower)
        free_arena(shader->arena);
}

/* This part looks up permutations. */

/* Reads a permutation's record, which starts with its key. For a merged shader, the record has only the key. */
static CookerResult read_permutation(const Shader *shader, uint32_t index, const uint8_t **record)
{
    if (index >= shader->open.permutation_count)
        return COOKER_NOT_FOUND;
    if (shader->lower) {
        *record = shader->rows[index].key;
        return COOKER_OK;
    }
    uint32_t size = shader->key_size + 8 * shader->open.stage_count + (shader->has_pipelines ? 4 : 0);
    return read_record(shader->bundle->file, shader->table, index, size, record);
}

/* Moves from a merged shader to the one that stores the permutation, and reads its whole record. */
static CookerResult read_stored_permutation(const Shader **shader, uint32_t index, const uint8_t **record)
{
    if ((*shader)->lower && index < (*shader)->open.permutation_count) {
        const MergedRow *row = &(*shader)->rows[index];
        *shader = row->source;
        index = row->index;
    }
    return read_permutation(*shader, index, record);
}

static bool is_word(const char *text, const char *lower_case)
{
    for (; *lower_case; text++, lower_case++) {
        if ((*text | 0x20) != *lower_case)
            return false;
    }
    return !*text;
}

/* Returns the index of a value on an axis, or -1 if the axis has no such value. */
static int64_t find_exact_value(const Shader *shader, uint32_t axis, const char *value)
{
    const CookerAxis *own = &shader->open.axes[axis];
    const char *const *wanted = &value;
    void *match = bsearch(&wanted, shader->indices[axis].sorted, own->value_count, sizeof wanted, compare_values);
    return match ? *(const char *const **)match - own->values : -1;
}

/* Does the same as find_exact_value, but also takes "true" for 1, "false" for 0, and an empty string for undefined. */
static int64_t find_value(const Shader *shader, uint32_t axis, const char *value)
{
    int64_t index = find_exact_value(shader, axis, value);
    if (index < 0 && value && (!*value || is_word(value, "true") || is_word(value, "false")))
        return find_exact_value(shader, axis, !*value ? NULL : is_word(value, "true") ? "1" : "0");
    return index;
}

/* Sets the axis's bits in a key. Returns false if the index is -1, which stands for a value that the axis lacks. */
static bool put_index(const Shader *shader, uint32_t axis, int64_t index, uint8_t *key)
{
    int64_t number = index;
    for (uint32_t bit = shader->indices[axis].first_bit; number > 0; bit++, number >>= 1)
        key[shader->key_size - 1 - bit / 8] |= (uint8_t)((number & 1) << bit % 8);
    return index >= 0;
}

static bool put_value(const Shader *shader, uint32_t axis, const char *value, uint8_t *key)
{
    return put_index(shader, axis, find_value(shader, axis, value), key);
}

static uint32_t get_value(const Shader *shader, uint32_t axis, const uint8_t *key)
{
    const AxisIndex *index = &shader->indices[axis];
    uint32_t number = 0;
    for (uint32_t bit = index->first_bit + index->bit_count; bit-- > index->first_bit;)
        number = number << 1 | (key[shader->key_size - 1 - bit / 8] >> bit % 8 & 1);
    return number;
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
        if (defines[index].name && !strcmp(defines[index].name, name))
            return &defines[index];
    }
    return NULL;
}

/* Finds the explicit row that defines just the named axes. If there is no such row, it finds the permutation in which
 * the other axes have their defaults. */
static CookerResult look_up(const Shader *shader, const CookerDefine *defines, size_t count, bool all_must_be_axes,
                            uint32_t *permutation)
{
    uint8_t with_defaults[MAX_KEY] = {0}, exact[MAX_KEY] = {0};
    size_t named = 0;
    bool may_be_exact = true;
    for (uint32_t axis = 0; axis < shader->open.axis_count; axis++) {
        const CookerDefine *define = find_define(defines, count, shader->open.axes[axis].name);
        if (define && !put_value(shader, axis, define->value, with_defaults))
            return COOKER_NOT_FOUND;
        named += define != NULL;
        may_be_exact = may_be_exact && put_value(shader, axis, define ? define->value : NULL, exact);
    }
    for (size_t index = 0; index < count; index++)
        named += !defines[index].name;
    if (all_must_be_axes && named != count)
        return COOKER_NOT_FOUND;
    CookerResult result = may_be_exact ? find_key(shader, exact, permutation) : COOKER_NOT_FOUND;
    return result == COOKER_NOT_FOUND ? find_key(shader, with_defaults, permutation) : result;
}

CookerResult cooker_find_permutation(const CookerShader *shader, const CookerDefine *defines, size_t count,
                                     uint32_t *permutation)
{
    return look_up((const Shader *)shader, defines, count, true, permutation);
}

CookerResult cooker_match_permutation(const CookerShader *shader, const CookerDefine *defines, size_t count,
                                      uint32_t *permutation)
{
    return look_up((const Shader *)shader, defines, count, false, permutation);
}

static CookerResult value_of(const Shader *shader, uint32_t permutation, uint32_t axis, const char **value)
{
    const uint8_t *key;
    TRY(read_permutation(shader, permutation, &key));
    uint32_t number = get_value(shader, axis, key);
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

/* This part finds the nearest permutation. cooker/model/axes.py follows the same rules. */

/* An axis that tells permutations apart takes at least one bit of their keys, which limits the number of such axes. */
enum { MAX_VARYING_AXES = 8 * MAX_KEY };

typedef struct Wish {
    uint32_t axis;
    /* This is the value's index. If the axis lacks the value, it is -1 minus the index of the closest. */
    int64_t value;
} Wish;

static bool read_whole(const char *text, long *number)
{
    size_t digits = text ? strspn(text + (*text == '-'), "0123456789") : 0;
    if (!digits || digits > 9 || text[digits + (*text == '-')])
        return false;
    *number = strtol(text, NULL, 10);
    return true;
}

/* Returns the index of the axis's whole number that is closest to `text`. If either has no whole number, it returns the
 * index of the default. */
static uint32_t closest_value(const CookerAxis *axis, const char *text)
{
    long wanted, each, least = -1;
    uint32_t closest = 0;
    for (uint32_t at = 0; at < axis->value_count && read_whole(text, &wanted); at++) {
        if (read_whole(axis->values[at], &each) && (least < 0 || labs(each - wanted) < least))
            closest = at, least = labs(each - wanted);
    }
    return closest;
}

/* Returns the value of a Wish. An axis that the caller has not named is undefined if it can be, and otherwise has its
 * default. */
static int64_t wanted_value(const Shader *shader, uint32_t axis, const CookerDefine *define)
{
    int64_t index = find_value(shader, axis, define ? define->value : NULL);
    return index >= 0 ? index : define ? -1 - (int64_t)closest_value(&shader->open.axes[axis], define->value) : 0;
}

static int64_t rank_of(const CookerAxis *axis, int64_t value)
{
    return value < axis->rank_count ? axis->ranks[value] : value;
}

static int64_t steps(const Shader *shader, const Wish *wish, const uint8_t *key)
{
    const CookerAxis *axis = &shader->open.axes[wish->axis];
    int64_t wanted = wish->value < 0 ? -1 - wish->value : wish->value;
    int64_t apart = rank_of(axis, get_value(shader, wish->axis, key)) - rank_of(axis, wanted);
    return (apart < 0 ? -apart : apart) + (wish->value < 0);
}

/* Returns whether `key` is nearer to the wishes than `best`. The one that differs in fewer axes is nearer. In a tie,
 * the steps on the first axis decide, then those on the second, and so on. */
static bool is_nearer(const Shader *shader, const Wish *wishes, uint32_t count, const uint8_t *key, const uint8_t *best)
{
    int64_t more_axes = 0, more_steps = 0;
    for (uint32_t at = 0; at < count; at++) {
        int64_t mine = steps(shader, &wishes[at], key), theirs = steps(shader, &wishes[at], best);
        more_axes += (mine != 0) - (theirs != 0);
        more_steps = more_steps ? more_steps : mine - theirs;
    }
    return (more_axes ? more_axes : more_steps) < 0;
}

static CookerResult scan(const Shader *shader, const CookerDefine *defines, size_t count, uint32_t *permutation)
{
    Wish wishes[MAX_VARYING_AXES];
    uint32_t varying = 0;
    for (uint32_t axis = 0; axis < shader->open.axis_count; axis++) {
        Wish wish = {axis, wanted_value(shader, axis, find_define(defines, count, shader->open.axes[axis].name))};
        if (shader->indices[axis].bit_count)
            wishes[varying++] = wish;
    }
    const uint8_t *best, *key;
    TRY(read_permutation(shader, *permutation = 0, &best));
    for (uint32_t at = 1; at < shader->open.permutation_count; at++) {
        TRY(read_permutation(shader, at, &key));
        if (is_nearer(shader, wishes, varying, key, best))
            best = key, *permutation = at;
    }
    return COOKER_OK;
}

CookerResult cooker_find_nearest(const CookerShader *open, const CookerDefine *defines, size_t count,
                                 uint32_t *permutation, CookerDifference *differences, uint32_t *difference_count)
{
    const Shader *shader = (const Shader *)open;
    CookerResult result = cooker_match_permutation(open, defines, count, permutation);
    *difference_count = 0;
    if (result != COOKER_NOT_FOUND)
        return result;
    TRY(scan(shader, defines, count, permutation));
    for (uint32_t axis = 0; axis < open->axis_count; axis++) {
        const CookerAxis *own = &open->axes[axis];
        const CookerDefine *define = find_define(defines, count, own->name);
        int64_t wanted = wanted_value(shader, axis, define);
        CookerDifference difference = {own->name, wanted < 0 ? define->value : own->values[wanted], NULL};
        TRY(value_of(shader, *permutation, axis, &difference.found));
        if (wanted >= 0 && difference.found == difference.wanted)
            continue;
        if (differences)
            differences[*difference_count] = difference;
        ++*difference_count;
    }
    return COOKER_OK;
}

/* This part merges the versions that two layers have of one shader. cooker/bundle/tables.py follows the same rules. */

/* Returns the index of an axis, or COOKER_NONE if the shader has no such axis. */
static uint32_t find_axis(const CookerShader *shader, const char *name)
{
    for (uint32_t axis = 0; axis < shader->axis_count; axis++) {
        if (!strcmp(shader->axes[axis].name, name))
            return axis;
    }
    return COOKER_NONE;
}

/* Returns an axis of one value for a lower pack that was compiled without that axis. `#if` reads an undefined name as
 * 0, so the value may be "0", but no other value is certain. */
static CookerAxis stand_in(const Shader *upper, uint32_t axis)
{
    static const char *const values[] = {NULL, "0"};
    bool is_zero = find_exact_value(upper, axis, "0") >= 0 && find_exact_value(upper, axis, NULL) < 0;
    CookerAxis result = {NULL, 1, &values[is_zero], 0, NULL};
    return result;
}

static bool is_same_value(const char *one, const char *other)
{
    return one && other ? !strcmp(one, other) : one == other;
}

/* Unites the values that both versions have on one axis. The lower pack's values come first, so that a lookup which
 * worked before gets the same default. */
static CookerResult unite_values(Shader *merged, const char *name, CookerAxis *united)
{
    uint32_t place = find_axis(&merged->lower->open, name), upper_place = find_axis(&merged->upper->open, name);
    CookerAxis below = place == COOKER_NONE ? stand_in(merged->upper, upper_place) : merged->lower->open.axes[place];
    CookerAxis above = upper_place == COOKER_NONE ? below : merged->upper->open.axes[upper_place];
    const char **values;
    TRY(take(&merged->arena, (uint64_t)below.value_count + above.value_count, sizeof *values, &values));
    memcpy(values, below.values, below.value_count * sizeof *values);
    united->name = name;
    united->values = values;
    united->value_count = below.value_count;
    for (uint32_t at = 0; at < above.value_count; at++) {
        const char *value = above.values[at];
        if (place == COOKER_NONE ? !is_same_value(value, *values) : find_exact_value(merged->lower, place, value) < 0)
            values[united->value_count++] = value;
    }
    if (united->value_count == below.value_count) /* Nothing tells where a new value would rank. */
        united->rank_count = below.rank_count, united->ranks = below.ranks;
    return COOKER_OK;
}

static CookerResult unite_axes(Shader *merged)
{
    const CookerShader *lower = &merged->lower->open, *upper = &merged->upper->open;
    CookerAxis *axes;
    uint32_t count = 0;
    TRY(take(&merged->arena, (uint64_t)lower->axis_count + upper->axis_count, sizeof *axes, &axes));
    for (uint32_t at = 0; at < lower->axis_count; at++)
        TRY(unite_values(merged, lower->axes[at].name, &axes[count++]));
    for (uint32_t at = 0; at < upper->axis_count; at++) {
        if (find_axis(lower, upper->axes[at].name) == COOKER_NONE)
            TRY(unite_values(merged, upper->axes[at].name, &axes[count++]));
    }
    merged->open.axes = axes;
    merged->open.axis_count = count;
    return COOKER_OK;
}

/* Translates one of the source's keys to the merged axes. `places` gives the merged axis for each of the source's axes.
 * `values` is room for one value of each merged axis. */
static CookerResult translate_key(const Shader *merged, const Shader *source, const uint8_t *old,
                                  const uint32_t *places, const char **values, uint8_t *key, bool *fits)
{
    *fits = true;
    memset(values, 0, merged->open.axis_count * sizeof *values);
    for (uint32_t axis = 0; axis < source->open.axis_count; axis++) {
        uint32_t index = get_value(source, axis, old);
        REQUIRE(index < source->open.axes[axis].value_count);
        const char *value = source->open.axes[axis].values[index];
        if (places[axis] != COOKER_NONE)
            values[places[axis]] = value;
        else if (value)
            *fits = false;
    }
    for (uint32_t axis = 0; axis < merged->open.axis_count && *fits; axis++) {
        /* Outside a patch, an axis that the source lacks has its default where it cannot be undefined. */
        bool has_value = put_index(merged, axis, find_exact_value(merged, axis, values[axis]), key);
        *fits = has_value || !merged->bundle->base_count;
    }
    return COOKER_OK;
}

/* Adds those of the source's permutations that the merged axes can express. */
static CookerResult add_rows(Shader *merged, const Shader *source)
{
    uint32_t *places;
    const char **values;
    uint8_t *keys;
    TRY(take(&merged->arena, source->open.axis_count, sizeof *places, &places));
    TRY(take(&merged->arena, merged->open.axis_count, sizeof *values, &values));
    TRY(take(&merged->arena, (uint64_t)source->open.permutation_count * merged->key_size, 1, &keys));
    for (uint32_t axis = 0; axis < source->open.axis_count; axis++)
        places[axis] = find_axis(&merged->open, source->open.axes[axis].name);
    for (uint32_t at = 0; at < source->open.permutation_count; at++, keys += merged->key_size) {
        MergedRow row = {source, keys, at, (uint8_t)merged->key_size, source == merged->upper};
        const uint8_t *old;
        bool fits;
        TRY(read_permutation(source, at, &old));
        TRY(translate_key(merged, source, old, places, values, keys, &fits));
        if (source->lower)
            row.source = source->rows[at].source, row.index = source->rows[at].index;
        if (fits)
            merged->rows[merged->open.permutation_count++] = row;
    }
    return COOKER_OK;
}

static int compare_rows(const void *left, const void *right)
{
    const MergedRow *one = (const MergedRow *)left, *other = (const MergedRow *)right;
    int order = memcmp(one->key, other->key, one->key_size);
    return order ? order : other->is_upper - one->is_upper;
}

/* Sorts the rows, and keeps only the upper one of two that have the same key. That one goes too if it has no module,
 * which is how a patch marks a removal. */
static CookerResult settle_rows(Shader *merged)
{
    uint32_t count = merged->open.permutation_count, kept = 0;
    const uint8_t *previous = NULL;
    qsort(merged->rows, count, sizeof *merged->rows, compare_rows);
    for (uint32_t at = 0; at < count; at++) {
        MergedRow row = merged->rows[at];
        bool stays = !previous || memcmp(previous, row.key, row.key_size);
        previous = row.key;
        if (row.is_upper) {
            const uint8_t *record;
            TRY(read_permutation(row.source, row.index, &record));
            stays = stays && le32(record + row.source->key_size) != COOKER_NONE;
        }
        if (stays)
            merged->rows[kept++] = row;
    }
    merged->open.permutation_count = kept;
    return COOKER_OK;
}

/* Merges the axes and the rows of both versions. A patch has the axes of a whole cook, while any other pack only adds
 * to the axes beneath it. */
static CookerResult merge_shader(Shader *merged)
{
    uint64_t most = (uint64_t)merged->lower->open.permutation_count + merged->upper->open.permutation_count;
    merged->open = merged->upper->open;
    merged->open.permutation_count = 0;
    merged->stage_labels = merged->upper->stage_labels;
    merged->arena.budget = MAX_BLOCK;
    if (!merged->bundle->base_count)
        TRY(unite_axes(merged));
    TRY(index_axes(merged));
    merged->arena.budget = MAX_BLOCK;
    TRY(take(&merged->arena, most, sizeof *merged->rows, &merged->rows));
    merged->arena.budget = MAX_BLOCK;
    TRY(add_rows(merged, merged->lower));
    TRY(add_rows(merged, merged->upper));
    return settle_rows(merged);
}

/* This part opens a bundle, alone or over others. */

static CookerResult read_preamble(Bytes file, CookerBundle *bundle)
{
    const uint8_t *at;
    if (file.size && memcmp(file.at, "COOKER\r\n", file.size < 8 ? file.size : 8))
        return COOKER_NOT_A_BUNDLE;
    if (file.size < PREAMBLE_SIZE + SEAL_SIZE)
        return COOKER_TRUNCATED;
    uint32_t version = le32(file.at + 8);
    if (version > FORMAT_VERSION)
        return COOKER_TOO_NEW;
    TRY(read_record(file, 0, 0, PREAMBLE_SIZE, &at));
    if (file.size < le64(at + 16))
        return COOKER_TRUNCATED;
    bundle->file = file;
    bundle->shader_count = le32(at + 12);
    bundle->directory = le64(at + 24);
    bundle->blobs = le64(at + 32);
    bundle->blocks = le64(at + 40);
    bundle->blob_count = le32(at + 48);
    bundle->block_count = le32(at + 52);
    bundle->flags = le32(at + 56);
    REQUIRE(file.size == le64(at + 16) && bundle->shader_count <= file.size / DIRECTORY_SIZE);
    REQUIRE(bundle->blob_count <= file.size / BLOB_SIZE && bundle->block_count <= file.size / BLOCK_SIZE);
    if (version < 3)
        return COOKER_OK;
    TRY(read_record(file, PREAMBLE_SIZE + SEAL_SIZE, 0, EXTENSION_SIZE, &at));
    bundle->bases = le64(at);
    bundle->base_count = le32(at + 8);
    bundle->use_pages = le64(at + 12);
    bundle->use_page_count = le32(at + 20);
    return COOKER_OK;
}

/* Checks that a patch lies on the files that it was made for. The patch lists the digests with which those files end,
 * from the lowest up. */
static CookerResult check_base(const CookerBundle *patch)
{
    const CookerBundle *layer = patch->below;
    for (uint32_t height = patch->base_count; height--; layer = layer->below) {
        const uint8_t *wanted;
        TRY(read_record(patch->file, patch->bases, height, COOKER_DIGEST_SIZE, &wanted));
        if (!layer || memcmp(wanted, layer->file.at + layer->file.size - COOKER_DIGEST_SIZE, COOKER_DIGEST_SIZE))
            return COOKER_WRONG_BASE;
    }
    return layer ? COOKER_WRONG_BASE : COOKER_OK;
}

/* Lays the upper layer's version of a shader, `listed`, over the version beneath it. `listed` becomes the merged
 * shader, unless the two have different stages. */
static CookerResult lay_over(const Listed *beneath, Listed *listed)
{
    const Shader *lower = NULL, *upper = NULL;
    CookerResult result = open_listed(beneath, &lower);
    if (result == COOKER_OK)
        result = open_listed(listed, &upper);
    if (result == COOKER_OK && !compare_bytes(lower->stage_labels, upper->stage_labels))
        result = new_shader(listed->layer, &listed->merged);
    if (!listed->merged) {
        cooker_free_shader((const CookerShader *)lower);
        cooker_free_shader((const CookerShader *)upper);
        return result;
    }
    listed->merged->lower = lower;
    listed->merged->upper = upper;
    return merge_shader(listed->merged);
}

/* Lists a stack's shaders by walking the two directories side by side. Merging them here, once, keeps each later lookup
 * a binary search. */
static CookerResult list_shaders(CookerBundle *stack)
{
    const CookerBundle *below = stack->below;
    uint32_t lower = 0, lower_count = cooker_shader_count(below);
    TRY(take(&stack->arena, (uint64_t)lower_count + stack->shader_count, sizeof(Listed), &stack->listed));
    for (uint32_t upper = 0; upper < stack->shader_count; upper++) {
        Described described;
        Listed beneath;
        int order = 1;
        TRY(read_description(stack, upper, &described));
        while (lower < lower_count) {
            TRY(read_listed(below, lower, &beneath));
            order = compare_bytes(beneath.name, described.name);
            lower += order <= 0;
            if (order >= 0)
                break;
            stack->listed[stack->listed_count++] = beneath;
        }
        if (described.is_removal)
            continue;
        Listed own = {described.name, stack, upper, NULL}, *listed = &stack->listed[stack->listed_count++];
        *listed = own;
        if (!order)
            TRY(lay_over(&beneath, listed));
    }
    while (lower < lower_count)
        TRY(read_listed(below, lower++, &stack->listed[stack->listed_count++]));
    return COOKER_OK;
}

CookerResult cooker_open_over(const CookerBundle *below, const void *data, size_t size,
                              const CookerAllocator *allocator, const CookerBundle **result)
{
    static const CookerAllocator standard = {default_allocate, default_release, NULL};
    Bytes file = {(const uint8_t *)data, size};
    CookerBundle read;
    *result = NULL;
    memset(&read, 0, sizeof read);
    read.allocator = allocator ? *allocator : standard;
    read.arena = new_arena(read.allocator, MAX_BLOCK);
    read.below = below;
    read.first_blob = below ? below->first_blob + below->blob_count : 0;
    read.first_block = below ? below->first_block + below->block_count : 0;
    TRY(read_preamble(file, &read));
    REQUIRE(read.blob_count < COOKER_NONE - read.first_blob && read.block_count < COOKER_NONE - read.first_block);
    if (read.base_count)
        TRY(check_base(&read));

    CookerBundle *bundle = (CookerBundle *)read.allocator.allocate(read.allocator.user, sizeof read);
    if (!bundle)
        return COOKER_OUT_OF_MEMORY;
    *bundle = read;
    CookerResult outcome = below ? list_shaders(bundle) : COOKER_OK;
    if (outcome == COOKER_OK)
        *result = bundle;
    else
        cooker_close(bundle);
    return outcome;
}

CookerResult cooker_open(const void *data, size_t size, const CookerAllocator *allocator, const CookerBundle **bundle)
{
    return cooker_open_over(NULL, data, size, allocator, bundle);
}

void cooker_close(const CookerBundle *bundle)
{
    if (!bundle)
        return;
    for (uint32_t at = 0; at < bundle->listed_count; at++) {
        const Shader *merged = bundle->listed[at].merged;
        if (merged && bundle->listed[at].layer == bundle) {
            cooker_free_shader(&merged->lower->open);
            cooker_free_shader(&merged->upper->open);
            free_arena(merged->arena);
        }
    }
    free_arena(bundle->arena);
    bundle->allocator.release(bundle->allocator.user, (void *)bundle);
}

/* Returns the next layer down whose uses and flags count, or NULL. A patch comes from a whole cook, so the packs
 * beneath it add no uses and do not make it incomplete. */
static const CookerBundle *next_that_counts(const CookerBundle *layer)
{
    return layer->base_count ? NULL : layer->below;
}

bool cooker_is_incomplete(const CookerBundle *bundle)
{
    while (bundle && !(bundle->flags & FLAG_INCOMPLETE))
        bundle = next_that_counts(bundle);
    return bundle != NULL;
}

/* This part loads stage-sets. */

typedef struct StageSet {
    CookerStageSet open;
    CookerStoredPipeline stored;
    Arena arena;
} StageSet;

static bool lies_within(const CookerGroup *group, uint32_t stage_count)
{
    uint32_t members[] = {group->general, group->closesthit, group->anyhit, group->intersection};
    for (size_t role = 0; role < COUNT(members); role++) {
        if (members[role] >= stage_count && members[role] != COOKER_NONE)
            return false;
    }
    return true;
}

static CookerResult load_pipeline(Loader *loader, const CookerBundle *layer, uint32_t index, StageSet *set)
{
    CookerStoredPipeline *stored = &set->stored;
    TRY(load_record(loader, layer, index, &a_pipeline, stored, stored->digest, &set->arena));
    for (uint32_t at = 0; at < stored->binding_count; at++)
        REQUIRE(!stored->bindings[at].sampler || stored->bindings[at].count == 1);
    for (uint32_t at = 0; at < stored->group_count; at++) {
        const CookerGroup *group = &stored->groups[at];
        REQUIRE(!at || group[-1].kind <= group->kind);
        REQUIRE(lies_within(group, set->open.stage_count));
    }
    for (uint32_t at = 0; at < set->open.stage_count; at++)
        set->open.stages[at].stored = stored;
    return COOKER_OK;
}

static CookerResult load_stages(Loader *loader, const Shader *shader, const uint8_t *blobs, StageSet *set)
{
    uint32_t count = set->open.stage_count = shader->open.stage_count;
    for (uint32_t at = 0; at < count; at++) {
        set->open.stages[at].kind = shader->open.stages[at];
        TRY(load_module(loader, shader->bundle, le32(blobs + 8 * at), &set->open.stages[at], &set->arena));
    }
    for (uint32_t at = 0; at < count; at++) {
        CookerStage *stage = &set->open.stages[at];
        uint32_t index = le32(blobs + 8 * at + 4);
        TRY(load_record(loader, shader->bundle, index, &a_header, &stage->header, stage->header_digest, &set->arena));
    }
    uint32_t pipeline = shader->has_pipelines ? le32(blobs + 8 * count) : COOKER_NONE;
    return pipeline == COOKER_NONE ? COOKER_OK : load_pipeline(loader, shader->bundle, pipeline, set);
}

static CookerResult load_constants(const Shader *shader, const uint8_t *key, StageSet *set)
{
    CookerConstant *constants;
    set->arena.budget = SIZE_MAX; /* The constants take no more memory than the shader's description has. */
    TRY(take(&set->arena, shader->specialized_count, sizeof *constants, &constants));
    for (uint32_t at = 0; at < shader->specialized_count; at++) {
        const SpecializedAxis *each = &shader->specialized[at];
        uint32_t value = get_value(shader, each->position, key);
        size_t size = strlen(each->constant.name) + 1;
        char *name;
        REQUIRE(value < each->word_count);
        TRY(take(&set->arena, size, 1, &name));
        constants[at] = each->constant;
        constants[at].name = (const char *)memcpy(name, each->constant.name, size);
        constants[at].bits = each->words[value];
    }
    for (uint32_t at = 0; at < set->open.stage_count; at++) {
        set->open.stages[at].constant_count = shader->specialized_count;
        set->open.stages[at].constants = constants;
    }
    return COOKER_OK;
}

static CookerResult load_with(Loader *loader, const Shader *shader, uint32_t permutation, const CookerStageSet **stages)
{
    Arena arena = new_arena(loader->allocator, sizeof(StageSet));
    const uint8_t *record;
    StageSet *set;
    *stages = NULL;
    TRY(read_stored_permutation(&shader, permutation, &record));
    TRY(take(&arena, 1, sizeof *set, &set));
    set->arena = arena;
    CookerResult result = load_stages(loader, shader, record + shader->key_size, set);
    if (result == COOKER_OK && shader->specialized_count)
        result = load_constants(shader, record, set);
    if (result == COOKER_OK)
        *stages = &set->open;
    else
        free_arena(set->arena);
    return result;
}

CookerResult cooker_load(const CookerShader *open, uint32_t permutation, const CookerStageSet **stages)
{
    const Shader *shader = (const Shader *)open;
    Loader loader = new_loader(shader->bundle->allocator);
    CookerResult result = load_with(&loader, shader, permutation, stages);
    free_loader(&loader);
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

static bool covers(CookerRegister first, uint32_t count, CookerRegister wanted)
{
    bool is_inside = wanted.slot >= first.slot && (!count || wanted.slot - first.slot < count);
    return first.kind == wanted.kind && first.space == wanted.space && is_inside;
}

const CookerDescriptor *cooker_find_register(const CookerHeader *header, char kind, uint32_t slot, uint32_t space)
{
    CookerRegister wanted = {kind, slot, space};
    for (uint32_t at = 0; at < header->descriptor_count; at++) {
        const CookerDescriptor *each = &header->descriptors[at];
        bool is_its_sampler = each->sampler && covers(each->sampler_hlsl, each->count, wanted);
        if (is_its_sampler || covers(each->hlsl, each->count, wanted))
            return each;
    }
    return NULL;
}

/* This part reads the uses whose pipelines a loading screen builds. */

typedef struct StoredUse {
    const char *shader;
    uint32_t define_count;
    const CookerDefine *defines;
    Bytes key;
} StoredUse;

typedef struct UsePage {
    uint32_t count;
    const StoredUse *uses;
} UsePage;

static const Shape some_bytes = {BINARY, sizeof(Bytes), NULL, 0};
static const Field define_fields[] = {
    FIELD(CookerDefine, name, a_text, NEEDED),
    FIELD(CookerDefine, value, a_text, NEEDED)};
static const Shape a_define = SHAPE(TUPLE, CookerDefine, define_fields);
static const Field use_fields[] = {
    FIELD(StoredUse, shader, a_text, NEEDED),
    LIST_OF(StoredUse, defines, define_count, a_define),
    FIELD(StoredUse, key, some_bytes, NEEDED)};
static const Shape a_use = SHAPE(TUPLE, StoredUse, use_fields);
static const Field use_page_fields[] = {LIST_OF(UsePage, uses, count, a_use)};
static const Shape a_use_page = SHAPE(TUPLE, UsePage, use_page_fields);

struct CookerUses {
    const CookerBundle *bundle;
    const CookerShader **shaders; /* Each shader is at its index in the bundle. A shader that no use names is NULL. */
    CookerUse *list;
    uint32_t count, capacity;
    Loader loader;
    Arena arena;
};

static CookerResult make_room(CookerUses *uses)
{
    CookerUse *larger;
    if (uses->count < uses->capacity)
        return COOKER_OK;
    uses->capacity = 2 * uses->capacity + 64;
    uses->arena.budget = MAX_BLOCK;
    TRY(take(&uses->arena, uses->capacity, sizeof *larger, &larger));
    if (uses->count)
        memcpy(larger, uses->list, uses->count * sizeof *larger);
    uses->list = larger;
    return COOKER_OK;
}

/* Adds a use to the list. Returns COOKER_NOT_FOUND if a later pack has replaced the shader with one that lacks the
 * permutation. */
static CookerResult add_use(CookerUses *uses, const StoredUse *stored)
{
    CookerUse use = {NULL, 0, (uint32_t)stored->key.size, NULL};
    uint32_t index;
    uint8_t *key;
    TRY(find_listed(uses->bundle, stored->shader, &index));
    if (!uses->shaders[index])
        TRY(cooker_shader_at(uses->bundle, index, &uses->shaders[index]));
    use.shader = uses->shaders[index];
    TRY(cooker_find_permutation(use.shader, stored->defines, stored->define_count, &use.permutation));
    uses->arena.budget = MAX_BLOCK;
    TRY(take(&uses->arena, stored->key.size, 1, &key));
    use.key = memcpy(key, stored->key.at, stored->key.size);
    TRY(make_room(uses));
    uses->list[uses->count++] = use;
    return COOKER_OK;
}

static CookerResult add_page(CookerUses *uses, const CookerBundle *layer, uint32_t index, Arena *scratch)
{
    const uint8_t *record;
    uint8_t digest[COOKER_DIGEST_SIZE];
    UsePage page = {0, NULL};
    TRY(read_record(layer->file, layer->use_pages, index, USE_PAGE_SIZE, &record));
    TRY(load_record(&uses->loader, layer, le32(record), &a_use_page, &page, digest, scratch));
    for (uint32_t at = 0; at < page.count; at++) {
        CookerResult result = add_use(uses, &page.uses[at]);
        TRY(result == COOKER_NOT_FOUND ? COOKER_OK : result);
    }
    return COOKER_OK;
}

/* Adds the uses of each layer that counts, starting with the lowest. */
static CookerResult add_layers(CookerUses *uses, const CookerBundle *layer)
{
    if (next_that_counts(layer))
        TRY(add_layers(uses, next_that_counts(layer)));
    for (uint32_t index = 0; index < layer->use_page_count; index++) {
        Arena scratch = new_arena(uses->bundle->allocator, 0);
        CookerResult result = add_page(uses, layer, index, &scratch);
        free_arena(scratch);
        TRY(result);
    }
    return COOKER_OK;
}

/* Counts a need of a block and of its dictionary, or takes one back. A block that no use needs any more is freed. */
static CookerResult count_need(Loader *loader, const CookerBundle *layer, uint32_t index, int change)
{
    for (int depth = 0; depth < 2 && index != COOKER_NONE; depth++) {
        const uint8_t *record;
        TRY(read_block_record(layer, index, &record));
        Block *block = &loader->kept[layer->first_block + index];
        block->needs += change;
        if (block->needs <= 0)
            drop_block(loader, block);
        index = dictionary_of(record);
    }
    return COOKER_OK;
}

static CookerResult count_needs(CookerUses *uses, const CookerUse *use, int change)
{
    const Shader *shader = (const Shader *)use->shader;
    const uint8_t *permutation;
    TRY(read_stored_permutation(&shader, use->permutation, &permutation));
    for (uint32_t at = 0; at < 2 * shader->open.stage_count + shader->has_pipelines; at++) {
        uint32_t index = le32(permutation + shader->key_size + 4 * at);
        const CookerBundle *layer = shader->bundle;
        const uint8_t *blob;
        if (index == COOKER_NONE)
            continue;
        TRY(find_blob(&layer, index, &blob));
        TRY(count_need(&uses->loader, layer, le32(blob), change));
    }
    return COOKER_OK;
}

static CookerResult read_uses(CookerUses *uses)
{
    const CookerBundle *bundle = uses->bundle;
    TRY(take(&uses->arena, cooker_shader_count(bundle), sizeof *uses->shaders, &uses->shaders));
    TRY(add_layers(uses, bundle));
    drop_block(&uses->loader, &uses->loader.last);
    drop_block(&uses->loader, &uses->loader.last_dictionary);
    uses->arena.budget = MAX_BLOCK;
    if (uses->count)
        TRY(take(&uses->arena, bundle->first_block + bundle->block_count, sizeof(Block), &uses->loader.kept));
    for (uint32_t at = 0; at < uses->count; at++)
        TRY(count_needs(uses, &uses->list[at], 1));
    return COOKER_OK;
}

CookerResult cooker_open_uses(const CookerBundle *bundle, CookerUses **result)
{
    Arena arena = new_arena(bundle->allocator, MAX_BLOCK);
    CookerUses *uses;
    *result = NULL;
    TRY(take(&arena, 1, sizeof *uses, &uses));
    uses->bundle = bundle;
    uses->loader = new_loader(bundle->allocator);
    uses->arena = arena;
    CookerResult outcome = read_uses(uses);
    if (outcome == COOKER_OK)
        *result = uses;
    else
        cooker_close_uses(uses);
    return outcome;
}

uint32_t cooker_use_count(const CookerUses *uses)
{
    return uses->count;
}

const CookerUse *cooker_use_at(const CookerUses *uses, uint32_t index)
{
    return index < uses->count ? &uses->list[index] : NULL;
}

CookerResult cooker_load_use(CookerUses *uses, uint32_t index, const CookerStageSet **stages)
{
    const CookerUse *use = cooker_use_at(uses, index);
    *stages = NULL;
    if (!use)
        return COOKER_NOT_FOUND;
    CookerResult result = load_with(&uses->loader, (const Shader *)use->shader, use->permutation, stages);
    count_needs(uses, use, -1); /* This cannot fail, since it read the same records when the uses were opened. */
    return result;
}

void cooker_close_uses(CookerUses *uses)
{
    if (!uses)
        return;
    for (uint32_t at = 0; uses->loader.kept && at < uses->bundle->first_block + uses->bundle->block_count; at++)
        drop_block(&uses->loader, &uses->loader.kept[at]);
    for (uint32_t at = 0; uses->shaders && at < cooker_shader_count(uses->bundle); at++)
        cooker_free_shader(uses->shaders[at]);
    free_loader(&uses->loader);
    free_arena(uses->arena);
}

/* This part describes a whole pipeline. It reads the stored pipeline if there is one, and otherwise works out what the
 * headers imply, as cooker/model/pipeline.py does. */

static uint64_t slot_key(uint32_t set, uint32_t binding)
{
    return (uint64_t)set << 32 | binding;
}

/* A stage's entries are its own descriptors if `own` is true, and otherwise its stored pipeline's bindings. Both are
 * sorted. */
static uint32_t entry_count(const CookerStage *stage, bool own)
{
    return own ? stage->header.descriptor_count : stage->stored->binding_count;
}

static uint64_t entry_key(const CookerStage *stage, bool own, uint32_t at)
{
    return own ? slot_key(stage->header.descriptors[at].set, stage->header.descriptors[at].binding)
               : slot_key(stage->stored->bindings[at].set, stage->stored->bindings[at].binding);
}

/* Returns the key of the first entry that is not below `least`, or UINT64_MAX if there is none. */
static uint64_t find_entry(const CookerStage *stage, bool own, uint64_t least, uint32_t *at)
{
    uint32_t high = entry_count(stage, own);
    for (*at = 0; *at < high;) {
        uint32_t middle = *at + (high - *at) / 2;
        if (entry_key(stage, own, middle) < least)
            *at = middle + 1;
        else
            high = middle;
    }
    return *at < entry_count(stage, own) ? entry_key(stage, own, *at) : UINT64_MAX;
}

static CookerBinding binding_at(const CookerStage *stage, uint32_t at)
{
    if (stage->stored)
        return stage->stored->bindings[at];
    const CookerDescriptor *each = &stage->header.descriptors[at];
    CookerBinding binding = {each->set, each->binding, (uint32_t)each->type, each->count, (uint32_t)stage->kind, 0, 0,
                             NULL,      NULL,          NULL,                 {0, 0, 0},   0,  COOKER_NONE};
    return binding;
}

bool cooker_next_binding(const CookerStageSet *stages, uint64_t *cursor, CookerBinding *binding)
{
    uint64_t next = UINT64_MAX;
    bool is_used = false;
    for (const CookerStage *stage = stages->stages; stage < stages->stages + stages->stage_count; stage++) {
        uint32_t at, own;
        uint64_t key = find_entry(stage, !stage->stored, *cursor, &at);
        if (key > next || key == UINT64_MAX)
            continue;
        /* Stages that were cooked apart each have the whole root signature, but only a stage that uses a binding knows
         * its type. */
        CookerBinding candidate = binding_at(stage, at);
        bool uses = find_entry(stage, true, key, &own) == key;
        uint32_t seen_by = candidate.stages | (key == next ? binding->stages : 0);
        if (key < next || (uses && !is_used))
            *binding = candidate, is_used = uses;
        binding->stages = seen_by;
        next = key;
    }
    if (next != UINT64_MAX)
        *cursor = next + 1;
    return next != UINT64_MAX;
}

uint32_t cooker_set_count(const CookerStageSet *stages)
{
    uint32_t count = 0;
    CookerBinding binding;
    for (uint64_t cursor = 0; count < UINT32_MAX && cooker_next_binding(stages, &cursor, &binding);) {
        count = binding.set + (binding.set < UINT32_MAX);
        cursor = slot_key(count, 0);
    }
    return count;
}

/* Mixes words into a digest with FNV-1a. The words may be uint32_ts, enums or floats. */
static void mix(uint64_t *digest, const void *words, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        uint32_t word;
        memcpy(&word, (const uint32_t *)words + at, sizeof word);
        for (int shift = 0; shift < 32; shift += 8)
            *digest = (*digest ^ (word >> shift & 0xFF)) * 0x100000001B3u;
    }
}

static void mix_sampler(uint64_t *digest, const CookerSampler *each)
{
    uint32_t words[] = {each->mag_filter,       each->min_filter,       each->mipmap_mode, each->address_modes[0],
                        each->address_modes[1], each->address_modes[2], each->compares,    each->compare_op,
                        each->border_color,     each->reduction};
    float reals[] = {each->mip_lod_bias, each->max_anisotropy, each->min_lod, each->max_lod};
    mix(digest, words, COUNT(words));
    mix(digest, reals, COUNT(reals));
}

uint64_t cooker_set_digest(const CookerStageSet *stages, uint32_t set)
{
    uint64_t digest = 0xCBF29CE484222325u;
    CookerBinding each;
    for (uint64_t cursor = slot_key(set, 0); cooker_next_binding(stages, &cursor, &each) && each.set == set;) {
        uint32_t words[] = {each.binding, each.type, each.count, each.stages, each.flags, each.mutable_type_count};
        uint32_t has_sampler = each.sampler != NULL;
        mix(&digest, words, COUNT(words));
        mix(&digest, each.mutable_types, each.mutable_type_count);
        mix(&digest, &has_sampler, 1);
        if (has_sampler)
            mix_sampler(&digest, each.sampler);
    }
    return digest;
}

CookerPushRange cooker_push_range(const CookerStageSet *stages)
{
    CookerPushRange range = {0, 0};
    for (const CookerStage *stage = stages->stages; stage < stages->stages + stages->stage_count; stage++) {
        CookerPushRange own = {stage->header.push_constants.size, (uint32_t)stage->kind};
        own = stage->stored ? stage->stored->push_range : own;
        range.stages |= own.size ? own.stages : 0;
        range.size = own.size > range.size ? own.size : range.size;
    }
    return range;
}

const CookerRootParameter *cooker_root_parameter(const CookerStageSet *stages, uint32_t index)
{
    for (const CookerStage *stage = stages->stages; stage < stages->stages + stages->stage_count; stage++) {
        if (stage->stored && index < stage->stored->root_parameter_count)
            return &stage->stored->root_parameters[index];
    }
    return NULL;
}

/* Makes the group of one kind that the stages imply. The hit stages form one group together, and each other stage forms
 * its own. Returns false if there is no stage of this kind. */
static bool imply_group(const CookerStageSet *stages, CookerGroupKind kind, CookerGroup *group)
{
    static const uint32_t members[] = {COOKER_STAGE_RAYGEN, COOKER_STAGE_MISS,
                                       COOKER_STAGE_CLOSESTHIT | COOKER_STAGE_ANYHIT | COOKER_STAGE_INTERSECTION,
                                       COOKER_STAGE_CALLABLE};
    CookerGroup empty = {NULL, kind, COOKER_NONE, COOKER_NONE, COOKER_NONE, COOKER_NONE, 0};
    *group = empty;
    for (uint32_t at = 0; at < stages->stage_count; at++) {
        const CookerStage *stage = &stages->stages[at];
        if (!(members[kind] & (uint32_t)stage->kind))
            continue;
        *(stage->kind == COOKER_STAGE_CLOSESTHIT     ? &group->closesthit
          : stage->kind == COOKER_STAGE_ANYHIT       ? &group->anyhit
          : stage->kind == COOKER_STAGE_INTERSECTION ? &group->intersection
                                                     : &group->general) = at;
        group->name = kind == COOKER_GROUP_HIT ? "hit" : stage->header.entry_point;
        if (stage->header.shader_record.size > group->record_size)
            group->record_size = stage->header.shader_record.size;
    }
    return group->name != NULL;
}

bool cooker_group(const CookerStageSet *stages, uint32_t index, CookerGroup *group)
{
    const CookerStoredPipeline *stored = stages->stage_count ? stages->stages[0].stored : NULL;
    if (stored && stored == stages->stages[stages->stage_count - 1].stored) {
        if (index < stored->group_count)
            *group = stored->groups[index];
        return index < stored->group_count && lies_within(group, stages->stage_count);
    }
    for (int kind = COOKER_GROUP_RAYGEN; kind <= COOKER_GROUP_CALLABLE; kind++) {
        if (imply_group(stages, (CookerGroupKind)kind, group) && !index--)
            return true;
    }
    return false;
}

/* This part writes the messages for failed lookups and for result codes. */

typedef struct Message {
    char *at;
    size_t room; /* The room does not count the final NUL. */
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
    Listed known;
    say(message, "there is no shader '", name, "'; known:");
    for (uint32_t at = 0; at < cooker_shader_count(bundle) && message->room; at++) {
        if (read_listed(bundle, at, &known) != COOKER_OK)
            return;
        say(message, at ? ", " : " ", "", "");
        say_bytes(message, known.name.at, known.name.size);
    }
}

/* Explains what is wrong with one define. Returns false if nothing is wrong with that define by itself. */
static bool explain_define(const Shader *shader, const CookerDefine *define, Message *message)
{
    const CookerShader *open = &shader->open;
    uint8_t key[MAX_KEY] = {0};
    uint32_t axis = find_axis(open, define->name);
    if (axis == COOKER_NONE) {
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
        if (!defines[at].name)
            continue;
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
                                        "out of memory",
                                        "this is a patch, and it does not lie on the packs that it was made for"};
    return (size_t)result < COUNT(texts) ? texts[result] : "unknown result";
}
