//! The commands that open a window, on an X server of the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::assert_mentions;

const SCREEN: [usize; 2] = [480, 200];

/// Ends a process when the test does, however it does.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Desktop {
    name: String,
    folder: tempfile::TempDir,
    _server: Process,
}

impl Desktop {
    pub fn start() -> Self {
        let (folder, screen) = (tempfile::tempdir().unwrap(), format!("{}x{}x24", SCREEN[0], SCREEN[1]));
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", &screen, "-fbdir"])
            .arg(folder.path());
        let mut server =
            Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { name: format!(":{number}"), folder, _server: server }
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY");
        command
    }

    fn xdotool(&self, arguments: &str) -> String {
        String::from_utf8(self.command("xdotool", arguments).output().expect("xdotool is installed").stdout).unwrap()
    }

    /// How many pixels of a part of the screen have a colour, given as red, green and blue.
    fn count(
        &self,
        columns: std::ops::Range<usize>,
        rows: std::ops::Range<usize>,
        wanted: fn([u8; 3]) -> bool,
    ) -> usize {
        // The file is an X window dump: a header, and then the pixels.
        let dump = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let (pixels, _) = dump[dump.len() - 4 * SCREEN[0] * SCREEN[1]..].as_chunks::<4>();
        let part = rows.flat_map(|y| &pixels[y * SCREEN[0]..][columns.clone()]);
        part.filter(|&&[blue, green, red, _]| wanted([red, green, blue])).count()
    }
}

#[track_caller]
fn eventually(mut happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !happened() {
        assert!(start.elapsed() < Duration::from_secs(180), "it never happened");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn the_live_demo_shows_the_scene_obeys_its_controls_and_survives_a_resize() {
    let desktop = Desktop::start();
    let mut demo = desktop.command(env!("CARGO_BIN_EXE_framelift"), "demo --window --size 416x144 --validate");
    let mut demo = Process(demo.stdout(Stdio::piped()).spawn().unwrap());
    let is_generated_bar = |[red, green, blue]: [u8; 3]| red > 230 && (145..165).contains(&green) && blue == 0;
    eventually(|| desktop.count(216..408, 104..136, is_generated_bar) > 20);
    assert!(desktop.count(0..208, 0..100, |[red, _, blue]| blue > red.saturating_add(30)) > 1000, "the sky");
    assert!(desktop.count(216..408, 24..104, |color| color.iter().all(|&value| value > 250)) > 1000, "the text");

    desktop.xdotool("search --name framelift windowfocus --sync");
    desktop.xdotool("mousemove 260 38 click 1 key m f h");
    let title = || desktop.xdotool("search --name framelift getwindowname");
    eventually(|| title().trim() == "framelift: model spatial, ratio 3, factor 3, HUD hudless");
    desktop.xdotool("search --name framelift windowsize 480 200");
    eventually(|| desktop.count(420..472, 160..192, is_generated_bar) > 4);

    desktop.xdotool("key q");
    let said = std::io::read_to_string(demo.0.stdout.take().unwrap()).unwrap();
    assert!(demo.0.wait().unwrap().success());
    assert_mentions(&said, &["generated frames"]);
}

#[test]
fn pace_reports_the_real_presenters_cadence_on_each_feedback_path() {
    let (desktop, (variable, layers)) = (Desktop::start(), framelift_test_display::layer_path());
    let runs = ["display_timing", "present_timing", "wait", "none"].map(|feedback| {
        let arguments = "pace --presenter --json --source-hz 15 --frames 100 --size 32x16";
        let mut pace = desktop.command(env!("CARGO_BIN_EXE_framelift"), arguments);
        pace.env(variable, layers).env("VK_INSTANCE_LAYERS", framelift_test_display::LAYER_NAME.to_str().unwrap());
        pace.env("TEST_DISPLAY_HZ", "40").env("TEST_DISPLAY_FEEDBACK", feedback);
        (feedback, pace.stdout(Stdio::piped()).spawn().unwrap())
    });
    for (feedback, run) in runs {
        let report: Value = serde_json::from_slice(&run.wait_with_output().unwrap().stdout).unwrap();
        let row = &report["results"][0];
        assert_eq!(row["feedback"], feedback);
        assert!(row["shown_frames"].as_u64() > Some(0) && row["generation_ms"].as_f64() > Some(0.0), "{row}");
        assert!(row["added_delay_ms"].as_f64() > Some(0.0) && row["missed_refreshes"].is_u64(), "{row}");
    }
}

#[test]
fn with_no_desktop_the_error_says_what_to_do() {
    let mut demo = Command::new(env!("CARGO_BIN_EXE_framelift"));
    let output = demo.args(["demo", "--window"]).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["cannot open a window", "Xvfb"]);
}
