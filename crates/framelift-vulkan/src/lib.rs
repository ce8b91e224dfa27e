//! Records framelift's effects into the host's own Vulkan command buffer, on the host's own device.
//!
//! A [`Context`] never submits and never waits. It needs Vulkan 1.2, a queue with compute, and no optional feature.

mod allocator;
mod buffer;
mod context;
mod descriptors;
mod device;
mod features;
mod identity;
mod image;
mod in_flight;
pub mod objects;
mod pipelines;
mod play;
pub mod presenter;
mod resources;
pub mod stream;

pub use allocator::{Allocation, AllocationRequest, Allocator, Place};
pub use ash;
pub use buffer::{Buffer, BufferState};
pub use context::{Context, ContextOptions};
pub use device::{Device, DeviceOptions, error};
pub use features::{ExtensionFeatures, FeatureChain, Features, MatrixShape};
pub use identity::Identity;
pub use image::{Image, ImageState, from_vk_format, to_vk_format};
