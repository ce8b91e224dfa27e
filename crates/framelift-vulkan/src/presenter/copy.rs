//! The one copy that takes a picture into a swapchain image.

use ash::vk::{self, ImageLayout as Layout};
use framelift_core::{Rect, Size};

use crate::stream::{Queue, StreamImage, SyncPoint};
use crate::{Image, ImageState};

/// What to show.
pub struct Picture<'a> {
    pub image: &'a StreamImage,
    pub rect: Rect,
    pub ready: Option<&'a SyncPoint>,
    pub overlay: Option<StreamImage>,
}

/// Blits, which convert and scale, need a graphics queue.
pub fn can_blit(queue: &Queue, from: vk::Format, to: vk::Format) -> bool {
    use vk::FormatFeatureFlags as Can;
    queue.flags.contains(vk::QueueFlags::GRAPHICS)
        && queue.format_features(from).contains(Can::BLIT_SRC | Can::SAMPLED_IMAGE_FILTER_LINEAR)
        && queue.format_features(to).contains(Can::BLIT_DST)
}

fn corner(rect: Rect) -> vk::Offset3D {
    vk::Offset3D { x: (rect.x + rect.size.width) as i32, y: (rect.y + rect.size.height) as i32, z: 1 }
}

/// Fills `target` with the picture, and leaves it ready to present. While the window and the frames differ in
/// size, the picture is scaled, or else cropped and framed in black.
///
/// # Safety
/// `commands` is recording for `queue`, the images are as described, and their formats match or [`can_blit`].
pub unsafe fn record(queue: &Queue, commands: vk::CommandBuffer, picture: &Picture<'_>, target: &Image) {
    let (raw, read, written) = (queue.device().raw(), Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
    let (reading, writing) = (ImageState::any_use(read), ImageState::any_use(written));
    let barrier = |images: &[_]| {
        let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        // SAFETY: the caller's promise.
        unsafe { raw.cmd_pipeline_barrier(commands, all, all, flags, &[], &[], images) }
    };
    let (source, rect, whole) = (picture.image.as_ref(), picture.rect, Rect::new(0, 0, target.size));
    let (from, to) = (source.buffer_copy(rect, 0), target.buffer_copy(whole, 0));
    let resized = rect.size != target.size;
    let copy = |source: &Image, rect: Rect| {
        let (from, Size { width, height }) = (source.buffer_copy(rect, 0), rect.size);
        let region = vk::ImageCopy {
            src_subresource: from.image_subresource,
            src_offset: from.image_offset,
            dst_subresource: to.image_subresource,
            dst_offset: to.image_offset,
            extent: vk::Extent3D {
                width: width.min(target.size.width),
                height: height.min(target.size.height),
                depth: 1,
            },
        };
        // SAFETY: the caller's promise; the formats match, and the region lies inside both images.
        unsafe { raw.cmd_copy_image(commands, source.image, read, target.image, written, &[region]) }
    };

    barrier(&[source.barrier(source.before, reading), target.barrier(ImageState::UNDEFINED, writing)]);
    // SAFETY: the caller's promise; the regions lie inside both images.
    unsafe {
        if source.format != target.format || (resized && can_blit(queue, source.format, target.format)) {
            let region = vk::ImageBlit {
                src_subresource: from.image_subresource,
                src_offsets: [from.image_offset, corner(rect)],
                dst_subresource: to.image_subresource,
                dst_offsets: [to.image_offset, corner(whole)],
            };
            let filter = if resized { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
            raw.cmd_blit_image(commands, source.image, read, target.image, written, &[region], filter);
        } else {
            if resized {
                let black = vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] };
                raw.cmd_clear_color_image(commands, target.image, written, &black, &[target.subresource_range()]);
                barrier(&[target.barrier(writing, writing)]);
            }
            copy(source, rect);
        }
    }
    if let Some(overlay) = picture.overlay.as_ref().map(AsRef::as_ref).filter(|overlay| overlay.format == target.format)
    {
        barrier(&[overlay.barrier(overlay.before, reading), target.barrier(writing, writing)]);
        copy(overlay, overlay.rect.within("overlay", overlay.size).expect("it was checked when it was set"));
        barrier(&[overlay.barrier(reading, overlay.after)]);
    }
    let presentable = ImageState { access: vk::AccessFlags::empty(), ..ImageState::any_use(Layout::PRESENT_SRC_KHR) };
    barrier(&[source.barrier(reading, source.after), target.barrier(writing, presentable)]);
}
