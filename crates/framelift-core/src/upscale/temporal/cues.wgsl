// Describes a quad to the network: how history and samples disagree, in units of local contrast, and why they might.

// Differences of fewer steps than this between history and samples are taken for rounding.
const CALM_STEPS = 2.5;

struct Seen {
    cues: array<vec4<real>, 10>,
    // The structure tensor of the samples' luma, with unit trace: xx, xy, yy.
    edge: vec3<real>,
    // 1 where history adds nothing to the samples.
    calm: real,
    disocclusion: real,
    motion_px: vec2f,
    guide: u32,
}

fn sum4(values: vec4<real>) -> real {
    return (values.x + values.z) + (values.y + values.w);
}

fn sum3(values: vec3<real>) -> real {
    return values.x + values.y + values.z;
}

// The reactive and transparency masks at the centre sample.
fn load_masks(quad: Quad) -> vec2f {
    let pixel = packed(inside_render(quad.center_sample));
    let reactive = textureLoad(reactive, constants.reactive_origin + pixel, 0).r;
    let transparency = textureLoad(transparency, constants.transparency_origin + pixel, 0).r;
    return vec2(within(reactive, 1.0), within(transparency, 1.0)) * constants.mask_weights;
}

fn log_nearness(bits: u32) -> f32 {
    return log2(bitcast<f32>(bits) + 1e-7);
}

// A guide holds the nearest surface's log2 nearness in 14 bits, and its motion in 9 bits an axis. All three wrap round,
// since only their change matters.
const GUIDE_STEPS = vec3(256.0, 4.0, 4.0);

fn pack_guide(steps: vec3i) -> u32 {
    return bitcast<u32>((steps.x << 18u) | ((steps.y & 511) << 9u) | (steps.z & 511));
}

fn guide_change(steps: vec3i, before: u32) -> vec3f {
    let change = steps - bitcast<vec3i>(vec3(before) >> vec3(18u, 9u, 0u));
    return vec3f((change << vec3(18u, 23u, 23u)) >> vec3(18u, 23u, 23u)) / GUIDE_STEPS;
}

fn gather(quad: Quad, past: Past, masks: vec2f) -> Seen {
    var seen: Seen;
    let front = past.front;
    let motion_px = unpack2x16float(front.y) * constants.display_per_render;
    let was_px = clamp(vec2f(2 * quad.place + 1) + motion_px, vec2(0.0), vec2f(picture.display_size) - 0.5);
    let pixel_valid = past.valid;
    let valid = (pixel_valid.x * pixel_valid.z) * (pixel_valid.y * pixel_valid.w);
    let guide_steps = vec3i(round(vec3(log_nearness(front.x), motion_px) * GUIDE_STEPS));
    let moved = guide_change(guide_steps, textureLoad(guide, vec2i(0.5 * was_px), 0).r);
    let memories = vec4<real>(textureSampleLevel(memory, linear_clamp, was_px * constants.history_texel, 0.0));
    seen.motion_px = motion_px;
    seen.guide = pack_guide(guide_steps);

    // The 3x3 samples: north-west to south-east, along the quad's own axes.
    let north = quad.index - quad.steps.y;
    let south = quad.index + quad.steps.y;
    let nw = tile_residual(north - quad.steps.x);
    let n = tile_residual(north);
    let ne = tile_residual(north + quad.steps.x);
    let w = tile_residual(quad.index - quad.steps.x);
    let own = tile_residual(quad.index);
    let e = tile_residual(quad.index + quad.steps.x);
    let sw = tile_residual(south - quad.steps.x);
    let s = tile_residual(south);
    let se = tile_residual(south + quad.steps.x);
    let mean = (nw + n + ne + w + own + e + sw + s + se) * (1.0 / 9.0);
    let sizes_by_channel = abs(nw) + abs(n) + abs(ne) + abs(w) + abs(own) + abs(e) + abs(sw) + abs(s) + abs(se);
    let error_size = sum3(sizes_by_channel.rgb) * (1.0 / 27.0);

    // Lumas are taken from the centre sample's, and magnified, so that their squares suit a half float.
    const ZOOM = 16.0;
    let early = (vec4(nw.w, n.w, ne.w, w.w) - own.w) * ZOOM;
    let late = (vec4(e.w, sw.w, s.w, se.w) - own.w) * ZOOM;
    let mean_luma = sum4(early + late) * (1.0 / 9.0);
    let variance = max(sum4(early * early + late * late) * (1.0 / 9.0) - mean_luma * mean_luma, 0.0);
    let lows = min(early, late);
    let highs = max(early, late);
    let low = min(min(min(lows.x, lows.z), min(lows.y, lows.w)), 0.0);
    let high = max(max(max(highs.x, highs.z), max(highs.y, highs.w)), 0.0);
    let falling = vec4(-early.x, late.x - early.y, late.z - early.w, late.w);
    let rising = vec4(early.y - early.w, early.z, -late.y, late.x - late.z);
    let dx = falling + rising;
    let dy = falling - rising;
    let tensor = vec3(sum4(dx * dx), sum4(dx * dy), sum4(dy * dy));
    seen.edge = tensor / (tensor.x + tensor.z + 4e-4 * ZOOM * ZOOM);

    let cubic = past.center + past.lobes;
    let remembered = (luma(cubic[0], cubic[1], cubic[2]) - own.w) * ZOOM;
    let bilinear = (past.residual[3] - own.w) * ZOOM;
    let change = (remembered - bilinear) * pixel_valid;
    let outside = abs(remembered - clamp(remembered, vec4(low), vec4(high))) * pixel_valid;
    let residual = luma(past.residual[0], past.residual[1], past.residual[2]);
    let contrast_squared = variance + 0.125 * sum4(change * change) + 2.5e-5 * ZOOM * ZOOM;
    let unit = inverseSqrt(contrast_squared);
    let code_unit = unit * ZOOM;
    let deviation = sqrt(variance);
    let sizes = abs(change);
    let largest_change = max(max(sizes.x, sizes.z), max(sizes.y, sizes.w));
    let disagreement = error_size + (largest_change + (1.0 - valid) * deviation) * (1.0 / ZOOM);
    seen.calm = saturate(2.0 - disagreement * (CODE_STEPS / CALM_STEPS));

    let error_sizes = vec3(sum3(abs(own.rgb)) * (1.0 / 3.0), error_size, sum3(abs(mean.rgb)) * (2.0 / 3.0));
    let depth_change = mix(-2.0, softsign(3.0 * moved.x), f32(valid));
    seen.disocclusion = real(saturate(-depth_change));
    seen.cues = array(
        sizes * unit - 0.5,
        change * unit,
        clamp(residual * code_unit, vec4(-4.0), vec4(4.0)),
        early * unit,
        late * unit,
        min(vec4(error_sizes * code_unit, sum4(outside) * unit), vec4(4.0)) - 0.5,
        mirror(memories, quad) * valid,
        vec4(
            clamp((0.5 * (mean.r + mean.b) + mean.g) * code_unit, -4.0, 4.0),
            0.25 * log2(contrast_squared) + 0.5,
            6.0 * (own.w + mean_luma * (1.0 / ZOOM)) - 2.0,
            -1.5 * past.lobe_weight - 1.0,
        ),
        vec4<real>(vec4(
            depth_change,
            3.0 * softsign(0.5 * (abs(moved.y) + abs(moved.z))) * f32(valid),
            0.35 * log2(1.0 + 4.0 * (abs(motion_px.x) + abs(motion_px.y))) - 1.0,
            softsign(3.0 * (log_nearness(front.x) - log_nearness(tile_surfaces[quad.index].x))),
        )),
        vec4<real>(vec4(
            2.0 * max(masks.x, masks.y),
            8.0 * quad.offset - 2.0,
            max(4.0 * constants.render_per_display.x - 2.5, -1.5),
        )),
    );
    return seen;
}
