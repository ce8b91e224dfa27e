// Two half floats in a word.

fn halves(bits: u32) -> vec2<real> {
#if f16
    return bitcast<vec2<f16>>(bits);
#else
    return unpack2x16float(bits);
#endif
}

fn bits_of_halves(pair: vec2<real>) -> u32 {
#if f16
    return bitcast<u32>(pair);
#else
    return pack2x16float(pair);
#endif
}
