use crate::Bypass;

/// What the scheduler has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    /// Source frames accepted.
    pub source_frames: u64,
    /// Real frames presented, less those that the display dropped.
    pub presented_real: u64,
    /// Generated frames presented, less those that the display dropped.
    pub presented_generated: u64,
    /// Source frames for which nothing was generated.
    pub bypassed: u64,
    /// Frames that were due but never appeared: late, failed, overtaken, or dropped by the display.
    pub dropped: u64,
    /// Real frames left out on purpose, because they fell between refreshes.
    pub skipped_real: u64,
    /// Cooldowns begun.
    pub cooldowns: u64,
    /// Why nothing was generated for the newest source frame; `None` if something was.
    pub bypass: Option<Bypass>,
    /// The recent source rate, leaving out hitches.
    pub source_hz: f64,
    /// The recent rate of new pictures on the screen.
    pub shown_hz: f64,
    /// The refresh rate in use, as feedback has refined it.
    pub refresh_hz: f64,
    /// The recent mean time from a source frame's arrival to the end of its request.
    pub generation_ns: u64,
    /// The recent mean of shown time minus content time.
    pub delay_ns: i64,
    /// That delay, less what real frames pay anyway: the time from content to arrival, and the present lead.
    pub added_delay_ns: i64,
    /// The delays and `shown_hz` come from display feedback. While there is none, they are the planned ones.
    pub measured: bool,
}
