// The path for every GPU: 32-bit floats.

#if matrices_16 matrices_8 dot_products
#else
alias Slice = mat4x4f;
alias Operand = Slice;
alias Sums = mat4x4f;

// A block is a column of 16 weights for each input.
const BLOCK_VECTORS = 64u;

struct Lane {
    @builtin(local_invocation_index) thread: u32,
}

fn enter(lane: Lane) -> u32 {
    return lane.thread;
}

fn may_leave(idle: bool) -> bool {
    return idle;
}

fn fetch_column(at: u32) -> mat4x4f {
    return mat4x4(bitcast<vec4f>(weights[at]), bitcast<vec4f>(weights[at + 1u]), bitcast<vec4f>(weights[at + 2u]), bitcast<vec4f>(weights[at + 3u]));
}

fn activate(totals: mat4x4f, shift: u32, least: i32) -> Slice {
    return clamp_values(mat4x4(floor(totals[0] + 0.5), floor(totals[1] + 0.5), floor(totals[2] + 0.5), floor(totals[3] + 0.5)), least);
}

fn slice_of(steps: Values) -> Slice {
    return activate(steps, 0u, -MOST_STEPS);
}

fn pack_slice(slice: Slice) -> vec4u {
    return pack_values(slice);
}

fn unpack_slice(words: vec4u) -> Slice {
    return unpack_values(words);
}

fn operand(slice: Slice) -> Operand {
    return slice;
}

fn begin(block: u32) -> mat4x4f {
    return fetch_column(block * BLOCK_VECTORS);
}

fn multiply(before: mat4x4f, inputs: Slice, block: u32) -> mat4x4f {
    var sums = before;
    var rest = inputs;
    for (var at = block * BLOCK_VECTORS; at < (block + 1u) * BLOCK_VECTORS; at += 16u) {
        let x = rest[0];
        sums = sums + fetch_column(at) * x.x + fetch_column(at + 4u) * x.y + fetch_column(at + 8u) * x.z + fetch_column(at + 12u) * x.w;
        // Indexing by the counter would move the slice out of registers.
        rest = mat4x4(rest[1], rest[2], rest[3], x);
    }
    return sums;
}

fn totals_of(sums: Sums) -> mat4x4f {
    return sums;
}

fn add_slice(totals: mat4x4f, slice: Slice, shift: u32) -> mat4x4f {
    return totals + slice;
}

fn values_of(totals: mat4x4f, shift: u32) -> Values {
    return totals;
}
#endif
