// Adds this frame's samples to each pixel's running mean, and keeps the variance of that mean. One thread per pixel.

#include "denoise/accumulate/reproject.wgsl"
#include "denoise/accumulate/fireflies.wgsl"

var estimates: texture_storage_2d<rg32uint, write>;

// A new sample's share of `Estimate.recent`.
const RECENT_BLEND = 0.7;
// The variance of a lag, for each unit of variance in history's samples.
const LAG_OF_OLD_NOISE = 0.25;
// Rounding and resampling move history by about this share of itself.
const RELATIVE_NOISE_FLOOR = 0.005;
// Staleness that no test sees. Highlights move with the least turn of a light, and so keep few samples.
const STEADY_STALENESS = vec4(0.002, 0.003, 0.2, 0.012);
// A change in the workgroup may lie all in another part of it. It counts in full for a window with this share of
// its variance.
const FULL_GROUP_SHARE = 0.02;
// Beside a highlight the pooled noise is not a pixel's own, so it is held to this many times its squared brightness.
const MAX_RELATIVE_NOISE = vec4(8.0, 32.0, 8.0, 3.0);
// How much of a pixel's variance is its own, and not its neighbours'. An outlier must own up to being one, or the
// filters would keep it for an edge.
const OWN_NOISE_SHARE = 0.6;
// Signals from 0 to 1 keep no ledger, and this stands for their usual level.
const USUAL_SCALAR = 0.5;

fn dither_at(pixel: vec2i) -> f32 {
    var bits = (u32(pixel.x) + (u32(pixel.y) << 16u)) * 0x9e3779b1u + constants.seed * 0x85ebca6bu;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return f32(bits >> 22u) * (1.0 / 1024.0);
}

fn evidence_of(sample: Sample, old: Estimate) -> Evidence {
    let known = f32(old.samples > 0.0 && sample.worth > 0.0);
    let old_brightness = brightness(old.light);
    let floor = RELATIVE_NOISE_FLOOR * old_brightness;
    let lag = mix(old.recent, brightness(sample.light), RECENT_BLEND * sample.worth) - old_brightness;
    let lag_variance = LAG_OF_OLD_NOISE * old.variance * old.samples + floor * floor;
    let shift = known * (sample.light - old.light);
    // History's own error is part of the difference.
    let surprise = squared(shift) * (1.0 / 3.0) * (1.0 - 1.0 / (max(old.samples, 1.0) + 1.0));
    let surprise_if_known = select(-1.0, surprise, known > 0.0);
    return Evidence(brightness(sample.light), known * lag, known * lag_variance, surprise_if_known, shift);
}

// The variance of a sample that is at most `limit` bright. Where samples are rare a pixel may have had none, so it
// counts as no darker than `usual`.
fn noise_of(evidence: Evidence, verdict: Verdict, old: Estimate, usual: f32, limit: f32) -> f32 {
    let is_known = evidence.surprise >= 0.0;
    let off_around = evidence.brightness - verdict.around;
    let own = min(select(off_around * off_around, evidence.surprise, is_known), verdict.max_noise);
    let level = max(max(verdict.around, usual), select(evidence.brightness, brightness(old.light), is_known));
    let pooled = min(verdict.noise, by_kind(MAX_RELATIVE_NOISE) * level * level);
    return mix(min(pooled, limit * limit * (1.0 / 9.0)), min(own, limit * limit), OWN_NOISE_SHARE);
}

fn blended(old: Estimate, sample: Sample, noise: f32, hit: f32, staleness: f32) -> Estimate {
    // With no history and no sample, the pixel keeps just enough weight for the filters to fill it.
    let samples = clamp(discounted(old.samples, staleness * sample.worth) + sample.worth, SAMPLE_STEP, MAX_SAMPLES);
    let blend = sample.worth / samples;
    let fast_blend = max(blend, RECENT_BLEND * sample.worth);
    let old_hit = select(1.0, old.hit, old.samples > 0.0);
    return Estimate(
        old.light * (1.0 - blend) + sample.light * blend,
        mix(old.recent, brightness(sample.light), fast_blend),
        mix(old.variance * old.samples, noise, select(blend, 1.0, old.samples == 0.0)) / samples,
        samples,
        select(old_hit, mix(old_hit, hit, fast_blend), hit >= 0.0),
    );
}

@compute @workgroup_size(GROUP_SIDE, GROUP_SIDE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local_id: vec3u) {
    let group_origin = vec2i(group.xy) * GROUP_SIDE + constants.grid_origin;
    let account_index = group.y * constants.tiles_per_row + group.x;
    let keeps_account = !scalar() && all(local_id.xy == vec2(0u));
    if keeps_account {
        open_account(account_index);
    }
    let local = vec2i(local_id.xy);
    let pixel = clamp(group_origin + local, vec2(0), lens.size - 1);
    let is_inside = all(pixel == group_origin + local);
    let surface = host_surface(constants.geometry, pixel);
    let exists = is_inside & (surface.depth > 0.0) & has_lobe(pixel);
    let given = sample_at(pixel, surface);
    var sample = Sample(f32(exists) * given.light, f32(exists) * given.distance, f32(exists) * given.worth);
    var rays = Rays(-1.0, 0.0);
    if glossy() || shadow() {
        rays = rays_around(local, sample.distance, surface);
    }
    var old = reproject(pixel, surface, rays);
    let evidence = evidence_of(sample, old);
    let verdict = weigh_evidence(group_origin, local, evidence);

    let shared_staleness = group_staleness(verdict, select(old_account.y, 0.0, scalar()));
    let account = updated_account(group_origin, verdict.group_brightness, shared_staleness);
    let usual = select(account.brightness / max(account.pixels, 1.0), USUAL_SCALAR, scalar());
    // Beside a glint, what is usual in the workgroup says nothing about a pixel.
    let may_glint = glossy() && (direct() || surface.roughness < GLINT_ROUGHNESS);
    if may_glint && !scalar() {
        old = without_afterglow(old, evidence.brightness, verdict, usual);
    }
    var limit = 1e6;
    if !scalar() {
        limit = firefly_limit(verdict, usual, brightness(old.light), may_glint);
        sample.light *= withhold(evidence.brightness, limit, verdict);
    }
    let noise = noise_of(evidence, verdict, old, select(usual, 0.0, may_glint), limit);
    let share = saturate(verdict.old_variance / (FULL_GROUP_SHARE * verdict.group_variance + 1e-20));
    let staleness = verdict.staleness + share * shared_staleness + by_kind(STEADY_STALENESS);
    var estimate = blended(old, sample, noise, rays.hit, staleness);
    if !exists {
        estimate = Estimate(given.light, 0.0, 0.0, 0.0, 0.0);
    }
    if is_inside {
        textureStore(estimates, pixel, pack_estimate(estimate, select(0.5, dither_at(pixel), exists)).xyxy);
    }

    if !scalar() {
        workgroupBarrier();
    }
    if keeps_account {
        close_account(account_index, account, verdict);
    }
}
