// The room's shapes, in metres. They are written out, not looped over, so that a processor folds their numbers.

const PLASTER = 0u;
const TABLE = 1u;
const CRATE = 2u;
const POST = 3u;
const SHELL = 4u;
const BRASS_BALL = 5u;
const CLAY_BALL = 6u;
const MOVING_BALL = 7u;
const LAMP = 8u;

const SHELL_CENTRE = vec3f(0.0, 1.5, 0.0);
const SHELL_HALF = vec3f(4.0, 1.5, 4.0);
const LAMP_RADIUS = 0.12;
const FAR = 1e4;
// Keeps a ray from hitting the surface that it leaves.
const LIFT = 1e-3;

struct Ray {
    origin: vec3f,
    direction: vec3f,
}

struct Hit {
    distance: f32,
    kind: u32,
    centre: vec3f,
    half: vec3f,
}

fn nearer(hit: Hit, distance: f32, kind: u32, centre: vec3f, half: vec3f) -> Hit {
    let wins = distance > 0.0 && distance < hit.distance;
    return Hit(
        select(hit.distance, distance, wins),
        select(hit.kind, kind, wins),
        select(hit.centre, centre, wins),
        select(hit.half, half, wins),
    );
}

fn with_box(hit: Hit, origin: vec3f, inverse: vec3f, kind: u32, centre: vec3f, half: vec3f) -> Hit {
    let middle = (centre - origin) * inverse;
    let entries = middle - half * abs(inverse);
    let exits = middle + half * abs(inverse);
    let entry = max(entries.x, max(entries.y, entries.z));
    return nearer(hit, select(-1.0, entry, entry < min(exits.x, min(exits.y, exits.z))), kind, centre, half);
}

fn with_ball(hit: Hit, ray: Ray, kind: u32, ball: vec4f) -> Hit {
    let offset = ball.xyz - ray.origin;
    let along = dot(offset, ray.direction);
    let inside = ball.w * ball.w - dot(offset, offset) + along * along;
    return nearer(hit, select(-1.0, along - sqrt(max(inside, 0.0)), inside > 0.0), kind, ball.xyz, ball.www);
}

// All but the lamp, which casts no shadow.
fn nearest_solid(ray: Ray) -> Hit {
    let origin = ray.origin;
    let inverse = 1.0 / select(ray.direction, vec3f(1e-8), abs(ray.direction) < vec3f(1e-8));
    let exits = (SHELL_CENTRE - origin) * inverse + SHELL_HALF * abs(inverse);
    var hit = Hit(min(exits.x, min(exits.y, exits.z)), SHELL, SHELL_CENTRE, SHELL_HALF);
    // The partition: 4 cm thick, and off any round number, so that a grid's cells straddle it.
    hit = with_box(hit, origin, inverse, PLASTER, vec3f(-1.87, 1.5, -2.0), vec3f(0.02, 1.6, 2.3));
    hit = with_box(hit, origin, inverse, TABLE, vec3f(2.2, 0.76, -1.6), vec3f(0.8, 0.03, 0.55));
    hit = with_box(hit, origin, inverse, POST, vec3f(2.2, 0.37, -1.6), vec3f(0.07, 0.38, 0.07));
    hit = with_box(hit, origin, inverse, CRATE, vec3f(-0.9, 0.39, -2.3), vec3f(0.4));
    hit = with_box(hit, origin, inverse, POST, vec3f(1.5, 0.8, 0.3), vec3f(0.025, 0.81, 0.025));
    hit = with_ball(hit, ray, BRASS_BALL, vec4f(2.1, 1.09, -1.6, 0.3));
    hit = with_ball(hit, ray, CLAY_BALL, vec4f(-1.2, 0.35, -0.3, 0.35));
    return with_ball(hit, ray, MOVING_BALL, room.ball);
}

fn nearest(ray: Ray) -> Hit {
    return with_ball(nearest_solid(ray), ray, LAMP, vec4f(room.lamp.xyz, LAMP_RADIUS));
}

fn normal_at(hit: Hit, position: vec3f) -> vec3f {
    let offset = position - hit.centre;
    let outside = abs(offset) - hit.half;
    let on_x = outside.x >= max(outside.y, outside.z);
    let on_y = !on_x && outside.y >= outside.z;
    let face = select(vec3f(0.0), sign(offset), vec3(on_x, on_y, !on_x && !on_y));
    return select(select(face, -face, hit.kind == SHELL), normalize(offset), hit.kind > SHELL);
}

// Whether a point of the shell lies on one of the window's panes, which let the sun in.
fn is_pane(position: vec3f) -> bool {
    let place = position.zy - vec2f(-0.6, 1.7);
    let between_bars = all(abs(fract(place / 0.6) - 0.5) < vec2f(0.45));
    return position.x > SHELL_HALF.x - LIFT && all(abs(place) < vec2f(1.2, 0.6)) && between_bars;
}
