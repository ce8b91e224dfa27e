//! Descriptions. The device has no memory, so one that passes every check costs nothing, however large.

use std::ptr::null_mut;

use framelift_c::{
    check::*, compose::*, denoise::*, device::*, error::*, flow::*, generate::*, input::*, queue::*, radiance::*,
    reactive::*, sharpen::*, stream::*, upscale::*,
};
use framelift_test_display::Fault;
use proptest::prelude::*;

use super::{Shape, edits, offsets, seeded, taken};
use crate::presenter::lend_queue;
use crate::rig::Rig;
use crate::{init, ok};

const SIZE: fl_size = fl_size { width: 48, height: 32 };

fn fuzz<Parent, Desc, Made>(
    create: unsafe extern "C" fn(*mut Parent, *const Desc, *mut *mut Made) -> fl_result,
    parent: *mut Parent,
    desc: &Desc,
    sound: Vec<usize>,
) {
    let (shape, mut made) = (Shape { images: Vec::new(), sound }, null_mut());
    // SAFETY: every pointer is to a live value of its type.
    assert_eq!(unsafe { create(parent, desc, &mut made) }, FL_OUT_OF_MEMORY, "{}", crate::last_error());
    proptest!(seeded(300), |(edits in edits())| {
        let mut made = std::ptr::dangling_mut();
        // SAFETY: as above.
        let result = unsafe { create(parent, &raw const shape.mangle(desc, &edits, true).0, &mut made) };
        prop_assert!(!taken(result) && made.is_null());
    });
}

#[test]
fn any_description_is_refused_or_gets_as_far_as_allocating() {
    let rig = Rig::new();
    let (device, queue) = (rig.device, lend_queue(&rig));
    rig.monitor().faults.inject(Fault::OutOfMemoryForGood, 0);
    let upscaler = init!(fl_upscaler_desc { display_size: SIZE });
    fuzz(fl_upscaler_create, device, &upscaler, Vec::new());
    fuzz(fl_upscaler_create, device, &fl_upscaler_desc { model: FL_UPSCALE_NEURAL, ..upscaler }, Vec::new());
    fuzz(fl_checker_create, device, &upscaler, Vec::new());
    fuzz(fl_generator_create, device, &init!(fl_generator_desc { display_size: SIZE }), Vec::new());
    fuzz(fl_stream_create, queue, &init!(fl_generator_desc { display_size: SIZE }), Vec::new());
    fuzz(fl_denoiser_create, device, &init!(fl_denoiser_desc { max_size: SIZE, signals: 127 }), Vec::new());
    fuzz(fl_composer_create, device, &init!(fl_composer_desc { max_size: SIZE }), Vec::new());
    fuzz(fl_flow_create, device, &init!(fl_flow_desc { max_size: SIZE }), Vec::new());
    fuzz(fl_sharpener_create, device, &init!(fl_sharpener_desc { max_size: SIZE }), Vec::new());
    fuzz(fl_reactive_create, device, &init!(fl_reactive_desc {}), Vec::new());
    fuzz(fl_radiance_create, device, &init!(fl_radiance_desc { max_queries: 9, max_training_samples: 9 }), Vec::new());
    // The host's word is taken for its queue's family.
    fuzz(fl_queue_create, device, &rig.queue_desc(), offsets!(fl_queue_desc: queue, family, lock));
    ok(fl_queue_destroy(queue));
}

#[test]
fn a_device_is_refused_or_answers() {
    let rig = Rig::new();
    let sound = offsets!(fl_device_desc: get_instance_proc_addr, get_device_proc_addr, instance, physical_device, device,
        allocation_callbacks);
    let shape = Shape { images: Vec::new(), sound };
    proptest!(seeded(100), |(edits in edits(), format in super::word())| {
        let (desc, mut device) = (shape.mangle(&rig.desc, &edits, true), null_mut());
        // SAFETY: every pointer that is followed is to a live value of its type; nothing is allocated.
        unsafe {
            let is_made = taken(fl_device_create(&raw const desc.0, &mut device));
            prop_assert_eq!(taken(fl_device_capabilities(device, &mut init!(fl_capabilities {}))), is_made);
            taken(fl_device_writes_directly(device, ash::vk::Format::from_raw(format as i32), &mut 0));
            ok(fl_device_destroy(device));
        }
    });
}
