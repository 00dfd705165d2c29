//! Search on sparse rows, and under the divergences between counts.
//!
//! Points are arranged for products a block at a time, so a large matrix is never copied whole. The exact
//! search scores every query against every block, and the approximate one against a few, or against a shortlist.

mod block;
mod cells;
mod form;
mod products;
mod shortlists;
mod symmetric;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

use self::block::Block;
use self::cells::Cells;
use self::form::{Form, Rows};
use self::shortlists::{Shortlists, choose};
use super::calibration::{Calibrated, Calibration, efforts, least_effort};
use super::neighbors::Neighbors;
use super::searcher::{RowSearch, Search, Searcher, all};
use super::select::{List, NONE, Nearest};
use crate::observer::Quiet;
use crate::parallel::{Parallel, once};
use crate::{Csr, Dense, Matrix, Metric, Observer, Progress, Result, Stage};

/// The most non-zero values in a block of the exact search, and the most points. Its copy then takes some tens of MB,
/// and so do the scores of one task.
const BLOCK_ENTRIES: usize = if cfg!(test) { 1 << 11 } else { 1 << 22 };
const BLOCK_POINTS: usize = 1 << 15;

/// A point on a shortlist takes as long as so many in a block.
const LISTED_COST: usize = 32;

/// Which points the approximate search compares a query with.
#[derive(Clone)]
enum Plan {
    /// A list of this length.
    Shortlist(Arc<Shortlists>, usize),
    /// So many in its best cells.
    Cells(usize),
}

/// Sparse points arranged for searching.
pub(super) struct SparseIndex<'a> {
    form: Form,
    points: Rows<'a>,
    /// The first block of the exact search, which is often the only one.
    first: OnceLock<Block>,
    /// The most points that a query is compared with; `None` for the exact search.
    candidates: Option<usize>,
    cells: OnceLock<Cells>,
    plan: Calibrated<Plan>,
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
            plan: Calibrated::new(),
            coordinates: None,
            seed,
        })
    }

    /// Adds each point's `hubness` to every score of it, and has the points divided by their `sketches`.
    pub fn adjusted(mut self, hubness: &[f32], sketches: Option<Dense<'a>>) -> Self {
        self.points.terms.iter_mut().zip(hubness).for_each(|(terms, &extra)| terms.point += f64::from(extra));
        Self { coordinates: sketches, ..self }
    }

    fn cells(&self, most: usize, observer: &dyn Observer) -> Result<&Cells> {
        once(&self.cells, || {
            Cells::new(&self.form, &self.points, self.coordinates.as_ref(), most, self.seed, observer)
        })
    }

    /// A shortlist if one will do that costs less than the `most` candidates, and else from an eighth of those up.
    fn calibrate(&self, most: usize, k: usize, observer: &dyn Observer) -> Result<Plan> {
        let (least, quiet) = (cells::CANDIDATES_PER_NEIGHBOR * k, &Quiet(observer));
        if least >= most {
            return Ok(Plan::Cells(least));
        }
        let (progress, finish) = (&Progress::polling(observer), |score| self.form.finish(score));
        let rows = |sample: &[u32]| self.form.rows(self.points.matrix.gather(sample), quiet);
        let exact = |sample: &[u32], k| self.search_all(&rows(sample)?, false, k, quiet);
        let sample = Calibration::new(&all(self.points.terms.len()), 1, k, self.seed, exact)?;
        let queries = &rows(&sample.points)?;

        let lengths = Vec::from_iter(efforts(2 * k).into_iter().filter(|length| LISTED_COST * length < most));
        if let Some(&longest) = lengths.last()
            && let Some(shortlists) = Shortlists::new(&self.form, &self.points, self.seed)
        {
            let lists = shortlists.exact(&self.form, queries, longest + 1, progress)?;
            let search = &RowSearch { k: k + 1, seed: self.seed, own: false, progress };
            let trial = |length: usize| {
                let found = choose((&self.form, &self.points), search, queries, &lists.truncated(length + 1));
                Some(sample.outcome_of(&found.ok()?, finish))
            };
            // Even the shortest list costs as much as the usual number of candidates.
            if let Some(length) = least_effort(lengths.into_iter(), 0, trial) {
                return Ok(Plan::Shortlist(shortlists.into(), length));
            }
        }
        let needs = self.cells(most, observer)?.needs(&self.form, queries, &sample, progress)?;
        let efforts = (1..8).map(|eighths| least.max(most * eighths / 8));
        let outcome = |effort| Some(sample.outcome(&needs, effort, finish));
        Ok(Plan::Cells(least_effort(efforts, most / 4, outcome).unwrap_or(most)))
    }

    /// With `own`, the queries are the points, and none is its own neighbor.
    fn search(&self, queries: &Rows, own: bool, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        let (form, points) = (&self.form, &self.points);
        let Some(most) = self.candidates else {
            return match own && symmetric::suits(form, points) {
                true => symmetric::search((form, points), self.blocks(), k, self.seed, observer),
                false => self.search_all(queries, own, k, observer),
            };
        };
        match self.plan.get(k, || self.calibrate(most, k, observer))? {
            Plan::Shortlist(shortlists, length) => {
                let lists = shortlists.of(form, (!own).then_some(queries), length, observer)?;
                let progress = &Progress::new(observer, Stage::Neighbors, lists.rows());
                choose((form, points), &RowSearch { k, seed: self.seed, own, progress }, queries, &lists)
            }
            Plan::Cells(wanted) => {
                let cells = self.cells(most, observer)?;
                let visitors = cells.route(form, queries, own, wanted, observer)?;
                self.search_cells(cells, &visitors, (queries, own), k, observer)
            }
        }
    }

    fn search_all(&self, queries: &Rows, own: bool, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
        let mut found = Neighbors::empty(queries.terms.len(), k);
        let mut jobs = Vec::from_iter((0..).zip(found.lists_mut()));
        self.for_each_block(jobs.len(), observer, |block, progress| {
            self.improve(block, queries, own, &mut jobs, progress)
        })?;
        Ok(found)
    }

    /// Searches each of the `cells` for its `visitors`.
    fn search_cells(
        &self,
        cells: &Cells,
        visitors: &[Vec<u32>],
        (queries, own): (&Rows, bool),
        k: usize,
        observer: &dyn Observer,
    ) -> Result<Neighbors> {
        let mut found = Neighbors::empty(queries.terms.len(), k);
        let mut jobs = Vec::from_iter((0..).zip(found.lists_mut()));
        let progress = Progress::new(observer, Stage::Neighbors, visitors.iter().map(Vec::len).sum());
        for (members, rows) in cells.members.iter().zip(visitors).filter(|(_, rows)| !rows.is_empty()) {
            let mut taken = Vec::from_iter(rows.iter().map(|&row| std::mem::take(&mut jobs[row as usize])));
            let block = Block::of_rows(&self.form, &self.points, members.clone());
            self.improve(&block, queries, own, &mut taken, &progress)?;
            taken.into_iter().for_each(|(row, list)| jobs[row as usize] = (row, list));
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
        let queries = queries.map(|queries| self.form.rows(queries.to_sparse(), observer)).transpose()?;
        let mut found =
            self.search(queries.as_ref().unwrap_or(&self.points), queries.is_none(), k, observer)?;
        found.distances.chunks_mut(1 << 12).par_for_each(|scores| {
            scores.iter_mut().for_each(|score| *score = self.form.finish(*score));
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
