//! The metadata files of QIIME, whose lines that begin with `#` may be a header, a directive or a comment.

use super::labels::Cells;
use crate::base::column::make_unique;
use crate::base::error::{bail, shortened};
use crate::base::limits::require_memory;
use crate::base::records::{Row, cell_text, rows, unquoted};
use crate::base::{Categories, Column, Result, Values};

/// The headings of the first column that QIIME 2 has kept from QIIME 1.
const OLD_HEADINGS: [&[u8]; 4] = [b"#SampleID", b"#Sample ID", b"#OTUID", b"#OTU ID"];
/// The INSDC's words for a missing value, which `#q2:missing` can ask for.
const INSDC_MISSING: [&str; 5] =
    ["not applicable", "missing", "not provided", "not collected", "restricted access"];

/// The columns of `text`, if it has QIIME's heading or one of its directives. The first holds the ids.
pub(crate) fn metadata(text: &[u8]) -> Result<Option<Vec<Column>>> {
    /// Directives follow the header at once, and only comments stand above that.
    const TOP: usize = 100;
    let is_own = |row: &Row| OLD_HEADINGS.contains(&unquoted(row.cells[0])) || row_is_directive(row);
    // A spreadsheet may have saved it with another separator.
    let is_separator =
        |&separator: &u8| rows(text, separator, TOP).iter().any(|row| row.cells.len() > 1 && is_own(row));
    let Some(separator) = b"\t,;".iter().copied().find(is_separator) else { return Ok(None) };
    let mut all = rows(text, separator, usize::MAX);
    all.retain(|row| is_own(row) || !unquoted(row.cells[0]).starts_with(b"#"));
    let Some(top) =
        all.iter().position(is_own).and_then(|own| own.checked_sub(row_is_directive(&all[own]).into()))
    else {
        bail!("its #q2: line has no header above it; add one")
    };
    let width = all[top].filled();
    require_memory(all.len() as f64 * width as f64 * size_of::<String>() as f64)?;
    let cells = |row: &Row| -> Result<Cells> {
        if row.filled() > width {
            let id = String::from_utf8_lossy(row.cells[0]);
            bail!("the row of {} has more cells than the header; correct it", shortened(&id));
        }
        (0..width).map(|col| cell_text(row.cells.get(col).copied().unwrap_or_default())).collect()
    };
    let mut header = cells(&all[top])?;
    make_unique(&mut header);
    let below = all[top + 1..].iter().map(cells).collect::<Result<Vec<_>>>()?;
    let (directives, body): (Vec<_>, Vec<_>) = below.into_iter().partition(|row| row[0].starts_with('#'));
    let column = |(col, name): (usize, String)| {
        let says = |directive: &str, word: &str| {
            directives
                .iter()
                .any(|row| row[0].eq_ignore_ascii_case(directive) && row[col].eq_ignore_ascii_case(word))
        };
        let mut cells: Cells = body.iter().map(|row| row[col].clone()).collect();
        if says("#q2:missing", "INSDC:missing") {
            cells.iter_mut().filter(|cell| INSDC_MISSING.contains(&cell.as_str())).for_each(String::clear);
        }
        let is_categorical = says("#q2:types", "categorical");
        let values = if is_categorical { Values::Categories(categories(cells)) } else { Values::Text(cells) };
        Column::new(name, values)
    };
    Ok(Some(header.into_iter().enumerate().map(column).collect()))
}

fn row_is_directive(row: &Row) -> bool {
    unquoted(row.cells[0]).starts_with(b"#q2:")
}

/// Classes in the order of their numbers, or else of their names.
fn categories(cells: Cells) -> Categories {
    let mut levels: Vec<_> = cells.iter().filter(|cell| !cell.is_empty()).cloned().collect();
    let number = |level: &String| level.parse().unwrap_or(f64::INFINITY);
    levels.sort_by(|a, b| number(a).total_cmp(&number(b)).then(a.cmp(b)));
    levels.dedup();
    Categories::encode(levels, cells, false)
}
