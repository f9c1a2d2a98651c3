/* Vulkan objects from the headers of a stage-set. It needs Vulkan's 1.3.226 headers or later, and a 1.1 instance.
 *
 * A function that fills an array returns how many entries there are, and writes at most `capacity` of them.
 * `unbounded` is the length that an unbounded array of descriptors gets.
 */
#ifndef COOKER_VULKAN_H
#define COOKER_VULKAN_H

#include "cooker.h"

#ifdef COOKER_VULKAN_HEADER /* such as "volk.h" */
#include COOKER_VULKAN_HEADER
#else
#include <vulkan/vulkan.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define COOKER_VK_MAX_SETS 32
#define COOKER_VK_MAX_BINDINGS 1024 /* in a set, for cooker_vk_create_layout */
#define COOKER_VK_MAX_POOL_SIZES 12
#define COOKER_VK_MAX_SAMPLERS 64

/* The immutable samplers of layouts, which must outlive those. Start with a count of 0. */
typedef struct CookerVkSamplers {
    uint32_t count;
    VkSampler samplers[COOKER_VK_MAX_SAMPLERS];
} CookerVkSamplers;

typedef struct CookerVkLayout {
    VkPipelineLayout pipeline;
    uint32_t set_count;
    VkDescriptorSetLayout sets[COOKER_VK_MAX_SETS]; /* a set that no stage uses is empty */
    VkPushConstantRange push_constants;             /* one range for all stages; its size may be 0 */
    CookerVkSamplers samplers;
} CookerVkLayout;

/* The first thing that the stage-set needs and the device lacks, or NULL: a feature, an extension, a Vulkan version
 * such as "1.2", a property, a limit, or "requiredSubgroupSize" for a wave size. `enabled` is what you created the
 * device with, and `api_version` is from your VkApplicationInfo. */
const char *cooker_vk_missing(const CookerStageSet *stages, VkPhysicalDevice device, const VkDeviceCreateInfo *enabled,
                              uint32_t api_version);

VkResult cooker_vk_create_layout(VkDevice device, const CookerStageSet *stages, uint32_t unbounded,
                                 const VkAllocationCallbacks *allocator, CookerVkLayout *layout);
void cooker_vk_destroy_layout(VkDevice device, CookerVkLayout *layout, const VkAllocationCallbacks *allocator);

/* One set's layout, with its binding flags, mutable types and immutable samplers. Keep it by cooker_set_digest. */
VkResult cooker_vk_create_set_layout(VkDevice device, const CookerStageSet *stages, uint32_t set, uint32_t unbounded,
                                     const VkAllocationCallbacks *allocator, CookerVkSamplers *samplers,
                                     VkDescriptorSetLayout *layout);
void cooker_vk_destroy_samplers(VkDevice device, CookerVkSamplers *samplers, const VkAllocationCallbacks *allocator);

/* An unbounded array with a variable count gets `unbounded` descriptors, which may be fewer than its layout has. */
VkResult cooker_vk_allocate_set(VkDevice device, VkDescriptorPool pool, const CookerStageSet *stages, uint32_t set,
                                VkDescriptorSetLayout layout, uint32_t unbounded, VkDescriptorSet *allocated);

/* For layouts of your own. cooker_next_binding has what these leave out: flags, mutable types and samplers. */
VkShaderStageFlags cooker_vk_stage_flags(uint32_t stages);
uint32_t cooker_vk_set_count(const CookerStageSet *stages);
uint32_t cooker_vk_set_bindings(const CookerStageSet *stages, uint32_t set, uint32_t unbounded,
                                VkDescriptorSetLayoutBinding *bindings, uint32_t capacity);

/* What one allocation of all its sets takes. */
VkDescriptorPoolCreateFlags cooker_vk_pool_flags(const CookerStageSet *stages);
uint32_t cooker_vk_pool_sizes(const CookerStageSet *stages, uint32_t unbounded, VkDescriptorPoolSize *sizes,
                              uint32_t capacity);

/* Entry n is for input n of the vertex stage, except that components which share a location share an entry.
 * The formats, the offsets and `stride` are those of the whole declared vertex, interleaved in binding 0. So one buffer
 * serves every permutation that declares that vertex. For another layout, match the semantics and change the offsets. */
uint32_t cooker_vk_vertex_attributes(const CookerStageSet *stages, VkVertexInputAttributeDescription *attributes,
                                     uint32_t capacity, uint32_t *stride);

typedef struct CookerVkSpecialization {
    VkSpecializationInfo info;
    VkSpecializationMapEntry entries[COOKER_MAX_CONSTANTS];
} CookerVkSpecialization;

/* For pSpecializationInfo: NULL if the stage has no constants. It points into `room` and into the stage-set. */
const VkSpecializationInfo *cooker_vk_specialize(const CookerStage *stage, CookerVkSpecialization *room);

/* VK_FORMAT_UNDEFINED for NULL. `size`, if not NULL, gets the bytes of one texel. */
VkFormat cooker_vk_format(const char *name, uint32_t *size);

#ifdef __cplusplus
}
#endif
#endif
