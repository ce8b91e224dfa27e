use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock};

use ash::vk::{self, Handle};
use framelift_c::{context::*, device::*, error::*, generate::*, input::*, upscale::*};

use crate::rig::open;
use crate::{init, ok, refused};

const SIZE: fl_size = fl_size { width: 64, height: 48 };

#[test]
fn bad_arguments_give_errors_that_name_them() {
    let (_host, device_desc) = open();
    let (mut device, mut context) = (null_mut(), null_mut());
    let desc = || init!(fl_upscaler_desc { display_size: SIZE, model: FL_UPSCALE_SPATIAL });
    // SAFETY: every pointer is null or to a live value of its type, and each refusal comes before any Vulkan call.
    unsafe {
        refused(fl_device_create(null(), &mut device), "desc is null");
        refused(fl_device_create(&device_desc, null_mut()), "device is null");
        refused(fl_device_create(&init!(fl_device_desc {}), &mut device), "get_instance_proc_addr is null");
        refused(
            fl_device_create(&fl_device_desc { enabled_features: 1 << 20, ..device_desc }, &mut device),
            "enabled_features",
        );
        ok(fl_device_create(&device_desc, &mut device));

        for (wrong, words) in [
            (fl_upscaler_desc { struct_size: 12, ..desc() }, "struct_size is 12"),
            (fl_upscaler_desc { struct_size: u32::MAX, ..desc() }, "FL_INIT"),
            (fl_upscaler_desc { version: 2, ..desc() }, "version is 2"),
            (fl_upscaler_desc { model: 77, ..desc() }, "model is 77"),
            (fl_upscaler_desc { alpha: 2, ..desc() }, "alpha is 2"),
            (fl_upscaler_desc { output_format: vk::Format::from_raw(-5), ..desc() }, "output_format"),
            (fl_upscaler_desc { display_size: fl_size::default(), ..desc() }, "display_size is 0x0"),
        ] {
            context = std::ptr::dangling_mut();
            refused(fl_upscaler_create(device, &wrong, &mut context), words);
            assert!(context.is_null());
        }
        ok(fl_upscaler_create(device, &desc(), &mut context));

        let (commands, mut pair) = (vk::CommandBuffer::from_raw(1), init!(fl_frame_pair { reset: 1 }));
        refused(fl_upscale(context, commands, 0, null()), "frame is null");
        refused(fl_upscale(context, commands, 0, &init!(fl_upscale_frame {})), "color is a null image");
        pair.current.color.image = vk::Image::from_raw(1);
        refused(fl_generate(context, commands, 0, &pair, 0, null(), null_mut()), "output is a null image");
        refused(fl_generate(context, commands, 0, &pair, 0, &pair.current.color, null_mut()), "another effect");

        refused(fl_context_retire(device.cast(), 0), "another kind");
        ok(fl_context_destroy(context));
        refused(fl_context_destroy(context), "destroyed");
        refused(fl_context_retire(context, 0), "destroyed");
        ok(fl_context_destroy(null_mut()));
        ok(fl_device_destroy(device));
        refused(fl_upscaler_create(device, &desc(), &mut context), "device is destroyed");
    }
}

#[test]
fn a_struct_from_a_newer_header_is_taken_while_its_new_fields_are_zero() {
    #[repr(C)]
    struct Newer(fl_device_desc, u64);
    let (_host, desc) = open();
    let (mut newer, mut device) =
        (Newer(fl_device_desc { struct_size: size_of::<Newer>() as u32, ..desc }, 0), null_mut());
    // SAFETY: the struct has as many bytes as it says.
    unsafe {
        ok(fl_device_create((&raw const newer).cast(), &mut device));
        ok(fl_device_destroy(device));
        newer.1 = 1;
        refused(fl_device_create((&raw const newer).cast(), &mut device), "fields that this library lacks");
    }
}

/// Counts live bytes, and runs out after a number of allocations.
struct Ledger {
    device: ash::Device,
    left: u32,
    live_bytes: u64,
}

unsafe extern "C" fn allocate(
    user: *mut c_void,
    needs: *const vk::MemoryRequirements,
    _: u32,
    mapped: u32,
    made: *mut fl_allocation,
) -> vk::Result {
    // SAFETY: `user` is the test's ledger, and the rest is as the header says.
    unsafe {
        let (ledger, needs) = (&mut *user.cast::<Ledger>(), *needs);
        let Some(left) = ledger.left.checked_sub(1) else { return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY };
        (ledger.left, ledger.live_bytes) = (left, ledger.live_bytes + needs.size);
        let info = vk::MemoryAllocateInfo::default().memory_type_index(needs.memory_type_bits.trailing_zeros());
        let memory = ledger.device.allocate_memory(&info.allocation_size(needs.size), None).unwrap();
        let map = || ledger.device.map_memory(memory, 0, needs.size, Default::default()).unwrap();
        *made = fl_allocation {
            memory,
            offset: 0,
            mapped: if mapped == 1 { map() } else { null_mut() },
            token: needs.size,
        };
    }
    vk::Result::SUCCESS
}

unsafe extern "C" fn release(user: *mut c_void, made: *const fl_allocation) {
    // SAFETY: as above.
    unsafe {
        let ledger = &mut *user.cast::<Ledger>();
        ledger.live_bytes -= (*made).token;
        ledger.device.free_memory((*made).memory, None);
    }
}

#[test]
fn all_memory_comes_from_the_hosts_allocator_and_goes_back() {
    let (host, device_desc) = open();
    let ledger = &raw mut *Box::leak(Box::new(Ledger { device: host.raw.clone(), left: 2, live_bytes: 0 }));
    let allocator = fl_allocator { user: ledger.cast(), allocate: Some(allocate), release: Some(release) };
    let (desc, mut status) = (init!(fl_upscaler_desc { display_size: SIZE }), init!(fl_context_status {}));
    let (mut device, mut context) = (null_mut(), null_mut());
    // SAFETY: every pointer is to a live value of its type.
    unsafe {
        ok(fl_device_create(&fl_device_desc { allocator, ..device_desc }, &mut device));
        assert_eq!((fl_upscaler_create(device, &desc, &mut context), (*ledger).live_bytes), (FL_OUT_OF_MEMORY, 0));
        (*ledger).left = u32::MAX;
        ok(fl_upscaler_create(device, &desc, &mut context));
        ok(fl_context_get_status(context, &mut status));
        assert!(status.memory_bytes > 0 && status.memory_bytes == (*ledger).live_bytes);
        ok(fl_context_destroy(context));
        assert_eq!((*ledger).live_bytes, 0);
        ok(fl_device_destroy(device));
    }
}

/// Counts the driver's allocations, and leaves them to the C library.
#[cfg(unix)]
mod counting {
    use super::*;

    pub static ALLOCATIONS: AtomicU32 = AtomicU32::new(0);

    unsafe extern "C" {
        fn aligned_alloc(alignment: usize, bytes: usize) -> *mut c_void;
        fn realloc(memory: *mut c_void, bytes: usize) -> *mut c_void;
        fn free(memory: *mut c_void);
    }
    type Scope = vk::SystemAllocationScope;

    pub unsafe extern "system" fn allocate(_: *mut c_void, bytes: usize, alignment: usize, _: Scope) -> *mut c_void {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: Vulkan's alignments are powers of two.
        unsafe { aligned_alloc(alignment, bytes.next_multiple_of(alignment)) }
    }

    pub unsafe extern "system" fn resize(
        _: *mut c_void,
        memory: *mut c_void,
        bytes: usize,
        _: usize,
        _: Scope,
    ) -> *mut c_void {
        // SAFETY: the memory came from `allocate`.
        unsafe { realloc(memory, bytes) }
    }

    pub unsafe extern "system" fn release(_: *mut c_void, memory: *mut c_void) {
        // SAFETY: as above.
        unsafe { free(memory) }
    }
}

#[test]
#[cfg(unix)]
fn the_hosts_function_loader_and_allocation_callbacks_are_used() {
    static LOADER: OnceLock<vk::PFN_vkGetDeviceProcAddr> = OnceLock::new();
    static LOADED: AtomicU32 = AtomicU32::new(0);
    unsafe extern "system" fn load(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
        LOADED.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the arguments are passed on as they came.
        unsafe { LOADER.wait()(device, name) }
    }
    let (host, plain) = open();
    LOADER.get_or_init(|| host.instance.raw.fp_v1_0().get_device_proc_addr);
    let callbacks = vk::AllocationCallbacks::default()
        .pfn_allocation(Some(counting::allocate))
        .pfn_reallocation(Some(counting::resize))
        .pfn_free(Some(counting::release));
    let desc = fl_device_desc { get_device_proc_addr: Some(load), allocation_callbacks: &callbacks, ..plain };
    let (mut device, mut context) = (null_mut(), null_mut());
    // SAFETY: every pointer is to a live value of its type.
    unsafe {
        ok(fl_device_create(&desc, &mut device));
        ok(fl_upscaler_create(
            device,
            &init!(fl_upscaler_desc { display_size: SIZE, model: FL_UPSCALE_SPATIAL }),
            &mut context,
        ));
        ok(fl_context_destroy(context));
        ok(fl_device_destroy(device));
    }
    assert!(LOADED.load(Ordering::Relaxed) > 0 && counting::ALLOCATIONS.load(Ordering::Relaxed) > 0);
}

#[test]
fn the_log_gets_each_failure() {
    static LOGGED: Mutex<Vec<(fl_result, String)>> = Mutex::new(Vec::new());
    unsafe extern "C" fn log(_: *mut c_void, result: fl_result, message: *const c_char) {
        // SAFETY: the message is a string that outlives the call.
        LOGGED.lock().unwrap().push((result, unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned()));
    }
    // SAFETY: the callback uses no data, and a null handle is refused.
    unsafe {
        fl_set_log_callback(Some(log), null_mut());
        fl_context_abandon(null_mut(), 0);
        fl_set_log_callback(None, null_mut());
    }
    assert!(LOGGED.lock().unwrap().contains(&(FL_INVALID, "context is null; give a live handle".into())));
}

#[test]
#[cfg(not(target_vendor = "apple"))]
fn metal_is_refused_where_there_is_none() {
    use framelift_c::metal::*;
    let mut queue = std::ptr::dangling_mut();
    // SAFETY: every pointer is to a live value of its type.
    assert_eq!(unsafe { fl_metal_queue_create(&init!(fl_metal_queue_desc {}), &mut queue) }, FL_UNSUPPORTED);
    assert!(queue.is_null() && crate::last_error().contains("Metal"));
    refused(fl_metal_texture_destroy(std::ptr::dangling_mut()), "texture is destroyed");
}
