//! Merged cells, whose value is stored in their top left corner alone.

use std::ops::Range;

use calamine::Dimensions;

use crate::base::Result;
use crate::base::error::bail;
use crate::base::limits::require_memory;

/// A row, a column, and where the value is spelled.
pub(super) type Cell = (u32, u32, Range<usize>);

/// The cells that `merges` cover, with their values, in the rows and the `cols` that the sorted `cells` have.
///
/// A merged cell that is alone in its row is a title or a footnote, and stays one cell.
pub(super) fn covered(merges: &[Dimensions], cells: &[Cell], cols: &[u32]) -> Result<Vec<Cell>> {
    let by_row: Vec<_> = cells.chunk_by(|a, b| a.0 == b.0).collect();
    let rows: Vec<_> = by_row.iter().map(|row| row[0].0).collect();
    let within = |all: &[u32], first: u32, last: u32| {
        all.partition_point(|&at| at < first)..all.partition_point(|&at| at <= last)
    };
    let (mut covered, mut area) = (Vec::new(), 0);
    for Dimensions { start, end } in merges {
        let Ok(corner) = cells.binary_search_by_key(start, |cell| (cell.0, cell.1)) else { continue };
        let (down, across) = (within(&rows, start.0, end.0), within(cols, start.1, end.1));
        if down.is_empty() || across.is_empty() || (by_row[down.start].len() == 1 && across.len() > 1) {
            continue;
        }
        area += down.len() * across.len();
        if area > rows.len() * cols.len() {
            bail!("the sheet's merged cells overlap; save it again as xlsx");
        }
        if area > covered.capacity() {
            require_memory((4 * area * size_of::<Cell>()) as f64)?;
        }
        for &row in &rows[down] {
            covered.extend(cols[across.clone()].iter().map(|&col| (row, col, cells[corner].2.clone())));
        }
    }
    // A long text can be repeated in very many cells.
    require_memory(4.0 * covered.iter().map(|cell| cell.2.len() as f64).sum::<f64>())?;
    Ok(covered)
}
