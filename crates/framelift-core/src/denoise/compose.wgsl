// Adds denoised signals up to a picture. One thread per pixel.

#include "shared/color.wgsl"
#include "shared/output.wgsl"

struct Constants {
    // For each image, in the order below: its origin, and 1 if it was given.
    sources: array<vec4i, 9>,
    size: vec2i,
    output_origin: vec2i,
}

var<uniform> constants: Constants;
var emission: texture_2d<f32>;
var direct_diffuse: texture_2d<f32>;
var indirect_diffuse: texture_2d<f32>;
var diffuse_albedo: texture_2d<f32>;
var direct_specular: texture_2d<f32>;
var indirect_specular: texture_2d<f32>;
var specular_albedo: texture_2d<f32>;
var unshadowed_light: texture_2d<f32>;
var light_visibility: texture_2d<f32>;

fn load(image: texture_2d<f32>, source: vec4i, pixel: vec2i, absent: f32) -> vec3f {
    if source.z == 0 {
        return vec3(absent);
    }
    return within3(textureLoad(image, pixel + source.xy, 0).rgb, MAX_HALF);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if any(pixel >= constants.size) {
        return;
    }
    let at = constants.sources;
    let diffuse = load(direct_diffuse, at[1], pixel, 0.0) + load(indirect_diffuse, at[2], pixel, 0.0);
    let specular = load(direct_specular, at[4], pixel, 0.0) + load(indirect_specular, at[5], pixel, 0.0);
    let light = load(emission, at[0], pixel, 0.0)
        + diffuse * load(diffuse_albedo, at[3], pixel, 1.0)
        + specular * load(specular_albedo, at[6], pixel, 1.0)
        + load(unshadowed_light, at[7], pixel, 0.0) * load(light_visibility, at[8], pixel, 1.0).r;
    textureStore(output, pixel + constants.output_origin, vec4(min(light, vec3(MAX_HALF)), 1.0));
}
