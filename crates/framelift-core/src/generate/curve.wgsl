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
    // 1 for a pair too long to be a game's, and 0 at the rates where a mouse steers.
    filmed: f32,
}

var<uniform> constants: Constants;
var flow: texture_2d<f32>;
var last_flow: texture_2d<f32>;
var last_curve: texture_2d<f32>;
// The acceleration, the doubt in it, and the trust.
var curve: texture_storage_2d<rgba16float, write>;

// Larger accelerations, over the speed, come from a sudden stop or from a wrong match.
const MOST_ACCELERATION = 2.0;
// Between frames far apart, even smooth motion changes its acceleration freely. There only one that is this many times
// the last is taken for a jolt.
const USUAL_GROWTH = 10.0;

const MAX_RADIUS = 1u;

fn window_radius() -> u32 {
    return MAX_RADIUS;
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
        let sum = sample(uv + step.xy) + sample(uv + step.zy) + sample(uv + step.xw) + sample(uv + step.zw);
        terms[index] = 0.25 * sum;
    }
    let mean = pooled(lane);
    var result = vec4(0.0, 0.0, FIRST_DOUBT, 0.0);
    if constants.last_derivatives > 0u && !is_cut() {
        let acceleration = mean.xy * min(MOST_ACCELERATION * taxicab(mean.zw) / (taxicab(mean.xy) + 1e-6), 1.0);
        var doubt = FIRST_DOUBT;
        // How large an acceleration is no surprise. The first is one if it turns the motion back.
        var usual = select(0.0, length(acceleration), dot(mean.zw + acceleration, mean.zw) > 0.0);
        if constants.last_derivatives > 1u {
            let last = bilinear(last_curve, last_uv((vec2f(id.xy) + 0.5) / constants.size, mean.zw));
            doubt = next_doubt(acceleration, last.xy, last.z, constants.stretch);
            usual = USUAL_GROWTH * length(last.xy) * constants.stretch * constants.stretch;
        }
        let unsurprised = saturate(usual / (length(acceleration) + 1e-6));
        result = vec4(acceleration, doubt, mix(trust(doubt), unsurprised * unsurprised, constants.filmed));
    }
    if all(vec2f(id.xy) < constants.size) {
        textureStore(curve, id.xy, result);
    }
}
