//! How near a picture is to the truth. Pictures are rows of eight-bit sRGB pixels; alpha is ignored.

mod filter;
mod flip;
mod powers;
mod ssim;

use std::sync::LazyLock;

use half::f16;
use multiversion::multiversion;

pub use self::flip::{flip, flip_rows};
pub use self::ssim::ssim;

/// An eight-bit sRGB pixel.
pub type Pixel = [u8; 4];

/// About the noise of rounding to eight bits; no PSNR is reported above it.
pub const BEST_PSNR_DB: f64 = 60.0;

/// The frames from a reset on that an upscaler's scores leave out.
pub const SETTLING_FRAMES: usize = 8;

/// Lettering changes luma by more than this from one pixel to the next; panels and gradients do not.
const SHARP_STEP: f32 = 0.25;
/// So many pixels' squared errors fit in 32 bits.
const SUMMED_PIXELS: usize = 2048;

/// Scene light as a display shows it: `x / (1 + x)` in each channel, then sRGB. Negative light counts as none.
pub fn display(light: &[[f16; 4]]) -> Vec<Pixel> {
    static CODES: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let code = |bits| {
            let light = f16::from_bits(bits).to_f64().clamp(0.0, f16::MAX.into());
            let shown = light / (1.0 + light);
            let encoded = if shown <= 0.003_130_8 { shown * 12.92 } else { 1.055 * shown.powf(1.0 / 2.4) - 0.055 };
            (encoded * 255.0).round() as u8
        };
        (0..=u16::MAX).map(code).collect()
    });
    let codes = &CODES[..=usize::from(u16::MAX)];
    let code = |value: f16| codes[usize::from(value.to_bits())];
    light.iter().map(|&[r, g, b, _]| [code(r), code(g), code(b), u8::MAX]).collect()
}

fn size_of_both(result: &[Pixel], truth: &[Pixel], width: u32) -> [usize; 2] {
    assert_eq!(result.len(), truth.len(), "a result and its truth must be of one size");
    [width as usize, result.len() / width as usize]
}

/// In several running sums at once, which is quicker and no less exact.
fn sum(values: &[f32]) -> f64 {
    let (blocks, rest) = values.as_chunks::<16>();
    let sums = blocks.iter().fold([0.0; 16], |sums, block| std::array::from_fn(|lane| sums[lane] + block[lane]));
    sums.iter().chain(rest).copied().map(f64::from).sum()
}

fn decibels(squares: u64, pixels: usize) -> f64 {
    let decibels = 10.0 * (255.0 * 255.0 * 3.0 * pixels as f64 / squares as f64).log10();
    if decibels > BEST_PSNR_DB { BEST_PSNR_DB } else { decibels }
}

/// The peak signal-to-noise ratio over R, G and B, in dB.
pub fn psnr(result: &[Pixel], truth: &[Pixel]) -> f64 {
    temporal_psnr([truth, result], [truth, truth])
}

/// The PSNR of the pixels whose index `counts`, such as those under a HUD; NaN if none does.
pub fn psnr_where(result: &[Pixel], truth: &[Pixel], counts: impl Fn(usize) -> bool) -> f64 {
    let [_, count] = size_of_both(result, truth, 1);
    let (result, truth): (Vec<_>, Vec<_>) =
        (0..count).filter(|&index| counts(index)).map(|index| (result[index], truth[index])).unzip();
    psnr(&result, &truth)
}

/// The PSNR of the change from one result to the next, against the change in the truth: low where it flickers.
pub fn temporal_psnr(results: [&[Pixel]; 2], truths: [&[Pixel]; 2]) -> f64 {
    #[multiversion(targets("x86_64+avx2"))]
    fn squares(pictures: [&[Pixel]; 4]) -> u32 {
        let [last, now, last_truth, truth] = pictures;
        let mut sum = 0;
        for (((&last, &now), &last_truth), &truth) in last.iter().zip(now).zip(last_truth).zip(truth) {
            for shift in [0, 8, 16] {
                let of = |pixel| (u32::from_le_bytes(pixel) >> shift & 0xff) as i32;
                let error = of(now) - of(truth) - (of(last) - of(last_truth));
                sum = error.wrapping_mul(error).cast_unsigned().wrapping_add(sum);
            }
        }
        sum
    }
    let (pictures, count) = ([results[0], results[1], truths[0], truths[1]], results[0].len());
    assert!(pictures.iter().all(|picture| picture.len() == count), "results and their truth must be of one size");
    let part =
        |start: usize| u64::from(squares(pictures.map(|picture| &picture[start..count.min(start + SUMMED_PIXELS)])));
    decibels((0..count).step_by(SUMMED_PIXELS).map(part).sum(), count)
}

/// Whether a pixel is at a sharp edge, as the strokes of lettering are.
pub fn is_sharp_edge(picture: &[Pixel], width: u32, index: usize) -> bool {
    let (width, x) = (width as usize, index % width as usize);
    let beside = [
        (x > 0).then(|| index - 1),
        (x + 1 < width).then_some(index + 1),
        index.checked_sub(width),
        Some(index + width),
    ];
    let mut neighbours = beside.into_iter().filter_map(|index| picture.get(index?));
    neighbours.any(|&neighbour| (ssim::luma(neighbour) - ssim::luma(picture[index])).abs() > SHARP_STEP)
}

/// Means over the frames of a [`Scorer`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    /// See [`psnr`].
    pub psnr: f64,
    /// See [`ssim`].
    pub ssim: f64,
    /// See [`temporal_psnr`]; `None` until two frames have followed each other.
    pub temporal_psnr: Option<f64>,
    /// The lowest PSNR of a frame.
    pub worst_psnr: f64,
}

/// Scores the frames of a sequence, in order.
#[derive(Clone, Debug, Default)]
pub struct Scorer {
    psnr: Vec<f64>,
    ssim: Vec<f64>,
    temporal_psnr: Vec<f64>,
    previous: Option<[Vec<Pixel>; 2]>,
}

impl Scorer {
    /// Scores the next frame.
    pub fn add(&mut self, result: &[Pixel], truth: &[Pixel], width: u32) {
        self.psnr.push(psnr(result, truth));
        self.ssim.push(ssim(result, truth, width));
        if let Some([last_result, last_truth]) = &self.previous {
            self.temporal_psnr.push(temporal_psnr([last_result, result], [last_truth, truth]));
        }
        self.pass_over(result, truth);
    }

    /// Takes a frame that is not scored, such as one just after a reset, as the one before the next.
    pub fn pass_over(&mut self, result: &[Pixel], truth: &[Pixel]) {
        self.previous = Some([result.into(), truth.into()]);
    }

    /// The means, or `None` before the first frame.
    pub fn scores(&self) -> Option<Scores> {
        let mean = |values: &[f64]| (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64);
        Some(Scores {
            psnr: mean(&self.psnr)?,
            ssim: mean(&self.ssim)?,
            temporal_psnr: mean(&self.temporal_psnr),
            worst_psnr: self.psnr.iter().copied().reduce(f64::min)?,
        })
    }
}
