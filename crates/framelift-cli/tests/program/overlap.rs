use std::sync::Mutex;

use anyhow::ensure;
use framelift_cli::overlap::overlap;

use crate::refusal;

#[test]
fn frames_are_processed_in_order_and_all_written() {
    let (mut processed, written) = (Vec::new(), Mutex::new(Vec::new()));
    let process = |_, frame| {
        processed.push(frame);
        Ok(frame + 1)
    };
    let write = |index, frame| {
        written.lock().unwrap().push((index, frame));
        Ok(())
    };
    overlap("", 50, |index| Ok(index * 10), process, write).unwrap();
    let mut written = written.into_inner().unwrap();
    written.sort();
    assert_eq!(processed, Vec::from_iter((0..500).step_by(10)));
    assert_eq!(written, Vec::from_iter((0..50).map(|index| (index, index * 10 + 1))));
}

#[test]
fn a_failure_in_any_stage_ends_the_run_with_its_reason() {
    for failing in ["read", "process", "write"] {
        for at in [0, 7, 49] {
            let stage = |name, index| {
                ensure!((name, index) != (failing, at), "{name} failed");
                Ok(())
            };
            let run = overlap("", 50, |i| stage("read", i), |i, ()| stage("process", i), |i, ()| stage("write", i));
            assert_eq!(refusal(run), format!("{failing} failed"));
        }
    }
}
