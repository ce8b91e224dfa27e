use crate::{Display, Refresh, period_ns};

/// A variable display refreshes by itself when it has waited this long: 48 Hz, as on most monitors.
const LONGEST_HOLD_NS: u64 = 20_833_333;

/// A display behind a FIFO queue: says when each presented frame appears.
#[derive(Clone, Debug)]
pub struct Panel {
    display: Display,
    /// When the last frame appeared, or will.
    last_refresh_ns: u64,
}

impl Panel {
    /// A display that refreshes at `first_refresh_ns`. It needs half of its `present_lead_ns` to show a frame.
    pub const fn new(display: Display, first_refresh_ns: u64) -> Self {
        Self { display, last_refresh_ns: first_refresh_ns }
    }

    /// How it refreshes now.
    pub const fn display(&self) -> Display {
        self.display
    }

    /// The shortest time between refreshes.
    pub fn refresh_ns(&self) -> u64 {
        period_ns(self.display.rate_hz) as u64
    }

    /// Shows what is queued, then changes mode and shows nothing more before `back_ns`.
    pub fn change_mode(&mut self, display: Display, back_ns: u64) {
        *self = Self::new(display, back_ns.max(self.last_refresh_ns));
    }

    /// Queues a frame that is ready at `ready_ns` and must not appear before `not_before_ns`; returns when it appears.
    pub fn present(&mut self, ready_ns: u64, not_before_ns: u64) -> u64 {
        let refresh_ns = self.refresh_ns();
        let soonest_ns = (ready_ns + self.display.present_lead_ns / 2).max(not_before_ns);
        let wait_ns = soonest_ns.saturating_sub(self.last_refresh_ns).max(refresh_ns);
        self.last_refresh_ns += match self.display.refresh {
            Refresh::Fixed => wait_ns.next_multiple_of(refresh_ns),
            Refresh::Variable => {
                // A refresh that the display began by itself must end first.
                let hold_ns = LONGEST_HOLD_NS.max(2 * refresh_ns);
                wait_ns.max(wait_ns / hold_ns * hold_ns + refresh_ns)
            }
        };
        self.last_refresh_ns
    }
}
