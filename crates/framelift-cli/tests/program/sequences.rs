//! Each command that reads a sequence, on files as other tools save them, and on files with a fault.

use std::fs;
use std::path::Path;

use exr::prelude::*;
use framelift_cli::sequence::Sequence;
use framelift_cli::traced::TracedRoom;
use framelift_offline::{FeatureLevel, Gpu};

use crate::assert_mentions;
use crate::commands::Desk;
use crate::denoise::{DISPLAY, RENDER};
use crate::pictures::claim_width;

/// Each with its sequence, and a file of its second frame.
const COMMANDS: [(&str, &str, &str); 4] = [
    ("check up", "up", "motion/0001.exr"),
    ("upscale up -o out", "up", "reactive/0001.png"),
    ("interpolate between -o out", "between", "ui/0001.png"),
    ("denoise room -o out", "room", "normal/0001.exr"),
];

fn desk() -> Desk {
    let (desk, gpu) = (Desk::new(), Gpu::for_tests(FeatureLevel::Baseline));
    TracedRoom::new(&gpu, RENDER.into(), DISPLAY.into(), 2).unwrap().save(&desk.path("room")).unwrap();
    desk
}

/// In floats and tiles, as one of several passes, with Blender's way of naming them.
fn resave_exr(path: &Path, plane: &str, compression: Compression) {
    let image = read_first_flat_layer_from_file(path).unwrap();
    let pass = match plane {
        "depth" | "normal" | "motion" => Some(plane),
        "roughness" | "dominant_light" | "ambient_occlusion" | "specular_occlusion" => None,
        _ => Some("Combined"),
    };
    let mut channels = Vec::new();
    for AnyChannel { name, sample_data, .. } in &image.layer_data.channel_data.list {
        let name = pass.map_or(name.to_string(), |pass| format!("ViewLayer.{pass}.{name}"));
        channels.push(AnyChannel::new(&*name, FlatSamples::F32(sample_data.values_as_f32().collect())));
    }
    channels.push(AnyChannel::new("ViewLayer.IndexOB.X", FlatSamples::U32(vec![7; image.layer_data.size.area()])));
    let encoding = Encoding { compression, blocks: Blocks::Tiles(Vec2(32, 16)), line_order: LineOrder::Decreasing };
    let resaved = Image::from_encoded_channels(image.layer_data.size, encoding, AnyChannels::sort(channels.into()));
    resaved.write().non_parallel().to_file(path).unwrap();
}

fn resave(folder: &Path) {
    let mut compressions =
        [Compression::PIZ, Compression::RLE, Compression::ZIP1, Compression::Uncompressed].into_iter().cycle();
    for plane in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        for path in fs::read_dir(&plane).unwrap().map(|entry| entry.unwrap().path()) {
            match path.extension().unwrap() == "exr" {
                true => resave_exr(&path, plane.file_name().unwrap().to_str().unwrap(), compressions.next().unwrap()),
                false => image::open(&path).unwrap().into_rgba16().save(&path).unwrap(),
            }
        }
    }
    let manifest = folder.join("sequence.json");
    let text = format!("\u{feff}{}", fs::read_to_string(&manifest).unwrap()).replace('\n', "\r\n").replace("  ", "\t");
    let text = text.replacen('{', r#"{"engine": {"name": "mine"},"#, 1).replace(r#""version": 1"#, r#""version": 1.0"#);
    fs::write(manifest, Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
}

/// What a command printed and wrote.
fn results(desk: &Desk, line: &str) -> (String, Vec<Vec<u8>>) {
    fs::create_dir(desk.path("out")).unwrap();
    let printed = desk.run(0, line);
    let files = desk.list("out").iter().map(|name| fs::read(desk.path("out").join(name)).unwrap()).collect();
    fs::remove_dir_all(desk.path("out")).unwrap();
    (printed, files)
}

#[test]
#[ignore = "slow"]
fn files_as_other_tools_save_them_give_the_same_results() {
    let desk = desk();
    let clean = COMMANDS.map(|(line, ..)| results(&desk, line));
    ["up", "between", "room"].iter().for_each(|name| resave(&desk.path(name)));
    for ((line, ..), clean) in COMMANDS.iter().zip(clean) {
        assert!(results(&desk, line) == clean, "{line}");
    }
}

#[test]
fn a_missing_truncated_or_huge_frame_is_named() {
    let desk = desk();
    for (line, sequence, file) in COMMANDS {
        let path = desk.path(sequence).join(file);
        let sound = fs::read(&path).unwrap();
        fs::remove_file(&path).unwrap();
        assert_mentions(&desk.run(1, line), &[file, "is missing"]);
        fs::write(&path, &sound).unwrap();

        // Of the first frame, so that the run ends before any shader has to be compiled.
        let (file, path) = (file.replace("0001", "0000"), desk.path(sequence).join(file.replace("0001", "0000")));
        let sound = fs::read(&path).unwrap();
        fs::write(&path, &sound[..sound.len() * 2 / 3]).unwrap();
        assert_mentions(&desk.run(1, line), &[&file, "cut short"]);
        fs::write(&path, claim_width(&sound, 60_000)).unwrap();
        assert_mentions(&desk.run(1, line), &[&file, "60000x"]);
        fs::write(&path, sound).unwrap();
    }
}

#[test]
fn a_manifest_that_claims_huge_frames_is_refused_before_room_is_made_for_them() {
    let desk = desk();
    for (line, sequence, _) in COMMANDS {
        let mut manifest = Sequence::open(&desk.path(sequence)).unwrap().manifest;
        (manifest.render_size, manifest.display_size) = ([framelift_core::MAX_SIZE; 2], [framelift_core::MAX_SIZE; 2]);
        manifest.write(&desk.path(sequence).join("sequence.json")).unwrap();
        assert_mentions(&desk.run(1, line), &["0000.", "sequence.json asks for 16384x16384"]);
        assert!(!desk.path("out").exists());
    }
}
