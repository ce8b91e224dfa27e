//! What the host asks for, and what it knows of its display.

use std::fmt;
use std::str::FromStr;

use crate::error::require;
use crate::{Error, MAX_SAMPLES};

/// How many frames to generate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Real frames only, each as soon as the display can take it.
    Off,
    /// 2, 3 or 4 frames shown for each source frame, the real one among them.
    Fixed(u8),
    /// A new picture on every refresh, whatever the source rate. Real frames between refreshes are skipped.
    #[default]
    Adaptive,
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Off => formatter.pad("off"),
            Self::Fixed(factor) => factor.fmt(formatter),
            Self::Adaptive => formatter.pad("adaptive"),
        }
    }
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().as_str() {
            "off" => Ok(Self::Off),
            "adaptive" => Ok(Self::Adaptive),
            "2" | "2x" => Ok(Self::Fixed(2)),
            "3" | "3x" => Ok(Self::Fixed(3)),
            "4" | "4x" => Ok(Self::Fixed(4)),
            _ => Err(format!("factor is {text:?}; it must be adaptive, 2, 3, 4 or off")),
        }
    }
}

/// The trade between delay and the risk that a generated frame is late.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    /// The shortest delay that recent frames would have met. A result must be ready by its present deadline.
    #[default]
    Balanced,
    /// One more refresh of delay (half of one in adaptive mode). A late result may be shown until it expires.
    Quality,
}

/// When the scheduler hands out presents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Queueing {
    /// Each one shortly before its refresh, once its picture is ready. For hosts whose presents do not wait behind
    /// their rendering.
    #[default]
    JustInTime,
    /// A pair's frames at once, to wait on the GPU and be spaced by FIFO, with repeats to fill gaps. For hosts with
    /// one queue. It acts as `JustInTime` where FIFO cannot do that: on variable refresh, and for pairs of over
    /// eight refreshes.
    Ahead,
    /// A pair's frames at once, for a driver that holds each until its `visible_ns`.
    Timed,
}

/// The scheduler's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Config {
    /// How many frames to generate.
    pub mode: Mode,
    /// Delay against headroom.
    pub policy: Policy,
    /// When presents are handed out.
    pub queueing: Queueing,
    /// Where the generated frame lies in its pair at 2x, between 0 and 1. `None` derives it from its display slot.
    pub sample_position: Option<f32>,
    /// The most frames to generate for one pair, 1 to [`MAX_SAMPLES`].
    pub max_samples: usize,
    /// Adaptive mode steps aside below this source rate, 0 to 1000.
    pub min_source_hz: f64,
    /// Adaptive mode steps aside from this share of the refresh rate upwards, above 0 and at most 1.
    pub max_source_share: f64,
    /// The highest rate at which to tell the host to start frames, 1 to 10000.
    pub source_cap_hz: Option<f64>,
    /// Source frames to sit out after repeated misses, at most 1000. With 0, generation never pauses.
    pub cooldown_frames: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            policy: Policy::default(),
            queueing: Queueing::default(),
            sample_position: None,
            max_samples: MAX_SAMPLES,
            min_source_hz: 0.0,
            max_source_share: 1.0,
            source_cap_hz: None,
            // With the job that missed and the probe, cadence is back within ten frames of a fault's end.
            cooldown_frames: 5,
        }
    }
}

impl Config {
    /// Checks every field against its range.
    pub fn validate(&self) -> Result<(), Error> {
        if let Mode::Fixed(factor) = self.mode {
            require((2..=4).contains(&factor), "factor", factor.into(), "2, 3 or 4")?;
        }
        if let Some(position) = self.sample_position {
            require(position > 0.0 && position < 1.0, "sample_position", position.into(), "between 0 and 1")?;
        }
        if let Some(cap_hz) = self.source_cap_hz {
            require((1.0..=10_000.0).contains(&cap_hz), "source_cap_hz", cap_hz, "from 1 to 10000")?;
        }
        let Self { max_samples, min_source_hz, max_source_share: share, cooldown_frames, .. } = *self;
        require((1..=MAX_SAMPLES).contains(&max_samples), "max_samples", max_samples as f64, "from 1 to 16")?;
        require((0.0..=1000.0).contains(&min_source_hz), "min_source_hz", min_source_hz, "from 0 to 1000")?;
        require(share > 0.0 && share <= 1.0, "max_source_share", share, "above 0 and at most 1")?;
        require(cooldown_frames <= 1000, "cooldown_frames", cooldown_frames.into(), "at most 1000")
    }
}

/// How a display decides when to refresh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Refresh {
    /// At a steady rate.
    #[default]
    Fixed,
    /// When a frame arrives, up to a top rate.
    Variable,
}

/// What the host knows of its display. Feedback refines it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Display {
    /// Fixed or variable.
    pub refresh: Refresh,
    /// The refresh rate, or the top rate of a variable display, 1 to 2000.
    pub rate_hz: f64,
    /// How long before a refresh to call present, at most a second. Half of it is slack for a late wake-up.
    pub present_lead_ns: u64,
}

impl Display {
    /// Covers a copy to the swapchain, the driver's flip and a thread's wake-up.
    const DEFAULT_PRESENT_LEAD_NS: u64 = 1_000_000;

    /// A display that refreshes at `rate_hz`.
    pub const fn fixed(rate_hz: f64) -> Self {
        Self { refresh: Refresh::Fixed, rate_hz, present_lead_ns: Self::DEFAULT_PRESENT_LEAD_NS }
    }

    /// A display that refreshes when a frame arrives, at up to `top_rate_hz`.
    pub const fn variable(top_rate_hz: f64) -> Self {
        Self { refresh: Refresh::Variable, ..Self::fixed(top_rate_hz) }
    }

    /// Checks every field against its range.
    pub fn validate(&self) -> Result<(), Error> {
        require((1.0..=2000.0).contains(&self.rate_hz), "rate_hz", self.rate_hz, "from 1 to 2000")?;
        let lead_ns = self.present_lead_ns;
        require(lead_ns <= crate::SECOND_NS as u64, "present_lead_ns", lead_ns as f64, "at most a second")
    }
}
