//! Runs the program itself, on sequences of the built-in scene.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use framelift_cli::files::{exr, png};
use framelift_cli::sequence::{Plane, Sequence};
use framelift_cli::staged::Staging;
use framelift_core::Size;
use framelift_offline::{FeatureLevel, Gpu};
use framelift_scenes::{Scene, score};
use serde_json::Value;
use tempfile::TempDir;

use crate::assert_mentions;

const SIZE: [u32; 2] = [192, 108];

/// Holds the sequences `up`, of 10 frames, and `between`, of 3. Tests change only copies of them.
static ORIGINALS: LazyLock<PathBuf> = LazyLock::new(|| {
    let (gpu, folder) =
        (Gpu::for_tests(FeatureLevel::Baseline), Path::new(env!("CARGO_TARGET_TMPDIR")).join("sequences"));
    let (display_size, render_size) = (SIZE.into(), Size::new(96, 54));
    let staging = |rate_hz| Staging { scene: Scene::default(), render_size, display_size, rate_hz };
    staging(60.0).save(&gpu, &folder.join("up"), Plane::LinearColor, 10).unwrap();
    staging(10.0).save(&gpu, &folder.join("between"), Plane::DisplayColor, 3).unwrap();
    folder
});

/// A folder with its own copy of the sequences, in which the program runs.
pub struct Desk(TempDir);

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to);
        } else {
            fs::copy(from, to).unwrap();
        }
    }
}

impl Desk {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn new() -> Self {
        let desk = Self::empty();
        copy_folder(&ORIGINALS, desk.0.path());
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// What the program prints, when it exits with `code`: its output on success, and otherwise its errors too.
    #[track_caller]
    pub fn run(&self, code: i32, line: &str) -> String {
        let output = self.program(line).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.code(), Some(code), "`{line}` printed: {out}{errors}");
        if code == 0 { out } else { out + &errors }
    }

    pub fn program(&self, line: &str) -> Command {
        let mut program = Command::new(env!("CARGO_BIN_EXE_framelift"));
        program.args(line.split(' ')).current_dir(&self.0);
        program
    }

    /// What a command prints to standard error, when it exits with `code`.
    #[track_caller]
    pub fn errors(&self, code: i32, command: &mut Command) -> String {
        let output = command.output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(code), "{command:?} printed: {errors}");
        errors
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn picture(&self, name: &str) -> Vec<score::Pixel> {
        match name.ends_with("exr") {
            true => score::display(&exr::read_color(&self.path(name), SIZE).unwrap()),
            false => png::read_rgba(&self.path(name), SIZE).unwrap(),
        }
    }

    pub fn psnr(&self, result: &str, truth: &str) -> f64 {
        score::psnr(&self.picture(result), &self.picture(truth))
    }
}

#[test]
fn upscale_writes_each_frame_and_history_beats_one_frame_alone() {
    let desk = Desk::new();
    assert_mentions(&desk.run(0, "upscale up -o best --validate"), &["10 frames of 192x108", "temporal"]);
    assert_eq!(desk.list("best"), Vec::from_iter((0..10).map(|index| format!("{index:04}.exr"))));
    fs::remove_dir_all(desk.path("up/motion")).unwrap();
    assert_mentions(&desk.run(0, "upscale up/sequence.json -o alone --validate"), &["spatial"]);
    let [best, alone] = ["best/0009.exr", "alone/0009.exr"].map(|name| desk.psnr(name, "up/reference/0009.png"));
    assert!(alone > 17.0 && best > alone + 2.0, "{best} dB with history, {alone} without");
    assert_mentions(&desk.run(1, "upscale up -o out --model temporal"), &["motion/0000.exr is missing", "spatial"]);
}

#[test]
fn interpolate_beats_a_repeated_frame_with_and_without_depth_and_motion() {
    let desk = Desk::new();
    let truth = "between/reference/0001_500.png";
    let repeated = desk.psnr("between/color/0001.png", truth);
    for (options, words) in [("--hud plane", "depth and motion"), ("--inputs color --hud auto", "colour alone")] {
        assert_mentions(&desk.run(0, &format!("interpolate between -o out --validate {options}")), &[words]);
        assert_eq!(desk.list("out"), ["0000_500.png", "0001_500.png"]);
        let generated = desk.psnr("out/0001_500.png", truth);
        assert!(generated > repeated + 2.0, "{options}: {generated} dB against {repeated}");
    }
}

#[test]
fn check_passes_a_right_sequence_and_names_the_mistake_in_a_wrong_one() {
    let desk = Desk::new();
    assert_mentions(&desk.run(0, "check up --validate"), &["no mistake found"]);
    assert_mentions(&desk.run(1, "check between"), &["too short"]);

    let mut manifest = Sequence::open(&desk.path("up")).unwrap().manifest;
    manifest.frames.iter_mut().for_each(|frame| frame.jitter[1] *= -1.0);
    manifest.depth.as_mut().unwrap().inverted = false;
    manifest.write(&desk.path("up/sequence.json")).unwrap();
    assert_mentions(&desk.run(1, "check up"), &["jitter has y negated", "set depth.inverted to true"]);
}

#[test]
fn results_are_named_for_their_moment() {
    let desk = Desk::new();
    assert_mentions(&desk.run(0, "interpolate between -o thirds --factor 3 --inputs color"), &["HUD mode plane"]);
    assert_eq!(desk.list("thirds"), ["0000_333.png", "0000_667.png", "0001_333.png", "0001_667.png"]);
    desk.run(0, "interpolate between -o paced --fps 25 --inputs color");
    assert_eq!(desk.list("paced"), ["0000_400.png", "0000_800.png", "0001_200.png", "0001_600.png"]);
}

#[test]
fn a_folder_of_sequences_gives_a_folder_of_results() {
    let desk = Desk::new();
    ["all/a", "all/b"].iter().for_each(|name| copy_folder(&desk.path("up"), &desk.path(name)));
    desk.run(0, "upscale all -o out --model spatial");
    assert_eq!(desk.list("out"), ["a", "b"]);
    assert_eq!(desk.picture("out/a/0009.exr"), desk.picture("out/b/0009.exr"));
}

#[test]
fn a_missing_frame_is_named_before_anything_is_written() {
    let desk = Desk::new();
    fs::remove_file(desk.path("up/depth/0007.exr")).unwrap();
    assert_mentions(&desk.run(1, "upscale up -o out"), &["depth/0007.exr is missing"]);
    assert!(!desk.path("out").exists());
}

#[test]
fn a_truncated_frame_is_named_and_the_results_before_it_are_whole() {
    let desk = Desk::new();
    fs::File::options().write(true).open(desk.path("up/color/0002.exr")).unwrap().set_len(900).unwrap();
    assert_mentions(&desk.run(1, "upscale up -o out --model spatial"), &["color/0002.exr", "cut short"]);
    assert_eq!(desk.list("out"), ["0000.exr", "0001.exr"]);
    assert!(desk.psnr("out/0001.exr", "up/reference/0001.png") > 17.0);
}

#[test]
fn the_input_is_never_overwritten() {
    let desk = Desk::new();
    let before = fs::read(desk.path("up/color/0000.exr")).unwrap();
    assert_mentions(&desk.run(1, "upscale up -o up/depth/../color --model spatial"), &["overwrite"]);
    assert_mentions(&desk.run(1, "interpolate between -o between/reference --inputs color"), &["overwrite"]);
    assert_eq!(fs::read(desk.path("up/color/0000.exr")).unwrap(), before);
}

#[test]
fn refusals_exit_with_1_and_say_what_to_do() {
    let desk = Desk::new();
    fs::remove_dir_all(desk.path("between/ui")).unwrap();
    assert_mentions(&desk.run(1, "upscale nowhere -o out"), &["nowhere does not exist"]);
    assert_mentions(&desk.run(1, "upscale between -o out"), &["PNG", "takes linear EXR"]);
    assert_mentions(&desk.run(1, "interpolate up -o out"), &["EXR", "takes finished PNG"]);
    assert_mentions(&desk.run(1, "interpolate between -o out --hud plane"), &["ui/0000.png", "--hud auto"]);
    assert_mentions(&desk.run(1, "upscale up -o out --device abacus"), &["device is abacus"]);

    let mut manifest = Sequence::open(&desk.path("up")).unwrap().manifest;
    manifest.render_size = [64, 36];
    manifest.write(&desk.path("up/sequence.json")).unwrap();
    assert_mentions(&desk.run(1, "upscale up -o out --model spatial"), &["0000.exr", "is 96x54", "64x36"]);

    fs::remove_dir_all(desk.path("up/color")).unwrap();
    assert_mentions(&desk.run(1, "upscale up -o out"), &["up has no color/", "framelift denoise"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let desk = Desk::new();
    for line in [
        "upscale up",
        "upscale up -o out --sharpness NaN",
        "interpolate between -o out --factor 5",
        "interpolate between -o out --factor 3 --fps 60",
        "bench --size 0x0",
        "juggle",
    ] {
        assert_mentions(&desk.run(2, line), &["error:"]);
    }
}

#[test]
fn probe_and_bench_print_the_documented_json() {
    let desk = Desk::new();
    let probe: Value = serde_json::from_str(&desk.run(0, "probe --json")).unwrap();
    let line = "bench --json --sequence up --sequence between --frames 3 --model 8x8,temporal,analytic --validate";
    let bench: Value = serde_json::from_str(&desk.run(0, line)).unwrap();
    assert_eq!(bench["device"], probe["devices"][0]["name"]);
    let rows = bench["results"].as_array().unwrap();
    for effect in ["copy", "upscale", "interpolate"] {
        let row = rows.iter().find(|row| row["effect"] == effect).unwrap();
        assert_eq!((&row["display"], &row["backend"]), (&serde_json::json!(SIZE), &Value::from("vulkan")));
        assert!(["gpu_ms", "cpu_us", "memory_mib"].iter().all(|&key| row[key].as_f64().unwrap() > 0.0), "{row}");
        assert!(!row["passes"].as_object().unwrap().is_empty());
        assert_eq!(row["factor"].is_u64() && row["inputs"].is_string(), effect == "interpolate");
    }
}

#[test]
fn the_radiance_cache_is_timed_at_full_capacity() {
    let printed = Desk::new().run(0, "bench --json --effect radiance --size 64x32 --frames 3 --validate");
    let row = &serde_json::from_str::<Value>(&printed).unwrap()["results"][0];
    assert_eq!((row["queries"].as_u64(), row["training_samples"].as_u64()), (Some(2048), Some(64)));
    assert!(row["effect"] == "radiance" && row["passes"]["radiance/answer"].as_f64().unwrap() > 0.0, "{row}");
}

#[test]
fn the_demo_shows_a_gain_for_each_effect() {
    let desk = Desk::new();
    let printed = desk.run(0, "demo --size 192x108 --validate");
    let psnr_in = |row: &str| row.split_whitespace().find_map(|word| word.parse::<f64>().ok()).unwrap();
    let psnr: Vec<_> = printed.lines().filter(|line| line.starts_with("  ")).map(psnr_in).collect();
    assert!(psnr.len() == 6 && psnr[1] > psnr[0] + 1.0 && psnr[3] > psnr[2], "{printed}");
    assert!(psnr[5] > psnr[4] + 5.0 && desk.path("demo/denoising.png").is_file(), "{printed}");
    assert_eq!(image::image_dimensions(desk.path("demo/comparison.png")).unwrap(), (192, 180));
    assert_eq!(image::image_dimensions(desk.path("demo/animation.gif")).unwrap(), (192, 108));
}
