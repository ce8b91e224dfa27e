//! Denoising of ray-traced light, from one sample a pixel or every other pixel.
//!
//! [`validate`] checks a frame against the contract, with no device. [`Denoiser`] smooths each [`Signal`], and
//! [`Composer`] adds the results up to the colour that the upscaler takes.
//!
//! ```
//! # use framelift_core::{self as framelift, Camera, Format, ImageInfo, Rect, Size, Usage};
//! use framelift::denoise::{self, ComposeFrame, DenoiseFrame, DenoiseOptions, Problems, Signal, SignalImages, Signals};
//!
//! # let size = Size::new(64, 64);
//! # let image = |format, id| ImageInfo { format: Ok(format), size, rect: Rect::new(0, 0, size), usage: Usage::all(), identity: [id, 0] };
//! # let depth = image(Format::R32Float, 0);
//! # let [normal_roughness, motion, albedo, specular, color] = [1, 2, 3, 4, 5].map(|id| image(Format::Rgba16Float, id));
//! # let projection = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.1, 0.0];
//! # let camera = Camera { view: glam::Mat4::IDENTITY.to_cols_array(), projection };
//! let options = DenoiseOptions::new(size, Signals::INDIRECT_SPECULAR);
//! let mut frame = DenoiseFrame::new(depth, normal_roughness, motion, camera, [0.0; 3]);
//! frame.signals[Signal::IndirectSpecular] = Some(SignalImages::new(specular, specular));
//! assert_eq!(denoise::validate(&options, &frame, None), Problems::ALPHA | Problems::MISSING_IMAGE);
//!
//! frame.signals[Signal::IndirectSpecular] = Some(SignalImages::with_hit_distance(specular, specular));
//! frame.specular_albedo = Some(albedo);
//! assert!(denoise::validate(&options, &frame, None).is_empty());
//! // A back end's `Context::<Denoiser>` now takes `frame`, and its `Context::<Composer>` this:
//! let sum = ComposeFrame::after(&options, &frame, color);
//! ```

mod composer;
mod contract;
mod denoiser;
mod destination;
mod frame;
mod inputs;
mod lens;
mod signal;
mod spatial;
mod temporal;

pub use composer::{ComposeFrame, ComposeOptions, Composer};
pub use contract::{Problems, explain, validate};
pub use denoiser::{DenoiseState, Denoiser};
pub use frame::{Alpha, DenoiseFrame, DenoiseOptions, DepthEncoding, DominantLight, NormalEncoding, SignalImages};
pub use signal::{FULLY_LIT, PerSignal, Signal, Signals};

pub use crate::upscale::Checkerboard;
