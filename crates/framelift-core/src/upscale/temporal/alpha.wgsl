// Upscales alpha with the weights that colour got.

fn alpha_row(quad: Quad, row: i32) -> vec3f {
    let middle = quad.center_sample + vec2(0, row * quad.sign.y);
    let step = vec2(quad.sign.x, 0);
    return vec3(load_color(packed(middle - step)).a, load_color(packed(middle)).a, load_color(packed(middle + step)).a);
}

// Alpha takes the colour's weights, under the curve that the brightest sample sees. Blended straight, it would cover
// more than the colour does, and leave a dark fringe.
fn blend_alpha(quad: Quad, past: Past, quad_wide: SharedControls, weights: mat3x3f, back: vec2<bool>, renew: f32, accept: f32) -> f32 {
    let brightness = clamp(dot(light_of_tone(quad_wide.high), vec3(0.25, 0.5, 0.25)), 0.01, 100.0);
    let rows = mat3x3(
        tone_of_light(brightness * alpha_row(quad, -1)),
        tone_of_light(brightness * alpha_row(quad, 0)),
        tone_of_light(brightness * alpha_row(quad, 1)),
    );
    let lows = least(rows);
    let highs = greatest(rows);
    let low = min(min(lows.x, lows.y), lows.z);
    let high = max(max(highs.x, highs.y), highs.z);
    let spatial = clamp(dot(rows[0], weights[0]) + dot(rows[1], weights[1]) + dot(rows[2], weights[2]), low, high);
    let nearest_row = select(rows[1], rows[0], back.y);
    var tone = tone_of_light(vec3(brightness * saturate(f32(past.alpha)))).x;
    // Where colour is calm, the network sees nothing of a change in alpha.
    tone = mix(tone, clamp(tone, low, high), max(quad_wide.clip, quad_wide.calm));
    tone = mix(mix(tone, spatial, renew), select(nearest_row.y, nearest_row.x, back.x), accept);
    return saturate(light_of_tone(vec3(tone)).x / brightness);
}
