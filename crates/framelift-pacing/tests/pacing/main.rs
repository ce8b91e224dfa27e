//! The scheduler, the present policy and the simulator, through their public API.

mod field_cases;
mod figures;
mod governor;
mod link;
mod present_policy;
mod properties;
mod scheduler;

const MS: u64 = 1_000_000;

fn period_ns(rate_hz: f64) -> u64 {
    (1e9 / rate_hz).round() as u64
}
