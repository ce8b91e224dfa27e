// Puts weights into the order in which this GPU's lanes hold a matrix, which only it knows. Runs once, with a
// workgroup for each block. The other paths need no such step.

#include "neural/kernel.wgsl"
#variants matrices_16+f16 matrices_8+f16

var<storage, read_write> arranged: array<u32>;

#if matrices_16 matrices_8
const ARRANGED_BLOCK_BYTES: u32 = 16u * BLOCK_VECTORS;
// As `pack.rs` leaves it, a block is a row of 16 weights for each output.
const PACKED_VECTORS = 32u;
const PACKED_STRIDE = 4u;
const PARTS = select(4u, 1u, SUBGROUP == 32u);

// Where a lane's pair of elements goes, from a matrix's first vector.
fn store_pair(at: u32, index: u32, pair: vec2<f16>) {
    arranged[4u * (at + index / 8u * SUBGROUP + own_lane) + index % 8u / 2u] = bits_of_halves(pair);
}
#endif

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, lane: Lane) {
    let thread = enter(lane);
#if matrices_16 matrices_8
    if thread < PACKED_VECTORS {
        let words = weights[group.x * PACKED_VECTORS + thread];
        exchange[2u * thread] = four_halves(words.xy);
        exchange[2u * thread + 1u] = four_halves(words.zw);
    }
    workgroupBarrier();

    // Each block is arranged both as weights and as a bias, which spares knowing which it is.
    let part = lane.subgroup % PARTS;
    let as_factor = coopLoad<Factor>(&exchange[(part >> 1u) * 8u * PACKED_STRIDE + (part & 1u) * 2u], PACKED_STRIDE);
    let as_bias = coopLoadT<Sum>(&exchange[(part & 1u) * 2u], 0u);
    let at = group.x * BLOCK_VECTORS + part * MATRIX_VECTORS;
    if lane.subgroup < PARTS {
        for (var index = 0u; index < matrix_length_of_factor(as_factor); index += 2u) {
            store_pair(at, index, vec2(matrix_element_of_factor(as_factor, index), matrix_element_of_factor(as_factor, index + 1u)));
        }
        for (var index = 0u; index < matrix_length_of_sum(as_bias); index += 2u) {
            store_pair(at + BIAS_AT, index, vec2(matrix_element_of_sum(as_bias, index), matrix_element_of_sum(as_bias, index + 1u)));
        }
    }
#endif
}
