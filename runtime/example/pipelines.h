/* This file builds the example's pipelines, as a loading screen would, from the uses that the pack lists. */
#ifndef PIPELINES_H
#define PIPELINES_H

#include "gpu/gpu.h"

/* The render state is what a pipeline needs besides its shaders. It is the key of each use in the log, so it must have
 * no padding. */
typedef struct RenderState {
    uint8_t samples;
} RenderState;

typedef struct Pipeline {
    const char *shader;
    uint32_t permutation;
    RenderState state;
    GpuPipeline built;
} Pipeline;

typedef struct Pipelines {
    const Gpu *gpu;
    CookerUses *uses; /* The uses own the names of the shaders. */
    Pipeline *list;
    uint32_t count;
} Pipelines;

/* Builds a pipeline for each of the bundle's uses, on several threads. */
Pipelines warm_up(const Gpu *gpu, const CookerBundle *bundle);

/* Returns the pipeline that warm_up built for this permutation and state, or NULL if it built none. */
const GpuPipeline *find_pipeline(const Pipelines *pipelines, const char *shader, uint32_t permutation,
                                 RenderState state);

void free_pipelines(Pipelines *pipelines);

#endif
