//! The effects as a host uses them, on a real driver, under the validation layer.

mod bindings;
mod denoise;
mod generate;
mod radiance;
