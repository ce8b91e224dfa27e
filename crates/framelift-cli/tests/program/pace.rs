use std::process::{Command, Output};

use serde_json::Value;

use crate::assert_mentions;

fn pace(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_framelift")).arg("pace").args(arguments).output().unwrap()
}

fn rows(arguments: &[&str]) -> Vec<Value> {
    let report: Value = serde_json::from_slice(&pace(&[&["--json"], arguments].concat()).stdout).unwrap();
    report["results"].as_array().unwrap().clone()
}

#[test]
fn json_has_a_row_for_each_rate_and_scenario() {
    let rows = rows(&[]);
    assert_eq!(rows.len(), 36);
    for row in &rows {
        let number = |field: &str| row[field].as_f64().unwrap();
        assert!(number("source_hz") < number("display_hz") && number("added_delay_ms") > 0.0);
        match row["scenario"].as_str().unwrap() {
            "stable" => assert_eq!(row["missed_refreshes"], 0),
            "jitter" => assert!(number("error_spread_ms") < 1.0 && number("open_loop_spread_ms") > 2.0),
            _ => assert!(number("recovery_frames") <= 10.0),
        }
    }
}

#[test]
fn options_choose_one_run() {
    let run = |policy| rows(&["--source-hz", "59.94", "--scenario", "stable", "--factor", "2", "--policy", policy]);
    let (balanced, quality) = (run("balanced"), run("quality"));
    assert_eq!((balanced.len(), balanced[0]["source_hz"].as_f64()), (1, Some(59.94)));
    assert!(balanced[0]["added_delay_ms"].as_f64() < quality[0]["added_delay_ms"].as_f64());
}

#[test]
fn the_plot_goes_to_the_terminal_and_to_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plot.svg");
    let output = pace(&["--scenario", "long_frame", "--plot", path.to_str().unwrap()]);
    assert_mentions(&String::from_utf8_lossy(&output.stdout), &["47 to 120 Hz, long_frame", "*****", ". open loop"]);
    assert_eq!(std::fs::read_to_string(path).unwrap().matches("<polyline").count(), 2);
}

#[test]
fn wrong_usage_exits_2_and_names_the_fix() {
    for (arguments, fix) in [(["--factor", "5"], "adaptive, 2, 3, 4"), (["--source-hz", "nan"], "from 1 to 10000")] {
        let output = pace(&arguments);
        assert_eq!(output.status.code(), Some(2));
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &[fix]);
    }
}
