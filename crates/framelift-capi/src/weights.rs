//! Retrained weights.

use std::ffi::c_void;

use framelift::Result;
use framelift::neural::Weights;

use crate::error::{fl_result, guard};
use crate::handles::Handles;
use crate::input::array;

/// A checked model file.
pub struct fl_weights;

static WEIGHTS: Handles<fl_weights, Weights> = Handles::new("weights");

/// The weights behind a handle that may be null.
pub(crate) fn given(weights: *mut fl_weights) -> Result<Option<Weights>> {
    Ok((!weights.is_null()).then(|| WEIGHTS.get(weights)).transpose()?.as_deref().cloned())
}

/// Reads the bytes of a safetensors file that framelift's training wrote, and keeps no pointer to them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_weights_load(file: *const c_void, bytes: u32, weights: *mut *mut fl_weights) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe { WEIGHTS.create(weights, || Weights::load(array("file", file.cast(), bytes)?)) }
}

/// Contexts made with the weights may outlive them.
#[unsafe(no_mangle)]
pub extern "C" fn fl_weights_destroy(weights: *mut fl_weights) -> fl_result {
    guard(|| WEIGHTS.destroy(weights))
}
