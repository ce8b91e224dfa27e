//! A headless GPU host for tools and tests: it owns a device, moves pixels to and from it, and runs effects.
//!
//! It uses only framelift's public API. Unlike that API, it waits for the GPU and reads pixels back.

mod buffer;
mod copying;
mod device_info;
mod gpu;
mod options;
mod pixels;
pub mod provenance;
mod runner;
mod texture;
pub mod vulkan;
#[cfg(feature = "wgpu")]
mod wgpu;

pub use buffer::Buffer;
pub use device_info::DeviceInfo;
pub use gpu::Gpu;
pub use options::{Backend, FeatureLevel, GpuOptions};
pub use pixels::Pixels;
pub use runner::Runner;
pub use texture::Texture;
