//! After Andersson et al., "FLIP: A Difference Evaluator for Alternating Images", 2020.

use std::f64::consts::{PI, SQRT_2};
use std::sync::LazyLock;

use multiversion::multiversion;

use super::filter::{Kernel, MAX_RADIUS, Window, gaussian, row, sum_within};
use super::powers::{at_least, at_most, cube_root, power};
use super::{Pixel, size_of_both};

/// A 4K monitor 0.7 m wide, seen from 0.7 m.
const PIXELS_PER_DEGREE: f64 = 3840.0 * PI / 180.0;
/// The eye's blur of luminance and of red-green ends within this, to a millionth.
const NARROW_RADIUS: usize = 4;
const FEATURE_SIGMA_PX: f64 = 0.5 * 0.082 * PIXELS_PER_DEGREE;
const FEATURE_RADIUS: usize = 9;
const COLOR_EXPONENT: f32 = 0.7;
/// Colour distances up to this share of the largest take up this share of the scale.
const KNEE: [f32; 2] = [0.4, 0.95];

/// Linear sRGB to XYZ as shares of D65 white's, by rows; and back.
const TO_XYZ: [[f32; 3]; 3] = [
    [0.433_895_4, 0.376_242_4, 0.189_862_2],
    [0.212_636_8, 0.715_183, 0.072_180_2],
    [0.017_752_4, 0.109_465_7, 0.872_781_9],
];
const TO_RGB: [[f32; 3]; 3] =
    [[3.080_342, -1.537_399, -0.542_943], [-0.921_178_5, 1.875_93, 0.045_248_4], [0.052_881_3, -0.204_011_2, 1.151_13]];

struct Model {
    /// The eye's contrast sensitivity: a Gaussian for luminance, one for red-green, and a sum of two for blue-yellow.
    blurs: [Kernel; 4],
    /// A Gaussian, and its derivatives that find edges and points.
    features: [Kernel; 3],
    light: [f32; 256],
}

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let sigma_px = |b: f64| (b / 2.0).sqrt() / PI * PIXELS_PER_DEGREE;
    let volume = |a: f64, b: f64| a * (PI / b).sqrt() * sum_within(MAX_RADIUS, |x| gaussian(x, sigma_px(b))).powi(2);
    let wide_share = volume(34.1, 0.04) / (volume(34.1, 0.04) + volume(13.5, 0.025));
    // The positive weights of each derivative add up to 1, and the negative ones to -1.
    let balanced = |shape: fn(f64) -> f64| {
        let weight = move |x: f64| shape(x) * gaussian(x, FEATURE_SIGMA_PX);
        move |x: f64| weight(x) / sum_within(FEATURE_RADIUS, |other| (weight(other) * weight(x).signum()).max(0.0))
    };
    let light = |code: usize| match code as f64 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        encoded => ((encoded + 0.055) / 1.055).powf(2.4),
    };
    Model {
        blurs: [
            Kernel::bell(NARROW_RADIUS, sigma_px(0.0047), 1.0),
            Kernel::bell(NARROW_RADIUS, sigma_px(0.0053), 1.0),
            Kernel::bell(MAX_RADIUS, sigma_px(0.04), wide_share.sqrt()),
            Kernel::bell(MAX_RADIUS, sigma_px(0.025), (1.0 - wide_share).sqrt()),
        ],
        features: [
            Kernel::bell(FEATURE_RADIUS, FEATURE_SIGMA_PX, 1.0),
            Kernel::odd(FEATURE_RADIUS, balanced(|x| x)),
            Kernel::even(FEATURE_RADIUS, balanced(|x| (x / FEATURE_SIGMA_PX).powi(2) - 1.0)),
        ],
        light: std::array::from_fn(|code| light(code) as f32),
    }
});

#[inline(always)]
fn transform([first, second, third]: &[[f32; 3]; 3], [x, y, z]: [f32; 3]) -> [f32; 3] {
    let dot = |row: &[f32; 3]| row[0] * x + row[1] * y + row[2] * z;
    [dot(first), dot(second), dot(third)]
}

/// CIELAB, with chroma scaled down in the dark as Hunt found that the eye does.
#[inline(always)]
fn hunt_lab(rgb: [f32; 3]) -> [f32; 3] {
    #[inline(always)]
    fn curve(share: f32) -> f32 {
        let root = cube_root(share);
        if share > 216.0 / 24389.0 { root } else { share * (841.0 / 108.0) + 4.0 / 29.0 }
    }
    let [x, y, z] = transform(&TO_XYZ, rgb);
    let (x, y, z) = (curve(x), curve(y), curve(z));
    let lightness = 116.0 * y - 16.0;
    [lightness, 5.0 * lightness * (x - y), 2.0 * lightness * (y - z)]
}

#[inline(always)]
fn length(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}

#[inline(always)]
fn color_distance(a: [f32; 3], b: [f32; 3]) -> f32 {
    power((a[0] - b[0]).abs() + length(a[1] - b[1], a[2] - b[2]), COLOR_EXPONENT)
}

/// Fills rows with luminance, red-green and blue-yellow.
#[multiversion(targets("x86_64+avx2"))]
fn load(pixels: &[Pixel], light: &[f32; 256], planes: &mut [Vec<f32>; 3]) {
    let [first, second, third] = planes;
    for (((pixel, red), green), blue) in pixels.iter().zip(&mut *first).zip(&mut *second).zip(&mut *third) {
        (*red, *green, *blue) =
            (light[usize::from(pixel[0])], light[usize::from(pixel[1])], light[usize::from(pixel[2])]);
    }
    for ((first, second), third) in first.iter_mut().zip(second).zip(third) {
        let [x, y, z] = transform(&TO_XYZ, [*first, *second, *third]);
        (*first, *second, *third) = (y, x - y, y - z);
    }
}

/// Turns the eight filtered rows into five: the colour in the first three, then edges and points in the fifth and seventh.
#[multiversion(targets("x86_64+avx2"))]
fn perceive(rows: &mut [Vec<f32>; 8]) {
    let [luminance, red_green, blue_yellow, more_blue_yellow, edge_x, edge_y, point_x, point_y] = rows;
    for (((first, second), third), &more) in
        luminance.iter_mut().zip(red_green).zip(blue_yellow).zip(&*more_blue_yellow)
    {
        let [red, green, blue] = transform(&TO_RGB, [*first + *second, *first, *first - *third - more]);
        let shown = |light| at_most(at_least(light, 0.0), 1.0);
        [*first, *second, *third] = hunt_lab([shown(red), shown(green), shown(blue)]);
    }
    for (across, down) in [(edge_x, edge_y), (point_x, point_y)] {
        across.iter_mut().zip(down).for_each(|(across, down)| *across = length(*across, *down));
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn compare(result: &[Vec<f32>; 8], truth: &[Vec<f32>; 8], errors: &mut [f32]) {
    let largest = color_distance(hunt_lab([0.0, 1.0, 0.0]), hunt_lab([0.0, 0.0, 1.0]));
    let (knee, width) = (KNEE[0] * largest, errors.len());
    let (low_slope, high_slope) = (KNEE[1] / knee, (1.0 - KNEE[1]) / (largest - knee));
    let (l1, a1, b1, edge1, point1) =
        (&result[0][..width], &result[1][..width], &result[2][..width], &result[4][..width], &result[6][..width]);
    let (l2, a2, b2, edge2, point2) =
        (&truth[0][..width], &truth[1][..width], &truth[2][..width], &truth[4][..width], &truth[6][..width]);
    for (x, error) in (0..width).zip(errors) {
        let distance = color_distance([l1[x], a1[x], b1[x]], [l2[x], a2[x], b2[x]]);
        let color = at_most(distance * low_slope, KNEE[1] + (distance - knee) * high_slope);
        let feature = at_least((edge1[x] - edge2[x]).abs(), (point1[x] - point2[x]).abs());
        *error = power(color, 1.0 - (feature * (1.0 / SQRT_2) as f32).sqrt());
    }
}

/// One picture, as the eye takes it in, row after row.
struct View<'a> {
    pixels: &'a [Pixel],
    width: usize,
    window: Window<3>,
    rows: [Vec<f32>; 8],
}

impl View<'_> {
    fn row(&mut self, y: usize) -> &[Vec<f32>; 8] {
        let (Model { blurs, features: [bell, edge, point], light }, Self { pixels, width, window, rows }) =
            (&*MODEL, self);
        window.advance(y, |y, planes| load(&pixels[y * *width..][..*width], light, planes));
        let [colors @ .., edge_x, edge_y, point_x, point_y] = &mut *rows;
        for ((plane, blur), out) in [0, 1, 2, 2].into_iter().zip(blurs).zip(colors) {
            window.down(plane, blur).across(blur, out);
        }
        window.down(0, bell).across(edge, edge_x).across(point, point_x);
        window.down(0, edge).across(bell, edge_y);
        window.down(0, point).across(bell, point_y);
        perceive(rows);
        rows
    }
}

/// Gives `each_row` the FLIP error of every pixel, 0 to 1, from the top.
pub fn flip_rows(result: &[Pixel], truth: &[Pixel], width: u32, mut each_row: impl FnMut(&[f32])) {
    let size @ [width, height] = size_of_both(result, truth, width);
    let view = |pixels| View { pixels, width, window: Window::new(size), rows: [(); 8].map(|()| row(width)) };
    let (mut result, mut truth, mut errors) = (view(result), view(truth), vec![0.0; width]);
    for y in 0..height {
        compare(result.row(y), truth.row(y), &mut errors);
        each_row(&errors);
    }
}

/// The mean FLIP error, at 67 pixels a degree: 0 for no difference that shows when the two alternate, and at most 1.
pub fn flip(result: &[Pixel], truth: &[Pixel], width: u32) -> f64 {
    let mut sum = 0.0;
    flip_rows(result, truth, width, |errors| sum += super::sum(errors));
    sum / result.len() as f64
}
