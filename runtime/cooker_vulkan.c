#include "cooker_vulkan.h"

#include <string.h>

#include "cooker_vulkan_registry.h"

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

static uint32_t round_up(uint32_t size, uint32_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* Packs the stage's inputs into a vertex. This is for a header from an earlier release, which lists only the inputs
 * that the stage reads. */
static uint32_t pack_inputs(const CookerHeader *header, VkVertexInputAttributeDescription *attributes,
                            uint32_t capacity, uint32_t *stride)
{
    uint32_t size, widest = 4;
    for (uint32_t at = 0; at < header->input_count; at++) {
        const CookerVarying *input = &header->inputs[at];
        VkVertexInputAttributeDescription attribute = {input->location, 0, cooker_vk_format(input->format, &size), 0};
        uint32_t alignment = input->format && !strncmp(input->format, "R64", 3) ? 8 : 4;
        widest = alignment > widest ? alignment : widest;
        attribute.offset = round_up(*stride, alignment);
        *stride = attribute.offset + size;
        if (at < capacity)
            attributes[at] = attribute;
    }
    *stride = round_up(*stride, widest);
    return header->input_count;
}

static const CookerVertexAttribute *attribute_at(const CookerHeader *header, uint32_t location)
{
    for (uint32_t at = 0; at < header->vertex_attribute_count; at++) {
        if (header->vertex_attributes[at].location == location)
            return &header->vertex_attributes[at];
    }
    return NULL;
}

uint32_t cooker_vk_vertex_attributes(const CookerStageSet *stages, VkVertexInputAttributeDescription *attributes,
                                     uint32_t capacity, uint32_t *stride)
{
    const CookerStage *vertex = cooker_find_stage(stages, COOKER_STAGE_VERTEX);
    *stride = 0;
    if (!vertex)
        return 0;
    const CookerHeader *header = &vertex->header;
    if (!header->vertex_attribute_count)
        return pack_inputs(header, attributes, capacity, stride);
    uint32_t count = 0;
    for (uint32_t at = 0; at < header->input_count; at++) {
        uint32_t location = header->inputs[at].location;
        const CookerVertexAttribute *declared = attribute_at(header, location);
        if (!declared || (at && header->inputs[at - 1].location == location))
            continue;
        VkVertexInputAttributeDescription attribute = {location, 0, cooker_vk_format(declared->format, NULL),
                                                       declared->offset};
        if (count < capacity)
            attributes[count] = attribute;
        count++;
    }
    *stride = header->vertex_stride;
    return count;
}

/* ---- Layouts ---- */

#ifndef VK_EXT_mutable_descriptor_type
#define VkMutableDescriptorTypeListEXT VkMutableDescriptorTypeListVALVE
#define VkMutableDescriptorTypeCreateInfoEXT VkMutableDescriptorTypeCreateInfoVALVE
#define VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT \
    VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_VALVE
#endif

VkShaderStageFlags cooker_vk_stage_flags(uint32_t stages)
{
    return stages == COOKER_ALL_STAGES ? (VkShaderStageFlags)VK_SHADER_STAGE_ALL : stages;
}

uint32_t cooker_vk_set_count(const CookerStageSet *stages)
{
    return cooker_set_count(stages);
}

#define FOR_EACH_BINDING(each, stages, n) \
    for (uint64_t cursor = (uint64_t)(n) << 32; cooker_next_binding(stages, &cursor, &each) && each.set == (n);)

static VkDescriptorSetLayoutBinding to_vulkan(const CookerBinding *each, uint32_t unbounded)
{
    VkDescriptorSetLayoutBinding binding = {each->binding, (VkDescriptorType)each->type,
                                            each->count ? each->count : unbounded,
                                            cooker_vk_stage_flags(each->stages), NULL};
    return binding;
}

uint32_t cooker_vk_set_bindings(const CookerStageSet *stages, uint32_t set, uint32_t unbounded,
                                VkDescriptorSetLayoutBinding *bindings, uint32_t capacity)
{
    uint32_t count = 0;
    CookerBinding each;
    FOR_EACH_BINDING(each, stages, set) {
        if (count++ < capacity)
            bindings[count - 1] = to_vulkan(&each, unbounded);
    }
    return count;
}

uint32_t cooker_vk_pool_sizes(const CookerStageSet *stages, uint32_t unbounded, VkDescriptorPoolSize *sizes,
                              uint32_t capacity)
{
    VkDescriptorPoolSize totals[COOKER_VK_MAX_POOL_SIZES];
    uint32_t count = 0;
    CookerBinding each;
    for (uint64_t cursor = 0; cooker_next_binding(stages, &cursor, &each);) {
        VkDescriptorPoolSize none = {(VkDescriptorType)each.type, 0};
        uint32_t row = 0;
        while (row < count && totals[row].type != none.type)
            row++;
        if (row == count)
            totals[count++] = none;
        totals[row].descriptorCount += each.count ? each.count : unbounded;
    }
    for (uint32_t row = 0; row < count && row < capacity; row++)
        sizes[row] = totals[row];
    return count;
}

VkDescriptorPoolCreateFlags cooker_vk_pool_flags(const CookerStageSet *stages)
{
    CookerBinding each;
    for (uint64_t cursor = 0; cooker_next_binding(stages, &cursor, &each);) {
        if (each.flags & COOKER_UPDATE_AFTER_BIND)
            return VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT;
    }
    return 0;
}

static VkResult add_sampler(VkDevice device, const CookerSampler *given, const VkAllocationCallbacks *allocator,
                            CookerVkSamplers *samplers)
{
    VkSamplerReductionModeCreateInfo reduction = {VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO, NULL,
                                                  (VkSamplerReductionMode)given->reduction};
    VkSamplerCreateInfo info = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, given->reduction ? &reduction : NULL, 0,
                                (VkFilter)given->mag_filter, (VkFilter)given->min_filter,
                                (VkSamplerMipmapMode)given->mipmap_mode,
                                (VkSamplerAddressMode)given->address_modes[0],
                                (VkSamplerAddressMode)given->address_modes[1],
                                (VkSamplerAddressMode)given->address_modes[2],
                                given->mip_lod_bias, given->max_anisotropy > 0, given->max_anisotropy,
                                given->compares, (VkCompareOp)given->compare_op, given->min_lod, given->max_lod,
                                (VkBorderColor)given->border_color, VK_FALSE};
    if (samplers->count == COOKER_VK_MAX_SAMPLERS)
        return VK_ERROR_TOO_MANY_OBJECTS;
    VkResult result = vkCreateSampler(device, &info, allocator, &samplers->samplers[samplers->count]);
    samplers->count += result == VK_SUCCESS;
    return result;
}

VkResult cooker_vk_create_set_layout(VkDevice device, const CookerStageSet *stages, uint32_t set, uint32_t unbounded,
                                     const VkAllocationCallbacks *allocator, CookerVkSamplers *samplers,
                                     VkDescriptorSetLayout *layout)
{
    VkDescriptorSetLayoutBinding bindings[COOKER_VK_MAX_BINDINGS];
    VkDescriptorBindingFlags flags[COOKER_VK_MAX_BINDINGS], any_flags = 0;
    VkMutableDescriptorTypeListEXT types[COOKER_VK_MAX_BINDINGS];
    uint32_t count = 0, any_types = 0;
    CookerBinding each;
    FOR_EACH_BINDING(each, stages, set) {
        VkMutableDescriptorTypeListEXT list = {each.mutable_type_count, (const VkDescriptorType *)each.mutable_types};
        VkResult result = each.sampler ? add_sampler(device, each.sampler, allocator, samplers) : VK_SUCCESS;
        if (result != VK_SUCCESS || count == COOKER_VK_MAX_BINDINGS)
            return result != VK_SUCCESS ? result : VK_ERROR_TOO_MANY_OBJECTS;
        bindings[count] = to_vulkan(&each, unbounded);
        bindings[count].pImmutableSamplers = each.sampler ? &samplers->samplers[samplers->count - 1] : NULL;
        any_flags |= flags[count] = each.flags;
        any_types |= (types[count++] = list).descriptorTypeCount;
    }
    VkMutableDescriptorTypeCreateInfoEXT with_types = {VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT, NULL,
                                                       count, types};
    VkDescriptorSetLayoutBindingFlagsCreateInfo with_flags = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, any_types ? &with_types : NULL, count,
        flags};
    VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            any_flags ? &with_flags : with_flags.pNext, 0, count, bindings};
    if (any_flags & COOKER_UPDATE_AFTER_BIND)
        info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
    return vkCreateDescriptorSetLayout(device, &info, allocator, layout);
}

void cooker_vk_destroy_samplers(VkDevice device, CookerVkSamplers *samplers, const VkAllocationCallbacks *allocator)
{
    while (samplers->count)
        vkDestroySampler(device, samplers->samplers[--samplers->count], allocator);
}

VkResult cooker_vk_allocate_set(VkDevice device, VkDescriptorPool pool, const CookerStageSet *stages, uint32_t set,
                                VkDescriptorSetLayout layout, uint32_t unbounded, VkDescriptorSet *allocated)
{
    VkDescriptorSetVariableDescriptorCountAllocateInfo variable = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, NULL, 1, &unbounded};
    VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, pool, 1, &layout};
    CookerBinding each;
    FOR_EACH_BINDING(each, stages, set) {
        if (each.flags & COOKER_VARIABLE_COUNT)
            info.pNext = &variable, unbounded = each.count ? each.count : unbounded;
    }
    return vkAllocateDescriptorSets(device, &info, allocated);
}

VkResult cooker_vk_create_layout(VkDevice device, const CookerStageSet *stages, uint32_t unbounded,
                                 const VkAllocationCallbacks *allocator, CookerVkLayout *layout)
{
    CookerPushRange pushed = cooker_push_range(stages);
    VkPushConstantRange range = {cooker_vk_stage_flags(pushed.stages), 0, pushed.size};
    uint32_t count = cooker_set_count(stages);
    VkResult result = count > COOKER_VK_MAX_SETS ? VK_ERROR_TOO_MANY_OBJECTS : VK_SUCCESS;
    memset(layout, 0, sizeof *layout);
    layout->push_constants = range;
    while (result == VK_SUCCESS && layout->set_count < count) {
        result = cooker_vk_create_set_layout(device, stages, layout->set_count, unbounded, allocator, &layout->samplers,
                                             &layout->sets[layout->set_count]);
        layout->set_count += result == VK_SUCCESS;
    }
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, layout->set_count,
                                       layout->sets, range.size != 0, &range};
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
    cooker_vk_destroy_samplers(device, &layout->samplers, allocator);
    memset(layout, 0, sizeof *layout);
}

/* ---- Specialization ---- */

const VkSpecializationInfo *cooker_vk_specialize(const CookerStage *stage, CookerVkSpecialization *room)
{
    uint32_t count = stage->constant_count;
    for (uint32_t at = 0; at < count; at++) {
        room->entries[at].constantID = stage->constants[at].id;
        room->entries[at].offset = (uint32_t)(at * sizeof(CookerConstant) + offsetof(CookerConstant, bits));
        room->entries[at].size = sizeof stage->constants[at].bits;
    }
    VkSpecializationInfo info = {count, room->entries, count * sizeof(CookerConstant), stage->constants};
    room->info = info;
    return count ? &room->info : NULL;
}

/* ---- Requirements ---- */

typedef struct Device {
    const VkDeviceCreateInfo *enabled;
    uint32_t minor; /* This is the minor number of the Vulkan version in use. */
    VkPhysicalDeviceProperties2 properties;
    VkPhysicalDeviceSubgroupProperties subgroups;
    VkPhysicalDeviceSubgroupSizeControlProperties sizes;
    VkPhysicalDeviceFloatControlsProperties floats;
    struct { /* This is VkPhysicalDeviceComputeShaderDerivativesPropertiesKHR, which older headers lack. */
        VkStructureType sType;
        void *pNext;
        VkBool32 meshAndTaskShaderDerivatives;
    } derivatives;
} Device;

enum { COMPUTE_SHADER_DERIVATIVES_PROPERTIES = 1000511000 };

static const VkBool32 *find_booleans(const VkDeviceCreateInfo *enabled, uint32_t structure)
{
    const VkBaseInStructure *each = (const VkBaseInStructure *)enabled->pNext;
    while (each && (uint32_t)each->sType != structure)
        each = each->pNext;
    if (!each && structure == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)
        return (const VkBool32 *)enabled->pEnabledFeatures;
    return each ? (const VkBool32 *)(each + 1) : NULL;
}

static bool has_feature(const Device *device, const char *name)
{
    for (const struct Feature *row = features; row < features + COUNT(features); row++) {
        const VkBool32 *booleans = strcmp(row->name, name) ? NULL : find_booleans(device->enabled, row->structure);
        if (booleans && booleans[row->at])
            return true;
    }
    return false;
}

static bool has_extension(const Device *device, const char *name)
{
    for (uint32_t at = 0; at < device->enabled->enabledExtensionCount; at++) {
        if (!strcmp(device->enabled->ppEnabledExtensionNames[at], name))
            return true;
    }
    return (device->minor >= 1 && !strcmp(name, "VK_KHR_relaxed_block_layout")) ||
           (!strcmp(name, "VK_EXT_shader_viewport_index_layer") && has_feature(device, "shaderOutputLayer") &&
            has_feature(device, "shaderOutputViewportIndex"));
}

static bool has_version(const Device *device, const char *name)
{
    return strlen(name) == 3 && !strncmp(name, "1.", 2) && (uint32_t)(name[2] - '0') <= device->minor;
}

#define OPERATION(name) {"VK_SUBGROUP_FEATURE_" #name "_BIT", operations & VK_SUBGROUP_FEATURE_##name##_BIT}
#define FLOATS(mode, bits) {"shader" #mode "Float" #bits, device->floats.shader##mode##Float##bits}
#define MODE(mode) FLOATS(mode, 16), FLOATS(mode, 32), FLOATS(mode, 64)

static bool has_property(const Device *device, CookerStageKind stage, const char *name)
{
    VkFlags operations = device->subgroups.supportedStages & stage ? device->subgroups.supportedOperations : 0;
    if (!device->subgroups.quadOperationsInAllStages && stage != COOKER_STAGE_PIXEL && stage != COOKER_STAGE_COMPUTE)
        operations &= ~(VkFlags)VK_SUBGROUP_FEATURE_QUAD_BIT;
    const struct {
        const char *name;
        uint32_t holds;
    } rows[] = {OPERATION(BASIC), OPERATION(VOTE), OPERATION(ARITHMETIC), OPERATION(BALLOT), OPERATION(SHUFFLE),
                OPERATION(SHUFFLE_RELATIVE), OPERATION(CLUSTERED), OPERATION(QUAD), MODE(DenormPreserve),
                MODE(DenormFlushToZero), MODE(SignedZeroInfNanPreserve), MODE(RoundingModeRTE), MODE(RoundingModeRTZ),
                {"meshAndTaskShaderDerivatives", device->derivatives.meshAndTaskShaderDerivatives},
                {"shaderStorageImageExtendedFormats", 1}}; /* Older bundles name this, though no module needs it. */
    for (size_t at = 0; at < COUNT(rows); at++) {
        if (!strcmp(rows[at].name, name))
            return rows[at].holds != 0;
    }
    return false;
}

static bool has(const Device *device, CookerStageKind stage, const char *name)
{
    return has_feature(device, name) || has_extension(device, name) || has_version(device, name) ||
           has_property(device, stage, name);
}

static bool meets(const Device *device, CookerStageKind stage, const char *need)
{
    for (const struct Pair *row = substitutes; row < substitutes + COUNT(substitutes); row++) {
        if (!strcmp(row->name, need) && has(device, stage, row->other))
            return true;
    }
    return has(device, stage, need);
}

static uint32_t locations(const CookerVarying *sorted, uint32_t count)
{
    return count ? sorted[count - 1].location + 1 : 0;
}

#define LIMIT(name, need) \
    if ((need) > limits->name) \
        return #name

/* Returns the name of the first limit that the stage exceeds, or NULL. The counts of descriptors are left out, since
 * their limits depend on the flags of the engine's layouts. */
static const char *past_limit(const VkPhysicalDeviceLimits *limits, const CookerStage *stage)
{
    const CookerHeader *header = &stage->header;
    const uint32_t *threads = header->workgroup_size;
    LIMIT(maxTessellationPatchSize, header->patch_control_points);
    for (uint32_t at = 0; at < header->descriptor_count; at++) {
        const CookerDescriptor *each = &header->descriptors[at];
        LIMIT(maxUniformBufferRange, each->kind == COOKER_KIND_CBUFFER ? each->size : 0);
    }
    if (stage->kind == COOKER_STAGE_VERTEX) {
        LIMIT(maxVertexInputAttributes, locations(header->inputs, header->input_count));
        LIMIT(maxVertexOutputComponents, 4ull * locations(header->outputs, header->output_count));
    } else if (stage->kind == COOKER_STAGE_GEOMETRY) {
        LIMIT(maxGeometryOutputVertices, header->output_vertices);
    } else if (stage->kind == COOKER_STAGE_PIXEL) {
        LIMIT(maxFragmentInputComponents, 4ull * locations(header->inputs, header->input_count));
        LIMIT(maxColorAttachments, locations(header->outputs, header->output_count));
    } else if (stage->kind == COOKER_STAGE_COMPUTE) {
        LIMIT(maxComputeSharedMemorySize, header->shared_memory);
        LIMIT(maxComputeWorkGroupInvocations, (uint64_t)threads[0] * threads[1] * threads[2]);
        for (int axis = 0; axis < 3; axis++) {
            if (threads[axis] > limits->maxComputeWorkGroupSize[axis])
                return "maxComputeWorkGroupSize";
        }
    }
    return NULL;
}

static void describe(Device *device, VkPhysicalDevice physical, const VkDeviceCreateInfo *enabled, uint32_t api_version)
{
    VkPhysicalDeviceProperties *basic = &device->properties.properties;
    memset(device, 0, sizeof *device);
    vkGetPhysicalDeviceProperties(physical, basic);
    device->enabled = enabled;
    device->minor = VK_API_VERSION_MINOR(api_version < basic->apiVersion ? api_version : basic->apiVersion);
    device->properties.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
    device->subgroups.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES;
    device->sizes.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES;
    device->floats.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES;
    device->derivatives.sType = (VkStructureType)COMPUTE_SHADER_DERIVATIVES_PROPERTIES;
    device->properties.pNext = &device->subgroups;
    void **last = &device->subgroups.pNext;
    if (has_feature(device, "subgroupSizeControl"))
        *last = &device->sizes, last = &device->sizes.pNext;
    if (has_extension(device, "VK_KHR_compute_shader_derivatives"))
        *last = &device->derivatives, last = &device->derivatives.pNext;
    if (device->minor >= 2 || has_extension(device, "VK_KHR_shader_float_controls"))
        *last = &device->floats;
    if (device->minor >= 1)
        vkGetPhysicalDeviceProperties2(physical, &device->properties);
}

const char *cooker_vk_missing(const CookerStageSet *stages, VkPhysicalDevice physical,
                              const VkDeviceCreateInfo *enabled, uint32_t api_version)
{
    Device device;
    describe(&device, physical, enabled, api_version);
    const VkPhysicalDeviceLimits *limits = &device.properties.properties.limits;
    for (const CookerStage *stage = stages->stages; stage < stages->stages + stages->stage_count; stage++) {
        if (!has_version(&device, stage->header.vulkan))
            return stage->header.vulkan;
        for (uint32_t at = 0; at < stage->header.feature_count; at++) {
            if (!meets(&device, stage->kind, stage->header.features[at]))
                return stage->header.features[at];
        }
        for (uint32_t at = 0; stage->stored && at < stage->stored->feature_count; at++) {
            if (!meets(&device, stage->kind, stage->stored->features[at]))
                return stage->stored->features[at];
        }
        uint32_t wave = stage->header.wave_size;
        bool fits = wave >= device.sizes.minSubgroupSize && wave <= device.sizes.maxSubgroupSize;
        if (wave && !(fits && device.sizes.requiredSubgroupSizeStages & stage->kind))
            return "requiredSubgroupSize";
        const char *limit = past_limit(limits, stage);
        if (limit)
            return limit;
    }
    CookerBinding binding;
    for (uint64_t cursor = 0; cooker_next_binding(stages, &cursor, &binding);) {
        float bias = binding.sampler ? binding.sampler->mip_lod_bias : 0;
        LIMIT(maxSamplerLodBias, bias < 0 ? -bias : bias);
    }
    LIMIT(maxPushConstantsSize, cooker_push_range(stages).size);
    LIMIT(maxBoundDescriptorSets, cooker_set_count(stages));
    return NULL;
}
