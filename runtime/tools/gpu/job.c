/* This file runs one draw, dispatch or trace, and reads the results back. It binds attributes by semantic, as an engine
 * would. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "run.h"
#include "support.h"

enum { MAX_ATTRIBUTES = 64, BYTES_PER_PIXEL = 16 };

/* Converts the bits of a float to those of a half, and rounds toward zero. */
static uint16_t to_half(uint32_t bits)
{
    uint32_t sign = bits >> 16 & 0x8000, exponent = bits >> 23 & 0xFF, fraction = bits & 0x7FFFFF;
    if (exponent > 142)
        return (uint16_t)(sign | 0x7C00 | (exponent == 0xFF && fraction ? 0x200 : 0));
    if (exponent > 112)
        return (uint16_t)(sign | (exponent - 112) << 10 | fraction >> 13);
    return (uint16_t)(sign | (exponent > 102 ? (fraction | 0x800000) >> (126 - exponent) : 0));
}

/* Narrows 32-bit values to 16 bits. The job gives 32 bits for a 16-bit attribute that feeds a 32-bit input. */
static void narrow(char *target, const char *source, uint32_t size, bool is_float)
{
    for (uint32_t at = 0, word; at < size / 4; at++) {
        memcpy(&word, source + 4 * at, 4);
        uint16_t value = is_float ? to_half(word) : (uint16_t)word;
        memcpy(target + 2 * at, &value, 2);
    }
}

static void fill_attribute(Run *run, const VkVertexInputAttributeDescription *attribute, uint32_t stride)
{
    const GpuJob *job = run->job;
    const CookerVarying *wanted = job->stages->stages[0].header.inputs;
    while (wanted->location != attribute->location)
        wanted++;
    const GpuAttribute *given = job->attributes, *end = given + job->attribute_count;
    while (given < end && strcmp(given->semantic, wanted->semantic))
        given++;
    if (given == end)
        fail("there is no attribute %s", wanted->semantic);
    uint32_t size;
    /* VkFormat lists the narrower formats first. */
    bool is_narrower = cooker_vk_format(wanted->format, &size) > attribute->format;
    for (size_t vertex = 0; vertex < job->first_vertex + job->vertex_count; vertex++) {
        char *target = (char *)run->vertices->mapped + vertex * stride + attribute->offset;
        const char *source = (const char *)given->data + vertex * size;
        if (is_narrower)
            narrow(target, source, size, strstr(wanted->format, "SFLOAT") != NULL);
        else
            memcpy(target, source, size);
    }
}

static void create_vertices(Run *run)
{
    const GpuJob *job = run->job;
    VkVertexInputAttributeDescription layout[MAX_ATTRIBUTES];
    uint32_t stride, count = cooker_vk_vertex_attributes(job->stages, layout, MAX_ATTRIBUTES, &stride);
    size_t size = (size_t)stride * (job->first_vertex + job->vertex_count);
    if (job->vertices && job->vertices_size < size)
        fail("the vertices are too short for a stride of %u", stride);
    create_buffer(run->gpu, run->vertices, job->vertices, size);
    for (uint32_t at = 0; !job->vertices && at < count; at++)
        fill_attribute(run, &layout[at], stride);
}

static size_t count_pixels(const Run *run)
{
    return (size_t)run->job->width * run->job->height * run->passes->pipeline.raster.layers;
}

static VkImageView create_target(const Run *run, Storage *target, VkFormat format, VkImageUsageFlags usage)
{
    VkExtent3D extent = {run->job->width, run->job->height, run->passes->pipeline.raster.layers};
    create_buffer(run->gpu, target, NULL, count_pixels(run) * BYTES_PER_PIXEL);
    add_image(run->gpu, target, VK_IMAGE_VIEW_TYPE_2D_ARRAY, format, extent, usage);
    return target->view;
}

static void create_targets(Run *run)
{
    const GpuPipeline *pipeline = &run->passes->pipeline;
    uint32_t count = pipeline->target_count, layers = pipeline->raster.has_views ? 1 : pipeline->raster.layers;
    VkImageView views[GPU_MAX_TARGETS + 1];
    for (uint32_t at = 0; at <= count; at++)
        run->attachments[at] = (Storage){.samples = (VkSampleCountFlagBits)pipeline->raster.samples, .is_cleared = true};
    for (uint32_t at = 0; at < count; at++) {
        VkFormat format = pipeline->targets[at];
        views[at] = create_target(run, &run->targets[at], format, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
        if (pipeline->raster.samples > 1)
            views[at] = create_target(run, &run->attachments[1 + at], format, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    }
    views[count] = create_target(run, run->attachments, pipeline->depth, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    VkFramebufferCreateInfo info = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, NULL, 0, pipeline->pass, count + 1, views,
                                    run->job->width, run->job->height, layers};
    GPU_CHECK(vkCreateFramebuffer(run->gpu->device, &info, NULL, &run->framebuffer));
}

static void resolve_samples(const Run *run)
{
    record_full_barrier(run->commands);
    for (uint32_t at = 0; at < run->passes->pipeline.target_count; at++) {
        const VkBufferImageCopy *all = &run->targets[at].region;
        VkImageResolve region = {all->imageSubresource, {0}, all->imageSubresource, {0}, all->imageExtent};
        vkCmdResolveImage(run->commands, run->attachments[1 + at].image, VK_IMAGE_LAYOUT_GENERAL,
                          run->targets[at].image, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    }
}

/* Binds the buffers of the stream output, and returns whether the stages have any. */
static bool bind_stream_output(Run *run)
{
    const CookerStageSet *set = run->job->stages;
    bool has_any = false;
    for (const CookerStage *stage = set->stages; stage < set->stages + set->stage_count; stage++) {
        for (uint32_t at = 0; at < stage->header.stream_output_count; at++, has_any = true) {
            char name[16];
            uint32_t number = stage->header.stream_output[at].buffer;
            snprintf(name, sizeof name, "so%u", number);
            const GpuResource *given = find_resource(run, name, (CookerRegister){0, 0, 0});
            if (!given)
                fail("nothing is bound to %s", name);
            Storage *made = &run->all[given - run->job->resources];
            create_buffer(run->gpu, made, given->data, given->size);
            GPU_EXTENSION(run->gpu, vkCmdBindTransformFeedbackBuffersEXT)(run->commands, number, 1, &made->buffer,
                                                                          &(VkDeviceSize){0}, NULL);
        }
    }
    return has_any;
}

static void bind_all(const Run *run, const Pass *pass)
{
    vkCmdBindPipeline(run->commands, pass->pipeline.bind_point, pass->pipeline.pipeline);
    bind_descriptors(run, pass);
    push_constants(run, pass);
}

static void record_draw(Run *run)
{
    const GpuJob *job = run->job;
    VkCommandBuffer commands = run->commands;
    VkViewport viewport = {0, 0, (float)job->width, (float)job->height, 0, 1};
    const GpuPipeline *pipeline = &run->passes->pipeline;
    VkClearValue clears[GPU_MAX_TARGETS + 1] = {0};
    clears[pipeline->target_count].depthStencil.depth = 1;
    VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, pipeline->pass, run->framebuffer,
                                  {{0, 0}, {job->width, job->height}}, pipeline->target_count + 1, clears};
    bool captures = bind_stream_output(run);
    vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    bind_all(run, run->passes); /* A multiview pass forgets what was bound before it. */
    for (uint32_t at = 0; at < pipeline->raster.viewports; at++) {
        vkCmdSetViewport(commands, at, 1, &viewport);
        vkCmdSetScissor(commands, at, 1, &pass.renderArea);
    }
    if (captures)
        GPU_EXTENSION(run->gpu, vkCmdBeginTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
    if (cooker_find_stage(job->stages, COOKER_STAGE_MESH)) {
        GPU_EXTENSION(run->gpu, vkCmdDrawMeshTasksEXT)(commands, job->groups[0], job->groups[1], job->groups[2]);
    } else {
        vkCmdBindVertexBuffers(commands, 0, 1, &run->vertices->buffer, &(VkDeviceSize){0});
        vkCmdDraw(commands, job->vertex_count, job->instance_count ? job->instance_count : 1, job->first_vertex,
                  job->first_instance);
    }
    if (captures)
        GPU_EXTENSION(run->gpu, vkCmdEndTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
    vkCmdEndRenderPass(commands);
    if (pipeline->raster.samples > 1)
        resolve_samples(run);
}

static void record(Run *run)
{
    VkCommandBuffer commands = run->commands;
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    GPU_CHECK(vkBeginCommandBuffer(commands, &begin));
    resolve_addresses(run);
    for (Pass *pass = run->passes; pass < run->passes + run->pass_count; pass++)
        write_descriptors(run, pass);
    for (size_t at = 0; at < run->count; at++)
        record_upload(commands, &run->all[at]);
    for (Pass *pass = run->passes; pass < run->passes + run->pass_count; pass++) {
        record_full_barrier(commands);
        if (pass->pipeline.pass) {
            record_draw(run);
            continue;
        }
        bind_all(run, pass);
        if (pass->pipeline.bind_point == VK_PIPELINE_BIND_POINT_COMPUTE)
            vkCmdDispatch(commands, run->job->groups[0], run->job->groups[1], run->job->groups[2]);
        else
            trace_rays(run, pass);
    }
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
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &run->commands};
    GPU_CHECK(vkCreateCommandPool(gpu->device, &pool, NULL, &info.commandPool));
    GPU_CHECK(vkAllocateCommandBuffers(gpu->device, &info, &run->commands));
    record(run);
    GPU_CHECK(vkQueueSubmit(gpu->queue, 1, &submit, VK_NULL_HANDLE));
    GPU_CHECK(vkQueueWaitIdle(gpu->queue));
    vkDestroyCommandPool(gpu->device, info.commandPool, NULL);
}

static GpuPicture read_back(const Run *run)
{
    const GpuJob *job = run->job;
    size_t each = count_pixels(run) * BYTES_PER_PIXEL, size = each * run->passes->pipeline.target_count;
    size_t depths = count_pixels(run) * (run->passes->pipeline.depth == VK_FORMAT_D32_SFLOAT ? sizeof(float) : 1);
    GpuPicture picture = {allocate_zeroed(size), size, allocate_zeroed(depths), depths};
    if (run->attachments->mapped)
        memcpy(picture.depths, run->attachments->mapped, depths);
    for (uint32_t at = 0; at < run->passes->pipeline.target_count; at++)
        memcpy((char *)picture.pixels + at * each, run->targets[at].mapped, each);
    for (size_t at = 0; at < job->resource_count; at++) {
        if (run->all[at].mapped && !run->all[at].structure && job->resources[at].size)
            memcpy(job->resources[at].data, run->all[at].mapped, job->resources[at].size);
    }
    return picture;
}

GpuPicture gpu_run(const Gpu *gpu, const GpuJob *job)
{
    Run run = {.gpu = gpu, .job = job, .passes = {{.stages = job->stages}, {.stages = job->then}}};
    run.pass_count = job->then ? 2 : 1;
    run.count = job->resource_count + 2 * GPU_MAX_TARGETS + 2 + MAX_HELPERS;
    run.all = NEW(Storage, run.count);
    run.targets = run.all + job->resource_count;
    run.attachments = run.targets + GPU_MAX_TARGETS;
    run.vertices = run.attachments + GPU_MAX_TARGETS + 1;
    run.placeholder = run.vertices + 1;
    run.next_helper = run.placeholder + 1;
    for (Pass *pass = run.passes; pass < run.passes + run.pass_count; pass++) {
        const char *missing = gpu_missing(gpu, pass->stages);
        if (missing)
            fail("the device lacks %s", missing);
        if (job->pipeline && pass == run.passes)
            pass->pipeline = *job->pipeline;
        else
            GPU_CHECK(gpu_create_pipeline(gpu, pass->stages, job->raster, &pass->pipeline));
    }
    if (run.passes->pipeline.pass) {
        create_vertices(&run);
        create_targets(&run);
    }
    submit_and_wait(&run);
    GpuPicture picture = read_back(&run);

    vkDestroyFramebuffer(gpu->device, run.framebuffer, NULL);
    for (Pass *pass = run.passes; pass < run.passes + run.pass_count; pass++) {
        vkDestroyDescriptorPool(gpu->device, pass->pool, NULL);
        if (!job->pipeline || pass != run.passes)
            gpu_destroy_pipeline(gpu, &pass->pipeline);
    }
    for (size_t at = 0; at < run.count; at++)
        destroy_storage(gpu, &run.all[at]);
    free(run.all);
    return picture;
}
