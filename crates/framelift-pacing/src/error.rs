/// Why a setting or a frame was refused. A refusal changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the variants and their fields")]
pub enum Error {
    #[error("{field} is {value}; it must be {allowed}")]
    OutOfRange { field: &'static str, value: f64, allowed: &'static str },
    #[error("{field} is {value}; times are nanoseconds on a monotonic clock, above 0 and below 2^62")]
    InvalidTime { field: &'static str, value: u64 },
    #[error("{field} is {value}, but the last frame's was {last}; it must rise with every frame")]
    NotIncreasing { field: &'static str, value: u64, last: u64 },
    #[error("time_ns is {time_ns} but arrival_ns is {arrival_ns}, over a minute apart; take both from one clock")]
    DifferentClocks { time_ns: u64, arrival_ns: u64 },
}

pub(crate) fn require(holds: bool, field: &'static str, value: f64, allowed: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::OutOfRange { field, value, allowed }) }
}
