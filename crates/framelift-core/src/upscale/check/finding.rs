use std::fmt;

/// The unit that a vector turns out to be in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Render pixels, as it should be.
    RenderPixels,
    /// The picture is 1 across.
    Uv,
    /// The picture is 2 across.
    Clip,
    /// Display pixels.
    DisplayPixels,
    /// Pixels, multiplied by the render size once too often.
    ScaledTwice,
}

/// How to turn a vector that the host gives into the one that framelift expects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correction {
    /// What the given one is measured in.
    pub unit: Unit,
    /// First swap x and y.
    pub swapped: bool,
    /// Then multiply by this, which covers both the unit and the signs.
    pub factor: [f32; 2],
}

/// A mistake in an integration. As text, it says what to set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    /// Motion, after `motion_scale`, has a wrong sign, axis or unit.
    Motion(Correction),
    /// Jitter has a wrong sign, axis or unit.
    Jitter(Correction),
    /// `motion_has_jitter` should be this.
    MotionHasJitter(bool),
    /// `depth.inverted` should be this.
    DepthInverted(bool),
    /// `depth.infinite` should be this.
    DepthInfinite(bool),
    /// Depth lies outside 0 to 1.
    NotDeviceDepth,
    /// The field of view is not the projection's.
    FieldOfView,
}

impl Correction {
    fn describe(&self, out: &mut fmt::Formatter<'_>, subject: &str, setting: &str) -> fmt::Result {
        let [x, y] = self.factor;
        let unit = match self.unit {
            Unit::RenderPixels => None,
            Unit::Uv => Some("is in UV units"),
            Unit::Clip => Some("is in clip units"),
            Unit::DisplayPixels => Some("is in display pixels"),
            Unit::ScaledTwice => Some("is in pixels already, but scaled as if in UV units"),
        };
        let sign = match (x < 0.0, y < 0.0) {
            (true, true) => Some("is reversed"),
            (true, false) => Some("has x negated"),
            (false, true) => Some("has y negated"),
            (false, false) => None,
        };
        let faults: Vec<_> =
            [self.swapped.then_some("has x and y swapped"), unit, sign].into_iter().flatten().collect();
        let swap = if self.swapped { "swap them, then " } else { "" };
        write!(out, "{subject} {}; {swap}multiply {setting} by ({x}, {y})", faults.join(" and "))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Motion(correction) => correction.describe(out, "motion", "motion_scale"),
            Self::Jitter(correction) => correction.describe(out, "jitter", "jitter"),
            Self::MotionHasJitter(true) => out.write_str(
                "motion holds the jitter, or the picture is not jittered; set motion_has_jitter, or jitter the projection",
            ),
            Self::MotionHasJitter(false) => out.write_str("motion holds no jitter; set motion_has_jitter to false"),
            Self::DepthInverted(value) => write!(out, "depth runs the other way; set depth.inverted to {value}"),
            Self::DepthInfinite(value) => write!(out, "the projection says otherwise of its far plane; set depth.infinite to {value}"),
            Self::NotDeviceDepth => out.write_str("depth lies outside 0 to 1; give the depth buffer, not a distance"),
            Self::FieldOfView => out.write_str("the field of view contradicts the projection; give the vertical one, in radians"),
        }
    }
}
