/* cooker-example [--log FILE] [--cache FILE] BUNDLE PICTURE.bmp [PORT]
 *
 * Draws a torus with four permutations of the sample material. First it builds the pipelines that the bundle lists as
 * uses, and --cache keeps what the driver compiled for the next run. --log records its lookups, as a playtest would.
 * With the port of `cooker watch --listen`, it keeps running, and draws again after each save.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cooker_live.h"
#include "cooker_usage.h"
#include "gpu/gpu.h"
#include "pipeline_cache.h"
#include "pipelines.h"
#include "scene.h"
#include "support.h"

enum { TILES = 4, TILE = 240, WIDTH = TILES * TILE, OVERSAMPLING = 2, DRAWN = TILE * OVERSAMPLING, BMP_HEADER = 54 };

static const CookerDefine looks[TILES][2] = {{{"ALBEDO_MAP", "0"}, {"QUALITY", "LOW"}},
                                             {{"ALBEDO_MAP", "1"}, {"QUALITY", "HIGH"}},
                                             {{"NORMAL_MAP", "1"}, {"QUALITY", "HIGH"}},
                                             {{"ALPHA_TEST", "1"}, {"EMISSIVE", "1"}}};
static const RenderState states[TILES] = {{4}, {1}, {1}, {1}};

static Gpu gpu;
static Scene scene;
static uint8_t bitmap[BMP_HEADER + WIDTH * TILE * 3];

/* Members are placed by reflection, so a cbuffer may change while this runs. */
static GpuResource fill_cbuffer(const CookerStageSet *set, const char *where)
{
    const CookerDescriptor *cbuffer = NULL;
    for (uint32_t at = 0; at < set->stage_count && !cbuffer; at++)
        cbuffer = cooker_find_register(&set->stages[at].header, 'b', (uint32_t)atoi(where + 1), 0);
    GpuResource filled = {.where = where, .size = cbuffer ? cbuffer->size : 0};
    filled.data = allocate_zeroed(filled.size);
    for (uint32_t at = 0; cbuffer && at < cbuffer->member_count; at++) {
        const CookerMember *member = &cbuffer->members[at];
        const Uniform *uniform = find_uniform(member->name);
        if (member->size <= sizeof uniform->values)
            memcpy((char *)filled.data + member->offset, uniform->values, member->size);
    }
    return filled;
}

/* Draws the torus. If `pipeline` is NULL, it builds one on the spot, which in a game would be a stutter. */
static GpuPicture draw(const CookerStageSet *set, RenderState state, const GpuPipeline *pipeline)
{
    GpuResource resources[] = {fill_cbuffer(set, "b0"),
                               fill_cbuffer(set, "b1"),
                               fill_cbuffer(set, "b2"),
                               {"t0", scene.albedo, sizeof scene.albedo, "R8G8B8A8_UNORM", TEXTURE_SIZE, TEXTURE_SIZE},
                               {"t1", scene.bumps, sizeof scene.bumps, "R8G8B8A8_UNORM", TEXTURE_SIZE, TEXTURE_SIZE},
                               {.where = "s0", .format = "linear"}};
    GpuAttribute attributes[] = {{"POSITION0", scene.positions},
                                 {"NORMAL0", scene.normals},
                                 {"TANGENT0", scene.tangents},
                                 {"TEXCOORD0", scene.uvs}};
    GpuJob job = {.stages = set,
                  .resources = resources,
                  .resource_count = COUNT(resources),
                  .attributes = attributes,
                  .attribute_count = COUNT(attributes),
                  .vertex_count = VERTEX_COUNT,
                  .width = DRAWN,
                  .height = DRAWN,
                  .raster = {.samples = state.samples},
                  .pipeline = pipeline};
    GpuPicture picture = gpu_run(&gpu, &job);
    for (int at = 0; at < 3; at++)
        free(resources[at].data);
    return picture;
}

/* Draws one tile into the bitmap. A BMP has its rows from the bottom up, and blue first in each pixel. */
static void draw_tile(const CookerStageSet *set, uint32_t tile, const GpuPipeline *pipeline)
{
    GpuPicture picture = draw(set, states[tile], pipeline);
    for (uint32_t at = 0; picture.size && at < TILE * TILE * 3; at++) {
        uint32_t channel = at % 3, x = at / 3 % TILE, y = at / 3 / TILE;
        float light = 0;
        for (uint32_t sample = 0; sample < OVERSAMPLING * OVERSAMPLING; sample++) {
            uint32_t row = y * OVERSAMPLING + sample / OVERSAMPLING, column = x * OVERSAMPLING + sample % OVERSAMPLING;
            light += fminf(fmaxf(picture.pixels[(row * DRAWN + column) * 4 + channel], 0), 1);
        }
        float shown = 255 * powf(light / (OVERSAMPLING * OVERSAMPLING), 1 / 2.2f);
        bitmap[BMP_HEADER + ((TILE - 1 - y) * WIDTH + tile * TILE + x) * 3 + 2 - channel] = (uint8_t)shown;
    }
    free(picture.pixels);
    free(picture.depths);
    cooker_free_stage_set(set);
}

static void save(const char *path)
{
    /* The fields are the file's size, 0, the offset of the pixels, the second header's size, the width, the height, and
     * 1 plane of 24 bits. */
    uint32_t fields[] = {sizeof bitmap, 0, BMP_HEADER, 40, WIDTH, TILE, 24 << 16 | 1};
    memcpy(bitmap, "BM", 2);
    for (size_t at = 0; at < sizeof fields; at++)
        bitmap[2 + at] = (uint8_t)(fields[at / 4] >> at % 4 * 8);
    write_file(path, bitmap, sizeof bitmap);
    printf("wrote %s\n", path);
    fflush(stdout);
}

static void reload_forever(CookerLive *live, const char *path)
{
    for (;; wait_a_frame()) {
        CookerLiveEvent event;
        while (cooker_live_poll(live, &event)) {
            if (event.kind == COOKER_LIVE_ERROR) {
                printf("%s\n", event.error);
                fflush(stdout);
                continue;
            }
            printf("tile %u: new %s, ", event.id, event.kind == COOKER_LIVE_CODE ? "code" : "layout");
            draw_tile(event.stages, event.id, NULL);
            save(path);
        }
    }
}

/* A permutation that was not cooked is noted in the log, and the nearest one stands in for it. */
static void play(const CookerShader *lit, const Pipelines *pipelines, CookerUsage *usage, CookerLive *live)
{
    for (uint32_t tile = 0; tile < TILES; tile++) {
        const CookerStageSet *set;
        uint32_t permutation, differing;
        check_result(cooker_usage_find_nearest(usage, lit, looks[tile], COUNT(looks[tile]), &states[tile],
                                               sizeof states[tile], &permutation, NULL, &differing));
        check_result(cooker_load(lit, permutation, &set));
        const GpuPipeline *pipeline = find_pipeline(pipelines, lit->name, permutation, states[tile]);
        if (differing)
            printf("miss: the permutation of tile %u was not cooked\n", tile);
        else if (!pipeline && cooker_use_count(pipelines->uses))
            printf("miss: the pipeline of tile %u was not warmed up\n", tile);
        if (live)
            cooker_live_use(live, tile, lit->name, looks[tile], COUNT(looks[tile]), set);
        draw_tile(set, tile, pipeline);
    }
}

static const CookerShader *open_device_for_lit(const CookerBundle *bundle)
{
    const CookerShader *lit;
    const CookerStageSet *set;
    char why[256];
    if (cooker_find_shader(bundle, "lit", &lit) != COOKER_OK)
        fail("%s", cooker_explain_miss(bundle, "lit", NULL, 0, why, sizeof why));
    check_result(cooker_load(lit, 0, &set));
    gpu_open(&gpu, GPU_ALL_OF_CORE, set);
    cooker_free_stage_set(set);
    return lit;
}

int main(int argc, char **argv)
{
    const char *log_path = NULL, *cache_path = NULL;
    use_utf8(&argc, &argv);
    for (; argc > 2 && (!strcmp(argv[1], "--log") || !strcmp(argv[1], "--cache")); argc -= 2, argv += 2)
        *(strcmp(argv[1], "--log") ? &cache_path : &log_path) = argv[2];
    if (argc < 3 || argc > 4) {
        fputs("usage: cooker-example [--log FILE] [--cache FILE] BUNDLE PICTURE.bmp [PORT]\n", stderr);
        return EXIT_USAGE;
    }
    const CookerBundle *bundle = open_bundle(argv[1]);
    const CookerShader *lit = open_device_for_lit(bundle);
    CookerLive *live = argc > 3 ? cooker_live_open(NULL, (uint16_t)atoi(argv[3]), NULL) : NULL;
    FILE *log = log_path ? open_file(log_path, "ab") : NULL;
    if (log_path && !log)
        fail("cannot write %s", log_path);
    CookerUsage *usage = cooker_usage_open_file(log, NULL);

    if (cache_path)
        gpu.cache = load_pipeline_cache(&gpu, cache_path);
    Pipelines pipelines = warm_up(&gpu, bundle);
    build_scene(&scene);
    play(lit, &pipelines, usage, live);
    if (cache_path)
        save_pipeline_cache(&gpu, gpu.cache, cache_path);
    save(argv[2]);
    if (live)
        reload_forever(live, argv[2]);

    if (log && (!cooker_usage_close(usage) || fclose(log)))
        fail("cannot write %s", log_path);
    free_pipelines(&pipelines);
    vkDestroyPipelineCache(gpu.device, gpu.cache, NULL);
    gpu_close(&gpu);
    cooker_free_shader(lit);
    cooker_close(bundle);
    return EXIT_SUCCESS;
}
