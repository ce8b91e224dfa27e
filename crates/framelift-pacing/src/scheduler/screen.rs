//! A model of the display: when it refreshes, how early a present must come, and how full its queue is.
//! Feedback corrects all three.

use std::collections::VecDeque;

use crate::{Display, Picture, Refresh, RefreshEstimator, SECOND_NS, period_ns};

/// Presents awaiting feedback; more than any swapchain holds.
const MAX_SENT: usize = 64;
/// Gains of the loop that locks onto the refreshes: critically damped, and slow enough to average out the wake-up
/// noise in times that come from waiting.
const PHASE_DIVISOR: i64 = 8;
const PERIOD_DIVISOR: i64 = 256;
/// The loop trims the period by at most this fraction; a larger difference is another display mode.
const TRIM_DIVISOR: i64 = 16;
/// A present that was on time and still missed its refresh is remembered for this many more. A third such miss while
/// two are remembered shows the lead too short.
const MISS_MEMORY: u32 = 128;
/// Compositors add up to two refreshes.
const MAX_EXTRA_LEAD_REFRESHES: i64 = 2;

/// A present that was handed out.
#[derive(Clone, Copy)]
pub struct Sent {
    pub id: u64,
    pub picture: Picture,
    pub repeat: bool,
    pub content_ns: i64,
    /// The part of its delay that real frames pay too.
    pub base_delay_ns: i64,
    pub visible_ns: i64,
    /// When it was both handed out and ready; `None` while its request runs.
    pub handed_ns: Option<i64>,
}

pub struct Screen {
    display: Display,
    nominal_period_ns: i64,
    pub period_ns: i64,
    pub lead_ns: i64,
    /// The time of one refresh.
    anchor_ns: i64,
    /// When the newest present is expected to appear.
    pub last_visible_ns: i64,
    sent: VecDeque<Sent>,
    /// The newest present with feedback, and when it appeared.
    last_shown: Option<(Sent, i64)>,
    lead_misses: u32,
    phase_error_ns: i64,
    estimator: RefreshEstimator,
}

impl Screen {
    pub fn new(display: Display) -> Self {
        Self::with_queue(display, 0, VecDeque::with_capacity(MAX_SENT))
    }

    fn with_queue(display: Display, last_visible_ns: i64, sent: VecDeque<Sent>) -> Self {
        let period_ns = period_ns(display.rate_hz);
        Self {
            display,
            nominal_period_ns: period_ns,
            period_ns,
            lead_ns: display.present_lead_ns as i64,
            anchor_ns: last_visible_ns,
            last_visible_ns,
            sent,
            last_shown: None,
            lead_misses: 0,
            phase_error_ns: 0,
            estimator: RefreshEstimator::default(),
        }
    }

    pub fn set_display(&mut self, display: Display) {
        *self = Self::with_queue(display, self.last_visible_ns, std::mem::take(&mut self.sent));
    }

    /// Takes the phase and the lead from a display link, which knows them.
    pub fn follow_link(&mut self, deadline_ns: i64, visible_ns: i64) {
        self.anchor_ns = visible_ns;
        self.lead_ns = (visible_ns - deadline_ns).clamp(0, SECOND_NS);
    }

    pub fn is_fixed(&self) -> bool {
        self.display.refresh == Refresh::Fixed
    }

    /// The first moment from `time_ns` on at which a frame can appear.
    pub fn slot_from(&self, time_ns: i64) -> i64 {
        if self.is_fixed() { time_ns + (self.anchor_ns - time_ns).rem_euclid(self.period_ns) } else { time_ns }
    }

    pub fn slot_near(&self, time_ns: i64) -> i64 {
        if self.is_fixed() { self.slot_from(time_ns - self.period_ns / 2) } else { time_ns }
    }

    pub fn slot_after(&self, slot_ns: i64) -> i64 {
        self.slot_near(slot_ns + self.period_ns)
    }

    /// The first slot that a present at `now_ns` can reach, given what is queued.
    pub fn free_slot(&self, now_ns: i64) -> i64 {
        self.slot_from(now_ns + self.lead_ns / 2).max(self.slot_after(self.last_visible_ns))
    }

    pub fn send(&mut self, sent: Sent) {
        if self.sent.len() == MAX_SENT {
            self.sent.pop_front();
        }
        self.sent.push_back(sent);
        self.last_visible_ns = sent.visible_ns;
    }

    pub fn request_finished(&mut self, now_ns: i64) {
        for sent in self.sent.iter_mut().rev().take(2 * crate::MAX_SAMPLES) {
            sent.handed_ns.get_or_insert(now_ns);
        }
    }

    /// Learns from a present's feedback, and returns the present if it was awaiting any.
    pub fn feedback(&mut self, present_id: u64, shown_ns: i64) -> Option<Sent> {
        let index = self.sent.binary_search_by_key(&present_id, |sent| sent.id).ok()?;
        // A time from another clock would stall every later present.
        if shown_ns != 0 && (shown_ns - self.sent[index].visible_ns).abs() > SECOND_NS {
            return None;
        }
        let sent = self.sent.remove(index)?;
        let in_order = self.last_shown.is_none_or(|(last, last_ns)| last.id < sent.id && last_ns < shown_ns);
        if shown_ns == 0 || !in_order {
            return Some(sent);
        }
        if self.is_fixed() {
            self.learn_lead(&sent, self.refresh_of(shown_ns));
            self.learn_refreshes(&sent, shown_ns);
        }
        // FIFO shows what is queued behind this present one refresh apart, however early it was planned.
        let queued_behind = self.sent.back().map_or(0, |newest| newest.id.saturating_sub(sent.id)) as i64;
        let drained_ns = self.refresh_of(shown_ns) + queued_behind * self.period_ns;
        let half_ns = self.period_ns / 2;
        let unbroken = (sent.visible_ns + queued_behind * self.period_ns - self.last_visible_ns).abs() < half_ns;
        let early = self.is_fixed() && unbroken && drained_ns < self.last_visible_ns - half_ns;
        if early || drained_ns > self.last_visible_ns + half_ns {
            self.last_visible_ns = drained_ns;
        }
        self.last_shown = Some((sent, shown_ns));
        Some(sent)
    }

    /// The refresh that a reported time stands for. Times that come from waiting are often late, and never early.
    fn refresh_of(&self, shown_ns: i64) -> i64 {
        if self.is_fixed() { self.slot_from(shown_ns - self.period_ns * 7 / 8) } else { shown_ns }
    }

    fn learn_refreshes(&mut self, sent: &Sent, shown_ns: i64) {
        let Some((last, last_shown_ns)) = self.last_shown else {
            self.anchor_ns = shown_ns;
            return;
        };
        // An interval is one refresh if the frame was queued before the last appeared, and not held back on purpose.
        // A short one between frames planned back to back is too. A long one may only be a late frame.
        let planned_back_to_back = sent.visible_ns - last.visible_ns < self.period_ns * 3 / 2;
        let was_queued = !sent.picture.is_real() && sent.handed_ns.is_some_and(|handed_ns| handed_ns < last_shown_ns);
        let is_short = shown_ns - last_shown_ns < self.period_ns * 3 / 2;
        let is_late = shown_ns > sent.visible_ns + self.period_ns / 2;
        if sent.id == last.id + 1 && if planned_back_to_back { was_queued || is_short } else { was_queued && is_late } {
            self.estimator.observe((shown_ns - last_shown_ns) as u64);
        }
        let trim_ns = self.nominal_period_ns / TRIM_DIVISOR;
        let estimate_ns = self.estimator.period_ns().map(|period_ns| period_ns as i64);
        if let Some(period_ns) = estimate_ns.filter(|period_ns| (period_ns - self.nominal_period_ns).abs() > trim_ns) {
            self.set_display(Display { rate_hz: SECOND_NS as f64 / period_ns as f64, ..self.display });
            self.anchor_ns = shown_ns;
            return;
        }
        let predicted_ns = self.slot_near(shown_ns);
        let error_ns = shown_ns - predicted_ns;
        // The same large error twice is a jump in phase, not noise.
        let last_error_ns = std::mem::replace(&mut self.phase_error_ns, error_ns);
        if error_ns.abs() > trim_ns / 2 && (error_ns - last_error_ns).abs() * PHASE_DIVISOR < error_ns.abs() {
            self.anchor_ns = shown_ns;
            return;
        }
        // A lone large one is a late wake-up.
        let error_ns = error_ns.clamp(-trim_ns / 2, trim_ns / 2);
        let refreshes = ((predicted_ns - self.anchor_ns) / self.period_ns).abs().max(1);
        self.anchor_ns = predicted_ns + error_ns / PHASE_DIVISOR;
        self.period_ns = (self.period_ns + error_ns / (PERIOD_DIVISOR * refreshes))
            .clamp(self.nominal_period_ns - trim_ns, self.nominal_period_ns + trim_ns);
    }

    fn learn_lead(&mut self, sent: &Sent, shown_ns: i64) {
        let Some((_, last_shown_ns)) = self.last_shown else { return };
        let half_ns = self.period_ns / 2;
        let least_ns = self.display.present_lead_ns as i64;
        if shown_ns < sent.visible_ns - half_ns {
            self.lead_ns = (self.lead_ns - half_ns / 2).max(least_ns);
        }
        // Only a generated frame's readiness is known: a real one may be late because it was still rendering.
        let on_time = !sent.picture.is_real()
            && sent.handed_ns.is_some_and(|handed_ns| handed_ns <= sent.visible_ns - self.lead_ns / 2);
        let skipped_a_refresh = shown_ns > sent.visible_ns + half_ns && shown_ns - last_shown_ns > 3 * half_ns;
        self.lead_misses = self.lead_misses.saturating_sub(1) + MISS_MEMORY * u32::from(on_time && skipped_a_refresh);
        if self.lead_misses > 2 * MISS_MEMORY {
            self.lead_misses = 0;
            self.lead_ns = (self.lead_ns + half_ns).min(least_ns + MAX_EXTRA_LEAD_REFRESHES * self.period_ns);
        }
    }
}
