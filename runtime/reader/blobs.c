/* Blobs. */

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

static CookerResult load_record(Loader *loader, uint32_t index, const Shape *shape, void *record, uint8_t *digest,
                                Arena *arena)
{
    Bytes encoded;
    uint32_t size;
    TRY(load_blob(loader, index, &encoded, &size, digest));
    REQUIRE(loader->codec != CODEC_COMPACT_SPIRV && size <= MAX_HEADER);
    return decode_all(encoded, shape, record, arena);
}
