//! Runs on a Metal host's own device, queue and textures, with no copy. **It has never run on a Mac.**
//!
//! On Apple systems, `Queue::from_metal` borrows an `MTLCommandQueue`, and `Queue::wrap` an `MTLTexture`. All else here
//! builds on any system, over any [`Event`], which is how it is tested. `examples/metal` is a whole host.

#[cfg(target_vendor = "apple")]
mod apple;
mod queue;
mod texture;

#[cfg(target_vendor = "apple")]
pub use apple::{Queue, SharedEvent, objc2, objc2_metal};
pub use queue::{Event, EventPoint, EventQueue};
pub use texture::{Alpha, Texture, TextureProperties, adopt_colors, from_pixel_format};
