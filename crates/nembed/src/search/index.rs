//! Choosing the search that suits some points.

use super::dense::DenseIndex;
use super::given::Given;
use super::neighbors::Neighbors;
use super::pairwise::PairwiseIndex;
use super::points::{Geometry, Points};
use super::quantized::QuantizedIndex;
use super::searcher::{Search, Searcher};
use super::sketches::SketchIndex;
use super::sparse::SparseIndex;
use crate::{Dense, Matrix, Metric, Observer, Progress, Result, memory};

/// The `k` nearest other rows of each row of `matrix`, whose values are taken as they are and must be finite.
/// Ties are broken by a hash under `seed`.
pub fn nearest(
    matrix: &Matrix,
    k: usize,
    metric: Metric,
    effort: Search,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Neighbors> {
    let points = Points::as_given(matrix.view(), metric, seed, observer)?;
    Index::new(&points, effort, seed, observer)?.neighbors(k, observer)
}

/// Points arranged for searching.
pub struct Index<'a> {
    searcher: Box<dyn Searcher + 'a>,
    rows: usize,
}

impl<'a> Index<'a> {
    /// Arranges `points`.
    pub fn new(points: &'a Points, effort: Search, seed: u64, observer: &dyn Observer) -> Result<Self> {
        let (matrix, space) = (&points.matrix, &*points.space);
        let metric = space.metric().plainest();
        let searcher: Box<dyn Searcher> = match points.geometry() {
            Geometry::Features(_) if space.divergence.is_some() => match compared(points, observer)? {
                Matrix::Dense(sketches) => {
                    Box::new(SketchIndex::new(&sketches, &points.hubness, effort, seed, observer)?)
                }
                Matrix::Sparse(rows) => {
                    let index = SparseIndex::new(rows, Metric::Adjusted, effort, seed, observer)?;
                    Box::new(index.adjusted(&points.hubness, points.scaled_sketches()))
                }
            },
            Geometry::Distances(_) | Geometry::Graph => Box::new(Given { distances: matrix, seed }),
            Geometry::Features(Matrix::Dense(dense)) if QuantizedIndex::suits(dense, metric) => {
                Box::new(QuantizedIndex::new(dense.view(), metric, effort, seed))
            }
            Geometry::Features(Matrix::Dense(dense)) if DenseIndex::suits(dense, metric) => {
                Box::new(DenseIndex::new(dense.view(), metric, effort, seed, observer)?)
            }
            Geometry::Features(_) if PairwiseIndex::suits(matrix, metric) => {
                Box::new(PairwiseIndex::new(matrix, metric, effort, seed))
            }
            Geometry::Features(_) => {
                Box::new(SparseIndex::new(matrix.to_sparse(), metric, effort, seed, observer)?)
            }
        };
        Ok(Self { searcher, rows: matrix.rows() })
    }

    /// The `k` nearest other points of each point.
    pub fn neighbors(&self, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        check_count(k, self.rows - 1, self.rows)?;
        self.searcher.nearest(None, k, observer)
    }

    /// The `k` nearest points of each of `queries`, which are in the points' space.
    pub(crate) fn query(&self, queries: &Points, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        check_count(k, self.rows, queries.count())?;
        self.searcher.nearest(Some(&compared(queries, observer)?), k, observer)
    }

    /// The exact dissimilarity from each of the given points to every point, itself included.
    pub fn dissimilarities(&self, rows: &[u32], observer: &dyn Observer) -> Result<Dense<'static>> {
        crate::data::check_rows(rows, self.rows)?;
        let job = format!("a table of {} × {} dissimilarities", rows.len(), self.rows);
        memory::require(4.0 * rows.len() as f64 * self.rows as f64, job, "use fewer samples")?;
        self.searcher.dissimilarities(rows, observer)
    }
}

/// The rows that a search compares. Under the adjusted divergence they are the scaled sketches, with the profiles if those count.
fn compared<'p>(points: &'p Points, observer: &dyn Observer) -> Result<Matrix<'p>> {
    let (Some(divergence), Some(scaled)) = (&points.space.divergence, points.scaled_sketches()) else {
        return Ok(points.matrix.view());
    };
    Ok(match &points.counts {
        Some(counts) => divergence.with_profiles(&scaled, counts, &Progress::polling(observer))?.into(),
        None => scaled.into(),
    })
}

fn check_count(k: usize, available: usize, rows: usize) -> Result<()> {
    if k == 0 || k > available {
        reject!("k", "must be from 1 to {available}, the number of other samples, not {k}");
    }
    memory::require(
        8.0 * k as f64 * rows as f64,
        format!("{k} neighbors for each of {rows} samples"),
        "ask for fewer",
    )
}
