// Means over a square window, for a workgroup of 16x16 cells. The threads fill `terms`, a value for each cell of the
// tile and of its border, then all call `pooled`. The shader declares `MAX_RADIUS` and `window_radius()`.

const TILE = 16u;
const THREADS = TILE * TILE;
const MAX_SIDE = TILE + 2u * MAX_RADIUS;

var<workgroup> terms: array<vec4f, MAX_SIDE * MAX_SIDE>;
var<workgroup> row_sums: array<vec4f, MAX_SIDE * TILE>;

fn term_side() -> u32 {
    return TILE + 2u * window_radius();
}

fn term_count() -> u32 {
    return term_side() * term_side();
}

// The centre of the cell that a term belongs to, kept within a grid of `size`.
fn term_centre(group: vec2u, index: u32, size: vec2f) -> vec2f {
    let side = f32(term_side());
    let row = floor((f32(index) + 0.5) / side);
    let cell = vec2f(group * TILE) + vec2(f32(index) - row * side, row) - f32(window_radius());
    return clamp(cell, vec2(0.0), size - 1.0) + 0.5;
}

// The term of a thread's own cell.
fn own_term(lane: u32) -> u32 {
    return (lane / TILE + window_radius()) * term_side() + lane % TILE + window_radius();
}

// The mean around a thread's own cell. `terms` may be written again afterwards.
fn pooled(lane: u32) -> vec4f {
    let width = 2u * window_radius() + 1u;
    workgroupBarrier();
    for (var index = lane; index < term_side() * TILE; index += THREADS) {
        let first = index / TILE * term_side() + index % TILE;
        var sum = terms[first] + terms[first + 1u] + terms[first + 2u];
        for (var step = 3u; step < width; step += 2u) {
            sum += terms[first + step] + terms[first + step + 1u];
        }
        row_sums[index] = sum;
    }
    workgroupBarrier();
    var sum = row_sums[lane] + row_sums[lane + TILE] + row_sums[lane + 2u * TILE];
    for (var step = 3u; step < width; step += 2u) {
        sum += row_sums[lane + step * TILE] + row_sums[lane + (step + 1u) * TILE];
    }
    return sum / f32(width * width);
}
