//! The Vulkan back end's promises to a host that owns the device, the images and the command buffers.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

use framelift::upscale::{UpscaleFrame, UpscaleModel, UpscaleOptions, Upscaler};
use framelift::vulkan::ash::{self, vk};
use framelift::vulkan::objects::{Owned, OwnedBuffer, OwnedImage};
use framelift::vulkan::{
    Allocation, AllocationRequest, Allocator, Context, ContextOptions, Device, DeviceOptions, Image, ImageState, Place,
};
use framelift::{Error, Format, Rect, Timing};
use framelift_offline::vulkan::{Host, Queue};
use framelift_offline::{FeatureLevel, GpuOptions, Pixels};
use glam::Vec4;
use vk::{AccessFlags as Access, ImageLayout as Layout, ImageUsageFlags as Usage, PipelineStageFlags as Stage};

use crate::rig::{DISPLAY, RENDER, Shot, options};
use crate::world::crossing;

const COPIED_TO: ImageState =
    ImageState { layout: Layout::TRANSFER_DST_OPTIMAL, stage: Stage::TRANSFER, access: Access::TRANSFER_WRITE };
const COPIED_FROM: ImageState =
    ImageState { layout: Layout::TRANSFER_SRC_OPTIMAL, stage: Stage::TRANSFER, access: Access::TRANSFER_READ };

fn host() -> Host {
    Host::new(&GpuOptions { features: FeatureLevel::Baseline, validation: true, ..Default::default() }).unwrap()
}

/// An engine that copies each frame in and the result out, with no barrier of its own in between.
struct Engine {
    queue: Queue,
    inputs: [OwnedImage; 3],
    output: OwnedImage,
    readback: OwnedBuffer,
    staged: Vec<OwnedBuffer>,
    depth_format: Format,
    device: Device,
}

impl Engine {
    fn new(host: &Host, depth_format: Format) -> Self {
        // SAFETY: each test drops its host last, and has one engine at a time.
        let (device, mut queue) = unsafe {
            let device = host.wrap(DeviceOptions::default()).unwrap();
            (device.clone(), Queue::new(&device, host.queue_family).unwrap())
        };
        let input =
            |format| OwnedImage::new(&device, "input", format, RENDER, Usage::SAMPLED | Usage::TRANSFER_DST).unwrap();
        let inputs = [Format::Rgba16Float, depth_format, Format::Rg16Float].map(input);
        let output =
            OwnedImage::new(&device, "output", Format::Rgba16Float, DISPLAY, Usage::STORAGE | Usage::TRANSFER_SRC)
                .unwrap();
        let readback =
            OwnedBuffer::new(&device, "readback", 8 * DISPLAY.area(), vk::BufferUsageFlags::TRANSFER_DST, Place::Host)
                .unwrap();
        let barriers = inputs.each_ref().map(|input| input.image.barrier(ImageState::UNDEFINED, COPIED_TO));
        let (raw, flags) = (device.raw(), vk::DependencyFlags::empty());
        // SAFETY: the command buffer is recording.
        let submitted = queue.submit(|commands, _| unsafe {
            raw.cmd_pipeline_barrier(commands, Stage::ALL_COMMANDS, Stage::TRANSFER, flags, &[], &[], &barriers);
            Ok(())
        });
        submitted.unwrap();
        Self { queue, inputs, output, readback, staged: Vec::new(), depth_format, device }
    }

    fn frame(&self, index: u32) -> UpscaleFrame<Image> {
        let [color, depth, motion] = self.inputs.each_ref().map(|input| input.image.states(COPIED_TO, COPIED_TO));
        let output = self.output.image.states(ImageState { layout: Layout::UNDEFINED, ..COPIED_FROM }, COPIED_FROM);
        UpscaleFrame::new(color, depth, motion, framelift::upscale::jitter(index.into(), RENDER, DISPLAY), output)
    }

    fn submit(&mut self, context: &mut Context<Upscaler>, index: u32) {
        let (shot, frame, raw) = (Shot::new(crossing, index, RENDER, DISPLAY), self.frame(index), self.device.raw());
        let [color, _, motion] = shot.planes();
        let planes: [Pixels; 3] = [color, shot.plane(self.depth_format, |point| Vec4::splat(point.nearness)), motion];
        // SAFETY: the command buffer is recording, the buffers are new, and the images are in the states named.
        let submitted = self.queue.submit(|commands, _| unsafe {
            for (pixels, input) in planes.iter().zip(&self.inputs) {
                let usage = vk::BufferUsageFlags::TRANSFER_SRC;
                let mut staged =
                    OwnedBuffer::new(&self.device, "staged", pixels.bytes.len() as u64, usage, Place::Host)?;
                staged.contents().copy_from_slice(&pixels.bytes);
                let region = input.image.buffer_copy(Rect::new(0, 0, RENDER), 0);
                raw.cmd_copy_buffer_to_image(commands, *staged.buffer, input.image.image, COPIED_TO.layout, &[region]);
                self.staged.push(staged);
            }
            context.record(commands, index.into(), &frame)?;
            let region = self.output.image.buffer_copy(Rect::new(0, 0, DISPLAY), 0);
            raw.cmd_copy_image_to_buffer(
                commands,
                self.output.image.image,
                COPIED_FROM.layout,
                *self.readback.buffer,
                &[region],
            );
            let seen = vk::MemoryBarrier::default()
                .src_access_mask(Access::TRANSFER_WRITE)
                .dst_access_mask(Access::HOST_READ | Access::TRANSFER_WRITE);
            raw.cmd_pipeline_barrier(
                commands,
                Stage::TRANSFER,
                Stage::HOST | Stage::TRANSFER,
                vk::DependencyFlags::empty(),
                &[seen],
                &[],
                &[],
            );
            Ok(())
        });
        submitted.unwrap();
    }

    /// Runs `record` on a command buffer that is never submitted.
    fn discard<T>(&mut self, record: impl FnOnce(vk::CommandBuffer) -> T) -> T {
        let mut result = None;
        let refused = self.queue.submit(|commands, _| {
            result = Some(record(commands));
            Err::<(), _>(Error::DeviceLost)
        });
        assert!(refused.is_err());
        result.unwrap()
    }

    fn picture(&mut self) -> Vec<u8> {
        self.queue.finish().unwrap();
        // SAFETY: the queue is idle.
        unsafe { self.readback.contents().to_vec() }
    }

    fn play(
        &mut self,
        context: &mut Context<Upscaler>,
        frames: u32,
        mut between: impl FnMut(&mut Self, &mut Context<Upscaler>, u32),
    ) -> Vec<u8> {
        for index in 0..frames {
            between(self, context, index);
            self.submit(context, index);
        }
        self.picture()
    }

    fn context(&self) -> Context<Upscaler> {
        Context::new(&self.device, &UpscaleOptions::new(DISPLAY)).unwrap()
    }
}

#[test]
fn refused_and_abandoned_frames_leave_history_alone() {
    let host = host();
    let mut engine = Engine::new(&host, Format::R32Float);
    let undisturbed = engine.play(&mut engine.context(), 6, |_, _, _| ());
    assert!(undisturbed.iter().any(|&byte| byte != 0));
    let disturbed = engine.play(&mut engine.context(), 6, |engine, context, index| {
        let (frame, id) = (UpscaleFrame { reset: true, ..engine.frame(index + 7) }, u64::from(index));
        let lost = frame.color.states(ImageState::UNDEFINED, COPIED_TO);
        // SAFETY: the command buffer is recording, and is never submitted.
        engine.discard(|commands| unsafe {
            assert!(context.record(commands, id, &UpscaleFrame { pre_exposure: f32::NAN, ..frame.clone() }).is_err());
            let refusal = context.record(commands, id, &UpscaleFrame { color: lost, ..frame.clone() }).unwrap_err();
            assert!(refusal.to_string().starts_with("color is in layout UNDEFINED"));
            context.record(commands, id, &frame).unwrap();
            context.record(commands, id + 1, &frame).unwrap();
            assert!(context.record(commands, id, &frame).unwrap_err().to_string().starts_with("frame_id is"));
            context.abandon(id);
        });
    });
    assert!(disturbed == undisturbed);
}

#[test]
fn images_that_a_model_does_not_read_still_leave_as_asked() {
    let host = host();
    let mut engine = Engine::new(&host, Format::R32Float);
    let mut context = Context::<Upscaler>::new(&engine.device, &options(UpscaleModel::Spatial)).unwrap();
    let (frame, read) = (engine.frame(0), ImageState::any_use(Layout::SHADER_READ_ONLY_OPTIMAL));
    let depth = frame.depth.unwrap().states(COPIED_TO, read);
    // SAFETY: the command buffer is recording. The barrier is valid only if the context changed the layout.
    let submitted = engine.queue.submit(|commands, _| unsafe {
        context.record(commands, 0, &UpscaleFrame { depth: Some(depth), ..frame })?;
        let (all, barriers) = (Stage::ALL_COMMANDS, [depth.barrier(read, COPIED_TO)]);
        host.raw.cmd_pipeline_barrier(commands, all, all, vk::DependencyFlags::empty(), &[], &[], &barriers);
        Ok(())
    });
    submitted.and_then(|()| engine.queue.finish()).unwrap();
    assert_eq!(host.instance.take_messages(), [""; 0]);
}

#[test]
fn any_number_of_frames_may_be_in_flight() {
    let host = host();
    let mut engine = Engine::new(&host, Format::R32Float);
    let never_retired = engine.play(&mut engine.context(), 40, |_, _, _| ());
    let one_at_a_time = ContextOptions { in_flight: 1, timing: Timing::Passes };
    let mut context = Context::with_options(&engine.device, &UpscaleOptions::new(DISPLAY), one_at_a_time).unwrap();
    let memory = context.memory();
    let retired = engine.play(&mut context, 40, |engine, context, index| {
        engine.queue.finish().unwrap();
        // SAFETY: the queue is idle.
        unsafe { context.retire(index.into()) };
    });
    assert!(retired == never_retired);
    assert_eq!(context.memory(), memory);
    let timings = context.timings().unwrap();
    assert_eq!(Vec::from_iter(timings.passes.iter().map(|(name, _)| *name)), ["upscale/exposure", "upscale/temporal"]);
    assert!(timings.frame_id == 38 && timings.total_ms > 0.0);
}

#[test]
fn real_depth_formats_are_read() {
    let host = host();
    // SAFETY: the instance listed the device.
    let families = unsafe { host.instance.raw.get_physical_device_queue_family_properties(host.physical_device) };
    if !families[host.queue_family as usize].queue_flags.contains(vk::QueueFlags::GRAPHICS) {
        return println!("skipped: depth cannot be copied in on a compute-only queue");
    }
    let play = |format| {
        let mut engine = Engine::new(&host, format);
        let bytes = engine.play(&mut engine.context(), 6, |_, _, _| ());
        Vec::from_iter(
            Pixels { format: Format::Rgba16Float, size: DISPLAY, bytes }.to_rgba().into_iter().map(Vec4::from),
        )
    };
    let usual = play(Format::R32Float);
    for format in [Format::Depth16, Format::Depth24, Format::Depth24Stencil8, Format::Depth32, Format::Depth32Stencil8]
    {
        let vk_format = framelift::vulkan::to_vk_format(format);
        // SAFETY: as above.
        let found = unsafe { host.instance.raw.get_physical_device_format_properties(host.physical_device, vk_format) };
        if found.optimal_tiling_features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE) {
            assert!(crate::rig::likeness(&[play(format)], std::slice::from_ref(&usual)) > 55.0, "{format:?}");
        }
    }
}

#[test]
fn recording_allocates_nothing() {
    let host = host();
    let mut engine = Engine::new(&host, Format::R32Float);
    let (mut context, frame) = (engine.context(), engine.frame(0));
    // SAFETY: the command buffer is recording, and is never submitted.
    let mut record = |commands, id| unsafe { context.record(commands, id, &frame) }.unwrap();
    let counted = engine.discard(|commands| allocation_counter::measure(|| (0..8).for_each(|id| record(commands, id))));
    assert_eq!(counted.count_total, 0);
}

/// Gives each request a block of its own at an offset, counts, and fails on cue.
struct Ledger {
    device: ash::Device,
    bytes: AtomicU64,
    until_failure: AtomicI64,
}

impl Allocator for Ledger {
    fn allocate(&self, request: &AllocationRequest) -> Result<Allocation, vk::Result> {
        if self.until_failure.fetch_sub(1, Relaxed) == 0 {
            return Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
        }
        let vk::MemoryRequirements { size, alignment: offset, memory_type_bits } = request.requirements;
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(offset + size)
            .memory_type_index(memory_type_bits.trailing_zeros());
        self.bytes.fetch_add(size, Relaxed);
        // SAFETY: the type is among those offered, which are host-visible where a mapping is asked for.
        unsafe {
            let memory = self.device.allocate_memory(&info, None)?;
            let map = || self.device.map_memory(memory, offset, size, vk::MemoryMapFlags::empty()).unwrap().cast();
            Ok(Allocation {
                memory,
                offset,
                mapped: (request.place != Place::Device).then(map).and_then(std::ptr::NonNull::new),
                token: size,
            })
        }
    }

    fn free(&self, allocation: &Allocation) {
        self.bytes.fetch_sub(allocation.token, Relaxed);
        // SAFETY: it came from `allocate`.
        unsafe { self.device.free_memory(allocation.memory, None) }
    }
}

#[test]
fn memory_comes_from_the_host_is_reported_exactly_and_all_goes_back() {
    let host = host();
    let mut engine = Engine::new(&host, Format::R32Float);
    let ledger = Arc::new(Ledger { device: host.raw.clone(), bytes: 0.into(), until_failure: (-1).into() });
    // SAFETY: the cache and the host outlive the device.
    let (_cache, device) = unsafe {
        let cache = host.raw.create_pipeline_cache(&Default::default(), None);
        let cache = Owned::new(&engine.device, "creating a cache", cache).unwrap();
        let lent = DeviceOptions { allocator: Some(ledger.clone()), pipeline_cache: *cache, ..Default::default() };
        (cache, host.wrap(lent).unwrap())
    };
    let usual = engine.play(&mut engine.context(), 3, |_, _, _| ());
    assert!(engine.play(&mut Context::new(&device, &UpscaleOptions::new(DISPLAY)).unwrap(), 3, |_, _, _| ()) == usual);

    for round in 0..200 {
        let model = if round % 20 == 0 { UpscaleModel::Temporal } else { UpscaleModel::Spatial };
        let context =
            Context::<Upscaler>::new(&device, &UpscaleOptions { sharpening: round % 3 == 0, ..options(model) })
                .unwrap();
        let memory = context.memory();
        assert_eq!(memory.total_bytes, ledger.bytes.load(Relaxed));
        assert_eq!(memory.scratch_bytes < memory.total_bytes, model == UpscaleModel::Temporal);
        drop(context);
        assert_eq!(ledger.bytes.load(Relaxed), 0);
    }
    for failing in 0.. {
        ledger.until_failure.store(failing, Relaxed);
        let Err(error) = Context::<Upscaler>::new(&device, &UpscaleOptions::new(DISPLAY)) else {
            return assert!(failing > 8);
        };
        assert!(matches!(error, Error::OutOfMemory(_)) && ledger.bytes.load(Relaxed) == 0);
    }
}
