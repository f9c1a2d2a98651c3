/* One draw, dispatch or trace that is read back. Attributes are bound by semantic, as an engine would. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "run.h"
#include "support.h"

enum { MAX_ATTRIBUTES = 64, BYTES_PER_PIXEL = 16 };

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
    uint32_t count = run->passes->pipeline.target_count;
    VkImageView views[GPU_MAX_TARGETS + 1];
    for (uint32_t at = 0; at <= count; at++) {
        Storage *target = &run->targets[at];
        create_buffer(run->gpu, target, NULL, pixels * BYTES_PER_PIXEL);
        if (at < count)
            add_image(run->gpu, target, VK_IMAGE_VIEW_TYPE_2D, run->passes->pipeline.targets[at], extent,
                      VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
        else
            add_image(run->gpu, target, VK_IMAGE_VIEW_TYPE_2D, VK_FORMAT_D32_SFLOAT, extent,
                      VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
        views[at] = target->view;
    }
    for (size_t at = 0; at < pixels; at++)
        ((float *)run->targets[count].mapped)[at] = 1;
    VkFramebufferCreateInfo info = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, NULL, 0, run->passes->pipeline.pass,
                                    count + 1, views, extent.width, extent.height, 1};
    GPU_CHECK(vkCreateFramebuffer(run->gpu->device, &info, NULL, &run->framebuffer));
}

/* Returns whether the stages have any. */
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

static void record_draw(Run *run)
{
    const GpuJob *job = run->job;
    VkCommandBuffer commands = run->commands;
    VkViewport viewport = {0, 0, (float)job->width, (float)job->height, 0, 1};
    VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, NULL, run->passes->pipeline.pass,
                                  run->framebuffer, {{0, 0}, {job->width, job->height}}, 0, NULL};
    bool captures = bind_stream_output(run);
    vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdSetViewport(commands, 0, 1, &viewport);
    vkCmdSetScissor(commands, 0, 1, &pass.renderArea);
    if (captures)
        GPU_EXTENSION(run->gpu, vkCmdBeginTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
    if (cooker_find_stage(job->stages, COOKER_STAGE_MESH)) {
        GPU_EXTENSION(run->gpu, vkCmdDrawMeshTasksEXT)(commands, job->groups[0], job->groups[1], job->groups[2]);
    } else {
        vkCmdBindVertexBuffers(commands, 0, 1, &run->vertices->buffer, &(VkDeviceSize){0});
        vkCmdDraw(commands, job->vertex_count, 1, 0, 0);
    }
    if (captures)
        GPU_EXTENSION(run->gpu, vkCmdEndTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
    vkCmdEndRenderPass(commands);
}

static void record(Run *run)
{
    VkCommandBuffer commands = run->commands;
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    GPU_CHECK(vkBeginCommandBuffer(commands, &begin));
    for (Pass *pass = run->passes; pass < run->passes + run->pass_count; pass++)
        write_descriptors(run, pass);
    for (size_t at = 0; at < run->count; at++)
        record_upload(commands, &run->all[at]);
    for (Pass *pass = run->passes; pass < run->passes + run->pass_count; pass++) {
        record_full_barrier(commands);
        vkCmdBindPipeline(commands, pass->pipeline.bind_point, pass->pipeline.pipeline);
        bind_descriptors(run, pass);
        push_constants(run, pass);
        if (pass->pipeline.pass)
            record_draw(run);
        else if (pass->pipeline.bind_point == VK_PIPELINE_BIND_POINT_COMPUTE)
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
    size_t each = (size_t)job->width * job->height * BYTES_PER_PIXEL, size = each * run->passes->pipeline.target_count;
    GpuPicture picture = {allocate_zeroed(size), size};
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
    run.count = job->resource_count + GPU_MAX_TARGETS + 2 + MAX_HELPERS;
    run.all = NEW(Storage, run.count);
    run.targets = run.all + job->resource_count;
    run.vertices = run.targets + GPU_MAX_TARGETS + 1;
    run.placeholder = run.vertices + 1;
    run.next_helper = run.placeholder + 1;
    for (Pass *pass = run.passes; pass < run.passes + run.pass_count; pass++) {
        const char *missing = gpu_missing(gpu, pass->stages);
        if (missing)
            fail("the device lacks %s", missing);
        GPU_CHECK(gpu_create_pipeline(gpu, pass->stages, &pass->pipeline));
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
        gpu_destroy_pipeline(gpu, &pass->pipeline);
    }
    for (size_t at = 0; at < run.count; at++)
        destroy_storage(gpu, &run.all[at]);
    free(run.all);
    return picture;
}
