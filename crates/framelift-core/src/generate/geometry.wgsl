// Both frames' geometry, and the lens between it and the picture.

#include "generate/surface.wgsl"

struct Geometry {
    earlier: RenderGrid,
    later: RenderGrid,
    // From the later frame's camera to the earlier one's.
    to_earlier: mat4x4f,
    // The scale and the offset from a position to a texture coordinate of the distortion field; zeros without one.
    lens: vec4f,
    // The least and the greatest texture coordinate of that field.
    lens_bounds: vec4f,
    size_px: vec2f,
    // The scale and the offset from the earlier frame's forward motion to pixels of the picture.
    forward_to_px: vec4f,
    // The top left pixel of that motion in its image, and its size; zeros without one.
    forward_rect: vec4i,
}

var<uniform> geometry: Geometry;
var earlier_nearness: texture_2d<f32>;
var later_nearness: texture_2d<f32>;
var later_path: texture_2d<f32>;
var distortion: texture_2d<f32>;
var forward_motion: texture_2d<f32>;

#include "shared/color.wgsl"

fn has_geometry() -> bool {
    return geometry.later.size.x != 0.0;
}

fn has_lens() -> bool {
    return geometry.lens.x != 0.0;
}

fn has_forward_motion() -> bool {
    return geometry.forward_rect.z != 0;
}

// From a position of the earlier frame to the later one.
fn forward_motion_at(position: vec2f) -> vec2f {
    let size = vec2f(geometry.forward_rect.zw);
    let pixel = geometry.forward_rect.xy + vec2i(clamp(position / geometry.size_px * size, vec2(0.0), size - 1.0));
    let motion = finite2(textureLoad(forward_motion, pixel, 0).xy * geometry.forward_to_px.xy) + geometry.forward_to_px.zw;
    return clamp(motion, -geometry.size_px, geometry.size_px);
}

// How far the lens moved what the picture shows at `position`.
fn lens_shift(position: vec2f) -> vec2f {
    let uv = clamp(position * geometry.lens.xy + geometry.lens.zw, geometry.lens_bounds.xy, geometry.lens_bounds.zw);
    return clamp(finite2(bilinear(distortion, uv).xy), vec2(-1.0), vec2(1.0)) * geometry.size_px;
}

fn before_lens(position: vec2f) -> vec2f {
    if has_lens() {
        return position - lens_shift(position);
    }
    return position;
}

// Solves for the position in the picture by iteration, from a `shift` nearby.
fn after_lens(position: vec2f, shift: vec2f) -> vec2f {
    if has_lens() {
        return position + lens_shift(position + lens_shift(position + shift));
    }
    return position;
}

fn earlier_shows(point: vec3f, tolerance: f32) -> f32 {
    if geometry.earlier.size.x == 0.0 {
        return 1.0;
    }
    return unhidden(earlier_nearness, geometry.earlier, point, tolerance);
}
