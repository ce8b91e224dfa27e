// The path of cooperative matrices. A subgroup's cells are their rows, and change hands in workgroup memory.
// Activations are not rounded within a pass.

#if matrices_16 matrices_8
alias Slice = Values;

// A cell's 16 channels, with room after them so that rows fall into different banks.
const ROW_STRIDE = 6u;
// A block is as `arrange.wgsl` leaves it. For each matrix of weights it has eight elements for each lane, and room for
// eight more, since some GPUs hold every element twice. Then the same follows for each matrix of a bias.
const BIAS_AT = 64u;
const BLOCK_VECTORS = 128u;
const MATRIX_VECTORS = 2u * SUBGROUP;

// A subgroup's slice is two matrices: of 16 cells each, or of 8 channels each.
#if matrices_16
alias Input = coop_mat16x16<f16, A>;
alias Factor = coop_mat16x16<f16, B>;
alias Sum = coop_mat16x16<f16, C>;
const SUBGROUP = 32u;
const SECOND = 16u * ROW_STRIDE;
#else
alias Input = coop_mat8x8<f16, A>;
alias Factor = coop_mat8x8<f16, B>;
alias Sum = coop_mat8x8<f16, C>;
const SUBGROUP = 8u;
const SECOND = 2u;
#endif

alias Operand = array<Input, 2>;
alias Sums = array<Sum, 2>;
alias Relay = Operand;

struct Lane {
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_invocation_id) within: u32,
}

// Until the first `operand`, and a barrier, the effect's shader may use this too.
var<workgroup> exchange: array<vec4<f16>, THREADS * ROW_STRIDE>;
var<private> first_row: u32;
var<private> own_row: u32;
var<private> own_lane: u32;

fn enter(lane: Lane) -> u32 {
    let thread = lane.subgroup * SUBGROUP + lane.within;
    first_row = lane.subgroup * (SUBGROUP * ROW_STRIDE);
    own_lane = lane.within;
    own_row = thread * ROW_STRIDE;
    return thread;
}

// A subgroup multiplies as one, so it leaves as one.
fn may_leave(idle: bool) -> bool {
#if matrices_16
    return subgroupAll(idle);
#else
    // Lavapipe ends a workgroup at the first barrier after any subgroup has left.
    return false;
#endif
}

fn slice_of(steps: Values) -> Slice {
    return clamp_values(steps, -MOST_STEPS);
}

fn pack_slice(slice: Slice) -> vec4u {
    return pack_values(slice);
}

fn unpack_slice(words: vec4u) -> Slice {
    return unpack_values(words);
}

fn operand(slice: Slice) -> Operand {
    subgroupBarrier();
    exchange[own_row] = slice[0];
    exchange[own_row + 1u] = slice[1];
    exchange[own_row + 2u] = slice[2];
    exchange[own_row + 3u] = slice[3];
    return load_operand();
}

fn load_operand() -> Operand {
    subgroupBarrier();
    return Operand(coopLoadT<Input>(&exchange[first_row], ROW_STRIDE), coopLoadT<Input>(&exchange[first_row + SECOND], ROW_STRIDE));
}

// WGSL cannot reach a matrix's elements yet. The shader compiler replaces the bodies of the functions named so.
fn matrix_length_of_factor(matrix: Factor) -> u32 { return 0u; }
fn matrix_length_of_sum(matrix: Sum) -> u32 { return 0u; }
fn matrix_element_of_factor(matrix: Factor, index: u32) -> f16 { return 0.0; }
fn matrix_element_of_sum(matrix: Sum, index: u32) -> f16 { return 0.0; }
fn matrix_with_element_of_factor(matrix: Factor, index: u32, element: f16) -> Factor { return matrix; }
fn matrix_with_element_of_sum(matrix: Sum, index: u32, element: f16) -> Sum { return matrix; }
fn matrix_starting_with_of_factor(matrix: Factor, a: f16, b: f16, c: f16, d: f16, e: f16, f: f16, g: f16, h: f16) -> Factor { return matrix; }
fn matrix_starting_with_of_sum(matrix: Sum, a: f16, b: f16, c: f16, d: f16, e: f16, f: f16, g: f16, h: f16) -> Sum { return matrix; }

// One wide load for each lane. NVIDIA's `coopLoad` takes eight narrow ones, and doubles the time of a convolution.
fn load_eight(at: u32) -> mat2x4<f16> {
    let words = weights[at + own_lane];
    return mat2x4(four_halves(words.xy), four_halves(words.zw));
}

fn load_further(at: u32, index: u32) -> f16 {
    return halves(weights[at + SUBGROUP + own_lane][index % 8u / 2u])[index % 2u];
}

// The first eight elements must be reached with no loop. In a long shader NVIDIA's compiler stops unrolling loops, and
// then keeps each matrix in memory.
fn factor(block: u32, part: u32) -> Factor {
    let at = block * BLOCK_VECTORS + part * MATRIX_VECTORS;
    let eight = load_eight(at);
    var matrix: Factor;
    matrix = matrix_starting_with_of_factor(matrix, eight[0].x, eight[0].y, eight[0].z, eight[0].w, eight[1].x, eight[1].y, eight[1].z, eight[1].w);
    if matrix_length_of_factor(matrix) > 8u {
        for (var index = 8u; index < 16u; index++) {
            matrix = matrix_with_element_of_factor(matrix, index, load_further(at, index));
        }
    }
    return matrix;
}

fn bias(block: u32, part: u32) -> Sum {
    let at = block * BLOCK_VECTORS + BIAS_AT + part * MATRIX_VECTORS;
    let eight = load_eight(at);
    var matrix: Sum;
    matrix = matrix_starting_with_of_sum(matrix, eight[0].x, eight[0].y, eight[0].z, eight[0].w, eight[1].x, eight[1].y, eight[1].z, eight[1].w);
    if matrix_length_of_sum(matrix) > 8u {
        for (var index = 8u; index < 16u; index++) {
            matrix = matrix_with_element_of_sum(matrix, index, load_further(at, index));
        }
    }
    return matrix;
}

fn begin(block: u32) -> Sums {
#if matrices_16
    let whole = bias(block, 0u);
    return Sums(whole, whole);
#else
    return Sums(bias(block, 0u), bias(block, 1u));
#endif
}

fn multiply(sums: Sums, x: Operand, block: u32) -> Sums {
#if matrices_16
    let whole = factor(block, 0u);
    return Sums(coopMultiplyAdd(x[0], whole, sums[0]), coopMultiplyAdd(x[1], whole, sums[1]));
#else
    return Sums(
        coopMultiplyAdd(x[1], factor(block, 1u), coopMultiplyAdd(x[0], factor(block, 0u), sums[0])),
        coopMultiplyAdd(x[1], factor(block, 3u), coopMultiplyAdd(x[0], factor(block, 2u), sums[1])),
    );
#endif
}

fn store_sums(sums: Sums) {
    subgroupBarrier();
    coopStoreT(sums[0], &exchange[first_row], ROW_STRIDE);
    coopStoreT(sums[1], &exchange[first_row + SECOND], ROW_STRIDE);
}

fn clamp_four(sum: Sum, first: u32, least: i32) -> vec4<f16> {
    let early = vec2(matrix_element_of_sum(sum, first), matrix_element_of_sum(sum, first + 1u));
    return within_steps(vec4(early, matrix_element_of_sum(sum, first + 2u), matrix_element_of_sum(sum, first + 3u)), least);
}

fn clamp_sum(sum: Sum, least: i32) -> Sum {
    let early = clamp_four(sum, 0u, least);
    let late = clamp_four(sum, 4u, least);
    var matrix = matrix_starting_with_of_sum(sum, early.x, early.y, early.z, early.w, late.x, late.y, late.z, late.w);
    if matrix_length_of_sum(sum) > 8u {
        for (var index = 8u; index < 16u; index++) {
            matrix = matrix_with_element_of_sum(matrix, index, clamp(matrix_element_of_sum(sum, index), f16(least), f16(MOST_STEPS)));
        }
    }
    return matrix;
}

// Clamping the sums where they lie spares one trip through workgroup memory.
fn relay_of(sums: Sums, shift: u32, least: i32) -> Relay {
    store_sums(Sums(clamp_sum(sums[0], least), clamp_sum(sums[1], least)));
    return load_operand();
}

fn relayed(relay: Relay) -> Operand {
    return relay;
}

fn totals_of(sums: Sums) -> Values {
    store_sums(sums);
    subgroupBarrier();
    return Values(exchange[own_row], exchange[own_row + 1u], exchange[own_row + 2u], exchange[own_row + 3u]);
}

fn add_slice(totals: Values, slice: Slice, shift: u32) -> Values {
    return totals + slice;
}

fn activate(totals: Values, shift: u32, least: i32) -> Slice {
    return clamp_values(totals, least);
}

fn values_of(totals: Values, shift: u32) -> Values {
    return totals;
}
#endif
