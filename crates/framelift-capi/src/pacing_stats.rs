//! What the scheduler and the presenter both report.

use framelift::pacing::{Bypass, Stats};

/// Why nothing is generated for a source frame.
pub type fl_bypass = u32;
pub const FL_BYPASS_NONE: fl_bypass = 0;
pub const FL_BYPASS_OFF: fl_bypass = 1;
pub const FL_BYPASS_RESET: fl_bypass = 2;
pub const FL_BYPASS_FRAME_GAP: fl_bypass = 3;
/// The last request has not finished.
pub const FL_BYPASS_BUSY: fl_bypass = 4;
/// Results were repeatedly late or failed.
pub const FL_BYPASS_COOLDOWN: fl_bypass = 5;
pub const FL_BYPASS_SOURCE_TOO_SLOW: fl_bypass = 6;
pub const FL_BYPASS_SOURCE_FAST_ENOUGH: fl_bypass = 7;
/// No refresh is free between the pair.
pub const FL_BYPASS_NO_SLOT: fl_bypass = 8;

pub(crate) fn bypass_code(bypass: Bypass) -> fl_bypass {
    match bypass {
        Bypass::Off => FL_BYPASS_OFF,
        Bypass::Reset => FL_BYPASS_RESET,
        Bypass::FrameGap => FL_BYPASS_FRAME_GAP,
        Bypass::Busy => FL_BYPASS_BUSY,
        Bypass::Cooldown => FL_BYPASS_COOLDOWN,
        Bypass::SourceTooSlow => FL_BYPASS_SOURCE_TOO_SLOW,
        Bypass::SourceFastEnough => FL_BYPASS_SOURCE_FAST_ENOUGH,
        Bypass::NoSlot => FL_BYPASS_NO_SLOT,
    }
}

/// What a scheduler has done so far.
#[repr(C)]
#[derive(Default)]
pub struct fl_pacing_stats {
    pub struct_size: u32,
    pub version: u32,
    pub source_frames: u64,
    pub presented_real: u64,
    pub presented_generated: u64,
    /// Source frames for which nothing was generated.
    pub bypassed: u64,
    /// Frames that were due but never appeared.
    pub dropped: u64,
    pub source_hz: f64,
    pub shown_hz: f64,
    /// The recent delay beyond what real frames pay anyway.
    pub added_delay_ns: i64,
    /// That delay and `shown_hz` come from display feedback, and are not just the planned ones.
    pub measured: u32,
    /// Why nothing was generated for the newest source frame.
    pub bypass: fl_bypass,
    /// Real frames left out on purpose, because they fell between refreshes.
    pub skipped_real: u64,
    pub cooldowns: u64,
    /// The refresh rate in use, as feedback has refined it.
    pub refresh_hz: f64,
    /// The recent mean time from a source frame's arrival to the end of its request.
    pub generation_ns: u64,
    /// The recent mean of shown time minus content time.
    pub delay_ns: i64,
}

impl fl_pacing_stats {
    pub(crate) fn set(&mut self, found: &Stats) {
        *self = Self {
            source_frames: found.source_frames,
            presented_real: found.presented_real,
            presented_generated: found.presented_generated,
            bypassed: found.bypassed,
            dropped: found.dropped,
            source_hz: found.source_hz,
            shown_hz: found.shown_hz,
            added_delay_ns: found.added_delay_ns,
            measured: found.measured.into(),
            bypass: found.bypass.map_or(FL_BYPASS_NONE, bypass_code),
            skipped_real: found.skipped_real,
            cooldowns: found.cooldowns,
            refresh_hz: found.refresh_hz,
            generation_ns: found.generation_ns,
            delay_ns: found.delay_ns,
            ..*self
        };
    }
}
