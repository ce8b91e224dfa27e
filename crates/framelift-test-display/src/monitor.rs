//! The pretended window and display, as a test sees them.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::{env, fs};

use ash::vk;
use framelift_core::Size;
use framelift_layer_base::lock;
use framelift_pacing::Display;
use framelift_pacing::simulator::Panel;
use framelift_vulkan::presenter::now_ns;

use crate::Faults;

/// The made-up command through which a test reaches the copy of this crate that the loader loaded.
pub(crate) const MONITOR_COMMAND: &std::ffi::CStr = c"vkGetTestMonitorFRAMELIFT";
pub(crate) type GetMonitor = unsafe extern "system" fn(vk::Device) -> *const Monitor;

/// What a test may change at any time.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The size of headless windows; `None` if they take the swapchain's, as on Wayland.
    pub window: Option<Size>,
    /// What acquire and present return while the swapchain's size is not the window's. The default is out of date.
    pub wrong_size_result: vk::Result,
    /// What the next present returns, and from then on that swapchain.
    pub next_present_result: Option<vk::Result>,
    /// The formats of headless surfaces, each in any colour space.
    pub formats: Vec<vk::Format>,
    /// Surfaces have `VK_EXT_present_timing`, as they do by default.
    pub surface_has_present_timing: bool,
    /// Which clock that extension reports on, from 1. Each has another offset.
    pub clock_id: u64,
    /// The next `vkAllocateMemory` finds no memory.
    pub next_allocation_fails: bool,
    /// The next `vkGetSwapchainImagesKHR` lists no image, which no caller expects.
    pub next_image_list_is_empty: bool,
}

/// What the layers above have created.
#[derive(Clone, Debug, Default)]
pub struct Created {
    /// Each kind of image.
    pub images: HashSet<(vk::ImageUsageFlags, vk::SharingMode)>,
    /// How many compute pipelines.
    pub pipelines: u32,
}

/// A frame that appeared, or is about to.
#[derive(Clone, Debug)]
pub struct Picture {
    /// When, on the presenter's clock.
    pub shown_ns: u64,
    /// Its size.
    pub size: Size,
    /// Its format.
    pub format: vk::Format,
    /// The swapchain's present mode.
    pub mode: vk::PresentModeKHR,
    /// The swapchain's usage.
    pub usage: vk::ImageUsageFlags,
    /// The family and the index of the queue that presented it.
    pub queue: [u32; 2],
    /// Its pixels, row after row; none on a GPU.
    pub bytes: Vec<u8>,
}

/// The display of one instance.
pub struct Monitor {
    /// Its driver's failures.
    pub faults: Faults,
    settings: Mutex<Settings>,
    created: Mutex<Created>,
    pub(crate) panel: Mutex<Panel>,
    pictures: Mutex<Vec<Picture>>,
    folder: Option<PathBuf>,
}

impl Monitor {
    pub(crate) fn new() -> Self {
        use vk::Format as F;
        let rate_hz =
            env::var("TEST_DISPLAY_HZ").map_or(60.0, |text| text.parse().expect("TEST_DISPLAY_HZ is a number"));
        let formats = vec![
            F::B8G8R8A8_UNORM,
            F::B8G8R8A8_SRGB,
            F::R8G8B8A8_UNORM,
            F::R8G8B8A8_SRGB,
            F::A2B10G10R10_UNORM_PACK32,
            F::A2R10G10B10_UNORM_PACK32,
            F::R16G16B16A16_SFLOAT,
            F::R5G6B5_UNORM_PACK16,
        ];
        let wrong_size_result = vk::Result::ERROR_OUT_OF_DATE_KHR;
        let settings = Settings {
            window: None,
            wrong_size_result,
            next_present_result: None,
            formats,
            surface_has_present_timing: true,
            clock_id: 1,
            next_allocation_fails: false,
            next_image_list_is_empty: false,
        };
        Self {
            faults: Faults::new(),
            settings: Mutex::new(settings),
            panel: Mutex::new(Panel::new(Display::fixed(rate_hz), now_ns())),
            pictures: Mutex::default(),
            created: Mutex::default(),
            folder: env::var_os("TEST_DISPLAY_FOLDER").map(PathBuf::from),
        }
    }

    /// The monitor of `device`'s instance.
    ///
    /// # Safety
    /// The device is live, and its instance has the layer, from the same build as the caller.
    pub unsafe fn of(instance: &ash::Instance, device: vk::Device) -> Arc<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let command = instance.get_device_proc_addr(device, MONITOR_COMMAND.as_ptr()).expect("the layer is on");
            Arc::from_raw(std::mem::transmute::<unsafe extern "system" fn(), GetMonitor>(command)(device))
        }
    }

    /// The settings.
    pub fn settings(&self) -> MutexGuard<'_, Settings> {
        lock(&self.settings)
    }

    /// What has been created so far.
    pub fn created(&self) -> MutexGuard<'_, Created> {
        lock(&self.created)
    }

    /// Changes the display's mode.
    pub fn set_display(&self, display: Display) {
        lock(&self.panel).change_mode(display, now_ns());
    }

    /// The frames since the last call.
    pub fn take_pictures(&self) -> Vec<Picture> {
        std::mem::take(&mut lock(&self.pictures))
    }

    pub(crate) fn show(&self, picture: Picture) {
        match &self.folder {
            Some(folder) => save(folder, &picture).expect("TEST_DISPLAY_FOLDER can be written"),
            None => lock(&self.pictures).push(picture),
        }
    }
}

fn save(folder: &Path, Picture { shown_ns, size, format, bytes, .. }: &Picture) -> std::io::Result<()> {
    if folder.join("capture").exists() {
        fs::write(folder.join(format!("{shown_ns:020}-{size}-{format:?}.raw")), bytes)?;
    }
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    let mut log = fs::File::options().create(true).append(true).open(folder.join("shown.log"))?;
    log.write_all(format!("{shown_ns} {:016x}\n", hasher.finish()).as_bytes())
}
