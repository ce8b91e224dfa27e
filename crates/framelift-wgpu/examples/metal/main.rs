//! A Metal host on `CAMetalDisplayLink`, for macOS 14 or later. It renders a sliding disc on every third refresh, and
//! shows generated frames on the others. **It is type-checked, but has never run on a Mac.**
//!
//! `frames.rs` holds all that is not a call into Apple's frameworks, and the tests run it on any system.

#[cfg(target_os = "macos")]
mod frames;
#[cfg(target_os = "macos")]
mod host;
#[cfg(target_os = "macos")]
mod window;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    #[cfg(target_os = "macos")]
    return window::run();
    #[cfg(not(target_os = "macos"))]
    Err("this example needs macOS".into())
}
