// Turns one permutation's stages into a Vulkan pipeline that is ready to draw.
#pragma once

#include <cooker_vulkan.h>

#include <list>
#include <map>
#include <string>
#include <vector>

#include "canvas.h"

// The values for the members of cbuffers, by name. A member that has no value here is zero.
using Parameters = std::map<std::string, std::vector<float>>;

struct Vertex {
    float x, y;
};

class Material {
public:
    // Throws if the stages need something that this program or the device lacks. It does not keep `stages`.
    Material(const Gpu &gpu, VkRenderPass pass, const CookerStageSet *stages, const Parameters &parameters);
    Material(const Material &) = delete;
    ~Material();

    void bind(VkCommandBuffer commands) const;

private:
    void create_pipeline(VkRenderPass pass, const CookerStageSet *stages);
    void allocate_sets(const CookerStageSet *stages);
    void fill_cbuffer(const CookerDescriptor &cbuffer, const Parameters &parameters);

    const Gpu &gpu_;
    CookerVkLayout layout_{};
    VkPipeline pipeline_{};
    VkDescriptorPool pool_{};
    std::vector<VkDescriptorSet> sets_;
    std::list<Buffer> cbuffers_;
};
