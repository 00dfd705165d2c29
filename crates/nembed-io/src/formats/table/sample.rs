//! A table's first rows under one separator: which of them is the header, and what each column holds.

use std::collections::{HashMap, HashSet};

use super::numbers::{Style, is_meant_as_number, is_number};
use crate::base::column::complete_names;
use crate::base::names::names_rows;
use crate::base::records::{Row, cell_text, closing_quote, rows, unquoted};
use crate::base::roles::{Heading, Kind};
use crate::base::values::is_missing;
use crate::base::{Result, Values, vectors};

/// How many rows are looked at.
const SAMPLE: usize = 1000;

/// The rows that are looked at, and the width that most of them have.
pub(super) struct Sample<'a> {
    pub rows: Vec<Row<'a>>,
    /// The usual number of cells.
    pub cells: usize,
    /// The same, less the columns at the end that are empty throughout.
    pub width: usize,
}

pub(super) fn count_numbers(row: &Row) -> usize {
    row.cells.iter().filter(|cell| is_number(cell) || vectors::length(cell).is_some()).count()
}

fn is_numeric(cell: &[u8]) -> bool {
    !is_missing(unquoted(cell)) && (is_meant_as_number(cell) || vectors::length(cell).is_some())
}

pub(super) fn is_text(cell: &[u8]) -> bool {
    !is_missing(unquoted(cell)) && !is_numeric(cell)
}

/// The cells of `row` in the columns of numbers.
pub(super) fn numeric_cells<'a>(cells: &[&'a [u8]], numeric: &[bool]) -> Vec<&'a [u8]> {
    cells.iter().zip(numeric).filter(|(_, numeric)| **numeric).map(|(cell, _)| *cell).collect()
}

impl<'a> Sample<'a> {
    pub fn new(head: &'a [u8], separator: u8) -> Self {
        let mut rows = rows(head, separator, SAMPLE);
        // The head can end inside a cell of many lines.
        let is_cut = |row: &Row| {
            row.cells.iter().any(|cell| cell.starts_with(b"\"") && closing_quote(cell, 0).is_none())
        };
        rows.truncate(rows.iter().position(is_cut).filter(|&whole| whole > 1).unwrap_or(rows.len()));
        let mut weights = HashMap::new();
        for (place, row) in rows.iter().enumerate() {
            let (count, last) = weights.entry(row.cells.len()).or_insert((0, 0));
            (*count, *last) = (*count + usize::from(!row.is_remark()), place);
        }
        let cells = weights
            .into_iter()
            .max_by_key(|&(cells, (count, last))| (count * cells.min(2), last))
            .map_or(0, |best| best.0);
        let width = rows.iter().filter(|row| row.cells.len() == cells).map(Row::filled).max().unwrap_or(0);
        Self { rows, cells, width }
    }

    pub fn fits(&self, row: &Row) -> bool {
        row.cells.len() >= self.width && row.filled() <= self.width
    }

    pub fn body(&self, start: usize) -> impl Iterator<Item = &Row<'a>> {
        self.rows[start..].iter().filter(|row| self.fits(row))
    }

    /// The first row with at least half as many numbers as any has.
    pub fn first_with_numbers(&self) -> Option<usize> {
        let most = self.body(0).map(count_numbers).max().filter(|&most| most > 0)?;
        let enough =
            |row: &Row| 2 * count_numbers(row) >= most && (!row.is_remark() || count_numbers(row) == most);
        self.rows.iter().position(|row| self.fits(row) && enough(row))
    }

    /// Which columns hold at least as many numbers as words, from row `start` on.
    pub fn numeric_columns(&self, start: usize) -> Vec<bool> {
        let mut counts = vec![(0, 0); self.width];
        for row in self.body(start) {
            for (cell, (numbers, words)) in row.cells.iter().zip(&mut counts) {
                if is_numeric(cell) {
                    *numbers += 1;
                } else if is_text(cell) {
                    *words += 1;
                }
            }
        }
        counts.into_iter().map(|(numbers, words)| numbers > 0 && numbers >= words).collect()
    }

    /// The row above `first` that best names the columns, with a cell for each.
    pub fn text_header(&self, first: usize, numeric: &[bool]) -> Option<(usize, Vec<&'a [u8]>)> {
        let first_cells = || self.body(first).map(|row| row.cells[0]);
        let has_row_names = !numeric[0]
            || first_cells().all(|cell| cell.starts_with(b"\""))
            || (first_cells().all(|cell| cell.iter().all(u8::is_ascii_digit))
                && first_cells().collect::<HashSet<_>>().len() == first_cells().count());
        let candidate = |(place, row): (usize, &Row<'a>)| {
            let mut header = row.clone();
            // NumPy's savetxt writes its header as a comment.
            match row.cells[0] {
                b"#" if row.cells.len() > self.cells => drop(header.cells.remove(0)),
                [b'#', name @ ..] => header.cells[0] = name.trim_ascii(),
                _ => {}
            }
            // R writes no name above the row names.
            let is_short =
                header.cells.len() + 1 == self.cells && header.filled() + 1 == self.width && has_row_names;
            if is_short && !row.is_remark() {
                header.cells.insert(0, b"");
            }
            let names = numeric_cells(&header.cells, numeric);
            let named: Vec<_> =
                names.iter().map(|name| unquoted(name)).filter(|name| !name.is_empty()).collect();
            let has_words = names.iter().any(|name| is_text(name) || name.starts_with(b"\""))
                || (is_short && !numeric[0]);
            let rank = (
                named.iter().collect::<HashSet<_>>().len(),
                !row.is_remark(),
                !is_short,
                std::cmp::Reverse(place),
            );
            (self.fits(&header) && has_words && 2 * named.len() >= names.len()).then_some((
                rank,
                place,
                header.cells,
            ))
        };
        let best =
            self.rows[..first].iter().enumerate().filter_map(candidate).max_by_key(|candidate| candidate.0);
        best.map(|(_, place, cells)| (place, cells))
    }

    /// Where the header at `top` repeats names, as the groups above two rows of headings do: the upper of the two
    /// rows, and their cells joined by underscores, if that tells the columns apart. The data begin at `start`.
    pub fn stacked_header(
        &self,
        top: usize,
        header: &[&[u8]],
        start: usize,
        numeric: &[bool],
    ) -> Option<(usize, Vec<Vec<u8>>)> {
        let are_distinct = |cells: &[&[u8]]| {
            let mut names = numeric_cells(cells, numeric);
            names.retain(|name| !unquoted(name).is_empty());
            names.iter().collect::<HashSet<_>>().len() == names.len()
        };
        let joined = |upper: usize| {
            let pair = self.rows[..start]
                .get(upper..upper + 2)
                .filter(|pair| pair.iter().all(|row| self.fits(row)))?;
            let name = |col: usize| {
                let levels = pair.iter().map(|row| unquoted(row.cells[col])).filter(|cell| !cell.is_empty());
                let mut levels: Vec<_> = levels.collect();
                levels.dedup();
                // The corner names the levels, and not its own column.
                if numeric[col] && !unquoted(header[col]).is_empty() {
                    [b"\"", &levels.join(&b'_')[..], b"\""].concat()
                } else {
                    header[col].into()
                }
            };
            let cells: Vec<Vec<u8>> = (0..self.width).map(name).collect();
            are_distinct(&cells.iter().map(Vec::as_slice).collect::<Vec<_>>()).then_some((upper, cells))
        };
        (!are_distinct(header)).then(|| joined(top).or_else(|| joined(top.checked_sub(1)?)))?
    }

    /// Whether the row `first`, though mostly numbers, is a header: pandas' 0, 1, 2…, years or wavelengths.
    pub fn numbers_are_names(&self, first: usize, numeric: &[bool]) -> bool {
        let (row, Some(next)) = (&self.rows[first], self.body(first + 1).next()) else { return false };
        let numbers = |row: &Row| -> Vec<f64> {
            numeric_cells(&row.cells, numeric)
                .into_iter()
                .filter_map(|cell| Style::Plain.parse(cell))
                .collect()
        };
        let is_series = |values: &[f64]| {
            let is_even = |three: &[f64]| {
                (three[2] - 2.0 * three[1] + three[0]).abs() < 1e-6 * (three[1] - three[0]).abs()
            };
            values.len() > 2 && values.windows(3).all(is_even)
        };
        let is_quoted =
            |row: &Row| numeric_cells(&row.cells, numeric).iter().all(|cell| cell.starts_with(b"\""));
        let (names, below) = (numbers(row), numbers(next));
        let corner = String::from_utf8_lossy(unquoted(row.cells[0]));

        let has_corner = match &*corner {
            "" => self.body(first + 1).all(|row| !unquoted(row.cells[0]).is_empty()),
            corner => {
                names_rows(corner)
                    && !is_number(corner.as_bytes())
                    && unquoted(next.cells[0]) != corner.as_bytes()
            }
        };
        let counts_from_zero =
            names.len() > 1 && names.iter().enumerate().all(|(place, &name)| name == place as f64);
        let has_words = numeric_cells(&row.cells, numeric).iter().any(|cell| is_text(cell));
        let all_whole = |values: &[f64]| values.iter().all(|value| value.fract() == 0.0);
        (has_corner
            && (!numeric[0] || !corner.is_empty() || names.is_sorted_by(|a, b| a < b) && all_whole(&names)))
            || (is_quoted(row)
                && !self.body(first + 1).any(|row| {
                    row.cells.iter().zip(numeric).any(|(cell, &numeric)| numeric && cell.starts_with(b"\""))
                }))
            || (has_words
                && names.len() > 1
                && all_whole(&names)
                && names.windows(2).all(|pair| pair[1] == pair[0] + 1.0))
            || (counts_from_zero && (!all_whole(&below) || (names.len() > 3 && !is_series(&below))))
            || (names.len() > 5 && is_series(&names) && !is_series(&below))
    }

    pub fn headings(
        &self,
        header: Option<&[&[u8]]>,
        start: usize,
        numeric: &[bool],
        style: Style,
    ) -> Result<Vec<Heading>> {
        let given = |col: usize| cell_text(header.map_or(b"", |header| header[col]));
        let given = (0..self.width).map(|col| Ok(Some(given(col)?).filter(|name| !name.is_empty())));
        let given: Vec<_> = given.collect::<Result<_>>()?;
        let names = complete_names(&given, |col| (col + 1).to_string());
        let body: Vec<_> = self.body(start).filter(|row| !row.is_total()).collect();
        let heading = |(col, name): (usize, String)| {
            let cells: Vec<_> = body.iter().map(|row| row.cells[col]).collect();
            let (kind, first) = contents(&cells, numeric[col], style);
            Heading { name, is_unnamed: given[col].is_none(), kind, first, is_index: false }
        };
        let mut headings: Vec<_> = names.into_iter().enumerate().map(heading).collect();
        // pandas and R write no name above their index, nor above each of its levels.
        let columns = headings.iter_mut().enumerate().skip_while(|(_, heading)| heading.kind == Kind::Blank);
        let is_unnamed = |col: usize| header.is_some() && given[col].is_none();
        for (_, heading) in columns.take_while(|&(col, _)| is_unnamed(col) && col + 1 < self.width) {
            heading.is_index = heading.kind != Kind::Blank;
        }
        Ok(headings)
    }
}

fn contents(cells: &[&[u8]], is_numeric: bool, style: Style) -> (Kind, Values) {
    let text = || cells.iter().map(|cell| String::from_utf8_lossy(unquoted(cell)).into()).collect();
    let present = || cells.iter().copied().filter(|cell| !is_missing(unquoted(cell)));
    let is_digits =
        |cell: &[u8]| cell.strip_prefix(b"-").unwrap_or(cell).iter().all(u8::is_ascii_digit) && cell != b"-";
    let numbers = present().filter(|cell| is_meant_as_number(cell)).count();
    match present().count() {
        0 => (Kind::Blank, Values::Text(text())),
        count if !is_numeric || 2 * numbers < count => (Kind::of_text(present()), Values::Text(text())),
        _ if present().map(unquoted).all(is_digits) => (Kind::Numbers, Values::from_text(text())),
        _ => (
            Kind::Numbers,
            Values::Numbers(cells.iter().map(|cell| style.parse(cell).unwrap_or(f64::NAN)).collect()),
        ),
    }
}
