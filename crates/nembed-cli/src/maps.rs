//! Maps that are read from files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use nembed::{Map, Matrix};
use nembed_front::join::{Listing, Roster, SAMPLE};
use nembed_io::{Column, Dataset, ReadOptions};

use crate::report::Report;
use crate::wording::Names;

/// The coordinates in `file`, which [`nembed_io::read_map`] has read from `path`.
pub fn coordinates(file: &Dataset, path: &Path) -> Result<Map> {
    const MOST_AXES: usize = 1024;
    if file.data.cols() > MOST_AXES {
        let (path, cols) = (path.display(), file.data.cols());
        bail!(
            "{path}: with {cols} columns this is data, not a map; `nembed tsne` and the others make a map of it"
        );
    }
    let map = match file.data.whole()?.to_matrix() {
        Matrix::Dense(dense) => dense.into_owned(),
        Matrix::Sparse(sparse) => sparse.to_dense(),
    };
    let Some(at) = map.values().iter().position(|value| !value.is_finite()) else { return Ok(map) };
    let (sample, feature, value) = (at / map.cols(), at % map.cols(), map.values()[at].into());
    let error =
        nembed::Error::Value { sample, feature, value, problem: "a map's coordinates must be finite" };
    Err(Names::of(file).locate(error).context(path.display().to_string()))
}

/// The map at `path`, with a row for each sample of `dataset`.
pub fn read_for(dataset: &Dataset, path: &Path, layer: Option<String>, report: &Report) -> Result<Map> {
    let file = nembed_io::read_map(path, &ReadOptions { layer, ..ReadOptions::default() })?;
    Ok(coordinates(&file, path)?.select_rows(&rows_for(dataset, &file, path, report)?)?)
}

/// The row of each sample of `dataset` in the map `file`, which was read from `path`.
pub fn rows_for(dataset: &Dataset, file: &Dataset, path: &Path, report: &Report) -> Result<Vec<u32>> {
    let join = with_listing(file, |listing| Roster::of(dataset).join_all(listing));
    let (order, note) = join.with_context(|| path.display().to_string())?;
    note.inspect(|note| report.line("note", format!("{}: {note}", path.display())));
    Ok(order)
}

/// Calls `join` with the rows of the map `file`.
pub fn with_listing<T>(file: &Dataset, join: impl FnOnce(&Listing) -> T) -> T {
    let (rows, names) = (file.data.rows(), file.sample_names.clone());
    let keys = Vec::from_iter(names.is_some().then_some(0));
    // No two rows of a map may stand for each other.
    let place = Column::numbers("", (0..rows).map(|row| row as f64).collect());
    let names = names.map(|names| Column::text(SAMPLE, names));
    let columns: Vec<_> = names.into_iter().chain([place]).chain(file.labels.iter().cloned()).collect();
    join(&Listing { rows, columns: &columns, keys, counter: None })
}

/// A page's heading: the name of the first input.
pub fn title(inputs: &[PathBuf]) -> String {
    let name = inputs.first().and_then(|path| path.file_name()).unwrap_or_default().to_string_lossy();
    match inputs.len() {
        0 | 1 if name == "-" => String::new(),
        0 | 1 => name.into(),
        count => format!("{name} and {} more", count - 1),
    }
}
