//! Times one effect.

use std::time::{Duration, Instant};

use anyhow::Result;
use framelift_core::{Effect, Timing};
use framelift_offline::{Gpu, Measurement, Runner};
use serde::{Serialize, Serializer};

/// A GPU takes this long under load to reach its full clock; before that, short passes time up to five times slow.
const WARM_UP: Duration = Duration::from_millis(400);
/// A round stops early after this long, which only a software driver needs.
const ROUND_LIMIT: Duration = Duration::from_secs(3);
/// The fewest frames that make a median.
const MIN_FRAMES: usize = 3;
const MIB: f64 = (1 << 20) as f64;

/// What one rendered frame costs. Times are medians.
#[derive(Debug, Serialize)]
pub struct Cost {
    /// All of its GPU work, by timestamps.
    pub gpu_ms: f64,
    /// The CPU's time to record it.
    pub cpu_us: f64,
    /// The time to create its context a second time, when the pipelines have been compiled once.
    pub create_ms: f64,
    /// What the effect allocates, without its inputs and outputs.
    pub memory_mib: f64,
    /// The part of that which holds nothing between frames.
    pub scratch_mib: f64,
    /// Each pass in order, from a further round; a pass that runs several times is summed.
    #[serde(serialize_with = "as_map")]
    pub passes: Vec<(&'static str, f64)>,
}

fn as_map<S: Serializer>(passes: &[(&str, f64)], json: S) -> Result<S::Ok, S::Error> {
    json.collect_map(passes.iter().copied())
}

/// The middle value, to four decimals.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    rounded(values.get(values.len() / 2).copied().unwrap_or_default())
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

/// Warms up, then plays `frames` frames more. `play` gets rising numbers from 0; returns the range of those that count.
pub fn warm_up_and_play(frames: usize, mut play: impl FnMut(usize) -> Result<()>) -> Result<std::ops::Range<usize>> {
    let (mut next, mut start) = (0, Instant::now());
    // The first frame may wait for a compiler, and has no history.
    while next < 2 || start.elapsed() < WARM_UP {
        play(next)?;
        start = if next == 0 { Instant::now() } else { start };
        next += 1;
    }
    let (first, start) = (next, Instant::now());
    while next - first < frames && (next - first < MIN_FRAMES || start.elapsed() < ROUND_LIMIT) {
        play(next)?;
        next += 1;
    }
    Ok(first..next)
}

/// Times `frames` calls of `play`, which runs all the work of the rendered frame whose number it gets, in as many
/// runs each time.
pub fn measure<E: Effect>(
    gpu: &Gpu,
    options: &E::Options,
    frames: usize,
    mut play: impl FnMut(&mut Runner<E>, usize) -> Result<()>,
) -> Result<Cost> {
    let mut create_ms = 0.0;
    let mut round = |timing| -> Result<_> {
        let start = Instant::now();
        let mut runner = Runner::timed(gpu, options, timing)?;
        create_ms = rounded(start.elapsed().as_secs_f64() * 1e3);
        let counted = warm_up_and_play(frames, |step| play(&mut runner, step))?;
        let runs = runner.finish()?;
        let by_frame = runs.rchunks((runs.len() / counted.end).max(1)).take(counted.len());
        Ok((by_frame.map(<[_]>::to_vec).collect::<Vec<_>>(), runner.memory()))
    };
    let ((whole, memory), (split, _)) = (round(Timing::Total)?, round(Timing::Passes)?);
    let typical = |frames: &[Vec<Measurement>], of: &dyn Fn(&Measurement) -> f64| {
        median(frames.iter().map(|runs| runs.iter().map(of).sum()))
    };

    let mut passes: Vec<(&str, f64)> = Vec::new();
    for &(name, _) in split.iter().flatten().flat_map(|run| &run.gpu.passes) {
        if passes.iter().all(|pass| pass.0 != name) {
            let time_ms = |run: &Measurement| run.gpu.passes.iter().filter(|p| p.0 == name).map(|p| p.1).sum();
            passes.push((name, typical(&split, &time_ms)));
        }
    }
    Ok(Cost {
        gpu_ms: typical(&whole, &|run| run.gpu.total_ms),
        cpu_us: typical(&whole, &|run| run.cpu.as_secs_f64() * 1e6),
        create_ms,
        memory_mib: rounded(memory.total_bytes as f64 / MIB),
        scratch_mib: rounded(memory.scratch_bytes as f64 / MIB),
        passes,
    })
}
