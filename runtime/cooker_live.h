/* Hot reload: a client of `cooker watch --listen`. docs/watch.md describes the protocol.
 *
 * No call waits for the network. The client connects when the watcher appears, and again after it restarts.
 * Use one client from one thread at a time.
 */
#ifndef COOKER_LIVE_H
#define COOKER_LIVE_H

#include "cooker.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct CookerLive CookerLive;

typedef enum CookerLiveKind {
    COOKER_LIVE_CODE,   /* only the code changed: make a new pipeline with the old layout */
    COOKER_LIVE_LAYOUT, /* descriptors, buffer members or inputs changed too */
    COOKER_LIVE_ERROR   /* keep the old pipeline; an update follows when the shader is mended */
} CookerLiveKind;

typedef struct CookerLiveEvent {
    CookerLiveKind kind;
    uint32_t id;
    const CookerStageSet *stages; /* of an update. It is yours: free it with cooker_free_stage_set */
    const char *error;            /* valid until the next call */
} CookerLiveEvent;

/* `address` is numeric IPv4, and NULL means 127.0.0.1. Returns NULL if it is not, or if memory runs out. */
CookerLive *cooker_live_open(const char *address, uint16_t port, const CookerAllocator *allocator);
void cooker_live_close(CookerLive *live);

/* Asks for updates of a permutation, under an id of your choice. `held` is the version that you have. With NULL,
 * the current one is sent at once. */
CookerResult cooker_live_use(CookerLive *live, uint32_t id, const char *shader, const CookerDefine *defines,
                             size_t count, const CookerStageSet *held);
void cooker_live_drop(CookerLive *live, uint32_t id);

/* Call it each frame until it returns false. */
bool cooker_live_poll(CookerLive *live, CookerLiveEvent *event);

#ifdef __cplusplus
}
#endif
#endif
