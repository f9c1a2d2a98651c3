#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu.h"
#include "needs.h"
#include "support.h"

enum { NEWEST_MINOR = 4 };

void gpu_check(VkResult result, const char *call)
{
    if (result != VK_SUCCESS)
        fail("VkResult %d from %s", result, call);
}

static VKAPI_ATTR VkBool32 VKAPI_CALL complain(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                               VkDebugUtilsMessageTypeFlagsEXT type,
                                               const VkDebugUtilsMessengerCallbackDataEXT *data, void *gpu)
{
    (void)severity, (void)type;
    fprintf(stderr, "%s\n", data->pMessage);
    ((Gpu *)gpu)->complaints++;
    return VK_TRUE; /* A wrong call must not reach the driver, which may crash on it. */
}

static void create_instance(Gpu *gpu, bool validate)
{
    const char *layer = "VK_LAYER_KHRONOS_validation", *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = gpu->api_version};
    /* The layer's cache lives on disk, and would vouch for a module that passed with other features. */
    VkValidationFeatureDisableEXT no_cache = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT;
    VkValidationFeaturesEXT settings = {VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, NULL, 0, NULL, 1, &no_cache};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, validate ? &settings : NULL, 0, &application,
                                 validate, &layer, validate, &extension};
    VkDebugUtilsMessengerCreateInfoEXT messenger = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                    .pfnUserCallback = complain,
                                                    .pUserData = gpu};
    VkResult result = vkCreateInstance(&info, NULL, &gpu->instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        fail("the Khronos validation layer is not installed");
    if (result != VK_SUCCESS)
        fail("no Vulkan driver works (VkResult %d)", result);
    if (validate) {
        PFN_vkVoidFunction create = vkGetInstanceProcAddr(gpu->instance, "vkCreateDebugUtilsMessengerEXT");
        GPU_CHECK(((PFN_vkCreateDebugUtilsMessengerEXT)create)(gpu->instance, &messenger, NULL, &gpu->messenger));
    }
}

static void choose_device(Gpu *gpu)
{
    VkQueueFamilyProperties families[16];
    VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical) < 0 || !count)
        fail("there is no Vulkan device");
    vkGetPhysicalDeviceProperties(gpu->physical, &gpu->properties);
    count = COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
    while (gpu->family < count && (families[gpu->family].queueFlags & wanted) != wanted)
        gpu->family++;
    if (gpu->family == count || gpu->properties.apiVersion < VK_API_VERSION_1_1)
        fail("%s lacks Vulkan 1.1, or a queue for graphics and compute", gpu->properties.deviceName);
}

static void open_as(Gpu *gpu, unsigned flags, const CookerStageSet *stages, uint32_t minor)
{
    float priority = 1;
    memset(gpu, 0, sizeof *gpu);
    gpu->api_version = VK_MAKE_API_VERSION(0, 1, minor, 0);
    create_instance(gpu, flags & GPU_VALIDATE);
    choose_device(gpu);
    enable_needs(gpu, stages, flags);
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, gpu->family, 1, &priority};
    VkDeviceCreateInfo info = gpu->enabled;
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queue;
    GPU_CHECK(vkCreateDevice(gpu->physical, &info, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, gpu->family, 0, &gpu->queue);
}

void gpu_open(Gpu *gpu, unsigned flags, const CookerStageSet *stages)
{
    const char *vulkan = stages->stages[0].header.vulkan;
    uint32_t least = strlen(vulkan) == 3 && vulkan[2] > '1' ? (uint32_t)(vulkan[2] - '0') : 1;
    if (least < NEWEST_MINOR && !(flags & GPU_ALL_OF_CORE)) {
        open_as(gpu, flags, stages, least);
        if (!gpu_missing(gpu, stages))
            return;
        gpu_close(gpu); /* A driver may have in a later version what it lacks as an extension. */
    }
    open_as(gpu, flags, stages, NEWEST_MINOR);
}

const char *gpu_missing(const Gpu *gpu, const CookerStageSet *stages)
{
    return cooker_vk_missing(stages, gpu->physical, &gpu->enabled, gpu->api_version);
}

void gpu_close(Gpu *gpu)
{
    vkDestroyDevice(gpu->device, NULL);
    if (gpu->messenger) {
        PFN_vkVoidFunction destroy = vkGetInstanceProcAddr(gpu->instance, "vkDestroyDebugUtilsMessengerEXT");
        ((PFN_vkDestroyDebugUtilsMessengerEXT)destroy)(gpu->instance, gpu->messenger, NULL);
    }
    vkDestroyInstance(gpu->instance, NULL);
    for (VkBaseOutStructure *link = (VkBaseOutStructure *)gpu->enabled.pNext, *next; link; link = next) {
        next = link->pNext;
        free(link);
    }
}
