//! A Vulkan layer that generates frames for programs that know nothing of framelift.
//!
//! The program renders into images that the layer owns, and the layer hands them to the public
//! [presenter](framelift_vulkan::presenter), which owns the real swapchain. On anything unsupported or failed, the
//! program gets a real swapchain and its calls pass through.
//!
//! Every hook relies on the program's and the loader's arguments being valid; `// SAFETY: the hook's contract` says so.

mod commands;
mod device;
mod exit;
mod instance;
mod queue_choice;
mod requirements;
pub mod settings;
mod swapchain;
mod switched;

use std::fmt::Display;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use framelift_core::{Error, Result};
use serde_json::json;

/// Set to 1, this variable switches the layer on.
pub const ENABLE_VARIABLE: &str = "ENABLE_FRAMELIFT";

/// The implicit-layer manifest for the library at `library_path`, built for programs of `bits`, 32 or 64.
pub fn manifest(library_path: &str, bits: u32) -> String {
    let switches =
        json!({ "enable_environment": { ENABLE_VARIABLE: "1" }, "disable_environment": { "DISABLE_FRAMELIFT": "1" } });
    let name = format!("VK_LAYER_FRAMELIFT_generation_{bits}");
    framelift_layer_base::manifest(&name, "framelift's frame generation", library_path, switches)
}

/// Writes a line of the log. Unlike `eprintln!`, it does not panic when nobody reads.
fn log(line: impl Display) {
    let _ = std::io::stderr().write_all(format!("framelift: {line}\n").as_bytes());
}

/// Turns a panic into an error, which must not unwind into the program.
fn contain<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::Backend("the layer panicked".into())))
}
