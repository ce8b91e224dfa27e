// Where two layers pass each other, a pixel's vector follows only one. This fetches history along the other's too.

struct OtherLayer {
    // As codes, a channel in each column; and whether each pixel has such a layer.
    codes: mat4x4<real>,
    present: vec4<real>,
    cues: array<vec4<real>, 4>,
}

fn vector_at(index: i32) -> vec2<real> {
    return halves(tile_surface(index).y);
}

// The nearest and the farthest of three samples in a row.
fn row_extremes(quad: Quad, index: i32) -> vec4u {
    let a = tile_surface(index - quad.steps.x);
    let b = tile_surface(index);
    let c = tile_surface(index + quad.steps.x);
    return vec4(nearer(nearer(a, b), c), farther(farther(a, b), c));
}

fn farther(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, b.x < a.x);
}

fn moves_as_near(index: i32, near: vec2<real>, far: vec2<real>) -> real {
    let lead = abs(vector_at(index) - far) - abs(vector_at(index) - near);
    return real(lead.x + lead.y > 0.0);
}

// For each pixel, the share of a row of samples that moves as the nearest does.
fn row_share(quad: Quad, index: i32, x: vec4<real>, near: vec2<real>, far: vec2<real>) -> vec4<real> {
    return saturate(-x) * moves_as_near(index - quad.steps.x, near, far) + saturate(1.0 - abs(x)) * moves_as_near(index, near, far)
        + saturate(x) * moves_as_near(index + quad.steps.x, near, far);
}

fn near_share(quad: Quad, near: vec2<real>, far: vec2<real>) -> vec4<real> {
    let first = vec2<real>(to_pixel(quad, 0));
    let last = vec2<real>(to_pixel(quad, 3));
    let x = vec4(first.x, last.x, first.x, last.x);
    let y = vec4(first.yy, last.yy);
    return saturate(-y) * row_share(quad, quad.index - quad.steps.y, x, near, far) + saturate(1.0 - abs(y)) * row_share(quad, quad.index, x, near, far)
        + saturate(y) * row_share(quad, quad.index + quad.steps.y, x, near, far);
}

fn gaps_to(vector: vec2<real>, past: Past) -> vec4<real> {
    return min(abs(past.motion_x - vector.x) + abs(past.motion_y - vector.y), vec4(MOST_BEND));
}

fn other_position(quad: Quad, pixel: i32, is_near: vec4<bool>, near: vec2<real>, far: vec2<real>) -> vec2f {
    return fma(vec2f(select(far, near, is_near[pixel])), constants.display_per_render, pixel_position(quad, pixel));
}

fn fetch_whole(was_px: vec2f) -> vec4f {
    let cubic = fetch_cubic(was_px);
    return cubic.center + cubic.lobes;
}

fn find_other_layer(quad: Quad, past: Past, contrast: real) -> OtherLayer {
    let above = row_extremes(quad, quad.index - quad.steps.y);
    let beside = row_extremes(quad, quad.index);
    let below = row_extremes(quad, quad.index + quad.steps.y);
    let near = halves(nearer(nearer(above.xy, beside.xy), below.xy).y);
    let far = halves(farther(farther(above.zw, beside.zw), below.zw).y);
    let gap = max(gaps_to(near, past), gaps_to(far, past));
    let differs = gap > vec4(SAME_SURFACE_RENDER_PX);
    var other: OtherLayer;
    if !any(differs) {
        return other;
    }

    let is_near = gaps_to(near, past) > gaps_to(far, past);
    let a = other_position(quad, 0, is_near, near, far);
    let b = other_position(quad, 1, is_near, near, far);
    let c = other_position(quad, 2, is_near, near, far);
    let d = other_position(quad, 3, is_near, near, far);
    other.present = vec4<real>(differs & vec4(has_history(a), has_history(b), has_history(c), has_history(d)));
    other.codes = by_channel(fetch_whole(a), fetch_whole(b), fetch_whole(c), fetch_whole(d));
    let rivalry = other.codes - past.center - past.lobes;
    let share = near_share(quad, near, far);
    let scale = other.present / contrast;
    other.cues = array(
        (luma(other.codes[0], other.codes[1], other.codes[2]) - past.residual[3]) * scale,
        (abs(rivalry[0]) + abs(rivalry[1]) + abs(rivalry[2])) * (1.0 / 3.0) * scale,
        softsign4(gap) * select(vec4<real>(-2.0), vec4<real>(2.0), is_near) * other.present,
        2.0 * select(1.0 - share, share, is_near) * other.present,
    );
    return other;
}

fn scale_pixels(channels: mat4x4<real>, by: vec4<real>) -> mat4x4<real> {
    return mat4x4(channels[0] * by, channels[1] * by, channels[2] * by, channels[3] * by);
}

fn take_other_layer(past: ptr<function, Past>, other: OtherLayer, share: vec4<real>) {
    past.center += scale_pixels(other.codes - past.center, share);
    past.lobes = scale_pixels(past.lobes, 1.0 - share);
}
