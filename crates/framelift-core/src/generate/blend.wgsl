// Sums warps of both frames for a square block of pixels that move together, and shows it with its UI.

#include "flow/tally.wgsl"
#include "generate/block.wgsl"
#include "generate/display.wgsl"
#include "hud/restore.wgsl"

struct Constants {
    // Show the later frame, whatever the pictures hold.
    bypass: u32,
    detect_cuts: u32,
    // Every block is whole and generated, and needs no UI, cleaning or recoding: a sixth of this pass is then saved.
    plain: u32,
}

var<uniform> constants: Constants;

// Half way between pixels this equals Keys' cubic with a = -SHARPNESS. Blending two warps softens them, so it is
// sharper than Catmull-Rom's 0.5.
const SHARPNESS = 0.75;

// The block's colours so far, by rows. Every index into it is a constant, which keeps it in registers.
var<private> sums: mat4x4f;

fn is_linear() -> bool {
    return frames.coding.transfer == TRANSFER_LINEAR;
}

// The pixel at `x`, `y` of a block whose centre is at `centre`.
fn tap(image: texture_2d<f32>, placement: vec4f, centre: vec2f, x: i32, y: i32) -> vec4f {
    return bilinear(image, picture_uv(centre + (vec2f(vec2(x, y)) - 0.5 * f32(block_side() - 1)), placement));
}

// A bilinear tap, moved towards its neighbours to the right, left, down and up by `pull`.
fn filtered(own: vec4f, left: vec4f, right: vec4f, up: vec4f, down: vec4f, pull: vec4f) -> vec4f {
    let color = own * (1.0 - dot(pull, vec4(1.0))) + mat4x4(right, left, down, up) * pull;
    if is_linear() {
        // In linear light, the ringing of a highlight would black out its neighbours.
        return max(color, min(min(own, min(left, right)), min(up, down)));
    }
    return color;
}

// Takes off the blur that the taps' fraction gave them, and adds `further` pull.
fn add_filtered(image: texture_2d<f32>, at: vec4f, centre: vec2f, weight: f32, further: vec4f) {
    let f = fract(centre - 0.5 * f32(block_side()));
    let pull = further - (SHARPNESS * f * (1.0 - f)).xxyy;
    let a = tap(image, at, centre, 0, 0);
    let b = tap(image, at, centre, 1, 0);
    let c = tap(image, at, centre, 0, 1);
    sums[0] += weight * filtered(a, tap(image, at, centre, -1, 0), b, tap(image, at, centre, 0, -1), c, pull);
    if block_side() == 2 {
        let d = tap(image, at, centre, 1, 1);
        sums[1] += weight * filtered(b, a, tap(image, at, centre, 2, 0), tap(image, at, centre, 1, -1), d, pull);
        sums[2] += weight * filtered(c, tap(image, at, centre, -1, 1), d, a, tap(image, at, centre, 0, 2), pull);
        sums[3] += weight * filtered(d, c, tap(image, at, centre, 2, 1), b, tap(image, at, centre, 1, 2), pull);
    }
}

fn soft(sources: vec4f, weights: vec2f, x: i32, y: i32) -> vec4f {
    return weights.x * tap(earlier_color, frames.earlier, sources.xy, x, y)
        + weights.y * tap(later_color, frames.later, sources.zw, x, y);
}

fn add_soft(sources: vec4f, weights: vec2f) {
    sums[0] += soft(sources, weights, 0, 0);
    if block_side() == 2 {
        sums[1] += soft(sources, weights, 1, 0);
        sums[2] += soft(sources, weights, 0, 1);
        sums[3] += soft(sources, weights, 1, 1);
    }
}

fn shows_real_frame() -> bool {
    return constants.bypass != 0u || (constants.detect_cuts != 0u && is_cut());
}

// Shows the sums, or a real frame.
fn show_block(corner: vec2i, real: bool) {
    if any(corner >= display.size) {
        return;
    }
    if !real && constants.plain != 0u {
        textureStore(output, display.output_origin + corner, sums[0]);
        if block_side() == 2 {
            textureStore(output, display.output_origin + corner + vec2(1, 0), sums[1]);
            textureStore(output, display.output_origin + corner + vec2(0, 1), sums[2]);
            textureStore(output, display.output_origin + corner + vec2(1, 1), sums[3]);
        }
        return;
    }
    for (var index = 0; index < block_side() * block_side(); index++) {
        let pixel = corner + vec2(index % block_side(), index / block_side());
        if all(pixel < display.size) {
            show(pixel, displayed(sums[0], pixel, picture_position(pixel), real));
        }
        sums = mat4x4(sums[1], sums[2], sums[3], sums[0]);
    }
}
