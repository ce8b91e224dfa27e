// Composes the generated frame by the network's shares. One thread per block of the display.
// `training/generate/mixing.py` is the twin of the blend.

#include "generate/blend.wgsl"
#include "generate/learned/cues.wgsl"

var<storage> tensors: array<vec4u>;

// Every share loses this much, so that a sure choice is exact and the rest cost no fetches.
const NEGLIGIBLE_SHARE = 0.01;
// Starting points, which an untrained network keeps to.
const MAIN_LOGIT = 3.0;
const SPECK_LOGIT = -3.0;
// The most of a speck's contrast that each frame adds to the ground.
const MOST_SPECK = 1.25;
const TAP_SCALE = 0.125;
const OVERRULED_DIFFERENCE = 0.1;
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
fn shares_of(outputs: Values, ui: f32) -> mat3x4f {
    let nearness = log(vec2(1.0 - moment.time, moment.time) + 1e-9).xyxy;
    let first = outputs_in_units(outputs[0]) + nearness + vec4(MAIN_LOGIT, MAIN_LOGIT, 0.0, 0.0);
    let second = outputs_in_units(outputs[1]) + nearness;
    // Only UI may come from a frame that is far in time.
    let holds_ui = shown_first(vec4(vec2(ui), 0.0, 0.0)).xzxz;
    let still = shown_first(outputs_in_units(outputs[2]).xxyy).xzxz + log(0.5 * max(inwardness(), holds_ui) + 1e-9);
    let four = max(max(first, second), still);
    let most = max(max(four.x, four.y), max(four.z, four.w));
    let weights = mat3x4(exp(first - most), exp(second - most), exp(still - most) * vec4(1.0, 1.0, 0.0, 0.0));
    let least = NEGLIGIBLE_SHARE * dot(weights[0] + weights[1] + weights[2], vec4(1.0));
    let kept = mat3x4(max(weights[0] - least, vec4(0.0)), max(weights[1] - least, vec4(0.0)), max(weights[2] - least, vec4(0.0)));
    return kept * (1.0 / dot(kept[0] + kept[1] + kept[2], vec4(1.0)));
}

fn add_if_any(sources: vec4f, weights: vec2f) {
    if any(weights != vec2(0.0)) {
        add_soft(sources, weights);
    }
}

// The network answers a guess that is wrong in a small way with a filter, and a shadow or a panel with a gain.
fn mix_guesses(guesses: Guesses, shown: vec2f, outputs: array<Values, 2>) {
    let ui = saturate(4.0 * protection_at(shown).w);
    trust_in_network = select(mix(TRUST_WITHOUT_GEOMETRY, 1.0, ui), 1.0, has_geometry());
    let share = shares_of(outputs[0], ui);
    // What holds still is left exactly as it is, and so are the ends of the pair.
    let between = inwardness().x * inwardness().y;
    let moves = between * saturate(2.0 * taxicab(motion_of(guesses.main)));
    if any(share[0].xy > vec2(0.0)) {
        add_filtered(earlier_color, frames.earlier, guesses.main.xy, share[0].x, TAP_SCALE * moves * outputs_in_units(outputs[1][0]));
        add_filtered(later_color, frames.later, guesses.main.zw, share[0].y, TAP_SCALE * moves * outputs_in_units(outputs[1][1]));
    }
    add_if_any(guesses.other, share[0].zw);
    add_if_any(guesses.rival, share[1].xy);
    let controls = outputs_in_units(outputs[0][3]);
    // Flat near 0, where the rounding of the network would otherwise flicker.
    let gain = vec4(vec3(clamp(1.0 + moves * controls.z * (0.25 * abs(controls.z) + 0.02), 0.0, 4.0)), 1.0);
    sums = mat4x4(sums[0] * gain, sums[1] * gain, sums[2] * gain, sums[3] * gain);
    add_if_any(shown.xyxy, share[2].xy);

    // A speck is also laid on the ground as its difference from the ground that it covered.
    let asked = max(MOST_SPECK / (1.0 + exp(min(-SPECK_LOGIT - controls.xy, vec2(20.0)))) - NEGLIGIBLE_SHARE, vec2(0.0));
    let added = select(vec2(0.0), between * asked, guesses.notes.z > 0.0);
    add_if_any(guesses.speck, share[1].zw + added);
    if any(added > vec2(0.0)) {
        let least = sums;
        add_soft(guesses.ground, -added.yx);
        // In linear light, taking away a highlight that the speck did not cover would leave less than black.
        for (var index = 0; index < 4; index++) {
            sums = mat4x4(sums[1], sums[2], sums[3], max(sums[0], min(least[index], vec4(0.0))));
        }
    }
}

// Marks are coarse, and the network is not sure of every digit. So a mark overrules it only away from its own edge, and
// where the two clearly differ.
fn protected_share(marked: f32, position: vec2f, generated: vec4f, shown: vec4f) -> f32 {
    let step = vec3(0.5, 0.5, -0.5) * (frames.size / vec2f(textureDimensions(protection))).xyy;
    let around = marked_at(position + step.xy) + marked_at(position - step.xy) + marked_at(position + step.xz) + marked_at(position - step.xz);
    let apart = abs(as_seen(generated) - as_seen(shown));
    return saturate(around - 3.0) * saturate(max(apart.r, max(apart.g, apart.b)) / OVERRULED_DIFFERENCE - 0.5);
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
