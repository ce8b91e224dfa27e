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
#include <vulkan/vulkan_core.h>

// Begins a struct of `type`, as in `fl_upscaler_desc desc = {FL_INIT(fl_upscaler_desc), .display_size = {3840, 2160}};`
#define FL_INIT(type) .struct_size = sizeof(type), .version = FL_VERSION

#define FL_MAX_PASSES 64

// The version of this header, for each struct's `version`.
#define FL_VERSION 1

// The most frames to generate for one pair.
#define FL_MAX_SAMPLES 16

// One effect with its history and GPU resources. It records into the host's command buffers, and never submits or waits.
typedef struct fl_context fl_context;

// The host's Vulkan device, as framelift knows it.
typedef struct fl_device fl_device;

// A queue that the host lends. It keeps what destroyed streams still need.
typedef struct fl_queue fl_queue;

// Decides which frames to generate, and when real and generated frames reach the screen. All its times are
// nanoseconds on one monotonic clock that starts above zero.
typedef struct fl_scheduler fl_scheduler;

// One sequence of frames with its own history, which submits to a queue. No call on it waits for the GPU.
typedef struct fl_stream fl_stream;

// A claim on one generated frame.
typedef struct fl_ticket fl_ticket;

// FL_OK, or why a call failed.
typedef int32_t fl_result;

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

typedef struct fl_size {
    uint32_t width;
    uint32_t height;
} fl_size;

// What effects may use on a device.
typedef struct fl_capabilities {
    uint32_t struct_size;
    uint32_t version;
    struct fl_size max_size;
    uint32_t uses_float16;
    uint32_t uses_subgroups;
} fl_capabilities;

// Gets the message of each call that fails, on that call's thread. The text lives until it returns.
typedef void (*fl_log_callback)(void *user, fl_result result, const char *message);

typedef uint32_t fl_generate_model;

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
} fl_generator_desc;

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
} fl_image;

// Column-major matrices with no jitter; clip space has y up, and depth from 0 to 1. All zeros is no camera.
typedef struct fl_camera {
    float view[16];
    float projection[16];
} fl_camera;

// The curve between the values that an image stores and light.
typedef uint32_t fl_transfer;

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

// When the scheduler hands out presents.
typedef uint32_t fl_queueing;

// The scheduler's settings, and the display.
typedef struct fl_scheduler_desc {
    uint32_t struct_size;
    uint32_t version;
    // The refresh rate, or the top rate of a variable display. It has no default.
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
    uint32_t count;
    // Why `count` is 0.
    fl_bypass bypass;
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
} fl_pacing_stats;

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

// A value of a timeline semaphore. All zeros is now.
typedef struct fl_sync_point {
    VkSemaphore semaphore;
    uint64_t value;
} fl_sync_point;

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
    // From here on the pair's images are no longer read.
    struct fl_sync_point written;
    fl_generated generated;
} fl_stream_output;

// What the host did with a generated frame.
typedef uint32_t fl_fate;

typedef uint32_t fl_upscale_model;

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
} fl_upscaler_desc;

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

typedef struct fl_offset {
    float x;
    float y;
} fl_offset;

#define FL_TIMING_OFF 0

#define FL_TIMING_TOTAL 1

// Each pass too, which adds a little to the total.
#define FL_TIMING_PASSES 2

// shaderFloat16 is enabled.
#define FL_FEATURE_FLOAT16 1

// shaderStorageImageWriteWithoutFormat is enabled.
#define FL_FEATURE_WRITE_WITHOUT_FORMAT 2

// Subgroup operations may be used; there is nothing to enable.
#define FL_FEATURE_SUBGROUPS 4

// The instance has VK_EXT_debug_utils.
#define FL_FEATURE_DEBUG_UTILS 8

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

// The best that there is.
#define FL_GENERATE_AUTO 0

// Warps by the host's motion and by optical flow.
#define FL_GENERATE_ANALYTIC 1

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

#define FL_GENERATED_BETWEEN 0

// The current frame, because of a reset.
#define FL_GENERATED_REAL_AFTER_RESET 1

// The current frame, because its id is not one more than the previous frame's.
#define FL_GENERATED_REAL_AFTER_GAP 2

#define FL_DEPTH_INVERTED_INFINITE 0

#define FL_DEPTH_INVERTED 1

#define FL_DEPTH_STANDARD_INFINITE 2

#define FL_DEPTH_STANDARD 3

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

#define FL_FATE_PRESENTED 0

// It showed a real frame in its place.
#define FL_FATE_BYPASSED 1

#define FL_FATE_DROPPED 2

// The best that there is.
#define FL_UPSCALE_AUTO 0

// From the colour of one frame.
#define FL_UPSCALE_SPATIAL 1

// From colour, depth, motion and jitter, over many frames.
#define FL_UPSCALE_TEMPORAL 2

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

// Says that the GPU has finished the frames up to and including `frame_id`.
fl_result fl_context_retire(struct fl_context *context, uint64_t frame_id);

// Says that the frames from `frame_id` on were recorded but will never be submitted. History is as before them.
fl_result fl_context_abandon(struct fl_context *context, uint64_t frame_id);

fl_result fl_context_get_status(struct fl_context *context, struct fl_context_status *status);

// Call it only when the GPU is done with all that the context recorded.
fl_result fl_context_destroy(struct fl_context *context);

// Lists what is worth enabling on `desc->physical_device`. Call it before vkCreateDevice; `desc->device` is not read.
fl_result fl_recommended_features(const struct fl_device_desc *desc, fl_features *features);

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

fl_result fl_generator_create(struct fl_device *device,
                              const struct fl_generator_desc *desc,
                              struct fl_context **context);

// Records the frame at `time_ns`, by default half way, under the rules of fl_upscale. Calls in a row for one pair
// share most of the work. `generated` may be null.
fl_result fl_generate(struct fl_context *context,
                      VkCommandBuffer commands,
                      uint64_t frame_id,
                      const struct fl_frame_pair *pair,
                      uint64_t time_ns,
                      const struct fl_image *output,
                      fl_generated *generated);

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

// Reports when a present appeared; 0 means that it was dropped. Reports may be late or missing.
fl_result fl_scheduler_shown(struct fl_scheduler *scheduler, uint64_t present_id, uint64_t shown_ns);

// Drops every planned present and starts afresh, as after a swapchain is lost.
fl_result fl_scheduler_flush(struct fl_scheduler *scheduler);

// When to start the next frame, so that it waits in no queue.
fl_result fl_scheduler_next_frame_start(struct fl_scheduler *scheduler, uint64_t now_ns, uint64_t *start_ns);

// Whether source frame `id`, or what was generated for it, may still be asked for. If not, its images can be reused.
fl_result fl_scheduler_is_in_use(struct fl_scheduler *scheduler, uint64_t id, uint32_t *in_use);

fl_result fl_scheduler_get_stats(struct fl_scheduler *scheduler, struct fl_pacing_stats *stats);

fl_result fl_queue_create(struct fl_device *device, const struct fl_queue_desc *desc, struct fl_queue **queue);

// Destroy it after its streams and tickets: the last of them all to go waits for the GPU.
fl_result fl_queue_destroy(struct fl_queue *queue);

fl_result fl_stream_create(struct fl_queue *queue, const struct fl_generator_desc *desc, struct fl_stream **stream);

// It may be called with work and tickets outstanding.
fl_result fl_stream_destroy(struct fl_stream *stream);

// Submits the work, and fills one of `outputs` for each moment. The pair's images are in the layout of their `before`
// when ready, are left in it, and must live until `written`.
fl_result fl_stream_submit(struct fl_stream *stream,
                           const struct fl_frame_pair *pair,
                           const struct fl_submission *submission,
                           struct fl_stream_output *outputs);

// Waits up to `timeout_ns`, which may be 0, and says whether the output is written. If it never will be, this fails.
fl_result fl_ticket_wait(struct fl_ticket *ticket, uint64_t timeout_ns, uint32_t *ready);

// Ends a ticket and its handle. The stream reuses the image after `read`, when the host's own work is done with it.
fl_result fl_ticket_finish(struct fl_ticket *ticket, fl_fate fate, struct fl_sync_point read);

fl_result fl_upscaler_create(struct fl_device *device,
                             const struct fl_upscaler_desc *desc,
                             struct fl_context **context);

// Records a frame into `commands`, which is recording, outside a render pass, for a queue with compute. Submit
// recordings once each, in order. `frame_id` never goes down; it is what fl_context_retire takes. The bound compute
// pipeline and descriptor set 0 are left changed.
fl_result fl_upscale(struct fl_context *context,
                     VkCommandBuffer commands,
                     uint64_t frame_id,
                     const struct fl_upscale_frame *frame);

// The size to render at. `ratio` is display size over render size: 1.5 for quality, 2 for performance, up to 3.
struct fl_size fl_render_size(struct fl_size display, float ratio);

// The jitter of frame number `index`, in render pixels.
struct fl_offset fl_jitter(uint64_t index, struct fl_size render, struct fl_size display);

// The camera with a projection that shifts the picture by `jitter`. Render with it, and give frames the plain one.
struct fl_camera fl_jittered_camera(struct fl_camera camera, struct fl_offset jitter, struct fl_size render);

// The level-of-detail bias that gives textures the detail of the display size.
float fl_mip_bias(struct fl_size render, struct fl_size display);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FRAMELIFT_H */
