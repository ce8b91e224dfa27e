#include "host.h"

#include <stdio.h>
#include <stdlib.h>

#define MUST(call) ((call) == VK_SUCCESS ? (void)0 : (fprintf(stderr, "failed: %s\n", #call), exit(1)))
#define BUFFER_BYTES (1u << 20)

static VKAPI_ATTR VkBool32 VKAPI_CALL print(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                            VkDebugUtilsMessageTypeFlagsEXT types,
                                            const VkDebugUtilsMessengerCallbackDataEXT *data, void *self) {
    (void)severity, (void)types;
    fprintf(stderr, "%s\n", data->pMessage);
    ((host *)self)->messages++;
    return VK_FALSE;
}

void host_create_instance(host *self, int validate) {
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const char *extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    VkValidationFeatureEnableEXT sync = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT checks = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                      .enabledValidationFeatureCount = 1, .pEnabledValidationFeatures = &sync};
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pNext = validate ? &checks : NULL,
                                 .pApplicationInfo = &application,
                                 .enabledLayerCount = validate ? 1 : 0, .ppEnabledLayerNames = &layer,
                                 .enabledExtensionCount = validate ? 2 : 0, .ppEnabledExtensionNames = extensions};
    MUST(vkCreateInstance(&info, NULL, &self->instance));
    if (validate) {
        VkDebugUtilsMessengerCreateInfoEXT listen = {
            .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
            .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, .pfnUserCallback = print, .pUserData = self};
        PFN_vkVoidFunction create = vkGetInstanceProcAddr(self->instance, "vkCreateDebugUtilsMessengerEXT");
        MUST(((PFN_vkCreateDebugUtilsMessengerEXT)create)(self->instance, &listen, NULL, &self->messenger));
    }
    uint32_t count = 1;
    vkEnumeratePhysicalDevices(self->instance, &count, &self->physical_device);
    MUST(count == 1 ? VK_SUCCESS : VK_ERROR_INCOMPATIBLE_DRIVER);
}

static VkDeviceMemory allocate(host *self, VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
    VkPhysicalDeviceMemoryProperties types;
    vkGetPhysicalDeviceMemoryProperties(self->physical_device, &types);
    uint32_t type = 0;
    // Vulkan promises a type for each of the two sets of flags asked for here.
    while (!(needs.memoryTypeBits >> type & 1) || (types.memoryTypes[type].propertyFlags & flags) != flags) type++;
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
                                 .memoryTypeIndex = type};
    MUST(vkAllocateMemory(self->device, &info, NULL, &self->memory[self->memory_count]));
    return self->memory[self->memory_count++];
}

void host_create_device(host *self, fl_features features) {
    VkQueueFamilyProperties families[16];
    uint32_t count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(self->physical_device, &count, families);
    while (self->family + 1 < count && !(families[self->family].queueFlags & VK_QUEUE_COMPUTE_BIT)) self->family++;
    float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = self->family, .queueCount = 1, .pQueuePriorities = &priority};
    VkPhysicalDeviceFeatures core = {.shaderStorageImageWriteWithoutFormat = !!(features & FL_FEATURE_WRITE_WITHOUT_FORMAT)};
    VkBool32 matrices = !!(features & (FL_FEATURE_MATRICES_16 | FL_FEATURE_MATRICES_8));
    VkPhysicalDeviceVulkan12Features newer = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                              .shaderFloat16 = !!(features & FL_FEATURE_FLOAT16),
                                              .vulkanMemoryModel = matrices, .vulkanMemoryModelDeviceScope = matrices,
                                              .timelineSemaphore = VK_TRUE};
    fl_device_extensions extensions = {FL_INIT(fl_device_extensions)};
    MUST(fl_enable_extensions(features, &newer, &extensions));
    VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = extensions.next,
                                 .enabledExtensionCount = extensions.name_count, .ppEnabledExtensionNames = extensions.names,
                                 .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue, .pEnabledFeatures = &core};
    MUST(vkCreateDevice(self->physical_device, &device, NULL, &self->device));
    vkGetDeviceQueue(self->device, self->family, 0, &self->queue);

    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = self->family};
    MUST(vkCreateCommandPool(self->device, &pool, NULL, &self->pool));
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = self->pool, .commandBufferCount = 1};
    MUST(vkAllocateCommandBuffers(self->device, &commands, &self->commands));

    VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = BUFFER_BYTES,
                                 .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    MUST(vkCreateBuffer(self->device, &buffer, NULL, &self->buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(self->device, self->buffer, &needs);
    VkDeviceMemory memory = allocate(self, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    MUST(vkBindBufferMemory(self->device, self->buffer, memory, 0));
    MUST(vkMapMemory(self->device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&self->mapped));
}

static const VkImageSubresourceRange WHOLE = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

// Orders all before it against all after it, the host's reads among them. `fresh` is an image to take out of UNDEFINED.
static void barrier(host *self, VkImage fresh) {
    VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = any, .dstAccessMask = any};
    VkImageMemoryBarrier image = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .dstAccessMask = any,
                                  .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = fresh, .subresourceRange = WHOLE};
    vkCmdPipelineBarrier(self->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, NULL,
                         fresh ? 1 : 0, &image);
}

fl_image host_image(host *self, VkFormat format, fl_size size) {
    fl_image made = {.format = format, .size = size, .before = {.layout = VK_IMAGE_LAYOUT_GENERAL},
                     .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                              VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
                              .format = format, .extent = {size.width, size.height, 1}, .mipLevels = 1,
                              .arrayLayers = 1, .samples = VK_SAMPLE_COUNT_1_BIT, .usage = made.usage};
    MUST(vkCreateImage(self->device, &info, NULL, &made.image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(self->device, made.image, &needs);
    MUST(vkBindImageMemory(self->device, made.image, allocate(self, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = made.image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format, .subresourceRange = WHOLE};
    MUST(vkCreateImageView(self->device, &view, NULL, &made.view));
    host_begin(self);
    barrier(self, made.image);
    host_submit(self);
    return self->images[self->image_count++] = made;
}

void host_begin(host *self) {
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    MUST(vkQueueWaitIdle(self->queue));
    MUST(vkResetCommandPool(self->device, self->pool, 0));
    MUST(vkBeginCommandBuffer(self->commands, &info));
    barrier(self, VK_NULL_HANDLE);
    self->uploaded_bytes = 0;
}

static VkBufferImageCopy region(const fl_image *image, VkDeviceSize offset) {
    return (VkBufferImageCopy){.bufferOffset = offset, .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                               .imageExtent = {image->size.width, image->size.height, 1}};
}

void *host_upload(host *self, const fl_image *image, uint32_t pixel_bytes) {
    VkBufferImageCopy copy = region(image, self->uploaded_bytes);
    vkCmdCopyBufferToImage(self->commands, self->buffer, image->image, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    self->uploaded_bytes += (VkDeviceSize)image->size.width * image->size.height * pixel_bytes;
    return self->mapped + copy.bufferOffset;
}

void host_submit(host *self) {
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &self->commands};
    MUST(vkEndCommandBuffer(self->commands));
    MUST(vkQueueSubmit(self->queue, 1, &info, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(self->queue));
}

const uint8_t *host_download(host *self, const fl_image *image) {
    VkBufferImageCopy copy = region(image, 0);
    host_begin(self);
    vkCmdCopyImageToBuffer(self->commands, image->image, VK_IMAGE_LAYOUT_GENERAL, self->buffer, 1, &copy);
    barrier(self, VK_NULL_HANDLE);
    host_submit(self);
    return self->mapped;
}

void host_destroy(host *self) {
    for (uint32_t i = 0; i < self->image_count; i++) {
        vkDestroyImageView(self->device, self->images[i].view, NULL);
        vkDestroyImage(self->device, self->images[i].image, NULL);
    }
    vkDestroyBuffer(self->device, self->buffer, NULL);
    for (uint32_t i = 0; i < self->memory_count; i++) vkFreeMemory(self->device, self->memory[i], NULL);
    vkDestroyCommandPool(self->device, self->pool, NULL);
    vkDestroyDevice(self->device, NULL);
    if (self->messenger) {
        PFN_vkVoidFunction destroy = vkGetInstanceProcAddr(self->instance, "vkDestroyDebugUtilsMessengerEXT");
        ((PFN_vkDestroyDebugUtilsMessengerEXT)destroy)(self->instance, self->messenger, NULL);
    }
    vkDestroyInstance(self->instance, NULL);
}
