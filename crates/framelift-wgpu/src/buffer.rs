use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use framelift_core::{BufferInfo, HostBuffer, Usage};

/// A whole buffer of the host. wgpu tracks its state, and cannot read one part while another is written.
#[derive(Clone, Debug)]
pub struct Buffer(pub wgpu::Buffer);

impl AsRef<Buffer> for Buffer {
    fn as_ref(&self) -> &Buffer {
        self
    }
}

impl HostBuffer for Buffer {
    fn info(&self) -> BufferInfo {
        let mut usage = Usage::empty();
        usage.set(Usage::STORAGE, self.0.usage().contains(wgpu::BufferUsages::STORAGE));
        let identity = BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.0);
        BufferInfo { offset: 0, bytes: self.0.size(), usage, identity }
    }
}
