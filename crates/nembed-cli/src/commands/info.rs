//! `nembed info`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use nembed::Metric;
use nembed_io::{Dataset, ReadOptions};

use crate::options::Reading;
use crate::outputs::print;
use crate::report::Report;
use crate::table;

/// How many names of each kind the text shows.
const SHOWN: usize = 6;

#[derive(Debug, Args)]
pub struct Info {
    #[arg(required = true, value_name = "INPUT", help = super::INPUT)]
    inputs: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Info {
    pub fn run(&self, report: &Report) -> Result<()> {
        report.busy("read");
        let options = ReadOptions { as_stored: true, ..self.reading.options(Metric::default()) };
        let dataset = nembed_io::read(&self.inputs, &options)?;
        let text = if self.json { json(&dataset) } else { text(&dataset) };
        report.aside(|| print(&text))
    }
}

fn label_names(dataset: &Dataset) -> Vec<String> {
    dataset.labels.iter().map(|column| column.name.clone()).collect()
}

fn json(dataset: &Dataset) -> String {
    let (nonzeros, sum) = dataset.nonzeros_and_sum();
    let facts = serde_json::json!({
        "samples": dataset.data.rows(),
        "features": dataset.data.cols(),
        "nonzeros": nonzeros,
        "sum": sum,
        "counts": nembed::prepare::is_counts(&dataset.data),
        "format": dataset.format.to_string(),
        "orientation": dataset.orientation.to_string(),
        "labels": label_names(dataset),
        "notes": dataset.notes,
    });
    format!("{facts:#}\n")
}

fn text(dataset: &Dataset) -> String {
    let (data, (nonzeros, sum)) = (&dataset.data, dataset.nonzeros_and_sum());
    let some = |count: usize, names: &Option<Vec<String>>| match names {
        Some(names) if count > SHOWN => format!("{count} ({}, …)", names[..SHOWN].join(", ")),
        Some(names) => format!("{count} ({})", names.join(", ")),
        None => count.to_string(),
    };
    let share = 100.0 * nonzeros as f64 / (data.rows() as f64 * data.cols() as f64).max(1.0);
    let values = match nembed::prepare::is_counts(data) {
        true => "counts: whole and not negative",
        false if sum.is_finite() => "not counts",
        false => "some are missing or infinite, and a map needs them all",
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
        ("default", format!("t-SNE and UMAP map {}", dataset.content.preparation())),
    ];
    let notes = dataset.notes.iter().map(|note| ("note", note.clone()));
    table::aligned(
        &Vec::from_iter(facts.into_iter().chain(notes).map(|(name, fact)| vec![name.into(), fact])),
        2,
    )
}
