use std::any::Any;
use std::sync::Arc;

use ash::vk;
use framelift_core::{HostImage, ImageInfo};

use crate::{Device, Image, ImageState};

/// A value of a timeline semaphore.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyncPoint {
    pub(super) device: vk::Device,
    semaphore: vk::Semaphore,
    value: u64,
}

impl SyncPoint {
    /// The point at which `semaphore` reaches `value`.
    ///
    /// # Safety
    /// `semaphore` is a timeline semaphore of `device` that outlives whatever the point is given to. Unless the host
    /// signals it from the CPU or another queue, the signal was submitted before the point is given.
    pub unsafe fn new(device: &Device, semaphore: vk::Semaphore, value: u64) -> Self {
        Self { device: device.raw().handle(), semaphore, value }
    }

    /// The timeline semaphore.
    pub fn semaphore(&self) -> vk::Semaphore {
        self.semaphore
    }

    /// Its value.
    pub fn value(&self) -> u64 {
        self.value
    }
}

/// An image with a share in whatever keeps it alive. framelift drops its clones when the GPU is done with the image,
/// so the host may reuse or destroy the image once it holds the last share.
#[derive(Clone)]
pub struct StreamImage {
    pub(super) image: Image,
    pub(super) device: vk::Device,
    _owner: Arc<dyn Any + Send + Sync>,
}

impl StreamImage {
    /// Wraps an image that is in `layout` whenever it is ready, and is left in it. Its own states are ignored.
    ///
    /// # Safety
    /// The image is of `device`, is as described, and lives as long as `owner`. It belongs to the family of the
    /// stream's queue, or is shared concurrently. No other queue uses it while framelift holds a share, because
    /// framelift may change its layout for a while.
    pub unsafe fn new(
        device: &Device,
        image: Image,
        layout: vk::ImageLayout,
        owner: Arc<dyn Any + Send + Sync>,
    ) -> Self {
        let state = ImageState::any_use(layout);
        Self { image: image.states(state, state), device: device.raw().handle(), _owner: owner }
    }
}

impl HostImage for StreamImage {
    type Buffer = crate::Buffer;

    fn info(&self) -> ImageInfo {
        self.image.info()
    }
}

impl AsRef<Image> for StreamImage {
    fn as_ref(&self) -> &Image {
        &self.image
    }
}
