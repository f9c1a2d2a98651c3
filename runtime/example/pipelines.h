/* The example's pipelines. A loading screen builds those that the pack lists as uses. */
#ifndef PIPELINES_H
#define PIPELINES_H

#include "gpu/gpu.h"

/* What a pipeline needs besides its shaders. It is the key of each use in the log, so it must have no padding. */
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
    CookerUses *uses; /* it owns the names of the shaders */
    Pipeline *list;
    uint32_t count;
} Pipelines;

/* Builds a pipeline for each of the bundle's uses, on several threads. */
Pipelines warm_up(const Gpu *gpu, const CookerBundle *bundle);

/* Returns NULL for one that warm_up did not build. */
const GpuPipeline *find_pipeline(const Pipelines *pipelines, const char *shader, uint32_t permutation,
                                 RenderState state);

void free_pipelines(Pipelines *pipelines);

#endif
