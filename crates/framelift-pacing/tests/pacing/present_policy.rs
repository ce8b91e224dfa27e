use std::collections::HashSet;

use framelift_pacing::Refresh;
use framelift_pacing::present::PresentMode::{Fifo, FifoRelaxed, Immediate, Mailbox};
use framelift_pacing::present::{self, Acquisition, Content, ImageCount, Semaphores, Shortfall};

const SEMAPHORES: Semaphores = Semaphores { frames_in_flight: 2, frames: 4, images: 7 };

type Answer = Result<u32, &'static str>;

fn acquire(frame: u64, answers: &[Answer]) -> Result<Acquisition<&'static str>, Shortfall<&'static str>> {
    let mut calls = answers.iter().enumerate();
    present::acquire_images(&SEMAPHORES, frame, answers.len(), |call| {
        let (place, answer) = calls.next().unwrap();
        assert_eq!(call.required, place == 0);
        *answer
    })
}

fn contents(acquisition: &Acquisition<&str>, reset: bool) -> Vec<(u32, Content)> {
    present::plan(&acquisition.images, reset).map(|step| (step.image, step.content)).collect()
}

#[test]
fn the_mode_is_fifo_or_relaxed_fifo_and_never_mailbox_or_immediate() {
    let all = [Immediate, Mailbox, Fifo, FifoRelaxed];
    assert_eq!(present::choose_mode(&all, Refresh::Fixed), Fifo);
    assert_eq!(present::choose_mode(&all, Refresh::Variable), FifoRelaxed);
    assert_eq!(present::choose_mode(&[Immediate, Mailbox, Fifo], Refresh::Variable), Fifo);
}

#[test]
fn the_image_count_is_the_minimum_plus_the_factor_within_the_surfaces_limit() {
    assert_eq!(present::image_count(3, 0, 2), ImageCount { images: 5, frames: 2 });
    assert_eq!(present::image_count(2, 8, 4), ImageCount { images: 6, frames: 4 });
    assert_eq!(present::image_count(2, 3, 4), ImageCount { images: 3, frames: 2 });
    assert_eq!(present::image_count(3, 3, 2), ImageCount { images: 3, frames: 1 });
}

#[test]
fn the_plan_is_generated_then_real() {
    let acquisition = acquire(0, &[Ok(5), Ok(0), Ok(6), Ok(2)]).unwrap();
    let generated = Content::Generated;
    assert_eq!(
        contents(&acquisition, false),
        [(5, generated(0.25)), (0, generated(0.5)), (6, generated(0.75)), (2, Content::Real)]
    );
}

#[test]
fn after_a_reset_every_held_image_gets_the_real_frame() {
    assert_eq!(contents(&acquire(0, &[Ok(1), Ok(2)]).unwrap(), true), [(1, Content::Real), (2, Content::Real)]);
}

#[test]
fn earlier_images_stay_usable_when_a_later_acquire_fails() {
    let acquisition = acquire(0, &[Ok(3), Err("out of date")]).unwrap();
    assert_eq!(acquisition.shortfall, Some(Shortfall::Failed("out of date")));
    assert_eq!(contents(&acquisition, false), [(3, Content::Real)]);

    let acquisition = acquire(0, &[Ok(3), Ok(1), Err("timeout"), Ok(2)]).unwrap();
    assert_eq!(contents(&acquisition, false), [(3, Content::Generated(0.5)), (1, Content::Real)]);
    assert_eq!(acquire(0, &[Err("lost"), Ok(1)]), Err(Shortfall::Failed("lost")));
}

#[test]
fn an_image_returned_twice_or_out_of_range_is_not_planned() {
    for image in [3, 7] {
        let acquisition = acquire(0, &[Ok(3), Ok(image)]).unwrap();
        assert_eq!((acquisition.images.len(), acquisition.shortfall), (1, Some(Shortfall::InvalidImage(image))));
    }
}

#[test]
fn acquire_semaphores_follow_frames_in_flight_and_present_semaphores_follow_images() {
    let mut waits = HashSet::new();
    for frame in [10, 11] {
        for step in present::plan(&acquire(frame, &[Ok(6), Ok(0), Ok(3), Ok(1)]).unwrap().images, false) {
            assert!(step.wait_semaphore < SEMAPHORES.acquire_count() && waits.insert(step.wait_semaphore));
            assert!(
                step.present_semaphore < SEMAPHORES.present_count() && step.present_semaphore == step.image as usize
            );
        }
    }
}
