//! `framelift upscale`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use framelift_core::neural::{Weights, describe_checksum};
use framelift_core::upscale::{Exposure, UpscaleDebugView, UpscaleFrame, UpscaleModel, UpscaleOptions, Upscaler};
use framelift_core::{Format, Size};
use framelift_offline::{Gpu, Pixels, Runner, Texture};

use super::options::{GpuArgs, number_within, one_of, parse_size};
use super::say;
use crate::clip::{Clip, ClipArgs, Enlarger};
use crate::files::{exr, read_weights};
use crate::frame::{Frame, FrameReader};
use crate::overlap::overlap;
use crate::provenance::Provenance;
use crate::sequence::{Manifest, Plane, Sequence, frame_name};

/// The formats in which the program gives the upscaler its frames, for reports.
pub const FORMATS: &str = "Rgba16Float colour, R32Float depth, Rg16Float motion";

#[derive(Clone, Copy, Debug, ValueEnum)]
enum DebugView {
    Motion,
    Disocclusion,
    HistoryWeight,
}

#[derive(clap::Args)]
#[expect(missing_docs, reason = "clap would show it in place of the command's own help")]
pub struct Args {
    /// A video, a picture, a folder of numbered pictures, a sequence with EXR colour, or a folder of sequences
    input: PathBuf,
    /// The video, the picture, or the folder for the results
    #[arg(short, long)]
    out: PathBuf,
    /// The model
    #[arg(long, default_value_t, value_parser = one_of::<UpscaleModel>())]
    model: UpscaleModel,
    /// Retrained weights, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Contrast-adaptive sharpening, 0 to 1
    #[arg(long, default_value_t = 0.0, value_parser = number_within(0.0, 1.0))]
    sharpness: f32,
    /// The exposure that the pictures will be shown with [default: measured in each frame]
    #[arg(long, value_parser = number_within(1e-12, 1e12))]
    exposure: Option<f32>,
    /// Ignore the sequence's reactive masks
    #[arg(long)]
    no_reactive: bool,
    /// Write this in place of the picture
    #[arg(long, value_enum)]
    debug_view: Option<DebugView>,
    /// For a video or pictures: how many times as large to make each side [default: 2]
    #[arg(long, value_parser = number_within(1.0, 16.0))]
    scale: Option<f32>,
    /// In place of a scale, the size to fit within, such as 4k or 1920x1080
    #[arg(long, conflicts_with = "scale", value_parser = parse_size)]
    size: Option<Size>,
    #[command(flatten)]
    clip: ClipArgs,
    #[command(flatten)]
    gpu: GpuArgs,
}

/// The library's defaults for frames as `manifest` describes them.
pub fn upscale_options(manifest: &Manifest) -> UpscaleOptions {
    UpscaleOptions { depth: manifest.depth_range(), ..UpscaleOptions::new(manifest.display_size.into()) }
}

/// A frame as the upscaler takes it, with the library's defaults.
pub fn upscale_frame(frame: &Frame<Texture>, output: &Texture) -> UpscaleFrame<Texture> {
    UpscaleFrame {
        depth: frame.depth.clone(),
        motion: frame.motion.clone(),
        reactive: frame.reactive.clone(),
        jitter: frame.entry.jitter,
        reset: frame.entry.reset,
        camera: frame.camera(),
        ..UpscaleFrame::color_only(frame.color.clone(), output.clone())
    }
}

pub(super) fn run(args: &Args) -> Result<()> {
    if !Sequence::is_meant(&args.input) {
        return upscale_clip(args);
    }
    args.clip.ensure_unused()?;
    ensure!(
        args.scale.is_none() && args.size.is_none(),
        "a sequence has its own display_size; leave out --scale and --size"
    );
    let sequences = Sequence::find(&args.input, &args.out)?;
    let gpu = args.gpu.open()?;
    let weights = args.weights.as_deref().map(read_weights).transpose()?;
    sequences.iter().try_for_each(|(sequence, out)| upscale(&gpu, sequence, out, weights.as_ref(), args))
}

fn upscale_clip(args: &Args) -> Result<()> {
    ensure!(
        matches!(args.model, UpscaleModel::Auto | UpscaleModel::Spatial)
            && args.weights.is_none()
            && args.debug_view.is_none()
            && args.exposure.is_none(),
        "a video or a picture has no depth, motion or jitter; it takes only `--model spatial`, with no weights, debug view or exposure"
    );
    let clip = Clip::open(&args.input, &args.out, &args.clip)?;
    let source = clip.layout.size;
    let fitted = args.size.map(|Size { width, height }| {
        let (width, height) = if clip.is_sideways() { (height, width) } else { (width, height) };
        f64::min(f64::from(width) / f64::from(source.width), f64::from(height) / f64::from(source.height))
    });
    let scale = fitted.or(args.scale.map(f64::from)).unwrap_or(2.0);
    ensure!(scale >= 1.0, "{} is {source}, which does not fit within --size; give a larger one", args.input.display());
    let size = clip.layout.resized(clip.layout.scaled(scale))?.size;
    let mut enlarger = Enlarger::new(&args.gpu.open()?, &clip, size, args.sharpness)?;
    let tally = clip.convert(&mut enlarger)?;
    say(format_args!("{}: {size}, model spatial; {tally}", args.out.display()))
}

fn upscale(gpu: &Gpu, sequence: &Sequence, out: &Path, weights: Option<&Weights>, args: &Args) -> Result<()> {
    let planes: &[_] = match args.model {
        UpscaleModel::Spatial => &[],
        _ if args.no_reactive => &[Plane::Depth, Plane::Motion],
        _ => &[Plane::Depth, Plane::Motion, Plane::Reactive],
    };
    let reader = FrameReader::new(sequence, Plane::LinearColor, planes)?;
    let model =
        if args.model == UpscaleModel::Auto && !reader.has_guides() { UpscaleModel::Spatial } else { args.model };
    if model != UpscaleModel::Spatial {
        reader.require_guides().context("this model needs depth and motion, unlike `--model spatial`")?;
    }
    let options = UpscaleOptions {
        model,
        weights: weights.cloned(),
        sharpening: args.sharpness > 0.0,
        debug_views: args.debug_view.is_some(),
        ..upscale_options(&sequence.manifest)
    };
    let mut upscaler = Runner::<Upscaler>::new(gpu, &options)?;
    let output = gpu.texture(Format::Rgba16Float, options.display_size)?;
    let (model_checksum, formats) = (describe_checksum(upscaler.effect().checksum()), FORMATS.into());
    let note = Provenance {
        model: upscaler.effect().choice().model.to_string(),
        model_checksum,
        formats,
        ..Provenance::on(gpu.info())
    }
    .note();
    let debug_view = args.debug_view.map(|view| match view {
        DebugView::Motion => UpscaleDebugView::Motion,
        DebugView::Disocclusion => UpscaleDebugView::Disocclusion,
        DebugView::HistoryWeight => UpscaleDebugView::HistoryWeight,
    });
    sequence.create_results_folder(out)?;

    let process = |index, frame: Frame<Pixels>| {
        let frame = upscale_frame(&frame.upload(gpu)?, &output);
        let exposure = args.exposure.map_or(Exposure::Auto, Exposure::Value);
        let frame = UpscaleFrame { sharpness: args.sharpness, exposure, debug_view, ..frame };
        upscaler.run(&frame).with_context(|| sequence.describe_frame(index))?;
        Ok(gpu.download(&output)?)
    };
    let write = |index, result: Pixels| {
        let light = bytemuck::pod_collect_to_vec(&result.bytes);
        exr::write_result(&out.join(frame_name(index, "exr")), result.size.to_u32(), &light, &note)
    };
    let count = sequence.frame_count();
    overlap(&sequence.name(), count, |index| reader.read(index), process, write)?;
    say(format_args!(
        "{}: {count} frames of {}, model {}",
        out.display(),
        options.display_size,
        upscaler.effect().choice()
    ))
}
