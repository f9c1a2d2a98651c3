/* These functions make the groups and the shader binding table of a ray-tracing pipeline. Create the pipeline with its
 * stages in the order of the stage-set. */
#ifndef COOKER_RAYS_H
#define COOKER_RAYS_H

#include "cooker_vulkan.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fills in the pipeline's groups, in the order of cooker_group. Returns how many there are, and writes at most
 * `capacity` of them. */
uint32_t cooker_vk_ray_groups(const CookerStageSet *stages, VkRayTracingShaderGroupCreateInfoKHR *groups,
                              uint32_t capacity);

/* This is the layout of a shader binding table. Each group has one entry, which holds its handle and then room for its
 * shader record. TraceRay's miss index and hit group index count the groups of their kind, in the manifest's order. */
typedef struct CookerVkTable {
    VkDeviceSize size;
    VkDeviceAddress address;
    uint32_t handle_size;
    /* This is the region of the first raygen group. For group n, add n strides to its address. */
    VkStridedDeviceAddressRegionKHR raygen;
    VkStridedDeviceAddressRegionKHR miss, hit, callable;
} CookerVkTable;

/* Returns the layout of a table that lies at `address`, which must be a multiple of shaderGroupBaseAlignment. To learn
 * the table's size before you have a buffer, pass 0. */
CookerVkTable cooker_vk_table(const CookerStageSet *stages,
                              const VkPhysicalDeviceRayTracingPipelinePropertiesKHR *limits, VkDeviceAddress address);

/* Writes each group's handle into the mapped table. `handles` has the handles of all groups, as
 * vkGetRayTracingShaderGroupHandlesKHR gives them. */
void cooker_vk_write_table(const CookerStageSet *stages, const CookerVkTable *table, const void *handles, void *mapped);

/* Returns the offset of a group's shader record from the start of the table. */
VkDeviceSize cooker_vk_record_offset(const CookerStageSet *stages, const CookerVkTable *table, uint32_t group);

#ifdef __cplusplus
}
#endif
#endif
