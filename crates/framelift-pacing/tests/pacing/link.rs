use framelift_pacing::link::{DisplayLink, nanoseconds};
use framelift_pacing::{Config, Display, Outcome, Scheduler, SourceFrame};

/// The link starts at another rate than the scheduler was told, and then changes. As on one thread, the host renders
/// within an update and sees a result only in the next.
#[test]
fn a_display_link_gets_a_picture_for_each_refresh_at_each_of_its_rates() {
    for latency in [1.0, 2.0] {
        let told = Display::fixed(75.0);
        let (scheduler, mut link) = (Scheduler::new(Config::default(), told).unwrap(), DisplayLink::new(told));
        let (mut now_s, mut id) = (86_400.0, 0);
        for (rate_hz, factor) in [(120.0, 3), (60.0, 2)] {
            let mut delays_ns = Vec::new();
            for update in 0..360 {
                now_s += 1.0 / rate_hz;
                let (now_ns, visible_s) = (nanoseconds(now_s), now_s + (1.0 + latency) / rate_hz);
                scheduler.finish(id, Outcome::Ready, now_ns);
                let present = link.update(&scheduler, now_s + 0.9 / rate_hz, visible_s);
                present.inspect(|present| scheduler.shown(present.id, nanoseconds(visible_s)));
                delays_ns.push(present.map(|present| nanoseconds(visible_s) - present.time_ns));
                if update % factor == 0 {
                    id += 1;
                    scheduler.submit(SourceFrame::new(id, now_ns), now_ns).unwrap();
                }
            }
            let steady: Option<Vec<_>> = delays_ns[240..].iter().copied().collect();
            let steady = steady.unwrap_or_else(|| panic!("{rate_hz} Hz, latency {latency}: {delays_ns:?}"));
            assert!(steady.windows(2).all(|pair| pair[0].abs_diff(pair[1]) < crate::MS), "{steady:?}");
            assert!((scheduler.stats().refresh_hz - rate_hz).abs() < 0.1);
        }
    }
}
