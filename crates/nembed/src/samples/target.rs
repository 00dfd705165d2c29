//! What guides a supervised map: a class or some numbers for each sample.

use std::collections::HashMap;

use super::labels::{Labels, UNLABELED, are_signed, unassigned};
use crate::{Dense, Result};

/// The classes or numbers that a supervised map is to keep together.
#[derive(Debug, Clone)]
pub struct Target {
    pub(crate) name: String,
    /// One row per sample: its numbers or the code of its class. A NaN makes it unlabeled.
    pub(crate) values: Dense<'static, f64>,
    pub(crate) are_codes: bool,
}

impl Target {
    /// Classes. The class "-1" is unlabeled where [`unassigned`] says so.
    pub fn classes(labels: &Labels) -> Self {
        let unassigned = unassigned(&labels.classes);
        let number = |code: u32| match unassigned.get(code as usize) {
            Some(false) => code.into(),
            _ => f64::NAN,
        };
        let values = Dense::from_fn(labels.codes.len(), 1, |row, _| number(labels.codes[row]));
        Self { name: labels.name.clone(), values, are_codes: true }
    }

    /// One row of numbers per sample. A row with a NaN is unlabeled, and so is −1 if the numbers are taken for
    /// classes.
    pub fn numbers(name: impl Into<String>, values: Dense<'static, f64>) -> Self {
        Self { name: name.into(), values, are_codes: false }
    }

    /// The name of its column.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn check(&self, samples: usize) -> Result<()> {
        let (name, rows) = (&self.name, self.values.rows());
        ensure!(rows == samples, "{name:?} has {rows} labels for {samples} samples")?;
        let is_usable =
            self.values.cols() > 0 && !self.values.values().iter().any(|value| value.is_infinite());
        ensure!(is_usable, "{name:?} must hold a class or finite numbers for each sample")
    }

    /// Whether the values look like classes: a single column of whole numbers.
    pub fn is_discrete(&self) -> bool {
        self.values.cols() == 1 && !self.values.values().iter().any(|value| value.fract().abs() > 0.0)
    }

    /// For each sample a code that only equal rows share, counted in order of first appearance, or [`UNLABELED`].
    pub(crate) fn codes(&self, are_classes: bool) -> Vec<u32> {
        let minus_one_is_unlabeled = are_classes && !are_signed(self.values.values());
        let mut seen = HashMap::<Vec<u64>, u32>::new();
        let mut code = |row: &[f64]| {
            if row.iter().any(|value| value.is_nan()) || (minus_one_is_unlabeled && row == [-1.0]) {
                return UNLABELED;
            }
            let next = seen.len() as u32;
            // Adding zero gives −0 the bits of +0.
            *seen.entry(row.iter().map(|value| (value + 0.0).to_bits()).collect()).or_insert(next)
        };
        (0..self.values.rows()).map(|row| code(self.values.row(row))).collect()
    }

    /// The target of some of the samples. A row past the last is unlabeled.
    pub(crate) fn gather(&self, rows: &[u32]) -> Self {
        let value =
            |place: usize, col| self.values.row(rows[place] as usize).get(col).copied().unwrap_or(f64::NAN);
        Self {
            name: self.name.clone(),
            values: Dense::from_fn(rows.len(), self.values.cols(), value),
            ..*self
        }
    }
}

/// Unlabeled samples are equal.
impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.are_codes) == (&other.name, other.are_codes)
            && self.values.map(f64::to_bits) == other.values.map(f64::to_bits)
    }
}
