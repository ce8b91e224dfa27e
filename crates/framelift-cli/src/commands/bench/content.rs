//! The frames that effects are timed on.

use anyhow::{Result, ensure};
use framelift_offline::{Gpu, Pixels, Texture};
use framelift_scenes::Renderer;

use crate::frame::{Frame, FrameReader};
use crate::overlap::overlap;
use crate::sequence::{Manifest, Plane, Sequence};
use crate::staged::Staging;

/// More than any GPU's cache holds, and as many as the peers were timed on.
pub const FRAME_COUNT: usize = 16;

/// A few frames on the GPU, played to and fro.
pub struct Content {
    /// Their sizes and depth.
    pub manifest: Manifest,
    /// The frames.
    pub frames: Vec<Frame<Texture>>,
}

/// One moment of the playback.
pub struct Step<'a> {
    /// The frame before.
    pub previous: &'a Frame<Texture>,
    /// The frame.
    pub frame: &'a Frame<Texture>,
    /// Turns the frame's motion towards `previous`: on the way back, it is reversed.
    pub motion_scale: [f32; 2],
}

impl Content {
    /// Renders the built-in scene, with this plane as its colour.
    pub fn render(renderer: &mut Renderer, staging: &Staging, color: Plane) -> Result<Self> {
        let frames = (0..FRAME_COUNT).map(|index| match color {
            Plane::LinearColor => staging.to_upscale(renderer, index),
            _ => staging.to_interpolate(renderer, index, 1),
        });
        Self::new(staging.manifest(FRAME_COUNT), frames.collect::<Result<_>>()?)
    }

    /// Loads the first frames of a sequence, with this plane as their colour.
    pub fn load(gpu: &Gpu, sequence: &Sequence, color: Plane) -> Result<Self> {
        let planes = [Plane::Depth, Plane::Motion, Plane::Reactive, Plane::Scene, Plane::Ui];
        let reader = FrameReader::new(sequence, color, &planes)?;
        let (count, mut frames) = (sequence.frame_count().min(FRAME_COUNT), Vec::new());
        let upload = |_, frame: Frame<Pixels>| frame.upload(gpu).map(|frame| frames.push(frame));
        overlap("loading", count, |index| reader.read(index), upload, |_, ()| Ok(()))?;
        Self::new(sequence.manifest.clone(), frames)
    }

    /// Takes frames that are on the GPU already.
    pub fn new(manifest: Manifest, mut frames: Vec<Frame<Texture>>) -> Result<Self> {
        ensure!(frames.len() > 1, "the sequence has one frame, but timing needs moving content; give two or more");
        // A reset is cheaper than an ordinary frame.
        frames.iter_mut().for_each(|frame| frame.entry.reset = false);
        Ok(Self { manifest, frames })
    }

    /// Whether the frames have depth and motion.
    pub fn has_guides(&self) -> bool {
        self.frames[0].depth.is_some() && self.frames[0].motion.is_some()
    }

    /// The frame to play as number `step`.
    pub fn step(&self, step: usize) -> Step<'_> {
        let (previous, index, motion_scale) = to_and_fro(step, self.frames.len());
        Step { previous: &self.frames[previous], frame: &self.frames[index], motion_scale }
    }
}

/// The parts of a [`Step`] among `count` frames, with the frames as indices.
pub fn to_and_fro(step: usize, count: usize) -> (usize, usize, [f32; 2]) {
    let last = count - 1;
    let [previous, index] = [step, step + 1].map(|step| last - last.abs_diff(step % (2 * last)));
    (previous, index, [if index > previous { 1.0 } else { -1.0 }; 2])
}
