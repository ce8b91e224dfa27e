//! Reuses frames' memory. Fresh pages for each frame would cost more than the GPU's work on it.

use std::sync::Arc;

use anyhow::Result;
use framelift_offline::Pixels;

use super::Layout;

/// It grows to as many frames as are ever in use at once.
pub struct Pool {
    layout: Layout,
    frames: Vec<Arc<Pixels>>,
}

impl Pool {
    pub fn new(layout: Layout) -> Self {
        Self { layout, frames: Vec::new() }
    }

    /// Has `fill` write a frame that nothing else holds.
    pub fn fill<T>(&mut self, fill: impl FnOnce(&mut Pixels) -> Result<T>) -> Result<(Arc<Pixels>, T)> {
        let free = self.frames.iter_mut().position(|frame| Arc::get_mut(frame).is_some()).unwrap_or_else(|| {
            self.frames.push(self.layout.blank().into());
            self.frames.len() - 1
        });
        let filled = fill(Arc::get_mut(&mut self.frames[free]).expect("it is free"))?;
        Ok((self.frames[free].clone(), filled))
    }
}
