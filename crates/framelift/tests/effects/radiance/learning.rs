use framelift::radiance::{RadianceOptions, SurfacePoint};
use glam::{Quat, Vec3, vec3};

use super::rig::{OPTIONS, Rig, Sample, UP, assert_all_near, floor, lit_floor, scattered};

#[test]
fn light_of_any_brightness_is_learnt_in_one_frame() {
    let mut rig = Rig::new(OPTIONS);
    rig.frame.reset = true;
    for scale in [1e-9, 1.0, 0.0, 1e11] {
        let light = [scale, 0.5 * scale, 0.01 * scale];
        assert_all_near(&rig.step(&lit_floor(0, light), &floor(100, 77)), light);
    }
}

#[test]
fn rare_bright_samples_keep_their_energy_unless_cut() {
    let mut rig = Rig::new(OPTIONS);
    let point = SurfacePoint::new([0.0; 3], UP);
    let samples = Vec::from_iter((0..1000).map(|index| (point, [if index == 0 { 1e5 } else { 1.0 }; 3])));
    assert_all_near(&rig.step(&samples, &[point]), [100.999; 3]);
    (rig.frame.reset, rig.frame.tuning.max_radiance) = (true, 101.0);
    assert_all_near(&rig.step(&samples, &[point]), [1.1; 3]);
}

#[test]
fn a_light_a_million_times_brighter_is_gone_within_30_frames_whenever_it_goes_out() {
    let mut rig = Rig::new(OPTIONS);
    let queries = floor(20, 77);
    let mut hold = |frames, light| (0..frames).map(|frame| rig.step(&lit_floor(frame, light)[..200], &queries)).last();
    for lit_frames in [1, 6, 13] {
        hold(lit_frames, [1e6; 3]);
        assert_all_near(&hold(30, [1.0; 3]).unwrap(), [1.0; 3]);
    }
}

/// A floor with a wall on it at x = 0, bright where x is positive and dim elsewhere, then turned and moved.
fn divided_room(frame: u32, thickness: f32, turn: Quat, shift: Vec3) -> Vec<Sample> {
    let sample = |place: Vec3, normal: Vec3, side: f32| {
        let place = place + Vec3::X * side * 0.5 * thickness;
        (
            SurfacePoint::new((turn * place + shift).into(), (turn * normal).into()),
            [if side > 0.0 { 1000.0 } else { 1.0 }; 3],
        )
    };
    let pair = |[u, v]: [f32; 2]| {
        let side = u.signum();
        [sample(vec3(u, 0.0, v), Vec3::Y, side), sample(vec3(0.0, u.abs(), v), Vec3::X * side, side)]
    };
    scattered(OPTIONS.max_training_samples / 2, frame).flat_map(pair).collect()
}

#[test]
fn no_light_leaks_through_a_thin_wall_wherever_it_stands() {
    let mut rig = Rig::new(OPTIONS);
    rig.frame.tuning.memory_frames = 8.0;
    for (case, [u, v]) in scattered(8, 3).enumerate() {
        let tilt = if case < 6 { 0.0 } else { v };
        let turn = Quat::from_rotation_y(if case < 2 { 0.0 } else { 3.0 * u }) * Quat::from_rotation_z(tilt);
        let room = |frame| divided_room(frame, 0.02, turn, vec3(u, 0.3 * v, v));
        let queries = Vec::from_iter(room(99).iter().filter(|(_, light)| light[0] == 1.0).map(|s| s.0).take(1000));
        let results = (0..16).map(|frame| {
            rig.frame.reset = frame == 0;
            rig.step(&room(frame), &queries)
        });
        let leaks = results.last().unwrap().iter().filter(|result| (result[0] - 1.0).abs() > 0.01).count();
        assert_eq!(leaks, 0, "in case {case}, of {} queries", queries.len());
    }
}

#[test]
fn what_was_learnt_outlives_a_move_of_the_camera() {
    let mut rig = Rig::new(OPTIONS);
    rig.step(&lit_floor(0, [2.0; 3]), &[]);
    for height in [3.0, 12.0] {
        rig.frame.camera_position = [0.0, height, 0.0];
        assert_all_near(&rig.step(&[], &floor(100, 77)), [2.0; 3]);
    }
}

#[test]
fn nothing_is_known_elsewhere_behind_a_surface_or_after_a_reset() {
    let mut rig = Rig::new(OPTIONS);
    let queries = [SurfacePoint::new([9.0, 0.0, 0.0], UP), SurfacePoint::new([0.0; 3], [0.0, -1.0, 0.0])];
    assert_eq!(rig.step(&lit_floor(0, [2.0; 3]), &queries), [[0.0; 4]; 2]);
    rig.frame.reset = true;
    assert_eq!(rig.step(&[], &floor(2, 0)), [[0.0; 4]; 2]);
}

#[test]
fn samples_and_queries_that_are_not_finite_do_not_spread() {
    let mut rig = Rig::new(OPTIONS);
    let mut samples = lit_floor(0, [2.0; 3]);
    let mut queries = floor(100, 77);
    for (index, wild) in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].into_iter().enumerate() {
        samples[index].1[index] = wild;
        samples[3 + index].0.position[index] = wild;
        queries[index].position[index] = wild;
    }
    samples[6] = (SurfacePoint::default(), [1e6; 3]);
    queries[3].normal = [0; 4];
    let results = rig.step(&samples, &queries);
    assert_eq!(results[..4], [[0.0; 4]; 4]);
    assert_all_near(&results[4..], [2.0; 3]);
}

#[test]
fn a_full_cache_gives_no_wrong_answer_and_frees_itself() {
    let mut rig = Rig::new(RadianceOptions { cells: 64, ..OPTIONS });
    rig.frame.tuning.memory_frames = 4.0;
    let mut results = rig.step(&lit_floor(0, [2.0; 3]), &floor(500, 77));
    results.retain(|result| *result != [0.0; 4]);
    assert!(!results.is_empty());
    assert_all_near(&results, [2.0; 3]);

    let elsewhere = SurfacePoint::new([9.0, 0.0, 0.0], UP);
    let results = (0..6).map(|_| rig.step(&[(elsewhere, [3.0; 3])], &[elsewhere]));
    assert_all_near(&results.last().unwrap(), [3.0; 3]);
}
