// The network's inputs for one block: how the guesses' colours and motions differ. `training/generate/cues.py` is its twin.

#include "generate/block.wgsl"
#include "generate/learned/guesses.wgsl"
#include "neural/grid.wgsl"

const GROUP_WIDTH: u32 = 16;
const GROUP_HEIGHT: u32 = THREADS / GROUP_WIDTH;

fn block_of(group: vec2u, thread: u32) -> vec2i {
    return vec2i(group * vec2(GROUP_WIDTH, GROUP_HEIGHT) + vec2(thread % GROUP_WIDTH, thread / GROUP_WIDTH));
}

// Eight bits then tell apart both a code's difference and the whole range.
fn squash(differences: vec4f) -> vec4f {
    return 3.0 * differences / (abs(differences) + 0.1);
}

fn squash_motion(motions_px: vec4f) -> vec4f {
    return 3.0 * motions_px / (abs(motions_px) + 6.0 * f32(block_side()));
}

fn motion_of(sources: vec4f) -> vec2f {
    return sources.xy - sources.zw;
}

// Two colours, each as luma and chroma, and their difference over all channels.
struct Sight {
    tones: vec4f,
    mismatch: f32,
}

// Whether the frames need `as_seen` and `light`. It is set before code that is written out twice, so that each copy has
// a constant.
var<private> needs_recoding: bool;
// With it, the network sees no flash or fade.
var<private> light: vec2f;

fn sight(sources: vec4f) -> Sight {
    var earlier = earlier_at(sources.xy).rgb;
    var later = later_at(sources.zw).rgb;
    if needs_recoding {
        earlier = as_seen(earlier.rgbb) * light.x + light.y;
        later = as_seen(later.rgbb);
    }
    return Sight(vec4(luma(earlier), chroma(earlier), luma(later), chroma(later)), difference(earlier, later));
}

// The lumas a block to the right, left, down and up from both sources.
fn lumas_around(sources: vec4f) -> mat2x4f {
    let step = vec3(1.0, -1.0, 0.0) * f32(block_side());
    let across = mat2x4(sight(sources + step.xzxz).tones, sight(sources + step.yzyz).tones);
    let down = mat2x4(sight(sources + step.zxzx).tones, sight(sources + step.zyzy).tones);
    return mat2x4(vec4(across[0].x, across[1].x, down[0].x, down[1].x), vec4(across[0].z, across[1].z, down[0].z, down[1].z));
}

// Puts the pair of the frame whose UI is shown first.
fn shown_first(pairs: vec4f) -> vec4f {
    return select(pairs, pairs.zwxy, overlay.from_later != 0u);
}

fn in_steps(a: vec4f, b: vec4f, c: vec4f, d: vec4f) -> Values {
    return Values(vec4<real>(a), vec4<real>(b), vec4<real>(c), vec4<real>(d)) * real(VALUE_STEPS);
}

fn gather_cues(guesses: Guesses, shown: vec2f) -> Inputs {
    let main = sight(guesses.main);
    let other = sight(guesses.other);
    let rival = sight(guesses.rival);
    let speck = sight(guesses.speck);
    let still = sight(shown.xyxy);
    let mean = mix(main.tones.xy, main.tones.zw, moment.time).xyxy;
    let around = lumas_around(guesses.main);
    let motion = motion_of(guesses.main);
    // Scenery would be found again along its motion; UI and its translucent panels are not.
    let unexplained = shown_first(squash(still.tones - sight(shown.xyxy + vec4(motion, -motion)).tones.zwxy));
    let ui = protection_at(shown);
    let slips = vec4(motion_of(guesses.other), motion_of(guesses.rival)) - motion.xyxy;
    let speck_slip = motion_of(guesses.speck) - motion;
    let bend = mix(guesses.main.xy, guesses.main.zw, moment.time) - shown;

    var inputs: Inputs;
    inputs[0] = in_steps(
        vec4(squash(main.tones.zwzw - main.tones.xyxy).xy, 4.0 * mean.xy - vec2(2.0, 0.0)),
        squash(other.tones - mean),
        squash(rival.tones - mean),
        squash(speck.tones - mean),
    );
    inputs[1] = in_steps(
        shown_first(squash(still.tones - mean)),
        squash(speck.tones - sight(guesses.ground).tones.zwxy),
        squash(around[0] - main.tones.x),
        squash(around[1] - main.tones.z),
    );
    inputs[2] = in_steps(squash(vec4(main.mismatch, other.mismatch, rival.mismatch, speck.mismatch)), unexplained, 2.0 - 2.0 * guesses.seen, guesses.notes * vec4(2.0, 3.0, 6.0, 2.0));
    inputs[3] = in_steps(
        guesses.rule * vec4(2.0, 2.0, 2.0, 1.0),
        2.0 * select(ui, ui.yxzw, overlay.from_later != 0u),
        2.0 - 2.0 * vec4(free_of_ui(guesses.main), free_of_ui(guesses.rival)),
        vec4(squash(vec4(still.mismatch)).x, f32(overlay.mode == HUD_AUTO), 4.0 * moment.time - 2.0, squash_motion(vec4(8.0 * taxicab(bend))).x),
    );
    inputs[4] = in_steps(
        squash_motion(slips),
        squash_motion(vec4(speck_slip, motion)),
        squash_motion(2.0 * vec4(taxicab(slips.xy), taxicab(slips.zw), taxicab(speck_slip), taxicab(motion))),
        2.0 - 2.0 * vec4(on_screen(guesses.rival).seen, on_screen(guesses.speck).seen),
    );
    return inputs;
}

// Eight-bit sRGB frames in steady light are ready as they are, which saves a fifth of this work.
fn cue_inputs(guesses: Guesses, shown: vec2f) -> Inputs {
    light = relighting();
    let is_srgb = frames.floats == 0u && frames.coding.transfer == TRANSFER_SRGB;
    if is_srgb && all(vec4(frames.coding.range, light) == vec4(1.0, 0.0, 1.0, 0.0)) {
        needs_recoding = false;
        return gather_cues(guesses, shown);
    }
    needs_recoding = true;
    return gather_cues(guesses, shown);
}
