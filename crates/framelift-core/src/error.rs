use std::fmt::{Debug, Display};
use std::ops::RangeInclusive;

/// The result of a call that framelift may refuse.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. A call that fails changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument was refused.
    #[error("{field} is {value}; {fix}")]
    Invalid {
        /// The argument, as the API names it.
        field: &'static str,
        /// What it was.
        value: String,
        /// What to give instead.
        fix: String,
    },
    /// The device lacks something that the call needs.
    #[error("{0}")]
    Unsupported(String),
    /// The host or the device ran out of memory.
    #[error("out of memory while {0}")]
    OutOfMemory(&'static str),
    /// The device was lost; create everything again on a new one.
    #[error("the GPU device was lost")]
    DeviceLost,
    /// The GPU API failed in another way.
    #[error("{0}")]
    Backend(String),
}

impl Error {
    /// Refuses an argument, naming the field, its value and the fix.
    pub fn invalid(field: &'static str, value: impl Display, fix: impl Into<String>) -> Self {
        Self::Invalid { field, value: value.to_string(), fix: fix.into() }
    }
}

/// Refuses a NaN or an infinity among `values`.
pub fn ensure_finite(field: &'static str, values: &[f32]) -> Result<()> {
    if values.iter().all(|value| value.is_finite()) {
        return Ok(());
    }
    Err(Error::invalid(field, format_args!("{values:?}"), "give finite numbers"))
}

/// Refuses a value outside `range`, or a NaN.
pub fn ensure_within<T: PartialOrd + Debug>(field: &'static str, value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let fix = format!("give a number from {:?} to {:?}", range.start(), range.end());
    Err(Error::invalid(field, format_args!("{value:?}"), fix))
}
