// Finds where the flow explains the later frame better than the host's motion does: shadows, reflections, particles.
// One thread per flow cell.

#include "flow/fields.wgsl"
#include "flow/tally.wgsl"
#include "flow/window.wgsl"

struct Constants {
    size: vec2f,
    uv_per_px: vec2f,
}

var<uniform> constants: Constants;
var earlier_level: texture_2d<f32>;
var later_level: texture_2d<f32>;
var flow: texture_2d<f32>;
var guide: texture_2d<f32>;
// The flow, its advantage over the host's motion, and its error.
var claims: texture_storage_2d<rgba16float, write>;

// Flow is fitted to the picture, so it must beat the host's motion by this factor to mean anything.
const FLOW_HANDICAP = 2.0;
const CHROMA_WEIGHT = 0.5;

const MAX_RADIUS = 1u;

fn window_radius() -> u32 {
    return MAX_RADIUS;
}

fn error(centre: vec2f, motion: vec2f, light: vec2f) -> f32 {
    let earlier = bilinear(earlier_level, centre / constants.size + motion * constants.uv_per_px).xw;
    let later = textureLoad(later_level, vec2i(centre), 0).xw;
    return dot(abs(earlier * light.x + vec2(light.y, 0.0) - later), vec2(1.0, CHROMA_WEIGHT));
}

@compute @workgroup_size(16, 16)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let light = relighting();
    for (var index = lane; index < term_count(); index += THREADS) {
        let centre = term_centre(group.xy, index, constants.size);
        let flow_error = error(centre, textureLoad(flow, vec2i(centre), 0).xy, light);
        terms[index] = vec4(flow_error, error(centre, textureLoad(guide, vec2i(centre), 0).xy, light), 0.0, 0.0);
    }
    let errors = pooled(lane);
    if all(vec2f(id.xy) < constants.size) {
        // Occlusion also makes the host's motion fail, and the flow would then match something else.
        let advantage = max(errors.y * textureLoad(guide, id.xy, 0).z - FLOW_HANDICAP * errors.x, 0.0);
        textureStore(claims, id.xy, vec4(textureLoad(flow, id.xy, 0).xy, advantage, errors.x));
    }
}
