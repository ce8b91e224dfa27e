//! Where a report's figures come from.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::DeviceInfo;

/// What every report and benchmark says of itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// The GPU.
    pub device: String,
    /// Its driver, with the version.
    pub driver: String,
    /// The API, with its version.
    pub api: String,
    /// framelift's.
    pub version: String,
    /// The model.
    pub model: String,
    /// That of its weights.
    pub model_checksum: String,
    /// Of the images.
    pub formats: String,
    /// Of the images.
    pub sizes: String,
    /// What waits for what.
    pub sync: String,
    /// Whether presenting is timed.
    pub presenting: String,
    /// What the pictures show, and where they came from.
    pub content: String,
}

impl Default for Provenance {
    /// That of another program's results.
    fn default() -> Self {
        Self::all("not recorded")
    }
}

impl Provenance {
    fn all(text: &str) -> Self {
        let [device, driver, api, version, model, model_checksum, formats, sizes, sync, presenting, content] =
            std::array::from_fn(|_| text.to_owned());
        Self { device, driver, api, version, model, model_checksum, formats, sizes, sync, presenting, content }
    }

    /// This program, with no GPU.
    pub fn own() -> Self {
        Self { version: env!("CARGO_PKG_VERSION").into(), presenting: "not timed".into(), ..Self::all("none") }
    }

    /// This program, working off the screen on a device.
    pub fn on(info: &DeviceInfo) -> Self {
        let (device, driver, api) = (info.name.clone(), info.driver.clone(), info.api.clone());
        Self { device, driver, api, sync: "fences on one queue, with no vsync".into(), ..Self::own() }
    }

    /// The text that results carry, for `analyze` to report. It is ASCII, as both kinds of file want.
    pub fn note(&self) -> String {
        serde_json::to_string(self).expect("it is all text").replace(|letter: char| !letter.is_ascii(), "?")
    }

    /// Each field's name and value.
    pub fn facts(&self) -> Vec<(String, String)> {
        let fields: std::collections::BTreeMap<_, _> =
            serde_json::to_value(self).and_then(serde_json::from_value).expect("it is all text");
        fields.into_iter().collect()
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { device, driver, api, version, model, model_checksum, formats, sizes, sync, presenting, content } =
            self;
        writeln!(out, "framelift: {version}; device: {device}; driver: {driver}; API: {api}")?;
        writeln!(out, "model: {model}; checksum: {model_checksum}; formats: {formats}; sizes: {sizes}")?;
        write!(out, "sync: {sync}; presenting: {presenting}; content: {content}")
    }
}
