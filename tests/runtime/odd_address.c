/* With the linker's --wrap for both calls that open a bundle, this moves its bytes to an address that is 1 more than a
 * multiple of 8. The variable COOKER_TEST_OFFSET gives another remainder, and the move is then reported. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cooker.h"

CookerResult __real_cooker_open(const void *data, size_t size, const CookerAllocator *allocator,
                                const CookerBundle **bundle);
CookerResult __real_cooker_open_over(const CookerBundle *below, const void *data, size_t size,
                                     const CookerAllocator *allocator, const CookerBundle **stack);

/* The copy stays until the program ends, as the bundle may. */
static const void *moved(const void *data, size_t size)
{
    const char *chosen = getenv("COOKER_TEST_OFFSET");
    size_t offset = chosen ? strtoul(chosen, NULL, 10) : 1;
    char *memory = malloc(offset + size);
    if (!memory)
        abort();
    if (chosen)
        fprintf(stderr, "opened at 8n+%u\n", (unsigned)((uintptr_t)(memory + offset) % 8));
    return memcpy(memory + offset, data, size);
}

CookerResult __wrap_cooker_open(const void *data, size_t size, const CookerAllocator *allocator,
                                const CookerBundle **bundle)
{
    return __real_cooker_open(moved(data, size), size, allocator, bundle);
}

CookerResult __wrap_cooker_open_over(const CookerBundle *below, const void *data, size_t size,
                                     const CookerAllocator *allocator, const CookerBundle **stack)
{
    return __real_cooker_open_over(below, moved(data, size), size, allocator, stack);
}
