//! What was found, as JSON or as text.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use super::pacing::Run;
use crate::provenance::Provenance;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, EnumIter, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    Psnr,
    Ssim,
    Flip,
    WorstPsnr,
    TemporalPsnr,
    AfterResetPsnr,
    CutPsnr,
    HudPsnr,
    TextPsnr,
}

impl Measure {
    /// Measures of different things are never mixed into one score.
    fn subject(self) -> &'static str {
        match self {
            Self::Psnr | Self::Ssim | Self::Flip | Self::WorstPsnr => "Picture",
            Self::TemporalPsnr | Self::AfterResetPsnr | Self::CutPsnr => "Stability over time",
            Self::HudPsnr | Self::TextPsnr => "HUD and text",
        }
    }

    fn show(self, value: f64) -> String {
        if matches!(self, Self::Ssim | Self::Flip) { format!("{value:.4}") } else { format!("{value:.2}") }
    }
}

/// Those that apply.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Measures(BTreeMap<Measure, f64>);

impl Measures {
    /// NaN stands for a measure that there was nothing to take of.
    pub fn set(&mut self, measure: Measure, value: f64) {
        self.0.extend((!value.is_nan()).then_some((measure, value)));
    }

    pub fn get(&self, measure: Measure) -> Option<f64> {
        self.0.get(&measure).copied()
    }

    pub fn mean<'a>(all: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let mut means = Self::default();
        for measure in Measure::iter() {
            let values = all.clone().filter_map(|measures| measures.get(measure));
            means.set(measure, values.clone().sum::<f64>() / values.count() as f64);
        }
        means.rounded()
    }

    pub fn rounded(mut self) -> Self {
        self.0.values_mut().for_each(|value| *value = (*value * 1e4).round() / 1e4);
        self
    }
}

#[derive(Serialize)]
pub struct Report {
    pub sequences: BTreeMap<String, Measures>,
    pub mean: Measures,
    pub provenance: BTreeMap<String, Provenance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pacing: Option<Vec<Run>>,
    pub analyzer: &'static str,
}

/// One subject's figures. The first row has the titles.
#[derive(Serialize)]
pub struct Table(Vec<Vec<String>>);

impl Table {
    fn new<'a, T: 'a>(
        subject: &str,
        columns: &[(&str, impl Fn(&T) -> Option<String>)],
        rows: impl Iterator<Item = (String, &'a T)>,
    ) -> Self {
        let titles = [subject].into_iter().chain(columns.iter().map(|column| column.0)).map(String::from).collect();
        let cells = |(name, row)| {
            [name].into_iter().chain(columns.iter().map(|column| column.1(row).unwrap_or("-".into()))).collect()
        };
        Self([titles].into_iter().chain(rows.map(cells)).collect())
    }
}

impl Report {
    pub fn tables(&self) -> Vec<Table> {
        let found: Vec<_> = self.mean.0.keys().copied().collect();
        let mean = (self.sequences.len() > 1).then(|| ("mean".to_owned(), &self.mean));
        let table = |measures: &[Measure]| {
            let column = |&measure: &Measure| {
                (measure.into(), move |row: &Measures| row.get(measure).map(|value| measure.show(value)))
            };
            let rows = self.sequences.iter().map(|(name, row)| (name.clone(), row)).chain(mean.clone());
            Table::new(measures[0].subject(), &measures.iter().map(column).collect::<Vec<_>>(), rows)
        };
        let mut tables: Vec<_> = found.chunk_by(|a, b| a.subject() == b.subject()).map(table).collect();
        let runs = || self.pacing.iter().flatten().map(|run| (run.name.clone(), run));
        tables.extend(
            self.pacing
                .iter()
                .flat_map(|_| Run::COLUMNS)
                .map(|(subject, columns)| Table::new(subject, columns, runs())),
        );
        tables
    }

    pub fn origins(&self) -> impl Iterator<Item = (&String, &Provenance)> {
        self.provenance.iter().chain(self.pacing.iter().flatten().map(|run| (&run.name, &run.provenance)))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, provenance) in self.origins() {
            writeln!(out, "{name}:\n{provenance}\n")?;
        }
        for Table(rows) in self.tables() {
            let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
            for row in &rows {
                write!(out, "{:<1$}", row[0], width(0).max("Stability over time".len()))?;
                (1..row.len()).try_for_each(|column| write!(out, "  {:>1$}", row[column], width(column)))?;
                writeln!(out)?;
            }
            writeln!(out)?;
        }
        write!(out, "Judged by framelift {}", self.analyzer)
    }
}
