/* cooker-play BUNDLE SCRIPT LOG [threads=N] [rounds=N] [bad-writes=N] [bad-allocation=N] [crash=1]
 *
 * Plays a script of lookups with a usage log, as a game would, for the tests. Each line of the script has these fields,
 * with tabs between them: the call, the shader, the key in hex, and any number of NAME=VALUE or NAME. The call is find,
 * match, nearest, load or note.
 *
 * Each thread plays the whole script in each round. With bad-writes, every Nth write stops halfway. With
 * bad-allocation, the log's Nth allocation fails. With crash, it ends without closing or flushing anything. The LOG "-"
 * plays without a log. The program fails if a call's result differs from that of the plain call. After each round, it
 * prints the writes and allocations so far.
 */
#include <stdlib.h>
#include <string.h>

#include "cooker_usage.h"
#include "support.h"

typedef struct Lookup {
    const char *call, *name;
    const CookerShader *shader; /* This is NULL if the bundle has no shader of that name. */
    uint8_t *key;
    size_t key_size, count;
    CookerDefine *defines;
} Lookup;

/* The counters have no lock of their own, so ThreadSanitizer reports it if the log lets its callbacks overlap. */
typedef struct Game {
    const CookerBundle *bundle;
    CookerUsage *usage;
    FILE *file;
    Lookup *lookups;
    size_t lookup_count;
    unsigned writes, allocations, blocks_held, bad_writes, bad_allocation;
} Game;

static void *allocate(void *user, size_t size)
{
    Game *game = user;
    if (++game->allocations == game->bad_allocation)
        return NULL;
    game->blocks_held++;
    return malloc(size);
}

static void release(void *user, void *memory)
{
    ((Game *)user)->blocks_held--;
    free(memory);
}

static bool write_badly(void *user, const void *bytes, size_t size)
{
    Game *game = user;
    bool is_bad = ++game->writes % game->bad_writes == 0;
    return fwrite(bytes, 1, is_bad ? size / 2 : size, game->file) == size;
}

/* Returns the text up to the separator, and moves `rest` past it. `rest` becomes NULL after the last piece. */
static char *cut(char **rest, char separator)
{
    char *piece = *rest;
    if (!piece)
        fail("a line of the script has too few fields");
    if ((*rest = strchr(piece, separator)))
        *(*rest)++ = '\0';
    return piece;
}

static size_t count_of(const char *text, char character)
{
    size_t count = 0;
    for (; text && *text; text++)
        count += *text == character;
    return count;
}

static Lookup parse_lookup(const CookerBundle *bundle, char *line)
{
    Lookup lookup = {0};
    lookup.call = cut(&line, '\t');
    lookup.name = cut(&line, '\t');
    cooker_find_shader(bundle, lookup.name, &lookup.shader);
    const char *hex = cut(&line, '\t');
    lookup.key_size = strlen(hex) / 2;
    lookup.key = lookup.key_size ? NEW(uint8_t, lookup.key_size) : NULL;
    for (size_t at = 0; at < lookup.key_size; at++)
        lookup.key[at] = (uint8_t)strtoul((char[]){hex[2 * at], hex[2 * at + 1], '\0'}, NULL, 16);
    lookup.defines = NEW(CookerDefine, count_of(line, '\t') + 1);
    while (line) {
        char *value = cut(&line, '\t'), *name = cut(&value, '=');
        lookup.defines[lookup.count++] = (CookerDefine){name, value};
    }
    return lookup;
}

static void read_script(Game *game, const char *path)
{
    size_t size;
    void *data = read_file(path, &size);
    char *rest = memcpy(NEW(char, size + 1), data, size);
    game->lookups = NEW(Lookup, count_of(rest, '\n') + 1);
    while (rest && *rest)
        game->lookups[game->lookup_count++] = parse_lookup(game->bundle, cut(&rest, '\n'));
    free(data);
}

static bool loads_alike(const Game *game, const Lookup *each)
{
    const CookerStageSet *plain, *noted;
    bool is_alike = cooker_load_by_name(game->bundle, each->name, each->defines, each->count, &plain) ==
                    cooker_usage_load_by_name(game->usage, game->bundle, each->name, each->defines, each->count,
                                              each->key, each->key_size, &noted);
    for (uint32_t at = 0; is_alike && plain && at < plain->stage_count; at++)
        is_alike = !memcmp(plain->stages[at].module_digest, noted->stages[at].module_digest, COOKER_DIGEST_SIZE);
    cooker_free_stage_set(plain);
    cooker_free_stage_set(noted);
    return is_alike;
}

static bool finds_alike(CookerUsage *usage, const Lookup *each)
{
    const CookerShader *shader = each->shader;
    const CookerDefine *defines = each->defines;
    size_t count = each->count;
    uint32_t plain = 0, noted = 0, plain_differences = 0, noted_differences = 0;
    CookerResult expected, result;
    if (!strcmp(each->call, "find")) {
        expected = cooker_find_permutation(shader, defines, count, &plain);
        result = cooker_usage_find_permutation(usage, shader, defines, count, each->key, each->key_size, &noted);
    } else if (!strcmp(each->call, "match")) {
        expected = cooker_match_permutation(shader, defines, count, &plain);
        result = cooker_usage_match_permutation(usage, shader, defines, count, each->key, each->key_size, &noted);
    } else if (!strcmp(each->call, "nearest")) {
        noted_differences = COOKER_NONE;
        expected = cooker_find_nearest(shader, defines, count, &plain, NULL, &plain_differences);
        result = cooker_usage_find_nearest(usage, shader, defines, count, each->key, each->key_size, &noted, NULL,
                                           &noted_differences);
    } else {
        fail("there is no call '%s'", each->call);
        return false;
    }
    return result == expected && noted == plain && noted_differences == plain_differences;
}

static void play(void *user, unsigned thread)
{
    const Game *game = user;
    (void)thread;
    for (const Lookup *each = game->lookups; each < game->lookups + game->lookup_count; each++) {
        bool is_load = !strcmp(each->call, "load");
        if (!is_load && (!each->shader || !strcmp(each->call, "note")))
            cooker_usage_note(game->usage, each->name, each->defines, each->count, each->key, each->key_size);
        else if (!(is_load ? loads_alike(game, each) : finds_alike(game->usage, each)))
            fail("line %d gives another result than the plain call", (int)(each - game->lookups) + 1);
    }
}

static unsigned option(char **arguments, const char *prefix, unsigned otherwise)
{
    for (; *arguments; arguments++) {
        if (!strncmp(*arguments, prefix, strlen(prefix)))
            return (unsigned)strtoul(*arguments + strlen(prefix), NULL, 10);
    }
    return otherwise;
}

int main(int argc, char **argv)
{
    use_utf8(&argc, &argv);
    if (argc < 4) {
        fputs("usage: cooker-play BUNDLE SCRIPT LOG [OPTION=N ...]\n", stderr);
        return EXIT_USAGE;
    }
    char **options = argv + 4;
    Game game = {0};
    CookerAllocator allocator = {allocate, release, &game};
    game.bundle = open_bundle(argv[1]);
    game.bad_writes = option(options, "bad-writes=", 0);
    game.bad_allocation = option(options, "bad-allocation=", 0);
    read_script(&game, argv[2]);
    if (strcmp(argv[3], "-") && !(game.file = open_file(argv[3], "ab")))
        fail("cannot write %s", argv[3]);
    game.usage = game.file && game.bad_writes ? cooker_usage_open(write_badly, &game, &allocator)
                                              : cooker_usage_open_file(game.file, &allocator);
    for (unsigned round = option(options, "rounds=", 1); round--;) {
        run_on_threads(option(options, "threads=", 1), play, &game);
        printf("%u writes, %u allocations\n", game.writes, game.allocations);
    }
    if (option(options, "crash=", 0))
        _Exit(EXIT_SUCCESS);
    puts(!game.usage ? "no log" : cooker_usage_close(game.usage) ? "whole" : "incomplete");
    if (game.blocks_held)
        fail("the log did not release %u blocks of memory", game.blocks_held);
    return EXIT_SUCCESS;
}
