//! The input checker.

use std::ffi::c_char;

use ash::vk::CommandBuffer as VkCommandBuffer;
use framelift::upscale::{CheckFrame, Finding, InputChecker};

use crate::context::{self, CONTEXTS, fl_context};
use crate::device::fl_device;
use crate::error::{fl_result, guard};
use crate::input::{fill, given, read, text};
use crate::upscale::{fl_upscale_frame, fl_upscaler_desc};

/// Creates a checker, to run beside the upscaler of `desc` and name what the host has declared wrongly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_checker_create(
    device: *mut fl_device,
    desc: *const fl_upscaler_desc,
    context: *mut *mut fl_context,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        CONTEXTS.create(context, || {
            let desc = read("desc", desc)?;
            context::create::<InputChecker>(device, &desc.to_rust()?, desc.context)
        })
    }
}

/// Records the check of a frame under the rules of fl_upscale. Only colour, depth and motion are touched, and change
/// their state. `fov_y_rad` is the vertical field of view that the host believes its camera has, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_check(
    context: *mut fl_context,
    commands: VkCommandBuffer,
    frame_id: u64,
    frame: *const fl_upscale_frame,
    fov_y_rad: f32,
) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let frame = CheckFrame { frame: read("frame", frame)?.to_rust()?, fov_y_rad: given(fov_y_rad) };
        context::record::<InputChecker>(context, commands, frame_id, &frame)
    })
}

/// A mistake in an integration.
pub type fl_mistake = u32;
/// Motion, after `motion_scale`, has a wrong sign, axis or unit.
pub const FL_MISTAKE_MOTION: fl_mistake = 0;
pub const FL_MISTAKE_JITTER: fl_mistake = 1;
/// These three are declared the wrong way round.
pub const FL_MISTAKE_MOTION_HAS_JITTER: fl_mistake = 2;
pub const FL_MISTAKE_DEPTH_INVERTED: fl_mistake = 3;
pub const FL_MISTAKE_DEPTH_INFINITE: fl_mistake = 4;
/// Depth lies outside 0 to 1.
pub const FL_MISTAKE_NOT_DEVICE_DEPTH: fl_mistake = 5;
pub const FL_MISTAKE_FIELD_OF_VIEW: fl_mistake = 6;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct fl_finding {
    pub mistake: fl_mistake,
    /// To mend motion or jitter, swap x and y if this says so, and then multiply by `factor`.
    pub swapped: u32,
    pub factor: [f32; 2],
    /// Says what to set, and ends with a zero.
    pub message: [c_char; 240],
}

impl From<&Finding> for fl_finding {
    fn from(finding: &Finding) -> Self {
        let (mistake, correction) = match finding {
            Finding::Motion(correction) => (FL_MISTAKE_MOTION, Some(correction)),
            Finding::Jitter(correction) => (FL_MISTAKE_JITTER, Some(correction)),
            Finding::MotionHasJitter(_) => (FL_MISTAKE_MOTION_HAS_JITTER, None),
            Finding::DepthInverted(_) => (FL_MISTAKE_DEPTH_INVERTED, None),
            Finding::DepthInfinite(_) => (FL_MISTAKE_DEPTH_INFINITE, None),
            Finding::NotDeviceDepth => (FL_MISTAKE_NOT_DEVICE_DEPTH, None),
            Finding::FieldOfView => (FL_MISTAKE_FIELD_OF_VIEW, None),
        };
        let (swapped, factor) = correction.map_or((0, [1.0; 2]), |it| (it.swapped.into(), it.factor));
        Self { mistake, swapped, factor, message: text(&finding.to_string()) }
    }
}

pub const FL_MAX_FINDINGS: usize = 8;

/// Of two mistakes in motion and jitter, the larger hides the smaller: mend it, and look again.
#[repr(C)]
pub struct fl_findings {
    pub struct_size: u32,
    pub version: u32,
    /// 0 until a few frames in a row have retired.
    pub decided: u32,
    pub count: u32,
    pub findings: [fl_finding; FL_MAX_FINDINGS],
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_checker_get_findings(context: *mut fl_context, findings: *mut fl_findings) -> fl_result {
    guard(|| {
        let found = context::inspect::<InputChecker, _>(context, |it| Ok(it.effect().findings(it.report())))?;
        // SAFETY: the caller's promise.
        let filled = unsafe { fill("findings", findings) }?;
        (filled.decided, filled.count) = (found.is_some().into(), 0);
        for (place, finding) in filled.findings.iter_mut().zip(found.iter().flatten()) {
            *place = finding.into();
            filled.count += 1;
        }
        Ok(())
    })
}
