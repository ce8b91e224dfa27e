//! The UI stays sharp in every mode, and the scene behind it moves.

use framelift::generate::{GenerateDebugView, GenerateOptions};
use framelift::hud::{AlphaMode, HudMode, UiPlane, UiSource};
use framelift::{Format, Transfer};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles, vec2, vec3};

use super::colors::{decode_srgb, encode_pq, encode_srgb};
use super::rig::{Given, Picture, Real, Rig, assert_at_least, even, within};
use super::world::{SIZE, World};

/// 16 pixels a frame across, and 5 down.
pub const FAST_PAN: World = World { camera: |time| vec3(time, 0.3 * time, 0.0), ..World::PAN };

/// Strokes like those of letters five pixels wide.
fn lettering(at: Vec2, seed: u32) -> bool {
    let (letter, x, y) = ((at.x / 7.0) as u32, at.x as u32 % 7, at.y as u32);
    let strokes = (letter + seed).wrapping_mul(0x9e37_79b1) >> 20;
    let has = |bit: u32| strokes >> bit & 1 != 0;
    x < 5 && (x == 0 && has(0) || x == 4 && has(1) || x == 2 && !has(0) || y.is_multiple_of(4) && has(2 + y / 4))
}

/// A crosshair, a compass, a line of text that ends in a counter, and a pane of dark glass. Straight alpha.
pub fn ui(frame: u32) -> Picture {
    Picture::from_fn(SIZE, |at| {
        let (to_centre, compass) = ((at - vec2(128.0, 72.0)).abs(), at.distance(vec2(220.0, 30.0)));
        let crosshair = to_centre.min_element() < 1.0 && to_centre.max_element() < 12.0;
        let text = within([14.0, 12.0], [98.0, 21.0])(at)
            && lettering(at - vec2(14.0, 12.0), if at.x > 84.0 { frame } else { 0 });
        match () {
            () if crosshair || text || (compass - 16.0).abs() < 1.0 => Vec4::ONE,
            () if glass(at) => Vec4::new(0.0, 0.05, 0.1, 0.6),
            () => Vec4::ZERO,
        }
    })
    .rounded()
}

fn glass(at: Vec2) -> bool {
    within([20.0, 90.0], [100.0, 130.0])(at)
}

pub fn over(ui: &Picture, scene: &Picture) -> Picture {
    let light = |color: Vec4| color.xyz().map(decode_srgb);
    scene.map(|at, color| light(color).lerp(light(ui.at(at)), ui.at(at).w).map(encode_srgb).extend(1.0))
}

/// Frames of `world` under the UI, with all that `mode` needs.
pub fn film(rig: &Rig, world: &World, times: &[f32], given: Given, mode: HudMode) -> Vec<Real> {
    let dress = |real: Real| {
        let (plane, scene) = (ui(real.id as u32), real.color.clone());
        let finished = rig.upload(&over(&plane, &rig.download(&scene)));
        let color = if mode == HudMode::Plane { scene.clone() } else { finished };
        Real { color, ui: Some(UiPlane::new(rig.upload(&plane))), hudless: Some(scene), ..real }
    };
    rig.film(world, times, given).into_iter().map(dress).collect()
}

#[test]
fn each_mode_shows_one_sharp_copy_over_a_fast_pan() {
    let mut rig = Rig::new();
    // The floors on the UI's strokes, behind its glass, and over the whole picture.
    let modes = [
        (HudMode::Plane, [69.0, 52.0, 44.0]),
        (HudMode::Hudless, [69.0, 50.0, 44.0]),
        (HudMode::Auto, [40.0, 27.0, 29.5]),
    ];
    for (mode, [on_strokes, on_glass, overall]) in modes {
        for given in [Given::Camera, Given::Color] {
            rig.settings.hud = mode;
            for (index, result) in rig.play(&film(&rig, &FAST_PAN, &even(0..4), given, mode)).iter().enumerate() {
                let (plane, case) = (ui(index as u32 + 1), (mode, given, index));
                let truth = over(&plane, &Picture::of(&FAST_PAN, index as f32 + 0.5));
                assert_at_least!(result.psnr_where(&truth, |at| plane.at(at).w == 1.0), on_strokes, case);
                assert_at_least!(result.psnr_where(&truth, glass), on_glass, case);
                assert_at_least!(result.psnr(&truth), overall, case);
            }
        }
    }
}

#[test]
fn the_ui_comes_from_the_chosen_frame() {
    let mut rig = Rig::new();
    let cases =
        [(UiSource::Previous, 3, 0), (UiSource::Current, 1, 1), (UiSource::Nearest, 1, 0), (UiSource::Nearest, 2, 1)];
    for mode in [HudMode::Plane, HudMode::Hudless, HudMode::Auto] {
        let frames = film(&rig, &FAST_PAN, &even(0..2), Given::Camera, mode);
        for (source, quarters, expected) in cases {
            (rig.settings.hud, rig.settings.ui_source) = (mode, source);
            let result = rig.generate(&rig.pair(&frames, 0).at_step(quarters, 4));
            let scene = Picture::of(&FAST_PAN, quarters as f32 / 4.0);
            let score = |frame| result.psnr_where(&over(&ui(frame), &scene), within([84.0, 12.0], [98.0, 21.0]));
            assert_at_least!(score(expected), score(1 - expected) + 6.0, (mode, source, quarters));
        }
    }
}

#[test]
fn planes_compose_in_linear_light_whatever_their_alpha_and_transfer() {
    let gpu = Rig::new().gpu;
    let mut rig = Rig::with(&gpu, GenerateOptions::color_only(SIZE, Format::Rgba16Float));
    rig.settings.hud = HudMode::Plane;
    let flat = |rig: &Rig, color: Vec3, alpha| {
        rig.upload_as(Format::Rgba16Float, &Picture::from_fn(SIZE, |_| color.extend(alpha)))
    };
    // Light, where 1 is white, and what each transfer stores for it. PQ has other primaries, as in ITU-R BT.2087.
    let stored = |light: Vec3, transfer| match transfer {
        Transfer::Srgb => light.map(encode_srgb),
        Transfer::Linear => light,
        Transfer::ScRgb => light * 203.0 / 80.0,
        Transfer::Pq => {
            let rows = [vec3(0.6274, 0.3293, 0.0433), vec3(0.0691, 0.9195, 0.0114), vec3(0.0164, 0.088, 0.8956)];
            Vec3::from(rows.map(|row| encode_pq(203.0 * row.dot(light))))
        }
    };
    let (scene, paint, alpha) = (vec3(0.1, 0.3, 0.6), vec3(0.9, 0.2, 0.0), 0.25);
    let planes = [
        (AlphaMode::Straight, Transfer::Srgb),
        (AlphaMode::Premultiplied, Transfer::Srgb),
        (AlphaMode::Premultiplied, Transfer::Linear),
    ];
    for transfer in [Transfer::Srgb, Transfer::Linear, Transfer::Pq, Transfer::ScRgb] {
        for (mode, own) in planes {
            rig.settings.transfer = transfer;
            let light = if mode == AlphaMode::Straight { paint } else { paint * alpha };
            let plane = UiPlane { image: flat(&rig, stored(light, own), alpha), alpha: mode, transfer: own };
            let real = |id| Real {
                ui: Some(plane.clone()),
                ..Real::new(id, id + 1, flat(&rig, stored(scene, transfer), 1.0))
            };
            let result = rig.play(&[real(0), real(1)])[0].pixels[999].xyz();
            let expected = stored(scene.lerp(paint, alpha), transfer);
            assert!(result.abs_diff_eq(expected, 0.003), "{result} for {expected}: {mode:?} {own:?} over {transfer:?}");
        }
    }
}

#[test]
fn auto_leaves_a_scene_with_no_ui_alone() {
    let mut rig = Rig::new();
    let still_camera = World { camera: |_| Vec3::ZERO, ..World::LAYERS };
    for world in [World::LAYERS, still_camera] {
        for given in [Given::Camera, Given::Color] {
            let frames = rig.film(&world, &even(0..4), given);
            let [none, auto] = [HudMode::None, HudMode::Auto].map(|mode| {
                rig.settings.hud = mode;
                rig.score(&world, &even(0..4), &frames)
            });
            assert_at_least!(auto, none - 0.1, given);
        }
    }
}

#[test]
fn auto_moves_a_label_that_moves_with_the_world() {
    let mut rig = Rig::new();
    rig.settings.hud = HudMode::Auto;
    let world = World { camera: |time| vec3(0.5 * time, 0.0, 0.0), ..World::PAN };
    let label = within([120.0, 60.0], [190.0, 69.0]);
    let paint = |time: f32| {
        let inked = |at: Vec2| label(at) && lettering(at - vec2(120.0, 60.0), 0);
        Picture::of(&world, time).map(|at, color| if inked(at + vec2(8.0 * time, 0.0)) { Vec4::ONE } else { color })
    };
    for given in [Given::Camera, Given::Color] {
        let result = rig.play(&rig.painted(&world, &even(0..3), given, paint)).remove(1);
        assert_at_least!(result.psnr_where(&paint(1.5), label), 50.0, given);
    }
}

#[test]
fn auto_takes_a_ticker_whole_from_one_frame() {
    let mut rig = Rig::new();
    rig.settings.hud = HudMode::Auto;
    let inked = |at: Vec2, frame: f32| (100.0..109.0).contains(&at.y) && lettering(at + vec2(3.0 * frame, -100.0), 0);
    let paint = |time| Picture::of(&FAST_PAN, time).map(|at, color| if inked(at, time) { Vec4::ONE } else { color });
    for given in [Given::Camera, Given::Color] {
        let result = rig.play(&rig.painted(&FAST_PAN, &even(0..3), given, paint)).remove(1);
        assert_at_least!(result.mean(|at| inked(at, 2.0), |_, color| color.y), 0.98, given);
    }
}

#[test]
fn debug_views_show_the_mask_the_confidence_and_the_flow() {
    use GenerateDebugView::*;
    let mut rig = Rig::new();
    rig.settings.hud = HudMode::Auto;
    let frames = film(&rig, &FAST_PAN, &even(0..2), Given::Color, HudMode::Auto);
    let [raw, stable, protected, confidence, flow] = [RawMask, StableMask, Protected, Confidence, Flow].map(|view| {
        rig.settings.debug_view = Some(view);
        rig.between(&frames, 0)
    });
    let (crosshair, scenery) = (vec2(128.0, 66.0), vec2(200.0, 110.0));
    for mask in [raw, stable] {
        assert_eq!([crosshair, scenery].map(|at| mask.at(at).x), [1.0, 0.0]);
    }
    assert_eq!(protected.at(crosshair), Vec4::new(1.0, 0.0, 1.0, 1.0));
    assert_eq!(protected.at(scenery).x, protected.at(scenery).y);
    assert_at_least!(confidence.at(scenery).x, 0.8);
    // The camera goes right and up, so the wall was further right and higher.
    assert!(flow.at(scenery).x > 0.8 && flow.at(scenery).y < 0.3);
}
