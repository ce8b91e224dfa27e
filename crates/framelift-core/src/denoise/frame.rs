//! What the host hands to the denoiser.

use super::{PerSignal, Signal, Signals};
use crate::upscale::Checkerboard;
use crate::{Camera, Format, Size};

/// What the depth image holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DepthEncoding {
    /// The distance along the view axis, of either sign.
    #[default]
    Linear,
    /// The depth buffer itself, as the camera's projection wrote it.
    Device,
}

/// How one image holds the world-space normal and the roughness, whose square is GGX's width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NormalEncoding {
    /// The normal in RGB, from -1 to 1, and roughness in alpha.
    #[default]
    Signed,
    /// The normal in RGB, from 0 to 1, and roughness in alpha.
    Unsigned,
    /// The normal on an octahedron around z in RG, from 0 to 1, and roughness in B.
    Octahedral,
}

/// What is fixed when a [`Denoiser`](super::Denoiser) is created.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DenoiseOptions {
    /// The largest picture.
    pub max_size: Size,
    /// The signals that every frame has. At least one is radiance or the dominant light.
    pub signals: Signals,
    /// Those of them that are traced at every other pixel, and packed at half width.
    pub checkerboard: Signals,
    /// What the depth image holds.
    pub depth: DepthEncoding,
    /// What the normals' image holds.
    pub normals: NormalEncoding,
    /// Radiance comes multiplied by its albedo, and leaves so. By default it is free of albedo, which is more exact
    /// where a channel of the albedo is nearly 0.
    pub albedo_in_signals: bool,
    /// The format of the dominant light's output: [`Format::R8Unorm`], the default, or [`Format::R16Float`], which
    /// lets it be written in place.
    pub visibility_format: Format,
}

impl DenoiseOptions {
    /// The defaults, for `signals` in pictures of up to `max_size`.
    pub fn new(max_size: Size, signals: Signals) -> Self {
        Self {
            max_size,
            signals,
            checkerboard: Signals::empty(),
            depth: DepthEncoding::default(),
            normals: NormalEncoding::default(),
            albedo_in_signals: false,
            visibility_format: Format::R8Unorm,
        }
    }

    /// The format that `signal`'s output must have.
    pub fn output_format(&self, signal: Signal) -> Format {
        match signal {
            Signal::DominantLight => self.visibility_format,
            Signal::AmbientOcclusion | Signal::SpecularOcclusion => Format::R8Unorm,
            _ => Format::Rgba16Float,
        }
    }
}

/// What the alpha of a signal's input holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alpha {
    /// Nothing that the denoiser should read.
    #[default]
    Unused,
    /// The length of the first ray from the surface, in the units of depth; 0 where no ray was traced.
    HitDistance,
}

/// One signal's images, where `I` is the back end's image.
#[derive(Clone, Debug)]
pub struct SignalImages<I> {
    /// The noisy signal. A checkerboard is half as wide, rounded up, or fills the left half of a full-size image.
    pub input: I,
    /// Where the result goes, at full size. It may be the same image as `input`.
    pub output: I,
    /// What the input's alpha holds.
    pub alpha: Alpha,
    /// Which pixels the input holds, exactly if the signal is a [checkerboard](DenoiseOptions::checkerboard).
    pub checkerboard: Option<Checkerboard>,
}

impl<I> SignalImages<I> {
    /// A signal at every pixel, whose alpha is unused.
    pub fn new(input: I, output: I) -> Self {
        Self { input, output, alpha: Alpha::Unused, checkerboard: None }
    }

    /// The same, with the hit distance in alpha.
    pub fn with_hit_distance(input: I, output: I) -> Self {
        Self { alpha: Alpha::HitDistance, ..Self::new(input, output) }
    }
}

/// The light whose shadow [`Signal::DominantLight`] is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DominantLight {
    /// From the light towards what it lights, in world space.
    pub direction: [f32; 3],
    /// Half the angle that it covers: 0.0047 for the sun, and 0 for hard shadows.
    pub angular_radius_rad: f32,
}

/// One traced frame, where `I` is the back end's image. The size of `depth` is the picture's, and may change from frame
/// to frame.
#[derive(Clone, Debug)]
pub struct DenoiseFrame<I> {
    /// Depth, in the first channel.
    pub depth: I,
    /// Normals and roughness.
    pub normal_roughness: I,
    /// From each pixel to where its surface was a frame ago, free of jitter; third, previous minus current linear
    /// depth.
    pub motion: I,
    /// Needed with diffuse radiance. Where it is black, that signal is taken not to exist.
    pub diffuse_albedo: Option<I>,
    /// Likewise for specular radiance.
    pub specular_albedo: Option<I>,
    /// The signals that the denoiser was created for.
    pub signals: PerSignal<SignalImages<I>>,
    /// Turns `motion` into pixels, and into the change in distance along the view axis. No part is 0; the default
    /// is 1 for each.
    pub motion_scale: [f32; 3],
    /// How far the picture is shifted, in pixels, with x right and y down.
    pub jitter: [f32; 2],
    /// The camera. Of the view matrix only the rotation is used, so the world's origin may follow the camera.
    pub camera: Camera,
    /// The camera's previous position minus its current one, in world space.
    pub camera_delta: [f32; 3],
    /// The least and the greatest linear depth to denoise. Other pixels, such as the sky's, pass through.
    pub depth_bounds: [f32; 2],
    /// Needed with [`Signal::DominantLight`].
    pub dominant_light: Option<DominantLight>,
    /// History is void, as after a cut.
    pub reset: bool,
}

impl<I> DenoiseFrame<I> {
    /// The default [`depth_bounds`](Self::depth_bounds): up to a little short of the largest half float, which many
    /// hosts write for the sky.
    pub const DEPTH_BOUNDS: [f32; 2] = [0.0, 65000.0];

    /// A frame with its guides and the defaults, to which the host adds signals and albedo.
    pub fn new(depth: I, normal_roughness: I, motion: I, camera: Camera, camera_delta: [f32; 3]) -> Self {
        Self {
            depth,
            normal_roughness,
            motion,
            diffuse_albedo: None,
            specular_albedo: None,
            signals: PerSignal::default(),
            motion_scale: [1.0; 3],
            jitter: [0.0; 2],
            camera,
            camera_delta,
            depth_bounds: Self::DEPTH_BOUNDS,
            dominant_light: None,
            reset: false,
        }
    }
}
