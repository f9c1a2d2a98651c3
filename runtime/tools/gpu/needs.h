#ifndef NEEDS_H
#define NEEDS_H

#include "gpu.h"

/* Fills gpu->enabled with what the headers require, as far as the device offers it. Its chain is from malloc. */
void enable_needs(Gpu *gpu, const CookerStageSet *stages, unsigned flags);

#endif
