// Estimates a quad's pixels from this frame's 3x3 samples alone.

// The narrowest bell still reaches the nearest sample, whose squared distance is at most a half.
const NARROWEST = 1.6;

// Rows of three samples. Each weight is a vector of the four pixels.
struct Weights {
    above: mat3x4<real>,
    beside: mat3x4<real>,
    below: mat3x4<real>,
}

fn bell(x: vec4<real>, along: vec4<real>, skew: vec4<real>, height: vec4<real>) -> vec4<real> {
    let root = saturate(fma(x, along + skew, height));
    let squared = root * root;
    return squared * squared;
}

fn bell_row(x: mat3x4<real>, y: vec4<real>, shape: vec3<real>) -> mat3x4<real> {
    let skew = shape.y * y;
    let height = fma(shape.z * y, y, vec4(1.0));
    return mat3x4(
        bell(x[0], shape.x * x[0], skew, height),
        bell(x[1], shape.x * x[1], skew, height),
        bell(x[2], shape.x * x[2], skew, height),
    );
}

fn from_pixels(offsets: vec4<real>) -> mat3x4<real> {
    return mat3x4(-1.0 - offsets, -offsets, 1.0 - offsets);
}

fn lagrange(x: mat3x4<real>) -> mat3x4<real> {
    return mat3x4(0.5 * x[1] * x[2], -x[0] * x[2], 0.5 * x[1] * x[0]);
}

fn mix_row(bells: mat3x4<real>, share: vec4<real>, columns: mat3x4<real>, row: vec4<real>) -> mat3x4<real> {
    return mat3x4(
        fma(bells[0], share, columns[0] * row),
        fma(bells[1], share, columns[1] * row),
        fma(bells[2], share, columns[2] * row),
    );
}

fn row_sum(row: mat3x4<real>) -> vec4<real> {
    return row[0] + row[1] + row[2];
}

// From a bell that `stretch` draws out along `edge`, by `crisp` to a quadratic through the samples, and past it.
fn spatial_weights(quad: Quad, edge: vec3<real>, narrow: real, stretch: real, crisp: real) -> Weights {
    let first = vec2<real>(to_pixel(quad, 0));
    let last = vec2<real>(to_pixel(quad, 3));
    let x = from_pixels(vec4(first.x, last.x, first.x, last.x));
    let y = from_pixels(vec4(first.yy, last.yy));
    let shape = -NARROWEST * narrow * mix(vec3(1.0, 0.0, 1.0), edge * vec3(1.0, 2.0, 1.0), stretch);
    let above = bell_row(x, y[0], shape);
    let beside = bell_row(x, y[1], shape);
    let below = bell_row(x, y[2], shape);
    let share = (1.0 - crisp) / (row_sum(above) + row_sum(beside) + row_sum(below));
    let columns = lagrange(x);
    let rows = lagrange(y);
    return Weights(
        mix_row(above, share, columns, crisp * rows[0]),
        mix_row(beside, share, columns, crisp * rows[1]),
        mix_row(below, share, columns, crisp * rows[2]),
    );
}

fn estimate(samples: Channel, weights: Weights) -> vec4f {
    let above = samples.rows[0];
    let beside = samples.rows[1];
    let below = samples.rows[2];
    let low = samples.low;
    // As shares of their range, and from the centre's, samples fit half floats at any brightness.
    let range = fma(samples.high, 1.0000001, 1e-20) - low;
    let scale = 1.0 / range;
    let center = beside.y * scale;
    let early = vec4<real>(fma(vec4(above, beside.x), vec4(scale), vec4(-center)));
    let late = vec4<real>(fma(vec4(beside.z, below), vec4(scale), vec4(-center)));
    var sum = weights.above[0] * early.x;
    sum = fma(weights.above[1], early.yyyy, sum);
    sum = fma(weights.above[2], early.zzzz, sum);
    sum = fma(weights.beside[0], early.wwww, sum);
    sum = fma(weights.beside[2], late.xxxx, sum);
    sum = fma(weights.below[0], late.yyyy, sum);
    sum = fma(weights.below[1], late.zzzz, sum);
    sum = fma(weights.below[2], late.wwww, sum);
    let share = saturate(vec4f(sum) + (beside.y - low) * scale);
    return fma(share, vec4(range), vec4(low));
}
