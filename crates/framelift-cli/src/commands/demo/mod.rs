//! `framelift demo`.

mod canvas;
mod denoising;
mod game;
mod window;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use framelift_core::Size;
use framelift_core::upscale::render_size;
use framelift_scenes::Scene;
use framelift_scenes::score::{Scorer, Scores};
use image::RgbaImage;

use self::game::Game;
use super::options::{GpuArgs, parse_size};
use super::say;
use crate::files::{create_folder, png};
use crate::overlap::progress_bar;
use crate::sequence::Plane;
use crate::staged::Staging;

const RATE_HZ: f32 = 30.0;
/// The frames rendered; all but the last few only build up history.
const FRAMES: usize = 26;
const ANIMATED_FRAMES: usize = 10;
/// Truth costs as much as 64 small frames, so few have it.
const SCORED_FRAMES: usize = 3;
const SEQUENCE_FRAMES: usize = 12;
const SMALLEST: Size = Size::new(96, 54);
/// Where the sign, the bouncing balls and the middle of both stand in the last frame, as shares of its size.
const SIGN: [f32; 2] = [0.672, 0.595];
const BALLS: [f32; 2] = [0.38, 0.7];
const ACTION: [f32; 2] = [0.58, 0.5];

#[derive(clap::Args)]
pub struct Args {
    /// The folder for the pictures
    #[arg(short, long, default_value = "demo")]
    out: PathBuf,
    /// The display size; the scene is rendered at half of it
    #[arg(long, default_value = "1280x720", value_parser = parse_size)]
    size: Size,
    /// Also save the scenes as sequences, to try the other commands on
    #[arg(long)]
    sequences: bool,
    /// Show the scene live in a window, with controls, in place of writing pictures
    #[arg(long, conflicts_with_all = ["out", "sequences"])]
    window: bool,
    #[command(flatten)]
    gpu: GpuArgs,
}

/// One moment on the display, without framelift and with it.
struct Moment {
    without: RgbaImage,
    with: RgbaImage,
}

/// The scores of one effect, and of doing without it.
#[derive(Default)]
struct Contest {
    without: Scorer,
    with: Scorer,
    /// The last frame: without, with, and the truth.
    last: [RgbaImage; 3],
}

impl Contest {
    fn add(&mut self, without: &RgbaImage, with: &RgbaImage, truth: RgbaImage) {
        for (scorer, picture) in [(&mut self.without, without), (&mut self.with, with)] {
            scorer.add(picture.as_chunks().0, truth.as_chunks().0, truth.width());
        }
        self.last = [without.clone(), with.clone(), truth];
    }

    fn close_ups<'a>(&'a self, without: &'a str, with: &'a str) -> [canvas::Captioned<'a>; 3] {
        [(&self.last[0], without), (&self.last[1], with), (&self.last[2], "TRUTH")]
    }

    fn print(&self, title: String, without: &str, gpu_ms: f64) -> Result<()> {
        say(format_args!("\n{title:<36}   PSNR    SSIM  temporal PSNR   GPU ms"))?;
        for (name, scorer, time) in
            [(without, &self.without, "-".into()), ("framelift", &self.with, format!("{gpu_ms:.3}"))]
        {
            if let Some(Scores { psnr, ssim, temporal_psnr: Some(temporal_psnr), .. }) = scorer.scores() {
                say(format_args!("  {name:<34} {psnr:>6.2} {ssim:>7.4} {temporal_psnr:>14.2} {time:>8}"))?;
            }
        }
        Ok(())
    }
}

pub fn run(args: &Args) -> Result<()> {
    let (display_size, render_size) = (args.size, render_size(args.size, 2.0));
    ensure!(SMALLEST.fits(display_size), "--size is {display_size}; give at least {SMALLEST}");
    if args.window {
        return window::run(display_size, &args.gpu);
    }
    create_folder(&args.out)?;
    let gpu = args.gpu.open()?;
    let staging = Staging { scene: Scene::default(), render_size, display_size, rate_hz: RATE_HZ };
    let mut game = Game::new(&gpu, staging)?;
    say(game.provenance())?;

    let (mut upscaling, mut generation, mut film) = (Contest::default(), Contest::default(), Vec::<Moment>::new());
    for index in progress_bar("rendering", FRAMES).wrap_iter(0..FRAMES) {
        game.advance(index)?;
        if index < FRAMES - ANIMATED_FRAMES {
            continue;
        }
        let now = Moment { without: game.stretched(index)?, with: game.real()? };
        if let Some(before) = film.last() {
            let generated = game.generate(index)?;
            if index >= FRAMES - SCORED_FRAMES {
                upscaling.add(&now.without, &now.with, game.truth(index as f32)?);
                generation.add(&before.with, &generated, game.truth(index as f32 - 0.5)?);
            }
            film.push(Moment { without: before.without.clone(), with: generated });
        }
        film.push(now);
    }
    let [upscale_ms, generate_ms] = game.gpu_ms()?;
    upscaling.print(format!("Upscaling, {render_size} to {display_size}"), "bilinear", upscale_ms)?;
    generation.print(format!("Frame generation, {RATE_HZ} to {} Hz", 2.0 * RATE_HZ), "repeated frame", generate_ms)?;

    let captions = [format!("RENDERED AT {render_size}"), format!("FRAMELIFT {display_size}")];
    let halves = [0, 1].map(|side| (&upscaling.last[side], captions[side].as_str()));
    let rows =
        [(SIGN, upscaling.close_ups("BILINEAR", "UPSCALED")), (BALLS, generation.close_ups("REPEATED", "GENERATED"))];
    let (picture, still, animation) =
        (canvas::comparison(halves, &rows), args.out.join("comparison.png"), args.out.join("animation.gif"));
    png::write_rgba(&still, picture.dimensions().into(), picture.as_chunks().0)?;
    let side_by_side =
        |moment: &Moment| canvas::pair([(&moment.without, "WITHOUT"), (&moment.with, "WITH FRAMELIFT")], ACTION);
    canvas::write_animation(
        &animation,
        progress_bar("animating", film.len()).wrap_iter(film.iter()).map(side_by_side),
    )?;
    say(format_args!("\nWrote {} and {}", still.display(), animation.display()))?;

    if args.sequences {
        for (name, color) in [("to-upscale", Plane::LinearColor), ("to-interpolate", Plane::DisplayColor)] {
            let sequence = staging.save(&gpu, &args.out.join(name), color, SEQUENCE_FRAMES)?;
            say(format_args!("Wrote {}", sequence.folder.display()))?;
        }
    }
    denoising::run(&gpu, display_size, &args.out, args.sequences)
}
