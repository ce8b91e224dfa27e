//! Added delay and pacing, from a [frame log](framelift_pacing::log).

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use framelift_pacing::log::{self, Entry};
use framelift_pacing::simulator::{Cadence, WARM_UP_FRAMES};
use serde::Serialize;

use crate::provenance::Provenance;

/// Ten hours at 240 pictures a second.
const MAX_BYTES: u64 = 512 << 20;

/// What one swapchain showed.
#[derive(Serialize)]
pub struct Run {
    pub name: String,
    shown_frames: usize,
    generated_frames: usize,
    shown_hz: f64,
    /// The share of times that the display gave; the rest are planned ones.
    measured_share: f64,
    missed_refreshes: u64,
    error_spread_ms: f64,
    median_interval_ms: f64,
    p99_interval_ms: f64,
    added_delay_ms: f64,
    max_added_delay_ms: f64,
    pub provenance: Provenance,
    #[serde(skip)]
    pub intervals_ms: Vec<f64>,
    #[serde(skip)]
    pub added_delays_ms: Vec<f64>,
}

type Column = (&'static str, fn(&Run) -> Option<String>);

fn ms(time_ns: i64) -> f64 {
    time_ns as f64 / 1e6
}

impl Run {
    pub const COLUMNS: [(&str, &[Column]); 2] = [
        (
            "Added delay",
            &[
                ("mean ms", |run| Some(format!("{:.2}", run.added_delay_ms))),
                ("most ms", |run| Some(format!("{:.2}", run.max_added_delay_ms))),
            ],
        ),
        (
            "Pacing",
            &[
                ("shown", |run| Some(run.shown_frames.to_string())),
                ("generated", |run| Some(run.generated_frames.to_string())),
                ("a second", |run| Some(format!("{:.1}", run.shown_hz))),
                ("missed", |run| Some(run.missed_refreshes.to_string())),
                ("spread ms", |run| Some(format!("{:.2}", run.error_spread_ms))),
                ("median ms", |run| Some(format!("{:.2}", run.median_interval_ms))),
                ("99th percentile ms", |run| Some(format!("{:.2}", run.p99_interval_ms))),
                ("times measured", |run| Some(format!("{:.0}%", 100.0 * run.measured_share))),
            ],
        ),
    ];

    /// `None` if there is no interval to judge.
    fn new(logged: &log::Run, name: String) -> Option<Self> {
        // Where a run is long enough to spare them, the frames in which the scheduler settles are left out.
        let reals: Vec<_> = (0..logged.entries.len()).filter(|&index| logged.entries[index].shown.real).collect();
        let entries = &logged.entries[if reals.len() >= 2 * WARM_UP_FRAMES { reals[WARM_UP_FRAMES] } else { 0 }..];
        let shown: Vec<_> = entries.iter().map(|entry| entry.shown).collect();
        let mut intervals_ns: Vec<_> =
            shown.array_windows().map(|[a, b]| b.shown_ns.saturating_sub(a.shown_ns) as i64).collect();
        let intervals_ms: Vec<_> = intervals_ns.iter().copied().map(ms).collect();
        intervals_ns.sort_unstable();
        let (last, count) = (intervals_ns.len().checked_sub(1)?, entries.len() as f64);
        let cadence = Cadence::of(&shown, intervals_ns[last / 2].max(1) as u64);
        let added_delays_ms: Vec<_> = entries.iter().map(Entry::added_delay_ns).map(ms).collect();
        let facts = logged.facts.iter().map(|(name, value)| (name.clone(), value.clone().into())).collect();
        Some(Self {
            name,
            shown_frames: shown.len(),
            generated_frames: shown.iter().filter(|shown| !shown.real).count(),
            shown_hz: 1e3 * intervals_ms.len() as f64 / intervals_ms.iter().sum::<f64>().max(1e-6),
            measured_share: entries.iter().filter(|entry| entry.measured).count() as f64 / count,
            missed_refreshes: cadence.missed_refreshes,
            error_spread_ms: ms(cadence.error_spread_ns as i64),
            median_interval_ms: ms(intervals_ns[last / 2]),
            p99_interval_ms: ms(intervals_ns[last - last / 100]),
            added_delay_ms: added_delays_ms.iter().sum::<f64>() / count,
            max_added_delay_ms: added_delays_ms.iter().copied().fold(f64::MIN, f64::max),
            provenance: serde_json::from_value(serde_json::Value::Object(facts)).unwrap_or_default(),
            intervals_ms,
            added_delays_ms,
        })
    }
}

pub fn read(path: &Path) -> Result<Vec<Run>> {
    let read = || -> Result<_> {
        let bytes = fs::metadata(path)?.len();
        ensure!(bytes <= MAX_BYTES, "it holds {} MiB; the limit is {}", bytes >> 20, MAX_BYTES >> 20);
        let logged = log::parse(&encoding_rs::UTF_8.decode(&fs::read(path)?).0)?;
        let runs: Vec<_> =
            logged.iter().zip(1..).filter_map(|(run, number)| Run::new(run, format!("swapchain {number}"))).collect();
        ensure!(
            !runs.is_empty(),
            "it has no two pictures of one swapchain; `framelift run --frame-log FILE` writes such a log"
        );
        Ok(runs)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
