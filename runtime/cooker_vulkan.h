/* These functions make Vulkan objects from the headers of a stage-set. They need the Vulkan headers of version 1.3.226
 * or later, and an instance of Vulkan 1.1 or later.
 *
 * A function that fills an array returns how many entries there are, and writes at most `capacity` of them. `unbounded`
 * is the length that an unbounded array of descriptors gets. */
#ifndef COOKER_VULKAN_H
#define COOKER_VULKAN_H

#include "cooker.h"

#ifdef COOKER_VULKAN_HEADER /* Define this to include another header, such as "volk.h". */
#include COOKER_VULKAN_HEADER
#else
#include <vulkan/vulkan.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define COOKER_VK_MAX_SETS 32
#define COOKER_VK_MAX_BINDINGS 1024 /* cooker_vk_create_layout takes at most this many bindings in a set. */
#define COOKER_VK_MAX_POOL_SIZES 12
#define COOKER_VK_MAX_SAMPLERS 64

/* This holds the immutable samplers of set layouts. Start with a count of 0, and destroy the samplers only after those
 * layouts. */
typedef struct CookerVkSamplers {
    uint32_t count;
    VkSampler samplers[COOKER_VK_MAX_SAMPLERS];
} CookerVkSamplers;

typedef struct CookerVkLayout {
    VkPipelineLayout pipeline;
    uint32_t set_count;
    VkDescriptorSetLayout sets[COOKER_VK_MAX_SETS]; /* A set that no stage uses has an empty layout. */
    VkPushConstantRange push_constants;             /* All stages share this one range. Its size may be 0. */
    CookerVkSamplers samplers;
} CookerVkLayout;

/* Returns the name of the first thing that the stage-set needs and the device lacks, or NULL if it lacks nothing. That
 * may be a feature, an extension, a Vulkan version such as "1.2", a property, a limit, or "requiredSubgroupSize" for a
 * wave size. `enabled` is what you created the device with, and `api_version` is from your VkApplicationInfo. */
const char *cooker_vk_missing(const CookerStageSet *stages, VkPhysicalDevice device, const VkDeviceCreateInfo *enabled,
                              uint32_t api_version);

/* Creates the pipeline layout and the layouts of all its sets. After a failure, nothing is left to destroy. */
VkResult cooker_vk_create_layout(VkDevice device, const CookerStageSet *stages, uint32_t unbounded,
                                 const VkAllocationCallbacks *allocator, CookerVkLayout *layout);
void cooker_vk_destroy_layout(VkDevice device, CookerVkLayout *layout, const VkAllocationCallbacks *allocator);

/* Creates one set's layout, with its binding flags, mutable types and immutable samplers. To share it among pipelines,
 * keep it under the key that cooker_set_digest gives. */
VkResult cooker_vk_create_set_layout(VkDevice device, const CookerStageSet *stages, uint32_t set, uint32_t unbounded,
                                     const VkAllocationCallbacks *allocator, CookerVkSamplers *samplers,
                                     VkDescriptorSetLayout *layout);
void cooker_vk_destroy_samplers(VkDevice device, CookerVkSamplers *samplers, const VkAllocationCallbacks *allocator);

/* Allocates one descriptor set. An unbounded array with a variable count gets `unbounded` descriptors, which may be
 * fewer than its layout has. */
VkResult cooker_vk_allocate_set(VkDevice device, VkDescriptorPool pool, const CookerStageSet *stages, uint32_t set,
                                VkDescriptorSetLayout layout, uint32_t unbounded, VkDescriptorSet *allocated);

/* These three help you to create layouts yourself. They leave out binding flags, mutable types and immutable samplers,
 * which you can get from cooker_next_binding. */
VkShaderStageFlags cooker_vk_stage_flags(uint32_t stages);
uint32_t cooker_vk_set_count(const CookerStageSet *stages);
uint32_t cooker_vk_set_bindings(const CookerStageSet *stages, uint32_t set, uint32_t unbounded,
                                VkDescriptorSetLayoutBinding *bindings, uint32_t capacity);

/* These two give the flags and sizes of a descriptor pool that can hold each of the pipeline's sets once. */
VkDescriptorPoolCreateFlags cooker_vk_pool_flags(const CookerStageSet *stages);
uint32_t cooker_vk_pool_sizes(const CookerStageSet *stages, uint32_t unbounded, VkDescriptorPoolSize *sizes,
                              uint32_t capacity);

/* Fills in the vertex attributes. Entry n is for input n of the vertex stage, except that components which share a
 * location share an entry. The formats, the offsets and `stride` are those of the whole declared vertex, interleaved in
 * binding 0. So one buffer serves every permutation that declares that vertex. If your meshes have another layout,
 * match the semantics and change the offsets. */
uint32_t cooker_vk_vertex_attributes(const CookerStageSet *stages, VkVertexInputAttributeDescription *attributes,
                                     uint32_t capacity, uint32_t *stride);

typedef struct CookerVkSpecialization {
    VkSpecializationInfo info;
    VkSpecializationMapEntry entries[COOKER_MAX_CONSTANTS];
} CookerVkSpecialization;

/* Returns the value for a stage's pSpecializationInfo, which is NULL if the stage has no constants. The result points
 * into `room` and into the stage-set, so keep both until the pipeline is created. */
const VkSpecializationInfo *cooker_vk_specialize(const CookerStage *stage, CookerVkSpecialization *room);

/* Returns the VkFormat that a header names, or VK_FORMAT_UNDEFINED if the name is NULL or unknown. If `size` is not
 * NULL, it gets the bytes of one texel. */
VkFormat cooker_vk_format(const char *name, uint32_t *size);

#ifdef __cplusplus
}
#endif
#endif
