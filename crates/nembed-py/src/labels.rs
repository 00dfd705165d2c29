//! A column of Python's as one of nembed-io's.

use nembed_io::{Categories, Column};
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// `_labels.Column`.
#[derive(FromPyObject)]
pub enum Labels<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    /// The classes, each sample's code, and whether the classes are in the user's own order.
    Classes(Vec<String>, PyReadonlyArray1<'py, u32>, bool),
}

/// Columns with their names.
pub type Named<'py> = Vec<(String, Labels<'py>)>;

pub fn columns(named: &[(String, Labels)]) -> PyResult<Vec<Column>> {
    named.iter().map(|(name, labels)| labels.column(name)).collect()
}

impl Labels<'_> {
    pub fn column(&self, name: &str) -> PyResult<Column> {
        let (levels, codes, is_categorical) = match self {
            Self::Numbers(numbers) => return Ok(Column::numbers(name, numbers.to_vec()?)),
            Self::Classes(levels, codes, is_categorical) => (levels, codes.as_slice()?, *is_categorical),
        };
        let codes = codes.iter().map(|&code| ((code as usize) < levels.len()).then_some(code)).collect();
        let categories = Categories::new(levels.clone(), codes, false);
        let values = nembed_io::Values::Categories(
            categories.map_err(|error| PyValueError::new_err(error.to_string()))?,
        );
        Ok(if is_categorical { Column::new(name, values) } else { Column::text(name, values.to_text()) })
    }
}
