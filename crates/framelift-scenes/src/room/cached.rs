//! The path tracer that ends its paths in the radiance cache, as an effect.

use framelift_core::radiance::{RadianceBuffers, RadianceOptions};
use framelift_core::{
    Buffer, Capabilities, Effect, HostImage, Imports, Lifetime, Pipeline, Plan, Recording, Result, Size, ensure_within,
};

use super::tracer::FirstSurface;
use super::{RoomPlanes, RoomShot};
use crate::shaders::{room_ask, room_resolve, room_teach};

/// As in `teach.wgsl`.
const PATH_SAMPLES: u32 = 4;
/// Two of `Pending` in `cached.wgsl`.
const PENDING_PIXEL_BYTES: u64 = 40;

/// What is fixed when a [`CachedTracer`] is created.
#[derive(Clone, Copy, Debug)]
pub struct CachedOptions {
    /// The largest picture.
    pub max_size: Size,
    /// The capacities of the buffers that it fills.
    pub cache: RadianceOptions,
}

impl CachedOptions {
    /// Room for both paths of every pixel, and 65,536 training samples, or one a pixel if that is fewer.
    pub fn new(max_size: Size) -> Self {
        let pixels = max_size.width * max_size.height;
        Self { max_size, cache: RadianceOptions::new(2 * pixels, pixels.clamp(PATH_SAMPLES, 65_536)) }
    }
}

/// The cache runs between the two halves of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    /// Writes all planes but the two indirect signals, and appends queries and training samples.
    Ask,
    /// Writes the indirect signals.
    Resolve,
}

/// Half a frame of a [`CachedTracer`].
#[derive(Clone)]
pub struct CachedFrame<I: HostImage> {
    /// Which half.
    pub half: Half,
    /// It has one sample a pixel.
    pub shot: RoomShot,
    /// The results.
    pub planes: RoomPlanes<I>,
    /// Shared with the cache.
    pub buffers: RadianceBuffers<I::Buffer>,
}

/// As [`RoomTracer`](super::RoomTracer), but most paths end at their first bounce, in a radiance cache.
#[derive(Debug)]
pub struct CachedTracer {
    options: CachedOptions,
    first: FirstSurface,
    ask: Pipeline<room_ask::Pass>,
    teach: Pipeline<room_teach::Pass>,
    resolve: Pipeline<room_resolve::Pass>,
    pending: Buffer,
}

impl Effect for CachedTracer {
    type Options = CachedOptions;
    type Frame<I: HostImage> = CachedFrame<I>;
    type State = ();
    type Outcome = ();

    fn new(options: &CachedOptions, capabilities: &Capabilities, plan: &mut Plan) -> Result<Self> {
        let first = FirstSurface::new(capabilities, plan)?;
        Ok(Self {
            options: *options,
            ask: plan.pipeline(&[first.formats.ambient_occlusion])?,
            teach: plan.pipeline(&[])?,
            resolve: plan.pipeline(&[])?,
            pending: plan.buffer("pending", PENDING_PIXEL_BYTES * options.max_size.area(), Lifetime::History),
            first,
        })
    }

    fn record<I: HostImage>(
        &self,
        (): &mut (),
        CachedFrame { half, shot, planes, buffers }: &CachedFrame<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        shot.size.ensure_within("size", self.options.max_size)?;
        ensure_within("samples", shot.samples, 1..=1)?;
        let (room, pending, bytes) = (shot.pose()?, self.pending, self.options.cache.buffer_bytes());
        let planes = self.first.import(planes, shot.size, imports)?;
        if *half == Half::Resolve {
            let results = imports.buffer("results", &buffers.results, bytes.results, false)?;
            let (diffuse, specular) = (planes.indirect_diffuse, planes.indirect_specular);
            recording.cover(self.resolve, shot.size, room_resolve::Pass { room, pending, results, diffuse, specular });
            return Ok(());
        }
        let counters = imports.buffer("counters", &buffers.counters, bytes.counters, true)?;
        let queries = imports.buffer("queries", &buffers.queries, bytes.queries, true)?;
        let points = imports.buffer("training_points", &buffers.training_points, bytes.training_points, true)?;
        let targets = imports.buffer("training_targets", &buffers.training_targets, bytes.training_targets, true)?;

        let paths = Size::new(self.options.cache.max_training_samples / PATH_SAMPLES, 1);
        recording.cover(self.teach, paths, room_teach::Pass { room, counters, points, targets });
        self.first.record(room, shot.size, &planes, recording);
        let RoomPlanes { ambient_occlusion, specular_occlusion, .. } = planes;
        let ask = room_ask::Pass { room, counters, queries, pending, ambient_occlusion, specular_occlusion };
        recording.cover(self.ask, shot.size, ask);
        Ok(())
    }
}
