use std::ffi::CStr;

use ash::{google, khr, vk};

use super::clock::MATCHES_PRESENT_TIMING;

/// How the presenter learns when frames appear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Feedback {
    /// `VK_GOOGLE_display_timing`: exact times, the refresh rate, and presents that the driver holds until they are due.
    Timing,
    /// `VK_KHR_present_wait`: times from waiting for each present.
    Wait,
    /// No extension. Only a full swapchain tells of the display.
    #[default]
    None,
}

/// Room for the structs that [`Feedback::enable`] adds to a chain.
#[derive(Default)]
pub struct FeedbackFeatures {
    id: vk::PhysicalDevicePresentIdFeaturesKHR<'static>,
    wait: vk::PhysicalDevicePresentWaitFeaturesKHR<'static>,
}

impl Feedback {
    /// The device extensions that it needs.
    pub const fn extensions(self) -> &'static [&'static CStr] {
        match self {
            Self::Timing => &[google::display_timing::NAME],
            Self::Wait => &[khr::present_id::NAME, khr::present_wait::NAME],
            Self::None => &[],
        }
    }

    /// Adds the features that it needs to what the host is about to give `vkCreateDevice`.
    pub fn enable<'a>(
        self,
        info: vk::DeviceCreateInfo<'a>,
        room: &'a mut FeedbackFeatures,
    ) -> vk::DeviceCreateInfo<'a> {
        if self != Self::Wait {
            return info;
        }
        (room.id.present_id, room.wait.present_wait) = (vk::TRUE, vk::TRUE);
        info.push_next(&mut room.id).push_next(&mut room.wait)
    }

    /// The kinds that a device has, best first. The last is always `None`.
    ///
    /// # Safety
    /// `physical_device` belongs to `instance`, and both have Vulkan 1.1.
    pub unsafe fn available(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> Vec<Self> {
        // SAFETY: the caller's promise.
        let listed = unsafe { instance.enumerate_device_extension_properties(physical_device) }.unwrap_or_default();
        let is_listed = |name: &&CStr| listed.iter().any(|found| found.extension_name_as_c_str() == Ok(name));
        let works = |kind: &Self| match kind {
            Self::Timing => MATCHES_PRESENT_TIMING,
            Self::Wait => {
                let FeedbackFeatures { mut id, mut wait } = FeedbackFeatures::default();
                let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut id).push_next(&mut wait);
                // SAFETY: the caller's promise, and the extensions are listed.
                unsafe { instance.get_physical_device_features2(physical_device, &mut features) };
                id.present_id == vk::TRUE && wait.present_wait == vk::TRUE
            }
            Self::None => true,
        };
        let all = [Self::Timing, Self::Wait, Self::None];
        all.into_iter().filter(|kind| kind.extensions().iter().all(is_listed)).filter(works).collect()
    }
}
