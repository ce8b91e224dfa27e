// What a pass of a network reads and writes. Cells past the edge hold zeros.

#include "neural/grid.wgsl"

const GROUP_WIDTH: u32 = 16;
const WINDOW: u32 = 8;

var<storage, read_write> tensors: array<vec4u>;

// A workgroup is two windows side by side.
fn place_cell(group: vec2u, thread: u32, shifted: bool) -> vec2i {
    let cell = group * vec2(GROUP_WIDTH, WINDOW) + vec2(thread % GROUP_WIDTH, thread / GROUP_WIDTH);
    return vec2i(cell) - select(0, i32(WINDOW / 2u), shifted);
}

fn tap_step(tap: u32) -> vec2i {
    return vec2i(vec2(tap % 3u, tap / 3u)) - 1;
}

fn corner_step(corner: u32) -> vec2i {
    return vec2i(vec2(corner & 1u, corner >> 1u));
}

fn load_slice(tensor: Tensor, plane: i32, cell: vec2i) -> vec4u {
    let inside = holds(tensor, cell);
    return select(vec4(0u), tensors[select(0, slice_index(tensor, plane, cell), inside)], inside);
}

fn store_slice(tensor: Tensor, plane: i32, cell: vec2i, words: vec4u) {
    if holds(tensor, cell) {
        tensors[slice_index(tensor, plane, cell)] = words;
    }
}
