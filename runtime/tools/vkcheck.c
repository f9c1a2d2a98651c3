/* cooker-vkcheck BUNDLE...
 *
 * Creates every pipeline from its headers alone, under the Khronos validation layer.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/gpu.h"
#include "support.h"

typedef struct Check {
    Gpu gpu;
    bool point_size;
    unsigned long pipelines, errors, skipped;
} Check;

typedef void Visit(Check *check, const CookerShader *shader, uint32_t permutation, const CookerStageSet *stages);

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

static void note_point_size(Check *check, const CookerShader *shader, uint32_t permutation, const CookerStageSet *set)
{
    (void)shader, (void)permutation;
    for (const CookerStage *stage = set->stages; stage < set->stages + set->stage_count; stage++) {
        for (uint32_t at = 0; at < stage->header.feature_count; at++)
            check->point_size |= !strcmp(stage->header.features[at], "shaderTessellationAndGeometryPointSize");
    }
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
    VkResult result = gpu_create_pipeline(&check->gpu, stages, &pipeline);
    gpu_destroy_pipeline(&check->gpu, &pipeline);
    check->pipelines++;
    if (result != VK_SUCCESS || check->gpu.complaints != complaints) {
        snprintf(why, sizeof why, "%u validation errors, VkResult %d", check->gpu.complaints - complaints, result);
        report("error", shader, permutation, why);
        check->errors++;
    }
}

static void visit_all(Check *check, const CookerBundle *bundle, Visit *visit)
{
    for (uint32_t index = 0; index < cooker_shader_count(bundle); index++) {
        const CookerShader *shader;
        CookerResult result = cooker_shader_at(bundle, index, &shader);
        for (uint32_t at = 0; result == COOKER_OK && at < shader->permutation_count; at++) {
            const CookerStageSet *stages;
            if ((result = cooker_load(shader, at, &stages)) == COOKER_OK)
                visit(check, shader, at, stages);
            cooker_free_stage_set(stages);
        }
        if (result != COOKER_OK && visit == create) {
            printf("error: %s: %s\n", shader ? shader->name : "a shader", cooker_result_text(result));
            check->errors++;
        }
        cooker_free_shader(shader);
    }
}

int main(int argc, char **argv)
{
    static Check check;
    if (argc < 2 || argv[1][0] == '-') {
        fputs("usage: cooker-vkcheck BUNDLE...\n", stderr);
        return EXIT_USAGE;
    }
    const CookerBundle **bundles = NEW(const CookerBundle *, (size_t)argc);
    for (int at = 1; at < argc; at++)
        visit_all(&check, bundles[at] = open_bundle(argv[at]), note_point_size);
    gpu_open(&check.gpu, check.point_size ? GPU_VALIDATE | GPU_POINT_SIZE : GPU_VALIDATE);
    printf("device: %s\n", check.gpu.properties.deviceName);
    check.errors += check.gpu.complaints;
    for (int at = 1; at < argc; at++)
        visit_all(&check, bundles[at], create);
    gpu_close(&check.gpu);
    printf("%lu pipelines, %lu errors, %lu skipped\n", check.pipelines, check.errors, check.skipped);
    return check.errors ? EXIT_FAILURE : EXIT_SUCCESS;
}
