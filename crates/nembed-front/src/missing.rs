//! The empty cells of a table. A few are filled with their feature's median; a map of many would show the gaps.

use std::collections::BTreeMap;

use nembed::{Csr, Data, Error, Matrix, Result};
use nembed_io::Format;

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
    pub fn of(data: &Data) -> Option<Self> {
        let mut gaps = Self::default();
        for row in 0..data.rows() {
            data.for_each_nonzero(row, |col, value| {
                if value.is_nan() {
                    *gaps.by_sample.entry(row).or_default() += 1;
                    *gaps.by_feature.entry(col).or_default() += 1;
                }
            });
        }
        (!gaps.by_sample.is_empty()).then_some(gaps)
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

    /// Refuses a feature that is mostly empty, such a sample, or too many gaps in all.
    pub fn check(&self, input: &Input) -> Result<()> {
        let (rows, cols) = (input.data.rows(), input.data.cols());
        mostly_empty("feature", &self.by_feature, rows, input.feature_names, "leave it out with --drop")?;
        self.check_samples(input)?;
        if self.count() as f64 > MOST_OF_ALL * rows as f64 * cols as f64 {
            let gaps = self.describe(input);
            return Err(Error::Input(format!(
                "over a quarter of the table is missing: {gaps}; fill them in"
            )));
        }
        Ok(())
    }

    /// Refuses a sample that is mostly empty.
    pub fn check_samples(&self, input: &Input) -> Result<()> {
        mostly_empty("sample", &self.by_sample, input.data.cols(), input.sample_names, "remove it")
    }
}

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

fn mostly_empty(
    side: &str,
    gaps: &BTreeMap<usize, usize>,
    length: usize,
    names: Option<&[String]>,
    remedy: &str,
) -> Result<()> {
    let mut empty = gaps.iter().filter(|gap| *gap.1 as f64 > MOST_OF_ONE * length as f64);
    let Some((&first, count)) = empty.next() else { return Ok(()) };
    let others = listed(empty.map(|gap| called(names, *gap.0)));
    let others = if others.is_empty() { others } else { format!(". The same holds for {others}") };
    let counted = if names.is_some() { "" } else { " (counted from 1)" };
    Err(Error::Input(format!(
        "{side} {}{counted} is mostly empty: {count} of its {length} values are missing; fill them in, or {remedy}{others}",
        called(names, first)
    )))
}

/// One value of `data`.
pub(crate) fn value_at(data: &Data, row: usize, col: usize) -> f64 {
    match data {
        Data::Double(dense) => dense.row(row)[col],
        Data::Single(Matrix::Dense(dense)) => dense.row(row)[col].into(),
        Data::Single(Matrix::Sparse(sparse)) => {
            let (indices, values) = sparse.row(row);
            indices.binary_search(&(col as u32)).map_or(0.0, |entry| values[entry].into())
        }
    }
}

/// The lower median of the values that feature `col` has: one of them, so that counts stay whole.
pub fn median(data: &Data, col: usize) -> f64 {
    let mut values: Vec<_> =
        (0..data.rows()).map(|row| value_at(data, row, col)).filter(|value| !value.is_nan()).collect();
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    *values.select_nth_unstable_by(last / 2, f64::total_cmp).1
}

/// `data` with `filler(feature)` for each missing value.
pub fn fill<'a>(data: Data<'a>, filler: &dyn Fn(usize) -> f64) -> Result<Data<'a>> {
    let cols = data.cols();
    Ok(match data {
        Data::Double(mut dense) => {
            let gaps = dense.values_mut().iter_mut().enumerate().filter(|entry| entry.1.is_nan());
            gaps.for_each(|(at, value)| *value = filler(at % cols));
            Data::Double(dense)
        }
        Data::Single(Matrix::Dense(mut dense)) => {
            let gaps = dense.values_mut().iter_mut().enumerate().filter(|entry| entry.1.is_nan());
            gaps.for_each(|(at, value)| *value = filler(at % cols) as f32);
            dense.into()
        }
        Data::Single(Matrix::Sparse(sparse)) => {
            let (offsets, indices, mut values) = sparse.into_parts();
            let gaps = indices.iter().zip(&mut values).filter(|entry| entry.1.is_nan());
            gaps.for_each(|(&col, value)| *value = filler(col as usize) as f32);
            Csr::new(cols, offsets, indices, values)?.into()
        }
    })
}
