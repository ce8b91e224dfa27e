//! Tells a host when to reset history.

use glam::{Mat3, Mat4};

use crate::Camera;

/// Why two cameras cannot be one shot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CameraCut {
    /// A matrix is not finite, or the view has no inverse.
    NotFinite,
    /// The camera moved too far.
    Jump,
    /// It turned too far, about any axis.
    Turn,
    /// Its field of view changed too much, or it switched between perspective and orthographic.
    Lens,
}

/// The most that a camera may change from one frame to the next without it being a cut.
///
/// ```
/// # use framelift_core as framelift;
/// use framelift::upscale::{CameraCut, CameraCutLimits};
///
/// # let at = |x| framelift::Camera { view: glam::Mat4::from_translation(glam::vec3(x, 0.0, 0.0)).to_cols_array(), projection: glam::Mat4::IDENTITY.to_cols_array() };
/// let limits = CameraCutLimits { jump: 10.0, ..Default::default() };
/// assert_eq!(limits.classify(&at(0.0), &at(1.0)), None);
/// assert_eq!(limits.classify(&at(0.0), &at(50.0)), Some(CameraCut::Jump));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraCutLimits {
    /// In the world's units. The default is 256.
    pub jump: f32,
    /// The default is a right angle.
    pub turn_rad: f32,
    /// Of the vertical field of view. The default is 0.35.
    pub lens_rad: f32,
}

impl Default for CameraCutLimits {
    fn default() -> Self {
        Self { jump: 256.0, turn_rad: std::f32::consts::FRAC_PI_2, lens_rad: 0.35 }
    }
}

impl CameraCutLimits {
    /// Whether going from `previous` to `current` is a cut, and why.
    pub fn classify(&self, previous: &Camera, current: &Camera) -> Option<CameraCut> {
        let [before, now] = [previous, current].map(|camera| Mat4::from_cols_array(&camera.view).inverse());
        let projections = previous.projection.iter().chain(&current.projection);
        if !(before.is_finite() && now.is_finite() && projections.copied().all(f32::is_finite)) {
            return Some(CameraCut::NotFinite);
        }
        // The trace of the rotation between the two is 1 + 2 cos(angle).
        let axes = |pose| [0, 1, 2].map(|axis| Mat3::from_mat4(pose).col(axis).normalize());
        let trace: f32 = axes(before).iter().zip(axes(now)).map(|(a, b)| a.dot(b)).sum();
        let lens_change = match (previous.fov_y_rad(), current.fov_y_rad()) {
            (Some(before), Some(now)) => (now - before).abs(),
            (None, None) => 0.0,
            _ => f32::INFINITY,
        };
        let changes = [
            (CameraCut::Jump, before.w_axis.distance(now.w_axis), self.jump),
            (CameraCut::Turn, (0.5 * (trace - 1.0)).clamp(-1.0, 1.0).acos(), self.turn_rad),
            (CameraCut::Lens, lens_change, self.lens_rad),
        ];
        changes.into_iter().find(|(_, change, limit)| change > limit).map(|(cut, ..)| cut)
    }
}

/// Whether the player can see the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Presence {
    /// The window has the focus.
    pub focused: bool,
    /// The window is neither minimised nor hidden.
    pub visible: bool,
    /// Frames are being presented.
    pub presenting: bool,
}

/// Asks for a reset when focus, visibility or presentation has come or gone, even if it came back between two frames.
///
/// ```
/// # use framelift_core as framelift;
/// use framelift::upscale::{Presence, PresenceWatch};
///
/// let mut watch = PresenceWatch::default();
/// for focused in [true, false, true] {
///     watch.observe(Presence { focused, visible: true, presenting: true });
/// }
/// assert!(watch.take_reset() && !watch.take_reset());
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct PresenceWatch {
    last: Option<Presence>,
    changed: bool,
}

impl PresenceWatch {
    /// Notes the state, on each event or each frame.
    pub fn observe(&mut self, presence: Presence) {
        self.changed |= self.last.replace(presence).is_some_and(|last| last != presence);
    }

    /// Whether the next frame is to be a reset. It says so once.
    pub fn take_reset(&mut self) -> bool {
        std::mem::take(&mut self.changed)
    }
}
