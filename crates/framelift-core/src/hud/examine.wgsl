// What one place of the two finished frames says about UI.

#include "flow/frames.wgsl"

struct Scene {
    // The size of a UI pixel: strokes and distances are reckoned for a picture of 540 lines.
    unit_px: f32,
    has_guide: u32,
}

var<uniform> scene: Scene;
// The host's motion, with whether the earlier frame shows the surface.
var guide: texture_2d<f32>;
var flow: texture_2d<f32>;

struct Clues {
    // How like UI each frame looks here.
    ink: vec2f,
    // An edge stayed while the scene moved on.
    held: f32,
}

fn ramp(low: f32, high: f32, value: f32) -> f32 {
    return saturate((value - low) / (high - low));
}

fn examine(position: vec2f) -> Clues {
    let uv = position / frames.size;
    let motion = select(bilinear(flow, uv).xy, bilinear(guide, uv).xy, scene.has_guide != 0u);
    let a = as_seen(earlier_at(position));
    let b = as_seen(later_at(position));
    let missed = vec2(difference(a, as_seen(later_at(position - motion))), difference(b, as_seen(earlier_at(position + motion))));
    let held = ramp(0.02, 0.005, difference(a, b)) * ramp(0.05, 0.15, min(missed.x, missed.y));
    return Clues(vec2(held * scene.unit_px), held);
}
