/* These structs hold the state of a job while it runs. */
#ifndef RUN_H
#define RUN_H

#include "memory.h"

enum { MAX_HELPERS = 9 };

typedef struct Pass {
    const CookerStageSet *stages;
    GpuPipeline pipeline;
    VkDescriptorPool pool;
    uint32_t first_set; /* The sets before this one stay bound from the previous pass. */
    VkDescriptorSet sets[COOKER_VK_MAX_SETS];
} Pass;

typedef struct Run {
    const Gpu *gpu;
    const GpuJob *job;
    VkCommandBuffer commands;
    Pass passes[2];
    uint32_t pass_count;
    Storage *all; /* This holds the job's resources, the targets, the attachments, the vertices and the helpers. */
    size_t count;
    Storage *targets;     /* The colours are read back from these. */
    /* The depth target comes first. With several samples, the colours that are drawn to follow it. */
    Storage *attachments;
    Storage *vertices, *placeholder, *next_helper;
    VkFramebuffer framebuffer;
} Run;

/* descriptors.c defines these. */
/* It returns NULL if the job has no such resource. */
const GpuResource *find_resource(const Run *run, const char *name, CookerRegister hlsl);
void resolve_addresses(Run *run);
void write_descriptors(Run *run, Pass *pass);
void bind_descriptors(const Run *run, const Pass *pass);
void push_constants(const Run *run, const Pass *pass);

/* rays.c defines these. */
VkDeviceAddress address_of(const Gpu *gpu, const Storage *storage);
void build_scene_of(Run *run, const GpuResource *shapes, Storage *scene);
void trace_rays(Run *run, const Pass *pass);

#endif
