//! The cached path tracer and its radiance cache, together on an offline GPU.

use framelift_core::radiance::{RadianceBuffers, RadianceCache, RadianceFrame};
use framelift_core::{Result, Timing};
use framelift_offline::{Buffer, Gpu, Runner, Texture};

use super::{CachedFrame, CachedOptions, CachedTracer, Half, RoomPlanes, RoomShot};

/// Renders frame after frame of the room at one sample a pixel, with paths that end in the radiance cache.
pub struct CachedRoom {
    /// Two runs a frame.
    pub tracer: Runner<CachedTracer>,
    /// One run a frame.
    pub cache: Runner<RadianceCache>,
    buffers: RadianceBuffers<Buffer>,
}

impl CachedRoom {
    /// Creates both effects, and the buffers between them.
    pub fn new(gpu: &Gpu, options: &CachedOptions, timing: Timing) -> Result<Self> {
        Ok(Self {
            cache: Runner::timed(gpu, &options.cache, timing)?,
            tracer: Runner::timed(gpu, options, timing)?,
            buffers: options.cache.buffer_bytes().map(|bytes| Buffer::new(gpu, bytes)).transpose()?,
        })
    }

    /// Renders the next frame into `planes`.
    pub fn render(&mut self, shot: &RoomShot, planes: &RoomPlanes<Texture>) -> Result<()> {
        let frame = CachedFrame { half: Half::Ask, shot: *shot, planes: planes.clone(), buffers: self.buffers.clone() };
        self.tracer.run(&frame)?;
        let eye = shot.room.eye(shot.time_s);
        self.cache.run(&RadianceFrame::new(self.buffers.clone(), eye))?;
        self.tracer.run(&CachedFrame { half: Half::Resolve, ..frame })
    }
}
