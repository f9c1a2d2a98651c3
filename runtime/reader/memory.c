/* This part allocates memory in arenas. */

typedef union Chunk {
    union Chunk *previous;
    uint64_t alignment;
} Chunk;

/* Everything in an arena is freed at once. */
typedef struct Arena {
    CookerAllocator allocator;
    Chunk *last;
    uint8_t *free;
    size_t room;
    size_t budget; /* An undamaged input needs no more bytes than this. */
} Arena;

static void *default_allocate(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static void default_release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static Arena new_arena(CookerAllocator allocator, size_t budget)
{
    Arena arena = {allocator, NULL, NULL, 0, budget};
    return arena;
}

/* Takes zeroed memory for `count` elements from the arena. `result` is the address of a pointer of any type. */
static CookerResult take(Arena *arena, uint64_t count, size_t each, void *result)
{
    REQUIRE(count <= arena->budget / each);
    size_t size = (size_t)count * each, padded = (size + sizeof(Chunk) - 1) / sizeof(Chunk) * sizeof(Chunk);
    if (padded > arena->room || !arena->last) {
        size_t room = padded > 4096 ? padded : 4096;
        Chunk *chunk = (Chunk *)arena->allocator.allocate(arena->allocator.user, sizeof(Chunk) + room);
        if (!chunk)
            return COOKER_OUT_OF_MEMORY;
        chunk->previous = arena->last;
        arena->last = chunk;
        arena->free = (uint8_t *)(chunk + 1);
        arena->room = room;
    }
    memset(arena->free, 0, size);
    memcpy(result, &arena->free, sizeof arena->free);
    arena->free += padded;
    arena->room -= padded;
    arena->budget -= size;
    return COOKER_OK;
}

/* Frees all of an arena's memory. The arena is passed by value, since it may lie in its own memory. */
static void free_arena(Arena arena)
{
    while (arena.last) {
        Chunk *previous = arena.last->previous;
        arena.allocator.release(arena.allocator.user, arena.last);
        arena.last = previous;
    }
}
