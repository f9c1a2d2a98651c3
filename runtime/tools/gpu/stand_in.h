/* A stand-in is an empty stage that completes a pipeline. It is needed because a project may cook each entry point by
 * itself, and pair them at run time. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include "cooker.h"

enum { STAND_IN_WORDS = 4096 };

/* Writes a vertex, hull, domain, amplification, mesh or raygen module with the entry point "main", and returns its size
 * in bytes. The module declares the outputs or the payload that the stage `next` reads. `next` may be NULL. */
size_t write_stand_in(CookerStageKind kind, const CookerHeader *next, uint32_t words[STAND_IN_WORDS]);

#endif
