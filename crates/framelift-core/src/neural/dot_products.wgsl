// The path of packed dot products. It needs no 8-bit type: bytes live only inside words.
//
// Loading a weight costs twice what using it does. So threads work in pairs, each on half the outputs of both cells.

#if dot_products
alias Slice = vec4u;

struct Operand {
    own: Slice,
    other: Slice,
}

// Eight sums for each cell. Each starts half a step high, so that shifting it rounds.
struct Sums {
    own: array<vec4i, 2>,
    other: array<vec4i, 2>,
}

alias Totals = array<vec4i, 4>;

struct Lane {
    @builtin(local_invocation_index) thread: u32,
    @builtin(subgroup_invocation_id) within: u32,
}

// A block is a row of 16 weights for each output. The two halves' rows alternate.
const BLOCK_VECTORS = 16u;

var<private> half: u32;

fn enter(lane: Lane) -> u32 {
    half = lane.within & 1u;
    return lane.thread;
}

fn may_leave(idle: bool) -> bool {
    return subgroupAll(idle);
}

fn slice_of(steps: Values) -> Slice {
    return pack_values(clamp_values(steps, -MOST_STEPS));
}

fn pack_slice(slice: Slice) -> vec4u {
    return slice;
}

fn unpack_slice(words: vec4u) -> Slice {
    return words;
}

fn operand(slice: Slice) -> Operand {
    return Operand(slice, subgroupShuffleXor(slice, 1u));
}

fn begin(block: u32) -> Sums {
    let at = block * BLOCK_VECTORS + 2u * half;
    let biases = array(bitcast<vec4i>(weights[at]), bitcast<vec4i>(weights[at + 1u]));
    return Sums(biases, biases);
}

fn add_row(sum: i32, x: Slice, row: vec4u) -> i32 {
    return sum + dot4I8Packed(x.x, row.x) + dot4I8Packed(x.y, row.y) + dot4I8Packed(x.z, row.z) + dot4I8Packed(x.w, row.w);
}

fn add_rows(sums: vec4i, x: Slice, rows: array<vec4u, 4>) -> vec4i {
    return vec4(add_row(sums.x, x, rows[0]), add_row(sums.y, x, rows[1]), add_row(sums.z, x, rows[2]), add_row(sums.w, x, rows[3]));
}

fn fetch_rows(at: u32) -> array<vec4u, 4> {
    return array(weights[at], weights[at + 2u], weights[at + 4u], weights[at + 6u]);
}

fn multiply(before: Sums, x: Operand, block: u32) -> Sums {
    let at = block * BLOCK_VECTORS + half;
    var sums: Sums;
    let early = fetch_rows(at);
    sums.own[0] = add_rows(before.own[0], x.own, early);
    sums.other[0] = add_rows(before.other[0], x.other, early);
    let late = fetch_rows(at + 8u);
    sums.own[1] = add_rows(before.own[1], x.own, late);
    sums.other[1] = add_rows(before.other[1], x.other, late);
    return sums;
}

fn totals_of(sums: Sums) -> Totals {
    let given = array(subgroupShuffleXor(sums.other[0], 1u), subgroupShuffleXor(sums.other[1], 1u));
    let first = half == 0u;
    return Totals(
        select(given[0], sums.own[0], first),
        select(given[1], sums.own[1], first),
        select(sums.own[0], given[0], first),
        select(sums.own[1], given[1], first),
    );
}

fn add_word(totals: vec4i, word: u32, shift: u32) -> vec4i {
    return totals + (integers_of_word(word) << vec4(shift));
}

fn add_slice(totals: Totals, slice: Slice, shift: u32) -> Totals {
    return Totals(add_word(totals[0], slice.x, shift), add_word(totals[1], slice.y, shift), add_word(totals[2], slice.z, shift), add_word(totals[3], slice.w, shift));
}

fn activate_word(totals: vec4i, shift: u32, least: i32) -> u32 {
    return word_of_integers(clamp(totals >> vec4(shift), vec4(least), vec4(MOST_STEPS)));
}

fn activate(totals: Totals, shift: u32, least: i32) -> Slice {
    return vec4(activate_word(totals[0], shift, least), activate_word(totals[1], shift, least), activate_word(totals[2], shift, least), activate_word(totals[3], shift, least));
}

fn steps_of(totals: vec4i, shift: u32) -> vec4<real> {
    return vec4<real>(fma(vec4f(totals), vec4(1.0 / f32(1u << shift)), vec4(-0.5)));
}

fn values_of(totals: Totals, shift: u32) -> Values {
    return Values(steps_of(totals[0], shift), steps_of(totals[1], shift), steps_of(totals[2], shift), steps_of(totals[3], shift));
}
#endif
