//! The scheduler: a lock around a state machine that never calls out and never allocates.

mod delay;
mod health;
mod plan;
mod recent;
mod screen;
mod state;
mod tally;
mod timeline;

#[cfg(test)]
mod interleavings;

use std::sync::PoisonError;
#[cfg(not(test))]
use std::sync::{Mutex, MutexGuard};

#[cfg(test)]
use loom::sync::{Mutex, MutexGuard};

use crate::frames::TIME_LIMIT_NS;
use crate::{Config, Decision, Display, Error, Outcome, Present, SourceFrame, Stats, Submission};
use state::State;

fn signed(time_ns: u64) -> i64 {
    time_ns.min(TIME_LIMIT_NS) as i64
}

/// Zero means "dropped", so no time that the scheduler gives out is zero.
fn unsigned(time_ns: i64) -> u64 {
    time_ns.max(1) as u64
}

/// Plans which frames to generate and when each frame is presented. Any thread may call any method.
///
/// The host calls [`submit`](Self::submit) for each rendered frame, runs the request that may come back and reports it
/// to [`finish`](Self::finish). Its presenting thread follows [`decide`](Self::decide), and passes real display times
/// to [`shown`](Self::shown) if it has them.
pub struct Scheduler {
    state: Mutex<State>,
}

impl Scheduler {
    /// A scheduler that has seen no frame.
    pub fn new(config: Config, display: Display) -> Result<Self, Error> {
        config.validate()?;
        display.validate()?;
        Ok(Self { state: Mutex::new(State::new(config, display)) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The settings in use.
    pub fn config(&self) -> Config {
        self.state().config
    }

    /// Changes the settings from the next source frame on. A request in flight must still be finished.
    pub fn configure(&self, config: Config) -> Result<(), Error> {
        config.validate()?;
        self.state().configure(config);
        Ok(())
    }

    /// Reports a new display or display mode, and forgets what feedback taught about the old one.
    pub fn set_display(&self, display: Display) -> Result<(), Error> {
        display.validate()?;
        self.state().screen.set_display(display);
        Ok(())
    }

    /// Takes a frame that the host handed over at `arrival_ns`, and plans its showing.
    pub fn submit(&self, frame: SourceFrame, arrival_ns: u64) -> Result<Submission, Error> {
        self.state().submit(frame, arrival_ns)
    }

    /// Reports that the request for `frame` ended at `now_ns`. A request that is not in flight is ignored.
    pub fn finish(&self, frame: u64, outcome: Outcome, now_ns: u64) {
        self.state().finish(frame, outcome, signed(now_ns));
    }

    /// Says what to present now, or when to ask again.
    pub fn decide(&self, now_ns: u64) -> Decision {
        self.state().decide(signed(now_ns))
    }

    /// For hosts that a display link calls once a refresh, in place of [`decide`](Self::decide): what to present by
    /// `deadline_ns` so that it appears at `visible_ns`.
    pub fn decide_for_refresh(&self, deadline_ns: u64, visible_ns: u64) -> Option<Present> {
        let mut state = self.state();
        state.screen.follow_link(signed(deadline_ns), signed(visible_ns));
        match state.decide(signed(deadline_ns)) {
            Decision::Present(present) => Some(present),
            Decision::WaitUntil(_) | Decision::Idle => None,
        }
    }

    /// Reports when a present appeared; zero means that it was dropped. Reports may be late or missing.
    pub fn shown(&self, present_id: u64, shown_ns: u64) {
        self.state().shown(present_id, signed(shown_ns));
    }

    /// When the host should start the frame after the newest submitted one, so that it waits in no queue.
    /// Never before `now_ns`.
    pub fn next_frame_start_ns(&self, now_ns: u64) -> u64 {
        self.state().next_frame_start_ns().map_or(now_ns, |start_ns| unsigned(start_ns).max(now_ns))
    }

    /// Whether a source frame, or what was generated for it, may still be asked for. Once it is not, it never is
    /// again, and its images can be reused.
    pub fn is_in_use(&self, frame: u64) -> bool {
        self.state().is_in_use(frame)
    }

    /// Drops every planned present and starts history afresh, as after a swapchain is lost.
    pub fn flush(&self) {
        self.state().flush();
    }

    /// Counts, rates and delays.
    pub fn stats(&self) -> Stats {
        self.state().stats()
    }
}
