//! Swapchain policy for hosts that present for themselves. The functions know no GPU API: modes map one to one onto
//! Vulkan's, and images and semaphores are indices into the host's own arrays.
//!
//! ```
//! use framelift_pacing::present::{self, Content, Semaphores};
//!
//! // A surface that takes 2 to 8 images, at factor 2.
//! let count = present::image_count(2, 8, 2);
//! let semaphores = Semaphores { frames_in_flight: 2, frames: count.frames, images: count.images };
//! assert_eq!((semaphores.acquire_count(), semaphores.present_count()), (4, 4));
//!
//! // For each source frame. The callback stands for vkAcquireNextImageKHR.
//! let mut free = [3, 1].into_iter();
//! let held = present::acquire_images(&semaphores, 0, 2, |_call| free.next().ok_or("timeout")).unwrap();
//! let order = Vec::from_iter(present::plan(&held.images, false).map(|step| (step.content, step.image)));
//! assert_eq!(order, [(Content::Generated(0.5), 3), (Content::Real, 1)]);
//! ```

use arrayvec::ArrayVec;

use crate::{MAX_SAMPLES, Refresh};

/// The most frames presented for one source frame.
pub const MAX_FRAMES: usize = MAX_SAMPLES + 1;

/// How a swapchain queues presents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PresentMode {
    /// At once, with tearing.
    Immediate,
    /// At the next refresh, replacing a frame that is still waiting.
    Mailbox,
    /// One a refresh, in order. Every swapchain offers it.
    Fifo,
    /// As `Fifo`, but a late frame is shown at once.
    FifoRelaxed,
}

/// The mode for a swapchain that shows generated frames: FIFO, or relaxed FIFO on variable refresh where offered.
///
/// Never mailbox or immediate, in which the real frame would replace the generated one before it was seen.
pub fn choose_mode(offered: &[PresentMode], refresh: Refresh) -> PresentMode {
    if refresh == Refresh::Variable && offered.contains(&PresentMode::FifoRelaxed) {
        PresentMode::FifoRelaxed
    } else {
        PresentMode::Fifo
    }
}

/// How many images to ask a swapchain for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageCount {
    /// The count to create the swapchain with.
    pub images: u32,
    /// How many of them one source frame can acquire at once: the factor, unless the surface's limit cuts it.
    pub frames: u32,
}

/// The surface's minimum plus `factor`: room to acquire all of a source frame's images while the last frame's
/// real image is still queued. As in Vulkan, a `max_images` of 0 means no limit.
pub fn image_count(min_images: u32, max_images: u32, factor: u32) -> ImageCount {
    let factor = factor.clamp(1, MAX_FRAMES as u32);
    let limit = if max_images == 0 { u32::MAX } else { max_images.max(min_images) };
    let images = min_images.saturating_add(factor).min(limit);
    // A host may hold one more image than it has above the minimum.
    ImageCount { images, frames: factor.min(images - min_images + 1) }
}

/// Which binary semaphore each acquire and each present uses, so that none is reused while it may be pending.
///
/// An acquire semaphore belongs to the host's frame in flight: that frame's fence proves its wait done. A present
/// semaphore belongs to the swapchain image: only acquiring that image again proves its wait done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Semaphores {
    /// Source frames that the host lets the GPU work on at once, waiting on a fence before each reuse.
    pub frames_in_flight: u32,
    /// [`ImageCount::frames`].
    pub frames: u32,
    /// The images that the swapchain really has, which can be more than was asked.
    pub images: u32,
}

impl Semaphores {
    /// How many acquire semaphores to create.
    pub fn acquire_count(&self) -> usize {
        self.frames_in_flight as usize * self.frames as usize
    }

    /// How many present semaphores to create.
    pub fn present_count(&self) -> usize {
        self.images as usize
    }

    fn acquire_index(&self, source_frame: u64, place: usize) -> usize {
        (source_frame % u64::from(self.frames_in_flight.max(1))) as usize * self.frames as usize + place
    }
}

/// What the host's callback should pass to its acquire call, core or device-group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AcquireCall {
    /// The acquire semaphore to signal.
    pub semaphore: usize,
    /// The real frame cannot do without this image, so wait for it. For the others use a short timeout.
    pub required: bool,
}

/// An image that the host holds and must present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Acquired {
    /// Its index in the swapchain.
    pub image: u32,
    /// The acquire semaphore to wait on before writing it.
    pub semaphore: usize,
}

/// Why fewer images came than were wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortfall<E> {
    /// The callback failed.
    Failed(E),
    /// The callback returned an image that was already held, or that the swapchain does not have.
    InvalidImage(u32),
}

/// The images of one source frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Acquisition<E> {
    /// At least one.
    pub images: ArrayVec<Acquired, MAX_FRAMES>,
    /// Why there are not more. Present the images first, and then deal with it.
    pub shortfall: Option<Shortfall<E>>,
}

/// Acquires up to `wanted` images through `acquire`, which returns an image index. It fails only if the first image
/// does: after a later failure, those already acquired stay usable.
pub fn acquire_images<E>(
    semaphores: &Semaphores,
    source_frame: u64,
    wanted: usize,
    mut acquire: impl FnMut(AcquireCall) -> Result<u32, E>,
) -> Result<Acquisition<E>, Shortfall<E>> {
    let mut images = ArrayVec::<Acquired, MAX_FRAMES>::new();
    for place in 0..wanted.min(semaphores.frames as usize).clamp(1, MAX_FRAMES) {
        let semaphore = semaphores.acquire_index(source_frame, place);
        let shortfall = match acquire(AcquireCall { semaphore, required: place == 0 }) {
            Ok(image) if image < semaphores.images && images.iter().all(|held| held.image != image) => {
                images.push(Acquired { image, semaphore });
                continue;
            }
            Ok(image) => Shortfall::InvalidImage(image),
            Err(error) => Shortfall::Failed(error),
        };
        return if place == 0 { Err(shortfall) } else { Ok(Acquisition { images, shortfall: Some(shortfall) }) };
    }
    Ok(Acquisition { images, shortfall: None })
}

/// What goes into a swapchain image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// A frame generated at this position between the last source frame, 0, and this one, 1.
    Generated(f32),
    /// The source frame.
    Real,
}

/// One image to write and present.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// What to write.
    pub content: Content,
    /// The swapchain image.
    pub image: u32,
    /// The acquire semaphore that the writing waits on.
    pub wait_semaphore: usize,
    /// The present semaphore that the writing signals and the present waits on.
    pub present_semaphore: usize,
}

/// The order in which to write and present a source frame's images: evenly spaced generated frames, then the real one.
///
/// After a reset there is no pair, so only the real frame is shown. Acquire one image then; every image that is held
/// must be presented, so any others get the real frame too.
pub fn plan(images: &[Acquired], reset: bool) -> impl Iterator<Item = Step> {
    images.iter().zip(1..).map(move |(acquired, place)| Step {
        content: if reset || place == images.len() {
            Content::Real
        } else {
            Content::Generated(place as f32 / images.len() as f32)
        },
        image: acquired.image,
        wait_semaphore: acquired.semaphore,
        present_semaphore: acquired.image as usize,
    })
}
