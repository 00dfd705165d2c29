//! A pandas, polars or Arrow table as nembed-front takes it.

use nembed::{Error, Metric};
use nembed_front::frame::{self, Cells, Framed, with_keywords};
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::Values;
use crate::error::exception;
use crate::labels::Labels;

/// `_frames.Columns`.
#[derive(FromPyObject)]
pub struct Columns<'py> {
    cells: Vec<(String, Column<'py>)>,
    numbers: Values<'py>,
    is_named: bool,
    sample_names: Option<Vec<String>>,
}

#[derive(FromPyObject)]
enum Column<'py> {
    /// NumPy's letter for the kind of a column of [`Columns::numbers`].
    Numbers(char),
    Lists(PyReadonlyArray1<'py, f64>, Vec<usize>),
    Others(Labels<'py>),
}

/// `_frames.Roles`.
#[derive(FromPyObject)]
pub struct Roles {
    features: Vec<String>,
    labels: Vec<String>,
    batch: Vec<String>,
    preserve: Vec<String>,
    target: Option<String>,
    others: Vec<String>,
}

/// A table whose columns have their roles.
#[pyclass(frozen, module = "nembed._core")]
pub struct Frame(pub Framed);

impl Frame {
    /// The table as new samples for `model`, or else as the input of a fit under `metric`.
    pub fn read(
        py: Python,
        columns: Columns,
        roles: Roles,
        model: Option<&nembed::Model>,
        metric: Metric,
    ) -> PyResult<Self> {
        let cells = |(name, column): &(String, Column)| {
            let cells = match column {
                Column::Numbers('b') => Cells::Truths,
                Column::Numbers('i' | 'u') => Cells::Integers,
                Column::Numbers(_) => Cells::Reals,
                Column::Lists(elements, lengths) => Cells::Lists(elements.to_vec()?, lengths.clone()),
                Column::Others(labels) => Cells::Others(labels.column(name)?.values),
            };
            Ok((name.clone(), cells))
        };
        let frame = frame::Frame {
            columns: columns.cells.iter().map(cells).collect::<PyResult<_>>()?,
            numbers: columns.numbers.data(metric)?,
            is_named: columns.is_named,
            sample_names: columns.sample_names,
        };
        let Roles { features, labels, batch, preserve, target, others } = roles;
        let roles = &frame::Roles { features, labels, batch, preserve, target, others };
        let read = || {
            nembed::with_threads(None, || match model {
                Some(model) => frame.read_for(roles, model),
                None => frame.read(roles, metric),
            })
        };
        py.detach(read).map(Self).map_err(|error| match error {
            Error::Input(message) => exception(Error::Input(with_keywords(&message))),
            error => exception(error),
        })
    }
}

#[pymethods]
impl Frame {
    /// The numbers of samples and of features, the features' names, and what was assumed.
    fn describe(&self) -> (usize, usize, Option<&[String]>, Vec<String>) {
        let dataset = &self.0.dataset;
        let notes = dataset.notes.iter().map(|note| with_keywords(note)).collect();
        (dataset.data.rows(), dataset.data.cols(), dataset.feature_names.as_deref(), notes)
    }
}
