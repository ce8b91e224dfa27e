use std::fs;

use framelift_layer::settings::{KEYS, Settings, Sources};
use framelift_pacing::{Display, Mode, Policy, Scheduler};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Numbers of any size, words, and TOML's other kinds of value.
const VALUE: &str = r#"-?[0-9]{1,5}(\.[0-9]{1,3}|e-?[0-9]{1,3}|x)?|-?(inf|nan)|true|"(off|auto|quality|\PC{0,6})"|\[{1,200}|\{a=1\}|1979-05-27"#;

fn read(program: &str, file: &[u8], variables: &[(&'static str, &str)]) -> (Settings, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("layer.toml");
    fs::write(&path, file).unwrap();
    let variables = variables.iter().map(|&(key, text)| (key, text.into())).collect();
    Sources::new(Some((path, true)), program, variables).reload().unwrap()
}

#[test]
fn a_variable_beats_the_profile_which_beats_the_top_level() {
    let file = b"factor = 2\npolicy = 'quality'\nfps_cap = 30\n[programs.'Game.exe']\nfactor = 3\nfps_cap = 59.94\n[programs.other]\nlog = true";
    let (settings, problems) = read(r"Z:\games\game.EXE", file, &[("factor", "4x")]);
    let pacing = settings.pacing;
    assert_eq!((pacing.mode, pacing.policy, pacing.source_cap_hz), (Mode::Fixed(4), Policy::Quality, Some(59.94)));
    assert!(!settings.log && problems.is_empty());
    assert!(read("/usr/bin/other", file, &[]).0.log);
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    let messy =
        read("game", b"\xef\xbb\xbf# mine\r\nfactor = \" 3X \"\r\nfps-cap = \"40\"\r\noverlay = \"On\"\r\n", &[]);
    assert_eq!(messy, read("game", b"factor = 3\nfps_cap = 40\noverlay = true", &[]));
}

#[test]
fn a_bad_setting_is_named_and_the_others_hold() {
    let (settings, problems) =
        read("game", b"factor = 7\nfpscap = 30\nlog = true\nprograms = 3", &[("fps_cap", "nan")]);
    assert_eq!(settings, Settings { log: true, ..Settings::default() });
    let words = [
        "programs must hold",
        "layer.toml: factor is \"7\"; it must be",
        "fpscap is not a setting",
        "FRAMELIFT_FPS_CAP: ",
    ];
    assert!(
        problems.len() == 4 && problems.iter().zip(words).all(|(problem, words)| problem.contains(words)),
        "{problems:?}"
    );
    assert!(read("game", b"\xff\xfef\0", &[]).1[0].contains("not UTF-8"));
    assert!(read("game", &vec![b'#'; 2 << 20], &[]).1[0].contains("over 1 MiB"));
}

#[test]
fn a_file_that_breaks_while_the_program_runs_leaves_its_last_good_settings() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("layer.toml");
    let mut sources = Sources::new(Some((path.clone(), false)), "game", Vec::new());
    assert_eq!(sources.reload(), Some((Settings::default(), Vec::new())), "the usual file need not exist");
    fs::write(&path, "factor = 3").unwrap();
    assert_eq!(sources.reload().unwrap().0.pacing.mode, Mode::Fixed(3));
    assert_eq!(sources.reload(), None);
    fs::write(&path, "factor = adaptive").unwrap();
    let (settings, problems) = sources.reload().unwrap();
    assert!(settings.pacing.mode == Mode::Fixed(3) && problems[0].contains("line 1"), "{problems:?}");
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_file_and_any_variable_give_settings_that_the_presenter_takes(
        lines in prop::collection::vec((prop::sample::select(&KEYS[..]), VALUE), 0..6),
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..2),
    ) {
        let text = lines.iter().skip(1).map(|(key, value)| format!("{key} = {value}\n[programs.game]\n")).collect::<String>();
        let mut file = text.replacen("[programs.game]", "", lines.len().saturating_sub(2)).into_bytes();
        damage.into_iter().for_each(|(place, byte)| file.insert(place.index(file.len() + 1), byte));
        let (settings, _) = read("game", &file, &Vec::from_iter(lines.first().map(|(key, value)| (*key, &value[..]))));
        let display = Display { refresh: settings.refresh, ..Display::fixed(settings.refresh_hz.unwrap_or(60.0)) };
        prop_assert!(Scheduler::new(settings.pacing, display).is_ok(), "{settings:?}");
    }
}
