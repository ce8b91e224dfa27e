// One damped Lucas-Kanade step. Each cell's equation is linearised at its own vector, so the window also smooths.
// One thread per cell. After Lucas and Kanade, "An Iterative Image Registration Technique", 1981.

#include "flow/level.wgsl"
#include "flow/tally.wgsl"
#include "flow/window.wgsl"

var flow_in: texture_2d<f32>;

// The squared gradient below which a cell follows its neighbours, and not the picture.
const DAMPING = 1e-5;
// A mismatch of one over this halves a cell's say: it is probably occluded.
const OUTLIER_SCALE = 8.0;
// The linearisation holds no further, in cells.
const LONGEST_STEP = 1.5;

// The fifth term, which waits for a second pooling.
var<workgroup> cross_terms: array<f32, MAX_SIDE * MAX_SIDE>;

fn motion_cells(centre: vec2f) -> vec2f {
    return textureLoad(flow_in, vec2i(centre), 0).xy / level.cell_px;
}

@compute @workgroup_size(16, 16)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let light = relighting();
    for (var index = lane; index < term_count(); index += THREADS) {
        let centre = term_centre(group.xy, index, level.size);
        let motion = motion_cells(centre);
        let pair = align(centre / level.size, motion * level.cell_px, light);
        let change = pair.later.x - pair.earlier.x;
        let gradient = 0.5 * (pair.earlier.yz + pair.later.yz);
        let weighted = gradient * pair.seen / (1.0 + abs(change) * OUTLIER_SCALE);
        let right_side = weighted * (dot(gradient, motion) + change) + DAMPING * motion;
        terms[index] = vec4(weighted * gradient + DAMPING, right_side);
        cross_terms[index] = weighted.x * gradient.y;
    }
    let sums = pooled(lane);
    for (var index = lane; index < term_count(); index += THREADS) {
        terms[index].x = cross_terms[index];
    }
    let xy = pooled(lane).x;
    if all(vec2f(id.xy) < level.size) {
        let motion = motion_cells(vec2f(id.xy));
        let solved = (sums.yx * sums.zw - xy * sums.wz) / max(sums.x * sums.y - xy * xy, DAMPING * DAMPING);
        let refined = motion + clamp(solved - motion, vec2(-LONGEST_STEP), vec2(LONGEST_STEP));
        // No match lies further than the picture is wide, and the bound keeps seeds from growing without end.
        textureStore(flow_out, id.xy, vec4(clamp(refined, -level.size, level.size) * level.cell_px, 0.0, 0.0));
    }
}
