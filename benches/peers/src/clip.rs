//! The frames that both upscalers get, held in the host's memory.

use anyhow::Result;
use framelift_cli::files::png;
use framelift_cli::frame::{Frame, FrameReader};
use framelift_cli::overlap::overlap;
use framelift_cli::sequence::{Manifest, Plane, Sequence};
use framelift_cli::staged::Staging;
use framelift_offline::{Gpu, Pixels};
use framelift_scenes::Renderer;
use framelift_scenes::score::Pixel;

/// One jitter cycle at 2x.
const SCENE_FRAMES: usize = 32;

pub struct Clip {
    pub name: String,
    pub manifest: Manifest,
    /// Each with its truth.
    pub frames: Vec<(Frame<Pixels>, Vec<Pixel>)>,
}

impl Clip {
    pub fn load(sequence: &Sequence) -> Result<Self> {
        let reader = FrameReader::new(sequence, Plane::LinearColor, &[Plane::Depth, Plane::Motion, Plane::Reactive])?;
        sequence.require(Plane::Reference)?;
        let (name, manifest, mut frames) = (sequence.name(), sequence.manifest.clone(), Vec::new());
        let truth = |index| png::read_rgba(&sequence.path(Plane::Reference, index), manifest.display_size);
        let read = |index| Ok((reader.read(index)?, truth(index)?));
        let keep = |_, frame| {
            frames.push(frame);
            Ok(())
        };
        overlap(&name, sequence.frame_count(), read, keep, |_, ()| Ok(()))?;
        Ok(Self { name, manifest, frames })
    }

    pub fn render(gpu: &Gpu, staging: &Staging) -> Result<Self> {
        let mut renderer = Renderer::new(gpu)?;
        let frames = (0..SCENE_FRAMES).map(|index| {
            let frame = staging.to_upscale(&mut renderer, index)?.try_map(|texture| gpu.download(texture))?;
            Ok((frame, renderer.picture(&staging.shot(index as f32).truth())?))
        });
        Ok(Self {
            name: "harbour".into(),
            manifest: staging.manifest(SCENE_FRAMES),
            frames: frames.collect::<Result<_>>()?,
        })
    }
}
