//! A player's choices.

use std::collections::BTreeMap;

use super::{Here, Kind, Setting, Value};
use crate::upscale::{Preset, TimeBudget, UpscaleModel, UpscaleOptions};
use crate::{Error, Result};

/// The values of the catalog's settings. Each model keeps its own, so trying another loses nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// By the keys that they are saved under.
    values: BTreeMap<String, Value<'static>>,
}

/// What size to render at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resolution {
    /// At this ratio of display size to render size.
    Fixed(f32),
    /// As a resolution governor says.
    Dynamic {
        /// The rate of rendered frames to hold.
        target_fps: f32,
        /// The largest ratio to go to.
        max_ratio: f32,
    },
}

impl Settings {
    /// `upscale.model` itself, and `upscale.neural.sharpness` for the others.
    fn saved_key(&self, setting: &Setting) -> String {
        match setting.model() {
            model if model.key == setting.key => setting.key.into(),
            model => setting.key.replacen('.', &format!(".{}.", self.value(model)), 1),
        }
    }

    /// A setting's value, for the chosen model.
    pub fn value(&self, setting: &Setting) -> Value<'static> {
        self.values.get(&self.saved_key(setting)).copied().unwrap_or(setting.default)
    }

    /// The same, by key.
    pub fn get(&self, key: &str) -> Result<Value<'static>> {
        Ok(self.value(Setting::find(key)?))
    }

    /// Sets a value for the chosen model. An invalid one is refused, and changes nothing.
    pub fn set(&mut self, key: &str, value: Value<'_>) -> Result<()> {
        let setting = Setting::find(key)?;
        self.values.insert(self.saved_key(setting), setting.check(value)?);
        Ok(())
    }

    /// Whether a menu shows the setting now. A model that is not available here shows no options.
    pub fn is_visible(&self, setting: &Setting, here: &Here) -> bool {
        let (model, choice) = (setting.model(), |key| self.known(key).to_string());
        let is_available = model.key == setting.key || here.why_not(model.key, &choice(model.key)).is_none();
        is_available && setting.shown_with.is_none_or(|(other, choices)| choices.contains(&choice(other).as_str()))
    }

    /// What was set, for all models, to keep in the game's own file.
    pub fn saved(&self) -> impl Iterator<Item = (&str, Value<'static>)> {
        self.values.iter().map(|(key, &value)| (key.as_str(), value))
    }

    /// Takes back one of [`saved`](Self::saved), in any order. Case, outer spaces and quotes, and a decimal comma do no harm.
    pub fn restore(&mut self, saved_key: &str, text: &str) -> Result<()> {
        let key = saved_key.trim().to_ascii_lowercase();
        let (setting, model) = match Vec::from_iter(key.split('.'))[..] {
            [_, "model"] => (Setting::find(&key)?, None),
            [effect, model, name] if name != "model" => (Setting::find(&format!("{effect}.{name}"))?, Some(model)),
            _ => return Err(Error::invalid("key", format_args!("{saved_key:?}"), "give one as `saved` lists them")),
        };
        model.map(|model| setting.model().check(Value::Choice(model))).transpose()?;
        let text = text.trim().trim_matches(['"', '\'']);
        let number = text.replace(',', ".").parse().ok().filter(|_| matches!(setting.kind, Kind::Number { .. }));
        self.values.insert(key, setting.check(number.map_or(Value::Choice(text), Value::Number))?);
        Ok(())
    }

    fn known(&self, key: &str) -> Value<'static> {
        self.get(key).expect("the catalog lists it")
    }

    fn number(&self, key: &str) -> f32 {
        let Value::Number(number) = self.known(key) else { unreachable!("{key} takes numbers") };
        number
    }

    /// The upscaler that these ask for. If its model is not available here, another runs, and the setting stays.
    pub fn upscale_options(&self, here: &Here) -> UpscaleOptions {
        let (asked, ms) = (self.known("upscale.model").to_string(), self.number("upscale.time_budget_ms"));
        let available = asked.parse().ok().filter(|_| here.why_not("upscale.model", &asked).is_none());
        UpscaleOptions {
            model: if here.has_motion { available.unwrap_or_default() } else { UpscaleModel::Spatial },
            time_budget: (ms > 0.0).then_some(TimeBudget { ms, temporal_ms: None }),
            sharpening: self.sharpness() > 0.0,
            ..UpscaleOptions::new(here.display_size)
        }
    }

    /// For each frame's [`sharpness`](crate::upscale::UpscaleFrame::sharpness).
    pub fn sharpness(&self) -> f32 {
        self.number("upscale.sharpness")
    }

    /// What size to render at.
    pub fn resolution(&self) -> Resolution {
        match self.known("upscale.preset").to_string().as_str() {
            "dynamic" => Resolution::Dynamic {
                target_fps: self.number("upscale.target_fps"),
                max_ratio: self.number("upscale.max_ratio"),
            },
            other => Resolution::Fixed(other.parse().map_or(self.number("upscale.ratio"), Preset::ratio)),
        }
    }
}
