//! Makes a reactive mask for hosts whose transparent passes write none.

use ash::vk::{CommandBuffer as VkCommandBuffer, Format as VkFormat};
use framelift::upscale::{ReactiveFrame, ReactiveMask, ReactiveOptions};

use crate::context::{self, CONTEXTS, fl_context, fl_context_options};
use crate::device::fl_device;
use crate::error::{fl_result, guard};
use crate::image::{fl_image, format};
use crate::input::{given, read};

/// What is fixed when a maker of reactive masks is created.
#[repr(C)]
pub struct fl_reactive_desc {
    pub struct_size: u32,
    pub version: u32,
    /// VK_FORMAT_R8_UNORM, the default, R16_SFLOAT, or R8G8B8A8_UNORM, which every device can write.
    pub format: VkFormat,
    pub context: fl_context_options,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_reactive_create(
    device: *mut fl_device,
    desc: *const fl_reactive_desc,
    context: *mut *mut fl_context,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        CONTEXTS.create(context, || {
            let desc = read("desc", desc)?;
            let format = format("format", desc.format, ReactiveOptions::default().format)?;
            context::create::<ReactiveMask>(device, &ReactiveOptions { format }, desc.context)
        })
    }
}

/// One frame's colour before and after its transparent passes, and its mask, all of one size.
#[repr(C)]
pub struct fl_reactive_frame {
    pub struct_size: u32,
    pub version: u32,
    pub opaque: fl_image,
    pub color: fl_image,
    pub output: fl_image,
    /// A change of less than this share of a pixel's brightness is not marked. The default is 0.05.
    pub threshold: f32,
    /// How fast the mask rises past the threshold. The default is 1.5.
    pub scale: f32,
    /// The mask's largest value. The default is 0.9.
    pub ceiling: f32,
}

/// Records the making of fl_upscale_frame's `reactive`, under the rules of fl_upscale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_make_reactive(
    context: *mut fl_context,
    commands: VkCommandBuffer,
    frame_id: u64,
    frame: *const fl_reactive_frame,
) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let &fl_reactive_frame { opaque, color, output, threshold, scale, ceiling, .. } = read("frame", frame)?;
        let usual =
            ReactiveFrame::new(opaque.required("opaque")?, color.required("color")?, output.required("output")?);
        let frame = ReactiveFrame {
            threshold: given(threshold).unwrap_or(usual.threshold),
            scale: given(scale).unwrap_or(usual.scale),
            ceiling: given(ceiling).unwrap_or(usual.ceiling),
            ..usual
        };
        context::record::<ReactiveMask>(context, commands, frame_id, &frame)
    })
}
