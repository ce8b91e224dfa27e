// Marks a disc of cells around each speck's place at the generated time. One thread per row of each bucket's disc.

#include "generate/specks/speck.wgsl"

struct Constants {
    time: f32,
}

var<uniform> constants: Constants;
var<storage, read> specks: array<Speck>;
var<storage, read_write> keys: array<atomic<u32>>;

const DISC_ROWS: u32 = 9;
// In cells. Where discs overlap, the nearer speck wins unless it is much weaker.
const FALLOFF_SIGMA = 1.75;
const LEAST_STRENGTH = 0.002;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let bucket = vec2i(vec2(id.x, id.y / DISC_ROWS));
    if any(bucket >= speck_grid.buckets) {
        return;
    }
    let index = bucket_index(bucket);
    let speck = specks[index];
    if speck.strength < LEAST_STRENGTH {
        return;
    }
    let centre = (speck.position + (1.0 - constants.time) * speck.motion) / speck_grid.cell_px;
    for (var column = 0u; column < DISC_ROWS; column++) {
        let cell = floor(centre) + vec2f(vec2(column, id.y % DISC_ROWS)) - f32(DISC_ROWS / 2u);
        let step = cell + 0.5 - centre;
        if all(cell >= vec2(0.0)) && all(cell < speck_grid.size) {
            let strength = speck.strength * exp(-0.5 * dot(step, step) / (FALLOFF_SIGMA * FALLOFF_SIGMA));
            atomicMax(&keys[speck_key_index(vec2i(cell))], ((bitcast<u32>(strength) >> BUCKET_BITS) << BUCKET_BITS) | u32(index));
        }
    }
}
