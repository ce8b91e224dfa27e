//! Times and rates as exact fractions, so that no length of video drifts.

use num_rational::Ratio;

/// Seconds, or frames a second.
pub type Exact = Ratio<i128>;

/// The nearest float.
pub fn to_f64(value: Exact) -> f64 {
    *value.numer() as f64 / *value.denom() as f64
}

/// Parses `60`, `12.5` or `60000/1001`. Television's rates, such as `59.94`, are taken as the fractions that they mean.
pub fn parse_rate(text: &str) -> Result<Exact, String> {
    let fraction = || {
        let (frames, seconds) = text.split_once('/')?;
        let [frames, seconds] = [frames, seconds].map(|part| part.trim().parse::<u32>().ok().filter(|&n| n > 0));
        Some(Exact::new(frames?.into(), seconds?.into()))
    };
    let decimal = || {
        let rate = text.trim().parse::<f64>().ok().filter(|rate| (0.0..1e6).contains(rate))?;
        let television = Exact::new(rate.ceil() as i128 * 1000, 1001);
        let is_television = television.ceil().to_integer() % 6 == 0 && (rate - to_f64(television)).abs() < 0.005;
        Some(if is_television { television } else { Exact::new((rate * 1000.0).round() as i128, 1000) })
    };
    let rate = fraction().or_else(decimal).filter(|rate| (Exact::from(1)..=Exact::from(1000)).contains(rate));
    rate.ok_or_else(|| "give a rate from 1 to 1000, such as 60, 59.94 or 60000/1001".into())
}

/// A clip's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// The usual number of frames a second. Each frame still has a time of its own.
    pub rate: Exact,
    /// What those times are counted in.
    pub tick_s: Exact,
}

impl Timing {
    /// That of frames which are evenly spaced.
    pub fn steady(rate: Exact) -> Self {
        Self { rate, tick_s: rate.recip() }
    }

    /// The usual time from one frame to the next.
    pub fn period_s(self) -> Exact {
        self.rate.recip()
    }
}

/// Undoes a container's rounding, such as Matroska's to milliseconds, for as long as frames keep a steady rate; and
/// makes times rise where a stream's do not.
#[derive(Debug)]
pub struct Restorer {
    timing: Timing,
    /// The first frame's time, until a frame has been off the grid.
    origin_s: Option<Exact>,
    last_s: Option<Exact>,
}

impl Restorer {
    /// Starts before the first frame.
    pub fn new(timing: Timing) -> Self {
        Self { timing, origin_s: None, last_s: None }
    }

    /// The true time of the next frame.
    pub fn restore(&mut self, stored_s: Exact) -> Exact {
        let Timing { rate, tick_s } = self.timing;
        let Some(last_s) = self.last_s else {
            self.origin_s = Some(stored_s);
            return *self.last_s.insert(stored_s);
        };
        let on_grid = |origin_s: Exact| origin_s + ((stored_s - origin_s) * rate).round() / rate;
        let near = self.origin_s.map(on_grid).filter(|&grid_s| (grid_s - stored_s).max(stored_s - grid_s) < tick_s);
        self.origin_s = near.and(self.origin_s);
        let time_s = near.unwrap_or(stored_s);
        // Two frames with one time are both kept, and the stream's own times soon take over again.
        *self.last_s.insert(if time_s > last_s { time_s } else { last_s + tick_s.min(rate.recip()) })
    }
}

/// When an interpolated clip has its frames.
#[derive(Clone, Copy, Debug)]
pub enum Retiming {
    /// At each real frame, and at even steps to the next.
    Factor(u32),
    /// On a clock of this rate that starts at the first frame.
    Rate(Exact),
}

impl Retiming {
    /// The result's clock.
    pub fn apply(self, Timing { rate, tick_s }: Timing) -> Timing {
        match self {
            Self::Factor(factor) => Timing { rate: rate * i128::from(factor), tick_s: tick_s / i128::from(factor) },
            Self::Rate(rate) => Timing { rate, tick_s },
        }
    }

    /// The result's times from one real frame up to the next, where the first frame was at `origin_s`.
    pub fn times(self, origin_s: Exact, [from_s, to_s]: [Exact; 2]) -> impl Iterator<Item = Exact> {
        let (first_s, step_s) = match self {
            Self::Factor(factor) => (from_s, (to_s - from_s) / i128::from(factor)),
            Self::Rate(rate) => (origin_s + ((from_s - origin_s) * rate).ceil() / rate, rate.recip()),
        };
        (0..).map(move |step| first_s + step_s * step).take_while(move |&time_s| time_s < to_s)
    }
}
