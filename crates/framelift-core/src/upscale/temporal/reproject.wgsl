// Finds where a quad's pixels were a frame ago, and fetches their history.

// Vectors that differ by less are interpolated; otherwise the nearest surface's is taken, so that edges keep theirs.
const SAME_SURFACE_RENDER_PX = 0.25;
// Places the fetch that stands for Catmull-Rom's two inner taps, to within 0.002 pixels.
const INNER_TAPS_FIT = 0.92;

// Colours are codes.
struct Cubic {
    center: vec4f,
    // What the negative lobes of a Catmull-Rom filter add.
    lobes: vec4f,
    lobe_weight: f32,
}

struct PixelPast {
    cubic: Cubic,
    motion: vec2<real>,
    // The samples' residuals and luma, interpolated.
    residual: vec4<real>,
    alpha_residual: real,
    valid: bool,
    // How far the vectors around the pixel disagree, in render pixels.
    bend: real,
    // The nearest of the samples around the pixel, as the tile holds it.
    front: vec2u,
}

// The same for the quad. A vector holds the four pixels, so that half floats work in pairs; a matrix has one a channel.
struct Past {
    center: mat4x4<real>,
    lobes: mat4x4<real>,
    // Its last column is the samples' luma.
    residual: mat4x4<real>,
    alpha_residual: vec4<real>,
    lobe_weight: real,
    valid: vec4<real>,
    bend: vec4<real>,
    motion_x: vec4<real>,
    motion_y: vec4<real>,
    front: vec2u,
}

fn nearer(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, b.x > a.x);
}

// Five bilinear fetches make the cubic, but for its corners.
fn fetch_cubic(was_px: vec2f) -> Cubic {
    let base = floor(was_px - 0.5);
    let f = was_px - 0.5 - base;
    let outer = f * fma(f, vec2(0.5), vec2(-0.5));
    let after = outer * f;
    let before = outer - after;
    let texel = constants.history_texel;
    let first = (base - 0.5) * texel;
    let middle = fma(before - after, vec2(INNER_TAPS_FIT), was_px) * texel;
    let last = fma(texel, vec2(3.0), first);
    let lobe_weight = outer.x + outer.y;
    let center = fetch_history(middle);
    let lobes = -lobe_weight * center
        + before.x * fetch_history(vec2(first.x, middle.y)) + after.x * fetch_history(vec2(last.x, middle.y))
        + before.y * fetch_history(vec2(middle.x, first.y)) + after.y * fetch_history(vec2(middle.x, last.y));
    return Cubic(center, lobes, lobe_weight);
}

fn reproject_pixel(quad: Quad, pixel: i32) -> PixelPast {
    // The four samples around the pixel.
    let offset = to_pixel(quad, pixel);
    let step = select(-quad.steps, quad.steps, (pixel_side(pixel) > vec2(0.0)) & (offset > vec2(0.0)));
    let cell = quad.index + vec4(0, step.x, step.y, step.x + step.y);
    let far = abs(offset);
    let both = far.x * far.y;
    let weights = vec4<real>(vec4(1.0 - far.x - (far.y - both), far.x - both, far.y - both, both));
    let a = tile_surface(cell.x);
    let b = tile_surface(cell.y);
    let c = tile_surface(cell.z);
    let d = tile_surface(cell.w);

    var past: PixelPast;
    past.front = nearer(nearer(a, b), nearer(c, d));
    past.residual = fma(tile_residual(cell.w), weights.wwww, fma(tile_residual(cell.z), weights.zzzz,
        fma(tile_residual(cell.y), weights.yyyy, tile_residual(cell.x) * weights.xxxx)));
    if keeps_alpha() {
        let residuals = vec4(halves(tile_alphas[cell.x]).y, halves(tile_alphas[cell.y]).y, halves(tile_alphas[cell.z]).y, halves(tile_alphas[cell.w]).y);
        past.alpha_residual = dot(residuals, weights);
    }
    // Differences between vectors are exact in half floats, where their weighted sum would not be.
    let front = halves(past.front.y);
    let bend = fma(halves(d.y) - front, weights.ww, fma(halves(c.y) - front, weights.zz,
        fma(halves(b.y) - front, weights.yy, (halves(a.y) - front) * weights.xx)));
    past.bend = abs(bend.x) + abs(bend.y);
    let same_surface = past.bend < SAME_SURFACE_RENDER_PX;
    let motion_render_px = vec2f(front) + select(vec2(0.0), vec2f(bend), same_surface);
    let was_px = fma(motion_render_px, constants.display_per_render, pixel_position(quad, pixel));
    past.valid = has_history(was_px);
    past.motion = vec2<real>(motion_render_px);
    past.cubic = fetch_cubic(was_px);
    return past;
}

fn by_channel(a: vec4f, b: vec4f, c: vec4f, d: vec4f) -> mat4x4<real> {
    let channels = transpose(mat4x4(a, b, c, d));
    return mat4x4(vec4<real>(channels[0]), vec4<real>(channels[1]), vec4<real>(channels[2]), vec4<real>(channels[3]));
}

fn reproject(quad: Quad) -> Past {
    let a = reproject_pixel(quad, 0);
    let b = reproject_pixel(quad, 1);
    let c = reproject_pixel(quad, 2);
    let d = reproject_pixel(quad, 3);
    return Past(
        by_channel(a.cubic.center, b.cubic.center, c.cubic.center, d.cubic.center),
        by_channel(a.cubic.lobes, b.cubic.lobes, c.cubic.lobes, d.cubic.lobes),
        transpose(mat4x4(a.residual, b.residual, c.residual, d.residual)),
        vec4(a.alpha_residual, b.alpha_residual, c.alpha_residual, d.alpha_residual),
        real(a.cubic.lobe_weight + b.cubic.lobe_weight + c.cubic.lobe_weight + d.cubic.lobe_weight),
        vec4<real>(vec4(a.valid, b.valid, c.valid, d.valid)),
        vec4(a.bend, b.bend, c.bend, d.bend),
        vec4(a.motion.x, b.motion.x, c.motion.x, d.motion.x),
        vec4(a.motion.y, b.motion.y, c.motion.y, d.motion.y),
        nearer(nearer(a.front, b.front), nearer(c.front, d.front)),
    );
}
