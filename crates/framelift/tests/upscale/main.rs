//! The upscaler on a real driver, under the validation layer.

mod catalog;
mod checker;
mod choice;
mod conventions;
mod formats;
mod ghosts;
mod helpers;
mod learned;
mod light;
mod loader;
mod quality;
mod refusals;
mod rig;
mod robustness;
mod vulkan_host;
mod world;
