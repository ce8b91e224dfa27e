// Seeded randomness. Integer hashing gives the same scene on every GPU.

const TAU = 6.2831853;

// Three numbers in 0..1 for a cell of a grid; `salt` tells one use from another.
fn random(cell: vec2f, salt: u32) -> vec3f {
    let key = bitcast<vec2u>(vec2i(cell));
    var bits = key.x * 0x9e3779b1u + key.y * 0x85ebca77u + (constants.seed * 64u + salt) * 0xc2b2ae3du;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    bits ^= bits >> 16u;
    return vec3f(vec3i(vec3u(bits, bits >> 10u, bits >> 20u) & vec3u(1023u))) / 1024.0;
}

// Smooth noise in 0..1, with features one unit wide.
fn noise(place: vec2f) -> f32 {
    let cell = floor(place);
    let blend = smoothstep(vec2f(0.0), vec2f(1.0), place - cell);
    let low = mix(random(cell, 0u).x, random(cell + vec2f(1.0, 0.0), 0u).x, blend.x);
    let high = mix(random(cell + vec2f(0.0, 1.0), 0u).x, random(cell + 1.0, 0u).x, blend.x);
    return mix(low, high, blend.y);
}

// The signed way to the nearest multiple of `period`.
fn repeat(x: f32, period: f32) -> f32 {
    return x - period * floor(x / period + 0.5);
}

// Turns `point` by the angle whose cosine and sine are `turn`.
fn rotate(point: vec2f, turn: vec2f) -> vec2f {
    return vec2f(point.x * turn.x - point.y * turn.y, point.x * turn.y + point.y * turn.x);
}

// A wave in -1..1 with period 1: near enough to a sine, and far cheaper on a processor.
fn wave(x: f32) -> f32 {
    let part = fract(x) * 2.0 - 1.0;
    return 4.0 * part * (abs(part) - 1.0);
}

// A lively colour for each number.
fn paint(hue: f32) -> vec3f {
    let tint = 0.5 + 0.5 * vec3f(wave(hue + 0.25), wave(hue - 0.04), wave(hue - 0.36));
    return 0.02 + 0.85 * tint * tint;
}
