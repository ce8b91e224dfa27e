//! `framelift analyze`, on results whose errors are known.

use std::fs;
use std::process::Command;

use framelift_cli::files::{exr, png};
use framelift_cli::sequence::{FrameEntry, Manifest, Plane, Sequence, VERSION};
use half::f16;
use proptest::prelude::*;
use serde_json::Value;

use crate::commands::Desk;
use crate::{assert_mentions, seeded};

const SIZE: [u32; 2] = [32, 16];

fn psnr_of(error: f64) -> f64 {
    20.0 * (255.0 / error).log10()
}

#[track_caller]
fn assert_scores(found: &Value, expected: &[(&str, f64)]) {
    for (name, value) in expected {
        assert!(
            found[name].as_f64().is_some_and(|found| (found - value).abs() < 2e-4),
            "{name} is not {value}: {found}"
        );
    }
}

impl Desk {
    fn analyze(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(0, &format!("analyze {line} --json"))).unwrap()
    }

    fn paint(&self, name: &str, pixel: impl Fn(u32) -> [u8; 4]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        png::write_rgba(&self.path(name), SIZE, &Vec::from_iter((0..32 * 16).map(|index| pixel(index % 32)))).unwrap();
    }

    fn declare(&self, name: &str, resets: &[bool], color: Plane) {
        let entry = |(&reset, time_ns)| FrameEntry { time_ns, reset, ..FrameEntry::default() };
        let frames = resets.iter().zip(1..).map(entry).collect();
        let manifest =
            Manifest { version: VERSION, render_size: SIZE, display_size: SIZE, frames, ..Manifest::default() };
        Sequence::create(&self.path(name), manifest, &[color]).unwrap();
    }

    /// Four frames with a cut before the last. The HUD is the left quarter, and has one sharp edge.
    fn interpolated(&self, name: &str) {
        let truth = |x: u32| if x < 4 { 200 } else { 100 };
        let grey = |level: u8| [level, level, level, 255];
        self.declare(&format!("in/{name}"), &[true, false, false, true], Plane::DisplayColor);
        for index in 0..4 {
            self.paint(&format!("in/{name}/color/000{index}.png"), |_| grey(10 * index));
            self.paint(&format!("in/{name}/ui/000{index}.png"), |x| [0, 0, 0, u8::from(x < 8)]);
        }
        for (index, error) in [(0, 4), (1, 8)] {
            self.paint(&format!("in/{name}/reference/000{index}_500.png"), |x| grey(truth(x)));
            self.paint(&format!("out/{name}/000{index}_500.png"), |x| {
                grey(truth(x) + if x == 3 || x == 4 { error } else { 0 })
            });
        }
        self.paint(&format!("out/{name}/0002_500.png"), |_| grey(28));
    }
}

#[test]
fn picture_stability_and_hud_are_scored_apart_and_a_cut_may_show_either_side() {
    let desk = Desk::empty();
    desk.interpolated("a");
    let (report, mean_error) = (desk.analyze("in out"), 32_f64.sqrt());
    assert_eq!(report["sequences"]["a"], report["mean"]);
    assert_scores(
        &report["mean"],
        &[
            ("psnr", psnr_of(mean_error / 4.0)),
            ("worst_psnr", psnr_of(2.0)),
            ("temporal_psnr", psnr_of(1.0)),
            ("cut_psnr", psnr_of(2.0)),
            ("hud_psnr", psnr_of(mean_error / 2.0)),
            ("text_psnr", psnr_of(mean_error)),
        ],
    );
    assert_eq!(report["provenance"]["a"]["device"], "not recorded");
    assert!(report["mean"]["flip"].is_f64() && desk.analyze("in/a out/a --fast")["mean"]["flip"].is_null());
    assert_mentions(
        &desk.run(0, "analyze in out"),
        &["Picture", "Stability over time", "HUD and text", "sizes: 32x16"],
    );

    assert_mentions(&desk.run(1, "analyze in out --factor 4"), &["0000_250.png is missing"]);
    assert_mentions(&desk.run(2, "analyze in out --html in/a/sequence.json"), &[".html"]);
    fs::write(desk.path("out/a/0001_500.png"), "").unwrap();
    assert_mentions(&desk.run(1, "analyze in out"), &["0001_500.png", "cut short"]);
}

#[test]
fn an_upscalers_first_frames_count_apart_and_light_that_is_not_finite_is_refused() {
    let desk = Desk::empty();
    desk.declare("in", &[false; 9], Plane::LinearColor);
    let write = |name: String, light: f32| {
        exr::write_color(&desk.path(&name), SIZE, &[[f16::from_f32(light); 4]; 32 * 16]).unwrap()
    };
    fs::create_dir(desk.path("out")).unwrap();
    write("in/color/0000.exr".into(), 0.0);
    for index in 0..9 {
        // Light of 1 is shown as 188.
        write(format!("out/000{index}.exr"), 1.0);
        desk.paint(&format!("in/reference/000{index}.png"), |_| [if index < 7 { 178 } else { 186 }; 4]);
    }
    let expected =
        [("after_reset_psnr", psnr_of(10.0)), ("psnr", psnr_of(2.0)), ("temporal_psnr", (psnr_of(8.0) + 60.0) / 2.0)];
    assert_scores(&desk.analyze("in out")["mean"], &expected);
    write("out/0003.exr".into(), f32::NAN);
    assert_mentions(&desk.run(1, "analyze in out"), &["0003.exr", "not finite"]);
}

#[test]
fn our_own_results_say_how_they_were_made() {
    let desk = Desk::new();
    for (command, name, model) in
        [("upscale --model spatial", "up", "spatial"), ("interpolate", "between", "hud plane")]
    {
        desk.run(0, &format!("{command} {name} -o out-{name}"));
        let report = desk.analyze(&format!("{name} out-{name}"));
        let provenance = report["provenance"][name].to_string();
        assert!(!provenance.contains("not recorded") && report["mean"]["psnr"].as_f64().unwrap() > 15.0, "{report}");
        assert_mentions(&provenance, &[model, env!("CARGO_PKG_VERSION"), "Rgba", "96x54 to 192x108"]);
    }
}

/// Pictures 10 ms apart with 4 ms of added delay, of which one comes a refresh late.
fn log() -> String {
    let line = |index: u64| {
        format!(
            "7,{},{},{},1000000,1\n",
            (105 + 10 * (index + u64::from(index >= 9))) * 1_000_000,
            (100 + 10 * index) * 1_000_000,
            index % 2
        )
    };
    format!(
        "# framelift frame log\n# device: <b>Lantern</b>\nrun,shown_ns,time_ns,real,base_delay_ns,measured\n{}",
        String::from_iter((0..10).map(line))
    )
}

#[test]
fn delay_and_pacing_come_from_a_log_however_it_was_saved() {
    let desk = Desk::empty();
    let saved = format!("\u{feff}{}\r\n7;2", log().replace(',', "; ").replace('\n', "\r\n"));
    for text in [log(), saved] {
        fs::write(desk.path("log"), text).unwrap();
        let run = &desk.analyze("--log log")["pacing"][0];
        assert_scores(
            run,
            &[
                ("missed_refreshes", 1.0),
                ("added_delay_ms", 5.0),
                ("max_added_delay_ms", 14.0),
                ("generated_frames", 5.0),
            ],
        );
        assert_eq!(run["provenance"]["device"], "<b>Lantern</b>");
    }
    assert_mentions(&desk.run(0, "analyze --log log"), &["Added delay", "Pacing"]);
    fs::write(desk.path("log"), log().replace("7,125", "7,x125")).unwrap();
    assert_mentions(&desk.run(1, "analyze --log log"), &["line 6", "shown_ns"]);
    fs::write(desk.path("notes"), "mine\n").unwrap();
    assert_mentions(&desk.run(1, "analyze --log notes"), &["no frame log"]);
    assert_mentions(&desk.run(1, "pace --frame-log notes"), &["not a frame log"]);
}

#[test]
fn a_simulated_runs_log_gives_the_simulators_own_figures() {
    let desk = Desk::empty();
    let paced = desk.run(0, "pace --source-hz 47 --scenario jitter --frames 120 --frame-log log --json");
    let (paced, run) = (serde_json::from_str::<Value>(&paced).unwrap(), &desk.analyze("--log log")["pacing"][0]);
    let names = ["shown_frames", "missed_refreshes", "error_spread_ms", "added_delay_ms", "max_added_delay_ms"];
    assert_scores(run, &names.map(|name| (name, paced["results"][0][name].as_f64().unwrap())));
    assert_eq!(run["provenance"], paced["provenance"]);
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_damaged_log_is_read_or_refused(edits in prop::collection::vec((0..400_usize, 0..9_usize, "[-,;#:\n\"é0-9]{0,20}"), 1..5)) {
        let mut text: Vec<_> = log().chars().collect();
        for (place, length, new) in edits {
            text.splice(place.min(text.len())..(place + length).min(text.len()), new.chars());
        }
        for run in framelift_pacing::log::parse(&String::from_iter(text)).unwrap_or_default() {
            let shown: Vec<_> = run.entries.iter().map(|entry| entry.shown).collect();
            prop_assert!(framelift_pacing::simulator::Cadence::of(&shown, 1).error_spread_ns < 1 << 63);
            prop_assert!(run.entries.iter().all(|entry| entry.added_delay_ns() <= entry.shown.delay_ns()));
        }
    }
}

/// Uses the page as a reader would, and leaves what it found in the title.
const READER: &str = r#"<script>onload = async () => {
    const [all, one] = [(query) => [...document.querySelectorAll(query)], (query) => document.querySelector(query)];
    const [first, names] = [one(".slider img").src, all("h2").map((heading) => heading.textContent)];
    all("button")[1].click();
    const [handle, choice, before] = [one(".slider input"), one("select"), one(".left").src];
    [handle.value, choice.value] = [20, "truth"];
    handle.dispatchEvent(new Event("input"));
    choice.dispatchEvent(new Event("change"));
    const box = one("svg").getBoundingClientRect();
    one("svg").dispatchEvent(new PointerEvent("pointermove", { clientX: box.left + box.width * 0.14 }));
    await Promise.all(all("img").map((image) => new Promise((done) => (image.complete ? done() : (image.onload = image.onerror = done)))));
    document.title = "FOUND" + encodeURIComponent(JSON.stringify({
        names, foreign: all("b, i, img[onerror]").length + (window.hacked ?? 0), widths: all("img").map((image) => image.naturalWidth),
        changed: [first !== one(".slider img").src, before !== one(".left").src], clip: getComputedStyle(one(".left")).clipPath,
        plots: all("svg path").filter((path) => path.getBBox().x > 0).length, caption: one(".plot figcaption").textContent,
        tables: all("tr:first-child th:first-child").map((cell) => cell.textContent),
    })) + "FOUND";
}</script>"#;

#[test]
#[cfg(unix)]
#[ignore = "needs Chromium"]
fn the_page_works_in_chromium_with_names_that_hold_markup() {
    let (desk, name) = (Desk::empty(), "<!--<script><img src=x onerror=\"hacked=1\">&amp;'\\\u{2028}é<");
    // A name has no slash, but a path does.
    desk.interpolated(name);
    fs::create_dir(desk.path("<")).unwrap();
    fs::rename(desk.path("out"), desk.path("</script><i>")).unwrap();
    fs::write(desk.path("log"), log()).unwrap();
    desk.run(0, "analyze in </script><i> --log log --html page.html");
    let page = fs::read_to_string(desk.path("page.html")).unwrap();
    fs::write(desk.path("read.html"), page + READER).unwrap();

    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(["--headless", "--no-sandbox", "--disable-gpu", "--dump-dom", "--virtual-time-budget=5000"]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]);
    let output = chromium
        .arg(format!("--user-data-dir={}", desk.path("profile").display()))
        .arg(desk.path("read.html"))
        .output()
        .unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    let encoded = dom
        .split("<title>FOUND")
        .nth(1)
        .and_then(|rest| rest.split("FOUND").next())
        .unwrap_or_else(|| panic!("{output:?}"));
    let decode = |(place, part): (usize, &str)| match place {
        0 => part.bytes().collect::<Vec<_>>(),
        _ => [u8::from_str_radix(&part[..2], 16).unwrap()].into_iter().chain(part[2..].bytes()).collect(),
    };
    let found: Value =
        serde_json::from_slice(&Vec::from_iter(encoded.split('%').enumerate().flat_map(decode))).unwrap();
    let expected = serde_json::json!({
        "names": [name, "swapchain 1"], "foreign": 0, "widths": [32, 32, 32, 32], "changed": [true, true],
        "clip": "inset(0px 80% 0px 0px)", "plots": 9, "caption": "psnr: 48.13 at 0000_500.png",
        "tables": ["Picture", "Stability over time", "HUD and text", "Added delay", "Pacing"],
    });
    assert_eq!(found, expected);
}
