// Brightens or darkens each pixel, and adds a free filter over the samples around the centre one.

const TAP_GAIN = 0.125;
const DARK_TONE = 0.0625;
// The tone of `UNSEEN_CODE`.
const UNSEEN_TONE = 0.9;
// A pixel may pass the range of history and samples by this share of it, and never falls below this share of its darkest.
const OVERSHOOT = 0.25;
const LEAST_SHARE = 0.25;

struct Refinement {
    // In steps, for the four pixels: how much to brighten them, and the free filter's result, a channel in each column.
    brighten: vec4f,
    filtered: mat4x4<real>,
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

fn tones_at(index: i32, alpha: Plane) -> vec4f {
    return vec4(tile_tone(index), select(0.0, plane_tone(alpha, index), keeps_alpha()));
}

fn filter_ring(taps: Values, quad: Quad, first: i32, alpha: Plane) -> mat4x4<real> {
    let at = ring_indices(quad, first);
    let own = tones_at(quad.index, alpha);
    return taps * by_channel(tones_at(at.x, alpha) - own, tones_at(at.y, alpha) - own, tones_at(at.z, alpha) - own, tones_at(at.w, alpha) - own);
}
#endif

#if context
fn filter_near(early: Values, late: Values, samples: Channel) -> vec4<real> {
    let rows = samples.rows;
    return early * vec4<real>(vec4(rows[0], rows[1].x) - rows[1].y) + late * vec4<real>(vec4(rows[1].z, rows[2]) - rows[1].y);
}
#endif

// The last vector of the second slice brightens, and each further one is a tap's weight for the four pixels. All channels
// are filtered at once, so that the taps' registers are free before blending starts.
fn read_refinement(outputs: array<Values, OUTPUT_SLICES>, quad: Quad, samples: array<Channel, 3>, contrast: real, share: f32) -> Refinement {
    var filtered: mat4x4<real>;
#if context
    let alpha = alpha_plane(samples);
    filtered[0] = filter_near(outputs[2], outputs[3], samples[0]);
    filtered[1] = filter_near(outputs[2], outputs[3], samples[1]);
    filtered[2] = filter_near(outputs[2], outputs[3], samples[2]);
    if keeps_alpha() {
        filtered[3] = filter_near(outputs[2], outputs[3], alpha_channel(quad, alpha));
    }
#endif
#if ring
    filtered += filter_ring(outputs[4], quad, 0, alpha) + filter_ring(outputs[5], quad, 4, alpha)
        + filter_ring(outputs[6], quad, 8, alpha) + filter_ring(outputs[7], quad, 12, alpha);
#endif
    return Refinement((2.0 * f32(contrast)) * vec4f(outputs[1][3]), filtered, share);
}

fn refine(tone: vec4f, plane: Plane, samples: Channel, asked: Refinement) -> vec4f {
    var change = asked.brighten * tone * (1.0 - tone);
    if plane.channel == 3 {
        // Alpha follows the colour's brightness only where it has an edge of its own.
        change *= 1.0 - (samples.low + 1e-6) / (samples.high + 1e-6);
    }
#if context
    // Beside a glare, the least error in a weight would light up a dark pixel.
    change += TAP_GAIN * vec4f(asked.filtered[plane.channel]) * sqrt(min(tone * (1.0 / DARK_TONE), vec4(1.0)));
#endif
    let refined = fma(change, vec4(asked.share / f32(VALUE_STEPS)), tone);
    let low = min(tone, vec4(samples.low));
    let high = max(tone, vec4(samples.high));
    let room = OVERSHOOT * (high - low);
    return clamp(refined, max(low - room, LEAST_SHARE * low), min(high + room, vec4(max(samples.high, UNSEEN_TONE))));
}
