//! How well batches mix among their neighbors.

use super::dense::DenseIndex;
use super::neighborhood::Neighborhood;
use super::neighbors::Neighbors;
use super::points::Points;
use super::searcher::{Search, Searcher};
use crate::random::Rng;
use crate::samples::Labels;
use crate::{Metric, Result, Silent};

/// A correction's mixing is measured among so many points, which fixes it to about 0.01, by as many neighbors as a fit keeps.
const MEASURED_POINTS: usize = 4000;
const NEIGHBORS: usize = 15;

/// How well `batches` mix among a sample of the `points`, which the seed alone chooses.
pub(super) fn sampled_mixing(points: &Points, batches: &Labels, seed: u64) -> Result<f32> {
    let ids = Rng::new(seed, u64::from_le_bytes(*b"mixing  ")).sample(points.count(), MEASURED_POINTS);
    let code = |&id: &u32| batches.codes[points.copies.first_row[id as usize] as usize];
    let metric = if points.space.divergence.is_some() { Metric::Cosine } else { points.space.metric() };
    let rows = points.matrix.gather(&ids);
    let index = DenseIndex::new(rows.to_dense(), metric, Search::Exact, seed, &Silent)?;
    let neighbors = index.nearest(None, NEIGHBORS.min(ids.len() - 1), &Silent)?;
    Ok(mixing(&neighbors, &Vec::from_iter(ids.iter().map(code))) as f32)
}

impl Neighborhood<'_> {
    /// How well the samples of these `batches` mix among their neighbors, as in [`crate::space::Mixing`].
    pub fn mixing(&self, batches: &Labels) -> Result<f64> {
        batches.check(self.points.samples())?;
        let codes = self.points.copies.first_row.iter().map(|&row| batches.codes[row as usize]);
        Ok(mixing(&self.neighbors, &Vec::from_iter(codes)))
    }
}

/// 1 if there is only one batch.
fn mixing(neighbors: &Neighbors, codes: &[u32]) -> f64 {
    let strangers =
        |row: usize| neighbors.row(row).0.iter().filter(|&&id| codes[id as usize] != codes[row]).count();
    let found = (0..codes.len()).map(strangers).sum::<usize>() as f64;
    let mut sorted = codes.to_vec();
    sorted.sort_unstable();
    let pairs =
        sorted.chunk_by(|a, b| a == b).map(|batch| batch.len() as f64 * (codes.len() - batch.len()) as f64);
    let expected = pairs.sum::<f64>() * neighbors.k as f64 / (codes.len() as f64 - 1.0).max(1.0);
    if expected > 0.0 { found / expected } else { 1.0 }
}
