//! Keeping hubs off the lists of neighbors.
//!
//! Counting noise adds to a sample's distance from everything, so the samples with the least noise are
//! everyone's neighbors, and a map rings them with the shallow ones. A sample's mean divergence to its own
//! nearest, its radius, measures that noise; a correction on points of small radius evens it out, as in
//! cross-domain similarity local scaling.

use super::dense::kernel::Norm;
use super::dense::kmeans::partition;
use super::index::Index;
use super::points::Points;
use super::searcher::Search;
use crate::linalg::quantile;
use crate::parallel::Parallel;
use crate::{Observer, Progress, Result, Silent, Stage};

/// A radius is the mean divergence to this many neighbors, among the points of a cell of about this size. Looking only
/// within a cell keeps the cost linear.
const NEIGHBORS: usize = 20;
const CELL_SIZE: usize = 1024;
/// Radii are raised to this quantile of them. Evening out the largest too would make hubs of outliers.
const LARGE: f64 = 0.9;

/// Under the adjusted divergence, the amount by which each point's radius falls short of a large one. Else nothing.
///
/// The `points` must have no correction yet.
pub(super) fn corrections(points: &Points, seed: u64, observer: &dyn Observer) -> Result<Vec<f32>> {
    let Some(sketches) = points.scaled_sketches() else { return Ok(Vec::new()) };
    let progress = Progress::new(observer, Stage::Prepare, points.count());
    let mut cells = partition(&sketches, Norm::Squares, CELL_SIZE, seed, &progress)?;
    drop(sketches);
    cells.retain(|members| members.len() > 1);
    let radii = cells.iter().par_try_map(|members| {
        let (cell, k) = (points.gather(members), NEIGHBORS.min(members.len() / 2));
        let found = Index::new(&cell, Search::Exact, seed, &Silent)?.neighbors(k, &Silent)?;
        let radii = found.distances.chunks(k).map(|divergences| divergences.iter().sum::<f32>() / k as f32);
        progress.advance(members.len()).map(|()| Vec::from_iter(radii))
    })?;
    let (radii, mut corrections) = (radii.concat(), vec![0.0; points.count()]);
    let large = quantile(radii.clone(), LARGE);
    for (&point, radius) in cells.iter().flatten().zip(radii) {
        corrections[point as usize] = (large - radius).max(0.0);
    }
    Ok(corrections)
}
