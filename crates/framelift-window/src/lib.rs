//! A host with a window, for framelift's live demo and for measuring the presenter. It uses only the public API.

mod cadence;
pub mod demo;
mod window;

pub use cadence::{Measured, measure};
