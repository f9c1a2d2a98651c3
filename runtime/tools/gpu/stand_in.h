/* Empty stages that complete a pipeline. A project may cook each entry point by itself, and pair them at run time. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include "cooker.h"

enum { STAND_IN_WORDS = 4096 };

/* Writes a vertex, hull, domain, amplification, mesh or raygen module with the entry point "main", and returns its
 * size in bytes. It declares the outputs or the payload that `next`, which may be NULL, reads. */
size_t write_stand_in(CookerStageKind kind, const CookerHeader *next, uint32_t words[STAND_IN_WORDS]);

#endif
