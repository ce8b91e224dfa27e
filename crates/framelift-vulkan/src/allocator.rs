use std::ptr::NonNull;

use ash::vk;

/// Who uses a piece of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The GPU alone.
    Device,
    /// The host writes a little, and shaders read it.
    Shared,
    /// The host reads or writes it, and copies move it.
    Host,
}

/// What one image or buffer needs.
#[derive(Clone, Copy, Debug)]
pub struct AllocationRequest {
    /// What it is for.
    pub name: &'static str,
    /// Its size and alignment. `memory_type_bits` holds only types that suit it and need no optional feature.
    pub requirements: vk::MemoryRequirements,
    /// Whether it is a buffer rather than an optimally tiled image, for `bufferImageGranularity`.
    pub linear: bool,
    /// Who uses it. For any place but the device, the allocation must come mapped.
    pub place: Place,
}

/// Memory for one image or buffer.
#[derive(Debug)]
pub struct Allocation {
    /// The block that it lies in.
    pub memory: vk::DeviceMemory,
    /// Where in the block.
    pub offset: u64,
    /// Its first byte, if it was asked for mapped.
    pub mapped: Option<NonNull<u8>>,
    /// For the allocator's own use.
    pub token: u64,
}

// SAFETY: the mapping is valid on any thread, and whoever dereferences it answers for races.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

/// The host's memory allocator. Without one, each image and buffer gets a `vkAllocateMemory` of its own.
pub trait Allocator: Send + Sync {
    /// Finds memory that meets `request`.
    fn allocate(&self, request: &AllocationRequest) -> Result<Allocation, vk::Result>;
    /// Takes back memory that nothing uses any more.
    fn free(&self, allocation: &Allocation);
}

/// The memory types among `allowed` that suit a resource, as bits.
pub(crate) fn suitable_types(properties: &vk::PhysicalDeviceMemoryProperties, allowed: u32, place: Place) -> u32 {
    use vk::MemoryPropertyFlags as Flags;
    // Any other flag needs a feature (AMD's coherent memory, protected memory) or a special kind of resource.
    let plain = Flags::DEVICE_LOCAL | Flags::HOST_VISIBLE | Flags::HOST_COHERENT | Flags::HOST_CACHED;
    let with = |wanted: Flags| {
        let types = properties.memory_types_as_slice().iter().map(|kind| kind.property_flags).enumerate();
        types
            .filter(|&(_, flags)| plain.contains(flags) && flags.contains(wanted))
            .fold(0, |bits, (i, _)| bits | 1 << i)
            & allowed
    };
    let coherent = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
    let choices = match place {
        Place::Device => [Flags::DEVICE_LOCAL, Flags::empty()],
        Place::Shared => [coherent | Flags::DEVICE_LOCAL, coherent],
        Place::Host => [coherent | Flags::HOST_CACHED, coherent],
    };
    choices.into_iter().map(with).find(|&bits| bits != 0).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use vk::MemoryPropertyFlags as Flags;

    use super::*;

    #[test]
    fn memory_types_that_need_a_feature_are_never_offered() {
        let host = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        let amd = Flags::DEVICE_COHERENT_AMD | Flags::DEVICE_UNCACHED_AMD;
        let flags =
            [Flags::DEVICE_LOCAL | amd, Flags::DEVICE_LOCAL | Flags::PROTECTED, Flags::DEVICE_LOCAL, host | amd, host];
        let types = flags.map(|property_flags| vk::MemoryType { property_flags, heap_index: 0 });
        let properties = vk::PhysicalDeviceMemoryProperties::default().memory_types(&types);
        assert_eq!(suitable_types(&properties, !0, Place::Device), 0b00100);
        assert_eq!(suitable_types(&properties, !0, Place::Host), 0b10000);
        assert_eq!(suitable_types(&properties, 0b01011, Place::Device), 0);
    }
}
