//! The scheduler. It touches no GPU and reads no clock.

use framelift::pacing::{
    self, Config, Decision, Display, Mode, Outcome, Picture, Policy, Present, Queueing, Refresh, RefreshEstimator,
    Scheduler, SourceFrame, Submission,
};
use framelift::{Error, Result};

use crate::error::{fl_result, guard};
use crate::handles::Handles;
use crate::input::{array, choice, fill, given, out, read, truth};
use crate::pacing_stats::{FL_BYPASS_NONE, bypass_code, fl_bypass, fl_pacing_stats};
use crate::stream::FL_MAX_SAMPLES;

/// Decides which frames to generate, and when real and generated frames reach the screen. All its times are
/// nanoseconds on one monotonic clock that starts above zero.
pub struct fl_scheduler;

static SCHEDULERS: Handles<fl_scheduler, Scheduler> = Handles::new("scheduler");

const _: () = assert!(FL_MAX_SAMPLES == pacing::MAX_SAMPLES);

/// When the scheduler hands out presents.
pub type fl_queueing = u32;
/// Each one shortly before its refresh.
pub const FL_QUEUEING_JUST_IN_TIME: fl_queueing = 0;
/// A pair's frames at once, to be spaced by FIFO: for hosts with one queue.
pub const FL_QUEUEING_AHEAD: fl_queueing = 1;
/// A pair's frames at once, for a driver that holds each until its `visible_ns`.
pub const FL_QUEUEING_TIMED: fl_queueing = 2;

/// The scheduler's settings, and the display.
#[repr(C)]
#[derive(Default)]
pub struct fl_scheduler_desc {
    pub struct_size: u32,
    pub version: u32,
    /// The refresh rate, or the top rate of a variable display. A scheduler needs it; a presenter can find it.
    pub refresh_hz: f64,
    pub variable_refresh: u32,
    /// 2, 3 or 4 frames shown for each rendered one, or 1 for no generation. The default fills every refresh.
    pub factor: u32,
    /// Adds delay, so that fewer generated frames are late.
    pub prefer_quality: u32,
    pub queueing: fl_queueing,
    /// How long before a refresh to call present. The default is a millisecond.
    pub present_lead_ns: u64,
    /// The highest rate at which to start frames.
    pub source_cap_hz: f64,
    /// With the default factor, generation steps aside below this source rate, and from this share of the refresh rate.
    pub min_source_hz: f64,
    pub max_source_share: f64,
    /// Where the generated frame lies in its pair at factor 2. By default that follows from its refresh.
    pub sample_position: f32,
    /// The most frames to generate for one pair.
    pub max_samples: u32,
    /// Source frames to sit out after repeated misses.
    pub cooldown_frames: u32,
}

pub(crate) fn refused(error: pacing::Error) -> Error {
    Error::invalid("an argument", "refused", error.to_string())
}

impl fl_scheduler_desc {
    pub(crate) fn to_rust(&self) -> Result<(Config, Display)> {
        let (usual, fixed) = (Config::default(), Display::fixed(self.refresh_hz));
        let config = Config {
            mode: choice(
                "factor",
                self.factor,
                &[Mode::Adaptive, Mode::Off, Mode::Fixed(2), Mode::Fixed(3), Mode::Fixed(4)],
            )?,
            policy: choice("prefer_quality", self.prefer_quality, &[Policy::Balanced, Policy::Quality])?,
            queueing: choice("queueing", self.queueing, &[Queueing::JustInTime, Queueing::Ahead, Queueing::Timed])?,
            sample_position: given(self.sample_position),
            max_samples: given(self.max_samples as usize).unwrap_or(usual.max_samples),
            min_source_hz: self.min_source_hz,
            max_source_share: given(self.max_source_share).unwrap_or(usual.max_source_share),
            source_cap_hz: given(self.source_cap_hz),
            cooldown_frames: given(self.cooldown_frames).unwrap_or(usual.cooldown_frames),
        };
        let display = Display {
            refresh: choice("variable_refresh", self.variable_refresh, &[Refresh::Fixed, Refresh::Variable])?,
            present_lead_ns: given(self.present_lead_ns).unwrap_or(fixed.present_lead_ns),
            ..fixed
        };
        Ok((config, display))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_scheduler_create(
    desc: *const fl_scheduler_desc,
    scheduler: *mut *mut fl_scheduler,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        SCHEDULERS.create(scheduler, || {
            let (config, display) = read("desc", desc)?.to_rust()?;
            Scheduler::new(config, display).map_err(refused)
        })
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn fl_scheduler_destroy(scheduler: *mut fl_scheduler) -> fl_result {
    guard(|| SCHEDULERS.destroy(scheduler))
}

fn with_scheduler(scheduler: *mut fl_scheduler, work: impl FnOnce(&Scheduler) -> Result<()>) -> fl_result {
    guard(|| work(&*SCHEDULERS.get(scheduler)?))
}

/// Changes the settings from the next source frame on. The fields about the display are not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_scheduler_configure(
    scheduler: *mut fl_scheduler,
    desc: *const fl_scheduler_desc,
) -> fl_result {
    // SAFETY: the caller's promise.
    with_scheduler(scheduler, |it| it.configure(unsafe { read("desc", desc) }?.to_rust()?.0).map_err(refused))
}

/// Takes `refresh_hz`, `variable_refresh` and `present_lead_ns`, and forgets what feedback taught of the old display.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_scheduler_set_display(
    scheduler: *mut fl_scheduler,
    desc: *const fl_scheduler_desc,
) -> fl_result {
    // SAFETY: the caller's promise.
    with_scheduler(scheduler, |it| it.set_display(unsafe { read("desc", desc) }?.to_rust()?.1).map_err(refused))
}

/// The frames to generate between a source frame and the one before it.
#[repr(C)]
#[derive(Default)]
pub struct fl_request {
    pub struct_size: u32,
    pub version: u32,
    /// The moment that each depicts.
    pub times_ns: [u64; FL_MAX_SAMPLES],
    /// A result that comes after this gives way to a real frame.
    pub ready_by_ns: [u64; FL_MAX_SAMPLES],
    /// The latest time to call present, when each should appear, and when it is dropped rather than shown.
    pub deadlines_ns: [u64; FL_MAX_SAMPLES],
    pub visible_ns: [u64; FL_MAX_SAMPLES],
    pub expiry_ns: [u64; FL_MAX_SAMPLES],
    pub count: u32,
    /// Why `count` is 0.
    pub bypass: fl_bypass,
    /// This is the one trial after a cooldown.
    pub probe: u32,
}

/// Takes source frame `id`, which depicts `time_ns` and was handed over at `arrival_ns`. If `request->count` is above
/// 0, generate those frames and call fl_scheduler_finish.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_scheduler_submit(
    scheduler: *mut fl_scheduler,
    id: u64,
    time_ns: u64,
    reset: u32,
    arrival_ns: u64,
    request: *mut fl_request,
) -> fl_result {
    with_scheduler(scheduler, |scheduler| {
        // SAFETY: the caller's promise.
        let request = unsafe { fill("request", request) }?;
        let frame = SourceFrame { reset: truth("reset", reset)?, ..SourceFrame::new(id, time_ns) };
        (request.count, request.bypass, request.probe) = match scheduler.submit(frame, arrival_ns).map_err(refused)? {
            Submission::Bypass(bypass) => (0, bypass_code(bypass), 0),
            Submission::Generate(asked) => {
                for (index, sample) in asked.samples.iter().enumerate() {
                    (request.times_ns[index], request.ready_by_ns[index]) = (sample.time_ns, sample.ready_by_ns);
                    (request.deadlines_ns[index], request.visible_ns[index]) = (sample.deadline_ns, sample.visible_ns);
                    request.expiry_ns[index] = sample.expiry_ns;
                }
                (asked.samples.len() as u32, FL_BYPASS_NONE, asked.probe.into())
            }
        };
        Ok(())
    })
}

/// Reports that the request for source frame `id` ended at `now_ns`.
#[unsafe(no_mangle)]
pub extern "C" fn fl_scheduler_finish(scheduler: *mut fl_scheduler, id: u64, failed: u32, now_ns: u64) -> fl_result {
    with_scheduler(scheduler, |scheduler| {
        scheduler.finish(id, choice("failed", failed, &[Outcome::Ready, Outcome::Failed])?, now_ns);
        Ok(())
    })
}

/// What the presenting thread should do next.
#[repr(C)]
#[derive(Default)]
pub struct fl_decision {
    pub struct_size: u32,
    pub version: u32,
    /// If not 0, present now and ask again; this number is what fl_scheduler_shown takes.
    pub present_id: u64,
    /// Otherwise, when to ask again, or sooner if a frame or a result comes. 0 is only then.
    pub wait_until_ns: u64,
    /// The source frame to present, or the one whose request made the picture.
    pub frame_id: u64,
    /// The latest time to call present, and when the picture should appear.
    pub deadline_ns: u64,
    pub visible_ns: u64,
    /// Whether to present the generated frame at `index` in that request.
    pub generated: u32,
    pub index: u32,
    /// The moment that the picture depicts.
    pub time_ns: u64,
    /// It is the last picture again, which holds a place in the FIFO queue.
    pub repeat: u32,
}

impl fl_decision {
    fn set(&mut self, decision: Decision) {
        *self = Self { struct_size: self.struct_size, version: self.version, ..Default::default() };
        match decision {
            Decision::Idle => {}
            Decision::WaitUntil(time_ns) => self.wait_until_ns = time_ns,
            Decision::Present(Present { id, picture, repeat, time_ns, deadline_ns, visible_ns }) => {
                (self.present_id, self.frame_id, self.repeat) = (id, picture.frame(), repeat.into());
                (self.time_ns, self.deadline_ns, self.visible_ns) = (time_ns, deadline_ns, visible_ns);
                if let Picture::Generated { index, .. } = picture {
                    (self.generated, self.index) = (1, index as u32);
                }
            }
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_scheduler_decide(
    scheduler: *mut fl_scheduler,
    now_ns: u64,
    decision: *mut fl_decision,
) -> fl_result {
    // SAFETY: the caller's promise.
    with_scheduler(scheduler, |it| unsafe { fill("decision", decision) }.map(|filled| filled.set(it.decide(now_ns))))
}

/// For hosts that a display link calls once a refresh, in place of fl_scheduler_decide: what to present by
/// `deadline_ns`, so that it appears at `visible_ns`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_scheduler_decide_for_refresh(
    scheduler: *mut fl_scheduler,
    deadline_ns: u64,
    visible_ns: u64,
    decision: *mut fl_decision,
) -> fl_result {
    with_scheduler(scheduler, |scheduler| {
        // SAFETY: the caller's promise.
        let decision = unsafe { fill("decision", decision) }?;
        decision.set(scheduler.decide_for_refresh(deadline_ns, visible_ns).map_or(Decision::Idle, Decision::Present));
        Ok(())
    })
}

/// Reports when a present appeared; 0 means that it was dropped. Reports may be late or missing.
#[unsafe(no_mangle)]
pub extern "C" fn fl_scheduler_shown(scheduler: *mut fl_scheduler, present_id: u64, shown_ns: u64) -> fl_result {
    guard(|| SCHEDULERS.get(scheduler).map(|scheduler| scheduler.shown(present_id, shown_ns)))
}

/// Drops every planned present and starts afresh, as after a swapchain is lost.
#[unsafe(no_mangle)]
pub extern "C" fn fl_scheduler_flush(scheduler: *mut fl_scheduler) -> fl_result {
    guard(|| SCHEDULERS.get(scheduler).map(|scheduler| scheduler.flush()))
}

/// When to start the next frame, so that it waits in no queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_scheduler_next_frame_start(
    scheduler: *mut fl_scheduler,
    now_ns: u64,
    start_ns: *mut u64,
) -> fl_result {
    with_scheduler(scheduler, |it| {
        // SAFETY: the caller's promise.
        unsafe { out("start_ns", start_ns) }.map(|out| _ = out.write(it.next_frame_start_ns(now_ns)))
    })
}

/// Whether source frame `id`, or what was generated for it, may still be asked for. If not, its images can be reused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_scheduler_is_in_use(scheduler: *mut fl_scheduler, id: u64, in_use: *mut u32) -> fl_result {
    // SAFETY: the caller's promise.
    with_scheduler(scheduler, |it| unsafe { out("in_use", in_use) }.map(|out| _ = out.write(it.is_in_use(id).into())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_scheduler_get_stats(
    scheduler: *mut fl_scheduler,
    stats: *mut fl_pacing_stats,
) -> fl_result {
    // SAFETY: the caller's promise.
    with_scheduler(scheduler, |it| unsafe { fill("stats", stats) }.map(|stats| stats.set(&it.stats())))
}

/// Finds a display's refresh period from the intervals between frames that were queued back to back, oldest first.
/// It is 0 until the last nine mostly agree on one that a display could have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_estimate_refresh(intervals_ns: *const u64, count: u32, period_ns: *mut u64) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let mut estimator = RefreshEstimator::default();
        array("intervals_ns", intervals_ns, count)?.iter().for_each(|&interval_ns| estimator.observe(interval_ns));
        out("period_ns", period_ns)?.write(estimator.period_ns().unwrap_or(0));
        Ok(())
    })
}
