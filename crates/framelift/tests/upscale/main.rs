//! The upscaler on a real driver, under the validation layer.

mod checker;
mod conventions;
mod formats;
mod ghosts;
mod helpers;
mod light;
mod quality;
mod refusals;
mod rig;
mod robustness;
mod vulkan_host;
mod world;
