// Composes the generated frame by the network's shares. One thread per block of the display.
// `training/generate/mixing.py` is the twin of the blend.

#include "generate/blend.wgsl"
#include "generate/learned/cues.wgsl"

var<storage> tensors: array<vec4u>;

// Every share loses this much, so that a sure choice is exact and the rest cost no fetches.
const NEGLIGIBLE_SHARE = 0.01;
// In linear light, a hundredth of a highlight is a plain copy of it.
const NEGLIGIBLE_LINEAR_SHARE = 0.05;
// Starting points, which an untrained network keeps to.
const MAIN_LOGIT = 3.0;
const SPECK_LOGIT = -3.0;
// For a pixel of the shown frame's UI that has just changed. Alone, the network leaves the strokes of a new digit faint.
const FRESH_UI_LOGIT = 5.0;
const FRESH_DIFFERENCE = 0.2;
// The most of a speck's contrast that each frame adds to the ground.
const MOST_SPECK = 1.25;
const TAP_SCALE = 0.125;
const OVERRULED_DIFFERENCE = 0.1;
const HELD_DIFFERENCE = 0.01;
// From colour alone the network is too sure of itself, since real pictures change in more ways than its clips do.
const TRUST_WITHOUT_GEOMETRY = 0.7;

// How much of the network's word counts against the starting points.
var<private> trust_in_network: f32;

fn outputs_in_units(steps: vec4<real>) -> vec4f {
    return vec4f(steps) * (trust_in_network / f32(VALUE_STEPS));
}

// For the earlier frame, then the later, twice: 1, but falling to 0 over the quarter of the pair next to the other one.
fn inwardness() -> vec4f {
    return saturate(4.0 * vec2(1.0 - moment.time, moment.time)).xyxy;
}

// The shares of both sources of the main guess and the other, of the rival and the speck, and of no motion.
fn shares_of(outputs: Values, ui: f32, fresh_ui: f32) -> mat3x4f {
    let nearness = log(vec2(1.0 - moment.time, moment.time) + 1e-9).xyxy;
    let first = outputs_in_units(outputs[0]) + nearness + vec4(MAIN_LOGIT, MAIN_LOGIT, 0.0, 0.0);
    let second = outputs_in_units(outputs[1]) + nearness;
    // Only UI may come from a frame that is far in time.
    let holds_ui = shown_first(vec4(vec2(ui), 0.0, 0.0)).xzxz;
    let asked = outputs_in_units(outputs[2]).xy + vec2(FRESH_UI_LOGIT * fresh_ui, 0.0);
    let still = shown_first(asked.xxyy).xzxz + log(0.5 * max(inwardness(), holds_ui) + 1e-9);
    let four = max(max(first, second), still);
    let most = max(max(four.x, four.y), max(four.z, four.w));
    let weights = mat3x4(exp(first - most), exp(second - most), exp(still - most) * vec4(1.0, 1.0, 0.0, 0.0));
    let least = select(NEGLIGIBLE_SHARE, NEGLIGIBLE_LINEAR_SHARE, is_linear()) * dot(weights[0] + weights[1] + weights[2], vec4(1.0));
    let kept = mat3x4(max(weights[0] - least, vec4(0.0)), max(weights[1] - least, vec4(0.0)), max(weights[2] - least, vec4(0.0)));
    return kept * (1.0 / dot(kept[0] + kept[1] + kept[2], vec4(1.0)));
}

// The rule's shares, in the same order.
fn ruled_shares(rule: vec4f) -> mat3x4f {
    let parts = vec4(1.0 - moment.time, moment.time, 0.0, 0.0);
    return mat3x4((1.0 - rule.x) * (1.0 - rule.y) * parts, rule.x * (1.0 - rule.y) * parts, rule.y * parts);
}

fn add_if_any(sources: vec4f, weights: vec2f) {
    if any(weights != vec2(0.0)) {
        add_soft(sources, weights);
    }
}

// The network answers a guess that is wrong in a small way with a filter.
fn mix_guesses(guesses: Guesses, shown: vec2f, outputs: array<Values, 2>) {
    let marks = protection_at(shown);
    let ui = saturate(4.0 * marks.w);
    trust_in_network = select(mix(TRUST_WITHOUT_GEOMETRY, 1.0, ui), 1.0, has_geometry());
    let sure = guesses.sureness * (1.0 - ui);
    var fresh_ui = saturate(3.0 * shown_first(marks.xxyy).x - 1.7);
    if fresh_ui > 0.0 {
        fresh_ui *= differs(earlier_at(shown), later_at(shown), FRESH_DIFFERENCE);
    }
    let share = shares_of(outputs[0], ui, fresh_ui) * (1.0 - sure) + ruled_shares(guesses.rule) * sure;
    // What holds still is left exactly as it is, and so are the ends of the pair.
    let between = inwardness().x * inwardness().y;
    let moves = (1.0 - sure) * between * saturate(2.0 * taxicab(motion_of(guesses.main)));
    if any(share[0].xy > vec2(0.0)) {
        add_filtered(earlier_color, frames.earlier, guesses.main.xy, share[0].x, TAP_SCALE * moves * outputs_in_units(outputs[1][0]));
        add_filtered(later_color, frames.later, guesses.main.zw, share[0].y, TAP_SCALE * moves * outputs_in_units(outputs[1][1]));
    }
    add_if_any(guesses.other, share[0].zw);
    add_if_any(guesses.rival, share[1].xy);
    add_if_any(shown.xyxy, share[2].xy);

    // A speck is also laid on the ground as its difference from the ground that it covered.
    let asked = max(MOST_SPECK / (1.0 + exp(min(-SPECK_LOGIT - outputs_in_units(outputs[0][3]).xy, vec2(20.0)))) - NEGLIGIBLE_SHARE, vec2(0.0));
    let added = select(vec2(0.0), between * asked, guesses.notes.z > 0.0);
    add_if_any(guesses.speck, share[1].zw);
    if any(added > vec2(0.0)) {
        let bare = sums;
        add_soft(guesses.speck, added);
        add_soft(guesses.ground, -added.yx);
        // Taking away a highlight that the speck did not cover would leave a black spot.
        if is_linear() {
            sums = mat4x4(max(sums[0], bare[0]), max(sums[1], bare[1]), max(sums[2], bare[2]), max(sums[3], bare[3]));
        }
    }
}

// From 0 at half of `limit` in any channel, to 1 at one and a half.
fn differs(a: vec4f, b: vec4f, limit: f32) -> f32 {
    let apart = abs(as_seen(a) - as_seen(b));
    return saturate(max(apart.r, max(apart.g, apart.b)) / limit - 0.5);
}

// Marks are coarse, and the network is not sure of every digit. So a mark overrules it only on a pixel that both frames
// agree on; or away from its own edge, where the two clearly differ.
fn protected_share(marked: f32, position: vec2f, generated: vec4f, shown: vec4f) -> f32 {
    let step = vec3(0.5, 0.5, -0.5) * (frames.size / vec2f(textureDimensions(protection))).xyy;
    let around = marked_at(position + step.xy) + marked_at(position - step.xy) + marked_at(position + step.xz) + marked_at(position - step.xz);
    let held = marked * (1.0 - differs(earlier_at(position), later_at(position), HELD_DIFFERENCE));
    return max(held, saturate(around - 3.0) * differs(generated, shown, OVERRULED_DIFFERENCE));
}

fn run(group: vec2u, thread: u32) {
    let corner = block_of(group, thread) * block_side();
    let real = shows_real_frame();
    if !real {
        let shown = picture_position(corner) + 0.5 * f32(block_side() - 1);
        let guesses = guesses_at(shown);
        var inputs = cue_inputs(guesses, shown);
        let cell = vec2i(clamp(shown, vec2(0.0), frames.size - 0.5)) / block_side();
        inputs[5] = unpack_values(tensors[slice_index(GRID_OUTPUT, 0, cell)]);
        mix_guesses(guesses, shown, network(inputs));
    }
    show_block(corner, real);
}
