//! What all effects share.

use std::any::Any;
use std::ffi::c_char;
use std::sync::Mutex;

use ash::vk::CommandBuffer as VkCommandBuffer;
use framelift::vulkan::{Context, ContextOptions, Image};
use framelift::{Effect, Error, Memory, Recording, Result, Timing, Timings};

use crate::device::{DEVICES, fl_device};
use crate::error::{fl_result, guard};
use crate::handles::{Handles, lock};
use crate::input::{choice, fill, given, text};

/// One effect with its history and GPU resources. It records into the host's command buffers, and never submits or waits.
pub struct fl_context;

/// A context, whatever its effect.
pub(crate) trait AnyContext: Any + Send {
    unsafe fn retire(&mut self, frame_id: u64);
    unsafe fn abandon(&mut self, frame_id: u64);
    fn status(&self) -> (Memory, Option<&Timings>);
}

impl<E: Effect<State: Send> + Send + 'static> AnyContext for Context<E> {
    unsafe fn retire(&mut self, frame_id: u64) {
        // SAFETY: the caller's promise.
        unsafe { self.retire(frame_id) }
    }

    unsafe fn abandon(&mut self, frame_id: u64) {
        // SAFETY: the caller's promise.
        unsafe { self.abandon(frame_id) }
    }

    fn status(&self) -> (Memory, Option<&Timings>) {
        (self.memory(), self.timings())
    }
}

pub(crate) type Locked = Mutex<Box<dyn AnyContext>>;
pub(crate) static CONTEXTS: Handles<fl_context, Locked> = Handles::new("context");

/// What a context measures with GPU timestamps.
pub type fl_timing = u32;
pub const FL_TIMING_OFF: fl_timing = 0;
pub const FL_TIMING_TOTAL: fl_timing = 1;
/// Each pass too, which adds a little to the total.
pub const FL_TIMING_PASSES: fl_timing = 2;

/// How a context is run, whatever its effect.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct fl_context_options {
    /// How many recordings may be in flight before recording has to allocate for more. The default is 8.
    pub in_flight: u32,
    pub timing: fl_timing,
}

pub(crate) fn create<E: Effect>(device: *mut fl_device, options: &E::Options, run: fl_context_options) -> Result<Locked>
where
    Context<E>: AnyContext,
{
    let timing = choice("timing", run.timing, &[Timing::Off, Timing::Total, Timing::Passes])?;
    let in_flight = given(run.in_flight as usize).unwrap_or(ContextOptions::default().in_flight);
    let context =
        Context::<E>::with_options(&DEVICES.get(device)?.device, options, ContextOptions { in_flight, timing })?;
    Ok(Mutex::new(Box::new(context)))
}

/// # Safety
/// As for [`Context::record`].
pub(crate) unsafe fn record<E: Effect + 'static>(
    context: *mut fl_context,
    commands: VkCommandBuffer,
    frame_id: u64,
    frame: &E::Frame<Image>,
) -> Result<E::Outcome> {
    given(commands).ok_or_else(|| Error::invalid("commands", "null", "give a command buffer that is recording"))?;
    // SAFETY: the caller's promise.
    inspect::<E, _>(context, |context| unsafe { context.record::<Image>(commands, frame_id, frame) })
}

/// Runs `work` on a context, which must be of effect `E`.
pub(crate) fn inspect<E: Effect + 'static, T>(
    context: *mut fl_context,
    work: impl FnOnce(&mut Context<E>) -> Result<T>,
) -> Result<T> {
    let context = CONTEXTS.get(context)?;
    let mut locked = lock(&context)?;
    let typed = (&mut **locked as &mut dyn Any).downcast_mut();
    work(typed.ok_or_else(|| Error::invalid("context", "of another effect", "give one created for this call"))?)
}

fn with_context(context: *mut fl_context, work: impl FnOnce(&mut dyn AnyContext) -> Result<()>) -> fl_result {
    guard(|| work(&mut **lock(&*CONTEXTS.get(context)?)?))
}

/// Says that the GPU has finished the frames up to and including `frame_id`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_context_retire(context: *mut fl_context, frame_id: u64) -> fl_result {
    with_context(context, |context| {
        // SAFETY: the caller's promise.
        unsafe { context.retire(frame_id) };
        Ok(())
    })
}

/// Says that the frames from `frame_id` on were recorded but will never be submitted. History is as before them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_context_abandon(context: *mut fl_context, frame_id: u64) -> fl_result {
    with_context(context, |context| {
        // SAFETY: the caller's promise.
        unsafe { context.abandon(frame_id) };
        Ok(())
    })
}

pub const FL_MAX_PASSES: usize = 64;
const _: () = assert!(Recording::MAX_STEPS <= FL_MAX_PASSES);

#[repr(C)]
#[derive(Clone, Copy)]
pub struct fl_pass_time {
    /// Ends with a zero.
    pub name: [c_char; 40],
    pub gpu_ms: f64,
}

/// A context's memory, and the times of the recording that retired last; those are zero until timing has any.
#[repr(C)]
pub struct fl_context_status {
    pub struct_size: u32,
    pub version: u32,
    pub memory_bytes: u64,
    /// The part that holds nothing from one frame to the next.
    pub scratch_bytes: u64,
    pub timed_frame_id: u64,
    pub gpu_ms: f64,
    pub pass_count: u32,
    pub passes: [fl_pass_time; FL_MAX_PASSES],
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_context_get_status(context: *mut fl_context, status: *mut fl_context_status) -> fl_result {
    with_context(context, |context| {
        // SAFETY: the caller's promise.
        let status = unsafe { fill("status", status) }?;
        let (memory, timings) = context.status();
        let Timings { frame_id, total_ms, passes } = timings.cloned().unwrap_or_default();
        (status.memory_bytes, status.scratch_bytes) = (memory.total_bytes, memory.scratch_bytes);
        (status.timed_frame_id, status.gpu_ms, status.pass_count) = (frame_id, total_ms, passes.len() as u32);
        for (pass, (name, gpu_ms)) in status.passes.iter_mut().zip(passes) {
            *pass = fl_pass_time { name: text(name), gpu_ms };
        }
        Ok(())
    })
}

/// Call it only when the GPU is done with all that the context recorded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_context_destroy(context: *mut fl_context) -> fl_result {
    guard(|| CONTEXTS.destroy(context))
}
