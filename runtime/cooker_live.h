/* This is the engine's side of hot reload: a client of `cooker watch --listen`. docs/watch.md describes the protocol.
 *
 * No call waits for the network. The client connects when the watcher appears, and again after the watcher restarts.
 * Only one thread at a time may use a client. */
#ifndef COOKER_LIVE_H
#define COOKER_LIVE_H

#include "cooker.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct CookerLive CookerLive;

typedef enum CookerLiveKind {
    COOKER_LIVE_CODE,   /* Only the code changed. Make a new pipeline with the old layout. */
    COOKER_LIVE_LAYOUT, /* Descriptors, buffer members or inputs may have changed too. */
    COOKER_LIVE_ERROR   /* The shader has an error. Keep the old pipeline: an update follows once it is mended. */
} CookerLiveKind;

typedef struct CookerLiveEvent {
    CookerLiveKind kind;
    uint32_t id;
    /* An update has the new stages. You own them: free them with cooker_free_stage_set. */
    const CookerStageSet *stages;
    const char *error;            /* An error has a message, which is valid until the next call. */
} CookerLiveEvent;

/* Creates a client. `address` is a numeric IPv4 address, and NULL means 127.0.0.1. Returns NULL if the address has
 * another form, or if memory runs out. */
CookerLive *cooker_live_open(const char *address, uint16_t port, const CookerAllocator *allocator);
void cooker_live_close(CookerLive *live);

/* Asks for updates of a permutation, under an id of your choice. `held` is the version of the stages that you have. If
 * it is NULL, the watcher sends the current version at once. */
CookerResult cooker_live_use(CookerLive *live, uint32_t id, const char *shader, const CookerDefine *defines,
                             size_t count, const CookerStageSet *held);
/* Stops the updates for an id. */
void cooker_live_drop(CookerLive *live, uint32_t id);

/* Gets the next event, and returns false if none is waiting. Call it in each frame until it returns false. */
bool cooker_live_poll(CookerLive *live, CookerLiveEvent *event);

#ifdef __cplusplus
}
#endif
#endif
