//! What becomes of noise, fireflies, shadows and changing light.

use framelift::denoise::{FULLY_LIT, Signal, Signals};
use framelift::{Format, Size};
use framelift_offline::{FeatureLevel, Gpu};

use super::wall::{DISTANCE, Picture, SIZE, Wall, mean, mean_error, noisy, random, worst};

const WIDTH: usize = SIZE.width as usize;

#[test]
fn noise_goes_and_brightness_stays_at_any_exposure() {
    let mut wall = Wall::new(Signal::IndirectDiffuse);
    for level in [0.002, 1.0, 2000.0] {
        wall.frame.reset = true;
        let first = wall.show(|x, y| noisy(level, x, y, 0));
        wall.frame.reset = false;
        let last = wall.play(1..16, |x, y, frame| noisy(level, x, y, frame));
        let (bias, errors) = (mean(&last) / level - 1.0, [&first, &last].map(|one| worst(one, |_| level) / level));
        assert!(bias.abs() < 0.02 && errors[0] < 0.8 && errors[1] < 0.15, "at {level}: {bias}, {errors:?}");
    }
}

#[test]
fn a_change_of_light_shows_within_four_frames() {
    for signal in [Signal::DirectDiffuse, Signal::IndirectDiffuse, Signal::IndirectSpecular] {
        let mut wall = Wall::new(signal);
        let mut level = 1.0;
        wall.play(0..32, |x, y, frame| noisy(level, x, y, frame));
        for (next, start) in [(4.0, 100), (1.0, 200), (0.0, 300), (1.0, 400)] {
            let shown = mean(&wall.play(start..start + 4, |x, y, frame| noisy(next, x, y, frame)));
            let left = (shown - next) / (level - next);
            assert!(left.abs() < 0.1, "{signal:?} from {level} to {next}: {shown}");
            wall.play(start + 4..start + 16, |x, y, frame| noisy(next, x, y, frame));
            level = next;
        }
    }
}

#[test]
fn a_change_of_hue_alone_shows_too() {
    let mut wall = Wall::new(Signal::IndirectDiffuse);
    wall.play(0..32, |x, y, frame| [noisy(1.0, x, y, frame)[0], 0.0, 0.0, 1.0]);
    let red = mean(&wall.play(32..36, |x, y, frame| [0.0, noisy(1.0, x, y, frame)[0], 0.0, 1.0]));
    assert!(red < 0.1, "{red}");
}

#[test]
fn noise_of_hue_alone_goes() {
    let either = |x, y, frame| if random(x, y, frame) < 0.5 { [2.0, 0.0, 0.0, 1.0] } else { [0.0, 0.0, 2.0, 1.0] };
    let error = mean_error(&Wall::new(Signal::DirectDiffuse).play(0..16, either), |_| 1.0);
    assert!(error < 0.07, "{error}, where the mean of 16 samples is off by 0.2");
}

/// One sample in a thousand is a thousand times too bright, so fireflies hold half of all the light.
#[test]
fn fireflies_make_no_boiling_blobs_and_their_light_is_kept() {
    let gpu = Gpu::for_tests(FeatureLevel::Fastest);
    let mut wall = Wall::with(&gpu, Signal::IndirectDiffuse, |options| options.max_size = Size::new(128, 96));
    let sample = |x, y, frame| if random(y, x, frame + 999) < 0.001 { [1000.0; 4] } else { noisy(1.0, x, y, frame) };
    let given = (0..48).flat_map(|frame| (0..128 * 96).map(move |index| sample(index % 128, index / 128, frame)));
    let truth = mean(&given.collect::<Picture>());
    let (before, last) = (wall.play(0..47, sample), wall.play(47..48, sample));
    let (bias, blob) = (mean(&last) / truth - 1.0, worst(&last, |_| truth) / truth);
    let boil = worst(&last, |index| before[index][0]) / truth;
    println!("brightness {bias:+.3}, worst pixel {blob:.3}, worst change {boil:.3}");
    assert!(bias.abs() < 0.05 && blob < 0.2 && boil < 0.08);
}

#[test]
fn light_that_only_rare_samples_find_is_kept() {
    let sample = |x, y, frame| [if random(x, y, frame) < 0.03 { 1.0 / 0.03 } else { 0.0 }; 4];
    let shown = mean(&Wall::new(Signal::IndirectDiffuse).play(0..32, sample));
    assert!((shown - 1.0).abs() < 0.05, "{shown}");
}

#[test]
fn one_nan_in_radiance_or_hit_distance_does_not_spread() {
    for signal in [Signal::IndirectDiffuse, Signal::IndirectSpecular] {
        let mut wall = Wall::new(signal);
        for frame in 0..6 {
            let wild = |x, y| match (x, y, frame % 3) {
                (10, 10, 0) => [f32::NAN, 1.0, 1.0, 1.0],
                (20, 20, 0) => [1.0, 1.0, 1.0, f32::NAN],
                (30, 30, 0) => [f32::INFINITY; 4],
                (40, 40, 0) => [1.0, 1.0, 1.0, -5.0],
                _ => [1.0; 4],
            };
            let picture = wall.show(wild);
            let harmed = picture.iter().filter(|pixel| (pixel[0] - 1.0).abs() > 0.05).count();
            assert!(
                worst(&picture, |_| 1.0) <= 1.0 && harmed <= if frame < 2 { 2 } else { 0 },
                "{signal:?} {frame}: {harmed}"
            );
        }
    }
}

/// A blocker touches the wall at the top of the picture, and stands far off it at the bottom.
#[test]
fn a_contact_shadow_stays_sharp_where_its_penumbra_is_smoothed() {
    let distance = |y: u32| if y < 24 { 0.05 } else { 16.0 };
    let visibility = |x: u32, y: u32| (0.5 + (x as f32 - 31.5) / (2.0 * distance(y) * 0.05 * 12.0)).clamp(0.0, 1.0);
    let sample = |x, y, frame| [if random(x, y, frame) < visibility(x, y) { FULLY_LIT } else { distance(y) }; 4];
    let mut wall = Wall::new(Signal::DominantLight);
    for (frames, soft_limit) in [(0..1, 0.2), (1..16, 0.05)] {
        let picture = wall.play(frames, sample);
        let error =
            |index: usize| (picture[index][0] - visibility((index % WIDTH) as u32, (index / WIDTH) as u32)).abs();
        let hard = (0..16 * WIDTH).map(error).fold(0.0, f32::max);
        let soft = (32..48).flat_map(|y| (24..40).map(move |x| y * WIDTH + x)).map(error).sum::<f32>() / 256.0;
        assert!(hard < 0.03 && soft < soft_limit, "{hard} at the contact, {soft} in the penumbra");
    }
}

#[test]
fn a_moving_shadow_in_direct_light_keeps_its_edge_and_leaves_no_trail() {
    let lit = |x: u32, frame: u32| f32::from(x > 8 + 2 * frame);
    let sample = |x, y, frame| [lit(x, frame) * (0.9 + 0.2 * random(x, y, frame)); 4];
    let picture = Wall::new(Signal::DirectDiffuse).play(0..12, sample);
    let truth = |index| lit((index % WIDTH) as u32, 11);
    let errors = [worst(&picture, truth), mean_error(&picture, truth)];
    assert!(errors[0] < 0.25 && errors[1] < 0.01, "{errors:?}");
}

#[test]
fn light_does_not_cross_to_another_surface_or_to_one_without_the_lobe() {
    let mut wall = Wall::new(Signal::IndirectDiffuse);
    // From the left: a nearer panel, the lit wall, and metal with no diffuse lobe. The top rows are sky.
    let depth = |x, y| {
        [if y < 4 {
            f32::INFINITY
        } else if x < 21 {
            2.0
        } else {
            DISTANCE
        }; 4]
    };
    wall.frame.depth = wall.texture(Format::R32Float, SIZE, depth);
    wall.frame.diffuse_albedo = Some(wall.texture(Format::Rgba8Unorm, SIZE, |x, _| [f32::from(x < 43); 4]));
    let level = |x: u32, y: u32| {
        if y < 4 { (x % 2) as f32 * 8.0 } else { [0.25, 1.0, 0.0][usize::from(x >= 21) + usize::from(x >= 43)] }
    };
    let picture =
        wall.play(0..16, |x, y, frame| if y < 4 { [level(x, y); 4] } else { noisy(level(x, y), x, y, frame) });
    for x in [20, 21, 42, 43] {
        let column: Picture = (4..48).map(|y| picture[y * WIDTH + x]).collect();
        assert!((mean(&column) - level(x as u32, 4)).abs() <= 0.08 * level(x as u32, 4), "{x}: {}", mean(&column));
    }
    assert_eq!(worst(&picture[..4 * WIDTH].to_vec(), |index| level(index as u32, 0)), 0.0);
}

/// The camera slides past a mirror. The mirror moves by 3 pixels a frame, and the stripes in it, three times as far, by 1.
#[test]
fn a_reflection_follows_its_own_motion() {
    let mut wall = Wall::new(Signal::IndirectSpecular);
    wall.frame.normal_roughness = wall.texture(Format::Rgba16Float, SIZE, |_, _| [0.0, 0.0, 1.0, 0.0]);
    wall.frame.motion = wall.texture(Format::Rgba16Float, SIZE, |_, _| [3.0, 0.0, 0.0, 0.0]);
    let stripe = |x: u32, frame: u32| if ((x + frame) / 4).is_multiple_of(2) { 0.5 } else { 1.5 };
    let sample = |x: u32, y: u32, frame| {
        let slant = glam::vec3((x as f32 - 31.5) / 48.0, (y as f32 - 23.5) / 48.0, 1.0).length();
        let light = stripe(x, frame) * (0.5 + random(x, y, frame));
        [light, light, light, 2.0 * DISTANCE * slant]
    };
    let [still, sliding] = [0.0, -0.25].map(|delta| {
        wall.frame.camera_delta = [delta, 0.0, 0.0];
        let picture = wall.play(0..20, sample);
        mean_error(&picture, |index| stripe((index % WIDTH) as u32, 19))
    });
    assert!(sliding < 0.06 && sliding < 0.6 * still, "{sliding}, and {still} if the camera's move is not declared");
}

#[test]
fn occlusion_is_denoised() {
    let gpu = Gpu::for_tests(FeatureLevel::Fastest);
    for signal in [Signal::AmbientOcclusion, Signal::SpecularOcclusion] {
        let mut wall = Wall::with(&gpu, signal, |options| options.signals |= Signals::INDIRECT_DIFFUSE);
        let open = |x: u32| 0.2 + 0.6 * x as f32 / 64.0;
        let picture = wall.play(0..16, |x, y, frame| [f32::from(random(x, y, frame) < open(x)); 4]);
        let error = mean_error(&picture, |index| open((index % WIDTH) as u32));
        assert!(error < 0.03, "{signal:?}: {error}");
    }
}

/// Jitter resamples history in every frame, which would spread a lamp 600 times as bright as the room around it.
#[test]
fn a_lamp_in_a_mirror_does_not_bloom_under_jitter() {
    let mut wall = Wall::new(Signal::IndirectSpecular);
    wall.frame.normal_roughness = wall.texture(Format::Rgba16Float, SIZE, |_, _| [0.0, 0.0, 1.0, 0.0]);
    let from_lamp = |x: f32, y: f32| (x - 30.0).hypot(y - 22.0);
    let show = |frame: u32| {
        let [dx, dy] = framelift::upscale::jitter(frame.into(), SIZE, Size::new(128, 96));
        wall.frame.jitter = [dx, dy];
        let is_lamp = |x, y| from_lamp(x as f32 - dx, y as f32 - dy) < 2.2;
        wall.show(|x, y| if is_lamp(x, y) { [600.0, 600.0, 600.0, 1.0] } else { noisy(1.0, x, y, frame) })
    };
    let picture = (0..24).map(show).last().unwrap();
    let is_clear = |index: &usize| from_lamp((index % WIDTH) as f32, (index / WIDTH) as f32) > 5.5;
    let halo = (0..picture.len()).filter(is_clear).map(|index| picture[index][0]).fold(0.0, f32::max);
    let lamp = picture[22 * WIDTH + 30][0];
    assert!(halo < 2.5 && lamp > 400.0, "{halo} beside a lamp of {lamp}");
}
