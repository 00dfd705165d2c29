//! `nembed info`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use nembed::{Silent, Tsne};
use nembed_front::missing::Gaps;
use nembed_front::{Input, Request};
use nembed_io::{Dataset, Orientation};

use crate::options::{INPUT, Reading};
use crate::outputs::{Paths, print};
use crate::report::Report;
use crate::table;

/// How many names of each kind the text shows.
const SHOWN: usize = 6;

#[derive(Debug, Args)]
pub struct Info {
    #[arg(required = true, value_name = "INPUT", help = INPUT)]
    inputs: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Info {
    pub fn run(&self, report: &Report) -> Result<()> {
        Paths::reading(self.reading.files(&self.inputs)).standard_output()?;
        let mut options = self.reading.options();
        options.as_stored = true;
        let dataset = self
            .reading
            .add_labels(report.reading(&options, |options| nembed_io::read(&self.inputs, options))?)?;
        let gaps = Gaps::of(&dataset.data)?;
        let plan = Request::new(Tsne::default().into()).plan(&Input::of(&dataset), &Silent)?;
        let default = nembed_front::words::steps(&plan.method.common().preparation);
        let text = if self.json { json(&dataset, gaps, default) } else { text(&dataset, gaps, default) }?;
        report.aside(|| print(&text))
    }
}

fn label_names(dataset: &Dataset) -> Vec<String> {
    dataset.labels.iter().map(|column| column.name.clone()).collect()
}

fn are_counts(dataset: &Dataset) -> Result<bool> {
    let mut are_counts = true;
    dataset.data.for_each(&mut |_, block| {
        are_counts = are_counts && nembed::samples::is_counts(block);
        Ok(())
    })?;
    Ok(are_counts)
}

fn json(dataset: &Dataset, gaps: Option<Gaps>, default: String) -> Result<String> {
    let (nonzeros, sum) = dataset.nonzeros_and_sum()?;
    let gaps = gaps.unwrap_or_default();
    let name = |names: &Option<Vec<String>>, index: usize| {
        names.as_ref().map_or_else(|| index.to_string(), |names| names[index].clone())
    };
    let by_name = |counts: &BTreeMap<usize, usize>, names| {
        BTreeMap::from_iter(counts.iter().map(|(&index, &count)| (name(names, index), count)))
    };
    let mut shape = [dataset.data.rows(), dataset.data.cols()];
    if dataset.format.may_be_either_way_round() && dataset.orientation == Orientation::Columns {
        shape.reverse();
    }
    let facts = serde_json::json!({
        "samples": dataset.data.rows(),
        "features": dataset.data.cols(),
        "shape": shape,
        "nonzeros": nonzeros,
        "sum": sum,
        "counts": are_counts(dataset)?,
        "missing": gaps.count(),
        "missing_by_feature": by_name(&gaps.by_feature, &dataset.feature_names),
        "missing_by_sample": by_name(&gaps.by_sample, &dataset.sample_names),
        "preprocessing": default,
        "format": dataset.format.to_string(),
        "orientation": dataset.orientation.to_string(),
        "labels": label_names(dataset),
        "notes": dataset.notes,
    });
    Ok(format!("{facts:#}\n"))
}

fn text(dataset: &Dataset, gaps: Option<Gaps>, default: String) -> Result<String> {
    let (data, (nonzeros, sum)) = (&dataset.data, dataset.nonzeros_and_sum()?);
    let some = |count: usize, names: &Option<Vec<String>>| match names {
        Some(names) if count > SHOWN => format!("{count} ({}, …)", names[..SHOWN].join(", ")),
        Some(names) => format!("{count} ({})", names.join(", ")),
        None => count.to_string(),
    };
    let share = 100.0 * nonzeros as f64 / (data.rows() as f64 * data.cols() as f64).max(1.0);
    let values = match are_counts(dataset)? {
        true => "counts: whole and not negative",
        false if !sum.is_finite() => "some are infinite, and a map needs finite ones",
        false if gaps.is_some() => "some are missing",
        false => "not counts",
    };
    let labels = label_names(dataset);
    let facts = [
        ("format", format!("{}, samples in {}", dataset.format, dataset.orientation)),
        ("samples", some(data.rows(), &dataset.sample_names)),
        ("features", some(data.cols(), &dataset.feature_names)),
        ("nonzeros", format!("{nonzeros} ({share:.1}%)")),
        ("sum", sum.to_string()),
        ("values", values.into()),
        ("labels", if labels.is_empty() { "none".into() } else { labels.join(", ") }),
        ("default", format!("t-SNE and UMAP use {default}")),
    ];
    let notes = dataset.notes.iter().map(|note| ("note", note.clone()));
    let missing = gaps.map(|gaps| ("missing", gaps.describe(&Input::of(dataset))));
    Ok(table::aligned(
        &Vec::from_iter(
            facts.into_iter().chain(missing).chain(notes).map(|(name, fact)| vec![name.into(), fact]),
        ),
        2,
    ))
}
