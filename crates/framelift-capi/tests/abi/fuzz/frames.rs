//! Frames for each effect, for a stream and for the presenter.

use std::cell::Cell;
use std::ptr::null_mut;

use ash::vk;
use framelift::Format::{R32Float, Rg32Float, Rgba8Unorm, Rgba16Float};
use framelift::Size;
use framelift::vulkan::objects::{OwnedBuffer, Place};
use framelift_c::{
    check::*, compose::*, context::*, denoise::*, device::*, error::*, flow::*, generate::*, pacing::*, presenter::*,
    queue::*, radiance::*, reactive::*, sharpen::*, stream::*, upscale::*,
};
use framelift_test_display::headless_surface;
use proptest::prelude::*;

use super::{Shape, edits, offsets, seeded, taken};
use crate::effects::marble;
use crate::presenter::lend_queue;
use crate::rig::Rig;
use crate::{denoise, init, ok};

const SIZE: Size = Size::new(24, 12);
const CASES: u32 = 100;

type Create<Desc> = unsafe extern "C" fn(*mut fl_device, *const Desc, *mut *mut fl_context) -> fl_result;

struct Fuzzer {
    rig: Rig,
    /// Images may not be as described, so commands are recorded and never run. Otherwise they run, under validation.
    lies: bool,
}

impl Fuzzer {
    /// `record` is an effect's recording function, which takes `sound` as it is.
    fn effect<Desc, Frame>(
        &self,
        (create, desc): (Create<Desc>, Desc),
        (sound, shape): &(Frame, Shape),
        record: impl Fn(*mut fl_context, vk::CommandBuffer, *const Frame) -> fl_result,
    ) {
        let (mut context, lies, rig) = (null_mut(), self.lies, &self.rig);
        // SAFETY: every pointer is to a live value of its type.
        ok(unsafe { create(rig.device, &desc, &mut context) });
        rig.rehearse(|commands| ok(record(context, commands, sound)));
        // SAFETY: a rehearsal is never submitted.
        ok(unsafe { fl_context_abandon(context, 0) });
        let verdicts = Cell::new([false; 2]);
        proptest!(seeded(CASES), |(edits in edits())| {
            let frame = shape.mangle(sound, &edits, lies);
            let call = |commands| {
                let mut seen = verdicts.get();
                seen[usize::from(taken(record(context, commands, &raw const frame.0)))] = true;
                verdicts.set(seen);
            };
            // SAFETY: a run waits, and a rehearsal is never submitted.
            unsafe {
                if lies { rig.rehearse(call) } else { rig.run(call) }
                ok(if lies { fl_context_abandon(context, 0) } else { fl_context_retire(context, 0) });
            }
        });
        assert_eq!(verdicts.get(), [true; 2], "some frames are refused, and some taken");
        // SAFETY: as above.
        ok(unsafe { fl_context_destroy(context) });
    }

    fn upscaling(&mut self) {
        let rig = &mut self.rig;
        let [color, opaque, output] = [0.0, 1.0, 0.0].map(|shift| rig.image(Rgba16Float, SIZE, marble(shift)));
        let mask = rig.image(R32Float, SIZE, marble(2.0));
        let frame = init!(fl_upscale_frame {
            color: color,
            depth: mask,
            motion: rig.image(Rg32Float, SIZE, marble(3.0)),
            output: output,
            reactive: mask,
            transparency: mask,
            camera: denoise::wall(rig).camera,
        });
        let images = offsets!(fl_upscale_frame: color, depth, motion, output, reactive, transparency, exposure_image);
        let frame = (frame, Shape::with_images(images));
        let desc = |model| init!(fl_upscaler_desc { display_size: SIZE.into(), model: model });
        let sharp = (
            init!(fl_sharpen_frame { color: color, output: output }),
            Shape::with_images(offsets!(fl_sharpen_frame: color, output)),
        );
        let reactive =
            init!(fl_reactive_frame { opaque: opaque, color: color, output: rig.image(Rgba8Unorm, SIZE, marble(0.0)) });
        let reactive = (reactive, Shape::with_images(offsets!(fl_reactive_frame: opaque, color, output)));
        // SAFETY: every pointer is to a live value of its type, and the commands are recording.
        unsafe {
            for model in [FL_UPSCALE_SPATIAL, FL_UPSCALE_TEMPORAL, FL_UPSCALE_LITE] {
                self.effect((fl_upscaler_create, desc(model)), &frame, |it, commands, frame| {
                    fl_upscale(it, commands, 0, frame)
                });
            }
            self.effect((fl_checker_create, desc(0)), &frame, |it, commands, frame| {
                ok(fl_checker_get_findings(it, &mut init!(fl_findings {})));
                fl_check(it, commands, 0, frame, (*frame).exposure)
            });
            let desc = init!(fl_sharpener_desc { max_size: SIZE.into() });
            self.effect((fl_sharpener_create, desc), &sharp, |it, commands, frame| fl_sharpen(it, commands, 0, frame));
            let desc = init!(fl_reactive_desc { format: vk::Format::R8G8B8A8_UNORM });
            self.effect((fl_reactive_create, desc), &reactive, |it, commands, frame| {
                fl_make_reactive(it, commands, 0, frame)
            });
        }
    }

    fn generation(&mut self) {
        let (pair, rig) = (pair(&mut self.rig), &mut self.rig);
        let (output, played) = (rig.image(Rgba8Unorm, SIZE, marble(0.0)), Cell::new(0));
        let flow = init!(fl_flow_frame {
            previous: pair.0.previous.color,
            current: pair.0.current.color,
            output: rig.image(Rg32Float, SIZE, marble(0.0)),
        });
        let flow = (flow, Shape::with_images(offsets!(fl_flow_frame: previous, current, output)));
        // SAFETY: every pointer is to a live value of its type, and the commands are recording.
        unsafe {
            let desc = init!(fl_generator_desc { display_size: SIZE.into() });
            self.effect((fl_generator_create, desc), &pair, |it, commands, pair| {
                // Else the work on the last pair would serve this one.
                let mut pair = Box::new(super::Roomy(pair.read(), [0; 4096]));
                let shift = played.replace(played.get() + 1);
                for real in [&mut pair.0.previous, &mut pair.0.current] {
                    (real.id, real.time_ns) = (real.id.wrapping_add(shift), real.time_ns.wrapping_add(1000 * shift));
                }
                let time_ns = pair.0.previous.time_ns.midpoint(pair.0.current.time_ns);
                fl_generate(it, commands, 0, &raw const pair.0, time_ns, &output, null_mut())
            });
            let desc = init!(fl_flow_desc { max_size: SIZE.into() });
            self.effect((fl_flow_create, desc), &flow, |it, commands, frame| fl_find_flow(it, commands, 0, frame));
        }
    }

    fn light(&mut self) {
        let rig = &mut self.rig;
        let wall = denoise::wall(rig);
        let mut images = offsets!(fl_denoise_frame: depth, normal_roughness, motion, diffuse_albedo, specular_albedo);
        let signals = offsets!(fl_denoise_frame: direct_diffuse, indirect_diffuse, direct_specular, indirect_specular,
            dominant_light, ambient_occlusion, specular_occlusion);
        let sides = offsets!(fl_signal: input, output);
        images.extend(signals.iter().flat_map(|signal| sides.iter().map(move |side| signal + side)));
        let terms = init!(fl_compose_frame {
            output: wall.motion,
            indirect_diffuse: wall.indirect_diffuse.output,
            diffuse_albedo: wall.diffuse_albedo,
        });
        let named = offsets!(fl_compose_frame: output, emission, direct_diffuse, indirect_diffuse, diffuse_albedo,
            direct_specular, indirect_specular, specular_albedo, unshadowed_light, light_visibility);
        let (size, wall, terms) =
            (wall.depth.size, (wall, Shape::with_images(images)), (terms, Shape::with_images(named)));
        // SAFETY: every pointer is to a live value of its type, and the commands are recording.
        unsafe {
            self.effect((fl_denoiser_create, denoise::desc()), &wall, |it, commands, frame| {
                taken(fl_denoise_validate(self.rig.device, &denoise::desc(), frame, &mut init!(fl_denoise_report {})));
                fl_denoise(it, commands, 0, frame)
            });
            let desc = init!(fl_composer_desc { max_size: size });
            self.effect((fl_composer_create, desc), &terms, |it, commands, frame| fl_compose(it, commands, 0, frame));
        }
    }

    fn radiance(&self) {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        let mut memory = OwnedBuffer::new(&self.rig.wrapped, "parts", 5 * 256, usage, Place::Host).unwrap();
        let (mut frame, mut shape) = (init!(fl_radiance_frame { keep_counters: 1 }), Shape::default());
        let fl_radiance_frame { queries, results, training_points, training_targets, counters, .. } = &mut frame;
        for (part, index) in [queries, results, training_points, training_targets, counters].into_iter().zip(0..) {
            *part = fl_buffer { buffer: *memory.buffer, offset: 256 * index, bytes: 256, usage, ..Default::default() };
        }
        let sound_bytes = if self.lies { size_of::<vk::Buffer>() } else { size_of::<fl_buffer>() };
        let starts = offsets!(fl_radiance_frame: queries, results, training_points, training_targets, counters);
        shape.sound.extend(starts.into_iter().flat_map(|start| (start..start + sound_bytes).step_by(8)));
        // SAFETY: the buffer is idle at first; every pointer is to a live value of its type, and the commands are recording.
        unsafe {
            memory.contents().iter_mut().zip(0_usize..).for_each(|(byte, index)| *byte = (index * index % 251) as u8);
            let desc = init!(fl_radiance_desc { max_queries: 16, max_training_samples: 16, cells: 64 });
            self.effect((fl_radiance_create, desc), &(frame, shape), |it, commands, frame| {
                fl_cache_radiance(it, commands, 0, frame)
            });
        }
    }

    fn all(lies: bool) {
        let mut fuzzer = Self { rig: Rig::with_validation(!lies), lies };
        fuzzer.upscaling();
        fuzzer.generation();
        fuzzer.light();
        fuzzer.radiance();
    }
}

/// Two frames with every image that any HUD mode takes.
fn pair(rig: &mut Rig) -> (fl_frame_pair, Shape) {
    let camera = denoise::wall(rig).camera;
    let [previous, current] = [1, 2].map(|id| fl_real_frame {
        id,
        time_ns: 1000 * id,
        color: rig.image(Rgba8Unorm, SIZE, marble(id as f32)),
        depth: rig.image(R32Float, SIZE, marble(0.0)),
        motion: rig.image(Rg32Float, SIZE, marble(0.0)),
        ui: rig.image(Rgba8Unorm, SIZE, marble(5.0)),
        hudless: rig.image(Rgba8Unorm, SIZE, marble(id as f32)),
        camera,
        ..crate::zeroed()
    });
    let frames = offsets!(fl_frame_pair: previous, current);
    let planes = offsets!(fl_real_frame: color, depth, motion, ui, hudless);
    let mut images = offsets!(fl_frame_pair: distortion);
    images.extend(frames.iter().flat_map(|frame| planes.iter().map(move |plane| frame + plane)));
    let distortion = rig.image(Rgba16Float, SIZE, |_, _| [0.01; 4]);
    (init!(fl_frame_pair { previous: previous, current: current, distortion: distortion }), Shape::with_images(images))
}

#[test]
#[ignore = "lavapipe takes a minute to compile all of these"]
fn any_frame_is_refused_or_runs_with_validation_silent() {
    Fuzzer::all(false);
}

#[test]
fn any_description_of_an_image_or_a_buffer_is_refused_or_recorded() {
    Fuzzer::all(true);
}

#[test]
fn any_submission_is_refused_or_gives_tickets_that_complete() {
    let mut rig = Rig::new();
    let ((pair, shape), queue, mut stream) = (pair(&mut rig), lend_queue(&rig), null_mut());
    let points = offsets!(fl_submission: previous_ready.semaphore, current_ready.semaphore);
    let (submission, points) = (init!(fl_submission {}), Shape { images: Vec::new(), sound: points });
    // SAFETY: every pointer is to a live value of its type, and each ticket is waited for.
    unsafe {
        ok(fl_stream_create(queue, &init!(fl_generator_desc { display_size: SIZE.into() }), &mut stream));
        let submit = |pair: *const fl_frame_pair, submission: *const fl_submission| {
            let mut outputs = [fl_stream_output::default(); FL_MAX_SAMPLES];
            let is_taken = taken(fl_stream_submit(stream, pair, submission, outputs.as_mut_ptr()));
            for output in outputs.iter().filter(|output| !output.ticket.is_null()) {
                let mut ready = 0;
                ok(fl_ticket_wait(output.ticket, u64::MAX, &mut ready));
                ok(fl_ticket_finish(output.ticket, FL_FATE_BYPASSED, fl_sync_point::default()));
                assert!(is_taken && ready == 1);
            }
            is_taken
        };
        proptest!(seeded(CASES), |(edits in edits(), split in 0..4_usize)| {
            // A reset, so that the last case's times do not count against this one's.
            assert!(submit(&fl_frame_pair { reset: 1, ..std::ptr::read(&pair) }, &submission));
            let (first, rest) = edits.split_at(split.min(edits.len()));
            submit(&raw const shape.mangle(&pair, first, false).0, &raw const points.mangle(&submission, rest, false).0);
        });
        ok(fl_stream_destroy(stream));
        ok(fl_queue_destroy(queue));
    }
}

#[test]
fn any_presentation_or_pacing_is_refused_or_taken() {
    let mut rig = Rig::new();
    let ((pair, shape), queue, surface) = (pair(&mut rig), lend_queue(&rig), headless_surface(&rig.host.instance));
    let pacing = init!(fl_scheduler_desc { refresh_hz: 240.0, factor: 2 });
    let desc = init!(fl_presenter_desc { surface: surface, pacing: &pacing, feedback: FL_FEEDBACK_DISPLAY_TIMING });
    // The host's word is taken for which feedback it enabled.
    let sound = offsets!(fl_presenter_desc: surface, pacing, feedback);
    let described = Shape { images: Vec::new(), sound };
    rig.monitor().set_display(framelift::pacing::Display::fixed(240.0));
    // SAFETY: every pointer is to a live value of its type, and the images and the surface outlive each presenter.
    unsafe {
        proptest!(seeded(CASES / 4), |(changes in [edits(), edits(), edits()], how in 0..4)| {
            let (mut presenter, [for_desc, for_pacing, for_pair]) = (null_mut(), &changes);
            let desc = described.mangle(&desc, if how == 0 { for_desc } else { &[] }, false);
            if taken(fl_presenter_create(queue, &raw const desc.0, &mut presenter)) {
                let pacing = Shape::default().mangle(&pacing, for_pacing, false);
                let change = if how % 2 == 0 { fl_presenter_configure } else { fl_presenter_set_display };
                taken(change(presenter, &raw const pacing.0));
                for id in 1..=4 {
                    let mut pair = std::ptr::read(&pair);
                    if id % 2 == 1 {
                        std::mem::swap(&mut pair.previous, &mut pair.current);
                    }
                    (pair.current.id, pair.current.time_ns) = (id, fl_now_ns());
                    let pair = shape.mangle(&pair, if id == 3 { for_pair } else { &[] }, false);
                    taken(fl_presenter_present(presenter, &raw const pair.0, &init!(fl_presentation {})));
                    std::thread::sleep(std::time::Duration::from_millis(5));
                }
            }
            ok(fl_presenter_destroy(presenter));
        });
        ok(fl_queue_destroy(queue));
        let instance = &rig.host.instance;
        ash::khr::surface::Instance::new(&instance.entry, &instance.raw).destroy_surface(surface, None);
    }
}
