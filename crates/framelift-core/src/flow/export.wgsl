// Stretches the flow over the host's image. One thread per pixel of it.

#include "flow/fields.wgsl"
#storage MotionImage Rg16Float Rgba16Float Rg32Float Rgba32Float

struct Constants {
    origin: vec2i,
    size: vec2f,
}

var<uniform> constants: Constants;
var flow: texture_2d<f32>;
var output: MotionImage;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(vec2f(id.xy) < constants.size) {
        let motion = bilinear(flow, (vec2f(id.xy) + 0.5) / constants.size).xy;
        textureStore(output, constants.origin + vec2i(id.xy), vec4(motion, 0.0, 0.0));
    }
}
