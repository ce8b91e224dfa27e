//! The parts of `sequence.json` that only a ray-traced sequence has.

use anyhow::{Result, ensure};
use framelift_core::denoise::{Checkerboard, DominantLight, Signal, Signals};
use glam::{DMat4, DVec3};
use serde::{Deserialize, Serialize};

use super::{FrameEntry, Manifest};

/// The light whose shadow `dominant_light/` holds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct LightEntry {
    /// From the light, in world space.
    pub direction: [f32; 3],
    /// In radians.
    pub angular_radius: f32,
}

impl From<LightEntry> for DominantLight {
    fn from(LightEntry { direction, angular_radius }: LightEntry) -> Self {
        Self { direction, angular_radius_rad: angular_radius }
    }
}

/// Which pixels a checkerboard holds, by the parity of x + y.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Parity {
    Even,
    Odd,
}

impl FrameEntry {
    /// Which pixels `signal` holds, if it is a checkerboard.
    pub fn parity(&self, signal: Signal) -> Option<Checkerboard> {
        self.checkerboard.get(signal.name()).map(|parity| match parity {
            Parity::Even => Checkerboard::Even,
            Parity::Odd => Checkerboard::Odd,
        })
    }

    fn eye(&self) -> Option<DVec3> {
        let view = DMat4::from_cols_array(&self.view?.map(f64::from));
        view.try_inverse().map(|placed| placed.w_axis.truncate())
    }
}

impl Manifest {
    /// Whether the A of `signal`'s files holds a distance.
    pub fn has_hit_distance(&self, signal: Signal) -> bool {
        signal == Signal::IndirectSpecular || (signal == Signal::DirectSpecular && self.light_distance_in_alpha)
    }

    /// A frame's entry. If it has no `camera_delta`, that is taken from the view matrices.
    pub fn entry_with_delta(&self, index: usize) -> FrameEntry {
        let (entry, previous) = (&self.frames[index], &self.frames[index.saturating_sub(1)]);
        let between_views = || Some((previous.eye()? - entry.eye()?).as_vec3().to_array());
        FrameEntry { camera_delta: entry.camera_delta.or_else(between_views), ..entry.clone() }
    }

    pub(super) fn check_checkerboards(&self) -> Result<()> {
        let known: Vec<_> = Signals::all().each().map(Signal::name).collect();
        let packed: Vec<_> = self.frames[0].checkerboard.keys().collect();
        if let Some(name) = packed.iter().find(|name| !known.contains(&name.as_str())) {
            anyhow::bail!("frames[0].checkerboard names `{name}`; the signals are {}", known.join(", "));
        }
        self.frames.iter().enumerate().try_for_each(|(index, frame)| {
            let is_alike = frame.checkerboard.keys().eq(packed.iter().copied());
            ensure!(is_alike, "frames[{index}].checkerboard names other signals than frames[0]; give all {packed:?}");
            Ok(())
        })
    }
}
