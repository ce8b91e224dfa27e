use std::collections::VecDeque;
use std::time::{Duration, Instant};

use framelift_core::{Effect, Memory, Result, Timing, Timings};
use framelift_vulkan::{Context, ContextOptions};

use crate::{Gpu, Texture};

/// What one run cost.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// The GPU's time.
    pub gpu: Timings,
    /// The CPU's time in the back end's `record`.
    pub cpu: Duration,
}

/// One effect on a [`Gpu`].
pub struct Runner<E: Effect> {
    context: Context<E>,
    /// The serial number and recording time of each run in flight.
    in_flight: VecDeque<(u64, Duration)>,
    measurements: Vec<Measurement>,
    gpu: Gpu,
}

impl<E: Effect> Runner<E> {
    /// Creates the effect.
    pub fn new(gpu: &Gpu, options: &E::Options) -> Result<Self> {
        Self::timed(gpu, options, Timing::Off)
    }

    /// Creates the effect, and keeps a [`Measurement`] of each run.
    pub fn timed(gpu: &Gpu, options: &E::Options, timing: Timing) -> Result<Self> {
        let context = Context::with_options(gpu.device(), options, ContextOptions { timing, ..Default::default() })?;
        Ok(Self { context, in_flight: VecDeque::new(), measurements: Vec::new(), gpu: gpu.clone() })
    }

    /// Records and submits a frame, and waits only if several are in flight already.
    pub fn run(&mut self, frame: &E::Frame<Texture>) -> Result<E::Outcome> {
        let outcome = self.gpu.queue().submit(|commands, serial| {
            let start = Instant::now();
            // SAFETY: textures are always in the general layout, and wait for the GPU before they go.
            let outcome = unsafe { self.context.record(commands, serial, frame) }?;
            self.in_flight.push_back((serial, start.elapsed()));
            Ok(outcome)
        });
        self.retire();
        outcome
    }

    fn retire(&mut self) {
        let finished = self.gpu.queue().finished();
        while let Some((serial, cpu)) = self.in_flight.pop_front_if(|(serial, _)| *serial <= finished) {
            // SAFETY: its fence has signalled.
            unsafe { self.context.retire(serial) };
            self.measurements.extend(self.context.timings().map(|gpu| Measurement { gpu: gpu.clone(), cpu }));
        }
    }

    /// Waits for the GPU, and returns the measurements of the runs since the last call.
    pub fn finish(&mut self) -> Result<Vec<Measurement>> {
        self.gpu.finish()?;
        self.retire();
        Ok(std::mem::take(&mut self.measurements))
    }

    /// The effect.
    pub fn effect(&self) -> &E {
        self.context.effect()
    }

    /// Its device memory.
    pub fn memory(&self) -> Memory {
        self.context.memory()
    }

    /// Its latest report; after [`finish`](Self::finish), that of the last run that made one.
    pub fn report(&self) -> &[u8] {
        self.context.report()
    }
}

impl<E: Effect> Drop for Runner<E> {
    fn drop(&mut self) {
        // A lost device has nothing left to wait for.
        let _ = self.gpu.finish();
    }
}
