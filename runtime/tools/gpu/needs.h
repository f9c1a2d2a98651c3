#ifndef NEEDS_H
#define NEEDS_H

#include "gpu.h"

/* Fills gpu->enabled with what the headers require, as far as the device offers it. The structures of its pNext chain
 * come from malloc. */
void enable_needs(Gpu *gpu, const CookerStageSet *stages, unsigned flags);

#endif
