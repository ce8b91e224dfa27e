//! Lines of text as an image, for the presenter to lay over a corner.

use std::sync::Arc;
use std::time::Duration;

use ash::vk::{self, ImageLayout as Layout};
use framelift_core::stream::{Queue as _, Session};
use framelift_core::{Format, Rect, Result, Size, Transfer};
use framelift_vulkan::objects::{OwnedBuffer, OwnedImage};
use framelift_vulkan::stream::{Batch, Queue, StreamImage};
use framelift_vulkan::{ImageState, Place, from_vk_format};

const MARGIN_DOTS: u32 = 2;
const LINE_DOTS: u32 = framelift_font::HEIGHT_DOTS + MARGIN_DOTS;
/// Dots are whole pixels, and at least this many fill the width of a large picture.
const DOTS_ACROSS: u32 = 800;

/// What the overlay is drawn for.
pub struct Canvas {
    pub session: Session<Queue>,
    pub format: vk::Format,
    pub transfer: Transfer,
    pub size: Size,
}

/// The bits of opaque black and of white, which in HDR is about 200 nits.
fn inks(format: Format, transfer: Transfer) -> [u64; 2] {
    const HALF_ONE: u64 = 0x3c00;
    match format {
        Format::Rgba16Float => {
            let white = if transfer == Transfer::ScRgb { 0x4100 } else { HALF_ONE };
            [0, white].map(|grey| HALF_ONE << 48 | (grey * 0x1_0001_0001))
        }
        Format::Rgb10a2Unorm | Format::Bgr10a2Unorm => {
            [0, if transfer == Transfer::Pq { 594 } else { 1023 }].map(|grey| 3 << 30 | (grey * 0x10_0401))
        }
        Format::Rg11b10Ufloat => [0, 0x1e0 << 22 | 0x3c0 << 11 | 0x3c0],
        _ => [0xff00_0000, 0xffff_ffff],
    }
}

impl Canvas {
    /// Draws the lines into a new image, and waits until it is filled.
    pub fn draw(&self, lines: &[String]) -> Result<StreamImage> {
        use vk::ImageUsageFlags as Usage;
        let format = from_vk_format(self.format).expect("the layer stands in only for known formats");
        let lines: Vec<Vec<u8>> =
            lines.iter().map(|line| framelift_font::columns(&line.to_uppercase()).collect()).collect();
        let (dot_px, longest) =
            ((self.size.width / DOTS_ACROSS).max(1), lines.iter().map(Vec::len).max().unwrap_or(0) as u32);
        let [width, height] = [longest, lines.len() as u32 * LINE_DOTS].map(|dots| (dots + MARGIN_DOTS) * dot_px);
        let size = Size::new(width.min(self.size.width), height.min(self.size.height));
        let is_inked = |x: u32, y: u32| {
            let (x, y) = ((x / dot_px).checked_sub(MARGIN_DOTS)?, (y / dot_px).checked_sub(MARGIN_DOTS)?);
            let column = *lines.get((y / LINE_DOTS) as usize)?.get(x as usize)?;
            Some(u32::from(column) >> (y % LINE_DOTS) & 1 == 1)
        };
        let (queue, inks, pixel_bytes) = (self.session.queue(), inks(format, self.transfer), format.bytes() as usize);
        let (device, bytes) = (queue.device(), size.area() * pixel_bytes as u64);
        let mut staging = OwnedBuffer::new(device, "overlay", bytes, vk::BufferUsageFlags::TRANSFER_SRC, Place::Host)?;
        let owned = OwnedImage::new(
            device,
            "overlay",
            format,
            size,
            Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST,
        )?;
        let (image, written, resting) = (owned.image, Layout::TRANSFER_DST_OPTIMAL, Layout::TRANSFER_SRC_OPTIMAL);
        // SAFETY: the buffer and the image are new, and the copy is waited for.
        unsafe {
            for (pixel, index) in staging.contents().chunks_exact_mut(pixel_bytes).zip(0..) {
                let ink = inks[usize::from(is_inked(index % size.width, index / size.width) == Some(true))];
                pixel.copy_from_slice(&ink.to_le_bytes()[..pixel_bytes]);
            }
            let (done, ()) = queue.run(Batch::default(), |commands, _| {
                let change = |from, to| {
                    let (all, barriers) = (
                        ImageState::GENERAL.stage,
                        [image.barrier(ImageState::any_use(from), ImageState::any_use(to))],
                    );
                    device.raw().cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &barriers);
                };
                change(Layout::UNDEFINED, written);
                let regions = [image.buffer_copy(Rect::new(0, 0, size), 0)];
                device.raw().cmd_copy_buffer_to_image(commands, *staging.buffer, image.image, written, &regions);
                change(written, resting);
                Ok(())
            })?;
            queue.wait(&done, Duration::MAX)?;
            Ok(StreamImage::new(device, image, resting, Arc::new(owned)))
        }
    }
}
