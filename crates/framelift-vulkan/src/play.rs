//! Writes a recording into a command buffer.

use std::sync::atomic::Ordering;

use arrayvec::ArrayVec;
use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
use framelift_core::shader::Binding;
use framelift_core::{Argument, Command, Groups, HostImage, Import, MAX_IMPORTS, Recording, Result, Role, Timing};

use crate::descriptors::{Set, Sets};
use crate::in_flight::{MAX_TIMESTAMPS, Slot};
use crate::pipelines::descriptor_type;
use crate::resources::Resources;
use crate::{Buffer, BufferState, Device, Image, ImageState};

/// The most that one `vkCmdUpdateBuffer` takes.
const MAX_UPDATE_BYTES: usize = 65536;

/// The stages that steps run in. A compute-only queue has all three.
const OWN_STAGES: Stage =
    Stage::from_raw(Stage::COMPUTE_SHADER.as_raw() | Stage::TRANSFER.as_raw() | Stage::DRAW_INDIRECT.as_raw());

/// A host's image, and the state that it has while the steps run.
pub struct Borrowed {
    image: Image,
    during: ImageState,
    repeated: bool,
}

impl Borrowed {
    /// Refuses what only this back end can see.
    pub fn all<I: AsRef<Image>>(imports: &[Import<I>]) -> Result<ArrayVec<Self, MAX_IMPORTS>> {
        let mut all = ArrayVec::<Self, MAX_IMPORTS>::new();
        for &Import { ref image, role, in_place, repeated, field, .. } in imports {
            let image = *image.as_ref();
            image.check_state(field, if in_place { Role::Input } else { role })?;
            if repeated {
                let mut twins = all.iter().filter(|other| other.image.info().identity == image.info().identity);
                twins.try_for_each(|twin| image.check_twin(field, &twin.image))?;
            }
            let before = image.before.layout;
            let (layout, stage, access) = match role {
                _ if in_place => {
                    let access = Access::SHADER_READ | Access::SHADER_WRITE | Access::TRANSFER_WRITE;
                    (Layout::GENERAL, Stage::COMPUTE_SHADER | Stage::TRANSFER, access)
                }
                Role::Input if matches!(before, Layout::GENERAL | Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL) => {
                    (before, Stage::COMPUTE_SHADER, Access::SHADER_READ)
                }
                Role::Input => (Layout::SHADER_READ_ONLY_OPTIMAL, Stage::COMPUTE_SHADER, Access::SHADER_READ),
                Role::StorageOutput => (Layout::GENERAL, Stage::COMPUTE_SHADER, Access::SHADER_WRITE),
                Role::CopyOutput => (Layout::TRANSFER_DST_OPTIMAL, Stage::TRANSFER, Access::TRANSFER_WRITE),
            };
            all.push(Self { image, during: ImageState { layout, stage, access }, repeated });
        }
        Ok(all)
    }
}

pub struct Player<'a> {
    pub device: &'a Device,
    pub commands: vk::CommandBuffer,
    pub resources: &'a Resources,
    pub slot: &'a Slot,
    pub recording: &'a Recording,
    pub borrowed: &'a [Borrowed],
    pub buffers: &'a [Buffer],
    pub timing: Timing,
}

// Every `unsafe fn` here asks what `Context::record` asks: `commands` is recording, outside a render pass, and the
// host's images are as it describes them.
impl Player<'_> {
    pub unsafe fn play(&self, sets: Sets, first_frame: bool) {
        let (raw, commands) = (self.device.raw(), self.commands);
        let borrowed = || self.borrowed.iter().filter(|borrowed| !borrowed.repeated);
        let (mut sets, mut timestamps) = (sets.into_iter(), 0..);
        // SAFETY: the caller's promise; the effect has validated everything that the recording names.
        unsafe {
            if let Some(pool) = &self.slot.timestamps {
                raw.cmd_reset_query_pool(commands, **pool, 0, MAX_TIMESTAMPS as u32);
            }
            self.timestamp(timestamps.next());
            if first_frame {
                self.initialize();
            }
            // Orders this frame after the context's earlier ones, and after the host's work on its images.
            let arriving: ArrayVec<_, MAX_IMPORTS> =
                borrowed().map(|b| b.image.barrier(b.image.before, b.during)).collect();
            self.barrier(borrowed().fold(OWN_STAGES, |stages, b| stages | b.image.before.stage), OWN_STAGES, &arriving);
            self.hand_over_buffers(|buffer| (buffer.before, BufferState::COMPUTE));
            self.timestamp(timestamps.next());
            for step in self.recording.steps() {
                if step.barrier {
                    self.barrier(OWN_STAGES, OWN_STAGES, &[]);
                }
                self.run(&step.command, &mut sets);
                if self.timing == Timing::Passes {
                    self.timestamp(timestamps.next());
                }
            }
            let leaving: ArrayVec<_, MAX_IMPORTS> =
                borrowed().map(|b| b.image.barrier(b.during, b.image.after)).collect();
            let to = borrowed().fold(Stage::BOTTOM_OF_PIPE, |stages, b| stages | b.image.after.stage);
            raw.cmd_pipeline_barrier(commands, OWN_STAGES, to, vk::DependencyFlags::empty(), &[], &[], &leaving);
            self.hand_over_buffers(|buffer| (BufferState::COMPUTE, buffer.after));
            self.timestamp(timestamps.next());
        }
    }

    /// Takes each of the host's buffers from the first of its `states` to the second.
    unsafe fn hand_over_buffers(&self, states: impl Fn(&Buffer) -> (BufferState, BufferState)) {
        let (raw, flags) = (self.device.raw(), vk::DependencyFlags::empty());
        for buffer in self.buffers {
            let (from, to) = states(buffer);
            let barriers = [buffer.barrier(from, to)];
            // SAFETY: the caller's promise.
            unsafe { raw.cmd_pipeline_barrier(self.commands, from.stage, to.stage, flags, &[], &barriers, &[]) }
        }
    }

    unsafe fn timestamp(&self, index: Option<u32>) {
        if let (Some(pool), Some(index)) = (&self.slot.timestamps, index) {
            // SAFETY: the caller's promise; the pool has room for every step.
            unsafe { self.device.raw().cmd_write_timestamp(self.commands, Stage::BOTTOM_OF_PIPE, **pool, index) }
        }
    }

    /// Makes whatever steps wrote visible to whatever steps do next.
    unsafe fn barrier(&self, from: Stage, to: Stage, images: &[vk::ImageMemoryBarrier<'_>]) {
        let writes = Access::SHADER_WRITE | Access::TRANSFER_WRITE;
        let reads = Access::SHADER_READ | Access::TRANSFER_READ | Access::INDIRECT_COMMAND_READ;
        let memory = [vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(writes | reads)];
        let flags = vk::DependencyFlags::empty();
        // SAFETY: the caller's promise.
        unsafe { self.device.raw().cmd_pipeline_barrier(self.commands, from, to, flags, &memory, &[], images) }
    }

    /// Gives the context's own resources their layout and their first contents.
    unsafe fn initialize(&self) {
        let (raw, commands, Resources { images, buffers, plan, .. }) =
            (self.device.raw(), self.commands, self.resources);
        // SAFETY: the caller's promise; all of these were created to be written by transfers.
        unsafe {
            for image in images.iter().map(|owned| &owned.image) {
                self.barrier(OWN_STAGES, OWN_STAGES, &[image.barrier(ImageState::UNDEFINED, ImageState::GENERAL)]);
                let zero = vk::ClearColorValue::default();
                raw.cmd_clear_color_image(commands, image.image, Layout::GENERAL, &zero, &[image.subresource_range()]);
            }
            for (owned, plan) in buffers.iter().zip(&plan.buffers) {
                match &plan.contents {
                    None => raw.cmd_fill_buffer(commands, *owned.buffer, 0, vk::WHOLE_SIZE, 0),
                    Some(contents) => contents.chunks(MAX_UPDATE_BYTES).enumerate().for_each(|(index, chunk)| {
                        raw.cmd_update_buffer(commands, *owned.buffer, (index * MAX_UPDATE_BYTES) as u64, chunk);
                    }),
                }
            }
        }
    }

    unsafe fn run(&self, command: &Command, sets: &mut impl Iterator<Item = Set>) {
        let (raw, commands) = (self.device.raw(), self.commands);
        // SAFETY: the caller's promise.
        unsafe {
            match *command {
                Command::Dispatch { pipeline, ref arguments, groups } => {
                    let set = sets.next().expect("the slot made a set for each dispatch");
                    self.dispatch(pipeline, &self.recording.arguments()[arguments.clone()], groups, set);
                }
                Command::Clear(buffer) => raw.cmd_fill_buffer(commands, self.buffer(buffer), 0, vk::WHOLE_SIZE, 0),
                Command::CopyToImage { buffer, row_pixels, image, rect } => {
                    let (image, layout) = self.image(image);
                    let region = image.buffer_copy(rect, row_pixels);
                    raw.cmd_copy_buffer_to_image(commands, self.buffer(buffer), image.image, layout, &[region]);
                }
                Command::Report(buffer) => {
                    let report = self.slot.report.as_ref().expect("the plan has a report buffer");
                    let region = vk::BufferCopy::default().size(self.resources.plan.report_bytes);
                    raw.cmd_copy_buffer(commands, self.buffer(buffer), *report.buffer, &[region]);
                    let memory = vk::MemoryBarrier::default().src_access_mask(Access::TRANSFER_WRITE);
                    let (memory, flags) = ([memory.dst_access_mask(Access::HOST_READ)], vk::DependencyFlags::empty());
                    raw.cmd_pipeline_barrier(commands, Stage::TRANSFER, Stage::HOST, flags, &memory, &[], &[]);
                }
            }
        }
    }

    unsafe fn dispatch(&self, pipeline: usize, arguments: &[Argument], groups: Groups, set: Set) {
        let (raw, commands, compute) = (self.device.raw(), self.commands, vk::PipelineBindPoint::COMPUTE);
        let (pipeline, labels) = (&self.resources.pipelines[pipeline], &self.device.0.debug_utils);
        // SAFETY: the caller's promise; the set is idle, and has this pipeline's layout.
        unsafe {
            if set.stale != 0 {
                self.fill_set(set, pipeline.shader.bindings, arguments);
            }
            if let Some(labels) = labels {
                labels.cmd_begin_debug_utils_label(
                    commands,
                    &vk::DebugUtilsLabelEXT::default().label_name(&pipeline.label),
                );
            }
            raw.cmd_bind_pipeline(commands, compute, *pipeline.pipeline);
            raw.cmd_bind_descriptor_sets(commands, compute, *pipeline.layout, 0, &[set.raw], &[]);
            if !pipeline.has_run.swap(true, Ordering::Relaxed) {
                self.settle(*pipeline.pipeline);
            }
            match groups {
                Groups::Direct([x, y, z]) => raw.cmd_dispatch(commands, x, y, z),
                Groups::Indirect(buffer, offset) => raw.cmd_dispatch_indirect(commands, self.buffer(buffer), offset),
            }
            if let Some(labels) = labels {
                labels.cmd_end_debug_utils_label(commands);
            }
        }
    }

    /// Mesa 22's lavapipe compiles some shaders again for the constants of each dispatch, and never frees them: a MiB
    /// a frame. It stops for good once a pipeline runs with no new constants bound, which this does, at no other cost.
    unsafe fn settle(&self, pipeline: vk::Pipeline) {
        let (raw, commands, stage) = (self.device.raw(), self.commands, Stage::COMPUTE_SHADER);
        let access = vk::AccessFlags::SHADER_READ | vk::AccessFlags::SHADER_WRITE;
        let memory = [vk::MemoryBarrier::default().src_access_mask(access).dst_access_mask(access)];
        // SAFETY: the caller has bound the pipeline and its set.
        unsafe {
            raw.cmd_dispatch(commands, 0, 0, 0);
            raw.cmd_pipeline_barrier(commands, stage, stage, Default::default(), &memory, &[], &[]);
            raw.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
        }
    }

    unsafe fn fill_set(&self, set: Set, bindings: &[Binding], arguments: &[Argument]) {
        enum Info {
            Buffer([vk::DescriptorBufferInfo; 1]),
            Image([vk::DescriptorImageInfo; 1]),
        }
        let range = |buffer, offset, range| Info::Buffer([vk::DescriptorBufferInfo { buffer, offset, range }]);
        let stale = bindings.iter().zip(arguments).enumerate().filter(|(index, _)| set.stale >> index & 1 != 0);
        let infos = stale.filter_map(|(_, (binding, argument))| {
            let info = match *argument {
                Argument::Constants(ref at) => range(*self.slot.constants.buffer, at.start as u64, at.len() as u64),
                Argument::Buffer(framelift_core::Buffer::Host(index)) => {
                    let Buffer { buffer, offset, bytes, .. } = self.buffers[index];
                    range(buffer, offset, bytes)
                }
                Argument::Buffer(buffer) => range(self.buffer(buffer), 0, vk::WHOLE_SIZE),
                Argument::Image(image) => {
                    let (image, layout) = self.image(image);
                    Info::Image([vk::DescriptorImageInfo::default().image_view(image.view).image_layout(layout)])
                }
                Argument::Sampler => return None,
            };
            Some((binding, info))
        });
        let infos: ArrayVec<_, { Recording::MAX_BINDINGS }> = infos.collect();
        let writes = infos.iter().map(|(binding, info)| {
            let write = vk::WriteDescriptorSet::default().dst_set(set.raw).dst_binding(binding.number);
            let write = write.descriptor_type(descriptor_type(binding.kind));
            match info {
                Info::Buffer(info) => write.buffer_info(info),
                Info::Image(info) => write.image_info(info),
            }
        });
        // SAFETY: the caller's promise; no command uses the set yet.
        unsafe {
            self.device.raw().update_descriptor_sets(&writes.collect::<ArrayVec<_, { Recording::MAX_BINDINGS }>>(), &[])
        }
    }

    fn buffer(&self, buffer: framelift_core::Buffer) -> vk::Buffer {
        match buffer {
            framelift_core::Buffer::Own(index) => *self.resources.buffers[index].buffer,
            framelift_core::Buffer::Host(_) => unreachable!("only shaders use the host's buffers"),
        }
    }

    fn image(&self, image: framelift_core::Image) -> (&Image, Layout) {
        match image {
            framelift_core::Image::Own(index) => (&self.resources.images[index].image, Layout::GENERAL),
            framelift_core::Image::Host(index) => (&self.borrowed[index].image, self.borrowed[index].during.layout),
        }
    }
}
