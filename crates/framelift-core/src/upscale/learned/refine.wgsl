// Brightens or darkens each pixel, and adds a free filter over the samples around the centre one.

const TAP_GAIN = 0.125;
const DARK_TONE = 0.0625;
// The tone of `UNSEEN_CODE`.
const UNSEEN_TONE = 0.9;
// A pixel may pass the range of history and samples by this share of it, and never falls below this share of its darkest.
const OVERSHOOT = 0.25;
const LEAST_SHARE = 0.25;

struct Refinement {
    // In steps: the last of the second slice brightens, and each further vector is a tap's weight for the four pixels.
    outputs: array<Values, OUTPUT_SLICES>,
    contrast: real,
    // 0 where the samples alone must count.
    share: f32,
}

#if ring
// Four of the 16 samples around the 3x3, which count in rows.
fn ring_indices(quad: Quad, first: i32) -> vec4i {
    let index = first + vec4(0, 1, 2, 3);
    let beside = (index >= vec4(5)) & (index < vec4(11));
    let x = select(index % 11, ((index - 5) & vec4(1)) * 4, beside) - 2;
    let y = select(index / 11 * 4 - 2, ((index - 5) >> vec4(1u)) - 1, beside);
    return quad.index + x * quad.steps.x + y * quad.steps.y;
}

fn ring_tones(quad: Quad, first: i32, plane: Plane) -> vec4f {
    let at = ring_indices(quad, first);
    return vec4(plane_tone(plane, at.x), plane_tone(plane, at.y), plane_tone(plane, at.z), plane_tone(plane, at.w));
}
#endif

fn refine(tone: vec4f, quad: Quad, plane: Plane, samples: Channel, asked: Refinement) -> vec4f {
    var change = (2.0 * f32(asked.contrast)) * vec4f(asked.outputs[1][3]) * tone * (1.0 - tone);
    if plane.channel == 3 {
        // Alpha follows the colour's brightness only where it has an edge of its own.
        change *= 1.0 - (samples.low + 1e-6) / (samples.high + 1e-6);
    }
#if context
    let own = samples.rows[1].y;
    var filtered = mat4x4f(asked.outputs[2]) * (vec4(samples.rows[0], samples.rows[1].x) - own)
        + mat4x4f(asked.outputs[3]) * (vec4(samples.rows[1].z, samples.rows[2]) - own);
#if ring
    filtered += mat4x4f(asked.outputs[4]) * (ring_tones(quad, 0, plane) - own) + mat4x4f(asked.outputs[5]) * (ring_tones(quad, 4, plane) - own)
        + mat4x4f(asked.outputs[6]) * (ring_tones(quad, 8, plane) - own) + mat4x4f(asked.outputs[7]) * (ring_tones(quad, 12, plane) - own);
#endif
    // Beside a glare, the least error in a weight would light up a dark pixel.
    change += TAP_GAIN * filtered * sqrt(min(tone * (1.0 / DARK_TONE), vec4(1.0)));
#endif
    let refined = fma(change, vec4(asked.share / f32(VALUE_STEPS)), tone);
    let low = min(tone, vec4(samples.low));
    let high = max(tone, vec4(samples.high));
    let room = OVERSHOOT * (high - low);
    return clamp(refined, max(low - room, LEAST_SHARE * low), min(high + room, vec4(max(samples.high, UNSEEN_TONE))));
}
