//! Result codes, the last error and the log.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{PoisonError, RwLock};

use framelift::{Error, Result};

/// FL_OK, or why a call failed.
pub type fl_result = i32;
pub const FL_OK: fl_result = 0;
/// An argument was refused.
pub const FL_INVALID: fl_result = 1;
/// The device lacks something that the call needs.
pub const FL_UNSUPPORTED: fl_result = 2;
pub const FL_OUT_OF_MEMORY: fl_result = 3;
/// Destroy everything, and create it again on a new device.
pub const FL_DEVICE_LOST: fl_result = 4;
/// Vulkan failed in another way, or framelift has a bug.
pub const FL_FAILED: fl_result = 5;

/// Gets the message of each call that fails, on that call's thread. The text lives until it returns.
pub type fl_log_callback = Option<unsafe extern "C" fn(user: *mut c_void, result: fl_result, message: *const c_char)>;

/// A pointer of the host's, which it promises that any thread may use.
#[derive(Clone, Copy)]
pub(crate) struct UserData(pub *mut c_void);
// SAFETY: the host's promise.
unsafe impl Send for UserData {}
// SAFETY: the host's promise.
unsafe impl Sync for UserData {}

static LOG: RwLock<(fl_log_callback, UserData)> = RwLock::new((None, UserData(std::ptr::null_mut())));

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why this thread's latest failed call failed: the field, its value and the fix. Never null. The text lives until
/// another call fails on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn fl_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Sets the one log callback of the process; null removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_set_log_callback(callback: fl_log_callback, user: *mut c_void) {
    *LOG.write().unwrap_or_else(PoisonError::into_inner) = (callback, UserData(user));
}

/// Runs the body of a C function, and lets no panic out of it.
pub(crate) fn guard(body: impl FnOnce() -> Result<()>) -> fl_result {
    let error = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return FL_OK,
        Ok(Err(error)) => error,
        Err(panic) => {
            let text = panic.downcast_ref().copied().or(panic.downcast_ref().map(String::as_str));
            Error::Backend(format!("framelift has a bug: {}", text.unwrap_or("it panicked")))
        }
    };
    let result = match error {
        Error::Invalid { .. } => FL_INVALID,
        Error::Unsupported(_) => FL_UNSUPPORTED,
        Error::OutOfMemory(_) => FL_OUT_OF_MEMORY,
        Error::DeviceLost => FL_DEVICE_LOST,
        _ => FL_FAILED,
    };
    let message = CString::new(error.to_string()).unwrap_or_default();
    let log = *LOG.read().unwrap_or_else(PoisonError::into_inner);
    if let (Some(callback), user) = log {
        // SAFETY: the host gave the callback and its data together.
        unsafe { callback(user.0, result, message.as_ptr()) }
    }
    // A thread that is ending has lost its storage, and with it any use for the text.
    LAST_ERROR.try_with(|last| last.replace(message)).ok();
    result
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        assert_eq!(guard(|| panic!("step {}", 7)), FL_FAILED);
        // SAFETY: the text is never null, and no other call has failed since.
        assert_eq!(unsafe { CStr::from_ptr(fl_last_error()) }, c"framelift has a bug: step 7");
    }
}
