//! Videos, through the `ffmpeg` program. Raw frames and their times cross a pipe each way, in NUT.

mod codecs;
mod decoder;
mod encoder;
pub mod nut;
mod probe;
mod process;
mod rotation;

use std::path::Path;

pub use decoder::Decoder;
pub use encoder::Encoder;
pub use probe::Video;

use crate::files::extension;

/// NUT has no time before zero, and a video may start there; so times on the pipes are later by this much.
const LEAD_S: i128 = 10;

/// The kinds of file that can be written. Those after the first [`TIMED_CONTAINERS`] have only a frame rate.
const CONTAINERS: [&str; 10] = ["mp4", "m4v", "mov", "mkv", "webm", "ts", "nut", "gif", "avi", "y4m"];
const TIMED_CONTAINERS: usize = 8;

pub fn is_container(path: &Path) -> bool {
    CONTAINERS.contains(&&*extension(path))
}

pub fn containers() -> String {
    format!(".{}", CONTAINERS.join(" ."))
}

fn is_quicktime(path: &Path) -> bool {
    CONTAINERS[..3].contains(&&*extension(path))
}
