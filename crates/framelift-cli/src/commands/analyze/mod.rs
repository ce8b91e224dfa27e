//! `framelift analyze`.

mod exhibit;
mod frames;
mod pacing;
mod page;
mod report;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use self::frames::Judged;
use self::report::{Measures, Report};
use super::say;
use crate::files::write_atomically;
use crate::sequence::Sequence;

#[derive(clap::Args)]
pub struct Args {
    /// A sequence with reference/, or a folder of them
    #[arg(requires = "out", required_unless_present = "log")]
    sequence: Option<PathBuf>,
    /// Any program's results for it, or a folder of results named like the sequences
    out: Option<PathBuf>,
    /// Judge delay and pacing from this frame log of the presenter or the layer
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Which generated frames to score: those of this factor
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(2..=4))]
    factor: u32,
    /// Leave out FLIP
    #[arg(long)]
    fast: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also write one self-contained page, with plots, error maps and the worst frames
    #[arg(long, value_name = "FILE", value_parser = page_name)]
    html: Option<PathBuf>,
}

/// So that a slip of the hand replaces no input.
fn page_name(text: &str) -> Result<PathBuf, &'static str> {
    let is_page = ["html", "htm"].contains(&&*crate::files::extension(text.as_ref()));
    is_page.then(|| text.into()).ok_or("give a name that ends in .html")
}

pub fn run(args: &Args) -> Result<()> {
    let pacing = args.log.as_deref().map(pacing::read).transpose()?;
    let found = args.sequence.as_ref().zip(args.out.as_ref()).map(|(sequence, out)| Sequence::find(sequence, out));
    let mut judged = BTreeMap::new();
    for (sequence, out) in found.transpose()?.unwrap_or_default() {
        // Links can give two sequences one name.
        let name = Some(sequence.name()).filter(|name| !judged.contains_key(name));
        let name = name.unwrap_or_else(|| sequence.folder.display().to_string());
        judged.insert(name, Judged::new(sequence, out, args.factor, !args.fast)?);
    }
    let sequences: BTreeMap<_, _> = judged.iter().map(|(name, one)| (name.clone(), one.means())).collect();
    let report = Report {
        mean: Measures::mean(sequences.values()),
        provenance: judged.iter().map(|(name, one)| (name.clone(), one.provenance())).collect(),
        analyzer: env!("CARGO_PKG_VERSION"),
        sequences,
        pacing,
    };
    if let Some(path) = &args.html {
        write_atomically(path, page::write(&report, &judged)?.as_bytes())?;
    }
    if args.json { say(serde_json::to_string_pretty(&report)?) } else { say(report) }
}
