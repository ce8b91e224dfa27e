//! The program and its file handling, tried as a user would.

mod analyze;
#[cfg(feature = "wgpu")]
mod backends;
mod commands;
mod denoise;
mod fuzz;
mod manifest;
mod overlap;
mod pace;
mod pictures;
#[cfg(target_os = "linux")]
mod run;
mod sequences;
mod video;
#[cfg(target_os = "linux")]
mod window;

/// The whole message of a refusal.
fn refusal<T>(result: anyhow::Result<T>) -> String {
    format!("{:#}", result.err().expect("a refusal"))
}

#[track_caller]
fn assert_mentions(message: &str, words: &[&str]) {
    for word in words {
        assert!(message.contains(word), "`{word}` is not in: {message}");
    }
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
