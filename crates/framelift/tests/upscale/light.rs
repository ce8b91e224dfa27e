//! High dynamic range and exposure.

use framelift::upscale::{Exposure, UpscaleModel};
use framelift::{Format, Size};
use framelift_offline::{FeatureLevel, Gpu, Pixels};
use glam::{Vec2, Vec3, Vec4, vec2, vec3};

use crate::rig::{DISPLAY, Frame, MIDDLE, Rig, gpu, likeness, options, settled_score, tested_model};
use crate::world::{Point, World, crossing, pixel_centers};

const TINT: Vec3 = vec3(1.0, 0.7, 0.4);

/// The largest relative error, over the pixels that `counts`.
fn worst_error(world: impl World, frame: u32, picture: &[Vec4], counts: impl Fn(Vec2) -> bool) -> f32 {
    let errors = pixel_centers(DISPLAY).zip(picture).filter(|&(at, _)| counts(at));
    errors
        .map(|(at, pixel)| (pixel.truncate() / world(at, frame).color.truncate() - 1.0).abs().max_element())
        .fold(0.0, f32::max)
}

#[test]
fn smooth_areas_come_back_within_two_percent_with_no_bands() {
    for level in [FeatureLevel::Baseline, FeatureLevel::All] {
        let mut rig = Rig::tested(&Gpu::for_tests(level));
        for brightness in [0.001, 0.03, 1.0, 30.0, 1000.0, 10_000.0] {
            for (exposure, speed) in [(Exposure::Auto, 0.0), (Exposure::Value(1.0), 0.0), (Exposure::Value(1.0), 0.7)] {
                let ramp = |at: Vec2, frame| {
                    let light = TINT * brightness * (0.005 * (at.x - speed * frame as f32)).exp();
                    Point { motion: vec2(-speed, 0.0), ..Point::still(light) }
                };
                let pictures = rig.play_with(ramp, 12, |_, _, frame| Frame { exposure: exposure.clone(), ..frame });
                for frame in [0, 1, 11] {
                    let error = worst_error(ramp, frame, &pictures[frame as usize], |_| true);
                    assert!(error < 0.02, "{error} at {brightness}, in frame {frame}");
                }
                let row = &pictures[11][20 * 96..][4..92];
                let steps = row.windows(2).map(|pair| (pair[1].x / pair[0].x).ln());
                assert!(
                    steps.clone().all(|step| (0.002..0.008).contains(&step)),
                    "bands at {brightness}: {:?}",
                    Vec::from_iter(steps)
                );
            }
        }
    }
}

#[test]
fn deep_shadow_and_ten_thousand_times_white_share_a_frame() {
    let mut rig = Rig::tested(&gpu());
    let stripes = |at: Vec2, _| Point::still(TINT * 10f32.powi((at.x / 12.0).clamp(0.0, 7.0) as i32 - 3));
    let sun = |at: Vec2, _| Point::still(TINT * if at.distance(MIDDLE) < 9.0 { 10_000.0 } else { 0.001 });
    let slope = |at: Vec2, _| Point::still(TINT * 1e-3 * 1e7f32.powf(at.x / 96.0));
    for exposure in [Exposure::Auto, Exposure::Value(1.0), Exposure::Value(200.0)] {
        let mut last = |world: &dyn World| {
            rig.play_with(world, 20, |_, _, frame| Frame { exposure: exposure.clone(), ..frame }).remove(19)
        };
        let errors = [
            worst_error(stripes, 19, &last(&stripes), |at| (at.x % 12.0 - 6.0).abs() < 1.0),
            worst_error(sun, 19, &last(&sun), |at| (at.distance(MIDDLE) - 9.0).abs() > 6.0),
            worst_error(slope, 19, &last(&slope), |at| (at.x - 48.0).abs() < 42.0),
        ];
        // The slope rises by 18% a pixel. Far past the range that counts, it comes in steps of two pixels.
        let slope_limit = if matches!(exposure, Exposure::Value(200.0)) { 0.12 } else { 0.02 };
        assert!(errors[0] < 0.02 && errors[1] < 0.02 && errors[2] < slope_limit, "{errors:?}");
    }
}

#[test]
fn a_sub_pixel_highlight_keeps_its_energy_over_the_jitter_cycle() {
    let mut rig = Rig::tested(&gpu());
    for (side, corner) in
        [(0.6, vec2(48.2, 32.1)), (0.9, vec2(48.6, 31.7)), (1.0, vec2(47.0, 33.0)), (1.6, vec2(48.1, 32.7))]
    {
        let glint = |at: Vec2, _| {
            let inside = (at - corner).min_element() >= 0.0 && (at - corner).max_element() < side;
            Point::still(Vec3::splat(if inside { 1000.0 } else { 0.1 }))
        };
        let energy = |picture: &Vec<Vec4>| {
            let near = pixel_centers(DISPLAY).zip(picture).filter(|(at, _)| at.distance(corner) < 4.0);
            near.map(|(_, pixel)| pixel.y).sum::<f32>()
        };
        let energies: Vec<_> = rig.play(glint, 128)[96..].iter().map(energy).collect();
        let mean = energies.iter().sum::<f32>() / 32.0;
        let swing = energies.iter().map(|energy| (energy / mean - 1.0).abs()).fold(0.0, f32::max);
        // The samples themselves go from nothing to 4,000 and back.
        assert!(swing < 0.33, "side {side}: {energies:?}");
    }
}

/// `crossing`, `gain` times as bright, with the results scaled back.
fn play_scaled(rig: &mut Rig, gain: f32, adjust: impl Fn(&Rig, Frame) -> Frame) -> Vec<Vec<Vec4>> {
    let scaled = |at, frame| crossing(at, frame).lit(gain * crossing(at, frame).color.truncate());
    let pictures = rig.play_with(scaled, 20, |rig, _, frame| adjust(rig, frame));
    pictures.into_iter().map(|picture| picture.into_iter().map(|pixel| pixel / gain).collect()).collect()
}

#[test]
fn a_scenes_brightness_moves_no_score() {
    let gpu = gpu();
    for model in [tested_model(), UpscaleModel::Spatial] {
        let mut rig = Rig::new(&gpu, options(model));
        let scores = [1.0, 0.003, 0.1, 37.0, 9000.0]
            .map(|gain| settled_score(crossing, &play_scaled(&mut rig, gain, |_, frame| frame)));
        assert!(scores.iter().all(|score| (score - scores[0]).abs() < 0.05), "{model:?}: {scores:?}");
    }
}

#[test]
fn exposure_from_a_value_an_image_or_pre_exposure_gives_one_picture() {
    let mut rig = Rig::tested(&gpu());
    let plain = play_scaled(&mut rig, 1.0, |_, frame| Frame { exposure: Exposure::Value(1.0), ..frame });
    let by_value = play_scaled(&mut rig, 64.0, |_, frame| Frame { exposure: Exposure::Value(1.0 / 64.0), ..frame });
    let by_image = play_scaled(&mut rig, 64.0, |rig, frame| {
        let image = rig.upload(&Pixels::from_fn(Format::R32Float, Size::new(1, 1), |_, _| [1.0 / 64.0; 4]));
        Frame { exposure: Exposure::Image(image), ..frame }
    });
    let wrong = play_scaled(&mut rig, 64.0, |_, frame| Frame { exposure: Exposure::Value(1.0), ..frame });
    assert!(likeness(&plain, &by_value) > 60.0 && likeness(&plain, &by_image) > 60.0);
    assert!(likeness(&plain, &wrong) < 45.0, "exposure is ignored");

    // A pre-exposure that leaps from frame to frame must not disturb history.
    let pre_exposure = |frame: u32| [0.125, 16.0, 2.0][frame as usize % 3];
    let leaping: Vec<Vec<Vec4>> = (0..20)
        .map(|index| {
            let world = |at, frame| crossing(at, frame).lit(pre_exposure(frame) * crossing(at, frame).color.truncate());
            let adjust = |_: &Rig, _: &_, frame| Frame {
                pre_exposure: pre_exposure(index),
                exposure: Exposure::Value(1.0),
                ..frame
            };
            rig.step(world, index, adjust).into_iter().map(|pixel| pixel / pre_exposure(index)).collect()
        })
        .collect();
    assert!(likeness(&plain, &leaping) > 60.0);
}

#[test]
fn a_changing_exposure_keeps_history() {
    let mut rig = Rig::tested(&gpu());
    let steady = rig.play_with(crossing, 24, |_, _, frame| Frame { exposure: Exposure::Value(1.0), ..frame });
    let swinging: Vec<_> = (0..24)
        .map(|index| {
            rig.step(crossing, index, |_, _, frame| Frame {
                exposure: Exposure::Value([0.7, 1.4][index as usize % 2]),
                ..frame
            })
        })
        .collect();
    assert!(settled_score(crossing, &swinging) > settled_score(crossing, &steady) - 0.3);
}
