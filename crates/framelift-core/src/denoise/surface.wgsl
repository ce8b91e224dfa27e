// Surfaces in camera space: x and y as in the host's view space, and z the distance along the view axis.

// Where a frame's pixels lie.
struct Lens {
    size: vec2i,
    // A pixel's x and y at distance 1 are `pixel * pixel_step + first_pixel`, jitter included.
    pixel_step: vec2f,
    first_pixel: vec2f,
    // 0 for an orthographic camera, else 1.
    perspective: f32,
}

struct Surface {
    // 0 outside the depth bounds.
    depth: f32,
    // The normal's stereographic projection, 0 where it faces the camera. Two of these compare with no decoding.
    tilt: vec2f,
    roughness: f32,
}

fn tilt_of(normal: vec3f) -> vec2f {
    return normal.xy / max(1.0 - normal.z, 1e-3);
}

fn normal_of(tilt: vec2f) -> vec3f {
    let scale = 2.0 / (1.0 + dot(tilt, tilt));
    return vec3(tilt * scale, 1.0 - scale);
}

// Roughness takes the lowest byte of depth, where it is too small to need masking out.
fn pack_surface(surface: Surface) -> vec2u {
    let roughness = u32(surface.roughness * 255.0 + 0.5);
    return vec2((bitcast<u32>(surface.depth) & 0xffffff00u) | roughness, pack2x16float(surface.tilt));
}

fn unpack_surface(texel: vec2u) -> Surface {
    return Surface(bitcast<f32>(texel.x), unpack2x16float(texel.y), f32(texel.x & 255u) * (1.0 / 255.0));
}

fn inside(pixel: vec2i, size: vec2i) -> bool {
    return all(vec2u(pixel) < vec2u(size));
}

fn squared(value: vec3f) -> f32 {
    return dot(value, value);
}

fn spread(lens: Lens, depth: f32) -> f32 {
    return mix(1.0, depth, lens.perspective);
}

fn position_of(lens: Lens, pixel: vec2f, depth: f32) -> vec3f {
    return vec3((pixel * lens.pixel_step + lens.first_pixel) * spread(lens, depth), depth);
}

fn pixel_of(lens: Lens, position: vec3f) -> vec2f {
    return (position.xy / spread(lens, max(position.z, 1e-9)) - lens.first_pixel) / lens.pixel_step;
}

fn pixel_width(lens: Lens, depth: f32) -> f32 {
    return abs(lens.pixel_step.y) * spread(lens, depth);
}
