//! Denoising of ray-traced light, from one sample a pixel or every other pixel.
//!
//! [`validate`] checks a frame against the contract, with no device. [`Denoiser`] smooths each [`Signal`], and
//! [`Composer`] adds the results up to the colour that the upscaler takes.

mod composer;
mod contract;
mod denoiser;
mod destination;
mod frame;
mod inputs;
mod lens;
mod signal;
mod spatial;
mod temporal;

pub use composer::{ComposeFrame, ComposeOptions, Composer};
pub use contract::{Problems, explain, validate};
pub use denoiser::{DenoiseState, Denoiser};
pub use frame::{Alpha, DenoiseFrame, DenoiseOptions, DepthEncoding, DominantLight, NormalEncoding, SignalImages};
pub use signal::{FULLY_LIT, PerSignal, Signal, Signals};

pub use crate::upscale::Checkerboard;
