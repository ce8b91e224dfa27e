//! Optical flow: the motion between two frames, from their colour alone.

use ash::vk::{CommandBuffer as VkCommandBuffer, Format as VkFormat};
use framelift::flow::{FlowFrame, FlowOptions, OpticalFlow, Report};
use framelift::generate::Generator;

use crate::context::{self, CONTEXTS, fl_context, fl_context_options, inspect};
use crate::device::fl_device;
use crate::error::{fl_result, guard};
use crate::generate::{fl_transfer, luminance, transfer};
use crate::image::{fl_image, format};
use crate::input::{fill, fl_size, out, read, truth};

/// What is fixed when an estimator of optical flow is created.
#[repr(C)]
pub struct fl_flow_desc {
    pub struct_size: u32,
    pub version: u32,
    pub max_size: fl_size,
    /// The default is VK_FORMAT_R32G32_SFLOAT, which every device writes.
    pub output_format: VkFormat,
    pub context: fl_context_options,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_flow_create(
    device: *mut fl_device,
    desc: *const fl_flow_desc,
    context: *mut *mut fl_context,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        CONTEXTS.create(context, || {
            let desc = read("desc", desc)?;
            let mut options = FlowOptions::new(desc.max_size.into());
            options.output_format = format("output_format", desc.output_format, options.output_format)?;
            context::create::<OpticalFlow>(device, &options, desc.context)
        })
    }
}

/// The size of output that holds all the detail there is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_flow_native_size(context: *mut fl_context, size: *mut fl_size) -> fl_result {
    guard(|| {
        let native = inspect::<OpticalFlow, _>(context, |flow| Ok(flow.effect().native_size()))?;
        // SAFETY: the caller's promise.
        unsafe { out("size", size) }?.write(native.into());
        Ok(())
    })
}

/// Two frames of one size, ready to display, and where their motion goes.
#[repr(C)]
pub struct fl_flow_frame {
    pub struct_size: u32,
    pub version: u32,
    pub previous: fl_image,
    pub current: fl_image,
    /// Of any size. It gets the motion from each place in `current` to `previous`, in their pixels.
    pub output: fl_image,
    /// This pair does not follow the last one, whose flow is otherwise tried first.
    pub reset: u32,
    pub transfer: fl_transfer,
    /// The range of PQ and scRGB frames. The defaults are 0 and 1000.
    pub min_nits: f32,
    pub max_nits: f32,
}

/// Records a frame under the rules of fl_upscale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_find_flow(
    context: *mut fl_context,
    commands: VkCommandBuffer,
    frame_id: u64,
    frame: *const fl_flow_frame,
) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let asked = read("frame", frame)?;
        let frame = FlowFrame {
            previous: asked.previous.required("previous")?,
            current: asked.current.required("current")?,
            output: asked.output.required("output")?,
            reset: truth("reset", asked.reset)?,
            transfer: transfer("transfer", asked.transfer)?,
            luminance: luminance(asked.min_nits, asked.max_nits, 0.0),
        };
        context::record::<OpticalFlow>(context, commands, frame_id, &frame)
    })
}

/// What the GPU found out about the pair that retired last; all zeros before the first.
#[repr(C)]
pub struct fl_flow_report {
    pub struct_size: u32,
    pub version: u32,
    /// How many blocks of the picture have detail in both frames, and how many of those were found again.
    pub textured_blocks: u32,
    pub matched_blocks: u32,
    /// The two frames show different shots.
    pub is_cut: u32,
}

/// Takes the context of an optical flow or of a frame generator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_flow_get_report(context: *mut fl_context, report: *mut fl_flow_report) -> fl_result {
    guard(|| {
        let found = inspect::<OpticalFlow, _>(context, |flow| Ok(Report::from_bytes(flow.report())))
            .or_else(|_| inspect::<Generator, _>(context, |generator| Ok(Report::from_bytes(generator.report()))))?
            .unwrap_or(Report { textured_blocks: 0, matched_blocks: 0 });
        // SAFETY: the caller's promise.
        let report = unsafe { fill("report", report) }?;
        (report.textured_blocks, report.matched_blocks) = (found.textured_blocks, found.matched_blocks);
        report.is_cut = found.is_cut().into();
        Ok(())
    })
}
