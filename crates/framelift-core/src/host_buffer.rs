//! The host's buffers, and the checks that each passes before a recording may name it.

use crate::{Error, Result, Usage};

/// The most buffers of the host that one frame names.
pub const MAX_BUFFER_IMPORTS: usize = 8;
/// The strictest alignment of storage buffer offsets that Vulkan and WebGPU allow a device.
pub const BUFFER_ALIGNMENT: u64 = 256;

/// What effects know of a host's buffer.
#[derive(Clone, Copy, Debug)]
pub struct BufferInfo {
    /// Where the part to use starts.
    pub offset: u64,
    /// The length of that part.
    pub bytes: u64,
    /// What the buffer was created for.
    pub usage: Usage,
    /// Equal for two parts of the same buffer.
    pub identity: u64,
}

/// A back end's handle to a buffer of the host.
pub trait HostBuffer: Clone {
    /// Describes the buffer.
    fn info(&self) -> BufferInfo;
}

/// A description can stand in for a buffer where no GPU is at hand.
impl HostBuffer for BufferInfo {
    fn info(&self) -> BufferInfo {
        *self
    }
}

/// One buffer of the host in a recording.
#[derive(Debug)]
pub struct BufferImport<B> {
    /// The host's handle.
    pub buffer: B,
    /// How much of it shaders see.
    pub bytes: u64,
    /// Whether they write it.
    pub written: bool,
    /// The argument that gave it, for errors.
    pub field: &'static str,
}

impl<B: HostBuffer> BufferImport<B> {
    /// Refuses a buffer that is short, misaligned, not for storage, or shares written bytes with an `earlier` one.
    pub fn validate(&self, earlier: &[Self]) -> Result<()> {
        let (field, info) = (self.field, self.buffer.info());
        if !info.usage.contains(Usage::STORAGE) {
            return Err(Error::invalid(field, "a buffer without storage usage", "create it as a storage buffer"));
        }
        if info.bytes < self.bytes {
            let fix = format!("give at least {} bytes", self.bytes);
            return Err(Error::invalid(field, format_args!("{} bytes long", info.bytes), fix));
        }
        if !info.offset.is_multiple_of(BUFFER_ALIGNMENT) {
            let fix = format!("give an offset that is a multiple of {BUFFER_ALIGNMENT}");
            return Err(Error::invalid(field, format_args!("at offset {}", info.offset), fix));
        }
        let collides = |other: &&Self| {
            let theirs = other.buffer.info();
            let first_bytes = if theirs.offset < info.offset { other.bytes } else { self.bytes };
            (self.written || other.written)
                && theirs.identity == info.identity
                && theirs.offset.abs_diff(info.offset) < first_bytes
        };
        match earlier.iter().find(collides) {
            Some(other) => {
                let value = format_args!("in the same memory as {}", other.field);
                Err(Error::invalid(field, value, "give each buffer that is written memory of its own"))
            }
            None => Ok(()),
        }
    }
}
