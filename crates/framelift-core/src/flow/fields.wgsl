// Reading the small images that are stretched over the whole picture.

var linear_clamp: sampler;

fn bilinear(image: texture_2d<f32>, uv: vec2f) -> vec4f {
    return textureSampleLevel(image, linear_clamp, uv, 0.0);
}

// 1 inside `size`, falling to 0 over the pixel at its edge.
fn inside(position: vec2f, size: vec2f) -> f32 {
    let margin = min(position, size - position);
    return saturate(min(margin.x, margin.y) + 0.5);
}

fn taxicab(vector: vec2f) -> f32 {
    return abs(vector.x) + abs(vector.y);
}

// Right, left, down, up.
fn cross_step(index: u32) -> vec2f {
    let sign = 1.0 - 2.0 * f32(index & 1u);
    return select(vec2(sign, 0.0), vec2(0.0, sign), (index & 2u) != 0u);
}
