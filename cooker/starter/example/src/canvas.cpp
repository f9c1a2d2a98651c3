#include "canvas.h"

#include <cstring>
#include <fstream>
#include <stdexcept>
#include <vector>

namespace {

constexpr VkFormat format = VK_FORMAT_B8G8R8A8_SRGB; // A BMP file has its bytes in this order.
constexpr uint32_t pixel_size = 4;

void choose_device(Gpu &gpu)
{
    uint32_t count = 0;
    vkEnumeratePhysicalDevices(gpu.instance, &count, nullptr);
    std::vector<VkPhysicalDevice> devices(count);
    vkEnumeratePhysicalDevices(gpu.instance, &count, devices.data());
    for (VkPhysicalDevice physical : devices) {
        vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, nullptr);
        std::vector<VkQueueFamilyProperties> families(count);
        vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
        for (uint32_t family = 0; family < count; family++) {
            if (families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT) {
                gpu.physical = physical;
                gpu.queue_family = family;
                return;
            }
        }
    }
    throw std::runtime_error("there is no Vulkan device that can draw");
}

} // namespace

void check(VkResult result)
{
    if (result != VK_SUCCESS)
        throw std::runtime_error("a Vulkan call failed with VkResult " + std::to_string(result));
}

Gpu::Gpu()
{
    VkApplicationInfo application{};
    application.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO;
    application.apiVersion = api_version;
    VkInstanceCreateInfo instance_info{};
    instance_info.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
    instance_info.pApplicationInfo = &application;
    if (vkCreateInstance(&instance_info, nullptr, &instance) != VK_SUCCESS)
        throw std::runtime_error("no Vulkan driver works: install one for your GPU, or Mesa's lavapipe");
    choose_device(*this);

    enabled.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
    float priority = 1;
    VkDeviceQueueCreateInfo queue_info{};
    queue_info.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO;
    queue_info.queueFamilyIndex = queue_family;
    queue_info.queueCount = 1;
    queue_info.pQueuePriorities = &priority;
    VkDeviceCreateInfo device_info = enabled;
    device_info.queueCreateInfoCount = 1;
    device_info.pQueueCreateInfos = &queue_info;
    check(vkCreateDevice(physical, &device_info, nullptr, &device));
    vkGetDeviceQueue(device, queue_family, 0, &queue);
}

Gpu::~Gpu()
{
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(instance, nullptr);
}

VkDeviceMemory Gpu::allocate(const VkMemoryRequirements &needs, VkMemoryPropertyFlags properties) const
{
    VkPhysicalDeviceMemoryProperties offered;
    vkGetPhysicalDeviceMemoryProperties(physical, &offered);
    for (uint32_t type = 0; type < offered.memoryTypeCount; type++) {
        bool is_allowed = (needs.memoryTypeBits & (1u << type)) != 0;
        if (is_allowed && (offered.memoryTypes[type].propertyFlags & properties) == properties) {
            VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
            VkDeviceMemory memory;
            check(vkAllocateMemory(device, &info, nullptr, &memory));
            return memory;
        }
    }
    throw std::runtime_error("the device has no suitable type of memory");
}

Buffer::Buffer(const Gpu &gpu, VkDeviceSize size, VkBufferUsageFlags usage) : device(gpu.device)
{
    VkBufferCreateInfo info{};
    info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
    info.size = size;
    info.usage = usage;
    check(vkCreateBuffer(device, &info, nullptr, &handle));

    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, handle, &needs);
    memory = gpu.allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(vkBindBufferMemory(device, handle, memory, 0));
    void *mapped;
    check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    bytes = static_cast<char *>(std::memset(mapped, 0, static_cast<size_t>(size)));
}

Buffer::~Buffer()
{
    vkDestroyBuffer(device, handle, nullptr);
    vkFreeMemory(device, memory, nullptr);
}

Canvas::Canvas(const Gpu &gpu, VkExtent2D size)
    : gpu_(gpu), size_(size), pixels_(gpu, size.width * size.height * pixel_size, VK_BUFFER_USAGE_TRANSFER_DST_BIT)
{
    create_image();
    create_render_pass();
    VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, gpu.queue_family};
    check(vkCreateCommandPool(gpu.device, &pool, nullptr, &pool_));
    VkCommandBufferAllocateInfo commands{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                         VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    check(vkAllocateCommandBuffers(gpu.device, &commands, &commands_));
}

Canvas::~Canvas()
{
    vkDestroyCommandPool(gpu_.device, pool_, nullptr);
    vkDestroyFramebuffer(gpu_.device, framebuffer_, nullptr);
    vkDestroyRenderPass(gpu_.device, pass_, nullptr);
    vkDestroyImageView(gpu_.device, view_, nullptr);
    vkDestroyImage(gpu_.device, image_, nullptr);
    vkFreeMemory(gpu_.device, memory_, nullptr);
}

void Canvas::create_image()
{
    VkImageCreateInfo image{};
    image.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO;
    image.imageType = VK_IMAGE_TYPE_2D;
    image.format = format;
    image.extent = {size_.width, size_.height, 1};
    image.mipLevels = 1;
    image.arrayLayers = 1;
    image.samples = VK_SAMPLE_COUNT_1_BIT;
    image.usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    check(vkCreateImage(gpu_.device, &image, nullptr, &image_));

    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu_.device, image_, &needs);
    memory_ = gpu_.allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    check(vkBindImageMemory(gpu_.device, image_, memory_, 0));

    VkImageViewCreateInfo view{};
    view.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO;
    view.image = image_;
    view.viewType = VK_IMAGE_VIEW_TYPE_2D;
    view.format = format;
    view.subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    check(vkCreateImageView(gpu_.device, &view, nullptr, &view_));
}

void Canvas::create_render_pass()
{
    VkAttachmentDescription attachment{};
    attachment.format = format;
    attachment.samples = VK_SAMPLE_COUNT_1_BIT;
    attachment.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    attachment.stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    attachment.finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    VkAttachmentReference target{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass{};
    subpass.colorAttachmentCount = 1;
    subpass.pColorAttachments = &target;

    VkSubpassDependency copy_after_drawing{};
    copy_after_drawing.dstSubpass = VK_SUBPASS_EXTERNAL;
    copy_after_drawing.srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    copy_after_drawing.srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
    copy_after_drawing.dstStageMask = VK_PIPELINE_STAGE_TRANSFER_BIT;
    copy_after_drawing.dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT;

    VkRenderPassCreateInfo pass{};
    pass.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO;
    pass.attachmentCount = 1;
    pass.pAttachments = &attachment;
    pass.subpassCount = 1;
    pass.pSubpasses = &subpass;
    pass.dependencyCount = 1;
    pass.pDependencies = &copy_after_drawing;
    check(vkCreateRenderPass(gpu_.device, &pass, nullptr, &pass_));

    VkFramebufferCreateInfo framebuffer{};
    framebuffer.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO;
    framebuffer.renderPass = pass_;
    framebuffer.attachmentCount = 1;
    framebuffer.pAttachments = &view_;
    framebuffer.width = size_.width;
    framebuffer.height = size_.height;
    framebuffer.layers = 1;
    check(vkCreateFramebuffer(gpu_.device, &framebuffer, nullptr, &framebuffer_));
}

void Canvas::draw(const std::function<void(VkCommandBuffer)> &record)
{
    VkCommandBufferBeginInfo begin{};
    begin.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO;
    check(vkBeginCommandBuffer(commands_, &begin));

    VkClearValue background{{{0.02f, 0.02f, 0.03f, 1}}};
    VkRenderPassBeginInfo pass{};
    pass.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO;
    pass.renderPass = pass_;
    pass.framebuffer = framebuffer_;
    pass.renderArea.extent = size_;
    pass.clearValueCount = 1;
    pass.pClearValues = &background;
    vkCmdBeginRenderPass(commands_, &pass, VK_SUBPASS_CONTENTS_INLINE);
    record(commands_);
    vkCmdEndRenderPass(commands_);

    VkBufferImageCopy region{};
    region.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    region.imageExtent = {size_.width, size_.height, 1};
    vkCmdCopyImageToBuffer(commands_, image_, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, pixels_.handle, 1, &region);
    VkMemoryBarrier read_after_copy{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                    VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &read_after_copy,
                         0, nullptr, 0, nullptr);
    check(vkEndCommandBuffer(commands_));

    VkSubmitInfo submit{};
    submit.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
    submit.commandBufferCount = 1;
    submit.pCommandBuffers = &commands_;
    check(vkQueueSubmit(gpu_.queue, 1, &submit, VK_NULL_HANDLE));
    check(vkQueueWaitIdle(gpu_.queue));
    check(vkResetCommandPool(gpu_.device, pool_, 0));
}

void Canvas::save_bmp(const std::string &path) const
{
    const uint32_t header_size = 54, row_size = size_.width * pixel_size;
    const uint32_t header[13] = {
        header_size + row_size * size_.height, 0, header_size, // These give the file's size and where the pixels start.
        40, size_.width, size_.height, 1 | 32 << 16,           // The picture has one plane of 32-bit pixels.
    };
    std::ofstream file(path, std::ios::binary);
    file.write("BM", 2).write(reinterpret_cast<const char *>(header), sizeof header);
    for (uint32_t row = size_.height; row > 0; row--) // A BMP file starts with the bottom row.
        file.write(pixels_.bytes + (row - 1) * row_size, row_size);
    if (!file.flush())
        throw std::runtime_error("cannot write " + path);
}
