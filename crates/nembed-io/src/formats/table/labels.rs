//! Text that holds labels: one per line, or a table. Here the samples, not numbers, show where the data begins.

use std::collections::HashSet;

use super::footer::is_marked;
use super::numbers::{self, Style};
use crate::base::limits::require_memory;
use crate::base::names::{among, names_ids, names_rows, words};
use crate::base::records::{Records, Row, WHOLE_LINE, cell_text, rows, unquoted};
use crate::base::values::is_missing;
use crate::base::{Column, Result};

/// What is known of the samples that a table describes.
#[derive(Clone, Copy)]
pub(crate) struct Samples<'a> {
    pub count: usize,
    pub has_name: &'a dyn Fn(&str) -> bool,
}

impl Samples<'_> {
    /// Whether `cells` name most of the samples, or are mostly names of samples.
    pub fn are_named_by<'a>(&self, cells: impl ExactSizeIterator<Item = &'a String>) -> bool {
        let most = cells.len().min(self.count);
        2 * cells.filter(|cell| (self.has_name)(cell)).collect::<HashSet<_>>().len() > most
    }
}

pub(super) type Cells = Vec<String>;

/// The columns of `text`, as text. One without a heading has an empty name.
pub(crate) fn columns(text: &[u8], separator: u8, samples: Samples) -> Result<Vec<Column>> {
    let (all, width) = split(text, separator, samples)?;
    let filled: Vec<_> = all.iter().filter(|row| !is_blank(row)).collect();
    let key = (0..width).find(|&col| samples.are_named_by(filled.iter().map(|row| &row[col])));
    let by_name = |key: usize| keyed(&filled, key, samples);
    // An empty line is a missing label if the count needs it, and otherwise a stray line.
    let end = all.iter().rposition(|row| !is_blank(row)).map_or(0, |last| last + 1);
    let by_count = || {
        [all[..end].iter().collect(), filled.clone(), all.iter().collect()].into_iter().find_map(
            |rows: Vec<_>| {
                let has_header = rows.len().checked_sub(samples.count).filter(|_| end > 0)? == 1;
                let fits = if has_header {
                    may_be_header(&rows)
                } else {
                    rows.len() == samples.count && !is_header(&rows)
                };
                fits.then_some((rows, has_header))
            },
        )
    };
    let unmatched = || (filled.clone(), is_header(&filled) || (width > 1 && may_be_header(&filled)));
    let (rows, has_header) = match key {
        Some(key) if width > 1 => by_name(key),
        _ => by_count().or_else(|| key.map(by_name)).unwrap_or_else(unmatched),
    };
    let (header, body) = rows.split_at(usize::from(has_header));
    let column = |col: usize| {
        let name = header.first().map_or("", |header| &header[col]);
        (name, body.iter().map(|row| row[col].clone()).collect())
    };
    let mut columns: Vec<_> = (0..width).map(column).collect();
    respell_numbers(&mut columns, key, separator)?;
    Ok(columns.into_iter().map(|(name, cells)| Column::text(name, cells)).collect())
}

/// The header, if there is one, and the rows that have a name in the column `key`.
fn keyed<'a>(rows: &[&'a Cells], key: usize, samples: Samples) -> (Vec<&'a Cells>, bool) {
    /// A header may stand below a row that groups its columns.
    const HEADER_ROWS: usize = 3;
    let headings = |row: &Cells| {
        let others = row.iter().enumerate().filter(|&(col, cell)| col != key && !cell.is_empty());
        others.map(|(_, cell)| cell).collect::<HashSet<_>>().len()
    };
    let above = (0..rows.len().min(HEADER_ROWS)).take_while(|&row| !(samples.has_name)(&rows[row][key]));
    let top = above.min_by_key(|&row| std::cmp::Reverse(headings(rows[row])));
    let top = top.filter(|&top| is_header(&rows[top..]) || !comes_again(&rows[top..]));
    let body = rows[top.map_or(0, |top| top + 1)..].iter().filter(|row| !row[key].is_empty());
    (top.map(|top| &rows[top]).into_iter().chain(body).copied().collect(), top.is_some())
}

/// Gives the columns of numbers decimal points and no thousands separators.
fn respell_numbers(columns: &mut [(&str, Cells)], key: Option<usize>, separator: u8) -> Result<()> {
    let is_plain = |cell: &String| is_missing(cell.as_bytes()) || is_number(cell);
    let is_numeric =
        |cells: &Cells| cells.iter().all(|cell| is_plain(cell) || numbers::is_number(cell.as_bytes()));
    let numeric = |col: &usize| Some(*col) != key && separator != WHOLE_LINE && is_numeric(&columns[*col].1);
    let numeric: Vec<_> = (0..columns.len()).filter(numeric).collect();
    let cells = numeric.iter().flat_map(|&col| columns[col].1.iter().map(move |cell| (col, cell.as_bytes())));
    let style = Style::detect(cells.filter(|(_, cell)| !is_missing(cell)), separator)?;
    for col in numeric {
        let differs =
            |cell: &&mut String| !is_plain(cell) || (style == Style::DecimalComma && cell.contains('.'));
        for cell in columns[col].1.iter_mut().filter(differs) {
            style.parse(cell.as_bytes()).into_iter().for_each(|number| *cell = number.to_string());
        }
    }
    Ok(())
}

/// The separator that splits every line alike, into the most cells. Labels often hold blanks and commas, so
/// those need more evidence.
pub(crate) fn separator(text: &[u8], is_csv: bool, samples: Samples) -> u8 {
    const SAMPLE: usize = 1000;
    const FOOTNOTES: usize = 10;
    let width = |separator: u8| {
        let mut rows = rows(text, separator, SAMPLE);
        rows.retain(|row| !is_comment(row));
        let footnotes = rows.iter().rev().take(FOOTNOTES).take_while(|row| is_footnote(row, samples)).count();
        rows.truncate(rows.len() - footnotes);
        let last = rows.last()?;
        let width = last.cells.len();
        let even = rows.iter().rev().take_while(|row| row.cells.len() == width).count();
        // Above them may stand R's header, which is one cell short, or titles.
        let above = &rows[..rows.len() - even];
        let is_short = above.len() == 1 && above[0].cells.len() + 1 == width;
        let is_even = is_short || (above.len() < even && above.iter().all(|row| row.cells.len() < width));
        let is_keyed = || {
            last.cells[0].starts_with(b"\"") || (samples.has_name)(&String::from_utf8_lossy(last.cells[0]))
        };
        let is_prose = || !is_csv && text.windows(2).all(|pair| pair[0] != b',' || pair[1] == b' ');
        let is_plain = separator != b' ' && (separator != b',' || !is_prose());
        let header =
            if separator == b' ' { 0 } else { above.last().filter(|_| is_short).unwrap_or(last).cells.len() };
        (width > 1 && is_even && (is_plain || is_keyed())).then_some((header, separator))
    };
    // Of equals the last one wins.
    b" ,;\t".iter().copied().filter_map(width).max_by_key(|best| best.0).map_or(WHOLE_LINE, |best| best.1)
}

/// A color such as `#ff0000` is a label, so a comment needs its blank.
fn is_comment(row: &Row) -> bool {
    matches!(row.cells[0], b"#" | [b'#', b' ' | b'#', ..] | [b'`', b'`', b'`', ..])
}

/// Whether `row` is one cell that reads as a remark on a table of several columns.
fn is_footnote(row: &Row, samples: Samples) -> bool {
    let text = String::from_utf8_lossy(unquoted(row.cells[0]));
    row.filled() == 1
        && (is_marked(&text) || text.split_whitespace().count() > 3)
        && !(samples.has_name)(&text)
}

/// Rows of equal width, without the titles and comments above a table.
fn split(text: &[u8], separator: u8, samples: Samples) -> Result<(Vec<Cells>, usize)> {
    let (mut records, mut row, mut rows) = (Records::new(text, separator), Row::default(), Vec::new());
    let (mut width, mut footnotes) = (1, None);
    while records.read(&mut row) {
        let is_sum = |cell: &&[u8]| unquoted(cell).is_empty() || numbers::is_number(cell);
        let is_name = || (samples.has_name)(&String::from_utf8_lossy(unquoted(row.cells[0])));
        let is_total = || width > 1 && row.is_total() && row.cells[1..].iter().all(is_sum) && !is_name();
        // Among the labels, a comment could be one of them.
        let is_footer = || (is_comment(&row) || is_total()) && records.only_blanks_remain();
        if (rows.is_empty() && is_comment(&row)) || is_footer() {
            continue;
        }
        if row.filled() > 0 {
            footnotes = (width > 1 && is_footnote(&row, samples)).then(|| footnotes.unwrap_or(rows.len()));
        }
        width = width.max(row.filled());
        let cells = row
            .cells
            .iter()
            .map(|cell| if unquoted(cell).is_empty() { Ok(String::new()) } else { cell_text(cell) });
        rows.push(cells.collect::<Result<Cells>>()?);
    }
    rows.truncate(footnotes.unwrap_or(usize::MAX));
    require_memory(rows.len() as f64 * width as f64 * size_of::<String>() as f64)?;
    let is_title = |row: &&Cells| is_blank(&row[1..]) && !(samples.has_name)(&row[0]);
    let titles = if width > 1 { rows.iter().take_while(is_title).count() } else { 0 };
    let below: Vec<_> = rows[titles..].iter().filter(|row| row.len() >= width).collect();
    if is_header(&below) {
        rows.drain(..titles);
    }
    // R writes no name above the row names.
    if let Some(header) = rows.first_mut().filter(|header| header.len() + 1 == width) {
        header.insert(0, String::new());
    }
    rows.iter_mut().for_each(|row| row.resize(width, String::new()));
    Ok((rows, width))
}

fn is_blank(row: &[String]) -> bool {
    row.iter().all(String::is_empty)
}

fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok()
}

/// Whether a cell of the first row is also found further down its column, as a heading is not.
fn comes_again(rows: &[&Cells]) -> bool {
    let is_repeated = |(col, cell): (usize, &String)| rows[1..].iter().any(|row| row[col] == *cell);
    rows[0].iter().enumerate().filter(|(_, cell)| !cell.is_empty() && *cell != "0").any(is_repeated)
}

/// Whether the first row is a header by its own words.
fn is_header(rows: &[&Cells]) -> bool {
    const USUAL: &str = "annotation batch category celltype class cluster group label labels target type";
    let [first, body @ ..] = rows else { return false };
    let is_heading = |(col, cell): (usize, &String)| match body.first() {
        _ if cell.is_empty() => col == 0 && first.len() > 1 && !is_blank(first),
        _ if is_missing(cell.as_bytes()) || is_number(cell) => false,
        _ if among(&words(cell).concat(), USUAL) => true,
        _ if first.len() > 1 && (names_rows(cell) || names_ids(cell)) => true,
        _ => body.len() > 1 && body.iter().all(|row| is_number(&row[col])),
    };
    first.iter().enumerate().any(is_heading) && !comes_again(rows)
}

/// pandas calls a series 0. Any other first line that is a number, or comes again, is a label.
fn may_be_header(rows: &[&Cells]) -> bool {
    let [first, body @ ..] = rows else { return false };
    let is_name = |cell: &String| cell == "0" || (!cell.is_empty() && !is_number(cell));
    **first == ["0"] || (first.iter().any(is_name) && !body.contains(first))
}
