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
