//! What a game needs to build its graphics menu. Nothing here touches a GPU.
//!
//! ```
//! use framelift_core::catalog::{CATALOG, Here, Kind, Settings, Value};
//! use framelift_core::{Capabilities, Size};
//!
//! let here = Here::new(Capabilities::BASELINE, Size::new(2560, 1440));
//! let mut settings = Settings::default();
//! settings.set("upscale.model", Value::Choice("neural"))?;
//! for setting in CATALOG.iter().filter(|setting| settings.is_visible(setting, &here)) {
//!     match setting.kind {
//!         Kind::Choice(choices) => { /* a list, with those that `here.why_not` names greyed out */ }
//!         Kind::Number { least, most, step } => { /* a slider */ }
//!     }
//! }
//! let options = settings.upscale_options(&here);
//! # Ok::<(), framelift_core::Error>(())
//! ```

mod entries;
mod settings;

use std::fmt;

pub use entries::CATALOG;
pub use settings::{Resolution, Settings};

use crate::generate::{GenerateModel, GenerateOptions};
use crate::upscale::UpscaleModel;
use crate::{Capabilities, Error, Format, Result, Size, ensure_within};

/// One row of a menu.
#[derive(Debug)]
pub struct Setting {
    /// Never changes between releases. It starts with its effect, and each effect has a `.model`.
    pub key: &'static str,
    /// In English.
    pub label: &'static str,
    /// One sentence for a tooltip, in English.
    pub help: &'static str,
    /// What it takes.
    pub kind: Kind,
    /// What it is until set.
    pub default: Value<'static>,
    /// It is shown only while this other setting has one of these choices.
    pub shown_with: Option<(&'static str, &'static [&'static str])>,
}

/// What a setting takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// One of these, each a key that never changes and a label.
    Choice(&'static [(&'static str, &'static str)]),
    /// Any number in a range.
    Number {
        /// The smallest.
        least: f32,
        /// The largest.
        most: f32,
        /// How far one click moves a slider. Numbers between steps are valid.
        step: f32,
    },
}

/// A setting's value. It prints as [`Settings::restore`] reads it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// The key of a choice.
    Choice(&'a str),
    /// A number.
    Number(f32),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Choice(key) => key.fmt(out),
            Self::Number(number) => number.fmt(out),
        }
    }
}

impl Setting {
    /// The setting with this key.
    pub fn find(key: &str) -> Result<&'static Self> {
        let found = CATALOG.iter().find(|setting| setting.key == key);
        found.ok_or_else(|| Error::invalid("key", format_args!("{key:?}"), "give one that the catalog lists"))
    }

    /// The value, if the setting takes it.
    pub fn check(&self, value: Value<'_>) -> Result<Value<'static>> {
        match (self.kind, value) {
            (Kind::Number { least, most, .. }, Value::Number(number)) => {
                ensure_within(self.key, number, least..=most).map(|()| Value::Number(number))
            }
            (Kind::Number { least, most, .. }, Value::Choice(text)) => {
                Err(Error::invalid(self.key, format_args!("{text:?}"), format!("give a number from {least} to {most}")))
            }
            (Kind::Choice(choices), _) => {
                let (keys, text) = (Vec::from_iter(choices.iter().map(|&(key, _)| key)), value.to_string());
                let found = keys.iter().find(|key| key.eq_ignore_ascii_case(&text)).copied().map(Value::Choice);
                found.ok_or_else(|| {
                    Error::invalid(self.key, format_args!("{text:?}"), format!("give one of {}", keys.join(", ")))
                })
            }
        }
    }

    /// The setting that picks its effect's model.
    fn model(&self) -> &'static Self {
        let effect = |setting: &Self| setting.key.split('.').next();
        CATALOG.iter().find(|first| effect(first) == effect(self)).expect("an effect's first setting is its model")
    }
}

/// What the device and the game offer.
#[derive(Clone, Copy, Debug)]
pub struct Here {
    /// From the back end's device.
    pub capabilities: Capabilities,
    /// The size of the output.
    pub display_size: Size,
    /// Whether the game gives depth, motion and jitter. The default is that it does.
    pub has_motion: bool,
}

impl Here {
    /// For a game that gives depth, motion and jitter.
    pub fn new(capabilities: Capabilities, display_size: Size) -> Self {
        Self { capabilities, display_size, has_motion: true }
    }

    /// Why a choice of the setting `key` cannot be had here, if it cannot.
    pub fn why_not(&self, key: &str, choice: &str) -> Option<&'static str> {
        const TOO_LARGE: &str = "it needs a larger buffer than the GPU binds";
        if key == "generate.model" {
            let options = GenerateOptions::new(self.display_size, Format::Rgba8Unorm);
            return (!choice.parse::<GenerateModel>().ok()?.fits(&options, &self.capabilities)).then_some(TOO_LARGE);
        }
        match choice.parse::<UpscaleModel>().ok().filter(|_| key == "upscale.model")? {
            model if model > UpscaleModel::Spatial && !self.has_motion => Some("the game gives no depth and motion"),
            model if !model.fits(self.display_size, &self.capabilities) => Some(TOO_LARGE),
            _ => None,
        }
    }
}
