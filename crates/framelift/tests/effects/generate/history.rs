//! The history of the automatic mask.

use framelift::generate::{GenerateDebugView, GenerateFrame};
use framelift::hud::HudMode;
use framelift::{Rect, Size};
use glam::vec2;

use super::hud::{FAST_PAN, film};
use super::rig::{Frame, Given, Real, Rig, assert_at_least, even};

/// Two frames with UI, then four without, so that from the second pair on the mask only fades.
fn fading() -> (Rig, Vec<Real>) {
    let mut rig = Rig::new();
    (rig.settings.hud, rig.settings.debug_view) = (HudMode::Auto, Some(GenerateDebugView::StableMask));
    let mut frames = rig.film(&FAST_PAN, &even(0..6), Given::Camera);
    frames.splice(..2, film(&rig, &FAST_PAN, &even(0..2), Given::Camera, HudMode::Auto));
    (rig, frames)
}

fn mask_of(rig: &mut Rig, frame: &Frame) -> f32 {
    rig.generate(frame).at(vec2(128.0, 72.0)).x
}

/// The mask at the crosshair after each of `pairs`, from a reset.
fn masks<const N: usize>(rig: &mut Rig, frames: &[Real], pairs: [usize; N]) -> [f32; N] {
    rig.reset(frames);
    pairs.map(|index| mask_of(rig, &rig.pair(frames, index)))
}

#[test]
fn the_mask_engages_at_once_and_releases_by_elapsed_time() {
    let (mut rig, mut frames) = fading();
    let [first, _, _, _, quick] = masks(&mut rig, &frames, [0, 1, 2, 3, 4]);
    assert_eq!(first, 1.0);
    assert!((0.8..0.95).contains(&quick), "{quick}");
    // One pair of four times the length releases as much as four.
    frames[2].time_ns = frames[5].time_ns;
    assert_at_least!(0.01, (masks(&mut rig, &frames, [0, 1])[1] - quick).abs());
}

#[test]
fn a_repeated_or_earlier_pair_leaves_the_mask_alone() {
    let (mut rig, frames) = fading();
    let [_, _, second, third] = masks(&mut rig, &frames, [0, 1, 2, 3]);
    assert!(third < second);
    assert_eq!(
        masks(&mut rig, &frames, [0, 1, 1, 2, 2, 0, 1, 2, 3])[3..],
        [second, second, second, second, second, third]
    );
}

#[test]
fn a_reset_or_a_change_of_mode_or_size_clears_the_mask() {
    let (mut rig, frames) = fading();
    let changes: [fn(&mut Frame); 3] = [
        |frame| frame.reset = true,
        |frame| frame.settings.hud = HudMode::None,
        |frame| frame.settings.rect = Rect::new(0, 0, Size::new(250, 140)),
    ];
    for change in changes {
        masks(&mut rig, &frames, [0, 1]);
        let mut frame = rig.pair(&frames, 2);
        change(&mut frame);
        rig.generate(&frame);
        let next = rig.pair(&frames, 3);
        assert_eq!(mask_of(&mut rig, &next), 0.0);
    }
}

#[test]
fn a_generator_made_like_another_starts_fresh() {
    let (mut rig, frames) = fading();
    masks(&mut rig, &frames, [0, 1]);
    let mut copy = Rig::with(&rig.gpu, rig.runner.effect().options().clone());
    let frame = rig.pair(&frames, 2);
    assert_eq!(mask_of(&mut copy, &GenerateFrame { output: rig.output.clone(), ..frame.clone() }), 0.0);
    assert_at_least!(mask_of(&mut rig, &frame), 0.9);
}
