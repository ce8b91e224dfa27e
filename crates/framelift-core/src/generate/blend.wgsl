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
}

var<uniform> constants: Constants;
var main_field: texture_2d<f32>;
var rival_field: texture_2d<f32>;
var shares: texture_2d<f32>;

// Half way between pixels this equals Keys' cubic with a = -SHARPNESS. Blending two warps softens them, so it is
// sharper than Catmull-Rom's 0.5.
const SHARPNESS = 0.7;
// A hidden source keeps this much weight, for places that neither frame shows.
const HIDDEN_WEIGHT = 0.02;
// Smaller shares are not worth their fetches.
const LEAST_SHARE = 0.03;
// The most that the farther surface gets at an edge: the nearer one carries the edge's anti-aliasing with it.
const EDGE_SHARE = 0.3;

// The block's colours so far, by rows.
var<private> sums: array<vec4f, BLOCK * BLOCK>;

// The pixel at `x`, `y` of a block whose centre is at `centre`.
fn tap(image: texture_2d<f32>, placement: vec4f, centre: vec2f, x: i32, y: i32) -> vec4f {
    return bilinear(image, picture_uv(centre + (vec2f(vec2(x, y)) - 0.5 * f32(BLOCK - 1)), placement));
}

// Bilinear taps, less the blur that their fraction gave them. Neighbours in the block share their taps.
fn add_sharp(image: texture_2d<f32>, placement: vec4f, centre: vec2f, weight: f32) {
    let f = fract(centre - 0.5 * f32(BLOCK));
    let boost = SHARPNESS * f * (1.0 - f);
    var inner: array<vec4f, BLOCK * BLOCK>;
    for (var index = 0; index < BLOCK * BLOCK; index++) {
        inner[index] = tap(image, placement, centre, index % BLOCK, index / BLOCK);
    }
    for (var index = 0; index < BLOCK * BLOCK; index++) {
        let x = index % BLOCK;
        let y = index / BLOCK;
        let own = inner[index];
        // Away from the block's centre, and towards it.
        let across = tap(image, placement, centre, 3 * x - 1, y);
        let down = tap(image, placement, centre, x, 3 * y - 1);
        var across_inner = inner[index ^ (BLOCK - 1)];
        var down_inner = inner[index ^ (2 * BLOCK - 2)];
        if BLOCK == 1 {
            across_inner = tap(image, placement, centre, 1, 0);
            down_inner = tap(image, placement, centre, 0, 1);
        }
        var color = own * (1.0 + 2.0 * (boost.x + boost.y)) - boost.x * (across + across_inner) - boost.y * (down + down_inner);
        if frames.coding.transfer == TRANSFER_LINEAR {
            // In linear light, the ringing of a highlight would black out its neighbours.
            color = max(color, min(min(own, min(across, across_inner)), min(down, down_inner)));
        }
        sums[index] += weight * color;
    }
}

// The two frames' parts of `share`.
fn split(warp: Warp, share: f32) -> vec2f {
    let weights = vec2(1.0 - moment.time, moment.time) * (warp.seen * free_of_ui(warp.sources) + HIDDEN_WEIGHT);
    return weights * (share / (weights.x + weights.y));
}

fn add_soft(sources: vec4f, weights: vec2f) {
    for (var index = 0; index < BLOCK * BLOCK; index++) {
        sums[index] += weights.x * tap(earlier_color, frames.earlier, sources.xy, index % BLOCK, index / BLOCK)
            + weights.y * tap(later_color, frames.later, sources.zw, index % BLOCK, index / BLOCK);
    }
}

fn field_warp(field: texture_2d<f32>, shown: vec2f) -> Warp {
    return on_screen(shown.xyxy + bilinear(field, shown / frames.size));
}

fn generate(shown: vec2f) {
    let share = bilinear(shares, shown / frames.size);
    let still_share = select(0.0, share.y, share.y > LEAST_SHARE);
    let rival_share = select(0.0, share.x, share.x > LEAST_SHARE) * (1.0 - still_share);
    var main_share = 1.0 - still_share - rival_share;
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
    if still_share > 0.0 {
        add_soft(shown.xyxy, still_share * vec2(1.0 - moment.time, moment.time));
    }
    let weights = split(major, major_share);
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
    for (var index = 0; index < BLOCK * BLOCK; index++) {
        let pixel = corner + vec2(index % BLOCK, index / BLOCK);
        let position = picture_position(pixel);
        if all(pixel < display.size) {
            show(pixel, displayed(sums[index], pixel, position, real));
        }
    }
}
