/* This is the bundle reader. docs/bundle-format.md describes the format that it reads.
 *
 * Each part builds on the parts before it. The reader decodes msgpack itself, because msgpack-c takes no allocator. */
#include "cooker.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define ZSTD_STATIC_LINKING_ONLY /* This lets zstd use the caller's allocator. */
#include <zstd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TRY(call)                     \
    do {                              \
        CookerResult tried = (call);  \
        if (tried != COOKER_OK)       \
            return tried;             \
    } while (0)
#define REQUIRE(condition) TRY((condition) ? COOKER_OK : COOKER_DAMAGED)

enum { FORMAT_VERSION = 3, SEAL_SIZE = 4, PREAMBLE_SIZE = 60, DIRECTORY_SIZE = 12, BLOB_SIZE = 32, BLOCK_SIZE = 20 };
enum { EXTENSION_SIZE = 24, USE_PAGE_SIZE = 4, CODEC_BITS = 8 };
enum { MAX_BLOCK = 64 << 20, MAX_EXPANSION = 1024, MAX_HEADER = 4 << 20, MAX_KEY = 64, MAX_DEPTH = 256 };
enum { FLAG_INCOMPLETE = 1 };
enum { CODEC_STORED, CODEC_ZSTD, CODEC_COMPACT_SPIRV };

#include "memory.c"
#include "records.c"
#include "msgpack.c"
#include "decode.c"
#include "header_shape.c"
#include "pipeline_shape.c"
#include "shader_shape.c"
#include "compact.c"
#include "blobs.c"
#include "shaders.c"
#include "permutations.c"
#include "nearest.c"
#include "merge.c"
#include "bundles.c"
#include "stage_sets.c"
#include "uses.c"
#include "layouts.c"
#include "messages.c"
