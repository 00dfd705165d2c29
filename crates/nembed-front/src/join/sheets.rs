//! Sheets: tables with a row for each input file, or for each class of a column.
//!
//! A sheet stands wherever a value for each sample does. Each sample gets the row of its file or of its class.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use nembed::samples::Labels;
use nembed::{Error, Result};
use nembed_io::{Column, Dataset, Values};

use super::outcome::Join;
use crate::{labels, words};

/// A table that has been joined to the samples as a sheet.
#[derive(Debug, Clone, PartialEq)]
pub struct Sheet {
    /// Its columns but the key, with a value for each sample.
    pub columns: Vec<Column>,
    /// Whether its key names the input files, or has the heading of the column whose classes it names.
    pub is_certain: bool,
    /// What its rows were taken for, and which of those it lacks.
    pub note: Option<String>,
}

/// Each sample's row of a sheet, as one of its columns gives it.
struct Match {
    key: usize,
    /// What the rows stand for, in the singular and after "each".
    subject: String,
    /// The row of each file or class, and its name.
    rows: Vec<(Option<usize>, String)>,
    /// Each sample's file or class.
    codes: Vec<u32>,
    is_certain: bool,
}

/// The `table` from `file` as a sheet of the inputs of `dataset` or of one of its columns; `None` if it is neither.
pub fn of_dataset(table: &[Column], file: &Path, dataset: &Dataset) -> Result<Option<Sheet>> {
    let folder = file.parent().unwrap_or(Path::new(""));
    first_of(table, |table| Ok(by_files(table, folder, dataset)?.or(by_classes(table, &dataset.labels)?)))
}

/// Each sample's row of `table`, if that is a sheet of one of `columns`, which have a value for every sample.
pub fn of_columns(table: &[Column], columns: &[Column]) -> Result<Option<Join>> {
    Ok(by_classes(table, columns)?.map(|found| found.join()))
}

/// The sheet that `find` sees in `table`. If its key's heading is one more file or class, the table had no header.
fn first_of(table: &[Column], find: impl Fn(&[Column]) -> Result<Option<Match>>) -> Result<Option<Sheet>> {
    if table.len() < 2 {
        return Ok(None);
    }
    let found = find(table)?;
    if found.as_ref().is_none_or(|found| found.lacking().next().is_some()) {
        let whole = Vec::from_iter(table.iter().map(with_heading_as_row));
        let takes_heading = |own: &Match| own.rows.iter().any(|row| row.0 == Some(0));
        if let Some(headless) = find(&whole).ok().flatten().filter(takes_heading) {
            return Ok(Some(headless.sheet(&whole)));
        }
    }
    Ok(found.map(|found| found.sheet(table)))
}

fn with_heading_as_row(column: &Column) -> Column {
    Column::text("label", std::iter::once(column.name.clone()).chain(column.values.to_text()).collect())
}

impl Match {
    fn lacking(&self) -> impl Iterator<Item = &String> {
        self.rows.iter().filter(|row| row.0.is_none()).map(|row| &row.1)
    }

    fn found(&self) -> usize {
        self.rows.len() - self.lacking().count()
    }

    fn join(&self) -> Join {
        let lacking = match self.lacking().next() {
            Some(_) => format!(", and has none for {}", words::listed(self.lacking())),
            None => String::new(),
        };
        Join {
            rows: self.codes.iter().map(|&code| self.rows.get(code as usize)?.0).collect(),
            key: Some(self.key),
            note: Some(format!("it is a sheet with a row for each {}{lacking}", self.subject)),
        }
    }

    fn sheet(self, table: &[Column]) -> Sheet {
        let Join { rows, note, .. } = self.join();
        // A reader leaves any column that could name the rows as text.
        let typed = |values: &Values| match values {
            Values::Text(cells) => Values::from_text(cells.clone()),
            values => values.clone(),
        };
        let others =
            table.iter().enumerate().filter(|&(col, column)| col != self.key && column.name != "index");
        let columns =
            others.map(|(_, column)| Column::new(&column.name, typed(&column.values).select(&rows)));
        Sheet { columns: columns.collect(), is_certain: self.is_certain, note }
    }
}

/// The row of each cell of the column `key`, or else a cell that is in rows which differ.
fn rows_by_cell(table: &[Column], key: usize) -> std::result::Result<HashMap<String, usize>, String> {
    let mut rows = HashMap::new();
    for row in (0..table[key].values.len()).filter(|&row| !table[key].values.is_missing(row)) {
        let cell = table[key].values.text_at(row).trim().to_string();
        let first = *rows.entry(cell.clone()).or_insert(row);
        if first != row
            && table.iter().any(|column| column.values.text_at(row) != column.values.text_at(first))
        {
            return Err(cell);
        }
    }
    Ok(rows)
}

/// Under another heading than the column's, a key must name most of its classes, and by more than small numbers.
fn by_classes(table: &[Column], columns: &[Column]) -> Result<Option<Match>> {
    let keys = Vec::from_iter((0..table.len()).map(|key| rows_by_cell(table, key)));
    let (mut matches, mut repeat) = (Vec::new(), None);
    for Labels { name, classes, codes } in columns.iter().filter_map(labels::distinct) {
        let are_words = classes.iter().any(|class| class.parse::<f64>().is_err());
        for (key, rows_of) in keys.iter().enumerate() {
            let is_certain = table[key].name.eq_ignore_ascii_case(&name);
            let rows_of = match rows_of {
                Ok(rows_of) if is_certain || are_words => rows_of,
                Err(cell) if is_certain && key == 0 && classes.contains(cell) => {
                    repeat =
                        Some(format!("it has rows that differ for the {name} {cell:?}; give one for each"));
                    continue;
                }
                _ => continue,
            };
            let found = classes.iter().filter(|class| rows_of.contains_key(class.trim())).count();
            if found > 0 && (is_certain || 2 * found > classes.len()) {
                let rows =
                    classes.iter().map(|class| (rows_of.get(class.trim()).copied(), class.clone())).collect();
                matches.push(Match { key, subject: name.clone(), rows, codes: codes.clone(), is_certain });
            }
        }
    }
    // Of equals, the first is taken.
    let best = matches.into_iter().rev().max_by_key(|own| (own.is_certain, own.found()));
    repeat.filter(|_| best.is_none()).map_or(Ok(best), |problem| Err(Error::Input(problem)))
}

/// A cell names an input by its path, from here or from the sheet's `folder`, or by the end of that path, with or without
/// the extension. In the first column it may also name a folder above the input.
fn by_files(table: &[Column], folder: &Path, dataset: &Dataset) -> Result<Option<Match>> {
    let whole = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
    let file_names = HashSet::<&_>::from_iter(dataset.inputs.iter().filter_map(|path| path.file_name()));
    let mut best: Option<Match> = None;
    for key in 0..table.len() {
        let Ok(cells) = rows_by_cell(table, key) else { continue };
        let mut rows_of = HashMap::new();
        for (cell, row) in cells {
            let path = plain(Path::new(&cell.replace('\\', "/")));
            if path.file_name().is_some_and(|name| file_names.contains(name)) {
                let found =
                    [folder.join(&path), path.clone()].into_iter().find_map(|path| path.canonicalize().ok());
                rows_of.extend(found.map(|found| (found, row)));
            }
            rows_of.entry(path).and_modify(|first| *first = row.min(*first)).or_insert(row);
        }
        let (mut rows, mut owners) = (Vec::new(), HashMap::new());
        for input in &dataset.inputs {
            let path = plain(&std::path::absolute(input).unwrap_or_else(|_| input.clone()));
            let find = |name: PathBuf| rows_of.get(&name).copied();
            let own = std::iter::once(whole(input)).chain(endings(&path)).find_map(find);
            if let Some(other) = own.and_then(|row| owners.insert(row, input)).filter(|&other| other != input)
            {
                let (cell, other, input) =
                    (table[key].values.text_at(own.unwrap_or(0)), other.display(), input.display());
                return Err(Error::Input(format!(
                    "its row {cell:?} fits both {other} and {input}; give their paths"
                )));
            }
            let typed = plain(input);
            let above = || typed.ancestors().skip(1).filter(|_| key == 0).flat_map(endings).find_map(find);
            rows.push((own.or_else(above), input.display().to_string()));
        }
        let codes = (0..).zip(&dataset.parts).flat_map(|(code, part)| part.rows.clone().map(move |_| code));
        let codes = if dataset.parts.is_empty() { vec![0; dataset.data.rows()] } else { codes.collect() };
        // Files may be called 1.csv and 2.csv, and numbers in a table of the samples are no names of those.
        let is_certain = table[key].values.len() != codes.len() || codes.len() == rows.len();
        let own = Match { key, subject: "input".into(), rows, codes, is_certain };
        if own.found() > best.as_ref().map_or(0, Match::found) {
            best = Some(own);
        }
    }
    Ok(best)
}

/// `path` without its `.` parts.
fn plain(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// The ends of `path` from the longest on, each also without its extension and without two, as of `cells.csv.gz`.
fn endings(path: &Path) -> Vec<PathBuf> {
    let parts = Vec::from_iter(path.components());
    let ends = (0..parts.len()).map(|first| PathBuf::from_iter(&parts[first..]));
    ends.flat_map(|end| [end.clone(), end.with_extension(""), end.with_extension("").with_extension("")])
        .collect()
}
