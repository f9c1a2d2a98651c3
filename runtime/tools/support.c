#include "support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void check_result(CookerResult result)
{
    if (result != COOKER_OK)
        fail("%s", cooker_result_text(result));
}

void *allocate_zeroed(size_t size)
{
    void *memory = calloc(size ? size : 1, 1);
    if (!memory)
        fail("out of memory");
    return memory;
}

void *read_file(const char *path, size_t *size)
{
    FILE *file = open_file(path, "rb");
    if (!file || (fgetc(file) == EOF && ferror(file)) || fseek(file, 0, SEEK_END))
        fail("cannot read %s: %s", path, strerror(errno));
    *size = (size_t)ftell(file);
    void *data = allocate_zeroed(*size);
    rewind(file);
    if (fread(data, 1, *size, file) != *size)
        fail("cannot read %s", path);
    fclose(file);
    return data;
}

void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = open_file(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file))
        fail("cannot write %s: %s", path, strerror(errno));
}

static const CookerBundle *open_over(const CookerBundle *below, const char *path)
{
    const CookerBundle *bundle;
    size_t size;
    void *data = read_file(path, &size);
    CookerResult result = cooker_open_over(below, data, size, NULL, &bundle);
    if (result != COOKER_OK)
        fail("%s: %s", path, cooker_result_text(result));
    return bundle;
}

const CookerBundle *open_bundle(const char *path)
{
    static const char joint[] = ".bundle+";
    const CookerBundle *below = NULL;
    char *copy = strcpy(NEW(char, strlen(path) + 1), path), *rest = copy;
    for (char *end; (end = strstr(rest, joint)) != NULL; rest = end + strlen(joint)) {
        end[strlen(joint) - 1] = '\0';
        below = open_over(below, rest);
    }
    const CookerBundle *bundle = open_over(below, rest);
    free(copy);
    return bundle;
}

const CookerStageSet *load_permutation(const CookerBundle *bundle, const char *shader, const CookerDefine *defines,
                                       size_t count)
{
    const CookerStageSet *stages;
    char why[512];
    CookerResult result = cooker_load_by_name(bundle, shader, defines, count, &stages);
    if (result == COOKER_NOT_FOUND)
        fail("%s", cooker_explain_miss(bundle, shader, defines, count, why, sizeof why));
    check_result(result);
    return stages;
}

CookerDefine parse_define(char *text)
{
    char *equals = strchr(text, '=');
    if (!equals)
        fail("'%s' is not NAME=VALUE", text);
    *equals = '\0';
    return (CookerDefine){text, equals + 1};
}
