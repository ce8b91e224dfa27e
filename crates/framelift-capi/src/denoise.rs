//! Denoising.

use ash::vk::{CommandBuffer as VkCommandBuffer, Format as VkFormat};
use framelift::denoise::{
    self, Alpha, Checkerboard, DenoiseFrame, DenoiseOptions, Denoiser, DepthEncoding, DominantLight, NormalEncoding,
    SignalImages, Signals,
};
use framelift::vulkan::Image;
use framelift::{Camera, Result};

use crate::context::{self, CONTEXTS, fl_context, fl_context_options};
use crate::device::{DEVICES, fl_device};
use crate::error::{fl_result, guard};
use crate::image::{fl_image, format};
use crate::input::{choice, fill, fl_camera, fl_size, given, read, text, truth};
use crate::upscale::fl_checkerboard;

/// A set of signals.
pub type fl_signals = u32;
pub const FL_SIGNAL_DIRECT_DIFFUSE: fl_signals = 1;
pub const FL_SIGNAL_INDIRECT_DIFFUSE: fl_signals = 2;
pub const FL_SIGNAL_DIRECT_SPECULAR: fl_signals = 4;
pub const FL_SIGNAL_INDIRECT_SPECULAR: fl_signals = 8;
pub const FL_SIGNAL_DOMINANT_LIGHT: fl_signals = 16;
pub const FL_SIGNAL_AMBIENT_OCCLUSION: fl_signals = 32;
pub const FL_SIGNAL_SPECULAR_OCCLUSION: fl_signals = 64;

/// The largest half float: what the dominant light's signal holds where nothing blocks it.
pub const FL_FULLY_LIT: f32 = 65504.0;

/// What the depth image holds: the distance along the view axis, or the depth buffer itself.
pub type fl_depth_encoding = u32;
pub const FL_DEPTH_ENCODING_LINEAR: fl_depth_encoding = 0;
pub const FL_DEPTH_ENCODING_DEVICE: fl_depth_encoding = 1;

/// How one image holds the world-space normal and the roughness, whose square is GGX's width.
pub type fl_normal_encoding = u32;
/// The normal in RGB, from -1 to 1, and roughness in alpha.
pub const FL_NORMALS_SIGNED: fl_normal_encoding = 0;
/// The normal in RGB, from 0 to 1, and roughness in alpha.
pub const FL_NORMALS_UNSIGNED: fl_normal_encoding = 1;
/// The normal on an octahedron around z in RG, from 0 to 1, and roughness in B.
pub const FL_NORMALS_OCTAHEDRAL: fl_normal_encoding = 2;

/// What is fixed when a denoiser is created.
#[repr(C)]
pub struct fl_denoiser_desc {
    pub struct_size: u32,
    pub version: u32,
    pub max_size: fl_size,
    /// Those that every frame has. At least one is radiance or the dominant light.
    pub signals: fl_signals,
    /// Those of them that are traced at every other pixel, and packed at half width.
    pub checkerboard: fl_signals,
    pub depth: fl_depth_encoding,
    pub normals: fl_normal_encoding,
    /// Radiance comes multiplied by its albedo, and leaves so.
    pub albedo_in_signals: u32,
    /// Of the dominant light's output: VK_FORMAT_R8_UNORM, the default, or VK_FORMAT_R16_SFLOAT.
    pub visibility_format: VkFormat,
    pub context: fl_context_options,
}

impl fl_denoiser_desc {
    fn to_rust(&self) -> Result<DenoiseOptions> {
        use NormalEncoding::{Octahedral, Signed, Unsigned};
        let defaults = DenoiseOptions::new(self.max_size.into(), Signals::from_bits_retain(self.signals));
        Ok(DenoiseOptions {
            checkerboard: Signals::from_bits_retain(self.checkerboard),
            depth: choice("depth", self.depth, &[DepthEncoding::Linear, DepthEncoding::Device])?,
            normals: choice("normals", self.normals, &[Signed, Unsigned, Octahedral])?,
            albedo_in_signals: truth("albedo_in_signals", self.albedo_in_signals)?,
            visibility_format: format("visibility_format", self.visibility_format, defaults.visibility_format)?,
            ..defaults
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_denoiser_create(
    device: *mut fl_device,
    desc: *const fl_denoiser_desc,
    context: *mut *mut fl_context,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        CONTEXTS.create(context, || {
            let desc = read("desc", desc)?;
            context::create::<Denoiser>(device, &desc.to_rust()?, desc.context)
        })
    }
}

/// What the alpha of a signal's input holds. A hit distance is in the units of depth, and 0 where no ray was traced.
pub type fl_signal_alpha = u32;
pub const FL_SIGNAL_ALPHA_UNUSED: fl_signal_alpha = 0;
pub const FL_SIGNAL_ALPHA_HIT_DISTANCE: fl_signal_alpha = 1;

/// One signal. It is absent if both images are null.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct fl_signal {
    /// A checkerboard is half as wide, rounded up, or fills the left half of a full-size image.
    pub input: fl_image,
    /// At full size: RGBA16F for radiance, and R8 for the others. It may be the same image as `input`.
    pub output: fl_image,
    pub alpha: fl_signal_alpha,
    pub checkerboard: fl_checkerboard,
}

impl fl_signal {
    fn to_rust(self) -> Result<Option<SignalImages<Image>>> {
        let origins = [None, Some(Checkerboard::Even), Some(Checkerboard::Odd)];
        let images = SignalImages {
            input: self.input.to_rust(),
            output: self.output.to_rust(),
            alpha: choice("alpha", self.alpha, &[Alpha::Unused, Alpha::HitDistance])?,
            checkerboard: choice("checkerboard", self.checkerboard, &origins)?,
        };
        Ok(self.input.optional().or(self.output.optional()).map(|_| images))
    }
}

/// One traced frame. The size of `depth` is the picture's, and may change from frame to frame.
#[repr(C)]
#[derive(Default)]
pub struct fl_denoise_frame {
    pub struct_size: u32,
    pub version: u32,
    pub depth: fl_image,
    pub normal_roughness: fl_image,
    /// From each pixel to where its surface was a frame ago; third, previous minus current linear depth.
    pub motion: fl_image,
    /// Needed with that lobe's radiance. Where it is black, the signal is taken not to exist.
    pub diffuse_albedo: fl_image,
    pub specular_albedo: fl_image,
    pub direct_diffuse: fl_signal,
    pub indirect_diffuse: fl_signal,
    pub direct_specular: fl_signal,
    /// Its alpha must hold the hit distance.
    pub indirect_specular: fl_signal,
    /// The distance to what blocks the light, or FL_FULLY_LIT. Its result is visibility, from 0 to 1.
    pub dominant_light: fl_signal,
    pub ambient_occlusion: fl_signal,
    pub specular_occlusion: fl_signal,
    /// Of the view matrix only the rotation is used.
    pub camera: fl_camera,
    /// The camera's previous position minus its current one, in world space.
    pub camera_delta: [f32; 3],
    /// Turns `motion` into pixels, and into the change in distance. No part is 0. The default is (1, 1, 1).
    pub motion_scale: [f32; 3],
    /// How far the picture is shifted, in pixels, with x right and y down.
    pub jitter: [f32; 2],
    /// The least and the greatest linear depth to denoise; other pixels pass through. The default is (0, 65000).
    pub depth_bounds: [f32; 2],
    /// From the dominant light towards what it lights, in world space.
    pub light_direction: [f32; 3],
    /// Half the angle that it covers: 0.0047 for the sun.
    pub light_angular_radius_rad: f32,
    /// History is void, as after a cut.
    pub reset: u32,
}

impl fl_denoise_frame {
    /// Null images and a missing camera are left for the contract to name.
    fn to_rust(&self) -> Result<DenoiseFrame<Image>> {
        let [depth, normals, motion] = [self.depth, self.normal_roughness, self.motion].map(|image| image.to_rust());
        let camera = Camera { view: self.camera.view, projection: self.camera.projection };
        let mut frame = DenoiseFrame::new(depth, normals, motion, camera, self.camera_delta);
        let signals = [
            self.direct_diffuse,
            self.indirect_diffuse,
            self.direct_specular,
            self.indirect_specular,
            self.dominant_light,
            self.ambient_occlusion,
            self.specular_occlusion,
        ];
        for (signal, images) in Signals::all().each().zip(signals) {
            frame.signals[signal] = images.to_rust()?;
        }
        let light = |direction| DominantLight { direction, angular_radius_rad: self.light_angular_radius_rad };
        Ok(DenoiseFrame {
            diffuse_albedo: self.diffuse_albedo.optional(),
            specular_albedo: self.specular_albedo.optional(),
            motion_scale: given(self.motion_scale).unwrap_or(frame.motion_scale),
            jitter: self.jitter,
            depth_bounds: given(self.depth_bounds).unwrap_or(frame.depth_bounds),
            dominant_light: given(self.light_direction).map(light),
            reset: truth("reset", self.reset)?,
            ..frame
        })
    }
}

/// Records a frame under the rules of fl_upscale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_denoise(
    context: *mut fl_context,
    commands: VkCommandBuffer,
    frame_id: u64,
    frame: *const fl_denoise_frame,
) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe { context::record::<Denoiser>(context, commands, frame_id, &read("frame", frame)?.to_rust()?) })
}

/// The kinds of rule that a frame breaks.
pub type fl_problems = u32;
/// There is no radiance or light signal, or the frame's signals are not those of the desc.
pub const FL_PROBLEM_SIGNALS: fl_problems = 1;
/// An albedo that a signal needs is missing.
pub const FL_PROBLEM_MISSING_IMAGE: fl_problems = 2;
pub const FL_PROBLEM_EXTENT: fl_problems = 4;
pub const FL_PROBLEM_FORMAT: fl_problems = 8;
pub const FL_PROBLEM_USAGE: fl_problems = 16;
/// An image comes or leaves in a layout that loses its pixels, or its handle is null.
pub const FL_PROBLEM_STATE: fl_problems = 32;
pub const FL_PROBLEM_ALPHA: fl_problems = 64;
/// An output is also another image of the frame, other than its own input.
pub const FL_PROBLEM_ALIASING: fl_problems = 128;
pub const FL_PROBLEM_CHECKERBOARD: fl_problems = 256;
pub const FL_PROBLEM_MOTION_SCALE: fl_problems = 512;
pub const FL_PROBLEM_JITTER: fl_problems = 1024;
pub const FL_PROBLEM_CAMERA_DELTA: fl_problems = 2048;
pub const FL_PROBLEM_MATRICES: fl_problems = 4096;
pub const FL_PROBLEM_DEPTH_BOUNDS: fl_problems = 8192;
pub const FL_PROBLEM_DOMINANT_LIGHT: fl_problems = 16384;

#[repr(C)]
pub struct fl_denoise_report {
    pub struct_size: u32,
    pub version: u32,
    /// 0 if the frame keeps the contract.
    pub problems: fl_problems,
    /// A line for each problem, with the field, its value and the fix, as far as they fit. Ends with a zero.
    pub text: [std::ffi::c_char; 2048],
}

/// Finds every problem with a frame, as a denoiser made from `desc` would see it. It calls no Vulkan function, and
/// gives FL_OK whether or not there are problems. `device` may be null; with one, its limits count too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_denoise_validate(
    device: *mut fl_device,
    desc: *const fl_denoiser_desc,
    frame: *const fl_denoise_frame,
    report: *mut fl_denoise_report,
) -> fl_result {
    guard(|| {
        // SAFETY: the caller's promise.
        let (desc, frame, report) = unsafe { (read("desc", desc)?, read("frame", frame)?, fill("report", report)?) };
        let host = (!device.is_null()).then(|| DEVICES.get(device)).transpose()?;
        let capabilities = host.map(|host| host.device.capabilities());
        let (mut problems, mut lines) = (0, String::new());
        denoise::explain(&desc.to_rust()?, &frame.to_rust()?, capabilities.as_ref(), |problem, error| {
            problems |= problem.bits();
            lines += &format!("{error}\n");
        });
        (report.problems, report.text) = (problems, text(&lines));
        Ok(())
    })
}
