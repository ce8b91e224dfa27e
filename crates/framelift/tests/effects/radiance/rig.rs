//! A cache that is fed from the CPU.

use framelift::radiance::{RadianceBuffers, RadianceCache, RadianceFrame, RadianceOptions, SurfacePoint};
use framelift_offline::{Buffer, FeatureLevel, Gpu, Runner};

pub const UP: [f32; 3] = [0.0, 1.0, 0.0];
pub const OPTIONS: RadianceOptions = RadianceOptions { max_queries: 1000, max_training_samples: 3000, cells: 8192 };

pub type Sample = (SurfacePoint, [f32; 3]);

pub struct Rig {
    pub cache: Runner<RadianceCache>,
    pub frame: RadianceFrame<Buffer>,
}

impl Rig {
    /// The buffers have room for twice the capacities. The camera is far enough for cells of 0.25.
    pub fn new(options: RadianceOptions) -> Self {
        let gpu = Gpu::for_tests(FeatureLevel::Baseline);
        let buffers = options.buffer_bytes().map(|bytes| Buffer::new(&gpu, 2 * bytes).unwrap());
        Self { cache: Runner::new(&gpu, &options).unwrap(), frame: RadianceFrame::new(buffers, [0.0, 6.0, 0.0]) }
    }

    pub fn fill(&self, samples: &[Sample], queries: &[SurfacePoint]) {
        let RadianceBuffers { training_points, training_targets, counters, .. } = &self.frame.buffers;
        let (points, targets): (Vec<_>, Vec<_>) =
            samples.iter().map(|&(point, [r, g, b])| (point, [r, g, b, 0.0])).unzip();
        let contents: [(_, &[u32]); 3] = [
            (training_points, bytemuck::cast_slice(&points)),
            (training_targets, bytemuck::cast_slice(&targets)),
            (&self.frame.buffers.queries, bytemuck::cast_slice(queries)),
        ];
        contents.iter().filter(|(_, words)| !words.is_empty()).for_each(|(buffer, words)| buffer.write(words).unwrap());
        counters.write(&[queries.len() as u32, samples.len() as u32]).unwrap();
    }

    /// Runs a frame on the buffers as they are, and returns all of the results' buffer.
    pub fn run(&mut self) -> Vec<[f32; 4]> {
        self.cache.run(&self.frame).unwrap();
        bytemuck::pod_collect_to_vec(&self.frame.buffers.results.read().unwrap())
    }

    pub fn step(&mut self, samples: &[Sample], queries: &[SurfacePoint]) -> Vec<[f32; 4]> {
        self.fill(samples, queries);
        self.run()[..queries.len()].to_vec()
    }
}

/// `count` places that spread evenly over the square from -1 to 1, and differ with `frame`.
pub fn scattered(count: u32, frame: u32) -> impl Iterator<Item = [f32; 2]> {
    const STEPS: [f64; 2] = [0.754_877_666_246_693, 0.569_840_290_998_053];
    (frame * count..(frame + 1) * count)
        .map(|index| STEPS.map(|step| 2.0 * (f64::from(index) * step).fract() as f32 - 1.0))
}

pub fn floor(count: u32, frame: u32) -> Vec<SurfacePoint> {
    scattered(count, frame).map(|[x, z]| SurfacePoint::new([x, 0.0, z], UP)).collect()
}

pub fn lit_floor(frame: u32, light: [f32; 3]) -> Vec<Sample> {
    floor(OPTIONS.max_training_samples, frame).into_iter().map(|point| (point, light)).collect()
}

#[track_caller]
pub fn assert_all_near(results: &[[f32; 4]], light: [f32; 3]) {
    for result in results {
        let is_near = (0..3).all(|channel| (result[channel] - light[channel]).abs() <= 1e-3 * light[channel]);
        assert!(is_near && result[3] > 0.0, "{result:?} is not {light:?}");
    }
}
