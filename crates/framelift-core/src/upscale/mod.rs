//! Upscaling and anti-aliasing.

mod frame;
mod options;
mod picture;
mod setup;
mod sharpen;
mod upscaler;

pub use frame::{Checkerboard, Exposure, UpscaleDebugView, UpscaleFrame};
pub use options::{UpscaleModel, UpscaleOptions};
pub use setup::{Preset, jitter, jitter_period, jittered_projection, mip_bias, render_size};
pub use sharpen::{SharpenFrame, SharpenOptions, Sharpener};
pub use upscaler::Upscaler;
