// Marks, under the mask, the pixels of each frame that are UI. One thread per pixel of the result.

#include "flow/window.wgsl"
#include "hud/examine.wgsl"

var mask: texture_2d<f32>;
// As `protection.wgsl` reads it.
var protection: texture_storage_2d<rgba8unorm, write>;

// The contrast of a stroke that counts if the scene's motion does not explain it, and of one that counts in the mask's
// core in any case.
const STROKE = vec2(0.11, 0.22);
const BOLD = vec2(0.15, 0.25);
// The change around a pixel of an opaque panel. Even the sky changes by a code here and there.
const SETTLED = vec2(0.0015, 0.0005);
// The change at the end of a gauge's bar, and how far its panel lies above and below, in UI pixels.
const BAR = vec2(0.2, 0.4);
const BAR_REACH = 14.0;
// How much a translucent panel differs from the same scenery outside it.
const VEIL = vec2(0.04, 0.1);
// The speed of the flow, over that of the guide, at which it follows the scene and not the UI.
const FOLLOWS_SCENE = vec2(0.4, 0.7);
// Marks grow by a pixel, over the anti-aliasing and the outlines of text; lone ones do not.
const MAX_RADIUS = 1u;
const GROWTH = vec2(0.1, 0.5);
// A fainter mask is not worth its fetches.
const LEAST_MASK = 0.02;

fn window_radius() -> u32 {
    return MAX_RADIUS;
}

fn settled(place: Place) -> f32 {
    return ramp(SETTLED, peak(place.earlier - place.later));
}

fn marks(position: vec2f, core: f32) -> vec3f {
    let place = place_at(position);
    let guided = bilinear(guide, position / frames.size).xy;
    var other = counterparts(place, guided);
    var missed = ramps(MISSED, contrasts(place, other));
    if scene.has_geometry == 0u {
        let own = bilinear(flow, position / frames.size).xy;
        let follows = ramp(FOLLOWS_SCENE, length(own) / (length(guided) + scene.unit_px));
        let by_flow = counterparts(place, own);
        missed *= mix(vec2(1.0), ramps(MISSED, contrasts(place, by_flow)), follows);
        other = Place(position, mix(other.earlier, by_flow.earlier, follows), mix(other.later, by_flow.later, follows));
    }
    let around = surround(place);
    let strokes = around.strokes;
    let opaque = max(settled(around.mean), ramp(STROKE, min(strokes.x, strokes.y)));
    let held = unchanged(place) * opaque * max(core, max(missed.x, missed.y));
    let drawn = max(missed * ramps(STROKE, strokes), core * ramps(BOLD, strokes));
    var bar = core * ramp(BAR, peak(place.earlier - place.later));
    if bar > 0.0 {
        let step = vec2(0.0, BAR_REACH * scene.unit_px);
        bar *= min(settled(place_at(position - step)), settled(place_at(position + step)));
    }
    // Under a veil, both frames differ from their counterparts in the same way.
    let veil = dot(place.earlier - other.earlier, place.later - other.later) / 3.0;
    return vec3(max(drawn, vec2(max(held, bar))), ramp(VEIL, sqrt(max(veil, 0.0))));
}

@compute @workgroup_size(16, 16)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let size = vec2f(textureDimensions(protection));
    for (var index = lane; index < term_count(); index += THREADS) {
        let uv = term_centre(group.xy, index, size) / size;
        let masked = bilinear(mask, uv);
        terms[index] = vec4(0.0);
        if masked.y > LEAST_MASK {
            terms[index] = vec4(masked.y * marks(uv * frames.size, masked.z), masked.y);
        }
    }
    let near = pooled(lane);
    if all(vec2f(id.xy) < size) {
        textureStore(protection, id.xy, vec4(max(terms[own_term(lane)].xy, ramps(GROWTH, near.xy)), near.zw));
    }
}
