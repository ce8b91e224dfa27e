// Reads the host's depth and motion in framelift's own conventions.

#include "shared/color.wgsl"
#include "upscale/switches.wgsl"

struct Guides {
    // From a render position and its stored depth to the previous frame's homogeneous render position.
    to_previous: mat4x4f,
    depth_origin: vec2i,
    motion_origin: vec2i,
    // Motion texels in a render pixel, in 65536ths.
    motion_density: vec2i,
    motion_scale: vec2f,
    motion_offset: vec2f,
    unwritten_motion: vec2f,
    to_nearness: vec2f,
    jitter: vec2f,
    camera_use: u32,
}

const CAMERA_UNUSED = 0u;
const CAMERA_FOR_UNWRITTEN = 1u;
const CAMERA_FOR_ALL = 2u;

// Far off any screen, yet within a half float.
const MAX_MOTION_PX = 30000.0;

var<uniform> guides: Guides;
var depth: texture_2d<f32>;
var motion: texture_2d<f32>;

struct Surface {
    nearness: f32,
    motion_render_px: vec2f,
}

fn packed(pixel: vec2i) -> vec2i {
    return vec2(pixel.x >> u32(checkerboard()), pixel.y);
}

// Where in the unjittered picture a pixel's sample lies.
fn sample_position(pixel: vec2i) -> vec2f {
    return vec2f(pixel) + 0.5 - guides.jitter;
}

fn camera_motion(pixel: vec2i, stored_depth: f32) -> vec2f {
    let position = sample_position(pixel);
    let previous = guides.to_previous * vec4(position, stored_depth, 1.0);
    return select(vec2(MAX_MOTION_PX), previous.xy / previous.w - position, previous.w > 1e-20);
}

// Stored motion and depth.
fn load_guides(pixel: vec2i) -> vec3f {
    let texel = (pixel * guides.motion_density + (guides.motion_density >> vec2(1u))) >> vec2(16u);
    let stored_motion = textureLoad(motion, guides.motion_origin + texel, 0).xy;
    return vec3(stored_motion, textureLoad(depth, guides.depth_origin + packed(pixel), 0).r);
}

fn decode_guides(pixel: vec2i, stored: vec3f) -> Surface {
    let stored_depth = within(stored.z, 1.0);
    let nearness = stored_depth * guides.to_nearness.x + guides.to_nearness.y;
    // NaN and infinity have the largest bits, apart from the sign.
    let size_bits = max(bitcast<u32>(stored.x) & 0x7fffffffu, bitcast<u32>(stored.y) & 0x7fffffffu);
    let broken = size_bits >= INFINITY_BITS;
    var vector = select(stored.xy * guides.motion_scale + guides.motion_offset, vec2(0.0), broken);
    let unwritten = broken | all(stored.xy == guides.unwritten_motion) | ((size_bits == 0u) & (nearness == 0.0));
    if (guides.camera_use == CAMERA_FOR_ALL) | ((guides.camera_use != CAMERA_UNUSED) & unwritten) {
        vector = camera_motion(pixel, stored_depth);
    }
    return Surface(nearness, clamp(vector, vec2(-MAX_MOTION_PX), vec2(MAX_MOTION_PX)));
}
