//! Scoring queries against one block of points.

use super::form::{Entries, Form, Rows, Side, Terms};
use super::products::{Products, Split};
use crate::parallel::Parallel;
use crate::search::select::Nearest;
use crate::simd::*;
use crate::{Progress, Result};

/// Queries that share one pass over a block. Their running sums take half of a first-level cache.
const TILE: usize = 64;
/// A single-precision score stands if its rounding error is sure to be below this share of it.
const TRUSTED: f32 = 1e-4;

/// Some points, arranged for products.
pub(super) struct Block {
    /// Their row numbers.
    pub ids: Vec<u32>,
    pub products: Products,
    /// Their [`Terms`], padded to whole panels with points that are infinitely far.
    offsets: Vec<f32>,
    mean_parts: Vec<f32>,
}

/// What one task reuses from tile to tile.
#[derive(Default)]
struct Scratch {
    splits: Vec<Split>,
    sums: Vec<f32>,
    /// The query's u; empty until a score has to be worked out again.
    query: Entries,
    /// `query` with its zeros.
    spread: Vec<f64>,
}

/// One query against a block.
pub(super) struct Scores<'s> {
    form: &'s Form,
    block: &'s Block,
    queries: &'s Rows<'s>,
    /// The query's row number.
    pub row: usize,
    /// Every score in single precision, padded with infinities to whole vectors.
    pub rough: &'s [f32],
    /// The most that rounding moves the rough score of a point near the query.
    error: f32,
    query: &'s mut Entries,
    spread: &'s mut Vec<f64>,
}

impl Block {
    /// The rows `ids` of `points`.
    pub fn of_rows(form: &Form, points: &Rows, ids: Vec<u32>) -> Self {
        let transform = |entries: &mut Entries, &id: &u32| {
            form.transform(points, id as usize, Side::Point, entries);
            entries.iter().map(|&(col, value)| (col, value as f32)).collect()
        };
        let values: Vec<_> = ids.iter().par_map_init(Vec::new, transform);
        let terms: Vec<_> = ids.iter().map(|&id| points.terms[id as usize]).collect();
        Self::new(ids, &terms, Products::new(&values, form.features()))
    }

    pub fn new(ids: Vec<u32>, terms: &[Terms], products: Products) -> Self {
        let column = |term: fn(&Terms) -> f64, padding: f32| -> Vec<f32> {
            let values = terms.iter().map(|terms| term(terms) as f32);
            values.chain(std::iter::repeat(padding)).take(products.width()).collect()
        };
        let offsets = column(|terms| terms.point, f32::INFINITY);
        let mean_parts = column(|terms| terms.mean_part, 0.0);
        Self { ids, products, offsets, mean_parts }
    }

    /// Calls `visit` with the scores of each job's row of `queries`.
    pub fn scan<T: Send>(
        &self,
        form: &Form,
        queries: &Rows,
        jobs: &mut [(u32, T)],
        progress: &Progress,
        visit: impl Fn(&mut Scores, &mut T) + Sync,
    ) -> Result<()> {
        let width = self.products.width();
        jobs.chunks_mut(TILE).par_try_for_each_init(Scratch::default, |scratch, jobs| {
            let Scratch { splits, sums, query, spread } = scratch;
            splits.resize_with(jobs.len(), Split::default);
            sums.resize(jobs.len() * width, 0.0);
            for (job, split) in jobs.iter().zip(splits.iter_mut()) {
                form.transform(queries, job.0 as usize, Side::Query, query);
                self.products.split(query, split);
            }
            query.clear();
            self.products.multiply(splits, form.overlaps(), sums);
            for ((row, output), rough) in jobs.iter_mut().zip(sums.chunks_exact_mut(width)) {
                let (row, terms) = (*row as usize, &queries.terms[*row as usize]);
                let (own, mean_part) = (terms.query as f32, terms.mean_part as f32);
                let others = self.offsets.iter().zip(&self.mean_parts);
                vectorized!(_ => for (sum, (offset, other)) in rough.iter_mut().zip(others) {
                    *sum = (own + offset + mean_part * other) - *sum;
                });
                // A near point's product is about the query's with itself; rounding grows as a random walk.
                let size = terms.query.abs() + terms.point + terms.mean_part.powi(2);
                let error =
                    f32::EPSILON * (4.0 + (queries.matrix.span(row).len() as f32).sqrt()) * size as f32;
                visit(&mut Scores { form, block: self, queries, row, rough, error, query, spread }, output);
                query.drain(..).for_each(|(col, _)| spread[col as usize] = 0.0);
                progress.check()?;
            }
            progress.advance(jobs.len())
        })
    }
}

impl Scores<'_> {
    /// The score of the block's point at `place`, in double precision if cancellation may have spoiled it.
    #[inline(always)]
    pub fn get(&mut self, points: &Rows, place: usize) -> f32 {
        let rough = self.rough[place];
        let trusted = rough.is_finite() && self.error < TRUSTED * rough;
        if trusted { rough } else { self.rescore(points, self.block.ids[place] as usize) }
    }

    fn rescore(&mut self, points: &Rows, id: usize) -> f32 {
        if self.query.is_empty() {
            self.spread.resize(self.form.features(), 0.0);
            self.form.transform(self.queries, self.row, Side::Query, self.query);
            self.query.iter().for_each(|&(col, value)| self.spread[col as usize] = value);
        }
        self.form.score(&self.queries.terms[self.row], self.spread, points, id) as f32
    }

    /// Calls `visit` with the id and score of each point whose score plus `excess` may be within its own limit.
    pub fn for_each_within(
        &mut self,
        points: &Rows,
        excess: f32,
        limits: &[f32],
        mut visit: impl FnMut(u32, f32),
    ) {
        let (rough, block, excess) = (self.rough, self.block, excess - self.error);
        vectorized!(simd => for (group, (lanes, limits)) in rough.chunks_exact(LANES).zip(limits.chunks_exact(LANES)).enumerate() {
            // A point may be far from a query that is among its own nearest, and its error is then a share of the score.
            let least = load(simd, lanes).mul_add(1.0 - TRUSTED, excess);
            for place in set_bits(!least.simd_gt(load(simd, limits)).to_bitmask() & 0xff).map(|lane| group * LANES + lane) {
                if let Some(&id) = block.ids.get(place) {
                    visit(id, self.get(points, place));
                }
            }
        });
    }

    /// Offers `nearest` every point that could be among its best.
    pub fn offer(&mut self, points: &Rows, nearest: &mut Nearest) {
        let (rough, block) = (self.rough, self.block);
        let margin = self.error;
        vectorized!(simd => for (group, lanes) in rough.chunks_exact(LANES).enumerate() {
            let open = !load(simd, lanes).simd_gt(splat(simd, nearest.bound() + margin)).to_bitmask() & 0xff;
            for place in set_bits(open).map(|lane| group * LANES + lane) {
                if let Some(&id) = block.ids.get(place) {
                    nearest.offer(self.get(points, place), id);
                }
            }
        });
    }
}
