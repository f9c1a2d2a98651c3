/* warm_up BUNDLE: loads every use, and then every permutation by itself. The test compiles the reader with
 * `counted` in place of zstd's function, and so learns which blocks were decoded. */
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

#include "support.h"

static size_t largest, held;

size_t counted(ZSTD_DCtx *context, void *plain, size_t room, const void *stored, size_t size, const void *dictionary,
               size_t dictionary_size)
{
    printf("decoded %p\n", stored);
    return ZSTD_decompress_usingDict(context, plain, room, stored, size, dictionary, dictionary_size);
}

static void *allocate(void *user, size_t size)
{
    size_t *memory = (size_t *)malloc(size + 2 * sizeof size);
    (void)user;
    largest = size > largest ? size : largest;
    held += *memory = size;
    return memory + 2;
}

static void release(void *user, void *memory)
{
    (void)user;
    held -= ((size_t *)memory)[-2];
    free((size_t *)memory - 2);
}

int main(int argc, char **argv)
{
    CookerAllocator allocator = {allocate, release, NULL};
    const CookerBundle *bundle;
    const CookerStageSet *stages;
    CookerUses *uses;
    size_t size;
    void *data = read_file(argv[argc - 1], &size);
    if (cooker_open(data, size, &allocator, &bundle) || cooker_open_uses(bundle, &uses))
        return EXIT_FAILURE;
    size_t before = held;
    printf("uses %u\n", (unsigned)cooker_use_count(uses));
    for (uint32_t index = 0; index < cooker_use_count(uses); index++, cooker_free_stage_set(stages)) {
        if (cooker_load_use(uses, index, &stages))
            return EXIT_FAILURE;
    }
    printf("kept %zu\n", held - before);
    for (uint32_t index = 0; index < cooker_use_count(uses); index++, cooker_free_stage_set(stages)) {
        const CookerUse *use = cooker_use_at(uses, index);
        if (cooker_load(use->shader, use->permutation, &stages))
            return EXIT_FAILURE;
    }
    cooker_close_uses(uses);
    cooker_close(bundle);
    printf("largest %zu\nleaked %zu\ncontext %zu\n", largest, held, ZSTD_sizeof_DCtx(ZSTD_createDCtx()));
    return EXIT_SUCCESS;
}
