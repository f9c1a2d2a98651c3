#include "cooker_vulkan.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* ---- Formats ---- */

#define FORMAT(name, size) {#name, VK_FORMAT_##name, size}
#define CHANNELS(bits, kind)                                                              \
    FORMAT(R##bits##_##kind, bits / 8), FORMAT(R##bits##G##bits##_##kind, bits / 8 * 2),  \
        FORMAT(R##bits##G##bits##B##bits##_##kind, bits / 8 * 3),                         \
        FORMAT(R##bits##G##bits##B##bits##A##bits##_##kind, bits / 8 * 4)

VkFormat cooker_vk_format(const char *name, uint32_t *size)
{
    static const struct {
        const char *name;
        VkFormat format;
        uint32_t size;
    } formats[] = {CHANNELS(32, SFLOAT), CHANNELS(32, UINT),  CHANNELS(32, SINT),   CHANNELS(16, SFLOAT),
                   CHANNELS(16, UINT),   CHANNELS(16, SINT),  CHANNELS(16, UNORM),  CHANNELS(16, SNORM),
                   CHANNELS(8, UINT),    CHANNELS(8, SINT),   CHANNELS(8, UNORM),   CHANNELS(8, SNORM),
                   CHANNELS(64, UINT),   CHANNELS(64, SINT),  CHANNELS(64, SFLOAT), FORMAT(B10G11R11_UFLOAT_PACK32, 4),
                   FORMAT(A2B10G10R10_UNORM_PACK32, 4),       FORMAT(A2B10G10R10_UINT_PACK32, 4),
                   FORMAT(UNDEFINED, 0)};
    size_t at = 0;
    while (formats[at].size && (!name || strcmp(formats[at].name, name)))
        at++;
    if (size)
        *size = formats[at].size;
    return formats[at].format;
}

uint32_t cooker_vk_vertex_attributes(const CookerStageSet *stages, VkVertexInputAttributeDescription *attributes,
                                     uint32_t capacity, uint32_t *stride)
{
    const CookerStage *vertex = cooker_find_stage(stages, COOKER_STAGE_VERTEX);
    uint32_t count = vertex ? vertex->header.input_count : 0, size;
    *stride = 0;
    for (uint32_t at = 0; at < count; at++) {
        const CookerVarying *input = &vertex->header.inputs[at];
        VkVertexInputAttributeDescription attribute = {input->location, 0, cooker_vk_format(input->format, &size), 0};
        attribute.offset = *stride;
        *stride += (size + 3) / 4 * 4;
        if (at < capacity)
            attributes[at] = attribute;
    }
    return count;
}

/* ---- Layouts ---- */

uint32_t cooker_vk_set_count(const CookerStageSet *stages)
{
    uint32_t count = 0;
    for (uint32_t stage = 0; stage < stages->stage_count; stage++) {
        const CookerHeader *header = &stages->stages[stage].header;
        for (uint32_t at = 0; at < header->descriptor_count; at++) {
            uint32_t set = header->descriptors[at].set;
            count = set < count ? count : set + (set < UINT32_MAX);
        }
    }
    return count;
}

/* The stages that bind this descriptor's slot, or none unless `stage` is the first: so each slot counts once. */
static VkShaderStageFlags sharers(const CookerStageSet *stages, uint32_t stage, const CookerDescriptor *descriptor)
{
    VkShaderStageFlags flags = 0;
    for (uint32_t other = 0; other < stages->stage_count; other++) {
        const CookerHeader *header = &stages->stages[other].header;
        for (uint32_t at = 0; at < header->descriptor_count; at++) {
            const CookerDescriptor *theirs = &header->descriptors[at];
            if (theirs->set != descriptor->set || theirs->binding != descriptor->binding)
                continue;
            if (other < stage)
                return 0;
            flags |= (VkShaderStageFlags)stages->stages[other].kind;
        }
    }
    return flags;
}

uint32_t cooker_vk_set_bindings(const CookerStageSet *stages, uint32_t set, uint32_t unbounded,
                                VkDescriptorSetLayoutBinding *bindings, uint32_t capacity)
{
    uint32_t count = 0;
    for (uint32_t stage = 0; stage < stages->stage_count; stage++) {
        const CookerHeader *header = &stages->stages[stage].header;
        for (uint32_t at = 0; at < header->descriptor_count; at++) {
            const CookerDescriptor *each = &header->descriptors[at];
            VkDescriptorSetLayoutBinding binding = {each->binding, (VkDescriptorType)each->type,
                                                    each->count ? each->count : unbounded,
                                                    each->set == set ? sharers(stages, stage, each) : 0, NULL};
            if (binding.stageFlags && count++ < capacity)
                bindings[count - 1] = binding;
        }
    }
    return count;
}

uint32_t cooker_vk_pool_sizes(const CookerStageSet *stages, uint32_t unbounded, VkDescriptorPoolSize *sizes,
                              uint32_t capacity)
{
    VkDescriptorPoolSize totals[COOKER_VK_MAX_POOL_SIZES];
    uint32_t count = 0;
    for (uint32_t stage = 0; stage < stages->stage_count; stage++) {
        const CookerHeader *header = &stages->stages[stage].header;
        for (uint32_t at = 0; at < header->descriptor_count; at++) {
            const CookerDescriptor *each = &header->descriptors[at];
            VkDescriptorPoolSize none = {(VkDescriptorType)each->type, 0};
            uint32_t row = 0;
            while (row < count && totals[row].type != none.type)
                row++;
            if (row == count)
                totals[count++] = none;
            totals[row].descriptorCount += !sharers(stages, stage, each) ? 0 : each->count ? each->count : unbounded;
        }
    }
    for (uint32_t row = 0; row < count && row < capacity; row++)
        sizes[row] = totals[row];
    return count;
}

static VkResult create_sets(VkDevice device, const CookerStageSet *stages, uint32_t unbounded,
                            const VkAllocationCallbacks *allocator, CookerVkLayout *layout)
{
    VkDescriptorSetLayoutBinding bindings[COOKER_VK_MAX_BINDINGS];
    VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, 0, bindings};
    for (uint32_t count = cooker_vk_set_count(stages); layout->set_count < count; layout->set_count++) {
        info.bindingCount = cooker_vk_set_bindings(stages, layout->set_count, unbounded, bindings, COUNT(bindings));
        if (count > COOKER_VK_MAX_SETS || info.bindingCount > COUNT(bindings))
            return VK_ERROR_TOO_MANY_OBJECTS;
        VkResult result = vkCreateDescriptorSetLayout(device, &info, allocator, &layout->sets[layout->set_count]);
        if (result != VK_SUCCESS)
            return result;
    }
    return VK_SUCCESS;
}

VkResult cooker_vk_create_layout(VkDevice device, const CookerStageSet *stages, uint32_t unbounded,
                                 const VkAllocationCallbacks *allocator, CookerVkLayout *layout)
{
    VkPushConstantRange *range = &layout->push_constants;
    memset(layout, 0, sizeof *layout);
    for (uint32_t stage = 0; stage < stages->stage_count; stage++) {
        uint32_t size = stages->stages[stage].header.push_constants.size;
        range->stageFlags |= size ? (VkShaderStageFlags)stages->stages[stage].kind : 0;
        range->size = size > range->size ? size : range->size;
    }
    VkResult result = create_sets(device, stages, unbounded, allocator, layout);
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, layout->set_count,
                                       layout->sets, range->size != 0, range};
    if (result == VK_SUCCESS)
        result = vkCreatePipelineLayout(device, &info, allocator, &layout->pipeline);
    if (result != VK_SUCCESS) {
        layout->pipeline = VK_NULL_HANDLE;
        cooker_vk_destroy_layout(device, layout, allocator);
    }
    return result;
}

void cooker_vk_destroy_layout(VkDevice device, CookerVkLayout *layout, const VkAllocationCallbacks *allocator)
{
    vkDestroyPipelineLayout(device, layout->pipeline, allocator);
    for (uint32_t set = 0; set < layout->set_count; set++)
        vkDestroyDescriptorSetLayout(device, layout->sets[set], allocator);
    memset(layout, 0, sizeof *layout);
}

/* ---- Requirements ---- */

/* Where a feature can be enabled. One that became part of Vulkan has two rows: its version's and its extension's. */
typedef struct Feature {
    const char *name;
    VkStructureType structure;
    size_t offset;
} Feature;

#define IN(type, tag, name) {#name, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##tag, offsetof(VkPhysicalDevice##type, name)}
#define V10(name) {#name, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, offsetof(VkPhysicalDeviceFeatures, name)}
#define V11(type, tag, name) IN(Vulkan11Features, VULKAN_1_1_FEATURES, name), IN(type##Features, tag##_FEATURES, name)
#define V12(type, tag, name) IN(Vulkan12Features, VULKAN_1_2_FEATURES, name), IN(type##Features, tag##_FEATURES, name)
#define V13(type, tag, name) IN(Vulkan13Features, VULKAN_1_3_FEATURES, name), IN(type##Features, tag##_FEATURES, name)
#define INDEXING(name) V12(DescriptorIndexing, DESCRIPTOR_INDEXING, name)
#define OLD_ARRAY(kind) V10(shader##kind##ArrayDynamicIndexing), INDEXING(shader##kind##ArrayNonUniformIndexing)
#define NEW_ARRAY(kind) INDEXING(shader##kind##ArrayDynamicIndexing), INDEXING(shader##kind##ArrayNonUniformIndexing)

static const Feature features[] = {
    V10(geometryShader), V10(tessellationShader), V10(sampleRateShading), V10(dualSrcBlend), V10(multiViewport),
    V10(imageCubeArray), V10(vertexPipelineStoresAndAtomics), V10(fragmentStoresAndAtomics), V10(shaderFloat64),
    V10(shaderInt64), V10(shaderInt16), V10(shaderImageGatherExtended), V10(shaderClipDistance),
    V10(shaderCullDistance), V10(shaderTessellationAndGeometryPointSize), V10(shaderStorageImageExtendedFormats),
    V10(shaderStorageImageMultisample), V10(shaderStorageImageReadWithoutFormat), V10(shaderResourceMinLod),
    V10(shaderStorageImageWriteWithoutFormat), V10(shaderResourceResidency),
    OLD_ARRAY(UniformBuffer), OLD_ARRAY(SampledImage), OLD_ARRAY(StorageBuffer), OLD_ARRAY(StorageImage),
    NEW_ARRAY(InputAttachment), NEW_ARRAY(UniformTexelBuffer), NEW_ARRAY(StorageTexelBuffer),
    INDEXING(runtimeDescriptorArray),
    V11(16BitStorage, 16BIT_STORAGE, storageBuffer16BitAccess),
    V11(16BitStorage, 16BIT_STORAGE, uniformAndStorageBuffer16BitAccess),
    V11(16BitStorage, 16BIT_STORAGE, storagePushConstant16),
    V11(16BitStorage, 16BIT_STORAGE, storageInputOutput16),
    V11(Multiview, MULTIVIEW, multiview),
    V11(VariablePointers, VARIABLE_POINTERS, variablePointers),
    V11(VariablePointers, VARIABLE_POINTERS, variablePointersStorageBuffer),
    V11(ShaderDrawParameters, SHADER_DRAW_PARAMETERS, shaderDrawParameters),
    V12(8BitStorage, 8BIT_STORAGE, storageBuffer8BitAccess),
    V12(8BitStorage, 8BIT_STORAGE, uniformAndStorageBuffer8BitAccess),
    V12(8BitStorage, 8BIT_STORAGE, storagePushConstant8),
    V12(ShaderAtomicInt64, SHADER_ATOMIC_INT64, shaderBufferInt64Atomics),
    V12(ShaderFloat16Int8, SHADER_FLOAT16_INT8, shaderFloat16),
    V12(ShaderFloat16Int8, SHADER_FLOAT16_INT8, shaderInt8),
    V12(ScalarBlockLayout, SCALAR_BLOCK_LAYOUT, scalarBlockLayout),
    V12(BufferDeviceAddress, BUFFER_DEVICE_ADDRESS, bufferDeviceAddress),
    V12(VulkanMemoryModel, VULKAN_MEMORY_MODEL, vulkanMemoryModel),
    V12(VulkanMemoryModel, VULKAN_MEMORY_MODEL, vulkanMemoryModelDeviceScope),
    IN(Vulkan12Features, VULKAN_1_2_FEATURES, shaderOutputLayer),
    IN(Vulkan12Features, VULKAN_1_2_FEATURES, shaderOutputViewportIndex),
    V13(Maintenance4, MAINTENANCE_4, maintenance4),
    V13(ShaderIntegerDotProduct, SHADER_INTEGER_DOT_PRODUCT, shaderIntegerDotProduct),
    V13(SubgroupSizeControl, SUBGROUP_SIZE_CONTROL, subgroupSizeControl),
    V13(ShaderDemoteToHelperInvocation, SHADER_DEMOTE_TO_HELPER_INVOCATION, shaderDemoteToHelperInvocation),
    IN(MeshShaderFeaturesEXT, MESH_SHADER_FEATURES_EXT, meshShader),
    IN(MeshShaderFeaturesEXT, MESH_SHADER_FEATURES_EXT, taskShader),
    IN(RayTracingPipelineFeaturesKHR, RAY_TRACING_PIPELINE_FEATURES_KHR, rayTracingPipeline),
    IN(RayTracingPipelineFeaturesKHR, RAY_TRACING_PIPELINE_FEATURES_KHR, rayTraversalPrimitiveCulling),
    IN(RayQueryFeaturesKHR, RAY_QUERY_FEATURES_KHR, rayQuery),
    IN(AccelerationStructureFeaturesKHR, ACCELERATION_STRUCTURE_FEATURES_KHR, accelerationStructure),
    IN(TransformFeedbackFeaturesEXT, TRANSFORM_FEEDBACK_FEATURES_EXT, transformFeedback),
    IN(TransformFeedbackFeaturesEXT, TRANSFORM_FEEDBACK_FEATURES_EXT, geometryStreams),
    IN(ShaderClockFeaturesKHR, SHADER_CLOCK_FEATURES_KHR, shaderSubgroupClock),
    IN(ShaderAtomicFloatFeaturesEXT, SHADER_ATOMIC_FLOAT_FEATURES_EXT, shaderBufferFloat32AtomicAdd),
    IN(ShaderImageAtomicInt64FeaturesEXT, SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT, shaderImageInt64Atomics),
    IN(FragmentShadingRateFeaturesKHR, FRAGMENT_SHADING_RATE_FEATURES_KHR, pipelineFragmentShadingRate),
    IN(FragmentShaderBarycentricFeaturesKHR, FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR, fragmentShaderBarycentric),
    IN(FragmentShaderInterlockFeaturesEXT, FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT, fragmentShaderPixelInterlock),
    IN(FragmentShaderInterlockFeaturesEXT, FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT, fragmentShaderSampleInterlock)};

static const void *find_structure(const VkDeviceCreateInfo *enabled, VkStructureType type)
{
    const VkBaseInStructure *each = (const VkBaseInStructure *)enabled->pNext;
    while (each && each->sType != type)
        each = each->pNext;
    if (type == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)
        return each ? &((const VkPhysicalDeviceFeatures2 *)each)->features : enabled->pEnabledFeatures;
    return each;
}

static bool has_feature(const VkDeviceCreateInfo *enabled, const char *name)
{
    for (const Feature *row = features; row < features + COUNT(features); row++) {
        const char *structure = strcmp(row->name, name) ? NULL : (const char *)find_structure(enabled, row->structure);
        if (structure && *(const VkBool32 *)(structure + row->offset))
            return true;
    }
    return false;
}

static bool has_extension(const VkDeviceCreateInfo *enabled, uint32_t minor, const char *name)
{
    for (uint32_t at = 0; at < enabled->enabledExtensionCount; at++) {
        if (!strcmp(enabled->ppEnabledExtensionNames[at], name))
            return true;
    }
    return (minor >= 1 && !strcmp(name, "VK_KHR_relaxed_block_layout")) ||
           (minor >= 3 && !strcmp(name, "VK_KHR_shader_non_semantic_info")) ||
           (!strcmp(name, "VK_EXT_shader_viewport_index_layer") && has_feature(enabled, "shaderOutputLayer") &&
            has_feature(enabled, "shaderOutputViewportIndex"));
}

#define OPERATION(name) {"VK_SUBGROUP_FEATURE_" #name "_BIT", VK_SUBGROUP_FEATURE_##name##_BIT}

static bool has_operation(const VkPhysicalDeviceSubgroupProperties *subgroups, CookerStageKind stage, const char *name)
{
    static const struct {
        const char *name;
        VkSubgroupFeatureFlags flag;
    } operations[] = {OPERATION(BASIC),   OPERATION(VOTE),             OPERATION(ARITHMETIC), OPERATION(BALLOT),
                      OPERATION(SHUFFLE), OPERATION(SHUFFLE_RELATIVE), OPERATION(CLUSTERED),  OPERATION(QUAD)};
    for (size_t at = 0; at < COUNT(operations); at++) {
        if (!strcmp(operations[at].name, name))
            return subgroups->supportedOperations & operations[at].flag && subgroups->supportedStages & stage;
    }
    return false;
}

const char *cooker_vk_missing(const CookerStageSet *stages, VkPhysicalDevice device, const VkDeviceCreateInfo *enabled,
                              uint32_t api_version)
{
    VkPhysicalDeviceSubgroupProperties subgroups;
    VkPhysicalDeviceProperties2 all;
    VkPhysicalDeviceSubgroupSizeControlProperties sizes;
    memset(&subgroups, 0, sizeof subgroups);
    memset(&sizes, 0, sizeof sizes);
    sizes.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES;
    subgroups.pNext = has_feature(enabled, "subgroupSizeControl") ? &sizes : NULL;
    subgroups.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES;
    all.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
    all.pNext = &subgroups;
    vkGetPhysicalDeviceProperties(device, &all.properties);
    uint32_t version = api_version < all.properties.apiVersion ? api_version : all.properties.apiVersion;
    uint32_t minor = VK_API_VERSION_MINOR(version);
    if (minor >= 1)
        vkGetPhysicalDeviceProperties2(device, &all);

    for (const CookerStage *stage = stages->stages; stage < stages->stages + stages->stage_count; stage++) {
        const char *vulkan = stage->header.vulkan;
        if (strlen(vulkan) != 3 || (uint32_t)(vulkan[2] - '0') > minor)
            return vulkan;
        for (uint32_t at = 0; at < stage->header.feature_count; at++) {
            const char *name = stage->header.features[at];
            if (!has_feature(enabled, name) && !has_extension(enabled, minor, name) &&
                !has_operation(&subgroups, stage->kind, name))
                return name;
        }
        uint32_t wave = stage->header.wave_size;
        bool fits = wave >= sizes.minSubgroupSize && wave <= sizes.maxSubgroupSize;
        if (wave && !(fits && sizes.requiredSubgroupSizeStages & stage->kind))
            return "requiredSubgroupSize";
    }
    return cooker_vk_set_count(stages) > all.properties.limits.maxBoundDescriptorSets ? "maxBoundDescriptorSets" : NULL;
}
