// Converts each sample that a workgroup needs once, into workgroup memory, and finds each quad's samples there.

#include "shared/halves.wgsl"

const GROUP_WIDTH: u32 = 16;
const GROUP_HEIGHT: u32 = 8;
const GROUP = vec2(GROUP_WIDTH, GROUP_HEIGHT);
// A quad reads this many samples on each side of its centre one. Workgroup memory limits how many groups run at once,
// so it holds only what ratio 1.5 needs, rounded up so that the matrices that follow it start on 16 bytes.
#if ring
const REACH: u32 = 2;
const TILE_CAPACITY: u32 = 376;
#else
const REACH: u32 = 1;
const TILE_CAPACITY: u32 = 300;
#endif

var<workgroup> tile_red_green: array<vec2f, TILE_CAPACITY>;
var<workgroup> tile_blue: array<f32, TILE_CAPACITY>;

// For each sample, its surface: the bits of nearness, which sort as it does, and motion as two half floats. After all of
// those, for each its residual: its code minus that of history at its position, and its luma, as four half floats.
#if matrices_16 matrices_8
// Both are spent before the network starts, so they borrow its memory, and a further workgroup fits beside this one.
const_assert 2u * TILE_CAPACITY <= THREADS * ROW_STRIDE;

fn keep(at: i32, words: vec2u) {
    exchange[at] = four_halves(words);
}

fn kept(at: i32) -> vec2u {
    return bits_of_four(exchange[at]);
}
#else
var<workgroup> tile_guides: array<vec2u, 2u * TILE_CAPACITY>;

fn keep(at: i32, words: vec2u) {
    tile_guides[at] = words;
}

fn kept(at: i32) -> vec2u {
    return tile_guides[at];
}
#endif

// Alpha, and its residual, as two half floats. Alpha's code is that of light of the same value.
var<workgroup> tile_alphas: array<u32, TILE_CAPACITY>;

struct Tile {
    first_sample: vec2i,
    // Where the first quad's centre lies, in samples from the first.
    first_center: vec2f,
}

// A quad is mirrored so that its centre sample lies right of and below its centre. Its pixels count 0 to 3 in rows.
struct Quad {
    place: vec2i,
    // The direction on the screen of the quad's own right and down.
    sign: vec2i,
    // From its centre to its centre sample, in render pixels.
    offset: vec2f,
    center_sample: vec2i,
    // The centre sample in the tile, and the steps from it to the right and down.
    index: i32,
    steps: vec2i,
}

fn first_quad(group: vec2u) -> vec2u {
    return group * vec2(GROUP.x, constants.group_rows);
}

fn place_tile(group: vec2u) -> Tile {
    let center = vec2f(2u * first_quad(group) + 1u) * constants.render_per_display + guides.jitter - 0.5;
    let first = floor(center + 0.5) - f32(REACH);
    return Tile(vec2i(first), center - first);
}

fn place_quad(tile: Tile, group: vec2u, local: vec2u) -> Quad {
    let center = tile.first_center + vec2f(2u * local) * constants.render_per_display;
    let nearest = clamp(vec2i(center + 0.5), vec2(i32(REACH)), constants.tile_size - 1 - i32(REACH));
    let to_sample = vec2f(nearest) - center;
    let sign = select(vec2(1), vec2(-1), to_sample < vec2(0.0));
    let width = constants.tile_size.x;
    let place = vec2i(first_quad(group) + local);
    return Quad(place, sign, abs(to_sample), tile.first_sample + nearest, nearest.y * width + nearest.x, sign * vec2(1, width));
}

fn inside_render(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2(0), constants.render_size - 1);
}

// A pixel that a checkerboard leaves out: history, as far as its four neighbours bear it out.
fn fill_gap(pixel: vec2i, remembered: vec3f, valid: bool) -> vec3f {
    // At an edge, the neighbour on the other side stands in: clamping would land on a gap.
    let before = abs(pixel - 1);
    let after = constants.render_size - 1 - abs(constants.render_size - 2 - pixel);
    let left = load_color(packed(vec2(before.x, pixel.y))).rgb;
    let right = load_color(packed(vec2(after.x, pixel.y))).rgb;
    let up = load_color(packed(vec2(pixel.x, before.y))).rgb;
    let down = load_color(packed(vec2(pixel.x, after.y))).rgb;
    let root = remembered / max(1.0 - remembered, vec3(1e-3));
    let guess = select(0.25 * (left + right + up + down), root * root / gain, valid);
    return clamp(guess, min(min(left, right), min(up, down)), max(max(left, right), max(up, down)));
}

// One sample as the host stores it.
struct Stored {
    pixel: vec2i,
    color: vec4f,
    guides: vec3f,
}

fn load_sample(tile: Tile, index: i32) -> Stored {
    let row = (index * constants.inverse_tile_width) >> 16u;
    let pixel = inside_render(tile.first_sample + vec2(index - row * constants.tile_size.x, row));
    return Stored(pixel, textureLoad(color, picture.color_origin + packed(pixel), 0), load_guides(pixel));
}

fn fill_tile(tile: Tile, thread: u32) {
    const STRIDE = i32(GROUP.x * GROUP.y);
    let count = constants.tile_size.x * constants.tile_size.y;
    var next = load_sample(tile, i32(thread));
    // Every thread takes a first sample, needed or not: a test would make its loads wait for one another.
    var index = i32(thread);
    loop {
        // The next sample's loads travel while this one is worked on.
        let stored = next;
        if index + STRIDE < count {
            next = load_sample(tile, index + STRIDE);
        }
        let pixel = stored.pixel;
        let surface = decode_guides(pixel, stored.guides);
        let was_px = (sample_position(pixel) + surface.motion_render_px) * constants.display_per_render;
        let remembered = fetch_history(was_px * constants.history_texel);
        var light = decode(stored.color).rgb;
        if checkerboard() && ((pixel.x + pixel.y) & 1) != constants.checkerboard_parity {
            light = fill_gap(pixel, remembered.rgb, has_history(was_px));
        }
        light = min(light * gain, vec3(MAX_LIGHT));
        let tone = tone_of_light(light);
        let code = tone_of_light(sqrt(light));
        let residual = select(vec3(0.0), code - remembered.rgb, has_history(was_px));
        if keeps_alpha() {
            let alpha = decode(stored.color).a;
            tile_alphas[index] = pack2x16float(vec2(alpha, select(0.0, code_of_alpha(alpha) - remembered.a, has_history(was_px))));
        }
        tile_red_green[index] = tone.rg;
        tile_blue[index] = tone.b;
        keep(index, vec2(bitcast<u32>(surface.nearness), pack2x16float(surface.motion_render_px)));
        keep(i32(TILE_CAPACITY) + index, vec2(pack2x16float(residual.rg), pack2x16float(vec2(residual.b, dot(code, vec3(0.25, 0.5, 0.25))))));
        continuing {
            index += STRIDE;
            break if index >= count;
        }
    }
}

// Fills the workgroup's tile, and returns this thread's quad.
fn load_tile(group: vec2u, local: vec2u, thread: u32) -> Quad {
    read_exposure();
    let tile = place_tile(group);
    let quad = place_quad(tile, group, local);
    fill_tile(tile, thread);
    workgroupBarrier();
    return quad;
}

fn is_shown(quad: Quad) -> bool {
    return all(2 * quad.place < picture.display_size);
}

fn tile_tone(index: i32) -> vec3f {
    return vec3(tile_red_green[index], tile_blue[index]);
}

// A colour channel, or alpha under the curve that light of some brightness sees.
struct Plane {
    channel: i32,
    brightness: f32,
}

fn plane_tone(plane: Plane, index: i32) -> f32 {
    if plane.channel < 3 {
        return tile_tone(index)[plane.channel];
    }
    let light = plane.brightness * f32(halves(tile_alphas[index]).x);
    return light / (1.0 + light);
}

fn tile_residual(index: i32) -> vec4<real> {
    return four_halves(kept(i32(TILE_CAPACITY) + index));
}

fn tile_surface(index: i32) -> vec2u {
    return kept(index);
}

// -0.5 or 0.5 on each axis.
fn pixel_side(pixel: i32) -> vec2f {
    return vec2f(vec2(pixel & 1, pixel >> 1)) - 0.5;
}

// From the centre sample to a pixel, in render pixels along the quad's own axes.
fn to_pixel(quad: Quad, pixel: i32) -> vec2f {
    return pixel_side(pixel) * constants.render_per_display - quad.offset;
}

fn pixel_position(quad: Quad, pixel: i32) -> vec2f {
    return vec2f(2 * quad.place + 1) + vec2f(quad.sign) * pixel_side(pixel);
}

// Takes a value for each pixel from the screen's order to the quad's, or back.
fn mirror(values: vec4<real>, quad: Quad) -> vec4<real> {
    let across = select(values, values.yxwz, quad.sign.x < 0);
    return select(across, across.zwxy, quad.sign.y < 0);
}
