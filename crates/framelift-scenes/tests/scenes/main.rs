//! The scene keeps the conventions that the effects rely on, and the scores are what they claim.

mod harbour;
mod room;
mod scores;
