// Composes the generated frame by the rule's shares. One thread per block of the display.

#include "generate/blend.wgsl"
#include "generate/layers.wgsl"

var main_field: texture_2d<f32>;
var rival_field: texture_2d<f32>;
var shares: texture_2d<f32>;

// A hidden source keeps this much weight, for places that neither frame shows.
const HIDDEN_WEIGHT = 0.02;
// Smaller shares are not worth their fetches.
const LEAST_SHARE = 0.03;
// The most that the farther surface gets at an edge: the nearer one carries the edge's anti-aliasing with it.
const EDGE_SHARE = 0.3;

var<private> unwarped_share: f32;

// The two frames' parts of `share`. What finds UI in both goes to `unwarped_share`.
fn split(warp: Warp, share: f32) -> vec2f {
    let free = free_of_ui(warp.sources);
    let weights = vec2(1.0 - moment.time, moment.time) * (warp.seen * free + HIDDEN_WEIGHT * (free + HIDDEN_WEIGHT));
    let usable = share * max(free.x, free.y);
    unwarped_share += share - usable;
    return weights * (usable / (weights.x + weights.y));
}

fn field_warp(field: texture_2d<f32>, shown: vec2f) -> Warp {
    return on_screen(shown.xyxy + bilinear(field, shown / frames.size));
}

fn generate(shown: vec2f) {
    let share = bilinear(shares, shown / frames.size);
    // No warp can fill a place under a translucent panel from outside it.
    unwarped_share = max(select(0.0, share.y, share.y > LEAST_SHARE), protection_at(shown).z);
    let rival_share = select(0.0, share.x, share.x > LEAST_SHARE) * (1.0 - unwarped_share);
    var main_share = 1.0 - unwarped_share - rival_share;
    var main: Warp;
    if has_geometry() {
        let position = before_lens(shown);
        let layers = layers_at(position);
        main = surface_warp(layers.near, layers.near_corner, position, shown);
        if layers.coverage < 1.0 {
            let far = surface_warp(layers.far, layers.far_corner, position, shown);
            let apart = dot(abs(far.sources - main.sources), vec4(1.0));
            let far_share = saturate(apart - 1.0) * EDGE_SHARE * (1.0 - layers.coverage) * main_share;
            if far_share > LEAST_SHARE {
                add_soft(far.sources, split(far, far_share));
                main_share -= far_share;
            }
        }
    } else {
        main = field_warp(main_field, shown);
    }
    // Only the guess with the larger share is worth sharpening.
    var major = main;
    var major_share = main_share;
    if rival_share > 0.0 {
        var minor = field_warp(rival_field, shown);
        if rival_share > main_share {
            major = minor;
            major_share = rival_share;
            minor = main;
        }
        add_soft(minor.sources, split(minor, min(main_share, rival_share)));
    }
    let weights = split(major, major_share);
    if unwarped_share > 0.0 {
        let parts = vec2(1.0 - moment.time, moment.time) * (free_of_ui(shown.xyxy) + HIDDEN_WEIGHT);
        add_soft(shown.xyxy, parts * (unwarped_share / (parts.x + parts.y)));
    }
    add_filtered(earlier_color, frames.earlier, major.sources.xy, weights.x, vec4(0.0));
    add_filtered(later_color, frames.later, major.sources.zw, weights.y, vec4(0.0));
}

fn protected_share(marked: f32, position: vec2f, generated: vec4f, shown: vec4f) -> f32 {
    return marked;
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let corner = vec2i(id.xy) * block_side();
    let real = shows_real_frame();
    if !real && all(corner < display.size) {
        generate(picture_position(corner) + 0.5 * f32(block_side() - 1));
    }
    show_block(corner, real);
}
