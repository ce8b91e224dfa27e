// Finds a pixel's light in the previous frame: on the same surface, or, for a reflection, where its image was.

#include "denoise/accumulate/samples.wgsl"

var<uniform> previous_lens: Lens;
var motion: texture_2d<f32>;
var previous_surfaces: texture_2d<u32>;
var history: texture_2d<u32>;

// A texel of history is used up to this much `strangeness`.
const MAX_STRANGENESS = 5.0;
// Up to this roughness a reflection moves as its image does; from the next, as its surface does.
const IMAGE_ROUGHNESS = 0.25;
const SURFACE_ROUGHNESS = 0.8;
// Optics give 2. More keeps to the surface on anything but a flat mirror, which errs less where normals are coarse.
const CURVATURE_GAIN = 4.0;
// The cubic's outer lobes, near Catmull-Rom's -0.5, and sharper for highlights.
const CUBIC_SHARPNESS = vec4(-0.55, 0.0, -0.85, -0.5);
// At 1, history spans the frames in which a reflection swings by its own blur: its lobe, a pixel's turn, and the next.
const SWING_RESPONSE = 8.0;
const MIN_BLUR_RAD = 0.01;
// Far outside any picture, and exact as an integer.
const MAX_REACH_PX = 65536.0;

struct Image {
    was: vec2f,
    // For the part of its change that `was` does not follow.
    staleness: f32,
}

// Where the reflection in a pixel was, given where its surface was.
fn follow_image(pixel: vec2i, surface: Surface, rays: Rays, surface_was: vec2f, old_depth: f32) -> Image {
    let position = position_of(lens, vec2f(pixel), surface.depth);
    let distance = surface.depth * max(rays.hit, 0.0) / max(1.0 - rays.hit, 1e-3);
    // A curved mirror holds its image close behind itself, and takes it along when it moves.
    let width = pixel_width(lens, surface.depth) + 1e-20;
    let flatness = width / (width + CURVATURE_GAIN * rays.turn_rad * distance);
    let follows = flatness * (1.0 - smoothstep(IMAGE_ROUGHNESS, SURFACE_ROUGHNESS, surface.roughness));
    let ray = vec3(position.xy * lens.perspective, position.z);
    let image = position + ray * (inverseSqrt(squared(ray) + 1e-30) * distance * follows);
    let if_still = (constants.to_previous * vec4(position, 1.0)).xyz;
    let image_was = pixel_of(previous_lens, (constants.to_previous * vec4(image, 1.0)).xyz);
    let was = image_was + (surface_was - pixel_of(previous_lens, if_still)) * (1.0 - follows);

    // The reflected ray swings as the view of the surface does, and as the surface travels past what it reflects.
    let old_position = position_of(previous_lens, surface_was, old_depth);
    let view = (constants.to_previous * vec4(position, 0.0)).xyz;
    let swing = squared(cross(view, old_position)) / (squared(view) * squared(old_position) + 1e-30) * lens.perspective
        + squared(old_position - if_still) / squared(vec3(distance, surface.depth * 0.25, 1e-15));
    let per_width = (1.0 - follows) / (lobe_rad(surface.roughness) + rays.turn_rad + MIN_BLUR_RAD);
    return Image(reachable(was), SWING_RESPONSE * within(swing * per_width * per_width, 1e3));
}

fn reachable(place: vec2f) -> vec2f {
    // As bits, so that NaN is out of reach.
    let is_near = bitcast<u32>(dot(place, place)) < bitcast<u32>(MAX_REACH_PX * MAX_REACH_PX);
    return select(vec2(-MAX_REACH_PX), place, is_near);
}

// One of the four texels around the place.
struct Tap {
    estimate: Estimate,
    // 0 if it showed something else.
    weight: f32,
}

fn tap_at(texel: vec2i, is_inside: bool, offset: vec2f, bilinear: f32, own: Kinship) -> Tap {
    let old = unpack_estimate(textureLoad(history, texel, 0).xy);
    let other = unpack_surface(textureLoad(previous_surfaces, texel, 0).xy);
    let is_same = is_inside & (old.samples > 0.0) & (strangeness(own, offset, other, old.hit) < MAX_STRANGENESS);
    return Tap(old, select(0.0, bilinear + 1e-4, is_same));
}

fn light_at(x: i32, y: i32) -> vec3f {
    return unpack_light(textureLoad(history, vec2(x, y), 0).x);
}

// What a cubic adds to the straight line between the middle two of four texels.
fn cubic_detail(fraction: f32, a: vec3f, b: vec3f, c: vec3f, d: vec3f) -> vec3f {
    let lobes = by_kind(CUBIC_SHARPNESS) * fraction * (1.0 - fraction) * vec2(1.0 - fraction, fraction);
    return lobes.x * a + (lobes.y - 2.0 * lobes.x) * b + (lobes.x - 2.0 * lobes.y) * c + lobes.y * d;
}

// Its `samples` is 0 where the previous frame did not show it.
fn reproject(pixel: vec2i, surface: Surface, rays: Rays) -> Estimate {
    let moved = textureLoad(motion, pixel + constants.motion_origin, 0).xyz * constants.motion_scale;
    let rescaling = constants.to_previous_pixel;
    let surface_was = reachable((vec2f(pixel) + moved.xy) * rescaling.xy + rescaling.zw);
    var was = surface_was;
    var staleness = 0.0;
    let old_depth = within(surface.depth + moved.z, 1e15);
    if glossy() {
        let image = follow_image(pixel, surface, rays, surface_was, old_depth);
        was = image.was;
        staleness = image.staleness;
    }
    let normal = (constants.to_previous * vec4(normal_of(surface.tilt), 0.0)).xyz;
    let then = Surface(old_depth, tilt_of(normal), surface.roughness);
    let own = kinship(previous_lens, surface_was, 1.0, then, rays.hit);

    let corner = floor(was);
    let fraction = was - corner;
    let offset = corner - surface_was;
    let columns = i32(corner.x) + vec4(-1, 0, 1, 2);
    let rows = i32(corner.y) + vec4(-1, 0, 1, 2);
    let x = clamp(columns, vec4(0), vec4(previous_lens.size.x - 1));
    let y = clamp(rows, vec4(0), vec4(previous_lens.size.y - 1));
    let has_x = (x == columns) & vec4(constants.has_history != 0u);
    let has_y = y == rows;
    let rest = 1.0 - fraction;
    let a = tap_at(vec2(x[1], y[1]), has_x[1] & has_y[1], offset, rest.x * rest.y, own);
    let b = tap_at(vec2(x[2], y[1]), has_x[2] & has_y[1], offset + vec2(1.0, 0.0), fraction.x * rest.y, own);
    let c = tap_at(vec2(x[1], y[2]), has_x[1] & has_y[2], offset + vec2(0.0, 1.0), rest.x * fraction.y, own);
    let d = tap_at(vec2(x[2], y[2]), has_x[2] & has_y[2], offset + 1.0, fraction.x * fraction.y, own);

    let weights = vec4(a.weight, b.weight, c.weight, d.weight);
    let total = dot(weights, vec4(1.0));
    let shares = weights / (total + 1e-12);
    let p = a.estimate;
    let q = b.estimate;
    let r = c.estimate;
    let s = d.estimate;
    let bilinear = mat4x3(p.light, q.light, r.light, s.light) * shares;
    var light = bilinear;
    // Indirect diffuse light has no detail that would repay eight more texels.
    if direct() || glossy() {
        let detail = rest.y * cubic_detail(fraction.x, light_at(x[0], y[1]), p.light, q.light, light_at(x[3], y[1]))
            + fraction.y * cubic_detail(fraction.x, light_at(x[0], y[2]), r.light, s.light, light_at(x[3], y[2]))
            + rest.x * cubic_detail(fraction.y, light_at(x[1], y[0]), p.light, r.light, light_at(x[1], y[3]))
            + fraction.x * cubic_detail(fraction.y, light_at(x[2], y[0]), q.light, s.light, light_at(x[2], y[3]));
        let low = min(min(p.light, q.light), min(r.light, s.light));
        let high = max(max(p.light, q.light), max(r.light, s.light));
        light = select(bilinear, clamp(bilinear + detail, low, high), least(weights) > 0.0);
    }
    let recent = dot(shares, vec4(p.recent, q.recent, r.recent, s.recent)) + brightness(light - bilinear);
    // A sliver of the footprint is a poor witness.
    let trust = saturate(8.0 * total);
    let old_samples = dot(shares, vec4(p.samples, q.samples, r.samples, s.samples));
    var samples = old_samples * trust;
    if glossy() {
        samples = discounted(samples, staleness);
    }
    return Estimate(
        light,
        max(recent, 0.0),
        dot(shares, vec4(p.variance, q.variance, r.variance, s.variance)) * old_samples / (samples + 1e-9),
        samples,
        dot(shares, vec4(p.hit, q.hit, r.hit, s.hit)),
    );
}
