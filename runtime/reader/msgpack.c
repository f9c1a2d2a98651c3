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
