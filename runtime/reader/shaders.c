/* Bundles and shaders. */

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
    CookerBundle read = {file,          allocator ? *allocator : standard,
                         le64(at + 24), le64(at + 32), le64(at + 40),
                         le32(at + 12), le32(at + 48), le32(at + 52), le32(at + 56)};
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

bool cooker_is_incomplete(const CookerBundle *bundle)
{
    return (bundle->flags & FLAG_INCOMPLETE) != 0;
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
    REQUIRE(shader->specialized_count <= COOKER_MAX_CONSTANTS);
    for (uint32_t at = 0; at < shader->specialized_count; at++) {
        const SpecializedAxis *each = &shader->specialized[at];
        REQUIRE(each->position < open->axis_count && each->word_count == open->axes[each->position].value_count);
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
