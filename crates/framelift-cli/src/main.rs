//! The `framelift` program. It exits 0 on success, 1 when it refuses an input or fails, and 2 on wrong usage.

use std::io;
use std::process::ExitCode;

use clap::Parser;
use framelift_cli::commands::Command;

/// Upscales frames and generates frames between them, on any GPU.
#[derive(Parser)]
#[command(name = "framelift", version, arg_required_else_help = true)]
struct Program {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    match Program::parse().command.run() {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
