// Reads the host's colour and writes its output, each within its rectangle.

#include "shared/color.wgsl"
#include "shared/output.wgsl"
#include "upscale/switches.wgsl"

struct Picture {
    color_origin: vec2i,
    color_size: vec2i,
    output_origin: vec2i,
    display_size: vec2i,
}

var<uniform> picture: Picture;
var color: texture_2d<f32>;

// Finite linear light and alpha.
fn decode(texel: vec4f) -> vec4f {
    var light = within3(texel.rgb, MAX_HALF);
    if srgb_encoded() {
        light = srgb_to_linear(light);
    }
    return vec4(light, within(texel.a, 1.0));
}

// Past the rectangle, its edge repeats.
fn load_color(pixel: vec2i) -> vec4f {
    return decode(textureLoad(color, picture.color_origin + clamp(pixel, vec2(0), picture.color_size - 1), 0));
}

fn store_output(pixel: vec2i, light: vec3f, alpha: f32) {
    var stored = min(light, vec3(MAX_HALF));
    if srgb_encoded() {
        stored = linear_to_srgb(stored);
    }
    if all(pixel < picture.display_size) {
        textureStore(output, picture.output_origin + pixel, vec4(stored, select(1.0, alpha, keeps_alpha())));
    }
}
