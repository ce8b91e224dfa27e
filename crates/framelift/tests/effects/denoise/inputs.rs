//! The ways in which a host may hand over the same frame.

use framelift::denoise::{Checkerboard, DepthEncoding, FULLY_LIT, NormalEncoding, Signal};
use framelift::{Format, Rect, Size};
use framelift_offline::{FeatureLevel, Gpu};
use glam::{Vec3, vec3};

use super::wall::{DISTANCE, NEAR, Picture, SIZE, Wall, input_format, mean, mean_error, noisy, random, worst};

const WIDTH: usize = SIZE.width as usize;

fn shade(x: u32, y: u32, frame: u32) -> [f32; 4] {
    noisy(0.2 + x as f32 / 64.0, x, y, frame)
}

fn shadow(x: u32, y: u32, frame: u32) -> [f32; 4] {
    [if random(x, y, frame) < x as f32 / 64.0 { FULLY_LIT } else { 30.0 }; 4]
}

fn difference(a: &Picture, b: &Picture) -> f32 {
    worst(a, |index| b[index][0])
}

#[test]
fn flat_light_stays_flat_at_any_size_and_as_the_size_changes() {
    let gpu = Gpu::for_tests(FeatureLevel::Fastest);
    let mut wall = Wall::with(&gpu, Signal::IndirectSpecular, |options| options.max_size = Size::new(131, 71));
    for size in [[1, 1], [2, 2], [63, 17], [131, 71], [40, 70]] {
        wall.frame = Wall::frame(&gpu, wall.runner.effect().options(), size.into());
        assert!(worst(&wall.play(0..3, |_, _, _| [0.7; 4]), |_| 0.7) < 0.005, "{size:?}");
    }
}

#[test]
fn history_survives_a_change_of_size_and_not_a_reset() {
    let mut wall = Wall::new(Signal::IndirectDiffuse);
    let alone = wall.show(|x, y| shade(x, y, 0));
    wall.play(0..16, |x, y, frame| noisy(1.0, x, y, frame));
    let whole = wall.frame.clone();
    wall.frame = Wall::frame(&wall.gpu, wall.runner.effect().options(), Size::new(48, 36));
    assert!(worst(&wall.show(|x, y| noisy(1.0, x, y, 99)), |_| 1.0) < 0.15);
    wall.frame = whole;
    wall.frame.reset = true;
    assert_eq!(wall.show(|x, y| shade(x, y, 0)), alone);
}

#[test]
fn a_refused_frame_leaves_history_alone() {
    let mut wall = Wall::new(Signal::IndirectDiffuse);
    let expected = Wall::with(&wall.gpu, wall.signal, |_| {}).play(0..4, shade);
    wall.play(0..3, shade);
    let wrong = framelift::denoise::DenoiseFrame { reset: true, depth_bounds: [2.0, 1.0], ..wall.frame.clone() };
    assert!(wall.runner.run(&wrong).unwrap_err().to_string().starts_with("depth_bounds is [2.0, 1.0]"));
    assert_eq!(wall.play(3..4, shade), expected);
}

/// With no optional feature, wgpu stores no one-channel format, so there this takes the way through a copy.
#[test]
fn an_output_may_be_its_input() {
    let gpu = Gpu::for_tests(FeatureLevel::Baseline);
    for (signal, samples) in
        [(Signal::IndirectDiffuse, shade as fn(u32, u32, u32) -> _), (Signal::DominantLight, shadow)]
    {
        let wall = || Wall::with(&gpu, signal, |options| options.visibility_format = Format::R16Float);
        let (expected, mut in_place) = (wall().play(0..3, samples), wall());
        in_place.images().output = in_place.images().input.clone();
        assert_eq!(in_place.play(0..3, samples), expected, "{signal:?}");
        assert!((mean(&expected) - if signal.is_radiance() { 0.7 } else { 0.5 }).abs() < 0.05);
    }
}

#[test]
fn rectangles_at_odd_offsets_give_the_same_result_and_nothing_else_is_written() {
    let gpu = Gpu::for_tests(FeatureLevel::Baseline);
    for (signal, samples) in
        [(Signal::IndirectDiffuse, shade as fn(u32, u32, u32) -> _), (Signal::DominantLight, shadow)]
    {
        let (expected, mut wall) =
            (Wall::with(&gpu, signal, |_| {}).play(0..2, samples), Wall::with(&gpu, signal, |_| {}));
        let place = |texture: &framelift_offline::Texture, x, y| {
            let part = wall.texture(texture.format(), Size::new(80, 60), |_, _| [1.0; 4]).rect(Rect::new(x, y, SIZE));
            gpu.upload(&part, &gpu.download(texture).unwrap()).unwrap();
            part
        };
        let mut frame = wall.frame.clone();
        (frame.depth, frame.motion) = (place(&frame.depth, 1, 3), place(&frame.motion, 16, 12));
        frame.normal_roughness = place(&frame.normal_roughness, 5, 0);
        let images = frame.signals[signal].as_mut().unwrap();
        (images.input, images.output) = (place(&images.input, 7, 9), place(&images.output, 3, 5));
        let whole = images.output.rect(Rect::default());
        wall.frame = frame;
        assert_eq!(wall.play(0..2, samples), expected, "{signal:?}");
        let outside = |&index: &usize| !((3..67).contains(&(index % 80)) && (5..53).contains(&(index / 80)));
        let target = gpu.download(&whole).unwrap().to_rgba();
        assert!((0..80 * 60).filter(outside).all(|index| target[index][0] == 1.0), "{signal:?}");
    }
}

#[test]
fn a_checkerboard_puts_each_sample_at_its_own_pixel() {
    let (gpu, size) = (Gpu::for_tests(FeatureLevel::Fastest), Size::new(63, 48));
    let signal = Signal::DirectDiffuse;
    let stripes = |x: u32| if (x / 5).is_multiple_of(2) { 0.25 } else { 1.0 };
    for is_in_place in [false, true] {
        let mut wall =
            Wall::with(&gpu, signal, |options| (options.max_size, options.checkerboard) = (size, signal.into()));
        wall.images().input = match is_in_place {
            true => wall.images().output.clone(),
            false => wall.texture(input_format(signal), Size::new(32, 48), |_, _| [0.0; 4]),
        };
        let mut show = |frame: u32| {
            wall.images().checkerboard = Some([Checkerboard::Even, Checkerboard::Odd][frame as usize % 2]);
            wall.show(|column, y| [if column < 32 { stripes(2 * column + (y + frame) % 2) } else { 99.0 }; 4])
        };
        let (first, last) = (show(0), (1..16).map(&mut show).last().unwrap());
        let errors = [first, last].map(|picture| worst(&picture, |index| stripes(index as u32 % 63)));
        assert!(errors[0] < 0.45 && errors[1] < 0.15, "{errors:?}");
    }
}

/// A fold in the wall, which a wrong depth or normal would smooth differently.
#[test]
fn every_encoding_of_depth_and_normals_and_either_hand_give_the_same_result() {
    let gpu = Gpu::for_tests(FeatureLevel::Fastest);
    let normal = |x| if x < 32 { Vec3::Z } else { vec3(-0.6, 0.0, 0.8) };
    let distance = |x| if x < 32 { DISTANCE } else { 0.8 * 3.0 / (0.8 + 0.6 * (x as f32 - 31.5) / 48.0) };
    let run = |depth, normals, hand: f32| {
        let mut wall =
            Wall::with(&gpu, Signal::IndirectDiffuse, |options| (options.depth, options.normals) = (depth, normals));
        // The world is turned about y, so that the normals lie on the folded half of the octahedron.
        wall.frame.camera.view = glam::Mat4::from_scale(vec3(-1.0, 1.0, -hand)).to_cols_array();
        wall.frame.camera.projection[11] = -hand;
        let stored = |x| if depth == DepthEncoding::Device { NEAR / distance(x) } else { -hand * distance(x) };
        wall.frame.depth = wall.texture(Format::R32Float, SIZE, |x, _| [stored(x); 4]);
        wall.frame.normal_roughness = wall.texture(Format::Rgba16Float, SIZE, |x, _| {
            let world = normal(x) * vec3(-1.0, 1.0, -1.0);
            let point = world / world.abs().element_sum();
            let folded = [(1.0 - point.y.abs()) * point.x.signum(), (1.0 - point.x.abs()) * point.y.signum()];
            match normals {
                NormalEncoding::Signed => world.extend(0.6).into(),
                NormalEncoding::Unsigned => (world * 0.5 + 0.5).extend(0.6).into(),
                NormalEncoding::Octahedral => [folded[0] * 0.5 + 0.5, folded[1] * 0.5 + 0.5, 0.6, 0.0],
            }
        });
        wall.play(0..8, |x, y, frame| noisy(if x < 32 { 1.0 } else { 0.6 }, x, y, frame))
    };
    let expected = run(DepthEncoding::Linear, NormalEncoding::Signed, 1.0);
    assert!(worst(&expected, |index| if index % WIDTH < 32 { 1.0 } else { 0.6 }) < 0.2);
    for (depth, normals, hand) in [
        (DepthEncoding::Device, NormalEncoding::Octahedral, 1.0),
        (DepthEncoding::Device, NormalEncoding::Unsigned, -1.0),
        (DepthEncoding::Linear, NormalEncoding::Signed, -1.0),
    ] {
        let error = difference(&run(depth, normals, hand), &expected);
        assert!(error < 0.02, "{depth:?} {normals:?} {hand}: {error}");
    }
}

#[test]
fn scaled_motion_and_an_orthographic_camera_keep_history() {
    let mut wall = Wall::new(Signal::IndirectDiffuse);
    let scales = glam::Mat4::from_scale(vec3(0.375, 0.5, -0.001));
    (wall.frame.camera.projection, wall.frame.motion_scale) = (scales.to_cols_array(), [-64.0, 48.0, -2.0]);
    // The camera moves two pixels right and a unit back in each frame.
    wall.frame.motion = wall.texture(Format::Rgba16Float, SIZE, |_, _| [-2.0 / 64.0, 0.0, 0.5, 0.0]);
    let level = |x: u32, frame: u32| if ((x + 2 * frame) / 12).is_multiple_of(2) { 0.5 } else { 1.0 };
    let mut picture = Picture::new();
    let errors = [true, false].map(|reset| {
        for frame in 0..16 {
            wall.frame.depth = wall.texture(Format::R32Float, SIZE, |_, _| [DISTANCE + frame as f32; 4]);
            wall.frame.reset = reset;
            picture = wall.show(|x, y| noisy(level(x, frame), x, y, frame));
        }
        mean_error(&picture, |index| level((index % WIDTH) as u32, 15))
    });
    assert!(errors[1] < 0.6 * errors[0], "{errors:?}");
}

#[test]
fn albedo_in_a_signal_stays_sharp() {
    let gpu = Gpu::for_tests(FeatureLevel::Fastest);
    let mut wall = Wall::with(&gpu, Signal::IndirectDiffuse, |options| options.albedo_in_signals = true);
    let albedo = |x: u32, y: u32| if (x + y).is_multiple_of(2) { 0.25 } else { 1.0 };
    wall.frame.diffuse_albedo = Some(wall.texture(Format::Rgba16Float, SIZE, |x, y| [albedo(x, y); 4]));
    let picture = wall.play(0..16, |x, y, frame| noisy(albedo(x, y), x, y, frame));
    assert!(worst(&picture, |index| albedo((index % WIDTH) as u32, (index / WIDTH) as u32)) < 0.15);
}

#[test]
fn wild_numbers_in_any_image_leave_finite_results_and_a_reset_forgets_them() {
    let wild = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -3.0, 0.0, 65504.0, 1e-7, 1e30];
    let gpu = Gpu::for_tests(FeatureLevel::Fastest);
    for signal in [Signal::IndirectDiffuse, Signal::IndirectSpecular] {
        let mut wall = Wall::with(&gpu, signal, |options| options.albedo_in_signals = true);
        let clean = wall.frame.clone();
        for seed in 0..6 {
            let spoil = |usual: [f32; 4], salt: u32| {
                let pick = move |x, y, part: usize| (random(x, y, 100 * seed + salt + part as u32) * 80.0) as usize;
                move |x, y| std::array::from_fn(|part| wild.get(pick(x, y, part)).copied().unwrap_or(usual[part]))
            };
            wall.frame.depth = wall.texture(Format::R32Float, SIZE, spoil([DISTANCE; 4], 0));
            wall.frame.normal_roughness = wall.texture(Format::Rgba16Float, SIZE, spoil([0.0, 0.0, 1.0, 0.2], 10));
            wall.frame.motion = wall.texture(Format::Rgba16Float, SIZE, spoil([0.0; 4], 20));
            let albedo = Some(wall.texture(Format::Rgba16Float, SIZE, spoil([0.5; 4], 30)));
            (wall.frame.diffuse_albedo, wall.frame.specular_albedo) = (albedo.clone(), albedo);
            let picture = wall.show(spoil([1.0; 4], 40));
            assert!(picture.iter().flatten().all(|value| (0.0..=65504.0).contains(value)), "{signal:?}, seed {seed}");
        }
        wall.frame = clean;
        wall.frame.reset = true;
        assert!(worst(&wall.show(|_, _| [1.0; 4]), |_| 1.0) < 0.005, "{signal:?}");
    }
}
