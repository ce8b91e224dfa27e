//! Appends what a presenter shows to the [frame log](framelift_pacing::log), if the user asked for one.

use std::ffi::CStr;
use std::fs::File;
use std::io::Write;

use ash::vk;
use framelift_pacing::log::{header, lines};
use framelift_vulkan::presenter::{Presenter, PresenterOptions, now_ns};

use crate::device::Device;
use crate::log;
use crate::settings::FRAME_LOG_VARIABLE;

pub struct FrameLog {
    file: File,
    run: u64,
    /// Written with the first pictures, since most swapchains of a resize show none.
    header: String,
}

impl FrameLog {
    pub fn open(device: &Device, info: &vk::SwapchainCreateInfoKHR<'_>, options: &PresenterOptions) -> Option<Self> {
        let path = std::path::PathBuf::from(std::env::var_os(FRAME_LOG_VARIABLE).filter(|path| !path.is_empty())?);
        // Opening a pipe would hang the program.
        let opened = match path.is_file() || !path.exists() {
            true => File::options().create(true).append(true).open(&path),
            false => Err(std::io::Error::other("it is not a file")),
        };
        let file = opened.inspect_err(|error| log(format_args!("cannot write {}: {error}", path.display()))).ok()?;
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
        // SAFETY: the layer works only on devices with Vulkan 1.2.
        unsafe { device.instance.below.get_physical_device_properties2(device.physical_device, &mut all) };
        let (about, vk::Extent2D { width, height }) = (all.properties, info.image_extent);
        let text = |text: Result<&CStr, _>| text.unwrap_or_default().to_string_lossy().into_owned();
        let queue = if options.shares_queue { "the program's" } else { "a spare" };
        let facts = [
            ("device", text(about.device_name_as_c_str())),
            ("driver", format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str()))),
            (
                "api",
                format!(
                    "Vulkan 1.{}.{}",
                    vk::api_version_minor(about.api_version),
                    vk::api_version_patch(about.api_version)
                ),
            ),
            ("version", env!("CARGO_PKG_VERSION").into()),
            ("model", format!("{:?}, factor {}", options.model, options.pacing.mode).to_lowercase()),
            ("model_checksum", "none".into()),
            ("formats", format!("{:?}, {:?}", info.image_format, info.image_color_space)),
            ("sizes", format!("{width}x{height}")),
            ("sync", format!("vsync on {queue} queue, {:?} refresh", options.refresh).to_lowercase()),
            ("presenting", format!("timed, with feedback: {}", options.feedback)),
            ("content", format!("{}, under the layer", std::env::args_os().next().unwrap_or_default().display())),
        ];
        Some(Self { file, run: now_ns(), header: header(facts) })
    }

    /// In one write, so that the lines of several swapchains and programs do not mix.
    pub fn append(&mut self, presenter: &Presenter) -> std::io::Result<()> {
        let lines = lines(self.run, &presenter.take_shown(), &presenter.status().pacing);
        if lines.is_empty() {
            return Ok(());
        }
        self.file.write_all((std::mem::take(&mut self.header) + &lines).as_bytes())
    }
}
