//! Runs the `wgpu-ffx` port of FSR 3 beside framelift on the same frames, and prints both times, both scores and the
//! ratio. The port is full-precision only, so it is slower than AMD's own build.

mod clip;
mod fsr;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use framelift_cli::commands::bench::measure::{Stopwatch, median};
use framelift_cli::commands::bench::{Content, FRAME_COUNT, to_and_fro};
use framelift_cli::commands::options::{GpuArgs, parse_size};
use framelift_cli::commands::say;
use framelift_cli::commands::upscale::{FORMATS, upscale_frame, upscale_options};
use framelift_cli::provenance::Provenance;
use framelift_cli::sequence::Sequence;
use framelift_cli::staged::Staging;
use framelift_core::upscale::{UpscaleFrame, UpscaleModel, UpscaleOptions, Upscaler, render_size};
use framelift_core::{Format, Size};
use framelift_offline::{Gpu, Runner};
use framelift_scenes::score::{self, Pixel, SETTLING_FRAMES, Scorer, Scores};
use framelift_scenes::{Scene, shown};

use crate::clip::Clip;
use crate::fsr::Fsr;

const TIMED_FRAMES: usize = 300;
const _: () = assert!(TIMED_FRAMES <= fsr::TIMED_FRAMES);

/// Times and scores the wgpu-ffx port of FSR 3 beside framelift.
#[derive(Parser)]
struct Args {
    /// A sequence to upscale that has `reference/`, or a folder of them [default: the built-in scene at 2x]
    sequence: Option<PathBuf>,
    /// The display size of the built-in scene
    #[arg(long, default_value = "1080p", value_parser = parse_size, conflicts_with = "sequence")]
    size: Size,
    #[command(flatten)]
    gpu: GpuArgs,
}

struct Outcome {
    gpu_ms: f64,
    memory_mib: f64,
    scores: Scores,
}

/// Scores what `upscale` makes of each frame, but for those that follow a reset.
fn score(clip: &Clip, mut upscale: impl FnMut(usize) -> Result<Vec<Pixel>>) -> Result<Scores> {
    let (mut scorer, mut age) = (Scorer::default(), 0);
    for (index, (frame, truth)) in clip.frames.iter().enumerate() {
        age = if frame.entry.reset { 0 } else { age + 1 };
        match upscale(index)? {
            result if age < SETTLING_FRAMES => scorer.pass_over(&result, truth),
            result => scorer.add(&result, truth, clip.manifest.display_size[0]),
        }
    }
    scorer.scores().with_context(|| format!("no frame comes {SETTLING_FRAMES} after a reset; give a longer sequence"))
}

fn run_framelift(gpu: &Gpu, clip: &Clip) -> Result<Outcome> {
    let mut frames = clip.frames.iter().map(|(frame, _)| frame.upload(gpu)).collect::<Result<Vec<_>>>()?;
    let options = UpscaleOptions { model: UpscaleModel::Temporal, ..upscale_options(&clip.manifest) };
    let output = gpu.texture(Format::Rgba16Float, options.display_size)?;
    let mut upscaler = Runner::<Upscaler>::new(gpu, &options)?;
    let scores = score(clip, |index| {
        upscaler.run(&upscale_frame(&frames[index], &output))?;
        Ok(shown(gpu, &output)?)
    })?;

    frames.truncate(FRAME_COUNT);
    let content = Content::new(clip.manifest.clone(), frames)?;
    let cost = Stopwatch::new(TIMED_FRAMES).measure::<Upscaler>(gpu, &options, |upscaler, step| {
        let step = content.step(step);
        upscaler.run(&UpscaleFrame { motion_scale: step.motion_scale, ..upscale_frame(step.frame, &output) })?;
        Ok(())
    })?;
    Ok(Outcome { gpu_ms: cost.gpu_ms, memory_mib: cost.memory_mib, scores })
}

fn run_fsr(device_name: &str, clip: &Clip) -> Result<Outcome> {
    let mut fsr = Fsr::new(device_name, &clip.manifest)?;
    let frames = clip.frames.iter().map(|(frame, _)| fsr.upload(frame)).collect::<Result<Vec<_>>>()?;
    let scores = score(clip, |index| {
        fsr.run(index, &frames[index], false, clip.frames[index].0.entry.reset)?;
        Ok(score::display(&bytemuck::pod_collect_to_vec(&fsr.download()?)))
    })?;

    let counted = Stopwatch::new(TIMED_FRAMES).play(|step| {
        let (_, index, motion_scale) = to_and_fro(step, frames.len().min(FRAME_COUNT));
        fsr.run(step, &frames[index], motion_scale[0] < 0.0, step == 0)
    })?;
    Ok(Outcome { gpu_ms: median(fsr.times_ms(counted)?.into_iter()), memory_mib: fsr.memory_mib(), scores })
}

fn compare(gpu: &Gpu, clip: &Clip) -> Result<()> {
    let (ours, theirs) = (run_framelift(gpu, clip)?, run_fsr(&gpu.info().name, clip)?);
    let [render, display] = [clip.manifest.render_size, clip.manifest.display_size].map(Size::from);
    say(format_args!(
        "\n{:<38}   GPU ms     MiB    PSNR    SSIM  temporal PSNR",
        format!("{}, {render} to {display}", clip.name)
    ))?;
    for (name, outcome) in [("FSR 3 (wgpu-ffx, full precision)", &theirs), ("framelift temporal", &ours)] {
        let Outcome { gpu_ms, memory_mib, scores: Scores { psnr, ssim, temporal_psnr, .. } } = outcome;
        let temporal_psnr = temporal_psnr.unwrap_or(f64::NAN);
        say(format_args!(
            "  {name:<36} {gpu_ms:>8.3} {memory_mib:>7.1} {psnr:>7.2} {ssim:>7.4} {temporal_psnr:>14.2}"
        ))?;
    }
    let (ratio, gain_db) = (ours.gpu_ms / theirs.gpu_ms, ours.scores.psnr - theirs.scores.psnr);
    say(format_args!("  framelift takes {ratio:.2} of the port's time, and scores {gain_db:+.2} dB"))
}

fn main() -> Result<()> {
    let args = Args::parse();
    let gpu = args.gpu.open()?;
    let content = args.sequence.as_ref().map_or("the built-in scene".into(), |path| path.display().to_string());
    let (model, sizes, formats) = ("as in each row".into(), "as in each table".into(), FORMATS.into());
    say(Provenance { model, sizes, formats, content, ..Provenance::on(gpu.info()) })?;
    say(
        "The port runs at exposure 1 with no sharpening. Its time includes its clears, and it skips AMD's motion dilation.",
    )?;
    let Some(path) = &args.sequence else {
        let (display_size, render_size) = (args.size, render_size(args.size, 2.0));
        let staging = Staging { scene: Scene::default(), render_size, display_size, rate_hz: 60.0 };
        return compare(&gpu, &Clip::render(&gpu, &staging)?);
    };
    Sequence::find(path, Path::new(""))?.iter().try_for_each(|(sequence, _)| compare(&gpu, &Clip::load(sequence)?))
}
