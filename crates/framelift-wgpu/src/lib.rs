//! Records framelift's effects into the host's own wgpu command encoder, with the host's own textures.
//!
//! A [`Context`] never submits and never waits. It needs no optional feature and no more than WebGPU's default limits.
//!
//! ```no_run
//! use framelift_core::Size;
//! use framelift_core::upscale::{UpscaleFrame, UpscaleOptions, Upscaler};
//! use framelift_wgpu::{Context, Device, Image, wgpu};
//!
//! # fn game(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue, textures: [&wgpu::Texture; 4]) -> framelift_core::Result<()> {
//! # let jitter = [0.0; 2];
//! let lent = Device::new(adapter, device, queue);
//! let mut upscaler = Context::<Upscaler>::new(&lent, &UpscaleOptions::new(Size::new(3840, 2160)))?;
//! let [color, depth, motion, output] = textures.map(Image::new);
//! let (color, depth, motion, output) = (color?, depth?, motion?, output?);
//!
//! // Each frame:
//! let mut encoder = device.create_command_encoder(&Default::default());
//! upscaler.record(&mut encoder, &UpscaleFrame::new(color, depth, motion, jitter, output))?;
//! queue.submit([encoder.finish()]);
//! # Ok(())
//! # }
//! ```

#[cfg(not(any(feature = "wgpu-31", feature = "wgpu-29")))]
compile_error!("enable the feature `wgpu-31` or `wgpu-29`, whichever version of wgpu the host uses");

/// The version of wgpu that the features chose.
#[cfg(feature = "wgpu-31")]
pub extern crate wgpu;
/// The version of wgpu that the features chose.
#[cfg(all(feature = "wgpu-29", not(feature = "wgpu-31")))]
pub extern crate wgpu_29 as wgpu;

mod bind_groups;
mod buffer;
mod context;
mod device;
mod image;
#[cfg(all(feature = "wgpu-31", not(target_family = "wasm")))]
pub mod metal;
mod pipelines;
mod play;
mod readback;
mod resources;
mod staging;
// A stream's queue is shared between threads, which a browser's objects cannot be.
#[cfg(not(target_family = "wasm"))]
mod stream;

pub use buffer::Buffer;
pub use context::{Checkpoint, Context};
pub use device::Device;
pub use image::{Image, describe_texture, from_wgpu_format, to_wgpu_format};
#[cfg(not(target_family = "wasm"))]
pub use stream::{Point, StreamQueue};
