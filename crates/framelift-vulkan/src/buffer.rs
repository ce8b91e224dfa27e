use ash::vk::{self, AccessFlags as Access, Handle, PipelineStageFlags as Stage};
use framelift_core::{BufferImport, BufferInfo, Error, HostBuffer, Result, Usage};

/// The stages and accesses that use a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "as in a Vulkan barrier")]
pub struct BufferState {
    pub stage: Stage,
    pub access: Access,
}

impl BufferState {
    /// Used by any stage in any way: always right, at the price of a full barrier.
    pub const ANY: Self = Self {
        stage: Stage::ALL_COMMANDS,
        access: Access::from_raw(Access::MEMORY_READ.as_raw() | Access::MEMORY_WRITE.as_raw()),
    };
    /// Read and written by compute shaders.
    pub const COMPUTE: Self = Self {
        stage: Stage::COMPUTE_SHADER,
        access: Access::from_raw(Access::SHADER_READ.as_raw() | Access::SHADER_WRITE.as_raw()),
    };

    /// Whether a barrier with it can order anything.
    fn is_usable(self) -> bool {
        let touches_memory = !(Stage::TOP_OF_PIPE | Stage::BOTTOM_OF_PIPE).contains(self.stage);
        !self.stage.is_empty() && (touches_memory || self.access.is_empty())
    }
}

/// Part of a host's buffer. Its queue family does not change.
///
/// ```
/// use framelift_vulkan::{Buffer, BufferState, ash::vk};
///
/// # let raw = vk::Buffer::null();
/// let whole = Buffer::new(raw, 4096, vk::BufferUsageFlags::STORAGE_BUFFER);
/// let part = Buffer { offset: 256, bytes: 1024, before: BufferState::COMPUTE, after: BufferState::COMPUTE, ..whole };
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// Where the part starts: a multiple of [`BUFFER_ALIGNMENT`](framelift_core::BUFFER_ALIGNMENT).
    pub offset: u64,
    /// The length of the part in bytes; not `VK_WHOLE_SIZE`.
    pub bytes: u64,
    /// What the buffer was created for.
    pub usage: vk::BufferUsageFlags,
    /// How the commands before framelift's used it.
    pub before: BufferState,
    /// How the commands after framelift's use it.
    pub after: BufferState,
}

impl Buffer {
    /// The first `bytes` of a buffer, used in any way before and after.
    pub fn new(buffer: vk::Buffer, bytes: u64, usage: vk::BufferUsageFlags) -> Self {
        Self { buffer, offset: 0, bytes, usage, before: BufferState::ANY, after: BufferState::ANY }
    }

    /// The same buffer, coming in state `before` and leaving in state `after`.
    pub fn states(self, before: BufferState, after: BufferState) -> Self {
        Self { before, after, ..self }
    }

    /// The part that shaders see. Refuses what only this back end can.
    pub(crate) fn borrow<B: AsRef<Self>>(import: &BufferImport<B>) -> Result<Self> {
        let (buffer, field) = (*import.buffer.as_ref(), import.field);
        if buffer.buffer == vk::Buffer::null() {
            return Err(Error::invalid(field, "a null handle", "give a buffer"));
        }
        if buffer.bytes == vk::WHOLE_SIZE {
            return Err(Error::invalid(field, "VK_WHOLE_SIZE long", "give its length, so that it can be checked"));
        }
        if let Some(state) = [buffer.before, buffer.after].into_iter().find(|state| !state.is_usable()) {
            let fix = "give the stages in which its accesses happen";
            return Err(Error::invalid(field, format_args!("in state {state:?}"), fix));
        }
        Ok(Self { bytes: import.bytes, ..buffer })
    }

    /// A barrier that takes it from one state to another; the stages go to `vkCmdPipelineBarrier` itself.
    pub(crate) fn barrier(&self, from: BufferState, to: BufferState) -> vk::BufferMemoryBarrier<'static> {
        vk::BufferMemoryBarrier::default()
            .buffer(self.buffer)
            .offset(self.offset)
            .size(self.bytes)
            .src_access_mask(from.access)
            .dst_access_mask(to.access)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
    }
}

impl AsRef<Buffer> for Buffer {
    fn as_ref(&self) -> &Buffer {
        self
    }
}

impl HostBuffer for Buffer {
    fn info(&self) -> BufferInfo {
        let mut usage = Usage::empty();
        usage.set(Usage::STORAGE, self.usage.contains(vk::BufferUsageFlags::STORAGE_BUFFER));
        BufferInfo { offset: self.offset, bytes: self.bytes, usage, identity: self.buffer.as_raw() }
    }
}
