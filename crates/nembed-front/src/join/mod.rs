//! The one rule by which labels, a start, a map or a list are joined to the samples.
//!
//! Where both sides have names, rows are matched by name, allowing for the ways in which tools respell them, or
//! the join is refused. Only where a side has no names are rows taken in order.

mod outcome;
mod repeats;
pub mod sheets;
mod spelling;

use std::collections::HashSet;

use nembed::{Error, Result};
use nembed_io::{Column, Dataset, Part, Table, Values};

pub use self::outcome::Join;
use self::repeats::Source;
use self::spelling::{Index, most_found};

/// The heading under which nembed writes the samples' names, or their rows counted from 0.
pub const SAMPLE: &str = "sample";

/// The samples that something is joined to.
#[derive(Debug, Clone, Copy)]
pub struct Roster<'a> {
    /// How many there are.
    pub count: usize,
    /// Their names.
    pub names: Option<&'a [String]>,
    /// The inputs that they came from, if there were several.
    pub parts: &'a [Part],
}

/// What is joined to the samples.
#[derive(Debug, Clone)]
pub struct Listing<'a> {
    /// The number of its rows.
    pub rows: usize,
    /// Its columns. Those that are no key tell apart the rows of a repeated name.
    pub columns: &'a [Column],
    /// The columns that may name its rows, the likeliest first.
    pub keys: Vec<usize>,
    /// A column that only counts its rows.
    pub counter: Option<usize>,
}

impl<'a> Listing<'a> {
    /// A file of labels.
    pub fn of(table: &'a Table) -> Self {
        // A column of ids names the rows under any heading.
        let holds_ids = |&col: &usize| {
            let Values::Text(cells) = &table.columns[col].values else { return false };
            let is_id = |cell: &&String| !cell.is_empty() && !cell.contains(' ');
            cells.len() >= 20
                && 10 * HashSet::<&String>::from_iter(cells.iter().filter(is_id)).len() >= 9 * cells.len()
        };
        let others =
            (0..table.columns.len()).filter(|col| table.columns.len() > 1 && !table.keys.contains(col));
        let keys = table.keys.iter().copied().chain(others.filter(holds_ids)).collect();
        Self { rows: table.rows(), columns: &table.columns, keys, counter: table.row_numbers }
    }
}

impl<'a> Roster<'a> {
    /// The samples that were read from files.
    pub fn of(dataset: &'a Dataset) -> Self {
        Self { count: dataset.data.rows(), names: dataset.sample_names.as_deref(), parts: &dataset.parts }
    }

    /// A test of whether a cell names one of the samples, in any spelling.
    pub fn recognizer(self) -> impl Fn(&str) -> bool {
        let stored = self.parts.iter().filter_map(|part| part.stored_names.as_deref());
        let tests: Vec<_> = self.own_names().into_iter().chain(stored).map(spelling::recognizer).collect();
        move |cell| tests.iter().any(|test| test(cell))
    }

    /// Joins `listing`, which may lack some samples and have others.
    pub fn join(self, listing: &Listing) -> Result<Join> {
        let mut refusal = None;
        for &key in listing.keys.iter().chain(&listing.counter) {
            let column = &listing.columns[key];
            let cells = column.values.to_text();
            let found = match self.own_names() {
                Some(names) => self.by_name(names, &cells, listing, key),
                None => self.by_number(&cells, &column.name),
            };
            match found {
                Ok(Some(rows)) => {
                    return Ok(Join { note: self.respelling(&rows, &cells), rows, key: Some(key) });
                }
                Ok(None) => {}
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        refusal.map_or_else(|| self.by_order(listing), Err)
    }

    /// Each sample's row of `listing`, which must have them all, as a map or a start must.
    pub fn join_all(self, listing: &Listing) -> Result<(Vec<u32>, Option<String>)> {
        let Join { rows, note, .. } = self.join(listing)?;
        let Some(first) = rows.iter().position(Option::is_none) else {
            return Ok((rows.into_iter().flatten().map(|row| row as u32).collect(), note));
        };
        let name = self.names.map_or_else(|| first.to_string(), |names| format!("{:?}", names[first]));
        let (lacking, count) = (rows.iter().filter(|row| row.is_none()).count(), self.count);
        Err(Error::Input(format!(
            "it lacks {lacking} of the {count} samples, such as {name}; it needs a row for each"
        )))
    }

    /// Which samples `table` names, and how many of its names are no sample's. It may be a bare list of names.
    pub fn named_in(self, table: &Table) -> Result<(Vec<bool>, usize)> {
        let key = Listing::of(table).keys.first().copied().or(table.row_numbers).unwrap_or(0);
        let mut cells = table.columns.get(key).map(|column| column.values.to_text()).unwrap_or_default();
        // A list of any length gives no sign of whether its first line is a heading.
        let is_sample = self.recognizer();
        let is_name = |cell: &String| is_sample(cell) || cell.trim().parse::<usize>().is_ok();
        let heading = table.columns.get(key).map(|column| column.name.clone());
        cells.extend(heading.filter(|heading| table.columns.len() == 1 && is_name(heading)));
        if self.own_names().is_none() && cells.first().is_some_and(|first| !is_name(first)) {
            cells.remove(0);
        }
        let mut seen = HashSet::new();
        cells.retain(|cell| !cell.is_empty() && seen.insert(cell.clone()));
        let columns = [Column::text(SAMPLE, cells.clone())];
        let listing = Listing { rows: cells.len(), columns: &columns, keys: vec![0], counter: None };
        let rows = match self.own_names() {
            Some(names) => self.by_name(names, &cells, &listing, 0)?,
            None => self
                .by_number(&cells, SAMPLE)?
                .or_else(|| counts_from(&cells, 0).then(|| vec![Some(0); self.count])),
        };
        let Some(rows) = rows else {
            return Err(Error::Input(format!(
                "the input's samples have no names, so it must list their rows, from 0 to {}",
                self.count.saturating_sub(1)
            )));
        };
        let kept: Vec<_> = rows.iter().map(Option::is_some).collect();
        Ok((kept, cells.len().saturating_sub(rows.iter().flatten().count())))
    }

    /// Names that only count the samples from 0, as AnnData's do by default, are no names.
    fn own_names(self) -> Option<&'a [String]> {
        self.names.filter(|names| !counts_from(names, 0))
    }

    fn by_order(self, listing: &Listing) -> Result<Join> {
        let (rows, count) = (listing.rows, self.count);
        if rows != count {
            return Err(Error::Input(format!(
                "it has {rows} rows for {count} samples; give one for each, or a column with the samples' names"
            )));
        }
        let key = listing.keys.first().copied();
        let has_names = key.map(|key| listing.columns[key].values.to_text());
        let has_names = has_names.is_some_and(|cells| !counts_from(&cells, 0) && !counts_from(&cells, 1));
        let note =
            has_names.then(|| "the input's samples have no names, so the rows are taken in order".into());
        Ok(Join { rows: (0..count).map(Some).collect(), key, note })
    }

    /// Samples without names are known by their rows. `None` leaves it to the order.
    fn by_number(self, cells: &[String], heading: &str) -> Result<Option<Vec<Option<usize>>>> {
        let numbers: Option<Vec<usize>> = cells.iter().map(|cell| cell.trim().parse().ok()).collect();
        let is_in_order = cells.len() == self.count && (counts_from(cells, 0) || counts_from(cells, 1));
        let Some(numbers) = numbers.filter(|_| !is_in_order) else { return Ok(None) };
        let distinct = HashSet::<&usize>::from_iter(&numbers).len() == numbers.len();
        let are_within = |end: usize| numbers.iter().all(|&number| number < end);
        // Other tools' numbers may count from 1, be left over from before a shuffle, or be ids.
        let counts_from_0 = heading == SAMPLE || (self.names.is_some() && numbers.contains(&0));
        let are_rows = counts_from_0 && (cells.len() > self.count || are_within(self.count));
        if cells.len() == self.count && distinct && are_within(self.count + 1) && !are_rows {
            return Err(Error::Input(format!(
                "its rows are numbered out of order, and the input's samples have no names; count the samples from \
                 0 in a column {SAMPLE:?}, or remove the numbers to take the rows in order"
            )));
        }
        if !are_rows || (!distinct && cells.len() == self.count) {
            return Ok(None);
        }
        let mut rows = vec![None; self.count];
        for (row, &number) in numbers.iter().enumerate().filter(|pair| *pair.1 < self.count) {
            if rows[number].replace(row).is_some() {
                return Err(Error::Input(format!("it has several rows for sample {number}; give one")));
            }
        }
        Ok(Some(rows))
    }

    fn by_name(
        self,
        names: &[String],
        cells: &[String],
        listing: &Listing,
        key: usize,
    ) -> Result<Option<Vec<Option<usize>>>> {
        let stored = |part: &'a Part| part.stored_names.as_deref();
        let all_stored = || self.parts.iter().filter_map(stored).flatten();
        if names == cells || (cells.len() == self.count && all_stored().eq(cells)) {
            return Ok(Some((0..self.count).map(Some).collect()));
        }
        let rows_of = spelling::rows_by(cells.iter().map(String::as_str));
        let mut candidates: Vec<_> =
            names.iter().map(|name| rows_of.get(name.as_str()).cloned().unwrap_or_default()).collect();
        let found = |candidates: &[Vec<usize>]| candidates.iter().filter(|rows| !rows.is_empty()).count();
        let exact = found(&candidates);
        let is_counter = cells.len() == self.count && (counts_from(cells, 0) || counts_from(cells, 1));
        if is_counter && exact < self.count {
            return Ok(None);
        }
        let whole = [Source { rows: 0..self.count, names: Vec::new() }];
        let source = |part: &'a Part| Source { rows: part.rows.clone(), names: vec![&part.name, &part.stem] };
        let parts: Vec<_> = self.parts.iter().map(source).collect();
        let sources = if parts.is_empty() { &whole[..] } else { &parts };
        if exact < self.count.min(rows_of.len()) {
            let index = Index::new(cells);
            let of_source = |(place, source): (usize, &Source)| {
                let spellings = [Some(&names[source.rows.clone()]), self.parts.get(place).and_then(stored)];
                most_found(spellings.into_iter().flatten().map(|names| index.find(names)))
            };
            candidates = sources.iter().enumerate().flat_map(of_source).collect();
        }
        // A table of another run shares a few barcodes with this one.
        if 2 * found(&candidates) <= self.count.min(cells.len()) {
            let used: HashSet<_> = candidates.iter().flatten().collect();
            let theirs = (0..cells.len()).find(|row| !used.contains(row)).map_or("", |row| &cells[row]);
            let ours = candidates.iter().position(Vec::is_empty).map_or("", |sample| &names[sample]);
            return Err(Error::Input(format!(
                "its rows have names such as {theirs:?} and the samples such as {ours:?}, and {} of them match; \
                 spell them alike, or remove its names to take the rows in order",
                if found(&candidates) == 0 { "none".into() } else { format!("only {}", found(&candidates)) }
            )));
        }
        let is_content = |col: &usize| *col != key && Some(*col) != listing.counter;
        let others: Vec<_> =
            (0..listing.columns.len()).filter(is_content).map(|col| &listing.columns[col]).collect();
        let shared: Vec<_> = candidates.iter().map(|rows| rows.first().copied()).collect();
        repeats::settle(candidates, sources, cells.len(), &others).map(Some).map_err(|sample| {
            let name = shared[sample].map_or(&names[sample], |row| &cells[row]);
            Error::Input(format!(
                "the name {name:?} is that of several samples or rows, and nothing tells which is meant; give each \
                 row its sample's own name, such as {:?}, or a column that names the input",
                names[sample]
            ))
        })
    }

    /// A line about names that were matched although they are spelled otherwise.
    fn respelling(self, rows: &[Option<usize>], cells: &[String]) -> Option<String> {
        let pairs =
            self.own_names()?.iter().zip(rows).filter_map(|(name, row)| Some((name, &cells[(*row)?])));
        let (name, cell) = pairs.into_iter().find(|(name, cell)| name != cell)?;
        Some(format!("its names were matched to the samples' as {cell:?} to {name:?}"))
    }
}

fn counts_from(cells: &[String], first: usize) -> bool {
    cells.iter().zip(first..).all(|(cell, number)| cell.parse() == Ok(number))
}
