/* One draw or dispatch. Resources are bound by HLSL register and attributes by semantic, as an engine would. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"
#include "support.h"

enum { MAX_ATTRIBUTES = 64, MAX_DYNAMIC = 64, BYTES_PER_PIXEL = 16 };

typedef struct Run {
    const Gpu *gpu;
    const GpuJob *job;
    GpuPipeline pipeline;
    Storage *all; /* the job's resources, then the targets, the depth target and the vertices */
    size_t count;
    Storage *targets, *vertices;
    VkFramebuffer framebuffer;
    VkDescriptorPool pool;
    VkDescriptorSet sets[COOKER_VK_MAX_SETS];
} Run;

static size_t find_resource(const GpuJob *job, const char *name, CookerRegister hlsl)
{
    char place[32];
    snprintf(place, sizeof place, hlsl.space ? "%c%u,%u" : "%c%u", hlsl.kind, hlsl.slot, hlsl.space);
    for (size_t at = 0; at < job->resource_count; at++) {
        if (!strcmp(job->resources[at].where, name) || (hlsl.kind && !strcmp(job->resources[at].where, place)))
            return at;
    }
    fail("nothing is bound to %s %s", name, place);
    return 0;
}

static VkImageViewType view_type(const CookerDescriptor *descriptor)
{
    switch (descriptor->kind) {
    case COOKER_KIND_TEXTURE_1D:
        return descriptor->arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
    case COOKER_KIND_TEXTURE_3D:
        return VK_IMAGE_VIEW_TYPE_3D;
    case COOKER_KIND_TEXTURE_CUBE:
        return descriptor->arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    default:
        return descriptor->arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
    }
}

static void create_resource(const Gpu *gpu, const CookerDescriptor *descriptor, const GpuResource *given, Storage *made)
{
    bool is_depth = given->format && !strcmp(given->format, "D32_SFLOAT");
    uint32_t texel_size = sizeof(float);
    VkFormat format = is_depth ? VK_FORMAT_D32_SFLOAT : cooker_vk_format(given->format, &texel_size);
    VkImageUsageFlags usage = descriptor->writable ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
    create_buffer(gpu, made, given->data, given->size);
    if (descriptor->type == COOKER_DESCRIPTOR_SAMPLER)
        add_sampler(gpu, made, !strcmp(given->format, "linear"), descriptor->kind == COOKER_KIND_COMPARISON_SAMPLER);
    else if (descriptor->kind == COOKER_KIND_TEXEL_BUFFER)
        add_texel_view(gpu, made, format);
    else if (descriptor->kind >= COOKER_KIND_TEXTURE_1D && descriptor->kind <= COOKER_KIND_TEXTURE_CUBE) {
        size_t slice = (size_t)given->width * given->height * texel_size;
        uint32_t depth = slice && given->size > slice ? (uint32_t)(given->size / slice) : 1;
        add_image(gpu, made, view_type(descriptor), format, (VkExtent3D){given->width, given->height, depth}, usage);
    }
}

static void write_descriptor(Run *run, const CookerDescriptor *descriptor, uint32_t element)
{
    CookerRegister hlsl = descriptor->hlsl;
    hlsl.slot += element;
    size_t index = find_resource(run->job, descriptor->name, hlsl);
    Storage *storage = &run->all[index];
    if (!storage->buffer)
        create_resource(run->gpu, descriptor, &run->job->resources[index], storage);
    VkDescriptorImageInfo image = {storage->sampler, storage->view, VK_IMAGE_LAYOUT_GENERAL};
    VkDescriptorBufferInfo buffer = {storage->buffer, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, run->sets[descriptor->set],
                                  descriptor->binding, element, 1, (VkDescriptorType)descriptor->type,
                                  &image, &buffer, &storage->texels};
    vkUpdateDescriptorSets(run->gpu->device, 1, &write, 0, NULL);
}

static void bind_descriptors(Run *run, VkCommandBuffer commands)
{
    const CookerStageSet *set = run->job->stages;
    const CookerVkLayout *layout = &run->pipeline.layout;
    VkDescriptorPoolSize sizes[COOKER_VK_MAX_POOL_SIZES];
    uint32_t count = cooker_vk_pool_sizes(set, GPU_UNBOUNDED, sizes, COUNT(sizes));
    uint32_t dynamic = 0, zeros[MAX_DYNAMIC] = {0};
    VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, layout->set_count, count, sizes};
    if (!count)
        return;
    GPU_CHECK(vkCreateDescriptorPool(run->gpu->device, &pool, NULL, &run->pool));
    VkDescriptorSetAllocateInfo sets = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, run->pool, layout->set_count, layout->sets};
    GPU_CHECK(vkAllocateDescriptorSets(run->gpu->device, &sets, run->sets));
    for (const CookerStage *stage = set->stages; stage < set->stages + set->stage_count; stage++) {
        for (uint32_t at = 0; at < stage->header.descriptor_count; at++) {
            const CookerDescriptor *descriptor = &stage->header.descriptors[at];
            for (uint32_t element = 0; element < (descriptor->count ? descriptor->count : GPU_UNBOUNDED); element++)
                write_descriptor(run, descriptor, element);
        }
    }
    while (count--)
        dynamic += sizes[count].type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ? sizes[count].descriptorCount : 0;
    vkCmdBindDescriptorSets(commands, run->pipeline.bind_point, layout->pipeline, 0, layout->set_count, run->sets,
                            dynamic < MAX_DYNAMIC ? dynamic : MAX_DYNAMIC, zeros);
}

static void push_constants(const Run *run, VkCommandBuffer commands)
{
    const CookerStageSet *set = run->job->stages;
    for (const CookerStage *stage = set->stages; stage < set->stages + set->stage_count; stage++) {
        const CookerPushConstants *block = &stage->header.push_constants;
        if (!block->size)
            continue;
        size_t index = find_resource(run->job, block->name, (CookerRegister){0, 0, 0});
        const GpuResource *given = &run->job->resources[index];
        if (given->size < block->size)
            fail("%s needs %u bytes", block->name, block->size);
        vkCmdPushConstants(commands, run->pipeline.layout.pipeline, run->pipeline.layout.push_constants.stageFlags, 0,
                           block->size, given->data);
    }
}

static void create_vertices(Run *run)
{
    const GpuJob *job = run->job;
    VkVertexInputAttributeDescription layout[MAX_ATTRIBUTES];
    uint32_t stride, size, count = cooker_vk_vertex_attributes(job->stages, layout, MAX_ATTRIBUTES, &stride);
    create_buffer(run->gpu, run->vertices, NULL, (size_t)stride * job->vertex_count);
    for (uint32_t input = 0; input < count; input++) {
        const CookerVarying *wanted = &job->stages->stages[0].header.inputs[input];
        const GpuAttribute *given = job->attributes, *end = given + job->attribute_count;
        while (given < end && strcmp(given->semantic, wanted->semantic))
            given++;
        if (given == end)
            fail("there is no attribute %s", wanted->semantic);
        cooker_vk_format(wanted->format, &size);
        for (size_t vertex = 0; vertex < job->vertex_count; vertex++)
            memcpy((char *)run->vertices->mapped + vertex * stride + layout[input].offset,
                   (const char *)given->data + vertex * size, size);
    }
}

static void create_targets(Run *run)
{
    VkExtent3D extent = {run->job->width, run->job->height, 1};
    size_t pixels = (size_t)extent.width * extent.height;
    uint32_t count = run->pipeline.target_count;
    VkImageView views[GPU_MAX_TARGETS + 1];
    for (uint32_t at = 0; at <= count; at++) {
        Storage *target = &run->targets[at];
        create_buffer(run->gpu, target, NULL, pixels * BYTES_PER_PIXEL);
        if (at < count)
            add_image(run->gpu, target, VK_IMAGE_VIEW_TYPE_2D, run->pipeline.targets[at], extent,
                      VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
        else
            add_image(run->gpu, target, VK_IMAGE_VIEW_TYPE_2D, VK_FORMAT_D32_SFLOAT, extent,
                      VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
        views[at] = target->view;
    }
    for (size_t at = 0; at < pixels; at++)
        ((float *)run->targets[count].mapped)[at] = 1;
    VkFramebufferCreateInfo info = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, NULL, 0, run->pipeline.pass, count + 1,
                                    views, extent.width, extent.height, 1};
    GPU_CHECK(vkCreateFramebuffer(run->gpu->device, &info, NULL, &run->framebuffer));
}

static void record_draw(const Run *run, VkCommandBuffer commands)
{
    const GpuJob *job = run->job;
    VkViewport viewport = {0, 0, (float)job->width, (float)job->height, 0, 1};
    VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, run->pipeline.pass, run->framebuffer,
                                  {{0, 0}, {job->width, job->height}}, 0, NULL};
    vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdSetViewport(commands, 0, 1, &viewport);
    vkCmdSetScissor(commands, 0, 1, &pass.renderArea);
    if (cooker_find_stage(job->stages, COOKER_STAGE_MESH)) {
        PFN_vkVoidFunction draw = vkGetDeviceProcAddr(run->gpu->device, "vkCmdDrawMeshTasksEXT");
        ((PFN_vkCmdDrawMeshTasksEXT)draw)(commands, job->groups[0], job->groups[1], job->groups[2]);
    } else {
        vkCmdBindVertexBuffers(commands, 0, 1, &run->vertices->buffer, &(VkDeviceSize){0});
        vkCmdDraw(commands, job->vertex_count, 1, 0, 0);
    }
    vkCmdEndRenderPass(commands);
}

static void record(Run *run, VkCommandBuffer commands)
{
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    GPU_CHECK(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, run->pipeline.bind_point, run->pipeline.pipeline);
    bind_descriptors(run, commands);
    push_constants(run, commands);
    for (size_t at = 0; at < run->count; at++)
        record_upload(commands, &run->all[at]);
    record_full_barrier(commands);
    if (run->pipeline.pass)
        record_draw(run, commands);
    else
        vkCmdDispatch(commands, run->job->groups[0], run->job->groups[1], run->job->groups[2]);
    record_full_barrier(commands);
    for (size_t at = 0; at < run->count; at++)
        record_download(commands, &run->all[at]);
    record_full_barrier(commands);
    GPU_CHECK(vkEndCommandBuffer(commands));
}

static void submit_and_wait(Run *run)
{
    const Gpu *gpu = run->gpu;
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0, gpu->family};
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandBufferCount = 1};
    VkCommandBuffer commands;
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    GPU_CHECK(vkCreateCommandPool(gpu->device, &pool, NULL, &info.commandPool));
    GPU_CHECK(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    record(run, commands);
    GPU_CHECK(vkQueueSubmit(gpu->queue, 1, &submit, VK_NULL_HANDLE));
    GPU_CHECK(vkQueueWaitIdle(gpu->queue));
    vkDestroyCommandPool(gpu->device, info.commandPool, NULL);
}

static GpuPicture read_back(const Run *run)
{
    const GpuJob *job = run->job;
    size_t each = (size_t)job->width * job->height * BYTES_PER_PIXEL, size = each * run->pipeline.target_count;
    GpuPicture picture = {allocate_zeroed(size), size};
    for (uint32_t at = 0; at < run->pipeline.target_count; at++)
        memcpy((char *)picture.pixels + at * each, run->targets[at].mapped, each);
    for (size_t at = 0; at < job->resource_count; at++) {
        if (run->all[at].mapped && job->resources[at].size)
            memcpy(job->resources[at].data, run->all[at].mapped, job->resources[at].size);
    }
    return picture;
}

GpuPicture gpu_run(const Gpu *gpu, const GpuJob *job)
{
    Run run = {.gpu = gpu, .job = job, .count = job->resource_count + GPU_MAX_TARGETS + 2};
    const char *missing = gpu_missing(gpu, job->stages);
    if (missing)
        fail("the device lacks %s", missing);
    run.all = NEW(Storage, run.count);
    run.targets = run.all + job->resource_count;
    run.vertices = run.all + run.count - 1;
    GPU_CHECK(gpu_create_pipeline(gpu, job->stages, &run.pipeline));
    if (run.pipeline.pass) {
        create_vertices(&run);
        create_targets(&run);
    }
    submit_and_wait(&run);
    GpuPicture picture = read_back(&run);

    vkDestroyFramebuffer(gpu->device, run.framebuffer, NULL);
    vkDestroyDescriptorPool(gpu->device, run.pool, NULL);
    for (size_t at = 0; at < run.count; at++)
        destroy_storage(gpu, &run.all[at]);
    free(run.all);
    gpu_destroy_pipeline(gpu, &run.pipeline);
    return picture;
}
