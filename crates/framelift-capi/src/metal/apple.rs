//! Between C's pointers and the Rust API's Metal objects.

use std::ffi::c_void;

use framelift::stream::{Frame, Ready, Session, Ticket};
use framelift::vulkan::to_vk_format;
use framelift::wgpu::metal::objc2::rc::{Retained, autoreleasepool};
use framelift::wgpu::metal::objc2::{Message, runtime::ProtocolObject};
use framelift::wgpu::metal::objc2_metal::{MTLCommandQueue, MTLDevice, MTLSharedEvent, MTLTexture};
use framelift::wgpu::metal::{self, Alpha, EventPoint, Queue, SharedEvent, Texture};
use framelift::{Error, Result};

use super::{fl_metal_queue_desc, fl_metal_texture, fl_metal_texture_desc};
use crate::generate::transfer;
use crate::handles::Handles;
use crate::image::fl_image;
use crate::input::{choice, given};
use crate::queue::{HostQueue, Lent, fl_sync_point};
use crate::stream::fl_stream_output;

pub static TEXTURES: Handles<fl_metal_texture, Texture> = Handles::new("texture");

/// # Safety
/// `pointer` is null, or a live object with protocol `P`.
unsafe fn object<'a, P: ?Sized>(pointer: *mut c_void) -> Option<&'a ProtocolObject<P>> {
    // SAFETY: the caller's promise.
    unsafe { pointer.cast::<ProtocolObject<P>>().as_ref() }
}

pub unsafe fn lend(desc: &fl_metal_queue_desc) -> Result<Lent> {
    // SAFETY: the caller's promise.
    let given = unsafe { (object::<dyn MTLDevice>(desc.device), object::<dyn MTLCommandQueue>(desc.queue)) };
    let queue = match given {
        (Some(device), Some(queue)) if queue.device().registryID() != device.registryID() => {
            return Err(Error::invalid("queue", "on another device", "give a queue of `device`"));
        }
        (_, Some(queue)) => queue.retain(),
        (Some(device), None) => device
            .newCommandQueueWithMaxCommandBufferCount(Queue::COMMAND_BUFFERS)
            .ok_or(Error::OutOfMemory("creating a queue"))?,
        (None, None) => return Err(Error::invalid("device", "null", "give the host's device, or a queue of it")),
    };
    // A C host's thread may have no pool of its own.
    Ok(Lent { session: Box::new(Session::new(autoreleasepool(|_| Queue::from_metal(&queue))?)), host: None })
}

pub fn format(pixel_format: u64) -> Result<ash::vk::Format> {
    let unknown = || Error::invalid("pixel_format", pixel_format, "give a colour format");
    metal::from_pixel_format(pixel_format as usize).map(to_vk_format).ok_or_else(unknown)
}

pub unsafe fn wrap(lent: &Lent, desc: &fl_metal_texture_desc) -> Result<Texture> {
    // SAFETY: the caller's promise.
    let texture = unsafe { object::<dyn MTLTexture>(desc.texture) };
    let texture = texture.ok_or_else(|| Error::invalid("texture", "null", "give an MTLTexture"))?;
    let alpha = choice("alpha", desc.alpha, &[Alpha::Opaque, Alpha::Straight, Alpha::Premultiplied])?;
    lent.session::<Queue>()?.queue().wrap(texture, transfer("transfer", desc.transfer)?, alpha)
}

impl HostQueue for Queue {
    unsafe fn image(&self, image: &fl_image) -> Result<Option<Texture>> {
        given(image.metal).map(|handle| Ok(TEXTURES.get(handle)?.rect(image.rect.into()))).transpose()
    }

    unsafe fn ready(&self, point: fl_sync_point) -> Result<Ready<EventPoint<SharedEvent>>> {
        if given(point.semaphore).is_some() {
            return Err(Error::invalid("semaphore", "given to a Metal queue", "give a metal_event"));
        }
        // SAFETY: the caller's promise.
        let event = unsafe { object::<dyn MTLSharedEvent>(point.metal_event) };
        Ok(event.map_or(Ready::Now, |event| Ready::At(EventPoint { event: event.retain(), value: point.value })))
    }

    fn adopt_colors(frame: Frame<Self>) -> Result<Frame<Self>> {
        metal::adopt_colors(frame)
    }

    fn describe(ticket: &Ticket<Self>, output: &mut fl_stream_output) {
        let EventPoint { event, value } = ticket.completion();
        output.metal_texture = Retained::as_ptr(&ticket.output().to_metal()).cast_mut().cast();
        (output.written.metal_event, output.written.value) = (Retained::as_ptr(event).cast_mut().cast(), *value);
    }
}
