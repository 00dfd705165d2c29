//! Neighbors read off a matrix of distances.

use super::neighbors::Neighbors;
use super::searcher::{RowSearch, Searcher, all};
use super::select::Nearest;
use crate::{Dense, Matrix, Observer, Progress, Result, Stage};

/// A square matrix of distances, dense or sparse. A query is a row of distances to the points.
pub(super) struct Given<'a> {
    pub distances: &'a Matrix<'a>,
    pub seed: u64,
}

impl Searcher for Given<'_> {
    /// The `k` least entries of each row. A point's own row is read without its diagonal.
    ///
    /// A sparse row with too few entries is filled up with other points at an infinite distance, which
    /// get no affinity.
    fn nearest(&self, queries: Option<&Matrix>, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        let (distances, own) = (queries.unwrap_or(self.distances), queries.is_none());
        let offer = |row: usize, list: &mut Nearest| match distances {
            Matrix::Dense(dense) => _ = list.offer_all(dense.row(row)),
            Matrix::Sparse(graph) => {
                let (cols, lengths) = graph.row(row);
                cols.iter().zip(lengths).for_each(|(&col, &length)| list.offer(length, col));
                let absent = (0..graph.cols() as u32).filter(|col| cols.binary_search(col).is_err());
                absent
                    .take((k + 1).saturating_sub(cols.len()))
                    .for_each(|col| list.offer(f32::INFINITY, col));
            }
        };
        let progress = &Progress::new(observer, Stage::Neighbors, distances.rows());
        let search = RowSearch { k, seed: self.seed, own, progress };
        search.run(
            &[all(distances.rows())],
            || (),
            |(), _, rows, lists| {
                rows.iter().zip(lists).for_each(|(&row, list)| offer(row as usize, list));
                Ok(())
            },
        )
    }

    /// What a sparse graph leaves out is infinitely far.
    fn dissimilarities(&self, rows: &[u32], _: &dyn Observer) -> Result<Dense<'static>> {
        Ok(Dense::from_rows(rows.len(), self.distances.cols(), |place, out| {
            let row = rows[place] as usize;
            match self.distances {
                Matrix::Dense(dense) => out.copy_from_slice(dense.row(row)),
                Matrix::Sparse(graph) => {
                    out.fill(f32::INFINITY);
                    graph.entries(row).for_each(|(col, distance)| out[col] = distance);
                }
            }
            out[row] = 0.0;
        }))
    }
}
