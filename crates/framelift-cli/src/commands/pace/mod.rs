//! `framelift pace`.

mod plot;
mod presenter;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use framelift_core::Size;
use framelift_pacing::simulator::{Cadence, RATES_HZ, Scenario, Setup, Shown};
use framelift_pacing::{Config, Display, Mode, Policy, Stats, log};
use serde::Serialize;

use super::options::{GpuArgs, number_within, parse_size};
use super::say;
use crate::files::start_frame_log;
use crate::provenance::Provenance;
use plot::Plot;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Run only this scenario [default: all]
    #[arg(long, value_parser = PossibleValuesParser::new(Scenario::ALL.map(Scenario::name)).try_map(scenario))]
    scenario: Option<Scenario>,
    /// The source's frames a second [default: six common pairs of rates]
    #[arg(long, value_parser = number_within(1.0, 10_000.0))]
    source_hz: Option<f32>,
    /// The display's refresh rate, or its top rate with --variable [default: 120 with --source-hz]
    #[arg(long, value_parser = number_within(10.0, 1000.0))]
    display_hz: Option<f32>,
    /// The display has variable refresh
    #[arg(long)]
    variable: bool,
    /// adaptive, 2, 3, 4 or off
    #[arg(long, default_value_t)]
    factor: Mode,
    /// Less delay, or more headroom
    #[arg(long, default_value = "balanced", value_parser = ["balanced", "quality"])]
    policy: String,
    /// The time to generate one pair's frames
    #[arg(long, default_value_t = 2.0, value_parser = number_within(0.0, 1000.0))]
    generation_ms: f32,
    /// Picks the jitter, and the phase between source and display
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Also write the plot to this SVG file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Also write the plotted run's frame log, for `framelift analyze --log`
    #[arg(long, value_name = "FILE")]
    frame_log: Option<PathBuf>,
    /// The source frames in a run
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u32).range(100..=100_000))]
    frames: u32,
    /// Run the real presenter in a window, in place of the simulator [default: stable, from 47 Hz]
    #[arg(long, conflicts_with = "generation_ms")]
    presenter: bool,
    /// The size of that window
    #[arg(long, default_value = "640x360", value_parser = parse_size, requires = "presenter")]
    size: Size,
    #[command(flatten)]
    gpu: GpuArgs,
}

fn scenario(name: String) -> Result<Scenario, &'static str> {
    Scenario::ALL.into_iter().find(|scenario| scenario.name() == name).ok_or("no such scenario")
}

#[derive(Default, Serialize)]
struct Row {
    source_hz: f64,
    display_hz: f64,
    scenario: &'static str,
    factor: String,
    variable_refresh: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    feedback: Option<String>,
    generation_ms: f64,
    shown_frames: usize,
    missed_refreshes: u64,
    error_spread_ms: f64,
    open_loop_spread_ms: Option<f64>,
    added_delay_ms: f64,
    max_added_delay_ms: f64,
    recovery_frames: Option<usize>,
}

/// The run that is plotted.
struct Featured {
    plot: Plot,
    shown: Vec<Shown>,
    /// Its delays, and whether they were measured.
    stats: Stats,
    provenance: Provenance,
}

fn ms(time_ns: i64) -> f64 {
    time_ns as f64 / 1e6
}

impl Args {
    fn config(&self) -> Config {
        let policy = if self.policy == "quality" { Policy::Quality } else { Policy::Balanced };
        Config { mode: self.factor, policy, ..Config::default() }
    }

    fn rates_hz(&self) -> Vec<(f64, f64)> {
        // Through text, so that 59.94 is reported as it was typed.
        let widen = |rate_hz: f32| rate_hz.to_string().parse().unwrap_or_default();
        let mut rates_hz = self.source_hz.map_or(RATES_HZ.to_vec(), |source_hz| vec![(widen(source_hz), 120.0)]);
        if let Some(display_hz) = self.display_hz {
            rates_hz.iter_mut().for_each(|rates_hz| rates_hz.1 = widen(display_hz));
            rates_hz.sort_by(|a, b| a.0.total_cmp(&b.0));
            rates_hz.dedup();
        }
        rates_hz
    }

    fn setup(&self, (source_hz, display_hz): (f64, f64), scenario: Scenario) -> Setup {
        Setup {
            display: if self.variable { Display::variable(display_hz) } else { Display::fixed(display_hz) },
            config: self.config(),
            seed: self.seed,
            frames: self.frames as usize,
            generation_ns: (f64::from(self.generation_ms) * 1e6) as u64,
            ..Setup::new(source_hz, display_hz, scenario)
        }
    }

    fn row(&self, setup: &Setup) -> Row {
        Row {
            source_hz: setup.source_hz,
            display_hz: setup.display.rate_hz,
            scenario: setup.scenario.name(),
            factor: self.factor.to_string(),
            variable_refresh: self.variable,
            generation_ms: ms(setup.generation_ns as i64),
            ..Row::default()
        }
    }

    /// Prints or saves a run, as the options ask.
    fn show(&self, Featured { plot, shown, stats, provenance }: &Featured) -> Result<()> {
        if let Some(path) = &self.frame_log {
            let facts = provenance.facts();
            let header = log::header(facts.iter().map(|(name, value)| (&name[..], value.clone())));
            start_frame_log(path, &(header + &log::lines(1, shown, stats)))?;
        }
        if let Some(path) = &self.plot {
            std::fs::write(path, plot.svg()).with_context(|| format!("cannot write the plot to {}", path.display()))?;
        }
        if self.json { Ok(()) } else { say(format_args!("{provenance}\n\n{}", plot.text())) }
    }
}

/// The rows, and the last run of the scenario that was asked for, or else of jitter.
fn simulate(args: &Args) -> Result<(Vec<Row>, Option<Featured>)> {
    let scenarios = args.scenario.map_or(Scenario::ALL.to_vec(), |scenario| vec![scenario]);
    let (mut rows, mut featured) = (Vec::new(), None);
    for rates_hz in args.rates_hz() {
        for &scenario in &scenarios {
            let setup = args.setup(rates_hz, scenario);
            let report = setup.run()?;
            rows.push(Row {
                shown_frames: report.shown.len(),
                missed_refreshes: report.missed_refreshes,
                error_spread_ms: ms(report.error_spread_ns as i64),
                open_loop_spread_ms: Some(ms(report.open_loop_spread_ns as i64)),
                added_delay_ms: ms(report.added_delay_ns),
                max_added_delay_ms: ms(report.max_added_delay_ns),
                recovery_frames: report.fault_ns.as_ref().map(|_| report.recovery_frames),
                ..args.row(&setup)
            });
            if scenario == args.scenario.unwrap_or(Scenario::Jitter) {
                let title = format!("{} to {} Hz, {}", rates_hz.0, rates_hz.1, scenario.name());
                let series = [("framelift", &report.shown[..]), ("open loop", &report.open_loop_shown[..])];
                let plot = Plot::new(title, &series, report.fault_ns.map(|fault_ns| fault_ns.start));
                let delay_ns = Cadence::of(&report.shown, u32::MAX.into()).mean_delay_ns;
                let stats = Stats { delay_ns, added_delay_ns: report.added_delay_ns, measured: true, ..report.stats };
                let (sync, presenting) = ("vsync".into(), "timed, on a simulated display".into());
                let provenance =
                    Provenance { sync, presenting, content: "a simulated source".into(), ..Provenance::own() };
                featured = Some(Featured { plot, shown: report.shown, stats, provenance });
            }
        }
    }
    Ok((rows, featured))
}

pub fn run(args: &Args) -> Result<()> {
    let (rows, featured) =
        if args.presenter { presenter::run(args).map(|(row, run)| (vec![row], Some(run))) } else { simulate(args) }?;
    featured.iter().try_for_each(|run| args.show(run))?;
    if args.json {
        return say(serde_json::to_string_pretty(
            &serde_json::json!({ "provenance": featured.map(|run| run.provenance), "results": rows }),
        )?);
    }
    say("source  display  scenario       shown  missed  spread ms  open loop ms  added ms  recovery frames")?;
    rows.iter().try_for_each(|row| {
        let Row { source_hz, display_hz, scenario, shown_frames: shown, missed_refreshes: missed, .. } = row;
        let Row { error_spread_ms: spread, added_delay_ms: added, .. } = row;
        let open = row.open_loop_spread_ms.map_or("-".into(), |spread_ms| format!("{spread_ms:.2}"));
        let recovery = row.recovery_frames.map_or("-".into(), |frames| frames.to_string());
        say(format_args!(
            "{source_hz:>6}  {display_hz:>7}  {scenario:<13}  {shown:>5}  {missed:>6}  {spread:>9.2}  {open:>12}  \
             {added:>8.2}  {recovery:>15}"
        ))
    })
}
