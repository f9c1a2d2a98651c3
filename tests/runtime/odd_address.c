/* With the linker's --wrap=cooker_open_over, this moves each bundle to an address that is 1 more than a multiple of 8.
 * The variable COOKER_TEST_OFFSET gives another remainder, and the move is then reported. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cooker.h"

CookerResult __real_cooker_open_over(const CookerBundle *below, const void *data, size_t size,
                                     const CookerAllocator *allocator, const CookerBundle **bundle);

CookerResult __wrap_cooker_open_over(const CookerBundle *below, const void *data, size_t size,
                                     const CookerAllocator *allocator, const CookerBundle **bundle)
{
    const char *chosen = getenv("COOKER_TEST_OFFSET");
    size_t offset = chosen ? strtoul(chosen, NULL, 10) : 1;
    char *moved = malloc(offset + size); /* It stays until the program ends, as the bundle may. */
    if (!moved)
        abort();
    moved = memcpy(moved + offset, data, size);
    if (chosen)
        fprintf(stderr, "opened at 8n+%u\n", (unsigned)((uintptr_t)moved % 8));
    return __real_cooker_open_over(below, moved, size, allocator, bundle);
}
