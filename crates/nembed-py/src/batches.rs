//! What Python asks about batches and sheets.

use nembed_front::batches::{self, export};
use nembed_front::join::sheets;
use nembed_front::labels::Columns;
use pyo3::prelude::*;

use crate::arrays::{Table, table};
use crate::error::exception;
use crate::labels::{Named, columns};
use crate::model::Model;
use crate::watch::watched;

/// The names of the columns that `model` was corrected for.
#[pyfunction]
pub fn batch_columns(model: &Model) -> Vec<String> {
    batches::columns_of(model.model())
}

/// The coordinates in which the neighbors of each sample of `model` were found.
#[pyfunction]
pub fn latent<'py>(model: &Model, watcher: &Bound<'py, PyAny>) -> PyResult<Table<'py>> {
    table(watcher.py(), watched(watcher, |_| export::latent(model.model().points()))?)
}

/// Gives a notice if the correction of `model` has mixed any of these `labels` of its samples.
#[pyfunction]
pub fn notice_erased(model: &Model, labels: Named, watcher: &Bound<PyAny>) -> PyResult<()> {
    let (all, model) = (columns(&labels)?, model.model());
    watched(watcher, |observer| {
        let found = batches::erased(
            model.points(),
            &[Columns { all: &all, chosen: all.len() }],
            model.method().common().seed,
        )?;
        found.inspect(|notice| observer.notice(notice));
        Ok(())
    })
}

/// Each sample's row of a sheet, the place of its key among its columns, and a note.
type Joined = (Vec<Option<usize>>, Option<usize>, Option<String>);

/// How the columns of a `table` join the samples, if it is a sheet of one of their `known` columns.
#[pyfunction]
pub fn join_sheet(table: Named, known: Named) -> PyResult<Option<Joined>> {
    let join = sheets::of_columns(&columns(&table)?, &columns(&known)?).map_err(exception)?;
    Ok(join.map(|join| (join.rows, join.key, join.note)))
}
