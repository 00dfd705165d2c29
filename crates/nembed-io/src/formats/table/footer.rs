//! What people write below a table: a row of totals, and footnotes.

use super::numbers::is_meant_as_number;
use crate::base::records::{Row, unquoted};
use crate::base::values::is_missing;
use crate::base::vectors;

/// The table whose end is looked at.
pub(super) struct Ending<'a> {
    pub text: &'a [u8],
    pub separator: u8,
    /// Which of its columns hold numbers or vectors.
    pub numeric: &'a [bool],
}

impl Ending<'_> {
    /// The first of the footnotes that end `rows`, if there are any.
    ///
    /// They are lines without values. The first must show that it is no sample with missing ones, and no broken row.
    pub fn first_footnote(&self, rows: &[Row]) -> Option<usize> {
        self.numeric.contains(&true).then_some(())?;
        let run = rows.iter().rev().take_while(|row| row.is_remark() || self.lacks_values(row)).count();
        let body = rows.get(..rows.len() - run).filter(|_| run > 0)?;
        let longest_name =
            body.iter().map(|row| self.opening(row).split_whitespace().count()).max().unwrap_or(1);
        let is_footnote = |row: &Row| {
            let (opening, cells) = (self.opening(row), filled(row).count());
            let words = opening.split_whitespace().count();
            let is_prose = words > longest_name.min(2) || (words > 1 && !self.fits(row));
            let could_be_sample = self.fits(row) && cells > 1 && self.in_numeric(row).next().is_none();
            !row.is_remark()
                && (is_marked(&opening) || self.follows_gap(row) || (is_prose && !could_be_sample))
        };
        (body.len()..rows.len()).find(|&row| is_footnote(&rows[row]))
    }

    fn lacks_values(&self, row: &Row) -> bool {
        let is_value =
            |cell: &[u8]| is_missing(cell) || is_meant_as_number(cell) || vectors::length(cell).is_some();
        // An unquoted comma can put the year of a source among the numbers.
        let is_year = |cell: &[u8]| matches!(cell, [b'1', b'9', _, _] | [b'2', b'0', _, _]);
        match self.fits(row) {
            true => !self.in_numeric(row).any(is_value),
            false => {
                is_marked(&self.opening(row))
                    || !self.in_numeric(row).any(|cell| is_value(cell) && !is_year(cell))
            }
        }
    }

    fn fits(&self, row: &Row) -> bool {
        row.cells.len() >= self.numeric.len() && row.filled() <= self.numeric.len()
    }

    /// The cells of `row` in the columns of numbers, but for the empty ones.
    fn in_numeric<'b>(&self, row: &'b Row) -> impl Iterator<Item = &'b [u8]> {
        let cells = row.cells.iter().zip(self.numeric).filter(|(_, numeric)| **numeric);
        cells.map(|(cell, _)| unquoted(cell)).filter(|cell| !cell.is_empty())
    }

    /// The first cell of `row`. Where blanks separate the cells, it is all that comes before a number.
    fn opening(&self, row: &Row) -> String {
        let words = filled(row).take_while(|cell| !is_meant_as_number(cell)).count();
        let cells: Vec<_> = filled(row).take(if self.separator == b' ' { words.max(1) } else { 1 }).collect();
        String::from_utf8_lossy(&cells.join(&b' ')).into()
    }

    /// Whether the line above `row` is empty.
    fn follows_gap(&self, row: &Row) -> bool {
        let above = &self.text[..row.at];
        let above = above.strip_suffix(b"\n").unwrap_or(above);
        let above = above.strip_suffix(b"\r").unwrap_or(above);
        let mut line = above.iter().rev().take_while(|byte| !b"\r\n".contains(byte));
        !above.is_empty() && line.all(|&byte| byte == self.separator || b"\" \t".contains(&byte))
    }
}

fn filled<'a>(row: &'a Row) -> impl Iterator<Item = &'a [u8]> {
    row.cells.iter().map(|cell| unquoted(cell)).filter(|cell| !cell.is_empty())
}

/// Whether `text` begins as a footnote does: with a sign such as `*`, or with a word such as `Source:`.
pub(super) fn is_marked(text: &str) -> bool {
    let is_heading = |(start, rest): (&str, &str)| {
        start.chars().all(|char| char.is_alphabetic() || char == ' ')
            && (rest.is_empty() || rest.starts_with(' '))
    };
    (text.starts_with(['*', '†', '‡', '§', '©', '¹', '²', '³', '(']) && text.contains(char::is_alphabetic))
        || text.split_once(':').is_some_and(is_heading)
}
