//! Search on sparse rows, and under the divergences between counts.
//!
//! Points are arranged for products a block at a time, so a large matrix is never copied whole. The exact
//! search scores every query against every block, and the approximate one against a few.

mod block;
mod cells;
mod form;
mod products;
mod symmetric;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use self::block::Block;
use self::cells::Cells;
use self::form::{Form, Rows};
use super::calibration::{Calibrated, Calibration, least_effort};
use super::neighbors::Neighbors;
use super::searcher::{Search, Searcher, all};
use super::select::{List, NONE, Nearest};
use crate::observer::Quiet;
use crate::parallel::{Parallel, once};
use crate::{Csr, Dense, Matrix, Metric, Observer, Progress, Result, Stage};

/// The most non-zero values in a block of the exact search, and the most points. Its copy then takes some tens of MB,
/// and so do the scores of one task.
const BLOCK_ENTRIES: usize = if cfg!(test) { 1 << 11 } else { 1 << 22 };
const BLOCK_POINTS: usize = 1 << 15;

/// Sparse points arranged for searching.
pub(super) struct SparseIndex<'a> {
    form: Form,
    points: Rows<'a>,
    /// The first block of the exact search, which is often the only one.
    first: OnceLock<Block>,
    /// How many points a query is compared with; `None` for the exact search.
    candidates: Option<usize>,
    cells: OnceLock<Cells>,
    /// How many of the candidates it needs.
    wanted: Calibrated<usize>,
    /// Dense coordinates by which to divide the points into cells, if the caller has some.
    coordinates: Option<Dense<'a>>,
    seed: u64,
}

impl<'a> SparseIndex<'a> {
    pub fn new(
        points: Csr<'a>,
        metric: Metric,
        effort: Search,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (count, form) = (points.rows(), Form::new(&points, metric)?);
        let points = form.rows(points, observer)?;
        let candidates = match effort {
            Search::Exact => None,
            Search::Approximate => Some(cells::candidates(&form, &points, seed).min(count.div_ceil(2))),
            // Cells cost about as much again as the products in them.
            Search::Auto if count <= 2 * cells::FEWEST_CANDIDATES => None,
            Search::Auto => {
                Some(cells::candidates(&form, &points, seed)).filter(|&candidates| count > 2 * candidates)
            }
        };
        Ok(Self {
            form,
            points,
            first: OnceLock::new(),
            candidates,
            cells: OnceLock::new(),
            wanted: Calibrated::new(),
            coordinates: None,
            seed,
        })
    }

    /// Adds each point's `hubness` to every score of it, and has the points divided by their `sketches`.
    pub fn adjusted(mut self, hubness: &[f32], sketches: Option<Dense<'a>>) -> Self {
        self.points.terms.iter_mut().zip(hubness).for_each(|(terms, &extra)| terms.point += f64::from(extra));
        Self { coordinates: sketches, ..self }
    }

    /// How many points a query must be compared with, from an eighth of the `most` up.
    fn calibrate(&self, cells: &Cells, most: usize, k: usize, observer: &dyn Observer) -> Result<usize> {
        let (count, least, quiet) =
            (self.points.terms.len(), cells::CANDIDATES_PER_NEIGHBOR * k, &Quiet(observer));
        if least >= most {
            return Ok(least);
        }
        let rows = |sample: &[u32]| self.form.rows(self.points.matrix.gather(sample), quiet);
        let exact = |sample: &[u32], k| self.search_blocks(&rows(sample)?, false, k, None, quiet);
        let sample = Calibration::new(&all(count), 1, k, self.seed, exact)?;
        let needs = cells.needs(&self.form, &rows(&sample.points)?, &sample, &Progress::polling(observer))?;
        let efforts = (1..8).map(|eighths| least.max(most * eighths / 8));
        let outcome = |effort| Some(sample.outcome(&needs, effort, |score| self.form.finish(score)));
        Ok(least_effort(efforts, most / 4, outcome).unwrap_or(most))
    }

    /// With `own`, the queries are the points, and none is its own neighbor. Without `candidates` the search is exact.
    fn search_blocks(
        &self,
        queries: &Rows,
        own: bool,
        k: usize,
        candidates: Option<usize>,
        observer: &dyn Observer,
    ) -> Result<Neighbors> {
        let count = queries.terms.len();
        let mut found = Neighbors::empty(count, k);
        let mut jobs = Vec::from_iter((0..).zip(found.lists_mut()));
        if let Some(candidates) = candidates {
            let cells = once(&self.cells, || {
                Cells::new(
                    &self.form,
                    &self.points,
                    self.coordinates.as_ref(),
                    candidates,
                    self.seed,
                    observer,
                )
            })?;
            let wanted = self.wanted.get(k, || self.calibrate(cells, candidates, k, observer))?;
            let visitors = cells.route(&self.form, queries, own, wanted, observer)?;
            let progress = Progress::new(observer, Stage::Neighbors, visitors.iter().map(Vec::len).sum());
            for (members, rows) in cells.members.iter().zip(visitors).filter(|(_, rows)| !rows.is_empty()) {
                let mut taken =
                    Vec::from_iter(rows.iter().map(|&row| std::mem::take(&mut jobs[row as usize])));
                let block = Block::of_rows(&self.form, &self.points, members.clone());
                self.improve(&block, queries, own, &mut taken, &progress)?;
                taken.into_iter().for_each(|(row, list)| jobs[row as usize] = (row, list));
            }
        } else {
            self.for_each_block(count, observer, |block, progress| {
                self.improve(block, queries, own, &mut jobs, progress)
            })?;
        }
        Ok(found)
    }

    /// Merges the points of `block` into each job's list.
    fn improve(
        &self,
        block: &Block,
        queries: &Rows,
        own: bool,
        jobs: &mut [(u32, List)],
        progress: &Progress,
    ) -> Result<()> {
        block.scan(&self.form, queries, jobs, progress, |scores, (ids, values)| {
            let (mut nearest, own) = (Nearest::new(ids.len()), if own { scores.row as u32 } else { NONE });
            scores.offer(&self.points, nearest.reset(self.seed, own).limit(values[ids.len() - 1]));
            nearest.merge_into((ids, values));
        })
    }

    /// How many blocks the points fill.
    fn blocks(&self) -> usize {
        let (entries, count) = (self.points.matrix.values().len(), self.points.terms.len());
        entries.div_ceil(BLOCK_ENTRIES).max(count.div_ceil(BLOCK_POINTS))
    }

    /// Calls `visit` with consecutive blocks of all the points, each to be scanned by `queries` rows.
    fn for_each_block(
        &self,
        queries: usize,
        observer: &dyn Observer,
        mut visit: impl FnMut(&Block, &Progress) -> Result<()>,
    ) -> Result<()> {
        let count = self.points.terms.len();
        let size = count.div_ceil(self.blocks());
        let progress = Progress::new(observer, Stage::Neighbors, queries * count.div_ceil(size));
        let block = |start: usize| {
            Block::of_rows(&self.form, &self.points, (start as u32..count.min(start + size) as u32).collect())
        };
        visit(once(&self.first, || Ok(block(0)))?, &progress)?;
        (size..count).step_by(size).try_for_each(|start| visit(&block(start), &progress))
    }
}

impl Searcher for SparseIndex<'_> {
    fn nearest(&self, queries: Option<&Matrix>, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        let (form, points) = (&self.form, &self.points);
        let mut found = match queries {
            Some(queries) => self.search_blocks(
                &form.rows(queries.to_sparse(), observer)?,
                false,
                k,
                self.candidates,
                observer,
            )?,
            None if self.candidates.is_none() && symmetric::suits(form, points) => {
                symmetric::search((form, points), self.blocks(), k, self.seed, observer)?
            }
            None => self.search_blocks(points, true, k, self.candidates, observer)?,
        };
        found.distances.chunks_mut(1 << 12).par_for_each(|scores| {
            scores.iter_mut().for_each(|score| *score = form.finish(*score));
        });
        Ok(found)
    }

    fn dissimilarities(&self, rows: &[u32], observer: &dyn Observer) -> Result<Dense<'static>> {
        let count = self.points.terms.len();
        let mut all = Dense::zeros(rows.len(), count);
        let mut jobs: Vec<_> = rows.iter().copied().zip(all.values_mut().chunks_mut(count)).collect();
        self.for_each_block(rows.len(), observer, |block, progress| {
            block.scan(&self.form, &self.points, &mut jobs, progress, |scores, output| {
                for (place, &id) in block.ids.iter().enumerate() {
                    if id as usize != scores.row {
                        output[id as usize] = self.form.finish(scores.get(&self.points, place));
                    }
                }
            })
        })?;
        Ok(all)
    }
}
