//! Streams on Metal.

/// An MTLTexture, with its colour space and alpha mode.
pub struct fl_metal_texture;
