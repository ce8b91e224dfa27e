// Finds where a pixel was a frame ago, and fetches its history.

// Vectors that differ by less are interpolated; otherwise the nearest surface's is taken, so that edges keep theirs.
const SAME_SURFACE_RENDER_PX = 0.25;

// Colours are codes.
struct Past {
    center: vec3<real>,
    // What the negative lobes of a Catmull-Rom filter add.
    lobes: vec3<real>,
    // The samples' residuals and luma, interpolated.
    residual: vec4<real>,
    lobe_weight: real,
    alpha: real,
    valid: bool,
    // The nearest of the samples around the pixel, as the tile holds it.
    front: vec2u,
}

fn nearer(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, b.x > a.x);
}

fn reproject(quad: Quad, pixel: i32) -> Past {
    // The four samples around the pixel.
    let offset = to_pixel(quad, pixel);
    let step = select(-quad.steps, quad.steps, (pixel_side(pixel) > vec2(0.0)) & (offset > vec2(0.0)));
    let cell = quad.index + vec4(0, step.x, step.y, step.x + step.y);
    let far = vec2<real>(abs(offset));
    let columns = vec2(1.0 - far.x, far.x);
    let weights = vec4(columns - columns * far.y, columns * far.y);
    let a = tile_surfaces[cell.x];
    let b = tile_surfaces[cell.y];
    let c = tile_surfaces[cell.z];
    let d = tile_surfaces[cell.w];

    var past: Past;
    past.front = nearer(nearer(a, b), nearer(c, d));
    past.residual = mat4x4(tile_residual(cell.x), tile_residual(cell.y), tile_residual(cell.z), tile_residual(cell.w)) * weights;
    // Differences between vectors are exact in half floats, where their weighted sum would not be.
    let front = halves(past.front.y);
    let bend = mat4x2(halves(a.y) - front, halves(b.y) - front, halves(c.y) - front, halves(d.y) - front) * weights;
    let same_surface = abs(bend.x) + abs(bend.y) < SAME_SURFACE_RENDER_PX;
    let motion_render_px = vec2f(front) + vec2f(select(vec2(0.0), bend, same_surface));
    let was_px = pixel_position(quad, pixel) + motion_render_px * constants.display_per_render;
    past.valid = has_history(was_px);

    // Five bilinear fetches make the cubic, but for its corners.
    let base = floor(was_px - 0.5);
    let f = was_px - 0.5 - base;
    let outer = -0.5 * f * (1.0 - f);
    let after = outer * f;
    let before = outer - after;
    let texel = constants.history_texel;
    let first = (base - 0.5) * texel;
    let middle = first + (1.0 + (f * f * (3.0 - 2.0 * f) - before) / (1.0 - outer)) * texel;
    let last = first + 3.0 * texel;
    let center = fetch_history(middle);
    let lobes = before.x * fetch_history(vec2(first.x, middle.y)) + after.x * fetch_history(vec2(last.x, middle.y))
        + before.y * fetch_history(vec2(middle.x, first.y)) + after.y * fetch_history(vec2(middle.x, last.y))
        - (outer.x + outer.y) * center;
    past.center = vec3<real>(center.rgb);
    past.lobes = vec3<real>(lobes.rgb);
    past.lobe_weight = real(outer.x + outer.y);
    past.alpha = real(center.a + lobes.a);
    return past;
}
