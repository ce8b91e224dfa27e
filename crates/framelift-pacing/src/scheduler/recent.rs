//! Outlier-proof statistics of a duration over the last frames.

/// One to two seconds of frames: a margin that was needed once is kept this long.
const WINDOW: usize = 64;
/// The level is the third highest of the last eight values. One hitch raises two values in a row (a late arrival,
/// then a long step of content), so a third means a real change.
const LEVEL_WINDOW: usize = 8;
const LEVEL_RANK: usize = 3;

pub struct Recent {
    values_ns: [i64; WINDOW],
    count: usize,
}

/// The values of a window that are not outliers.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub mean_ns: i64,
    pub peak_ns: i64,
    pub range_ns: i64,
}

impl Recent {
    pub const EMPTY: Self = Self { values_ns: [0; WINDOW], count: 0 };

    /// Adds a value. The summary leaves out values further from the level than `tolerance_ns` gives for it.
    pub fn push(&mut self, value_ns: i64, tolerance_ns: impl FnOnce(i64) -> i64) -> Summary {
        self.values_ns[self.count % WINDOW] = value_ns;
        self.count += 1;
        let level_ns = self.level_ns();
        let tolerance_ns = tolerance_ns(level_ns);
        let (mut low_ns, mut peak_ns, mut sum_ns, mut kept) = (level_ns, level_ns, 0, 0);
        for &value_ns in &self.values_ns[..self.count.min(WINDOW)] {
            if (value_ns - level_ns).abs() <= tolerance_ns {
                low_ns = low_ns.min(value_ns);
                peak_ns = peak_ns.max(value_ns);
                sum_ns += value_ns;
                kept += 1;
            }
        }
        Summary { mean_ns: sum_ns / kept, peak_ns, range_ns: peak_ns - low_ns }
    }

    /// Too few values have come to show how far they scatter.
    pub fn is_settling(&self) -> bool {
        self.count <= WINDOW / 2
    }

    fn level_ns(&self) -> i64 {
        let mut highest_ns = [i64::MIN; LEVEL_RANK];
        for index in self.count.saturating_sub(LEVEL_WINDOW)..self.count {
            let mut value_ns = self.values_ns[index % WINDOW];
            for kept_ns in &mut highest_ns {
                (*kept_ns, value_ns) = (value_ns.max(*kept_ns), value_ns.min(*kept_ns));
            }
        }
        highest_ns[self.count.min(LEVEL_RANK) - 1]
    }
}
