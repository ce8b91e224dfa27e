//! Separable filters that hold only the few rows they need, so that a picture of any size stays in the cache.

use multiversion::multiversion;

/// The farthest that any filter reaches.
pub const MAX_RADIUS: usize = 10;
/// Rows are worked on in blocks of this many values, which stay in registers.
const BLOCK: usize = 32;
const RING_ROWS: usize = 2 * MAX_RADIUS + 1;

/// The right half of a filter, from its centre on.
pub struct Kernel {
    weights: Vec<f32>,
    /// The left half is the negative of the right, and not its mirror image.
    is_odd: bool,
}

impl Kernel {
    pub fn even(radius: usize, weight: impl Fn(f64) -> f64) -> Self {
        Self { weights: (0..=radius).map(|x| weight(x as f64) as f32).collect(), is_odd: false }
    }

    pub fn odd(radius: usize, weight: impl Fn(f64) -> f64) -> Self {
        Self { is_odd: true, ..Self::even(radius, weight) }
    }

    /// A Gaussian whose weights add up to `total`.
    pub fn bell(radius: usize, sigma_px: f64, total: f64) -> Self {
        let sum = sum_within(radius, |x| gaussian(x, sigma_px));
        Self::even(radius, |x| total * gaussian(x, sigma_px) / sum)
    }
}

pub fn gaussian(x: f64, sigma: f64) -> f64 {
    (-0.5 * (x / sigma).powi(2)).exp()
}

pub fn sum_within(radius: usize, term: impl Fn(f64) -> f64) -> f64 {
    (-(radius as i32)..=radius as i32).map(|x| term(x.into())).sum()
}

/// `taps` has the values at each distance before and after the centre.
#[multiversion(targets("x86_64+avx2"))]
fn convolve(kernel: &Kernel, taps: &[[&[f32]; 2]; MAX_RADIUS + 1], out: &mut [f32]) {
    for (index, out) in out.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
        let block = |row: &[f32]| row.as_chunks::<BLOCK>().0[index];
        let mut sums = block(taps[0][0]);
        sums.iter_mut().for_each(|sum| *sum *= kernel.weights[0]);
        for (&weight, &[before, after]) in kernel.weights.iter().zip(taps).skip(1) {
            let pairs =
                sums.iter_mut().zip(&before.as_chunks::<BLOCK>().0[index]).zip(&after.as_chunks::<BLOCK>().0[index]);
            if kernel.is_odd {
                pairs.for_each(|((sum, before), after)| *sum += weight * (after - before));
            } else {
                pairs.for_each(|((sum, before), after)| *sum += weight * (after + before));
            }
        }
        *out = sums;
    }
}

/// A row of zeros that filters can write. It may be longer than `width`.
pub fn row(width: usize) -> Vec<f32> {
    vec![0.0; width.next_multiple_of(BLOCK)]
}

/// The latest rows of a picture's `N` planes. Past the picture, its edge repeats.
pub struct Window<const N: usize> {
    ring: Vec<[Vec<f32>; N]>,
    /// The result of [`down`](Self::down), with a margin at each end.
    column_sums: Vec<f32>,
    size: [usize; 2],
    loaded: usize,
    centre: usize,
}

impl<const N: usize> Window<N> {
    pub fn new(size: [usize; 2]) -> Self {
        let ring = (0..RING_ROWS).map(|_| [(); N].map(|()| row(size[0]))).collect();
        Self { ring, column_sums: vec![0.0; row(size[0]).len() + 2 * MAX_RADIUS], size, loaded: 0, centre: 0 }
    }

    /// Moves down to row `y`, and has `load` fill each row that comes within reach.
    pub fn advance(&mut self, y: usize, mut load: impl FnMut(usize, &mut [Vec<f32>; N])) {
        while self.loaded < self.size[1].min(y + MAX_RADIUS + 1) {
            load(self.loaded, &mut self.ring[self.loaded % RING_ROWS]);
            self.loaded += 1;
        }
        self.centre = y;
    }

    /// Filters a plane along its columns.
    pub fn down(&mut self, plane: usize, kernel: &Kernel) -> &Self {
        let (centre, [width, height], ring) = (self.centre, self.size, &self.ring);
        let rows = |distance: usize| [centre.saturating_sub(distance), (centre + distance).min(height - 1)];
        let taps = std::array::from_fn(|distance| rows(distance).map(|y| &ring[y % RING_ROWS][plane][..]));
        let (left, sums) = self.column_sums.split_at_mut(MAX_RADIUS);
        convolve(kernel, &taps, sums);
        left.fill(sums[0]);
        let last = sums[width - 1];
        sums[width..].fill(last);
        self
    }

    /// Filters that along the row.
    pub fn across(&self, kernel: &Kernel, out: &mut [f32]) -> &Self {
        let taps = |distance| [MAX_RADIUS - distance, MAX_RADIUS + distance].map(|start| &self.column_sums[start..]);
        convolve(kernel, &std::array::from_fn(taps), out);
        self
    }
}
