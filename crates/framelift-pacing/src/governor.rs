//! Dynamic resolution: turns measured frame times into the next render size.

use std::collections::VecDeque;

use crate::Error;
use crate::error::require;

/// The share of the target that a frame should take, which leaves room for the usual scatter.
const AIM: f64 = 0.9;
/// The size rises only after `CALM_FRAMES` frames that all took less than this share.
const SLACK: f64 = 0.85;
const CALM_FRAMES: usize = 8;
/// It falls when most of this many frames were late, so a hitch or two moves nothing.
const LATE_FRAMES: usize = 5;
/// While it moves, it follows the fastest of this many frames, which a hitch or two cannot be.
const MOVING_FRAMES: usize = 3;
/// A move ends when frames are within this share of the aim.
const CLOSE_ENOUGH: f64 = 0.02;
/// Two frames of one size and load are taken to differ by up to this factor.
const SCATTER: f64 = 1.06;
/// At most this share of a frame is believed to be independent of size. More is likelier a second change of load.
const MOST_FIXED_SHARE: f64 = 0.6;

/// What a [`Governor`] holds to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GovernorConfig {
    /// The size of the output.
    pub display_size: [u32; 2],
    /// The most GPU time that a frame should take.
    pub target_ns: u64,
    /// The smallest ratio of display size to render size. The default is 1.
    pub min_ratio: f32,
    /// The largest. The default is 2.
    pub max_ratio: f32,
}

impl GovernorConfig {
    /// The defaults, for an output of `display_size`.
    pub fn new(display_size: [u32; 2], target_ns: u64) -> Self {
        Self { display_size, target_ns, min_ratio: 1.0, max_ratio: 2.0 }
    }
}

#[derive(Clone, Copy, Debug)]
struct Measured {
    /// Its pixels over the display's.
    area: f64,
    /// Its time over the target.
    load: f64,
}

impl Measured {
    /// The area whose load would be `AIM`, going by this frame and the one that began the move.
    fn area_at_aim(self, first: Self) -> f64 {
        let [small, large] = if self.area < first.area { [self, first] } else { [first, self] };
        // The least fixed load that the two allow, so that the step still falls short.
        let fixed = (small.load * large.area - SCATTER * large.load * small.area) / (large.area - small.area);
        let most = if large.area > SCATTER * small.area { MOST_FIXED_SHARE * self.load.min(1.0) } else { 0.0 };
        let fixed = fixed.max(0.0).min(most);
        self.area * (AIM - fixed) / (self.load - fixed)
    }
}

#[derive(Clone, Copy, Debug)]
struct Move {
    /// 1 while the size rises, -1 while it falls.
    direction: f64,
    first: Measured,
}

/// Picks the largest render size whose frames meet a target time.
///
/// Its first step reckons that all time follows the number of pixels. Later ones allow for the part that did not, but for
/// less than was seen. So each falls short, and the size closes in from one side however late the measurements arrive.
///
/// ```
/// use framelift_pacing::{Governor, GovernorConfig};
///
/// let mut governor = Governor::new(GovernorConfig::new([2560, 1440], 16_000_000))?;
/// for _ in 0..30 {
///     let size = governor.render_size();
///     // Render at that size. When its timestamps arrive, maybe frames later:
///     let gpu_ns = 7 * u64::from(size[0] * size[1]);
///     governor.measured(size, gpu_ns)?;
/// }
/// assert_eq!(governor.render_size(), [1912, 1076]);
/// # Ok::<(), framelift_pacing::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Governor {
    config: GovernorConfig,
    area: f64,
    moving: Option<Move>,
    /// The latest first.
    recent: VecDeque<Measured>,
}

impl Governor {
    /// Starts at the largest size.
    pub fn new(config: GovernorConfig) -> Result<Self, Error> {
        let mut governor = Self { config, area: 1.0, moving: None, recent: VecDeque::with_capacity(CALM_FRAMES) };
        governor.configure(config).map(|()| governor)
    }

    /// Takes a new target or new limits, and goes on from the present ratio.
    pub fn configure(&mut self, config: GovernorConfig) -> Result<(), Error> {
        let GovernorConfig { display_size, target_ns, min_ratio, max_ratio } = config;
        let shorter = display_size[0].min(display_size[1]);
        require(shorter > 0, "a side of display_size", shorter.into(), "above 0")?;
        require(target_ns > 0, "target_ns", 0.0, "above 0")?;
        require((1.0..=16.0).contains(&min_ratio), "min_ratio", min_ratio.into(), "from 1 to 16")?;
        require((min_ratio..=16.0).contains(&max_ratio), "max_ratio", max_ratio.into(), "from min_ratio to 16")?;
        (self.config, self.moving) = (config, None);
        self.recent.clear();
        self.area = self.within_limits(self.area);
        Ok(())
    }

    /// The size to render the next frame at.
    pub fn render_size(&self) -> [u32; 2] {
        self.config.display_size.map(|side| ((f64::from(side) * self.area.sqrt()).round() as u32).max(1))
    }

    /// Takes the GPU time of a frame, and the size that it was rendered at. Leave out time spent waiting for the
    /// processor or the display, which fewer pixels would not shorten.
    pub fn measured(&mut self, render_size: [u32; 2], gpu_ns: u64) -> Result<(), Error> {
        let pixels = |[width, height]: [u32; 2]| f64::from(width) * f64::from(height);
        require(pixels(render_size) > 0.0, "a side of render_size", 0.0, "above 0")?;
        require(gpu_ns > 0, "gpu_ns", 0.0, "above 0")?;
        let area = pixels(render_size) / pixels(self.config.display_size);
        self.recent.truncate(CALM_FRAMES - 1);
        self.recent.push_front(Measured { area, load: gpu_ns as f64 / self.config.target_ns as f64 });

        let latest = self.recent.iter().take(MOVING_FRAMES).copied();
        let fastest = latest.clone().min_by(|one, other| one.load.total_cmp(&other.load)).expect("one was just added");
        self.moving = self.moving.or_else(|| Some(Move { direction: self.reason_to_move()?, first: fastest }));
        let Some(Move { direction, first }) = self.moving else { return Ok(()) };
        let wanted = latest.map(|frame| frame.area_at_aim(first)).fold(0.0, f64::max);
        if direction * (AIM - fastest.load) < CLOSE_ENOUGH {
            self.moving = None;
        } else if direction * (wanted - self.area) > 0.0 {
            self.area = self.within_limits(wanted);
        }
        Ok(())
    }

    fn reason_to_move(&self) -> Option<f64> {
        if self.recent.iter().take(LATE_FRAMES).filter(|frame| frame.load > 1.0).count() > LATE_FRAMES / 2 {
            return Some(-1.0);
        }
        (self.recent.len() == CALM_FRAMES && self.recent.iter().all(|frame| frame.load < SLACK)).then_some(1.0)
    }

    fn within_limits(&self, area: f64) -> f64 {
        let [least, most] = [self.config.max_ratio, self.config.min_ratio].map(|ratio| f64::from(ratio).powi(-2));
        area.clamp(least, most)
    }
}
