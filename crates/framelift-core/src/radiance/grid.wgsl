// The grid's cells: cubes whose sides are powers of two, larger with distance from the camera.
// Sizes are absolute, so a cell means the same wherever the camera goes and however the cache is tuned.

#include "radiance/work.wgsl"

struct Grid {
    camera: vec3f,
    min_cell_size: f32,
    cell_angle_rad: f32,
    max_radiance: f32,
    max_coordinate: f32,
    // Of the period before the current one.
    previous_weight: f32,
    // In each of the two tables.
    slots: u32,
    bucket_slots: u32,
    levels: u32,
    frame: u32,
}

struct SurfacePoint {
    position: vec3f,
    normal: u32,
}

// What a patch has learnt: light and, in w, samples, each summed over a period.
struct Light {
    current: vec4f,
    previous: vec4f,
}

struct Cell {
    // Picks the bucket, and is the key within it.
    hash: vec2u,
    centre: vec3f,
    size: f32,
}

var<uniform> grid: Grid;

const NO_SLOT = 0xffffffffu;
const FLOAT_EXPONENT = 0x7f800000u;

// Compares bits, since a driver may assume that no float is NaN.
fn is_within(values: vec3f, limit_bits: u32) -> bool {
    return all((bitcast<vec3u>(values) & vec3u(0x7fffffffu)) < vec3u(limit_bits));
}

fn is_usable(point: SurfacePoint) -> bool {
    return is_within(point.position, bitcast<u32>(grid.max_coordinate)) && (point.normal & 0xffffffu) != 0u;
}

fn normal_of(point: SurfacePoint) -> vec3f {
    return normalize(unpack4x8snorm(point.normal).xyz);
}

// Two unrelated hashes at once.
fn absorb(hash: vec2u, word: u32) -> vec2u {
    let mixed = (hash ^ vec2u(word)) * vec2u(0x7feb352du, 0x9e3779b1u);
    let again = (mixed ^ (mixed >> vec2u(15u))) * vec2u(0x846ca68bu, 0x2c1b3c6du);
    return again ^ (again >> vec2u(16u));
}

// Level 0 is the finest at that place.
fn cell_size(position: vec3f, level: u32) -> f32 {
    let wanted = max(distance(position, grid.camera) * grid.cell_angle_rad, grid.min_cell_size);
    return bitcast<f32>((bitcast<u32>(wanted) & FLOAT_EXPONENT) + (level << 23u));
}

fn cell_at(position: vec3f, size: f32) -> Cell {
    // Floors and walls stand at round numbers, where rounding would toss their points between two cells.
    const SHIFT = vec3f(0.383, 0.617, 0.447);
    let index = floor(position / size + SHIFT);
    let words = bitcast<vec3u>(vec3i(clamp(index, vec3f(-2e9), vec3f(2e9))));
    let hash = absorb(absorb(absorb(absorb(vec2u(1u, 2u), bitcast<u32>(size)), words.x), words.y), words.z);
    return Cell(hash, (index + 0.5 - SHIFT) * size, size);
}

// Where a point lies from the cell's centre, in cell sizes.
fn within_cell(cell: Cell, position: vec3f) -> vec3f {
    return (position - cell.centre) / cell.size;
}
