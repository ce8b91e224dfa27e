// framelift: upscaling, frame generation and pacing. Apache-2.0.
// Generated from the Rust source; `UPDATE_HEADER=1 cargo test -p framelift-capi` writes it again.
//
// - Zero means the default in every field. Begin each struct that has a `struct_size` with FL_INIT.
// - A call that fails changes nothing, and fl_last_error() says why.
// - Pointers may be null only where a comment says so. Nothing keeps a pointer to a struct after the call.
// - Any thread may make any call. Calls on one handle take turns.
// - Truth values are 0 or 1.

#ifndef FRAMELIFT_H
#define FRAMELIFT_H

#include <stddef.h>
#include <stdint.h>

// A host on Metal alone defines FL_NO_VULKAN, and needs no Vulkan header.
#ifndef FL_NO_VULKAN
#include <vulkan/vulkan_core.h>
#else
typedef void *VkInstance, *VkPhysicalDevice, *VkDevice, *VkQueue, *VkCommandBuffer;
typedef uint64_t VkImage, VkImageView, VkSemaphore, VkDeviceMemory, VkPipelineCache, VkSurfaceKHR, VkBuffer;
typedef int32_t VkResult, VkFormat, VkImageLayout, VkColorSpaceKHR, VkPresentModeKHR;
typedef uint32_t VkImageUsageFlags, VkPipelineStageFlags, VkAccessFlags, VkBufferUsageFlags, VkCompositeAlphaFlagsKHR;
typedef void (*PFN_vkGetInstanceProcAddr)(void), (*PFN_vkGetDeviceProcAddr)(void);
typedef struct VkAllocationCallbacks VkAllocationCallbacks;
typedef struct VkMemoryRequirements VkMemoryRequirements;
#endif

// Begins a struct of `type`, as in `fl_upscaler_desc desc = {FL_INIT(fl_upscaler_desc), .display_size = {3840, 2160}};`
#define FL_INIT(type) .struct_size = sizeof(type), .version = FL_VERSION

#define FL_MAX_CHOICES 16

#define FL_MAX_FINDINGS 8

#define FL_MAX_PASSES 64

// The largest half float: what the dominant light's signal holds where nothing blocks it.
#define FL_FULLY_LIT 65504.0

// The version of this header, for each struct's `version`.
#define FL_VERSION 1

// The most frames to generate for one pair.
#define FL_MAX_SAMPLES 16

#define FL_MAX_PRESENTS 17

// The usual ratios of display size to render size.
#define FL_RATIO_NATIVE 1.0

#define FL_RATIO_QUALITY 1.5

#define FL_RATIO_BALANCED 1.7

#define FL_RATIO_PERFORMANCE 2.0

#define FL_RATIO_ULTRA_PERFORMANCE 3.0

// One effect with its history and GPU resources. It records into the host's command buffers, and never submits or waits.
typedef struct fl_context fl_context;

// The host's Vulkan device, as framelift knows it.
typedef struct fl_device fl_device;

// Picks the largest render size whose frames meet a target time.
typedef struct fl_governor fl_governor;

// An MTLTexture with its colour space and alpha mode, for fl_image's `metal`. Keep it from frame to frame.
typedef struct fl_metal_texture fl_metal_texture;

// Asks for a reset when focus, visibility or presentation has come or gone, even if it came back between two frames.
typedef struct fl_presence fl_presence;

// Owns a swapchain, and on a thread of its own shows the host's frames with generated ones between them.
typedef struct fl_presenter fl_presenter;

// A queue that the host lends. It keeps what destroyed streams still need.
typedef struct fl_queue fl_queue;

// Decides which frames to generate, and when real and generated frames reach the screen. All its times are
// nanoseconds on one monotonic clock that starts above zero.
typedef struct fl_scheduler fl_scheduler;

// A player's choices, on one device. Each model keeps its own.
typedef struct fl_settings fl_settings;

// One sequence of frames with its own history, which submits to a queue. No call on it waits for the GPU.
typedef struct fl_stream fl_stream;

// A claim on one generated frame.
typedef struct fl_ticket fl_ticket;

// A checked model file.
typedef struct fl_weights fl_weights;

// FL_OK, or why a call failed.
typedef int32_t fl_result;

typedef struct fl_size {
    uint32_t width;
    uint32_t height;
} fl_size;

typedef struct fl_settings_desc {
    uint32_t struct_size;
    uint32_t version;
    // May be null, for a device with no optional feature.
    struct fl_device *device;
    struct fl_size display_size;
    // The game gives no depth, motion or jitter.
    uint32_t no_motion;
} fl_settings_desc;

typedef struct fl_setting_choice {
    char key[32];
    char label[32];
    // Why it cannot be had here; empty if it can.
    char why_not[64];
} fl_setting_choice;

// One row of a menu, as it stands. Keys never change between releases; labels and help are in English.
typedef struct fl_setting {
    uint32_t struct_size;
    uint32_t version;
    char key[64];
    char label[64];
    char help[160];
    uint32_t visible;
    // For a slider. Numbers between steps are valid.
    float number;
    float least;
    float most;
    float step;
    // For a list; `choice_count` is 0 for a slider.
    uint32_t chosen;
    uint32_t choice_count;
    struct fl_setting_choice choices[FL_MAX_CHOICES];
} fl_setting;

typedef struct fl_saved_setting {
    char key[64];
    char value[64];
} fl_saved_setting;

typedef uint32_t fl_upscale_model;

// How depth is stored. Inverted: near is 1. Infinite: there is no far plane.
typedef uint32_t fl_depth;

// What a context measures with GPU timestamps.
typedef uint32_t fl_timing;

// How a context is run, whatever its effect.
typedef struct fl_context_options {
    // How many recordings may be in flight before recording has to allocate for more. The default is 8.
    uint32_t in_flight;
    fl_timing timing;
} fl_context_options;

// What is fixed when an upscaler is created.
typedef struct fl_upscaler_desc {
    uint32_t struct_size;
    uint32_t version;
    struct fl_size display_size;
    // The default is `display_size`.
    struct fl_size max_render_size;
    fl_upscale_model model;
    // The default is VK_FORMAT_R16G16B16A16_SFLOAT.
    VkFormat output_format;
    fl_depth depth;
    // Colour is sRGB-encoded although its format does not say so, and the output is to be so too.
    uint32_t srgb_encoded;
    // Upscales alpha too.
    uint32_t alpha;
    // Lets frames ask for `sharpness`.
    uint32_t sharpening;
    // Every frame comes as a checkerboard.
    uint32_t checkerboard;
    // Lets frames ask for a `debug_view`.
    uint32_t debug_views;
    struct fl_context_options context;
    // Retrained weights, in place of the built-in ones; may be null. With FL_UPSCALE_AUTO, they pick the model.
    struct fl_weights *weights;
    // With FL_UPSCALE_AUTO, picks the best model within this GPU time. By default the device's class decides.
    float time_budget_ms;
    // What FL_UPSCALE_TEMPORAL took here. By default a typical speed of the device's class is assumed.
    float temporal_ms;
} fl_upscaler_desc;

// What the settings ask of each frame.
typedef struct fl_frame_settings {
    uint32_t struct_size;
    uint32_t version;
    // Of display size to render size; with `target_fps`, the largest for a governor.
    float ratio;
    // 0 unless the resolution is dynamic.
    float target_fps;
    float sharpness;
} fl_frame_settings;

// Part of an image. All zeros is the whole of it.
typedef struct fl_rect {
    uint32_t x;
    uint32_t y;
    struct fl_size size;
} fl_rect;

// An image's layout, with the stages and accesses that use it. With no stage, any use is assumed.
typedef struct fl_image_state {
    VkImageLayout layout;
    VkPipelineStageFlags stage;
    VkAccessFlags access;
} fl_image_state;

// One level and layer of a single-sampled, optimally tiled 2D image. An optional image is absent if `image` is null.
typedef struct fl_image {
    VkImage image;
    // A 2D view of that level and layer; of the depth aspect alone for a depth format.
    VkImageView view;
    VkFormat format;
    // Inputs need SAMPLED. Outputs need STORAGE, or TRANSFER_DST where fl_device_writes_directly says no.
    VkImageUsageFlags usage;
    struct fl_size size;
    uint32_t mip_level;
    uint32_t array_layer;
    struct fl_rect rect;
    // How the commands before framelift's left it. UNDEFINED is only for an output that is written whole.
    struct fl_image_state before;
    // How the commands after framelift's need it. The default layout is that of `before`, or GENERAL for UNDEFINED.
    struct fl_image_state after;
    // For a stream on Metal, give this in place of all the above but `rect`.
    struct fl_metal_texture *metal;
} fl_image;

// Column-major matrices with no jitter; clip space has y up, and depth from 0 to 1. All zeros is no camera.
typedef struct fl_camera {
    float view[16];
    float projection[16];
} fl_camera;

// Which pixels a frame holds, packed at half width: those where x + y is even, or odd.
typedef uint32_t fl_checkerboard;

// What to show in place of the picture.
typedef uint32_t fl_upscale_view;

// One rendered frame. The size of `color` is the render size, which may change from frame to frame.
typedef struct fl_upscale_frame {
    uint32_t struct_size;
    uint32_t version;
    // Jittered linear light.
    struct fl_image color;
    // Device depth. The temporal model needs it.
    struct fl_image depth;
    // From each pixel to where its surface was a frame ago, at render or display size.
    struct fl_image motion;
    struct fl_image output;
    // Optional: 1 where only this frame is to be trusted, as under particles.
    struct fl_image reactive;
    // Optional: 1 where what is seen does not follow `motion`, as through glass.
    struct fl_image transparency;
    // Optional: a 1x1 image that holds the exposure, in place of `exposure`.
    struct fl_image exposure_image;
    // With it, surfaces that write no motion move as still scenery does.
    struct fl_camera camera;
    // How far the picture is shifted, in render pixels, with x right and y down.
    float jitter[2];
    // Turns `motion` into render pixels. The default is (1, 1).
    float motion_scale[2];
    // What `motion` holds where no surface wrote it, if `has_unwritten_motion`.
    float unwritten_motion[2];
    uint32_t has_unwritten_motion;
    uint32_t motion_has_jitter;
    // History is void, as after a cut.
    uint32_t reset;
    // The factor that the host's tone mapper applies. By default it is measured on the GPU.
    float exposure;
    // What the host has multiplied `color` by. The default is 1.
    float pre_exposure;
    // From 0 to 1.
    float sharpness;
    fl_checkerboard checkerboard;
    fl_upscale_view debug_view;
} fl_upscale_frame;

// A mistake in an integration.
typedef uint32_t fl_mistake;

typedef struct fl_finding {
    fl_mistake mistake;
    // To mend motion or jitter, swap x and y if this says so, and then multiply by `factor`.
    uint32_t swapped;
    float factor[2];
    // Says what to set, and ends with a zero.
    char message[240];
} fl_finding;

// Of two mistakes in motion and jitter, the larger hides the smaller: mend it, and look again.
typedef struct fl_findings {
    uint32_t struct_size;
    uint32_t version;
    // 0 until a few frames in a row have retired.
    uint32_t decided;
    uint32_t count;
    struct fl_finding findings[FL_MAX_FINDINGS];
} fl_findings;

// What is fixed when a composer is created.
typedef struct fl_composer_desc {
    uint32_t struct_size;
    uint32_t version;
    struct fl_size max_size;
    // The default is VK_FORMAT_R16G16B16A16_SFLOAT.
    VkFormat output_format;
    struct fl_context_options context;
} fl_composer_desc;

// The output is emission, plus each lobe's signals times its albedo, plus the unshadowed light times its visibility.
// All inputs are optional, and at the output's size. Missing light counts as 0, and a missing factor as 1.
typedef struct fl_compose_frame {
    uint32_t struct_size;
    uint32_t version;
    struct fl_image output;
    struct fl_image emission;
    struct fl_image direct_diffuse;
    struct fl_image indirect_diffuse;
    struct fl_image diffuse_albedo;
    struct fl_image direct_specular;
    struct fl_image indirect_specular;
    struct fl_image specular_albedo;
    struct fl_image unshadowed_light;
    struct fl_image light_visibility;
} fl_compose_frame;

typedef struct fl_pass_time {
    // Ends with a zero.
    char name[40];
    double gpu_ms;
} fl_pass_time;

// A context's memory, and the times of the recording that retired last; those are zero until timing has any.
typedef struct fl_context_status {
    uint32_t struct_size;
    uint32_t version;
    uint64_t memory_bytes;
    // The part that holds nothing from one frame to the next.
    uint64_t scratch_bytes;
    uint64_t timed_frame_id;
    double gpu_ms;
    uint32_t pass_count;
    struct fl_pass_time passes[FL_MAX_PASSES];
} fl_context_status;

// Two frames' cameras, and the most that a camera may change without it being a cut.
typedef struct fl_camera_pair {
    uint32_t struct_size;
    uint32_t version;
    struct fl_camera previous;
    struct fl_camera current;
    // In the world's units. The default is 256.
    float max_jump;
    // The default is a right angle.
    float max_turn_rad;
    // Of the vertical field of view. The default is 0.35.
    float max_lens_rad;
} fl_camera_pair;

// Why two cameras cannot be one shot.
typedef uint32_t fl_cut;

// A set of signals.
typedef uint32_t fl_signals;

// What the depth image holds: the distance along the view axis, or the depth buffer itself.
typedef uint32_t fl_depth_encoding;

// How one image holds the world-space normal and the roughness, whose square is GGX's width.
typedef uint32_t fl_normal_encoding;

// What is fixed when a denoiser is created.
typedef struct fl_denoiser_desc {
    uint32_t struct_size;
    uint32_t version;
    struct fl_size max_size;
    // Those that every frame has. At least one is radiance or the dominant light.
    fl_signals signals;
    // Those of them that are traced at every other pixel, and packed at half width.
    fl_signals checkerboard;
    fl_depth_encoding depth;
    fl_normal_encoding normals;
    // Radiance comes multiplied by its albedo, and leaves so.
    uint32_t albedo_in_signals;
    // Of the dominant light's output: VK_FORMAT_R8_UNORM, the default, or VK_FORMAT_R16_SFLOAT.
    VkFormat visibility_format;
    struct fl_context_options context;
} fl_denoiser_desc;

// What the alpha of a signal's input holds. A hit distance is in the units of depth, and 0 where no ray was traced.
typedef uint32_t fl_signal_alpha;

// One signal. It is absent if both images are null.
typedef struct fl_signal {
    // A checkerboard is half as wide, rounded up, or fills the left half of a full-size image.
    struct fl_image input;
    // At full size: RGBA16F for radiance, and R8 for the others. It may be the same image as `input`.
    struct fl_image output;
    fl_signal_alpha alpha;
    fl_checkerboard checkerboard;
} fl_signal;

// One traced frame. The size of `depth` is the picture's, and may change from frame to frame.
typedef struct fl_denoise_frame {
    uint32_t struct_size;
    uint32_t version;
    struct fl_image depth;
    struct fl_image normal_roughness;
    // From each pixel to where its surface was a frame ago; third, previous minus current linear depth.
    struct fl_image motion;
    // Needed with that lobe's radiance. Where it is black, the signal is taken not to exist.
    struct fl_image diffuse_albedo;
    struct fl_image specular_albedo;
    struct fl_signal direct_diffuse;
    struct fl_signal indirect_diffuse;
    struct fl_signal direct_specular;
    // Its alpha must hold the hit distance.
    struct fl_signal indirect_specular;
    // The distance to what blocks the light, or FL_FULLY_LIT. Its result is visibility, from 0 to 1.
    struct fl_signal dominant_light;
    struct fl_signal ambient_occlusion;
    struct fl_signal specular_occlusion;
    // Of the view matrix only the rotation is used.
    struct fl_camera camera;
    // The camera's previous position minus its current one, in world space.
    float camera_delta[3];
    // Turns `motion` into pixels, and into the change in distance. No part is 0. The default is (1, 1, 1).
    float motion_scale[3];
    // How far the picture is shifted, in pixels, with x right and y down.
    float jitter[2];
    // The least and the greatest linear depth to denoise; other pixels pass through. The default is (0, 65000).
    float depth_bounds[2];
    // From the dominant light towards what it lights, in world space.
    float light_direction[3];
    // Half the angle that it covers: 0.0047 for the sun.
    float light_angular_radius_rad;
    // History is void, as after a cut.
    uint32_t reset;
} fl_denoise_frame;

// The kinds of rule that a frame breaks.
typedef uint32_t fl_problems;

typedef struct fl_denoise_report {
    uint32_t struct_size;
    uint32_t version;
    // 0 if the frame keeps the contract.
    fl_problems problems;
    // A line for each problem, with the field, its value and the fix, as far as they fit. Ends with a zero.
    char text[2048];
} fl_denoise_report;

// Memory for one image or buffer.
typedef struct fl_allocation {
    VkDeviceMemory memory;
    uint64_t offset;
    // Its first byte, if it was asked for mapped.
    void *mapped;
    // For the allocator's own use.
    uint64_t token;
} fl_allocation;

// The host's allocator of device memory: both functions, or neither. `linear` tells a buffer from an image.
typedef struct fl_allocator {
    void *user;
    VkResult (*allocate)(void *user,
                         const VkMemoryRequirements *requirements,
                         uint32_t linear,
                         uint32_t mapped,
                         struct fl_allocation *allocation);
    void (*release)(void *user, const struct fl_allocation *allocation);
} fl_allocator;

// Optional features, as bits. framelift needs none, and uses only those that it is told of.
typedef uint32_t fl_features;

// A device of Vulkan 1.2 or later. All that this names must outlive everything made from the fl_device.
typedef struct fl_device_desc {
    uint32_t struct_size;
    uint32_t version;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    // The default is the one that `get_instance_proc_addr` returns.
    PFN_vkGetDeviceProcAddr get_device_proc_addr;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkPipelineCache pipeline_cache;
    // Given to every vkCreate and vkDestroy; may be null.
    const VkAllocationCallbacks *allocation_callbacks;
    // By default each image and buffer gets a vkAllocateMemory of its own.
    struct fl_allocator allocator;
    fl_features enabled_features;
} fl_device_desc;

// What effects may use on a device.
typedef struct fl_capabilities {
    uint32_t struct_size;
    uint32_t version;
    struct fl_size max_size;
    uint32_t uses_float16;
    uint32_t uses_subgroups;
    uint32_t uses_dot_products;
    uint32_t uses_matrices;
} fl_capabilities;

// Gets the message of each call that fails, on that call's thread. The text lives until it returns.
typedef void (*fl_log_callback)(void *user, fl_result result, const char *message);

// What some features add to VkDeviceCreateInfo. It points into itself, so do not copy it.
typedef struct fl_device_extensions {
    uint32_t struct_size;
    uint32_t version;
    // Add these to ppEnabledExtensionNames.
    const char *names[8];
    uint32_t name_count;
    // The start of the pNext chain.
    const void *next;
    uint64_t room[32];
} fl_device_extensions;

// What is fixed when an estimator of optical flow is created.
typedef struct fl_flow_desc {
    uint32_t struct_size;
    uint32_t version;
    struct fl_size max_size;
    // The default is VK_FORMAT_R32G32_SFLOAT, which every device writes.
    VkFormat output_format;
    struct fl_context_options context;
} fl_flow_desc;

// The curve between the values that an image stores and light.
typedef uint32_t fl_transfer;

// Two frames of one size, ready to display, and where their motion goes.
typedef struct fl_flow_frame {
    uint32_t struct_size;
    uint32_t version;
    struct fl_image previous;
    struct fl_image current;
    // Of any size. It gets the motion from each place in `current` to `previous`, in their pixels.
    struct fl_image output;
    // This pair does not follow the last one, whose flow is otherwise tried first.
    uint32_t reset;
    fl_transfer transfer;
    // The range of PQ and scRGB frames. The defaults are 0 and 1000.
    float min_nits;
    float max_nits;
} fl_flow_frame;

// What the GPU found out about the pair that retired last; all zeros before the first.
typedef struct fl_flow_report {
    uint32_t struct_size;
    uint32_t version;
    // How many blocks of the picture have detail in both frames, and how many of those were found again.
    uint32_t textured_blocks;
    uint32_t matched_blocks;
    // The two frames show different shots.
    uint32_t is_cut;
} fl_flow_report;

typedef uint32_t fl_generate_model;

// The optional inputs and abilities of a stream, as bits.
typedef uint32_t fl_stream_features;

typedef struct fl_stream_options {
    // Creation fails without these. A stream also gets all else that is on offer, but geometry only unless `color_only`.
    fl_stream_features required;
    // The most output images that may exist at once, up to 256. The default is 64.
    uint32_t max_outputs;
} fl_stream_options;

// What is fixed when a frame generator or a stream is created.
typedef struct fl_generator_desc {
    uint32_t struct_size;
    uint32_t version;
    // The size of the largest frame; for a stream, of every frame.
    struct fl_size display_size;
    // The size of the largest depth image. The default is `display_size`, and a smaller one saves much memory.
    struct fl_size max_render_size;
    // Frames come with no depth or motion, which saves more.
    uint32_t color_only;
    fl_generate_model model;
    // The default is VK_FORMAT_R8G8B8A8_UNORM.
    VkFormat output_format;
    fl_depth depth;
    // A stream ignores these.
    struct fl_context_options context;
    // A context ignores these.
    struct fl_stream_options stream;
    // Retrained weights for FL_GENERATE_NEURAL, which FL_GENERATE_AUTO then picks; may be null.
    struct fl_weights *weights;
} fl_generator_desc;

// What a frame generator runs.
typedef struct fl_generate_choice {
    uint32_t struct_size;
    uint32_t version;
    // Never FL_GENERATE_AUTO.
    fl_generate_model model;
    // The CRC-32 of its weights; 0 if it has none.
    uint32_t checksum;
} fl_generate_choice;

// A rendered frame.
typedef struct fl_real_frame {
    // Rises by one for each rendered frame.
    uint64_t id;
    // The moment that it shows, on a clock that starts above zero.
    uint64_t time_ns;
    // Ready to display: the scene alone with FL_HUD_PLANE, and otherwise the finished frame.
    struct fl_image color;
    // Optional, both or neither. The previous frame may leave them out.
    struct fl_image depth;
    struct fl_image motion;
    // Optional, with those: from the previous frame to this one, at the size of `motion` and stored likewise.
    struct fl_image forward_motion;
    // For FL_HUD_PLANE: the UI on a transparent background.
    struct fl_image ui;
    // For FL_HUD_HUDLESS: the frame before its UI was drawn.
    struct fl_image hudless;
    struct fl_camera camera;
    // How far `depth` and `motion` are shifted, in render pixels.
    float jitter[2];
    // Turns `motion` into render pixels. The default is (1, 1).
    float motion_scale[2];
    uint32_t motion_has_jitter;
    uint32_t ui_premultiplied;
    fl_transfer ui_transfer;
} fl_real_frame;

// What the host tells of its UI.
typedef uint32_t fl_hud;

// The real frame whose UI a generated frame shows.
typedef uint32_t fl_ui_source;

// What to show in place of the picture.
typedef uint32_t fl_generate_view;

// Two real frames, and how to generate between them.
typedef struct fl_frame_pair {
    uint32_t struct_size;
    uint32_t version;
    // With `reset` it is not read, and may be all zeros.
    struct fl_real_frame previous;
    struct fl_real_frame current;
    // Optional, for a lens effect that moved the colour alone: UV after it minus UV before.
    struct fl_image distortion;
    // The part of the display to interpolate.
    struct fl_rect rect;
    // The current frame does not follow from the previous, and is itself the output.
    uint32_t reset;
    fl_transfer transfer;
    // The range of PQ and scRGB frames. The defaults are 0, 1000, and 203 for the white of SDR UI.
    float min_nits;
    float max_nits;
    float white_nits;
    fl_hud hud;
    fl_ui_source ui_source;
    // Interpolates even between frames that have nothing in common.
    uint32_t ignore_cuts;
    // Moves things at constant speed, where by default their paths bend.
    uint32_t straight_paths;
    fl_generate_view debug_view;
} fl_frame_pair;

// What an output holds.
typedef uint32_t fl_generated;

typedef struct fl_governor_desc {
    uint32_t struct_size;
    uint32_t version;
    struct fl_size display_size;
    // The most GPU time that a frame should take.
    uint64_t target_ns;
    // Of display size to render size. The defaults are 1 and 2.
    float min_ratio;
    float max_ratio;
} fl_governor_desc;

// The host's Metal objects, which framelift retains. Give one of the two, or both.
typedef struct fl_metal_queue_desc {
    uint32_t struct_size;
    uint32_t version;
    // An `id<MTLDevice>`.
    void *device;
    // An `id<MTLCommandQueue>` with a maxCommandBufferCount of 4096. By default framelift creates one.
    void *queue;
} fl_metal_queue_desc;

// What a texture's alpha means. A UI plane is not opaque.
typedef uint32_t fl_alpha;

// On Metal these stand in for fl_frame_pair's `transfer`, and fl_real_frame's `ui_transfer` and `ui_premultiplied`.
typedef struct fl_metal_texture_desc {
    uint32_t struct_size;
    uint32_t version;
    // An `id<MTLTexture>` of type 2D, which framelift retains.
    void *texture;
    fl_transfer transfer;
    fl_alpha alpha;
} fl_metal_texture_desc;

// When the scheduler hands out presents.
typedef uint32_t fl_queueing;

// The scheduler's settings, and the display.
typedef struct fl_scheduler_desc {
    uint32_t struct_size;
    uint32_t version;
    // The refresh rate, or the top rate of a variable display. A scheduler needs it; a presenter can find it.
    double refresh_hz;
    uint32_t variable_refresh;
    // 2, 3 or 4 frames shown for each rendered one, or 1 for no generation. The default fills every refresh.
    uint32_t factor;
    // Adds delay, so that fewer generated frames are late.
    uint32_t prefer_quality;
    fl_queueing queueing;
    // How long before a refresh to call present. The default is a millisecond.
    uint64_t present_lead_ns;
    // The highest rate at which to start frames.
    double source_cap_hz;
    // With the default factor, generation steps aside below this source rate, and from this share of the refresh rate.
    double min_source_hz;
    double max_source_share;
    // Where the generated frame lies in its pair at factor 2. By default that follows from its refresh.
    float sample_position;
    // The most frames to generate for one pair.
    uint32_t max_samples;
    // Source frames to sit out after repeated misses.
    uint32_t cooldown_frames;
} fl_scheduler_desc;

// Why nothing is generated for a source frame.
typedef uint32_t fl_bypass;

// The frames to generate between a source frame and the one before it.
typedef struct fl_request {
    uint32_t struct_size;
    uint32_t version;
    // The moment that each depicts.
    uint64_t times_ns[FL_MAX_SAMPLES];
    // A result that comes after this gives way to a real frame.
    uint64_t ready_by_ns[FL_MAX_SAMPLES];
    // The latest time to call present, when each should appear, and when it is dropped rather than shown.
    uint64_t deadlines_ns[FL_MAX_SAMPLES];
    uint64_t visible_ns[FL_MAX_SAMPLES];
    uint64_t expiry_ns[FL_MAX_SAMPLES];
    uint32_t count;
    // Why `count` is 0.
    fl_bypass bypass;
    // This is the one trial after a cooldown.
    uint32_t probe;
} fl_request;

// What the presenting thread should do next.
typedef struct fl_decision {
    uint32_t struct_size;
    uint32_t version;
    // If not 0, present now and ask again; this number is what fl_scheduler_shown takes.
    uint64_t present_id;
    // Otherwise, when to ask again, or sooner if a frame or a result comes. 0 is only then.
    uint64_t wait_until_ns;
    // The source frame to present, or the one whose request made the picture.
    uint64_t frame_id;
    // The latest time to call present, and when the picture should appear.
    uint64_t deadline_ns;
    uint64_t visible_ns;
    // Whether to present the generated frame at `index` in that request.
    uint32_t generated;
    uint32_t index;
    // The moment that the picture depicts.
    uint64_t time_ns;
    // It is the last picture again, which holds a place in the FIFO queue.
    uint32_t repeat;
} fl_decision;

// What a scheduler has done so far.
typedef struct fl_pacing_stats {
    uint32_t struct_size;
    uint32_t version;
    uint64_t source_frames;
    uint64_t presented_real;
    uint64_t presented_generated;
    // Source frames for which nothing was generated.
    uint64_t bypassed;
    // Frames that were due but never appeared.
    uint64_t dropped;
    double source_hz;
    double shown_hz;
    // The recent delay beyond what real frames pay anyway.
    int64_t added_delay_ns;
    // That delay and `shown_hz` come from display feedback, and are not just the planned ones.
    uint32_t measured;
    // Why nothing was generated for the newest source frame.
    fl_bypass bypass;
    // Real frames left out on purpose, because they fell between refreshes.
    uint64_t skipped_real;
    uint64_t cooldowns;
    // The refresh rate in use, as feedback has refined it.
    double refresh_hz;
    // The recent mean time from a source frame's arrival to the end of its request.
    uint64_t generation_ns;
    // The recent mean of shown time minus content time.
    int64_t delay_ns;
} fl_pacing_stats;

// How the presenter learns when frames appear.
typedef uint32_t fl_feedback;

// What is fixed when a presenter is created.
typedef struct fl_presenter_desc {
    uint32_t struct_size;
    uint32_t version;
    // It has no other swapchain, and outlives the presenter.
    VkSurfaceKHR surface;
    // May be null. The presenter chooses `queueing` and `present_lead_ns` itself.
    const struct fl_scheduler_desc *pacing;
    fl_feedback feedback;
    // The host renders on another queue, so each present can wait until its picture is ready.
    uint32_t own_queue;
    VkColorSpaceKHR color_space;
    // The default is opaque.
    VkCompositeAlphaFlagsKHR composite_alpha;
    // As in fl_generator_desc.
    struct fl_size max_render_size;
    fl_depth depth;
    fl_generate_model model;
    struct fl_weights *weights;
} fl_presenter_desc;

// A value of a timeline semaphore, or on Metal of an event. All zeros is now.
typedef struct fl_sync_point {
    VkSemaphore semaphore;
    uint64_t value;
    // An `id<MTLSharedEvent>`.
    void *metal_event;
} fl_sync_point;

// What goes with a finished frame.
typedef struct fl_presentation {
    uint32_t struct_size;
    uint32_t version;
    // When the host's writes to the frame's images are done.
    struct fl_sync_point ready;
    // With FL_HUD_PLANE, the scene with its UI laid over it, to show as the real frame.
    struct fl_image composed;
    // Colour runs from 16 to 235 in 8 bits, as in video.
    uint32_t limited_range;
} fl_presentation;

// What a presenter is doing.
typedef struct fl_presenter_status {
    uint32_t struct_size;
    uint32_t version;
    // Frames that a newer one replaced before the presenter took them.
    uint64_t replaced;
    // Swapchains created so far.
    uint64_t swapchains;
    // The refresh rate, if the presenter had to measure it. Give it to the next one on this display.
    double measured_refresh_hz;
    // 0x0 before the first frame, and while the window is minimised.
    struct fl_size surface_size;
    // Why generation was refused or failed, until it next works; else empty. Real frames are shown meanwhile.
    char generation_error[256];
    // The feedback in use.
    fl_feedback feedback;
} fl_presenter_status;

// A picture that appeared. With no feedback, times are planned ones.
typedef struct fl_shown {
    uint64_t shown_ns;
    // The moment that it depicts.
    uint64_t time_ns;
    uint32_t generated;
} fl_shown;

// A queue with compute, on a device that has timelineSemaphore enabled.
typedef struct fl_queue_desc {
    uint32_t struct_size;
    uint32_t version;
    VkQueue queue;
    uint32_t family;
    // The lock that the host holds around its own calls on the queue: called with 1 to take it, and 0 to give it
    // back. Null if the host makes no such call while framelift can.
    void (*lock)(void *user, uint32_t take);
    void *user;
} fl_queue_desc;

// What is fixed when a radiance cache is created.
typedef struct fl_radiance_desc {
    uint32_t struct_size;
    uint32_t version;
    // The most queries and training samples in a frame. Both are required.
    uint32_t max_queries;
    uint32_t max_training_samples;
    // How many patches of surface it can hold. The default is 262,144.
    uint32_t cells;
    struct fl_context_options context;
} fl_radiance_desc;

// The stages and accesses that use a buffer. All zeros stands for any use.
typedef struct fl_buffer_state {
    VkPipelineStageFlags stage;
    VkAccessFlags access;
} fl_buffer_state;

// Part of a buffer.
typedef struct fl_buffer {
    VkBuffer buffer;
    // A multiple of 256.
    uint64_t offset;
    // The length of the part; not VK_WHOLE_SIZE.
    uint64_t bytes;
    // It needs STORAGE_BUFFER.
    VkBufferUsageFlags usage;
    // How the commands before framelift's used it, and how those after will.
    struct fl_buffer_state before;
    struct fl_buffer_state after;
} fl_buffer;

// One frame's work for a radiance cache. Each of the first four buffers holds its capacity, at 16 bytes an element.
typedef struct fl_radiance_frame {
    uint32_t struct_size;
    uint32_t version;
    // Read: an fl_surface_point for each query.
    struct fl_buffer queries;
    // Written: four floats for each query: RGB, and how many samples that rests on. All 0 where nothing is known.
    struct fl_buffer results;
    // Read: an fl_surface_point for each training sample.
    struct fl_buffer training_points;
    // Read: four floats for each training sample: RGB, and one that is ignored.
    struct fl_buffer training_targets;
    // Read and zeroed: two uint32_t, the numbers of queries and of training samples. Each is clamped to its capacity.
    struct fl_buffer counters;
    float camera_position[3];
    // A sample is wholly forgotten after this many frames, 2 to 4096. The default is 28.
    float memory_frames;
    // The side of the smallest cell, in world units. The default, 0.125, suits metres.
    float min_cell_size;
    // Farther out, a cell is up to this wide as seen from the camera. The default is 0.06.
    float cell_angle_rad;
    // Brighter targets are cut down to this. The default, 1e12, cuts nothing.
    float max_radiance;
    // Forget everything first.
    uint32_t reset;
    // Leave the counters as they are.
    uint32_t keep_counters;
} fl_radiance_frame;

// What is fixed when a maker of reactive masks is created.
typedef struct fl_reactive_desc {
    uint32_t struct_size;
    uint32_t version;
    // VK_FORMAT_R8_UNORM, the default, R16_SFLOAT, or R8G8B8A8_UNORM, which every device can write.
    VkFormat format;
    struct fl_context_options context;
} fl_reactive_desc;

// One frame's colour before and after its transparent passes, and its mask, all of one size.
typedef struct fl_reactive_frame {
    uint32_t struct_size;
    uint32_t version;
    struct fl_image opaque;
    struct fl_image color;
    struct fl_image output;
    // A change of less than this share of a pixel's brightness is not marked. The default is 0.05.
    float threshold;
    // How fast the mask rises past the threshold. The default is 1.5.
    float scale;
    // The mask's largest value. The default is 0.9.
    float ceiling;
} fl_reactive_frame;

// What is fixed when a sharpener is created.
typedef struct fl_sharpener_desc {
    uint32_t struct_size;
    uint32_t version;
    struct fl_size max_size;
    // The default is VK_FORMAT_R16G16B16A16_SFLOAT.
    VkFormat output_format;
    // Colour is sRGB-encoded although its format does not say so, and the output is to be so too.
    uint32_t srgb_encoded;
    struct fl_context_options context;
} fl_sharpener_desc;

// One picture to sharpen. Its alpha is kept.
typedef struct fl_sharpen_frame {
    uint32_t struct_size;
    uint32_t version;
    struct fl_image color;
    // At the same size.
    struct fl_image output;
    // From 0 to 1.
    float sharpness;
} fl_sharpen_frame;

// What to generate between a pair.
typedef struct fl_submission {
    uint32_t struct_size;
    uint32_t version;
    // When the host's writes to each frame's images are done.
    struct fl_sync_point previous_ready;
    struct fl_sync_point current_ready;
    // The moments to generate, rising. With a count of 0, the one half way.
    uint64_t times_ns[FL_MAX_SAMPLES];
    uint32_t time_count;
    // Colour runs from 16 to 235 in 8 bits, as in video.
    uint32_t limited_range;
} fl_submission;

// One frame that is being generated.
typedef struct fl_stream_output {
    struct fl_ticket *ticket;
    // In the general layout. The host may sample it or copy from it, from `written` until it finishes the ticket.
    struct fl_image image;
    // On Metal, the `id<MTLTexture>` in place of `image`. The ticket keeps it and the event of `written` alive.
    void *metal_texture;
    // From here on the pair's images are no longer read.
    struct fl_sync_point written;
    fl_generated generated;
} fl_stream_output;

// What a stream can do, and what became of its tickets. A ticket is counted once the GPU and the host are done with it.
typedef struct fl_stream_status {
    uint32_t struct_size;
    uint32_t version;
    uint64_t presented;
    uint64_t bypassed;
    uint64_t dropped;
    uint32_t in_flight;
    // The output images that exist.
    uint32_t outputs;
    fl_stream_features features;
} fl_stream_status;

// What the host did with a generated frame.
typedef uint32_t fl_fate;

typedef struct fl_image_count {
    // The count to create the swapchain with.
    uint32_t images;
    // How many of them one source frame can acquire at once.
    uint32_t frames;
} fl_image_count;

// One source frame's acquires. The host has `frames_in_flight` * `frames` acquire semaphores, and one present
// semaphore for each image.
typedef struct fl_acquire_desc {
    uint32_t struct_size;
    uint32_t version;
    uint64_t source_frame;
    // Calls vkAcquireNextImageKHR with that acquire semaphore, and with a short timeout unless the image is `required`.
    VkResult (*acquire)(void *user, uint32_t semaphore, uint32_t required, uint32_t *image);
    void *user;
    // Source frames that the host lets the GPU work on at once, waiting on a fence before each reuse.
    uint32_t frames_in_flight;
    // As in fl_image_count.
    uint32_t frames;
    // The images that the swapchain really has.
    uint32_t images;
    // There is no pair, so only the real frame is shown.
    uint32_t reset;
} fl_acquire_desc;

// One image to write and present.
typedef struct fl_present_step {
    // Where its picture lies between the last source frame, 0, and this one, 1. At 1 it is the real frame.
    float position;
    uint32_t image;
    // The acquire semaphore that the writing waits on, and the present semaphore that it signals.
    uint32_t wait_semaphore;
    uint32_t present_semaphore;
} fl_present_step;

// What to write and present, in order.
typedef struct fl_present_plan {
    uint32_t struct_size;
    uint32_t version;
    struct fl_present_step steps[FL_MAX_PRESENTS];
    // 0 if even the first acquire failed.
    uint32_t count;
    // Why there are not more; VK_ERROR_UNKNOWN for an image that is held or unknown. Present first, then deal with it.
    VkResult shortfall;
} fl_present_plan;

// Which model an upscaler runs, and why.
typedef struct fl_upscale_choice {
    uint32_t struct_size;
    uint32_t version;
    // Never FL_UPSCALE_AUTO.
    fl_upscale_model model;
    // The CRC-32 of its weights; 0 if it has none.
    uint32_t checksum;
    // A sentence in English, which ends with a zero.
    char text[160];
} fl_upscale_choice;

typedef struct fl_offset {
    float x;
    float y;
} fl_offset;

// An element of `queries` and of `training_points`.
typedef struct fl_surface_point {
    // In world space.
    float position[3];
    // The geometric normal on the ray's side, times 127, as packSnorm4x8 packs it. The last byte is ignored.
    int8_t normal[4];
} fl_surface_point;

// Motion, after `motion_scale`, has a wrong sign, axis or unit.
#define FL_MISTAKE_MOTION 0

#define FL_MISTAKE_JITTER 1

// These three are declared the wrong way round.
#define FL_MISTAKE_MOTION_HAS_JITTER 2

#define FL_MISTAKE_DEPTH_INVERTED 3

#define FL_MISTAKE_DEPTH_INFINITE 4

// Depth lies outside 0 to 1.
#define FL_MISTAKE_NOT_DEVICE_DEPTH 5

#define FL_MISTAKE_FIELD_OF_VIEW 6

#define FL_TIMING_OFF 0

#define FL_TIMING_TOTAL 1

// Each pass too, which adds a little to the total.
#define FL_TIMING_PASSES 2

#define FL_CUT_NONE 0

// A matrix is not finite, or the view has no inverse.
#define FL_CUT_NOT_FINITE 1

#define FL_CUT_JUMP 2

#define FL_CUT_TURN 3

// The field of view changed too much, or the projection between perspective and orthographic.
#define FL_CUT_LENS 4

#define FL_SIGNAL_DIRECT_DIFFUSE 1

#define FL_SIGNAL_INDIRECT_DIFFUSE 2

#define FL_SIGNAL_DIRECT_SPECULAR 4

#define FL_SIGNAL_INDIRECT_SPECULAR 8

#define FL_SIGNAL_DOMINANT_LIGHT 16

#define FL_SIGNAL_AMBIENT_OCCLUSION 32

#define FL_SIGNAL_SPECULAR_OCCLUSION 64

#define FL_DEPTH_ENCODING_LINEAR 0

#define FL_DEPTH_ENCODING_DEVICE 1

// The normal in RGB, from -1 to 1, and roughness in alpha.
#define FL_NORMALS_SIGNED 0

// The normal in RGB, from 0 to 1, and roughness in alpha.
#define FL_NORMALS_UNSIGNED 1

// The normal on an octahedron around z in RG, from 0 to 1, and roughness in B.
#define FL_NORMALS_OCTAHEDRAL 2

#define FL_SIGNAL_ALPHA_UNUSED 0

#define FL_SIGNAL_ALPHA_HIT_DISTANCE 1

// There is no radiance or light signal, or the frame's signals are not those of the desc.
#define FL_PROBLEM_SIGNALS 1

// An albedo that a signal needs is missing.
#define FL_PROBLEM_MISSING_IMAGE 2

#define FL_PROBLEM_EXTENT 4

#define FL_PROBLEM_FORMAT 8

#define FL_PROBLEM_USAGE 16

// An image comes or leaves in a layout that loses its pixels, or its handle is null.
#define FL_PROBLEM_STATE 32

#define FL_PROBLEM_ALPHA 64

// An output is also another image of the frame, other than its own input.
#define FL_PROBLEM_ALIASING 128

#define FL_PROBLEM_CHECKERBOARD 256

#define FL_PROBLEM_MOTION_SCALE 512

#define FL_PROBLEM_JITTER 1024

#define FL_PROBLEM_CAMERA_DELTA 2048

#define FL_PROBLEM_MATRICES 4096

#define FL_PROBLEM_DEPTH_BOUNDS 8192

#define FL_PROBLEM_DOMINANT_LIGHT 16384

#define FL_OK 0

// An argument was refused.
#define FL_INVALID 1

// The device lacks something that the call needs.
#define FL_UNSUPPORTED 2

#define FL_OUT_OF_MEMORY 3

// Destroy everything, and create it again on a new device.
#define FL_DEVICE_LOST 4

// Vulkan failed in another way, or framelift has a bug.
#define FL_FAILED 5

// shaderFloat16 is enabled.
#define FL_FEATURE_FLOAT16 1

// shaderStorageImageWriteWithoutFormat is enabled.
#define FL_FEATURE_WRITE_WITHOUT_FORMAT 2

// Subgroup operations may be used; there is nothing to enable.
#define FL_FEATURE_SUBGROUPS 4

// The instance has VK_EXT_debug_utils.
#define FL_FEATURE_DEBUG_UTILS 8

// shaderIntegerDotProduct is enabled, as fl_enable_extensions does.
#define FL_FEATURE_DOT_PRODUCT 16

// 16x16x16 cooperative matrices are enabled: all that fl_enable_extensions adds for them, shaderFloat16,
// vulkanMemoryModel and vulkanMemoryModelDeviceScope.
#define FL_FEATURE_MATRICES_16 32

// The same for 8x8x8 matrices.
#define FL_FEATURE_MATRICES_8 64

// FL_GENERATE_NEURAL on a graphics card that affords it, and otherwise FL_GENERATE_ANALYTIC.
#define FL_GENERATE_AUTO 0

// Warps by the host's motion and by optical flow.
#define FL_GENERATE_ANALYTIC 1

// The same warps and more, blended by an 8-bit U-Net.
#define FL_GENERATE_NEURAL 2

#define FL_TRANSFER_SRGB 0

#define FL_TRANSFER_LINEAR 1

// HDR10.
#define FL_TRANSFER_PQ 2

#define FL_TRANSFER_SCRGB 3

// Nothing: UI is interpolated as the scene is.
#define FL_HUD_NONE 0

// It comes in a plane of its own. The best picture.
#define FL_HUD_PLANE 1

// Each frame comes with it and without.
#define FL_HUD_HUDLESS 2

// It is found in the finished frames.
#define FL_HUD_AUTO 3

#define FL_UI_CURRENT 0

#define FL_UI_PREVIOUS 1

#define FL_UI_NEAREST 2

#define FL_GENERATE_VIEW_PICTURE 0

#define FL_GENERATE_VIEW_RAW_MASK 1

#define FL_GENERATE_VIEW_STABLE_MASK 2

#define FL_GENERATE_VIEW_PROTECTED 3

#define FL_GENERATE_VIEW_CONFIDENCE 4

#define FL_GENERATE_VIEW_FLOW 5

// Magenta where `forward_motion` does not undo `motion`.
#define FL_GENERATE_VIEW_DISAGREEMENT 6

#define FL_GENERATED_BETWEEN 0

// The current frame, because of a reset.
#define FL_GENERATED_REAL_AFTER_RESET 1

// The current frame, because its id is not one more than the previous frame's.
#define FL_GENERATED_REAL_AFTER_GAP 2

#define FL_DEPTH_INVERTED_INFINITE 0

#define FL_DEPTH_INVERTED 1

#define FL_DEPTH_STANDARD_INFINITE 2

#define FL_DEPTH_STANDARD 3

#define FL_ALPHA_OPAQUE 0

#define FL_ALPHA_STRAIGHT 1

#define FL_ALPHA_PREMULTIPLIED 2

// Each one shortly before its refresh.
#define FL_QUEUEING_JUST_IN_TIME 0

// A pair's frames at once, to be spaced by FIFO: for hosts with one queue.
#define FL_QUEUEING_AHEAD 1

// A pair's frames at once, for a driver that holds each until its `visible_ns`.
#define FL_QUEUEING_TIMED 2

#define FL_BYPASS_NONE 0

#define FL_BYPASS_OFF 1

#define FL_BYPASS_RESET 2

#define FL_BYPASS_FRAME_GAP 3

// The last request has not finished.
#define FL_BYPASS_BUSY 4

// Results were repeatedly late or failed.
#define FL_BYPASS_COOLDOWN 5

#define FL_BYPASS_SOURCE_TOO_SLOW 6

#define FL_BYPASS_SOURCE_FAST_ENOUGH 7

// No refresh is free between the pair.
#define FL_BYPASS_NO_SLOT 8

#define FL_FEEDBACK_NONE 0

// VK_KHR_present_id and VK_KHR_present_wait are enabled, with their features.
#define FL_FEEDBACK_WAIT 1

// VK_GOOGLE_display_timing is enabled.
#define FL_FEEDBACK_DISPLAY_TIMING 2

// As FL_FEEDBACK_WAIT, which a surface without present timing gets; and so are VK_EXT_present_timing,
// VK_KHR_present_id2, VK_KHR_calibrated_timestamps and the instance's VK_KHR_get_surface_capabilities2, with the features
// presentTiming, presentAtAbsoluteTime and presentId2.
#define FL_FEEDBACK_PRESENT_TIMING 3

// Frames may come with depth and motion.
#define FL_STREAM_GEOMETRY 1

#define FL_STREAM_UI_PLANE 2

#define FL_STREAM_HUDLESS 4

#define FL_STREAM_DISTORTION 8

#define FL_STREAM_AUTO_HUD 16

// Frames may be PQ or scRGB.
#define FL_STREAM_HDR 32

#define FL_STREAM_LIMITED_RANGE 64

// The output is written with no converting pass.
#define FL_STREAM_DIRECT_OUTPUT 128

#define FL_STREAM_HALF_PRECISION 256

#define FL_FATE_PRESENTED 0

// It showed a real frame in its place.
#define FL_FATE_BYPASSED 1

#define FL_FATE_DROPPED 2

// The one that suits the device, or the best within a time budget.
#define FL_UPSCALE_AUTO 0

// From the colour of one frame.
#define FL_UPSCALE_SPATIAL 1

// From colour, depth, motion and jitter, over many frames.
#define FL_UPSCALE_TEMPORAL 2

// A small 8-bit network, for handhelds and integrated GPUs.
#define FL_UPSCALE_LITE 3

// A recurrent 8-bit U-Net.
#define FL_UPSCALE_NEURAL 4

// A U-Net with windowed attention: the best picture.
#define FL_UPSCALE_ATTENTION 5

#define FL_CHECKERBOARD_NONE 0

#define FL_CHECKERBOARD_EVEN 1

#define FL_CHECKERBOARD_ODD 2

#define FL_UPSCALE_VIEW_PICTURE 0

#define FL_UPSCALE_VIEW_MOTION 1

#define FL_UPSCALE_VIEW_DISOCCLUSION 2

#define FL_UPSCALE_VIEW_HISTORY_WEIGHT 3

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

fl_result fl_settings_create(const struct fl_settings_desc *desc, struct fl_settings **settings);

fl_result fl_settings_destroy(struct fl_settings *settings);

// How many rows the catalog has.
uint32_t fl_setting_count(void);

// Read every row again after any change.
fl_result fl_settings_get_row(struct fl_settings *settings, uint32_t index, struct fl_setting *row);

// Picks a choice by its key, for the chosen model.
fl_result fl_settings_choose(struct fl_settings *settings, const char *key, const char *choice);

fl_result fl_settings_set_number(struct fl_settings *settings, const char *key, float number);

// One of the values that were set, for any model, to keep in the game's own file. Past the last, the key is empty.
fl_result fl_settings_get_saved(struct fl_settings *settings, uint32_t index, struct fl_saved_setting *saved);

// Takes back a saved value, in any order.
fl_result fl_settings_restore(struct fl_settings *settings, const char *key, const char *value);

// Sets the display size, model, time budget and sharpening of `upscaler`, and fills `frames`.
fl_result fl_settings_apply(struct fl_settings *settings,
                            struct fl_upscaler_desc *upscaler,
                            struct fl_frame_settings *frames);

// Creates a checker, to run beside the upscaler of `desc` and name what the host has declared wrongly.
fl_result fl_checker_create(struct fl_device *device, const struct fl_upscaler_desc *desc, struct fl_context **context);

// Records the check of a frame under the rules of fl_upscale. Only colour, depth and motion are touched, and change
// their state. `fov_y_rad` is the vertical field of view that the host believes its camera has, or 0.
fl_result fl_check(struct fl_context *context,
                   VkCommandBuffer commands,
                   uint64_t frame_id,
                   const struct fl_upscale_frame *frame,
                   float fov_y_rad);

fl_result fl_checker_get_findings(struct fl_context *context, struct fl_findings *findings);

fl_result fl_composer_create(struct fl_device *device,
                             const struct fl_composer_desc *desc,
                             struct fl_context **context);

// Records a frame under the rules of fl_upscale.
fl_result fl_compose(struct fl_context *context,
                     VkCommandBuffer commands,
                     uint64_t frame_id,
                     const struct fl_compose_frame *frame);

// Says that the GPU has finished the frames up to and including `frame_id`.
fl_result fl_context_retire(struct fl_context *context, uint64_t frame_id);

// Says that the frames from `frame_id` on were recorded but will never be submitted. History is as before them.
fl_result fl_context_abandon(struct fl_context *context, uint64_t frame_id);

fl_result fl_context_get_status(struct fl_context *context, struct fl_context_status *status);

// Call it only when the GPU is done with all that the context recorded.
fl_result fl_context_destroy(struct fl_context *context);

fl_result fl_classify_cut(const struct fl_camera_pair *pair, fl_cut *cut);

fl_result fl_presence_create(struct fl_presence **presence);

// Notes the window's state, on each event or each frame.
fl_result fl_presence_observe(struct fl_presence *presence, uint32_t focused, uint32_t visible, uint32_t presenting);

// Whether the next frame is to be a reset. It says so once.
fl_result fl_presence_take_reset(struct fl_presence *presence, uint32_t *reset);

fl_result fl_presence_destroy(struct fl_presence *presence);

fl_result fl_denoiser_create(struct fl_device *device,
                             const struct fl_denoiser_desc *desc,
                             struct fl_context **context);

// Records a frame under the rules of fl_upscale.
fl_result fl_denoise(struct fl_context *context,
                     VkCommandBuffer commands,
                     uint64_t frame_id,
                     const struct fl_denoise_frame *frame);

// Finds every problem with a frame, as a denoiser made from `desc` would see it. It calls no Vulkan function, and
// gives FL_OK whether or not there are problems. `device` may be null; with one, its limits count too.
fl_result fl_denoise_validate(struct fl_device *device,
                              const struct fl_denoiser_desc *desc,
                              const struct fl_denoise_frame *frame,
                              struct fl_denoise_report *report);

// Wraps the host's device. It creates no Vulkan object.
fl_result fl_device_create(const struct fl_device_desc *desc, struct fl_device **device);

// What was made from the device may outlive this handle. Null is ignored, as by every destroy function.
fl_result fl_device_destroy(struct fl_device *device);

fl_result fl_device_capabilities(struct fl_device *device, struct fl_capabilities *capabilities);

// Whether shaders write an output of `format` directly. If not, it takes one more pass and a copy.
fl_result fl_device_writes_directly(struct fl_device *device, VkFormat format, uint32_t *directly);

// Why this thread's latest failed call failed: the field, its value and the fix. Never null. The text lives until
// another call fails on this thread.
const char *fl_last_error(void);

// Sets the one log callback of the process; null removes it.
void fl_set_log_callback(fl_log_callback callback, void *user);

// Lists what is worth enabling on `desc->physical_device`. Call it before vkCreateDevice; `desc->device` is not read.
fl_result fl_recommended_features(const struct fl_device_desc *desc, fl_features *features);

// Enables those of `features` that are not in Vulkan 1.2 itself, in structs that it puts before the host's own chain,
// `next`. A host that chains VkPhysicalDeviceVulkan13Features sets the fields itself instead.
fl_result fl_enable_extensions(fl_features features, const void *next, struct fl_device_extensions *extensions);

fl_result fl_flow_create(struct fl_device *device, const struct fl_flow_desc *desc, struct fl_context **context);

// The size of output that holds all the detail there is.
fl_result fl_flow_native_size(struct fl_context *context, struct fl_size *size);

// Records a frame under the rules of fl_upscale.
fl_result fl_find_flow(struct fl_context *context,
                       VkCommandBuffer commands,
                       uint64_t frame_id,
                       const struct fl_flow_frame *frame);

// Takes the context of an optical flow or of a frame generator.
fl_result fl_flow_get_report(struct fl_context *context, struct fl_flow_report *report);

fl_result fl_generator_create(struct fl_device *device,
                              const struct fl_generator_desc *desc,
                              struct fl_context **context);

fl_result fl_generator_get_choice(struct fl_context *context, struct fl_generate_choice *choice);

// Records the frame at `time_ns`, by default half way, under the rules of fl_upscale. Calls in a row for one pair
// share most of the work. `generated` may be null.
fl_result fl_generate(struct fl_context *context,
                      VkCommandBuffer commands,
                      uint64_t frame_id,
                      const struct fl_frame_pair *pair,
                      uint64_t time_ns,
                      const struct fl_image *output,
                      fl_generated *generated);

fl_result fl_governor_create(const struct fl_governor_desc *desc, struct fl_governor **governor);

// Takes a new target or new limits, and goes on from the present ratio.
fl_result fl_governor_configure(struct fl_governor *governor, const struct fl_governor_desc *desc);

// Takes a frame's GPU time, however late, and the size that it was rendered at.
fl_result fl_governor_measured(struct fl_governor *governor, struct fl_size render_size, uint64_t gpu_ns);

// The size to render the next frame at.
fl_result fl_governor_render_size(struct fl_governor *governor, struct fl_size *render_size);

fl_result fl_governor_destroy(struct fl_governor *governor);

// Creates a queue for fl_stream_create. This has never run on a Mac.
fl_result fl_metal_queue_create(const struct fl_metal_queue_desc *desc, struct fl_queue **queue);

// Turns an MTLPixelFormat into fl_generator_desc's `output_format`.
fl_result fl_metal_format(uint64_t pixel_format, VkFormat *format);

// Wraps a texture with no copy. This orders nothing: give each frame the sync point of its last write.
fl_result fl_metal_texture_create(struct fl_queue *queue,
                                  const struct fl_metal_texture_desc *desc,
                                  struct fl_metal_texture **texture);

// It may be called while the GPU still uses the texture.
fl_result fl_metal_texture_destroy(struct fl_metal_texture *texture);

fl_result fl_scheduler_create(const struct fl_scheduler_desc *desc, struct fl_scheduler **scheduler);

fl_result fl_scheduler_destroy(struct fl_scheduler *scheduler);

// Changes the settings from the next source frame on. The fields about the display are not read.
fl_result fl_scheduler_configure(struct fl_scheduler *scheduler, const struct fl_scheduler_desc *desc);

// Takes `refresh_hz`, `variable_refresh` and `present_lead_ns`, and forgets what feedback taught of the old display.
fl_result fl_scheduler_set_display(struct fl_scheduler *scheduler, const struct fl_scheduler_desc *desc);

// Takes source frame `id`, which depicts `time_ns` and was handed over at `arrival_ns`. If `request->count` is above
// 0, generate those frames and call fl_scheduler_finish.
fl_result fl_scheduler_submit(struct fl_scheduler *scheduler,
                              uint64_t id,
                              uint64_t time_ns,
                              uint32_t reset,
                              uint64_t arrival_ns,
                              struct fl_request *request);

// Reports that the request for source frame `id` ended at `now_ns`.
fl_result fl_scheduler_finish(struct fl_scheduler *scheduler, uint64_t id, uint32_t failed, uint64_t now_ns);

fl_result fl_scheduler_decide(struct fl_scheduler *scheduler, uint64_t now_ns, struct fl_decision *decision);

// For hosts that a display link calls once a refresh, in place of fl_scheduler_decide: what to present by
// `deadline_ns`, so that it appears at `visible_ns`.
fl_result fl_scheduler_decide_for_refresh(struct fl_scheduler *scheduler,
                                          uint64_t deadline_ns,
                                          uint64_t visible_ns,
                                          struct fl_decision *decision);

// Reports when a present appeared; 0 means that it was dropped. Reports may be late or missing.
fl_result fl_scheduler_shown(struct fl_scheduler *scheduler, uint64_t present_id, uint64_t shown_ns);

// Drops every planned present and starts afresh, as after a swapchain is lost.
fl_result fl_scheduler_flush(struct fl_scheduler *scheduler);

// When to start the next frame, so that it waits in no queue.
fl_result fl_scheduler_next_frame_start(struct fl_scheduler *scheduler, uint64_t now_ns, uint64_t *start_ns);

// Whether source frame `id`, or what was generated for it, may still be asked for. If not, its images can be reused.
fl_result fl_scheduler_is_in_use(struct fl_scheduler *scheduler, uint64_t id, uint32_t *in_use);

fl_result fl_scheduler_get_stats(struct fl_scheduler *scheduler, struct fl_pacing_stats *stats);

// Finds a display's refresh period from the intervals between frames that were queued back to back, oldest first.
// It is 0 until the last nine mostly agree on one that a display could have.
fl_result fl_estimate_refresh(const uint64_t *intervals_ns, uint32_t count, uint64_t *period_ns);

// The presenter's clock. On Linux and Android it is CLOCK_MONOTONIC.
uint64_t fl_now_ns(void);

// The best kind that `desc->physical_device` has. Call it before vkCreateDevice; `desc->device` is not read.
fl_result fl_recommended_feedback(const struct fl_device_desc *desc, fl_feedback *feedback);

// Starts presenting from a Vulkan queue. The swapchain is created with the first frame, in that frame's format.
fl_result fl_presenter_create(struct fl_queue *queue,
                              const struct fl_presenter_desc *desc,
                              struct fl_presenter **presenter);

// Waits for its GPU work, destroys the swapchain, and lets go of every image. Frames not yet presented are not shown.
fl_result fl_presenter_destroy(struct fl_presenter *presenter);

// Sleeps until the next frame should start, and gives that frame's time. Call it before sampling input.
fl_result fl_presenter_wait_for_frame_start(struct fl_presenter *presenter, uint64_t *time_ns);

// Hands over `pair->current` with the pair's settings, and returns at once; `pair->previous` is not read. Its time is
// on fl_now_ns's clock, and its colour needs SAMPLED and TRANSFER_SRC. Its images are in the layout of their `before`
// when ready. Keep a pool of them: the presenter holds up to five frames.
fl_result fl_presenter_present(struct fl_presenter *presenter,
                               const struct fl_frame_pair *pair,
                               const struct fl_presentation *presentation);

// Whether the presenter still needs an image that it was given. If not, the host may write or destroy it.
fl_result fl_presenter_holds(struct fl_presenter *presenter, VkImage image, uint32_t *held);

// Sets an image, ready to be read and in the swapchain's format, to copy over the top left corner of every picture.
// Null removes it.
fl_result fl_presenter_set_overlay(struct fl_presenter *presenter, const struct fl_image *overlay);

// Changes the settings from the next frame on. The fields about the display are not read.
fl_result fl_presenter_configure(struct fl_presenter *presenter, const struct fl_scheduler_desc *desc);

// Takes `variable_refresh` and `refresh_hz`. With a rate of 0, the presenter finds it again.
fl_result fl_presenter_set_display(struct fl_presenter *presenter, const struct fl_scheduler_desc *desc);

// Says that the window may have changed size.
fl_result fl_presenter_resized(struct fl_presenter *presenter);

fl_result fl_presenter_get_status(struct fl_presenter *presenter,
                                  struct fl_presenter_status *status,
                                  struct fl_pacing_stats *stats);

// Takes the oldest picture that has appeared and was not taken yet; all zeros if there is none. 1024 are kept.
fl_result fl_presenter_take_shown(struct fl_presenter *presenter, struct fl_shown *shown);

fl_result fl_queue_create(struct fl_device *device, const struct fl_queue_desc *desc, struct fl_queue **queue);

// The features that a stream with an output in `output_format` can have; none if that format is not on offer.
fl_result fl_queue_offer(struct fl_queue *queue, VkFormat output_format, fl_stream_features *features);

// Frees what destroyed streams are done with, and says whether nothing of them is left. It never waits.
fl_result fl_queue_collect(struct fl_queue *queue, uint32_t *empty);

// Destroy it after its streams, tickets and presenters: the last of them all to go waits for the GPU.
fl_result fl_queue_destroy(struct fl_queue *queue);

fl_result fl_radiance_create(struct fl_device *device,
                             const struct fl_radiance_desc *desc,
                             struct fl_context **context);

// Learns from the training samples, and answers the queries. Records under the rules of fl_upscale.
fl_result fl_cache_radiance(struct fl_context *context,
                            VkCommandBuffer commands,
                            uint64_t frame_id,
                            const struct fl_radiance_frame *frame);

fl_result fl_reactive_create(struct fl_device *device,
                             const struct fl_reactive_desc *desc,
                             struct fl_context **context);

// Records the making of fl_upscale_frame's `reactive`, under the rules of fl_upscale.
fl_result fl_make_reactive(struct fl_context *context,
                           VkCommandBuffer commands,
                           uint64_t frame_id,
                           const struct fl_reactive_frame *frame);

fl_result fl_sharpener_create(struct fl_device *device,
                              const struct fl_sharpener_desc *desc,
                              struct fl_context **context);

// Records a frame under the rules of fl_upscale.
fl_result fl_sharpen(struct fl_context *context,
                     VkCommandBuffer commands,
                     uint64_t frame_id,
                     const struct fl_sharpen_frame *frame);

fl_result fl_stream_create(struct fl_queue *queue, const struct fl_generator_desc *desc, struct fl_stream **stream);

// It may be called with work and tickets outstanding.
fl_result fl_stream_destroy(struct fl_stream *stream);

// Submits the work, and fills one of `outputs` for each moment. The pair's images are in the layout of their `before`
// when ready, are left in it, and must live until `written`.
fl_result fl_stream_submit(struct fl_stream *stream,
                           const struct fl_frame_pair *pair,
                           const struct fl_submission *submission,
                           struct fl_stream_output *outputs);

fl_result fl_stream_get_status(struct fl_stream *stream, struct fl_stream_status *status);

// Waits up to `timeout_ns`, which may be 0, and says whether the output is written. If it never will be, this fails.
fl_result fl_ticket_wait(struct fl_ticket *ticket, uint64_t timeout_ns, uint32_t *ready);

// Ends a ticket and its handle. The stream reuses the image after `read`, when the host's own work is done with it.
fl_result fl_ticket_finish(struct fl_ticket *ticket, fl_fate fate, struct fl_sync_point read);

// Chooses among `count` offered modes one that shows generated frames: FIFO, or relaxed FIFO on variable refresh.
fl_result fl_choose_present_mode(const VkPresentModeKHR *offered,
                                 uint32_t count,
                                 uint32_t variable_refresh,
                                 VkPresentModeKHR *mode);

// The images to ask for, to show `factor` frames for each rendered one. A `max_images` of 0 means no limit.
struct fl_image_count fl_swapchain_image_count(uint32_t min_images, uint32_t max_images, uint32_t factor);

// Acquires the images of one source frame, and plans evenly spaced generated frames and then the real one.
fl_result fl_plan_presents(const struct fl_acquire_desc *desc, struct fl_present_plan *plan);

fl_result fl_upscaler_create(struct fl_device *device,
                             const struct fl_upscaler_desc *desc,
                             struct fl_context **context);

fl_result fl_upscaler_get_choice(struct fl_context *context, struct fl_upscale_choice *choice);

// Records a frame into `commands`, which is recording, outside a render pass, for a queue with compute. Submit
// recordings once each, in order. `frame_id` never goes down; it is what fl_context_retire takes. The bound compute
// pipeline and descriptor set 0 are left changed.
fl_result fl_upscale(struct fl_context *context,
                     VkCommandBuffer commands,
                     uint64_t frame_id,
                     const struct fl_upscale_frame *frame);

// The size to render at, for any ratio from 1 up.
struct fl_size fl_render_size(struct fl_size display, float ratio);

// The jitter of frame number `index`, in render pixels.
struct fl_offset fl_jitter(uint64_t index, struct fl_size render, struct fl_size display);

// How many frames pass before the jitter repeats.
uint32_t fl_jitter_period(struct fl_size render, struct fl_size display);

// The camera with a projection that shifts the picture by `jitter`. Render with it, and give frames the plain one.
struct fl_camera fl_jittered_camera(struct fl_camera camera, struct fl_offset jitter, struct fl_size render);

// The level-of-detail bias that gives textures the detail of the display size.
float fl_mip_bias(struct fl_size render, struct fl_size display);

// Reads the bytes of a safetensors file that framelift's training wrote, and keeps no pointer to them.
fl_result fl_weights_load(const void *file, uint32_t bytes, struct fl_weights **weights);

// Contexts made with the weights may outlive them.
fl_result fl_weights_destroy(struct fl_weights *weights);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FRAMELIFT_H */
