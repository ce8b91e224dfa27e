//! Scores against supersampled truth.

use framelift::Size;
use framelift::upscale::{self, Checkerboard, Preset, UpscaleFrame, UpscaleModel, UpscaleOptions};
use framelift_offline::{FeatureLevel, Gpu, Pixels};
use framelift_scenes::{Renderer, Scene, score};
use glam::{Vec2, vec2};

use crate::rig::{
    DISPLAY, Frame, RENDER, Rig, Shot, as_is, gpu, options, options_at, score, settled_score, tested_model,
};
use crate::world::{FILMIC, Point, crossing, panning, psnr, shown, truth};

const PRESETS: [Preset; 5] =
    [Preset::Native, Preset::Quality, Preset::Balanced, Preset::Performance, Preset::UltraPerformance];

#[test]
fn each_ratio_beats_the_spatial_model_by_a_decibel() {
    const SIZE: Size = Size::new(192, 108);
    const FRAMES: u64 = 16;
    const SCORED: u64 = 6;
    let gpu = gpu();
    let mut renderer = Renderer::new(&gpu).unwrap();
    let shot = |index: u64| framelift_scenes::Shot::new(Scene::default(), index as f32 / 60.0, SIZE);
    let truths = Vec::from_iter((FRAMES - SCORED..FRAMES).map(|index| renderer.picture(&shot(index).truth()).unwrap()));
    let mut rigs = [tested_model(), UpscaleModel::Spatial].map(|model| Rig::new(&gpu, options_at(model, SIZE)));
    let scores = PRESETS.map(|preset| {
        let render = upscale::render_size(SIZE, preset.ratio());
        let mut means = [0.0; 2];
        for index in 0..FRAMES {
            let jitter = upscale::jitter(index, render, SIZE);
            let planes = renderer.render(&shot(index).jittered(render, jitter)).unwrap();
            for (rig, mean) in rigs.iter_mut().zip(&mut means) {
                let frame = UpscaleFrame::new(
                    planes.color.clone(),
                    planes.depth.clone(),
                    planes.motion.clone(),
                    jitter,
                    rig.output.clone(),
                );
                rig.upscaler.run(&Frame { reset: index == 0, ..frame }).unwrap();
                if let Some(scored) = index.checked_sub(FRAMES - SCORED) {
                    let picture = framelift_scenes::shown(&gpu, &rig.output).unwrap();
                    *mean += score::psnr(&picture, &truths[scored as usize]) / SCORED as f64;
                }
            }
        }
        means
    });
    assert!(scores.iter().all(|[temporal, spatial]| *temporal > spatial + 1.0), "{scores:?}");
}

#[test]
fn a_lower_ratio_never_scores_worse() {
    let mut rig = Rig::tested(&gpu());
    // One speed alone can keep in step with one ratio's jitter, so that its samples land on the same spots.
    let worlds = [Vec2::ZERO, vec2(0.37, 0.11), vec2(-1.21, 2.63), vec2(4.7, -0.83)].map(panning);
    let scores = PRESETS.map(|preset| {
        rig.render = upscale::render_size(DISPLAY, preset.ratio());
        worlds.iter().map(|world| settled_score(world, &rig.play(world, 24))).sum::<f32>()
    });
    assert!(scores.is_sorted_by(|lower, higher| lower >= higher), "{scores:?}");
}

#[test]
fn frame_600_is_as_good_as_frame_60() {
    let mut rig = Rig::tested(&gpu());
    // Repeats every 64 pixels, so that both frames show the same.
    for velocity in [Vec2::ZERO, vec2(64.0 / 544.0, 0.0)] {
        let world = |at: Vec2, frame: u32| {
            let at = at - velocity * frame as f32;
            Point { motion: -velocity, ..panning(Vec2::ZERO)(vec2(at.x.rem_euclid(64.0), at.y), 0) }
        };
        let pictures = rig.play(world, 608);
        let (early, late) = (settled_score(world, &pictures[..64]), settled_score(world, &pictures));
        assert!(late > early - 0.22 && late > 30.0, "{early} dB at frame 60, {late} at frame 600");
    }
}

#[test]
fn the_lead_holds_through_a_filmic_curve() {
    let gpu = gpu();
    let [temporal, spatial] = [tested_model(), UpscaleModel::Spatial].map(|model| {
        let pictures = Rig::new(&gpu, options(model)).play(crossing, 24);
        psnr(&shown(&pictures[23], FILMIC), &truth(crossing, 23, DISPLAY, FILMIC))
    });
    assert!(temporal > spatial + 3.0, "{temporal} against {spatial}");
}

#[test]
fn the_fast_paths_give_the_baselines_picture() {
    let [plain, fast] =
        [FeatureLevel::Baseline, FeatureLevel::All].map(|level| Rig::tested(&Gpu::for_tests(level)).play(crossing, 24));
    assert!((settled_score(crossing, &plain) - settled_score(crossing, &fast)).abs() < 0.05);
}

#[test]
fn an_orthographic_camera_converges_as_a_perspective_one_does() {
    let mut rig = Rig::tested(&gpu());
    let worlds: [&dyn crate::world::World; 2] = [&panning(Vec2::ZERO), &crossing];
    for world in worlds {
        let flat = |at, frame| Point { nearness: 0.5 + 0.1 * world(at, frame).nearness, ..world(at, frame) };
        let (perspective, orthographic) =
            (settled_score(world, &rig.play(world, 32)), settled_score(world, &rig.play(flat, 32)));
        assert!(orthographic > perspective - 0.3, "{orthographic} against {perspective}");
    }
}

#[test]
fn the_render_size_may_change_every_frame() {
    let mut rig = Rig::tested(&gpu());
    let (fixed, memory) = (rig.play(crossing, 32), rig.upscaler.memory());
    let changing: Vec<_> = (0..32)
        .map(|index| {
            rig.render = upscale::render_size(DISPLAY, 1.0 + (index * 7 % 11) as f32 / 10.0);
            rig.step(crossing, index, as_is)
        })
        .collect();
    // A jump would show as a frame that is clearly worse than at the smallest size throughout.
    assert!((8..32).all(|index| score(crossing, index, &changing) > score(crossing, index, &fixed) - 0.5));
    assert!(settled_score(crossing, &changing) > settled_score(crossing, &fixed) + 0.5);
    assert_eq!(rig.upscaler.memory(), memory);
}

#[test]
fn a_checkerboard_beats_one_frame_of_all_the_pixels() {
    let gpu = gpu();
    for (render, world) in [(RENDER, &crossing as &dyn crate::world::World), (DISPLAY, &panning(Vec2::ZERO))] {
        let mut rig = Rig::new(&gpu, UpscaleOptions { checkerboard: true, ..options(tested_model()) });
        let pictures: Vec<_> = (0..32)
            .map(|index| {
                let shot =
                    Shot::jittered(world, index, render, DISPLAY, upscale::jitter((index / 2).into(), render, DISPLAY));
                let [color, depth, motion] = shot.planes().map(|whole| {
                    let (values, half) = (whole.to_rgba(), Size::new(render.width / 2, render.height));
                    rig.upload(&Pixels::from_fn(whole.format, half, |x, y| {
                        values[(y * render.width + 2 * x + (y + index) % 2) as usize]
                    }))
                });
                let checkerboard = Some([Checkerboard::Even, Checkerboard::Odd][index as usize % 2]);
                rig.run(&Frame {
                    checkerboard,
                    ..UpscaleFrame::new(color, depth, motion, shot.jitter, rig.output.clone())
                })
            })
            .collect();
        let [whole, spatial] = [tested_model(), UpscaleModel::Spatial].map(|model| {
            let mut rig = Rig { render, ..Rig::new(&gpu, options(model)) };
            settled_score(world, &rig.play(world, 32))
        });
        let half = settled_score(world, &pictures);
        assert!(half > spatial + 1.0, "{half}, against {whole} from all pixels and {spatial} from one frame of them");
    }
}
