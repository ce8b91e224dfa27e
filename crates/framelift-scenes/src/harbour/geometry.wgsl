// What a ray meets: a quay beside a canal that runs along x, with houses and a big wheel on the far bank.
// Units are metres and y is up. Thin things are cut out of upright cards, as games make them.

const SKY = 0u;
const PAVING = 1u;
const WATER = 2u;
const QUAY_WALL = 3u;
const HOUSE = 4u;
const IRON = 5u;
const LEAF = 6u;
const PENNANT = 7u;
const BULB = 8u;
const WHEEL = 9u;
const BOAT = 10u;
const BOARD = 11u;
const BALL = 12u;

const FAR = 1e4;
const WATER_Y = -0.7;
const FAR_BANK_Z = -15.0;
const HOUSE_Z = -17.0;
const HOUSE_WIDTH = 4.2;
const HOUSE_DEPTH = 5.0;
const ROOF_SLOPE = 1.15;
const LAMP_SPACING = 7.0;
const WHEEL_HUB = vec3f(30.0, 15.0, -28.0);
const WHEEL_RADIUS = 11.0;
const WHEEL_SPOKES = 20.0;
const BOAT_Z = -7.5;
const BOARD_CENTRE = vec3f(8.6, 1.75, 1.2);
const BOARD_HALF_SIZE = vec2f(1.5, 0.8);
const BALL_COUNT = 3u;

struct Ray {
    origin: vec3f,
    direction: vec3f,
}

struct Hit {
    distance: f32,
    kind: u32,
    normal: vec3f,
    // Which one of its kind, and where on it; each kind has its own meaning.
    detail: vec3f,
}

// Where a ray crosses the upright plane at `z`: x, y and the distance.
fn cross_card(ray: Ray, z: f32) -> vec3f {
    let distance = (z - ray.origin.z) / ray.direction.z;
    return vec3f(ray.origin.xy + ray.direction.xy * distance, distance);
}

fn keep_nearer(hit: ptr<function, Hit>, solid: bool, other: Hit) {
    if solid && other.distance > 0.0 && other.distance < (*hit).distance {
        *hit = other;
    }
}

const UP = vec3f(0.0, 1.0, 0.0);
const FRONT = vec3f(0.0, 0.0, 1.0);

fn meet_ground(ray: Ray, hit: ptr<function, Hit>) {
    let to_paving = -ray.origin.y / ray.direction.y;
    let z = ray.origin.z + ray.direction.z * to_paving;
    keep_nearer(hit, z > 0.0 || z < FAR_BANK_Z, Hit(to_paving, PAVING, UP, vec3f(0.0)));
    keep_nearer(hit, true, Hit((WATER_Y - ray.origin.y) / ray.direction.y, WATER, UP, vec3f(0.0)));
    let wall = cross_card(ray, FAR_BANK_Z);
    keep_nearer(hit, wall.y < 0.0, Hit(wall.z, QUAY_WALL, FRONT, vec3f(0.0)));
}

// Walks the row from the plot where the ray reaches it. Each house is a box cut by two roof planes.
// Detail: the plot, the height of the ridge, and a random number.
fn meet_houses(ray: Ray, hit: ptr<function, Hit>) {
    let first_plot = floor(cross_card(ray, HOUSE_Z).x / HOUSE_WIDTH);
    let inverse = 1.0 / ray.direction;
    let roof_approach = ray.direction.y + vec2f(ROOF_SLOPE, -ROOF_SLOPE) * ray.direction.x;
    for (var step = 0.0; step < 3.0; step += 1.0) {
        let plot = first_plot + step * sign(ray.direction.x);
        let chance = random(vec2f(plot, 0.0), 1u);
        let ridge_y = 8.2 + 2.3 * floor(chance.x * 2.4) + chance.y * 0.6;
        let origin = ray.origin - vec3f((plot + 0.5) * HOUSE_WIDTH, ridge_y, HOUSE_Z - chance.y * 0.5);
        let low = (vec2f(-0.5 * HOUSE_WIDTH, -HOUSE_DEPTH) - origin.xz) * inverse.xz;
        let high = (vec2f(0.5 * HOUSE_WIDTH, 0.0) - origin.xz) * inverse.xz;
        let to_roof = -(origin.y + vec2f(ROOF_SLOPE, -ROOF_SLOPE) * origin.x) / roof_approach;
        let enter = vec4f(min(low, high), select(vec2f(-FAR), to_roof, roof_approach < vec2f(0.0)));
        let leave = min(max(low, high), select(to_roof, vec2f(FAR), roof_approach < vec2f(0.0)));
        let distance = max(max(enter.x, enter.y), max(enter.z, enter.w));
        var normal = normalize(vec3f(select(-ROOF_SLOPE, ROOF_SLOPE, distance == enter.z), 1.0, 0.0));
        normal = select(normal, vec3f(-sign(ray.direction.x), 0.0, 0.0), distance == enter.x);
        normal = select(normal, FRONT, distance == enter.y);
        let solid = distance < min(leave.x, leave.y);
        keep_nearer(hit, solid, Hit(distance, HOUSE, normal, vec3f(plot, ridge_y, chance.z)));
        if (*hit).distance < distance || solid {
            break;
        }
    }
}

// The railing and the lamp posts at the quay's edge, and the wires between the posts with their bulbs and pennants.
fn meet_railing(ray: Ray, hit: ptr<function, Hit>) {
    let at = cross_card(ray, 0.1);
    let rails = min(abs(at.y - 1.0) - 0.025, min(abs(at.y - 0.78), abs(at.y - 0.1)) - 0.01) < 0.0;
    let rings = abs(length(vec2f(repeat(at.x, 0.2), at.y - 0.885)) - 0.09) < 0.007;
    let mesh = min(abs(repeat(at.x + at.y, 0.2)), abs(repeat(at.x - at.y, 0.2))) < 0.007 && at.y < 0.78;
    let posts = abs(repeat(at.x, LAMP_SPACING / 4.0)) < 0.03 && at.y < 1.1;
    let lamp_x = repeat(at.x, LAMP_SPACING);
    let pole = abs(lamp_x) < 0.035 + 0.05 * saturate(1.3 - at.y) && at.y < 4.7;
    let span = fract(at.x / LAMP_SPACING);
    let sag = 4.0 * span * (1.0 - span);
    let under_bulb_wire = 4.55 - 0.45 * sag - at.y;
    let under_pennant_wire = 4.3 - 0.95 * sag - at.y;
    let wires = min(abs(under_bulb_wire), abs(under_pennant_wire)) < 0.007;
    let iron = at.y > 0.0 && (rails || rings || mesh || posts || pole || wires);
    keep_nearer(hit, iron, Hit(at.z, IRON, FRONT, vec3f(0.0)));

    let globe = length(vec2f(lamp_x, at.y - 4.85)) < 0.19;
    let bulb = length(vec2f(repeat(at.x, 0.35), under_bulb_wire - 0.035)) < 0.028;
    keep_nearer(hit, globe || bulb, Hit(at.z, BULB, FRONT, vec3f(0.0)));

    let pennant = floor(at.x / 0.35 + 0.5);
    let across = repeat(at.x, 0.35) - pennant_sway(pennant, under_pennant_wire, constants.time_s);
    let cloth = under_pennant_wire > 0.0 && abs(across) < 0.14 - 0.38 * under_pennant_wire;
    keep_nearer(hit, cloth, Hit(at.z, PENNANT, FRONT, vec3f(pennant, under_pennant_wire, across)));
}

fn pennant_sway(pennant: f32, drop: f32, time_s: f32) -> f32 {
    return 0.3 * drop * wave(pennant * 0.13 + time_s * 0.9);
}

fn leaf_sway(layer: f32, time_s: f32) -> f32 {
    return 0.07 * wave(time_s * 0.35 + layer * 0.21);
}

// A tree is a stack of cards full of leaves. A second row stands behind the camera, for its shadows.
// Detail: the layer, and two random numbers.
fn meet_trees(ray: Ray, hit: ptr<function, Hit>) {
    let behind = ray.direction.z > 0.0 && ray.origin.z > 0.0;
    let row = select(vec3f(-1.2, 1.2, 16.0), vec3f(2.0, 12.5, 9.0), behind);
    for (var layer = -2.5; layer < 3.0; layer += 1.0) {
        let at = cross_card(ray, row.y + layer * 0.3);
        let place = vec2f(repeat(at.x - row.x, row.z) - leaf_sway(layer, constants.time_s), at.y - 5.0);
        let grid = rotate(place, vec2f(4.8, 3.2)) + layer * 7.37;
        let chance = random(floor(grid), 2u);
        let in_cell = fract(grid) - 0.5;
        let in_leaf = rotate(in_cell, normalize(chance.xy - 0.499));
        let leaf = abs(in_leaf.y) < 0.27 - 1.1 * in_leaf.x * in_leaf.x;
        let centre = place - rotate(in_cell, vec2f(4.8, -3.2) / 33.28);
        let lumps = 0.16 * wave(centre.x * 0.55 + layer * 0.4) + 0.16 * wave(centre.y * 0.7 + layer * 0.3);
        let in_crown = length(centre * vec2f(1.0, 1.15)) + lumps + 0.55 * chance.z < 2.5 - 0.1 * layer * layer;
        let normal = normalize(vec3f(centre * 0.4 + chance.xy - 0.5, 0.7 + 0.12 * layer));
        keep_nearer(hit, leaf && in_crown, Hit(at.z, LEAF, normal, vec3f(layer, chance.xz)));
    }
    let at = cross_card(ray, row.y);
    let x = repeat(at.x - row.x, row.z) + 0.03 * wave(at.y * 0.3);
    let fork = max(at.y - 2.7, 0.0);
    let wood = min(abs(x), abs(abs(x) - 0.55 * fork)) < 0.14 - 0.022 * at.y - 0.015 * fork && at.y > 0.0;
    keep_nearer(hit, wood, Hit(at.z, IRON, normalize(vec3f(clamp(x, -0.1, 0.1), 0.0, 0.07)), vec3f(1.0)));
}

// Detail: the spoke, the part (0 steel, 1 cabin, 2 bulb), and 1 where it turns.
fn meet_wheel(ray: Ray, hit: ptr<function, Hit>) {
    let at = cross_card(ray, WHEEL_HUB.z);
    let still = at.xy - WHEEL_HUB.xy;
    let radius = length(still);
    let spokes = (atan2(still.y, still.x) / TAU - constants.wheel_turns.x) * WHEEL_SPOKES;
    let spoke = floor(spokes + 0.5);
    let aside = (spokes - spoke) * (TAU / WHEEL_SPOKES) * radius;
    let from_rim = radius - WHEEL_RADIUS;
    let rims = min(abs(abs(from_rim + 0.6) - 0.6), abs(radius - 5.5)) < 0.07 || radius < 0.7;
    let truss = from_rim > -1.2 && abs(abs(aside) + from_rim * 1.5) < 0.08;
    let steel = rims || (from_rim < 0.0 && (abs(aside) < 0.05 || truss));
    let cabin = length(vec2f(aside, from_rim - 0.6)) < 0.75;
    let bulb = length(vec2f(aside, repeat(radius, 1.1))) < 0.11 && from_rim < 0.0;
    let legs = still.y < 0.0 && abs(abs(still.x) + still.y * 0.4) < 0.22;
    let part = select(select(0.0, 2.0, bulb), 1.0, cabin);
    let index = spoke - WHEEL_SPOKES * floor(spoke / WHEEL_SPOKES + 0.01);
    let detail = select(vec3f(index, part, 1.0), vec3f(0.0), legs);
    keep_nearer(hit, steel || cabin || bulb || legs, Hit(at.z, WHEEL, FRONT, detail));
}

// Detail: the place on the boat, and the part (0 hull and rigging, 1 sail).
fn meet_boat(ray: Ray, hit: ptr<function, Hit>) {
    let at = cross_card(ray, BOAT_Z);
    let place = vec2f(repeat(at.x - constants.boat_x.x, 26.0), at.y - WATER_Y);
    let hull = place.y < 0.55 + 0.035 * place.x * place.x && abs(place.x) < 1.9 + 0.8 * place.y && place.y < 0.8;
    let mast = abs(place.x) < 0.04 && place.y < 5.8;
    let height = (place.y - 1.1) / 4.5;
    let stays = abs(abs(place.x) - (5.8 - place.y) * 0.49) < 0.014 && place.y > 0.7;
    let reach = select(2.0 * (1.0 - height * (0.55 + 0.45 * height)), 1.9 * (0.88 - height), place.x > 0.0);
    let sail = height > 0.0 && abs(place.x) > 0.1 && abs(place.x) < reach;
    let normal = normalize(vec3f(place.x * 0.35, select(-0.3, 0.1, sail), 1.0));
    keep_nearer(hit, hull || mast || stays || sail, Hit(at.z, BOAT, normal, vec3f(place, f32(sail))));
}

// Detail: the place on the board.
fn meet_board(ray: Ray, hit: ptr<function, Hit>) {
    let normal = vec3f(-0.6, 0.0, 0.8);
    let origin = ray.origin - BOARD_CENTRE;
    let distance = -dot(origin, normal) / dot(ray.direction, normal);
    let at = origin + ray.direction * distance;
    let place = vec2f(dot(at, vec3f(normal.z, 0.0, -normal.x)), at.y);
    let legs = abs(abs(place.x) - BOARD_HALF_SIZE.x + 0.2) < 0.04 && place.y < 0.0;
    keep_nearer(hit, legs || all(abs(place) < BOARD_HALF_SIZE), Hit(distance, BOARD, normal, vec3f(place, 0.0)));
}

// Detail: which ball.
fn meet_ball(ray: Ray, hit: ptr<function, Hit>, ball: vec4f, index: f32) {
    let origin = ray.origin - ball.xyz;
    let along = dot(origin, ray.direction);
    let half_chord_squared = along * along - dot(origin, origin) + ball.w * ball.w;
    let distance = -along - sqrt(max(half_chord_squared, 0.0));
    let normal = (origin + ray.direction * distance) / ball.w;
    keep_nearer(hit, half_chord_squared > 0.0, Hit(distance, BALL, normal, vec3f(index)));
}

// Everything that casts a shadow.
fn meet_near_things(ray: Ray) -> Hit {
    var hit = Hit(FAR, SKY, UP, vec3f(0.0));
    meet_railing(ray, &hit);
    meet_trees(ray, &hit);
    meet_boat(ray, &hit);
    meet_board(ray, &hit);
    meet_ball(ray, &hit, constants.balls[0], 0.0);
    meet_ball(ray, &hit, constants.balls[1], 1.0);
    meet_ball(ray, &hit, constants.balls[2], 2.0);
    return hit;
}

fn meet_scene(ray: Ray) -> Hit {
    var hit = meet_near_things(ray);
    meet_ground(ray, &hit);
    meet_wheel(ray, &hit);
    meet_houses(ray, &hit);
    return hit;
}

// Where the point that was hit lay in the previous frame.
fn previous_position(hit: Hit, position: vec3f) -> vec3f {
    let now_s = constants.time_s;
    let before_s = constants.previous_time_s;
    var previous = position;
    if hit.kind == PENNANT {
        let detail = hit.detail;
        previous.x += pennant_sway(detail.x, detail.y, before_s) - pennant_sway(detail.x, detail.y, now_s);
    } else if hit.kind == LEAF {
        previous.x += leaf_sway(hit.detail.x, before_s) - leaf_sway(hit.detail.x, now_s);
    } else if hit.kind == BOAT {
        previous.x += constants.boat_x.y - constants.boat_x.x;
    } else if hit.kind == WHEEL {
        let angle = (constants.wheel_turns.y - constants.wheel_turns.x) * TAU * hit.detail.z;
        previous = vec3f(WHEEL_HUB.xy + rotate(position.xy - WHEEL_HUB.xy, vec2f(cos(angle), sin(angle))), position.z);
    } else if hit.kind == BALL {
        let index = min(u32(hit.detail.x), BALL_COUNT - 1u);
        let ball = constants.previous_balls[index];
        let angle = ball_roll(ball) - ball_roll(constants.balls[index]);
        previous = ball.xyz + ball.w * vec3f(rotate(hit.normal.xy, vec2f(cos(angle), sin(angle))), hit.normal.z);
    }
    return previous;
}

// A ball turns about z as if it rolled along x.
fn ball_roll(ball: vec4f) -> f32 {
    return -ball.x / ball.w;
}
