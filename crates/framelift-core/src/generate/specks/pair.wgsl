// Pairs a bucket's peak in the later frame with the most alike of the earlier frame's peaks around it, and refines the
// match. One workgroup per bucket.

#include "flow/fields.wgsl"
#include "generate/specks/speck.wgsl"

struct Constants {
    // The length of this pair over the last one's, or 0 if there was none.
    stretch: f32,
}

var<uniform> constants: Constants;
var residue: texture_2d<f32>;
var last_residue: texture_2d<f32>;
var peaks: texture_2d<f32>;
var guide: texture_2d<f32>;
var<storage, read> last_specks: array<Speck>;
var<storage, read_write> specks: array<Speck>;

// A thread for each bucket within reach.
const REACH = 5;
const SIDE = 2u * u32(REACH) + 1u;
const THREADS = 128u;
// What is near the camera is both bold and fast, so a peak this strong also seeks its equal twice as far away.
const BOLD_PEAK = 0.03;
const FAR_SIDE = 2u * SIDE - 1u;
const FAR_HANDICAP = 1.3;
// A weaker peak is noise.
const LEAST_PEAK = 0.012;
// The window that is compared: its taps along a side, and their spacing and deviation in cells.
const TAPS = 7u;
const TAP_SPACING = 1.5;
const WINDOW_SIGMA = 4.0;
// The mean square of a window that holds only noise.
const NOISE = 5e-5;
// The likeness that a match loses for the root of its slip in cells, and gains if the last pair's specks nearby slipped alike.
const SLIP_PENALTY = 0.045;
const HABIT_BONUS = 0.5;
// What it gains if the frame before the pair has a speck further along the same line, within this many cells.
const TRACK_BONUS = 0.3;
const TRACK_SLACK = 1.5;
// So many of the best peaks are refined, each on a grid of 5x5.
const FINALISTS = 3u;
const FINE_STEP = 0.25;

// The later frame's residue times the window's weight, that weight, and the weighted square.
var<workgroup> pattern: array<vec4f, TAPS * TAPS>;
// The slip of the last pair's specks nearby, in cells, the sharpness of their votes, and their weight.
var<workgroup> habits: array<vec4f, SIDE * SIDE>;
var<workgroup> slips: array<vec2f, THREADS>;
var<workgroup> likenesses: array<f32, THREADS>;
// For each election, a score above a thread's index.
var<workgroup> winners: array<atomic<u32>, FINALISTS + 2u>;
var<workgroup> own_peak: vec2f;

fn peak_centre(bucket: vec2i, cell: f32) -> vec2f {
    return vec2f(bucket * i32(BUCKET_CELLS)) + vec2f(vec2(u32(cell) % BUCKET_CELLS, u32(cell) / BUCKET_CELLS)) + 0.5;
}

fn place_in_square(index: u32, side: u32) -> vec2f {
    return vec2f(vec2(index % side, index / side)) - f32(side / 2u);
}

// The centre of the earlier frame's peak that a thread tries, and how near its strength is to `strength`; 0 for none.
fn candidate(bucket: vec2i, strength: f32, lane: u32) -> vec3f {
    var best = vec3(0.0);
    for (var round = 0u; round < select(1u, 5u, strength > BOLD_PEAK); round++) {
        let index = select((round - 1u) * THREADS + lane, lane, round == 0u);
        let side = select(FAR_SIDE, SIDE, round == 0u);
        let step = vec2i(place_in_square(index, side));
        let is_own = index < side * side && (round == 0u || any(abs(step) > vec2(REACH)));
        if is_own && all(vec2u(bucket + step) < vec2u(speck_grid.buckets)) {
            let other = textureLoad(peaks, bucket + step, 0).zw;
            let nearness = min(other.x, strength) / max(other.x, strength) / select(FAR_HANDICAP, 1.0, round == 0u);
            if other.x > select(0.6 * strength, 0.5 * LEAST_PEAK, round == 0u) && nearness > best.z {
                best = vec3(peak_centre(bucket + step, other.y), nearness);
            }
        }
    }
    return best;
}

fn likeness_at(centre: vec2f) -> f32 {
    var sums = vec2(0.0);
    for (var y = 0u; y < TAPS; y++) {
        for (var x = 0u; x < TAPS; x++) {
            let own = pattern[y * TAPS + x];
            let step = TAP_SPACING * (vec2f(vec2(x, y)) - f32(TAPS / 2u));
            let other = bilinear(residue, (centre + step) / speck_grid.size).zw;
            sums += vec2(dot(own.xy, other), own.z * dot(other, other) + own.w);
        }
    }
    return 2.0 * sums.x / sums.y;
}

fn continues_a_track(centre: vec2f, slip: vec2f) -> f32 {
    if constants.stretch == 0.0 {
        return 0.0;
    }
    let before = centre + slip + ground_motion_at(centre + slip) / speck_grid.cell_px + slip / constants.stretch;
    var most = length(bilinear(last_residue, before / speck_grid.size).zw);
    for (var index = 0u; index < 4u; index++) {
        most = max(most, length(bilinear(last_residue, (before + TRACK_SLACK * cross_step(index)) / speck_grid.size).zw));
    }
    return saturate(most / own_peak.x);
}

// How much a slip is to be expected.
fn prior(centre: vec2f, slip: vec2f) -> f32 {
    var votes = vec2(0.0, 0.01);
    for (var index = 0u; index < SIDE * SIDE; index++) {
        let habit = habits[index];
        if habit.w > 0.0 {
            let miss = slip - habit.xy;
            votes += habit.w * vec2(exp(-dot(miss, miss) * habit.z), 1.0);
        }
    }
    return HABIT_BONUS * votes.x / votes.y + TRACK_BONUS * continues_a_track(centre, slip) - SLIP_PENALTY * sqrt(length(slip));
}

// Returns the thread with the highest score above 0, or else the first.
fn elect(round: u32, score: f32, lane: u32) -> u32 {
    if score > 0.0 {
        atomicMax(&winners[round], (bitcast<u32>(score) & ~(THREADS - 1u)) | lane);
    }
    workgroupBarrier();
    return atomicLoad(&winners[round]) & (THREADS - 1u);
}

// Keeps scores above 0.
const LIFT = 2.0;

// Has the first `count` threads each try a slip, and returns the best with its likeness.
fn best_of(round: u32, centre: vec2f, slip: vec2f, bonus: f32, count: u32, lane: u32) -> vec3f {
    workgroupBarrier();
    var score = 0.0;
    if lane < count {
        slips[lane] = slip;
        likenesses[lane] = likeness_at(centre + slip);
        score = LIFT + likenesses[lane] + bonus;
    }
    let winner = elect(round, score, lane);
    return vec3(slips[winner], likenesses[winner]);
}

fn ground_motion_at(centre: vec2f) -> vec2f {
    let size = vec2f(textureDimensions(guide));
    return textureLoad(guide, vec2i(clamp(centre / speck_grid.size * size, vec2(0.0), size - 1.0)), 0).xy;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let bucket = vec2i(group.xy);
    if lane == 0u {
        own_peak = textureLoad(peaks, bucket, 0).xy;
        specks[bucket_index(bucket)] = Speck();
    }
    let peak = workgroupUniformLoad(&own_peak);
    if peak.x < LEAST_PEAK {
        return;
    }
    let centre = peak_centre(bucket, peak.y);
    let near = bucket + vec2i(place_in_square(lane, SIDE));
    let is_near = lane < SIDE * SIDE && all(vec2u(near) < vec2u(speck_grid.buckets));
    if lane < FINALISTS + 2u {
        atomicStore(&winners[lane], 0u);
    }
    if lane < TAPS * TAPS {
        let step = TAP_SPACING * place_in_square(lane, TAPS);
        let weight = exp(-0.5 * dot(step, step) / (WINDOW_SIGMA * WINDOW_SIGMA));
        let own = bilinear(residue, (centre + step) / speck_grid.size).xy;
        pattern[lane] = weight * vec4(own, 1.0, dot(own, own) + NOISE);
    }
    var habit = vec4(0.0);
    if is_near && constants.stretch > 0.0 {
        let last = last_specks[bucket_index(near)];
        let slip = last.slip / speck_grid.cell_px * constants.stretch;
        let spread = 1.5 + 0.15 * length(slip);
        habit = vec4(slip, 0.5 / (spread * spread), last.strength * last.likeness * last.likeness);
    }
    if lane < SIDE * SIDE {
        habits[lane] = habit;
    }
    workgroupBarrier();

    var score = 0.0;
    var slip = vec2(0.0);
    let other = candidate(bucket, peak.x, lane);
    if other.z > 0.0 {
        slip = other.xy - centre;
        score = LIFT + likeness_at(other.xy) + prior(centre, slip);
    }
    slips[lane] = slip;
    for (var round = 0u; round < FINALISTS; round++) {
        let winner = elect(round, score, lane);
        score = select(score, 0.0, lane == winner);
        slip = select(slip, slips[winner] + place_in_square(lane % 25u, 5u), lane / 25u == round);
    }
    var bonus = 0.0;
    if lane < 25u * FINALISTS {
        bonus = prior(centre, slip);
    }
    let rough = best_of(FINALISTS, centre, slip, bonus, 25u * FINALISTS, lane);
    let best = best_of(FINALISTS + 1u, centre, rough.xy + FINE_STEP * place_in_square(lane, 5u), 0.0, 25u, lane);
    if lane == 0u {
        let slip_px = best.xy * speck_grid.cell_px;
        let likeness = saturate(best.z);
        specks[bucket_index(bucket)] = Speck(
            centre * speck_grid.cell_px,
            slip_px + ground_motion_at(centre + best.xy),
            ground_motion_at(centre),
            slip_px,
            peak.x * likeness * likeness,
            likeness,
        );
    }
}
