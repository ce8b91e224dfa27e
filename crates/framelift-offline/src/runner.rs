use std::time::Duration;

use framelift_core::{Effect, Memory, Result, Timing, Timings};

use crate::gpu::Session;
use crate::{Gpu, Texture, vulkan};

/// One effect on a [`Gpu`].
pub struct Runner<E: Effect>(Played<E>);

enum Played<E: Effect> {
    Vulkan(Box<vulkan::Runner<E>>),
    #[cfg(feature = "wgpu")]
    Wgpu(Box<crate::wgpu::Runner<E>>),
}

/// Evaluates the same expression on either back end's runner.
macro_rules! on_either {
    ($played:expr, $runner:ident => $work:expr) => {
        match $played {
            Played::Vulkan($runner) => $work,
            #[cfg(feature = "wgpu")]
            Played::Wgpu($runner) => $work,
        }
    };
}

impl<E: Effect> Runner<E> {
    /// Creates the effect.
    pub fn new(gpu: &Gpu, options: &E::Options) -> Result<Self> {
        Self::timed(gpu, options, Timing::Off)
    }

    /// Creates the effect, and keeps the [`Timings`] of each run.
    pub fn timed(gpu: &Gpu, options: &E::Options, timing: Timing) -> Result<Self> {
        Ok(Self(match &gpu.0 {
            Session::Vulkan(session) => Played::Vulkan(vulkan::Runner::new(session, options, timing)?.into()),
            #[cfg(feature = "wgpu")]
            Session::Wgpu(session) => Played::Wgpu(crate::wgpu::Runner::new(session, options, timing)?.into()),
        }))
    }

    /// Records and submits a frame, and waits only if several are in flight already.
    pub fn run(&mut self, frame: &E::Frame<Texture>) -> Result<E::Outcome> {
        on_either!(&mut self.0, runner => runner.run(frame))
    }

    /// Waits for the GPU, and returns the times of the runs since the last call.
    pub fn finish(&mut self) -> Result<Vec<Timings>> {
        on_either!(&mut self.0, runner => runner.finish())
    }

    /// The CPU's time so far in recording; on wgpu, with that in `CommandEncoder::finish`.
    pub fn recording_time(&self) -> Duration {
        on_either!(&self.0, runner => runner.recording_time)
    }

    /// The effect.
    pub fn effect(&self) -> &E {
        on_either!(&self.0, runner => runner.context.effect())
    }

    /// Its device memory.
    pub fn memory(&self) -> Memory {
        on_either!(&self.0, runner => runner.context.memory())
    }

    /// Its latest report; after [`finish`](Self::finish), that of the last run that made one.
    pub fn report(&self) -> &[u8] {
        on_either!(&self.0, runner => runner.context.report())
    }
}
