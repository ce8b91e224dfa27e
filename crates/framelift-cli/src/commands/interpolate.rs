//! `framelift interpolate`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use framelift_core::Format;
use framelift_core::generate::{GenerateFrame, GenerateModel, GenerateOptions, Generator, Geometry, RealFrame};
use framelift_core::hud::{HudMode, UiPlane};
use framelift_core::neural::{Weights, describe_checksum};
use framelift_offline::{Gpu, Pixels, Runner, Texture};

use super::options::{GpuArgs, name_of, one_of};
use super::say;
use crate::clip::time::{Exact, Retiming, parse_rate, to_f64};
use crate::clip::{Blender, Clip, ClipArgs};
use crate::files::{png, read_weights};
use crate::frame::{Frame, FrameReader};
use crate::overlap::overlap;
use crate::provenance::Provenance;
use crate::sequence::{Manifest, Plane, Sequence, between_name};

/// The format of real and generated frames.
pub const FORMAT: Format = Format::Rgba8Unorm;

/// What the generator is given beside colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Inputs {
    /// Depth and motion too, where there are any
    #[default]
    Auto,
    /// Colour alone
    Color,
}

/// How the HUD is kept sharp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Hud {
    /// Treat it as part of the scene
    None,
    /// Lay ui/ over the interpolated scene/
    Plane,
    /// Find it by comparing color/ with scene/
    Hudless,
    /// Find it in color/ alone
    Auto,
}

#[derive(clap::Args)]
#[expect(missing_docs, reason = "clap would show it in place of the command's own help")]
pub struct Args {
    /// A video, a folder of numbered pictures, a sequence with PNG colour, or a folder of sequences
    input: PathBuf,
    /// The video, or the folder for the results
    #[arg(short, long)]
    out: PathBuf,
    /// The model
    #[arg(long, default_value_t, value_parser = one_of::<GenerateModel>())]
    model: GenerateModel,
    /// Retrained weights for the neural model, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Multiply the frame rate by 2, 3 or 4
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(2..=4))]
    factor: u32,
    /// In place of a factor, the frame rate to reach, such as 60 or 60000/1001
    #[arg(long, value_name = "RATE", conflicts_with = "factor", value_parser = parse_rate)]
    fps: Option<Exact>,
    /// What to use beside colour
    #[arg(long, value_enum, default_value_t)]
    inputs: Inputs,
    /// How to keep the HUD sharp [default: the best that the input allows]
    #[arg(long, value_enum)]
    hud: Option<Hud>,
    #[command(flatten)]
    clip: ClipArgs,
    #[command(flatten)]
    gpu: GpuArgs,
}

impl From<Hud> for HudMode {
    fn from(hud: Hud) -> Self {
        match hud {
            Hud::None => Self::None,
            Hud::Plane => Self::Plane,
            Hud::Hudless => Self::Hudless,
            Hud::Auto => Self::Auto,
        }
    }
}

impl Inputs {
    /// The planes to read beside colour, where a sequence has them.
    pub fn planes(self) -> &'static [Plane] {
        if self == Self::Color { &[] } else { &[Plane::Depth, Plane::Motion] }
    }
}

impl Hud {
    /// The best mode for frames that have these planes.
    pub fn best(has_scene: bool, has_ui: bool) -> Self {
        match (has_scene, has_ui) {
            (true, true) => Self::Plane,
            (true, false) => Self::Hudless,
            (false, _) => Self::Auto,
        }
    }

    fn planes(self) -> &'static [Plane] {
        match self {
            Self::Plane => &[Plane::Scene, Plane::Ui],
            Self::Hudless => &[Plane::Scene],
            Self::None | Self::Auto => &[],
        }
    }
}

/// How frames are handed to the generator.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// The model.
    pub model: GenerateModel,
    /// Whether depth and motion are used.
    pub guided: bool,
    /// The HUD mode.
    pub hud: Hud,
}

impl Setup {
    /// The library's defaults for frames as `manifest` describes them.
    pub fn options(self, manifest: &Manifest) -> GenerateOptions {
        GenerateOptions {
            max_render_size: self.guided.then(|| manifest.render_size.into()),
            depth: manifest.depth_range(),
            model: self.model,
            ..GenerateOptions::new(manifest.display_size.into(), FORMAT)
        }
    }

    /// The frame half way between `pair`, whose later frame has the number `id`.
    pub fn between(self, pair: [&Frame<Texture>; 2], id: u64, output: &Texture) -> GenerateFrame<Texture> {
        let mut frame = GenerateFrame::new(self.real(pair[0], id - 1), self.real(pair[1], id), output.clone());
        frame.reset = pair[1].entry.reset;
        frame.settings.hud = self.hud.into();
        frame
    }

    fn real(self, frame: &Frame<Texture>, id: u64) -> RealFrame<Texture> {
        let only_in = |hud, plane: &Option<Texture>| plane.clone().filter(|_| self.hud == hud);
        let guides = frame.depth.clone().zip(frame.motion.clone()).filter(|_| self.guided);
        let geometry = guides.map(|(depth, motion)| Geometry {
            jitter: frame.entry.jitter,
            camera: frame.camera(),
            ..Geometry::new(depth, motion)
        });
        let color = only_in(Hud::Plane, &frame.scene).unwrap_or_else(|| frame.color.clone());
        RealFrame {
            geometry,
            ui: only_in(Hud::Plane, &frame.ui).map(UiPlane::new),
            hudless: only_in(Hud::Hudless, &frame.scene),
            // A sequence's clock may start at zero, and the library's may not.
            ..RealFrame::new(id, frame.entry.time_ns.saturating_add(1), color)
        }
    }
}

impl Args {
    /// The moments to generate between frame `index` and the next, each as a share of the way.
    fn phases(&self, manifest: &Manifest, index: usize) -> Vec<f64> {
        let Some(rate_hz) = self.fps else {
            return (1..self.factor).map(|step| f64::from(step) / f64::from(self.factor)).collect();
        };
        let ticks = |index: usize| {
            (manifest.frames[index].time_ns as f64 - manifest.frames[0].time_ns as f64) * 1e-9 * to_f64(rate_hz)
        };
        let (from, to) = (ticks(index), ticks(index + 1));
        // Names count in thousandths: nearer than that to a real frame, the real frame is the one to show.
        let step = ((to - from) / 1000.0).ceil().max(1.0) as usize;
        let phases = (from.ceil() as i64..=to as i64).step_by(step).map(|tick| (tick as f64 - from) / (to - from));
        phases.filter(|phase| (0.001..=0.999).contains(phase)).collect()
    }
}

pub(super) fn run(args: &Args) -> Result<()> {
    let weights = args.weights.as_deref().map(read_weights).transpose()?;
    if !Sequence::is_meant(&args.input) {
        return interpolate_clip(weights, args);
    }
    args.clip.ensure_unused()?;
    let sequences = Sequence::find(&args.input, &args.out)?;
    let gpu = args.gpu.open()?;
    sequences.iter().try_for_each(|(sequence, out)| interpolate(&gpu, sequence, out, weights.clone(), args))
}

fn interpolate_clip(weights: Option<Weights>, args: &Args) -> Result<()> {
    let hud = args.hud.unwrap_or(Hud::Auto);
    ensure!(hud.planes().is_empty(), "`--hud {}` needs a sequence; `--hud auto` needs only colour", name_of(&hud));
    let clip = Clip::open(&args.input, &args.out, &args.clip)?;
    ensure!(!clip.is_still(), "{} is one picture; interpolating takes two or more", args.input.display());
    let retiming = args.fps.map_or(Retiming::Factor(args.factor), Retiming::Rate);
    let (rate_hz, size) = (to_f64(retiming.apply(clip.timing).rate), clip.layout.size);
    let mut blender = Blender::new(&args.gpu.open()?, &clip, retiming, (args.model, weights), hud.into())?;
    let (tally, out) = (clip.convert(&mut blender)?, args.out.display());
    say(format_args!("{out}: {size} at {rate_hz:.3} a second, cuts found: {}; {tally}", blender.cuts))
}

fn interpolate(gpu: &Gpu, sequence: &Sequence, out: &Path, weights: Option<Weights>, args: &Args) -> Result<()> {
    let (manifest, count) = (&sequence.manifest, sequence.frame_count());
    ensure!(count > 1, "{} has one frame; interpolating takes two or more", sequence.folder.display());
    let hud = match args.hud {
        Some(hud) => hud,
        None => Hud::best(sequence.has(Plane::Scene)?, sequence.has(Plane::Ui)?),
    };
    let found = hud.planes().iter().try_for_each(|&plane| sequence.require(plane));
    found.with_context(|| format!("`--hud {}` lacks its files; `--hud auto` needs none", name_of(&hud)))?;
    let reader = FrameReader::new(sequence, Plane::DisplayColor, &[args.inputs.planes(), hud.planes()].concat())?;
    let setup = Setup { model: args.model, guided: reader.has_guides(), hud };
    let mut generator = Runner::<Generator>::new(gpu, &GenerateOptions { weights, ..setup.options(manifest) })?;
    let model = generator.effect().options().model;
    let output = gpu.texture(FORMAT, manifest.display_size.into())?;
    sequence.create_results_folder(out)?;

    let inputs = if setup.guided { "colour, depth and motion" } else { "colour alone" };
    let note = Provenance {
        model: format!("{model}, from {inputs}, hud {}", name_of(&hud)),
        model_checksum: describe_checksum(generator.effect().checksum()),
        formats: format!("{FORMAT:?} colour"),
        ..Provenance::on(gpu.info())
    }
    .note();
    let (mut latest, mut written) = (None, 0);
    let process = |index: usize, frame: Frame<Pixels>| {
        let current = frame.upload(gpu)?;
        let Some(previous) = latest.replace(current.clone()) else { return Ok(Vec::new()) };
        let mut frame = setup.between([&previous, &current], index as u64, &output);
        let span_ns = frame.current.time_ns.saturating_sub(frame.previous.time_ns);
        let generate = |phase: f64| {
            frame.time_ns = frame.previous.time_ns + (span_ns as f64 * phase) as u64;
            generator.run(&frame).with_context(|| sequence.describe_frame(index))?;
            written += 1;
            Ok((between_name(index - 1, phase), gpu.download(&output)?))
        };
        args.phases(manifest, index - 1).into_iter().map(generate).collect()
    };
    let write = |_, results: Vec<(String, Pixels)>| {
        results.iter().try_for_each(|(name, result)| {
            png::write_result(&out.join(name), result.size.to_u32(), result.bytes.as_chunks().0, &note)
        })
    };
    overlap(&sequence.name(), count, |index| reader.read(index), process, write)?;
    say(format_args!("{}: {written} frames from {inputs}, model {model}, HUD mode {}", out.display(), name_of(&hud)))
}
