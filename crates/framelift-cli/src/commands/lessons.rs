//! `framelift lessons`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use framelift_core::generate::{GenerateDebugView, GenerateModel, GenerateOptions, Generator, LESSON_PLANES};
use framelift_core::{Format, Rect, Size};
use framelift_offline::{Gpu, Pixels, Runner};

use super::interpolate::{Hud, Inputs, Setup};
use super::options::GpuArgs;
use super::say;
use crate::files::write_atomically;
use crate::frame::{Frame, FrameReader};
use crate::overlap::overlap;
use crate::sequence::{Plane, Sequence, between_name};

#[derive(clap::Args)]
pub struct Args {
    /// A sequence with PNG colour and with the truth in reference/, or a folder of them
    input: PathBuf,
    /// The folder for the lessons
    #[arg(short, long)]
    out: PathBuf,
    /// What to use beside colour
    #[arg(long, value_enum, default_value_t)]
    inputs: Inputs,
    #[command(flatten)]
    gpu: GpuArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let sequences = Sequence::find(&args.input, &args.out)?;
    let gpu = args.gpu.open()?;
    sequences.iter().try_for_each(|(sequence, out)| teach(&gpu, sequence, out, args.inputs))
}

fn teach(gpu: &Gpu, sequence: &Sequence, out: &Path, inputs: Inputs) -> Result<()> {
    let folder = sequence.folder.join("reference");
    let truths = fs::read_dir(&folder).with_context(|| format!("cannot read {}, for the truth", folder.display()))?;
    let truths = BTreeSet::from_iter(truths.flatten().filter_map(|entry| entry.file_name().into_string().ok()));
    let reader = FrameReader::new(sequence, Plane::DisplayColor, inputs.planes())?;
    let setup = Setup { model: GenerateModel::Neural, guided: reader.has_guides(), hud: Hud::Auto };
    let options = GenerateOptions { output_format: Format::Rgba16Float, ..setup.options(&sequence.manifest) };
    let (mut generator, Size { width, height }) = (Runner::<Generator>::new(gpu, &options)?, options.max_display_size);
    let stack = gpu.texture(options.output_format, Size::new(width, height * LESSON_PLANES))?;
    let plane_of = |plane| stack.rect(Rect { x: 0, y: plane * height, size: options.max_display_size });
    sequence.create_results_folder(out)?;

    let (mut latest, mut written) = (None, 0);
    let process = |index: usize, frame: Frame<Pixels>| {
        let current = frame.upload(gpu)?;
        let Some(previous) = latest.replace(current.clone()) else { return Ok(Vec::new()) };
        let mut frame = setup.between([&previous, &current], index as u64, &plane_of(0));
        // Pairs with no truth still make the history.
        frame.settings.debug_view = Some(GenerateDebugView::Flow);
        generator.run(&frame).with_context(|| sequence.describe_frame(index))?;
        let names = (1..1000).map(|step| (step, between_name(index - 1, f64::from(step) / 1000.0)));
        let mut lessons = Vec::new();
        for (step, name) in names.filter(|(_, name)| truths.contains(name) && !current.entry.reset) {
            frame = frame.at_step(step, 1000);
            for plane in 0..LESSON_PLANES {
                (frame.output, frame.settings.debug_view) = (plane_of(plane), Some(GenerateDebugView::Lesson(plane)));
                generator.run(&frame)?;
            }
            lessons.push((out.join(name).with_extension("lesson"), gpu.download(&stack)?));
        }
        written += lessons.len();
        Ok(lessons)
    };
    let write = |_, lessons: Vec<(PathBuf, Pixels)>| {
        lessons.iter().try_for_each(|(path, planes)| write_atomically(path, &planes.bytes))
    };
    overlap(&sequence.name(), sequence.frame_count(), |index| reader.read(index), process, write)?;
    say(format_args!("{}: {written} lessons", out.display()))
}
