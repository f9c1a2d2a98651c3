/* These functions keep a VkPipelineCache in a file between runs. */
#ifndef PIPELINE_CACHE_H
#define PIPELINE_CACHE_H

#include "gpu/gpu.h"

/* Loads the cache. If the file is absent, damaged, or from another device or driver, it prints the reason and returns
 * an empty cache. */
VkPipelineCache load_pipeline_cache(const Gpu *gpu, const char *path);
void save_pipeline_cache(const Gpu *gpu, VkPipelineCache cache, const char *path);

#endif
