/* A job while it runs. */
#ifndef RUN_H
#define RUN_H

#include "memory.h"

enum { MAX_HELPERS = 9 };

typedef struct Pass {
    const CookerStageSet *stages;
    GpuPipeline pipeline;
    VkDescriptorPool pool;
    uint32_t first_set; /* those before it stay bound from the pass before */
    VkDescriptorSet sets[COOKER_VK_MAX_SETS];
} Pass;

typedef struct Run {
    const Gpu *gpu;
    const GpuJob *job;
    VkCommandBuffer commands;
    Pass passes[2];
    uint32_t pass_count;
    Storage *all; /* the job's resources, the targets, the attachments, the vertices and the helpers */
    size_t count;
    Storage *targets;     /* what is read back of the colours */
    Storage *attachments; /* the depth target, and with several samples then the colours that are drawn to */
    Storage *vertices, *placeholder, *next_helper;
    VkFramebuffer framebuffer;
} Run;

/* descriptors.c */
const GpuResource *find_resource(const Run *run, const char *name, CookerRegister hlsl); /* or NULL */
void resolve_addresses(Run *run);
void write_descriptors(Run *run, Pass *pass);
void bind_descriptors(const Run *run, const Pass *pass);
void push_constants(const Run *run, const Pass *pass);

/* rays.c */
VkDeviceAddress address_of(const Gpu *gpu, const Storage *storage);
void build_scene_of(Run *run, const GpuResource *shapes, Storage *scene);
void trace_rays(Run *run, const Pass *pass);

#endif
