//! What a game needs to build its graphics menu. Every text ends with a zero.

use std::ffi::c_char;
use std::sync::Mutex;

use framelift::catalog::{CATALOG, Here, Kind, Resolution, Settings, Value};
use framelift::{Capabilities, Error, Result};

use crate::device::{DEVICES, fl_device};
use crate::error::{fl_result, guard};
use crate::handles::{Handles, lock};
use crate::input::{fill, fl_size, out, read, string, text, truth};
use crate::upscale::fl_upscaler_desc;

/// A player's choices, on one device. Each model keeps its own.
pub struct fl_settings;

static SETTINGS: Handles<fl_settings, Mutex<(Settings, Here)>> = Handles::new("settings");

fn with_settings(settings: *mut fl_settings, work: impl FnOnce(&mut Settings, &Here) -> Result<()>) -> fl_result {
    guard(|| {
        let shared = SETTINGS.get(settings)?;
        let (settings, here) = &mut *lock(&shared)?;
        work(settings, here)
    })
}

fn past_the_end(index: u32, count: usize) -> Error {
    Error::invalid("index", index, format!("give one below {count}"))
}

#[repr(C)]
pub struct fl_settings_desc {
    pub struct_size: u32,
    pub version: u32,
    /// May be null, for a device with no optional feature.
    pub device: *mut fl_device,
    pub display_size: fl_size,
    /// The game gives no depth, motion or jitter.
    pub no_motion: u32,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_settings_create(
    desc: *const fl_settings_desc,
    settings: *mut *mut fl_settings,
) -> fl_result {
    // SAFETY: the caller's promise.
    unsafe {
        SETTINGS.create(settings, || {
            let desc = read("desc", desc)?;
            let capabilities = if desc.device.is_null() {
                Capabilities::BASELINE
            } else {
                DEVICES.get(desc.device)?.device.capabilities()
            };
            let here = Here {
                capabilities,
                display_size: desc.display_size.into(),
                has_motion: !truth("no_motion", desc.no_motion)?,
            };
            here.display_size.ensure_within("display_size", capabilities.max_size)?;
            Ok(Mutex::new((Settings::default(), here)))
        })
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn fl_settings_destroy(settings: *mut fl_settings) -> fl_result {
    guard(|| SETTINGS.destroy(settings))
}

pub const FL_MAX_CHOICES: usize = 16;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct fl_setting_choice {
    pub key: [c_char; 32],
    pub label: [c_char; 32],
    /// Why it cannot be had here; empty if it can.
    pub why_not: [c_char; 64],
}

/// One row of a menu, as it stands. Keys never change between releases; labels and help are in English.
#[repr(C)]
pub struct fl_setting {
    pub struct_size: u32,
    pub version: u32,
    pub key: [c_char; 64],
    pub label: [c_char; 64],
    pub help: [c_char; 160],
    pub visible: u32,
    /// For a slider. Numbers between steps are valid.
    pub number: f32,
    pub least: f32,
    pub most: f32,
    pub step: f32,
    /// For a list; `choice_count` is 0 for a slider.
    pub chosen: u32,
    pub choice_count: u32,
    pub choices: [fl_setting_choice; FL_MAX_CHOICES],
}

/// How many rows the catalog has.
#[unsafe(no_mangle)]
pub extern "C" fn fl_setting_count() -> u32 {
    CATALOG.len() as u32
}

/// Read every row again after any change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_settings_get_row(
    settings: *mut fl_settings,
    index: u32,
    row: *mut fl_setting,
) -> fl_result {
    with_settings(settings, |settings, here| {
        let setting = CATALOG.get(index as usize).ok_or_else(|| past_the_end(index, CATALOG.len()))?;
        // SAFETY: the caller's promise.
        let (row, value) = (unsafe { fill("row", row) }?, settings.value(setting));
        (row.key, row.label, row.help) = (text(setting.key), text(setting.label), text(setting.help));
        (row.visible, row.chosen, row.choice_count) = (settings.is_visible(setting, here).into(), 0, 0);
        [row.number, row.least, row.most, row.step] = match (setting.kind, value) {
            (Kind::Number { least, most, step }, Value::Number(number)) => [number, least, most, step],
            _ => [0.0; 4],
        };
        let Kind::Choice(choices) = setting.kind else { return Ok(()) };
        for (place, &(key, label)) in row.choices.iter_mut().zip(choices) {
            let why_not = text(here.why_not(setting.key, key).unwrap_or_default());
            *place = fl_setting_choice { key: text(key), label: text(label), why_not };
            row.chosen = if value == Value::Choice(key) { row.choice_count } else { row.chosen };
            row.choice_count += 1;
        }
        Ok(())
    })
}

/// Picks a choice by its key, for the chosen model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_settings_choose(
    settings: *mut fl_settings,
    key: *const c_char,
    choice: *const c_char,
) -> fl_result {
    // SAFETY: the caller's promise.
    with_settings(settings, |settings, _| unsafe {
        settings.set(&string("key", key)?, Value::Choice(&string("choice", choice)?))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_settings_set_number(
    settings: *mut fl_settings,
    key: *const c_char,
    number: f32,
) -> fl_result {
    // SAFETY: the caller's promise.
    with_settings(settings, |settings, _| settings.set(&unsafe { string("key", key) }?, Value::Number(number)))
}

#[repr(C)]
pub struct fl_saved_setting {
    pub key: [c_char; 64],
    pub value: [c_char; 64],
}

/// One of the values that were set, for any model, to keep in the game's own file. Past the last, the key is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_settings_get_saved(
    settings: *mut fl_settings,
    index: u32,
    saved: *mut fl_saved_setting,
) -> fl_result {
    with_settings(settings, |settings, _| {
        let (key, value) = settings.saved().nth(index as usize).unwrap_or(("", Value::Choice("")));
        // SAFETY: the caller's promise.
        unsafe { out("saved", saved) }?.write(fl_saved_setting { key: text(key), value: text(&value.to_string()) });
        Ok(())
    })
}

/// Takes back a saved value, in any order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_settings_restore(
    settings: *mut fl_settings,
    key: *const c_char,
    value: *const c_char,
) -> fl_result {
    // SAFETY: the caller's promise.
    with_settings(settings, |settings, _| unsafe { settings.restore(&string("key", key)?, &string("value", value)?) })
}

/// What the settings ask of each frame.
#[repr(C)]
pub struct fl_frame_settings {
    pub struct_size: u32,
    pub version: u32,
    /// Of display size to render size; with `target_fps`, the largest for a governor.
    pub ratio: f32,
    /// 0 unless the resolution is dynamic.
    pub target_fps: f32,
    pub sharpness: f32,
}

/// Sets the display size, model, time budget and sharpening of `upscaler`, and fills `frames`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fl_settings_apply(
    settings: *mut fl_settings,
    upscaler: *mut fl_upscaler_desc,
    frames: *mut fl_frame_settings,
) -> fl_result {
    with_settings(settings, |settings, here| {
        // SAFETY: the caller's promise.
        let (desc, frames, options) =
            unsafe { (fill("upscaler", upscaler)?, fill("frames", frames)?, settings.upscale_options(here)) };
        (desc.display_size, desc.model) = (options.display_size.into(), options.model as u32);
        (desc.time_budget_ms, desc.sharpening) =
            (options.time_budget.map_or(0.0, |budget| budget.ms), options.sharpening.into());
        frames.sharpness = settings.sharpness();
        (frames.ratio, frames.target_fps) = match settings.resolution() {
            Resolution::Fixed(ratio) => (ratio, 0.0),
            Resolution::Dynamic { target_fps, max_ratio } => (max_ratio, target_fps),
        };
        Ok(())
    })
}
