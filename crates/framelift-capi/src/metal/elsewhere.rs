//! Where there is no Metal, wgpu is not linked.

use std::convert::Infallible;

use framelift::{Error, Result};

use super::{fl_metal_queue_desc, fl_metal_texture, fl_metal_texture_desc};
use crate::handles::Handles;
use crate::queue::Lent;

pub static TEXTURES: Handles<fl_metal_texture, Infallible> = Handles::new("texture");

fn no_metal<T>() -> Result<T> {
    Err(Error::Unsupported("only Apple's systems have Metal; use Vulkan here".into()))
}

pub unsafe fn lend(_: &fl_metal_queue_desc) -> Result<Lent> {
    no_metal()
}

pub fn format(_: u64) -> Result<ash::vk::Format> {
    no_metal()
}

pub unsafe fn wrap(_: &Lent, _: &fl_metal_texture_desc) -> Result<Infallible> {
    no_metal()
}
