#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu.h"
#include "support.h"

#define API_VERSION VK_MAKE_API_VERSION(0, 1, 4, 0)
#define FEATURES(type, tag) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##tag, sizeof(VkPhysicalDevice##type)

/* Each row counts from one minor version of Vulkan up to another, and only with its extension. */
static const struct {
    uint32_t first, last;
    const char *extension;
    VkStructureType type;
    size_t size;
} offers[] = {
    {1, 9, NULL, FEATURES(Features2, FEATURES_2)},
    {2, 9, NULL, FEATURES(Vulkan11Features, VULKAN_1_1_FEATURES)},
    {2, 9, NULL, FEATURES(Vulkan12Features, VULKAN_1_2_FEATURES)},
    {3, 9, NULL, FEATURES(Vulkan13Features, VULKAN_1_3_FEATURES)},
    {1, 1, "VK_EXT_scalar_block_layout", FEATURES(ScalarBlockLayoutFeatures, SCALAR_BLOCK_LAYOUT_FEATURES)},
    {1, 1, "VK_EXT_descriptor_indexing", FEATURES(DescriptorIndexingFeatures, DESCRIPTOR_INDEXING_FEATURES)},
    {1, 2, "VK_KHR_maintenance4", FEATURES(Maintenance4Features, MAINTENANCE_4_FEATURES)},
    {2, 9, "VK_EXT_mesh_shader", FEATURES(MeshShaderFeaturesEXT, MESH_SHADER_FEATURES_EXT)},
    {2, 9, "VK_KHR_ray_query", FEATURES(RayQueryFeaturesKHR, RAY_QUERY_FEATURES_KHR)},
    {2, 9, "VK_KHR_ray_tracing_pipeline", FEATURES(RayTracingPipelineFeaturesKHR, RAY_TRACING_PIPELINE_FEATURES_KHR)},
    {2, 9, "VK_KHR_acceleration_structure",
     FEATURES(AccelerationStructureFeaturesKHR, ACCELERATION_STRUCTURE_FEATURES_KHR)},
    {1, 9, "VK_EXT_transform_feedback", FEATURES(TransformFeedbackFeaturesEXT, TRANSFORM_FEEDBACK_FEATURES_EXT)},
    {1, 9, "VK_KHR_shader_clock", FEATURES(ShaderClockFeaturesKHR, SHADER_CLOCK_FEATURES_KHR)},
    {1, 9, "VK_EXT_shader_atomic_float", FEATURES(ShaderAtomicFloatFeaturesEXT, SHADER_ATOMIC_FLOAT_FEATURES_EXT)},
    {1, 9, "VK_EXT_shader_image_atomic_int64",
     FEATURES(ShaderImageAtomicInt64FeaturesEXT, SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT)},
    {2, 9, "VK_KHR_fragment_shading_rate",
     FEATURES(FragmentShadingRateFeaturesKHR, FRAGMENT_SHADING_RATE_FEATURES_KHR)},
    {1, 9, "VK_KHR_fragment_shader_barycentric",
     FEATURES(FragmentShaderBarycentricFeaturesKHR, FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR)},
    {1, 9, "VK_EXT_fragment_shader_interlock",
     FEATURES(FragmentShaderInterlockFeaturesEXT, FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT)},
    {2, 9, "VK_KHR_deferred_host_operations", 0, 0},
    {1, 9, "VK_EXT_shader_viewport_index_layer", 0, 0},
    {1, 9, "VK_EXT_shader_stencil_export", 0, 0},
    {1, 9, "VK_EXT_conservative_rasterization", 0, 0},
    {1, 9, "VK_EXT_post_depth_coverage", 0, 0},
    {1, 2, "VK_KHR_shader_non_semantic_info", 0, 0},
    {1, 9, "VK_KHR_portability_subset", 0, 0}};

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
    return VK_TRUE; /* a call that is wrong must not reach the driver, which may crash on it */
}

static void create_instance(Gpu *gpu, bool validate)
{
    const char *layer = "VK_LAYER_KHRONOS_validation", *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = API_VERSION};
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

static VkPhysicalDeviceFeatures2 *gather_offers(Gpu *gpu)
{
    uint32_t count, minor = VK_API_VERSION_MINOR(gpu->properties.apiVersion);
    GPU_CHECK(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, NULL));
    VkExtensionProperties *known = NEW(VkExtensionProperties, count);
    GPU_CHECK(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, known));
    VkBaseOutStructure *chain = NULL;
    for (size_t row = COUNT(offers); row--;) {
        bool offered = !offers[row].extension;
        for (uint32_t at = 0; at < count && !offered; at++)
            offered = !strcmp(known[at].extensionName, offers[row].extension);
        if (!offered || minor < offers[row].first || minor > offers[row].last)
            continue;
        if (offers[row].extension)
            gpu->extensions[gpu->enabled.enabledExtensionCount++] = offers[row].extension;
        if (offers[row].size) {
            VkBaseOutStructure *link = allocate_zeroed(offers[row].size);
            *link = (VkBaseOutStructure){offers[row].type, chain};
            chain = link;
        }
    }
    free(known);
    vkGetPhysicalDeviceFeatures2(gpu->physical, (VkPhysicalDeviceFeatures2 *)chain);
    return (VkPhysicalDeviceFeatures2 *)chain;
}

void gpu_open(Gpu *gpu, unsigned flags)
{
    float priority = 1;
    memset(gpu, 0, sizeof *gpu);
    create_instance(gpu, flags & GPU_VALIDATE);
    choose_device(gpu);
    VkPhysicalDeviceFeatures2 *features = gather_offers(gpu);
    features->features.shaderTessellationAndGeometryPointSize &= (flags & GPU_POINT_SIZE) != 0;
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, gpu->family, 1, &priority};
    gpu->enabled.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
    gpu->enabled.pNext = features;
    gpu->enabled.ppEnabledExtensionNames = gpu->extensions;
    VkDeviceCreateInfo info = gpu->enabled;
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queue;
    GPU_CHECK(vkCreateDevice(gpu->physical, &info, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, gpu->family, 0, &gpu->queue);
}

const char *gpu_missing(const Gpu *gpu, const CookerStageSet *stages)
{
    return cooker_vk_missing(stages, gpu->physical, &gpu->enabled, API_VERSION);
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
