// A speck is a small thing that the host's motion does not carry: a spark, a raindrop, a petal. Each bucket of the
// specks' grid keeps its strongest one.

const BUCKET_CELLS: u32 = 4;

// Positions and motions are in pixels of the picture.
struct Speck {
    // In the later frame.
    position: vec2f,
    // To the earlier frame.
    motion: vec2f,
    // The host's motion at `position`.
    ground_motion: vec2f,
    // To where the later frame shows the ground that the speck covered in the earlier one.
    slip: vec2f,
    // 0 in a bucket with no speck.
    strength: f32,
    // How alike it looks in the two frames, up to 1.
    likeness: f32,
}

struct SpeckGrid {
    size: vec2f,
    cell_px: vec2f,
    buckets: vec2i,
    // The index of the first of its keys, one for each cell.
    first_key: u32,
}

var<uniform> speck_grid: SpeckGrid;

// A key is a strength above the index of a bucket.
const BUCKET_BITS = 18u;

fn bucket_index(bucket: vec2i) -> i32 {
    return bucket.y * speck_grid.buckets.x + bucket.x;
}

fn speck_key_index(cell: vec2i) -> u32 {
    return speck_grid.first_key + u32(cell.y * i32(speck_grid.size.x) + cell.x);
}
