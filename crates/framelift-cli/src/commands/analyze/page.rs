//! The report as one page. All of its content is data, which its script sets as text, so no name is ever markup.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::exhibit::Exhibit;
use super::frames::{Item, Judged};
use super::report::{Measure, Report};

const WORST_FRAMES: usize = 3;

fn section(name: &str, judged: &Judged) -> Result<Value> {
    let labels: Vec<_> = judged.items.iter().map(|item| &item.name).collect();
    let plot = |measure| {
        let values: Vec<_> = judged.items.iter().map(|item| item.measures.get(measure)).collect();
        values.iter().any(Option::is_some).then(|| json!({ "title": measure, "values": values }))
    };
    let psnr = |item: &Item| item.measures.get(Measure::Psnr).or(item.measures.get(Measure::AfterResetPsnr));
    let mut worst: Vec<_> = judged.items.iter().filter_map(|item| Some((psnr(item)?, item))).collect();
    // Frames that are still settling are expected to be poor, and come last.
    let is_settling = |item: &Item| item.measures.get(Measure::Psnr).is_none();
    worst.sort_by(|a, b| is_settling(a.1).cmp(&is_settling(b.1)).then(a.0.total_cmp(&b.0)));
    worst.truncate(WORST_FRAMES);
    let exhibit = |(psnr, item)| Ok(json!({ "psnr": psnr, "pictures": Exhibit::new(judged, item)? }));
    let worst = worst.into_par_iter().map(exhibit).collect::<Result<Vec<_>>>()?;
    Ok(
        json!({ "name": name, "labels": labels, "plots": Vec::from_iter(Measure::iter().filter_map(plot)), "worst": worst }),
    )
}

pub fn write(report: &Report, judged: &BTreeMap<String, Judged>) -> Result<String> {
    let mut sections = judged.iter().map(|(name, judged)| section(name, judged)).collect::<Result<Vec<_>>>()?;
    sections.extend(report.pacing.iter().flatten().map(|run| {
        let plots = [("interval, ms", &run.intervals_ms), ("added delay, ms", &run.added_delays_ms)];
        json!({ "name": run.name, "plots": plots.map(|(title, values)| json!({ "title": title, "values": values })), "worst": [] })
    }));
    let origins: Vec<_> = report.origins().map(|(name, provenance)| json!([name, provenance.to_string()])).collect();
    let data =
        json!({ "tables": report.tables(), "sections": sections, "origins": origins, "analyzer": report.analyzer });
    // Only `<` can end a script element, or start a comment in it.
    let data = data.to_string().replace('<', "\\u003c");
    Ok(format!(
        "{}<script id=\"data\" type=\"application/json\">{data}</script>\n<script>\n{}</script>\n",
        include_str!("page.html"),
        include_str!("page.js")
    ))
}
