// Half floats, two in a word.

fn halves(bits: u32) -> vec2<real> {
#if f16
    return bitcast<vec2<f16>>(bits);
#else
    return unpack2x16float(bits);
#endif
}

fn four_halves(words: vec2u) -> vec4<real> {
    return vec4(halves(words.x), halves(words.y));
}

fn bits_of_four(four: vec4<real>) -> vec2u {
    return vec2(bits_of_halves(four.xy), bits_of_halves(four.zw));
}

fn bits_of_halves(pair: vec2<real>) -> u32 {
#if f16
    return bitcast<u32>(pair);
#else
    return pack2x16float(pair);
#endif
}
