#include "cooker_rays.h"

#include <string.h>

enum { GROUP_KINDS = COOKER_GROUP_CALLABLE + 1 };

uint32_t cooker_vk_ray_groups(const CookerStageSet *stages, VkRayTracingShaderGroupCreateInfoKHR *groups,
                              uint32_t capacity)
{
    uint32_t count = 0;
    for (CookerGroup each; cooker_group(stages, count, &each); count++) {
        VkRayTracingShaderGroupTypeKHR hit = each.intersection == COOKER_NONE
                                                 ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                                                 : VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
        VkRayTracingShaderGroupCreateInfoKHR info = { /* COOKER_NONE equals VK_SHADER_UNUSED_KHR. */
            VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR, NULL,
            each.kind == COOKER_GROUP_HIT ? hit : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
            each.general, each.closesthit, each.anyhit, each.intersection, NULL};
        if (count < capacity)
            groups[count] = info;
    }
    return count;
}

static VkDeviceSize aligned(VkDeviceSize size, VkDeviceSize alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

CookerVkTable cooker_vk_table(const CookerStageSet *stages,
                              const VkPhysicalDeviceRayTracingPipelinePropertiesKHR *limits, VkDeviceAddress address)
{
    CookerVkTable table = {0, address, limits->shaderGroupHandleSize, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    VkStridedDeviceAddressRegionKHR *regions[] = {&table.raygen, &table.miss, &table.hit, &table.callable};
    VkDeviceSize counts[GROUP_KINDS] = {0}, records[GROUP_KINDS] = {0};
    CookerGroup each;
    for (uint32_t at = 0; cooker_group(stages, at, &each); at++) {
        counts[each.kind]++;
        records[each.kind] = each.record_size > records[each.kind] ? each.record_size : records[each.kind];
    }
    for (int kind = 0; kind < GROUP_KINDS; kind++) {
        /* Each raygen entry is a region of its own. */
        bool is_raygen = kind == COOKER_GROUP_RAYGEN;
        uint32_t base = limits->shaderGroupBaseAlignment;
        VkDeviceSize stride = aligned(table.handle_size + records[kind],
                                      is_raygen ? base : limits->shaderGroupHandleAlignment);
        VkDeviceSize size = is_raygen ? stride : stride * counts[kind];
        VkStridedDeviceAddressRegionKHR region = {address + table.size, stride, size};
        if (counts[kind])
            *regions[kind] = region;
        table.size += aligned(stride * counts[kind], base);
    }
    return table;
}

VkDeviceSize cooker_vk_record_offset(const CookerStageSet *stages, const CookerVkTable *table, uint32_t group)
{
    const VkStridedDeviceAddressRegionKHR *regions[] = {&table->raygen, &table->miss, &table->hit, &table->callable};
    CookerGroup own, other;
    if (!cooker_group(stages, group, &own))
        return table->size;
    uint32_t first = 0; /* This searches for the first group of the same kind. Groups are sorted by kind. */
    for (uint32_t high = group; first < high;) {
        uint32_t middle = first + (high - first) / 2;
        if (cooker_group(stages, middle, &other) && other.kind < own.kind)
            first = middle + 1;
        else
            high = middle;
    }
    const VkStridedDeviceAddressRegionKHR *region = regions[own.kind];
    return region->deviceAddress - table->address + (group - first) * region->stride + table->handle_size;
}

void cooker_vk_write_table(const CookerStageSet *stages, const CookerVkTable *table, const void *handles, void *mapped)
{
    CookerGroup each;
    for (uint32_t at = 0; cooker_group(stages, at, &each); at++) {
        uint8_t *entry = (uint8_t *)mapped + cooker_vk_record_offset(stages, table, at) - table->handle_size;
        memcpy(entry, (const uint8_t *)handles + (size_t)at * table->handle_size, table->handle_size);
    }
}
