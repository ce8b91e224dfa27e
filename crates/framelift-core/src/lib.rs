//! framelift's effects, free of any GPU API.
//!
//! An [`Effect`] lays out its resources once, in a [`Plan`], and turns each frame into a [`Recording`]: a short list of
//! dispatches, clears and copies. A back end plays recordings on one API.

#![forbid(unsafe_code)]

// The generated shader descriptions name this crate as other crates do.
extern crate self as framelift_core;

mod camera;
pub mod catalog;
mod compiling;
pub mod denoise;
mod effect;
mod error;
pub mod flow;
mod format;
pub mod generate;
mod geometry;
mod host;
mod host_buffer;
pub mod hud;
pub mod neural;
mod output;
mod plan;
pub mod radiance;
mod recording;
pub mod shader;
pub mod stream;
mod timing;
mod transfer;
pub mod upscale;

/// The compiled shaders, with a typed description of each one's bindings.
pub mod shaders {
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

pub use camera::{Camera, DepthRange};
pub use effect::Effect;
pub use error::{Error, Result, ensure_finite, ensure_within};
pub use format::{Format, FormatSet};
pub use geometry::{MAX_SIZE, Rect, Size};
pub use host::{HostImage, ImageInfo, Import, Imports, MAX_IMPORTS, Role, Usage, View};
pub use host_buffer::{BUFFER_ALIGNMENT, BufferImport, BufferInfo, HostBuffer, MAX_BUFFER_IMPORTS};
pub use output::{Output, Target};
pub use plan::{
    Buffer, BufferPlan, Capabilities, DeviceClass, Image, ImagePlan, Lifetime, Memory, PingPong, Pipeline,
    PipelinePlan, Plan,
};
pub use recording::{Argument, Arguments, Command, Groups, Pass, Recording, Step};
pub use shader::FastPaths;
pub use timing::{Timing, Timings};
pub use transfer::{Luminance, Transfer};
