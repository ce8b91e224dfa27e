//! Descriptor sets that last from one recording to the next. Allocating and filling them is the dearest part of
//! recording, and most of a frame's bindings are those of the frame before.

use arrayvec::ArrayVec;
use ash::vk;
use framelift_core::{Argument, Buffer, Command, Image, Recording, Result};

use crate::objects::Owned;
use crate::pipelines::descriptor_type;
use crate::resources::Resources;
use crate::{Device, error};

const DOING: &str = "preparing descriptors";
const _: () = assert!(Recording::MAX_BINDINGS <= u64::BITS as usize && Recording::MAX_STEPS <= u128::BITS as usize);

/// A dispatch's set, with a bit for each of its arguments that has yet to be written there.
#[derive(Clone, Copy)]
pub struct Set {
    pub raw: vk::DescriptorSet,
    pub stale: u64,
}

pub type Sets = ArrayVec<Set, { Recording::MAX_STEPS }>;

struct Kept {
    raw: vk::DescriptorSet,
    pipeline: usize,
    /// What it holds; nothing while it is new.
    arguments: ArrayVec<Argument, { Recording::MAX_BINDINGS }>,
}

pub struct Descriptors {
    pool: Owned<vk::DescriptorPool>,
    /// Every set of the pool.
    kept: Vec<Kept>,
}

impl Descriptors {
    pub fn new(device: &Device, resources: &Resources) -> Result<Self> {
        use vk::DescriptorType as Type;
        let size = |ty| {
            let counts = resources.pipelines.iter().map(|pipeline| {
                pipeline.shader.bindings.iter().filter(|binding| descriptor_type(binding.kind) == ty).count()
            });
            vk::DescriptorPoolSize { ty, descriptor_count: (counts.fold(1, usize::max) * Recording::MAX_STEPS) as u32 }
        };
        let sizes =
            [Type::UNIFORM_BUFFER, Type::STORAGE_BUFFER, Type::SAMPLED_IMAGE, Type::STORAGE_IMAGE, Type::SAMPLER]
                .map(size);
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(Recording::MAX_STEPS as u32).pool_sizes(&sizes);
        // SAFETY: every count is above zero.
        let pool =
            Owned::new(device, DOING, unsafe { device.raw().create_descriptor_pool(&info, device.callbacks()) })?;
        Ok(Self { pool, kept: Vec::with_capacity(Recording::MAX_STEPS) })
    }

    /// A set for each dispatch of `recording`. The caller writes what is stale, or after an error drops `self`.
    ///
    /// # Safety
    /// The GPU is done with the sets of the last call.
    pub unsafe fn sets(&mut self, device: &Device, resources: &Resources, recording: &Recording) -> Result<Sets> {
        let (mut sets, mut taken) = (Sets::new(), 0_u128);
        for step in recording.steps() {
            let Command::Dispatch { pipeline, ref arguments, .. } = step.command else { continue };
            let is_free = |&index: &usize| taken >> index & 1 == 0 && self.kept[index].pipeline == pipeline;
            let index = (0..self.kept.len()).find(is_free).unwrap_or(self.kept.len());
            if index == Recording::MAX_STEPS {
                // Sets of other passes fill the pool. Once it is empty, any one recording fits.
                self.kept.clear();
                // SAFETY: the caller's promise.
                return unsafe {
                    device.raw().reset_descriptor_pool(*self.pool, Default::default()).map_err(error(DOING))?;
                    self.sets(device, resources, recording)
                };
            }
            if index == self.kept.len() {
                let raw = self.allocate(device, *resources.pipelines[pipeline].set_layout)?;
                self.kept.push(Kept { raw, pipeline, arguments: ArrayVec::new() });
            }
            taken |= 1 << index;
            sets.push(self.kept[index].take_on(&recording.arguments()[arguments.clone()]));
        }
        Ok(sets)
    }

    fn allocate(&mut self, device: &Device, layout: vk::DescriptorSetLayout) -> Result<vk::DescriptorSet> {
        let (raw, layouts, mut set) = (device.raw(), [layout], vk::DescriptorSet::null());
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*self.pool).set_layouts(&layouts);
        // SAFETY: `&mut self` keeps the pool to this thread. The raw call spares a `Vec`.
        unsafe { (raw.fp_v1_0().allocate_descriptor_sets)(raw.handle(), &info, &mut set) }
            .result_with_success(set)
            .map_err(error(DOING))
    }
}

impl Kept {
    fn take_on(&mut self, arguments: &[Argument]) -> Set {
        let mut stale = 0;
        for (index, argument) in arguments.iter().enumerate() {
            // The host may have made a new view under an old one's handle, so its own are always written.
            let is_hosts = matches!(argument, Argument::Image(Image::Host(_)) | Argument::Buffer(Buffer::Host(_)));
            stale |= u64::from(is_hosts || self.arguments.get(index) != Some(argument)) << index;
        }
        if stale != 0 {
            self.arguments.clear();
            self.arguments.extend(arguments.iter().cloned());
        }
        Set { raw: self.raw, stale }
    }
}
