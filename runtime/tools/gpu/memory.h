/* These functions make buffers and images whose contents the host can write and read. */
#ifndef MEMORY_H
#define MEMORY_H

#include "gpu.h"

/* A storage always has a mapped buffer. If it has an image too, that is copied from the buffer before the work, and
 * back to it afterwards. */
typedef struct Storage {
    VkBuffer buffer;
    VkDeviceMemory memory, image_memory;
    void *mapped;
    VkImage image;
    VkBufferImageCopy region;
    VkImageView view;
    VkBufferView texels;
    VkSampler sampler;
    VkBufferUsageFlags usage; /* For more than the usual usages, set this before create_buffer. */
    VkSampleCountFlagBits samples; /* For several samples, set this before add_image. Such an image is never copied. */
    bool is_cleared; /* If a render pass clears the image, nothing is uploaded. */
    VkAccelerationStructureKHR structure;
} Storage;

/* If `data` is NULL, the buffer starts as zeros. */
void create_buffer(const Gpu *gpu, Storage *storage, const void *data, size_t size);
void add_texel_view(const Gpu *gpu, Storage *storage, VkFormat format);
/* The depth counts the slices of a 3D image, and the layers of any other. */
void add_image(const Gpu *gpu, Storage *storage, VkImageViewType type, VkFormat format, VkExtent3D extent,
               VkImageUsageFlags usage);
void add_sampler(const Gpu *gpu, Storage *storage, bool linear, bool compares);
void destroy_storage(const Gpu *gpu, const Storage *storage);

/* Images stay in the general layout. These do nothing for a plain buffer. */
void record_upload(VkCommandBuffer commands, const Storage *storage);
void record_download(VkCommandBuffer commands, const Storage *storage);
void record_full_barrier(VkCommandBuffer commands);

#endif
