// Without geometry: the acceleration of the flow since the last pair, as a wide mean, and the doubt in it.
// One thread per cell of a grid four times coarser than the flow's.

#include "flow/fields.wgsl"
#include "flow/tally.wgsl"
#include "flow/window.wgsl"
#include "generate/steadiness.wgsl"

struct Constants {
    size: vec2f,
    uv_per_px: vec2f,
    // How many derivatives of the pair before are known: its flow, then its acceleration too.
    last_derivatives: u32,
    stretch: f32,
}

var<uniform> constants: Constants;
var flow: texture_2d<f32>;
var last_flow: texture_2d<f32>;
var last_curve: texture_2d<f32>;
var curve: texture_storage_2d<rgba16float, write>;

// Larger accelerations, over the speed, come from a sudden stop or from a wrong match.
const MOST_ACCELERATION = 2.0;

fn window_radius() -> u32 {
    return 1u;
}

fn last_uv(uv: vec2f, motion: vec2f) -> vec2f {
    return uv + motion * (0.5 + 0.5 / constants.stretch) * constants.uv_per_px;
}

// The acceleration, and the motion.
fn sample(uv: vec2f) -> vec4f {
    let motion = bilinear(flow, uv).xy;
    return vec4(acceleration_of(motion, bilinear(last_flow, last_uv(uv, motion)).xy, constants.stretch), motion);
}

@compute @workgroup_size(16, 16)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let step = vec4(0.25, 0.25, -0.25, -0.25) / constants.size.xyxy;
    for (var index = lane; index < term_count(); index += THREADS) {
        let uv = term_centre(group.xy, index, constants.size) / constants.size;
        terms[index] = 0.25 * (sample(uv + step.xy) + sample(uv + step.zy) + sample(uv + step.xw) + sample(uv + step.zw));
    }
    let mean = pooled(lane);
    var result = vec3(0.0, 0.0, FIRST_DOUBT);
    if constants.last_derivatives > 0u && !is_cut() {
        let acceleration = mean.xy * min(MOST_ACCELERATION * taxicab(mean.zw) / (taxicab(mean.xy) + 1e-6), 1.0);
        let last = bilinear(last_curve, last_uv((vec2f(id.xy) + 0.5) / constants.size, mean.zw));
        let doubt = next_doubt(acceleration, last.xy, last.z, constants.stretch);
        result = vec3(acceleration, select(FIRST_DOUBT, doubt, constants.last_derivatives > 1u));
    }
    if all(vec2f(id.xy) < constants.size) {
        textureStore(curve, id.xy, vec4(result, 0.0));
    }
}
