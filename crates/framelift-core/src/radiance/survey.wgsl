// Learns the dividers from where training samples lie. One thread per sample and level.

#include "radiance/insert.wgsl"
#include "radiance/divider.wgsl"

var<storage> work: Work;
var<storage> points: array<SurfacePoint>;
var<storage, read_write> dividers: array<array<atomic<u32>, FACINGS>>;

// One and a half steps of a slope.
const SLOPE_TOLERANCE = 0.012;

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= work.samples || !is_usable(points[id.x]) {
        return;
    }
    let point = points[id.x];
    let normal = normal_of(point);
    let size = cell_size(point.position, id.y);

    // A wall may reach into a cell by only a sliver, so each sample slides up to half a cell along its plane.
    let slide = unpack4x8unorm(absorb(absorb(vec2u(id.x), grid.frame), id.y).x).xyz - 0.5;
    let position = point.position + size * (slide - normal * dot(slide, normal));
    let cell = cell_at(position, size);
    let slot = find_or_insert(CELLS, cell.hash);
    if slot == NO_SLOT {
        return;
    }

    let facing = facing_of(normal);
    let place = turned(within_cell(cell, position), facing);
    let own = divider_through(place, turned(normal, facing));
    let known = atomicLoad(&dividers[slot][facing]);
    let is_parallel = all(abs(slopes_of(known) - slopes_of(own)) < vec3f(SLOPE_TOLERANCE));
    if life_of(known) >= PROPOSED && is_parallel && abs(height_over(known, place)) < 0.5 * PLANE_TOLERANCE {
        if life_of(known) < CONFIRMED {
            atomicMax(&dividers[slot][facing], with_life(known, CONFIRMED));
        }
    } else if life_of(known) <= PROPOSED {
        // Fails if another thread has just confirmed it.
        _ = atomicCompareExchangeWeak(&dividers[slot][facing], known, own);
    }
}
