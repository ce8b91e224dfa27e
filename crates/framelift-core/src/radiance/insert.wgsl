// The tables, for a pass that adds to them.

#include "radiance/table.wgsl"

var<storage, read_write> keys: array<atomic<u32>>;

fn key_at(index: u32) -> u32 {
    return atomicLoad(&keys[index]);
}

// `NO_SLOT` if the bucket is full; its slots come free as their contents age.
fn find_or_insert(table: u32, hash: vec2u) -> u32 {
    var found = find(table, hash);
    var step = 0u;
    while found == NO_SLOT && step < grid.bucket_slots {
        let slot = probe(hash, step);
        let swap = atomicCompareExchangeWeak(&keys[table * grid.slots + slot], 0u, key_of(hash));
        found = select(NO_SLOT, slot, swap.exchanged || swap.old_value == key_of(hash));
        // A weak exchange may fail on a free slot, which is then tried again.
        step += u32(swap.old_value != 0u);
    }
    return found;
}
