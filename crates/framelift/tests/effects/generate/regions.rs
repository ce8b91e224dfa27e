//! Sizes, rectangles, and what is fixed to the screen.

use framelift::generate::{GenerateFrame, GenerateOptions, RealFrame};
use framelift::hud::HudMode;
use framelift::{Format, Rect, Size};
use framelift_offline::{FeatureLevel, Gpu, Texture};
use glam::{Vec2, Vec4, Vec4Swizzles, vec2, vec3};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::rig::{Given, HALF, Picture, Real, Rig, assert_at_least, even, time_ns, within};
use super::world::{SIZE, World};

const CANVAS: Size = Size::new(301, 180);
const RECT: Rect = Rect::new(17, 21, SIZE);

/// `picture` at `RECT` of a larger one, which is `border` elsewhere.
fn mounted(picture: &Picture, border: f32) -> Picture {
    let (corner, inside) = (vec2(17.0, 21.0), within([0.0; 2], SIZE.to_f32()));
    Picture::from_fn(CANVAS, |at| if inside(at - corner) { picture.at(at - corner) } else { Vec4::splat(border) })
}

#[test]
fn a_rectangle_is_interpolated_alone_and_the_rest_is_real() {
    let mut rig = Rig::with(&Gpu::for_tests(FeatureLevel::Baseline), GenerateOptions::new(CANVAS, Format::Rgba8Unorm));
    rig.settings.rect = RECT;
    let world = &World::LAYERS;
    for size in [SIZE, HALF] {
        let [dark, light] = [0.0, 0.6].map(|border| {
            let paint = |time: f32| mounted(&Picture::of(world, time), border + 0.2 * time);
            let mut frames = rig.painted(world, &even(0..2), Given::Color, paint);
            frames[1].geometry = Some(rig.geometry(world, [0.0, 1.0], size, Vec2::ZERO));
            rig.play(&frames).remove(0)
        });
        let inside = within([17.0, 21.0], [273.0, 165.0]);
        assert_at_least!(dark.psnr_where(&mounted(&Picture::of(world, 0.5), 0.0), inside), 39.0, size);
        assert_at_least!(dark.psnr_where(&light, inside), 69.0, size);
        assert_at_least!(
            light.psnr_where(&Picture::from_fn(CANVAS, |_| Vec4::splat(0.8)), |at| !inside(at)),
            69.0,
            size
        );
    }
}

#[test]
fn parts_of_larger_images_give_the_same_picture() {
    let mut rig = Rig::new();
    let mut frames = rig.film(&World::LAYERS, &even(0..3), Given::Camera);
    let expected = rig.play(&frames).remove(1);
    let mount = |texture: &mut Texture| {
        *texture = rig.upload_as(texture.format(), &mounted(&rig.download(texture), 1.0)).rect(RECT);
    };
    for Real { color, geometry, .. } in &mut frames {
        let geometry = geometry.as_mut().unwrap();
        [color, &mut geometry.depth, &mut geometry.motion].into_iter().for_each(mount);
    }
    let target = rig.upload(&Picture::from_fn(CANVAS, |_| Vec4::ONE));
    rig.output = target.rect(RECT);
    rig.play(&frames);
    assert_at_least!(rig.download(&target).psnr(&mounted(&expected, 1.0)), 55.0);
}

#[test]
fn bars_and_a_vignette_stay_in_place() {
    let world = &World { camera: |time| vec3(0.5 * time, 0.5 * time, 0.0), ..World::PAN };
    let picture = within([0.0, 20.0], [256.0, 124.0]);
    let framed = |time| {
        let shade = |at: Vec2| f32::from(picture(at)) * (1.0 - at.distance_squared(vec2(128.0, 72.0)) / 30_000.0);
        Picture::of(world, time).map(|at, color| (color.xyz() * shade(at)).extend(1.0))
    };
    let mut rig = Rig::new();
    for given in Given::ALL {
        let result = rig.play(&rig.painted(world, &even(0..3), given, framed)).remove(1);
        assert_at_least!(result.psnr_where(&framed(1.5), |at| !picture(at)), 44.0, given);
        assert_at_least!(result.psnr_where(&framed(1.5), picture), 33.0, given);
    }
}

#[test]
fn any_size_keeps_a_still_picture_whole() {
    let gpu = Gpu::for_tests(FeatureLevel::Baseline);
    let check = |rig: &mut Rig, size: Size, render: Size| {
        let picture = Picture::from_fn(size, |at| (at * vec2(0.37, 0.61)).fract().extend(0.5).extend(1.0)).rounded();
        let (color, output) = (rig.upload(&picture), gpu.texture(Format::Rgba8Unorm, size).unwrap());
        for geometry in [None, Some(rig.geometry(&World::STILL, [0.0; 2], render, vec2(0.3, -0.4)))] {
            let real =
                |id| RealFrame { geometry: geometry.clone(), ..RealFrame::new(id, time_ns(id as f32), color.clone()) };
            let mut frame = GenerateFrame::new(real(0), real(1), output.clone());
            frame.settings.hud = HudMode::Auto;
            assert!(rig.generate(&frame) == picture, "{size} from {render}");
        }
    };
    for size in [[1, 1], [2, 2], [63, 17], [66, 66], [720, 396]].map(Size::from) {
        check(&mut Rig::with(&gpu, GenerateOptions::new(size, Format::Rgba8Unorm)), size, size.div_ceil(2));
    }
    let rig = std::cell::RefCell::new(Rig::with(&gpu, GenerateOptions::new(SIZE, Format::Rgba8Unorm)));
    let config =
        ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let sizes = || (1..=SIZE.width, 1..=SIZE.height).prop_map(|(width, height)| Size::new(width, height));
    let still = |(size, render)| {
        check(&mut rig.borrow_mut(), size, render);
        Ok(())
    };
    TestRunner::new(config).run(&(sizes(), sizes()), still).unwrap();
}
