#include "needs.h"

#include <stdlib.h>
#include <string.h>

#include "support.h"

#define COOKER_WITH_DEPENDENCIES
#include "cooker_vulkan_registry.h"

typedef struct Offer {
    Gpu *gpu;
    uint32_t minor, extension_count;
    VkExtensionProperties *extensions;
} Offer;

static bool enable_extension(const Offer *offer, const char *name)
{
    VkDeviceCreateInfo *enabled = &offer->gpu->enabled;
    uint32_t at = 0;
    while (at < offer->extension_count && strcmp(offer->extensions[at].extensionName, name))
        at++;
    if (at == offer->extension_count || enabled->enabledExtensionCount == GPU_MAX_EXTENSIONS)
        return false;
    for (at = 0; at < enabled->enabledExtensionCount; at++) {
        if (!strcmp(offer->gpu->extensions[at], name))
            return true;
    }
    enabled->ppEnabledExtensionNames = offer->gpu->extension_list;
    offer->gpu->extension_list[at] = strcpy(offer->gpu->extensions[at], name);
    enabled->enabledExtensionCount++;
    for (const struct Dependency *row = dependencies; row < dependencies + COUNT(dependencies); row++) {
        if (!strcmp(row->name, name) && offer->minor < row->minor)
            enable_extension(offer, row->needs);
    }
    return true;
}

static VkBaseOutStructure *new_structure(const struct Feature *row, const void *next)
{
    VkBaseOutStructure *made = allocate_zeroed(sizeof *made + (row->booleans + 1) * sizeof(VkBool32));
    *made = (VkBaseOutStructure){(VkStructureType)row->structure, (VkBaseOutStructure *)next};
    return made;
}

static bool is_offered(const Offer *offer, const struct Feature *row)
{
    VkBaseOutStructure *asked = new_structure(row, NULL);
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = asked};
    vkGetPhysicalDeviceFeatures2(offer->gpu->physical, row->minor ? &all : (VkPhysicalDeviceFeatures2 *)asked);
    bool answer = ((VkBool32 *)(asked + 1))[row->at];
    free(asked);
    return answer;
}

/* Enables a feature in the first structure that the device has for it. Where possible, that is the structure of a whole
 * Vulkan version, since those must not be mixed with the structures of extensions. */
static bool enable_feature(const Offer *offer, const char *name)
{
    for (const struct Feature *row = features; row < features + COUNT(features); row++) {
        if (strcmp(row->name, name))
            continue;
        if (row->extension ? !enable_extension(offer, row->extension) : row->minor > offer->minor)
            continue;
        if (!is_offered(offer, row))
            return false;
        VkBaseOutStructure *link = (VkBaseOutStructure *)offer->gpu->enabled.pNext;
        while (link && (uint32_t)link->sType != row->structure)
            link = link->pNext;
        if (!link)
            offer->gpu->enabled.pNext = link = new_structure(row, offer->gpu->enabled.pNext);
        ((VkBool32 *)(link + 1))[row->at] = VK_TRUE;
        return true;
    }
    return false;
}

static void enable(const Offer *offer, const char *need)
{
    if (offer->minor >= 2 && !strcmp(need, "VK_EXT_shader_viewport_index_layer")) {
        enable_feature(offer, "shaderOutputLayer"); /* These features must agree with the extension. */
        enable_feature(offer, "shaderOutputViewportIndex");
    }
    if (offer->minor < 2 && (strstr(need, "Denorm") || strstr(need, "SignedZero") || strstr(need, "RoundingMode")))
        enable_extension(offer, "VK_KHR_shader_float_controls");
    for (const struct Pair *row = substitutes; row < substitutes + COUNT(substitutes); row++) {
        if (!strcmp(row->name, need) && row->other[0] == '1' && (uint32_t)(row->other[2] - '0') <= offer->minor)
            return;
    }
    bool is_met = enable_feature(offer, need) || enable_extension(offer, need);
    for (const struct Pair *row = substitutes; row < substitutes + COUNT(substitutes) && !is_met; row++)
        is_met = !strcmp(row->name, need) && (enable_feature(offer, row->other) || enable_extension(offer, row->other));
}

void enable_needs(Gpu *gpu, const CookerStageSet *stages, unsigned flags)
{
    uint32_t version = gpu->api_version < gpu->properties.apiVersion ? gpu->api_version : gpu->properties.apiVersion;
    Offer offer = {gpu, VK_API_VERSION_MINOR(version), 0, NULL};
    GPU_CHECK(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &offer.extension_count, NULL));
    offer.extensions = NEW(VkExtensionProperties, offer.extension_count);
    GPU_CHECK(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &offer.extension_count, offer.extensions));

    gpu->enabled.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
    /* A device that has this extension requires it to be enabled. */
    enable_extension(&offer, "VK_KHR_portability_subset");
    for (const CookerStage *stage = stages->stages; stage < stages->stages + stages->stage_count; stage++) {
        for (uint32_t at = 0; at < stage->header.feature_count; at++) {
            const char *need = stage->header.features[at];
            bool has_addresses = !strcmp(need, "accelerationStructure") || !strcmp(need, "bufferDeviceAddress");
            enable(&offer, need);
            if (has_addresses && flags & GPU_TO_RUN && enable_feature(&offer, "bufferDeviceAddress"))
                gpu->more_usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
        }
        for (uint32_t at = 0; stage->stored && at < stage->stored->feature_count; at++)
            enable(&offer, stage->stored->features[at]);
        if (stage->header.stream_output_count)
            gpu->more_usage |= VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT;
        if (stage->kind == COOKER_STAGE_RAYGEN && flags & GPU_TO_RUN && enable_feature(&offer, "bufferDeviceAddress"))
            gpu->more_usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    }
    for (const struct Feature *row = features; row < features + COUNT(features) && flags & GPU_ALL_OF_CORE; row++) {
        /* If shaderTessellationAndGeometryPointSize were on, every geometry stage that emits points would have to write
         * their size. */
        if (row->minor <= offer.minor && strcmp(row->name, "shaderTessellationAndGeometryPointSize"))
            enable_feature(&offer, row->name);
    }
    free(offer.extensions);
}
