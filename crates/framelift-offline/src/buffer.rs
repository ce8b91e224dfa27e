use std::sync::Arc;

use framelift_core::{BufferInfo, HostBuffer, Result, ensure_within};
use framelift_vulkan::objects::OwnedBuffer;

use crate::Gpu;
use crate::gpu::Session;

/// A storage buffer on the GPU. A clone is another handle to the same bytes.
#[derive(Clone)]
pub struct Buffer(Arc<Storage>);

struct Storage {
    handle: Handle,
    gpu: Gpu,
}

enum Handle {
    Vulkan(framelift_vulkan::Buffer, #[expect(dead_code, reason = "it keeps the buffer alive")] Box<OwnedBuffer>),
    #[cfg(feature = "wgpu")]
    Wgpu(framelift_wgpu::Buffer),
}

impl Drop for Storage {
    fn drop(&mut self) {
        // A lost device has nothing left to wait for.
        let _ = self.gpu.finish();
    }
}

impl Buffer {
    /// Creates a buffer of zeros; `bytes` is rounded up to whole words.
    pub fn new(gpu: &Gpu, bytes: u64) -> Result<Self> {
        ensure_within("bytes", bytes, 1..=gpu.info().capabilities.max_buffer_bytes)?;
        let bytes = bytes.next_multiple_of(4);
        let handle = match &gpu.0 {
            Session::Vulkan(session) => {
                session.buffer(bytes).map(|(lent, owned)| Handle::Vulkan(lent, owned.into()))?
            }
            #[cfg(feature = "wgpu")]
            Session::Wgpu(session) => Handle::Wgpu(session.buffer(bytes)?),
        };
        Ok(Self(Storage { handle, gpu: gpu.clone() }.into()))
    }

    /// Replaces the first words, after all work so far.
    pub fn write(&self, words: &[u32]) -> Result<()> {
        ensure_within("words", words.len() as u64, 1..=self.info().bytes / 4)?;
        match &self.0.gpu.0 {
            Session::Vulkan(session) => session.write(self.as_ref(), bytemuck::cast_slice(words)),
            #[cfg(feature = "wgpu")]
            Session::Wgpu(session) => session.write(self.as_ref(), bytemuck::cast_slice(words)),
        }
    }

    /// Waits for all work so far, and reads all words.
    pub fn read(&self) -> Result<Vec<u32>> {
        let bytes = match &self.0.gpu.0 {
            Session::Vulkan(session) => session.read(self.as_ref())?,
            #[cfg(feature = "wgpu")]
            Session::Wgpu(session) => session.read(self.as_ref())?,
        };
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}

impl HostBuffer for Buffer {
    fn info(&self) -> BufferInfo {
        match &self.0.handle {
            Handle::Vulkan(buffer, _) => buffer.info(),
            #[cfg(feature = "wgpu")]
            Handle::Wgpu(buffer) => buffer.info(),
        }
    }
}

impl AsRef<framelift_vulkan::Buffer> for Buffer {
    fn as_ref(&self) -> &framelift_vulkan::Buffer {
        match &self.0.handle {
            Handle::Vulkan(buffer, _) => buffer,
            #[cfg(feature = "wgpu")]
            Handle::Wgpu(_) => panic!("a buffer of wgpu was given to Vulkan"),
        }
    }
}

#[cfg(feature = "wgpu")]
impl AsRef<framelift_wgpu::Buffer> for Buffer {
    fn as_ref(&self) -> &framelift_wgpu::Buffer {
        match &self.0.handle {
            Handle::Wgpu(buffer) => buffer,
            Handle::Vulkan(..) => panic!("a buffer of Vulkan was given to wgpu"),
        }
    }
}
