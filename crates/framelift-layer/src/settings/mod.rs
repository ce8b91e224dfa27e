//! The layer's settings. A variable overrides the program's profile in the file, which overrides the file's top level.

mod sources;

use std::ops::RangeInclusive;

use framelift_core::generate::GenerateModel;
use framelift_core::hud::HudMode;
use framelift_pacing::{Config, Mode, Policy, Refresh};

pub use sources::{CONFIG_VARIABLE, Sources, variable};

/// Under this rate, frames are too far apart for colour alone to show how things moved.
const LEAST_SOURCE_HZ: f64 = 20.0;
/// Over this share of the refresh rate, generation would replace real frames and add next to none.
const MOST_SOURCE_SHARE: f64 = 0.9;

/// The variable that names a file, to which a [frame log](framelift_pacing::log) is appended.
pub const FRAME_LOG_VARIABLE: &str = "FRAMELIFT_FRAME_LOG";

/// The names of the settings.
pub const KEYS: [&str; 10] =
    ["enabled", "factor", "policy", "fps_cap", "model", "hud", "refresh_hz", "variable_refresh", "overlay", "log"];

/// What the user chose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Off, the layer touches nothing. It is read when the program starts.
    pub enabled: bool,
    /// The factor, the policy and the cap.
    pub pacing: Config,
    /// The generator's model. It is read when the program creates a swapchain.
    pub model: GenerateModel,
    /// `Auto` or `None`.
    pub hud: HudMode,
    /// The display's rate, if the user says it.
    pub refresh_hz: Option<f64>,
    /// Whether the display's refresh is variable.
    pub refresh: Refresh,
    /// Draws the rates and the delay in a corner.
    pub overlay: bool,
    /// Logs them.
    pub log: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            pacing: Config { min_source_hz: LEAST_SOURCE_HZ, max_source_share: MOST_SOURCE_SHARE, ..Config::default() },
            model: GenerateModel::Auto,
            hud: HudMode::Auto,
            refresh_hz: None,
            refresh: Refresh::Fixed,
            overlay: false,
            log: false,
        }
    }
}

fn choice<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    found.map(|&(_, value)| value).ok_or_else(|| choices.iter().map(|choice| choice.0).collect::<Vec<_>>().join(" or "))
}

fn switch(text: &str) -> Result<bool, String> {
    let (on, off) =
        (["true", "1", "on", "yes"].map(|name| (name, true)), ["false", "0", "off", "no"].map(|name| (name, false)));
    choice(text, &[on, off].concat()).map_err(|_| "true or false".into())
}

fn rate(text: &str, range: RangeInclusive<f64>) -> Result<Option<f64>, String> {
    match text.parse() {
        Ok(0.0) => Ok(None),
        Ok(rate_hz) if range.contains(&rate_hz) => Ok(Some(rate_hz)),
        _ => Err(format!("a number from {} to {}, or 0 for none", range.start(), range.end())),
    }
}

impl Settings {
    /// A fixed factor is obeyed as given, so it never pauses for late results.
    fn set_mode(&mut self, mode: Mode) {
        let cooldown_frames = if matches!(mode, Mode::Fixed(_)) { 0 } else { Config::default().cooldown_frames };
        self.pacing = Config { mode, cooldown_frames, ..self.pacing };
    }

    /// Sets one of [`KEYS`] from text. An error names the setting, the value and the fix, and changes nothing.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        let text = text.trim();
        let result = match key {
            "enabled" => switch(text).map(|on| self.enabled = on),
            "factor" => return text.parse::<Mode>().map(|mode| self.set_mode(mode)),
            "policy" => choice(text, &[("balanced", Policy::Balanced), ("quality", Policy::Quality)])
                .map(|policy| self.pacing.policy = policy),
            "fps_cap" => rate(text, 1.0..=10_000.0).map(|cap_hz| self.pacing.source_cap_hz = cap_hz),
            "model" => choice(text, &Vec::from_iter(GenerateModel::ALL.iter().map(|&model| (model.into(), model))))
                .map(|model| self.model = model),
            "hud" => choice(text, &[("auto", HudMode::Auto), ("none", HudMode::None)]).map(|hud| self.hud = hud),
            "refresh_hz" => rate(text, 10.0..=2000.0).map(|rate_hz| self.refresh_hz = rate_hz),
            "variable_refresh" => {
                switch(text).map(|on| self.refresh = if on { Refresh::Variable } else { Refresh::Fixed })
            }
            "overlay" => switch(text).map(|on| self.overlay = on),
            "log" => switch(text).map(|on| self.log = on),
            _ => return Err(format!("{key} is not a setting; they are {}", KEYS.join(", "))),
        };
        result.map_err(|fix| format!("{key} is {text:?}; it must be {fix}"))
    }
}
