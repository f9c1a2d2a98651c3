// Plain Vulkan, with nothing of the cooker in it: a device, buffers, and a picture to draw into.
// In a game, your renderer and its window take the place of this file.
#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <string>

// Throws unless a Vulkan call has succeeded.
void check(VkResult result);

// The first device that can draw, with no optional feature enabled.
struct Gpu {
    static constexpr uint32_t api_version = VK_API_VERSION_1_1;

    Gpu();
    Gpu(const Gpu &) = delete;
    ~Gpu();

    VkDeviceMemory allocate(const VkMemoryRequirements &needs, VkMemoryPropertyFlags properties) const;

    VkInstance instance{};
    VkPhysicalDevice physical{};
    VkDeviceCreateInfo enabled{}; // The features and extensions that the device was created with.
    VkDevice device{};
    uint32_t queue_family{};
    VkQueue queue{};
};

// A buffer that starts as zeros, and whose bytes the CPU can read and write.
struct Buffer {
    Buffer(const Gpu &gpu, VkDeviceSize size, VkBufferUsageFlags usage);
    Buffer(const Buffer &) = delete;
    ~Buffer();

    VkDevice device{};
    VkBuffer handle{};
    VkDeviceMemory memory{};
    char *bytes{};
};

// An image with a render pass that clears it, and a way to save it.
class Canvas {
public:
    Canvas(const Gpu &gpu, VkExtent2D size);
    Canvas(const Canvas &) = delete;
    ~Canvas();

    VkRenderPass render_pass() const { return pass_; }

    // Calls `record` inside the render pass, and waits until the GPU has drawn the picture.
    void draw(const std::function<void(VkCommandBuffer)> &record);
    void save_bmp(const std::string &path) const;

private:
    void create_image();
    void create_render_pass();

    const Gpu &gpu_;
    VkExtent2D size_;
    Buffer pixels_;
    VkImage image_{};
    VkDeviceMemory memory_{};
    VkImageView view_{};
    VkRenderPass pass_{};
    VkFramebuffer framebuffer_{};
    VkCommandPool pool_{};
    VkCommandBuffer commands_{};
};
