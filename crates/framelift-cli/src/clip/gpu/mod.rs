//! The GPU's share of a clip. Samples go up and come down as the codec has them, and shaders convert them.

mod blender;
mod converter;
mod enlarger;

pub use blender::Blender;
pub use enlarger::Enlarger;
