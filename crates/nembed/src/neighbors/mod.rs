//! Each sample's nearest neighbors, by exact or approximate search.

mod metric;
pub(crate) mod select;
mod sparse;

pub use metric::Metric;

use crate::{Matrix, Observer, Result};

/// The `k` nearest neighbors of each row, nearest first.
#[derive(Debug, Clone, PartialEq)]
pub struct Neighbors {
    /// Neighbors per row.
    pub k: usize,
    /// Row numbers of the neighbors, `k` per row.
    pub indices: Vec<u32>,
    /// Their dissimilarities in the metric's own units (Euclidean ones are not squared).
    pub distances: Vec<f32>,
}

impl Neighbors {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.indices.len() / self.k.max(1)
    }

    /// The neighbors of `row` and their dissimilarities.
    #[inline]
    pub fn row(&self, row: usize) -> (&[u32], &[f32]) {
        (&self.indices[row * self.k..][..self.k], &self.distances[row * self.k..][..self.k])
    }
}

/// How hard a search tries.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Search {
    /// Exact where that is about as quick, else approximate.
    #[default]
    Auto,
    /// The true neighbors.
    Exact,
    /// Nearly all of them, in much less time on large inputs.
    Approximate,
}

/// The `k` nearest other rows of each row of `points`. Ties are broken by a hash under `seed`.
pub fn search(
    points: &Matrix,
    k: usize,
    metric: Metric,
    effort: Search,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Neighbors> {
    Index::new(points, metric, effort, seed, observer)?.neighbors(k, observer)
}

/// Points arranged for searching.
pub struct Index<'a> {
    _points: &'a Matrix<'a>,
}

impl<'a> Index<'a> {
    /// Arranges `points`.
    pub fn new(
        _points: &'a Matrix,
        _metric: Metric,
        _effort: Search,
        _seed: u64,
        _observer: &dyn Observer,
    ) -> Result<Self> {
        todo!()
    }

    /// The `k` nearest other points of each point.
    pub fn neighbors(&self, _k: usize, _observer: &dyn Observer) -> Result<Neighbors> {
        todo!()
    }

    /// The `k` nearest points of each row of `queries`. A row's result does not depend on the other rows.
    pub fn query(&self, _queries: &Matrix, _k: usize, _observer: &dyn Observer) -> Result<Neighbors> {
        todo!()
    }

    /// The exact dissimilarity from each of the given points to every point, itself included.
    pub fn dissimilarities(&self, _rows: &[u32], _observer: &dyn Observer) -> Result<crate::Dense<'static>> {
        todo!()
    }
}
