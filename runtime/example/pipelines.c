#include "pipelines.h"

#include <stdlib.h>
#include <string.h>

#include "support.h"

/* The uses are built in batches, which bounds the memory. Between two, a loading screen would draw its progress. */
enum { THREADS = 4, BATCH_SIZE = 64 };

typedef struct Batch {
    const Gpu *gpu;
    Pipeline *pipelines;
    const CookerStageSet *stages[BATCH_SIZE];
    uint32_t count;
} Batch;

/* The driver guards its pipeline cache by itself, so the threads need no lock. */
static void build_share(void *user, unsigned thread)
{
    const Batch *batch = user;
    for (uint32_t at = thread; at < batch->count; at += THREADS) {
        GpuRaster raster = {.samples = batch->pipelines[at].state.samples};
        GPU_CHECK(gpu_create_pipeline(batch->gpu, batch->stages[at], raster, &batch->pipelines[at].built));
        cooker_free_stage_set(batch->stages[at]);
    }
}

/* A key may come from a tester's device or from another build of the game, so it is checked before it is used. */
static bool read_state(const Gpu *gpu, const CookerUse *use, RenderState *state)
{
    if (use->key_size != sizeof *state)
        return false;
    memcpy(state, use->key, sizeof *state);
    const VkPhysicalDeviceLimits *limits = &gpu->properties.limits;
    VkSampleCountFlags possible = limits->framebufferColorSampleCounts & limits->framebufferDepthSampleCounts;
    return !(state->samples & (state->samples - 1)) && state->samples & possible;
}

static void add_to_batch(Batch *batch, CookerUses *uses, uint32_t index)
{
    const CookerUse *use = cooker_use_at(uses, index);
    Pipeline pipeline = {.shader = use->shader->name, .permutation = use->permutation};
    const CookerStageSet *stages;
    check_result(cooker_load_use(uses, index, &stages));
    if (!read_state(batch->gpu, use, &pipeline.state) || gpu_missing(batch->gpu, stages)) {
        cooker_free_stage_set(stages);
        return;
    }
    batch->pipelines[batch->count] = pipeline;
    batch->stages[batch->count++] = stages;
}

Pipelines warm_up(const Gpu *gpu, const CookerBundle *bundle)
{
    Pipelines pipelines = {.gpu = gpu};
    check_result(cooker_open_uses(bundle, &pipelines.uses));
    uint32_t total = cooker_use_count(pipelines.uses);
    pipelines.list = NEW(Pipeline, total);
    for (uint32_t next = 0; next < total;) {
        Batch batch = {.gpu = gpu, .pipelines = pipelines.list + pipelines.count};
        while (next < total && batch.count < BATCH_SIZE)
            /* One thread loads, since loading is much quicker than building. */
            add_to_batch(&batch, pipelines.uses, next++);
        run_on_threads(THREADS, build_share, &batch);
        pipelines.count += batch.count;
        printf("warmed up %lu of %lu pipelines\n", (unsigned long)pipelines.count, (unsigned long)total);
    }
    return pipelines;
}

/* An engine would use a hash table here. */
const GpuPipeline *find_pipeline(const Pipelines *pipelines, const char *shader, uint32_t permutation,
                                 RenderState state)
{
    for (const Pipeline *each = pipelines->list; each < pipelines->list + pipelines->count; each++) {
        if (!strcmp(each->shader, shader) && each->permutation == permutation && each->state.samples == state.samples)
            return &each->built;
    }
    return NULL;
}

void free_pipelines(Pipelines *pipelines)
{
    for (uint32_t at = 0; at < pipelines->count; at++)
        gpu_destroy_pipeline(pipelines->gpu, &pipelines->list[at].built);
    free(pipelines->list);
    cooker_close_uses(pipelines->uses);
}
