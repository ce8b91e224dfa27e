//! Swapchain policy for hosts that present for themselves.

use std::ffi::c_void;

use ash::vk::{PresentModeKHR as VkPresentModeKHR, Result as VkResult};
use framelift::pacing::Refresh;
use framelift::pacing::present::{self, AcquireCall, Content, PresentMode, Semaphores, Shortfall};
use framelift::{Error, ensure_within};

use crate::error::{fl_result, guard};
use crate::input::{array, choice, fill, out, read, truth};

/// Chooses among `count` offered modes one that shows generated frames: FIFO, or relaxed FIFO on variable refresh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_choose_present_mode(
    offered: *const VkPresentModeKHR,
    count: u32,
    variable_refresh: u32,
    mode: *mut VkPresentModeKHR,
) -> fl_result {
    const MODES: [(VkPresentModeKHR, PresentMode); 4] = [
        (VkPresentModeKHR::IMMEDIATE, PresentMode::Immediate),
        (VkPresentModeKHR::MAILBOX, PresentMode::Mailbox),
        (VkPresentModeKHR::FIFO, PresentMode::Fifo),
        (VkPresentModeKHR::FIFO_RELAXED, PresentMode::FifoRelaxed),
    ];
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let offered = array("offered", offered, count)?;
        let known = Vec::from_iter(MODES.iter().filter(|(theirs, _)| offered.contains(theirs)).map(|&(_, ours)| ours));
        let refresh = choice("variable_refresh", variable_refresh, &[Refresh::Fixed, Refresh::Variable])?;
        out("mode", mode)?.write(MODES[present::choose_mode(&known, refresh) as usize].0);
        Ok(())
    })
}

#[repr(C)]
pub struct fl_image_count {
    /// The count to create the swapchain with.
    pub images: u32,
    /// How many of them one source frame can acquire at once.
    pub frames: u32,
}

/// The images to ask for, to show `factor` frames for each rendered one. A `max_images` of 0 means no limit.
#[unsafe(no_mangle)]
pub extern "C" fn fl_swapchain_image_count(min_images: u32, max_images: u32, factor: u32) -> fl_image_count {
    let present::ImageCount { images, frames } = present::image_count(min_images, max_images, factor);
    fl_image_count { images, frames }
}

/// One source frame's acquires. The host has `frames_in_flight` * `frames` acquire semaphores, and one present
/// semaphore for each image.
#[repr(C)]
pub struct fl_acquire_desc {
    pub struct_size: u32,
    pub version: u32,
    pub source_frame: u64,
    /// Calls vkAcquireNextImageKHR with that acquire semaphore, and with a short timeout unless the image is `required`.
    pub acquire:
        Option<unsafe extern "C" fn(user: *mut c_void, semaphore: u32, required: u32, image: *mut u32) -> VkResult>,
    pub user: *mut c_void,
    /// Source frames that the host lets the GPU work on at once, waiting on a fence before each reuse.
    pub frames_in_flight: u32,
    /// As in fl_image_count.
    pub frames: u32,
    /// The images that the swapchain really has.
    pub images: u32,
    /// There is no pair, so only the real frame is shown.
    pub reset: u32,
}

/// One image to write and present.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct fl_present_step {
    /// Where its picture lies between the last source frame, 0, and this one, 1. At 1 it is the real frame.
    pub position: f32,
    pub image: u32,
    /// The acquire semaphore that the writing waits on, and the present semaphore that it signals.
    pub wait_semaphore: u32,
    pub present_semaphore: u32,
}

pub const FL_MAX_PRESENTS: usize = 17;
const _: () = assert!(FL_MAX_PRESENTS == present::MAX_FRAMES);

/// What to write and present, in order.
#[repr(C)]
pub struct fl_present_plan {
    pub struct_size: u32,
    pub version: u32,
    pub steps: [fl_present_step; FL_MAX_PRESENTS],
    /// 0 if even the first acquire failed.
    pub count: u32,
    /// Why there are not more; VK_ERROR_UNKNOWN for an image that is held or unknown. Present first, then deal with it.
    pub shortfall: VkResult,
}

/// Acquires the images of one source frame, and plans evenly spaced generated frames and then the real one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_plan_presents(desc: *const fl_acquire_desc, plan: *mut fl_present_plan) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (desc, plan) = (read("desc", desc)?, fill("plan", plan)?);
        let &fl_acquire_desc { frames_in_flight, frames, images, .. } = desc;
        let acquire = desc.acquire.ok_or_else(|| Error::invalid("acquire", "null", "give a function"))?;
        ensure_within("frames_in_flight", frames_in_flight, 1..=u16::MAX.into())?;
        ensure_within("frames", frames as usize, 1..=FL_MAX_PRESENTS)?;
        ensure_within("images", images, frames..=u32::MAX)?;
        let reset = truth("reset", desc.reset)?;
        let call = |AcquireCall { semaphore, required }| {
            let mut image = u32::MAX;
            match acquire(desc.user, semaphore as u32, required.into(), &mut image) {
                VkResult::SUCCESS | VkResult::SUBOPTIMAL_KHR => Ok(image),
                failure => Err(failure),
            }
        };
        let (semaphores, wanted) = (Semaphores { frames_in_flight, frames, images }, if reset { 1 } else { frames });
        let (held, shortfall) = match present::acquire_images(&semaphores, desc.source_frame, wanted as usize, call) {
            Ok(acquisition) => (acquisition.images, acquisition.shortfall),
            Err(shortfall) => (Default::default(), Some(shortfall)),
        };
        for (place, step) in plan.steps.iter_mut().zip(present::plan(&held, reset)) {
            *place = fl_present_step {
                position: if let Content::Generated(position) = step.content { position } else { 1.0 },
                image: step.image,
                wait_semaphore: step.wait_semaphore as u32,
                present_semaphore: step.present_semaphore as u32,
            };
        }
        plan.count = held.len() as u32;
        plan.shortfall = match shortfall {
            None => VkResult::SUCCESS,
            Some(Shortfall::Failed(result)) => result,
            Some(Shortfall::InvalidImage(_)) => VkResult::ERROR_UNKNOWN,
        };
        Ok(())
    })
}
