//! The chain that games run: upscale, then generate, from the same jittered half-size depth and motion.

use framelift::generate::{GenerateOptions, Geometry, RealFrame};
use framelift::upscale::{Exposure, UpscaleFrame, UpscaleOptions, Upscaler, jitter};
use framelift::{Format, Size};
use framelift_offline::{FeatureLevel, Gpu, Runner};
use framelift_scenes::{Planes, Renderer, Scene, Shot, score, shown};

use super::rig::{Rig, assert_at_least, mean, time_ns};

const FRAME_S: f32 = 1.0 / 30.0;

/// The mean PSNR of the last `scored` generated frames, with half-size and with full-size geometry.
fn chain(display: Size, frame_count: u64, scored: usize) -> [f32; 2] {
    let (gpu, render) = (Gpu::for_tests(FeatureLevel::Fastest), display.div_ceil(2));
    let (mut renderer, scene) = (Renderer::new(&gpu).unwrap(), Scene { camera_speed: 3.0, ..Scene::default() });
    let mut upscaler = Runner::<Upscaler>::new(&gpu, &UpscaleOptions::new(display)).unwrap();
    let light = gpu.texture(Format::Rgba16Float, display).unwrap();
    let shot =
        |frame: f32| Shot { previous_time_s: (frame - 1.0) * FRAME_S, ..Shot::new(scene, frame * FRAME_S, display) };
    let mut films = [Vec::new(), Vec::new()];
    for id in 0..frame_count {
        let (shot, jitter) = (shot(id as f32), jitter(id, render, display));
        let [small, large] = [shot.jittered(render, jitter), shot].map(|shot| renderer.render(&shot).unwrap());
        let frame =
            UpscaleFrame::new(small.color.clone(), small.depth.clone(), small.motion.clone(), jitter, light.clone());
        upscaler.run(&UpscaleFrame { exposure: Exposure::Value(1.0), ..frame }).unwrap();
        let real = RealFrame::new(id, time_ns(id as f32), renderer.finish(&light, 0.0).unwrap().scene);
        for (film, (Planes { depth, motion, .. }, jitter)) in films.iter_mut().zip([(small, jitter), (large, [0.0; 2])])
        {
            let camera = Some(scene.camera(shot.time_s, display));
            film.push(real.clone().with_geometry(Geometry { jitter, camera, ..Geometry::new(depth, motion) }));
        }
    }
    let first = frame_count as usize - 1 - scored;
    let truths =
        Vec::from_iter((first..first + scored).map(|pair| renderer.picture(&shot(pair as f32 + 0.5).truth()).unwrap()));
    let mut rig = Rig::with(&gpu, GenerateOptions::new(display, Format::Rgba8Unorm));
    films.map(|film| {
        rig.play(&film[..=first]);
        mean((first..).zip(&truths).map(|(pair, truth)| {
            rig.between(&film, pair);
            score::psnr(&shown(&gpu, &rig.output).unwrap(), truth) as f32
        }))
    })
}

#[test]
fn half_size_geometry_does_nearly_as_well_as_full_size() {
    let [half, full] = chain(Size::new(256, 144), 8, 2);
    assert_at_least!(half, full - 0.5);
    assert_at_least!(half, 20.0);
}

#[test]
#[ignore = "slow on a software driver"]
fn half_size_geometry_does_nearly_as_well_at_540p() {
    let [half, full] = chain(Size::new(960, 540), 16, 6);
    println!("{half:.2} dB with half-size depth and motion, {full:.2} dB with full-size");
    assert_at_least!(half, full - 0.5);
}
