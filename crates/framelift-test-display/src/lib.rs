//! A Vulkan layer for tests that plays a display, because lavapipe's FIFO never waits and gives no feedback.
//!
//! It replaces the swapchain with one of its own, whose frames appear on a simulated
//! [`Panel`](framelift_pacing::simulator::Panel) in real time. It adds `VK_EXT_headless_surface`, `VK_KHR_present_wait`,
//! `VK_EXT_present_timing` and `VK_GOOGLE_display_timing`, offers several queues, and has [`Faults`] on cue. A test in
//! the same process steers it and sees what appeared through [`Monitor`]; one that runs another program uses these
//! variables:
//!
//! | Variable | Meaning |
//! | --- | --- |
//! | `TEST_DISPLAY_HZ` | The refresh rate; 60 by default. |
//! | `TEST_DISPLAY_FEEDBACK` | `display_timing`, `present_timing`, `wait` or `none`: the one kind to list. By default, all. |
//! | `TEST_DISPLAY_FOLDER` | Gets `shown.log`, with each frame's time and a hash of its pixels; and, while it holds a file named `capture`, each frame's pixels. |

mod device;
mod faults;
mod install;
mod instance;
mod monitor;
mod present_timing;
mod queues;
pub mod stripes;
mod surface;
mod swapchain;

use std::time::Duration;

pub use faults::{CONTEXT_PARTS, Fault, Faults, Live};
pub use install::{LAYER_NAME, add_manifest, built_library, headless_surface, instance, layer_path};
pub use monitor::{Created, Monitor, Picture, Settings};
pub use queues::FAMILIES;

/// Waits for something that must happen, however busy the machine is.
#[track_caller]
pub fn eventually(mut happened: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !happened() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}
