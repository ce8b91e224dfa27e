//! The input checker names each mistake, and nothing when there is none.

use framelift::upscale::{self, CheckFrame, Correction, Finding, InputChecker, Unit, UpscaleFrame, UpscaleOptions};
use framelift::{DepthRange, Format, Size};
use framelift_offline::{Gpu, Pixels, Runner};
use framelift_scenes::{FOV_Y_RAD, Renderer, Scene, Shot};
use glam::{Vec2, vec2};

use crate::rig::{Frame, gpu};

const DISPLAY: Size = Size::new(256, 144);
const RENDER: Size = Size::new(128, 72);

fn film(gpu: &Gpu, renderer: &mut Renderer, scene: Scene) -> Vec<Frame> {
    let output = gpu.texture(Format::Rgba16Float, DISPLAY).unwrap();
    let mut frame = |index: u64| {
        let (time_s, jitter) = (index as f32 / 60.0, upscale::jitter(index, RENDER, DISPLAY));
        let planes = renderer.render(&Shot::new(scene, time_s, DISPLAY).jittered(RENDER, jitter)).unwrap();
        let frame = UpscaleFrame::new(planes.color, planes.depth, planes.motion, jitter, output.clone());
        Frame { camera: Some(scene.camera(time_s, DISPLAY)), ..frame }
    };
    (0..8).map(&mut frame).collect()
}

fn check(
    gpu: &Gpu,
    frames: impl IntoIterator<Item = Frame>,
    depth: DepthRange,
    fov_y_rad: f32,
) -> Option<Vec<Finding>> {
    let mut checker =
        Runner::<InputChecker>::new(gpu, &UpscaleOptions { depth, ..UpscaleOptions::new(DISPLAY) }).unwrap();
    frames.into_iter().for_each(|frame| checker.run(&CheckFrame { frame, fov_y_rad: Some(fov_y_rad) }).unwrap());
    checker.finish().unwrap();
    checker.effect().findings(checker.report())
}

fn rewrite(
    gpu: &Gpu,
    image: &Option<framelift_offline::Texture>,
    change: impl Fn([f32; 4]) -> Vec2,
) -> Option<framelift_offline::Texture> {
    let values = gpu.download(image.as_ref()?).unwrap().to_rgba();
    let format = if image.as_ref()?.format() == Format::R32Float { Format::R32Float } else { Format::Rg32Float };
    let pixels = Pixels::from_fn(format, RENDER, |x, y| {
        crate::rig::motion(change(values[(y * RENDER.width + x) as usize])).into()
    });
    gpu.texture_from(&pixels).ok()
}

#[test]
fn each_mistake_is_named_with_its_fix() {
    let gpu = gpu();
    let mut renderer = Renderer::new(&gpu).unwrap();
    let moving = film(&gpu, &mut renderer, Scene { camera_speed: 8.0, ..Scene::default() });
    let still = film(&gpu, &mut renderer, Scene::STILL);
    let findings = |frames: &[Frame], change: &dyn Fn(Frame) -> Frame| {
        check(&gpu, frames.iter().cloned().map(change), DepthRange::default(), FOV_Y_RAD).unwrap()
    };
    let size = Vec2::from(RENDER.to_f32());
    let mistakes = [
        (Unit::RenderPixels, vec2(-1.0, -1.0)),
        (Unit::RenderPixels, vec2(1.0, -1.0)),
        (Unit::RenderPixels, vec2(-1.0, 1.0)),
        (Unit::Uv, size),
        (Unit::Clip, size * vec2(0.5, -0.5)),
        (Unit::DisplayPixels, Vec2::splat(0.5)),
    ];
    for (unit, factor) in mistakes {
        let correction = Correction { unit, swapped: false, factor: factor.into() };
        assert_eq!(
            findings(&moving, &|frame| Frame { motion_scale: factor.recip().into(), ..frame }),
            [Finding::Motion(correction)]
        );
        for frames in [&moving, &still] {
            let found =
                findings(frames, &|frame| Frame { jitter: (Vec2::from(frame.jitter) / factor).into(), ..frame });
            assert_eq!(found, [Finding::Jitter(correction)]);
        }
    }
    let swapped =
        findings(&moving, &|frame| Frame { motion: rewrite(&gpu, &frame.motion, |[x, y, ..]| vec2(y, x)), ..frame });
    assert_eq!(swapped[0].to_string(), "motion has x and y swapped; swap them, then multiply motion_scale by (1, 1)");

    for frames in [&moving, &still] {
        assert_eq!(findings(frames, &|frame| frame), []);
        assert_eq!(
            findings(frames, &|frame| Frame { motion_has_jitter: true, ..frame }),
            [Finding::MotionHasJitter(false)]
        );
        let with_jitter = Vec::from_iter(frames.windows(2).map(|pair| {
            let shift = Vec2::from(pair[0].jitter) - Vec2::from(pair[1].jitter);
            Frame { motion: rewrite(&gpu, &pair[1].motion, |[x, y, ..]| vec2(x, y) + shift), ..pair[1].clone() }
        }));
        assert_eq!(findings(&with_jitter, &|frame| frame), [Finding::MotionHasJitter(true)]);
        assert_eq!(findings(&with_jitter, &|frame| Frame { motion_has_jitter: true, ..frame }), []);
    }

    let with_depth = |change: fn(f32) -> f32| {
        findings(&still, &|frame| Frame {
            camera: None,
            depth: rewrite(&gpu, &frame.depth, |[z, ..]| Vec2::splat(change(z))),
            ..frame
        })
    };
    assert_eq!(with_depth(|z| 1.0 - z), [Finding::DepthInverted(false)]);
    assert_eq!(with_depth(|z| 0.1 / z.max(1e-4)), [Finding::NotDeviceDepth]);
    let declared =
        |inverted, infinite, fov| check(&gpu, still.clone(), DepthRange { inverted, infinite }, fov).unwrap();
    assert_eq!(declared(false, true, FOV_Y_RAD), [Finding::DepthInverted(true)]);
    assert_eq!(declared(true, false, FOV_Y_RAD), [Finding::DepthInfinite(true)]);
    assert_eq!(declared(true, true, FOV_Y_RAD.to_degrees()), [Finding::FieldOfView]);
    assert_eq!(check(&gpu, still[..2].to_vec(), DepthRange::default(), FOV_Y_RAD), None);
}
