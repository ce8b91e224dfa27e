//! Every effect and model over long runs, and on a driver that fails. `./dev soak` runs the long one.

// It reads the process's memory from `/proc`, and wgpu must be on Vulkan.
#![cfg(target_os = "linux")]

mod faults;
mod soak;
mod stage;
mod subjects;
