//! A queue that the host lends, on Vulkan or on Metal.

use std::any::Any;
use std::ffi::c_void;
use std::sync::Arc;

use ash::vk::{Format as VkFormat, Queue as VkQueue, Semaphore as VkSemaphore};
use framelift::stream::{self, Frame, Offer, Ready, Session, Ticket, Wants};
use framelift::vulkan::stream::{Queue, QueueLock, QueueOptions, StreamImage, SyncPoint};
use framelift::{Error, Format, Result};

use crate::device::{DEVICES, Host, fl_device};
use crate::error::{UserData, fl_result, guard};
use crate::handles::Handles;
use crate::image::{fl_image, format};
use crate::input::{given, out, read};
use crate::stream::{AnyStream, fl_stream_features, fl_stream_output, open};

/// A queue that the host lends. It keeps what destroyed streams still need.
pub struct fl_queue;

pub(crate) struct Lent {
    pub session: Box<dyn AnySession>,
    /// Its device, if that is Vulkan's.
    pub host: Option<Arc<Host>>,
}

pub(crate) static QUEUES: Handles<fl_queue, Lent> = Handles::new("queue");

/// A value of a timeline semaphore, or on Metal of an event. All zeros is now.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct fl_sync_point {
    pub semaphore: VkSemaphore,
    pub value: u64,
    /// An `id<MTLSharedEvent>`.
    pub metal_event: *mut c_void,
}

/// How a back end's queue reads and writes C's structs.
pub(crate) trait HostQueue: stream::Queue<Image: Sync, Point: Sync> + Sized {
    /// # Safety
    /// The image is as described, and lives while the GPU uses it.
    unsafe fn image(&self, image: &fl_image) -> Result<Option<Self::Image>>;

    /// # Safety
    /// What the point names is alive, and of this queue's device.
    unsafe fn ready(&self, point: fl_sync_point) -> Result<Ready<Self::Point>>;

    /// Lets images that know their own colour space overrule the frame's.
    fn adopt_colors(frame: Frame<Self>) -> Result<Frame<Self>> {
        Ok(frame)
    }

    /// Fills in where a ticket's image is, and when it is written.
    fn describe(ticket: &Ticket<Self>, output: &mut fl_stream_output);
}

impl fl_image {
    /// # Safety
    /// As for [`StreamImage::new`].
    pub(crate) unsafe fn lend(&self, queue: &Queue, owner: impl FnOnce() -> Arc<()>) -> Option<StreamImage> {
        // SAFETY: the caller's promise.
        self.optional().map(|image| unsafe { StreamImage::new(queue.device(), image, image.before.layout, owner()) })
    }
}

impl HostQueue for Queue {
    unsafe fn image(&self, image: &fl_image) -> Result<Option<StreamImage>> {
        // SAFETY: the caller's promise.
        Ok(unsafe { image.lend(self, Arc::default) })
    }

    unsafe fn ready(&self, point: fl_sync_point) -> Result<Ready<SyncPoint>> {
        if !point.metal_event.is_null() {
            return Err(Error::invalid("metal_event", "given to a Vulkan queue", "give a timeline semaphore"));
        }
        // SAFETY: the caller's promise.
        let at = |semaphore| Ready::At(unsafe { SyncPoint::new(self.device(), semaphore, point.value) });
        Ok(given(point.semaphore).map_or(Ready::Now, at))
    }

    fn describe(ticket: &Ticket<Self>, output: &mut fl_stream_output) {
        output.image = fl_image::general(ticket.output().as_ref());
        (output.written.semaphore, output.written.value) =
            (ticket.completion().semaphore(), ticket.completion().value());
    }
}

/// A session, whatever its back end.
pub(crate) trait AnySession: Any + Send + Sync {
    fn offer(&self) -> Offer;
    fn open(&self, wants: &Wants) -> Result<Box<dyn AnyStream>>;
    fn collect(&self) -> bool;
}

impl<Q: HostQueue> AnySession for Session<Q> {
    fn offer(&self) -> Offer {
        self.offer()
    }

    fn open(&self, wants: &Wants) -> Result<Box<dyn AnyStream>> {
        open(self, wants)
    }

    fn collect(&self) -> bool {
        self.collect()
    }
}

impl Lent {
    pub fn session<Q: HostQueue>(&self) -> Result<&Session<Q>> {
        let session = (&*self.session as &dyn Any).downcast_ref();
        session
            .ok_or_else(|| Error::invalid("queue", "of another GPU API", "give one of the API that this call is for"))
    }
}

/// A queue with compute, on a device that has timelineSemaphore enabled.
#[repr(C)]
pub struct fl_queue_desc {
    pub struct_size: u32,
    pub version: u32,
    pub queue: VkQueue,
    pub family: u32,
    /// The lock that the host holds around its own calls on the queue: called with 1 to take it, and 0 to give it
    /// back. Null if the host makes no such call while framelift can.
    pub lock: Option<unsafe extern "C" fn(user: *mut c_void, take: u32)>,
    pub user: *mut c_void,
}

struct HostLock(unsafe extern "C" fn(*mut c_void, u32), UserData);

impl QueueLock for HostLock {
    fn hold(&self, use_queue: &mut dyn FnMut()) {
        // SAFETY: the host gave the function and its data together.
        let set = |take| unsafe { (self.0)(self.1.0, take) };
        set(1);
        use_queue();
        set(0);
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_queue_create(
    device: *mut fl_device,
    desc: *const fl_queue_desc,
    queue: *mut *mut fl_queue,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        QUEUES.create(queue, || {
            let (host, desc) = (DEVICES.get(device)?, read("desc", desc)?);
            let queue = given(desc.queue).ok_or_else(|| Error::invalid("queue", "null", "give the host's own"))?;
            let lock = desc.lock.map(|lock| Arc::new(HostLock(lock, UserData(desc.user))) as _);
            let options = QueueOptions { queue, family: desc.family, lock };
            let session = Session::new(Queue::new(&host.instance, host.physical_device, &host.device, options)?);
            Ok(Lent { session: Box::new(session), host: Some(host) })
        })
    }
}

/// The features that a stream with an output in `output_format` can have; none if that format is not on offer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_queue_offer(
    queue: *mut fl_queue,
    output_format: VkFormat,
    features: *mut fl_stream_features,
) -> fl_result {
    guard(|| {
        let offer = QUEUES.get(queue)?.session.offer();
        let offered = format("output_format", output_format, Format::Rgba8Unorm).map(|it| offer.features(it).bits());
        // SAFETY: the caller's promise.
        unsafe { out("features", features) }?.write(offered.unwrap_or(0));
        Ok(())
    })
}

/// Frees what destroyed streams are done with, and says whether nothing of them is left. It never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_queue_collect(queue: *mut fl_queue, empty: *mut u32) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| Ok(_ = unsafe { out("empty", empty) }?.write(QUEUES.get(queue)?.session.collect().into())))
}

/// Destroy it after its streams, tickets and presenters: the last of them all to go waits for the GPU.
#[unsafe(no_mangle)]
pub extern "C" fn fl_queue_destroy(queue: *mut fl_queue) -> fl_result {
    guard(|| QUEUES.destroy(queue))
}
