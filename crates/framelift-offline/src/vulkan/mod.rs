//! A Vulkan instance, device and queue of the host's own.

mod device;
mod instance;
mod queue;

pub use device::Host;
pub use instance::Instance;
pub use queue::Queue;
