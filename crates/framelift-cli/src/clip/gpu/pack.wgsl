// Turns RGB with premultiplied alpha into a frame's samples. One thread per word.

#include "clip/gpu/planes.wgsl"

var color: texture_2d<f32>;
var words: texture_storage_2d<r32uint, write>;

// Under this, alpha rounds to nothing, and colour cannot be recovered.
const LEAST_ALPHA = 1e-5;

fn codes(pixel: vec2i) -> vec4f {
    let premultiplied = textureLoad(color, clamp(pixel, vec2(0), vec2i(planes.size) - 1), 0);
    let alpha = settle_alpha(premultiplied.a);
    let rgba = vec4(premultiplied.rgb / max(alpha, LEAST_ALPHA), alpha);
    return planes.conversion * rgba + planes.offset;
}

// The share in a chroma sample of the pixel `step` from its first, along each axis.
fn shares(step: vec2i) -> vec2f {
    let cosited = 0.5 - 0.25 * abs(vec2f(step));
    let centred = select(vec2(0.0), vec2(0.5), step >= vec2(0));
    let halved = select(centred, cosited, planes.cosited * planes.filters_chroma != vec2(0u));
    return select(vec2f(step == vec2(0)), halved, planes.chroma_shift != vec2(0u));
}

fn chroma(index: u32) -> vec2f {
    let first = vec2i(vec2(index % planes.chroma_size.x, index / planes.chroma_size.x) << planes.chroma_shift);
    var sum = vec2(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let step = vec2(tap % 3, tap / 3) - 1;
        let share = shares(step).x * shares(step).y;
        if share > 0.0 {
            sum += share * codes(first + step).yz;
        }
    }
    return sum;
}

fn code(index: u32) -> f32 {
    let starts = plane_starts();
    if index >= starts.y && index < starts.w {
        let is_second = index < starts.z;
        let both = chroma(index - select(starts.z, starts.y, is_second));
        return select(both.y, both.x, is_second);
    }
    let is_alpha = index >= starts.w;
    let place = index - select(0u, starts.w, is_alpha);
    let found = codes(vec2i(vec2(place % planes.size.x, place / planes.size.x)));
    return select(found.x, found.w, is_alpha);
}

@compute @workgroup_size(64, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let first = (id.y * planes.row_words + id.x) * samples_per_word();
    let end = plane_starts().w + planes.has_alpha * planes.size.x * planes.size.y;
    var word = 0u;
    for (var index = first; index < min(first + samples_per_word(), end); index++) {
        let value = clamp(code(index), 0.0, planes.largest_code);
        let bits = select(u32(value + 0.5), pack2x16float(vec2(value, 0.0)), planes.is_float != 0u);
        word |= bits << ((index - first) * planes.sample_bits);
    }
    if all(id.xy < textureDimensions(words)) {
        textureStore(words, id.xy, vec4(word));
    }
}
