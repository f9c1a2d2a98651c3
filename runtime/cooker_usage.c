/* This file keeps the usage log. docs/playtests.md describes the lines that it writes.
 *
 * A use is known by its text, and not by a shader's address or a permutation's index, because those mean something else
 * once the engine has opened another pack.
 *
 * The uses so far are in a hash table that is read without a lock, so that a frame never waits for another thread's
 * write. That is safe because an entry never changes once it is in a slot, and a table that was outgrown stays in
 * memory until the log is closed. A reader that does not see an entry yet looks again under the lock. */
#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif

#include "cooker_usage.h"

#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
typedef SRWLOCK Mutex;
#define MUTEX_CREATE(mutex) (InitializeSRWLock(mutex), true)
#define MUTEX_DESTROY(mutex) ((void)(mutex))
#define MUTEX_LOCK AcquireSRWLockExclusive
#define MUTEX_UNLOCK ReleaseSRWLockExclusive
#else
#include <pthread.h>
typedef pthread_mutex_t Mutex;
#define MUTEX_CREATE(mutex) (!pthread_mutex_init(mutex, NULL))
#define MUTEX_DESTROY pthread_mutex_destroy
#define MUTEX_LOCK pthread_mutex_lock
#define MUTEX_UNLOCK pthread_mutex_unlock
#endif

/* C99 has no atomics. */
#if defined(__GNUC__) || defined(__clang__)
#define LOAD_ACQUIRE(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define STORE_RELEASE(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#else
#define LOAD_ACQUIRE(place) ReadPointerAcquire((PVOID const volatile *)(place))
#define STORE_RELEASE(place, value) WritePointerRelease((PVOID volatile *)(place), value)
#endif

#define RUN_HEADER "@cooker-usage 1\n"

enum { FIRST_SLOT_COUNT = 256, WORD_SIZE = 8 };
typedef enum UseKind { USE_HIT, USE_MISS, USE_NOTE } UseKind;

/* This holds a use in the form that is quickest to make and to compare: a byte for its kind, a byte for the key's size,
 * the key, the shader's name, and the names and values of its defines. Each string ends with a zero. A value starts
 * with "=", and a NULL value is an empty string. */
typedef struct Packed {
    size_t size, limit;
    bool is_too_large;
    uint8_t bytes[2 + COOKER_USAGE_MAX_KEY + COOKER_USAGE_MAX_TEXT + WORD_SIZE];
} Packed;

/* In memory, an entry is followed by its packed use and then by its line. */
typedef struct Entry {
    struct Entry *next; /* The entries are linked in the order of first use. */
    uint32_t hash;
    size_t packed_size, line_size;
} Entry;

typedef struct Table {
    struct Table *outgrown;
    size_t slot_count; /* The count is a power of two. At most half of the slots are taken. */
    Entry **slots;
} Table;

struct CookerUsage {
    CookerAllocator allocator;
    CookerUsageWrite write;
    void *user;
    Table *table;
    Mutex mutex; /* The mutex guards the fields below, and every change to the table. */
    Entry *first, *last, *unwritten;
    size_t entry_count;
    bool has_header, has_lost_a_use;
};

/* ---- Packing a use ---- */

static void pack_bytes(Packed *use, const void *bytes, size_t size)
{
    if (size > use->limit - use->size) {
        use->is_too_large = true;
    } else if (size) {
        memcpy(use->bytes + use->size, bytes, size);
        use->size += size;
    }
}

static void pack_text(Packed *use, const char *text)
{
    pack_bytes(use, text, strlen(text) + 1);
}

static void pack_define(Packed *use, const CookerDefine *define)
{
    if (!define->name)
        return;
    pack_text(use, define->name);
    if (define->value)
        pack_bytes(use, "=", 1);
    pack_text(use, define->value ? define->value : "");
}

static void start_use(Packed *use, UseKind kind, const char *shader, const void *key, size_t key_size)
{
    key_size = key ? key_size : 0;
    use->is_too_large = key_size > COOKER_USAGE_MAX_KEY;
    key_size = use->is_too_large ? 0 : key_size;
    use->bytes[0] = (uint8_t)kind;
    use->bytes[1] = (uint8_t)key_size;
    use->size = 2;
    use->limit = 2 + key_size + COOKER_USAGE_MAX_TEXT;
    pack_bytes(use, key, key_size);
    pack_text(use, shader);
}

static uint32_t hash_use(Packed *use)
{
    uint64_t hash = use->size, word;
    memset(use->bytes + use->size, 0, WORD_SIZE);
    for (size_t at = 0; at < use->size; at += WORD_SIZE) {
        memcpy(&word, use->bytes + at, WORD_SIZE);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
        hash ^= hash >> 32;
    }
    return (uint32_t)(hash * 0x9E3779B97F4A7C15u >> 32);
}

/* ---- Writing lines ---- */

/* If `text` is NULL, the functions below only count the line's size. */
typedef struct Line {
    char *text;
    size_t size;
} Line;

static void spell_character(Line *line, char character)
{
    if (line->text)
        line->text[line->size] = character;
    line->size++;
}

static void spell_hex(Line *line, uint32_t number, int digits)
{
    while (digits--)
        spell_character(line, "0123456789abcdef"[number >> 4 * digits & 15]);
}

/* Writes a string with its special characters escaped, and returns the string that follows it in memory. */
static const char *spell_text(Line *line, const char *text)
{
    for (; *text; text++) {
        uint8_t byte = (uint8_t)*text;
        if (byte <= ' ' || byte == 0x7F || strchr("%=@", byte)) {
            spell_character(line, '%');
            spell_hex(line, byte, 2);
        } else {
            spell_character(line, *text);
        }
    }
    return text + 1;
}

/* This is the CRC-32 of zlib. */
static uint32_t line_checksum(const Line *line)
{
    uint32_t crc = 0xFFFFFFFFu;
    for (size_t at = 0; line->text && at < line->size; at++) {
        crc ^= (uint8_t)line->text[at];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320u : 0);
    }
    return ~crc;
}

/* Writes a use's line, and returns its size. `text` must have room for the line, or be NULL to get only the size. */
static size_t spell_use(const Packed *use, char *text)
{
    static const char *const kinds[] = {"hit", "miss", "note"};
    const uint8_t *key = use->bytes + 2, key_size = use->bytes[1];
    const char *end = (const char *)use->bytes + use->size;
    Line line = {text, 0};
    spell_text(&line, kinds[use->bytes[0]]);
    spell_character(&line, ' ');
    const char *next = spell_text(&line, (const char *)key + key_size);
    spell_character(&line, ' ');
    if (!key_size)
        spell_character(&line, '-');
    for (size_t at = 0; at < key_size; at++)
        spell_hex(&line, key[at], 2);
    while (next < end) {
        spell_character(&line, ' ');
        next = spell_text(&line, next);
        if (*next)
            spell_character(&line, *next++);
        next = spell_text(&line, next);
    }
    uint32_t checksum = line_checksum(&line);
    spell_character(&line, '\t');
    spell_hex(&line, checksum, 8);
    spell_character(&line, '\n');
    return line.size;
}

/* Writes the entries that are still unwritten. A failed write may have left part of a line, as a crash does. A new
 * header then tells the log's reader so. */
static void write_unwritten(CookerUsage *usage)
{
    for (; usage->unwritten; usage->unwritten = usage->unwritten->next) {
        const Entry *entry = usage->unwritten;
        const char *line = (const char *)(entry + 1) + entry->packed_size;
        if (!usage->has_header && !usage->write(usage->user, RUN_HEADER, sizeof RUN_HEADER - 1))
            return;
        usage->has_header = usage->write(usage->user, line, entry->line_size);
        if (!usage->has_header)
            return;
    }
}

/* ---- The hash table ---- */

static bool is_noted(CookerUsage *usage, const Packed *use, uint32_t hash)
{
    const Table *table = (const Table *)LOAD_ACQUIRE(&usage->table);
    for (size_t at = hash;; at++) {
        const Entry *entry = (const Entry *)LOAD_ACQUIRE(&table->slots[at & (table->slot_count - 1)]);
        if (!entry)
            return false;
        if (entry->hash == hash && entry->packed_size == use->size && !memcmp(entry + 1, use->bytes, use->size))
            return true;
    }
}

static void put_in_slot(Table *table, Entry *entry)
{
    size_t mask = table->slot_count - 1, at = entry->hash & mask;
    while (table->slots[at])
        at = (at + 1) & mask;
    STORE_RELEASE(&table->slots[at], entry);
}

static bool grow_table(CookerUsage *usage)
{
    size_t slot_count = usage->table ? 2 * usage->table->slot_count : (size_t)FIRST_SLOT_COUNT;
    void *memory = usage->allocator.allocate(usage->allocator.user, sizeof(Table) + slot_count * sizeof(Entry *));
    if (!memory)
        return false;
    Table *table = (Table *)memory;
    table->outgrown = usage->table;
    table->slot_count = slot_count;
    table->slots = (Entry **)memset(table + 1, 0, slot_count * sizeof(Entry *));
    for (Entry *entry = usage->first; entry; entry = entry->next)
        put_in_slot(table, entry);
    STORE_RELEASE(&usage->table, table);
    return true;
}

static bool add_entry(CookerUsage *usage, const Packed *use, uint32_t hash)
{
    if (usage->entry_count >= usage->table->slot_count / 2 && !grow_table(usage))
        return false;
    size_t size = sizeof(Entry) + use->size + spell_use(use, NULL);
    Entry *entry = (Entry *)usage->allocator.allocate(usage->allocator.user, size);
    if (!entry)
        return false;
    entry->next = NULL;
    entry->hash = hash;
    entry->packed_size = use->size;
    memcpy(entry + 1, use->bytes, use->size);
    entry->line_size = spell_use(use, (char *)(entry + 1) + use->size);

    *(usage->last ? &usage->last->next : &usage->first) = entry;
    usage->last = entry;
    usage->entry_count++;
    if (!usage->unwritten)
        usage->unwritten = entry;
    put_in_slot(usage->table, entry);
    write_unwritten(usage);
    return true;
}

static void lose_use(CookerUsage *usage)
{
    MUTEX_LOCK(&usage->mutex);
    usage->has_lost_a_use = true;
    MUTEX_UNLOCK(&usage->mutex);
}

static void note_use(CookerUsage *usage, Packed *use)
{
    if (use->is_too_large) {
        lose_use(usage);
        return;
    }
    uint32_t hash = hash_use(use);
    if (is_noted(usage, use, hash))
        return;
    MUTEX_LOCK(&usage->mutex);
    if (!is_noted(usage, use, hash) && !add_entry(usage, use, hash))
        usage->has_lost_a_use = true;
    MUTEX_UNLOCK(&usage->mutex);
}

/* ---- What each kind of lookup notes ---- */

static void note_as_asked(CookerUsage *usage, UseKind kind, const char *shader, const CookerDefine *defines,
                          size_t count, const void *key, size_t key_size)
{
    Packed use;
    start_use(&use, kind, shader, key, key_size);
    for (size_t at = 0; at < count; at++)
        pack_define(&use, &defines[at]);
    note_use(usage, &use);
}

/* A hit has the values of all axes, so every way to ask for one permutation gives the same line. */
static void note_hit(CookerUsage *usage, const CookerShader *shader, uint32_t permutation, const void *key,
                     size_t key_size)
{
    CookerDefine defines[COOKER_USAGE_MAX_AXES];
    Packed use;
    if (shader->axis_count > COOKER_USAGE_MAX_AXES ||
        cooker_permutation_defines(shader, permutation, defines) != COOKER_OK) {
        lose_use(usage);
        return;
    }
    start_use(&use, USE_HIT, shader->name, key, key_size);
    for (uint32_t axis = 0; axis < shader->axis_count; axis++) {
        if (defines[axis].value)
            pack_define(&use, &defines[axis]);
    }
    note_use(usage, &use);
}

/* Notes a miss without the defines that the lookup skipped. With those, the entry would name no permutation of the
 * shader. */
static void note_unmatched(CookerUsage *usage, const CookerShader *shader, const CookerDefine *defines, size_t count,
                           const void *key, size_t key_size)
{
    Packed use;
    start_use(&use, USE_MISS, shader->name, key, key_size);
    for (uint32_t axis = 0; axis < shader->axis_count; axis++) {
        size_t at = 0;
        while (at < count && (!defines[at].name || strcmp(defines[at].name, shader->axes[axis].name)))
            at++;
        if (at < count)
            pack_define(&use, &defines[at]);
    }
    note_use(usage, &use);
}

/* ---- The public calls ---- */

static void *allocate_with_malloc(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static void release_with_free(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static bool write_to_file(void *file, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, (FILE *)file) == size && !fflush((FILE *)file);
}

CookerUsage *cooker_usage_open(CookerUsageWrite write, void *user, const CookerAllocator *allocator)
{
    static const CookerAllocator standard = {allocate_with_malloc, release_with_free, NULL};
    allocator = allocator ? allocator : &standard;
    CookerUsage *usage = write ? (CookerUsage *)allocator->allocate(allocator->user, sizeof *usage) : NULL;
    if (!usage)
        return NULL;
    memset(usage, 0, sizeof *usage);
    usage->allocator = *allocator;
    usage->write = write;
    usage->user = user;
    if (!MUTEX_CREATE(&usage->mutex)) {
        allocator->release(allocator->user, usage);
        return NULL;
    }
    if (!grow_table(usage)) {
        cooker_usage_close(usage);
        return NULL;
    }
    return usage;
}

CookerUsage *cooker_usage_open_file(FILE *file, const CookerAllocator *allocator)
{
    return file ? cooker_usage_open(write_to_file, file, allocator) : NULL;
}

bool cooker_usage_close(CookerUsage *usage)
{
    if (!usage)
        return true;
    write_unwritten(usage);
    bool is_whole = !usage->unwritten && !usage->has_lost_a_use;
    CookerAllocator allocator = usage->allocator;
    for (Entry *entry = usage->first, *next; entry; entry = next) {
        next = entry->next;
        allocator.release(allocator.user, entry);
    }
    for (Table *table = usage->table, *outgrown; table; table = outgrown) {
        outgrown = table->outgrown;
        allocator.release(allocator.user, table);
    }
    MUTEX_DESTROY(&usage->mutex);
    allocator.release(allocator.user, usage);
    return is_whole;
}

CookerResult cooker_usage_find_permutation(CookerUsage *usage, const CookerShader *shader, const CookerDefine *defines,
                                           size_t count, const void *key, size_t key_size, uint32_t *permutation)
{
    CookerResult result = cooker_find_permutation(shader, defines, count, permutation);
    if (usage && result == COOKER_OK)
        note_hit(usage, shader, *permutation, key, key_size);
    else if (usage)
        note_as_asked(usage, USE_MISS, shader->name, defines, count, key, key_size);
    return result;
}

CookerResult cooker_usage_match_permutation(CookerUsage *usage, const CookerShader *shader, const CookerDefine *defines,
                                            size_t count, const void *key, size_t key_size, uint32_t *permutation)
{
    CookerResult result = cooker_match_permutation(shader, defines, count, permutation);
    if (usage && result == COOKER_OK)
        note_hit(usage, shader, *permutation, key, key_size);
    else if (usage)
        note_unmatched(usage, shader, defines, count, key, key_size);
    return result;
}

CookerResult cooker_usage_find_nearest(CookerUsage *usage, const CookerShader *shader, const CookerDefine *defines,
                                       size_t count, const void *key, size_t key_size, uint32_t *permutation,
                                       CookerDifference *differences, uint32_t *difference_count)
{
    *difference_count = 0;
    if (usage && cooker_usage_match_permutation(usage, shader, defines, count, key, key_size, permutation) == COOKER_OK)
        return COOKER_OK;
    return cooker_find_nearest(shader, defines, count, permutation, differences, difference_count);
}

CookerResult cooker_usage_load_by_name(CookerUsage *usage, const CookerBundle *bundle, const char *name,
                                       const CookerDefine *defines, size_t count, const void *key, size_t key_size,
                                       const CookerStageSet **stages)
{
    const CookerShader *shader;
    uint32_t permutation = 0;
    *stages = NULL;
    CookerResult result = cooker_find_shader(bundle, name, &shader);
    if (result != COOKER_OK) {
        if (usage)
            note_as_asked(usage, USE_MISS, name, defines, count, key, key_size);
        return result;
    }
    result = cooker_usage_find_permutation(usage, shader, defines, count, key, key_size, &permutation);
    if (result == COOKER_OK)
        result = cooker_load(shader, permutation, stages);
    cooker_free_shader(shader);
    return result;
}

void cooker_usage_note(CookerUsage *usage, const char *shader, const CookerDefine *defines, size_t count,
                       const void *key, size_t key_size)
{
    if (usage)
        note_as_asked(usage, USE_NOTE, shader, defines, count, key, key_size);
}
