/* The small programs share these functions. Unlike the reader, they end the process on an error. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include "cooker.h"
#include "system.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define NEW(type, count) ((type *)allocate_zeroed((count) * sizeof(type)))

enum { EXIT_USAGE = 2 };

/* Prints an error, and exits with status 1. */
void fail(const char *format, ...);

/* Fails unless the result is COOKER_OK. */
void check_result(CookerResult result);

void *allocate_zeroed(size_t size);
void *read_file(const char *path, size_t *size);
void write_file(const char *path, const void *data, size_t size);

/* Opens a bundle, or a stack such as base.bundle+patch.bundle. The bytes stay in memory until the process ends. */
const CookerBundle *open_bundle(const char *path);
const CookerStageSet *load_permutation(const CookerBundle *bundle, const char *shader, const CookerDefine *defines,
                                       size_t count);

/* Splits NAME=VALUE in place. */
CookerDefine parse_define(char *text);

#endif
