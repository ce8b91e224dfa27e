use std::ffi::CStr;

use ash::{google, khr, vk};

use super::bindings as ext;
use super::clock::MATCHES_DISPLAY_TIMING;

/// How the presenter learns when frames appear.
///
/// ```
/// use framelift_vulkan::ash::{self, vk};
/// use framelift_vulkan::presenter::{Feedback, FeedbackFeatures, PresenterOptions};
///
/// # unsafe fn create(entry: &ash::Entry, instance: &ash::Instance, gpu: vk::PhysicalDevice, info: vk::DeviceCreateInfo) {
/// let feedback = unsafe { Feedback::available(entry, instance, gpu) }[0];
/// let names = Vec::from_iter(feedback.extensions().iter().chain([&ash::khr::swapchain::NAME]).map(|name| name.as_ptr()));
/// let mut room = FeedbackFeatures::default();
/// let info = feedback.enable(info.enabled_extension_names(&names), &mut room);
/// let device = unsafe { instance.create_device(gpu, &info, None) };
/// let options = PresenterOptions { feedback, ..Default::default() };
/// # }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Feedback {
    /// `VK_GOOGLE_display_timing`: exact times, the refresh rate, and presents that the driver holds until they are due.
    DisplayTiming,
    /// `VK_EXT_present_timing`: the same on a clock of the driver's, and whether refresh is variable. The instance needs
    /// `VK_KHR_get_surface_capabilities2`. On a surface that lacks it, the presenter takes [`Wait`](Self::Wait).
    PresentTiming,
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
    id2: ext::PhysicalDevicePresentId2Features,
    timing: ext::PhysicalDevicePresentTimingFeatures,
}

impl FeedbackFeatures {
    fn needed_by(&mut self, feedback: Feedback) -> impl Iterator<Item = &mut vk::Bool32> {
        let Self { id, wait, id2, timing } = self;
        let waits = [&mut id.present_id, &mut wait.present_wait];
        let times = [&mut id2.present_id2, &mut timing.present_timing, &mut timing.present_at_absolute_time];
        let times = (feedback == Feedback::PresentTiming).then_some(times);
        feedback.needs_wait().then_some(waits).into_iter().flatten().chain(times.into_iter().flatten())
    }
}

/// Adds the feature structs that a kind of feedback needs to a chain.
macro_rules! chained {
    ($feedback:expr, $head:expr, $room:expr) => {{
        let (mut head, FeedbackFeatures { id, wait, id2, timing }) = ($head, $room);
        if $feedback.needs_wait() {
            head = head.push_next(id).push_next(wait);
        }
        if $feedback == Feedback::PresentTiming { head.push_next(id2).push_next(timing) } else { head }
    }};
}

impl Feedback {
    /// Every kind, best first.
    pub const ALL: [Self; 4] = [Self::DisplayTiming, Self::PresentTiming, Self::Wait, Self::None];

    /// The device extensions that it needs.
    pub const fn extensions(self) -> &'static [&'static CStr] {
        match self {
            Self::DisplayTiming => &[google::display_timing::NAME],
            Self::PresentTiming => &[
                ext::PRESENT_TIMING_NAME,
                ext::PRESENT_ID_2_NAME,
                khr::calibrated_timestamps::NAME,
                khr::present_id::NAME,
                khr::present_wait::NAME,
            ],
            Self::Wait => &[khr::present_id::NAME, khr::present_wait::NAME],
            Self::None => &[],
        }
    }

    /// Whether the driver reports each present's time, and holds it until it is due.
    pub(super) const fn is_timing(self) -> bool {
        matches!(self, Self::DisplayTiming | Self::PresentTiming)
    }

    const fn needs_wait(self) -> bool {
        matches!(self, Self::PresentTiming | Self::Wait)
    }

    /// Adds the features that it needs to what the host is about to give `vkCreateDevice`.
    pub fn enable<'a>(
        self,
        info: vk::DeviceCreateInfo<'a>,
        room: &'a mut FeedbackFeatures,
    ) -> vk::DeviceCreateInfo<'a> {
        room.needed_by(self).for_each(|feature| *feature = vk::TRUE);
        chained!(self, info, room)
    }

    /// The kinds that a device has, best first. The last is always `None`.
    ///
    /// # Safety
    /// `entry` loaded `instance`, `physical_device` belongs to it, and both have Vulkan 1.1.
    pub unsafe fn available(
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
    ) -> Vec<Self> {
        // SAFETY: the caller's promise.
        let (listed, surface_query) = unsafe {
            let query = c"vkGetPhysicalDeviceSurfaceCapabilities2KHR".as_ptr();
            let listed = instance.enumerate_device_extension_properties(physical_device).unwrap_or_default();
            (listed, entry.get_instance_proc_addr(instance.handle(), query))
        };
        let is_listed = |name: &&CStr| listed.iter().any(|found| found.extension_name_as_c_str() == Ok(name));
        let suits_host = |kind: &Self| match kind {
            Self::DisplayTiming => MATCHES_DISPLAY_TIMING,
            Self::PresentTiming => surface_query.is_some(),
            Self::Wait | Self::None => true,
        };
        let has_features = |&kind: &Self| {
            let mut found = FeedbackFeatures::default();
            let mut features = chained!(kind, vk::PhysicalDeviceFeatures2::default(), &mut found);
            // SAFETY: the caller's promise, and the extensions are listed.
            unsafe { instance.get_physical_device_features2(physical_device, &mut features) };
            found.needed_by(kind).all(|feature| *feature == vk::TRUE)
        };
        let listed_kinds = Self::ALL.into_iter().filter(|kind| kind.extensions().iter().all(is_listed));
        listed_kinds.filter(suits_host).filter(has_features).collect()
    }
}
