//! The limits of a matrix's shape and of its row numbers.

/// The most rows or columns that a matrix may have: ids are 32 bits wide, with a few values reserved.
pub const MAX_SIDE: usize = i32::MAX as usize;

/// Fails unless each of `ids` is one of `rows` rows.
pub(crate) fn check_rows(ids: &[u32], rows: usize) -> crate::Result<()> {
    let beyond = ids.iter().find(|&&id| id as usize >= rows);
    beyond.map_or(Ok(()), |id| bail!("there is no row {id} (counted from 0) among {rows} rows"))
}

pub(super) fn check_sides(rows: usize, cols: usize) -> crate::Result<()> {
    if rows.max(cols) > MAX_SIDE {
        bail!("a matrix of {rows} × {cols} is past the limit of {MAX_SIDE} rows or columns");
    }
    Ok(())
}
