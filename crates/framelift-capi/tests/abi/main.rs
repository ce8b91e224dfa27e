//! The C interface, called as C would. `./dev test-c` runs the C example against the installed package.

mod calls;
mod denoise;
mod effects;
mod faults;
mod fuzz;
mod header;
mod models;
mod pacing;
mod presenter;
mod radiance;
mod rig;

use std::ffi::CStr;

use framelift_c::error::{FL_INVALID, FL_OK, fl_last_error, fl_result};

/// What `FL_INIT` and designated initialisers do in C.
macro_rules! init {
    ($type:ident { $($field:ident: $value:expr),* $(,)? }) => {
        $type { struct_size: size_of::<$type>() as u32, $($field: $value,)* ..crate::zeroed() }
    };
}
use init;

fn zeroed<T>() -> T {
    // SAFETY: it serves only the interface's structs, of which all zeros is a value.
    unsafe { std::mem::zeroed() }
}

fn last_error() -> String {
    // SAFETY: the text is never null.
    unsafe { CStr::from_ptr(fl_last_error()) }.to_string_lossy().into_owned()
}

#[track_caller]
fn ok(result: fl_result) {
    assert_eq!(result, FL_OK, "{}", last_error());
}

#[track_caller]
fn refused(result: fl_result, words: &str) {
    assert!(result == FL_INVALID && last_error().contains(words), "{result}: {}", last_error());
}
