//! Upscaling, frame generation and frame pacing for any GPU: textures in, textures out.
//!
//! An effect, such as [`upscale::Upscaler`] or [`generate::Generator`], knows no GPU API. A back end's `Context`
//! holds one effect with its history, and records each frame's work into the host's own commands. It never submits,
//! waits or reads pixels back.
//!
//! ```no_run
//! use framelift::upscale::{self, UpscaleFrame, UpscaleOptions, Upscaler};
//! use framelift::vulkan::{Context, Device, Image, ash::vk};
//! use framelift::Size;
//!
//! # fn render(_: Size, _: [f32; 2]) -> (vk::CommandBuffer, [Image; 4]) { unimplemented!() }
//! # unsafe fn game(device: &Device) -> framelift::Result<()> {
//! let display = Size::new(3840, 2160);
//! let size = upscale::render_size(display, 2.0);
//! let mut upscaler = Context::<Upscaler>::new(device, &UpscaleOptions::new(display))?;
//!
//! for id in 0.. {
//!     let jitter = upscale::jitter(id, size, display);
//!     let (commands, [color, depth, motion, output]) = render(size, jitter);
//!     unsafe { upscaler.record(commands, id, &UpscaleFrame::new(color, depth, motion, jitter, output))? };
//!     // Submit `commands`. Later, when that frame's fence has signalled:
//!     unsafe { upscaler.retire(id) };
//! }
//! # Ok(())
//! # }
//! ```
//!
//! `cargo run --example vulkan` runs a whole integration, from the device to the pixels.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `vulkan`, the default | `framelift::vulkan`: the back end on `ash` |
//! | `wgpu` | `framelift::wgpu`: the back end on wgpu 31 |
//! | `wgpu-29` | the same on wgpu 29, which Bevy 0.19 uses |

#![forbid(unsafe_code)]

pub use framelift_core::*;
#[doc(inline)]
pub use framelift_pacing as pacing;
#[cfg(feature = "vulkan")]
#[doc(inline)]
pub use framelift_vulkan as vulkan;
#[cfg(any(feature = "wgpu", feature = "wgpu-29"))]
#[doc(inline)]
pub use framelift_wgpu as wgpu;
