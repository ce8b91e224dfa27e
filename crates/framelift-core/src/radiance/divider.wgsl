// A divider is a flat surface that crosses a cell. A cell keeps one for each of the six ways that a surface can face.
// They stop leaks: the floor on either side of a wall shares a cell and a normal, but lies behind different dividers.
//
// One word holds, from the lowest bits: two 8-bit slopes, a 13-bit offset, and 3 bits of life.

const FACINGS = 6u;
const LIFE_SHIFT = 29u;
// One sample proposes a divider, and a second on the same plane confirms it, so curved things make none.
const PROPOSED = 1u;
// It then loses a life each period in which no sample lies on it.
const CONFIRMED = 5u;
// In cell sizes: twice what rounding the normal and the slopes can move a plane.
const PLANE_TOLERANCE = 0.02;
const OFFSET_STEPS = 2048.0;
const OFFSET_ZERO = 4096.0;

// 0 to 2 for +x, +y and +z, and 3 to 5 for their opposites.
fn facing_of(normal: vec3f) -> u32 {
    let size = abs(normal);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    return axis + select(0u, 3u, turned(normal, axis).x < 0.0);
}

// The same vector on axes whose first points the way of `facing`.
fn turned(vector: vec3f, facing: u32) -> vec3f {
    let axis = facing % 3u;
    return select(select(vector.zxy, vector.yzx, axis == 1u), vector, axis == 0u) * select(1.0, -1.0, facing >= 3u);
}

fn life_of(divider: u32) -> u32 {
    return divider >> LIFE_SHIFT;
}

fn with_life(divider: u32, life: u32) -> u32 {
    return (divider & ((1u << LIFE_SHIFT) - 1u)) | (life << LIFE_SHIFT);
}

fn slopes_of(divider: u32) -> vec3f {
    return vec3f(1.0, unpack4x8snorm(divider).xy);
}

// `place` and `normal` are turned.
fn divider_through(place: vec3f, normal: vec3f) -> u32 {
    let slopes = pack4x8snorm(vec4f(normal.yz / normal.x, 0.0, 0.0));
    let offset = clamp(round(dot(slopes_of(slopes), place) * OFFSET_STEPS) + OFFSET_ZERO, 0.0, 2.0 * OFFSET_ZERO - 1.0);
    return with_life(slopes | (u32(offset) << 16u), PROPOSED);
}

// Negative behind it. `place` is turned.
fn height_over(divider: u32, place: vec3f) -> f32 {
    return dot(slopes_of(divider), place) - (f32(with_life(divider, 0u) >> 16u) - OFFSET_ZERO) / OFFSET_STEPS;
}
