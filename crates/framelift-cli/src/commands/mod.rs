//! The program's commands, one module each.

mod analyze;
pub mod bench;
mod check;
mod demo;
mod denoise;
pub mod interpolate;
mod lessons;
pub mod options;
mod pace;
mod probe;
mod run;
pub mod upscale;

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;

/// What the program was asked to do.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Upscale, interpolate and denoise built-in scenes, and show what was gained
    Demo(demo::Args),
    /// List the GPUs, and what framelift uses on each
    Probe(probe::Args),
    /// Look for mistakes in a sequence's motion, jitter, depth and camera
    Check(check::Args),
    /// Upscale a video, pictures or a sequence
    Upscale(upscale::Args),
    /// Generate frames between those of a video, of numbered pictures or of a sequence
    Interpolate(interpolate::Args),
    /// Score any program's results against the truth, and judge delay and pacing from a log
    Analyze(analyze::Args),
    /// Denoise the ray-traced signals of a sequence
    Denoise(denoise::Args),
    /// Run the frame pacer against a simulated display, and plot the result
    Pace(pace::Args),
    /// Time the effects on this GPU
    Bench(bench::Args),
    /// Run a Vulkan program with generated frames
    Run(run::Args),
    /// Write what the neural frame generator chooses from, for its training
    Lessons(lessons::Args),
}

impl Command {
    /// Does it.
    pub fn run(self) -> Result<()> {
        match self {
            Self::Demo(args) => demo::run(&args),
            Self::Probe(args) => probe::run(&args),
            Self::Check(args) => check::run(&args),
            Self::Upscale(args) => upscale::run(&args),
            Self::Interpolate(args) => interpolate::run(&args),
            Self::Analyze(args) => analyze::run(&args),
            Self::Denoise(args) => denoise::run(&args),
            Self::Pace(args) => pace::run(&args),
            Self::Bench(args) => bench::run(&args),
            Self::Run(args) => run::run(&args),
            Self::Lessons(args) => lessons::run(&args),
        }
    }
}

/// Prints a line. Unlike `println!`, it does not panic when the reader has gone.
pub fn say(line: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{line}")?)
}
