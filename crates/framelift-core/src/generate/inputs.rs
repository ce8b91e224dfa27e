//! Checks a frame, before anything is recorded.

use glam::Vec2;

use super::{
    GenerateDebugView, GenerateFrame, GenerateModel, GenerateOptions, Generated, Geometry, LESSON_PLANES, RealFrame,
};
use crate::flow::Pair;
use crate::hud::{HudMode, Overlay, UiSource};
use crate::shaders::generate_display::Display;
use crate::{
    Camera, Error, Format, FormatSet, HostImage, Imports, Output, Rect, Result, Size, Target, Transfer, View,
    ensure_finite, ensure_within,
};

/// The formats with two signed channels that every device filters.
const DISTORTION_FORMATS: FormatSet = FormatSet::of(&[Format::Rg16Float, Format::Rgba16Float]);

/// Tells one real frame from every other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub id: u64,
    pub time_ns: u64,
}

/// Depth and motion that have passed the checks.
#[derive(Clone, Copy, Debug)]
pub struct Guides {
    pub depth: View,
    pub motion: View,
    pub forward_motion: Option<View>,
    pub motion_scale: Vec2,
    pub jitter: Vec2,
    pub motion_has_jitter: bool,
    pub camera: Option<Camera>,
}

/// A frame that has passed the checks. The previous frame's entry comes first in each array.
#[derive(Clone, Copy, Debug)]
pub struct Inputs {
    pub outcome: Generated,
    pub stamps: [Stamp; 2],
    /// From 0 at the previous frame to 1 at the current.
    pub time: f32,
    pub picture: Rect,
    pub pair: Pair,
    pub guides: [Option<Guides>; 2],
    pub distortion: Option<View>,
    pub overlay: Overlay,
    pub target: Target,
    pub display: Display,
}

impl Guides {
    fn new<I: HostImage>(
        [depth_field, motion_field, forward_field]: [&'static str; 3],
        geometry: &Geometry<I>,
        picture: Size,
        options: &GenerateOptions,
        imports: &mut Imports<I>,
    ) -> Result<Self> {
        let fix = "leave the geometry out, or create the generator with a max_render_size";
        let limit = options.max_render_size.ok_or_else(|| Error::invalid(depth_field, "given", fix))?;
        let depth = imports.input(depth_field, &geometry.depth, FormatSet::DEPTH)?;
        depth.rect.size.ensure_within(depth_field, limit)?;
        let sizes = [("the size of the depth", depth.rect.size), ("the size of the picture", picture)];
        let motion = imports.input(motion_field, &geometry.motion, FormatSet::MOTION)?.sized(motion_field, &sizes)?;
        let forward = |image| {
            imports
                .input(forward_field, image, FormatSet::MOTION)?
                .sized(forward_field, &[("the size of the motion", motion.rect.size)])
        };
        let forward_motion = geometry.forward_motion.as_ref().map(forward).transpose()?;
        ensure_finite("motion_scale", &geometry.motion_scale)?;
        geometry.jitter.iter().try_for_each(|&shift| ensure_within("jitter", shift, -1.0..=1.0))?;
        geometry.camera.as_ref().map(Camera::validate).transpose()?;
        Ok(Self {
            depth,
            motion,
            forward_motion,
            motion_scale: geometry.motion_scale.into(),
            jitter: geometry.jitter.into(),
            motion_has_jitter: geometry.motion_has_jitter,
            camera: geometry.camera,
        })
    }
}

/// The generated time from 0 to 1, and whether the UI is the current frame's.
fn moment<I>(frame: &GenerateFrame<I>) -> Result<(f32, bool)> {
    let (start, end) = (frame.previous.time_ns, frame.current.time_ns);
    if end <= start {
        return Err(Error::invalid("current.time_ns", end, format!("give a time after the previous frame's, {start}")));
    }
    ensure_within("time_ns", frame.time_ns, start..=end)?;
    let from_later = match frame.settings.ui_source {
        UiSource::Previous => false,
        UiSource::Current => true,
        UiSource::Nearest => frame.time_ns >= start.midpoint(end),
    };
    Ok((((frame.time_ns - start) as f64 / (end - start) as f64) as f32, from_later))
}

fn check_debug_view<I>(frame: &GenerateFrame<I>, options: &GenerateOptions) -> Result<()> {
    let has_forward_motion = frame.current.geometry.as_ref().is_some_and(|it| it.forward_motion.is_some());
    let teaches = (options.model, options.output_format) == (GenerateModel::Neural, Format::Rgba16Float);
    let refuse = |view, fix| Err(Error::invalid("debug_view", format_args!("{view:?}"), fix));
    match frame.settings.debug_view {
        Some(view @ GenerateDebugView::Disagreement) if !has_forward_motion && !frame.reset => {
            refuse(view, "give current.geometry.forward_motion, which it checks")
        }
        Some(view @ GenerateDebugView::Lesson(_)) if !teaches => {
            refuse(view, "create the generator with the neural model and an Rgba16Float output")
        }
        Some(GenerateDebugView::Lesson(plane)) => ensure_within("debug_view", plane, 0..=LESSON_PLANES - 1),
        _ => Ok(()),
    }
}

/// Imports the images that this frame gives but no pass reads, so that they too leave in the state the host asks for.
fn import_unread<I: HostImage>(frame: &GenerateFrame<I>, interpolated: bool, imports: &mut Imports<I>) -> Result<()> {
    let (GenerateFrame { previous, current, .. }, hud) = (frame, frame.settings.hud);
    let geometry = previous.geometry.as_ref();
    let images = [
        ("previous.color", Some(&previous.color), FormatSet::COLOR, interpolated),
        ("previous.geometry.depth", geometry.map(|geometry| &geometry.depth), FormatSet::DEPTH, interpolated),
        ("previous.geometry.motion", geometry.map(|geometry| &geometry.motion), FormatSet::MOTION, interpolated),
        (
            "previous.geometry.forward_motion",
            geometry.and_then(|it| it.forward_motion.as_ref()),
            FormatSet::MOTION,
            interpolated,
        ),
        (
            "previous.ui",
            previous.ui.as_ref().map(|ui| &ui.image),
            FormatSet::COLOR,
            interpolated && hud == HudMode::Plane,
        ),
        ("previous.hudless", previous.hudless.as_ref(), FormatSet::COLOR, interpolated && hud == HudMode::Hudless),
        ("current.ui", current.ui.as_ref().map(|ui| &ui.image), FormatSet::COLOR, hud == HudMode::Plane),
        ("current.hudless", current.hudless.as_ref(), FormatSet::COLOR, hud == HudMode::Hudless),
    ];
    for (field, image, formats, read) in images {
        image.filter(|_| !read).map(|image| imports.input(field, image, formats)).transpose()?;
    }
    Ok(())
}

impl Inputs {
    pub fn new<I: HostImage>(
        frame: &GenerateFrame<I>,
        options: &GenerateOptions,
        output: &Output,
        imports: &mut Imports<I>,
    ) -> Result<Self> {
        let GenerateFrame { current, settings, .. } = frame;
        let outcome = match frame.previous.id.checked_add(1) {
            _ if frame.reset => Generated::RealAfterReset,
            Some(next) if next == current.id => Generated::Interpolated,
            _ => Generated::RealAfterGap,
        };
        let interpolated = outcome == Generated::Interpolated;
        // A frame that is only shown stands in for its own predecessor, which may be of another size.
        let previous = if interpolated { &frame.previous } else { current };
        let (time, from_later) = if interpolated { moment(frame)? } else { (1.0, true) };

        let later = imports.input("current.color", &current.color, FormatSet::COLOR)?;
        let earlier = imports.input("previous.color", &previous.color, FormatSet::COLOR)?;
        let size = later.rect.size;
        size.ensure_within("current.color", options.max_display_size)?;
        Pair::ensure_alike("previous.color", &earlier, &later)?;
        let picture = settings.rect.within("rect", size)?;
        let overlay = Overlay::new([previous, current], [earlier, later], settings, from_later, imports)?;
        let pair = Pair::new("previous.color", overlay.scenes, picture, settings.transfer, settings.luminance)?;

        let mut guides = |fields, real: &RealFrame<I>| {
            real.geometry
                .as_ref()
                .map(|geometry| Guides::new(fields, geometry, picture.size, options, imports))
                .transpose()
        };
        let later_guides =
            guides(["current.geometry.depth", "current.geometry.motion", "current.geometry.forward_motion"], current)?;
        let guides = [
            guides(
                ["previous.geometry.depth", "previous.geometry.motion", "previous.geometry.forward_motion"],
                previous,
            )?,
            later_guides,
        ];
        let distortion = frame.distortion.as_ref().map(|field| imports.input("distortion", field, DISTORTION_FORMATS));
        let distortion = distortion.transpose()?;

        import_unread(frame, interpolated, imports)?;
        check_debug_view(frame, options)?;

        let target = output.target("output", &frame.output, imports)?;
        target.host.sized("output", &[("the size of the colour", size)])?;
        let (read_linear, write_linear) = (later.format.is_srgb(), target.host.format.is_srgb());
        if write_linear && settings.transfer != Transfer::Srgb {
            let fix = format!("give Srgb for an output in {:?}, or use a Unorm format", target.host.format);
            return Err(Error::invalid("transfer", format_args!("{:?}", settings.transfer), fix));
        }
        let display = Display {
            size: size.to_i32(),
            output_origin: target.origin,
            picture_origin: picture.origin(),
            encode_srgb: (read_linear && !write_linear).into(),
            decode_srgb: (write_linear && !read_linear).into(),
        };
        let stamps = [previous, current].map(|real| Stamp { id: real.id, time_ns: real.time_ns });
        Ok(Self { outcome, stamps, time, picture, pair, guides, distortion, overlay, target, display })
    }

    /// The length of the pair.
    pub fn duration_ns(&self) -> u64 {
        self.stamps[1].time_ns - self.stamps[0].time_ns
    }
}
