// Makes one level of both frames' pyramids: luma, its two derivatives, and one chroma. One thread per cell.

#include "flow/frames.wgsl"

struct Constants {
    size: vec2f,
    // How far from a cell's centre its four taps are, in pixels of the source.
    spread: vec2f,
    // Whether the source is the host's colour, and not the level below.
    from_color: u32,
}

var<uniform> constants: Constants;
var earlier_level: texture_storage_2d<rgba16float, write>;
var later_level: texture_storage_2d<rgba16float, write>;

const SIDE = 18u;

// Luma and chroma of the earlier frame, then of the later.
var<workgroup> tile: array<vec4f, SIDE * SIDE>;

fn luma_and_chroma(mean: vec4f) -> vec2f {
    if constants.from_color == 0u {
        return mean.xw;
    }
    let color = as_seen(mean);
    return vec2(luma(color), chroma(color));
}

fn reduce(cell: vec2f) -> vec4f {
    let centre = (clamp(cell, vec2(0.0), constants.size - 1.0) + 0.5) * frames.size / constants.size;
    let down = constants.spread;
    let up = vec2(down.x, -down.y);
    let earlier = earlier_at(centre - down) + earlier_at(centre + up)
        + earlier_at(centre - up) + earlier_at(centre + down);
    let later = later_at(centre - down) + later_at(centre + up)
        + later_at(centre - up) + later_at(centre + down);
    return vec4(luma_and_chroma(0.25 * earlier), luma_and_chroma(0.25 * later));
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let local = id.xy % 16u;
    for (var index = lane; index < SIDE * SIDE; index += 256u) {
        tile[index] = reduce(vec2f(id.xy - local + vec2(index % SIDE, index / SIDE)) - 1.0);
    }
    workgroupBarrier();
    if any(vec2f(id.xy) >= constants.size) {
        return;
    }
    let own = (local.y + 1u) * SIDE + local.x + 1u;
    let across = 0.5 * (tile[own + 1u] - tile[own - 1u]);
    let down = 0.5 * (tile[own + SIDE] - tile[own - SIDE]);
    textureStore(earlier_level, id.xy, vec4(tile[own].x, across.x, down.x, tile[own].y));
    textureStore(later_level, id.xy, vec4(tile[own].z, across.z, down.z, tile[own].w));
}
