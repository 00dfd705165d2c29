//! Search on sparse rows, and under the divergences between counts.

use super::{Metric, Neighbors, Search};
use crate::{Csr, Dense, Observer, Result};

/// Sparse points arranged for searching.
pub(super) struct SparseIndex<'a> {
    _points: Csr<'a>,
}

impl<'a> SparseIndex<'a> {
    pub fn new(
        _points: Csr<'a>,
        _metric: Metric,
        _effort: Search,
        _seed: u64,
        _observer: &dyn Observer,
    ) -> Result<Self> {
        todo!()
    }

    pub fn neighbors(&self, _k: usize, _observer: &dyn Observer) -> Result<Neighbors> {
        todo!()
    }

    pub fn query(&self, _queries: &Csr, _k: usize, _observer: &dyn Observer) -> Result<Neighbors> {
        todo!()
    }

    /// The dissimilarity from each of the given points to every point.
    pub fn dissimilarities(&self, _rows: &[u32], _observer: &dyn Observer) -> Result<Dense<'static>> {
        todo!()
    }
}
