/// The presenter's clock, in nanoseconds. On Linux and Android it is `CLOCK_MONOTONIC`, as display timing's is.
#[cfg(any(target_os = "linux", target_os = "android"))]
pub fn now_ns() -> u64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// The presenter's clock, in nanoseconds.
#[cfg(not(any(target_os = "linux", target_os = "android")))]
pub fn now_ns() -> u64 {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed().as_nanos() as u64 + 1
}

/// Whether times from `VK_GOOGLE_display_timing` are on this clock.
pub const MATCHES_DISPLAY_TIMING: bool = cfg!(any(target_os = "linux", target_os = "android"));
