//! The Metal that a game has already: a queue, a renderer, and a copy to the drawable.

use std::ptr::NonNull;

use block2::RcBlock;
use framelift_core::stream::{Session, Wants};
use framelift_core::{Format, Size, Transfer};
use framelift_pacing::link::nanoseconds;
use framelift_wgpu::metal::{Alpha, EventPoint, Queue, SharedEvent, Texture};
use objc2::rc::Retained;
use objc2::runtime::ProtocolObject;
use objc2_foundation::ns_string;
use objc2_metal::{
    MTLBlitCommandEncoder, MTLCommandBuffer, MTLCommandEncoder, MTLCommandQueue, MTLComputeCommandEncoder,
    MTLComputePipelineState, MTLDevice, MTLDrawable, MTLLibrary, MTLPixelFormat, MTLSize, MTLStorageMode,
    MTLTextureDescriptor, MTLTextureUsage,
};
use objc2_quartz_core::{CACurrentMediaTime, CAMetalDisplayLinkUpdate, CAMetalDrawable};

use crate::frames::{Frames, Result};

pub const SIZE: Size = Size::new(1280, 720);
pub const PIXEL_FORMAT: MTLPixelFormat = MTLPixelFormat::BGRA8Unorm;
const REFRESHES_PER_FRAME: u64 = 3;

const SCENE: &str = "
    #include <metal_stdlib>
    using namespace metal;
    kernel void scene(texture2d<float, access::write> color, constant float &disc_x, uint2 at [[thread_position_in_grid]]) {
        float2 from_disc = float2(at) - float2(disc_x, 360.0);
        float3 disc = float3(0.9, 0.4 + 0.3 * sin(0.2 * from_disc.x) * sin(0.2 * from_disc.y), 0.1);
        float3 wall = float3(0.3 + 0.1 * float((at.x / 40 + at.y / 40) % 2));
        color.write(float4(mix(disc, wall, saturate(length(from_disc) - 100.0)), 1.0), at);
    }";

pub struct Host {
    queue: Retained<ProtocolObject<dyn MTLCommandQueue>>,
    scene: Retained<ProtocolObject<dyn MTLComputePipelineState>>,
    rendered: EventPoint<SharedEvent>,
    copied: EventPoint<SharedEvent>,
    updates: u64,
    frames: Frames<SharedEvent>,
    spare: Vec<Texture>,
    session: Session<Queue>,
}

impl Host {
    pub fn new(device: &ProtocolObject<dyn MTLDevice>) -> Result<Self> {
        let queue = device.newCommandQueueWithMaxCommandBufferCount(Queue::COMMAND_BUFFERS).ok_or("no queue")?;
        let library = device.newLibraryWithSource_options_error(ns_string!(SCENE), None)?;
        let kernel = library.newFunctionWithName(ns_string!("scene")).ok_or("no kernel")?;
        let event = || device.newSharedEvent().map(|event| EventPoint { event, value: 0 }).ok_or("no event");
        let session = Session::new(Queue::from_metal(&queue)?);
        Ok(Self {
            scene: device.newComputePipelineStateWithFunction_error(&kernel)?,
            rendered: event()?,
            copied: event()?,
            updates: 0,
            frames: Frames::new(&session, &Wants::new(SIZE, Format::Bgra8Unorm))?,
            spare: Vec::new(),
            session,
            queue,
        })
    }

    pub fn update(&mut self, update: &CAMetalDisplayLinkUpdate) -> Result<()> {
        // The drawable has the deadline, so it goes first.
        self.present(update)?;
        while let Some(texture) = self.frames.reclaim()? {
            self.spare.push(texture);
        }
        self.updates += 1;
        if self.updates.is_multiple_of(REFRESHES_PER_FRAME) { self.render(CACurrentMediaTime()) } else { Ok(()) }
    }

    fn present(&mut self, update: &CAMetalDisplayLinkUpdate) -> Result<()> {
        let read = EventPoint { value: self.copied.value + 1, ..self.copied.clone() };
        let (target_s, presentation_s) = (update.targetTimestamp(), update.targetPresentationTimestamp());
        let Some(showing) = self.frames.update(CACurrentMediaTime(), target_s, presentation_s, read.clone()) else {
            return Ok(());
        };
        let (drawable, commands) = (update.drawable(), self.queue.commandBuffer().ok_or("no command buffer")?);
        showing.written.point().inspect(|point| commands.encodeWaitForEvent_value(point.event.as_ref(), point.value));
        let blit = commands.blitCommandEncoder().ok_or("no encoder")?;
        // SAFETY: both textures have one size and format, and the command buffer retains them.
        unsafe { blit.copyFromTexture_toTexture(&showing.texture.to_metal(), &drawable.texture()) };
        blit.endEncoding();
        commands.encodeSignalEvent_value(read.event.as_ref(), read.value);
        self.copied = read;

        let (scheduler, present_id) = (self.frames.scheduler.clone(), showing.present_id);
        let presented = RcBlock::new(move |drawable: NonNull<ProtocolObject<dyn MTLDrawable>>| {
            // SAFETY: Metal keeps the drawable alive during its handler.
            scheduler.shown(present_id, nanoseconds(unsafe { drawable.as_ref() }.presentedTime()));
        });
        // SAFETY: Metal copies the block, and any thread may call the scheduler.
        unsafe { drawable.addPresentedHandler(RcBlock::as_ptr(&presented)) };
        // A link's drawable is presented plainly, after the commit: the link has chosen its time.
        commands.commit();
        drawable.present();
        Ok(())
    }

    fn new_texture(&self) -> Result<Texture> {
        let (width, height) = (SIZE.width as usize, SIZE.height as usize);
        // SAFETY: every device takes this size.
        let wanted = unsafe {
            MTLTextureDescriptor::texture2DDescriptorWithPixelFormat_width_height_mipmapped(
                PIXEL_FORMAT,
                width,
                height,
                false,
            )
        };
        wanted.setUsage(MTLTextureUsage::ShaderRead | MTLTextureUsage::ShaderWrite);
        wanted.setStorageMode(MTLStorageMode::Private);
        let texture = self.queue.device().newTextureWithDescriptor(&wanted).ok_or("no texture")?;
        Ok(self.session.queue().wrap(&texture, Transfer::Srgb, Alpha::Opaque)?)
    }

    fn render(&mut self, time_s: f64) -> Result<()> {
        let color = self.spare.pop().map_or_else(|| self.new_texture(), Ok)?;
        let commands = self.queue.commandBuffer().ok_or("no command buffer")?;
        let (compute, disc_x) =
            (commands.computeCommandEncoder().ok_or("no encoder")?, 640.0 + 480.0 * time_s.sin() as f32);
        compute.setComputePipelineState(&self.scene);
        // SAFETY: these are the kernel's arguments, and Metal copies the bytes.
        unsafe {
            compute.setTexture_atIndex(Some(&color.to_metal()), 0);
            compute.setBytes_length_atIndex(NonNull::from(&disc_x).cast(), size_of_val(&disc_x), 0);
        }
        let grid = |size: Size| MTLSize { width: size.width as usize, height: size.height as usize, depth: 1 };
        compute.dispatchThreads_threadsPerThreadgroup(grid(SIZE), grid(Size::new(16, 16)));
        compute.endEncoding();
        self.rendered.value += 1;
        commands.encodeSignalEvent_value(self.rendered.event.as_ref(), self.rendered.value);
        commands.commit();
        self.frames.push(color, self.rendered.clone(), time_s)
    }
}
