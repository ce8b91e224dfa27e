// Sums up each quad's cues in a few features a pixel, for the context to spread. One thread per quad.

#include "upscale/learned/inputs.wgsl"

var<storage, read_write> tensors: array<u32>;

fn store_feature(quad: Quad, feature: i32, steps: vec4<real>, shown: bool) {
    if feature < GRID_INPUT_SLICES {
        tensors[feature_index(GRID_INPUT, feature, quad)] = select(0u, pack_word(mirror(steps, quad)), shown);
    }
}

fn run(group: vec2u, thread: u32) {
    let local = vec2(thread % GROUP.x, thread / GROUP.x);
    let quad = load_tile(group, local, thread);
    let idle = (local.y >= constants.group_rows) | !holds(GRID_INPUT, quad.place >> vec2(1u));
    if may_leave_early(idle) {
        return;
    }

    let masks = load_masks(quad);
    let seen = gather(quad, reproject(quad), load_tones(quad), masks);
    if hand_over(idle) {
        return;
    }
    let features = clamp_values(network(cue_inputs(seen))[0], -MOST_STEPS);
    if !idle {
        let shown = is_shown(quad);
        store_feature(quad, 0, features[0], shown);
        store_feature(quad, 1, features[1], shown);
        store_feature(quad, 2, features[2], shown);
        store_feature(quad, 3, features[3], shown);
    }
}
