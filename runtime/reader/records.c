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
