//! Cuts, and what only looks like one.

use framelift::generate::{GenerateFrame, Generated};
use glam::{Vec4, vec3};

use super::rig::{Given, Picture, Rig, assert_at_least, even};
use super::world::World;

#[test]
fn across_a_cut_the_frame_is_real_unless_detection_is_off() {
    let mut rig = Rig::new();
    let paint = |time| Picture::of(&World { seed: if time < 1.5 { 1 } else { 2 }, ..World::PAN }, time);
    for given in Given::ALL {
        let frames = rig.painted(&World::PAN, &even(0..4), given, paint);
        let real = rig.download(&frames[2].color);
        rig.settings.detect_cuts = true;
        assert!(rig.play(&frames[..3])[1] == real, "{given:?}");
        assert!(rig.report().is_cut());
        assert!(rig.generate(&rig.pair(&frames, 1).at_step(1, 4)) == real, "{given:?}");
        assert_at_least!(rig.between(&frames, 2).psnr(&paint(2.5)), 50.0, given);
        assert!(!rig.report().is_cut());
        rig.settings.detect_cuts = false;
        assert!(rig.play(&frames[..3])[1] != real, "{given:?}");
    }
}

#[test]
fn flashes_and_fades_are_interpolated() {
    let mut rig = Rig::new();
    let lights = [("flash", 1.0, 0.6), ("white-out", 1.0, 1.0), ("fade", 0.0, 0.6), ("black-out", 0.0, 1.0)];
    for (name, towards, share) in lights {
        let paint =
            |time| Picture::of(&World::PAN, time).map(|_, color| color.lerp(Vec4::splat(towards), share * time));
        for given in [Given::Camera, Given::Color] {
            let result = rig.play(&rig.painted(&World::PAN, &even(0..2), given, paint)).remove(0);
            assert!(!rig.report().is_cut(), "{name}");
            // With one frame blank, colour alone cannot tell the motion. At the edges only one frame shows the wall.
            let floor = match (share == 1.0, given) {
                (false, _) => 50.0,
                (true, Given::Color) => 20.0,
                (true, _) => 33.0,
            };
            assert_at_least!(result.psnr_where(&paint(0.5), |at| (at.x - 128.0).abs() < 120.0), floor, (name, given));
        }
    }
}

#[test]
fn whip_pans_are_interpolated() {
    let mut rig = Rig::new();
    let quarter = World { camera: |time| vec3(4.0 * time, 0.6 * time, 0.0), ..World::PAN };
    let half = World { camera: |time| vec3(7.0 * time, 0.0, 0.0), ..World::PAN };
    for (world, given, floor) in
        [(quarter, Given::Color, 25.0), (quarter, Given::Camera, 39.0), (half, Given::Camera, 39.0)]
    {
        let result = rig.play(&rig.film(&world, &even(0..2), given)).remove(0);
        assert!(!rig.report().is_cut(), "{given:?}");
        assert_at_least!(result.psnr(&Picture::of(&world, 0.5)), floor, given);
    }
}

#[test]
fn nothing_is_generated_across_a_gap_or_a_reset_and_the_next_pair_resumes() {
    let (mut rig, times) = (Rig::new(), [0.0, 1.0, 5.0, 6.0]);
    let mut frames = rig.film(&World::PAN, &times, Given::Camera);
    frames.iter_mut().zip([10, 11, 15, 16]).for_each(|(real, id)| real.id = id);
    let after_reset = GenerateFrame { reset: true, ..rig.pair(&frames, 2) };
    let cases = [
        (rig.pair(&frames, 0), Generated::Interpolated, 0.5),
        (rig.pair(&frames, 1), Generated::RealAfterGap, 5.0),
        (rig.pair(&frames, 2), Generated::Interpolated, 5.5),
        (after_reset, Generated::RealAfterReset, 6.0),
    ];
    for (frame, outcome, time) in cases {
        assert_eq!(rig.runner.run(&frame).unwrap(), outcome);
        let floor = if outcome == Generated::Interpolated { 50.0 } else { 69.0 };
        assert_at_least!(rig.download(&rig.output).psnr(&Picture::of(&World::PAN, time).rounded()), floor, outcome);
    }
}
