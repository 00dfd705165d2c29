//! The empty cells of a table. A few are filled with their feature's median; a map of many would show the gaps.

use std::collections::BTreeMap;

use nembed::space::Table;
use nembed::{Blocks, Error, Result};
use nembed_io::{Dataset, Format};

use crate::input::Input;
use crate::words::{called, listed};

/// The largest share of a sample's or a feature's values that is filled, and of all values.
const MOST_OF_ONE: f64 = 0.5;
const MOST_OF_ALL: f64 = 0.25;

/// Whether a value may be missing in this format. In an array, NaN comes from a computation that went wrong.
pub fn has_empty_cells(format: Format) -> bool {
    use Format::{DataFrame, GeoSeries, JsonLines, Parquet, Plink, Table, WordVectors, Xlsx};
    matches!(format, Table | Xlsx | GeoSeries | WordVectors | Parquet | JsonLines | Plink | DataFrame)
}

/// Leaves out the features of a table that are mostly missing, and fills the other gaps. Returns what it did.
pub fn fill_gaps(dataset: &mut Dataset) -> Result<Vec<String>> {
    let Some(gaps) = has_empty_cells(dataset.format).then(|| Gaps::of(&dataset.data)).transpose()?.flatten()
    else {
        return Ok(Vec::new());
    };
    let mut notes = Vec::from_iter(leave_out_sparse(dataset, &gaps)?);
    let Some(gaps) = (if notes.is_empty() { Some(gaps) } else { Gaps::of(&dataset.data)? }) else {
        return Ok(notes);
    };
    let (rows, cols, described) =
        (dataset.data.rows(), dataset.data.cols(), gaps.describe(&Input::of(dataset)));
    gaps.check_samples(cols, dataset.sample_names.as_deref())?;
    if gaps.count() as f64 > MOST_OF_ALL * rows as f64 * cols as f64 {
        return Err(Error::Input(format!(
            "over a quarter of the table is missing: {described}; fill them in"
        )));
    }
    let table = Table { medians: medians(dataset)?, ..Table::default() };
    dataset.change_values(move |block| Ok(table.fill(block)?.into_owned()))?;
    notes.push(format!("{described}; each was filled with its feature's median"));
    Ok(notes)
}

/// What fills each feature's gaps. Those of a large table are taken from a sample.
pub(crate) fn medians(dataset: &Dataset) -> Result<Vec<f64>> {
    Ok(Table::medians_of(&dataset.data.sample(0)?))
}

/// A feature that most samples lack would tell little but which samples have it.
fn leave_out_sparse(dataset: &mut Dataset, gaps: &Gaps) -> Result<Option<String>> {
    let sparse = Vec::from_iter(mostly_empty(&gaps.by_feature, dataset.data.rows()).map(|gap| gap.0 as u32));
    let (count, all) = (sparse.len(), dataset.data.cols());
    let names = listed(sparse.iter().map(|&col| called(dataset.feature_names.as_deref(), col as usize)));
    if count == all {
        let remedy = "fill them in, or remove the samples that have no values";
        return Err(Error::Input(format!("every feature is mostly empty ({names}); {remedy}")));
    }
    if count == 0 {
        return Ok(None);
    }
    dataset.leave_out(&sparse)?;
    Ok(Some(format!("left out {count} of the {all} features, which over half of the samples lack: {names}")))
}

/// Where values are missing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Gaps {
    /// How many each sample lacks.
    pub by_sample: BTreeMap<usize, usize>,
    /// How many each feature lacks.
    pub by_feature: BTreeMap<usize, usize>,
}

impl Gaps {
    /// Those of `data`, if it has any.
    pub fn of(data: &Blocks) -> Result<Option<Self>> {
        let mut gaps = Self::default();
        data.for_each_row(|row, block, place| {
            block.for_each_nonzero(place, |col, value| {
                if value.is_nan() {
                    *gaps.by_sample.entry(row).or_default() += 1;
                    *gaps.by_feature.entry(col).or_default() += 1;
                }
            });
        })?;
        Ok((!gaps.by_sample.is_empty()).then_some(gaps))
    }

    /// How many values are missing.
    pub fn count(&self) -> usize {
        self.by_feature.values().sum()
    }

    /// Such as `3 values, in features "age" (2), "mass" (1) of samples "a", "b"`.
    pub fn describe(&self, input: &Input) -> String {
        let feature = |(&col, count)| format!("{} ({count})", called(input.feature_names, col));
        let samples = listed(self.by_sample.keys().map(|&row| called(input.sample_names, row)));
        let [values, in_features, of_samples] =
            [self.count(), self.by_feature.len(), self.by_sample.len()].map(plural);
        let features = listed(self.by_feature.iter().map(feature));
        format!(
            "{} value{values}, in feature{in_features} {features} of sample{of_samples} {samples}",
            self.count()
        )
    }

    /// Refuses a sample that lacks most of so many `features`.
    pub(crate) fn check_samples(&self, features: usize, names: Option<&[String]>) -> Result<()> {
        let mut empty = mostly_empty(&self.by_sample, features);
        let Some((first, count)) = empty.next() else { return Ok(()) };
        let others = listed(empty.map(|gap| called(names, gap.0)));
        let others = if others.is_empty() { others } else { format!(". The same holds for {others}") };
        let counted = if names.is_some() { "" } else { " (counted from 1)" };
        Err(Error::Input(format!(
            "sample {}{counted} is mostly empty: {count} of its {features} values are missing; fill them in, or \
             remove it{others}",
            called(names, first)
        )))
    }
}

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

/// Those of `gaps` that take up most of a sample or a feature of this `length`.
fn mostly_empty(gaps: &BTreeMap<usize, usize>, length: usize) -> impl Iterator<Item = (usize, usize)> {
    gaps.iter()
        .map(|(&place, &count)| (place, count))
        .filter(move |gap| gap.1 as f64 > MOST_OF_ONE * length as f64)
}
