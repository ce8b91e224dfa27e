//! Curved paths help smooth motion, and do not harm abrupt motion.

use framelift::generate::Paths;
use glam::{Vec3, vec3};

use super::rig::{Given, Rig, assert_at_least, even};
use super::world::World;

/// How many decibels curved paths gain over straight ones.
fn gain(rig: &mut Rig, camera: fn(f32) -> Vec3, times: &[f32], given: Given) -> f32 {
    let world = World { camera, card: Some(|_| -0.5), ..World::LAYERS };
    let frames = rig.film(&world, times, given);
    let [curved, straight] = [Paths::Curved, Paths::Straight].map(|paths| {
        rig.settings.paths = paths;
        rig.score(&world, times, &frames)
    });
    curved - straight
}

/// A turn at a new speed in each frame, as under a mouse.
fn turned(speeds: [f32; 6], time: f32) -> Vec3 {
    Vec3::Z * (0..).zip(speeds).map(|(frame, speed)| speed * (time - frame as f32).clamp(0.0, 1.0)).sum::<f32>()
}

#[test]
fn smooth_acceleration_is_followed() {
    let mut rig = Rig::new();
    let camera = |time: f32| vec3(0.02 * time * time, 0.0, 0.012 * time * (time - 5.0));
    for given in Given::ALL {
        for times in [&even(0..6)[..], &[0.0, 1.2, 1.9, 3.2, 4.0, 5.3]] {
            assert_at_least!(gain(&mut rig, camera, times, given), 2.0, (given, times));
        }
    }
}

#[test]
fn abrupt_motion_and_uneven_times_lose_nothing() {
    let mut rig = Rig::new();
    let stop: fn(f32) -> Vec3 = |time| turned([0.05, 0.05, 0.05, 0.0, 0.0, 0.0], time);
    let reversal = |time| turned([0.05, 0.05, 0.05, -0.05, -0.05, 0.05], time);
    let mouse = |time| turned([0.02, 0.07, 0.04, 0.06, -0.01, 0.03], time);
    let strafe = |time: f32| vec3(0.3 * (time - 3.0).abs(), 0.0, 0.0);
    let steady = |time| vec3(0.2 * time, 0.0, 0.03 * time);
    let (even, uneven) = (even(0..7), [0.0, 0.6, 2.0, 2.5, 4.1, 4.8, 6.0]);
    let cases = [
        ("stop", stop, &even[..]),
        ("reversal", reversal, &even),
        ("mouse", mouse, &even),
        ("strafe", strafe, &even),
        ("uneven", steady, &uneven),
    ];
    for (name, camera, times) in cases {
        for given in Given::ALL {
            assert_at_least!(gain(&mut rig, camera, times, given), -0.3, (name, given));
        }
    }
}

#[test]
fn a_jolt_in_slow_footage_is_not_smoothed_over() {
    let times = [0.0, 5.0, 10.0, 15.0, 20.0, 25.0];
    let reversal = |time| turned([0.05, 0.05, 0.05, -0.05, -0.05, 0.0], time / 5.0);
    assert_at_least!(gain(&mut Rig::new(), reversal, &times, Given::Color), -0.3);
}
