//! The Vulkan side of a [`Runner`](crate::Runner).

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use framelift_core::{Effect, Result, Timing, Timings};
use framelift_vulkan::{Context, ContextOptions};

use super::Session;
use crate::Texture;

pub struct Runner<E: Effect> {
    pub context: Context<E>,
    pub recording_time: Duration,
    /// The serial number of each run in flight.
    in_flight: VecDeque<u64>,
    timings: Vec<Timings>,
    session: Arc<Session>,
}

impl<E: Effect> Runner<E> {
    pub fn new(session: &Arc<Session>, options: &E::Options, timing: Timing) -> Result<Self> {
        let context = Context::with_options(&session.device, options, ContextOptions { timing, ..Default::default() })?;
        let (recording_time, in_flight, timings) = Default::default();
        Ok(Self { context, recording_time, in_flight, timings, session: session.clone() })
    }

    pub fn run(&mut self, frame: &E::Frame<Texture>) -> Result<E::Outcome> {
        let mut recorded = None;
        let outcome = self.session.queue().submit(|commands, serial| {
            let start = Instant::now();
            // SAFETY: textures are always in the general layout, and wait for the GPU before they go.
            let outcome = unsafe { self.context.record(commands, serial, frame) }?;
            self.recording_time += start.elapsed();
            recorded = Some(serial);
            Ok(outcome)
        });
        match recorded {
            // SAFETY: the queue did not submit it.
            Some(serial) if outcome.is_err() => unsafe { self.context.abandon(serial) },
            _ => self.in_flight.extend(recorded),
        }
        self.retire();
        outcome
    }

    fn retire(&mut self) {
        let finished = self.session.queue().finished();
        while let Some(serial) = self.in_flight.pop_front_if(|serial| *serial <= finished) {
            // SAFETY: its fence has signalled.
            unsafe { self.context.retire(serial) };
            self.timings.extend(self.context.timings().cloned());
        }
    }

    pub fn finish(&mut self) -> Result<Vec<Timings>> {
        self.session.queue().finish()?;
        self.retire();
        Ok(std::mem::take(&mut self.timings))
    }
}

impl<E: Effect> Drop for Runner<E> {
    fn drop(&mut self) {
        // A lost device has nothing left to wait for.
        let _ = self.session.queue().finish();
    }
}
