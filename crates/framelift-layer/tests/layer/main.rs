//! The layer under a small program, above the validation layer and a layer that plays a display.

mod costs;
mod failures;
mod frames;
mod game;
mod queues;
mod rules;
mod settings;
