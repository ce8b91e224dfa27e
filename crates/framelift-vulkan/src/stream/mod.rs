//! [Streams](framelift_core::stream) on a Vulkan queue. The device needs `timelineSemaphore` enabled.
//!
//! ```
//! # mod framelift { pub use {framelift_core::*, framelift_vulkan as vulkan}; }
//! use framelift::generate::RealFrame;
//! use framelift::stream::{Frame, Ready, Session};
//! use framelift::vulkan::ash::{self, vk};
//! use framelift::vulkan::stream::{Queue, QueueOptions, StreamImage, SyncPoint};
//!
//! # unsafe fn game(instance: &ash::Instance, gpu: vk::PhysicalDevice, device: &framelift::vulkan::Device, image: framelift::vulkan::Image) -> framelift::Result<()> {
//! # let (queue, family, timeline, id, time_ns, owner) = (vk::Queue::null(), 0, vk::Semaphore::null(), 1, 1, std::sync::Arc::new(()));
//! let session = Session::new(unsafe { Queue::new(instance, gpu, device, QueueOptions { queue, family, lock: None }) }?);
//!
//! // A frame whose rendering signals `id` on the host's timeline semaphore.
//! let color = unsafe { StreamImage::new(device, image, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL, owner.clone()) };
//! let rendered = Ready::At(unsafe { SyncPoint::new(device, timeline, id) });
//! let frame = Frame::<Queue>::new(RealFrame::new(id, time_ns, color), rendered);
//! # Ok(())
//! # }
//! ```

mod commands;
mod handles;
mod queue;

pub use commands::{Batch, QueueLock};
pub use handles::{StreamImage, SyncPoint};
pub use queue::{Queue, QueueOptions};
