//! Search on sparse rows, and under the divergences between counts.

mod form;
mod products;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use self::form::{Form, Row, Terms};
use self::products::Products;
use super::select::Nearest;
use super::{Metric, Neighbors, Search};
use crate::simd::*;
use crate::{Csr, Dense, Error, Observer, Progress, Result, Stage, memory};

/// Queries that share one pass over the points.
const TILE: usize = 32;
/// A single-precision score stands if its worst rounding error is below this share of it.
const TRUSTED: f32 = 1e-4;

/// Sparse points arranged for searching.
pub(super) struct SparseIndex<'a> {
    points: Csr<'a>,
    form: Form,
    terms: Vec<Terms>,
    /// `Terms::point` and `Terms::tilt` in single precision.
    offsets: Vec<f32>,
    tilts: Vec<f32>,
    products: Products,
    seed: u64,
}

/// One query against all points.
struct Scores<'s> {
    index: &'s SparseIndex<'s>,
    terms: Terms,
    /// The query's values with their zeros.
    spread: &'s [f64],
    /// Every score in single precision, padded with infinities to whole vectors.
    rough: &'s [f32],
    /// The most that rounding can have moved the rough score of a point near the query.
    error: f32,
}

impl<'a> SparseIndex<'a> {
    pub fn new(
        points: Csr<'a>,
        metric: Metric,
        _effort: Search,
        seed: u64,
        _observer: &dyn Observer,
    ) -> Result<Self> {
        let metric = if metric == Metric::Adjusted { Metric::POISSON } else { metric };
        if metric == Metric::Precomputed {
            return Err(Error::setting("metric", "precomputed needs no search"));
        }
        let need = 16.0 * points.values().len() as f64 + 12.0 * points.cols() as f64;
        memory::require(need, "the neighbor search", "use fewer samples or features")?;
        let form = Form::new(&points, metric);
        let terms: Vec<Terms> =
            (0..points.rows()).into_par_iter().map(|row| form.terms(points.row(row))).collect();
        let products = Products::new(&points, |row, _, value| form.point_value(&terms[row], value) as f32);
        let mut offsets: Vec<f32> = terms.iter().map(|terms| terms.point as f32).collect();
        let mut tilts: Vec<f32> = terms.iter().map(|terms| terms.tilt as f32).collect();
        offsets.resize(products.width(), f32::INFINITY);
        tilts.resize(products.width(), 0.0);
        Ok(Self { points, form, terms, offsets, tilts, products, seed })
    }

    pub fn neighbors(&self, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        self.search(&self.points, true, k, observer)
    }

    pub fn query(&self, queries: &Csr, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        self.search(queries, false, k, observer)
    }

    /// The dissimilarity from each of the given points to every point.
    pub fn dissimilarities(&self, rows: &[u32], observer: &dyn Observer) -> Result<Dense<'static>> {
        let count = self.points.rows();
        let mut all = Dense::zeros(rows.len(), count);
        let outputs = all.values_mut().chunks_mut(count.max(1)).collect();
        self.scan(
            outputs,
            |at| self.points.row(rows[at] as usize),
            observer,
            |at, scores, output| {
                for (point, value) in output.iter_mut().enumerate() {
                    *value = self.form.finish(scores.get(point));
                }
                output[rows[at] as usize] = 0.0;
            },
        )?;
        Ok(all)
    }

    fn search(&self, queries: &Csr, own: bool, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        let most = self.points.rows().saturating_sub(own.into());
        if k > most {
            return Err(Error::setting("k", format!("must be at most {most} for these samples, not {k}")));
        }
        let (mut indices, mut distances) = (vec![0; queries.rows() * k], vec![0.0; queries.rows() * k]);
        let outputs = indices.chunks_mut(k.max(1)).zip(distances.chunks_mut(k.max(1))).collect();
        self.scan(
            outputs,
            |row| queries.row(row),
            observer,
            |row, scores, (indices, distances)| {
                let best = scores.nearest(k, own.then_some(row as u32));
                for (rank, (point, score)) in best.into_iter().enumerate() {
                    (indices[rank], distances[rank]) = (point, self.form.finish(score));
                }
            },
        )?;
        Ok(Neighbors { k, indices, distances })
    }

    /// Scores one query per output against every point, a tile at a time.
    fn scan<'q, T: Send>(
        &self,
        mut outputs: Vec<T>,
        query: impl Fn(usize) -> Row<'q> + Sync,
        observer: &dyn Observer,
        visit: impl Fn(usize, &Scores, &mut T) + Sync,
    ) -> Result<()> {
        let progress = Progress::new(observer, Stage::Neighbors, outputs.len());
        let (form, width) = (&self.form, self.products.width());
        let scratch = || (vec![0.0; TILE * width], vec![0.0; self.points.cols()]);
        outputs.par_chunks_mut(TILE).enumerate().try_for_each_init(scratch, |(sums, spread), (tile, outputs)| {
            let rows: Vec<_> = (0..outputs.len()).map(|at| query(tile * TILE + at)).collect();
            let terms: Vec<_> = rows.iter().map(|&row| form.terms(row)).collect();
            let splits: Vec<_> = (rows.iter().zip(&terms))
                .map(|((cols, values), terms)| {
                    let values = values.iter().map(|&value| form.query_value(terms, value) as f32);
                    self.products.split(cols.iter().copied().zip(values))
                })
                .collect();
            self.products.multiply(&splits, form.overlaps(), sums);
            for (at, (output, rough)) in outputs.iter_mut().zip(sums.chunks_exact_mut(width)).enumerate() {
                let ((cols, values), terms) = (rows[at], terms[at]);
                let (own, tilt) = (terms.query as f32, terms.tilt as f32);
                vectorized!(_ => for ((sum, offset), other) in rough.iter_mut().zip(&self.offsets).zip(&self.tilts) {
                    *sum = (own + offset + tilt * other) - *sum;
                });
                cols.iter().zip(values).for_each(|(&col, &x)| spread[col as usize] = form.query_value(&terms, x));
                // A near point's product is about the query's with itself; rounding grows as a random walk.
                let size = terms.query.abs() + terms.point + terms.tilt.powi(2);
                let error = f32::EPSILON * (4.0 + (cols.len() as f32).sqrt()) * size as f32;
                visit(tile * TILE + at, &Scores { index: self, terms, spread, rough, error }, output);
                cols.iter().for_each(|&col| spread[col as usize] = 0.0);
                progress.check()?;
            }
            progress.advance(outputs.len())
        })
    }
}

impl Scores<'_> {
    /// The score of `point`, worked out again in double precision if cancellation may have spoiled it.
    #[inline]
    fn get(&self, point: usize) -> f32 {
        let rough = self.rough[point];
        if rough.is_finite() && self.error < TRUSTED * rough {
            return rough;
        }
        let SparseIndex { form, terms, points, .. } = self.index;
        form.score(&self.terms, self.spread, &terms[point], points.row(point)) as f32
    }

    /// The `k` best points other than `skip`, best first.
    fn nearest(&self, k: usize, skip: Option<u32>) -> Vec<(u32, f32)> {
        let count = self.index.points.rows();
        let mut nearest = Nearest::new(k);
        nearest.reset(self.index.seed, skip.map_or(u64::MAX, u64::from));
        vectorized!(simd => for (block, lanes) in self.rough.chunks_exact(LANES).enumerate() {
            let limit = splat(simd, nearest.bound() + self.error);
            let mut open = !load(simd, lanes).simd_gt(limit).to_bitmask() as u8;
            while open != 0 {
                let point = block * LANES + open.trailing_zeros() as usize;
                open &= open - 1;
                if point < count && Some(point as u32) != skip {
                    nearest.offer(self.get(point), point as u32);
                }
            }
        });
        nearest.sorted().collect()
    }
}
