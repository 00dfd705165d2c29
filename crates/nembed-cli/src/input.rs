//! What is done to an input once it is read: files are joined to its samples, and its gaps are filled.

use std::path::Path;

use anyhow::{Context, Result, bail};
use nembed_front::join::{Listing, Roster, sheets};
use nembed_front::missing;
use nembed_io::{Access, Column, Dataset, Orientation, ReadOptions, Table};

use crate::report::Report;

/// A file with a row for each sample, or for some.
pub fn read_table(file: &Path, dataset: &Dataset) -> Result<Table> {
    let roster = Roster::of(dataset);
    Ok(nembed_io::read_table(file, roster.count, &roster.recognizer())?)
}

/// The columns of `file`, with a value for each sample of `dataset`. It may be a sheet.
pub fn join_file(file: &Path, dataset: &mut Dataset) -> Result<Vec<Column>> {
    let table = read_table(file, dataset)?;
    let (columns, note) = match joined(&table, file, dataset) {
        Ok(joined) => joined,
        Err(error) => {
            refuse_other_side(file, dataset)?;
            return Err(error).context(file.display().to_string());
        }
    };
    dataset.access = dataset.access.and(Access::of(&[file]));
    dataset.notes.extend(table.notes.iter().chain(&note).map(|note| format!("{}: {note}", file.display())));
    Ok(columns)
}

/// The columns of `table` by sample, and what was assumed.
fn joined(table: &Table, file: &Path, dataset: &Dataset) -> Result<(Vec<Column>, Option<String>)> {
    let join = Roster::of(dataset).join(&Listing::of(table));
    // A sheet's keys may pass for the numbers of a few samples, so a short table is a sheet if it says so.
    let may_be_sheet = join.is_err() || table.rows() < dataset.data.rows();
    let sheet = if may_be_sheet { sheets::of_dataset(&table.columns, file, dataset) } else { Ok(None) };
    let join = match (join, sheet) {
        (join, Ok(Some(sheet))) if sheet.is_certain || join.is_err() => {
            return Ok((sheet.columns, sheet.note));
        }
        // A table of the samples may have a column of the input too, and is then no faulty sheet.
        (Err(_), Err(error)) if 2 * table.rows() < dataset.data.rows() => return Err(error.into()),
        (join, _) => join?,
    };
    let columns = table
        .columns
        .iter()
        .enumerate()
        .filter(|&(col, _)| ![join.key, table.row_numbers].contains(&Some(col)));
    Ok((
        columns.map(|(_, column)| Column::new(&column.name, column.values.select(&join.rows))).collect(),
        join.note,
    ))
}

/// Labels that fit the features say that the input was read the wrong way round.
fn refuse_other_side(file: &Path, dataset: &Dataset) -> Result<()> {
    let features = Roster { count: dataset.data.cols(), names: dataset.feature_names.as_deref(), parts: &[] };
    let table = nembed_io::read_table(file, features.count, &features.recognizer());
    if dataset.format.may_be_either_way_round()
        && table.is_ok_and(|table| features.join(&Listing::of(&table)).is_ok())
    {
        let (side, samples) = (dataset.orientation, dataset.data.rows());
        let other = if side == Orientation::Rows { Orientation::Columns } else { Orientation::Rows };
        bail!(
            "{}: these labels fit the input's {} {other}, not its {samples} {side}; if the {other} are the samples, \
             use --samples {other}",
            file.display(),
            features.count
        );
    }
    Ok(())
}

/// `dataset` without a table's gaps, whose fate the summary states.
pub fn fill_gaps(mut dataset: Dataset, options: &ReadOptions, report: &Report) -> Result<Dataset> {
    if !options.distances {
        missing::fill_gaps(&mut dataset)?.iter().for_each(|note| report.line("missing", note));
    }
    Ok(dataset)
}

/// `name`, with a number after it if one of `columns` has it.
pub fn unused_name(name: &str, columns: &[Column]) -> String {
    let mut names = std::iter::once(name.to_string()).chain((2..).map(|count| format!("{name}_{count}")));
    names.find(|name| columns.iter().all(|known| known.name != *name)).unwrap_or_default()
}
