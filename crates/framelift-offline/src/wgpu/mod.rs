//! A wgpu device and queue of the host's own.

mod runner;
mod session;

pub use runner::Runner;
pub use session::{Session, adapters};
