/* This file builds a scene of triangles or boxes and a shader binding table, for one vkCmdTraceRaysKHR. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "run.h"
#include "support.h"

enum { VERTEX_SIZE = 3 * sizeof(float), TRIANGLE_SIZE = 3 * VERTEX_SIZE, ALIGNMENT = 256 /* This suits any buffer. */ };

VkDeviceAddress address_of(const Gpu *gpu, const Storage *storage)
{
    VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, storage->buffer};
    return vkGetBufferDeviceAddress(gpu->device, &info);
}

/* Adds a helper buffer, and returns its aligned device address. `mapped` gets the host's pointer to that address. */
static VkDeviceAddress add_helper(Run *run, VkBufferUsageFlags usage, size_t size, void **mapped)
{
    Storage *helper = run->next_helper++;
    if (helper == run->all + run->count)
        fail("a job takes one scene");
    helper->usage = usage;
    create_buffer(run->gpu, helper, NULL, size + ALIGNMENT);
    VkDeviceAddress start = address_of(run->gpu, helper), padding = (ALIGNMENT - start % ALIGNMENT) % ALIGNMENT;
    if (mapped)
        *mapped = (char *)helper->mapped + padding;
    return start + padding;
}

static VkDeviceAddress add_input(Run *run, const void *data, size_t size)
{
    void *mapped;
    VkDeviceAddress address =
        add_helper(run, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR, size, &mapped);
    memcpy(mapped, data, size);
    return address;
}

/* Each geometry has one triangle, one box or one instance. */
static void build(Run *run, VkAccelerationStructureTypeKHR type, const VkAccelerationStructureGeometryKHR *geometries,
                  uint32_t count, Storage *made)
{
    const Gpu *gpu = run->gpu;
    uint32_t *ones = NEW(uint32_t, count);
    VkAccelerationStructureBuildRangeInfoKHR *ranges = NEW(VkAccelerationStructureBuildRangeInfoKHR, count);
    for (uint32_t at = 0; at < count; at++)
        ones[at] = ranges[at].primitiveCount = 1;
    VkAccelerationStructureBuildGeometryInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = type,
        .geometryCount = count,
        .pGeometries = geometries};
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    GPU_EXTENSION(gpu, vkGetAccelerationStructureBuildSizesKHR)(
        gpu->device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, ones, &sizes);

    made->usage = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR;
    create_buffer(gpu, made, NULL, (size_t)sizes.accelerationStructureSize);
    VkAccelerationStructureCreateInfoKHR create = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                                                   .buffer = made->buffer,
                                                   .size = sizes.accelerationStructureSize,
                                                   .type = type};
    GPU_CHECK(GPU_EXTENSION(gpu, vkCreateAccelerationStructureKHR)(gpu->device, &create, NULL, &made->structure));
    info.dstAccelerationStructure = made->structure;
    info.scratchData.deviceAddress = add_helper(run, 0, (size_t)sizes.buildScratchSize, NULL);
    const VkAccelerationStructureBuildRangeInfoKHR *listed = ranges;
    GPU_EXTENSION(gpu, vkCmdBuildAccelerationStructuresKHR)(run->commands, 1, &info, &listed);
    record_full_barrier(run->commands);
    free(ones), free(ranges);
}

void build_scene_of(Run *run, const GpuResource *shapes, Storage *scene)
{
    const Gpu *gpu = run->gpu;
    if (!(gpu->more_usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT))
        fail("a scene needs a device with bufferDeviceAddress");
    bool has_boxes = !strcmp(shapes->format, "boxes");
    bool is_opaque = !has_boxes && strcmp(shapes->format, "non-opaque") &&
                     !cooker_find_stage(run->job->stages, COOKER_STAGE_ANYHIT);
    uint32_t count = (uint32_t)(shapes->size / (has_boxes ? sizeof(VkAabbPositionsKHR) : TRIANGLE_SIZE));
    VkDeviceAddress vertices = add_input(run, shapes->data, shapes->size);
    VkAccelerationStructureGeometryKHR *geometries = NEW(VkAccelerationStructureGeometryKHR, count + 1);
    for (uint32_t at = 0; at <= count; at++) {
        geometries[at].sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR;
        geometries[at].geometry.triangles = (VkAccelerationStructureGeometryTrianglesDataKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
            .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
            .vertexData.deviceAddress = vertices + at * TRIANGLE_SIZE,
            .vertexStride = VERTEX_SIZE,
            .maxVertex = 2,
            .indexType = VK_INDEX_TYPE_NONE_KHR};
        geometries[at].flags = is_opaque && at < count ? VK_GEOMETRY_OPAQUE_BIT_KHR : 0;
        if (has_boxes) {
            geometries[at].geometryType = VK_GEOMETRY_TYPE_AABBS_KHR;
            geometries[at].geometry.aabbs = (VkAccelerationStructureGeometryAabbsDataKHR){
                .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
                .data.deviceAddress = vertices + at * sizeof(VkAabbPositionsKHR),
                .stride = sizeof(VkAabbPositionsKHR)};
        }
    }
    Storage *mesh = run->next_helper++;
    build(run, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, geometries, count, mesh);

    VkAccelerationStructureDeviceAddressInfoKHR where = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, NULL, mesh->structure};
    VkAccelerationStructureInstanceKHR instance = {.transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
                                                   .instanceCustomIndex = shapes->width,
                                                   .mask = 0xFF};
    instance.transform.matrix[2][3] = (float)shapes->height;
    instance.accelerationStructureReference =
        GPU_EXTENSION(gpu, vkGetAccelerationStructureDeviceAddressKHR)(gpu->device, &where);
    geometries[count].geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR;
    geometries[count].geometry.instances = (VkAccelerationStructureGeometryInstancesDataKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
        .data.deviceAddress = add_input(run, &instance, sizeof instance)};
    build(run, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, &geometries[count], 1, scene);
    free(geometries);
}

void trace_rays(Run *run, const Pass *pass)
{
    const Gpu *gpu = run->gpu;
    const uint32_t *size = run->job->groups;
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR limits = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &limits};
    vkGetPhysicalDeviceProperties2(gpu->physical, &all);

    void *mapped;
    CookerVkTable table = cooker_vk_table(pass->stages, &limits, 0);
    VkDeviceAddress address =
        add_helper(run, VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR, (size_t)table.size, &mapped);
    table = cooker_vk_table(pass->stages, &limits, address);
    uint32_t count = cooker_vk_ray_groups(pass->stages, NULL, 0);
    void *handles = allocate_zeroed((size_t)count * table.handle_size);
    GPU_CHECK(GPU_EXTENSION(gpu, vkGetRayTracingShaderGroupHandlesKHR)(gpu->device, pass->pipeline.pipeline, 0, count,
                                                                       (size_t)count * table.handle_size, handles));
    cooker_vk_write_table(pass->stages, &table, handles, mapped);
    free(handles);

    CookerGroup group;
    for (uint32_t at = 0; cooker_group(pass->stages, at, &group); at++) {
        char name[300];
        snprintf(name, sizeof name, "record:%s", group.name);
        const GpuResource *record = find_resource(run, name, (CookerRegister){0, 0, 0});
        if (group.record_size && (!record || record->size < group.record_size))
            fail("%s needs %u bytes", name, group.record_size);
        if (record)
            memcpy((char *)mapped + cooker_vk_record_offset(pass->stages, &table, at), record->data, group.record_size);
    }
    GPU_EXTENSION(gpu, vkCmdTraceRaysKHR)(run->commands, &table.raygen, &table.miss, &table.hit, &table.callable,
                                          size[0], size[1], size[2]);
}
