//! The benchmark's results, as JSON or as a table.

use std::fmt;

use framelift_core::Size;
use framelift_core::neural::describe_checksum;
use serde::{Serialize, Serializer};

use super::measure::Cost;
use crate::provenance::Provenance;

/// What was timed.
#[derive(Debug, Default, Serialize)]
pub struct Case {
    pub effect: &'static str,
    pub model: String,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_checksum")]
    pub model_checksum: Option<u32>,
    pub render: [u32; 2],
    pub display: [u32; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub factor: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hud: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signals: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queries: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub training_samples: Option<u32>,
}

fn serialize_checksum<S: Serializer>(checksum: &Option<u32>, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&describe_checksum(*checksum))
}

#[derive(Debug, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub case: Case,
    pub backend: String,
    #[serde(flatten)]
    pub cost: Cost,
}

#[derive(Debug, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub provenance: Provenance,
    pub results: Vec<Row>,
}

/// The table's first line.
pub fn heading() -> String {
    format!("{:<52} {:>9}  {:>9} {:>9} {:>8} {:>7}", "effect", "render", "display", "GPU ms", "CPU µs", "MiB")
}

impl fmt::Display for Row {
    /// `{:#}` adds each pass.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { case, cost, .. } = self;
        let details = [
            Some(format!("{} {}", case.effect, case.model)),
            case.model_checksum.is_some().then(|| describe_checksum(case.model_checksum)),
            case.factor.map(|factor| format!("{factor}x")),
            case.inputs.as_ref().map(|inputs| format!("inputs {inputs}")),
            case.hud.as_ref().map(|hud| format!("hud {hud}")),
            case.signals.map(|count| format!("{count} signals")),
            case.queries.map(|count| format!("{count} queries")),
            case.training_samples.map(|count| format!("{count} samples")),
        ];
        let title = details.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let [render, display] = [case.render, case.display].map(|size| Size::from(size).to_string());
        let Cost { gpu_ms, cpu_us, memory_mib, passes, .. } = cost;
        write!(out, "{title:<52} {render:>9}  {display:>9} {gpu_ms:>9.3} {cpu_us:>8.1} {memory_mib:>7.1}")?;
        if out.alternate() && passes.len() > 1 {
            passes.iter().try_for_each(|(name, time_ms)| write!(out, "\n    {name:<69} {time_ms:>9.3}"))?;
        }
        Ok(())
    }
}
