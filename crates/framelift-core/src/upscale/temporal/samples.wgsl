// A quad's 3x3 samples as tones, one channel at a time.

struct Channel {
    // Three rows, along the quad's own axes.
    rows: mat3x3f,
    low: f32,
    high: f32,
    // The same bounds as codes.
    low_code: real,
    high_code: real,
}

fn channel(above: vec3f, beside: vec3f, below: vec3f) -> Channel {
    let lows = min(min(above, beside), below);
    let highs = max(max(above, beside), below);
    let bounds = vec2(min(min(lows.x, lows.y), lows.z), max(max(highs.x, highs.y), highs.z));
    let roots = bounds * inverseSqrt(fma(bounds, 1.0 - bounds, vec2(1e-30)));
    let codes = vec2<real>(roots / (1.0 + roots));
    return Channel(mat3x3(above, beside, below), bounds.x, bounds.y, codes.x, codes.y);
}

// Three samples' tones, a channel in each column.
fn tone_row(quad: Quad, index: i32) -> mat3x3f {
    return transpose(mat3x3(tile_tone(index - quad.steps.x), tile_tone(index), tile_tone(index + quad.steps.x)));
}

fn load_tones(quad: Quad) -> array<Channel, 3> {
    let above = tone_row(quad, quad.index - quad.steps.y);
    let beside = tone_row(quad, quad.index);
    let below = tone_row(quad, quad.index + quad.steps.y);
    return array(channel(above[0], beside[0], below[0]), channel(above[1], beside[1], below[1]), channel(above[2], beside[2], below[2]));
}

// Reads the samples again once `result` is known. Holding them all through the network would take so many registers
// that a quarter fewer threads could run.
fn reload_tones(quad: Quad, before: array<Channel, 3>, result: real) -> array<Channel, 3> {
    var late = quad;
    late.index += i32(bitcast<u32>(f32(result)) & constants.zero);
    let again = load_tones(late);
    var samples = before;
    samples[0].rows = again[0].rows;
    samples[1].rows = again[1].rows;
    samples[2].rows = again[2].rows;
    return samples;
}

// How far four codes must move to lie within the samples' range.
fn way_inside(codes: vec4<real>, samples: Channel) -> vec4<real> {
    return clamp(codes, vec4(samples.low_code), vec4(samples.high_code)) - codes;
}

// Twice as far as four codes lie from the middle of that range.
fn from_middle(codes: vec4<real>, samples: Channel) -> vec4<real> {
    return fma(codes, vec4(2.0), vec4(-samples.low_code - samples.high_code));
}
