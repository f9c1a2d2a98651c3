/* cooker-vkcheck BUNDLE...
 *
 * Creates every pipeline from its headers alone, under the Khronos validation layer, on a device with only what
 * those require.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/gpu.h"
#include "support.h"

typedef struct Pipeline {
    const CookerShader *shader;
    uint32_t permutation;
    uint64_t needs; /* This is a hash of what the pipeline needs of a device. */
    size_t order;
} Pipeline;

typedef struct Check {
    Gpu gpu;
    Pipeline *listed;
    size_t count;
    unsigned long pipelines, errors, skipped;
} Check;

static void report(const char *verdict, const CookerShader *shader, uint32_t permutation, const char *why)
{
    CookerDefine *defines = NEW(CookerDefine, shader->axis_count);
    printf("%s: %s", verdict, shader->name);
    if (cooker_permutation_defines(shader, permutation, defines) == COOKER_OK) {
        for (uint32_t axis = 0; axis < shader->axis_count; axis++) {
            if (defines[axis].value)
                printf(" %s=%s", defines[axis].name, defines[axis].value);
        }
    }
    printf(": %s\n", why);
    fflush(stdout);
    free(defines);
}

static uint64_t hash_of(const char *text)
{
    uint64_t hash = 0xCBF29CE484222325u; /* This is FNV-1a. */
    while (*text)
        hash = (hash ^ (unsigned char)*text++) * 0x100000001B3u;
    return hash;
}

static uint64_t hash_needs(const CookerStageSet *set)
{
    uint64_t hash = hash_of(set->stages[0].header.vulkan);
    for (const CookerStage *stage = set->stages; stage < set->stages + set->stage_count; stage++) {
        for (uint32_t at = 0; at < stage->header.feature_count; at++)
            hash += hash_of(stage->header.features[at]);
        for (uint32_t at = 0; stage->stored && at < stage->stored->feature_count; at++)
            hash += hash_of(stage->stored->features[at]);
    }
    return hash;
}

static int by_needs(const void *first, const void *second)
{
    const Pipeline *a = first, *b = second;
    return a->needs != b->needs ? (a->needs < b->needs ? -1 : 1) : (a->order > b->order) - (a->order < b->order);
}

static void create(Check *check, const CookerShader *shader, uint32_t permutation, const CookerStageSet *stages)
{
    const char *missing = gpu_missing(&check->gpu, stages);
    unsigned complaints = check->gpu.complaints;
    GpuPipeline pipeline;
    char why[200];
    if (missing) {
        snprintf(why, sizeof why, "the device lacks %s%s", *missing == '1' ? "Vulkan " : "", missing);
        report("skipped", shader, permutation, why);
        check->skipped++;
        return;
    }
    VkResult result = gpu_create_pipeline(&check->gpu, stages, (GpuRaster){0}, &pipeline);
    gpu_destroy_pipeline(&check->gpu, &pipeline);
    check->pipelines++;
    if (result != VK_SUCCESS || check->gpu.complaints != complaints) {
        snprintf(why, sizeof why, "%u validation errors, VkResult %d", check->gpu.complaints - complaints, result);
        report("error", shader, permutation, why);
        check->errors++;
    }
}

static CookerResult list_shader(Check *check, const CookerShader *shader)
{
    Pipeline *longer = realloc(check->listed, (check->count + shader->permutation_count + 1) * sizeof *longer);
    CookerResult result = COOKER_OK;
    if (!(check->listed = longer))
        fail("out of memory");
    for (uint32_t at = 0; result == COOKER_OK && at < shader->permutation_count; at++) {
        const CookerStageSet *stages;
        if ((result = cooker_load(shader, at, &stages)) == COOKER_OK) {
            check->listed[check->count] = (Pipeline){shader, at, hash_needs(stages), check->count};
            check->count++;
        }
        cooker_free_stage_set(stages);
    }
    return result;
}

static void list_bundle(Check *check, const CookerBundle *bundle)
{
    for (uint32_t index = 0; index < cooker_shader_count(bundle); index++) {
        const CookerShader *shader;
        CookerResult result = cooker_shader_at(bundle, index, &shader);
        if (result != COOKER_OK || (result = list_shader(check, shader)) != COOKER_OK) {
            printf("error: %s: %s\n", shader ? shader->name : "a shader", cooker_result_text(result));
            check->errors++;
        }
    }
}

/* Pipelines with the same needs share a device. */
static void create_all(Check *check)
{
    if (check->count)
        qsort(check->listed, check->count, sizeof *check->listed, by_needs);
    for (size_t at = 0; at < check->count; at++) {
        const Pipeline *each = &check->listed[at];
        const CookerStageSet *stages;
        if (cooker_load(each->shader, each->permutation, &stages) != COOKER_OK)
            fail("out of memory");
        if (!at || each[-1].needs != each->needs) {
            gpu_open(&check->gpu, GPU_VALIDATE, stages);
            check->errors += check->gpu.complaints;
        }
        if (!at)
            printf("device: %s\n", check->gpu.properties.deviceName);
        create(check, each->shader, each->permutation, stages);
        if (at + 1 == check->count || each[1].needs != each->needs)
            gpu_close(&check->gpu);
        cooker_free_stage_set(stages);
    }
}

int main(int argc, char **argv)
{
    use_utf8(&argc, &argv);
    static Check check;
    if (argc < 2 || argv[1][0] == '-') {
        fputs("usage: cooker-vkcheck BUNDLE...\n", stderr);
        return EXIT_USAGE;
    }
    for (int at = 1; at < argc; at++)
        list_bundle(&check, open_bundle(argv[at]));
    create_all(&check);
    printf("%lu pipelines, %lu errors, %lu skipped\n", check.pipelines, check.errors, check.skipped);
    return check.errors ? EXIT_FAILURE : EXIT_SUCCESS;
}
