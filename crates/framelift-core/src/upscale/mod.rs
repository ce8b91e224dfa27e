//! Upscaling and anti-aliasing.

mod check;
mod choice;
mod cuts;
mod exposure;
mod frame;
mod guides;
mod learned;
mod model;
mod options;
mod picture;
mod reactive;
mod setup;
mod sharpen;
mod switches;
mod temporal;
mod upscaler;

pub use check::{CheckFrame, CheckState, Correction, Finding, InputChecker, Unit};
pub use choice::{Choice, Reason, TimeBudget};
pub use cuts::{CameraCut, CameraCutLimits, Presence, PresenceWatch};
pub(crate) use frame::ensure_jitter;
pub use frame::{Checkerboard, Exposure, UpscaleDebugView, UpscaleFrame};
pub use model::UpscaleModel;
pub use options::UpscaleOptions;
pub use reactive::{ReactiveFrame, ReactiveMask, ReactiveOptions};
pub use setup::{Preset, jitter, jitter_period, jittered_projection, mip_bias, render_size};
pub use sharpen::{SharpenFrame, SharpenOptions, Sharpener};
pub use temporal::UpscaleState;
pub use upscaler::Upscaler;
