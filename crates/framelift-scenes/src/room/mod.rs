//! A path-traced room, with every signal and guide that a denoiser takes.
//!
//! It has a lamp that can move, sun through a barred window, a thin partition with a dim bay behind it, mirrors on
//! the wall and the floor, glossy tiles, a brass ball, a thin post, and a ball that slides over the floor's mirror.
//!
//! ```
//! use framelift_core::Size;
//! use framelift_offline::{Gpu, GpuOptions};
//! use framelift_scenes::room::{Room, RoomRenderer, RoomShot};
//!
//! # fn main() -> framelift_core::Result<()> {
//! let gpu = Gpu::open(&GpuOptions::default())?;
//! let mut renderer = RoomRenderer::new(&gpu)?;
//! let planes = renderer.render(&RoomShot::new(Room::default(), 0, Size::new(96, 54)))?;
//! // A denoiser would replace the signals here.
//! let color = renderer.compose(&planes)?;
//! # Ok(())
//! # }
//! ```

mod cached;
mod cached_room;
mod planes;
mod renderer;
mod shot;
mod tracer;

pub use cached::{CachedFrame, CachedOptions, CachedTracer, Half};
pub use cached_room::CachedRoom;
pub use planes::RoomPlanes;
pub use renderer::RoomRenderer;
pub use shot::{MAX_SAMPLES, Room, RoomShot, SUN_DIRECTION, SUN_RADIUS_RAD};
pub use tracer::RoomTracer;
