// What the passes that use the radiance cache share.

// The cache's element, as any host declares it.
struct SurfacePoint {
    position: vec3f,
    normal: u32,
}

struct Counters {
    queries: atomic<u32>,
    samples: atomic<u32>,
}

// A path that waits for the cache's answer. Scalars, so that it has no padding.
struct Pending {
    // Half floats: the light so far, and the first ray's length.
    light: array<u32, 2>,
    // Half floats: what the answer is multiplied by.
    weight: array<u32, 2>,
    query: u32,
}

const NO_QUERY = 0xffffffffu;

fn point_of(surface: Surface) -> SurfacePoint {
    return SurfacePoint(surface.position, pack4x8snorm(vec4f(surface.normal, 0.0)));
}

fn pending_index(pixel: vec2u, lobe: u32) -> u32 {
    let size = vec2u(room.size);
    return (lobe * size.y + pixel.y) * size.x + pixel.x;
}

fn to_halves(value: vec4f) -> array<u32, 2> {
    return array(pack2x16float(value.xy), pack2x16float(value.zw));
}

fn from_halves(words: array<u32, 2>) -> vec4f {
    return vec4f(unpack2x16float(words[0]), unpack2x16float(words[1]));
}
