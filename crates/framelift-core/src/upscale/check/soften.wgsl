// Blurs the square root of luma over 3x3, so that aliasing does not drown a shift of half a pixel. One thread per pixel.

#include "shared/color.wgsl"

struct Constants {
    origin: vec2i,
    size: vec2i,
    gain: f32,
}

var<uniform> constants: Constants;
var color: texture_2d<f32>;
var softened: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(vec2i(id.xy) >= constants.size) {
        return;
    }
    var sum = 0.0;
    for (var i = 0; i < 9; i++) {
        let step = vec2(i % 3, i / 3) - 1;
        let pixel = constants.origin + clamp(vec2i(id.xy) + step, vec2(0), constants.size - 1);
        let luma = dot(within3(textureLoad(color, pixel, 0).rgb, MAX_HALF), vec3(0.25, 0.5, 0.25));
        sum += f32((2 - abs(step.x)) * (2 - abs(step.y))) / 16.0 * sqrt(luma * constants.gain);
    }
    textureStore(softened, id.xy, vec4(within(sum, MAX_HALF)));
}
