// Warps both frames to the generated time, blends them by the shares, and restores the UI.
// One thread per display pixel.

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

// Keys' parameter. Sharper than Catmull-Rom's -0.5, because blending two warps softens them.
const CUBIC = -0.75;
// A hidden source keeps this much weight, for places that neither frame shows.
const HIDDEN_WEIGHT = 0.02;
// Smaller shares are not worth their fetches.
const LEAST_SHARE = 0.03;
// At an edge the farther surface gets this share, and more as the nearer one covers less.
const EDGE_SHARE = 0.0;
const EDGE_SLOPE = 0.6;
const CLAMP_ALL = false;

// Keys' cubic from five bilinear fetches, without the corners.
fn cubic(image: texture_2d<f32>, placement: vec4f, position: vec2f) -> vec4f {
    let base = floor(position - 0.5) + 0.5;
    let f = position - base;
    let ends = CUBIC * f * (1.0 - f);
    let after = ends * f;
    let before = ends - after;
    let middle = 1.0 - ends;
    let centre = picture_uv(base + f * (f * (2.0 * CUBIC + 3.0 - (CUBIC + 2.0) * f) - CUBIC) / middle, placement);
    let first = picture_uv(base - 1.0, placement);
    let last = picture_uv(base + 2.0, placement);
    let own = bilinear(image, centre);
    let left = bilinear(image, vec2(first.x, centre.y));
    let right = bilinear(image, vec2(last.x, centre.y));
    let up = bilinear(image, vec2(centre.x, first.y));
    let down = bilinear(image, vec2(centre.x, last.y));
    let weights = vec4(before * middle.yx, after * middle.yx) / (1.0 - ends.x * ends.y);
    let color = own * (1.0 - dot(weights, vec4(1.0))) + left * weights.x + up * weights.y + right * weights.z + down * weights.w;
    if frames.coding.transfer != TRANSFER_LINEAR && !CLAMP_ALL {
        return color;
    }
    // In linear light, the ringing of a highlight would black out its neighbours.
    return clamp(color, min(min(own, min(left, right)), min(up, down)), max(max(own, max(left, right)), max(up, down)));
}

// The later frame's share of a warp.
fn later_share(warp: Warp) -> f32 {
    let weights = vec2(1.0 - moment.time, moment.time) * (warp.seen * free_of_ui(warp.sources) + HIDDEN_WEIGHT);
    return weights.y / (weights.x + weights.y);
}

fn sharp(warp: Warp) -> vec4f {
    let earlier = cubic(earlier_color, frames.earlier, warp.sources.xy);
    return mix(earlier, cubic(later_color, frames.later, warp.sources.zw), later_share(warp));
}

fn soft(warp: Warp) -> vec4f {
    return mix(earlier_at(warp.sources.xy), later_at(warp.sources.zw), later_share(warp));
}

fn field_warp(field: texture_2d<f32>, shown: vec2f) -> Warp {
    return on_screen(shown.xyxy + bilinear(field, shown / frames.size));
}

fn generate(shown: vec2f) -> vec4f {
    let share = bilinear(shares, shown / frames.size);
    var main: Warp;
    var behind = vec4(0.0);
    var behind_share = 0.0;
    if has_geometry() {
        let position = before_lens(shown);
        let layers = layers_at(position);
        main = surface_warp(layers.near, layers.near_corner, position, shown);
        if layers.coverage < 1.0 {
            let far = surface_warp(layers.far, layers.far_corner, position, shown);
            let apart = dot(abs(far.sources - main.sources), vec4(1.0));
            behind_share = saturate(apart - 1.0) * (EDGE_SHARE + EDGE_SLOPE * (1.0 - layers.coverage)) * (1.0 - share.x);
            if behind_share > 0.0 {
                behind = soft(far);
            }
        }
    } else {
        main = field_warp(main_field, shown);
    }

    // Only the guess with the larger share is worth ten fetches.
    var major = main;
    var minor = vec4(0.0);
    var minor_share = 0.0;
    if share.x > LEAST_SHARE {
        var other = field_warp(rival_field, shown);
        minor_share = max(1.0 - share.x - behind_share, 0.0);
        if share.x > minor_share {
            major = other;
            other = main;
        } else {
            minor_share = share.x;
        }
        minor = soft(other);
    }
    let color = sharp(major) * (1.0 - minor_share - behind_share) + minor * minor_share + behind * behind_share;
    if share.y > LEAST_SHARE && any(abs(major.sources - shown.xyxy) > vec4(0.01)) {
        return mix(color, mix(earlier_at(shown), later_at(shown), moment.time), share.y);
    }
    return color;
}

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if any(pixel >= display.size) {
        return;
    }
    let position = picture_position(pixel);
    let real = constants.bypass != 0u || (constants.detect_cuts != 0u && is_cut());
    if real || inside(position, frames.size) == 0.0 {
        show(pixel, real_frame(pixel, real || overlay.from_later != 0u));
    } else {
        show(pixel, with_ui(clamp(finite4(generate(position)), vec4(-MAX_HALF), vec4(MAX_HALF)), pixel, position));
    }
}
