use std::ptr::null_mut;

use ash::vk;
use framelift::vulkan::objects::{OwnedBuffer, Place};
use framelift_c::{context::*, radiance::*};

use crate::rig::Rig;
use crate::{init, ok, refused};

#[test]
fn the_radiance_cache_answers_from_parts_of_one_buffer() {
    let (rig, mut context) = (Rig::new(), null_mut());
    let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
    let mut memory = OwnedBuffer::new(&rig.wrapped, "parts", 5 * 256, usage, Place::Host).unwrap();
    let [queries, results, training_points, training_targets, counters] = [0, 1, 2, 3, 4].map(|part| fl_buffer {
        buffer: *memory.buffer,
        offset: 256 * part,
        bytes: 256,
        usage,
        ..Default::default()
    });
    let frame = |counters| {
        init!(fl_radiance_frame {
            queries: queries,
            results: results,
            training_points: training_points,
            training_targets: training_targets,
            counters: counters,
        })
    };
    let stageless = fl_buffer_state { access: vk::AccessFlags::SHADER_WRITE, ..Default::default() };
    let unfit = [
        (fl_buffer { bytes: 4, ..counters }, "counters is 4 bytes long"),
        (fl_buffer { bytes: vk::WHOLE_SIZE, ..counters }, "counters is VK_WHOLE_SIZE"),
        (fl_buffer { buffer: vk::Buffer::null(), ..counters }, "counters is a null handle"),
        (fl_buffer { usage: vk::BufferUsageFlags::UNIFORM_BUFFER, ..counters }, "without storage usage"),
        (fl_buffer { before: stageless, ..counters }, "counters is in state"),
        (results, "the same memory as results"),
    ];
    let point = fl_surface_point { position: [1.0, 2.0, 3.0], normal: [0, 127, 0, 0] };
    // SAFETY: every pointer is to a live value of its type, each part is aligned and in the buffer, and each run waits.
    unsafe {
        let start = memory.contents().as_mut_ptr();
        let at = |part: fl_buffer| start.add(part.offset as usize);
        at(queries).cast::<fl_surface_point>().write(point);
        at(training_points).cast::<[fl_surface_point; 2]>().write([point; 2]);
        at(training_targets).cast::<[[f32; 4]; 2]>().write([[1.0, 2.0, 4.0, 0.0], [3.0, 4.0, 8.0, 0.0]]);
        at(counters).cast::<[u32; 2]>().write([1, 2]);

        refused(fl_radiance_create(rig.device, &init!(fl_radiance_desc {}), &mut context), "max_queries is 0");
        let desc = init!(fl_radiance_desc { max_queries: 16, max_training_samples: 16, cells: 64 });
        ok(fl_radiance_create(rig.device, &desc, &mut context));
        rig.run(|commands| {
            unfit
                .iter()
                .for_each(|&(part, words)| refused(fl_cache_radiance(context, commands, 0, &frame(part)), words));
            let wild = fl_radiance_frame { memory_frames: f32::NAN, ..frame(counters) };
            refused(fl_cache_radiance(context, commands, 0, &wild), "memory_frames is NaN");
            ok(fl_cache_radiance(context, commands, 0, &frame(counters)));
        });
        ok(fl_context_destroy(context));
        let answer = at(results).cast::<[f32; 4]>().read();
        assert!(answer.iter().zip([2.0, 3.0, 6.0, 2.0]).all(|(got, mean)| (got - mean).abs() < 1e-4), "{answer:?}");
        assert_eq!(at(counters).cast::<[u32; 2]>().read(), [0, 0]);
    }
}
