//! The demo's path-traced room: one sample a pixel that ends in the radiance cache, denoised, and then upscaled.

use std::path::Path;

use anyhow::Result;
use framelift_core::denoise::Signals;
use framelift_core::upscale::render_size;
use framelift_core::{Size, Timing};
use framelift_offline::{Gpu, Texture};
use framelift_scenes::room::MAX_SAMPLES;
use framelift_scenes::shown;
use image::RgbaImage;
use image::imageops::{self, FilterType};

use super::{Contest, SEQUENCE_FRAMES, canvas};
use crate::commands::bench::measure::median;
use crate::commands::say;
use crate::files::png;
use crate::overlap::progress_bar;
use crate::traced::{Chain, TracedRoom};

const FRAMES: usize = 18;
/// The fewest that give a temporal score.
const SCORED_FRAMES: usize = 2;
/// A software driver traces the room at half the size, and its truth with this many samples.
const SOFTWARE_TRUTH_SAMPLES: u32 = 64;
/// Where the ball and the floor's mirror stand in the last frame, as shares of its size.
const MIRROR: [f32; 2] = [0.5, 0.7];

/// Prints the denoiser's scores, and writes `denoising.png` and, if asked for, a sequence to `out`.
pub(super) fn run(gpu: &Gpu, size: Size, out: &Path, saves_sequence: bool) -> Result<()> {
    let is_software = gpu.info().kind == "cpu";
    let display_size = render_size(size, if is_software { 2.0 } else { 1.0 });
    let traced_size = render_size(display_size, 2.0);
    let truth_samples = if is_software { SOFTWARE_TRUTH_SAMPLES } else { MAX_SAMPLES };
    let mut room = TracedRoom::new(gpu, traced_size, display_size, FRAMES)?.with_cache()?;
    let mut chain = Chain::new(gpu, &room.manifest, Signals::all(), true, Timing::Total)?;
    let picture = |texture: &Texture| anyhow::Ok(canvas::image(shown(gpu, texture)?, texture.size()));

    let (mut contest, mut upscaled) = (Contest::default(), RgbaImage::default());
    for index in progress_bar("tracing", FRAMES).wrap_iter(0..FRAMES) {
        let planes = room.trace(index)?;
        let result = chain.run(&room.to_frame(index, planes.clone()))?;
        if index >= FRAMES - SCORED_FRAMES {
            let shot = room.shot(index);
            let (noisy, truth) = (room.renderer.compose(&planes)?, room.renderer.color(&shot.truth(truth_samples))?);
            contest.add(&picture(&noisy)?, &picture(&chain.color)?, picture(&truth)?);
            upscaled = picture(&result)?;
        }
    }
    let gpu_ms = median(chain.denoiser.finish()?.iter().map(|run| run.total_ms));
    contest.print(format!("Denoising, seven signals at {traced_size}"), "one sample, ending in the cache", gpu_ms)?;

    let enlarged = |picture: &RgbaImage| imageops::resize(picture, size.width, size.height, FilterType::Nearest);
    let ([noisy, denoised, truth], upscaled) = (contest.last.each_ref().map(enlarged), enlarged(&upscaled));
    let many = format!("{truth_samples} SAMPLES");
    let close_ups = [(&noisy, "1 SAMPLE"), (&denoised, "DENOISED"), (&truth, many.as_str())];
    let sheet = canvas::comparison(
        [(&noisy, "1 SAMPLE A PIXEL"), (&upscaled, "DENOISED AND UPSCALED")],
        &[(MIRROR, close_ups)],
    );
    let path = out.join("denoising.png");
    png::write_rgba(&path, sheet.dimensions().into(), sheet.as_chunks().0)?;
    say(format_args!("\nWrote {}", path.display()))?;

    if saves_sequence {
        // A new room, since the cache now holds the light of the last frames.
        let mut room = TracedRoom::new(gpu, traced_size, display_size, SEQUENCE_FRAMES)?;
        say(format_args!("Wrote {}", room.save(&out.join("to-denoise"))?.folder.display()))?;
    }
    Ok(())
}
