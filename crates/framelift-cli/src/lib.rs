//! The parts of the `framelift` program. All of the project's file handling is here.

#![forbid(unsafe_code)]

pub mod clip;
pub mod commands;
pub mod files;
pub mod frame;
pub mod overlap;
pub mod sequence;
pub mod staged;
pub mod traced;

pub use framelift_offline::provenance;

mod shaders {
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}
