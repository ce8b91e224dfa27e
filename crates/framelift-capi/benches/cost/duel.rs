//! Plays the same frames from Rust and from C by turns, so that both meet the same clocks and caches.

use std::ptr::null_mut;
use std::time::{Duration, Instant};

use ash::vk;
use framelift::vulkan::{Context, DeviceOptions};
use framelift::{Effect, Result, Size, Timing};
use framelift_c::{context::*, device::*, error::*, features::*};
use framelift_offline::{Gpu, Runner, Texture};

/// The first half warms the GPU up.
const DURATION: Duration = Duration::from_millis(200);
const MIN_FRAMES: usize = 8;

/// What `FL_INIT` does.
pub fn init<T>() -> T {
    // SAFETY: all zeros is a value of each of the interface's structs, and they begin with their size.
    unsafe {
        let mut zeroed: T = std::mem::zeroed();
        (&raw mut zeroed).cast::<u32>().write(size_of::<T>() as u32);
        zeroed
    }
}

/// One job, as both languages put it.
pub struct Case<'a, E: Effect, Desc, Frame> {
    pub name: String,
    pub size: Size,
    pub options: E::Options,
    pub frame: &'a dyn Fn(u64) -> E::Frame<Texture>,
    pub desc: &'a dyn Fn(fl_context_options) -> Desc,
    pub to_c: fn(&E::Frame<Texture>) -> Frame,
    pub create: unsafe extern "C" fn(*mut fl_device, *const Desc, *mut *mut fl_context) -> fl_result,
    pub record: unsafe extern "C" fn(*mut fl_context, vk::CommandBuffer, u64, *const Frame) -> fl_result,
}

/// A GPU that C has borrowed too.
pub struct Arena<'a> {
    pub gpu: &'a Gpu,
    device: *mut fl_device,
}

impl<'a> Arena<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        let (host, mut device) = (gpu.vulkan().expect("it is the default").0, null_mut());
        let mut lent = fl_device_desc {
            get_instance_proc_addr: Some(host.instance.entry.static_fn().get_instance_proc_addr),
            instance: host.instance.raw.handle(),
            physical_device: host.physical_device,
            device: host.raw.handle(),
            ..init()
        };
        // SAFETY: the GPU outlives the arena, and has enabled what is recommended, but for 16-bit floats on a processor.
        unsafe {
            assert_eq!(fl_recommended_features(&raw const lent, &raw mut lent.enabled_features), FL_OK);
            if !host.enabled.shader_float16 {
                lent.enabled_features &= !(FL_FEATURE_FLOAT16 | FL_FEATURE_MATRICES_16 | FL_FEATURE_MATRICES_8);
            }
            assert_eq!(fl_device_create(&lent, &mut device), FL_OK);
        }
        Self { gpu, device }
    }

    /// The milliseconds to create a context through a new pipeline cache, and then through the filled one. The first
    /// is a cold start only if the driver's own cache lacks the shaders too.
    fn time_creation<E: Effect>(&self, options: &E::Options) -> Result<[f64; 2]> {
        let host = self.gpu.vulkan().expect("it is the default").0;
        // SAFETY: the host outlives the contexts, and the cache is destroyed after them.
        unsafe {
            let pipeline_cache = host.raw.create_pipeline_cache(&Default::default(), None).expect("there is memory");
            let create = || {
                let (device, start) =
                    (host.wrap(DeviceOptions { pipeline_cache, ..Default::default() })?, Instant::now());
                Context::<E>::new(&device, options).map(|_kept| start.elapsed().as_secs_f64() * 1e3)
            };
            let times_ms = [create()?, create()?];
            host.raw.destroy_pipeline_cache(pipeline_cache, None);
            Ok(times_ms)
        }
    }

    /// Prints a row.
    pub fn time<E: Effect, Desc, Frame>(&self, case: &Case<E, Desc, Frame>) -> Result<()> {
        let [first_ms, again_ms] = self.time_creation::<E>(&case.options)?;
        let mut from_rust = Runner::<E>::timed(self.gpu, &case.options, Timing::Total)?;
        let (mut from_c, mut status) = (null_mut(), init::<fl_context_status>());
        let desc = (case.desc)(fl_context_options { timing: FL_TIMING_TOTAL, ..Default::default() });
        let (mut frames, start) = (Vec::new(), Instant::now());
        // SAFETY: every pointer is to a live value, and each frame has finished when it retires.
        unsafe {
            assert_eq!((case.create)(self.device, &desc, &mut from_c), FL_OK);
            while frames.len() < MIN_FRAMES || start.elapsed() < DURATION {
                let id = frames.len() as u64;
                let (frame, before) = ((case.frame)(id), from_rust.recording_time());
                from_rust.run(&frame)?;
                let (rust_ms, rust_cpu) = (from_rust.finish()?[0].total_ms, from_rust.recording_time() - before);

                let (frame, (_, mut queue)) = ((case.to_c)(&frame), self.gpu.vulkan().expect("it is the default"));
                let c_cpu = queue.submit(|commands, _| {
                    let start = Instant::now();
                    assert_eq!((case.record)(from_c, commands, id, &frame), FL_OK);
                    Ok(start.elapsed())
                })?;
                queue.finish()?;
                assert_eq!([fl_context_retire(from_c, id), fl_context_get_status(from_c, &mut status)], [FL_OK; 2]);
                frames.push([rust_ms, status.gpu_ms, rust_cpu.as_secs_f64() * 1e6, c_cpu.as_secs_f64() * 1e6]);
            }
            assert_eq!(fl_context_destroy(from_c), FL_OK);
        }
        let [rust_ms, c_ms, rust_us, c_us] = std::array::from_fn(|column| {
            let mut counted: Vec<_> = frames[frames.len() / 2..].iter().map(|frame| frame[column]).collect();
            counted.sort_by(f64::total_cmp);
            counted[counted.len() / 2]
        });
        let (name, size) = (&case.name, case.size.to_string());
        println!(
            "{name:<32}{size:>10}{rust_ms:>14.4}{c_ms:>8.4}{rust_us:>14.1}{c_us:>8.1}{first_ms:>18.1}{again_ms:>8.1}"
        );
        Ok(())
    }
}

impl Drop for Arena<'_> {
    fn drop(&mut self) {
        fl_device_destroy(self.device);
    }
}
