//! Picks the model that runs, and says why.

use std::fmt;

use super::{UpscaleModel, UpscaleOptions};
use crate::neural::{Path, Weights};
use crate::{Capabilities, DeviceClass, Error, Result, ensure_within};

/// What the temporal model takes on an H100, for a million display pixels.
const H100_TEMPORAL_MS: f32 = 0.04;

/// The GPU time that [`UpscaleModel::Auto`] may spend on a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeBudget {
    /// In milliseconds.
    pub ms: f32,
    /// What the temporal model took on this device at this display size, as a context's timings tell. Without it, a
    /// typical speed of the device's class is assumed.
    pub temporal_ms: Option<f32>,
}

/// Which model runs, and why. It prints as a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    /// Never [`UpscaleModel::Auto`].
    pub model: UpscaleModel,
    /// How its network is computed, if it has an 8-bit one.
    pub path: Option<Path>,
    /// Why this model.
    pub reason: Reason,
}

/// Why a model was chosen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    /// The options name it.
    Named,
    /// The options give its weights.
    Weights,
    /// It suits this class of device.
    Class(DeviceClass),
    /// The device has neither packed dot products nor cooperative matrices enabled.
    NoFastPath,
    /// It is the best within the time budget, or else the fastest.
    Budget {
        /// What it is expected to take.
        expected_ms: f32,
    },
    /// This better model needs a larger buffer than the device binds.
    TooLarge(UpscaleModel),
}

impl fmt::Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.model)?;
        self.path.map_or(Ok(()), |path| write!(out, " on {path}"))?;
        match self.reason {
            Reason::Named => write!(out, ", as asked"),
            Reason::Weights => write!(out, ", for the given weights"),
            Reason::Class(DeviceClass::Discrete) => write!(out, ", which suits a graphics card"),
            Reason::Class(DeviceClass::Integrated) => write!(out, ", which suits an integrated GPU"),
            Reason::Class(DeviceClass::Software) => write!(out, ", which suits a software driver"),
            Reason::NoFastPath => write!(out, ", since neither packed dot products nor matrices are enabled"),
            Reason::Budget { expected_ms } => {
                write!(out, ", which suits the time budget best, at about {expected_ms:.2} ms")
            }
            Reason::TooLarge(model) => write!(out, ", since {model} needs a larger buffer than the device binds"),
        }
    }
}

impl UpscaleModel {
    /// Its time over the temporal model's, on an H100 at 4K. For floats, it is estimated from the multiply-adds.
    fn relative_time(self, path: Path) -> f32 {
        let [matrices, dot_products, floats] = match self {
            Self::Spatial => [0.5; 3],
            Self::Auto | Self::Temporal => [1.0; 3],
            Self::Lite => [1.1, 2.0, 4.0],
            Self::Neural => [3.0, 6.1, 15.0],
            Self::Attention => [5.9, 14.0, 40.0],
        };
        match path {
            Path::Matrices => matrices,
            Path::DotProducts => dot_products,
            Path::Floats => floats,
        }
    }
}

impl TimeBudget {
    fn expected_ms(&self, model: UpscaleModel, options: &UpscaleOptions, capabilities: &Capabilities) -> f32 {
        // By their makers' figures for arithmetic: a mid-range card, and a handheld. Lavapipe is on two cores.
        let times_slower = match capabilities.class {
            DeviceClass::Discrete => 4.5,
            DeviceClass::Integrated => 30.0,
            DeviceClass::Software => 10_000.0,
        };
        let [width, height] = options.display_size.to_f32();
        let temporal_ms = self.temporal_ms.unwrap_or(times_slower * H100_TEMPORAL_MS * width * height * 1e-6);
        temporal_ms * model.relative_time(Path::of(capabilities.fast_paths))
    }
}

impl Choice {
    /// What an upscaler with these options would run on such a device.
    ///
    /// ```
    /// # use framelift_core::{Capabilities, Size, upscale::{Choice, UpscaleModel, UpscaleOptions}};
    /// let choice = Choice::new(&UpscaleOptions::new(Size::new(1920, 1080)), &Capabilities::BASELINE)?;
    /// assert_eq!(choice.model, UpscaleModel::Temporal);
    /// # Ok::<(), framelift_core::Error>(())
    /// ```
    pub fn new(options: &UpscaleOptions, capabilities: &Capabilities) -> Result<Self> {
        options.validate(capabilities)?;
        if let Some(TimeBudget { ms, temporal_ms }) = options.time_budget {
            [ms].into_iter().chain(temporal_ms).try_for_each(|ms| ensure_within("time_budget", ms, 0.0..=1e6))?;
        }
        let (model, reason) = match (options.model, &options.weights) {
            (UpscaleModel::Spatial, _) if options.needs_history() => {
                return Err(Error::invalid("model", "Spatial", "use another for `checkerboard` or `debug_views`"));
            }
            (asked, Some(weights)) => (model_of(weights, asked)?, Reason::Weights),
            (UpscaleModel::Auto, None) => choose(options, capabilities),
            (named, None) => (named, Reason::Named),
        };
        Ok(Self { model, path: (model >= UpscaleModel::Lite).then(|| Path::of(capabilities.fast_paths)), reason })
    }
}

fn model_of(weights: &Weights, asked: UpscaleModel) -> Result<UpscaleModel> {
    weights
        .architecture()
        .parse()
        .ok()
        .filter(|&model| weights.effect() == "upscale" && [model, UpscaleModel::Auto].contains(&asked))
        .ok_or_else(|| {
            let found = format!("for {} {}", weights.effect(), weights.architecture());
            Error::invalid("weights", found, format!("give weights for upscale {asked}, or ask for another model"))
        })
}

fn choose(options: &UpscaleOptions, capabilities: &Capabilities) -> (UpscaleModel, Reason) {
    let fastest = if options.needs_history() { UpscaleModel::Temporal } else { UpscaleModel::Spatial };
    let best_of = |suits: &dyn Fn(UpscaleModel) -> bool| {
        UpscaleModel::ALL.iter().copied().rfind(|&model| model > fastest && suits(model)).unwrap_or(fastest)
    };
    let (wanted, reason) = match (options.time_budget, capabilities.class) {
        (Some(budget), _) => {
            let model = best_of(&|model| budget.expected_ms(model, options, capabilities) <= budget.ms);
            (model, Reason::Budget { expected_ms: budget.expected_ms(model, options, capabilities) })
        }
        (None, class @ DeviceClass::Software) => (UpscaleModel::Temporal, Reason::Class(class)),
        _ if Path::of(capabilities.fast_paths) == Path::Floats => (UpscaleModel::Temporal, Reason::NoFastPath),
        (None, class @ DeviceClass::Integrated) => (UpscaleModel::Lite, Reason::Class(class)),
        (None, class @ DeviceClass::Discrete) => (UpscaleModel::Neural, Reason::Class(class)),
    };
    let fitting = best_of(&|model| model <= wanted && model.fits(options.display_size, capabilities));
    (fitting, if fitting == wanted { reason } else { Reason::TooLarge(wanted) })
}
