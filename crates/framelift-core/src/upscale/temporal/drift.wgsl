// Senses motion that the vectors leave out, as of a scrolling sign, a shadow or a reflection.
//
// Aliasing and unreported motion both make samples differ from history. Only motion makes the difference follow the
// picture's slope, in one direction, over a whole region: Hassenstein and Reichardt's correlation detector.

// One quad's evidence is mostly noise, so it is averaged over about eight frames, spreading as it ages.
const DRIFT_RATE = 0.12;
const DRIFT_REACH_PX = vec2(3.0, 1.0);
// The evidence of faint detail, whose squared contrast is below this, counts for less.
const FAINT_CONTRAST_SQUARED = 1e-3;

fn fetch_drift(uv: vec2f) -> vec2f {
    let across = DRIFT_REACH_PX * constants.history_texel;
    let down = DRIFT_REACH_PX.yx * vec2(-1.0, 1.0) * constants.history_texel;
    let sum = textureSampleLevel(guide, linear_clamp, uv + across, 0.0) + textureSampleLevel(guide, linear_clamp, uv - across, 0.0)
        + textureSampleLevel(guide, linear_clamp, uv + down, 0.0) + textureSampleLevel(guide, linear_clamp, uv - down, 0.0);
    return 0.25 * sum.xy - 0.5;
}

// Along one axis, from the centre sample's residual and luma and their changes from one neighbour to the other.
fn drift_evidence(residual: vec4<real>, luma: real, residual_change: vec4<real>, luma_change: real) -> real {
    return luma_of(residual * luma_change - residual_change * luma);
}
