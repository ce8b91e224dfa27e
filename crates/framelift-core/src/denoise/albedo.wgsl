// The albedo of a signal's lobe.

#include "shared/color.wgsl"

var albedo: texture_2d<f32>;

// Dividing by less would turn rounding into noise.
const MIN_ALBEDO = 0.004;
const MAX_ALBEDO = 16.0;

// What a signal that holds its albedo is divided by, and its result multiplied by.
fn modulation(texel: vec2i) -> vec3f {
    return max(within3(textureLoad(albedo, texel, 0).rgb, MAX_ALBEDO), vec3(MIN_ALBEDO));
}
