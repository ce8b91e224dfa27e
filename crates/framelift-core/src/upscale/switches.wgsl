// The options that are fixed with the pipeline. As branches taken at run time, they cost a sixth of the temporal pass.

override switches: u32;

fn srgb_encoded() -> bool {
    return (switches & 1u) != 0u;
}

fn keeps_alpha() -> bool {
    return (switches & 2u) != 0u;
}

// Render-size images are packed at half width.
fn checkerboard() -> bool {
    return (switches & 4u) != 0u;
}

fn debug_views() -> bool {
    return (switches & 8u) != 0u;
}
