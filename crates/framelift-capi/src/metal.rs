//! Streams on Metal. On other systems these calls give FL_UNSUPPORTED.

use std::ffi::c_void;

use ash::vk::Format as VkFormat;

use crate::error::{fl_result, guard};
use crate::generate::fl_transfer;
use crate::input::{out, read};
use crate::queue::{QUEUES, fl_queue};

/// cbindgen:ignore
#[cfg_attr(target_vendor = "apple", path = "metal/apple.rs")]
#[cfg_attr(not(target_vendor = "apple"), path = "metal/elsewhere.rs")]
mod system;

/// An MTLTexture with its colour space and alpha mode, for fl_image's `metal`. Keep it from frame to frame.
pub struct fl_metal_texture;

/// The host's Metal objects, which framelift retains. Give one of the two, or both.
#[repr(C)]
pub struct fl_metal_queue_desc {
    pub struct_size: u32,
    pub version: u32,
    /// An `id<MTLDevice>`.
    pub device: *mut c_void,
    /// An `id<MTLCommandQueue>` with a maxCommandBufferCount of 4096. By default framelift creates one.
    pub queue: *mut c_void,
}

/// Creates a queue for fl_stream_create. This has never run on a Mac.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_metal_queue_create(
    desc: *const fl_metal_queue_desc,
    queue: *mut *mut fl_queue,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe { QUEUES.create(queue, || system::lend(read("desc", desc)?)) }
}

/// Turns an MTLPixelFormat into fl_generator_desc's `output_format`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_metal_format(pixel_format: u64, format: *mut VkFormat) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| Ok(_ = unsafe { out("format", format) }?.write(system::format(pixel_format)?)))
}

/// What a texture's alpha means. A UI plane is not opaque.
pub type fl_alpha = u32;
pub const FL_ALPHA_OPAQUE: fl_alpha = 0;
pub const FL_ALPHA_STRAIGHT: fl_alpha = 1;
pub const FL_ALPHA_PREMULTIPLIED: fl_alpha = 2;

/// On Metal these stand in for fl_frame_pair's `transfer`, and fl_real_frame's `ui_transfer` and `ui_premultiplied`.
#[repr(C)]
pub struct fl_metal_texture_desc {
    pub struct_size: u32,
    pub version: u32,
    /// An `id<MTLTexture>` of type 2D, which framelift retains.
    pub texture: *mut c_void,
    pub transfer: fl_transfer,
    pub alpha: fl_alpha,
}

/// Wraps a texture with no copy. This orders nothing: give each frame the sync point of its last write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_metal_texture_create(
    queue: *mut fl_queue,
    desc: *const fl_metal_texture_desc,
    texture: *mut *mut fl_metal_texture,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe { system::TEXTURES.create(texture, || system::wrap(&*QUEUES.get(queue)?, read("desc", desc)?)) }
}

/// It may be called while the GPU still uses the texture.
#[unsafe(no_mangle)]
pub extern "C" fn fl_metal_texture_destroy(texture: *mut fl_metal_texture) -> fl_result {
    guard(|| system::TEXTURES.destroy(texture))
}
