/* This file binds a job's resources by their HLSL registers and names, as an engine would. */
#include <stdio.h>
#include <string.h>

#include "run.h"
#include "support.h"

enum { MAX_DYNAMIC = 64 };

static const CookerRegister no_register = {0, 0, 0};

const GpuResource *find_resource(const Run *run, const char *name, CookerRegister hlsl)
{
    char place[32];
    snprintf(place, sizeof place, hlsl.space ? "%c%u,%u" : "%c%u", hlsl.kind, hlsl.slot, hlsl.space);
    for (const GpuResource *each = run->job->resources; each < run->job->resources + run->job->resource_count; each++) {
        if (!strcmp(each->where, name) || (hlsl.kind && !strcmp(each->where, place)))
            return each;
    }
    return NULL;
}

static const GpuResource *find_element(const Run *run, const char *name, CookerRegister hlsl, uint32_t element)
{
    char indexed[300];
    snprintf(indexed, sizeof indexed, "%s[%u]", name, element);
    const GpuResource *by_element = find_resource(run, indexed, no_register);
    hlsl.slot += element;
    return by_element ? by_element : find_resource(run, name, hlsl);
}

static VkImageViewType view_type(const CookerDescriptor *descriptor)
{
    switch (descriptor->kind) {
    case COOKER_KIND_TEXTURE_1D:
        return descriptor->arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
    case COOKER_KIND_TEXTURE_3D:
        return VK_IMAGE_VIEW_TYPE_3D;
    case COOKER_KIND_TEXTURE_CUBE:
        return descriptor->arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    default:
        return descriptor->arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
    }
}

/* Returns the storage of a resource, which it creates on first use. */
static const Storage *storage_of(Run *run, const CookerDescriptor *descriptor, const GpuResource *given)
{
    const Gpu *gpu = run->gpu;
    Storage *made = &run->all[given - run->job->resources];
    bool is_depth = given->format && !strcmp(given->format, "D32_SFLOAT");
    uint32_t texel_size = sizeof(float);
    VkFormat format = is_depth ? VK_FORMAT_D32_SFLOAT : cooker_vk_format(given->format, &texel_size);
    VkImageUsageFlags usage = descriptor->writable ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
    if (!made->buffer && descriptor->kind == COOKER_KIND_ACCELERATION_STRUCTURE)
        build_scene_of(run, given, made);
    if (made->buffer)
        return made;
    create_buffer(gpu, made, given->data, given->size);
    if (descriptor->kind == COOKER_KIND_SAMPLER || descriptor->kind == COOKER_KIND_COMPARISON_SAMPLER)
        add_sampler(gpu, made, !strcmp(given->format, "linear"), descriptor->kind == COOKER_KIND_COMPARISON_SAMPLER);
    else if (descriptor->kind == COOKER_KIND_TEXEL_BUFFER)
        add_texel_view(gpu, made, format);
    else if (descriptor->kind >= COOKER_KIND_TEXTURE_1D && descriptor->kind <= COOKER_KIND_TEXTURE_CUBE) {
        size_t slice = (size_t)given->width * given->height * texel_size;
        uint32_t depth = slice && given->size > slice ? (uint32_t)(given->size / slice) : 1;
        add_image(gpu, made, view_type(descriptor), format, (VkExtent3D){given->width, given->height, depth}, usage);
    }
    return made;
}

static VkSampler combined_sampler(Run *run, const CookerDescriptor *texture, uint32_t element)
{
    char own[256];
    snprintf(own, sizeof own, "%s@sampler", texture->name);
    const char *name = texture->sampler ? texture->sampler : own;
    const GpuResource *given = find_element(run, name, texture->sampler ? texture->sampler_hlsl : no_register, element);
    if (!given)
        fail("nothing is bound to %s", name);
    CookerDescriptor sampler = {.kind = texture->compares ? COOKER_KIND_COMPARISON_SAMPLER : COOKER_KIND_SAMPLER};
    return storage_of(run, &sampler, given)->sampler;
}

static void write_storage(const Run *run, VkDescriptorSet set, uint32_t binding, uint32_t element, uint32_t type,
                          const Storage *storage, VkSampler sampler)
{
    VkDescriptorImageInfo image = {sampler, storage->view, VK_IMAGE_LAYOUT_GENERAL};
    VkDescriptorBufferInfo buffer = {storage->buffer, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSetAccelerationStructureKHR scene = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, NULL, 1, &storage->structure};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, storage->structure ? &scene : NULL, set,
                                  binding, element, 1, (VkDescriptorType)type, &image, &buffer, &storage->texels};
    vkUpdateDescriptorSets(run->gpu->device, 1, &write, 0, NULL);
}

/* Writes one element of a descriptor, and returns whether the job has a resource for it. */
static bool write_descriptor(Run *run, const Pass *pass, const CookerDescriptor *descriptor, uint32_t element)
{
    const GpuResource *given = find_element(run, descriptor->name, descriptor->hlsl, element);
    if (!given)
        return false;
    const Storage *storage = storage_of(run, descriptor, given);
    bool is_combined = descriptor->type == COOKER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
    VkSampler sampler = is_combined ? combined_sampler(run, descriptor, element) : storage->sampler;
    write_storage(run, pass->sets[descriptor->set], descriptor->binding, element, descriptor->type, storage, sampler);
    return true;
}

static void allocate_sets(Run *run, Pass *pass)
{
    const CookerVkLayout *layout = &pass->pipeline.layout;
    VkDescriptorPoolSize sizes[COOKER_VK_MAX_POOL_SIZES];
    uint32_t count = cooker_vk_pool_sizes(pass->stages, GPU_UNBOUNDED, sizes, COUNT(sizes));
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL,
                                       cooker_vk_pool_flags(pass->stages), layout->set_count, count, sizes};
    if (count)
        GPU_CHECK(vkCreateDescriptorPool(run->gpu->device, &pool, NULL, &pass->pool));
    for (uint32_t set = 0; set < layout->set_count; set++) {
        const Pass *first = run->passes;
        bool is_bound = pass != first && set == pass->first_set && set < first->pipeline.layout.set_count &&
                        cooker_set_digest(first->stages, set) == cooker_set_digest(pass->stages, set);
        if (is_bound)
            pass->sets[pass->first_set++] = first->sets[set];
        else
            GPU_CHECK(cooker_vk_allocate_set(run->gpu->device, pass->pool, pass->stages, set, layout->sets[set],
                                             GPU_UNBOUNDED, &pass->sets[set]));
    }
}

/* Writes placeholders, which later writes replace. Vulkan lets a binding that no stage uses stay unwritten, but
 * lavapipe 22 crashes on one. */
static void write_placeholders(Run *run, const Pass *pass)
{
    Storage *any = run->placeholder;
    CookerBinding each;
    for (uint64_t cursor = (uint64_t)pass->first_set << 32; cooker_next_binding(pass->stages, &cursor, &each);) {
        bool is_named = each.name || each.root_parameter != COOKER_NONE;
        if (!is_named || each.flags || each.type > COOKER_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC)
            continue;
        if (!any->buffer) {
            create_buffer(run->gpu, any, NULL, sizeof(float[4]));
            add_texel_view(run->gpu, any, VK_FORMAT_R32_SFLOAT);
            add_sampler(run->gpu, any, false, false);
            add_image(run->gpu, any, VK_IMAGE_VIEW_TYPE_2D, VK_FORMAT_R32_SFLOAT, (VkExtent3D){1, 1, 1},
                      VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT);
        }
        for (uint32_t element = 0; element < each.count; element++)
            write_storage(run, pass->sets[each.set], each.binding, element, each.type, any, any->sampler);
    }
}

void resolve_addresses(Run *run)
{
    const GpuResource *memory = find_resource(run, "memory", no_register);
    if (!memory)
        return;
    if (!(run->gpu->more_usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT))
        fail("memory is bound, but no stage uses a buffer address");
    Storage *made = &run->all[memory - run->job->resources];
    create_buffer(run->gpu, made, memory->data, memory->size);
    for (const GpuResource *each = run->job->resources; each < run->job->resources + run->job->resource_count; each++) {
        uint64_t *offsets = each->data;
        for (size_t at = 0; !strcmp(each->format, "addresses") && at < each->size / sizeof *offsets; at++)
            offsets[at] += address_of(run->gpu, made);
    }
}

/* The job need give only one element of an array, since its binding may be partially bound, or hold other arrays
 * too. */
void write_descriptors(Run *run, Pass *pass)
{
    const CookerStageSet *set = pass->stages;
    allocate_sets(run, pass);
    write_placeholders(run, pass);
    for (const CookerStage *stage = set->stages; stage < set->stages + set->stage_count; stage++) {
        for (uint32_t at = 0; at < stage->header.descriptor_count; at++) {
            const CookerDescriptor *each = &stage->header.descriptors[at];
            bool is_bound = each->immutable;
            uint32_t count = each->immutable ? 0 : each->count ? each->count : GPU_UNBOUNDED;
            for (uint32_t element = 0; element < count; element++)
                is_bound |= write_descriptor(run, pass, each, element);
            if (!is_bound)
                fail("nothing is bound to %s", each->name);
        }
    }
}

void bind_descriptors(const Run *run, const Pass *pass)
{
    const CookerVkLayout *layout = &pass->pipeline.layout;
    uint32_t dynamic = 0, zeros[MAX_DYNAMIC] = {0}, first = pass->first_set;
    CookerBinding each;
    for (uint64_t cursor = (uint64_t)first << 32; cooker_next_binding(pass->stages, &cursor, &each);)
        dynamic += each.type == COOKER_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC ? each.count : 0;
    if (first < layout->set_count)
        vkCmdBindDescriptorSets(run->commands, pass->pipeline.bind_point, layout->pipeline, first,
                                layout->set_count - first, pass->sets + first,
                                dynamic < MAX_DYNAMIC ? dynamic : MAX_DYNAMIC, zeros);
}

static void push(const Run *run, const Pass *pass, uint32_t offset, size_t size, const GpuResource *given)
{
    const CookerVkLayout *layout = &pass->pipeline.layout;
    vkCmdPushConstants(run->commands, layout->pipeline, layout->push_constants.stageFlags, offset,
                       (uint32_t)(size < given->size ? size : given->size), given->data);
}

/* Root constants go by their register, or by the name of a block that a stage has by itself. */
static void push_root_constants(const Run *run, const Pass *pass, const CookerRootParameter *parameter)
{
    const GpuResource *given = NULL;
    for (uint32_t at = 0; at < pass->stages->stage_count && !given; at++) {
        const CookerPushConstants *block = &pass->stages->stages[at].header.push_constants;
        if (block->member_count && block->members[0].offset - parameter->offset < parameter->size)
            given = find_resource(run, block->name, no_register);
    }
    if (given || (given = find_resource(run, "", parameter->hlsl)))
        push(run, pass, parameter->offset, parameter->size, given);
}

void push_constants(const Run *run, const Pass *pass)
{
    const CookerStageSet *set = pass->stages;
    const CookerRootParameter *parameter;
    uint32_t index = 0;
    for (; (parameter = cooker_root_parameter(set, index)); index++) {
        if (parameter->kind == COOKER_ROOT_CONSTANTS)
            push_root_constants(run, pass, parameter);
    }
    for (const CookerStage *stage = set->stages; !index && stage < set->stages + set->stage_count; stage++) {
        const CookerPushConstants *block = &stage->header.push_constants;
        const GpuResource *given = block->size ? find_resource(run, block->name, no_register) : NULL;
        if (block->size && (!given || given->size < block->size))
            fail("%s needs %u bytes", block->name, block->size);
        if (given)
            push(run, pass, 0, block->size, given);
    }
}
