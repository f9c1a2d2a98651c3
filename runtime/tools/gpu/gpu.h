/* The least of an engine: a device, a pipeline made from headers alone, and one draw or dispatch that is read back.
 * It serves cooker-vkcheck, the example and the tests, and is no part of the runtime's interface.
 */
#ifndef GPU_H
#define GPU_H

#include "cooker_rays.h"

enum { GPU_UNBOUNDED = 4, GPU_MAX_TARGETS = 8, GPU_MAX_EXTENSIONS = 32 };

typedef struct Gpu {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkDeviceCreateInfo enabled;
    uint32_t api_version;
    char extensions[GPU_MAX_EXTENSIONS][VK_MAX_EXTENSION_NAME_SIZE];
    const char *extension_list[GPU_MAX_EXTENSIONS];
    VkDevice device;
    uint32_t family;
    VkQueue queue;
    VkBufferUsageFlags more_usage; /* that extensions allow */
    VkPipelineCache cache;         /* that of all pipelines, if the caller has set one */
    unsigned complaints; /* the validation layer's errors so far */
} Gpu;

enum {
    GPU_VALIDATE = 1,
    GPU_TO_RUN = 2,     /* also what gpu_run itself needs */
    GPU_ALL_OF_CORE = 4 /* also the shader features of the device's version, for stages that may yet be reloaded */
};

/* Takes the first device, with only the version and the features that the headers require. So the layer reports any
 * that they miss. The Gpu must not move afterwards. */
void gpu_open(Gpu *gpu, unsigned flags, const CookerStageSet *stages);
void gpu_close(Gpu *gpu);
const char *gpu_missing(const Gpu *gpu, const CookerStageSet *stages);
void gpu_check(VkResult result, const char *call);
#define GPU_EXTENSION(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))
#define GPU_CHECK(call) gpu_check(call, #call)

/* How a draw is rasterized. All zeros give triangles, one sample, one layer and one viewport. */
typedef struct GpuRaster {
    uint32_t samples;   /* the picture gets their mean */
    uint32_t layers;    /* the picture gets each in turn */
    uint32_t viewports; /* each covers the whole picture */
    bool has_views;     /* each layer is a view of a multiview pass */
    bool has_points;
} GpuRaster;

typedef struct GpuPipeline {
    GpuRaster raster; /* without zeros */
    VkFormat depth;   /* it has a stencil if the pixel stage writes one */
    CookerVkLayout layout;
    VkPipelineBindPoint bind_point;
    VkRenderPass pass;
    uint32_t target_count;
    VkFormat targets[GPU_MAX_TARGETS]; /* four channels of 32 bits each; the depth target follows them */
    VkPipeline pipeline;
} GpuPipeline;

/* Stages that a pipeline needs and the stage-set lacks get stand-ins. Destroy it even after a failure. */
VkResult gpu_create_pipeline(const Gpu *gpu, const CookerStageSet *stages, GpuRaster raster, GpuPipeline *pipeline);
void gpu_destroy_pipeline(const Gpu *gpu, GpuPipeline *pipeline);

typedef struct GpuResource {
    /* A register such as "t0" or "t0,1" (space 1), or a name such as "$Globals". A name serves a whole array, and
     * "Name[2]" one element. "so0" is a buffer of the stream output, and "record:NAME" a group's shader record.
     * "Name@sampler" is the sampler of a vk::SampledTexture2D.
     * An acceleration structure is given as triangles, or as boxes if that is its format. Each is a geometry of its own.
     * Triangles are opaque, unless the format is "non-opaque" or the pipeline has an any-hit stage.
     * The width is then the id of their instance, and the height is how far that is moved along z.
     * "memory" is a buffer without a descriptor. A resource of the format "addresses" holds 64-bit offsets into it, and
     * the shader gets them as addresses. */
    const char *where;
    void *data; /* it gets what the shader writes */
    size_t size;
    const char *format; /* of a texel, or "D32_SFLOAT"; for a sampler, "linear" or "nearest" */
    uint32_t width, height; /* the data may hold several such slices: layers, faces or a depth */
} GpuResource;

typedef struct GpuAttribute {
    const char *semantic;
    const void *data; /* packed, in the format that the header's `inputs` give */
} GpuAttribute;

typedef struct GpuJob {
    const CookerStageSet *stages;
    const GpuResource *resources; /* those that the stages do not use are ignored */
    size_t resource_count;
    const GpuAttribute *attributes;
    size_t attribute_count;
    const void *vertices; /* a whole interleaved buffer, in place of the attributes */
    size_t vertices_size;
    uint32_t vertex_count, width, height;
    uint32_t first_vertex, first_instance, instance_count; /* no count means one instance */
    GpuRaster raster;
    const GpuPipeline *pipeline; /* one that was built for `stages` beforehand, in place of `raster` */
    uint32_t groups[3]; /* of a compute, mesh or raygen stage */
    const CookerStageSet *then; /* a second dispatch, which binds only from the first set that differs */
} GpuJob;

typedef struct GpuPicture {
    float *pixels; /* from the top row down, and 0 where nothing was drawn. Free it */
    size_t size;
    void *depths; /* with one sample: a float for each pixel, or its stencil's byte if there is that. Free it */
    size_t depths_size;
} GpuPicture;

GpuPicture gpu_run(const Gpu *gpu, const GpuJob *job);

#endif
