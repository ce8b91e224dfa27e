//! Times one effect.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use framelift_core::{Effect, Memory, Timing, Timings};
use framelift_offline::{Gpu, Runner};
use serde::{Serialize, Serializer};

/// A GPU takes this long under load to reach its full clock; before that, short passes time up to five times slow.
const WARM_UP: Duration = Duration::from_millis(400);
/// It keeps that clock over a pause this short, and then only the effect's history has to fill.
const STAYS_WARM: Duration = Duration::from_millis(200);
const SETTLING: Duration = Duration::from_millis(40);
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
    /// The CPU's time to record it, with timing off.
    pub cpu_us: f64,
    /// The time to create its context again, when the pipelines have been compiled once.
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

/// Times one thing after another on a GPU.
pub struct Stopwatch {
    /// How many frames each median is of.
    frames: usize,
    /// When it last gave the GPU work.
    busy_at: Option<Instant>,
}

impl Stopwatch {
    /// Each median will be of `frames` frames.
    pub fn new(frames: usize) -> Self {
        Self { frames, busy_at: None }
    }

    /// Warms up, then plays on. `play` gets rising numbers from 0; returns the range of those that count.
    pub fn play(&mut self, mut play: impl FnMut(usize) -> Result<()>) -> Result<Range<usize>> {
        // The first frame may wait for a compiler, and has no history.
        play(0)?;
        let warm_up = if self.busy_at.is_some_and(|then| then.elapsed() < STAYS_WARM) { SETTLING } else { WARM_UP };
        let (mut next, start) = (1, Instant::now());
        while next < 2 || start.elapsed() < warm_up {
            play(next)?;
            next += 1;
        }
        let (first, start) = (next, Instant::now());
        while next - first < self.frames && (next - first < MIN_FRAMES || start.elapsed() < ROUND_LIMIT) {
            play(next)?;
            next += 1;
        }
        self.busy_at = Some(Instant::now());
        Ok(first..next)
    }

    /// Times calls of `play`, which runs all the work of the rendered frame whose number it gets, in as many runs each
    /// time.
    pub fn measure<E: Effect>(
        &mut self,
        gpu: &Gpu,
        options: &E::Options,
        mut play: impl FnMut(&mut Runner<E>, usize) -> Result<()>,
    ) -> Result<Cost> {
        let mut round = |timing| -> Result<_> {
            let (start, mut cpu_us) = (Instant::now(), Vec::new());
            let mut runner = Runner::timed(gpu, options, timing)?;
            let create_ms = rounded(start.elapsed().as_secs_f64() * 1e3);
            let counted = self.play(|step| {
                let before = runner.recording_time();
                play(&mut runner, step).map(|()| cpu_us.push((runner.recording_time() - before).as_secs_f64() * 1e6))
            })?;
            let runs = runner.finish()?;
            let frames = runs.rchunks((runs.len() / counted.end).max(1)).take(counted.len()).map(<[_]>::to_vec);
            let frames = frames.collect();
            Ok(Round { frames, cpu_us: median(cpu_us.drain(counted)), create_ms, memory: runner.memory() })
        };
        // Timestamps cost the CPU time that a host does not pay.
        let (whole, split, untimed) = (round(Timing::Total)?, round(Timing::Passes)?, round(Timing::Off)?);

        let mut passes: Vec<(&str, f64)> = Vec::new();
        for &(name, _) in split.frames.iter().flatten().flat_map(|run| &run.passes) {
            if passes.iter().all(|pass| pass.0 != name) {
                passes.push((name, split.typical(|run| run.passes.iter().filter(|p| p.0 == name).map(|p| p.1).sum())));
            }
        }
        Ok(Cost {
            gpu_ms: whole.typical(|run| run.total_ms),
            cpu_us: untimed.cpu_us,
            create_ms: untimed.create_ms,
            memory_mib: rounded(untimed.memory.total_bytes as f64 / MIB),
            scratch_mib: rounded(untimed.memory.scratch_bytes as f64 / MIB),
            passes,
        })
    }
}

/// One context's life.
struct Round {
    /// The runs of each frame that counts.
    frames: Vec<Vec<Timings>>,
    cpu_us: f64,
    create_ms: f64,
    memory: Memory,
}

impl Round {
    fn typical(&self, of: impl Fn(&Timings) -> f64) -> f64 {
        median(self.frames.iter().map(|runs| runs.iter().map(&of).sum()))
    }
}
