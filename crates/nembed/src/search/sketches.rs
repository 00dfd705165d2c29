//! Search among the sketches of counts.
//!
//! The divergence from s to a point t with the hub correction h is 1 − ⟨s, t⟩ + h. Twice that is |s − t|², plus 1 − |s|²,
//! which is the same for every point, plus 1 − |t|² + 2h. With the root of the last as one more coordinate of t, in which
//! s is zero, the nearest points are the Euclidean ones.

use super::dense::{DenseIndex, Reach};
use super::neighbors::Neighbors;
use super::searcher::{Search, Searcher};
use crate::parallel::Parallel;
use crate::{Dense, Matrix, Metric, Observer, Result};

/// Sketches arranged for searching. The approximate search compares each with a fixed number of others: the neighbors that
/// it misses differ from those that it finds by counting noise.
pub(super) struct SketchIndex {
    /// Each point's extra coordinate. The index has it in its cells, and its own rows are the points as queries.
    extras: Vec<f32>,
    /// What was taken from every extra coordinate's square, to keep the points as near to the queries as can be.
    least: f32,
    index: DenseIndex<'static>,
    is_exact: bool,
}

impl SketchIndex {
    /// `hubness` is empty, or what is added to every divergence to each point.
    pub fn new(
        sketches: &Dense,
        hubness: &[f32],
        effort: Search,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let mut extras = (0..sketches.rows())
            .par_map(|row| shortfall(sketches.row(row)) + 2.0 * hubness.get(row).unwrap_or(&0.0));
        let least = extras.iter().copied().fold(f32::INFINITY, f32::min);
        extras.iter_mut().for_each(|extra| *extra = (*extra - least).sqrt());
        let points = extended(sketches, |row| extras[row]);
        let index = DenseIndex::new(points, Metric::Euclidean, Search::Exact, seed, observer)?;
        Ok(Self {
            extras,
            least,
            index: index.with_last_feature_cleared(),
            is_exact: effort == Search::Exact,
        })
    }
}

impl Searcher for SketchIndex {
    fn nearest(&self, queries: Option<&Matrix>, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        let given = queries.map(|queries| extended(&queries.to_dense(), |_| 0.0));
        let queries = given.as_ref().unwrap_or(self.index.vectors());
        let reach =
            if self.is_exact { Reach::BALL } else { Reach { points: Reach::usual_points(k), ..Reach::BALL } };
        let mut found = self.index.search(queries, given.is_none(), k, reach, observer)?;
        found.distances.chunks_mut(k).enumerate().par_for_each(|(row, squares)| {
            let rest = shortfall(queries.row(row)) + self.least;
            squares.iter_mut().for_each(|square| *square = 0.5 * (*square + rest));
        });
        Ok(found)
    }

    fn dissimilarities(&self, rows: &[u32], observer: &dyn Observer) -> Result<Dense<'static>> {
        let mut table = self.index.dissimilarities(rows, observer)?;
        table.values_mut().chunks_mut(self.extras.len()).zip(rows).par_for_each(|(distances, &row)| {
            let rest = shortfall(self.index.vectors().row(row as usize)) + self.least;
            for (distance, extra) in distances.iter_mut().zip(&self.extras) {
                *distance = 0.5 * (*distance * *distance + extra * extra + rest);
            }
            distances[row as usize] = 0.0;
        });
        Ok(table)
    }
}

/// 1 − |`sketch`|².
fn shortfall(sketch: &[f32]) -> f32 {
    (1.0 - sketch.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>()).max(0.0) as f32
}

/// Each of `sketches`, followed by `last` of its row.
fn extended(sketches: &Dense, last: impl Fn(usize) -> f32 + Sync) -> Dense<'static> {
    Dense::from_rows(sketches.rows(), sketches.cols() + 1, |row, vector| {
        vector[..sketches.cols()].copy_from_slice(sketches.row(row));
        vector[sketches.cols()] = last(row);
    })
}
