// Writing the display: the host's output, of which the picture may be a part.

#include "shared/color.wgsl"
#include "shared/output.wgsl"

struct Display {
    size: vec2i,
    output_origin: vec2i,
    picture_origin: vec2i,
    // An sRGB format is read and written as linear light, so with one on one side only, the values need recoding.
    encode_srgb: u32,
    decode_srgb: u32,
}

var<uniform> display: Display;

fn picture_position(pixel: vec2i) -> vec2f {
    return vec2f(pixel - display.picture_origin) + 0.5;
}

fn show(pixel: vec2i, color: vec4f) {
    var rgb = color.rgb;
    if display.encode_srgb != 0u {
        rgb = linear_to_srgb(rgb);
    } else if display.decode_srgb != 0u {
        rgb = srgb_to_linear(rgb);
    }
    textureStore(output, display.output_origin + pixel, vec4(rgb, color.a));
}
