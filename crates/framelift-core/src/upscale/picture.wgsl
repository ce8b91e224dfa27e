// Reads the host's colour and writes its output, each within its rectangle.

#include "shared/color.wgsl"
#include "shared/output.wgsl"

struct Picture {
    color_origin: vec2i,
    color_size: vec2i,
    output_origin: vec2i,
    display_size: vec2i,
    srgb_encoded: u32,
    keeps_alpha: u32,
}

var<uniform> picture: Picture;
var color: texture_2d<f32>;

// Finite linear light and alpha. Past the rectangle, its edge repeats.
fn load_color(pixel: vec2i) -> vec4f {
    let texel = textureLoad(color, picture.color_origin + clamp(pixel, vec2(0), picture.color_size - 1), 0);
    var light = within3(texel.rgb, MAX_HALF);
    if picture.srgb_encoded != 0u {
        light = srgb_to_linear(light);
    }
    return vec4(light, within(texel.a, 1.0));
}

fn store_output(pixel: vec2i, light: vec3f, alpha: f32) {
    var stored = min(light, vec3(MAX_HALF));
    if picture.srgb_encoded != 0u {
        stored = linear_to_srgb(stored);
    }
    if all(pixel < picture.display_size) {
        textureStore(output, picture.output_origin + pixel, vec4(stored, select(1.0, alpha, picture.keeps_alpha != 0u)));
    }
}
