//! Each call of the presenter's that can fail does so in turn.

use std::ffi::CStr;

use framelift_core::stream::Frame;
use framelift_core::{Error, Result};
use framelift_pacing::{Display, Mode};
use framelift_test_display::{CONTEXT_PARTS, Fault};
use framelift_vulkan::presenter::{Feedback, Presentation, PresenterOptions};
use framelift_vulkan::stream::Queue;

use crate::rig::{Rig, eventually};

const REFRESH_HZ: f64 = 240.0;

/// Presents until a generated frame is out, or until real ones have gone on after generation failed.
fn play(rig: &Rig, frames: &[Frame<Queue>; 2]) -> Result<()> {
    let presenter = rig.presenter(&PresenterOptions { refresh_hz: Some(REFRESH_HZ), ..rig.options(Mode::Fixed(2)) });
    let (mut id, mut result, mut real_at_failure) = (0, Ok(()), None);
    eventually(|| {
        id += 1;
        let mut frame = frames[id as usize % 2].clone();
        (frame.real.id, frame.real.time_ns) = (id, presenter.wait_for_frame_start());
        result = presenter.present(Presentation::new(frame));
        let status = presenter.status();
        let real = status.pacing.presented_real;
        if let Some(error) = status.generation_error {
            assert!(matches!(error, Error::OutOfMemory(_) | Error::DeviceLost), "{error}");
            real_at_failure.get_or_insert(real);
        }
        result.is_err() || status.pacing.presented_generated > 0 || real_at_failure.is_some_and(|then| real > then + 1)
    });
    result
}

fn fail_each_call(exempt: &'static [&'static CStr]) {
    for fault in Fault::ALL {
        let mut rig = Rig::with_validation(Feedback::DisplayTiming, fault.can_be_validated());
        let (monitor, frames) = (rig.monitor.clone(), [rig.frame(1), rig.frame(1)]);
        monitor.set_display(Display::fixed(REFRESH_HZ));
        monitor.faults.exempt(exempt);
        play(&rig, &frames).unwrap();
        eventually(|| rig.session.collect());
        let (before, mut endings) = (monitor.faults.live(), 0);
        for passing in 0.. {
            monitor.faults.inject(fault, passing);
            let result = play(&rig, &frames);
            let Some(command) = monitor.faults.mend() else { break };
            let case = format!("{fault:?} in call {passing}, {command}: {result:?}");
            assert!(result.as_ref().err().is_none_or(|error| fault.explains(error)), "{case}");
            endings += u32::from(result.is_err());
            eventually(|| rig.session.collect());
            assert_eq!(monitor.faults.live(), before, "{case}");
        }
        drop(frames);
        assert!(endings > 0 && rig.held_images() == 0, "{fault:?}");
    }
}

#[test]
fn whichever_call_fails_real_frames_go_on_or_present_says_why_and_nothing_leaks() {
    fail_each_call(CONTEXT_PARTS);
}

#[test]
#[ignore = "slow"]
fn the_same_holds_for_each_part_of_the_generator() {
    fail_each_call(&[]);
}
