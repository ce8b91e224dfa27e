//! Slow checks, and the measurements behind the documented figures. Run them with `--ignored --nocapture`.

use std::collections::HashSet;
use std::ffi::CStr;
use std::time::{Duration, Instant};

use ash::vk;
use framelift_core::Size;
use framelift_core::generate::GenerateModel;
use framelift_core::neural::describe_checksum;
use framelift_offline::provenance::Provenance;
use framelift_pacing::Display;
use framelift_pacing::simulator::{Cadence, Shown};
use framelift_test_display::Picture;
use framelift_vulkan::to_vk_format;
use rustix::time::{ClockId, clock_gettime};

use crate::game::{FORMAT, Gpu, LAYER, SIZE, Window, take_turn};

fn gpu(layers: &[&CStr], refresh_hz: f64) -> std::sync::Arc<Gpu> {
    let gpu = Gpu::with(false, layers, &[], std::ptr::null());
    gpu.monitor.set_display(Display::fixed(refresh_hz));
    gpu
}

fn introduce(gpu: &Gpu, sizes: &str, content: &str) {
    let (_, info) = &gpu.instance.devices().unwrap()[0];
    let provenance = Provenance {
        model: "auto, from colour alone; the layer's log names the one that runs".into(),
        model_checksum: format!("{} if neural", describe_checksum(GenerateModel::Neural.built_in_checksum())),
        formats: format!("{FORMAT:?}"),
        sizes: sizes.into(),
        sync: "vsync on the test display, with present timing".into(),
        presenting: "timed".into(),
        content: content.into(),
        ..Provenance::on(info)
    };
    println!("{provenance}");
}

fn missed_refreshes(pictures: &[Picture]) -> u64 {
    let shown = |picture: &Picture| Shown { shown_ns: picture.shown_ns, time_ns: 0, real: false };
    Cadence::of(&Vec::from_iter(pictures.iter().map(shown)), 8_333_333).missed_refreshes
}

fn resident_mib() -> f64 {
    let pages: f64 = std::fs::read_to_string("/proc/self/statm").unwrap().split(' ').nth(1).unwrap().parse().unwrap();
    pages / 256.0
}

#[test]
#[ignore = "takes minutes"]
fn memory_is_flat_over_twenty_thousand_frames_and_a_hundred_resizes() {
    let _turn = take_turn("factor = 2");
    let mut window = Window::new(&gpu(&[LAYER], 1000.0));
    let (mut marks_mib, mut shown) = (Vec::new(), 0);
    for round in 0..100 {
        window.recreate(Size::new(32, 8 + round % 3));
        for _ in 0..200 {
            window.step().unwrap();
            shown += window.gpu.monitor.take_pictures().len();
        }
        marks_mib.extend((round % 10 == 9).then(resident_mib));
    }
    println!("{shown} presents; resident MiB after each tenth: {marks_mib:.1?}");
    // A leak of a KiB a frame would be twice this.
    assert!(shown > 30_000 && marks_mib[9] < marks_mib[1] + 8.0);
}

#[test]
#[ignore = "a measurement"]
fn cadence_from_47_to_120() {
    let _turn = take_turn("fps_cap = 47");
    let mut window = Window::new(&gpu(&[LAYER], 120.0));
    window.recreate(Size::new(32, 16));
    (0..100).for_each(|_| _ = window.step().unwrap());
    window.gpu.monitor.take_pictures();
    (0..1000).for_each(|_| _ = window.step().unwrap());
    let shown = window.drain();
    introduce(&window.gpu, "32x16", "sliding stripes");
    println!("{} new pictures, {} refreshes missed", shown.len(), missed_refreshes(&shown));
    assert!(shown.len() > 1000);
}

/// Blotches of three sizes, with some rows to spare.
fn blotches(size: Size) -> Vec<u8> {
    let blotch = |x: u32, y: u32| (x.wrapping_mul(0x9e37_79b1) ^ y).wrapping_mul(0x85eb_ca6b) >> 2 & 0x3f3f_3f3f;
    let pixel = |x, y| [2, 5, 7].map(|shift| blotch(x >> shift, y >> shift)).iter().sum::<u32>() | 0xff << 24;
    (0..size.height + 64).flat_map(|y| (0..size.width).flat_map(move |x| pixel(x, y).to_le_bytes())).collect()
}

/// The layer's log gives the time for a pair. `LAYER_SIZES` lists the sizes, as in `1920x1080,3840x2160`.
#[test]
#[ignore = "a measurement"]
fn cadence_at_each_size() {
    const SETTLING_FRAMES: usize = 40;
    const COUNTED_FRAMES: usize = 70;
    let _turn = take_turn("fps_cap = 47\nlog = true");
    let (gpu, sizes) = (gpu(&[LAYER], 120.0), std::env::var("LAYER_SIZES").unwrap_or("32x16".into()));
    introduce(&gpu, &sizes, "blotches that jump by a few rows");
    for (width, height) in sizes.split(',').map(|size| size.split_once('x').unwrap()) {
        let size = Size::new(width.parse().unwrap(), height.parse().unwrap());
        gpu.monitor.settings().window = Some(size);
        let (picture, row_bytes, start) = (blotches(size), 4 * size.width as usize, Instant::now());
        let mut window = Window::with(&gpu, to_vk_format(FORMAT), vk::ColorSpaceKHR::SRGB_NONLINEAR, size);
        let (mut filled, mut longest_wait) = (HashSet::new(), Duration::ZERO);
        let created = start.elapsed();
        for frame in 0..SETTLING_FRAMES + COUNTED_FRAMES {
            let start = Instant::now();
            let index = window.acquire(u64::MAX).unwrap();
            longest_wait = longest_wait.max(start.elapsed());
            // Each image keeps one picture, since the processor could not write a new one in time.
            let rows = &picture[8 * index as usize * row_bytes..][..size.height as usize * row_bytes];
            let drawn = window.draw(index, if filled.insert(index) { rows } else { &[] });
            window.await_drawing(index);
            window.present(index, drawn, std::ptr::null()).unwrap();
            if frame == SETTLING_FRAMES {
                gpu.monitor.take_pictures();
            }
        }
        let shown = gpu.monitor.take_pictures();
        println!(
            "{size}: {} new pictures, {} refreshes missed; a swapchain in {created:.1?}; acquiring took up to {longest_wait:.1?}",
            shown.len(),
            missed_refreshes(&shown)
        );
        assert!(!shown.is_empty());
    }
}

/// The CPU time so far of the layer's own threads.
fn threads_cpu_ns() -> i64 {
    let read = |task: &std::path::Path, file| std::fs::read_to_string(task.join(file)).unwrap_or_default();
    let tasks = std::fs::read_dir("/proc/self/task").unwrap().map(|task| task.unwrap().path());
    let own = tasks.filter(|task| read(task, "comm").starts_with("framelift"));
    own.map(|task| read(&task, "schedstat").split(' ').next().unwrap().parse::<i64>().unwrap()).sum()
}

/// The median CPU time of the program's thread in one acquire and one present, and the mean of the layer's threads for
/// each picture that they present.
fn present_cpu_ns() -> [i64; 2] {
    let cpu_ns = || {
        let time = clock_gettime(ClockId::ThreadCPUTime);
        time.tv_sec * 1_000_000_000 + time.tv_nsec
    };
    let mut window = Window::new(&gpu(&[LAYER], 240.0));
    window.recreate(Size::new(32, 8));
    window.reach_factor(2);
    introduce(&window.gpu, "32x8", "a still picture");
    window.gpu.monitor.take_pictures();
    let threads_start_ns = threads_cpu_ns();
    let frame = |_| {
        let start_ns = cpu_ns();
        let index = window.acquire(u64::MAX).unwrap();
        let acquire_ns = cpu_ns() - start_ns;
        let (drawn, start_ns) = (window.draw(index, &[]), cpu_ns());
        window.present(index, drawn, std::ptr::null()).unwrap();
        acquire_ns + cpu_ns() - start_ns
    };
    let mut times_ns: Vec<_> = (0..1000).map(frame).collect();
    times_ns.sort_unstable();
    let pictures = window.gpu.monitor.take_pictures().len() as i64;
    [times_ns[times_ns.len() / 2], (threads_cpu_ns() - threads_start_ns) / pictures]
}

/// The least time for a command that the layer hooks, looks up and passes down, as it does a present.
fn lookup_ns(layers: &[&CStr]) -> f64 {
    let window =
        Window::with(&gpu(layers, 60.0), vk::Format::R5G6B5_UNORM_PACK16, vk::ColorSpaceKHR::SRGB_NONLINEAR, SIZE);
    let (images, device) = (window.gpu.swapchains.fp().get_swapchain_images_khr, window.gpu.raw.handle());
    let batch = |_| {
        let start = Instant::now();
        // SAFETY: this asks only for the count.
        (0..1000).for_each(|_| _ = unsafe { images(device, window.swapchain, &mut 0, std::ptr::null_mut()) });
        start.elapsed().as_nanos() as f64 / 1000.0
    };
    (0..100).map(batch).fold(f64::MAX, f64::min)
}

#[test]
#[ignore = "a measurement"]
fn cpu_time_of_a_present() {
    for cap_hz in [110, 0] {
        let _turn = take_turn(&format!("factor = 2\nfps_cap = {cap_hz}"));
        let [present_ns, threads_ns] = present_cpu_ns();
        println!("fps_cap = {cap_hz}: acquire and present: {present_ns} ns; own threads: {threads_ns} ns");
        assert!(present_ns > 0 && threads_ns > 0);
    }
    let _turn = take_turn("factor = 2");
    println!("passing a call through: {:.0} ns", lookup_ns(&[LAYER]) - lookup_ns(&[]));
}
