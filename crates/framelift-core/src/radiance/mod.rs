//! A radiance cache: it learns the light in a scene from a few long paths, so that all other paths can end early.
//!
//! Each frame the host's tracer appends queries and training samples to [`RadianceBuffers`], and counts them on the
//! GPU. A [`RadianceCache`] learns from the samples, answers the queries, and zeroes the counters.
//!
//! ```
//! use framelift_core::radiance::{RadianceBuffers, RadianceFrame, RadianceOptions};
//! # use framelift_core::{BufferInfo, Usage};
//! # let create_storage_buffer = |bytes| BufferInfo { offset: 0, bytes, usage: Usage::STORAGE, identity: bytes };
//!
//! let options = RadianceOptions::new(1920 * 1080, 65_536);
//! let buffers = options.buffer_bytes().map(create_storage_buffer);
//! // Each frame, for the back end's `Context::<RadianceCache>::record`:
//! let frame = RadianceFrame::new(buffers, [0.0, 1.7, 4.0]);
//! ```

mod cache;
mod contract;

pub use cache::{RadianceCache, RadianceState};
pub use contract::{
    MAX_CELLS, MAX_QUERIES, MAX_TRAINING_SAMPLES, RadianceBuffers, RadianceFrame, RadianceOptions, RadianceTuning,
    SurfacePoint,
};
