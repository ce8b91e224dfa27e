// All that the network chooses among at one place of the generated frame. Training takes these from `lesson.wgsl`.

#include "flow/tally.wgsl"
#include "generate/layers.wgsl"
#include "generate/specks/speck.wgsl"
#include "hud/protection.wgsl"

var main_field: texture_2d<f32>;
var rival_field: texture_2d<f32>;
var shares: texture_2d<f32>;
var<storage, read> specks: array<Speck>;

// The first five are sources: where to look in the earlier frame, then in the later.
struct Guesses {
    // The nearest surface; without geometry, the flow.
    main: vec4f,
    // Another surface close by; without geometry, the flow on the far side from the rival.
    other: vec4f,
    rival: vec4f,
    // Without geometry, the least like flow from further away.
    speck: vec4f,
    // Where each frame shows the ground that the speck covers in the other frame.
    ground: vec4f,
    // How surely the sources of `main` and `other` show them.
    seen: vec4f,
    // The share that the nearest surface leaves uncovered, how much nearer the other is, and the speck's strength and
    // likeness.
    notes: vec4f,
    // The rule's shares for the rival and for no motion, the flow's claim, and the kind of surface.
    rule: vec4f,
    // How far the rule's shares replace the network's.
    sureness: f32,
}

const NO_GEOMETRY = -1.0;
const AT_REST = 0.0;
const MOVING = 1.0;
const HOLE = 2.0;

// Between these confidences the rule takes over: an exact match is right, however strange it looks to the network.
const SURE_FROM = 0.88;
const SURE_AT = 0.94;

// How far other flow is sought without geometry, in flow cells.
const NEAR_REACH = 3.0;
const FAR_REACH = 9.0;

fn ranks_apart(a: u32, b: u32) -> i32 {
    return i32(a >> RANK_SHIFT) - i32(b >> RANK_SHIFT);
}

// The surface least like `near` on two rings around a position, and its corner. Depth has one sample a pixel, so it
// misses the anti-aliased fringe of an edge, and parts of every thin thing.
fn surface_nearby(near: u32, position: vec2f) -> vec3i {
    let place = position * geometry.later.cells_per_px + 0.5;
    var found = vec3(0, 0, bitcast<i32>(near));
    var most = i32(SURFACE_SPAN >> RANK_SHIFT);
    for (var index = 0u; index < 8u; index++) {
        let way = cross_step(index & 3u);
        let step = select(1.5 * way + 0.5 * vec2(-way.y, way.x), 2.5 * way - 1.5 * vec2(-way.y, way.x), index >= 4u);
        let corner = vec2i(clamp(place + step, vec2(0.0), geometry.later.size));
        let key = keys[key_index(corner, geometry.later.size)];
        let apart = abs(ranks_apart(key, near)) + select(0, 16, ((key ^ near) & MOVING_BIT) != 0u);
        if key != 0u && apart > most {
            // A surface on the outer ring must differ clearly more.
            most = apart + apart / 4;
            found = vec3(corner, bitcast<i32>(key));
        }
    }
    return found;
}

fn from_geometry(shown: vec2f) -> Guesses {
    var guesses: Guesses;
    let position = before_lens(shown);
    let layers = layers_at(position);
    let main = surface_warp(layers.near, layers.near_corner, position, shown);
    var found = vec3(layers.far_corner, bitcast<i32>(layers.far));
    if layers.coverage == 1.0 {
        found = surface_nearby(layers.near, position);
    }
    let other_key = bitcast<u32>(found.z);
    var other = main;
    if other_key != layers.near {
        other = surface_warp(other_key, found.xy, position, shown);
    }
    guesses.main = main.sources;
    guesses.other = other.sources;
    guesses.seen = vec4(main.seen, other.seen);
    let nearer = f32(ranks_apart(other_key, layers.near));
    guesses.notes = vec4(1.0 - layers.coverage, nearer / (abs(nearer) + 32.0), 0.0, 0.0);
    guesses.rule.w = select(select(AT_REST, MOVING, (layers.near & MOVING_BIT) != 0u), HOLE, layers.near == 0u);

    guesses.speck = main.sources;
    guesses.ground = main.sources;
    let key = keys[speck_key_index(vec2i(clamp(shown / speck_grid.cell_px, vec2(0.0), speck_grid.size - 1.0)))];
    if key != 0u {
        let speck = specks[key & ((1u << BUCKET_BITS) - 1u)];
        guesses.speck = along(shown, speck.motion, shared_bend(main.sources, shown, speck.motion)).sources;
        guesses.ground = guesses.speck.zwzw + vec4(speck.ground_motion, speck.slip);
        guesses.notes = vec4(guesses.notes.xy, sqrt(speck.strength), speck.likeness);
    }
    return guesses;
}

// Of the offsets at four places around `uv`, those least like `unlike`.
fn least_like(unlike: vec4f, uv: vec2f, reach: f32) -> vec4f {
    var found = unlike;
    for (var index = 0u; index < 4u; index++) {
        let near = bilinear(main_field, uv + reach * cross_step(index) / moment.flow_size);
        found = select(found, near, dot(abs(near - unlike) - abs(found - unlike), vec4(1.0)) > 0.0);
    }
    return found;
}

fn from_flow(shown: vec2f, uv: vec2f, rival_offsets: vec4f) -> Guesses {
    var guesses: Guesses;
    let offsets = bilinear(main_field, uv);
    guesses.main = shown.xyxy + offsets;
    guesses.other = shown.xyxy + least_like(rival_offsets, uv, NEAR_REACH);
    guesses.speck = shown.xyxy + least_like(offsets, uv, FAR_REACH);
    guesses.ground = guesses.speck;
    guesses.seen = vec4(on_screen(guesses.main).seen, on_screen(guesses.other).seen);
    guesses.rule.w = NO_GEOMETRY;
    return guesses;
}

fn guesses_at(shown: vec2f) -> Guesses {
    let uv = shown / frames.size;
    let rival_offsets = bilinear(rival_field, uv);
    var guesses: Guesses;
    if has_geometry() {
        guesses = from_geometry(shown);
    } else {
        guesses = from_flow(shown, uv, rival_offsets);
    }
    guesses.rival = shown.xyxy + rival_offsets;
    let ruled = bilinear(shares, uv);
    guesses.rule = vec4(ruled.xyw, guesses.rule.w);
    // The rule knows nothing of specks, and little of a second surface. Beside a blank frame, the network knows less.
    let matched = select(0.0, saturate((ruled.z - SURE_FROM) / (SURE_AT - SURE_FROM)), all(guesses.notes.xyz == vec3(0.0)));
    guesses.sureness = select(matched, 1.0, is_blank());
    return guesses;
}
