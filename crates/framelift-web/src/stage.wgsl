// Ray-traces striped balls that circle over a tiled floor, under a swaying camera. One thread per pixel.
// The harbour scene is too large for a browser's software WebGPU to compile.

struct Shot {
    jitter_px: vec2f,
    time_s: f32,
    previous_time_s: f32,
    samples_per_side: vec4f,
}

@group(0) @binding(0) var<uniform> shot: Shot;
@group(0) @binding(1) var color: texture_storage_2d<rgba16float, write>;
@group(0) @binding(2) var depth: texture_storage_2d<r32float, write>;
@group(0) @binding(3) var motion: texture_storage_2d<rg32float, write>;

const NEAR = 0.1;
const SKY_DISTANCE = 1e4;
const BALLS = 5;
const BALL_RADIUS = 0.6;
const SUN = vec3f(0.48, 0.8, 0.36);
const FLIP_Y = vec2f(1.0, -1.0);

struct Hit {
    // Along the view axis.
    distance: f32,
    light: vec3f,
    previous_position: vec3f,
}

fn eye(time_s: f32) -> vec3f {
    return vec3f(1.5 * sin(0.7 * time_s), 1.6, 6.5);
}

fn ball(index: i32, time_s: f32) -> vec3f {
    let angle = 0.9 * time_s + 6.2832 * f32(index) / BALLS;
    return vec3f(2.2 * cos(angle), BALL_RADIUS + 0.8 * (1.0 + sin(2.0 * angle)), 2.2 * sin(angle));
}

fn trace(slope: vec2f) -> Hit {
    let origin = eye(shot.time_s);
    let direction = vec3f(slope, -1.0);
    let sky = mix(vec3f(1.4, 1.5, 1.7), vec3f(0.2, 0.5, 1.5), saturate(2.0 * slope.y));
    let distance = origin.y / max(-slope.y, origin.y / SKY_DISTANCE);
    let ground = origin + direction * distance;
    let seam = abs(fract(ground.xz) - 0.5);
    let tile = select(vec3f(0.5, 0.45, 0.35), vec3f(0.12, 0.2, 0.2), fract(0.5 * (floor(ground.x) + floor(ground.z))) > 0.25);
    let paint = select(tile, vec3f(2.0), max(seam.x, seam.y) > 0.485);
    var hit = Hit(distance, mix(sky, paint, exp(-0.002 * distance * distance)), ground);

    for (var index = 0; index < BALLS; index++) {
        let to_ball = ball(index, shot.time_s) - origin;
        let nearest = dot(to_ball, direction) / dot(direction, direction);
        let miss = to_ball - direction * nearest;
        let inside = BALL_RADIUS * BALL_RADIUS - dot(miss, miss);
        let entry = nearest - sqrt(max(inside, 0.0)) / length(direction);
        if inside > 0.0 && entry < hit.distance {
            let normal = (direction * entry - to_ball) / BALL_RADIUS;
            let hue = 0.55 + 0.5 * cos(1.3 * f32(index) + vec3f(0.0, 2.1, 4.2));
            let stripe = select(hue, vec3f(1.0), fract(4.0 * (normal.x + normal.y)) < 0.25);
            let light = stripe * (0.15 + 1.6 * max(dot(normal, SUN), 0.0));
            hit = Hit(entry, light, ball(index, shot.previous_time_s) + normal * BALL_RADIUS);
        }
    }
    return hit;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2f(textureDimensions(color));
    if any(vec2f(id.xy) >= size) {
        return;
    }
    // Jitter shifts the picture, so a pixel sees the scene that much to the other side.
    let from_middle_px = vec2f(id.xy) + 0.5 - shot.jitter_px - 0.5 * size;
    let side = shot.samples_per_side.x;
    var displayed = vec3f(0.0);
    var hit: Hit;
    for (var index = 0.0; index < side * side; index += 1.0) {
        let offset_px = (vec2f(index % side, floor(index / side)) + 0.5) / side - 0.5;
        hit = trace((from_middle_px + offset_px) * FLIP_Y / size.y);
        // Samples are averaged as the display shows them.
        displayed += hit.light / (1.0 + hit.light) / (side * side);
    }
    let seen = hit.previous_position - eye(shot.previous_time_s);
    textureStore(color, id.xy, vec4f(displayed / (1.0 - displayed), 1.0));
    textureStore(depth, id.xy, vec4f(NEAR / hit.distance));
    textureStore(motion, id.xy, vec4f(seen.xy / -seen.z * FLIP_Y * size.y - from_middle_px, 0.0, 0.0));
}
