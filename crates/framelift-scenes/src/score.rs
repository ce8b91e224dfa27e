//! How near a picture is to the truth. Pictures are rows of eight-bit sRGB pixels; alpha is ignored.

use std::sync::LazyLock;

use half::f16;

/// An eight-bit sRGB pixel.
pub type Pixel = [u8; 4];

/// About the noise of rounding to eight bits; no PSNR is reported above it.
pub const BEST_PSNR_DB: f64 = 60.0;

/// The frames from a reset on that an upscaler's scores leave out.
pub const SETTLING_FRAMES: usize = 8;

const SSIM_WINDOW: usize = 11;
const SSIM_SIGMA: f64 = 1.5;
const REC_709_LUMA: [f64; 3] = [0.2126, 0.7152, 0.0722];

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
    let code = |value: f16| CODES[usize::from(value.to_bits())];
    light.iter().map(|&[r, g, b, _]| [code(r), code(g), code(b), u8::MAX]).collect()
}

fn errors<'a>(result: &'a [Pixel], truth: &'a [Pixel]) -> impl Iterator<Item = [i16; 3]> + 'a {
    assert_eq!(result.len(), truth.len(), "a result and its truth must be of one size");
    result.iter().zip(truth).map(|(a, b)| [0, 1, 2].map(|channel| i16::from(a[channel]) - i16::from(b[channel])))
}

fn psnr_of(errors: impl Iterator<Item = [i16; 3]>) -> f64 {
    let (sum, count) = errors.flatten().fold((0, 0_u64), |(sum, count), e| (sum + i64::from(e).pow(2), count + 1));
    (10.0 * (255.0 * 255.0 * count as f64 / sum as f64).log10()).min(BEST_PSNR_DB)
}

/// The peak signal-to-noise ratio over R, G and B, in dB.
pub fn psnr(result: &[Pixel], truth: &[Pixel]) -> f64 {
    psnr_of(errors(result, truth))
}

/// The PSNR of the pixels whose index `counts`, such as those under a HUD.
pub fn psnr_where(result: &[Pixel], truth: &[Pixel], counts: impl Fn(usize) -> bool) -> f64 {
    psnr_of(errors(result, truth).enumerate().filter(|&(index, _)| counts(index)).map(|(_, error)| error))
}

/// The mean structural similarity of luma, in an 11x11 Gaussian window; NaN for a picture smaller than that.
/// After Wang et al., "Image Quality Assessment: From Error Visibility to Structural Similarity", 2004.
pub fn ssim(result: &[Pixel], truth: &[Pixel], width: u32) -> f64 {
    assert_eq!(result.len(), truth.len(), "a result and its truth must be of one size");
    let bell: [f64; SSIM_WINDOW] =
        std::array::from_fn(|x| (-0.5 * ((x as f64 - (SSIM_WINDOW / 2) as f64) / SSIM_SIGMA).powi(2)).exp());
    let weights = bell.map(|weight| weight / bell.iter().sum::<f64>());
    let luma = |pixel: &Pixel| REC_709_LUMA.iter().zip(pixel).map(|(w, &c)| w * f64::from(c)).sum::<f64>() / 255.0;
    let moments = |(a, b): (&Pixel, &Pixel)| {
        let (a, b) = (luma(a), luma(b));
        glam::dvec4(a, b, a * a + b * b, a * b)
    };
    let blur_row = |(result, truth): (&[Pixel], &[Pixel])| -> Vec<glam::DVec4> {
        let row: Vec<_> = result.iter().zip(truth).map(moments).collect();
        row.windows(SSIM_WINDOW).map(|near| near.iter().zip(weights).map(|(&m, w)| m * w).sum()).collect()
    };
    let rows: Vec<_> = result.chunks(width as usize).zip(truth.chunks(width as usize)).map(blur_row).collect();

    let (mut sum, mut count) = (0.0, 0.0);
    for near in rows.windows(SSIM_WINDOW) {
        for x in 0..near[0].len() {
            let mean: glam::DVec4 = near.iter().zip(weights).map(|(row, weight)| row[x] * weight).sum();
            let (squares, product) = (mean.x * mean.x + mean.y * mean.y, mean.x * mean.y);
            let (variances, covariance) = (mean.z - squares, mean.w - product);
            sum += (2.0 * product + 1e-4) / (squares + 1e-4) * (2.0 * covariance + 9e-4) / (variances + 9e-4);
            count += 1.0;
        }
    }
    sum / count
}

/// Means over the frames of a [`Scorer`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    /// See [`psnr`].
    pub psnr: f64,
    /// See [`ssim`].
    pub ssim: f64,
    /// The PSNR of the change from one result to the next, against the change in the truth: low where it flickers.
    /// `None` until two frames have followed each other.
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
    previous_errors: Option<Vec<[i16; 3]>>,
}

impl Scorer {
    /// Scores the next frame.
    pub fn add(&mut self, result: &[Pixel], truth: &[Pixel], width: u32) {
        self.psnr.push(psnr(result, truth));
        self.ssim.push(ssim(result, truth, width));
        if let Some(previous) = &self.previous_errors {
            let changes = errors(result, truth).zip(previous).map(|(now, then)| [0, 1, 2].map(|c| now[c] - then[c]));
            self.temporal_psnr.push(psnr_of(changes));
        }
        self.pass_over(result, truth);
    }

    /// Takes a frame that is not scored, such as one just after a reset, as the one before the next.
    pub fn pass_over(&mut self, result: &[Pixel], truth: &[Pixel]) {
        self.previous_errors = Some(errors(result, truth).collect());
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
