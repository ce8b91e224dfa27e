//! What changes with no motion vectors to say so.

use framelift::Format;
use framelift::upscale::UpscaleModel;
use glam::{Vec2, Vec3, Vec4, vec2, vec3};

use crate::rig::{DISPLAY, Frame, MIDDLE, Rig, gpu, options, settled_score};
use crate::world::{Point, REINHARD, World, hash, lettering, panning, psnr, shown, truth};

const GONE_AT: u32 = 24;

/// How much of a thing is left in each frame without it, as a share of itself. `world` is told whether it is there.
fn ghosts<W: Fn(Vec2, u32, bool) -> Point>(rig: &mut Rig, world: W) -> impl Fn(u32) -> f32 + use<W> {
    let mut play = |shown_until| rig.play(|at, frame| world(at, frame, frame < shown_until), GONE_AT + 5);
    let (after, never) = (play(GONE_AT), play(0));
    move |frames_without| {
        let frame = GONE_AT + frames_without - 1;
        let [after, never] = [&after, &never].map(|pictures| shown(&pictures[frame as usize], REINHARD));
        let [with, without] =
            [true, false].map(|there| truth(|at, _| world(at, frame, there), frame, DISPLAY, REINHARD));
        let thing = |index: usize| with[index] - without[index];
        let left: f32 = (0..with.len()).map(|index| (after[index] - never[index]).dot(thing(index))).sum();
        left / (0..with.len()).map(|index| thing(index).length_squared()).sum::<f32>()
    }
}

#[test]
fn what_vanishes_or_switches_off_is_all_but_gone_in_four_frames() {
    let mut rig = Rig::tested(&gpu());
    type Covers = fn(Vec2) -> bool;
    let shapes: [(&str, Covers); 4] = [
        ("disc", |at| at.distance(MIDDLE) < 12.0),
        ("lettering", |at| lettering(at, 2.3)),
        ("bulbs", |at| (at.rem_euclid(Vec2::splat(13.3)) - 6.0).length() < 1.8),
        ("wires", |at| (at.x + 0.3 * at.y).rem_euclid(17.0) < 1.5),
    ];
    let mut failures = Vec::new();
    for (shape, covers) in shapes {
        for (light, color) in
            [("dark", Vec3::splat(0.01)), ("red", vec3(0.9, 0.1, 0.05)), ("glaring", Vec3::splat(50.0))]
        {
            for (ground, velocity, solid) in [
                ("flat", None, false),
                ("still", Some(Vec2::ZERO), false),
                ("still, solid", Some(Vec2::ZERO), true),
                ("panning", Some(vec2(1.3, 0.4)), false),
            ] {
                let left = ghosts(&mut rig, |at, frame, there| {
                    let behind =
                        velocity.map_or(Point::still(Vec3::splat(0.2)), |velocity| panning(velocity)(at, frame));
                    if !(there && covers(at + behind.motion * frame as f32)) {
                        return behind;
                    }
                    Point { nearness: if solid { 0.03 } else { behind.nearness }, ..behind.lit(color) }
                });
                // Thin things that differ from a detailed ground in hue alone are the known weak case.
                let thin = matches!(shape, "bulbs" | "wires");
                let limits = match (light, ground) {
                    ("red", _) if thin && ground != "flat" => [0.14, 0.11],
                    _ if shape == "disc" => [0.05, 0.05],
                    _ => [0.11, 0.05],
                };
                let left = [left(4), left(5)];
                println!("{light} {shape} on {ground}: {left:.3?}");
                if !(left[0].abs() < limits[0] && left[1].abs() < limits[1]) {
                    failures.push(format!("{light} {shape} on {ground}: {left:.3?}"));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}

fn ticker(stroke: f32, speed: f32) -> impl World + Copy {
    move |at: Vec2, frame: u32| {
        Point::still(if lettering(at + vec2(speed * frame as f32, 0.3), stroke) {
            vec3(2.0, 1.2, 0.2)
        } else {
            Vec3::splat(0.03)
        })
    }
}

#[test]
fn a_scrolling_sign_is_as_legible_as_with_the_spatial_model() {
    let gpu = gpu();
    let (mut temporal, mut spatial) = (Rig::tested(&gpu), Rig::new(&gpu, options(UpscaleModel::Spatial)));
    let signs = [(1.7, 0.6), (1.7, 1.5), (1.7, 4.1), (2.6, 0.6), (2.6, 1.5), (2.6, 4.1), (4.3, 2.2)];
    let legible = signs.map(|(stroke, speed)| {
        let sign = ticker(stroke, speed);
        let [ours, plain] = [&mut temporal, &mut spatial].map(|rig| settled_score(sign, &rig.play(sign, 24)));
        // Thin strokes that move further than their width each frame look like aliasing, and are partly averaged.
        let allowed_loss_db = if speed > stroke { 1.5 } else { 0.0 };
        println!("strokes of {stroke} at {speed}: {ours:.2} dB against {plain:.2}");
        ours > plain - allowed_loss_db
    });
    assert!(!legible.contains(&false), "{legible:?}");
}

#[test]
fn sparks_with_no_motion_and_no_mask_leave_no_trails() {
    let spark_at = |spark: u32, frame: u32| {
        let cell = Vec2::splat(spark as f32);
        vec2(8.0 + 3.1 * frame as f32, 6.0 + 13.0 * spark as f32 + (hash(cell, 1) - 0.5) * 0.4 * frame as f32)
    };
    let ground = panning(Vec2::ZERO);
    let sparks = |at: Vec2, frame: u32| {
        let glow: f32 = (0..5).map(|spark| 12.0 * (-at.distance_squared(spark_at(spark, frame)) / 2.0).exp()).sum();
        let point = ground(at, frame);
        point.lit(point.color.truncate() + glow * vec3(1.0, 0.6, 0.2))
    };
    let mut rig = Rig::tested(&gpu());
    let [with, without] = [rig.play(sparks, 25), rig.play(ground, 25)].map(|pictures| shown(&pictures[24], REINHARD));
    let excess_at = |frame| {
        let places = (0..5).map(|spark| spark_at(spark, frame)).map(|at| at.y as usize * 96 + at.x as usize);
        places.map(|index| with[index].x - without[index].x).sum::<f32>() / 5.0
    };
    assert!(excess_at(24) > 0.2, "the sparks are faint: {}", excess_at(24));
    assert!((12..=20).all(|frame| excess_at(frame) < 0.05 * excess_at(24)), "{}", excess_at(20));
}

#[test]
fn a_still_flare_does_not_shimmer() {
    let flare = |at: Vec2, _| Point::still(Vec3::splat(0.05 + 30.0 / (1.0 + at.distance_squared(MIDDLE + 0.3))));
    let pictures = Rig::tested(&gpu()).play(flare, 64);
    for pair in pictures[32..].windows(2) {
        let [a, b] = [0, 1].map(|index| shown(&pair[index], REINHARD));
        let largest = a.iter().zip(&b).map(|(a, b)| (*a - *b).abs().max_element()).fold(0.0, f32::max);
        assert!(psnr(&a, &b) > 50.0 && largest < 0.03, "{} dB, {largest} at most", psnr(&a, &b));
    }
}

#[test]
fn a_full_reactive_mask_leaves_nothing_of_history() {
    let noise =
        |seed| move |at: Vec2, frame: u32| Point::still(Vec3::splat(0.1 + hash(at, if frame < 9 { seed } else { 0 })));
    let mut rig = Rig::tested(&gpu());
    let mut play = |seed, mask: f32| {
        rig.play_with(noise(seed), 10, |rig, shot, frame| {
            let reactive = Some(rig.upload(&shot.plane(Format::R8Unorm, |_| Vec4::splat(mask))));
            Frame { reactive, ..frame }
        })
    };
    let [masked, unmasked] = [1.0, 0.0].map(|mask| crate::rig::likeness(&play(1, mask), &play(2, mask)));
    assert!(masked > unmasked + 8.0, "{masked} dB alike with the mask, {unmasked} without");
}
