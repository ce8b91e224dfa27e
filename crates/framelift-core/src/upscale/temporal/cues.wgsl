// Describes a quad to the network: how history and samples disagree, in units of local contrast, and why they might.

// Differences of fewer steps than this between history and samples are taken for rounding.
const CALM_STEPS = 2.5;
// Within a half float, and far past where the cue saturates.
const MOST_BEND = 1000.0;

struct Seen {
    cues: array<vec4<real>, 11>,
    // Those that only the learned models take.
    further: array<vec4<real>, 6>,
    contrast: real,
    // The structure tensor of the samples' luma, with unit trace: xx, xy, yy.
    edge: vec3<real>,
    // 1 where history adds nothing to the samples.
    calm: real,
    disocclusion: real,
    motion_px: vec2f,
    drift: vec2f,
    guide: vec2f,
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

// Only the change in a surface's depth and motion matters, so eight bits do for each, wrapping round every 8 stops
// and every 64 pixels. One slanted axis stands for both of motion's.
const GUIDE_PERIODS = vec2(8.0, 64.0);
const GUIDE_AXIS = vec2(0.85, 0.53);

fn fetch_memory(uv: vec2f, layer: f32) -> vec4<real> {
    var at = uv;
#if learned
    at.y = 0.5 * (layer + clamp(uv.y, constants.history_texel.y, 1.0 - constants.history_texel.y));
#endif
    return vec4<real>(textureSampleLevel(memory, linear_clamp, at, 0.0));
}

fn luma_of(color: vec4<real>) -> real {
    return 0.25 * (color.r + color.b) + 0.5 * color.g;
}

fn gather(quad: Quad, past: Past, samples: array<Channel, 3>, masks: vec2f) -> Seen {
    var seen: Seen;
    let front = past.front;
    let motion_px = unpack2x16float(front.y) * constants.display_per_render;
    let was_uv = (vec2f(2 * quad.place + 1) + motion_px) * constants.history_texel;
    let pixel_valid = past.valid;
    let valid = (pixel_valid.x * pixel_valid.z) * (pixel_valid.y * pixel_valid.w);
    seen.motion_px = motion_px;
    seen.guide = vec2(log_nearness(front.x), dot(motion_px, GUIDE_AXIS)) / GUIDE_PERIODS;
    let turns = seen.guide - textureSampleLevel(guide, nearest_clamp, was_uv, 0.0).zw;
    let moved = (turns - round(turns)) * GUIDE_PERIODS;
    let memories = fetch_memory(was_uv, 0.0);
    let drift = fetch_drift(was_uv) * f32(valid);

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
    let weighted = fma(nw, early.xxxx, fma(n, early.yyyy, fma(ne, early.zzzz, w * early.wwww)))
        + fma(e, late.xxxx, fma(sw, late.yyyy, fma(s, late.zzzz, se * late.wwww)));
    // Samples that show what history lacks make this positive; samples that lack what it shows leave it at zero.
    let covariances = weighted * (1.0 / 9.0) - mean * mean_luma;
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
    let outside = (abs(way_inside(cubic[0], samples[0])) + abs(way_inside(cubic[1], samples[1])) + abs(way_inside(cubic[2], samples[2]))) * pixel_valid;
    // Negative where the samples pull history back from a colour that it shows, whatever the hue.
    let pull = fma(past.residual[0], from_middle(cubic[0], samples[0]) * ZOOM, fma(past.residual[1], from_middle(cubic[1], samples[1]) * ZOOM, past.residual[2] * (from_middle(cubic[2], samples[2]) * ZOOM)));
    let range = (samples[0].high_code + samples[1].high_code + samples[2].high_code) - (samples[0].low_code + samples[1].low_code + samples[2].low_code);
    let residual = luma(past.residual[0], past.residual[1], past.residual[2]);
    // The residuals count too, or a change of hue alone would be off the scale.
    let contrast_squared = variance + 0.125 * sum4(change * change) + (0.5 * ZOOM * ZOOM * error_size) * error_size + 2.5e-5 * ZOOM * ZOOM;
    let unit = inverseSqrt(contrast_squared);
    let code_unit = unit * ZOOM;
    let evidence = vec2(
        drift_evidence(own, -mean_luma, e - w, late.x - early.w),
        drift_evidence(own, -mean_luma, s - n, late.z - early.y),
    );
    let strength = ZOOM / (f32(contrast_squared) + FAINT_CONTRAST_SQUARED * ZOOM * ZOOM);
    let drifting = clamp(vec2f(evidence) * strength, vec2(-1.5), vec2(1.5)) * vec2f(quad.sign);
    seen.drift = mix(drift, drifting, DRIFT_RATE);
    let deviation = sqrt(variance);
    let sizes = abs(change);
    let largest_change = max(max(sizes.x, sizes.z), max(sizes.y, sizes.w));
    var disagreement = error_size + (largest_change + (1.0 - valid) * deviation) * (1.0 / ZOOM);
#if learned
    // What history holds beside a flat quad must not keep the quad from its samples' full precision.
    disagreement = min(disagreement, range + max(max(outside.x, outside.z), max(outside.y, outside.w)));
#endif
    seen.calm = saturate(2.0 - disagreement * (CODE_STEPS / CALM_STEPS));

    let error_sizes = vec4(sum3(abs(own.rgb)) * (1.0 / 3.0), error_size, sum3(abs(mean.rgb)) * (2.0 / 3.0), range * (1.0 / 9.0));
    let signed_residual = clamp(residual * code_unit, vec4(-4.0), vec4(4.0));
    let depth_change = mix(-2.0, softsign(3.0 * moved.x), f32(valid));
    seen.disocclusion = real(saturate(abs(depth_change)));
    seen.cues = array(
        sizes * unit - 0.5,
        clamp(pull * unit * (code_unit * (1.0 / 6.0)), vec4(-4.0), vec4(4.0)),
        signed_residual,
        vec4(early.xy, early.w, late.x) * unit,
        vec4(late.zw * unit, vec2<real>(vec2(12.0 * length(drift) - 0.5, 8.0 * dot(drift, drifting)))),
        min(error_sizes * code_unit, vec4(4.0)) - 0.5,
        min(outside * (code_unit * (2.0 / 3.0)), vec4(4.0)) - 0.25,
        mirror(memories, quad) * valid,
        vec4(
            2.0 * luma_of(covariances) * unit * code_unit,
            0.25 * log2(contrast_squared) + 0.5,
            6.0 * (own.w + mean_luma * (1.0 / ZOOM)) - 2.0,
            -1.5 * past.lobe_weight - 1.0,
        ),
        vec4<real>(vec4(
            depth_change,
            3.0 * softsign(0.7 * abs(moved.y)) * f32(valid),
            0.35 * log2(1.0 + 4.0 * (abs(motion_px.x) + abs(motion_px.y))) - 1.0,
            softsign(3.0 * (log_nearness(front.x) - log_nearness(tile_surface(quad.index).x))),
        )),
        vec4<real>(vec4(
            2.0 * max(masks.x, masks.y),
            8.0 * quad.offset - 2.0,
            max(4.0 * constants.render_per_display.x - 2.5, -1.5),
        )),
    );
#if learned
    seen.contrast = sqrt(contrast_squared) * (1.0 / ZOOM);
    seen.further = array(
        change * unit,
        mirror(fetch_memory(was_uv, 1.0), quad) * valid,
        3.0 * softsign4(2.0 * min(past.bend, vec4(MOST_BEND))),
        luma(past.lobes[0], past.lobes[1], past.lobes[2]) * pixel_valid * (4.0 * code_unit),
        vec4(vec2(early.z, late.y) * unit, vec2(luma_of(own), luma_of(mean)) * code_unit),
        vec4(luma_of(n), luma_of(w), luma_of(e), luma_of(s)) * code_unit,
    );
#endif
    return seen;
}
