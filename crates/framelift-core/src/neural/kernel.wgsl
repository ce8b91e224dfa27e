// What every network's shader starts from. Each thread carries one cell through the layers, 16 channels at a time.
//
// A path supplies these, and the build writes layers as calls to them:
//   Lane, enter(lane), may_leave(idle)  the builtins that it needs, the thread's number, and whether an idle one may go
//   Slice                               16 activations;  slice_of, pack_slice and unpack_slice convert it
//   operand(slice)                      readies it to be multiplied
//   begin(block), multiply(sums, ...)   start 16 sums at their bias, and add a block of 16x16 weights
//   totals_of(sums), add_slice(...)     give them to the thread, and add a skip connection
//   activate(...), values_of(...)       round and clamp them to a slice, or leave them as they are
//   Relay, relay_of(...), relayed(...)  a shorter way from sums to the next layer's operand, where nothing else needs them

#variants matrices_16+f16 matrices_8+f16 dot_products+subgroups+f16 dot_products+subgroups
#include "shared/halves.wgsl"
#include "neural/matrices.wgsl"
#include "neural/dot_products.wgsl"
#include "neural/floats.wgsl"

const THREADS = 128u;

// Activations count in steps of a 32nd, and fit a signed byte.
const VALUE_STEPS: u32 = 32;
const MOST_STEPS = 127;

// In the path's own form, which `pack.rs` makes.
var<storage> weights: array<vec4u>;

alias Values = mat4x4<real>;

#if matrices_16 matrices_8
#else
alias Relay = Slice;

fn relay_of(sums: Sums, shift: u32, least: i32) -> Relay {
    return activate(totals_of(sums), shift, least);
}

fn relayed(relay: Relay) -> Operand {
    return operand(relay);
}
#endif

fn within_steps(steps: vec4<real>, least: i32) -> vec4<real> {
    return clamp(steps, vec4(real(least)), vec4(real(MOST_STEPS)));
}

// A word holds four activations in the order x, z, y, w, which is the cheapest for pairs of half floats.
fn word_of_integers(steps: vec4i) -> u32 {
    let bytes = bitcast<vec4u>(steps);
    return insertBits(insertBits(insertBits(bytes.x, bytes.z, 8u, 8u), bytes.y, 16u, 8u), bytes.w, 24u, 8u);
}

fn integers_of_word(word: u32) -> vec4i {
    return bitcast<vec4i>(vec4(word) << vec4(24u, 8u, 16u, 0u)) >> vec4(24u);
}

// From 1024 to 2048, a half float's lowest bits are an integer; from 2^23, a float's.
fn pack_word(steps: vec4<real>) -> u32 {
#if f16
    let lifted = steps + 1536.0;
    return (bits_of_halves(lifted.xy) & 0x00ff00ffu) | ((bits_of_halves(lifted.zw) << 8u) & 0xff00ff00u);
#else
    return word_of_integers(bitcast<vec4i>(steps + 12582912.0));
#endif
}

fn unpack_word(word: u32) -> vec4<real> {
#if f16
    let pairs = (vec2(word, word >> 8u) & vec2(0x00ff00ffu)) ^ vec2(0x64806480u);
    return vec4(halves(pairs.x), halves(pairs.y)) - 1152.0;
#else
    return vec4f(integers_of_word(word));
#endif
}

fn pack_values(steps: Values) -> vec4u {
    return vec4(pack_word(steps[0]), pack_word(steps[1]), pack_word(steps[2]), pack_word(steps[3]));
}

fn unpack_values(words: vec4u) -> Values {
    return Values(unpack_word(words.x), unpack_word(words.y), unpack_word(words.z), unpack_word(words.w));
}

fn clamp_values(steps: Values, least: i32) -> Values {
    return Values(within_steps(steps[0], least), within_steps(steps[1], least), within_steps(steps[2], least), within_steps(steps[3], least));
}
