//! `sequence.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Not;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use framelift_core::{DepthRange, MAX_SIZE};
use serde::de::{Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};

use super::{LightEntry, Parity};
use crate::files::write_atomically;

/// The one version of the format.
pub const VERSION: u32 = 1;
/// Room for a day of frames at 30 a second without matrices, or an hour with them.
const MAX_BYTES: u64 = 256 << 20;

/// Fields that the format lacks, kept so that a misspelt name gets a warning.
type UnknownFields = BTreeMap<String, IgnoredAny>;

/// What a sequence says about itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// [`VERSION`].
    #[serde(deserialize_with = "whole")]
    pub version: u32,
    /// The size of depth, motion and the colour to upscale.
    #[serde(deserialize_with = "whole_pair")]
    pub render_size: [u32; 2],
    /// The size of results, and of the colour to interpolate.
    #[serde(deserialize_with = "whole_pair")]
    pub display_size: [u32; 2],
    /// How depth is stored; absent in a colour-only sequence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<DepthEntry>,
    /// Whether traced radiance is already multiplied by its albedo.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub albedo_in_signals: bool,
    /// Whether the A of `direct_specular/` holds the distance to the light.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub light_distance_in_alpha: bool,
    /// The frames, in order.
    pub frames: Vec<FrameEntry>,
    #[doc(hidden)]
    #[serde(flatten, skip_serializing)]
    pub unknown: UnknownFields,
}

/// How a sequence's depth is stored.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DepthEntry {
    /// Whether near is 1 and far is 0.
    pub inverted: bool,
    /// Whether the far plane is infinitely far.
    pub infinite: bool,
    /// The distance to the near plane.
    pub near: f32,
    /// The distance to the far plane, where it is finite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub far: Option<f32>,
}

/// One frame's time and camera.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameEntry {
    /// When the frame was rendered.
    #[serde(deserialize_with = "whole")]
    pub time_ns: u64,
    /// How far the picture is shifted, in render pixels.
    pub jitter: [f32; 2],
    /// Whether history is void.
    #[serde(default)]
    pub reset: bool,
    /// The vertical field of view, in radians.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fov_y: Option<f32>,
    /// World to view space, column-major.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<[f32; 16]>,
    /// View to clip space, column-major, with no jitter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub projection: Option<[f32; 16]>,
    /// The camera's previous position minus its current one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub camera_delta: Option<[f32; 3]>,
    /// The light whose shadow is traced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dominant_light: Option<LightEntry>,
    /// The signals that are traced at every other pixel, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub checkerboard: BTreeMap<String, Parity>,
    #[doc(hidden)]
    #[serde(flatten, skip_serializing)]
    pub unknown: UnknownFields,
}

impl Manifest {
    /// Reads and checks the file, and warns of fields that the format lacks.
    pub fn read(path: &Path) -> Result<Self> {
        let parse = || -> Result<Self> {
            let bytes = fs::metadata(path)?.len();
            ensure!(bytes <= MAX_BYTES, "it holds {} MiB; the limit is {}", bytes >> 20, MAX_BYTES >> 20);
            Self::parse(&fs::read(path)?)
        };
        let manifest = parse().with_context(|| format!("cannot read {}", path.display()))?;
        let in_frames = manifest.frames.iter().flat_map(|frame| frame.unknown.keys());
        for name in manifest.unknown.keys().chain(in_frames).collect::<BTreeSet<_>>() {
            eprintln!("warning: {}: the field `{name}` is not part of the format, and is ignored", path.display());
        }
        Ok(manifest)
    }

    /// Parses and checks the file's contents.
    pub fn parse(contents: &[u8]) -> Result<Self> {
        let (text, ..) = encoding_rs::UTF_8.decode(contents);
        let mut json = serde_json::Deserializer::from_str(&text);
        let manifest: Self =
            serde_path_to_error::deserialize(&mut json).map_err(|error| match error.inner().is_syntax() {
                true => anyhow!("{error}; JSON allows no comment, NaN, single quote or trailing comma"),
                false => error.into(),
            })?;
        json.end()?;
        manifest.check()?;
        Ok(manifest)
    }

    /// Writes the file.
    pub fn write(&self, path: &Path) -> Result<()> {
        write_atomically(path, (serde_json::to_string_pretty(self)? + "\n").as_bytes())
    }

    /// How depth is stored.
    pub fn depth_range(&self) -> DepthRange {
        self.depth.map(|DepthEntry { inverted, infinite, .. }| DepthRange { inverted, infinite }).unwrap_or_default()
    }

    fn check(&self) -> Result<()> {
        ensure!(self.version == VERSION, "version is {}, but this program reads version {VERSION}", self.version);
        for (name, [width, height]) in [("render_size", self.render_size), ("display_size", self.display_size)] {
            ensure!(
                width.min(height) > 0 && width.max(height) <= MAX_SIZE,
                "{name} is {width}x{height}; each side must be 1 to {MAX_SIZE}"
            );
        }
        ensure!(!self.frames.is_empty(), "frames is empty; list one entry for each picture in color/");
        for (index, frame) in self.frames.iter().enumerate() {
            ensure!(
                frame.view.is_some() == frame.projection.is_some(),
                "frames[{index}] has only one of view and projection; give both or neither"
            );
            let previous_ns = index.checked_sub(1).map(|previous| self.frames[previous].time_ns);
            if let Some(previous_ns) = previous_ns.filter(|_| !frame.reset) {
                ensure!(
                    frame.time_ns > previous_ns,
                    "frames[{index}].time_ns is {}, not later than the {previous_ns} before it; times must rise",
                    frame.time_ns
                );
            }
        }
        self.check_checkerboards()
    }
}

/// Accepts `1e9` and `480.0`, which scripts write for whole numbers.
fn to_whole<T: TryFrom<u64>>(number: &serde_json::Number) -> Result<T, String> {
    let from_float = || number.as_f64().filter(|value| value.fract() == 0.0 && (0.0..u64::MAX as f64).contains(value));
    let value = number.as_u64().or_else(|| Some(from_float()? as u64));
    value.and_then(|value| value.try_into().ok()).ok_or_else(|| format!("{number} is not a whole number in range"))
}

fn whole<'de, D: Deserializer<'de>, T: TryFrom<u64>>(json: D) -> Result<T, D::Error> {
    to_whole(&Deserialize::deserialize(json)?).map_err(D::Error::custom)
}

fn whole_pair<'de, D: Deserializer<'de>>(json: D) -> Result<[u32; 2], D::Error> {
    let [width, height]: [serde_json::Number; 2] = Deserialize::deserialize(json)?;
    Ok([to_whole(&width).map_err(D::Error::custom)?, to_whole(&height).map_err(D::Error::custom)?])
}
