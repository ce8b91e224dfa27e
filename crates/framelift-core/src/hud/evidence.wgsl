// Sums the clues to UI over each cell of the mask. One thread per sample, 8x8 samples a cell, two cells a workgroup.
//
// There are three: an edge that holds still while the scene moves on, strokes that slide along their own line as a
// ticker's do, and glaring strokes that the scene's motion does not explain.

#include "hud/examine.wgsl"

// The share of each cell that is held, the share that slides, how far, and the share of glaring strokes.
var evidence: texture_storage_2d<rgba16float, write>;

const CELL = 8u;
const WIDTH = 2u * CELL;
const THREADS = WIDTH * CELL;
// Slides are tried up to half of this many samples each way.
const SLIDES = 32u;
const PARTS = THREADS / SLIDES;

// The step in colour at the edge of UI, and between a stroke and its background.
const EDGE = vec2(0.16, 0.3);
const TEXT = vec2(0.15, 0.25);
// A contrast that little but UI has.
const GLARING = vec2(0.35, 0.5);
// The speed of the scene, in UI pixels a pair. While it rests, nothing tells UI from scenery.
const MOVING = vec2(0.5, 1.5);
// The error of the best slide, over the mean of all.
const SLID = vec2(0.45, 0.3);
// How far the slide is from the scene's motion, over that motion.
const APART = vec2(0.25, 0.45);
// Fewer samples of strokes than this match some slide by chance.
const LEAST_STROKES = 4.0;
// With one counterpart off the screen, scenery often passes for held.
const ONE_SIDED_WEIGHT = 0.4;
// Flow this much slower than it is this far towards the picture's centre has been held back by a panel.
const PANEL_SLOWER = 0.5;
const INWARDS = 0.4;

// For each sample: its clues, and the later luma.
var<workgroup> samples: array<vec4f, THREADS>;
var<workgroup> earlier_rows: array<f32, (WIDTH + SLIDES) * CELL>;
var<workgroup> slide_errors: array<f32, THREADS>;
var<workgroup> row_sums: array<vec3f, 2u * CELL>;

// The strongest step to a neighbour that both frames have.
fn lasting_edge(place: Place) -> f32 {
    var edge = 0.0;
    for (var index = 0u; index < 4u; index++) {
        let near = place_at(place.position + scene.unit_px * cross_step(index));
        let steps = contrasts(place, near);
        let alike = dot(place.earlier - near.earlier, place.later - near.later) > 0.0;
        edge = max(edge, select(0.0, min(steps.x, steps.y), alike));
    }
    return edge;
}

// The least mismatch under any of the four nearest vectors of the guide. Their mean is wrong on thin things.
fn misses(place: Place) -> vec2f {
    let size = vec2i(textureDimensions(guide));
    let first = vec2i(floor(place.position / frames.size * vec2f(size) - 0.5));
    var least = vec2(1.0);
    for (var index = 0; index < 4; index++) {
        let motion = textureLoad(guide, clamp(first + vec2(index % 2, index / 2), vec2(0), size - 1), 0).xy;
        least = min(least, contrasts(place, counterparts(place, motion)));
    }
    return least;
}

// Whether the place is held, whether it is a stroke that the scene's motion does not explain, and a glaring one.
fn clues(place: Place) -> vec3f {
    var held = unchanged(place);
    if held > 0.0 {
        held *= ramp(EDGE, lasting_edge(place));
    }
    let contrast = surround(place).strokes.y;
    let stroke = ramp(TEXT, contrast);
    if held + stroke == 0.0 {
        return vec3(0.0);
    }
    let uv = place.position / frames.size;
    var guided = bilinear(guide, uv);
    let own = bilinear(flow, uv).xy;
    var missed = ramps(MISSED, misses(place));
    if scene.has_geometry == 0u {
        // A large panel holds even the coarse flow still. It lies at the picture's edge, so look further in.
        let inner = bilinear(guide, mix(uv, vec2(0.5), INWARDS)).xy;
        if length(guided.xy) < PANEL_SLOWER * length(inner) {
            guided = inner.xyxy;
            missed = ramps(MISSED, contrasts(place, counterparts(place, inner)));
        }
    }
    // A counterpart that is hidden or off the screen says nothing.
    let ends = place.position.xyxy + vec4(-guided.xy, guided.xy);
    let on_screen = vec2(inside(ends.xy, frames.size), inside(ends.zw, frames.size));
    let later_missed = missed.y * select(1.0, guided.z, scene.has_geometry != 0u);
    let both_missed = min(mix(1.0, missed.x, on_screen.x), mix(on_screen.x, later_missed, on_screen.y));
    // What the flow carries off is scenery too, even if the guide does not know of it.
    let flowed = ramp(MISSED, contrasts(place, counterparts(place, own)).y);
    let stayed = max(flowed, 1.0 - ramp(MOVING, length(own) / scene.unit_px));
    let moving = ramp(MOVING, length(guided.xy) / scene.unit_px);
    held *= both_missed * stayed * mix(ONE_SIDED_WEIGHT, 1.0, on_screen.x * on_screen.y);
    return moving * vec3(held, stroke * later_missed * on_screen.y, ramp(GLARING, contrast) * missed.y);
}

// The error of the strokes in a quarter of the samples, under one slide.
fn slide_error(lane: u32) -> f32 {
    var error = 0.0;
    for (var step = 0u; step < SLIDES; step++) {
        let index = lane / SLIDES * SLIDES + step;
        let earlier = earlier_rows[index / WIDTH * (WIDTH + SLIDES) + index % WIDTH + lane % SLIDES];
        error += samples[index].y * abs(samples[index].w - earlier);
    }
    return error;
}

// The best slide, in samples, and its error over the mean of all.
fn best_slide() -> vec2f {
    var best = vec2(0.0, 1e9);
    var total = 1e-6;
    for (var slide = 0u; slide < SLIDES; slide++) {
        var error = 0.0;
        for (var part = 0u; part < PARTS; part++) {
            error += slide_errors[part * SLIDES + slide];
        }
        best = select(best, vec2(f32(slide) - f32(SLIDES / 2u), error), error < best.y);
        total += error;
    }
    return vec2(best.x, best.y * f32(SLIDES) / total);
}

@compute @workgroup_size(16, 8)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let cells = textureDimensions(evidence);
    let sample_px = frames.size / vec2f(cells * CELL);
    let place = place_at((vec2f(id.xy) + 0.5) * sample_px);
    // Between pixels, thin strokes would blur. A slide needs even steps, though.
    samples[lane] = vec4(clues(place_at(floor(place.position) + 0.5)), luma(place.later));
    for (var x = 0u; x < WIDTH + SLIDES; x += WIDTH) {
        let position = place.position + vec2(f32(x) - f32(SLIDES / 2u), 0.0) * sample_px;
        earlier_rows[local.y * (WIDTH + SLIDES) + local.x + x] = luma(as_seen(earlier_at(position)));
    }
    workgroupBarrier();
    slide_errors[lane] = slide_error(lane);
    if lane < 2u * CELL {
        var sum = vec3(0.0);
        for (var x = 0u; x < CELL; x++) {
            sum += samples[lane * CELL + x].xyz;
        }
        row_sums[lane] = sum;
    }
    workgroupBarrier();

    let cell = id.xy / CELL;
    if all(local.xy % CELL == vec2(0u)) && all(cell < cells) {
        var own = vec3(0.0);
        var strokes = 0.0;
        for (var y = 0u; y < CELL; y++) {
            own += row_sums[2u * y + local.x / CELL];
            strokes += row_sums[2u * y].y + row_sums[2u * y + 1u].y;
        }
        var slid = vec2(0.0);
        if strokes > LEAST_STROKES {
            let best = best_slide();
            let scene_motion = bilinear(guide, (vec2f(cell) + 0.5) / vec2f(cells)).xy;
            let slide = vec2(best.x * sample_px.x, 0.0);
            let apart = distance(slide, scene_motion) / (length(scene_motion) + 2.0 * scene.unit_px);
            slid = vec2(ramp(SLID, best.y) * ramp(APART, apart), best.x);
        }
        own /= f32(CELL * CELL);
        textureStore(evidence, cell, vec4(own.x, slid.x * own.y, slid.y, own.z));
    }
}
