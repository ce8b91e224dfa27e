//! The plug-in in a real Bevy app, with no window, on whatever GPU there is.

mod cameras;
mod effects;
mod quality;
mod saving;
mod scene;
mod studio;
