//! The upscaler on a real driver, under the validation layer.

mod formats;
