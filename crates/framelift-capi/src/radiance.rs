//! The radiance cache, and the host's buffers that it takes.

use ash::vk::{
    AccessFlags as VkAccessFlags, Buffer as VkBuffer, BufferUsageFlags as VkBufferUsageFlags,
    CommandBuffer as VkCommandBuffer, PipelineStageFlags as VkPipelineStageFlags,
};
use framelift::radiance::{RadianceBuffers, RadianceCache, RadianceFrame, RadianceOptions, RadianceTuning};
use framelift::vulkan::{Buffer, BufferState};

use crate::context::{self, CONTEXTS, fl_context, fl_context_options};
use crate::device::fl_device;
use crate::error::{fl_result, guard};
use crate::input::{given, read, truth};

/// The stages and accesses that use a buffer. All zeros stands for any use.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct fl_buffer_state {
    pub stage: VkPipelineStageFlags,
    pub access: VkAccessFlags,
}

/// Part of a buffer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct fl_buffer {
    pub buffer: VkBuffer,
    /// A multiple of 256.
    pub offset: u64,
    /// The length of the part; not VK_WHOLE_SIZE.
    pub bytes: u64,
    /// It needs STORAGE_BUFFER.
    pub usage: VkBufferUsageFlags,
    /// How the commands before framelift's used it, and how those after will.
    pub before: fl_buffer_state,
    pub after: fl_buffer_state,
}

impl fl_buffer {
    fn to_rust(self) -> Buffer {
        let state = |state| {
            given(state).map_or(BufferState::ANY, |fl_buffer_state { stage, access }| BufferState { stage, access })
        };
        let Self { buffer, offset, bytes, usage, before, after } = self;
        Buffer { buffer, offset, bytes, usage, before: state(before), after: state(after) }
    }
}

/// An element of `queries` and of `training_points`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fl_surface_point {
    /// In world space.
    pub position: [f32; 3],
    /// The geometric normal on the ray's side, times 127, as packSnorm4x8 packs it. The last byte is ignored.
    pub normal: [i8; 4],
}

/// What is fixed when a radiance cache is created.
#[repr(C)]
pub struct fl_radiance_desc {
    pub struct_size: u32,
    pub version: u32,
    /// The most queries and training samples in a frame. Both are required.
    pub max_queries: u32,
    pub max_training_samples: u32,
    /// How many patches of surface it can hold. The default is 262,144.
    pub cells: u32,
    pub context: fl_context_options,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_radiance_create(
    device: *mut fl_device,
    desc: *const fl_radiance_desc,
    context: *mut *mut fl_context,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        CONTEXTS.create(context, || {
            let desc = read("desc", desc)?;
            let mut options = RadianceOptions::new(desc.max_queries, desc.max_training_samples);
            options.cells = given(desc.cells).unwrap_or(options.cells);
            context::create::<RadianceCache>(device, &options, desc.context)
        })
    }
}

/// One frame's work for a radiance cache. Each of the first four buffers holds its capacity, at 16 bytes an element.
#[repr(C)]
pub struct fl_radiance_frame {
    pub struct_size: u32,
    pub version: u32,
    /// Read: an fl_surface_point for each query.
    pub queries: fl_buffer,
    /// Written: four floats for each query: RGB, and how many samples that rests on. All 0 where nothing is known.
    pub results: fl_buffer,
    /// Read: an fl_surface_point for each training sample.
    pub training_points: fl_buffer,
    /// Read: four floats for each training sample: RGB, and one that is ignored.
    pub training_targets: fl_buffer,
    /// Read and zeroed: two uint32_t, the numbers of queries and of training samples. Each is clamped to its capacity.
    pub counters: fl_buffer,
    pub camera_position: [f32; 3],
    /// A sample is wholly forgotten after this many frames, 2 to 4096. The default is 28.
    pub memory_frames: f32,
    /// The side of the smallest cell, in world units. The default, 0.125, suits metres.
    pub min_cell_size: f32,
    /// Farther out, a cell is up to this wide as seen from the camera. The default is 0.06.
    pub cell_angle_rad: f32,
    /// Brighter targets are cut down to this. The default, 1e12, cuts nothing.
    pub max_radiance: f32,
    /// Forget everything first.
    pub reset: u32,
    /// Leave the counters as they are.
    pub keep_counters: u32,
}

/// Learns from the training samples, and answers the queries. Records under the rules of fl_upscale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_cache_radiance(
    context: *mut fl_context,
    commands: VkCommandBuffer,
    frame_id: u64,
    frame: *const fl_radiance_frame,
) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (asked, defaults) = (read("frame", frame)?, RadianceTuning::default());
        let fl_radiance_frame { queries, results, training_points, training_targets, counters, .. } = *asked;
        let frame = RadianceFrame {
            buffers: RadianceBuffers { queries, results, training_points, training_targets, counters }
                .map(fl_buffer::to_rust),
            camera_position: asked.camera_position,
            tuning: RadianceTuning {
                memory_frames: given(asked.memory_frames).unwrap_or(defaults.memory_frames),
                min_cell_size: given(asked.min_cell_size).unwrap_or(defaults.min_cell_size),
                cell_angle_rad: given(asked.cell_angle_rad).unwrap_or(defaults.cell_angle_rad),
                max_radiance: given(asked.max_radiance).unwrap_or(defaults.max_radiance),
            },
            reset: truth("reset", asked.reset)?,
            keep_counters: truth("keep_counters", asked.keep_counters)?,
        };
        context::record::<RadianceCache>(context, commands, frame_id, &frame)
    })
}
