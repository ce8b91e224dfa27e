// Sums the clues to UI over each cell of the mask. One thread per sample, and 8x8 samples a cell.

#include "hud/examine.wgsl"

var evidence: texture_storage_2d<rgba16float, write>;

const CELL = 8u;

var<workgroup> samples: array<vec4f, 2u * CELL * CELL>;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let cells = textureDimensions(evidence);
    let clues = examine((vec2f(id.xy) + 0.5) / vec2f(cells * CELL) * frames.size);
    samples[lane] = vec4(clues.held, clues.ink, 0.0);
    workgroupBarrier();
    if all(id.xy % CELL == vec2(0u)) && all(id.xy / CELL < cells) {
        var sum = vec4(0.0);
        for (var index = 0u; index < CELL * CELL; index++) {
            sum += samples[lane + index / CELL * 2u * CELL + index % CELL];
        }
        textureStore(evidence, id.xy / CELL, sum / f32(CELL * CELL));
    }
}
