// What each kind of thing looks like. `footprint` is the width in metres that texture filtering averages over.

struct Surface {
    albedo: vec3f,
    glow: vec3f,
    normal: vec3f,
    // The share of light that is mirrored.
    mirror: vec3f,
}

// How much of a pixel at `x` is covered by lines `width` wide, one each unit.
fn lines(x: f32, width: f32, footprint: f32) -> f32 {
    let blur = max(footprint, 1e-4);
    let sharp = saturate((0.5 * width - abs(repeat(x, 1.0))) / blur + 0.5) * min(width / blur, 1.0);
    return mix(sharp, width, saturate(footprint * 2.0 - 0.6));
}

// Staggered blocks one unit in size with joints between them, as a factor of brightness.
fn masonry(place: vec2f, footprint: vec2f, contrast: f32) -> f32 {
    let staggered = vec2f(place.x + 0.5 * floor(place.y), place.y);
    let block = (random(floor(staggered), 3u).x - 0.5) * saturate(1.5 - 2.0 * footprint.y);
    let joint = max(lines(staggered.x, 0.06, footprint.x), lines(staggered.y, 0.1, footprint.y));
    return (1.0 + contrast * block) * (1.0 - 1.15 * contrast * joint);
}

fn paving(position: vec3f, footprint: f32, stain: f32) -> vec3f {
    let diamond = abs(repeat(position.x, 2.4)) + abs(repeat(position.z - 0.3, 2.4));
    let stone = select(vec3f(0.3, 0.25, 0.21), vec3f(0.24, 0.07, 0.04), abs(diamond - 0.85) < 0.17 && position.z > 0.0);
    let kerb = select(stone, vec3f(0.5, 0.48, 0.44), abs(position.z) < 0.32);
    return kerb * masonry(position.xz / vec2f(0.24, 0.16), footprint * vec2f(5.0, 14.0), 0.6) * (0.8 + 0.4 * stain);
}

fn wall_paint(choice: f32) -> vec3f {
    var color = vec3f(0.62, 0.3, 0.025);
    color = select(color, vec3f(0.36, 0.035, 0.02), choice > 0.2);
    color = select(color, vec3f(0.035, 0.16, 0.42), choice > 0.38);
    color = select(color, vec3f(0.6, 0.5, 0.38), choice > 0.55);
    color = select(color, vec3f(0.04, 0.22, 0.2), choice > 0.7);
    return select(color, vec3f(0.6, 0.12, 0.03), choice > 0.85);
}

fn house(hit: Hit, position: vec3f, footprint: f32, surface: ptr<function, Surface>) {
    let plot = hit.detail.x;
    let x = position.x - (plot + 0.5) * HOUSE_WIDTH;
    let is_roof = hit.normal.y > 0.1;
    let is_front = hit.normal.z > 0.5;
    let along = select(position.z, x, is_front);
    let courses = masonry(vec2f(along, position.y) / vec2f(0.42, 0.2), footprint * vec2f(3.0, 5.0), 0.32);
    let wall = wall_paint(fract(plot * 0.382 + f32(constants.seed % 16u) * 0.23)) * (0.8 + 0.4 * hit.detail.z);
    var albedo = select(wall, vec3f(0.2, 0.045, 0.025), is_roof) * courses * saturate(0.45 + 0.09 * position.y);

    let under_roof = hit.detail.y - ROOF_SLOPE * abs(x) - position.y;
    let bay = vec2f(floor(x / 1.25 + 0.5), floor(position.y / 2.3));
    let in_bay = vec2f(x - bay.x * 1.25, position.y - bay.y * 2.3 - 1.3);
    let has_window = is_front && abs(bay.x) < 1.5 && hit.detail.y - ROOF_SLOPE * abs(bay.x) * 1.25 > bay.y * 2.3 + 2.8;
    let to_frame = max(abs(in_bay.x) - 0.36, abs(in_bay.y) - 0.62);
    let bars = min(abs(in_bay.x), abs(abs(in_bay.y) - 0.21)) < 0.022;
    let trim = (has_window && to_frame < 0.08) || (is_front && (under_roof < 0.28 || abs(position.y - 2.35) < 0.07));
    albedo = select(albedo, vec3f(0.85, 0.82, 0.76), trim);
    albedo *= select(1.0, 0.45, is_front && abs(under_roof - 0.36) < 0.08);
    albedo *= select(1.0, 0.5, has_window && abs(in_bay.x) < 0.46 && abs(in_bay.y + 0.76) < 0.06);
    if has_window && to_frame < 0.0 && !bars {
        let room = random(bay + vec2f(plot * 3.0, 0.0), 4u);
        let glass = vec3f(0.008, 0.018, 0.04) * (1.0 + in_bay.y + room.y);
        (*surface).glow = select(glass, vec3f(4.0, 1.1, 0.12) * (0.25 + room.y), room.x < 0.25);
        albedo = vec3f(0.002);
    }
    (*surface).albedo = albedo;
}

// A title, small print, and a ticker that scrolls with no motion vectors.
fn board(place: vec2f, surface: ptr<function, Surface>) {
    let to_edge = max(abs(place.x) - BOARD_HALF_SIZE.x, abs(place.y) - BOARD_HALF_SIZE.y);
    let is_ticker = place.y < -0.36;
    var dots = (place - vec2f(-1.27, 0.62)) / 0.048;
    var line = TITLE_LINE;
    if is_ticker {
        dots = (place - vec2f(-1.4 - 0.8 * constants.time_s, -0.42)) / 0.036;
        dots.x -= LINE_DOTS * floor(dots.x / LINE_DOTS);
        line = TICKER_LINE;
    } else if place.y < 0.18 {
        let row = clamp(floor((0.18 - place.y) / 0.17), 0.0, 2.0);
        dots = (place - vec2f(-1.27, 0.17 - row * 0.17)) / 0.0165;
        line = SMALL_PRINT_LINE + u32(row);
    }
    let inked = is_inked(line, dots * vec2f(1.0, -1.0)) && to_edge < -0.1;
    let face = select(vec3f(0.003, 0.014, 0.04), vec3f(0.001), is_ticker);
    (*surface).albedo = select(select(face, vec3f(0.85, 0.8, 0.65), inked), vec3f(0.5, 0.28, 0.06), to_edge > -0.06);
    if is_ticker && inked {
        (*surface).albedo = vec3f(0.0);
        (*surface).glow = vec3f(6.0, 1.1, 0.08);
    }
}

fn ball(hit: Hit, surface: ptr<function, Surface>) {
    let index = min(u32(hit.detail.x), BALL_COUNT - 1u);
    let turns = (atan2(hit.normal.y, hit.normal.x) - ball_roll(constants.balls[index])) / TAU;
    let gore = floor(fract(turns) * 8.0);
    let is_white = fract(gore * 0.5) > 0.25 || abs(hit.normal.z) > 0.97;
    let is_chrome = index == 0u;
    let cloth = select(paint(gore * 0.125 + hit.detail.x * 0.1), vec3f(0.85), is_white);
    (*surface).albedo = select(cloth, vec3f(0.02), is_chrome);
    (*surface).mirror = select(vec3f(0.0), vec3f(0.9, 0.8, 0.62), is_chrome);
}

fn water(ray: Ray, hit: Hit, position: vec3f, surface: ptr<function, Surface>) {
    let time_s = constants.time_s;
    let swell = wave(position.x * 0.21 + position.z * 0.13 + time_s * 0.2);
    let ripples = wave(position.z * 0.9 + swell * 0.35 + time_s * 0.5)
        + 0.6 * wave(position.z * 2.1 - position.x * 0.5 + swell * 0.5 - time_s * 0.7);
    let slope = vec2f(0.5 * swell + 0.4 * ripples, ripples) * 0.18 / (6.0 + hit.distance);
    (*surface).normal = normalize(vec3f(slope.x, 1.0, slope.y));
    (*surface).albedo = vec3f(0.004, 0.022, 0.028);
    (*surface).mirror = vec3f(0.62, 0.72, 0.75) * saturate(0.9 + 1.7 * ray.direction.y);
}

// `stain` is smooth noise over the surface.
fn surface_at(ray: Ray, hit: Hit, position: vec3f, footprint: f32, stain: f32) -> Surface {
    var surface = Surface(vec3f(0.0), vec3f(0.0), hit.normal, vec3f(0.0));
    let detail = hit.detail;
    switch hit.kind {
        case PAVING, QUAY_WALL: {
            let on_wall = vec3f(position.x, 0.0, position.y - 9.0) * 0.4;
            let is_wall = hit.kind == QUAY_WALL;
            surface.albedo = paving(select(position, on_wall, is_wall), footprint, stain) * select(1.0, 0.3, is_wall);
        }
        case WATER: {
            water(ray, hit, position, &surface);
        }
        case HOUSE: {
            house(hit, position, footprint, &surface);
        }
        case IRON: {
            surface.albedo = mix(vec3f(0.003, 0.006, 0.008), vec3f(0.08, 0.04, 0.02) * (0.4 + stain), detail.x);
        }
        case LEAF: {
            surface.albedo = mix(vec3f(0.025, 0.12, 0.01), vec3f(0.3, 0.3, 0.015), detail.y * detail.z);
            surface.glow = surface.albedo * 0.2;
        }
        case PENNANT: {
            surface.albedo = paint(detail.x * 0.27);
            surface.glow = surface.albedo * 0.3;
        }
        case BULB: {
            surface.glow = vec3f(30.0, 9.0, 1.3);
        }
        case WHEEL: {
            let hue = paint(detail.x / 5.0);
            surface.albedo = select(vec3f(1.0, 0.95, 0.9), hue, detail.y == 1.0);
            surface.glow = select(vec3f(0.0), hue * 14.0, detail.y == 2.0);
        }
        case BOAT: {
            let stripe = lines(detail.y * 0.9 + detail.x * 0.12, 0.3, footprint);
            let sail = mix(vec3f(0.9, 0.86, 0.78), vec3f(0.7, 0.04, 0.03), stripe * f32(detail.x < 0.0));
            let planks = vec3f(0.26, 0.07, 0.02) * (1.0 - 0.7 * lines(detail.y * 7.0, 0.15, footprint * 7.0));
            surface.albedo = select(planks, sail, detail.z == 1.0);
        }
        case BOARD: {
            board(detail.xy, &surface);
        }
        case BALL: {
            ball(hit, &surface);
        }
        default: {}
    }
    return surface;
}
