//! Optical flow: the motion between two frames, from their colour alone.

mod effect;
mod estimator;
mod frames;

pub use effect::{FlowFrame, FlowOptions, FlowState, OpticalFlow};
pub use estimator::Report;
pub(crate) use estimator::{Estimator, Search};
pub(crate) use frames::Pair;
