// No set, binding, offset or vertex format is written down here. They all come from the headers of the stages.
#include "material.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace {

constexpr uint32_t unbounded = 0; // A bindless engine would give the length of its unbounded arrays here.

// Returns the resources that the stages use.
std::vector<CookerDescriptor> descriptors_of(const CookerStageSet *stages)
{
    std::vector<CookerDescriptor> descriptors;
    for (uint32_t n = 0; n < stages->stage_count; n++) {
        const CookerHeader &header = stages->stages[n].header;
        descriptors.insert(descriptors.end(), header.descriptors, header.descriptors + header.descriptor_count);
    }
    return descriptors;
}

void check_needs(const Gpu &gpu, const CookerStageSet *stages)
{
    if (const char *missing = cooker_vk_missing(stages, gpu.physical, &gpu.enabled, Gpu::api_version))
        throw std::runtime_error(std::string("the shader needs ") + missing + ", which the device was created without");
    const CookerStage *vertex = cooker_find_stage(stages, COOKER_STAGE_VERTEX);
    if (!vertex || vertex->header.vertex_stride != sizeof(Vertex))
        throw std::runtime_error("the shader's vertex differs from the struct Vertex in material.h");
    if (cooker_push_range(stages).size)
        throw std::runtime_error("the shader has push constants, but this program binds only cbuffers");
    for (const CookerDescriptor &descriptor : descriptors_of(stages)) {
        if (descriptor.type != COOKER_DESCRIPTOR_UNIFORM_BUFFER || descriptor.count != 1)
            throw std::runtime_error(std::string("this program binds only cbuffers, and not ") + descriptor.name);
    }
}

} // namespace

Material::Material(const Gpu &gpu, VkRenderPass pass, const CookerStageSet *stages, const Parameters &parameters)
    : gpu_(gpu)
{
    check_needs(gpu, stages);
    check(cooker_vk_create_layout(gpu.device, stages, unbounded, nullptr, &layout_));
    create_pipeline(pass, stages);
    allocate_sets(stages);
    for (const CookerDescriptor &cbuffer : descriptors_of(stages))
        fill_cbuffer(cbuffer, parameters);
}

Material::~Material()
{
    vkDestroyDescriptorPool(gpu_.device, pool_, nullptr);
    vkDestroyPipeline(gpu_.device, pipeline_, nullptr);
    cooker_vk_destroy_layout(gpu_.device, &layout_, nullptr);
}

void Material::bind(VkCommandBuffer commands) const
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
    if (!sets_.empty()) {
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout_.pipeline, 0, layout_.set_count,
                                sets_.data(), 0, nullptr);
    }
}

void Material::allocate_sets(const CookerStageSet *stages)
{
    if (layout_.set_count == 0)
        return;
    VkDescriptorPoolSize sizes[COOKER_VK_MAX_POOL_SIZES];
    VkDescriptorPoolCreateInfo pool{};
    pool.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO;
    pool.flags = cooker_vk_pool_flags(stages);
    pool.maxSets = layout_.set_count;
    pool.poolSizeCount = cooker_vk_pool_sizes(stages, unbounded, sizes, COOKER_VK_MAX_POOL_SIZES);
    pool.pPoolSizes = sizes;
    check(vkCreateDescriptorPool(gpu_.device, &pool, nullptr, &pool_));

    sets_.resize(layout_.set_count);
    for (uint32_t n = 0; n < layout_.set_count; n++)
        check(cooker_vk_allocate_set(gpu_.device, pool_, stages, n, layout_.sets[n], unbounded, &sets_[n]));
}

void Material::fill_cbuffer(const CookerDescriptor &cbuffer, const Parameters &parameters)
{
    Buffer &buffer = cbuffers_.emplace_back(gpu_, cbuffer.size, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    for (uint32_t n = 0; n < cbuffer.member_count; n++) {
        const CookerMember &member = cbuffer.members[n];
        if (parameters.count(member.name)) {
            const std::vector<float> &value = parameters.at(member.name);
            size_t size = std::min<size_t>(member.size, value.size() * sizeof(float));
            std::memcpy(buffer.bytes + member.offset, value.data(), size);
        }
    }

    VkDescriptorBufferInfo whole_buffer{buffer.handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write{};
    write.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
    write.dstSet = sets_[cbuffer.set];
    write.dstBinding = cbuffer.binding;
    write.descriptorCount = 1;
    write.descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    write.pBufferInfo = &whole_buffer;
    vkUpdateDescriptorSets(gpu_.device, 1, &write, 0, nullptr);
}

void Material::create_pipeline(VkRenderPass pass, const CookerStageSet *stages)
{
    std::vector<VkPipelineShaderStageCreateInfo> stage_infos(stages->stage_count);
    std::vector<CookerVkSpecialization> constants(stages->stage_count);
    for (uint32_t n = 0; n < stages->stage_count; n++) {
        const CookerStage &stage = stages->stages[n];
        VkShaderModuleCreateInfo code{};
        code.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO;
        code.codeSize = stage.spirv_size;
        code.pCode = stage.spirv;
        check(vkCreateShaderModule(gpu_.device, &code, nullptr, &stage_infos[n].module));
        stage_infos[n].sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
        stage_infos[n].stage = static_cast<VkShaderStageFlagBits>(stage.kind);
        stage_infos[n].pName = stage.header.entry_point;
        stage_infos[n].pSpecializationInfo = cooker_vk_specialize(&stage, &constants[n]);
    }

    VkVertexInputAttributeDescription attributes[16];
    VkVertexInputBindingDescription vertex_buffer{0, 0, VK_VERTEX_INPUT_RATE_VERTEX};
    VkPipelineVertexInputStateCreateInfo input{};
    input.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO;
    input.vertexAttributeDescriptionCount = cooker_vk_vertex_attributes(stages, attributes, 16, &vertex_buffer.stride);
    input.pVertexAttributeDescriptions = attributes;
    input.vertexBindingDescriptionCount = 1;
    input.pVertexBindingDescriptions = &vertex_buffer;

    // The rest is render state, which the engine chooses.
    VkPipelineInputAssemblyStateCreateInfo assembly{};
    assembly.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO;
    assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
    VkPipelineViewportStateCreateInfo viewport{};
    viewport.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO;
    viewport.viewportCount = 1;
    viewport.scissorCount = 1;
    VkPipelineRasterizationStateCreateInfo raster{};
    raster.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO;
    raster.lineWidth = 1;
    VkPipelineMultisampleStateCreateInfo multisample{};
    multisample.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO;
    multisample.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT;
    VkPipelineColorBlendAttachmentState opaque{};
    opaque.colorWriteMask =
        VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT;
    VkPipelineColorBlendStateCreateInfo blend{};
    blend.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO;
    blend.attachmentCount = 1;
    blend.pAttachments = &opaque;
    VkDynamicState dynamic_states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    VkPipelineDynamicStateCreateInfo dynamic{};
    dynamic.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO;
    dynamic.dynamicStateCount = 2;
    dynamic.pDynamicStates = dynamic_states;

    VkGraphicsPipelineCreateInfo info{};
    info.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
    info.stageCount = stages->stage_count;
    info.pStages = stage_infos.data();
    info.pVertexInputState = &input;
    info.pInputAssemblyState = &assembly;
    info.pViewportState = &viewport;
    info.pRasterizationState = &raster;
    info.pMultisampleState = &multisample;
    info.pColorBlendState = &blend;
    info.pDynamicState = &dynamic;
    info.layout = layout_.pipeline;
    info.renderPass = pass;
    VkResult result = vkCreateGraphicsPipelines(gpu_.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline_);
    for (const VkPipelineShaderStageCreateInfo &stage : stage_infos)
        vkDestroyShaderModule(gpu_.device, stage.module, nullptr);
    check(result);
}
