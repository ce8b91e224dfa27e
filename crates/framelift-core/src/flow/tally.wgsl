// What the survey counted over the whole pair, and what follows from it.

#include "flow/tally_layout.wgsl"

var<storage, read> tally: array<u32, TALLY_WORDS>;

// Smaller changes of mean luma are within the error of whole-cell matches.
const LEAST_RELIGHTING = 0.02;

// Whether either frame has next to no detail, as at the end of a fade.
fn is_blank() -> bool {
    return tally[TEXTURED] < 6u;
}

// `Report::is_cut` says the same on the CPU, with the reasons.
fn is_cut() -> bool {
    return !is_blank() && 5u * tally[MATCHED] < 2u * tally[TEXTURED];
}

// The gain and the offset that give the earlier frame the later one's brightness, through a flash or a fade.
fn relighting() -> vec2f {
    let means = vec2f(vec2(tally[EARLIER_LUMA], tally[LATER_LUMA])) / (TALLY_UNIT * f32(max(tally[MATCHED], 1u)));
    let gain = clamp(f32(tally[LATER_CONTRAST] + 1u) / f32(tally[EARLIER_CONTRAST] + 1u), 0.1, 10.0);
    return select(vec2(1.0, 0.0), vec2(gain, means.y - gain * means.x), abs(means.y - means.x) > LEAST_RELIGHTING);
}
