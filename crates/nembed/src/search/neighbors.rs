//! Lists of nearest neighbors.

use super::select::{List, NONE};
use crate::Result;
use crate::parallel::Parallel;

/// The `k` nearest neighbors of each row, nearest first.
#[derive(Debug, Clone, PartialEq)]
pub struct Neighbors {
    pub(crate) k: usize,
    pub(crate) indices: Vec<u32>,
    pub(crate) distances: Vec<f32>,
}

impl Neighbors {
    /// Lists of `k` row numbers each, and their dissimilarities.
    pub fn new(k: usize, indices: Vec<u32>, distances: Vec<f32>) -> Result<Self> {
        let is_whole = indices.len().is_multiple_of(k) && indices.len() == distances.len();
        ensure!(is_whole, "each sample needs the same number of neighbors, with a distance to each")?;
        ensure!(
            distances.iter().all(|&distance| distance >= 0.0),
            "the given neighbors have a negative or NaN distance",
        )?;
        Ok(Self { k, indices, distances })
    }

    /// Lists for `rows` rows, each place of which is to be written.
    pub(crate) fn zeros(rows: usize, k: usize) -> Self {
        Self { k, indices: vec![0; rows * k], distances: vec![0.0; rows * k] }
    }

    /// Lists for `rows` rows, for candidates to be merged into.
    pub(super) fn empty(rows: usize, k: usize) -> Self {
        Self { k, indices: vec![NONE; rows * k], distances: vec![f32::INFINITY; rows * k] }
    }

    pub(crate) fn lists_mut(&mut self) -> impl ExactSizeIterator<Item = List<'_>> + Send {
        self.indices.chunks_mut(self.k.max(1)).zip(self.distances.chunks_mut(self.k.max(1)))
    }

    /// How many neighbors each row has.
    pub fn k(&self) -> usize {
        self.k
    }

    /// The row numbers of the neighbors, `k` per row.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// Their dissimilarities in the metric's own units (Euclidean ones are not squared).
    pub fn distances(&self) -> &[f32] {
        &self.distances
    }

    /// The same lists, with each distance multiplied by `unit`.
    pub fn scaled(mut self, unit: f64) -> Self {
        self.distances.iter_mut().for_each(|distance| *distance = (f64::from(*distance) * unit).abs() as f32);
        self
    }

    /// The row numbers and the dissimilarities.
    pub fn into_parts(self) -> (Vec<u32>, Vec<f32>) {
        (self.indices, self.distances)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.indices.len() / self.k.max(1)
    }

    /// The neighbors of `row` and their dissimilarities; none past the last row.
    #[inline]
    pub fn row(&self, row: usize) -> (&[u32], &[f32]) {
        let start = row.saturating_mul(self.k);
        let span = start..start.saturating_add(self.k);
        self.indices.get(span.clone()).zip(self.distances.get(span)).unwrap_or_default()
    }

    /// The first `k` neighbors of each row, or all if there are fewer.
    pub fn truncated(&self, k: usize) -> Self {
        let mut heads = Self::zeros(self.rows(), k.min(self.k));
        heads.lists_mut().enumerate().par_for_each_if_pooled(|(row, (indices, distances))| {
            indices.copy_from_slice(&self.row(row).0[..indices.len()]);
            distances.copy_from_slice(&self.row(row).1[..distances.len()]);
        });
        heads
    }
}
