//! What the host gives the cache.

use crate::{Capabilities, Error, Result, ensure_within};

/// The largest [`RadianceOptions::max_queries`]: the 128 MiB that every device can bind.
pub const MAX_QUERIES: u32 = 1 << 23;
/// The largest [`RadianceOptions::max_training_samples`].
pub const MAX_TRAINING_SAMPLES: u32 = 1 << 21;
/// The largest [`RadianceOptions::cells`].
pub const MAX_CELLS: u32 = 1 << 22;

const MIN_CELLS: u32 = 64;
/// Queries, results, training points and targets are all this long.
const ELEMENT_BYTES: u64 = size_of::<SurfacePoint>() as u64;
const COUNTER_BYTES: u64 = 8;

/// An element of [`RadianceBuffers::queries`] and [`RadianceBuffers::training_points`].
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct SurfacePoint {
    /// In world space.
    pub position: [f32; 3],
    /// The geometric normal on the side that the ray came from, as `pack4x8snorm` packs it. The last byte is ignored.
    pub normal: [i8; 4],
}

impl SurfacePoint {
    /// Packs a point with a normal of unit length.
    pub fn new(position: [f32; 3], [x, y, z]: [f32; 3]) -> Self {
        Self { position, normal: [x, y, z, 0.0].map(|part| (part * 127.0).round() as i8) }
    }
}

/// What is fixed when a [`RadianceCache`](super::RadianceCache) is created.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RadianceOptions {
    /// The most queries in a frame.
    pub max_queries: u32,
    /// The most training samples in a frame.
    pub max_training_samples: u32,
    /// How many patches of surface it can hold, at 84 bytes each. The default is 262,144.
    pub cells: u32,
}

impl RadianceOptions {
    /// The defaults, with these capacities.
    pub fn new(max_queries: u32, max_training_samples: u32) -> Self {
        Self { max_queries, max_training_samples, cells: 1 << 18 }
    }

    /// The least length of each buffer.
    pub fn buffer_bytes(&self) -> RadianceBuffers<u64> {
        let [queries, samples] = [self.max_queries, self.max_training_samples].map(|n| u64::from(n) * ELEMENT_BYTES);
        RadianceBuffers {
            queries,
            results: queries,
            training_points: samples,
            training_targets: samples,
            counters: COUNTER_BYTES,
        }
    }

    pub(super) fn validate(&self, capabilities: &Capabilities) -> Result<()> {
        let bindable = (capabilities.max_buffer_bytes / ELEMENT_BYTES).min(u32::MAX.into()) as u32;
        ensure_within("max_queries", self.max_queries, 1..=MAX_QUERIES.min(bindable))?;
        ensure_within("max_training_samples", self.max_training_samples, 1..=MAX_TRAINING_SAMPLES.min(bindable))?;
        ensure_within("cells", self.cells, MIN_CELLS..=MAX_CELLS)
    }
}

/// The five storage buffers that the host owns, where `B` is the back end's buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RadianceBuffers<B> {
    /// Read: a [`SurfacePoint`] for each query.
    pub queries: B,
    /// Written: four floats for each query. The first three are the mean of the targets near it; the last is how many
    /// samples that rests on. All are 0 where the cache knows nothing.
    pub results: B,
    /// Read: a [`SurfacePoint`] for each training sample.
    pub training_points: B,
    /// Read: four floats for each training sample: its light in linear RGB, and one that is ignored.
    pub training_targets: B,
    /// Read and zeroed: two `u32`, the number of queries and then of training samples. Each is clamped to its capacity.
    pub counters: B,
}

impl<B> RadianceBuffers<B> {
    /// Makes something of each buffer.
    pub fn map<T>(self, mut make: impl FnMut(B) -> T) -> RadianceBuffers<T> {
        RadianceBuffers {
            queries: make(self.queries),
            results: make(self.results),
            training_points: make(self.training_points),
            training_targets: make(self.training_targets),
            counters: make(self.counters),
        }
    }
}

impl<B, E> RadianceBuffers<Result<B, E>> {
    /// All five, or the first error.
    pub fn transpose(self) -> Result<RadianceBuffers<B>, E> {
        Ok(RadianceBuffers {
            queries: self.queries?,
            results: self.results?,
            training_points: self.training_points?,
            training_targets: self.training_targets?,
            counters: self.counters?,
        })
    }
}

/// How the cache learns. Any of these may change from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RadianceTuning {
    /// A sample is wholly forgotten after this many frames, 2 to 4096. More is steadier, and slower to follow the
    /// light. The default is 28.
    pub memory_frames: f32,
    /// The side of the smallest cell, in world units. The default, 0.125, suits metres.
    pub min_cell_size: f32,
    /// Farther out, a cell is up to this wide as seen from the camera, 0 to 1. The default is 0.06.
    pub cell_angle_rad: f32,
    /// Brighter targets are cut down to this, which trades bias for less noise. The default, 1e12, cuts nothing.
    pub max_radiance: f32,
}

impl Default for RadianceTuning {
    fn default() -> Self {
        Self { memory_frames: 28.0, min_cell_size: 0.125, cell_angle_rad: 0.06, max_radiance: 1e12 }
    }
}

/// One frame's work for the cache.
#[derive(Clone, Debug)]
pub struct RadianceFrame<B> {
    /// The buffers.
    pub buffers: RadianceBuffers<B>,
    /// In world space; cells are finest here.
    pub camera_position: [f32; 3],
    /// The hyperparameters.
    pub tuning: RadianceTuning,
    /// Forget everything first, as after loading a level or moving the world's origin.
    pub reset: bool,
    /// Leave the counters as they are, for a host that reads them afterwards and zeroes them itself.
    pub keep_counters: bool,
}

/// Past this, squared distances overflow.
pub(super) const MAX_COORDINATE: f32 = 1e15;

impl<B> RadianceFrame<B> {
    /// A frame with the default tuning.
    pub fn new(buffers: RadianceBuffers<B>, camera_position: [f32; 3]) -> Self {
        Self { buffers, camera_position, tuning: RadianceTuning::default(), reset: false, keep_counters: false }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        for coordinate in self.camera_position {
            ensure_within("camera_position", coordinate, -MAX_COORDINATE..=MAX_COORDINATE)?;
        }
        ensure_within("memory_frames", self.tuning.memory_frames, 2.0..=4096.0)?;
        ensure_within("min_cell_size", self.tuning.min_cell_size, 1e-6..=1e9)?;
        ensure_within("cell_angle_rad", self.tuning.cell_angle_rad, 0.0..=1.0)?;
        ensure_within("max_radiance", self.tuning.max_radiance, 1e-12..=1e18)
    }
}
