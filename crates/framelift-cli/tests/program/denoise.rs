//! `framelift denoise`, on a sequence of the built-in room.

use std::fs;
use std::path::Path;

use framelift_cli::files::exr;
use framelift_cli::sequence::{Parity, Sequence};
use framelift_cli::traced::TracedRoom;
use framelift_core::Size;
use framelift_offline::{FeatureLevel, Gpu};
use framelift_scenes::room::RoomShot;
use framelift_scenes::{score, shown};
use serde_json::Value;

use crate::assert_mentions;
use crate::commands::Desk;

pub const RENDER: [u32; 2] = [80, 46];
pub const DISPLAY: [u32; 2] = [160, 92];

/// A desk with the sequence `room`.
fn desk(frames: usize) -> (Desk, TracedRoom, Gpu) {
    let (desk, gpu) = (Desk::new(), Gpu::for_tests(FeatureLevel::Baseline));
    let mut room = TracedRoom::new(&gpu, RENDER.into(), DISPLAY.into(), frames).unwrap();
    room.save(&desk.path("room")).unwrap();
    (desk, room, gpu)
}

fn picture(path: &Path, size: [u32; 2]) -> Vec<score::Pixel> {
    score::display(&exr::read_color(path, size).unwrap())
}

#[test]
fn denoise_writes_pictures_and_signals_and_chains_into_the_upscaler() {
    let (desk, mut room, gpu) = desk(10);
    let shot = room.shot(9);
    let large = RoomShot { size: Size::from(DISPLAY), jitter: [0.0; 2], ..shot };
    let [noisy, truth, large_truth] =
        [shot, shot.truth(32), large.truth(16)].map(|shot| shown(&gpu, &room.renderer.color(&shot).unwrap()).unwrap());

    let printed = desk.run(0, "denoise room -o out --signals --validate");
    assert_mentions(&printed, &["10 frames of 80x46", "direct_diffuse", "specular_occlusion"]);
    let [before, after] = [&noisy, &picture(&desk.path("out/0009.exr"), RENDER)].map(|one| score::psnr(one, &truth));
    assert!(after > before + 6.0, "{before} dB became {after}");
    let visibility = exr::read_scalar(&desk.path("out/dominant_light/0009.exr"), RENDER).unwrap().into_flattened();
    assert!(visibility.contains(&1.0) && visibility.contains(&0.0));

    // With no `camera_delta`, it follows from the views.
    let mut manifest = room.manifest.clone();
    manifest.frames.iter_mut().for_each(|frame| frame.camera_delta = None);
    let deltas =
        [manifest.entry_with_delta(5), room.manifest.entry_with_delta(5)].map(|entry| entry.camera_delta.unwrap());
    assert!((0..3).all(|axis| (deltas[0][axis] - deltas[1][axis]).abs() < 1e-5), "{deltas:?}");
    manifest.write(&desk.path("room/sequence.json")).unwrap();
    assert_mentions(&desk.run(0, "denoise room -o large --upscale --validate"), &["160x92"]);
    let upscaled = score::psnr(&picture(&desk.path("large/0009.exr"), DISPLAY), &large_truth);
    assert!(upscaled > before + 2.0, "{upscaled} dB upscaled, and {before} for one sample");
}

#[test]
fn denoise_reads_a_checkerboard_is_timed_and_names_what_is_wrong() {
    let (desk, room, _) = desk(2);
    for name in ["direct_diffuse", "direct_specular", "indirect_specular", "ambient_occlusion", "specular_occlusion"] {
        fs::remove_dir_all(desk.path("room").join(name)).unwrap();
    }
    let rewrite = |change: &dyn Fn(&mut framelift_cli::sequence::Manifest)| {
        let mut manifest = room.manifest.clone();
        change(&mut manifest);
        manifest.write(&desk.path("room/sequence.json")).unwrap();
    };
    let pack = |name: &'static str, count| {
        rewrite(&|manifest| {
            manifest
                .frames
                .iter_mut()
                .take(count)
                .for_each(|frame| frame.checkerboard = [(name.into(), Parity::Odd)].into())
        });
    };
    let refusal = || desk.run(1, "denoise room -o out");
    assert_mentions(&desk.run(1, "denoise up -o out"), &["no light to denoise", "indirect_diffuse/"]);
    assert_mentions(&desk.run(1, "denoise room -o room --signals"), &["would overwrite"]);
    rewrite(&|manifest| (manifest.frames[1].dominant_light, manifest.frames[1].jitter) = (None, [99.0, 0.0]));
    assert_mentions(&refusal(), &["frame 1", "jitter is [99.0", "dominant_light is None"]);
    rewrite(&|manifest| (manifest.frames[1].view, manifest.frames[1].projection) = (None, None));
    assert_mentions(&refusal(), &["frames[1]", "no view and projection"]);
    pack("difuse", 2);
    assert_mentions(&refusal(), &["`difuse`", "indirect_diffuse"]);
    pack("indirect_diffuse", 1);
    assert_mentions(&refusal(), &["frames[1].checkerboard"]);
    pack("indirect_diffuse", 2);
    assert_mentions(&refusal(), &["indirect_diffuse/0000.exr", "is 80x46", "40x46"]);

    for name in ["0000.exr", "0001.exr"] {
        let path = desk.path("room/indirect_diffuse").join(name);
        exr::write_halves(&path, [40, 46], &["R", "G", "B"], &[[0.5; 4]; 40 * 46]).unwrap();
    }
    desk.run(0, "denoise room -o out --signals --validate");
    let light = exr::read_rgb(&desk.path("out/indirect_diffuse/0001.exr"), RENDER).unwrap();
    assert!(light.iter().filter(|pixel| (pixel[0] - 0.5).abs() < 0.02).count() > light.len() * 9 / 10);
    let bench: Value =
        serde_json::from_str(&desk.run(0, "bench --json --effect denoise --sequence room --frames 3")).unwrap();
    let row = &bench["results"][0];
    assert!(
        row["effect"] == "denoise" && row["signals"] == 2 && row["passes"]["denoise/filter"].as_f64().unwrap() > 0.0
    );

    let sequence = Sequence::open(&desk.path("room")).unwrap();
    exr::write_motion(&sequence.folder.join("motion/0000.exr"), RENDER, &[[0.0; 2]; 80 * 46]).unwrap();
    assert_mentions(&refusal(), &["motion/0000.exr", "third channel"]);
    fs::remove_file(desk.path("room/diffuse_albedo/0001.exr")).unwrap();
    assert_mentions(&refusal(), &["diffuse_albedo/0001.exr is missing"]);
}
