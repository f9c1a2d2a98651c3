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
