//! What every score asks of its input.

use crate::{Dense, Result};

/// The size of a neighborhood in every score, unless another is asked for.
pub const NEIGHBORS: usize = 10;

/// Fails unless `map` is finite and has `rows` rows.
pub(super) fn check_map(map: &Dense, rows: usize) -> Result<()> {
    let (found, dims) = (map.rows(), map.cols());
    ensure!(
        found == rows && dims != 0,
        "the map is {found} × {dims} and there are {rows} samples; it needs one row of coordinates for each"
    )?;
    match map.values().iter().position(|value| !value.is_finite()) {
        Some(at) => bail!(
            "sample {} (counted from 0) has the coordinate {} in the map; every position must be finite",
            at / dims,
            map.values()[at]
        ),
        None => Ok(()),
    }
}

pub(crate) fn check_labels(labels: &[u32], rows: usize) -> Result<()> {
    crate::samples::require_one_each(labels.len(), "labels", rows, "samples")
}

pub(super) fn check_neighbors(neighbors: usize) -> Result<()> {
    if neighbors == 0 { reject!("neighbors", "must be at least 1") } else { Ok(()) }
}
