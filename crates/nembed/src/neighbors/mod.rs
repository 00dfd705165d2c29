//! Each sample's nearest neighbors, by exact or approximate search.

mod dense;
mod isolation;
mod metric;
mod precomputed;
pub(crate) mod select;
mod sparse;

pub use isolation::Isolation;
pub(crate) use isolation::finite_mean;
pub use metric::Metric;

use self::dense::DenseIndex;
use self::sparse::SparseIndex;
use crate::{Dense, Error, Matrix, Observer, Result, memory};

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

    /// The first `k` neighbors of each row, or all if there are fewer.
    pub fn truncated(&self, k: usize) -> Self {
        let k = k.min(self.k);
        fn heads<T: Copy>(values: &[T], old: usize, new: usize) -> Vec<T> {
            let mut heads = Vec::with_capacity(values.len() / old.max(1) * new);
            values.chunks(old.max(1)).for_each(|row| heads.extend_from_slice(&row[..new]));
            heads
        }
        Self { k, indices: heads(&self.indices, self.k, k), distances: heads(&self.distances, self.k, k) }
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
    points: &'a Matrix<'a>,
    backend: Backend<'a>,
}

enum Backend<'a> {
    Dense(Box<DenseIndex<'a>>),
    Sparse(Box<SparseIndex<'a>>),
    Precomputed { seed: u64 },
}

impl<'a> Index<'a> {
    /// Arranges `points`, whose values must be finite.
    pub fn new(
        points: &'a Matrix,
        metric: Metric,
        effort: Search,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (rows, cols) = (points.rows(), points.cols());
        if rows == 0 || cols == 0 {
            return Err(Error::Input(format!(
                "cannot search a matrix of {rows} samples and {cols} features"
            )));
        }
        let backend = match points {
            _ if metric == Metric::Precomputed && rows != cols => {
                return Err(Error::Input(format!(
                    "precomputed distances must be square, not {rows} × {cols}"
                )));
            }
            _ if metric == Metric::Precomputed => Backend::Precomputed { seed },
            Matrix::Dense(dense) if !metric.is_divergence() => {
                Backend::Dense(Box::new(DenseIndex::new(dense, metric, effort, seed, observer)?))
            }
            _ => Backend::Sparse(Box::new(SparseIndex::new(
                points.to_sparse(),
                metric,
                effort,
                seed,
                observer,
            )?)),
        };
        Ok(Self { points, backend })
    }

    /// The `k` nearest other points of each point.
    pub fn neighbors(&self, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        check_count(k, self.points.rows() - 1, self.points.rows())?;
        match &self.backend {
            Backend::Dense(index) => index.neighbors(k, observer),
            Backend::Sparse(index) => index.neighbors(k, observer),
            Backend::Precomputed { seed } => precomputed::nearest(self.points, true, k, *seed, observer),
        }
    }

    /// The `k` nearest points of each row of `queries`. A row's result does not depend on the other rows.
    pub fn query(&self, queries: &Matrix, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        check_count(k, self.points.rows(), queries.rows())?;
        let (given, known) = (queries.cols(), self.points.cols());
        if given != known {
            return Err(Error::Input(format!(
                "the queries have {given} features and the points have {known}"
            )));
        }
        match (&self.backend, queries) {
            (Backend::Dense(index), Matrix::Dense(dense)) => index.query(dense, k, observer),
            (Backend::Dense(index), Matrix::Sparse(sparse)) => {
                // Only a few million values are dense at a time.
                let ids: Vec<u32> = (0..sparse.rows() as u32).collect();
                let mut found = Neighbors { k, indices: Vec::new(), distances: Vec::new() };
                for ids in ids.chunks((1 << 23) / known + 1) {
                    let part = index.query(&sparse.select_rows(ids).to_dense(), k, observer)?;
                    found.indices.extend(part.indices);
                    found.distances.extend(part.distances);
                }
                Ok(found)
            }
            (Backend::Sparse(index), _) => index.query(&queries.to_sparse(), k, observer),
            (Backend::Precomputed { seed }, _) => precomputed::nearest(queries, false, k, *seed, observer),
        }
    }

    /// The exact dissimilarity from each of the given points to every point, itself included.
    pub fn dissimilarities(&self, rows: &[u32], observer: &dyn Observer) -> Result<Dense<'static>> {
        let points = self.points.rows();
        let job = format!("a table of {} × {points} dissimilarities", rows.len());
        memory::require(4.0 * rows.len() as f64 * points as f64, job, "use fewer samples")?;
        match &self.backend {
            Backend::Dense(index) => index.dissimilarities(rows, observer),
            Backend::Sparse(index) => index.dissimilarities(rows, observer),
            Backend::Precomputed { .. } => Ok(precomputed::rows(self.points, rows)),
        }
    }
}

fn check_count(k: usize, available: usize, rows: usize) -> Result<()> {
    if k == 0 || k > available {
        return Err(Error::setting(
            "k",
            format!("must be from 1 to {available}, the number of other samples, not {k}"),
        ));
    }
    memory::require(
        8.0 * k as f64 * rows as f64,
        format!("{k} neighbors for each of {rows} samples"),
        "ask for fewer",
    )
}

#[cfg(test)]
mod tests;
