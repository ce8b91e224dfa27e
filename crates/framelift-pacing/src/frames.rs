//! What goes into the scheduler and what comes out.

use std::fmt;

use arrayvec::ArrayVec;

use crate::{Error, SECOND_NS};

/// The most frames generated for one pair: enough to take 15 frames a second to 240.
pub const MAX_SAMPLES: usize = 16;

/// Times stay below this, so that sums and differences of them fit an `i64`.
pub(crate) const TIME_LIMIT_NS: u64 = 1 << 62;
/// No frame takes this long to render, so times further apart come from two clocks.
const SAME_CLOCK_NS: u64 = 60 * SECOND_NS as u64;

/// A frame that the host rendered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceFrame {
    /// Rises by one with each rendered frame. Nothing is generated across a larger step.
    pub id: u64,
    /// The moment that the frame depicts: usually when the host sampled its input and its simulation.
    pub time_ns: u64,
    /// The frame does not continue the last one, as after a cut.
    pub reset: bool,
}

impl SourceFrame {
    /// A frame that continues the last one.
    pub const fn new(id: u64, time_ns: u64) -> Self {
        Self { id, time_ns, reset: false }
    }

    /// The checks of [`submit`](crate::Scheduler::submit), for a frame that follows `last`.
    pub fn validate(self, last: Option<Self>, arrival_ns: u64) -> Result<(), Error> {
        for (field, value) in [("time_ns", self.time_ns), ("arrival_ns", arrival_ns)] {
            if !(1..TIME_LIMIT_NS).contains(&value) {
                return Err(Error::InvalidTime { field, value });
            }
        }
        if self.time_ns.abs_diff(arrival_ns) > SAME_CLOCK_NS {
            return Err(Error::DifferentClocks { time_ns: self.time_ns, arrival_ns });
        }
        let Some(last) = last else { return Ok(()) };
        for (field, value, last) in [("id", self.id, last.id), ("time_ns", self.time_ns, last.time_ns)] {
            if value <= last {
                return Err(Error::NotIncreasing { field, value, last });
            }
        }
        Ok(())
    }
}

/// The scheduler's answer to a source frame. Either way the real frame's showing is planned.
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "boxing the request would allocate")]
pub enum Submission {
    /// Generate these frames, then call [`finish`](crate::Scheduler::finish).
    Generate(Request),
    /// Nothing is generated for this frame.
    Bypass(Bypass),
}

impl Submission {
    /// The request, if there is one.
    pub fn request(self) -> Option<Request> {
        match self {
            Self::Generate(request) => Some(request),
            Self::Bypass(_) => None,
        }
    }
}

/// All the frames to generate between two source frames.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// The id of the newer frame, which also names the request. The older one is `frame - 1`.
    pub frame: u64,
    /// At least one, in the order of showing.
    pub samples: ArrayVec<Sample, MAX_SAMPLES>,
    /// This is the one trial after a cooldown.
    pub probe: bool,
}

/// One frame to generate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// Strictly between the older frame, 0, and the newer, 1.
    pub position: f32,
    /// The moment to depict.
    pub time_ns: u64,
    /// A result that comes after this gives way to a real frame.
    pub ready_by_ns: u64,
    /// The latest time to call present.
    pub deadline_ns: u64,
    /// When it should appear.
    pub visible_ns: u64,
    /// It is dropped rather than made to appear after this.
    pub expiry_ns: u64,
}

/// How a request ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Every sample can be shown.
    Ready,
    /// None can.
    Failed,
}

/// Why nothing was generated for a source frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bypass {
    /// The mode is [`Off`](crate::Mode::Off).
    Off,
    /// It is the first frame, or the host reset history.
    Reset,
    /// The frame id jumped.
    FrameGap,
    /// The last request has not finished.
    Busy,
    /// Results were repeatedly late or failed.
    Cooldown,
    /// The source is below the least rate, or the pair spans over four seconds.
    SourceTooSlow,
    /// The source fills the display by itself.
    SourceFastEnough,
    /// No refresh is free between the pair, or none that a result could reach in time.
    NoSlot,
}

impl fmt::Display for Bypass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Off => "generation is switched off",
            Self::Reset => "there is no earlier frame to pair with",
            Self::FrameGap => "the frame id jumped",
            Self::Busy => "the last pair is still being generated",
            Self::Cooldown => "cooling down after late or failed results",
            Self::SourceTooSlow => "the source is too slow",
            Self::SourceFastEnough => "the source fills the display by itself",
            Self::NoSlot => "no refresh is free between the pair",
        })
    }
}

/// An image to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picture {
    /// A source frame.
    Real {
        /// Its id.
        frame: u64,
    },
    /// A generated frame.
    Generated {
        /// Its [`Request::frame`].
        frame: u64,
        /// Its place in [`Request::samples`].
        index: usize,
    },
}

impl Picture {
    /// The source frame that it is, or that it leads up to.
    pub const fn frame(self) -> u64 {
        let (Self::Real { frame } | Self::Generated { frame, .. }) = self;
        frame
    }

    /// Whether the host rendered it.
    pub const fn is_real(self) -> bool {
        matches!(self, Self::Real { .. })
    }
}

/// An order to present a picture now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Present {
    /// Rises by one from 1. Quote it to [`shown`](crate::Scheduler::shown).
    pub id: u64,
    /// What to present.
    pub picture: Picture,
    /// It is the last picture again, which holds a place in the FIFO queue.
    pub repeat: bool,
    /// The moment that it depicts. This never goes back.
    pub time_ns: u64,
    /// The latest time to call present.
    pub deadline_ns: u64,
    /// When it should appear.
    pub visible_ns: u64,
}

/// What the presenting thread should do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Present this, then ask again.
    Present(Present),
    /// Ask again at this time, or sooner if a frame is submitted or a request finishes.
    WaitUntil(u64),
    /// Ask again when a frame is submitted.
    Idle,
}
