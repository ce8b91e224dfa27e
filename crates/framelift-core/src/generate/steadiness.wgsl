// Whether an acceleration may bend a path. Smooth motion changes its acceleration slowly; a mouse changes it at once,
// and then the straight path is the true one. `camera_path.rs` applies the same rule to the camera.

// The doubt after an acceleration has reversed.
const MOST_DOUBT = 2.0;
// The doubt in an acceleration that has none before it to compare with.
const FIRST_DOUBT = 0.9;
const DOUBT_DECAY = 0.7;
// Accelerations below this, in pixels over a pair, are steady however they change.
const NEGLIGIBLE_ACCELERATION = 0.25;

// The acceleration over a pair of `motion`. `stretch` is the pair's duration over that of the pair before.
fn acceleration_of(motion: vec2f, last_motion: vec2f, stretch: f32) -> vec2f {
    return (last_motion * stretch - motion) * 2.0 * stretch / (1.0 + stretch);
}

fn next_doubt(acceleration: vec2f, last_acceleration: vec2f, last_doubt: f32, stretch: f32) -> f32 {
    let expected = last_acceleration * stretch * stretch;
    let scale = max(length(acceleration), length(expected)) + NEGLIGIBLE_ACCELERATION;
    return max(distance(acceleration, expected) / scale, DOUBT_DECAY * last_doubt);
}

fn trust(doubt: f32) -> f32 {
    return saturate((0.9 - doubt) / 0.4);
}
