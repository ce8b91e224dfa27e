// Cuts fireflies down, and enters their light in the ledger, from which `repay.wgsl` gives it back.

#include "denoise/accumulate/change.wgsl"
#include "denoise/ledger.wgsl"

var<storage, read_write> ledger: array<Account>;

// A sample may be this many times as bright as anything near it in space or time.
const FIREFLY_RATIO = 10.0;
// Two fireflies side by side would vouch for each other, so neighbours count up to this many times what is usual in the
// workgroup. Not so below this roughness, where a few bright pixels are a glint.
const MAX_AROUND_OF_USUAL = 4.0;
const GLINT_ROUGHNESS = 0.4;
// Glossy history is afterglow if it is this many times as bright as all samples near it, and above this share of what
// is usual. Light that only rare samples find seldom meets both.
const AFTERGLOW_RATIO = 10.0;
const AFTERGLOW_OF_USUAL = 0.25;
// The ledger ignores this much staleness. If fireflies could shorten its memory, they would count for too much.
const LEDGER_PATIENCE = 0.3;
// Steps in the workgroup's brightness, for adding up what is withheld.
const WITHHELD_STEPS = 1048576.0;

var<workgroup> withheld_steps: atomic<u32>;
// The fields of an `Account`, a type that workgroup memory cannot share with a buffer.
var<workgroup> old_account: vec4f;

fn open_account(index: u32) {
    let old = ledger[index];
    let fields = vec4(old.brightness, old.withheld, old.pixels, old.frames);
    old_account = select(vec4(0.0), fields, constants.has_history != 0u);
    atomicStore(&withheld_steps, 0u);
}

// The workgroup's account with this frame in it, but for what this frame withholds.
fn updated_account(group_origin: vec2i, brightness_sum: f32, staleness: f32) -> Account {
    let area = max(min(group_origin + GROUP_SIDE, lens.size) - max(group_origin, vec2(0)), vec2(0));
    let frames = min(discounted(old_account.w, max(staleness - LEDGER_PATIENCE, 0.0)) + 1.0, MAX_SAMPLES);
    let means = mix(old_account.xyz, vec3(brightness_sum, 0.0, f32(area.x * area.y)), 1.0 / frames);
    return Account(means.x, means.y, means.z, frames);
}

fn firefly_limit(verdict: Verdict, usual: f32, old_brightness: f32, may_glint: bool) -> f32 {
    let around = select(min(verdict.around, MAX_AROUND_OF_USUAL * usual), verdict.around, may_glint);
    return FIREFLY_RATIO * max(max(usual, around), old_brightness);
}

// Returns the share of a sample that is kept.
fn withhold(sample_brightness: f32, limit: f32, verdict: Verdict) -> f32 {
    if sample_brightness <= limit {
        return 1.0;
    }
    atomicAdd(&withheld_steps, u32((sample_brightness - limit) / verdict.group_brightness * WITHHELD_STEPS));
    return limit / sample_brightness;
}

// Resampling spreads a glint a little in each frame, and its variance with it, so no test of change would see that.
fn without_afterglow(old: Estimate, sample_brightness: f32, verdict: Verdict, usual: f32) -> Estimate {
    let level = max(verdict.around, sample_brightness);
    let old_brightness = brightness(old.light);
    let glows = verdict.around > 0.0 && old_brightness > max(AFTERGLOW_RATIO * level, AFTERGLOW_OF_USUAL * usual);
    let share = select(1.0, level / (old_brightness + 1e-20), glows);
    return Estimate(old.light * share, old.recent * share, old.variance * share * share, old.samples, old.hit);
}

// After a barrier.
fn close_account(index: u32, account: Account, verdict: Verdict) {
    let withheld = f32(atomicLoad(&withheld_steps)) / WITHHELD_STEPS * verdict.group_brightness / account.frames;
    ledger[index] = Account(account.brightness, account.withheld + withheld, account.pixels, account.frames);
}
