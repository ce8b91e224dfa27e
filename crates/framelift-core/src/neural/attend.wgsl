// One head of attention, of 16 channels, among the cells of a window.

#include "neural/cells.wgsl"

// In stops. Within it, softmax needs no running maximum, and its sums fit half floats.
const SCORE_LIMIT = 8.0;

// Each cell's key, then its value, as half floats.
var<workgroup> tokens: array<vec4u, THREADS * 4u>;

fn share(at: u32, words: vec4u) {
    let units = unpack_values(words) * (1.0 / real(VALUE_STEPS));
    tokens[at] = vec4(bits_of_four(units[0]), bits_of_four(units[1]));
    tokens[at + THREADS] = vec4(bits_of_four(units[2]), bits_of_four(units[3]));
}

fn shared_values(at: u32) -> Values {
    let a = tokens[at];
    let b = tokens[at + THREADS];
    return Values(four_halves(a.xy), four_halves(a.zw), four_halves(b.xy), four_halves(b.zw));
}

fn attend(query_words: vec4u, key_words: vec4u, value_words: vec4u, thread: u32) -> Slice {
    // The two windows' tokens alternate, so that both are read from one bank line.
    let window = (thread / WINDOW) & 1u;
    let own = 2u * (thread / GROUP_WIDTH * WINDOW + thread % WINDOW) + window;
    workgroupBarrier();
    share(own, key_words);
    share(own + 2u * THREADS, value_words);
    workgroupBarrier();

    // Scores are divided by the root of the head's width.
    let query = unpack_values(query_words) * (0.25 / real(VALUE_STEPS));
    var sums: Values;
    var total = 0.0;
    for (var other = window; other < THREADS; other += 2u) {
        let key = shared_values(other);
        let products = fma(query[3], key[3], fma(query[2], key[2], fma(query[1], key[1], query[0] * key[0])));
        let pairs = products.xy + products.zw;
        let weight = exp2(f32(clamp(pairs.x + pairs.y, -SCORE_LIMIT, SCORE_LIMIT)) - 1.0);
        total += weight;
        sums += shared_values(other + 2u * THREADS) * real(weight);
    }
    return slice_of(sums * real(f32(VALUE_STEPS) / total));
}
