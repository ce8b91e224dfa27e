// Puts weights into the order in which this GPU's lanes hold a matrix, which only it knows. Runs once, with a
// workgroup for each block. The other paths need no such step.

#include "neural/kernel.wgsl"
#variants matrices_16+f16 matrices_8+f16

#if matrices_16 matrices_8
var<storage, read_write> arranged: array<vec4<f16>>;

// As `pack.rs` leaves it, a block is a row of 16 weights for each output.
const PACKED_VECTORS = 64u;
const PACKED_STRIDE = 4u;
const ARRANGED_BLOCK_BYTES: u32 = 8u * BLOCK_VECTORS;
const PARTS = select(4u, 1u, SUBGROUP == 32u);

fn four_of(matrix: Factor, first: u32) -> vec4<f16> {
    return vec4(matrix_element(matrix, first), matrix_element(matrix, first + 1u), matrix_element(matrix, first + 2u), matrix_element(matrix, first + 3u));
}
#else
var<storage, read_write> arranged: array<vec4u>;
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, lane: Lane) {
    let thread = enter(lane);
#if matrices_16 matrices_8
    let packed = group.x * PACKED_VECTORS;
    let block = group.x * BLOCK_VECTORS;
    let part = lane.subgroup % PARTS;
    // Each block is arranged both as a bias and as weights, which spares knowing which it is.
    if thread < 4u {
        arranged[block + BIAS_AT + thread] = weights[packed + thread];
    }
    let matrix = coopLoad<Factor>(&weights[packed + (part >> 1u) * 8u * PACKED_STRIDE + (part & 1u) * 2u], PACKED_STRIDE);
    if lane.subgroup < PARTS {
        for (var chunk = 0u; 8u * chunk < matrix_length(matrix); chunk++) {
            let at = block + (2u * part + chunk) * CHUNK_VECTORS + own_chunk;
            arranged[at] = four_of(matrix, 8u * chunk);
            arranged[at + 1u] = four_of(matrix, 8u * chunk + 4u);
        }
    }
#endif
}
