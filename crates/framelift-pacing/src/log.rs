//! A frame log: comma-separated text with a line for each picture that appeared, which `framelift analyze` reads.
//!
//! ```text
//! # framelift frame log
//! # device: …
//! run,shown_ns,time_ns,real,base_delay_ns,measured
//! 1,1033000000,1008000000,0,9000000,1
//! ```
//!
//! Lines that start with `#` hold facts about the next new run. Only `shown_ns` and `time_ns` are required.

use std::fmt::Write;

use crate::Stats;
use crate::simulator::Shown;

/// The first line of each header.
pub const TITLE: &str = "# framelift frame log\n";
const COLUMNS: [&str; 6] = ["run", "shown_ns", "time_ns", "real", "base_delay_ns", "measured"];
/// As elsewhere, so that differences cannot overflow.
const LATEST_NS: i64 = 1 << 62;

/// A picture in a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The picture.
    pub shown: Shown,
    /// What real frames paid anyway at the time: from content to arrival, and the present lead.
    pub base_delay_ns: i64,
    /// Its time is the display's, and not a planned one.
    pub measured: bool,
}

impl Entry {
    /// The delay that generation and pacing added.
    pub const fn added_delay_ns(&self) -> i64 {
        self.shown.delay_ns() - self.base_delay_ns
    }
}

/// What one swapchain showed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    /// The names and values of its header.
    pub facts: Vec<(String, String)>,
    /// Its pictures, in order.
    pub entries: Vec<Entry>,
}

/// A line that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct BadLine {
    line: usize,
    problem: String,
}

/// The lines that start a run.
pub fn header<'a>(facts: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let line = |(name, value): (&str, String)| format!("# {name}: {}\n", value.replace(char::is_control, " "));
    TITLE.to_owned() + &facts.into_iter().map(line).collect::<String>() + &COLUMNS.join(",") + "\n"
}

/// The lines for pictures that have just appeared. `run` is any number that tells swapchains apart in one file.
pub fn lines(run: u64, shown: &[Shown], stats: &Stats) -> String {
    let (base_delay_ns, measured) = ((stats.delay_ns - stats.added_delay_ns).max(0), u8::from(stats.measured));
    shown.iter().fold(String::new(), |mut text, Shown { shown_ns, time_ns, real }| {
        writeln!(text, "{run},{shown_ns},{time_ns},{},{base_delay_ns},{measured}", u8::from(*real))
            .expect("a string takes it");
        text
    })
}

fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.split([',', ';', '\t']).map(|field| field.trim().trim_matches('"'))
}

/// The run and the entry of a line. `places` has the place of each of [`COLUMNS`].
fn entry(line: &str, places: [Option<usize>; 6]) -> Result<(i64, Entry), String> {
    let value = |column: usize, default: i64| {
        let Some(text) = places[column].map(|place| fields(line).nth(place).unwrap_or_default()) else {
            return Ok(default);
        };
        let number = text.parse().ok().filter(|number| (0..LATEST_NS).contains(number));
        number.ok_or_else(|| {
            format!("{} is {text:.40?}; it must be a whole number, from 0 and below 2^62", COLUMNS[column])
        })
    };
    let shown = Shown { shown_ns: value(1, 0)? as u64, time_ns: value(2, 0)? as u64, real: value(3, 1)? != 0 };
    Ok((value(0, 0)?, Entry { shown, base_delay_ns: value(4, 0)?, measured: value(5, 1)? != 0 }))
}

/// Reads a log.
pub fn parse(text: &str) -> Result<Vec<Run>, BadLine> {
    let (mut runs, mut facts, mut places) = (Vec::<(i64, Run)>::new(), Vec::new(), None);
    for (whole, line) in text.split_inclusive('\n').zip(1..).filter(|(whole, _)| !whole.trim().is_empty()) {
        let named = COLUMNS.map(|name| fields(whole).position(|field| field.eq_ignore_ascii_case(name)));
        if let Some(comment) = whole.trim().strip_prefix('#') {
            facts.extend(comment.split_once(':').map(|(name, value)| (name.trim().into(), value.trim().into())));
        } else if named[1].and(named[2]).is_some() {
            places = Some(named);
        } else {
            let found =
                places.ok_or("it does not name the columns shown_ns and time_ns, so this is no frame log".into());
            let (id, entry) = match found.and_then(|places| entry(whole, places)) {
                // A program that was killed may leave half a line.
                Err(_) if !whole.ends_with('\n') && !runs.is_empty() => break,
                read => read.map_err(|problem| BadLine { line, problem })?,
            };
            match runs.iter_mut().rfind(|run| run.0 == id) {
                Some((_, run)) => run.entries.push(entry),
                None => runs.push((id, Run { facts: std::mem::take(&mut facts), entries: vec![entry] })),
            }
        }
    }
    Ok(runs.into_iter().map(|(_, run)| run).collect())
}
