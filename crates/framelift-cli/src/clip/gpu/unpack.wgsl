// Turns a frame's samples into RGB with premultiplied alpha. One thread per pixel.
// Nothing is clamped, so codes outside the legal range survive.

#include "clip/gpu/planes.wgsl"

var words: texture_2d<u32>;
var color: texture_storage_2d<rgba16float, write>;

fn code(index: u32) -> f32 {
    let word_index = index / samples_per_word();
    let word = textureLoad(words, vec2(word_index % planes.row_words, word_index / planes.row_words), 0).x;
    let bits = extractBits(word, index % samples_per_word() * planes.sample_bits, planes.sample_bits);
    return select(f32(bits), unpack2x16float(bits).x, planes.is_float != 0u);
}

fn chroma(place: vec2i) -> vec2f {
    let inside = vec2u(clamp(place, vec2(0), vec2i(planes.chroma_size) - 1));
    let index = inside.y * planes.chroma_size.x + inside.x;
    return vec2(code(plane_starts().y + index), code(plane_starts().z + index));
}

fn chroma_at(pixel: vec2u) -> vec2f {
    if planes.chroma_size.x == 0u {
        return planes.offset.yz;
    }
    if planes.filters_chroma == 0u {
        return chroma(vec2i(pixel >> planes.chroma_shift));
    }
    let siting = 0.5 * vec2f(planes.chroma_shift * (1u - planes.cosited));
    let position = (vec2f(pixel) - siting) / vec2f(planes.chroma_shift + 1u);
    let corner = vec2i(floor(position));
    let share = fract(position);
    let top = mix(chroma(corner), chroma(corner + vec2(1, 0)), share.x);
    let bottom = mix(chroma(corner + vec2(0, 1)), chroma(corner + 1), share.x);
    return mix(top, bottom, share.y);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= planes.size) {
        return;
    }
    let index = id.y * planes.size.x + id.x;
    var codes = vec4(code(index), chroma_at(id.xy), 0.0);
    if planes.has_alpha != 0u {
        codes.w = code(plane_starts().w + index);
    }
    let straight = planes.conversion * (codes - planes.offset);
    let alpha = settle_alpha(straight.a);
    textureStore(color, id.xy, vec4(straight.rgb * alpha, alpha));
}
