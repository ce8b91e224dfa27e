//! The denoiser and its contract.

mod contract;
mod inputs;
mod light;
mod room;
mod wall;
