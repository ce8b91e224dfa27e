//! Times the same 4K upscaling through the C interface and through Rust, and the creation of contexts.
//! `cargo bench -p framelift-capi`; an argument sets another display height.

use std::ptr::null_mut;
use std::time::Instant;

use ash::vk;
use framelift::generate::{GenerateOptions, Generator};
use framelift::upscale::{self, UpscaleFrame, UpscaleOptions, Upscaler};
use framelift::vulkan::objects::OwnedImage;
use framelift::vulkan::{Context, ContextOptions, DeviceOptions, Image, ImageState};
use framelift::{Effect, Format, Result, Size, Timing};
use framelift_c::{context::*, device::*, error::FL_OK, features::*, image::*, upscale::*};
use framelift_offline::GpuOptions;
use framelift_offline::vulkan::{Host, Queue};

/// The first half warms the GPU up.
const FRAMES: u64 = 1200;
const CREATIONS: usize = 5;

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn elapsed_us(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e6
}

/// Prints the first creation, which fills a new cache, and the median of later ones, each on a `Device` of its own.
fn time_creation<E: Effect>(host: &Host, name: &str, options: &E::Options) -> Result<()> {
    // SAFETY: the host outlives the contexts, and the cache is destroyed after them.
    unsafe {
        let pipeline_cache = host.raw.create_pipeline_cache(&Default::default(), None).expect("a cache can be created");
        let create = |_| {
            let (device, start) = (host.wrap(DeviceOptions { pipeline_cache, ..Default::default() })?, Instant::now());
            Context::<E>::new(&device, options).map(|_kept| start.elapsed().as_secs_f64() * 1e3)
        };
        let times_ms: Vec<_> = (0..=CREATIONS).map(create).collect::<Result<_>>()?;
        println!("creating the {name}: {:.1} ms cold, {:.1} ms warm", times_ms[0], median(times_ms[1..].to_vec()));
        host.raw.destroy_pipeline_cache(pipeline_cache, None);
    }
    Ok(())
}

/// What `FL_INIT` does.
fn init<T>() -> T {
    // SAFETY: all zeros is a value of each of the interface's structs, and they begin with their size.
    unsafe {
        let mut zeroed: T = std::mem::zeroed();
        (&raw mut zeroed).cast::<u32>().write(size_of::<T>() as u32);
        zeroed
    }
}

fn to_c(Image { image, view, format, usage, size, before, .. }: Image) -> fl_image {
    let before = fl_image_state { layout: before.layout, ..Default::default() };
    fl_image { image, view, format, usage, size: size.into(), before, ..Default::default() }
}

fn main() -> Result<()> {
    let height = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(2160);
    let (host, display) = (Host::new(&GpuOptions::default())?, Size::new(height * 16 / 9, height));
    let (render, options) = (upscale::render_size(display, 2.0), UpscaleOptions::new(display));
    println!("{}, {render} to {display}", host.info.name);
    time_creation::<Upscaler>(&host, "upscaler", &options)?;
    time_creation::<Generator>(&host, "generator", &GenerateOptions::new(display, Format::Rgba8Unorm))?;

    // SAFETY: the host is dropped last, every pointer is to a live value, and each frame has finished when it retires.
    unsafe {
        let device = host.wrap(DeviceOptions::default())?;
        let mut queue = Queue::new(&device, host.queue_family)?;
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::STORAGE;
        let image = |format, size| OwnedImage::new(&device, "image", format, size, usage);
        let (half, float) = (Format::Rgba16Float, Format::R32Float);
        let owned = [image(half, render)?, image(float, render)?, image(half, render)?, image(half, display)?];
        let images = owned.each_ref().map(|owned| owned.image);
        let (any, fresh) =
            (ImageState::GENERAL, images.map(|it| it.barrier(ImageState::UNDEFINED, ImageState::GENERAL)));
        let flags = vk::DependencyFlags::empty();
        queue.submit(|commands, _| {
            host.raw.cmd_pipeline_barrier(commands, any.stage, any.stage, flags, &[], &[], &fresh);
            Ok(())
        })?;

        let timed = ContextOptions { timing: Timing::Total, ..Default::default() };
        let mut from_rust = Context::<Upscaler>::with_options(&device, &options, timed)?;
        let [color, depth, motion, output] = images;
        let rust_frame = UpscaleFrame::new(color, depth, motion, [0.25; 2], output);

        let (mut c_device, mut from_c, mut status) = (null_mut(), null_mut(), init::<fl_context_status>());
        let mut lent = fl_device_desc {
            get_instance_proc_addr: Some(host.instance.entry.static_fn().get_instance_proc_addr),
            instance: host.instance.raw.handle(),
            physical_device: host.physical_device,
            device: host.raw.handle(),
            ..init()
        };
        // On a GPU, the host has enabled what is recommended.
        assert_eq!(fl_recommended_features(&raw const lent, &raw mut lent.enabled_features), FL_OK);
        lent.enabled_features &= if host.enabled.shader_float16 { !0 } else { !FL_FEATURE_FLOAT16 };
        assert_eq!(fl_device_create(&lent, &mut c_device), FL_OK);
        let context = fl_context_options { timing: FL_TIMING_TOTAL, ..Default::default() };
        let desc = fl_upscaler_desc { display_size: display.into(), context, ..init() };
        assert_eq!(fl_upscaler_create(c_device, &desc, &mut from_c), FL_OK);
        let [color, depth, motion, output] = images.map(to_c);
        let c_frame = fl_upscale_frame { color, depth, motion, output, jitter: [0.25; 2], ..init() };

        // They take turns, so that both meet the same clocks and caches.
        let mut times: [[Vec<f64>; 2]; 2] = Default::default();
        for id in 0..FRAMES {
            let rust_us =
                queue.submit(|commands, _| Ok(elapsed_us(|| from_rust.record(commands, id, &rust_frame).unwrap())))?;
            queue.finish()?;
            from_rust.retire(id);
            let c_us = queue.submit(|commands, _| {
                Ok(elapsed_us(|| assert_eq!(fl_upscale(from_c, commands, id, &c_frame), FL_OK)))
            })?;
            queue.finish()?;
            assert_eq!([fl_context_retire(from_c, id), fl_context_get_status(from_c, &mut status)], [FL_OK; 2]);
            if id >= FRAMES / 2 {
                let measured = [from_rust.timings().expect("timing is on").total_ms, rust_us, status.gpu_ms, c_us];
                times.as_flattened_mut().iter_mut().zip(measured).for_each(|(times, time)| times.push(time));
            }
        }
        for (language, [gpu_ms, cpu_us]) in ["Rust", "C"].into_iter().zip(times) {
            println!("upscaling from {language}: {:.4} ms of GPU, {:.1} µs of CPU", median(gpu_ms), median(cpu_us));
        }
        assert_eq!([fl_context_destroy(from_c), fl_device_destroy(c_device)], [FL_OK; 2]);
    }
    Ok(())
}
