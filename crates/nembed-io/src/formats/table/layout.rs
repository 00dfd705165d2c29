//! Working out a table's separator, header and column types from its first lines.

use super::footer::Ending;
use super::numbers::{Style, is_number};
use super::sample::{Sample, count_numbers, is_text, numeric_cells};
use crate::base::error::bail;
use crate::base::records::{Row, WHOLE_LINE, rows};
use crate::base::roles::Heading;
use crate::base::text::count_lines;
use crate::base::{Format, Result, vectors};

/// What another format, whose cells are read as a table, settles beforehand.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub(super) format: Format,
    separator: Option<u8>,
}

impl Dialect {
    pub(super) const UNKNOWN: Self = Self { format: Format::Table, separator: None };

    /// With this separator, and with decimal points.
    pub fn known(format: Format, separator: u8) -> Self {
        Self { format, separator: Some(separator) }
    }
}

pub(super) struct Layout {
    pub separator: u8,
    pub style: Style,
    /// Where the first row of data begins.
    pub start: usize,
    pub has_header: bool,
    pub headings: Vec<Heading>,
    pub notes: Vec<String>,
}

impl Layout {
    /// `header` overrules the guess whether a first row of numbers names the columns.
    pub fn detect(head: &[u8], dialect: Dialect, header: Option<bool>) -> Result<Self> {
        let separator = dialect.separator.unwrap_or_else(|| separator(head));
        let mut sample = Sample::new(head, separator);
        let Some(first) = sample.first_with_numbers() else {
            return Self::of_text(&sample, separator, header);
        };
        let numeric = sample.numeric_columns(first);
        let footnotes =
            Ending { text: head, separator, numeric: &numeric }.first_footnote(&sample.rows[first + 1..]);
        sample.rows.truncate(footnotes.map_or(usize::MAX, |footnotes| first + 1 + footnotes));
        let header = sample.text_header(first, &numeric).or_else(|| {
            let is_header = header.unwrap_or_else(|| sample.numbers_are_names(first, &numeric));
            is_header.then(|| (first, sample.rows[first].cells.clone()))
        });
        let is_data = |row: &Row| {
            let has_gaps = sample.fits(row) && !numeric_cells(&row.cells, &numeric).into_iter().any(is_text);
            // Numbers that do not fit are a broken row, not a title. Two may give the table's size.
            (has_gaps && count_numbers(row) > 0) || (row.filled() > 2 && count_numbers(row) == row.filled())
        };
        let top = match &header {
            Some((row, _)) => *row,
            None => sample.rows[..first].iter().position(is_data).unwrap_or(first),
        };
        let below = top + usize::from(header.is_some());
        let start = below
            + sample.rows[below..first.max(below)]
                .iter()
                .take_while(|row| is_subheading(row, &numeric))
                .count();
        let Some(start_row) = sample.rows.get(start) else {
            bail!("the table has a header and no rows of numbers")
        };

        let line = |row: &Row| 1 + count_lines(&head[..row.at]);
        let mut notes = Vec::new();
        let stacked =
            header.as_ref().and_then(|(_, cells)| sample.stacked_header(top, cells, start, &numeric));
        let (highest, lowest) = stacked.as_ref().map_or((top, top), |(upper, _)| (*upper, upper + 1));
        if highest > 0 {
            notes.push(format!("skipped the title above line {}", line(&sample.rows[highest])));
        }
        if stacked.is_some() {
            notes.push(format!(
                "joined the headings of line {} to those above them",
                line(&sample.rows[lowest])
            ));
        } else if start > below {
            notes.push(format!("skipped line {}, a second row of headings", line(&sample.rows[below])));
        }
        if header.is_none() {
            notes.push(format!("the table has no header, so line {} is data", line(start_row)));
        } else if top == first {
            notes.push(format!(
                "read the numbers of line {} as column names (--header no reads them as data)",
                line(&sample.rows[top])
            ));
        }

        let numeric = sample.numeric_columns(start);
        let cells = sample.body(start).flat_map(|row| row.cells[..sample.width].iter().copied().enumerate());
        let numbers = cells.filter(|&(col, cell)| numeric[col] && is_number(cell));
        let style =
            if dialect.separator.is_some() { Style::Plain } else { Style::detect(numbers, separator)? };
        if style == Style::DecimalComma {
            notes.push("read commas as decimal marks".into());
        }
        let joined = stacked.as_ref().map(|(_, cells)| cells.iter().map(Vec::as_slice).collect());
        let header = joined.or(header.map(|(_, cells)| cells));
        let headings = sample.headings(header.as_deref(), start, &numeric, style)?;
        Ok(Self { separator, style, start: start_row.at, has_header: header.is_some(), headings, notes })
    }

    /// A table without numbers, whose columns can still be named as features. Its first full row is the header.
    fn of_text(sample: &Sample, separator: u8, header: Option<bool>) -> Result<Self> {
        let is_full = |row: &Row| sample.fits(row) && !row.is_remark() && 2 * row.filled() > sample.width;
        let Some(top) = sample.rows.iter().position(is_full) else { bail!("the file is empty") };
        let header = header.unwrap_or(true).then(|| &sample.rows[top].cells[..]);
        let start = top + usize::from(header.is_some());
        let Some(first) = sample.rows.get(start) else {
            bail!("the table has one line and no rows of numbers")
        };
        let (style, has_header) = (Style::Plain, header.is_some());
        let headings = sample.headings(header, start, &vec![false; sample.width], style)?;
        Ok(Self { separator, style, start: first.at, has_header, headings, notes: Vec::new() })
    }
}

/// The separator that leaves the most text in cells that are numbers.
fn separator(head: &[u8]) -> u8 {
    let is_vector = |cell: &[u8]| vectors::is_bracketed(cell) && vectors::length(cell).is_some();
    let is_one_vector =
        |line: &[u8]| is_vector(line) && memchr::memchr_iter(b']', line).count() < 2 && line[0] != b'"';
    if rows(head, WHOLE_LINE, 2).last().is_some_and(|row| is_one_vector(row.cells[0])) {
        return WHOLE_LINE;
    }
    let mut best: Option<(u8, usize)> = None;
    for separator in b"\t;|, ".iter().copied().filter(|&separator| memchr::memchr(separator, head).is_some())
    {
        let sample = Sample::new(head, separator);
        let cells = || sample.body(0).flat_map(|row| &row.cells);
        // After a name and a tab, bare numbers between blanks are columns.
        let is_listed =
            |cell: &[u8]| is_vector(cell) || (separator != b'\t' && vectors::length(cell).is_some());
        let covered = cells().filter(|cell| is_number(cell) || is_listed(cell)).map(|cell| cell.len()).sum();
        // Blanks also split off the digits of labels such as "Cluster 12", so they beat another
        // separator only where that is a decimal comma.
        let splits_labels = |other| {
            separator == b' '
                && cells().any(|cell| cell.contains(&other) && (other != b',' || !is_number(cell)))
        };
        let is_better = |(other, most)| covered > most && (most == 0 || !splits_labels(other));
        if sample.cells > 1 && best.is_none_or(is_better) {
            best = Some((separator, covered));
        }
        if let Some((b'\t', 1..)) = best {
            break;
        }
    }
    best.map_or(WHOLE_LINE, |(separator, _)| separator)
}

/// Whether a row below the header gives units or the like. With one column of numbers, it could be a bad value.
fn is_subheading(row: &Row, numeric: &[bool]) -> bool {
    let cells = numeric_cells(&row.cells, numeric);
    count_numbers(row) == 0
        && (row.is_remark() || (cells.len() > 1 && cells.iter().any(|cell| is_text(cell))))
}
