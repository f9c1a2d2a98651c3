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
