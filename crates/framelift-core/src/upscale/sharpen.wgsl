// Sharpens most where contrast is low, and never past what the neighbours span. One thread per pixel.
// It works on the square root of light, so that it acts the same at any exposure.

#include "upscale/picture.wgsl"

struct Constants {
    strength: f32,
}

var<uniform> constants: Constants;

// At strength 1, faint detail is added to itself this many times.
const MAX_GAIN = 1.5;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    let texel = load_color(pixel);
    let center = sqrt(texel.rgb);
    let left = sqrt(load_color(pixel - vec2(1, 0)).rgb);
    let right = sqrt(load_color(pixel + vec2(1, 0)).rgb);
    let up = sqrt(load_color(pixel - vec2(0, 1)).rgb);
    let down = sqrt(load_color(pixel + vec2(0, 1)).rgb);
    let low = min(min(min(left, right), min(up, down)), center);
    let high = max(max(max(left, right), max(up, down)), center);
    let evenness = dot(low, vec3(1.0)) / max(dot(high, vec3(1.0)), 1e-20);
    let detail = center - 0.25 * (left + right + up + down);
    let result = clamp(center + constants.strength * MAX_GAIN * sqrt(evenness) * detail, low, high);
    store_output(pixel, result * result, texel.a);
}
