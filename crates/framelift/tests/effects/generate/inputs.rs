//! Every way to give depth and motion leads to the same picture.

use framelift::generate::{GenerateOptions, Geometry};
use framelift::{DepthRange, Format, Size};
use framelift_offline::Texture;
use glam::{Vec2, Vec4, Vec4Swizzles, vec2};

use super::rig::{Given, HALF, Picture, Real, Rig, assert_at_least, even};
use super::world::{SIZE, World};

const JITTERS: [Vec2; 4] = [vec2(0.0, -0.17), vec2(-0.25, 0.17), vec2(0.25, -0.39), vec2(-0.375, 0.06)];

/// The score of four frames of `world` whose geometry `make` gives, from each one's index and times.
fn score(rig: &mut Rig, world: &World, make: impl Fn(&Rig, usize, [f32; 2]) -> Geometry<Texture>) -> f32 {
    let times = even(0..4);
    let with =
        |(index, real): (usize, Real)| real.with_geometry(make(rig, index, [times[index.max(1) - 1], times[index]]));
    let frames = Vec::from_iter(rig.film(world, &times, Given::Color).into_iter().enumerate().map(with));
    rig.score(world, &times, &frames)
}

fn full_size(rig: &mut Rig, world: &World) -> f32 {
    score(rig, world, |rig, _, times| rig.geometry(world, times, SIZE, Vec2::ZERO))
}

#[test]
fn every_depth_convention_gives_the_same_picture() {
    let mut rig = Rig::new();
    let usual = full_size(&mut rig, &World::LAYERS);
    for (inverted, infinite) in [(true, false), (false, true), (false, false)] {
        let depth = DepthRange { inverted, infinite };
        let mut rig = Rig::with(&rig.gpu, GenerateOptions { depth, ..GenerateOptions::new(SIZE, Format::Rgba8Unorm) });
        assert_at_least!(full_size(&mut rig, &World { depth, ..World::LAYERS }), usual - 0.1, depth);
    }
    assert_at_least!(full_size(&mut rig, &World { orthographic: true, ..World::LAYERS }), usual - 1.0);
}

#[test]
fn motion_may_hold_jitter_be_in_uvs_or_be_at_display_size() {
    let (mut rig, world) = (Rig::new(), &World::LAYERS);
    let half = |rig: &Rig, index: usize, times| rig.geometry(world, times, HALF, JITTERS[index]);
    let clean = score(&mut rig, world, half);
    let jittered_uvs = score(&mut rig, world, |rig, index, times| {
        let geometry = half(rig, index, times);
        let change = JITTERS[index.max(1) - 1] - JITTERS[index];
        let to_uv = |_, motion: Vec4| ((motion.xy() + change) / Vec2::from(HALF.to_f32())).extend(0.0).extend(0.0);
        let motion = rig.upload_as(Format::Rg32Float, &rig.download(&geometry.motion).map(to_uv));
        Geometry { motion, motion_scale: HALF.to_f32(), motion_has_jitter: true, ..geometry }
    });
    let display_size = score(&mut rig, world, |rig, index, times| {
        let motion = rig.geometry(world, times, SIZE, Vec2::ZERO).motion;
        Geometry { motion, motion_scale: [0.5; 2], ..half(rig, index, times) }
    });
    assert_at_least!(jittered_uvs, clean - 0.05);
    assert_at_least!(display_size, clean - 1.0);
}

#[test]
fn the_render_size_may_change_every_frame() {
    let (mut rig, world) = (Rig::new(), &World::LAYERS);
    let sizes = [HALF, Size::new(201, 113), SIZE, Size::new(151, 85)];
    let least = score(&mut rig, world, |rig, index, times| rig.geometry(world, times, HALF, JITTERS[index]));
    let changing = score(&mut rig, world, |rig, index, times| rig.geometry(world, times, sizes[index], JITTERS[index]));
    assert_at_least!(changing, least - 0.1);
}

#[test]
fn the_previous_frames_geometry_need_not_be_given_again() {
    let mut rig = Rig::new();
    let frames = rig.film(&World::LAYERS, &even(0..4), Given::Camera);
    let expected = rig.play(&frames);
    rig.reset(&frames);
    for (index, expected) in expected.iter().enumerate() {
        let mut frame = rig.pair(&frames, index);
        frame.previous.geometry = None;
        assert!(rig.generate(&frame) == *expected);
    }
}

#[test]
fn a_distortion_field_ties_the_geometry_to_the_picture() {
    let (mut rig, world, times) = (Rig::new(), &World::LAYERS, even(0..3));
    let shift = |uv: Vec2| (uv - 0.5) * (0.15 - 0.3 * uv.distance_squared(Vec2::splat(0.5)));
    let through_lens = |time| {
        let view = world.view(time);
        Picture::shaded(|uv| view.color(uv - shift(uv)))
    };
    let frames = rig.painted(world, &times, Given::Camera, through_lens);
    let field = Picture::from_fn(HALF, |at| shift(at / Vec2::from(HALF.to_f32())).extend(0.0).extend(0.0));
    let [with, without] = [Some(rig.upload_as(Format::Rg16Float, &field)), None].map(|distortion| {
        rig.play(&frames[..2]);
        let mut frame = rig.pair(&frames, 1);
        frame.distortion = distortion;
        rig.generate(&frame).psnr(&through_lens(1.5))
    });
    assert_at_least!(with, without + 2.0);
}

#[test]
fn nans_and_infinities_stay_local_and_do_not_last() {
    let rig = Rig::new();
    let mut rig = Rig::with(&rig.gpu, GenerateOptions::new(SIZE, Format::Rgba16Float));
    let poison = |picture: Picture| {
        picture.map(|at, color| match (at.x as u32, at.y as u32) {
            (40, 40) => Vec4::NAN,
            (44, 40) => Vec4::INFINITY,
            (48, 40) => Vec4::NEG_INFINITY,
            (52, 40) => Vec4::splat(-6e4),
            _ => color,
        })
    };
    for given in Given::ALL {
        let mut frames = rig.film(&World::PAN, &even(0..6), given);
        let clean = rig.play(&frames);
        frames[1].color = rig.upload_as(Format::Rgba16Float, &poison(rig.download(&frames[1].color)));
        if let Some(geometry) = &mut frames[1].geometry {
            geometry.depth = rig.upload_as(Format::R32Float, &poison(rig.download(&geometry.depth)));
            geometry.motion = rig.upload_as(Format::Rg32Float, &poison(rig.download(&geometry.motion)));
        }
        for (index, (result, clean)) in rig.play(&frames).iter().zip(&clean).enumerate() {
            assert!(result.pixels.iter().all(|pixel| pixel.is_finite()));
            let spoilt_px = if index < 2 { 24.0 } else { 0.0 };
            assert_at_least!(
                result.psnr_where(clean, |at| at.distance(vec2(46.0, 40.0)) > spoilt_px),
                45.0,
                (given, index)
            );
        }
    }
}
