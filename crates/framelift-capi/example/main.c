// A C host with a Vulkan device of its own. It upscales a red square that crosses a grey wall, generates frames between
// the results, by recording and then by a stream, and checks where the square lands. `--validate` adds the layer.

#include <framelift.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

#define MUST(call) ((call) == FL_OK ? (void)0 : (fprintf(stderr, "%s: %s\n", #call, fl_last_error()), exit(1)))
#define FRAMES 12
#define FRAME_NS 40000000u

static const fl_size DISPLAY = {320, 180};

// In render pixels.
static float square_x(float frames) { return 30.0f + 6.0f * frames; }

static void render(host *gpu, const fl_upscale_frame *frame, uint64_t id) {
    uint8_t(*color)[4] = host_upload(gpu, &frame->color, 4);
    float *depth = host_upload(gpu, &frame->depth, 4), (*motion)[2] = host_upload(gpu, &frame->motion, 8);
    uint32_t width = frame->color.size.width, height = frame->color.size.height;
    for (uint32_t i = 0; i < width * height; i++) {
        // Jitter shifts the picture, so a pixel sees the scene that much to the other side.
        float x = (float)(i % width) + 0.5f - frame->jitter[0] - square_x((float)id);
        float y = (float)(i / width) + 0.5f - frame->jitter[1] - 0.5f * (float)height;
        int inside = x > -12 && x < 12 && y > -12 && y < 12;
        memcpy(color[i], inside ? (uint8_t[]){255, 40, 40, 255} : (uint8_t[]){90, 90, 90, 255}, 4);
        depth[i] = inside ? 0.5f : 0.1f;
        motion[i][0] = inside ? square_x(0) - square_x(1) : 0;
        motion[i][1] = 0;
    }
}

// Returns 1 if the centre of all that is red is not where the square is at this time.
static int misplaced(host *gpu, const char *what, const fl_image *image, float frames) {
    const uint8_t *pixel = host_download(gpu, image);
    double sum = 0, weight = 0, expected = 2.0 * square_x(frames);
    for (uint32_t i = 0; i < DISPLAY.width * DISPLAY.height; i++, pixel += 4) {
        int red = pixel[0] > pixel[1] ? pixel[0] - pixel[1] : 0;
        sum += red * (i % DISPLAY.width + 0.5);
        weight += red;
    }
    printf("%-9s the square is at x = %.2f, and belongs at %.2f\n", what, sum / weight, expected);
    return !(sum / weight > expected - 0.75 && sum / weight < expected + 0.75);
}

// The stream level: framelift submits for itself, and owns the outputs.
static int stream_quarters(host *gpu, fl_device *device, const fl_generator_desc *desc, const fl_frame_pair *pair) {
    fl_queue *queue;
    fl_stream *stream;
    MUST(fl_queue_create(device, &(fl_queue_desc){FL_INIT(fl_queue_desc), .queue = gpu->queue, .family = gpu->family}, &queue));
    MUST(fl_stream_create(queue, desc, &stream));

    uint64_t start_ns = pair->previous.time_ns;
    fl_submission quarters = {FL_INIT(fl_submission), .time_count = 2,
                              .times_ns = {start_ns + FRAME_NS / 4, start_ns + FRAME_NS / 4 * 3}};
    fl_stream_output outputs[2];
    MUST(fl_stream_submit(stream, pair, &quarters, outputs));
    int faults = 0;
    for (int i = 0; i < 2; i++) {
        // A game would not wait, but have its own submission wait for `written`.
        uint32_t ready;
        MUST(fl_ticket_wait(outputs[i].ticket, UINT64_C(60000000000), &ready));
        faults += !ready || misplaced(gpu, "streamed", &outputs[i].image, (float)pair->previous.id + 0.25f + 0.5f * (float)i);
        MUST(fl_ticket_finish(outputs[i].ticket, FL_FATE_PRESENTED, (fl_sync_point){0}));
    }
    MUST(fl_stream_destroy(stream));
    MUST(fl_queue_destroy(queue));
    return faults;
}

int main(int count, char **arguments) {
    host gpu = {0};
    host_create_instance(&gpu, count > 1 && strcmp(arguments[1], "--validate") == 0);

    // Enable what framelift finds worth having, and tell it what was enabled.
    fl_device_desc device_desc = {FL_INIT(fl_device_desc), .get_instance_proc_addr = vkGetInstanceProcAddr,
                                  .get_device_proc_addr = vkGetDeviceProcAddr, .instance = gpu.instance,
                                  .physical_device = gpu.physical_device};
    MUST(fl_recommended_features(&device_desc, &device_desc.enabled_features));
    host_create_device(&gpu, device_desc.enabled_features);
    device_desc.device = gpu.device;
    fl_device *device;
    MUST(fl_device_create(&device_desc, &device));

    fl_size size = fl_render_size(DISPLAY, 2);
    VkFormat rgba8 = VK_FORMAT_R8G8B8A8_UNORM;
    fl_upscaler_desc upscaler_desc = {FL_INIT(fl_upscaler_desc), .display_size = DISPLAY, .output_format = rgba8,
                                      .srgb_encoded = 1, .context = {.timing = FL_TIMING_PASSES}};
    fl_generator_desc generator_desc = {FL_INIT(fl_generator_desc), .display_size = DISPLAY, .max_render_size = size};
    fl_context *upscaler, *generator;
    MUST(fl_upscaler_create(device, &upscaler_desc, &upscaler));
    MUST(fl_generator_create(device, &generator_desc, &generator));

    fl_upscale_frame frame = {FL_INIT(fl_upscale_frame)};
    frame.color = host_image(&gpu, rgba8, size);
    frame.depth = host_image(&gpu, VK_FORMAT_R32_SFLOAT, size);
    frame.motion = host_image(&gpu, VK_FORMAT_R32G32_SFLOAT, size);
    fl_image upscaled[2] = {host_image(&gpu, rgba8, DISPLAY), host_image(&gpu, rgba8, DISPLAY)};
    fl_image generated = host_image(&gpu, rgba8, DISPLAY);
    fl_frame_pair pair = {FL_INIT(fl_frame_pair)};

    for (uint64_t id = 0; id < FRAMES; id++) {
        fl_offset jitter = fl_jitter(id, size, DISPLAY);
        frame.jitter[0] = jitter.x;
        frame.jitter[1] = jitter.y;
        frame.output = upscaled[id % 2];
        pair.previous = (fl_real_frame){.id = pair.current.id, .time_ns = pair.current.time_ns, .color = pair.current.color};
        pair.current = (fl_real_frame){.id = id, .time_ns = (id + 1) * FRAME_NS, .color = frame.output,
                                       .depth = frame.depth, .motion = frame.motion, .jitter = {jitter.x, jitter.y}};
        pair.reset = id == 0;

        host_begin(&gpu);
        render(&gpu, &frame, id);
        MUST(fl_upscale(upscaler, gpu.commands, id, &frame));
        MUST(fl_generate(generator, gpu.commands, id, &pair, 0, &generated, NULL));
        host_submit(&gpu);
        MUST(fl_context_retire(upscaler, id));
        MUST(fl_context_retire(generator, id));
    }
    int faults = misplaced(&gpu, "upscaled", &frame.output, FRAMES - 1);
    faults += misplaced(&gpu, "generated", &generated, FRAMES - 1.5f);
    faults += stream_quarters(&gpu, device, &generator_desc, &pair);

    fl_context_status status = {FL_INIT(fl_context_status)};
    MUST(fl_context_get_status(upscaler, &status));
    printf("the upscaler holds %.1f MiB, and its last frame took %.3f ms\n", (double)status.memory_bytes / (1 << 20), status.gpu_ms);
    for (uint32_t i = 0; i < status.pass_count; i++) printf("  %-24s %.3f\n", status.passes[i].name, status.passes[i].gpu_ms);

    MUST(fl_context_destroy(generator));
    MUST(fl_context_destroy(upscaler));
    MUST(fl_device_destroy(device));
    host_destroy(&gpu);
    return faults + gpu.messages > 0 || status.pass_count == 0;
}
