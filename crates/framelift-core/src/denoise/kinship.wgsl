// Which surfaces may lend a pixel their light.

#include "denoise/kind.wgsl"
#include "denoise/surface.wgsl"

// A point this many pixel widths off a plane has half the weight.
const PLANE_TOLERANCE_PX = 2.7;
// Through a long lens, pixels are finer than a half float's depth.
const PLANE_TOLERANCE_OF_DEPTH = 0.001;
// How fast light is taken to differ with the squared angle between normals. Direct light has the sharper shading.
const NORMAL_SHARPNESS = vec4(22.0, 12.0, 140.0, 6.7);
// A reflection adds this much over the square of its lobe's width, which counts as no less than the next.
const GLOSSY_NORMAL_SHARPNESS = 2.0;
const NARROWEST_LOBE_RAD = vec4(0.0, 0.0, 0.03, 0.14);
// Roughness that differs by a tenth halves the weight.
const ROUGHNESS_SHARPNESS = 100.0;
// In a mirror, things whose `Estimate.hit` differs by this are different things. A rough surface's rays scatter, so
// the tolerance grows with roughness.
const MIRROR_HIT_TOLERANCE = 0.04;
const ROUGH_HIT_TOLERANCE = 2.4;

struct Kinship {
    // A texel at o = (x, y, 1) lies `dot(of_depth, o) * depth + dot(fixed, o)` tolerances off the plane.
    of_depth: vec3f,
    fixed: vec3f,
    tilt: vec2f,
    tilt_sharpness: f32,
    roughness: f32,
    hit: f32,
    hit_sharpness: f32,
}

fn lobe_rad(roughness: f32) -> f32 {
    return roughness * roughness;
}

// Offsets from `pixel` will count in steps of `stride` pixels. A negative `hit` is unknown.
fn kinship(lens: Lens, pixel: vec2f, stride: f32, surface: Surface, hit: f32) -> Kinship {
    let normal = normal_of(surface.tilt);
    let texel_width = stride * pixel_width(lens, surface.depth);
    let tolerance = PLANE_TOLERANCE_PX * texel_width + PLANE_TOLERANCE_OF_DEPTH * surface.depth;
    let scaled = normal / (tolerance + 1e-12);
    let ray = pixel * lens.pixel_step + lens.first_pixel;
    let lateral = vec3(scaled.xy * lens.pixel_step * stride, dot(scaled.xy, ray));
    let of_depth = lateral * lens.perspective + vec3(0.0, 0.0, scaled.z);
    let fixed = vec3(lateral.xy * (1.0 - lens.perspective), -of_depth.z * surface.depth);

    var sharpness = by_kind(NORMAL_SHARPNESS);
    var hit_sharpness = 0.0;
    if glossy() {
        let lobe = lobe_rad(surface.roughness) + by_kind(NARROWEST_LOBE_RAD);
        sharpness += GLOSSY_NORMAL_SHARPNESS / (lobe * lobe);
        hit_sharpness = select(0.0, 1.0 / (MIRROR_HIT_TOLERANCE + ROUGH_HIT_TOLERANCE * surface.roughness), hit >= 0.0);
    }
    let angle_of_tilt = 1.0 - normal.z;
    sharpness *= angle_of_tilt * angle_of_tilt;
    return Kinship(of_depth, fixed, surface.tilt, sharpness, surface.roughness, hit, hit_sharpness);
}

// 0 for the same surface; each unit halves a neighbour's weight.
fn strangeness(own: Kinship, offset: vec2f, other: Surface, hit: f32) -> f32 {
    let slope = own.of_depth.z + own.of_depth.x * offset.x + own.of_depth.y * offset.y;
    let off_plane = slope * other.depth + (own.fixed.z + own.fixed.x * offset.x + own.fixed.y * offset.y);
    let turn = other.tilt - own.tilt;
    var sum = off_plane * off_plane + own.tilt_sharpness * dot(turn, turn);
    if glossy() {
        let rougher = other.roughness - own.roughness;
        let farther = (hit - own.hit) * own.hit_sharpness;
        sum += ROUGHNESS_SHARPNESS * rougher * rougher + farther * farther;
    }
    return sum;
}
