//! The rules that a frame must keep. They need no device, and read no pixel.

use std::f32::consts::FRAC_PI_2;
use std::fmt::Debug;

use arrayvec::ArrayVec;

use super::{Alpha, DenoiseFrame, DenoiseOptions, DepthEncoding, NormalEncoding, Signal, SignalImages, Signals, lens};
use crate::Format::*;
use crate::upscale::ensure_jitter;
use crate::{
    Capabilities, Error, FormatSet, HostImage, ImageInfo, MAX_IMPORTS, Result, Role, Size, ensure_finite, ensure_within,
};

bitflags::bitflags! {
    /// The kinds of rule that a frame breaks.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Problems: u32 {
        /// There is no radiance or light signal, or the frame's signals are not those of the options.
        const SIGNALS = 1;
        /// An albedo that a signal needs is missing.
        const MISSING_IMAGE = 1 << 1;
        /// A size or a rectangle is wrong.
        const EXTENT = 1 << 2;
        /// A format is wrong.
        const FORMAT = 1 << 3;
        /// An image was not created for its use.
        const USAGE = 1 << 4;
        /// An image comes or leaves in a state that loses its pixels, or its handle is null.
        const STATE = 1 << 5;
        /// An alpha is declared to hold what it must not or cannot.
        const ALPHA = 1 << 6;
        /// An output is also another image of the frame, other than its own input.
        const ALIASING = 1 << 7;
        /// A checkerboard lacks its signal or its origin, or an origin its checkerboard.
        const CHECKERBOARD = 1 << 8;
        /// A part of the motion's scale is 0 or not finite.
        const MOTION_SCALE = 1 << 9;
        /// The jitter is not finite, or not in pixels.
        const JITTER = 1 << 10;
        /// The camera's delta is not finite.
        const CAMERA_DELTA = 1 << 11;
        /// The view or the projection is not a camera's.
        const MATRICES = 1 << 12;
        /// The depth bounds are negative, out of order or not finite.
        const DEPTH_BOUNDS = 1 << 13;
        /// The dominant light is missing, has no direction, or has a wrong radius.
        const DOMINANT_LIGHT = 1 << 14;
    }
}

/// Every problem with `frame`, as a denoiser made with `options` would see it. It allocates only if there is one.
///
/// Give the device's `capabilities`, if there is one: where shaders cannot write an output's format, a copy does, and
/// the image needs that usage.
pub fn validate<I: HostImage>(
    options: &DenoiseOptions,
    frame: &DenoiseFrame<I>,
    capabilities: Option<&Capabilities>,
) -> Problems {
    let mut problems = Problems::empty();
    explain(options, frame, capabilities, |problem, _| problems |= problem);
    problems
}

/// As [`validate`], but tells `report` of each problem, with an error that names the field, its value and the fix.
pub fn explain<I: HostImage>(
    options: &DenoiseOptions,
    frame: &DenoiseFrame<I>,
    capabilities: Option<&Capabilities>,
    report: impl FnMut(Problems, Error),
) {
    let mut rules = Rules(report);
    rules.options(options, capabilities);
    rules.numbers(options, frame);
    let size = frame.depth.info().checked_rect("depth").map(|rect| rect.size).ok();
    let mut images = Images { rules, options, capabilities, size, seen: ArrayVec::new() };
    images.guides(frame);
    frame.signals.iter().for_each(|(signal, given)| images.signal(signal, given));
}

/// The first error that `check` reports.
pub(super) fn first_error(check: impl FnOnce(&mut dyn FnMut(Problems, Error))) -> Result<()> {
    let mut first = Ok(());
    check(&mut |_, error| {
        if first.is_ok() {
            first = Err(error);
        }
    });
    first
}

pub(super) fn check_options(options: &DenoiseOptions, capabilities: &Capabilities) -> Result<()> {
    first_error(|report| Rules(report).options(options, Some(capabilities)))
}

pub(super) const MOTION_FORMATS: FormatSet = FormatSet::of(&[Rgba16Float, Rgba32Float]);

pub(super) fn normal_formats(encoding: NormalEncoding) -> FormatSet {
    match encoding {
        NormalEncoding::Signed => FormatSet::of(&[Rgba16Float, Rgba32Float, Rgba8Snorm]),
        NormalEncoding::Unsigned => FormatSet::of(&[Rgba16Float, Rgba32Float, Rgba8Unorm, Bgra8Unorm]),
        NormalEncoding::Octahedral => {
            FormatSet::of(&[Rgb10a2Unorm, Bgr10a2Unorm, Rgba16Float, Rgba32Float, Rgba8Unorm, Bgra8Unorm])
        }
    }
}

pub(super) fn depth_formats(encoding: DepthEncoding) -> FormatSet {
    match encoding {
        DepthEncoding::Linear => FormatSet::of(&[R32Float, R16Float]),
        DepthEncoding::Device => FormatSet::DEPTH,
    }
}

/// The four-channel formats of the scalar signals are for devices whose shaders cannot write one channel.
pub(super) fn input_formats(signal: Signal) -> FormatSet {
    match signal {
        Signal::DominantLight => FormatSet::of(&[R16Float, Rgba16Float]),
        Signal::AmbientOcclusion | Signal::SpecularOcclusion => FormatSet::of(&[R8Unorm, Rgba8Unorm]),
        _ => FormatSet::of(&[Rgba16Float, Rg11b10Ufloat]),
    }
}

struct Rules<Report>(Report);

impl<Report: FnMut(Problems, Error)> Rules<Report> {
    fn check<T>(&mut self, problem: Problems, result: Result<T>) -> Option<T> {
        result.map_err(|error| (self.0)(problem, error)).ok()
    }

    fn require(&mut self, problem: Problems, holds: bool, field: &'static str, value: impl Debug, fix: &str) {
        if !holds {
            (self.0)(problem, Error::invalid(field, format_args!("{value:?}"), fix));
        }
    }

    fn options(&mut self, options: &DenoiseOptions, capabilities: Option<&Capabilities>) {
        let DenoiseOptions { max_size, signals, checkerboard, visibility_format: format, .. } = *options;
        let limit = capabilities.unwrap_or(&Capabilities::BASELINE).max_size;
        self.check(Problems::EXTENT, max_size.ensure_within("max_size", limit));
        let known = Signals::all().contains(signals);
        self.require(Problems::SIGNALS, known, "signals", signals, "give only the bits of the seven signals");
        let lit = signals.intersects(Signals::RADIANCE | Signals::DOMINANT_LIGHT);
        self.require(Problems::SIGNALS, lit, "signals", signals, "give a radiance signal or the dominant light");
        let fix = "give only what is also in `signals`";
        self.require(Problems::CHECKERBOARD, signals.contains(checkerboard), "checkerboard", checkerboard, fix);
        let fix = "give R8Unorm or R16Float";
        self.require(Problems::FORMAT, matches!(format, R8Unorm | R16Float), "visibility_format", format, fix);
    }

    fn numbers<I>(&mut self, options: &DenoiseOptions, frame: &DenoiseFrame<I>) {
        let given = frame.signals.signals();
        let fix = "give exactly the signals that are in the options";
        self.require(Problems::SIGNALS, given == options.signals, "signals", given, fix);
        let scales = frame.motion_scale.iter().all(|scale| scale.is_normal());
        let fix = "give three finite numbers, none of them 0";
        self.require(Problems::MOTION_SCALE, scales, "motion_scale", frame.motion_scale, fix);
        self.check(Problems::JITTER, ensure_jitter(frame.jitter));
        self.check(Problems::CAMERA_DELTA, ensure_finite("camera_delta", &frame.camera_delta));
        self.check(Problems::MATRICES, lens::check_camera(&frame.camera));
        let [near, far] = frame.depth_bounds;
        let (ordered, fix) = (0.0 <= near && near < far && far.is_finite(), "give finite distances, the lesser first");
        self.require(Problems::DEPTH_BOUNDS, ordered, "depth_bounds", frame.depth_bounds, fix);
        if !(given | options.signals).has(Signal::DominantLight) {
            return;
        }
        let (problem, light) = (Problems::DOMINANT_LIGHT, frame.dominant_light);
        self.require(problem, light.is_some(), "dominant_light", light, "give the light's direction and radius");
        if let Some(light) = light {
            let points = glam::Vec3::from(light.direction).try_normalize().is_some();
            let fix = "give a finite direction, from the light";
            self.require(problem, points, "dominant_light.direction", light.direction, fix);
            let radius = light.angular_radius_rad;
            self.check(problem, ensure_within("dominant_light.angular_radius_rad", radius, 0.0..=FRAC_PI_2));
        }
    }
}

struct Images<'a, I, Report> {
    rules: Rules<Report>,
    options: &'a DenoiseOptions,
    capabilities: Option<&'a Capabilities>,
    /// The picture's, unless `depth` has none.
    size: Option<Size>,
    seen: ArrayVec<(&'static str, &'a I, Role), MAX_IMPORTS>,
}

impl<'a, I: HostImage, Report: FnMut(Problems, Error)> Images<'a, I, Report> {
    fn guides(&mut self, frame: &'a DenoiseFrame<I>) {
        let options = self.options;
        if let Some(size) = self.size {
            self.rules.check(Problems::EXTENT, size.ensure_within("depth", options.max_size));
        }
        self.input("depth", &frame.depth, depth_formats(options.depth), false);
        self.input("normal_roughness", &frame.normal_roughness, normal_formats(options.normals), false);
        self.input("motion", &frame.motion, MOTION_FORMATS, false);
        for (field, albedo, users) in [
            ("diffuse_albedo", &frame.diffuse_albedo, Signals::DIFFUSE),
            ("specular_albedo", &frame.specular_albedo, Signals::SPECULAR),
        ] {
            let (spared, fix) = (!options.signals.intersects(users), "give it with that lobe's radiance");
            match albedo {
                Some(albedo) => self.input(field, albedo, FormatSet::COLOR, false),
                None => self.rules.require(Problems::MISSING_IMAGE, spared, field, format_args!("missing"), fix),
            }
        }
    }

    fn signal(&mut self, signal: Signal, given: &'a SignalImages<I>) {
        let (input, output) = (given.input.info(), given.output.info());
        let (packed, field) = (self.options.checkerboard.has(signal), signal.name());
        self.input(signal.input_field(), &given.input, input_formats(signal), packed);

        let format = self.options.output_format(signal);
        let stored = self.capabilities.is_none_or(|capabilities| capabilities.storage_formats.contains(format));
        let role = if stored { Role::StorageOutput } else { Role::CopyOutput };
        self.image(signal.output_field(), &given.output, FormatSet::of(&[format]), role, false);
        let others = self.seen.len() - usize::from(input.identity == output.identity);
        self.alias(signal.output_field(), &given.output, role, others);
        if input.identity == output.identity {
            let (same, fix) = (input.format == output.format, "give an image that is written in place one format");
            self.rules.require(Problems::FORMAT, same, signal.input_field(), input.format, fix);
            self.rules.check(Problems::STATE, given.output.check_twin(signal.output_field(), &given.input));
        }

        let (origin, fix) = (given.checkerboard, "give an origin exactly if the options have it in `checkerboard`");
        let value = format_args!("given with checkerboard {origin:?}");
        self.rules.require(Problems::CHECKERBOARD, origin.is_some() == packed, field, value, fix);
        self.alpha(signal, given.alpha, &input);
    }

    fn alpha(&mut self, signal: Signal, alpha: Alpha, input: &ImageInfo) {
        let (holds, fix) = match alpha {
            Alpha::Unused => (signal != Signal::IndirectSpecular, "put the hit distance there, and declare that"),
            Alpha::HitDistance if !signal.is_radiance() => (false, "declare it unused; this signal is one number"),
            Alpha::HitDistance => (input.format != Ok(Rg11b10Ufloat), "give the input a format that has alpha"),
        };
        self.rules.require(Problems::ALPHA, holds, signal.name(), format_args!("given with alpha {alpha:?}"), fix);
    }

    fn input(&mut self, field: &'static str, image: &'a I, formats: FormatSet, packed: bool) {
        self.image(field, image, formats, Role::Input, packed);
        self.alias(field, image, Role::Input, self.seen.len());
    }

    fn image(&mut self, field: &'static str, image: &I, formats: FormatSet, role: Role, packed: bool) {
        let info = image.info();
        let rect = self.rules.check(Problems::EXTENT, info.checked_rect(field));
        if let (Some(rect), Some(size)) = (rect, self.size) {
            let half = Size::new(size.width.div_ceil(2), size.height);
            let sizes = [("the size of depth", size), ("half its width", half)];
            self.rules.check(Problems::EXTENT, rect.size.ensure_one_of(field, &sizes[..=usize::from(packed)]));
        }
        self.rules.check(Problems::FORMAT, info.checked_format(field, formats));
        self.rules.check(Problems::USAGE, info.check_usage(field, role));
        self.rules.check(Problems::STATE, image.check_state(field, role));
    }

    /// Compares an image with the first `count` of those before it.
    fn alias(&mut self, field: &'static str, image: &'a I, role: Role, count: usize) {
        let identity = image.info().identity;
        for &(other_field, other, other_role) in &self.seen[..count] {
            if other.info().identity == identity {
                let (read_only, fix) = ([role, other_role] == [Role::Input; 2], "give each output an image of its own");
                let value = format_args!("the same image as {other_field}");
                self.rules.require(Problems::ALIASING, read_only, field, value, fix);
                self.rules.check(Problems::STATE, image.check_twin(field, other));
            }
        }
        self.seen.push((field, image, role));
    }
}
