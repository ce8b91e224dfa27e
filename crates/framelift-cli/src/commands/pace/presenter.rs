//! `framelift pace --presenter`: the real presenter, in a window.

use anyhow::{Result, ensure};
use framelift_pacing::simulator::{Cadence, Scenario, Setup, WARM_UP_FRAMES};

use super::plot::Plot;
use super::{Args, Featured, Row, ms};
use crate::provenance::Provenance;

const SOURCE_HZ: f64 = 47.0;

pub fn run(args: &Args) -> Result<(Row, Featured)> {
    let scenario = args.scenario.unwrap_or(Scenario::Stable);
    let is_the_sources = matches!(scenario, Scenario::Stable | Scenario::Jitter | Scenario::LongFrame);
    ensure!(is_the_sources, "--scenario is {}; with --presenter, give stable, jitter or long_frame", scenario.name());
    let (source_hz, display_hz) =
        args.rates_hz().pop().filter(|_| args.source_hz.is_some()).unwrap_or((SOURCE_HZ, 120.0));
    let setup = args.setup((source_hz, args.display_hz.map_or(display_hz, f64::from)), scenario);
    ensure!(args.display_hz.is_some() || !args.variable, "with --presenter, --variable needs --display-hz");
    let (schedule, told) = (setup.run()?.sources, args.display_hz.map(|_| setup.display));
    let mut measured = framelift_window::measure(args.size, &args.gpu.options(), setup.config, told, &schedule)?;
    let (stats, settled_ns) = (measured.status.pacing, measured.times_ns[WARM_UP_FRAMES]);
    measured.status.generation_error.map_or(Ok(()), Err)?;
    measured.shown.retain(|shown| shown.time_ns >= settled_ns);

    let setup = Setup { display: framelift_pacing::Display { rate_hz: stats.refresh_hz, ..setup.display }, ..setup };
    let cadence = Cadence::of(&measured.shown, setup.due_interval_ns((1e9 / stats.refresh_hz) as u64));
    let base_delay_ns = stats.delay_ns - stats.added_delay_ns;
    let row = Row {
        display_hz: (stats.refresh_hz * 100.0).round() / 100.0,
        feedback: Some(measured.status.feedback.to_string()),
        generation_ms: ms(stats.generation_ns as i64),
        shown_frames: measured.shown.len(),
        missed_refreshes: cadence.missed_refreshes,
        error_spread_ms: ms(cadence.error_spread_ns as i64),
        added_delay_ms: ms(cadence.mean_delay_ns - base_delay_ns),
        max_added_delay_ms: ms(measured.shown.iter().map(|shown| shown.delay_ns() - base_delay_ns).max().unwrap_or(0)),
        ..args.row(&setup)
    };
    let source = if stats.measured { "the display's times" } else { "planned times, for want of feedback" };
    let title = format!("The presenter at {source_hz} to {} Hz, by {source}", row.display_hz);
    let provenance = Provenance {
        model: "auto".into(),
        formats: "Bgra8Unorm colour".into(),
        sizes: args.size.to_string(),
        sync: "vsync".into(),
        presenting: format!("timed, by {source}"),
        content: "grey frames".into(),
        ..Provenance::on(&measured.device)
    };
    let plot = Plot::new(title, &[("framelift", &measured.shown)], None);
    Ok((row, Featured { plot, shown: measured.shown, stats, provenance }))
}
