//! Puts bytes into buffers. wgpu's own helpers for that panic when memory has run out or the device is lost.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};

use framelift_core::{Recording, Result};
use wgpu::BufferUsages;

use crate::Device;

/// Creates a buffer that is mapped for writing.
pub fn mapped_buffer(device: &Device, name: &str, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
    let description = wgpu::BufferDescriptor { label: Some(name), size, usage, mapped_at_creation: true };
    device.catching("creating a buffer", || device.raw().create_buffer(&description))
}

/// Writes whole words, at least one, to the start of a mapped buffer, and unmaps it.
pub fn fill(buffer: &wgpu::Buffer, contents: &[u8]) -> Result<()> {
    let range = buffer.get_mapped_range_mut(..contents.len() as u64);
    // Every other failure to make or map it has been reported by now.
    #[cfg(feature = "wgpu-31")]
    let range = range.map_err(|_| framelift_core::Error::DeviceLost)?;
    { range }.copy_from_slice(contents);
    buffer.unmap();
    Ok(())
}

/// The buffers that carry each recording's constants. They go with their commands, and come back mapped.
pub struct Staging {
    back: Sender<wgpu::Buffer>,
    /// The lock only makes the context `Sync`.
    idle: Mutex<Receiver<wgpu::Buffer>>,
}

impl Staging {
    pub fn new() -> Self {
        let (back, idle) = channel();
        Self { back, idle: idle.into() }
    }

    /// A buffer that starts with `constants`, to copy from; `None` if there are none.
    pub fn take(&mut self, device: &Device, constants: &[u8]) -> Result<Option<wgpu::Buffer>> {
        if constants.is_empty() {
            return Ok(None);
        }
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        let create = |_| mapped_buffer(device, "staging", Recording::MAX_CONSTANT_BYTES as u64, usage);
        let buffer = self.idle.get_mut().unwrap_or_else(PoisonError::into_inner).try_recv().or_else(create)?;
        fill(&buffer, constants).map(|()| Some(buffer))
    }

    /// Takes `buffer` back when the GPU is done with the encoder's commands; if they are dropped, so is it.
    pub fn recall(&self, encoder: &mut wgpu::CommandEncoder, buffer: wgpu::Buffer) {
        let back = self.back.clone();
        encoder.map_buffer_on_submit(&buffer.clone(), wgpu::MapMode::Write, .., move |mapped| {
            // With the device lost or the context gone, nobody waits for it.
            mapped.ok().and_then(|()| back.send(buffer).ok());
        });
    }
}
