//! The one request in flight, and the cooldown that follows repeated misses.

use crate::Bypass;

/// This many misses in the last eight source frames start a cooldown.
const MISSES_FOR_COOLDOWN: u32 = 3;

#[derive(Clone, Copy)]
pub struct Job {
    pub frame: u64,
    pub arrival_ns: i64,
    pub ready_by_ns: i64,
    /// It has been counted as a miss.
    pub missed: bool,
    /// It was still running when the next source frame came, so no delay would have made it keep up.
    pub blocked_next: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Running,
    Cooldown {
        frames_left: u32,
    },
    Probing,
}

#[derive(Default)]
pub struct Health {
    pub job: Option<Job>,
    phase: Phase,
    /// A bit for each recent source frame, the newest lowest.
    misses: u8,
    pub cooldowns: u64,
}

impl Health {
    /// Counts a source frame, and says why it may not start a request.
    pub fn next_frame(&mut self, now_ns: i64, cooldown_frames: u32) -> Option<Bypass> {
        if let Some(job) = &mut self.job {
            job.blocked_next = true;
            if !job.missed && now_ns > job.ready_by_ns {
                job.missed = true;
                self.miss(cooldown_frames);
            }
        }
        self.misses <<= 1;
        if self.job.is_some() && self.phase == Phase::Running {
            self.miss(cooldown_frames);
        }
        if let Phase::Cooldown { frames_left } = self.phase {
            self.phase =
                if frames_left > 1 { Phase::Cooldown { frames_left: frames_left - 1 } } else { Phase::Probing };
            return Some(Bypass::Cooldown);
        }
        self.job.map(|_| Bypass::Busy)
    }

    pub fn is_probing(&self) -> bool {
        self.phase == Phase::Probing
    }

    /// Ends the job for `frame`, if it is the one in flight.
    pub fn finish(&mut self, frame: u64, succeeded: bool, now_ns: i64, cooldown_frames: u32) -> Option<Job> {
        let job = self.job.take_if(|job| job.frame == frame)?;
        if job.missed {
            return Some(job);
        }
        if !succeeded || now_ns > job.ready_by_ns || (job.blocked_next && self.is_probing()) {
            self.miss(cooldown_frames);
        } else if self.is_probing() {
            self.phase = Phase::Running;
        }
        Some(job)
    }

    fn miss(&mut self, cooldown_frames: u32) {
        if cooldown_frames == 0 || matches!(self.phase, Phase::Cooldown { .. }) {
            return;
        }
        self.misses |= 1;
        if self.is_probing() || self.misses.count_ones() >= MISSES_FOR_COOLDOWN {
            self.phase = Phase::Cooldown { frames_left: cooldown_frames };
            self.misses = 0;
            self.cooldowns += 1;
            // A job from before the cooldown must not pass for its probe.
            if let Some(job) = &mut self.job {
                job.missed = true;
            }
        }
    }
}
