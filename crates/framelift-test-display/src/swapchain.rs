//! A FIFO swapchain of plain images. A thread notes when each present is ready and asks the panel when it appears;
//! acquire, present wait and present timing then compare those times with the clock.

use std::collections::VecDeque;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use ash::vk;
use framelift_core::{Format, Size};
use framelift_layer_base::lock;
use framelift_vulkan::from_vk_format;
use framelift_vulkan::presenter::now_ns;

use crate::Picture;
use crate::device::Device;
use crate::surface::is_headless;

const NEVER: u64 = u64::MAX;

pub struct Request {
    pub image: usize,
    pub id: u64,
    pub time: Option<vk::PresentTimeGOOGLE>,
    pub queue: [u32; 2],
}

#[derive(Default)]
struct Schedule {
    /// From when each image can be acquired.
    free_ns: Vec<u64>,
    on_screen: Option<usize>,
    /// Present ids with their times: those to come, and the last that has passed.
    ids: VecDeque<(u64, u64)>,
    timings: VecDeque<vk::PastPresentationTimingGOOGLE>,
    /// What every call returns from now on.
    broken: Option<vk::Result>,
}

struct Shared {
    images: Vec<(vk::Image, vk::DeviceMemory)>,
    /// What every picture is like.
    blank: Picture,
    headless: bool,
    schedule: Mutex<Schedule>,
    changed: Condvar,
    device: Arc<Device>,
}

type Presents = Sender<(Request, vk::Fence)>;

pub struct Swapchain {
    /// Free places for the results of `VK_EXT_present_timing`.
    pub room_for_timings: Mutex<u32>,
    shared: Arc<Shared>,
    display: Option<(Presents, JoinHandle<()>)>,
}

/// Linear, in lavapipe's one kind of memory, so that the pixels can be read with no commands. On a GPU they are never
/// read, and lie where a real swapchain's would.
unsafe fn create_image(known: &Device, info: &vk::SwapchainCreateInfoKHR<'_>) -> (vk::Image, vk::DeviceMemory) {
    let device = &known.below;
    let mutable = info.flags.contains(vk::SwapchainCreateFlagsKHR::MUTABLE_FORMAT);
    let info = vk::ImageCreateInfo::default()
        .flags(if mutable { vk::ImageCreateFlags::MUTABLE_FORMAT } else { vk::ImageCreateFlags::empty() })
        .image_type(vk::ImageType::TYPE_2D)
        .format(info.image_format)
        .extent(info.image_extent.into())
        .mip_levels(1)
        .array_layers(info.image_array_layers)
        .samples(vk::SampleCountFlags::TYPE_1)
        .tiling(if known.shows_pixels() { vk::ImageTiling::LINEAR } else { vk::ImageTiling::OPTIMAL })
        .usage(info.image_usage);
    // SAFETY: the caller gives a valid swapchain's description.
    unsafe {
        let image = device.create_image(&info, None).unwrap();
        let needs = device.get_image_memory_requirements(image);
        let suits = |&index: &u32| {
            let flags = known.memory.memory_types[index as usize].property_flags;
            needs.memory_type_bits & 1 << index != 0 && flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
        };
        let place = vk::MemoryAllocateInfo::default().memory_type_index((0..32).find(suits).unwrap());
        let memory = device.allocate_memory(&place.allocation_size(needs.size), None).unwrap();
        device.bind_image_memory(image, memory, 0).unwrap();
        (image, memory)
    }
}

impl Shared {
    fn read(&self, index: usize) -> Vec<u8> {
        let ((image, memory), device, Picture { size, format, .. }) =
            (self.images[index], &self.device.below, &self.blank);
        // The one format on offer that framelift does not know has 16 bits.
        let row_bytes = (size.width * from_vk_format(*format).map_or(2, Format::bytes)) as usize;
        // SAFETY: the image is linear and presented, so nothing writes it.
        unsafe {
            let part = vk::ImageSubresource::default().aspect_mask(vk::ImageAspectFlags::COLOR);
            let layout = device.get_image_subresource_layout(image, part);
            let start = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap().cast::<u8>();
            let row =
                |y| std::slice::from_raw_parts(start.add((layout.offset + y * layout.row_pitch) as usize), row_bytes);
            let bytes = (0..u64::from(size.height)).map(row).collect::<Vec<_>>().concat();
            device.unmap_memory(memory);
            bytes
        }
    }

    fn display(&self, Request { image, id, time, queue }: Request, ready: vk::Fence) {
        // SAFETY: the fence was submitted, and is this thread's.
        unsafe {
            self.device.below.wait_for_fences(&[ready], true, NEVER).unwrap();
            self.device.below.destroy_fence(ready, None);
        }
        let desired_ns = time.map_or(0, |time| time.desired_present_time);
        let shown_ns = lock(&self.device.monitor.panel).present(now_ns(), desired_ns);
        let bytes = if self.device.shows_pixels() { self.read(image) } else { Vec::new() };
        self.device.monitor.show(Picture { shown_ns, queue, bytes, ..self.blank.clone() });
        let mut schedule = lock(&self.schedule);
        if let Some(replaced) = schedule.on_screen.replace(image) {
            schedule.free_ns[replaced] = shown_ns;
        }
        while schedule.ids.get(1).is_some_and(|&(_, shown_ns)| shown_ns <= now_ns()) {
            schedule.ids.pop_front();
        }
        schedule.ids.push_back((id, shown_ns));
        schedule.timings.extend(time.map(|time| vk::PastPresentationTimingGOOGLE {
            present_id: time.present_id,
            desired_present_time: desired_ns,
            actual_present_time: shown_ns,
            earliest_present_time: shown_ns,
            present_margin: 0,
        }));
        self.changed.notify_all();
    }

    /// Waits until the time that `due_ns` finds in the schedule, and returns whether it came within the timeout.
    fn wait(&self, timeout_ns: u64, due_ns: impl Fn(&Schedule) -> u64) -> bool {
        let (end_ns, mut schedule) = (now_ns().saturating_add(timeout_ns), lock(&self.schedule));
        loop {
            let (due_ns, now_ns) = (due_ns(&schedule), now_ns());
            if due_ns.min(end_ns) <= now_ns {
                return due_ns <= now_ns;
            }
            let woken = self.changed.wait_timeout(schedule, Duration::from_nanos(due_ns.min(end_ns) - now_ns));
            schedule = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn health(&self) -> vk::Result {
        let settings = self.device.monitor.settings();
        let wrong_size = self.headless && settings.window.is_some_and(|window| window != self.blank.size);
        lock(&self.schedule).broken.unwrap_or(if wrong_size { settings.wrong_size_result } else { vk::Result::SUCCESS })
    }
}

impl Swapchain {
    pub unsafe fn new(device: Arc<Device>, info: &vk::SwapchainCreateInfoKHR<'_>) -> Self {
        let (size, count) = (Size::new(info.image_extent.width, info.image_extent.height), info.min_image_count);
        let (format, mode, usage) = (info.image_format, info.present_mode, info.image_usage);
        let shared = Arc::new(Shared {
            // SAFETY: the caller gives a valid swapchain's description.
            images: (0..count).map(|_| unsafe { create_image(&device, info) }).collect(),
            blank: Picture { shown_ns: 0, size, format, mode, usage, queue: [0; 2], bytes: Vec::new() },
            headless: is_headless(info.surface),
            schedule: Mutex::new(Schedule { free_ns: vec![0; count as usize], ..Schedule::default() }),
            changed: Condvar::new(),
            device,
        });
        let ((presents, queued), display) = (channel(), shared.clone());
        let play = move || queued.into_iter().for_each(|(request, ready)| display.display(request, ready));
        let thread = thread::Builder::new().name("test display".into()).spawn(play).expect("a thread can start");
        Self { room_for_timings: Mutex::new(0), shared, display: Some((presents, thread)) }
    }

    pub fn images(&self) -> Vec<vk::Image> {
        self.shared.images.iter().map(|&(image, _)| image).collect()
    }

    pub unsafe fn acquire(
        &self,
        timeout_ns: u64,
        semaphore: vk::Semaphore,
        fence: vk::Fence,
        index: &mut u32,
    ) -> vk::Result {
        let health = self.shared.health();
        if health.as_raw() < 0 {
            return health;
        }
        if !self.shared.wait(timeout_ns, |schedule| schedule.free_ns.iter().copied().min().unwrap_or(NEVER)) {
            return if timeout_ns == 0 { vk::Result::NOT_READY } else { vk::Result::TIMEOUT };
        }
        // The last free one, so that images come in no fixed order.
        let mut schedule = lock(&self.shared.schedule);
        let free = schedule.free_ns.iter().rposition(|&free_ns| free_ns <= now_ns()).expect("one is free");
        (schedule.free_ns[free], *index) = (NEVER, free as u32);
        drop(schedule);
        let guard = &self.shared.device.guard;
        // SAFETY: the caller gives a valid semaphore and fence.
        unsafe { guard.relay(guard.queue, &[], &[], &[(semaphore, 0)], fence) }.err().unwrap_or(health)
    }

    pub unsafe fn present(&self, waits: &[vk::Semaphore], request: Request) -> vk::Result {
        let (device, (presents, _)) = (&self.shared.device, self.display.as_ref().expect("only `drop` takes it"));
        let injected = device.monitor.settings().next_present_result.take();
        if injected.is_some() {
            lock(&self.shared.schedule).broken = injected;
        }
        let health = self.shared.health();
        // SAFETY: the caller gives valid semaphores. A present that is refused still waits on them.
        unsafe {
            let ready = if health.as_raw() < 0 {
                vk::Fence::null()
            } else {
                device.below.create_fence(&Default::default(), None).unwrap()
            };
            let waits: Vec<_> = waits.iter().map(|&wait| (wait, 0)).collect();
            device.guard.relay(device.guard.queue, &waits, &[], &[], ready).unwrap();
            if health.as_raw() >= 0 {
                presents.send((request, ready)).expect("the display is running");
            }
        }
        health
    }

    pub fn wait_for_present(&self, id: u64, timeout_ns: u64) -> vk::Result {
        let due_ns =
            |schedule: &Schedule| schedule.ids.iter().find(|shown| shown.0 >= id).map_or(NEVER, |shown| shown.1);
        if self.shared.wait(timeout_ns, due_ns) { vk::Result::SUCCESS } else { vk::Result::TIMEOUT }
    }

    pub fn has_shown(&self) -> bool {
        lock(&self.shared.schedule).on_screen.is_some()
    }

    pub fn past_timings(&self) -> Vec<vk::PastPresentationTimingGOOGLE> {
        let timings = &lock(&self.shared.schedule).timings;
        timings.iter().copied().take_while(|timing| timing.actual_present_time <= now_ns()).collect()
    }

    pub fn forget_timings(&self, count: usize) {
        lock(&self.shared.schedule).timings.drain(..count);
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        let (presents, thread) = self.display.take().expect("only `drop` takes it");
        drop(presents);
        thread.join().expect("the display did not panic");
        for &(image, memory) in &self.shared.images {
            // SAFETY: the program is done with the images, and so is the display.
            unsafe {
                self.shared.device.below.destroy_image(image, None);
                self.shared.device.below.free_memory(memory, None);
            }
        }
    }
}
