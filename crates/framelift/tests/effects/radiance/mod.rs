//! The radiance cache, on made-up samples and under the room's path tracer.

mod contract;
mod learning;
mod rig;
mod room;
