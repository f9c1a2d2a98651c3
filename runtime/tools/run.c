/* cooker-run BUNDLE SHADER OPTION...
 *
 * Runs one dispatch or draw under the validation layer, with its data in files. tests/support/gpu.py calls it.
 *
 *   --define NAME=VALUE
 *   --bind WHERE FILE FORMAT WIDTH HEIGHT    as a GpuResource; FILE is written back afterwards
 *   --attribute SEMANTIC FILE
 *   --vertices FILE                          one interleaved buffer, in place of the attributes
 *   --dispatch X Y Z
 *   --then SHADER                            a second dispatch, of that compute shader's default permutation
 *   --draw VERTICES WIDTH HEIGHT FILE        FILE gets each colour target in turn
 *   --offsets VERTEX INSTANCE INSTANCES      the draw's first vertex and first instance, and its count of instances
 *   --raster SAMPLES LAYERS VIEWPORTS        as in a GpuRaster
 *   --views, --points                        the same
 *   --depths FILE                            FILE gets the depths or the stencils of a GpuPicture
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/gpu.h"
#include "support.h"

static uint32_t number(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 10);
}

int main(int argc, char **argv)
{
    use_utf8(&argc, &argv);
    size_t most = (size_t)argc, define_count = 0, size;
    CookerDefine *defines = NEW(CookerDefine, most);
    GpuResource *resources = NEW(GpuResource, most);
    GpuAttribute *attributes = NEW(GpuAttribute, most);
    const char **files = NEW(const char *, most), *picture = NULL, *then = NULL, *depths = NULL;
    GpuJob job = {.resources = resources, .attributes = attributes};
    char **at = argv + 3, **end = argv + argc;

    while (at < end) {
        if (!strcmp(*at, "--define") && at + 1 < end) {
            defines[define_count++] = parse_define(at[1]);
            at += 2;
        } else if (!strcmp(*at, "--bind") && at + 5 < end) {
            void *data = read_file(files[job.resource_count] = at[2], &size);
            resources[job.resource_count++] = (GpuResource){at[1], data, size, at[3], number(at[4]), number(at[5])};
            at += 6;
        } else if (!strcmp(*at, "--attribute") && at + 2 < end) {
            attributes[job.attribute_count++] = (GpuAttribute){at[1], read_file(at[2], &size)};
            at += 3;
        } else if (!strcmp(*at, "--vertices") && at + 1 < end) {
            job.vertices = read_file(at[1], &job.vertices_size);
            at += 2;
        } else if (!strcmp(*at, "--dispatch") && at + 3 < end) {
            for (int axis = 0; axis < 3; axis++)
                job.groups[axis] = number(at[1 + axis]);
            at += 4;
        } else if (!strcmp(*at, "--then") && at + 1 < end) {
            then = at[1];
            at += 2;
        } else if (!strcmp(*at, "--draw") && at + 4 < end) {
            job.vertex_count = number(at[1]), job.width = number(at[2]), job.height = number(at[3]), picture = at[4];
            at += 5;
        } else if (!strcmp(*at, "--offsets") && at + 3 < end) {
            job.first_vertex = number(at[1]), job.first_instance = number(at[2]), job.instance_count = number(at[3]);
            at += 4;
        } else if (!strcmp(*at, "--raster") && at + 3 < end) {
            job.raster.samples = number(at[1]), job.raster.layers = number(at[2]), job.raster.viewports = number(at[3]);
            at += 4;
        } else if (!strcmp(*at, "--views")) {
            job.raster.has_views = true;
            at++;
        } else if (!strcmp(*at, "--points")) {
            job.raster.has_points = true;
            at++;
        } else if (!strcmp(*at, "--depths") && at + 1 < end) {
            depths = at[1];
            at += 2;
        } else {
            break;
        }
    }
    if (at != end) {
        fputs("usage: see the top of run.c\n", stderr);
        return EXIT_USAGE;
    }

    static Gpu gpu;
    const CookerBundle *bundle = open_bundle(argv[1]);
    job.stages = load_permutation(bundle, argv[2], defines, define_count);
    job.then = then ? load_permutation(bundle, then, NULL, 0) : NULL;
    CookerStageSet all = *job.stages;
    if (then && (all.stages->kind != COOKER_STAGE_COMPUTE || job.then->stages->kind != COOKER_STAGE_COMPUTE))
        fail("--then is for compute shaders");
    if (then)
        all.stages[all.stage_count++] = job.then->stages[0];
    gpu_open(&gpu, GPU_VALIDATE | GPU_TO_RUN, &all);
    GpuPicture drawn = gpu_run(&gpu, &job);
    gpu_close(&gpu);
    for (size_t index = 0; index < job.resource_count; index++)
        write_file(files[index], resources[index].data, resources[index].size);
    if (picture)
        write_file(picture, drawn.pixels, drawn.size);
    if (depths)
        write_file(depths, drawn.depths, drawn.depths_size);
    return gpu.complaints ? EXIT_FAILURE : EXIT_SUCCESS;
}
