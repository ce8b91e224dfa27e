// What sort of signal a pipeline is made for; `denoiser.rs` sets the bits.

override switches: u32;

// It depends on the direction of view.
fn glossy() -> bool {
    return (switches & 1u) != 0u;
}

// It is one number from 0 to 1, and not radiance.
fn scalar() -> bool {
    return (switches & 2u) != 0u;
}

// It comes as the distance to what blocks the dominant light.
fn shadow() -> bool {
    return (switches & 4u) != 0u;
}

fn checkerboard() -> bool {
    return (switches & 8u) != 0u;
}

// It comes straight from lights.
fn direct() -> bool {
    return (switches & 16u) != 0u;
}

// The filter works on the full picture, and not on a coarse level.
fn finest() -> bool {
    return (switches & 32u) != 0u;
}

// Tuned constants of type vec4 hold a number for each of: direct diffuse and the dominant light, indirect diffuse and
// ambient occlusion, direct specular, and indirect specular and specular occlusion.
fn by_kind(numbers: vec4f) -> f32 {
    let pair = select(numbers.xy, numbers.zw, glossy());
    return select(pair.y, pair.x, direct());
}
