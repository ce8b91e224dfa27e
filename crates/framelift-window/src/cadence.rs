//! Runs the real presenter on plain grey frames, to see how evenly it shows them.

use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};
use ash::vk;
use framelift_core::generate::RealFrame;
use framelift_core::stream::{Frame, Queue as _, Ready};
use framelift_core::{Format, Size};
use framelift_offline::{DeviceInfo, GpuOptions};
use framelift_pacing::simulator::Shown;
use framelift_pacing::{Config, Display};
use framelift_vulkan::ImageState;
use framelift_vulkan::objects::OwnedImage;
use framelift_vulkan::presenter::{Presentation, Status, now_ns};
use framelift_vulkan::stream::{Batch, Queue, StreamImage};

use crate::window::{Input, Window};

/// What the presenter did.
pub struct Measured {
    /// What it ran on.
    pub device: DeviceInfo,
    /// Its own account.
    pub status: Status,
    /// The time of each source frame.
    pub times_ns: Vec<u64>,
    /// What appeared.
    pub shown: Vec<Shown>,
}

fn grey_image(queue: &Queue, size: Size) -> Result<StreamImage> {
    use vk::ImageUsageFlags as Usage;
    let (device, usage) = (queue.device(), Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
    let owned = OwnedImage::new(device, "grey", Format::Bgra8Unorm, size, usage)?;
    let (image, general, grey) =
        (owned.image, ImageState::GENERAL, vk::ClearColorValue { float32: [0.3, 0.3, 0.3, 1.0] });
    // SAFETY: the image is new, and the clear is waited for.
    unsafe {
        let (done, ()) = queue.run(Batch::default(), |commands, _| {
            let (raw, barriers) = (device.raw(), [image.barrier(ImageState::UNDEFINED, general)]);
            raw.cmd_pipeline_barrier(commands, general.stage, general.stage, Default::default(), &[], &[], &barriers);
            raw.cmd_clear_color_image(commands, image.image, general.layout, &grey, &[image.subresource_range()]);
            Ok(())
        })?;
        queue.wait(&done, Duration::MAX)?;
        Ok(StreamImage::new(device, image, general.layout, Arc::new(owned)))
    }
}

/// Presents a frame for each of `schedule`: its content time and its arrival, counted from any start.
pub fn measure(
    size: Size,
    gpu: &GpuOptions,
    pacing: Config,
    display: Option<Display>,
    schedule: &[(u64, u64)],
) -> Result<Measured> {
    let mut window = Window::open("framelift pace", size, gpu, pacing, display)?;
    let images = [grey_image(window.session.queue(), size)?, grey_image(window.session.queue(), size)?];
    let mut ids = 1..;
    let mut present = |window: &mut Window, time_ns| -> Result<()> {
        ensure!(!window.inputs().contains(&Input::Close), "the window was closed");
        let id = ids.next().unwrap_or_default();
        let frame = Frame::new(RealFrame::new(id, time_ns, images[id as usize % 2].clone()), Ready::Now);
        Ok(window.presenter.present(Presentation::new(frame))?)
    };
    // The swapchain, the refresh rate and the pipelines come first.
    for _ in 0..8 {
        let time_ns = window.presenter.wait_for_frame_start();
        present(&mut window, time_ns)?;
        sleep(Duration::from_millis(50));
    }
    let (first_ns, start_ns) = (schedule.first().map_or(0, |frame| frame.0), now_ns());
    let (mut times_ns, mut shown) = (Vec::new(), Vec::new());
    for &(time_ns, arrival_ns) in schedule {
        sleep(Duration::from_nanos((start_ns + arrival_ns - first_ns).saturating_sub(now_ns())));
        times_ns.push(start_ns + time_ns - first_ns);
        present(&mut window, start_ns + time_ns - first_ns)?;
        shown.append(&mut window.presenter.take_shown());
    }
    Ok(Measured { device: window.host.info.clone(), status: window.presenter.status(), times_ns, shown })
}
