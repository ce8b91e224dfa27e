//! Appends what a presenter shows to the [frame log](framelift_pacing::log), if the user asked for one.

use std::fs::File;
use std::io::Write;

use ash::vk;
use framelift_core::Size;
use framelift_core::neural::describe_checksum;
use framelift_core::stream::{Offer, Wants};
use framelift_pacing::log::{header, lines};
use framelift_vulkan::presenter::{Presenter, PresenterOptions, now_ns};
use framelift_vulkan::{Identity, from_vk_format};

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
    pub fn open(
        device: &Device,
        info: &vk::SwapchainCreateInfoKHR<'_>,
        options: &PresenterOptions,
        offer: &Offer,
    ) -> Option<Self> {
        let path = std::path::PathBuf::from(std::env::var_os(FRAME_LOG_VARIABLE).filter(|path| !path.is_empty())?);
        // Opening a pipe would hang the program.
        let opened = match path.is_file() || !path.exists() {
            true => File::options().create(true).append(true).open(&path),
            false => Err(std::io::Error::other("it is not a file")),
        };
        let file = opened.inspect_err(|error| log(format_args!("cannot write {}: {error}", path.display()))).ok()?;
        // SAFETY: the layer works only on devices with Vulkan 1.2.
        let Identity { name, driver, api } = unsafe { Identity::of(&device.instance.below, device.physical_device) };
        let vk::Extent2D { width, height } = info.image_extent;
        let queue = if options.shares_queue { "the program's" } else { "a spare" };
        let wants = Wants::new(Size::new(width, height), from_vk_format(info.image_format)?);
        let model = offer
            .negotiate(&Wants { model: options.model, ..wants })
            .map_or(options.model, |terms| terms.options.model);
        let facts = [
            ("device", name),
            ("driver", driver),
            ("api", api),
            ("version", env!("CARGO_PKG_VERSION").into()),
            ("model", format!("{model}, factor {}", options.pacing.mode).to_lowercase()),
            ("model_checksum", describe_checksum(model.built_in_checksum())),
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
