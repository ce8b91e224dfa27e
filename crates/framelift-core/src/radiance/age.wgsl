// Begins a period: forgets the one before the last, and frees what is left empty. One thread per slot.
// Unlike a running average, this forgets a light wholly in a fixed time, however bright it was.

#include "radiance/table.wgsl"
#include "radiance/divider.wgsl"

var<storage, read_write> keys: array<u32>;
var<storage, read_write> dividers: array<array<u32, FACINGS>>;
var<storage, read_write> light: array<Light>;

fn key_at(index: u32) -> u32 {
    return keys[index];
}

fn age_cell(slot: u32) {
    var lives = 0u;
    for (var facing = 0u; facing < FACINGS; facing++) {
        let divider = dividers[slot][facing];
        let life = max(life_of(divider), 1u) - 1u;
        dividers[slot][facing] = with_life(divider, life);
        lives += life;
    }
    if lives == 0u {
        keys[CELLS * grid.slots + slot] = 0u;
    }
}

fn age_patch(slot: u32) {
    let last = light[slot].current;
    light[slot] = Light(vec4f(0.0), last);
    if last.w == 0.0 {
        keys[PATCHES * grid.slots + slot] = 0u;
    }
}

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= grid.slots {
        return;
    }
    if key_at(CELLS * grid.slots + id.x) != 0u {
        age_cell(id.x);
    }
    if key_at(PATCHES * grid.slots + id.x) != 0u {
        age_patch(id.x);
    }
}
