//! `framelift denoise`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use framelift_core::denoise::{PerSignal, Signal};
use framelift_core::{Size, Timing};
use framelift_offline::{Gpu, Pixels};

use super::options::GpuArgs;
use super::say;
use crate::files::exr;
use crate::overlap::overlap;
use crate::provenance::Provenance;
use crate::sequence::{Sequence, frame_name};
use crate::traced::{Chain, TracedFrame, TracedReader, write_plane};

#[derive(clap::Args)]
pub struct Args {
    /// A sequence with ray-traced signals, or a folder of them
    sequence: PathBuf,
    /// The folder for the results
    #[arg(short, long)]
    out: PathBuf,
    /// Upscale each denoised picture to the display size
    #[arg(long)]
    upscale: bool,
    /// Also write each denoised signal, to a folder of its name
    #[arg(long)]
    signals: bool,
    #[command(flatten)]
    gpu: GpuArgs,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let sequences = Sequence::find(&args.sequence, &args.out)?;
    let gpu = args.gpu.open()?;
    sequences.iter().try_for_each(|(sequence, out)| denoise(&gpu, sequence, out, args))
}

fn denoise(gpu: &Gpu, sequence: &Sequence, out: &Path, args: &Args) -> Result<()> {
    let (reader, manifest) = (TracedReader::new(sequence)?, &sequence.manifest);
    let mut chain = Chain::new(gpu, manifest, reader.signals(), args.upscale, Timing::Off)?;
    let kept = || reader.signals().each().filter(|_| args.signals);
    sequence.create_results_folder(out)?;
    kept().try_for_each(|signal| sequence.create_results_folder(&out.join(signal.name())))?;

    let note = Provenance { formats: "Rgba16Float light".into(), ..chain.provenance() }.note();
    let process = |index, frame: TracedFrame<Pixels>| {
        let picture = chain.run(&frame.upload(gpu)?).with_context(|| sequence.describe_frame(index))?;
        let wanted = chain.signals.iter().filter(|_| args.signals);
        let signals = wanted.map(|(signal, texture)| Ok((signal, gpu.download(texture)?))).collect::<Result<_>>()?;
        Ok((gpu.download(&picture)?, signals))
    };
    let write = |index, (picture, signals): (Pixels, PerSignal<Pixels>)| {
        let name = frame_name(index, "exr");
        exr::write_result(
            &out.join(&name),
            picture.size.to_u32(),
            &bytemuck::pod_collect_to_vec(&picture.bytes),
            &note,
        )?;
        signals.iter().try_for_each(|(signal, pixels)| {
            write_plane(&out.join(signal.name()).join(&name), pixels, if signal.is_radiance() { 3 } else { 1 })
        })
    };
    let count = sequence.frame_count();
    overlap(&sequence.name(), count, |index| reader.read(index), process, write)?;
    let size = Size::from(if args.upscale { manifest.display_size } else { manifest.render_size });
    let names: Vec<_> = reader.signals().each().map(Signal::name).collect();
    say(format_args!("{}: {count} frames of {size}, from {}", out.display(), names.join(", ")))
}
