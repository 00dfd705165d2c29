//! What the force kernels ask of a graph and a map.

use crate::graph::MAX_POINTS;
use crate::{Graph, Map, Result};

/// Fails unless `map` has points, and coordinates whose squares are finite.
pub(crate) fn check_map(map: &Map) -> Result<()> {
    ensure!(!map.values().is_empty(), "the layout is empty")?;
    match map.values().iter().position(|value| value.is_nan() || value.abs() > 1e15) {
        Some(place) => bail!(
            "sample {} of the layout (counted from 0) has the coordinate {}; all must be within ±1e15",
            place / map.cols(),
            map.values()[place]
        ),
        None => Ok(()),
    }
}

/// Fails past the limit on a map's points.
pub(crate) fn check_size(points: usize) -> Result<()> {
    ensure!(
        points <= MAX_POINTS,
        "a map may have {MAX_POINTS} samples, not {points}; fit on a sample and place the rest"
    )
}

/// Fails unless `graph` and `map` are of the same points.
pub(crate) fn check_graph(graph: &Graph, map: &Map) -> Result<()> {
    let (points, rows) = (graph.points(), map.rows());
    check_size(rows)?;
    ensure!(points == rows, "a graph of {points} points does not fit a layout of {rows}")?;
    check_map(map)
}
