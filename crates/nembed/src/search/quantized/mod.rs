//! Search on dense rows of a hundred dimensions and more.
//!
//! There no cell can be ruled out, and scanning enough of them takes quadratic time. Each point instead joins a few
//! small leaves, and meets the other members. Products of bytes estimate each distance, and the nearest by those are scored
//! in full. The exact search has one leaf, and scores every pair that the bytes' bound leaves open.

mod codes;
mod compare;
mod kernel;
mod leaves;
mod lists;
mod panel;
#[cfg(test)]
mod tests;
mod vectors;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::Arc;

use self::leaves::{Leaves, Precision};
use self::vectors::{Vectors, score};
use super::calibration::Calibrated;
use super::dense::kmeans::Scaled;
use super::dense::{MANY_DIMS, by_dense_parts};
use super::neighbors::Neighbors;
use super::searcher::{Search, Searcher};
use crate::parallel::Parallel;
use crate::simd::vectorized;
use crate::{Dense, Matrix, Metric, Observer, Progress, Result, Stage};

/// With more dimensions, the integer sums could overflow.
const DIMS: std::ops::Range<usize> = MANY_DIMS..100_000;
/// Among fewer points, rounding a query costs more than it saves.
const FEWEST_POINTS: usize = 1000;

/// Dense points of many dimensions, arranged for searching.
pub(super) struct QuantizedIndex<'a> {
    points: Vectors<'a>,
    metric: Metric,
    is_exact: bool,
    seed: u64,
    leaves: Calibrated<Arc<Leaves>>,
}

impl<'a> QuantizedIndex<'a> {
    /// Whether this is the search for `points`.
    pub fn suits(points: &Dense, metric: Metric) -> bool {
        matches!(metric, Metric::Euclidean | Metric::Cosine | Metric::Correlation | Metric::Hellinger)
            && DIMS.contains(&points.cols())
            && points.rows() >= FEWEST_POINTS
    }

    pub fn new(points: Dense<'a>, metric: Metric, effort: Search, seed: u64) -> Self {
        let is_exact = effort.is_exact_among(points.rows());
        Self { points: Vectors::new(points, metric), metric, is_exact, seed, leaves: Calibrated::new() }
    }

    /// The true `k` nearest of `queries`, whatever the effort, with their scores.
    pub fn exact(&self, queries: &Dense, k: usize, progress: &Progress) -> Result<Neighbors> {
        let queries = Vectors::new(queries.view(), self.metric);
        Leaves::single(&self.points, self.seed).nearest(&self.points, Some(&queries), k, progress)
    }

    /// About the `k` nearest of `queries`, or without them of the points, with rough scores.
    pub fn candidates(
        &self,
        queries: Option<&Dense>,
        k: usize,
        observer: &dyn Observer,
    ) -> Result<Neighbors> {
        let (leaves, queries) =
            (self.leaves(k, observer)?, queries.map(|rows| Vectors::new(rows.view(), self.metric)));
        let progress = Progress::new(observer, Stage::Neighbors, leaves.count());
        leaves.search(&self.points, queries.as_ref(), k, Precision::Nothing, &progress)
    }

    fn leaves(&self, k: usize, observer: &dyn Observer) -> Result<Arc<Leaves>> {
        self.leaves.get(k, || match self.is_exact {
            true => Ok(Leaves::single(&self.points, self.seed).into()),
            false => {
                let progress = Progress::new(observer, Stage::Neighbors, 1).uncounted();
                Leaves::new(&self.points, k, self.seed, &progress).map(Arc::new)
            }
        })
    }

    fn search(&self, queries: Option<&Vectors>, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        let leaves = self.leaves(k, observer)?;
        let progress = Progress::new(observer, Stage::Neighbors, leaves.count());
        let (mut found, rows) =
            (leaves.nearest(&self.points, queries, k, &progress)?, queries.unwrap_or(&self.points));
        let lists = found.distances.chunks_mut(k).enumerate();
        lists.par_for_each(|(row, scores)| rows.finish(self.metric, row as u32, scores));
        Ok(found)
    }
}

impl Searcher for QuantizedIndex<'_> {
    fn nearest(&self, queries: Option<&Matrix>, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        let Some(queries) = queries else { return self.search(None, k, observer) };
        by_dense_parts(queries, k, |part| {
            self.search(Some(&Vectors::new(part.view(), self.metric)), k, observer)
        })
    }

    fn dissimilarities(&self, rows: &[u32], observer: &dyn Observer) -> Result<Dense<'static>> {
        /// Rows that share one pass over the points.
        const BATCH: usize = 16;
        let (points, count) = (&self.points, self.points.len());
        let progress = Progress::new(observer, Stage::Neighbors, rows.len());
        let mut table = Dense::zeros(rows.len(), count);
        let batches = table.values_mut().chunks_mut(BATCH * count).zip(rows.chunks(BATCH));
        batches.par_try_for_each(|(table, ids)| {
            vectorized!(simd => for other in 0..count {
                for (place, &id) in ids.iter().enumerate() {
                    table[place * count + other] = score(simd, points.get(id), points.get(other as u32));
                }
            });
            for (scores, &id) in table.chunks_mut(count).zip(ids) {
                points.finish(self.metric, id, scores);
                scores[id as usize] = 0.0;
            }
            progress.advance(ids.len())
        })?;
        Ok(table)
    }
}
