// Marks where transparent things changed the opaque picture. One thread per pixel.

#storage MaskImage R8Unorm R16Float Rgba8Unorm
#include "shared/color.wgsl"

struct Constants {
    opaque_origin: vec2i,
    color_origin: vec2i,
    output_origin: vec2i,
    size: vec2i,
    threshold: f32,
    scale: f32,
    ceiling: f32,
}

var<uniform> constants: Constants;
var opaque: texture_2d<f32>;
var color: texture_2d<f32>;
var output: MaskImage;

fn brightest(color: vec3f) -> f32 {
    return max(max(color.r, color.g), color.b);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if any(pixel >= constants.size) {
        return;
    }
    let before = within3(textureLoad(opaque, constants.opaque_origin + pixel, 0).rgb, MAX_HALF);
    let after = within3(textureLoad(color, constants.color_origin + pixel, 0).rgb, MAX_HALF);
    // As a share of the brighter one, so that no exposure is needed.
    let change = brightest(abs(after - before)) / max(brightest(max(after, before)), 1e-20);
    let mask = clamp((change - constants.threshold) * constants.scale, 0.0, constants.ceiling);
    textureStore(output, constants.output_origin + pixel, vec4(mask));
}
