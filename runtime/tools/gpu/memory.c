#include "memory.h"

#include <string.h>

static VkDeviceMemory allocate(const Gpu *gpu, VkMemoryRequirements needs, VkMemoryPropertyFlags flags)
{
    VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                                           VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, 0};
    VkPhysicalDeviceMemoryProperties offered;
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, 0};
    VkDeviceMemory memory;
    info.pNext = gpu->more_usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? &addressed : NULL;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &offered);
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           (offered.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags)
        info.memoryTypeIndex++; /* Vulkan guarantees a memory type for both kinds of request that we make. */
    GPU_CHECK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    return memory;
}

void create_buffer(const Gpu *gpu, Storage *storage, const void *data, size_t size)
{
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = size ? size : 4,
                               .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                        VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | gpu->more_usage | storage->usage};
    VkMemoryRequirements needs;
    GPU_CHECK(vkCreateBuffer(gpu->device, &info, NULL, &storage->buffer));
    vkGetBufferMemoryRequirements(gpu->device, storage->buffer, &needs);
    storage->memory = allocate(gpu, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    GPU_CHECK(vkBindBufferMemory(gpu->device, storage->buffer, storage->memory, 0));
    GPU_CHECK(vkMapMemory(gpu->device, storage->memory, 0, VK_WHOLE_SIZE, 0, &storage->mapped));
    if (data)
        memcpy(storage->mapped, data, size);
    else
        memset(storage->mapped, 0, size);
}

void add_texel_view(const Gpu *gpu, Storage *storage, VkFormat format)
{
    VkBufferViewCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, NULL, 0, storage->buffer, format, 0, VK_WHOLE_SIZE};
    GPU_CHECK(vkCreateBufferView(gpu->device, &info, NULL, &storage->texels));
}

void add_image(const Gpu *gpu, Storage *storage, VkImageViewType type, VkFormat format, VkExtent3D extent,
               VkImageUsageFlags usage)
{
    bool is_line = type == VK_IMAGE_VIEW_TYPE_1D || type == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    bool is_cube = type == VK_IMAGE_VIEW_TYPE_CUBE || type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    bool is_volume = type == VK_IMAGE_VIEW_TYPE_3D;
    uint32_t layers = is_volume ? 1 : extent.depth;
    VkImageAspectFlags aspect = format == VK_FORMAT_D32_SFLOAT           ? VK_IMAGE_ASPECT_DEPTH_BIT
                                : format == VK_FORMAT_D32_SFLOAT_S8_UINT ? VK_IMAGE_ASPECT_STENCIL_BIT
                                                                         : VK_IMAGE_ASPECT_COLOR_BIT;
    VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                               .imageType = is_line     ? VK_IMAGE_TYPE_1D
                                            : is_volume ? VK_IMAGE_TYPE_3D
                                                        : VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {extent.width, extent.height, extent.depth / layers},
                               .mipLevels = 1,
                               .arrayLayers = layers,
                               .samples = storage->samples ? storage->samples : VK_SAMPLE_COUNT_1_BIT,
                               .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;
    GPU_CHECK(vkCreateImage(gpu->device, &image, NULL, &storage->image));
    vkGetImageMemoryRequirements(gpu->device, storage->image, &needs);
    storage->image_memory = allocate(gpu, needs, 0);
    GPU_CHECK(vkBindImageMemory(gpu->device, storage->image, storage->image_memory, 0));
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = storage->image,
                                  .viewType = type,
                                  .format = format,
                                  .subresourceRange = {aspect, 0, 1, 0, layers}};
    GPU_CHECK(vkCreateImageView(gpu->device, &view, NULL, &storage->view));
    storage->region = (VkBufferImageCopy){.imageSubresource = {aspect, 0, 0, layers}, .imageExtent = image.extent};
}

void add_sampler(const Gpu *gpu, Storage *storage, bool linear, bool compares)
{
    VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
                                .minFilter = linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
                                .compareEnable = compares,
                                .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL};
    GPU_CHECK(vkCreateSampler(gpu->device, &info, NULL, &storage->sampler));
}

void destroy_storage(const Gpu *gpu, const Storage *storage)
{
    if (storage->structure)
        GPU_EXTENSION(gpu, vkDestroyAccelerationStructureKHR)(gpu->device, storage->structure, NULL);
    vkDestroySampler(gpu->device, storage->sampler, NULL);
    vkDestroyBufferView(gpu->device, storage->texels, NULL);
    vkDestroyImageView(gpu->device, storage->view, NULL);
    vkDestroyImage(gpu->device, storage->image, NULL);
    vkDestroyBuffer(gpu->device, storage->buffer, NULL);
    vkFreeMemory(gpu->device, storage->image_memory, NULL);
    vkFreeMemory(gpu->device, storage->memory, NULL);
}

void record_upload(VkCommandBuffer commands, const Storage *storage)
{
    VkImageSubresourceLayers all = storage->region.imageSubresource;
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = storage->image,
                                    .subresourceRange = {all.aspectMask, 0, 1, 0, all.layerCount}};
    if (!storage->image || storage->is_cleared)
        return;
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0,
                         NULL, 1, &barrier);
    vkCmdCopyBufferToImage(commands, storage->buffer, storage->image, VK_IMAGE_LAYOUT_GENERAL, 1, &storage->region);
}

void record_download(VkCommandBuffer commands, const Storage *storage)
{
    if (storage->image && storage->samples <= VK_SAMPLE_COUNT_1_BIT)
        vkCmdCopyImageToBuffer(commands, storage->image, VK_IMAGE_LAYOUT_GENERAL, storage->buffer, 1, &storage->region);
}

void record_full_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0,
                         NULL);
}
