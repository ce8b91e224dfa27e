//! The step from the denoiser to the upscaler.

use ash::vk::{CommandBuffer as VkCommandBuffer, Format as VkFormat};
use framelift::denoise::{ComposeFrame, ComposeOptions, Composer};

use crate::context::{self, CONTEXTS, fl_context, fl_context_options};
use crate::device::fl_device;
use crate::error::{fl_result, guard};
use crate::image::{fl_image, format};
use crate::input::{fl_size, read};

/// What is fixed when a composer is created.
#[repr(C)]
pub struct fl_composer_desc {
    pub struct_size: u32,
    pub version: u32,
    pub max_size: fl_size,
    /// The default is VK_FORMAT_R16G16B16A16_SFLOAT.
    pub output_format: VkFormat,
    pub context: fl_context_options,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_composer_create(
    device: *mut fl_device,
    desc: *const fl_composer_desc,
    context: *mut *mut fl_context,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        CONTEXTS.create(context, || {
            let desc = read("desc", desc)?;
            let mut options = ComposeOptions::new(desc.max_size.into());
            options.output_format = format("output_format", desc.output_format, options.output_format)?;
            context::create::<Composer>(device, &options, desc.context)
        })
    }
}

/// The output is emission, plus each lobe's signals times its albedo, plus the unshadowed light times its visibility.
/// All inputs are optional, and at the output's size. Missing light counts as 0, and a missing factor as 1.
#[repr(C)]
pub struct fl_compose_frame {
    pub struct_size: u32,
    pub version: u32,
    pub output: fl_image,
    pub emission: fl_image,
    pub direct_diffuse: fl_image,
    pub indirect_diffuse: fl_image,
    pub diffuse_albedo: fl_image,
    pub direct_specular: fl_image,
    pub indirect_specular: fl_image,
    pub specular_albedo: fl_image,
    pub unshadowed_light: fl_image,
    pub light_visibility: fl_image,
}

/// Records a frame under the rules of fl_upscale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_compose(
    context: *mut fl_context,
    commands: VkCommandBuffer,
    frame_id: u64,
    frame: *const fl_compose_frame,
) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let terms = read("frame", frame)?;
        let frame = ComposeFrame {
            output: terms.output.required("output")?,
            emission: terms.emission.optional(),
            direct_diffuse: terms.direct_diffuse.optional(),
            indirect_diffuse: terms.indirect_diffuse.optional(),
            diffuse_albedo: terms.diffuse_albedo.optional(),
            direct_specular: terms.direct_specular.optional(),
            indirect_specular: terms.indirect_specular.optional(),
            specular_albedo: terms.specular_albedo.optional(),
            unshadowed_light: terms.unshadowed_light.optional(),
            light_visibility: terms.light_visibility.optional(),
        };
        context::record::<Composer>(context, commands, frame_id, &frame)
    })
}
