/* cooker-example BUNDLE PICTURE.bmp [PORT]
 *
 * Draws a torus with four permutations of the sample material. With the port of `cooker watch --listen`, it keeps
 * running, and draws again after each save.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cooker_live.h"
#include "gpu/gpu.h"
#include "scene.h"
#include "support.h"

enum { TILES = 4, TILE = 240, WIDTH = TILES * TILE, OVERSAMPLING = 2, DRAWN = TILE * OVERSAMPLING, BMP_HEADER = 54 };

static const CookerDefine looks[TILES][2] = {{{"ALBEDO_MAP", "0"}, {"QUALITY", "LOW"}},
                                             {{"ALBEDO_MAP", "1"}, {"QUALITY", "HIGH"}},
                                             {{"NORMAL_MAP", "1"}, {"QUALITY", "HIGH"}},
                                             {{"ALPHA_TEST", "1"}, {"EMISSIVE", "1"}}};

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

static GpuPicture draw(const CookerStageSet *set)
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
                  .height = DRAWN};
    GpuPicture picture = gpu_run(&gpu, &job);
    for (int at = 0; at < 3; at++)
        free(resources[at].data);
    return picture;
}

/* A BMP has its rows from the bottom up, and blue first. */
static void draw_tile(const CookerStageSet *set, uint32_t tile)
{
    GpuPicture picture = draw(set);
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
    /* The file's size, 0, where the pixels start; the second header's size, width, height, 1 plane of 24 bits. */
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
            draw_tile(event.stages, event.id);
            save(path);
        }
    }
}

int main(int argc, char **argv)
{
    use_utf8(&argc, &argv);
    if (argc < 3 || argc > 4) {
        fputs("usage: cooker-example BUNDLE PICTURE.bmp [PORT]\n", stderr);
        return EXIT_USAGE;
    }
    const CookerBundle *bundle = open_bundle(argv[1]);
    CookerLive *live = argc > 3 ? cooker_live_open(NULL, (uint16_t)atoi(argv[3]), NULL) : NULL;
    build_scene(&scene);
    for (uint32_t tile = 0; tile < TILES; tile++) {
        const CookerStageSet *set = load_permutation(bundle, "lit", looks[tile], COUNT(looks[tile]));
        if (!tile)
            gpu_open(&gpu, GPU_ALL_OF_CORE, set);
        if (live)
            cooker_live_use(live, tile, "lit", looks[tile], COUNT(looks[tile]), set);
        draw_tile(set, tile);
    }
    save(argv[2]);
    if (live)
        reload_forever(live, argv[2]);
    gpu_close(&gpu);
    return EXIT_SUCCESS;
}
