// Two hash tables in one array of keys: cells, which hold dividers, and then patches, which hold light.
// The including shader defines `key_at`. A key of 0 marks a free slot.

#include "radiance/grid.wgsl"

const CELLS = 0u;
const PATCHES = 1u;

fn key_of(hash: vec2u) -> u32 {
    return max(hash.y, 1u);
}

// The slot that is tried at `step`.
fn probe(hash: vec2u, step: u32) -> u32 {
    let home = hash.x % grid.slots;
    let last = grid.bucket_slots - 1u;
    return (home & ~last) | ((home + step) & last);
}

// Ageing leaves holes, so a free slot does not end the search.
fn find(table: u32, hash: vec2u) -> u32 {
    for (var step = 0u; step < grid.bucket_slots; step++) {
        let slot = probe(hash, step);
        if key_at(table * grid.slots + slot) == key_of(hash) {
            return slot;
        }
    }
    return NO_SLOT;
}
