//! Decides which frames to generate, and when real and generated frames reach the screen.
//!
//! Nothing here touches a GPU or reads a clock: every time is an argument, in nanoseconds on one non-zero
//! monotonic clock.
//!
//! - [`Scheduler`] is the closed loop that plans each frame.
//! - [`link`] joins it to a display link.
//! - [`log`] writes and reads what a display showed.
//! - [`Governor`] turns frame times into a render size.
//! - [`present`] holds swapchain policy, as plain functions.
//! - [`simulator`] runs the scheduler against a deterministic source, back end and display.
//!
//! ```
//! use framelift_pacing::{Config, Decision, Display, Mode, Outcome, Picture, Scheduler, SourceFrame};
//!
//! const MS: u64 = 1_000_000;
//! let scheduler = Scheduler::new(Config { mode: Mode::Fixed(2), ..Config::default() }, Display::fixed(100.0))?;
//! scheduler.submit(SourceFrame::new(1, 1000 * MS), 1000 * MS)?;
//! let Decision::Present(first) = scheduler.decide(1005 * MS) else { panic!() };
//! assert_eq!(first.picture, Picture::Real { frame: 1 });
//!
//! let request = scheduler.submit(SourceFrame::new(2, 1020 * MS), 1020 * MS)?.request().unwrap();
//! // The host generates a frame at each `request.samples[i].position`, and then:
//! scheduler.finish(request.frame, Outcome::Ready, 1022 * MS);
//! let Decision::Present(second) = scheduler.decide(request.samples[0].deadline_ns) else { panic!() };
//! assert_eq!(second.picture, Picture::Generated { frame: 2, index: 0 });
//! scheduler.shown(second.id, second.visible_ns);
//! # Ok::<(), framelift_pacing::Error>(())
//! ```

#![forbid(unsafe_code)]

mod config;
mod error;
mod frames;
mod governor;
pub mod link;
pub mod log;
pub mod present;
mod refresh;
mod scheduler;
pub mod simulator;
mod stats;

pub use config::{Config, Display, Mode, Policy, Queueing, Refresh};
pub use error::Error;
pub use frames::{Bypass, Decision, MAX_SAMPLES, Outcome, Picture, Present, Request, Sample, SourceFrame, Submission};
pub use governor::{Governor, GovernorConfig};
pub use refresh::RefreshEstimator;
pub use scheduler::Scheduler;
pub use stats::Stats;

const SECOND_NS: i64 = 1_000_000_000;

fn period_ns(rate_hz: f64) -> i64 {
    (SECOND_NS as f64 / rate_hz).round() as i64
}
