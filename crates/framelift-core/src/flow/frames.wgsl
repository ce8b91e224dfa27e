// The two frames of a pair. Positions are in pixels from the top left of the picture, which may be part of an image.
// Motion, here as everywhere, points from the later frame to the earlier one.

#include "shared/transfer.wgsl"

struct Frames {
    coding: Coding,
    // For each image, the scale and the offset from a position to a texture coordinate.
    earlier: vec4f,
    later: vec4f,
    // The top left pixel of the display in the earlier image, then in the later.
    origins: vec4i,
    size: vec2f,
    // Whether the images can hold a NaN or an infinity.
    floats: u32,
}

var<uniform> frames: Frames;
var earlier_color: texture_2d<f32>;
var later_color: texture_2d<f32>;

#include "flow/fields.wgsl"

fn picture_uv(position: vec2f, placement: vec4f) -> vec2f {
    return clamp(position, vec2(0.5), frames.size - 0.5) * placement.xy + placement.zw;
}

fn earlier_at(position: vec2f) -> vec4f {
    return bilinear(earlier_color, picture_uv(position, frames.earlier));
}

fn later_at(position: vec2f) -> vec4f {
    return bilinear(later_color, picture_uv(position, frames.later));
}

fn as_seen(color: vec4f) -> vec3f {
    return perceptual(color.rgb, frames.coding);
}

fn luma(color: vec3f) -> f32 {
    return dot(color, vec3(0.3, 0.55, 0.15));
}

fn chroma(color: vec3f) -> f32 {
    return color.r - 0.5 * (color.g + color.b);
}

fn difference(a: vec3f, b: vec3f) -> f32 {
    return dot(abs(a - b), vec3(1.0 / 3.0));
}
