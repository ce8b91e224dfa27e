//! The resolution governor, against a GPU whose timestamps arrive late.

use std::collections::VecDeque;

use framelift_pacing::{Governor, GovernorConfig};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::MS;

const DISPLAY: [u32; 2] = [3840, 2160];
const TARGET_MS: f64 = 16.0;
const STEP_AT: usize = 100;

/// Each frame's width and milliseconds, where `cost` takes the frame's number and its share of the display's pixels.
fn play(late_frames: usize, mut cost: impl FnMut(usize, f64) -> f64) -> Vec<(u32, f64)> {
    let mut governor =
        Governor::new(GovernorConfig { max_ratio: 3.0, ..GovernorConfig::new(DISPLAY, 16 * MS) }).unwrap();
    let mut in_flight = VecDeque::new();
    let frame = |frame| {
        let size = governor.render_size();
        let ms = cost(frame, f64::from(size[0] * size[1]) / f64::from(DISPLAY[0] * DISPLAY[1]));
        in_flight.push_back((size, (ms * 1e6) as u64));
        if let Some((size, gpu_ns)) = in_flight.pop_front_if(|_| frame >= late_frames) {
            governor.measured(size, gpu_ns).unwrap();
        }
        (size[0], ms)
    };
    (0..STEP_AT + 300).map(frame).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn it_settles_within_30_frames_of_a_load_step_and_never_turns_back(
        fixed_ms in 0.0..8.0,
        before_ms in 16.0..55.0,
        after_ms in 16.0..55.0,
        late_frames in 0..4usize,
    ) {
        let frames = play(late_frames, |frame, area| fixed_ms + area * if frame < STEP_AT { before_ms } else { after_ms });
        let (widths, last) = (frames[STEP_AT..].iter().map(|&(width, _)| width), frames.last().unwrap().0);
        prop_assert!(widths.clone().is_sorted() || widths.rev().is_sorted(), "it turned back");
        for &(width, ms) in &frames[STEP_AT + 30..] {
            prop_assert!((0.85 * TARGET_MS..=1.001 * TARGET_MS).contains(&ms), "{ms} ms");
            prop_assert!(width.abs_diff(last) < last / 30, "{width} became {last}");
        }
    }

    #[test]
    fn scatter_and_hitches_do_not_make_it_hunt(seed: u64, pixels_ms in 16.0..55.0) {
        let mut random = fastrand::Rng::with_seed(seed);
        let frames = play(2, |frame, area| {
            let hitch = if frame % 41 < 2 { 3.0 } else { 1.0 };
            (3.0 + area * pixels_ms) * (0.95 + 0.1 * random.f64()) * hitch
        });
        let widths = Vec::from_iter(frames[STEP_AT..].iter().map(|&(width, _)| width));
        prop_assert!(widths.is_sorted() || widths.iter().rev().is_sorted(), "{widths:?}");
    }
}

#[test]
fn it_keeps_to_its_limits_and_comes_back_from_them() {
    let frames = play(2, |frame, area| area * if frame < STEP_AT { 1000.0 } else { 5.0 });
    assert_eq!([frames[STEP_AT].0, frames[STEP_AT + 30].0], [1280, 3840]);
}

#[test]
fn bad_numbers_are_refused_and_change_nothing() {
    let usual = GovernorConfig::new(DISPLAY, 16 * MS);
    let mut governor = Governor::new(GovernorConfig { min_ratio: 1.5, ..usual }).unwrap();
    let refusals = [
        governor.configure(GovernorConfig { max_ratio: f32::NAN, ..usual }),
        governor.configure(GovernorConfig { min_ratio: 3.0, ..usual }),
        governor.configure(GovernorConfig { display_size: [0, 4], ..usual }),
        governor.measured(DISPLAY, 0),
    ];
    let starts = ["max_ratio is NaN", "max_ratio is 2", "a side of display_size is 0", "gpu_ns is 0"];
    assert!(refusals.iter().zip(starts).all(|(refusal, start)| refusal.unwrap_err().to_string().starts_with(start)));
    assert_eq!(governor.render_size(), [2560, 1440]);
}
