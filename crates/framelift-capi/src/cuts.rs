//! Tells a host when to reset history.

use std::sync::Mutex;

use framelift::upscale::{CameraCut, CameraCutLimits, Presence, PresenceWatch};
use framelift::{Camera, ensure_within};

use crate::error::{fl_result, guard};
use crate::handles::{Handles, lock};
use crate::input::{fl_camera, given, out, read, truth};

/// Why two cameras cannot be one shot.
pub type fl_cut = u32;
pub const FL_CUT_NONE: fl_cut = 0;
/// A matrix is not finite, or the view has no inverse.
pub const FL_CUT_NOT_FINITE: fl_cut = 1;
pub const FL_CUT_JUMP: fl_cut = 2;
pub const FL_CUT_TURN: fl_cut = 3;
/// The field of view changed too much, or the projection between perspective and orthographic.
pub const FL_CUT_LENS: fl_cut = 4;

/// Two frames' cameras, and the most that a camera may change without it being a cut.
#[repr(C)]
pub struct fl_camera_pair {
    pub struct_size: u32,
    pub version: u32,
    pub previous: fl_camera,
    pub current: fl_camera,
    /// In the world's units. The default is 256.
    pub max_jump: f32,
    /// The default is a right angle.
    pub max_turn_rad: f32,
    /// Of the vertical field of view. The default is 0.35.
    pub max_lens_rad: f32,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_classify_cut(pair: *const fl_camera_pair, cut: *mut fl_cut) -> fl_result {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (pair, usual) = (read("pair", pair)?, CameraCutLimits::default());
        let limit = |field, value, usual| {
            ensure_within(field, value, 0.0..=f32::INFINITY).map(|()| given(value).unwrap_or(usual))
        };
        let limits = CameraCutLimits {
            jump: limit("max_jump", pair.max_jump, usual.jump)?,
            turn_rad: limit("max_turn_rad", pair.max_turn_rad, usual.turn_rad)?,
            lens_rad: limit("max_lens_rad", pair.max_lens_rad, usual.lens_rad)?,
        };
        let [previous, current] =
            [pair.previous, pair.current].map(|fl_camera { view, projection }| Camera { view, projection });
        out("cut", cut)?.write(match limits.classify(&previous, &current) {
            None => FL_CUT_NONE,
            Some(CameraCut::NotFinite) => FL_CUT_NOT_FINITE,
            Some(CameraCut::Jump) => FL_CUT_JUMP,
            Some(CameraCut::Turn) => FL_CUT_TURN,
            Some(CameraCut::Lens) => FL_CUT_LENS,
        });
        Ok(())
    })
}

/// Asks for a reset when focus, visibility or presentation has come or gone, even if it came back between two frames.
pub struct fl_presence;

static WATCHES: Handles<fl_presence, Mutex<PresenceWatch>> = Handles::new("presence");

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_presence_create(presence: *mut *mut fl_presence) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe { WATCHES.create(presence, || Ok(Mutex::default())) }
}

/// Notes the window's state, on each event or each frame.
#[unsafe(no_mangle)]
pub extern "C" fn fl_presence_observe(
    presence: *mut fl_presence,
    focused: u32,
    visible: u32,
    presenting: u32,
) -> fl_result {
    guard(|| {
        let now = Presence {
            focused: truth("focused", focused)?,
            visible: truth("visible", visible)?,
            presenting: truth("presenting", presenting)?,
        };
        lock(&*WATCHES.get(presence)?)?.observe(now);
        Ok(())
    })
}

/// Whether the next frame is to be a reset. It says so once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_presence_take_reset(presence: *mut fl_presence, reset: *mut u32) -> fl_result {
    guard(|| {
        // SAFETY: the caller's promise.
        unsafe { out("reset", reset) }?.write(lock(&*WATCHES.get(presence)?)?.take_reset().into());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn fl_presence_destroy(presence: *mut fl_presence) -> fl_result {
    guard(|| WATCHES.destroy(presence))
}
