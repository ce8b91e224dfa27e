//! What a device offers, what a host wants, and what they agree on.

use super::MAX_SAMPLES;
use crate::generate::{GenerateModel, GenerateOptions, Generator};
use crate::neural::Weights;
use crate::{Capabilities, DepthRange, Effect, Error, FastPaths, Format, FormatSet, Plan, Result, Size, ensure_within};

/// More outputs than this in flight can only mean that the host never reports its tickets.
const MAX_OUTPUTS: usize = 256;

bitflags::bitflags! {
    /// The optional inputs and abilities of a stream. A frame may use only those that were agreed.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u32 {
        /// Frames may come with depth and motion. This takes much memory.
        const GEOMETRY = 1;
        /// Frames may come with a UI plane.
        const UI_PLANE = 1 << 1;
        /// Frames may come with a copy that has no UI.
        const HUDLESS = 1 << 2;
        /// Submissions may come with a distortion field.
        const DISTORTION = 1 << 3;
        /// The UI may be found automatically.
        const AUTO_HUD = 1 << 4;
        /// Frames may be PQ or scRGB. It needs a format of over 8 bits.
        const HDR = 1 << 5;
        /// Frames may be in limited range. It needs a format of integers.
        const LIMITED_RANGE = 1 << 6;
        /// The output is written directly, with no converting pass.
        const DIRECT_OUTPUT = 1 << 7;
        /// The device has the 16-bit arithmetic that makes shaders faster.
        const HALF_PRECISION = 1 << 8;
    }
}

/// What streams can do on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offer {
    /// The output formats.
    pub formats: FormatSet,
    /// The largest frame.
    pub max_size: Size,
    /// The most frames to generate in one submission.
    pub max_samples: usize,
    capabilities: Capabilities,
}

/// What a host asks of a stream.
#[derive(Clone, Debug, PartialEq)]
pub struct Wants {
    /// The size of every frame.
    pub size: Size,
    /// The output formats that the host can use, best first.
    pub formats: Vec<Format>,
    /// What it cannot do without.
    pub required: Features,
    /// What it would use. The default is everything but [`Features::GEOMETRY`].
    pub preferred: Features,
    /// The size of the largest depth image. The default is `size`, and a smaller one saves memory.
    pub max_render_size: Option<Size>,
    /// How depth is stored.
    pub depth: DepthRange,
    /// The model.
    pub model: GenerateModel,
    /// Retrained weights for the neural model.
    pub weights: Option<Weights>,
    /// The most output images that may exist at once, 1 to 256. They are created as needed. The default is 64.
    pub max_outputs: usize,
}

impl Wants {
    /// The defaults, for frames of `size` in `format`.
    pub fn new(size: Size, format: Format) -> Self {
        Self {
            size,
            formats: vec![format],
            required: Features::empty(),
            preferred: !Features::GEOMETRY,
            max_render_size: None,
            depth: DepthRange::default(),
            model: GenerateModel::Auto,
            weights: None,
            max_outputs: 4 * MAX_SAMPLES,
        }
    }
}

/// What was agreed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Terms {
    /// The required features, and those preferred ones that the device and the format allow.
    pub features: Features,
    /// The generator's options, among them the size, the output format, and the model and weights that run.
    pub options: GenerateOptions,
    /// As in [`Wants`].
    pub max_outputs: usize,
}

impl Offer {
    pub(super) fn new(capabilities: Capabilities, formats: FormatSet) -> Self {
        let formats = formats.iter().filter(|&format| FormatSet::COLOR.contains(format)).collect();
        Self { formats, max_size: capabilities.max_size, max_samples: MAX_SAMPLES, capabilities }
    }

    /// The features on offer with an output in `format`; none if the format is not.
    pub fn features(&self, format: Format) -> Features {
        if !self.formats.contains(format) {
            return Features::empty();
        }
        let is_float = matches!(format, Format::Rgba16Float | Format::Rg11b10Ufloat);
        let mut features = Features::all();
        features.set(Features::HDR, is_float || matches!(format, Format::Rgb10a2Unorm | Format::Bgr10a2Unorm));
        features.set(Features::LIMITED_RANGE, !is_float);
        features.set(Features::DIRECT_OUTPUT, self.capabilities.storage_formats.contains(format));
        features.set(Features::HALF_PRECISION, self.capabilities.fast_paths.contains(FastPaths::F16));
        features
    }

    /// Picks the host's first format that has every required feature. It creates nothing on the GPU.
    pub fn negotiate(&self, wants: &Wants) -> Result<Terms> {
        wants.size.ensure_within("size", self.max_size)?;
        wants.max_render_size.map(|size| size.ensure_within("max_render_size", self.max_size)).transpose()?;
        ensure_within("max_outputs", wants.max_outputs, 1..=MAX_OUTPUTS)?;
        let mut offered = wants.formats.iter().copied().filter(|&format| self.formats.contains(format)).peekable();
        let Some(&first) = offered.peek() else {
            let value = format_args!("{:?}", wants.formats);
            return Err(Error::invalid("formats", value, format!("include one of {}", self.formats)));
        };
        let format = offered.find(|&format| self.features(format).contains(wants.required)).ok_or_else(|| {
            let missing = wants.required - self.features(first);
            Error::Unsupported(format!("required has {missing:?}, which this device lacks with {first:?}"))
        })?;
        let features = (wants.required | wants.preferred) & self.features(format);
        // Geometry takes the largest buffers, so it is what a device's limits rule out first.
        self.terms(wants, format, features)
            .or_else(|_| self.terms(wants, format, features - (Features::GEOMETRY - wants.required)))
    }

    fn terms(&self, wants: &Wants, format: Format, features: Features) -> Result<Terms> {
        let options = GenerateOptions {
            max_render_size: features.contains(Features::GEOMETRY).then(|| wants.max_render_size.unwrap_or(wants.size)),
            depth: wants.depth,
            model: wants.model,
            weights: wants.weights.clone(),
            ..GenerateOptions::new(wants.size, format)
        };
        let mut plan = Plan::new(self.capabilities);
        let options = Generator::new(&options, &self.capabilities, &mut plan)?.options().clone();
        plan.validate()?;
        Ok(Terms { features, options, max_outputs: wants.max_outputs })
    }
}
