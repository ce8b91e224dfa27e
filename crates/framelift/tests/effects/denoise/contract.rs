//! The contract, as data. No GPU.

use framelift::denoise::{
    Alpha, Checkerboard, DenoiseFrame, DenoiseOptions, Denoiser, DominantLight, Problems, Signal, SignalImages,
    Signals, explain, validate,
};
use framelift::{Capabilities, Effect, Format, ImageInfo, Imports, Plan, Recording, Rect, Size, Usage};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::wall::{SIZE, camera, input_format};

type Frame = DenoiseFrame<ImageInfo>;
type Fault = fn(&mut DenoiseOptions, &mut Frame);

fn image(identity: u64, format: Format) -> ImageInfo {
    ImageInfo { format: Ok(format), size: SIZE, rect: Rect::default(), usage: Usage::all(), identity: [identity, 0] }
}

fn good(signals: Signals) -> (DenoiseOptions, Frame) {
    let options = DenoiseOptions::new(SIZE, signals);
    let images = |signal: Signal| {
        let (number, alpha) = (signal as u64, if signal.is_radiance() { Alpha::HitDistance } else { Alpha::Unused });
        let output = image(20 + number, options.output_format(signal));
        (signal, SignalImages { alpha, ..SignalImages::new(image(10 + number, input_format(signal)), output) })
    };
    let [normals, motion] = [1, 2].map(|identity| image(identity, Format::Rgba16Float));
    let frame = Frame {
        diffuse_albedo: Some(image(3, Format::Rgba8Srgb)),
        specular_albedo: Some(image(4, Format::Rgb10a2Unorm)),
        signals: signals.each().map(images).collect(),
        dominant_light: Some(DominantLight { direction: [0.0, -2.0, 0.0], angular_radius_rad: 0.0 }),
        ..Frame::new(image(0, Format::R32Float), normals, motion, camera(), [0.0; 3])
    };
    (options, frame)
}

fn images(frame: &mut Frame, signal: Signal) -> &mut SignalImages<ImageInfo> {
    frame.signals[signal].as_mut().unwrap()
}

/// Each with its flag and the start of its message. No two undo each other.
const FAULTS: [(Problems, &str, Fault); 22] = [
    (Problems::SIGNALS, "signals is", |_, frame| frame.signals[Signal::SpecularOcclusion] = None),
    (Problems::MISSING_IMAGE, "specular_albedo is missing", |_, frame| frame.specular_albedo = None),
    (Problems::EXTENT, "motion is 64x47", |_, frame| frame.motion.size.height = 47),
    (Problems::EXTENT, "depth is 64x48", |options, _| options.max_size.height = 40),
    (Problems::EXTENT, "normal_roughness is a rect", |_, frame| frame.normal_roughness.rect = Rect::new(1, 0, SIZE)),
    (Problems::EXTENT, "direct_diffuse.input is 32x48", |_, frame| {
        images(frame, Signal::DirectDiffuse).input.size.width = 32
    }),
    (Problems::FORMAT, "motion is in format Rg16Float", |_, frame| frame.motion.format = Ok(Format::Rg16Float)),
    (Problems::FORMAT, "dominant_light.input is in format number 7", |_, frame| {
        images(frame, Signal::DominantLight).input.format = Err(7)
    }),
    (Problems::FORMAT, "ambient_occlusion.output is in", |_, frame| {
        images(frame, Signal::AmbientOcclusion).output.format = Ok(Format::R16Float)
    }),
    (Problems::USAGE, "depth is an image with", |_, frame| frame.depth.usage = Usage::STORAGE),
    (Problems::USAGE, "direct_diffuse.output is an", |_, frame| {
        images(frame, Signal::DirectDiffuse).output.usage = Usage::SAMPLED
    }),
    (Problems::ALPHA, "indirect_specular is given with", |_, frame| {
        images(frame, Signal::IndirectSpecular).alpha = Alpha::Unused
    }),
    (Problems::ALPHA, "direct_specular is given with", |_, frame| {
        images(frame, Signal::DirectSpecular).input.format = Ok(Format::Rg11b10Ufloat)
    }),
    (Problems::ALPHA, "ambient_occlusion is given with", |_, frame| {
        images(frame, Signal::AmbientOcclusion).alpha = Alpha::HitDistance
    }),
    (Problems::ALIASING, "indirect_diffuse.input is the same image as direct_diffuse.output", |_, frame| {
        images(frame, Signal::IndirectDiffuse).input.identity = [20, 0]
    }),
    (Problems::CHECKERBOARD, "dominant_light is given with", |options, _| {
        options.checkerboard |= Signals::DOMINANT_LIGHT
    }),
    (Problems::MOTION_SCALE, "motion_scale is [1.0, 1.0, 0.0]", |_, frame| frame.motion_scale[2] = 0.0),
    (Problems::JITTER, "jitter is [NaN", |_, frame| frame.jitter[0] = f32::NAN),
    (Problems::CAMERA_DELTA, "camera_delta is [0.0, inf", |_, frame| frame.camera_delta[1] = f32::INFINITY),
    (Problems::MATRICES, "camera.view is", |_, frame| frame.camera.view[3] = 5.0),
    (Problems::DEPTH_BOUNDS, "depth_bounds is [5.0, 5.0]", |_, frame| frame.depth_bounds = [5.0; 2]),
    (Problems::DOMINANT_LIGHT, "dominant_light.direction is", |_, frame| {
        frame.dominant_light.as_mut().unwrap().direction = [0.0; 3]
    }),
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_problem_is_reported_at_once(faults in prop::sample::subsequence(FAULTS.to_vec(), 0..=6)) {
        let ((mut options, mut frame), mut found) = (good(Signals::all()), Vec::new());
        faults.iter().for_each(|(.., fault)| fault(&mut options, &mut frame));
        explain(&options, &frame, None, |problem, error| found.push((problem, error.to_string())));
        prop_assert_eq!(validate(&options, &frame, None), faults.iter().map(|fault| fault.0).collect());
        prop_assert_eq!(found.len(), faults.len());
        for (problem, start, _) in faults {
            prop_assert!(found.iter().any(|one| one.0 == problem && one.1.starts_with(start)), "{start}: {found:?}");
        }
    }
}

#[test]
fn any_set_with_radiance_or_the_light_is_recorded_without_allocating() {
    let (capabilities, mut recording) = (Capabilities::BASELINE, Recording::default());
    for signals in (0..128).map(Signals::from_bits_retain) {
        let (options, frame) = good(signals);
        let made = Denoiser::new(&options, &capabilities, &mut Plan::new(capabilities));
        let is_lit = signals.intersects(Signals::RADIANCE | Signals::DOMINANT_LIGHT);
        assert_eq!(validate(&options, &frame, None), if is_lit { Problems::empty() } else { Problems::SIGNALS });
        assert_eq!(made.is_ok(), is_lit);
        let Ok(denoiser) = made else { continue };
        recording.reset();
        let record =
            || denoiser.record(&mut Default::default(), &frame, &mut Imports::default(), &mut recording).unwrap();
        assert_eq!(allocation_counter::measure(record).count_total, 0);
    }
}

#[test]
fn a_checkerboard_is_half_as_wide_and_its_output_is_not() {
    let (mut options, mut frame) = good(Signals::DIFFUSE);
    options.checkerboard = Signals::INDIRECT_DIFFUSE;
    let packed = images(&mut frame, Signal::IndirectDiffuse);
    (packed.checkerboard, packed.input.size) = (Some(Checkerboard::Odd), Size::new(32, 48));
    assert_eq!(validate(&options, &frame, None), Problems::empty());
    images(&mut frame, Signal::IndirectDiffuse).output.size.width = 32;
    options.checkerboard |= Signals::DOMINANT_LIGHT;
    assert_eq!(validate(&options, &frame, None), Problems::EXTENT | Problems::CHECKERBOARD);
}

#[test]
fn an_output_needs_the_usage_of_a_copy_where_shaders_cannot_write_it() {
    let (options, mut frame) = good(Signals::DOMINANT_LIGHT);
    images(&mut frame, Signal::DominantLight).output.usage = Usage::STORAGE;
    assert_eq!(validate(&options, &frame, None), Problems::empty());
    assert_eq!(validate(&options, &frame, Some(&Capabilities::BASELINE)), Problems::USAGE);
}

#[test]
fn two_signals_at_1440p_fit_in_160_mib() {
    let options = DenoiseOptions::new(Size::new(2560, 1440), Signals::INDIRECT_DIFFUSE | Signals::INDIRECT_SPECULAR);
    let mut plan = Plan::new(Capabilities::BASELINE);
    Denoiser::new(&options, &Capabilities::BASELINE, &mut plan).unwrap();
    let images = plan.images.iter().map(|image| image.size.area() * u64::from(image.format.bytes()));
    assert!(images.chain(plan.buffers.iter().map(|buffer| buffer.bytes)).sum::<u64>() < 160 << 20);
}
