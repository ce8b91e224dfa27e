//! Each Vulkan call that can fail does so in turn.

use ash::vk;
use framelift::{Format, Size};
use framelift_c::{context::*, error::*, generate::*, image::*, queue::*, stream::*, upscale::*};
use framelift_test_display::{CONTEXT_PARTS, Fault};

use crate::rig::Rig;
use crate::{init, last_error, ok};

const SIZE: Size = Size::new(24, 12);

fn checked(result: fl_result) -> Result<(), fl_result> {
    if result == FL_OK { Ok(()) } else { Err(result) }
}

/// The handles of one run. Those whose creation fails stay null, which every destroying function ignores.
#[derive(Default)]
struct Run {
    context: *mut fl_context,
    queue: *mut fl_queue,
    stream: *mut fl_stream,
    output: fl_stream_output,
}

impl Run {
    fn play(
        &mut self,
        rig: &Rig,
        commands: vk::CommandBuffer,
        [previous, current]: [fl_image; 2],
    ) -> Result<(), fl_result> {
        let upscaler = init!(fl_upscaler_desc { display_size: SIZE.into(), model: FL_UPSCALE_SPATIAL });
        let generator =
            init!(fl_generator_desc { display_size: SIZE.into(), color_only: 1, output_format: current.format });
        let real = |id, color| fl_real_frame { id, time_ns: 1000 * id, color, ..crate::zeroed() };
        let pair = init!(fl_frame_pair { previous: real(1, previous), current: real(2, current) });
        // SAFETY: every pointer is to a live value of its type, and what the context records is never submitted.
        unsafe {
            checked(fl_upscaler_create(rig.device, &upscaler, &mut self.context))?;
            checked(fl_upscale(
                self.context,
                commands,
                0,
                &init!(fl_upscale_frame { color: previous, output: current }),
            ))?;
            checked(fl_queue_create(rig.device, &rig.queue_desc(), &mut self.queue))?;
            checked(fl_stream_create(self.queue, &generator, &mut self.stream))?;
            checked(fl_stream_submit(self.stream, &pair, &init!(fl_submission {}), &mut self.output))?;
            let mut ready = 0;
            checked(fl_ticket_wait(self.output.ticket, u64::MAX, &mut ready))?;
            assert_eq!(ready, 1);
        }
        Ok(())
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        // SAFETY: the context's work was never submitted, and nothing reads the ticket's image.
        unsafe {
            if !self.output.ticket.is_null() {
                ok(fl_ticket_finish(self.output.ticket, FL_FATE_DROPPED, fl_sync_point::default()));
            }
            ok(fl_stream_destroy(self.stream));
            ok(fl_queue_destroy(self.queue));
            ok(fl_context_destroy(self.context));
        }
    }
}

#[test]
fn whichever_call_fails_its_code_comes_back_and_destroying_frees_everything() {
    for fault in Fault::ALL {
        let mut rig = Rig::with_validation(fault.can_be_validated());
        let (images, monitor) =
            ([0.2, 0.4].map(|level| rig.image(Format::Rgba16Float, SIZE, |_, _| [level; 4])), rig.monitor());
        if fault != Fault::OutOfMemory {
            monitor.faults.exempt(CONTEXT_PARTS);
        }
        // It keeps the pipelines alive, so that no other run compiles them.
        let mut first = Run::default();
        rig.rehearse(|commands| first.play(&rig, commands, images).unwrap());
        let (before, mut failures) = (monitor.faults.live(), 0);
        for passing in 0.. {
            let mut result = Ok(());
            rig.rehearse(|commands| {
                monitor.faults.inject(fault, passing);
                result = Run::default().play(&rig, commands, images);
            });
            let Some(command) = monitor.faults.mend() else { break };
            let case = format!("{fault:?} in call {passing}, {command}: {}", last_error());
            match fault {
                // Destroying asks whether the work is done, and succeeds on a lost device too.
                Fault::DeviceLost => assert!(matches!(result, Err(FL_DEVICE_LOST) | Ok(())), "{case}"),
                _ => assert_eq!(result, Err(FL_OUT_OF_MEMORY), "{case}"),
            }
            failures += u32::from(result.is_err());
            assert_eq!(monitor.faults.live(), before, "{case}");
        }
        assert!(failures > 0, "{fault:?}");
    }
}
