// A frame's samples: plane after plane, in an image of words.

struct Planes {
    // Between codes less `offset`, and RGBA, in the direction of the pass.
    conversion: mat4x4f,
    offset: vec4f,
    size: vec2u,
    // Zero for grey.
    chroma_size: vec2u,
    // 1 on an axis along which chroma is halved.
    chroma_shift: vec2u,
    // 1 on an axis along which a chroma sample lies on its first pixel.
    cosited: vec2u,
    // 8 or 16.
    sample_bits: u32,
    is_float: u32,
    has_alpha: u32,
    largest_code: f32,
    // Without it, a chroma sample is its pixels' mean, and so comes back from a round trip as it was.
    filters_chroma: u32,
    row_words: u32,
}

var<uniform> planes: Planes;

// The index of each plane's first sample.
fn plane_starts() -> vec4u {
    let luma = planes.size.x * planes.size.y;
    let chroma = planes.chroma_size.x * planes.chroma_size.y;
    return vec4(0u, luma, luma + chroma, luma + 2u * chroma);
}

fn samples_per_word() -> u32 {
    return 32u / planes.sample_bits;
}

// Rounding must not make an opaque picture translucent.
fn settle_alpha(alpha: f32) -> f32 {
    return select(alpha, 1.0, planes.has_alpha == 0u || alpha > 0.998);
}
