//! The denoiser's rows.

use anyhow::{Result, ensure};
use framelift_core::Size;
use framelift_core::denoise::{DenoiseFrame, Denoiser, Signals};
use framelift_offline::Texture;

use super::report::Case;
use super::{Bench, to_and_fro};
use crate::sequence::{Manifest, Sequence};
use crate::traced::{self, TracedFrame, TracedReader, TracedRoom};

/// A traced frame is five times as large as a rendered one, so few of them outgrow any GPU's cache.
const FRAME_COUNT: usize = 4;
/// What other denoisers publish times for.
const DIFFUSE_AND_SPECULAR: Signals = Signals::INDIRECT_DIFFUSE.union(Signals::INDIRECT_SPECULAR);

/// The built-in room, traced at `size`: two signals, and all seven.
pub(super) fn time_room(bench: &mut Bench, size: Size) -> Result<()> {
    let mut room = TracedRoom::new(&bench.gpu, size, size, FRAME_COUNT)?;
    let frames = (0..FRAME_COUNT).map(|index| room.frame(index)).collect::<Result<Vec<_>>>()?;
    [DIFFUSE_AND_SPECULAR, Signals::all()]
        .into_iter()
        .try_for_each(|signals| time(bench, &room.manifest, &frames, signals))
}

/// A sequence's own signals, if it has any.
pub(super) fn time_sequence(bench: &mut Bench, sequence: &Sequence) -> Result<()> {
    if TracedReader::signals_of(sequence)?.is_empty() {
        return Ok(());
    }
    let (reader, count) = (TracedReader::new(sequence)?, sequence.frame_count().min(FRAME_COUNT));
    ensure!(count > 1, "the sequence has one frame, but timing needs moving content; give two or more");
    let frames = (0..count).map(|index| reader.read(index)?.upload(&bench.gpu)).collect::<Result<Vec<_>>>()?;
    time(bench, &sequence.manifest, &frames, reader.signals())
}

fn time(bench: &mut Bench, manifest: &Manifest, frames: &[TracedFrame<Texture>], signals: Signals) -> Result<()> {
    let (options, size) = (traced::options(manifest, signals), manifest.render_size);
    let outputs = traced::outputs(&bench.gpu, &options)?;
    let frames = frames.iter().map(|frame| frame.to_denoise(manifest, &outputs)).collect::<Result<Vec<_>>>()?;
    let signals = Some(signals.bits().count_ones());
    let case =
        Case { effect: "denoise", model: "analytic".into(), render: size, display: size, signals, ..Case::default() };
    bench.time::<Denoiser>(case, &options, |runner, step| {
        let (previous, index, [direction, _]) = to_and_fro(step, frames.len());
        let camera_delta = frames[index.max(previous)].camera_delta.map(|part| part * direction);
        let frame = frames[index].clone();
        Ok(runner.run(&DenoiseFrame { motion_scale: [direction; 3], camera_delta, reset: false, ..frame })?)
    })
}
