// The Vulkan that any host has already. It waits for each submission, to keep the example short.
#pragma once

#include <framelift.h>
#include <vulkan/vulkan.h>

typedef struct host {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue;
    uint32_t family;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkBuffer buffer;
    uint8_t *mapped;
    VkDeviceSize uploaded_bytes;
    fl_image images[8];
    VkDeviceMemory memory[9];
    uint32_t image_count, memory_count;
    // How many the validation layer has printed.
    int messages;
} host;

void host_create_instance(host *self, int validate);
void host_create_device(host *self, fl_features features);
// An image that stays in the general layout.
fl_image host_image(host *self, VkFormat format, fl_size size);
void host_begin(host *self);
// Records a copy into `image`, and returns where to put its pixels before host_submit.
void *host_upload(host *self, const fl_image *image, uint32_t pixel_bytes);
void host_submit(host *self);
// The pixels of an RGBA8 image, once all that was submitted is done.
const uint8_t *host_download(host *self, const fl_image *image);
void host_destroy(host *self);
