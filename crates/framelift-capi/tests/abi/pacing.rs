use std::ptr::null_mut;

use framelift_c::pacing::*;

use crate::{init, ok, refused};

const MS: u64 = 1_000_000;

#[test]
fn a_steady_source_is_doubled_onto_every_refresh() {
    let desc = init!(fl_scheduler_desc { refresh_hz: 100.0, factor: 2 });
    let (mut request, mut decision, mut stats) =
        (init!(fl_request {}), init!(fl_decision {}), init!(fl_pacing_stats {}));
    let (mut scheduler, mut shown, mut in_use) = (null_mut(), Vec::new(), 1);
    // SAFETY: every pointer is to a live value of its type.
    unsafe {
        ok(fl_scheduler_create(&desc, &mut scheduler));
        for quarter in 4000..8000 {
            let (now_ns, id) = (quarter * MS / 4, quarter / 80);
            match quarter % 80 {
                0 => ok(fl_scheduler_submit(scheduler, id, now_ns, 0, now_ns, &mut request)),
                8 if request.count > 0 => ok(fl_scheduler_finish(scheduler, id, 0, now_ns)),
                _ => {}
            }
            ok(fl_scheduler_decide(scheduler, now_ns, &mut decision));
            if decision.present_id != 0 {
                ok(fl_scheduler_shown(scheduler, decision.present_id, decision.visible_ns));
                shown.push((decision.visible_ns, decision.generated));
            }
        }
        ok(fl_scheduler_get_stats(scheduler, &mut stats));
        ok(fl_scheduler_is_in_use(scheduler, 60, &mut in_use));
        refused(fl_scheduler_submit(scheduler, 3, 2100 * MS, 0, 2100 * MS, &mut request), "id is 3");
        refused(fl_scheduler_set_display(scheduler, &init!(fl_scheduler_desc {})), "rate_hz is 0");

        ok(fl_scheduler_configure(scheduler, &init!(fl_scheduler_desc { factor: 1 })));
        ok(fl_scheduler_submit(scheduler, 100, 2000 * MS, 0, 2000 * MS, &mut request));
        assert_eq!((request.count, request.bypass), (0, FL_BYPASS_OFF));
        ok(fl_scheduler_destroy(scheduler));
    }
    assert!(stats.source_frames == 50 && stats.presented_generated >= 45 && in_use == 0);
    for pair in shown[20..].windows(2) {
        assert!((pair[1].0 - pair[0].0).abs_diff(10 * MS) < MS / 100 && pair[0].1 != pair[1].1, "{pair:?}");
    }
}
