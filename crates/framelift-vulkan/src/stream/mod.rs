//! [Streams](framelift_core::stream) on a Vulkan queue. The device needs `timelineSemaphore` enabled.

mod commands;
mod handles;
mod queue;

pub use commands::{Batch, QueueLock};
pub use handles::{StreamImage, SyncPoint};
pub use queue::{Queue, QueueOptions};
