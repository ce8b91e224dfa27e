//! Dynamic resolution.

use std::sync::Mutex;

use framelift::pacing::{Governor, GovernorConfig};

use crate::error::{fl_result, guard};
use crate::handles::{Handles, lock};
use crate::input::{fl_size, given, out, read};
use crate::pacing::refused;

/// Picks the largest render size whose frames meet a target time.
pub struct fl_governor;

static GOVERNORS: Handles<fl_governor, Mutex<Governor>> = Handles::new("governor");

#[repr(C)]
pub struct fl_governor_desc {
    pub struct_size: u32,
    pub version: u32,
    pub display_size: fl_size,
    /// The most GPU time that a frame should take.
    pub target_ns: u64,
    /// Of display size to render size. The defaults are 1 and 2.
    pub min_ratio: f32,
    pub max_ratio: f32,
}

impl fl_governor_desc {
    fn to_rust(&self) -> GovernorConfig {
        let usual = GovernorConfig::new([self.display_size.width, self.display_size.height], self.target_ns);
        let [min_ratio, max_ratio] = [(self.min_ratio, usual.min_ratio), (self.max_ratio, usual.max_ratio)]
            .map(|(asked, usual)| given(asked).unwrap_or(usual));
        GovernorConfig { min_ratio, max_ratio, ..usual }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_governor_create(
    desc: *const fl_governor_desc,
    governor: *mut *mut fl_governor,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        GOVERNORS.create(governor, || Governor::new(read("desc", desc)?.to_rust()).map(Mutex::new).map_err(refused))
    }
}

/// Takes a new target or new limits, and goes on from the present ratio.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_governor_configure(governor: *mut fl_governor, desc: *const fl_governor_desc) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| lock(&*GOVERNORS.get(governor)?)?.configure(unsafe { read("desc", desc) }?.to_rust()).map_err(refused))
}

/// Takes a frame's GPU time, however late, and the size that it was rendered at.
#[unsafe(no_mangle)]
pub extern "C" fn fl_governor_measured(governor: *mut fl_governor, render_size: fl_size, gpu_ns: u64) -> fl_result {
    guard(|| {
        lock(&*GOVERNORS.get(governor)?)?.measured([render_size.width, render_size.height], gpu_ns).map_err(refused)
    })
}

/// The size to render the next frame at.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_governor_render_size(governor: *mut fl_governor, render_size: *mut fl_size) -> fl_result {
    guard(|| {
        let [width, height] = lock(&*GOVERNORS.get(governor)?)?.render_size();
        // SAFETY: the caller's promise.
        unsafe { out("render_size", render_size) }?.write(fl_size { width, height });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn fl_governor_destroy(governor: *mut fl_governor) -> fl_result {
    guard(|| GOVERNORS.destroy(governor))
}
