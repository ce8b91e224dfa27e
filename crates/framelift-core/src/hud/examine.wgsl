// Looking at one place of the two finished frames, for the passes that find the UI.

#include "flow/frames.wgsl"

struct Scene {
    // The size of a UI pixel: strokes and distances are reckoned for a picture of 540 lines.
    unit_px: f32,
    has_geometry: u32,
}

var<uniform> scene: Scene;
// The scene's motion: the host's, with whether the earlier frame shows the surface, or else a very coarse flow.
var guide: texture_2d<f32>;
var flow: texture_2d<f32>;

// How far from a stroke its background is sampled, in UI pixels.
const STROKE_REACH = 1.8;
// Here and in those passes, a pair of numbers is the range over which a clue goes from absent to sure.
// The difference in colour from where the scene's motion says that a pixel was, or will be.
const MISSED = vec2(0.08, 0.2);
// The change of a pixel of opaque UI: none, but for the noise of a video codec.
const UNCHANGED = vec2(0.012, 0.002);

// Both frames at one position.
struct Place {
    position: vec2f,
    earlier: vec3f,
    later: vec3f,
}

fn place_at(position: vec2f) -> Place {
    return Place(position, as_seen(earlier_at(position)), as_seen(later_at(position)));
}

// From 0 at `range.x` to 1 at `range.y`.
fn ramp(range: vec2f, value: f32) -> f32 {
    return saturate((value - range.x) / (range.y - range.x));
}

fn ramps(range: vec2f, values: vec2f) -> vec2f {
    return vec2(ramp(range, values.x), ramp(range, values.y));
}

fn peak(color: vec3f) -> f32 {
    return max(abs(color.r), max(abs(color.g), abs(color.b)));
}

fn unchanged(place: Place) -> f32 {
    return ramp(UNCHANGED, peak(place.earlier - place.later));
}

fn contrasts(a: Place, b: Place) -> vec2f {
    return vec2(peak(a.earlier - b.earlier), peak(a.later - b.later));
}

// What each frame's pixel looks like in the other frame, if it moves by `motion`.
fn counterparts(place: Place, motion: vec2f) -> Place {
    let position = place.position;
    return Place(position, as_seen(later_at(position - motion)), as_seen(earlier_at(position + motion)));
}

struct Surround {
    mean: Place,
    // For each frame, the contrast of a stroke.
    strokes: vec2f,
}

// Where strokes crowd each other their mean hides them, so this share of the steepest step counts too.
const CROWDED = 0.4;

fn surround(place: Place) -> Surround {
    var mean = Place(place.position, vec3(0.0), vec3(0.0));
    var steepest = vec2(0.0);
    for (var index = 0u; index < 4u; index++) {
        let near = place_at(place.position + STROKE_REACH * scene.unit_px * cross_step(index));
        mean.earlier += 0.25 * near.earlier;
        mean.later += 0.25 * near.later;
        steepest = max(steepest, contrasts(place, near));
    }
    return Surround(mean, max(contrasts(place, mean), CROWDED * steepest));
}
