// Reads the scattered keys: which surfaces lie at a place of the generated frame, and where the real ones show them.

#include "generate/keys.wgsl"

var<storage, read> keys: array<u32>;

// One guess at what a position shows.
struct Warp {
    // Where to look in the earlier frame, then in the later.
    sources: vec4f,
    // How surely each of them shows it.
    seen: vec2f,
}

// The four corners around a position, by rows.
struct Corners {
    keys: vec4u,
    weights: vec4f,
    first: vec2i,
}

// The nearest and the farthest surface among four corners.
struct Layers {
    near: u32,
    far: u32,
    near_corner: vec2i,
    far_corner: vec2i,
    // How much of the position the near one covers; 1 where there is no other.
    coverage: f32,
}

// Keys this close, about 10% in depth, belong to one surface.
const SURFACE_SPAN = 8u << RANK_SHIFT;

fn on_screen(sources: vec4f) -> Warp {
    return Warp(sources, vec2(inside(sources.xy, geometry.size_px), inside(sources.zw, geometry.size_px)));
}

fn along(position: vec2f, motion: vec2f, bend: vec2f) -> Warp {
    return on_screen((position + bend).xyxy + vec4(moment.time * motion, (moment.time - 1.0) * motion));
}

// A `motion` that goes along with a surface shares the bend of its path.
fn shared_bend(sources: vec4f, shown: vec2f, motion: vec2f) -> vec2f {
    let own = sources.xy - sources.zw;
    return saturate(dot(motion, own) / (dot(own, own) + 1e-3)) * (mix(sources.xy, sources.zw, moment.time) - shown);
}

fn corners_at(place: vec2f, cells: vec2f, first_key: u32) -> Corners {
    let first = clamp(vec2i(place), vec2(0), vec2i(cells) - 1);
    let top = first_key + key_index(first, cells);
    let bottom = top + u32(cells.x) + 1u;
    let f = saturate(place - vec2f(first));
    let weights = vec4(1.0 - f.x, f.x, 1.0 - f.x, f.x) * vec4(1.0 - f.y, 1.0 - f.y, f.y, f.y);
    return Corners(vec4(keys[top], keys[top + 1u], keys[bottom], keys[bottom + 1u]), weights, first);
}

fn greatest(four: vec4u) -> u32 {
    return max(max(four.x, four.y), max(four.z, four.w));
}

fn corner_of(corners: Corners, key: u32) -> vec2i {
    let found = corners.keys == vec4(key);
    let lower = !found.x && !found.y;
    return corners.first + vec2(i32(select(!found.x, !found.z, lower)), i32(lower));
}

// `position` lies before the lens.
fn layers_at(position: vec2f) -> Layers {
    let corners = corners_at(position * geometry.later.cells_per_px, geometry.later.size, 0u);
    let four = corners.keys;
    var near = greatest(four);
    // Subtracting wraps holes to the top.
    let far = ~greatest(~(four - 1u)) + 1u;
    let alike = (vec4(near) - four < vec4(SURFACE_SPAN)) & (((four ^ vec4(near)) & vec4(MOVING_BIT)) == vec4(0u));
    let weights = select(vec4(0.0), corners.weights + 1e-4, alike & (four != vec4(0u)));
    let covered = dot(weights, vec4(1.0));
    let near_corner = corner_of(corners, near);
    let one_surface = near - far < SURFACE_SPAN && ((near ^ far) & MOVING_BIT) == 0u;
    if near != 0u && (near & MOVING_BIT) == 0u {
        // On a slope, the nearness between the corners.
        let fine = ((four >> vec4(RANK_SHIFT)) << vec4(FINE_NEARNESS_BITS)) | (four & vec4(MOVING_BIT - 1u));
        near = resting_key(dot(bitcast<vec4f>(fine + LEAST_NEARNESS_BITS), weights) / covered);
    }
    return Layers(near, far, near_corner, corner_of(corners, far), select(min(covered, 0.999), 1.0, one_surface));
}

// A hole is a surface that the later frame hides. Only the earlier frame's forward motion tells where it goes.
fn hidden_warp(position: vec2f, shown: vec2f) -> Warp {
    let forward = forward_motion_at(position - moment.time * forward_motion_at(position));
    let straight = along(position, -forward, vec2(0.0)).sources;
    let warp = on_screen(vec4(after_lens(straight.xy, shown - position), after_lens(straight.zw, shown - position)));
    return Warp(warp.sources, vec2(warp.seen.x, 0.0));
}

// The warp of the surface that `key` names. `shown` is `position` after the lens.
fn surface_warp(key: u32, corner: vec2i, position: vec2f, shown: vec2f) -> Warp {
    if key == 0u && has_forward_motion() {
        return hidden_warp(position, shown);
    }
    var nearness = key_nearness(key);
    var resting = (key & MOVING_BIT) == 0u;
    var cell = key_source(key, corner, geometry.later.size);
    if key == 0u {
        // A hole takes what the later frame has here. A search for the farthest neighbour did no better.
        cell = cell_at(position, geometry.later);
    }
    if key == 0u || !resting {
        nearness = textureLoad(later_nearness, cell, 0).x;
        resting = is_resting(nearness);
    }
    var earlier: vec3f;
    var later: vec3f;
    if resting {
        earlier = reproject(moment.to_earlier, position, nearness);
        later = reproject(moment.to_later, position, nearness);
    } else {
        let path = textureLoad(later_path, cell, 0);
        later = vec3(position - moving_offset(path, nearness), nearness);
        earlier = vec3(later.xy + path.xy, nearness);
    }
    let tolerance = select(MOVING_TOLERANCE, RESTING_TOLERANCE, resting);
    let seen = vec2(earlier_shows(earlier, tolerance), unhidden(later_nearness, geometry.later, later, tolerance));
    let warp = on_screen(vec4(after_lens(earlier.xy, shown - position), after_lens(later.xy, shown - position)));
    return Warp(warp.sources, warp.seen * seen);
}
