//! Measures the room's error with and without the radiance cache, at equal GPU time.
//!
//! `cargo run --release -p framelift-scenes --example cache_error -- WIDTH HEIGHT TRUTH_SAMPLES`

use std::error::Error;

use framelift_core::{Size, Timing, Timings};
use framelift_offline::provenance::Provenance;
use framelift_offline::{Gpu, GpuOptions, Runner, Texture};
use framelift_scenes::room::{
    CachedOptions, CachedRoom, MAX_SAMPLES, Room, RoomPlanes, RoomRenderer, RoomShot, RoomTracer,
};

/// Fills the cache, and gives the median times.
const WARM_UP_FRAMES: u32 = 64;
/// The budget: the time of this many frames without the cache.
const BUDGET_FRAMES: u32 = 4;
/// Keeps the relative error of black pixels finite, as is usual.
const DARK_FLOOR: f64 = 0.01;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The mean picture of `frames`.
fn mean(gpu: &Gpu, frames: std::ops::Range<u32>, mut render: impl FnMut(u32) -> Outcome<Texture>) -> Outcome<Vec<f64>> {
    let mut sum = Vec::new();
    for frame in frames.clone() {
        let pixels = gpu.download(&render(frame)?)?.to_rgba();
        sum.resize(3 * pixels.len(), 0.0);
        let values = pixels.iter().flat_map(|pixel| &pixel[..3]);
        sum.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f64::from(value) / frames.len() as f64);
    }
    Ok(sum)
}

/// The median time of a frame that takes `runs` runs.
fn median_ms(measurements: Vec<Timings>, runs: usize) -> f64 {
    let mut times: Vec<f64> =
        measurements.chunks(runs).map(|frame| frame.iter().map(|run| run.total_ms).sum()).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn report(name: &str, frames: u32, frame_ms: f64, picture: &[f64], truth: &[f64], glows: &[bool]) {
    // The lamp and the window are exact in both, and would hide a bias.
    let pairs = || picture.iter().zip(truth).enumerate().filter(|(index, _)| !glows[index / 3]).map(|(_, pair)| pair);
    let average = |of: &dyn Fn(f64, f64) -> f64| pairs().map(|(&a, &b)| of(a, b)).sum::<f64>() / pairs().count() as f64;
    println!(
        "  {name:<8} {frames:>2} frames of {frame_ms:.3} ms: MSE {:.5}, relative MSE {:.4}, brightness {:+.2}%",
        average(&|value, truth| (value - truth).powi(2)),
        average(&|value, truth| (value - truth).powi(2) / (truth * truth + DARK_FLOOR)),
        100.0 * average(&|value, truth| value - truth) / average(&|_, truth| truth),
    );
}

fn main() -> Outcome<()> {
    let numbers = std::env::args().skip(1).map(|text| text.parse()).collect::<Result<Vec<u32>, _>>()?;
    let [width, height, truth_samples] = numbers[..] else { return Err("give WIDTH HEIGHT TRUTH_SAMPLES".into()) };
    let (gpu, size) = (Gpu::open(&GpuOptions::default())?, Size::new(width, height));
    let mut renderer = RoomRenderer::new(&gpu)?;
    let mut plain = Runner::<RoomTracer>::timed(&gpu, &(), Timing::Total)?;
    let mut cached = CachedRoom::new(&gpu, &CachedOptions::new(size), Timing::Total)?;
    let planes = RoomPlanes::new(&gpu, size)?;
    let (model, formats, content) = ("grid".into(), "Rgba16Float light".into(), "the built-in room".into());
    println!("{}\n", Provenance { model, formats, sizes: size.to_string(), content, ..Provenance::on(gpu.info()) });

    for (name, room) in [("lit indirectly", Room::INDIRECT), ("by day", Room::STILL)] {
        let shot = |frame| RoomShot::new(room, frame, size);
        let batches = truth_samples.div_ceil(MAX_SAMPLES);
        let truth = mean(&gpu, 0..batches, |batch| Ok(renderer.color(&shot(batch).truth(truth_samples / batches))?))?;
        for frame in 0..WARM_UP_FRAMES {
            plain.run(&(shot(frame), planes.clone()))?;
            cached.render(&shot(frame), &planes)?;
        }
        let (plain_ms, cache_ms) = (median_ms(plain.finish()?, 1), median_ms(cached.cache.finish()?, 1));
        let cached_ms = median_ms(cached.tracer.finish()?, 2) + cache_ms;
        let glows = Vec::from_iter(gpu.download(&planes.emission)?.to_rgba().iter().map(|pixel| pixel[1] > 0.0));

        println!("The room {name}; the cache itself takes {cache_ms:.3} ms");
        let without = mean(&gpu, 0..BUDGET_FRAMES, |frame| Ok(renderer.color(&shot(frame))?))?;
        report("without", BUDGET_FRAMES, plain_ms, &without, &truth, &glows);
        let affordable = ((f64::from(BUDGET_FRAMES) * plain_ms / cached_ms) as u32).max(1);
        let with = mean(&gpu, WARM_UP_FRAMES..WARM_UP_FRAMES + affordable, |frame| {
            cached.render(&shot(frame), &planes)?;
            Ok(renderer.compose(&planes)?)
        })?;
        report("with", affordable, cached_ms, &with, &truth, &glows);
    }
    Ok(())
}
