// Reads a surface from the host's depth and normals.

#include "shared/color.wgsl"
#include "denoise/surface.wgsl"

struct Geometry {
    // World directions to camera space.
    rotation: mat3x4f,
    // Linear depth is (x * stored + y) / (z * stored + w).
    to_linear: vec4f,
    depth_bound_bits: vec2u,
    depth_origin: vec2i,
    normals_origin: vec2i,
    // A stored normal is `texel * normal_scale + 1 - normal_scale`.
    normal_scale: f32,
    octahedral: u32,
}

var depth: texture_2d<f32>;
var normal_roughness: texture_2d<f32>;

fn is_finite(value: f32) -> bool {
    return (bitcast<u32>(value) & INFINITY_BITS) != INFINITY_BITS;
}

fn from_octahedron(point: vec2f) -> vec3f {
    let z = 1.0 - abs(point.x) - abs(point.y);
    return vec3(point + select(vec2(1.0), vec2(-1.0), point >= vec2(0.0)) * saturate(-z), z);
}

fn host_surface(geometry: Geometry, pixel: vec2i) -> Surface {
    let stored = textureLoad(depth, pixel + geometry.depth_origin, 0).r;
    let fraction = abs(geometry.to_linear.xz * stored + geometry.to_linear.yw);
    let distance = fraction.x / (fraction.y + 1e-30);
    // As bits, so that NaN is out of bounds.
    let bits = bitcast<u32>(distance);
    let is_bounded = bits >= geometry.depth_bound_bits.x && bits <= geometry.depth_bound_bits.y;

    let loaded = textureLoad(normal_roughness, pixel + geometry.normals_origin, 0);
    let texel = select(vec4(0.0), loaded, is_finite(dot(loaded, loaded)));
    var world = texel.xyz * geometry.normal_scale + (1.0 - geometry.normal_scale);
    var roughness = texel.a;
    if geometry.octahedral != 0u {
        world = from_octahedron(world.xy);
        roughness = texel.b;
    }
    let normal = (geometry.rotation * world).xyz * inverseSqrt(squared(world) + 1e-12);
    return Surface(select(0.0, distance, is_bounded), tilt_of(normal), saturate(roughness));
}
