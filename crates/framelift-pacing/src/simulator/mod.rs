//! A deterministic source, back end and display, to measure pacing without any of them.
//!
//! ```
//! use framelift_pacing::simulator::{Scenario, Setup};
//!
//! let report = Setup::new(47.0, 120.0, Scenario::Jitter).run()?;
//! assert!(report.error_spread_ns < report.open_loop_spread_ns / 2);
//! # Ok::<(), framelift_pacing::Error>(())
//! ```

mod open_loop;
mod panel;
mod report;
mod world;

pub use panel::Panel;
pub use report::{Cadence, Report, Shown};

use crate::error::require;
use crate::{Config, Display, Error, Mode, Refresh, Scheduler};

/// The source and display rates that the documented figures cover.
pub const RATES_HZ: [(f64, f64); 6] =
    [(30.0, 60.0), (40.0, 80.0), (60.0, 120.0), (40.0, 120.0), (30.0, 120.0), (47.0, 120.0)];

/// Figures leave out this many source frames at the start, while the delay settles.
pub const WARM_UP_FRAMES: usize = 64;

/// What goes wrong. Faults begin halfway through the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenario {
    /// Nothing.
    Stable,
    /// Content times and arrival times are each off by up to 2 ms either way, uniformly and independently.
    Jitter,
    /// One frame takes 100 ms longer.
    LongFrame,
    /// For 30 source frames, generation takes two and a half source periods.
    SlowBackEnd,
    /// The display goes dark for 50 ms, and comes back 20% faster.
    ModeChange,
    /// The thread that calls the scheduler stalls for two and a half refreshes.
    LateCallback,
}

impl Scenario {
    /// Every scenario.
    pub const ALL: [Self; 6] =
        [Self::Stable, Self::Jitter, Self::LongFrame, Self::SlowBackEnd, Self::ModeChange, Self::LateCallback];

    /// Its name in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Stable => "stable",
            Self::Jitter => "jitter",
            Self::LongFrame => "long_frame",
            Self::SlowBackEnd => "slow_back_end",
            Self::ModeChange => "mode_change",
            Self::LateCallback => "late_callback",
        }
    }
}

/// One run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    /// The source's rate when nothing holds it back, 1 to 10000.
    pub source_hz: f64,
    /// The display.
    pub display: Display,
    /// What the scheduler is told of the display, if that is something else.
    pub believed_display: Option<Display>,
    /// The scheduler's settings.
    pub config: Config,
    /// What goes wrong.
    pub scenario: Scenario,
    /// The length of the run in source frames, 100 to 100000.
    pub frames: usize,
    /// Picks the jitter, and the phase between the source and the display.
    pub seed: u64,
    /// The time to generate a pair's frames.
    pub generation_ns: u64,
    /// Rendering, generation and presents share one GPU queue, on which each frame renders for this long.
    pub shared_queue_render_ns: Option<u64>,
    /// The host starts frames when the scheduler says so, not on its own clock.
    pub follows_frame_start: bool,
    /// The scenario's jitter is in arrival times only.
    pub steady_content: bool,
    /// The display reports when frames appear.
    pub feedback: bool,
}

impl Setup {
    /// Adaptive mode on fixed refresh, with feedback, and 2 ms to generate.
    pub fn new(source_hz: f64, display_hz: f64, scenario: Scenario) -> Self {
        Self {
            source_hz,
            display: Display::fixed(display_hz),
            believed_display: None,
            config: Config::default(),
            scenario,
            frames: 600,
            seed: 1,
            generation_ns: 2_000_000,
            shared_queue_render_ns: None,
            follows_frame_start: false,
            steady_content: false,
            feedback: true,
        }
    }

    /// The mode's factor, or else the largest that fits the display.
    pub fn factor(&self) -> u8 {
        match self.config.mode {
            Mode::Fixed(factor) => factor,
            Mode::Off => 1,
            Mode::Adaptive => ((self.display.rate_hz / self.source_hz) as u8).clamp(2, 4),
        }
    }

    /// The interval between pictures when all is well, on a display that refreshes every `refresh_ns`.
    pub fn due_interval_ns(&self, refresh_ns: u64) -> u64 {
        let even_ns = match self.config.mode {
            Mode::Adaptive => refresh_ns,
            _ => crate::period_ns(self.source_hz * f64::from(self.factor())) as u64,
        };
        match self.display.refresh {
            Refresh::Fixed => (even_ns - even_ns / 1000).div_ceil(refresh_ns) * refresh_ns,
            Refresh::Variable => even_ns.max(refresh_ns),
        }
    }

    /// Runs the scheduler, and the open-loop pacer under the same conditions.
    pub fn run(&self) -> Result<Report, Error> {
        require((1.0..=10_000.0).contains(&self.source_hz), "source_hz", self.source_hz, "from 1 to 10000")?;
        require((100..=100_000).contains(&self.frames), "frames", self.frames as f64, "from 100 to 100000")?;
        let work_ns = self.generation_ns.max(self.shared_queue_render_ns.unwrap_or(0));
        require(work_ns <= crate::SECOND_NS as u64, "generation_ns", work_ns as f64, "at most a second")?;
        self.display.validate()?;
        let mut scheduler = Scheduler::new(self.config, self.believed_display.unwrap_or(self.display))?;
        let closed = world::run(self, &mut scheduler);
        let open = world::run(self, &mut open_loop::OpenLoop::new(self.factor()));
        Ok(Report::new(self, closed, open, scheduler.stats()))
    }
}
