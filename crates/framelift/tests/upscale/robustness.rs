//! Odd sizes, broken pixels and resets.

use framelift::upscale::{UpscaleModel, UpscaleOptions};
use framelift::{Format, Size};
use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::rig::{DISPLAY, Frame, MIDDLE, Rig, as_is, gpu, options, options_at, tested_model};
use crate::world::{Point, REINHARD, crossing, paving, pixel_centers, psnr, shown};

const FLAT: Vec3 = vec3(0.2, 0.5, 1.5);

fn stays_flat(rig: &mut Rig, velocity: Vec2) -> bool {
    let pictures = rig.play(|_, _| Point { motion: velocity, ..Point::still(FLAT) }, 3);
    pictures.iter().flatten().all(|pixel| (pixel.truncate() / FLAT - 1.0).abs().max_element() < 0.003 && pixel.w == 1.0)
}

#[test]
fn tiny_and_odd_sizes_work() {
    let gpu = gpu();
    for model in [tested_model(), UpscaleModel::Spatial] {
        for (render, display) in
            [([1, 1], [1, 1]), ([1, 1], [3, 2]), ([2, 2], [4, 4]), ([63, 17], [125, 35]), ([481, 271], [961, 541])]
        {
            let options = options_at(model, display.into());
            assert!(
                stays_flat(&mut Rig { render: render.into(), ..Rig::new(&gpu, options) }, Vec2::ZERO),
                "{render:?} to {display:?}"
            );
        }
    }
}

#[test]
fn a_slope_lands_in_place_at_any_render_size() {
    let gpu = gpu();
    let display = Size::new(131, 77);
    let slope = |at: Vec2, _| Point::still(Vec3::splat(0.3 + 0.004 * at.x + 0.003 * at.y));
    for model in [tested_model(), UpscaleModel::Spatial] {
        let rig = std::cell::RefCell::new(Rig::new(&gpu, options_at(model, display)));
        let config =
            ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() };
        let result = TestRunner::new(config).run(&(40..=display.width, 24..=display.height), |(width, height)| {
            let rig = &mut *rig.borrow_mut();
            rig.render = Size::new(width, height);
            prop_assert!(stays_flat(rig, vec2(3.3, -1.2)));
            for (at, pixel) in pixel_centers(display).zip(&rig.play(slope, 4)[3]) {
                let inside = at.min_element() > 6.0 && at.x < 125.0 && at.y < 71.0;
                prop_assert!(!inside || (pixel.x - slope(at, 0).color.x).abs() < 0.004, "{model:?} at {at}: {pixel}");
            }
            Ok(())
        });
        result.unwrap();
    }
}

#[test]
fn broken_pixels_stay_local_and_are_gone_in_four_frames() {
    let gpu = gpu();
    let breakages: [fn(Point, f32) -> Point; 3] = [
        |point, bad| Point { color: Vec4::splat(bad), ..point },
        |point, bad| Point { nearness: bad, ..point },
        |point, bad| Point { motion: Vec2::splat(bad), ..point },
    ];
    for model in [tested_model(), UpscaleModel::Spatial] {
        let mut rig = Rig::new(&gpu, UpscaleOptions { alpha: true, ..options(model) });
        let clean = rig.play(crossing, 13);
        for (plane, broken) in breakages.into_iter().enumerate() {
            for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -3.0] {
                let world = |at: Vec2, frame| {
                    let hit = frame == 8 && (at - MIDDLE).abs().max_element() <= 1.0;
                    if hit { broken(crossing(at, frame), bad) } else { crossing(at, frame) }
                };
                let pictures = rig.play(world, 13);
                assert!(pictures.iter().flatten().all(|pixel| pixel.is_finite() && pixel.min_element() >= 0.0));
                let [dirty, sound] = [&pictures, &clean].map(|pictures| shown(&pictures[8], REINHARD));
                for ((at, a), b) in pixel_centers(DISPLAY).zip(dirty).zip(sound) {
                    assert!(at.distance(MIDDLE) < 10.0 || a.distance(b) < 0.01, "{bad} in plane {plane} reached {at}");
                }
                let alike = psnr(&shown(&pictures[12], REINHARD), &shown(&clean[12], REINHARD));
                assert!(alike > 48.0, "{bad} in plane {plane} of {model:?} lasts: {alike} dB");
            }
        }
    }
}

#[test]
fn a_reset_leaves_nothing_of_the_old_picture() {
    let mut rig = Rig::tested(&gpu());
    let memory = rig.upscaler.memory();
    let mut play = |old_gain: f32| {
        let world =
            |at: Vec2, frame| Point::still(if frame < 10 { old_gain * paving(at * old_gain) } else { paving(at) });
        let mut pictures = Vec::new();
        for index in 0..20 {
            pictures.push(
                rig.step(world, index, |rig, shot, frame| Frame { reset: index % 5 == 0, ..as_is(rig, shot, frame) }),
            );
        }
        pictures
    };
    let (a, b) = (play(1.0), play(40.0));
    assert!((10..20).all(|index| psnr(&shown(&a[index], REINHARD), &shown(&b[index], REINHARD)) > 60.0));
    assert_eq!(rig.upscaler.memory(), memory);
}

#[test]
fn a_black_frame_and_an_empty_exposure_image_do_no_harm() {
    let mut rig = Rig::tested(&gpu());
    let from_black = |at, frame| if frame < 3 { Point::still(Vec3::ZERO) } else { crossing(at, frame) };
    let automatic = rig.play(from_black, 24);
    let unset = rig.play_with(from_black, 24, |rig, _, frame| {
        let zero = framelift_offline::Pixels::from_fn(Format::R32Float, Size::new(1, 1), |_, _| [0.0; 4]);
        Frame { exposure: framelift::upscale::Exposure::Image(rig.upload(&zero)), ..frame }
    });
    let usual = crate::rig::settled_score(crossing, &rig.play(crossing, 24));
    for pictures in [automatic, unset] {
        assert!(pictures[2].iter().all(|pixel| pixel.truncate() == Vec3::ZERO));
        assert!(crate::rig::settled_score(crossing, &pictures) > usual - 0.3);
    }
}
