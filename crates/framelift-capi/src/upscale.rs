//! Upscaling.

use std::ffi::c_char;

use ash::vk::{CommandBuffer as VkCommandBuffer, Format as VkFormat};
use framelift::Result;
use framelift::upscale::{
    self, Checkerboard, Exposure, TimeBudget, UpscaleDebugView, UpscaleFrame, UpscaleModel, UpscaleOptions, Upscaler,
};
use framelift::vulkan::Image;

use crate::context::{self, CONTEXTS, fl_context, fl_context_options};
use crate::device::fl_device;
use crate::error::{fl_result, guard};
use crate::image::{fl_image, format};
use crate::input::{choice, depth_range, fill, fl_camera, fl_depth, fl_size, given, read, text, truth};
use crate::weights::{self, fl_weights};

pub type fl_upscale_model = u32;
/// The one that suits the device, or the best within a time budget.
pub const FL_UPSCALE_AUTO: fl_upscale_model = 0;
/// From the colour of one frame.
pub const FL_UPSCALE_SPATIAL: fl_upscale_model = 1;
/// From colour, depth, motion and jitter, over many frames.
pub const FL_UPSCALE_TEMPORAL: fl_upscale_model = 2;
/// A small 8-bit network, for handhelds and integrated GPUs.
pub const FL_UPSCALE_LITE: fl_upscale_model = 3;
/// A recurrent 8-bit U-Net.
pub const FL_UPSCALE_NEURAL: fl_upscale_model = 4;
/// A U-Net with windowed attention: the best picture.
pub const FL_UPSCALE_ATTENTION: fl_upscale_model = 5;

/// What is fixed when an upscaler is created.
#[repr(C)]
pub struct fl_upscaler_desc {
    pub struct_size: u32,
    pub version: u32,
    pub display_size: fl_size,
    /// The default is `display_size`.
    pub max_render_size: fl_size,
    pub model: fl_upscale_model,
    /// The default is VK_FORMAT_R16G16B16A16_SFLOAT.
    pub output_format: VkFormat,
    pub depth: fl_depth,
    /// Colour is sRGB-encoded although its format does not say so, and the output is to be so too.
    pub srgb_encoded: u32,
    /// Upscales alpha too.
    pub alpha: u32,
    /// Lets frames ask for `sharpness`.
    pub sharpening: u32,
    /// Every frame comes as a checkerboard.
    pub checkerboard: u32,
    /// Lets frames ask for a `debug_view`.
    pub debug_views: u32,
    pub context: fl_context_options,
    /// Retrained weights, in place of the built-in ones; may be null. With FL_UPSCALE_AUTO, they pick the model.
    pub weights: *mut fl_weights,
    /// With FL_UPSCALE_AUTO, picks the best model within this GPU time. By default the device's class decides.
    pub time_budget_ms: f32,
    /// What FL_UPSCALE_TEMPORAL took here. By default a typical speed of the device's class is assumed.
    pub temporal_ms: f32,
}

impl fl_upscaler_desc {
    pub(crate) fn to_rust(&self) -> Result<UpscaleOptions> {
        let defaults = UpscaleOptions::new(self.display_size.into());
        Ok(UpscaleOptions {
            max_render_size: given(self.max_render_size).map_or(defaults.max_render_size, Into::into),
            model: choice("model", self.model, UpscaleModel::ALL)?,
            weights: weights::given(self.weights)?,
            time_budget: given(self.time_budget_ms).map(|ms| TimeBudget { ms, temporal_ms: given(self.temporal_ms) }),
            output_format: format("output_format", self.output_format, defaults.output_format)?,
            depth: depth_range(self.depth)?,
            srgb_encoded: truth("srgb_encoded", self.srgb_encoded)?,
            alpha: truth("alpha", self.alpha)?,
            sharpening: truth("sharpening", self.sharpening)?,
            checkerboard: truth("checkerboard", self.checkerboard)?,
            debug_views: truth("debug_views", self.debug_views)?,
            ..defaults
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_upscaler_create(
    device: *mut fl_device,
    desc: *const fl_upscaler_desc,
    context: *mut *mut fl_context,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        CONTEXTS.create(context, || {
            let desc = read("desc", desc)?;
            context::create::<Upscaler>(device, &desc.to_rust()?, desc.context)
        })
    }
}

/// Which model an upscaler runs, and why.
#[repr(C)]
pub struct fl_upscale_choice {
    pub struct_size: u32,
    pub version: u32,
    /// Never FL_UPSCALE_AUTO.
    pub model: fl_upscale_model,
    /// The CRC-32 of its weights; 0 if it has none.
    pub checksum: u32,
    /// A sentence in English, which ends with a zero.
    pub text: [c_char; 160],
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_upscaler_get_choice(context: *mut fl_context, choice: *mut fl_upscale_choice) -> fl_result {
    guard(|| {
        context::inspect::<Upscaler, _>(context, |context| {
            // SAFETY: the caller's promise.
            let (filled, upscaler) = (unsafe { fill("choice", choice) }?, context.effect());
            (filled.model, filled.checksum) = (upscaler.choice().model as u32, upscaler.checksum().unwrap_or(0));
            filled.text = text(&upscaler.choice().to_string());
            Ok(())
        })
    })
}

/// Which pixels a frame holds, packed at half width: those where x + y is even, or odd.
pub type fl_checkerboard = u32;
pub const FL_CHECKERBOARD_NONE: fl_checkerboard = 0;
pub const FL_CHECKERBOARD_EVEN: fl_checkerboard = 1;
pub const FL_CHECKERBOARD_ODD: fl_checkerboard = 2;

/// What to show in place of the picture.
pub type fl_upscale_view = u32;
pub const FL_UPSCALE_VIEW_PICTURE: fl_upscale_view = 0;
pub const FL_UPSCALE_VIEW_MOTION: fl_upscale_view = 1;
pub const FL_UPSCALE_VIEW_DISOCCLUSION: fl_upscale_view = 2;
pub const FL_UPSCALE_VIEW_HISTORY_WEIGHT: fl_upscale_view = 3;

/// One rendered frame. The size of `color` is the render size, which may change from frame to frame.
#[repr(C)]
#[derive(Default)]
pub struct fl_upscale_frame {
    pub struct_size: u32,
    pub version: u32,
    /// Jittered linear light.
    pub color: fl_image,
    /// Device depth. The temporal model needs it.
    pub depth: fl_image,
    /// From each pixel to where its surface was a frame ago, at render or display size.
    pub motion: fl_image,
    pub output: fl_image,
    /// Optional: 1 where only this frame is to be trusted, as under particles.
    pub reactive: fl_image,
    /// Optional: 1 where what is seen does not follow `motion`, as through glass.
    pub transparency: fl_image,
    /// Optional: a 1x1 image that holds the exposure, in place of `exposure`.
    pub exposure_image: fl_image,
    /// With it, surfaces that write no motion move as still scenery does.
    pub camera: fl_camera,
    /// How far the picture is shifted, in render pixels, with x right and y down.
    pub jitter: [f32; 2],
    /// Turns `motion` into render pixels. The default is (1, 1).
    pub motion_scale: [f32; 2],
    /// What `motion` holds where no surface wrote it, if `has_unwritten_motion`.
    pub unwritten_motion: [f32; 2],
    pub has_unwritten_motion: u32,
    pub motion_has_jitter: u32,
    /// History is void, as after a cut.
    pub reset: u32,
    /// The factor that the host's tone mapper applies. By default it is measured on the GPU.
    pub exposure: f32,
    /// What the host has multiplied `color` by. The default is 1.
    pub pre_exposure: f32,
    /// From 0 to 1.
    pub sharpness: f32,
    pub checkerboard: fl_checkerboard,
    pub debug_view: fl_upscale_view,
}

impl fl_upscale_frame {
    pub(crate) fn to_rust(&self) -> Result<UpscaleFrame<Image>> {
        use UpscaleDebugView::{Disocclusion, HistoryWeight, Motion};
        let defaults = UpscaleFrame::color_only(self.color.required("color")?, self.output.required("output")?);
        let exposure =
            self.exposure_image.optional().map(Exposure::Image).or(given(self.exposure).map(Exposure::Value));
        Ok(UpscaleFrame {
            depth: self.depth.optional(),
            motion: self.motion.optional(),
            reactive: self.reactive.optional(),
            transparency: self.transparency.optional(),
            camera: self.camera.to_rust(),
            jitter: self.jitter,
            motion_scale: given(self.motion_scale).unwrap_or(defaults.motion_scale),
            unwritten_motion: truth("has_unwritten_motion", self.has_unwritten_motion)?
                .then_some(self.unwritten_motion),
            motion_has_jitter: truth("motion_has_jitter", self.motion_has_jitter)?,
            reset: truth("reset", self.reset)?,
            exposure: exposure.unwrap_or_default(),
            pre_exposure: given(self.pre_exposure).unwrap_or(defaults.pre_exposure),
            sharpness: self.sharpness,
            checkerboard: choice(
                "checkerboard",
                self.checkerboard,
                &[None, Some(Checkerboard::Even), Some(Checkerboard::Odd)],
            )?,
            debug_view: choice(
                "debug_view",
                self.debug_view,
                &[None, Some(Motion), Some(Disocclusion), Some(HistoryWeight)],
            )?,
            ..defaults
        })
    }
}

/// Records a frame into `commands`, which is recording, outside a render pass, for a queue with compute. Submit
/// recordings once each, in order. `frame_id` never goes down; it is what fl_context_retire takes. The bound compute
/// pipeline and descriptor set 0 are left changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_upscale(
    context: *mut fl_context,
    commands: VkCommandBuffer,
    frame_id: u64,
    frame: *const fl_upscale_frame,
) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe { context::record::<Upscaler>(context, commands, frame_id, &read("frame", frame)?.to_rust()?) })
}

/// The usual ratios of display size to render size.
pub const FL_RATIO_NATIVE: f32 = 1.0;
pub const FL_RATIO_QUALITY: f32 = 1.5;
pub const FL_RATIO_BALANCED: f32 = 1.7;
pub const FL_RATIO_PERFORMANCE: f32 = 2.0;
pub const FL_RATIO_ULTRA_PERFORMANCE: f32 = 3.0;

/// The size to render at, for any ratio from 1 up.
#[unsafe(no_mangle)]
pub extern "C" fn fl_render_size(display: fl_size, ratio: f32) -> fl_size {
    upscale::render_size(display.into(), ratio).into()
}

#[repr(C)]
pub struct fl_offset {
    pub x: f32,
    pub y: f32,
}

/// The jitter of frame number `index`, in render pixels.
#[unsafe(no_mangle)]
pub extern "C" fn fl_jitter(index: u64, render: fl_size, display: fl_size) -> fl_offset {
    let [x, y] = upscale::jitter(index, render.into(), display.into());
    fl_offset { x, y }
}

/// How many frames pass before the jitter repeats.
#[unsafe(no_mangle)]
pub extern "C" fn fl_jitter_period(render: fl_size, display: fl_size) -> u32 {
    upscale::jitter_period(render.into(), display.into())
}

/// The camera with a projection that shifts the picture by `jitter`. Render with it, and give frames the plain one.
#[unsafe(no_mangle)]
pub extern "C" fn fl_jittered_camera(camera: fl_camera, jitter: fl_offset, render: fl_size) -> fl_camera {
    fl_camera {
        projection: upscale::jittered_projection(camera.projection, [jitter.x, jitter.y], render.into()),
        ..camera
    }
}

/// The level-of-detail bias that gives textures the detail of the display size.
#[unsafe(no_mangle)]
pub extern "C" fn fl_mip_bias(render: fl_size, display: fl_size) -> f32 {
    upscale::mip_bias(render.into(), display.into())
}
