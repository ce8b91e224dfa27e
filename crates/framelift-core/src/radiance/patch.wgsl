// A patch is the part of a cell's surface that faces one way and lies behind the same dividers.

#include "radiance/table.wgsl"
#include "radiance/divider.wgsl"

var<storage> dividers: array<array<u32, FACINGS>>;

// Rounding a normal so scaled gives 26 directions of about equal reach.
const NORMAL_STEPS = 1.3;

fn patch_hash(position: vec3f, normal: vec3f, level: u32) -> vec2u {
    let cell = cell_at(position, cell_size(position, level));
    let slot = find(CELLS, cell.hash);
    var behind = 0u;
    if slot != NO_SLOT {
        let place = within_cell(cell, position);
        for (var facing = 0u; facing < FACINGS; facing++) {
            let divider = dividers[slot][facing];
            let hides = life_of(divider) > PROPOSED && height_over(divider, turned(place, facing)) < -PLANE_TOLERANCE;
            behind |= u32(hides) << facing;
        }
    }
    let direction = u32(dot(round(normal * NORMAL_STEPS) + 1.0, vec3f(1.0, 3.0, 9.0)));
    return absorb(cell.hash, behind | (direction << FACINGS));
}
