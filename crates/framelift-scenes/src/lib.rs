//! A procedural, ray-traced harbour fair with ground truth at any time and size, and scores to compare with it.
//!
//! It is made to be hard: fine textures, small print, wires, a mesh fence, foliage, tiny lamps, and sparks, shadows,
//! reflections and a ticker that move with no motion vectors.
//!
//! ```
//! use framelift_core::Size;
//! use framelift_offline::{Gpu, GpuOptions};
//! use framelift_scenes::{Renderer, Scene, Shot, score};
//!
//! # fn main() -> framelift_core::Result<()> {
//! let gpu = Gpu::open(&GpuOptions::default())?;
//! let mut renderer = Renderer::new(&gpu)?;
//! let shot = Shot::new(Scene::default(), 0.5, Size::new(96, 54));
//!
//! // Colour, depth, motion and a reactive mask, as an engine would give them to an upscaler.
//! let input = renderer.render(&shot.jittered(Size::new(48, 27), [0.25, -0.25]))?;
//!
//! let (aliased, truth) = (renderer.picture(&shot)?, renderer.picture(&shot.truth())?);
//! assert!(score::psnr(&aliased, &truth) < 30.0);
//! # Ok(())
//! # }
//! ```

#![forbid(unsafe_code)]

mod dashboard;
mod finisher;
// These two wait for the GPU, which a browser cannot.
#[cfg(not(target_family = "wasm"))]
mod renderer;
#[cfg(not(target_family = "wasm"))]
pub mod room;
mod scene;
pub mod score;
pub mod text;
mod tracer;
mod yardstick;

/// The compiled shaders.
pub mod shaders {
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

pub use dashboard::{Bar, Dashboard, DashboardFrame};
pub use finisher::{FinishFrame, Finished, Finisher};
#[cfg(not(target_family = "wasm"))]
pub use renderer::{Renderer, shown};
pub use scene::{FOV_Y_RAD, NEAR, Scene};
pub use tracer::{Planes, Shot, TRUTH_SAMPLES_PER_SIDE, Tracer};
pub use yardstick::{GroupSide, Yardstick};
