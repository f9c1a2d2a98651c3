/* This is the smallest possible engine. It has a device, a pipeline that is made from headers alone, and one draw or
 * dispatch that is read back. It serves cooker-vkcheck, the example and the tests, and is no part of the runtime's
 * interface. */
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
    VkBufferUsageFlags more_usage; /* The enabled extensions allow these further usages. */
    VkPipelineCache cache;         /* All pipelines use this cache, if the caller has set one. */
    unsigned complaints; /* This counts the validation layer's errors so far. */
} Gpu;

enum {
    GPU_VALIDATE = 1,
    GPU_TO_RUN = 2,     /* This also enables what gpu_run itself needs. */
    /* This also enables the shader features of the device's version, for stages that may yet be reloaded. */
    GPU_ALL_OF_CORE = 4
};

/* Opens the first device with only the version and the features that the headers require, so that the layer reports any
 * need that they miss. The Gpu must not move in memory afterwards. */
void gpu_open(Gpu *gpu, unsigned flags, const CookerStageSet *stages);
void gpu_close(Gpu *gpu);
const char *gpu_missing(const Gpu *gpu, const CookerStageSet *stages);
void gpu_check(VkResult result, const char *call);
#define GPU_EXTENSION(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))
#define GPU_CHECK(call) gpu_check(call, #call)

/* This says how a draw is rasterized. All zeros give triangles, one sample, one layer and one viewport. */
typedef struct GpuRaster {
    uint32_t samples;   /* The picture gets the mean of the samples. */
    uint32_t layers;    /* The picture gets each layer in turn. */
    uint32_t viewports; /* Each viewport covers the whole picture. */
    bool has_views;     /* If this is set, each layer is a view of a multiview pass. */
    bool has_points;
} GpuRaster;

typedef struct GpuPipeline {
    GpuRaster raster; /* The defaults have replaced the zeros here. */
    VkFormat depth;   /* The format has a stencil if the pixel stage writes one. */
    CookerVkLayout layout;
    VkPipelineBindPoint bind_point;
    VkRenderPass pass;
    uint32_t target_count;
    VkFormat targets[GPU_MAX_TARGETS]; /* Each has four channels of 32 bits. The depth target follows them. */
    VkPipeline pipeline;
} GpuPipeline;

/* Creates a pipeline, with stand-ins for the stages that it needs and the stage-set lacks. Destroy the pipeline even
 * after a failure. */
VkResult gpu_create_pipeline(const Gpu *gpu, const CookerStageSet *stages, GpuRaster raster, GpuPipeline *pipeline);
void gpu_destroy_pipeline(const Gpu *gpu, GpuPipeline *pipeline);

typedef struct GpuResource {
    /* `where` is a register such as "t0" or "t0,1" (in space 1), or a name such as "$Globals". A name serves a whole
     * array, and "Name[2]" one element. "so0" is a buffer of the stream output, and "record:NAME" is a group's shader
     * record. "Name@sampler" is the sampler of a vk::SampledTexture2D.
     *
     * An acceleration structure is given as triangles, or as boxes if that is its format. Each is a geometry of its
     * own. Triangles are opaque, unless the format is "non-opaque" or the pipeline has an any-hit stage. The width is
     * then the id of their instance, and the height is how far that instance is moved along z.
     *
     * "memory" is a buffer without a descriptor. A resource of the format "addresses" holds 64-bit offsets into that
     * buffer, and the shader gets them as addresses. */
    const char *where;
    void *data; /* What the shader writes is copied back here. */
    size_t size;
    const char *format; /* This is a texel's format or "D32_SFLOAT". For a sampler, it is "linear" or "nearest". */
    uint32_t width, height; /* The data may hold several slices of this size, as layers, faces or a depth. */
} GpuResource;

typedef struct GpuAttribute {
    const char *semantic;
    const void *data; /* The data is packed, in the format that the header's `inputs` give. */
} GpuAttribute;

typedef struct GpuJob {
    const CookerStageSet *stages;
    const GpuResource *resources; /* A resource that the stages do not use is ignored. */
    size_t resource_count;
    const GpuAttribute *attributes;
    size_t attribute_count;
    const void *vertices; /* A whole interleaved buffer may take the place of the attributes. */
    size_t vertices_size;
    uint32_t vertex_count, width, height;
    uint32_t first_vertex, first_instance, instance_count; /* A count of 0 means one instance. */
    GpuRaster raster;
    const GpuPipeline *pipeline; /* A pipeline that was built for `stages` beforehand may take the place of `raster`. */
    uint32_t groups[3]; /* This is the size of the dispatch of a compute, mesh or raygen stage. */
    /* These stages run in a second dispatch, which binds only from the first set that differs. */
    const CookerStageSet *then;
} GpuJob;

typedef struct GpuPicture {
    float *pixels; /* The rows go from the top down, with 0 where nothing was drawn. The caller frees them. */
    size_t size;
    /* With one sample, this has a float for each pixel, or the stencil's byte if there is a stencil. The caller frees
     * it. */
    void *depths;
    size_t depths_size;
} GpuPicture;

GpuPicture gpu_run(const Gpu *gpu, const GpuJob *job);

#endif
