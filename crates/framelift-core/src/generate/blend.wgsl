// Warps both frames to the generated time, blends the guesses by their shares, and restores the UI, for a square
// block of pixels that move together. The shader declares `BLOCK`, the pixels across it.

#include "flow/tally.wgsl"
#include "generate/display.wgsl"
#include "generate/layers.wgsl"
#include "hud/restore.wgsl"

struct Constants {
    // Show the later frame, whatever the pictures hold.
    bypass: u32,
    detect_cuts: u32,
    // Every block is whole and generated, and needs no UI, cleaning or recoding: a sixth of this pass is then saved.
    plain: u32,
}

var<uniform> constants: Constants;
var main_field: texture_2d<f32>;
var rival_field: texture_2d<f32>;
var shares: texture_2d<f32>;

// Half way between pixels this equals Keys' cubic with a = -SHARPNESS. Blending two warps softens them, so it is
// sharper than Catmull-Rom's 0.5.
const SHARPNESS = 0.75;
// A hidden source keeps this much weight, for places that neither frame shows.
const HIDDEN_WEIGHT = 0.02;
// Smaller shares are not worth their fetches.
const LEAST_SHARE = 0.03;
// The most that the farther surface gets at an edge: the nearer one carries the edge's anti-aliasing with it.
const EDGE_SHARE = 0.3;

// The block's colours so far, by rows. Every index into it is a constant, which keeps it in registers.
var<private> sums: mat4x4f;
var<private> unwarped_share: f32;

// The pixel at `x`, `y` of a block whose centre is at `centre`.
fn tap(image: texture_2d<f32>, placement: vec4f, centre: vec2f, x: i32, y: i32) -> vec4f {
    return bilinear(image, picture_uv(centre + (vec2f(vec2(x, y)) - 0.5 * f32(BLOCK - 1)), placement));
}

// A bilinear tap, less the blur that its fraction gave it, which its four neighbours tell.
fn sharpened(own: vec4f, left: vec4f, right: vec4f, up: vec4f, down: vec4f, boost: vec2f) -> vec4f {
    let color = own * (1.0 + 2.0 * (boost.x + boost.y)) - boost.x * (left + right) - boost.y * (up + down);
    if frames.coding.transfer == TRANSFER_LINEAR {
        // In linear light, the ringing of a highlight would black out its neighbours.
        return max(color, min(min(own, min(left, right)), min(up, down)));
    }
    return color;
}

fn add_sharp(image: texture_2d<f32>, at: vec4f, centre: vec2f, weight: f32) {
    let f = fract(centre - 0.5 * f32(BLOCK));
    let boost = SHARPNESS * f * (1.0 - f);
    let a = tap(image, at, centre, 0, 0);
    let b = tap(image, at, centre, 1, 0);
    let c = tap(image, at, centre, 0, 1);
    sums[0] += weight * sharpened(a, tap(image, at, centre, -1, 0), b, tap(image, at, centre, 0, -1), c, boost);
    if BLOCK == 2 {
        let d = tap(image, at, centre, 1, 1);
        sums[1] += weight * sharpened(b, a, tap(image, at, centre, 2, 0), tap(image, at, centre, 1, -1), d, boost);
        sums[2] += weight * sharpened(c, tap(image, at, centre, -1, 1), d, a, tap(image, at, centre, 0, 2), boost);
        sums[3] += weight * sharpened(d, c, tap(image, at, centre, 2, 1), b, tap(image, at, centre, 1, 2), boost);
    }
}

// The two frames' parts of `share`. What finds UI in both goes to `unwarped_share`.
fn split(warp: Warp, share: f32) -> vec2f {
    let free = free_of_ui(warp.sources);
    let weights = vec2(1.0 - moment.time, moment.time) * (warp.seen * free + HIDDEN_WEIGHT * (free + HIDDEN_WEIGHT));
    let usable = share * max(free.x, free.y);
    unwarped_share += share - usable;
    return weights * (usable / (weights.x + weights.y));
}

fn soft(sources: vec4f, weights: vec2f, x: i32, y: i32) -> vec4f {
    return weights.x * tap(earlier_color, frames.earlier, sources.xy, x, y)
        + weights.y * tap(later_color, frames.later, sources.zw, x, y);
}

fn add_soft(sources: vec4f, weights: vec2f) {
    sums[0] += soft(sources, weights, 0, 0);
    if BLOCK == 2 {
        sums[1] += soft(sources, weights, 1, 0);
        sums[2] += soft(sources, weights, 0, 1);
        sums[3] += soft(sources, weights, 1, 1);
    }
}

fn field_warp(field: texture_2d<f32>, shown: vec2f) -> Warp {
    return on_screen(shown.xyxy + bilinear(field, shown / frames.size));
}

fn generate(shown: vec2f) {
    let share = bilinear(shares, shown / frames.size);
    unwarped_share = max(select(0.0, share.y, share.y > LEAST_SHARE), veil_at(shown));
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
    add_sharp(earlier_color, frames.earlier, major.sources.xy, weights.x);
    add_sharp(later_color, frames.later, major.sources.zw, weights.y);
}

fn compose(block: vec2u) {
    let corner = vec2i(block) * BLOCK;
    if any(corner >= display.size) {
        return;
    }
    let real = constants.bypass != 0u || (constants.detect_cuts != 0u && is_cut());
    if !real {
        generate(picture_position(corner) + 0.5 * f32(BLOCK - 1));
    }
    if !real && constants.plain != 0u {
        textureStore(output, display.output_origin + corner, sums[0]);
        if BLOCK == 2 {
            textureStore(output, display.output_origin + corner + vec2(1, 0), sums[1]);
            textureStore(output, display.output_origin + corner + vec2(0, 1), sums[2]);
            textureStore(output, display.output_origin + corner + vec2(1, 1), sums[3]);
        }
        return;
    }
    for (var index = 0; index < BLOCK * BLOCK; index++) {
        let pixel = corner + vec2(index % BLOCK, index / BLOCK);
        if all(pixel < display.size) {
            show(pixel, displayed(sums[0], pixel, picture_position(pixel), real));
        }
        sums = mat4x4(sums[1], sums[2], sums[3], sums[0]);
    }
}
