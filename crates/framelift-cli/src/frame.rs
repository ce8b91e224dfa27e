//! A rendered frame, whether it comes from files or from the built-in scene.

use anyhow::{Result, bail, ensure};
use bytemuck::Pod;
use framelift_core::{Camera, Format, Size};
use framelift_offline::{Gpu, Pixels, Texture};
use framelift_scenes::Finished;
use half::f16;

use crate::files::{exr, png};
use crate::sequence::{FrameEntry, Plane, Sequence};

/// A frame's planes, each an `I`: [`Pixels`] once decoded, a [`Texture`] once uploaded.
#[derive(Clone)]
#[expect(missing_docs, reason = "the planes are those of `Plane`")]
pub struct Frame<I> {
    /// Its time and camera.
    pub entry: FrameEntry,
    pub color: I,
    pub depth: Option<I>,
    pub motion: Option<I>,
    pub reactive: Option<I>,
    pub scene: Option<I>,
    pub ui: Option<I>,
}

impl<I> Frame<I> {
    /// `rendered`, with finished colour and a HUD in place of its scene light.
    pub fn finished(rendered: Self, finished: Finished<I>) -> Self {
        Self { color: finished.composed, scene: Some(finished.scene), ui: Some(finished.ui), ..rendered }
    }

    /// The camera's matrices, if the frame has them.
    pub fn camera(&self) -> Option<Camera> {
        Some(Camera { view: self.entry.view?, projection: self.entry.projection? })
    }

    /// The same frame with each plane converted.
    pub fn try_map<J, E>(&self, convert: impl Fn(&I) -> Result<J, E>) -> Result<Frame<J>, E> {
        let optional = |plane: &Option<I>| plane.as_ref().map(&convert).transpose();
        Ok(Frame {
            entry: self.entry.clone(),
            color: convert(&self.color)?,
            depth: optional(&self.depth)?,
            motion: optional(&self.motion)?,
            reactive: optional(&self.reactive)?,
            scene: optional(&self.scene)?,
            ui: optional(&self.ui)?,
        })
    }
}

impl Frame<Pixels> {
    /// Copies the planes to new textures.
    pub fn upload(&self, gpu: &Gpu) -> Result<Frame<Texture>> {
        Ok(self.try_map(|pixels| gpu.texture_from(pixels))?)
    }

    /// Saves the planes as frame `index` of a sequence, with the colour as the plane `color`.
    pub fn write(&self, sequence: &Sequence, color: Plane, index: usize) -> Result<()> {
        let Self { depth, motion, reactive, scene, ui, .. } = self;
        let others = [
            (Plane::Depth, depth),
            (Plane::Motion, motion),
            (Plane::Reactive, reactive),
            (Plane::Scene, scene),
            (Plane::Ui, ui),
        ];
        let present = others.into_iter().filter_map(|(plane, pixels)| Some((plane, pixels.as_ref()?)));
        present.chain([(color, &self.color)]).try_for_each(|(plane, pixels)| {
            let (path, size, values) =
                (&sequence.path(plane, index), pixels.size.to_u32(), pixels.to_rgba().into_iter());
            let byte = |value: f32| (value * 255.0).round() as u8;
            match plane {
                Plane::LinearColor => {
                    exr::write_color(path, size, &Vec::from_iter(values.map(|v| v.map(f16::from_f32))))
                }
                Plane::Depth => exr::write_depth(path, size, &Vec::from_iter(values.map(|v| v[0]))),
                Plane::Motion => exr::write_motion(path, size, &Vec::from_iter(values.map(|v| [v[0], v[1]]))),
                Plane::Reactive => png::write_grey(path, size, &Vec::from_iter(values.map(|v| byte(v[0])))),
                _ => png::write_rgba(path, size, &Vec::from_iter(values.map(|v| v.map(byte)))),
            }
        })
    }
}

/// Reads some of the planes of a sequence's frames, in the formats that engines use.
pub struct FrameReader<'a> {
    sequence: &'a Sequence,
    color: Plane,
    others: Vec<Plane>,
}

impl<'a> FrameReader<'a> {
    /// Makes sure that every frame has `color`, and reads with it those of `wanted` that the sequence has.
    pub fn new(sequence: &'a Sequence, color: Plane, wanted: &[Plane]) -> Result<Self> {
        let (other_color, advice) = match color {
            Plane::LinearColor => (Plane::DisplayColor, "finished PNG frames, but upscaling takes linear EXR frames"),
            _ => (Plane::LinearColor, "linear EXR frames, but interpolating takes finished PNG frames"),
        };
        let (folder, colors) = (sequence.folder.display(), sequence.folder.join("color"));
        ensure!(colors.is_dir(), "{folder} has no color/; if it holds ray-traced light, use `framelift denoise`");
        let wrong_job = !sequence.path(color, 0).exists() && sequence.path(other_color, 0).exists();
        ensure!(!wrong_job, "{} holds {advice}", colors.display());
        sequence.require(color)?;
        let mut others = Vec::new();
        for &plane in wanted {
            others.extend(sequence.has(plane)?.then_some(plane));
        }
        ensure!(
            !others.contains(&Plane::Depth) || sequence.manifest.depth.is_some(),
            "{folder} has depth/, but its sequence.json has no `depth` field to say how that is stored"
        );
        [color].iter().chain(&others).try_for_each(|&plane| sequence.confirm_size(plane))?;
        Ok(Self { sequence, color, others })
    }

    /// Whether frames come with depth and motion.
    pub fn has_guides(&self) -> bool {
        self.has(Plane::Depth) && self.has(Plane::Motion)
    }

    /// Fails, naming the first missing file, unless the sequence has depth and motion.
    pub fn require_guides(&self) -> Result<()> {
        self.sequence.require(Plane::Depth).and_then(|()| self.sequence.require(Plane::Motion))
    }

    fn has(&self, plane: Plane) -> bool {
        self.others.contains(&plane)
    }

    /// Decodes one frame.
    pub fn read(&self, index: usize) -> Result<Frame<Pixels>> {
        let optional = |plane| self.has(plane).then(|| self.read_plane(plane, index)).transpose();
        Ok(Frame {
            entry: self.sequence.manifest.frames[index].clone(),
            color: self.read_plane(self.color, index)?,
            depth: optional(Plane::Depth)?,
            motion: optional(Plane::Motion)?,
            reactive: optional(Plane::Reactive)?,
            scene: optional(Plane::Scene)?,
            ui: optional(Plane::Ui)?,
        })
    }

    fn read_plane(&self, plane: Plane, index: usize) -> Result<Pixels> {
        fn pixels<T: Pod>(format: Format, size: [u32; 2], values: &[T]) -> Pixels {
            Pixels { format, size: Size::from(size), bytes: bytemuck::cast_slice(values).to_vec() }
        }
        let (path, size) = (&self.sequence.path(plane, index), self.sequence.size_of(plane));
        Ok(match plane {
            Plane::LinearColor => pixels(Format::Rgba16Float, size, &exr::read_color(path, size)?),
            Plane::Depth => pixels(Format::R32Float, size, &exr::read_depth(path, size)?),
            Plane::Motion => {
                let motion = exr::read_motion(path, size)?.into_iter().flatten().map(f16::from_f32);
                pixels(Format::Rg16Float, size, &motion.collect::<Vec<_>>())
            }
            Plane::Traced(plane) => bail!("{}/ is read only for denoising", plane.name()),
            Plane::Reactive => pixels(Format::R8Unorm, size, &png::read_grey(path, size)?),
            Plane::DisplayColor | Plane::Scene | Plane::Ui | Plane::Reference => {
                pixels(Format::Rgba8Unorm, size, &png::read_rgba(path, size)?)
            }
        })
    }
}
