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
