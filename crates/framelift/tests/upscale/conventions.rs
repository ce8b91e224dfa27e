//! The many ways of saying the same thing.

use framelift::upscale::{self, UpscaleFrame, UpscaleModel, UpscaleOptions};
use framelift::{Camera, DepthRange, Format, Rect, Size};
use framelift_offline::{Pixels, Texture};
use glam::camera::rh::proj::directx;
use glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec3};

use crate::rig::{
    DISPLAY, Frame, RENDER, Rig, Shot, as_is, gpu, likeness, motion, options, settled_score, tested_model,
};
use crate::world::{Point, World, crossing, panning, paving};

/// What rounding the same inputs in another way leaves of two runs' likeness.
const SAME_DB: f32 = 48.0;

#[test]
fn motion_may_come_in_any_unit_format_or_size_with_or_without_jitter() {
    let mut rig = Rig::tested(&gpu());
    let clean = rig.play(crossing, 12);
    let size = Vec2::from(RENDER.to_f32());
    // As Bevy, a clip-space engine, and one that stores pixels give them.
    for (scale, format) in
        [(-size, Format::Rg16Snorm), (size * vec2(0.5, -0.5), Format::Rg32Float), (Vec2::ONE, Format::Rgba16Float)]
    {
        for motion_has_jitter in [false, true].into_iter().filter(|_| rig.gpu.has_format(format)).collect::<Vec<_>>() {
            let jitter = |index: u32| Vec2::from(upscale::jitter(index.into(), RENDER, DISPLAY));
            let pictures = Vec::from_iter((0..12u32).map(|index| {
                let shift =
                    if motion_has_jitter { jitter(index.saturating_sub(1)) - jitter(index) } else { Vec2::ZERO };
                rig.step(crossing, index, |rig, shot, frame| {
                    let stored = rig.upload(&shot.plane(format, |point| motion((point.motion + shift) / scale)));
                    Frame { motion: Some(stored), motion_scale: scale.into(), motion_has_jitter, ..frame }
                })
            }));
            assert!(
                likeness(&pictures, &clean) > SAME_DB,
                "{scale}, {motion_has_jitter}: {}",
                likeness(&pictures, &clean)
            );
        }
    }
    let at_display_size = Vec::from_iter((0..12).map(|index| {
        let [.., stored] = Shot::jittered(crossing, index, DISPLAY, DISPLAY, [0.0; 2]).planes();
        rig.step(crossing, index, |rig, _, frame| Frame {
            motion: Some(rig.upload(&stored)),
            motion_scale: [0.5; 2],
            ..frame
        })
    }));
    assert!(settled_score(crossing, &at_display_size) > settled_score(crossing, &clean) - 0.2);
}

#[test]
fn standard_inverted_and_finite_depth_give_the_same_picture() {
    let gpu = gpu();
    let usual = Rig::tested(&gpu).play(crossing, 12);
    for (inverted, infinite) in [(true, true), (true, false), (false, true), (false, false)] {
        let mut rig =
            Rig::new(&gpu, UpscaleOptions { depth: DepthRange { inverted, infinite }, ..options(tested_model()) });
        let stored = |point: &Point| {
            let nearness = if infinite { point.nearness } else { (point.nearness - 0.001) / 0.999 };
            Vec4::splat(if inverted { nearness } else { 1.0 - nearness })
        };
        for format in [Format::R32Float, Format::R16Unorm].into_iter().filter(|&format| gpu.has_format(format)) {
            let pictures = rig.play_with(crossing, 12, |rig, shot, frame| Frame {
                depth: Some(rig.upload(&shot.plane(format, stored))),
                ..frame
            });
            assert!(likeness(&pictures, &usual) > SAME_DB, "{inverted} {infinite} {format:?}");
        }
    }
}

/// A camera that turns and slides, before a wall and the sky.
pub fn camera(frame: u32) -> Camera {
    let pose = Mat4::from_translation(vec3(0.1 * frame as f32, 0.0, 0.0)) * Mat4::from_rotation_y(0.02 * frame as f32);
    Camera {
        view: pose.inverse().to_cols_array(),
        projection: directx::perspective_infinite_reverse(1.0, 1.5, 0.1).to_cols_array(),
    }
}

pub fn outdoors(at: Vec2, frame: u32) -> Point {
    let to_clip = |frame| camera(frame).world_to_clip().as_mat4();
    let (half, eye) = (vec2(48.0, -32.0), vec3(0.1 * frame as f32, 0.0, 0.0));
    let direction = (to_clip(frame).inverse().project_point3(((at - half.abs()) / half).extend(0.1)) - eye).normalize();
    let on_wall = eye + direction * (-5.0 / direction.z);
    let (place, texture) =
        if on_wall.y < 0.0 { (on_wall.extend(1.0), 12.0 * on_wall) } else { (direction.extend(0.0), 60.0 * direction) };
    let [before, now] =
        [frame.saturating_sub(1), frame].map(|frame| to_clip(frame) * place).map(|clip| clip.truncate() / clip.w);
    Point { color: paving(texture.truncate()).extend(1.0), nearness: now.z, motion: (before - now).truncate() * half }
}

#[test]
fn the_camera_moves_what_writes_no_motion() {
    let mut rig = Rig::tested(&gpu());
    let usual = rig.play(outdoors, 12);
    let mut play = |written: &dyn Fn(Point) -> Vec2, with_camera: bool, adjust: &dyn Fn(Frame) -> Frame| {
        let world = |at, frame| Point { motion: written(outdoors(at, frame)), ..outdoors(at, frame) };
        let step = |index| {
            rig.step(world, index, |_, _, frame| adjust(Frame { camera: with_camera.then(|| camera(index)), ..frame }))
        };
        likeness(&Vec::from_iter((0..12).map(step)), &usual)
    };
    let but_the_sky = |point: Point| if point.nearness > 0.0 { point.motion } else { Vec2::ZERO };
    assert!(play(&but_the_sky, false, &|frame| frame) < 35.0);
    assert!(play(&but_the_sky, true, &|frame| frame) > SAME_DB);
    assert!(play(&|_| Vec2::NAN, true, &|frame| frame) > SAME_DB);
    assert!(play(&|_| Vec2::ZERO, true, &|frame| Frame { unwritten_motion: Some([0.0; 2]), ..frame }) > SAME_DB);
    assert!(
        play(&|_| Vec2::splat(-2.0), true, &|frame| Frame { unwritten_motion: Some([-1.0; 2]), ..frame }) > SAME_DB
    );
    assert!(play(&|_| Vec2::ZERO, true, &|frame| Frame { motion: None, ..frame }) > SAME_DB);
}

#[test]
fn what_moves_with_the_camera_keeps_its_zero_motion() {
    let (gpu, held) = (gpu(), panning(Vec2::ZERO));
    let mut rig = Rig::tested(&gpu);
    let with_camera = Vec::from_iter(
        (0..8).map(|index| rig.step(held, index, |_, _, frame| Frame { camera: Some(camera(index)), ..frame })),
    );
    assert_eq!(with_camera, Rig::tested(&gpu).play(held, 8));
}

/// `pixels` at (`x`, `y`) of a larger image that is otherwise not a number.
fn embed(rig: &Rig, pixels: &Pixels, x: u32, y: u32) -> Texture {
    let whole = rig.upload(&Pixels::from_fn(pixels.format, Size::new(80, 50), |_, _| [f32::NAN; 4]));
    let part = whole.rect(Rect::new(x, y, pixels.size));
    rig.gpu.upload(&part, pixels).unwrap();
    part
}

#[test]
fn two_viewports_in_one_target_equal_their_solo_runs_and_touch_nothing_else() {
    let gpu = gpu();
    let worlds: [&dyn World; 2] = [&crossing, &outdoors];
    let places = [Rect::new(3, 5, DISPLAY), Rect::new(101, 9, DISPLAY)];
    // The last needs the converting pass.
    for (model, output_format) in [(tested_model(), Format::Rgba16Float), (UpscaleModel::Spatial, Format::Bgra8Srgb)] {
        let options = UpscaleOptions { output_format, ..options(model) };
        let canvas =
            Pixels::from_fn(output_format, Size::new(200, 77), |x, y| [x as f32 / 255.0, y as f32 / 255.0, 0.0, 1.0]);
        let target = gpu.texture_from(&canvas).unwrap();
        let mut eyes = [(); 2].map(|()| Rig::new(&gpu, options.clone()));
        for index in 0..6 {
            for ((rig, world), place) in eyes.iter_mut().zip(worlds).zip(places) {
                let shot = Shot::new(world, index, RENDER, DISPLAY);
                let [color, depth, motion] = shot.planes();
                let [color, depth, motion] =
                    [embed(rig, &color, 7, 11), embed(rig, &depth, 1, 2), embed(rig, &motion, 31, 17)];
                rig.upscaler.run(&UpscaleFrame::new(color, depth, motion, shot.jitter, target.rect(place))).unwrap();
            }
        }
        for (world, place) in worlds.into_iter().zip(places) {
            let mut solo = Rig::new(&gpu, options.clone());
            (0..6).for_each(|index| drop(solo.step(world, index, as_is)));
            assert_eq!(gpu.download(&target.rect(place)).unwrap(), gpu.download(&solo.output).unwrap());
        }
        let (after, before) = (gpu.download(&target).unwrap().to_rgba(), canvas.to_rgba());
        for index in 0..after.len() {
            let (x, y) = (index as u32 % 200, index as u32 / 200);
            let inside = places.iter().any(|place| x.wrapping_sub(place.x) < 96 && y.wrapping_sub(place.y) < 64);
            assert!(inside || after[index] == before[index], "({x}, {y}) was written");
        }
    }
}

#[test]
fn two_eyes_with_off_centre_projections_equal_their_solo_runs() {
    let gpu = gpu();
    let step = |rig: &mut Rig, side: f32, index| {
        let shifted = Mat4::from_translation(Vec3::X * side * 0.25) * Mat4::from_cols_array(&camera(index).projection);
        let camera = Some(Camera { projection: shifted.to_cols_array(), ..camera(index) });
        let world = move |at: Vec2, frame| outdoors(at - vec2(12.0 * side, 0.0), frame);
        (world, rig.step(world, index, |_, _, frame| Frame { camera, motion: None, ..frame }))
    };
    let mut eyes = [(); 2].map(|()| Rig::tested(&gpu));
    let together =
        Vec::from_iter((0..10).map(|index| [step(&mut eyes[0], -1.0, index), step(&mut eyes[1], 1.0, index)]));
    for (eye, side) in [-1.0, 1.0].into_iter().enumerate() {
        let mut solo = Rig::tested(&gpu);
        let pictures = Vec::from_iter((0..10).map(|index| step(&mut solo, side, index).1));
        let (world, last) = &together[9][eye];
        assert_eq!(&pictures[9], last);
        assert!(likeness(&pictures, &solo.play(world, 10)) > SAME_DB, "the camera's motion is not the true one");
    }
}
