#include <stdlib.h>
#include <string.h>

#include "gpu.h"
#include "stand_in.h"
#include "support.h"

enum { MAX_STAGES = COOKER_MAX_STAGES + 2, MAX_INPUTS = 8, MAX_ATTRIBUTES = 64, ALL_CHANNELS = 0xF };

typedef struct Modules {
    VkDevice device;
    VkResult result;
    VkShaderStageFlags kinds;
    uint32_t count;
    VkPipelineShaderStageCreateInfo stages[MAX_STAGES];
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo waves[MAX_STAGES];
    CookerVkSpecialization constants[MAX_STAGES];
} Modules;

static void add_module(Modules *modules, CookerStageKind kind, const char *entry, const uint32_t *code, size_t size)
{
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, size, code};
    VkShaderModule module;
    if (modules->result || (modules->result = vkCreateShaderModule(modules->device, &info, NULL, &module)))
        return;
    modules->kinds |= (VkShaderStageFlags)kind;
    modules->stages[modules->count++] = (VkPipelineShaderStageCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0, (VkShaderStageFlagBits)kind, module, entry, NULL};
}

static void add_stage(Modules *modules, const CookerStage *stage)
{
    uint32_t at = modules->count;
    add_module(modules, stage->kind, stage->header.entry_point, stage->spirv, stage->spirv_size);
    modules->waves[at].sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO;
    modules->waves[at].requiredSubgroupSize = stage->header.wave_size;
    modules->stages[at].pNext = stage->header.wave_size ? &modules->waves[at] : NULL;
    modules->stages[at].pSpecializationInfo = cooker_vk_specialize(stage, &modules->constants[at]);
}

static void add_stand_in(Modules *modules, CookerStageKind kind, const CookerHeader *next)
{
    uint32_t words[STAND_IN_WORDS];
    if (!(modules->kinds & (VkShaderStageFlags)kind))
        add_module(modules, kind, "main", words, write_stand_in(kind, next, words));
}

static void add_stand_ins(Modules *modules, const CookerStageSet *set)
{
    const CookerStage *first = &set->stages[0], *domain = cooker_find_stage(set, COOKER_STAGE_DOMAIN);
    if (first->kind >= COOKER_STAGE_RAYGEN)
        add_stand_in(modules, COOKER_STAGE_RAYGEN, NULL);
    else if (first->kind >= COOKER_STAGE_AMPLIFICATION)
        add_stand_in(modules, COOKER_STAGE_MESH, NULL);
    else if (first->kind != COOKER_STAGE_COMPUTE)
        add_stand_in(modules, COOKER_STAGE_VERTEX, first == domain ? NULL : &first->header);
    if (first->kind == COOKER_STAGE_MESH && first->header.payload_size)
        add_stand_in(modules, COOKER_STAGE_AMPLIFICATION, &first->header);
    if (domain)
        add_stand_in(modules, COOKER_STAGE_HULL, &domain->header);
    if (modules->kinds & COOKER_STAGE_HULL)
        add_stand_in(modules, COOKER_STAGE_DOMAIN, NULL);
}

static VkFormat attachment_format(bool is_signed, bool is_unsigned)
{
    return is_signed     ? VK_FORMAT_R32G32B32A32_SINT
           : is_unsigned ? VK_FORMAT_R32G32B32A32_UINT
                         : VK_FORMAT_R32G32B32A32_SFLOAT;
}

static void choose_targets(const CookerHeader *pixel, GpuPipeline *pipeline)
{
    for (uint32_t at = 0; at < GPU_MAX_TARGETS; at++)
        pipeline->targets[at] = attachment_format(false, false);
    for (uint32_t at = 0; pixel && at < pixel->output_count; at++) {
        const CookerVarying *output = &pixel->outputs[at];
        if (output->location < GPU_MAX_TARGETS) {
            bool is_signed = strstr(output->format, "SINT"), is_unsigned = strstr(output->format, "UINT");
            pipeline->targets[output->location] = attachment_format(is_signed, is_unsigned);
            pipeline->target_count = output->location + 1; /* The outputs are sorted by location. */
        }
    }
}

static bool writes_stencil(const CookerHeader *pixel)
{
    for (uint32_t at = 0; pixel && at < pixel->builtin_output_count; at++) {
        if (!strcmp(pixel->builtin_outputs[at], "FragStencilRefEXT"))
            return true;
    }
    return false;
}

static VkAttachmentReference attach(VkRenderPassCreateInfo *pass, VkAttachmentDescription *list, VkFormat format,
                                    uint32_t samples, bool is_cleared)
{
    VkAttachmentLoadOp load = is_cleared ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD;
    VkImageLayout layout = is_cleared ? VK_IMAGE_LAYOUT_UNDEFINED : VK_IMAGE_LAYOUT_GENERAL;
    list[pass->attachmentCount] = (VkAttachmentDescription){.format = format,
                                                            .samples = (VkSampleCountFlagBits)samples,
                                                            .loadOp = load,
                                                            .stencilLoadOp = load,
                                                            .initialLayout = layout,
                                                            .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
    return (VkAttachmentReference){pass->attachmentCount++, VK_IMAGE_LAYOUT_GENERAL};
}

static VkResult create_pass(const Gpu *gpu, const CookerHeader *pixel, GpuPipeline *pipeline)
{
    VkAttachmentDescription all[GPU_MAX_TARGETS + 1 + MAX_INPUTS];
    VkAttachmentReference targets[GPU_MAX_TARGETS], inputs[MAX_INPUTS], depth;
    VkSubpassDescription subpass = {
        .pInputAttachments = inputs, .pColorAttachments = targets, .pDepthStencilAttachment = &depth};
    uint32_t samples = pipeline->raster.samples, view_mask = (1u << pipeline->raster.layers) - 1;
    VkRenderPassMultiviewCreateInfo views = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO, .subpassCount = 1, .pViewMasks = &view_mask};
    VkRenderPassCreateInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .pNext = pipeline->raster.has_views ? &views : NULL,
                                   .pAttachments = all,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass};
    VkFormat input_formats[MAX_INPUTS] = {VK_FORMAT_UNDEFINED};

    choose_targets(pixel, pipeline);
    for (uint32_t at = 0; at < pipeline->target_count; at++)
        targets[subpass.colorAttachmentCount++] = attach(&pass, all, pipeline->targets[at], samples, samples > 1);
    pipeline->depth = writes_stencil(pixel) ? VK_FORMAT_D32_SFLOAT_S8_UINT : VK_FORMAT_D32_SFLOAT;
    depth = attach(&pass, all, pipeline->depth, samples, true);
    for (uint32_t at = 0; pixel && at < pixel->descriptor_count; at++) {
        const CookerDescriptor *each = &pixel->descriptors[at];
        if (each->type == COOKER_DESCRIPTOR_INPUT_ATTACHMENT && each->input_attachment_index < MAX_INPUTS)
            input_formats[each->input_attachment_index] =
                attachment_format(each->sampled_type == COOKER_TYPE_INT, each->sampled_type == COOKER_TYPE_UINT);
    }
    for (uint32_t at = 0; at < MAX_INPUTS; at++) {
        VkAttachmentReference unused = {VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL};
        inputs[at] = input_formats[at] ? attach(&pass, all, input_formats[at], 1, false) : unused;
        subpass.inputAttachmentCount = input_formats[at] ? at + 1 : subpass.inputAttachmentCount;
    }
    return vkCreateRenderPass(gpu->device, &pass, NULL, &pipeline->pass);
}

static VkPrimitiveTopology topology_of(const CookerStage *geometry, bool has_patches, bool has_points)
{
    static const VkPrimitiveTopology by_primitive[] = {
        [COOKER_PRIMITIVE_NONE] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
        [COOKER_PRIMITIVE_POINT] = VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
        [COOKER_PRIMITIVE_LINE] = VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
        [COOKER_PRIMITIVE_LINE_ADJACENCY] = VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY,
        [COOKER_PRIMITIVE_TRIANGLE] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
        [COOKER_PRIMITIVE_TRIANGLE_ADJACENCY] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY};
    CookerPrimitive primitive = geometry ? geometry->header.input_primitive : COOKER_PRIMITIVE_NONE;
    primitive = has_points ? COOKER_PRIMITIVE_POINT : primitive;
    return has_patches ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : by_primitive[primitive];
}

static VkResult create_graphics(const Gpu *gpu, const CookerStageSet *set, const Modules *modules, GpuPipeline *result)
{
    const CookerStage *hull = cooker_find_stage(set, COOKER_STAGE_HULL);
    const CookerStage *pixel = cooker_find_stage(set, COOKER_STAGE_PIXEL);
    bool has_patches = modules->kinds & COOKER_STAGE_HULL, has_vertices = modules->kinds & COOKER_STAGE_VERTEX;
    VkResult outcome = create_pass(gpu, pixel ? &pixel->header : NULL, result);

    VkVertexInputAttributeDescription attributes[MAX_ATTRIBUTES];
    VkVertexInputBindingDescription binding = {0, 0, VK_VERTEX_INPUT_RATE_VERTEX};
    uint32_t count = cooker_vk_vertex_attributes(set, attributes, MAX_ATTRIBUTES, &binding.stride);
    if (outcome != VK_SUCCESS || count > MAX_ATTRIBUTES)
        return outcome ? outcome : VK_ERROR_TOO_MANY_OBJECTS;
    VkPipelineVertexInputStateCreateInfo vertices = {
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, NULL, 0, count != 0, &binding, count, attributes};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = topology_of(cooker_find_stage(set, COOKER_STAGE_GEOMETRY), has_patches, result->raster.has_points)};
    VkPipelineTessellationStateCreateInfo patches = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
        .patchControlPoints = hull ? hull->header.patch_control_points : 3};
    VkPipelineViewportStateCreateInfo viewport = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                  .viewportCount = result->raster.viewports,
                                                  .scissorCount = result->raster.viewports};
    VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .frontFace = VK_FRONT_FACE_CLOCKWISE, /* This is Direct3D's default. */
        .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = (VkSampleCountFlagBits)result->raster.samples};
    VkStencilOpState stencil = {.passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .writeMask = 0xFF};
    VkPipelineDepthStencilStateCreateInfo depth = {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                   .depthTestEnable = VK_TRUE,
                                                   .depthWriteEnable = VK_TRUE,
                                                   .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
                                                   .stencilTestEnable = result->depth != VK_FORMAT_D32_SFLOAT,
                                                   .front = stencil,
                                                   .back = stencil};
    VkPipelineColorBlendAttachmentState writes[GPU_MAX_TARGETS];
    for (uint32_t at = 0; at < GPU_MAX_TARGETS; at++)
        writes[at] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = ALL_CHANNELS};
    VkPipelineColorBlendStateCreateInfo blend = {.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                 .attachmentCount = result->target_count,
                                                 .pAttachments = writes};
    VkDynamicState states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    VkPipelineDynamicStateCreateInfo dynamic = {
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, NULL, 0, COUNT(states), states};
    VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .stageCount = modules->count,
                                         .pStages = modules->stages,
                                         .pVertexInputState = has_vertices ? &vertices : NULL,
                                         .pInputAssemblyState = has_vertices ? &assembly : NULL,
                                         .pTessellationState = has_patches ? &patches : NULL,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &samples,
                                         .pDepthStencilState = &depth,
                                         .pColorBlendState = &blend,
                                         .pDynamicState = &dynamic,
                                         .layout = result->layout.pipeline,
                                         .renderPass = result->pass};
    result->bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    return vkCreateGraphicsPipelines(gpu->device, gpu->cache, 1, &info, NULL, &result->pipeline);
}

static VkResult create_compute(const Gpu *gpu, const Modules *modules, GpuPipeline *result)
{
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = modules->stages[0],
                                        .layout = result->layout.pipeline};
    result->bind_point = VK_PIPELINE_BIND_POINT_COMPUTE;
    return vkCreateComputePipelines(gpu->device, gpu->cache, 1, &info, NULL, &result->pipeline);
}

static VkResult create_ray_tracing(const Gpu *gpu, const CookerStageSet *set, const Modules *modules,
                                   GpuPipeline *result)
{
    uint32_t count = cooker_vk_ray_groups(set, NULL, 0);
    VkRayTracingShaderGroupCreateInfoKHR *groups = NEW(VkRayTracingShaderGroupCreateInfoKHR, count + 1);
    cooker_vk_ray_groups(set, groups, count);
    if (modules->count > set->stage_count) /* The extra module is a stand-in for the raygen stage. */
        groups[count++] = (VkRayTracingShaderGroupCreateInfoKHR){
            VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR, NULL,
            VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, set->stage_count, COOKER_NONE, COOKER_NONE, COOKER_NONE,
            NULL};
    VkRayTracingPipelineCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
                                              .stageCount = modules->count,
                                              .pStages = modules->stages,
                                              .groupCount = count,
                                              .pGroups = groups,
                                              .maxPipelineRayRecursionDepth = 1,
                                              .layout = result->layout.pipeline};
    result->bind_point = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
    VkResult outcome = GPU_EXTENSION(gpu, vkCreateRayTracingPipelinesKHR)(
        gpu->device, VK_NULL_HANDLE, gpu->cache, 1, &info, NULL, &result->pipeline);
    free(groups);
    return outcome;
}

VkResult gpu_create_pipeline(const Gpu *gpu, const CookerStageSet *set, GpuRaster raster, GpuPipeline *pipeline)
{
    Modules modules = {.device = gpu->device};
    memset(pipeline, 0, sizeof *pipeline);
    raster.samples += !raster.samples, raster.layers += !raster.layers, raster.viewports += !raster.viewports;
    pipeline->raster = raster;
    for (const CookerStage *stage = set->stages; stage < set->stages + set->stage_count; stage++)
        add_stage(&modules, stage);
    add_stand_ins(&modules, set);
    VkResult result = modules.result;
    if (result == VK_SUCCESS)
        result = cooker_vk_create_layout(gpu->device, set, GPU_UNBOUNDED, NULL, &pipeline->layout);
    if (result == VK_SUCCESS) {
        result = modules.kinds & COOKER_STAGE_COMPUTE  ? create_compute(gpu, &modules, pipeline)
                 : modules.kinds & COOKER_STAGE_RAYGEN ? create_ray_tracing(gpu, set, &modules, pipeline)
                                                       : create_graphics(gpu, set, &modules, pipeline);
    }
    while (modules.count--)
        vkDestroyShaderModule(gpu->device, modules.stages[modules.count].module, NULL);
    return result;
}

void gpu_destroy_pipeline(const Gpu *gpu, GpuPipeline *pipeline)
{
    vkDestroyPipeline(gpu->device, pipeline->pipeline, NULL);
    vkDestroyRenderPass(gpu->device, pipeline->pass, NULL);
    cooker_vk_destroy_layout(gpu->device, &pipeline->layout, NULL);
}
