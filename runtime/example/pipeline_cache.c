#include "pipeline_cache.h"

#include <stdlib.h>
#include <string.h>

#include "support.h"

/* The label comes before the driver's data in the file. Vulkan lets a driver trust that data, so we must be sure that
 * it is whole. */
typedef struct Label {
    char magic[8];
    uint64_t checksum;
    uint32_t vendor, device, driver_version, pointer_size;
    uint8_t uuid[VK_UUID_SIZE];
} Label;

static const char magic[8] = "PIPECACH";

static Label label_for(const Gpu *gpu, const uint8_t *data, size_t size)
{
    const VkPhysicalDeviceProperties *device = &gpu->properties;
    Label label = {.checksum = 14695981039346656037u,
                   .vendor = device->vendorID,
                   .device = device->deviceID,
                   .driver_version = device->driverVersion,
                   .pointer_size = sizeof(void *)};
    memcpy(label.magic, magic, sizeof magic);
    memcpy(label.uuid, device->pipelineCacheUUID, VK_UUID_SIZE);
    for (size_t at = 0; at < size; at++)
        label.checksum = (label.checksum ^ data[at]) * 1099511628211u; /* This is FNV-1a. */
    return label;
}

/* Returns the reason why the file cannot be used, or NULL if it can. */
static const char *fault_of(const Gpu *gpu, const uint8_t *file, size_t size)
{
    Label saved;
    if (size < sizeof saved)
        return "the file is damaged";
    memcpy(&saved, file, sizeof saved);
    Label expected = label_for(gpu, file + sizeof saved, size - sizeof saved);
    if (saved.checksum != expected.checksum)
        return "the file is damaged";
    return memcmp(&saved, &expected, sizeof saved) ? "the file is from another device or driver" : NULL;
}

VkPipelineCache load_pipeline_cache(const Gpu *gpu, const char *path)
{
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    VkPipelineCache cache;
    size_t size = 0;
    FILE *present = open_file(path, "rb");
    uint8_t *file = present && !fclose(present) ? read_file(path, &size) : NULL;
    if (size && memcmp(file, magic, size < sizeof magic ? size : sizeof magic))
        fail("%s is no pipeline cache, and would be overwritten", path);
    const char *fault = file ? fault_of(gpu, file, size) : "there is no file yet";
    if (fault) {
        printf("the pipeline cache starts empty: %s\n", fault);
    } else {
        info.pInitialData = file + sizeof(Label);
        info.initialDataSize = size - sizeof(Label);
        printf("the pipeline cache is reused: %lu bytes\n", (unsigned long)info.initialDataSize);
    }
    GPU_CHECK(vkCreatePipelineCache(gpu->device, &info, NULL, &cache));
    free(file);
    return cache;
}

/* A crash may cut the file short. The checksum then fails, and the next run only takes longer. */
void save_pipeline_cache(const Gpu *gpu, VkPipelineCache cache, const char *path)
{
    size_t size;
    GPU_CHECK(vkGetPipelineCacheData(gpu->device, cache, &size, NULL));
    uint8_t *file = NEW(uint8_t, sizeof(Label) + size);
    GPU_CHECK(vkGetPipelineCacheData(gpu->device, cache, &size, file + sizeof(Label)));
    Label label = label_for(gpu, file + sizeof(Label), size);
    memcpy(file, &label, sizeof label);
    write_file(path, file, sizeof label + size);
    free(file);
}
