//! From dissimilarities to a symmetric graph of affinities.

mod bandwidth;
mod symmetric;

pub use self::bandwidth::Kernel;
use crate::parallel::Parallel;
use crate::{Csr, Dense, Error, Neighbors, Observer, Progress, Result, Stage};

const TASK_ROWS: usize = 256;

/// The graph of `kernel` on each row's neighbors. Their storage is reused, so they are taken by value.
///
/// Under [`Kernel::Fuzzy`] an edge's weight is its membership, from 0 to 1. Under the others the weights
/// are (p(j|i) + p(i|j)) / 2n, which sum to 1.
pub fn from_neighbors(
    mut neighbors: Neighbors,
    kernel: &Kernel,
    observer: &dyn Observer,
) -> Result<Csr<'static>> {
    let (rows, k) = (neighbors.rows(), neighbors.k);
    let progress = Progress::new(observer, Stage::Affinities, 2 * rows);
    let total = weigh_rows(&mut neighbors.distances, k, kernel, &progress)?;
    symmetric::graph(neighbors, kernel.combination(total), &progress)
}

/// As [`from_neighbors`], over all pairs of a square table whose diagonal is ignored.
pub fn from_all_pairs(
    mut table: Dense<'static>,
    kernel: &Kernel,
    observer: &dyn Observer,
) -> Result<Csr<'static>> {
    let rows = table.rows();
    if table.cols() != rows {
        return Err(Error::Input(format!(
            "a table of all pairs must be square, not {rows} × {}",
            table.cols()
        )));
    }
    let progress = Progress::new(observer, Stage::Affinities, 2 * rows);
    table.values_mut().iter_mut().step_by(rows + 1).for_each(|own| *own = f32::INFINITY);
    let total = weigh_rows(table.values_mut(), rows, kernel, &progress)?;
    symmetric::table(table, kernel.combination(total), &progress)
}

/// Turns each row of dissimilarities into weights, and returns the sum of all the weights.
fn weigh_rows(values: &mut [f32], width: usize, kernel: &Kernel, progress: &Progress) -> Result<f64> {
    let sums = values.chunks_mut(TASK_ROWS * width.max(1)).par_try_map(|values| {
        let mut scratch = Vec::new();
        values.chunks_mut(width).for_each(|row| kernel.weigh(row, &mut scratch));
        progress.advance(values.len() / width)?;
        Ok(values.chunks(width).map(|row| f64::from(crate::simd::sum(row))).sum::<f64>())
    });
    let total: f64 = sums?.iter().sum();
    if total > 0.0 { Ok(total) } else { Err(Error::Input("no two samples are at a finite distance".into())) }
}

#[cfg(test)]
mod tests;
