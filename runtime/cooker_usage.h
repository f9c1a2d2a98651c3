/* The usage log notes which permutations a game looks up, for `cooker used merge`. docs/playtests.md describes it.
 *
 * Any number of threads may use one log at once. The first lookup of a permutation writes a line on the caller's
 * thread. A repeated lookup takes no lock, allocates nothing and writes nothing.
 *
 * Every call takes NULL for the log, and then only looks up. So a build that does not record needs no other code.
 */
#ifndef COOKER_USAGE_H
#define COOKER_USAGE_H

#include <stdio.h>

#include "cooker.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A use that passes one of these limits is left out, and cooker_usage_close reports that. */
#define COOKER_USAGE_MAX_KEY 64    /* This limits the bytes of a key. */
#define COOKER_USAGE_MAX_AXES 256  /* This limits the axes of a shader. */
/* This limits the bytes of the shader's name and all NAME=VALUE pairs, with one more byte for each string. */
#define COOKER_USAGE_MAX_TEXT 4000

typedef struct CookerUsage CookerUsage;

/* A function of this type appends the bytes to the log, and returns false if it could not append them all. The log then
 * offers them again with the next new use, and in cooker_usage_close. Its calls never overlap, and it must not use the
 * log itself. */
typedef bool (*CookerUsageWrite)(void *user, const void *bytes, size_t size);

/* Opens a log that writes through your function. A NULL allocator means malloc and free. Returns NULL if memory runs
 * out. */
CookerUsage *cooker_usage_open(CookerUsageWrite write, void *user, const CookerAllocator *allocator);
/* Opens a log that writes to a file, which you have opened with the mode "ab". Each line is flushed, so a crash loses
 * no earlier use. Close the file yourself, after the log. Returns NULL if `file` is NULL. */
CookerUsage *cooker_usage_open_file(FILE *file, const CookerAllocator *allocator);
/* Closes the log, which no other thread may still be using. Returns false if the log lacks a use, because a write or an
 * allocation failed or a limit was passed. */
bool cooker_usage_close(CookerUsage *usage);

/* Each of these does what its namesake in cooker.h does, and notes the use, whether it is found or not. A fault of the
 * log never changes the result.
 *
 * `key` is NULL, or your own bytes for what else a pipeline needs, such as its render state. A permutation is noted
 * once with each key. The bytes are compared as they are, so a struct's padding must be zeroed. */
CookerResult cooker_usage_find_permutation(CookerUsage *usage, const CookerShader *shader, const CookerDefine *defines,
                                           size_t count, const void *key, size_t key_size, uint32_t *permutation);
CookerResult cooker_usage_match_permutation(CookerUsage *usage, const CookerShader *shader, const CookerDefine *defines,
                                            size_t count, const void *key, size_t key_size, uint32_t *permutation);
/* This call notes the permutation that you asked for, and not the one that stands in for it. */
CookerResult cooker_usage_find_nearest(CookerUsage *usage, const CookerShader *shader, const CookerDefine *defines,
                                       size_t count, const void *key, size_t key_size, uint32_t *permutation,
                                       CookerDifference *differences, uint32_t *difference_count);
/* This call notes the use even if the bundle lacks the whole shader. Loading allocates, as it does without a log. */
CookerResult cooker_usage_load_by_name(CookerUsage *usage, const CookerBundle *bundle, const char *shader,
                                       const CookerDefine *defines, size_t count, const void *key, size_t key_size,
                                       const CookerStageSet **stages);

/* Notes a use without a lookup, such as after cooker_find_shader has found nothing. `cooker used merge` skips the
 * defines that the shader's manifest has no axis for. */
void cooker_usage_note(CookerUsage *usage, const char *shader, const CookerDefine *defines, size_t count,
                       const void *key, size_t key_size);

#ifdef __cplusplus
}
#endif
#endif
