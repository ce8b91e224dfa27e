//! `framelift check`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use framelift_core::upscale::{CheckFrame, Finding, InputChecker};
use framelift_core::{Format, Size};
use framelift_offline::{Gpu, Pixels, Runner};
use image::RgbaImage;
use image::imageops::{FilterType, resize};

use super::options::GpuArgs;
use super::say;
use super::upscale::{upscale_frame, upscale_options};
use crate::frame::{Frame, FrameReader};
use crate::overlap::overlap;
use crate::sequence::{Plane, Sequence};

#[derive(clap::Args)]
pub struct Args {
    /// A sequence with depth and motion, or a folder of them
    sequence: PathBuf,
    #[command(flatten)]
    gpu: GpuArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let sequences = Sequence::find(&args.sequence, Path::new(""))?;
    let gpu = args.gpu.open()?;
    let mut faulty = 0;
    for (sequence, _) in &sequences {
        let (name, findings) = (sequence.folder.display(), check(&gpu, sequence)?);
        if findings.is_empty() {
            say(format_args!("{name}: no mistake found in motion, jitter, depth or the camera"))?;
        }
        findings.iter().try_for_each(|finding| say(format_args!("{name}: {finding}")))?;
        faulty += usize::from(!findings.is_empty());
    }
    ensure!(faulty == 0, "mend that and check again, since one mistake can hide another");
    Ok(())
}

/// The checker compares pictures at render size, so a finished frame is shrunk to it.
fn shrink(frame: &mut Frame<Pixels>, size: Size) {
    let Pixels { size: whole, bytes, .. } = &mut frame.color;
    let picture =
        RgbaImage::from_raw(whole.width, whole.height, std::mem::take(bytes)).expect("finished frames are RGBA8");
    let bytes = resize(&picture, size.width, size.height, FilterType::Triangle).into_raw();
    frame.color = Pixels { format: Format::Rgba8Srgb, size, bytes };
    frame.entry.jitter = [0.0; 2];
}

fn check(gpu: &Gpu, sequence: &Sequence) -> Result<Vec<Finding>> {
    let color = if sequence.has(Plane::DisplayColor)? { Plane::DisplayColor } else { Plane::LinearColor };
    let reader = FrameReader::new(sequence, color, &[Plane::Depth, Plane::Motion])?;
    reader.require_guides().context("there is nothing to check without depth and motion")?;
    let mut checker = Runner::<InputChecker>::new(gpu, &upscale_options(&sequence.manifest))?;
    let read = |index| {
        let mut frame = reader.read(index)?;
        if color == Plane::DisplayColor {
            shrink(&mut frame, sequence.manifest.render_size.into());
        }
        Ok(frame)
    };
    let process = |index, frame: Frame<Pixels>| {
        let frame = frame.upload(gpu)?;
        // The checker never touches the output, so any image will do for it.
        let checked = CheckFrame { frame: upscale_frame(&frame, &frame.color), fov_y_rad: frame.entry.fov_y };
        checker.run(&checked).with_context(|| sequence.describe_frame(index))
    };
    overlap(&sequence.name(), sequence.frame_count(), read, process, |_, ()| Ok(()))?;
    checker.finish()?;
    let too_short =
        || format!("{} is too short to judge; give four frames in a row with no reset", sequence.folder.display());
    checker.effect().findings(checker.report()).with_context(too_short)
}
