//! The upscaler's sharpening, as an effect of its own.

use ash::vk::{CommandBuffer as VkCommandBuffer, Format as VkFormat};
use framelift::upscale::{SharpenFrame, SharpenOptions, Sharpener};

use crate::context::{self, CONTEXTS, fl_context, fl_context_options};
use crate::device::fl_device;
use crate::error::{fl_result, guard};
use crate::image::{fl_image, format};
use crate::input::{fl_size, read, truth};

/// What is fixed when a sharpener is created.
#[repr(C)]
pub struct fl_sharpener_desc {
    pub struct_size: u32,
    pub version: u32,
    pub max_size: fl_size,
    /// The default is VK_FORMAT_R16G16B16A16_SFLOAT.
    pub output_format: VkFormat,
    /// Colour is sRGB-encoded although its format does not say so, and the output is to be so too.
    pub srgb_encoded: u32,
    pub context: fl_context_options,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_sharpener_create(
    device: *mut fl_device,
    desc: *const fl_sharpener_desc,
    context: *mut *mut fl_context,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        CONTEXTS.create(context, || {
            let desc = read("desc", desc)?;
            let mut options = SharpenOptions::new(desc.max_size.into());
            options.output_format = format("output_format", desc.output_format, options.output_format)?;
            options.srgb_encoded = truth("srgb_encoded", desc.srgb_encoded)?;
            context::create::<Sharpener>(device, &options, desc.context)
        })
    }
}

/// One picture to sharpen. Its alpha is kept.
#[repr(C)]
pub struct fl_sharpen_frame {
    pub struct_size: u32,
    pub version: u32,
    pub color: fl_image,
    /// At the same size.
    pub output: fl_image,
    /// From 0 to 1.
    pub sharpness: f32,
}

/// Records a frame under the rules of fl_upscale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_sharpen(
    context: *mut fl_context,
    commands: VkCommandBuffer,
    frame_id: u64,
    frame: *const fl_sharpen_frame,
) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let &fl_sharpen_frame { color, output, sharpness, .. } = read("frame", frame)?;
        let frame = SharpenFrame { color: color.required("color")?, output: output.required("output")?, sharpness };
        context::record::<Sharpener>(context, commands, frame_id, &frame)
    })
}
