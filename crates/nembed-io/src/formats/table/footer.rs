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
        let run = rows.iter().rev().take_while(|row| row.is_remark() || self.is_footnote(row, true)).count();
        let is_first = |&row: &usize| {
            !rows[row].is_remark() && self.is_footnote(&rows[row], self.follows_gap(&rows[row]))
        };
        (rows.len() - run..rows.len()).find(is_first)
    }

    fn is_footnote(&self, row: &Row, is_apart: bool) -> bool {
        let cells: Vec<_> =
            row.cells.iter().map(|cell| unquoted(cell)).filter(|cell| !cell.is_empty()).collect();
        // Where blanks separate the cells, a sentence is many of them.
        let first = if self.separator == b' ' {
            cells.join(&b' ')
        } else {
            cells.first().copied().unwrap_or_default().into()
        };
        let first = String::from_utf8_lossy(&first);
        let is_value =
            |cell: &[u8]| is_missing(cell) || is_meant_as_number(cell) || vectors::length(cell).is_some();
        let in_numeric = row.cells.iter().zip(self.numeric).filter(|(_, numeric)| **numeric);
        let has_values =
            in_numeric.map(|(cell, _)| unquoted(cell)).any(|cell| !cell.is_empty() && is_value(cell));
        let words = first.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count();
        let fits = row.cells.len() >= self.numeric.len() && row.filled() <= self.numeric.len();
        let is_marked = is_marked(&first);
        match has_values {
            // An unquoted comma can put the year of a source among the numbers.
            true => {
                (is_marked && !fits) || (is_apart && !fits && words > 1 && cells.len() < self.numeric.len())
            }
            false => {
                is_marked || is_apart || (words > 2 && (!fits || cells.len() == 1)) || (words > 1 && !fits)
            }
        }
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

/// Whether `text` begins as a footnote does: with a sign such as `*`, or with a word such as `Source:`.
pub(super) fn is_marked(text: &str) -> bool {
    let is_heading = |(start, rest): (&str, &str)| {
        start.chars().all(|char| char.is_alphabetic() || char == ' ')
            && (rest.is_empty() || rest.starts_with(' '))
    };
    (text.starts_with(['*', '†', '‡', '§', '©', '¹', '²', '³', '(']) && text.contains(char::is_alphabetic))
        || text.split_once(':').is_some_and(is_heading)
}
