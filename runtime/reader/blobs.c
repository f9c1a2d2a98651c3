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
