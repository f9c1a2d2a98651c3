/* The groups and the shader binding table of a ray-tracing pipeline. Its stages go in the order of the stage-set. */
#ifndef COOKER_RAYS_H
#define COOKER_RAYS_H

#include "cooker_vulkan.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Entry n is for cooker_group n. Returns how many there are, and writes at most `capacity`. */
uint32_t cooker_vk_ray_groups(const CookerStageSet *stages, VkRayTracingShaderGroupCreateInfoKHR *groups,
                              uint32_t capacity);

/* One entry for each group: its handle, and then room for its record. TraceRay's miss index and hit group index count
 * the groups of their kind, in the manifest's order. */
typedef struct CookerVkTable {
    VkDeviceSize size;
    VkDeviceAddress address;
    uint32_t handle_size;
    VkStridedDeviceAddressRegionKHR raygen; /* of the first. For the nth, add n strides to its address */
    VkStridedDeviceAddressRegionKHR miss, hit, callable;
} CookerVkTable;

/* `address` is where it will lie, at a multiple of shaderGroupBaseAlignment. Pass 0 first, to learn its size. */
CookerVkTable cooker_vk_table(const CookerStageSet *stages,
                              const VkPhysicalDeviceRayTracingPipelinePropertiesKHR *limits, VkDeviceAddress address);

/* `handles` has those of all groups, from vkGetRayTracingShaderGroupHandlesKHR. */
void cooker_vk_write_table(const CookerStageSet *stages, const CookerVkTable *table, const void *handles, void *mapped);

/* Where a group's shader record goes, from the start of the table. */
VkDeviceSize cooker_vk_record_offset(const CookerStageSet *stages, const CookerVkTable *table, uint32_t group);

#ifdef __cplusplus
}
#endif
#endif
