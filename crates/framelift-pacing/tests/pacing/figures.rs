//! The documented figures, at every documented rate and many phases between source and display.

use framelift_pacing::simulator::{RATES_HZ, Report, Scenario, Setup};
use framelift_pacing::{Config, Display, Mode, Policy, Queueing, Refresh};

use crate::{MS, period_ns};

const SEEDS: u64 = 20;

/// Adaptive mode and a fixed factor, each on fixed and on variable refresh.
fn setups(scenario: Scenario) -> impl Iterator<Item = Setup> {
    RATES_HZ.into_iter().flat_map(move |(source_hz, display_hz)| {
        (0..SEEDS).flat_map(move |seed| {
            let adaptive = Setup { seed, ..Setup::new(source_hz, display_hz, scenario) };
            let mut fixed = adaptive;
            fixed.config.mode = Mode::Fixed(adaptive.factor());
            let adaptive_variable = Setup { display: Display::variable(display_hz), ..adaptive };
            [adaptive, fixed, adaptive_variable, Setup { display: Display::variable(144.0), ..fixed }]
        })
    })
}

fn check(setups: impl Iterator<Item = Setup>, holds: impl Fn(&Setup, &Report) -> bool) {
    let mut failures = Vec::new();
    for setup in setups {
        let report = setup.run().unwrap();
        assert!(report.shown.len() > setup.frames, "{setup:?}");
        if !holds(&setup, &report) {
            let figures = Report { sources: Vec::new(), shown: Vec::new(), open_loop_shown: Vec::new(), ..report };
            failures.push(format!("{setup:?}\n{figures:?}"));
        }
    }
    assert!(failures.is_empty(), "{} runs failed:\n{}", failures.len(), failures[..failures.len().min(3)].join("\n\n"));
}

/// Adaptive mode at rates that divide, where it acts as a fixed factor.
fn aligns(setup: &Setup) -> bool {
    setup.config.mode == Mode::Adaptive && setup.display.refresh == Refresh::Fixed && setup.source_hz != 47.0
}

fn with_each_queueing(setup: Setup) -> [Setup; 3] {
    [Queueing::JustInTime, Queueing::Ahead, Queueing::Timed].map(|queueing| {
        let mut setup = setup;
        setup.config.queueing = queueing;
        setup
    })
}

fn with_each_policy(setup: Setup) -> [Setup; 2] {
    let mut quality = setup;
    quality.config.policy = Policy::Quality;
    [setup, quality]
}

#[test]
fn a_stable_source_misses_no_refresh() {
    let setups = setups(Scenario::Stable).flat_map(with_each_queueing).flat_map(with_each_policy);
    check(setups, |_, report| report.missed_refreshes == 0);
}

#[test]
fn jitter_spreads_by_under_a_millisecond_and_under_half_of_open_loop() {
    let setups = setups(Scenario::Jitter)
        .filter(|setup| setup.config.mode == Mode::Adaptive || setup.display.refresh == Refresh::Variable);
    check(setups, |_, report| report.error_spread_ns < MS && report.error_spread_ns <= report.open_loop_spread_ns / 2);
}

/// The hardest case: the shortest pairs do not fit into two refreshes, and already use half of the millisecond.
#[test]
fn sixty_doubled_on_144_hz_stays_under_a_millisecond_at_many_more_seeds() {
    let config = Config { mode: Mode::Fixed(2), ..Config::default() };
    let doubled = Setup { config, display: Display::variable(144.0), ..Setup::new(60.0, 144.0, Scenario::Jitter) };
    check((0..200).map(|seed| Setup { seed, ..doubled }), |_, report| report.error_spread_ns < MS);
}

#[test]
fn jitter_leaves_no_refresh_of_adaptive_mode_empty() {
    let setups = setups(Scenario::Jitter).filter(|setup| setup.config.mode == Mode::Adaptive);
    check(setups.flat_map(with_each_queueing), |_, report| report.missed_refreshes == 0);
}

#[test]
fn jitter_costs_a_fixed_factor_under_one_refresh_in_a_hundred() {
    let setups = setups(Scenario::Jitter).filter(|setup| setup.config.mode != Mode::Adaptive);
    check(setups, |_, report| report.missed_refreshes * 100 < report.shown.len() as u64);
}

#[test]
fn balanced_adds_at_most_the_pairs_share_plus_generation_plus_a_refresh() {
    let setups = setups(Scenario::Stable).filter(|setup| setup.config.mode != Mode::Adaptive || aligns(setup));
    check(setups, |setup, report| {
        let factor = u64::from(setup.factor());
        let share_ns = period_ns(setup.source_hz) * (factor - 1) / factor;
        report.max_added_delay_ns as u64 <= share_ns + setup.generation_ns + period_ns(setup.display.rate_hz)
    });
}

#[test]
fn adaptive_adds_at_most_the_longest_interval_plus_generation_plus_a_refresh() {
    let setups = setups(Scenario::Stable).chain(setups(Scenario::Jitter));
    check(setups.filter(|setup| setup.config.mode == Mode::Adaptive).flat_map(with_each_policy), |setup, report| {
        let bound_ns = report.longest_source_interval_ns + setup.generation_ns + period_ns(setup.display.rate_hz);
        report.max_added_delay_ns as u64 <= bound_ns
    });
}

#[test]
fn content_never_goes_back_and_cadence_returns_within_ten_frames() {
    let faults = [Scenario::LongFrame, Scenario::SlowBackEnd, Scenario::ModeChange, Scenario::LateCallback];
    check(faults.into_iter().flat_map(setups).flat_map(with_each_queueing), |_, report| {
        let forwards = report.shown.windows(2).all(|pair| pair[0].time_ns < pair[1].time_ns);
        forwards && report.fault_ns.is_some() && report.recovery_frames <= 10
    });
}

#[test]
fn the_scheduler_reports_the_delay_that_the_display_saw() {
    check(setups(Scenario::Stable), |setup, report| {
        let tolerance_ns = period_ns(setup.display.rate_hz) / 4;
        report.stats.measured && report.stats.added_delay_ns.abs_diff(report.added_delay_ns) < tolerance_ns
    });
}

#[test]
fn quality_waits_longer_than_balanced() {
    for setup in setups(Scenario::Stable) {
        let [balanced, quality] = with_each_policy(setup).map(|setup| setup.run().unwrap().added_delay_ns);
        // Adaptive mode lines real frames up with refreshes under either policy when it can.
        assert!(quality > balanced || (setup.config.mode == Mode::Adaptive && quality == balanced), "{setup:?}");
    }
}

#[test]
fn adaptive_mode_shows_every_real_frame_when_the_rates_divide() {
    check(setups(Scenario::Stable).filter(aligns), |setup, report| {
        let real = report.shown.iter().filter(|shown| shown.real).count();
        real * usize::from(setup.factor()) == report.shown.len()
    });
}

#[test]
fn a_run_repeats_exactly() {
    let setup = Setup::new(47.0, 120.0, Scenario::Jitter);
    assert_eq!(setup.run().unwrap(), setup.run().unwrap());
}
