// Packs a one-channel result into words, for a device that cannot store its format. One thread per word.

struct Constants {
    size: vec2u,
    row_words: u32,
    // Half floats, or else bytes.
    halves: u32,
}

var<uniform> constants: Constants;
var staged: texture_2d<f32>;
var<storage, read_write> packed: array<u32>;

fn value_at(x: u32, y: u32) -> f32 {
    return textureLoad(staged, vec2(min(x, constants.size.x - 1u), y), 0).r;
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= constants.row_words || id.y >= constants.size.y {
        return;
    }
    let x = id.x * select(4u, 2u, constants.halves != 0u);
    let values = vec4(value_at(x, id.y), value_at(x + 1u, id.y), value_at(x + 2u, id.y), value_at(x + 3u, id.y));
    let word = select(pack4x8unorm(values), pack2x16float(values.xy), constants.halves != 0u);
    packed[id.y * constants.row_words + id.x] = word;
}
