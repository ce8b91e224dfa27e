//! Formats and transfers.

use framelift::Format::*;
use framelift::generate::GenerateOptions;
use framelift::{Format, Transfer};
use framelift_offline::{FeatureLevel, Gpu};
use glam::{Vec4, Vec4Swizzles};

use super::rig::{Given, Picture, Real, Rig, assert_at_least, even};
use super::world::{SIZE, World};

pub fn decode_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub fn encode_srgb(light: f32) -> f32 {
    if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

pub fn encode_pq(nits: f32) -> f32 {
    let root = (nits / 1e4).powf(0.159_301_76);
    ((0.835_937_5 + 18.851_563 * root) / (1.0 + 18.6875 * root)).powf(78.843_75)
}

/// The world's sRGB picture in `transfer`. HDR reaches 1000 nits, and scRGB leaves the gamut too.
fn encoded(picture: &Picture, transfer: Transfer) -> Picture {
    let curve = |value: f32| match transfer {
        Transfer::Srgb => value,
        Transfer::Linear => decode_srgb(value),
        Transfer::Pq => encode_pq(1000.0 * decode_srgb(value)),
        Transfer::ScRgb => 12.5 * decode_srgb(value) - 0.3,
    };
    picture.map(|at, color| color.xyz().map(curve).extend(at.x / SIZE.width as f32))
}

fn film(rig: &Rig, world: &World, format: Format, transfer: Transfer) -> Vec<Real> {
    let recolor = |real: Real| {
        let picture = Picture::of(world, real.id as f32);
        Real { color: rig.upload_as(format, &encoded(&picture, transfer)), ..real }
    };
    rig.film(world, &even(0..2), Given::Color).into_iter().map(recolor).collect()
}

/// Relative, for values past 1.
fn largest_difference(a: &Picture, b: &Picture) -> f32 {
    a.pixels.iter().zip(&b.pixels).map(|(a, b)| ((*a - *b) / b.max(Vec4::ONE)).abs().max_element()).fold(0.0, f32::max)
}

#[test]
fn every_format_keeps_a_still_picture_and_follows_a_moving_one() {
    let cases: [(Format, &[Transfer]); 7] = [
        (Rgba8Unorm, &[Transfer::Srgb]),
        (Bgra8Unorm, &[Transfer::Srgb]),
        (Rgba8Srgb, &[Transfer::Srgb]),
        (Bgra8Srgb, &[Transfer::Srgb]),
        (Rgb10a2Unorm, &[Transfer::Srgb, Transfer::Pq]),
        (Bgr10a2Unorm, &[Transfer::Pq]),
        (Rgba16Float, &[Transfer::Linear, Transfer::ScRgb]),
    ];
    for features in [FeatureLevel::Baseline, FeatureLevel::All] {
        let gpu = Gpu::for_tests(features);
        // With more features, only the formats that shaders can then write take another way.
        let differs = |format| {
            format != Rgba8Unorm && format != Rgba16Float && gpu.info().capabilities.storage_formats.contains(format)
        };
        for (format, transfers) in cases
            .into_iter()
            .filter(|case| gpu.has_format(case.0) && (features == FeatureLevel::Baseline || differs(case.0)))
        {
            let mut rig = Rig::with(&gpu, GenerateOptions::color_only(SIZE, format));
            for &transfer in transfers {
                rig.settings.transfer = transfer;
                let frames = film(&rig, &World::STILL, format, transfer);
                let difference = largest_difference(&rig.play(&frames)[0], &rig.download(&frames[1].color));
                // A driver may round a half float either way.
                let last_place = if format == Rgba16Float { 1.0 / 1024.0 } else { 0.0 };
                assert_at_least!(last_place, difference, (format, transfer));

                let result = rig.play(&film(&rig, &World::PAN, format, transfer)).remove(0);
                let [truth, real] = [0.5, 1.0].map(|time| encoded(&Picture::of(&World::PAN, time), transfer));
                assert_at_least!(result.psnr(&truth), real.psnr(&truth) + 28.0, (format, transfer));
            }
        }
    }
}

#[test]
fn an_srgb_format_on_one_side_only_changes_no_value() {
    let gpu = Gpu::for_tests(FeatureLevel::Baseline);
    for (input, output) in [(Rgba8Srgb, Rgba8Unorm), (Bgra8Unorm, Rgba8Srgb)] {
        let mut rig = Rig::with(&gpu, GenerateOptions::color_only(SIZE, output));
        let frames = film(&rig, &World::STILL, input, Transfer::Srgb);
        assert_at_least!(
            1.1 / 255.0,
            largest_difference(&rig.play(&frames)[0], &rig.download(&frames[1].color)),
            input
        );
    }
}

#[test]
fn a_moving_highlight_casts_no_dark_ring() {
    let gpu = Gpu::for_tests(FeatureLevel::Baseline);
    let mut rig = Rig::with(&gpu, GenerateOptions::new(SIZE, Rgba16Float));
    rig.settings.transfer = Transfer::ScRgb;
    let mut frames = rig.film(&World::PAN, &even(0..2), Given::Camera);
    for real in &mut frames {
        let lit = |at: glam::Vec2| (at.x - 100.0 + 9.6 * real.id as f32).abs() < 2.0;
        real.color =
            rig.upload_as(Rgba16Float, &Picture::from_fn(SIZE, |at| Vec4::splat(if lit(at) { 100.0 } else { 0.5 })));
    }
    assert_at_least!(rig.play(&frames)[0].pixels.iter().map(|pixel| pixel.x).fold(1.0, f32::min), 0.499);
}
