//! Files of labels, read as they are. Joining them to the samples is left to the caller.

use std::collections::HashSet;
use std::path::Path;

use super::foreign;
use super::open::guarded;
use crate::base::column::complete_names;
use crate::base::error::bail;
use crate::base::names::{is_made_up, names_ids, names_rows};
use crate::base::source::Source;
use crate::base::stamp::Stamp;
use crate::base::text::Text;
use crate::base::{Column, Result, Values};
use crate::formats::json_lines;
use crate::formats::numpy::npy;
use crate::formats::parquet::{self, Parts};
use crate::formats::table::labels::{self, Samples};
use crate::formats::table::qiime;
use crate::formats::xlsx::Workbook;

/// The columns of a file of labels, all of one length.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Table {
    /// Every column. Those without a heading are called `label`, and `index` if they name or count the rows.
    pub columns: Vec<Column>,
    /// The columns that name the rows, the likeliest first, as text. A bare list has none.
    pub keys: Vec<usize>,
    /// A column that only counts the rows, from 0 or from 1.
    pub row_numbers: Option<usize>,
    /// What was assumed in reading it, for the summary.
    pub notes: Vec<String>,
}

impl Table {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }
}

/// Reads a label per line, a table (text, JSON Lines, xlsx or Parquet) or an npy vector.
///
/// The number of `samples` and the test for their names only help to find the separator, the header and the keys.
/// The table may have any number of rows.
pub fn read_table(path: &Path, samples: usize, is_sample: &dyn Fn(&str) -> bool) -> Result<Table> {
    let (samples, stamp) = (Samples { count: samples, has_name: is_sample }, Stamp::of(path));
    let table = guarded(path, || read(path, samples));
    stamp.check().and(table)
}

fn read(path: &Path, samples: Samples) -> Result<Table> {
    let of_parquet =
        |parts| parquet::columns(parts).map(|(columns, index)| with_keys(columns, &index, samples));
    if let Some(parts) = Parts::of_folder(path) {
        foreign::refuse_logged_table(path)?;
        return of_parquet(parts);
    }
    let source = Source::open(path)?;
    foreign::refuse(source.head())?;
    if parquet::is_parquet(source.head()) {
        return of_parquet(Parts::of_file(source.into_seekable()?));
    }
    if source.head().starts_with(b"PK\x03\x04") {
        let Some(workbook) = Workbook::open(&source.into_seekable()?)? else {
            bail!("labels cannot be read from this zip file; save them as CSV, xlsx, Parquet or npy");
        };
        return of_workbook(workbook, samples);
    }
    if source.head().starts_with(npy::MAGIC) {
        let array = npy::Array::open(source)?;
        if array.shape.iter().filter(|&&side| side != 1).count() > 1 {
            bail!("labels must be a vector, and this array has the shape {:?}", array.shape);
        }
        return Ok(with_keys(vec![Column::new("", array.into_values()?)], &[], samples));
    }
    let mut input = Text::new(source);
    let table = if json_lines::is_json(input.head()?) {
        with_keys(json_lines::columns(&mut input)?, &[], samples)
    } else {
        let is_csv = path.to_string_lossy().to_lowercase().trim_end_matches(".gz").ends_with(".csv");
        let text = input.read_all()?;
        of_text(&text, || labels::separator(&text, is_csv, samples), samples)?
    };
    Ok(Table { notes: input.notes().take(), ..table })
}

fn of_text(text: &[u8], separator: impl Fn() -> u8, samples: Samples) -> Result<Table> {
    Ok(typed(match qiime::metadata(text)? {
        Some(columns) => with_keys(columns, &[0], samples),
        None => with_keys(labels::columns(text, separator(), samples)?, &[], samples),
    }))
}

/// The first sheet that fits the samples by their names or by their number, or else the first with values.
fn of_workbook(mut workbook: Workbook, samples: Samples) -> Result<Table> {
    let mut tables = Vec::new();
    for name in workbook.visible() {
        tables.push(of_text(workbook.sheet(&name)?.text.trim_ascii_start(), || b',', samples)?);
    }
    let rank = |table: &Table| {
        let is_named = |&key: &usize| samples.are_named_by(table.columns[key].values.to_text().iter());
        (!table.keys.first().is_some_and(is_named), table.rows() != samples.count, table.rows() == 0)
    };
    let Some(table) = tables.into_iter().min_by_key(rank) else {
        bail!("the workbook has no sheet with values")
    };
    Ok(table)
}

fn typed(mut table: Table) -> Table {
    for (col, column) in table.columns.iter_mut().enumerate() {
        if let (Values::Text(text), false) = (&mut column.values, table.keys.contains(&col)) {
            column.values = Values::from_text(std::mem::take(text));
        }
    }
    table
}

/// Why a column is taken to name the rows, from the strongest reason down.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    NamesSamples,
    Index,
    Heading,
    FirstAndDistinct,
}

/// `index` lists the columns that the file itself marks as its index.
fn with_keys(mut columns: Vec<Column>, index: &[usize], samples: Samples) -> Table {
    let (mut keys, mut row_numbers) = (Vec::new(), None);
    let has_header = columns.iter().any(|column| !column.name.is_empty());
    for (col, Column { name, values }) in columns.iter().enumerate().filter(|_| columns.len() > 1) {
        let cells = values.to_text();
        let distinct = cells.iter().collect::<HashSet<_>>().len();
        let counts_from =
            |first: usize| cells.iter().zip(first..).all(|(cell, row)| *cell == row.to_string());
        let is_measured = |cell: &String| cell.parse::<f64>().is_ok() && cell.contains('.');
        let is_index =
            index.contains(&col) || is_made_up(name) || (col == 0 && has_header && name.is_empty());
        let is_called_so = !name.is_empty() && (names_rows(name) || (col == 0 && names_ids(name)));
        let evidence = match () {
            _ if samples.are_named_by(cells.iter()) => Evidence::NamesSamples,
            _ if (col == 0 || is_index || is_called_so) && (counts_from(0) || counts_from(1)) => {
                row_numbers.get_or_insert(col);
                continue;
            }
            _ if is_index && 2 * distinct > cells.len() => Evidence::Index,
            _ if is_called_so && 2 * distinct > cells.len() => Evidence::Heading,
            _ if col == 0 && distinct == cells.len() && !cells.iter().any(is_measured) => {
                Evidence::FirstAndDistinct
            }
            _ => continue,
        };
        keys.push((evidence, col));
    }
    keys.sort();
    // Labels can be distinct too.
    if keys.first().is_some_and(|(best, _)| *best == Evidence::NamesSamples) {
        keys.retain(|(evidence, _)| *evidence != Evidence::FirstAndDistinct);
    }
    let keys: Vec<_> = keys.into_iter().map(|(_, col)| col).collect();
    let is_key = |col: usize| keys.contains(&col) || row_numbers == Some(col);
    // pandas and R call a lone series 0 and x.
    let is_series = (0..columns.len()).filter(|&col| !is_key(col)).count() == 1;
    let is_given =
        |name: &str| !(name.is_empty() || is_made_up(name) || (is_series && ["0", "x"].contains(&name)));
    let given: Vec<_> =
        columns.iter().map(|column| is_given(&column.name).then(|| column.name.clone())).collect();
    let names = complete_names(&given, |col| if is_key(col) { "index" } else { "label" }.into());
    columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
    keys.iter().for_each(|&key| columns[key].values = Values::Text(columns[key].values.to_text()));
    Table { columns, keys, row_numbers, notes: Vec::new() }
}
