// Where motion is known no finer than 2x2 pixels, they share most of their work.

override switches: u32;

// The pixels across a block.
fn block_side() -> i32 {
    return 1 + i32(switches & 1u);
}
