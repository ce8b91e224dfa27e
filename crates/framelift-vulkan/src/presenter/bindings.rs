//! `VK_EXT_present_timing`, revision 3, and `VK_KHR_present_id2`, which are newer than ash. Each name is the
//! specification's, less its prefix and suffix.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use ash::vk;

pub const PRESENT_TIMING_NAME: &CStr = c"VK_EXT_present_timing";
pub const PRESENT_ID_2_NAME: &CStr = c"VK_KHR_present_id2";

pub const SWAPCHAIN_CREATE_PRESENT_ID_2: vk::SwapchainCreateFlagsKHR = vk::SwapchainCreateFlagsKHR::from_raw(1 << 6);
pub const SWAPCHAIN_CREATE_PRESENT_TIMING: vk::SwapchainCreateFlagsKHR = vk::SwapchainCreateFlagsKHR::from_raw(1 << 9);
pub const TIME_DOMAIN_PRESENT_STAGE_LOCAL: vk::TimeDomainKHR = vk::TimeDomainKHR::from_raw(1_000_208_000);
pub const TIME_DOMAIN_SWAPCHAIN_LOCAL: vk::TimeDomainKHR = vk::TimeDomainKHR::from_raw(1_000_208_001);
pub const ERROR_PRESENT_TIMING_QUEUE_FULL: vk::Result = vk::Result::from_raw(-1_000_208_000);

pub const PRESENT_STAGE_REQUEST_DEQUEUED: u32 = 1 << 1;
pub const PRESENT_STAGE_IMAGE_FIRST_PIXEL_OUT: u32 = 1 << 2;
pub const PRESENT_STAGE_IMAGE_FIRST_PIXEL_VISIBLE: u32 = 1 << 3;

/// Each entry is a struct's `sType`, the chains that it may join, and its fields after `pNext`.
macro_rules! structures {
    ($($name:ident = $tag:literal $(: $($extends:ident),+)? { $($field:ident: $kind:ty),+ })+) => {$(
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub struct $name {
            pub s_type: vk::StructureType,
            pub p_next: *mut c_void,
            $(pub $field: $kind),+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { s_type: vk::StructureType::from_raw($tag), p_next: null_mut(), $($field: Default::default()),+ }
            }
        }

        // SAFETY: the struct starts with this tag and `p_next`.
        unsafe impl vk::TaggedStructure for $name {
            const STRUCTURE_TYPE: vk::StructureType = vk::StructureType::from_raw($tag);
        }

        // SAFETY: the registry lets it extend that struct.
        $($(unsafe impl vk::$extends for $name {})+)?
    )+};
}

structures! {
    PhysicalDevicePresentTimingFeatures = 1_000_208_000: ExtendsPhysicalDeviceFeatures2, ExtendsDeviceCreateInfo {
        present_timing: vk::Bool32, present_at_absolute_time: vk::Bool32, present_at_relative_time: vk::Bool32
    }
    SwapchainTimingProperties = 1_000_208_001 { refresh_duration: u64, refresh_interval: u64 }
    SwapchainTimeDomainProperties = 1_000_208_002 {
        time_domain_count: u32, p_time_domains: *mut vk::TimeDomainKHR, p_time_domain_ids: *mut u64
    }
    PresentTimingsInfo = 1_000_208_003: ExtendsPresentInfoKHR {
        swapchain_count: u32, p_timing_infos: *const PresentTimingInfo
    }
    PresentTimingInfo = 1_000_208_004 {
        flags: u32, target_time: u64, time_domain_id: u64, present_stage_queries: u32,
        target_time_domain_present_stage: u32
    }
    PastPresentationTimingInfo = 1_000_208_005 { flags: u32, swapchain: vk::SwapchainKHR }
    PastPresentationTimingProperties = 1_000_208_006 {
        timing_properties_counter: u64, time_domains_counter: u64, presentation_timing_count: u32,
        p_presentation_timings: *mut PastPresentationTiming
    }
    PastPresentationTiming = 1_000_208_007 {
        present_id: u64, target_time: u64, present_stage_count: u32, p_present_stages: *mut PresentStageTime,
        time_domain: vk::TimeDomainKHR, time_domain_id: u64, report_complete: vk::Bool32
    }
    PresentTimingSurfaceCapabilities = 1_000_208_008: ExtendsSurfaceCapabilities2KHR {
        present_timing_supported: vk::Bool32, present_at_absolute_time_supported: vk::Bool32,
        present_at_relative_time_supported: vk::Bool32, present_stage_queries: u32
    }
    SwapchainCalibratedTimestampInfo = 1_000_208_009 {
        swapchain: vk::SwapchainKHR, present_stage: u32, time_domain_id: u64
    }
    SurfaceCapabilitiesPresentId2 = 1_000_479_000: ExtendsSurfaceCapabilities2KHR { present_id2_supported: vk::Bool32 }
    PresentId2 = 1_000_479_001: ExtendsPresentInfoKHR { swapchain_count: u32, p_present_ids: *const u64 }
    PhysicalDevicePresentId2Features = 1_000_479_002: ExtendsPhysicalDeviceFeatures2, ExtendsDeviceCreateInfo {
        present_id2: vk::Bool32
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct PresentStageTime {
    pub stage: u32,
    pub time: u64,
}

pub type SetSwapchainPresentTimingQueueSize =
    unsafe extern "system" fn(vk::Device, vk::SwapchainKHR, u32) -> vk::Result;
pub type GetSwapchainTimingProperties =
    unsafe extern "system" fn(vk::Device, vk::SwapchainKHR, *mut SwapchainTimingProperties, *mut u64) -> vk::Result;
pub type GetSwapchainTimeDomainProperties =
    unsafe extern "system" fn(vk::Device, vk::SwapchainKHR, *mut SwapchainTimeDomainProperties, *mut u64) -> vk::Result;
pub type GetPastPresentationTiming = unsafe extern "system" fn(
    vk::Device,
    *const PastPresentationTimingInfo,
    *mut PastPresentationTimingProperties,
) -> vk::Result;
