// Estimates a mean over a picture with one workgroup.

const THREADS = 256u;

var<workgroup> partial_sums: array<f32, THREADS>;
var<workgroup> row_sums: array<f32, 16>;

// A point from 0 to 1 on each axis, of the R2 sequence, which no stripes or grid line up with.
fn scattered(index: u32) -> vec2f {
    return vec2f((index * vec2(3242174889u, 2447445414u)) >> vec2(8u)) / 16777216.0;
}

// Every thread gets the mean of all threads' values.
fn group_mean(thread: u32, value: f32) -> f32 {
    partial_sums[thread] = value;
    workgroupBarrier();
    if thread < 16u {
        var sum = 0.0;
        for (var i = 0u; i < 16u; i++) {
            sum += partial_sums[16u * i + thread];
        }
        row_sums[thread] = sum;
    }
    workgroupBarrier();
    var sum = 0.0;
    for (var i = 0u; i < 16u; i++) {
        sum += row_sums[i];
    }
    return sum / f32(THREADS);
}
