use framelift_cli::sequence::Manifest;

use crate::{assert_mentions, refusal};

const CLEAN: &str = r#"{"version": 1, "render_size": [4, 2], "display_size": [8, 4],
 "frames": [{"time_ns": 1000000000, "jitter": [0, 0.25], "reset": true},
            {"time_ns": 1016666667, "jitter": [0.5, 0], "reset": false}]}"#;

#[test]
fn json_as_editors_and_scripts_save_it_reads_like_the_clean_file() {
    let clean = Manifest::parse(CLEAN.as_bytes()).unwrap();
    assert_eq!((clean.display_size, clean.frames[1].time_ns), ([8, 4], 1_016_666_667));
    let variants: [Vec<u8>; 5] = [
        format!("\u{feff}{CLEAN}").into(),
        CLEAN.replace('\n', "\r\n").into(),
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        CLEAN.replace("1000000000", "1e9").replace("[8, 4]", "[8.0, 4.0]").into(),
        CLEAN.replace(r#", "reset": false"#, "").into(),
    ];
    for variant in variants {
        assert_eq!(Manifest::parse(&variant).unwrap(), clean);
    }
}

#[test]
fn mistakes_are_refused_with_their_place() {
    let cases: [(&str, &str, &[&str]); 8] = [
        ("\"version\": 1", "\"version\": 2", &["version is 2"]),
        ("[4, 2]", "[0, 2]", &["render_size is 0x2", "16384"]),
        ("[8, 4]", "[100000, 4]", &["display_size is 100000x4"]),
        ("[8, 4]", "[8.5, 4]", &["display_size", "8.5"]),
        ("[0.5, 0]", "\"0.5, 0\"", &["frames[1].jitter", "line 3"]),
        ("\"jitter\": [0.5", "\"jiter\": [0.5", &["frames[1]", "jitter"]),
        ("1016666667", "5", &["frames[1].time_ns is 5"]),
        ("false}]", "false},]", &["trailing comma", "line 3"]),
    ];
    for (right, wrong, words) in cases {
        assert_mentions(&refusal(Manifest::parse(CLEAN.replace(right, wrong).as_bytes())), words);
    }
}
