//! `framelift bench`.

mod content;
mod copy;
mod denoise;
mod interpolate;
pub mod measure;
mod radiance;
mod report;
mod upscale;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use framelift_core::upscale::render_size;
use framelift_core::{Effect, Size};
use framelift_offline::{Gpu, Runner};
use framelift_scenes::{Renderer, Scene};
use indicatif::ProgressBar;

pub use self::content::{Content, FRAME_COUNT, Step, to_and_fro};
use self::measure::Stopwatch;
use self::report::{Case, Report, Row};
use super::options::{GpuArgs, number_within, parse_size};
use super::say;
use crate::provenance::Provenance;
use crate::sequence::{Plane, Sequence};
use crate::staged::Staging;

const GPU_SIZES: [Size; 3] = [Size::new(1920, 1080), Size::new(2560, 1440), Size::new(3840, 2160)];
/// A software driver would take an hour over the others.
const SOFTWARE_SIZES: [Size; 1] = [Size::new(480, 270)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Kind {
    /// The yardstick: a copy of one RGBA16F image
    Copy,
    /// The upscaler
    Upscale,
    /// The frame generator
    Interpolate,
    /// The denoiser, with every pixel traced
    Denoise,
    /// The radiance cache, with a query for each pixel
    Radiance,
}

#[derive(clap::Args)]
#[expect(missing_docs, reason = "clap would show it in place of the command's own help")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Time on this sequence, at its sizes, in place of the built-in scene; may be repeated
    #[arg(long, conflicts_with_all = ["size", "ratio", "seed"])]
    sequence: Vec<PathBuf>,
    /// Only these effects
    #[arg(long, value_enum, value_delimiter = ',')]
    effect: Vec<Kind>,
    /// Only these models
    #[arg(long, value_delimiter = ',')]
    model: Vec<String>,
    /// Display sizes [default: 1080p,1440p,4k; on a software driver, 480x270]
    #[arg(long, value_delimiter = ',', value_parser = parse_size)]
    size: Vec<Size>,
    /// Display size over render size [default: 2; at the last size also 1.5 to upscale, and 1 to interpolate]
    #[arg(long, value_delimiter = ',', value_parser = number_within(1.0, 3.0))]
    ratio: Vec<f32>,
    /// Builds another harbour, and starts somewhere else in it
    #[arg(long, default_value_t = 0)]
    seed: u32,
    /// How many frames each median is of
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Show each pass in the table; JSON always has them
    #[arg(long)]
    passes: bool,
    #[command(flatten)]
    gpu: GpuArgs,
}

/// A benchmark under way.
struct Bench<'a> {
    args: &'a Args,
    gpu: Gpu,
    stopwatch: Stopwatch,
    rows: Vec<Row>,
    progress: ProgressBar,
}

impl Bench<'_> {
    /// Adds a row, and to a table at once, unless its model was not asked for. `play` is as for [`Stopwatch::measure`].
    fn time<E: Effect>(
        &mut self,
        case: Case,
        options: &E::Options,
        play: impl FnMut(&mut Runner<E>, usize) -> Result<()>,
    ) -> Result<()> {
        if self.args.model.is_empty() || self.args.model.contains(&case.model) {
            self.progress.set_message(format!("{} {} at {}", case.effect, case.model, Size::from(case.display)));
            let cost = self.stopwatch.measure(&self.gpu, options, play)?;
            let row = Row { case, backend: self.args.gpu.backend.to_string(), cost };
            match self.args {
                Args { json: true, .. } => {}
                Args { passes: true, .. } => self.progress.suspend(|| say(format_args!("{row:#}")))?,
                _ => self.progress.suspend(|| say(&row))?,
            }
            self.rows.push(row);
        }
        Ok(())
    }

    fn wants(&self, kind: Kind) -> bool {
        self.args.effect.is_empty() || self.args.effect.contains(&kind)
    }

    fn time_sequence(&mut self, sequence: &Sequence) -> Result<()> {
        if self.wants(Kind::Copy) {
            copy::time(self, sequence.manifest.display_size.into())?;
        }
        if self.wants(Kind::Upscale) && sequence.has(Plane::LinearColor)? {
            upscale::time(self, &Content::load(&self.gpu, sequence, Plane::LinearColor)?)?;
        }
        if self.wants(Kind::Interpolate) && sequence.has(Plane::DisplayColor)? {
            let content = Content::load(&self.gpu, sequence, Plane::DisplayColor)?;
            if let Some(upscaled) = interpolate::as_if_upscaled(&self.gpu, &content)? {
                interpolate::time(self, &upscaled)?;
            }
            interpolate::time(self, &content)?;
        }
        if self.wants(Kind::Denoise) {
            denoise::time_sequence(self, sequence)?;
        }
        Ok(())
    }

    fn time_scene(&mut self) -> Result<()> {
        let args = self.args;
        let sizes = match self.gpu.info().kind {
            _ if !args.size.is_empty() => &args.size[..],
            "cpu" => &SOFTWARE_SIZES,
            _ => &GPU_SIZES,
        };
        let mut renderer = Renderer::new(&self.gpu)?;
        for display_size in sizes.iter().copied() {
            let stagings = |further_ratio, rate_hz| {
                let defaults = [2.0, further_ratio].into_iter().take(1 + usize::from(sizes.ends_with(&[display_size])));
                let ratios = if args.ratio.is_empty() { defaults.collect() } else { args.ratio.clone() };
                ratios.into_iter().map(move |ratio| {
                    let render_size = render_size(display_size, ratio);
                    Staging { scene: Scene { seed: args.seed, ..Scene::default() }, render_size, display_size, rate_hz }
                })
            };
            if self.wants(Kind::Copy) {
                copy::time(self, display_size)?;
            }
            if self.wants(Kind::Upscale) {
                for staging in stagings(1.5, 60.0) {
                    upscale::time(self, &Content::render(&mut renderer, &staging, Plane::LinearColor)?)?;
                }
            }
            if self.wants(Kind::Interpolate) {
                for staging in stagings(1.0, 30.0) {
                    interpolate::time(self, &Content::render(&mut renderer, &staging, Plane::DisplayColor)?)?;
                }
            }
            if self.wants(Kind::Denoise) {
                denoise::time_room(self, display_size)?;
            }
            if self.wants(Kind::Radiance) {
                radiance::time(self, display_size)?;
            }
        }
        Ok(())
    }
}

fn provenance(args: &Args, gpu: &Gpu, sequences: &[Sequence]) -> Provenance {
    let [model, model_checksum, sizes] = ["as in each row"; 3].map(String::from);
    let (to_upscale, to_interpolate) = (super::upscale::FORMATS, super::interpolate::FORMAT);
    let formats = format!("{to_upscale}; {to_interpolate:?} colour to interpolate; Rgba16Float light to denoise");
    let content = match sequences {
        [] => format!("the built-in harbour with seed {}; the built-in room to denoise and cache", args.seed),
        some => Vec::from_iter(some.iter().map(Sequence::name)).join(", "),
    };
    Provenance { model, model_checksum, formats, sizes, content, ..Provenance::on(gpu.info()) }
}

pub(super) fn run(args: &Args) -> Result<()> {
    let sequences = args.sequence.iter().map(|path| Sequence::open(path)).collect::<Result<Vec<_>>>()?;
    let (gpu, stopwatch) = (args.gpu.open()?, Stopwatch::new(args.frames as usize));
    let provenance = provenance(args, &gpu, &sequences);
    if !args.json {
        say(format_args!("{provenance}\n\n{}", report::heading()))?;
    }
    let mut bench = Bench { args, gpu, stopwatch, rows: Vec::new(), progress: ProgressBar::new_spinner() };
    let timed = match &sequences[..] {
        [] => bench.time_scene(),
        some => some.iter().try_for_each(|sequence| bench.time_sequence(sequence)),
    };
    bench.progress.finish_and_clear();
    timed?;
    ensure!(!bench.rows.is_empty(), "nothing was timed; no effect on this content matches --effect and --model");
    if args.json {
        say(serde_json::to_string_pretty(&Report { provenance, results: bench.rows })?)?;
    }
    Ok(())
}
