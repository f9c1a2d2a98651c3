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
