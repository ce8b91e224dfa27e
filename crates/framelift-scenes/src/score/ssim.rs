//! After Wang et al., "Image Quality Assessment: From Error Visibility to Structural Similarity", 2004.

use multiversion::multiversion;

use super::filter::{Kernel, Window, row};
use super::{Pixel, size_of_both};

const RADIUS: usize = 5;
const SIGMA_PX: f64 = 1.5;
/// Luma is filtered as its distance from this, which keeps variances exact enough in single precision.
const MID_GREY: f32 = 0.5;

/// Rec. 709's, from 0 to 1.
#[inline(always)]
pub fn luma(pixel: Pixel) -> f32 {
    let [red, green, blue] = [0, 8, 16].map(|shift| (u32::from_le_bytes(pixel) >> shift & 0xff) as i32 as f32);
    (0.2126 / 255.0) * red + (0.7152 / 255.0) * green + (0.0722 / 255.0) * blue
}

#[multiversion(targets("x86_64+avx2"))]
fn load(result: &[Pixel], truth: &[Pixel], planes: &mut [Vec<f32>; 4]) {
    let width = result.len();
    let (truth, [first, second, squares, product]) = (&truth[..width], planes.each_mut().map(|row| &mut row[..width]));
    for x in 0..width.min(first.len()).min(second.len()).min(squares.len()).min(product.len()) {
        let (a, b) = (luma(result[x]) - MID_GREY, luma(truth[x]) - MID_GREY);
        (first[x], second[x], squares[x], product[x]) = (a, b, a * a + b * b, a * b);
    }
}

/// Turns the first row of local means into similarities.
#[multiversion(targets("x86_64+avx2"))]
fn compare(means: &mut [Vec<f32>; 4]) {
    let [first, second, squares, product] = means;
    for (((a, &b), &squares), &product) in first.iter_mut().zip(&*second).zip(&*squares).zip(&*product) {
        let (variances, covariance) = (squares - *a * *a - b * b, product - *a * b);
        let (bright_a, bright_b) = (*a + MID_GREY, b + MID_GREY);
        *a = (2.0 * bright_a * bright_b + 1e-4) * (2.0 * covariance + 9e-4)
            / ((bright_a * bright_a + bright_b * bright_b + 1e-4) * (variances + 9e-4));
    }
}

/// The mean structural similarity of luma, in an 11x11 Gaussian window; NaN for a picture smaller than that.
pub fn ssim(result: &[Pixel], truth: &[Pixel], width: u32) -> f64 {
    let [width, height] = size_of_both(result, truth, width);
    if width.min(height) <= 2 * RADIUS {
        return f64::NAN;
    }
    let (bell, mut window) = (Kernel::bell(RADIUS, SIGMA_PX, 1.0), Window::new([width, height]));
    let (mut means, mut sum) = ([(); 4].map(|()| row(width)), 0.0);
    for y in RADIUS..height - RADIUS {
        window.advance(y, |y, planes| load(&result[y * width..][..width], &truth[y * width..][..width], planes));
        for (plane, means) in means.iter_mut().enumerate() {
            window.down(plane, &bell).across(&bell, means);
        }
        compare(&mut means);
        sum += super::sum(&means[0][RADIUS..width - RADIUS]);
    }
    sum / ((width - 2 * RADIUS) * (height - 2 * RADIUS)) as f64
}
