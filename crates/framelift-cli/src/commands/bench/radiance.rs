//! The radiance cache's row.

use anyhow::Result;
use framelift_core::Size;
use framelift_core::radiance::{MAX_QUERIES, RadianceCache, RadianceFrame, RadianceOptions};
use framelift_core::upscale::render_size;
use framelift_offline::{Buffer, Runner};
use framelift_scenes::room::{CachedFrame, CachedOptions, CachedTracer, Half, Room, RoomPlanes, RoomShot};

use super::Bench;
use super::report::Case;

/// Frames of the room's paths, which are played in a loop.
const FRAMES: u32 = 4;
/// 65,536 training samples at 1080p.
const QUERIES_PER_SAMPLE: u32 = 32;
/// With two paths a pixel, a picture this much smaller has a few more queries than the cache takes.
const TRACED_RATIO: f32 = 1.3;

/// One query for each pixel of `size`. The tracer makes more of both kinds than fit, so that every frame is full.
pub(super) fn time(bench: &mut Bench, size: Size) -> Result<()> {
    let queries = size.area().min(MAX_QUERIES.into()) as u32;
    let samples = queries.div_ceil(QUERIES_PER_SAMPLE).next_power_of_two();
    let max_size = render_size(size, TRACED_RATIO);
    let filled = CachedOptions { max_size, cache: RadianceOptions::new(queries, 2 * samples.max(2)) };
    let (mut tracer, planes) =
        (Runner::<CachedTracer>::new(&bench.gpu, &filled)?, RoomPlanes::new(&bench.gpu, max_size)?);
    let trace = |frame| -> Result<_> {
        let shot = RoomShot::new(Room::default(), frame, max_size);
        let buffers = filled.cache.buffer_bytes().map(|bytes| Buffer::new(&bench.gpu, bytes)).transpose()?;
        tracer.run(&CachedFrame { half: Half::Ask, shot, planes: planes.clone(), buffers: buffers.clone() })?;
        Ok(RadianceFrame { keep_counters: true, ..RadianceFrame::new(buffers, shot.room.eye(shot.time_s)) })
    };
    let frames = (0..FRAMES).map(trace).collect::<Result<Vec<_>>>()?;

    // The row gives the counts that the cache really meets.
    let counted = frames[0].buffers.counters.read()?;
    let case = Case {
        effect: "radiance",
        model: "grid".into(),
        render: size.to_u32(),
        display: size.to_u32(),
        queries: Some(queries.min(counted[0])),
        training_samples: Some(samples.min(counted[1])),
        ..Case::default()
    };
    let options = RadianceOptions::new(queries, samples);
    bench.time::<RadianceCache>(case, &options, |runner, step| Ok(runner.run(&frames[step % frames.len()])?))
}
