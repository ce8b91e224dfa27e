//! A Vulkan instance, device and queue of the host's own.

mod device;
mod instance;
mod queue;
mod runner;
mod session;

pub use device::Host;
pub use instance::Instance;
pub use queue::Queue;
pub(crate) use runner::Runner;
pub(crate) use session::Session;
