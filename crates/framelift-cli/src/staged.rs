//! The built-in scene, in the shape of a sequence.

use std::path::Path;

use anyhow::Result;
use framelift_core::Size;
use framelift_core::upscale::jitter;
use framelift_offline::{Gpu, Pixels, Texture};
use framelift_scenes::{FOV_Y_RAD, NEAR, Renderer, Scene, Shot, TRUTH_SAMPLES_PER_SIDE, shown};

use crate::files::png;
use crate::frame::Frame;
use crate::overlap::overlap;
use crate::sequence::{DepthEntry, FrameEntry, Manifest, Plane, Sequence, VERSION, between_name};

/// Where the clock starts: the library takes a time of zero for a missing one.
const START_NS: u64 = 1_000_000_000;

/// The scene as a game would render it, at a fixed rate.
#[derive(Clone, Copy, Debug)]
pub struct Staging {
    /// What is shown.
    pub scene: Scene,
    /// The size of depth, motion and the colour to upscale.
    pub render_size: Size,
    /// The size of finished frames.
    pub display_size: Size,
    /// Frames a second.
    pub rate_hz: f32,
}

impl Staging {
    /// The `sequence.json` of the first `count` frames, as [`Self::to_upscale`] renders them.
    pub fn manifest(&self, count: usize) -> Manifest {
        Manifest {
            version: VERSION,
            render_size: self.render_size.to_u32(),
            display_size: self.display_size.to_u32(),
            depth: Some(DepthEntry { inverted: true, infinite: true, near: NEAR, far: None }),
            frames: (0..count).map(|index| self.entry(index)).collect(),
            ..Manifest::default()
        }
    }

    /// The display-size shot at a moment, counted in frames.
    pub fn shot(&self, frames: f32) -> Shot {
        let shot = Shot::new(self.scene, frames / self.rate_hz, self.display_size);
        Shot { previous_time_s: (frames - 1.0) / self.rate_hz, ..shot }
    }

    fn entry(&self, index: usize) -> FrameEntry {
        let camera = self.scene.camera(self.shot(index as f32).time_s, self.display_size);
        FrameEntry {
            time_ns: START_NS + (index as f64 * 1e9 / f64::from(self.rate_hz)) as u64,
            jitter: jitter(index as u64, self.render_size, self.display_size),
            reset: index == 0,
            fov_y: Some(FOV_Y_RAD),
            view: Some(camera.view),
            projection: Some(camera.projection),
            ..FrameEntry::default()
        }
    }

    /// A small, jittered frame of linear light.
    pub fn to_upscale(&self, renderer: &mut Renderer, index: usize) -> Result<Frame<Texture>> {
        self.small_frame(renderer, index, self.entry(index))
    }

    /// A finished frame with its HUD, of `samples_per_side` squared samples a pixel, with small depth and motion.
    pub fn to_interpolate(
        &self,
        renderer: &mut Renderer,
        index: usize,
        samples_per_side: u32,
    ) -> Result<Frame<Texture>> {
        let small = self.small_frame(renderer, index, FrameEntry { jitter: [0.0; 2], ..self.entry(index) })?;
        let shot = Shot { samples_per_side, ..self.shot(index as f32) };
        let light = renderer.render(&shot)?.color;
        Ok(Frame::finished(small, renderer.finish(&light, shot.time_s)?))
    }

    /// Saves the first `count` frames as a sequence with its truth. The plane `color` decides which job it is for.
    pub fn save(&self, gpu: &Gpu, folder: &Path, color: Plane, count: usize) -> Result<Sequence> {
        let (to_upscale, mut manifest, mut renderer) =
            (color == Plane::LinearColor, self.manifest(count), Renderer::new(gpu)?);
        let mut planes = vec![color, Plane::Depth, Plane::Motion, Plane::Reactive, Plane::Reference];
        if !to_upscale {
            manifest.frames.iter_mut().for_each(|frame| frame.jitter = [0.0; 2]);
            planes.extend([Plane::Scene, Plane::Ui]);
        }
        let sequence = Sequence::create(folder, manifest, &planes)?;
        let render = |index: usize, ()| {
            let (frame, moment) = match to_upscale {
                true => (self.to_upscale(&mut renderer, index)?, index as f32),
                false => (self.to_interpolate(&mut renderer, index, TRUTH_SAMPLES_PER_SIDE)?, index as f32 - 0.5),
            };
            let mut truth = renderer.render(&self.shot(moment).truth())?.color;
            if !to_upscale {
                truth = renderer.finish(&truth, self.shot(index as f32).time_s)?.composed;
            }
            Ok((frame.try_map(|texture| gpu.download(texture))?, shown(gpu, &truth)?))
        };
        let write = |index: usize, (frame, truth): (Frame<Pixels>, Vec<_>)| {
            frame.write(&sequence, color, index)?;
            let mut path = sequence.path(Plane::Reference, index);
            match index.checked_sub(1) {
                _ if to_upscale => {}
                Some(earlier) => path.set_file_name(between_name(earlier, 0.5)),
                None => return Ok(()),
            }
            png::write_rgba(&path, self.display_size.to_u32(), &truth)
        };
        overlap(&sequence.name(), count, |_| Ok(()), render, write)?;
        Ok(sequence)
    }

    fn small_frame(&self, renderer: &mut Renderer, index: usize, entry: FrameEntry) -> Result<Frame<Texture>> {
        let planes = renderer.render(&self.shot(index as f32).jittered(self.render_size, entry.jitter))?;
        let (depth, motion, reactive) = (Some(planes.depth), Some(planes.motion), Some(planes.reactive));
        Ok(Frame { entry, color: planes.color, depth, motion, reactive, scene: None, ui: None })
    }
}
