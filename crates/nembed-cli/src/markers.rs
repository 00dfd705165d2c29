//! The table of the features that mark each group.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Result, bail};
use nembed::explain::{Contrast, Group, Marker, explain};
use nembed::samples::Labels;
use nembed::space::{Preparation, Preprocess};
use nembed_front::page;
use nembed_io::{Column, Dataset};

use crate::outputs::Paths;
use crate::report::Report;
use crate::wording::Names;

/// How many features are listed for each group by default.
pub const TOP: NonZeroUsize = NonZeroUsize::new(10).unwrap();

/// Checks the table's path.
pub fn check(path: &Path, paths: &mut Paths) -> Result<()> {
    if !path.extension().is_some_and(|extension| extension == "csv" || extension == "tsv") {
        bail!("{}: the extension picks the table's format, and must be csv or tsv", path.display());
    }
    paths.file(path)
}

/// The `top` markers of each class of `labels`, on the scale that `preparation` gives the features.
pub fn table(
    dataset: &Dataset,
    preparation: &Preparation,
    labels: &Labels,
    top: NonZeroUsize,
    report: &Report,
) -> Result<Vec<Column>> {
    let values = page::feature_values(&dataset.data, preparation);
    let found = explain(&values, &labels.codes, top.get(), report)
        .map_err(|error| Names::of(dataset).locate(error))?;
    let score = match (found.contrast, preparation.preprocess) {
        (Contrast::RateRatio, _) => "the log2 of their Poisson rate ratio".into(),
        (_, Preprocess::Log) => "the standardized difference of log2(x)".into(),
        (_, Preprocess::Arcsinh { .. }) if preparation.cofactors.is_some() => {
            "the standardized difference of the arcsinh".into()
        }
        (_, Preprocess::Arcsinh { cofactor }) => {
            format!("the standardized difference of arcsinh(x / {cofactor})")
        }
        _ => "the standardized difference".into(),
    };
    report.line(
        "explain",
        format!("ranked the features of {} groups ({}) by {score}", found.groups.len(), labels.name),
    );

    let rows: Vec<(&Group, usize, &Marker)> = (found.groups.iter())
        .flat_map(|group| (1..).zip(&group.markers).map(move |(rank, marker)| (group, rank, marker)))
        .collect();
    let feature = |marker: &Marker| match &dataset.feature_names {
        Some(names) => names[marker.feature as usize].clone(),
        None => marker.feature.to_string(),
    };
    // Single precision prints as many digits as the scores deserve.
    let numbers = |name, value: fn(&Marker) -> f64| {
        Column::numbers(name, rows.iter().map(|row| f64::from(value(row.2) as f32)).collect())
    };
    Ok(vec![
        Column::text("group", rows.iter().map(|row| labels.classes[row.0.label as usize].clone()).collect()),
        Column::numbers("rank", rows.iter().map(|row| row.1 as f64).collect()),
        Column::text("feature", rows.iter().map(|row| feature(row.2)).collect()),
        numbers("score", |marker| marker.score),
        numbers("inside", |marker| marker.inside),
        numbers("outside", |marker| marker.outside),
    ])
}
