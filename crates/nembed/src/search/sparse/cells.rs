//! Which points the approximate search compares a query with.
//!
//! The points are divided into cells by k-means on a low-rank sketch. A score is linear in the point's v,
//! so a query's score with a cell's mean v is its mean score over the cell, in the full metric and in
//! the right direction of a divergence. Each query is then searched exactly in its best few cells.

use super::block::Block;
use super::form::{Entries, Form, Rows, Side, Terms};
use super::products::Products;
use crate::linalg::{Pca, View, quantile};
use crate::parallel::Parallel;
use crate::random::Rng;
use crate::search::calibration::Calibration;
use crate::search::dense::{kernel::Norm, kmeans::partition};
use crate::search::select::least;
use crate::{Dense, Matrix, Metric, Observer, Progress, Result, Stage};

/// The sketch's rank, for metrics that have none of their own. It only divides the points, so a low one will do.
const RANK: usize = 26;
/// How many cells a query's candidates fill. Smaller cells would fit its neighbors better, but it is transformed for each.
const PROBES: usize = 12;
/// Candidates for each neighbor that is asked for, at least, so that the last neighbor is still among the best few.
pub(super) const CANDIDATES_PER_NEIGHBOR: usize = 16;

/// The fewest points that a query is compared with.
pub(super) const FEWEST_CANDIDATES: usize = 4096;

/// How many points a query is compared with: more where a comparison is cheap, as it is for short texts,
/// whose neighbors a sketch also finds least well.
pub(super) fn candidates(form: &Form, points: &Rows, seed: u64) -> usize {
    // Under 0.1 ms, which is a few times what the descent spends on a point.
    const CYCLES_PER_QUERY: f64 = 250_000.0;
    let sample = Rng::new(seed, u64::from_le_bytes(*b"costings")).sample(points.terms.len(), 512);
    let cycles = Block::of_rows(form, points, sample).products.cycles_per_pair();
    ((CYCLES_PER_QUERY / cycles) as usize).clamp(FEWEST_CANDIDATES, 4 * FEWEST_CANDIDATES)
}

/// The points, in cells.
pub(super) struct Cells {
    pub members: Vec<Vec<u32>>,
    /// Each point's cell.
    homes: Vec<u32>,
    means: Block,
}

impl Cells {
    pub fn new(
        form: &Form,
        points: &Rows,
        coordinates: Option<&Dense>,
        candidates: usize,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let progress = Progress::new(observer, Stage::Neighbors, 1);
        let sketches = match coordinates {
            None => sketch(&Matrix::Sparse(points.matrix.view()).squeezed(), form.metric, seed, &progress)?,
            Some(coordinates) => coordinates.view(),
        };
        let members = partition(&sketches, Norm::Squares, candidates.div_ceil(PROBES), seed, &progress)?;
        let mut homes = vec![0; sketches.rows()];
        for (cell, members) in (0..).zip(&members) {
            members.iter().for_each(|&member| homes[member as usize] = cell);
        }
        let means = members.iter().par_try_map_init(
            || vec![0.0; form.features()],
            |sums, members| progress.check().map(|()| mean(form, points, members, sums)),
        );
        let (terms, values): (Vec<_>, Vec<_>) = means?.into_iter().unzip();
        let means =
            Block::new((0..members.len() as u32).collect(), &terms, Products::new(&values, form.features()));
        Ok(Self { members, homes, means })
    }

    /// For each pair of true neighbors in `sample`, whose rows are the `queries`, how many candidates the neighbor's cell
    /// comes after.
    pub fn needs(
        &self,
        form: &Form,
        queries: &Rows,
        sample: &Calibration,
        progress: &Progress,
    ) -> Result<Vec<usize>> {
        let mut scores = Vec::from_iter((0..sample.points.len() as u32).map(|row| (row, Vec::new())));
        self.means
            .scan(form, queries, &mut scores, progress, |found, scores| *scores = found.rough.to_vec())?;
        let need = |(place, neighbor): (usize, u32)| {
            let (scores, cell) = (&scores[place].1, self.homes[neighbor as usize] as usize);
            let earlier = self.members.iter().zip(scores).filter(|(_, score)| **score < scores[cell]);
            earlier.map(|(members, _)| members.len()).sum::<usize>() + 1
        };
        Ok(sample.pairs().into_iter().map(need).collect())
    }

    /// For each cell, the queries to search in it, so that each meets `wanted` points. With `own`, they are the points.
    pub fn route(
        &self,
        form: &Form,
        queries: &Rows,
        own: bool,
        wanted: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<u32>>> {
        let mut routes: Vec<_> = (0..queries.terms.len() as u32).map(|row| (row, Vec::new())).collect();
        let progress = Progress::new(observer, Stage::Neighbors, routes.len());
        self.means.scan(form, queries, &mut routes, &progress, |scores, route| {
            // A score that overflowed ranks last.
            let mut ranks =
                Vec::from_iter(scores.rough[..self.members.len()].iter().map(|score| score.min(f32::MAX)));
            if own {
                ranks[self.homes[scores.row] as usize] = f32::NEG_INFINITY;
            }
            // Only the first few need sorting, and their sizes decide how many those are.
            let (mut found, mut count) = (0, 2 * PROBES);
            while found < wanted && route.len() < ranks.len() {
                for cell in least(&ranks, count).into_iter().skip(route.len()) {
                    if found < wanted {
                        found += self.members[cell as usize].len();
                        route.push(cell);
                    }
                }
                count *= 2;
            }
        })?;
        let mut visitors = vec![Vec::new(); self.members.len()];
        for (row, route) in routes {
            route.into_iter().for_each(|cell| visitors[cell as usize].push(row));
        }
        Ok(visitors)
    }
}

fn sketch(points: &Matrix, metric: Metric, seed: u64, progress: &Progress) -> Result<Dense<'static>> {
    let view = View::new(points, metric.row_transform());
    let sample = Rng::new(seed, u64::from_le_bytes(*b"sketches")).sample(view.rows(), 10_000);
    Pca::fit_view(&view, &sample, RANK, seed, progress)?.project_view(&view, progress)
}

/// The mean terms and v of `members`. `sums` is all zeros before and after.
fn mean(form: &Form, points: &Rows, members: &[u32], sums: &mut [f64]) -> (Terms, Vec<(u32, f32)>) {
    // One huge row would hide its cell from every query.
    let size = |member: &u32| points.terms[*member as usize].point as f32;
    let limit = 100.0 * quantile(members.iter().map(size).collect(), 0.9);
    let members: Vec<u32> = members.iter().copied().filter(|member| size(member) <= limit).collect();
    let (mut mean, mut entries, mut used) = (Terms::default(), Entries::new(), Vec::new());
    let weight = 1.0 / members.len() as f64;
    for &member in &members {
        let terms = &points.terms[member as usize];
        mean.point += weight * terms.point;
        mean.mean_part += weight * terms.mean_part;
        form.transform(points, member as usize, Side::Point, &mut entries);
        for &(col, value) in &entries {
            if sums[col as usize] == 0.0 {
                used.push(col);
            }
            sums[col as usize] += weight * value;
        }
    }
    let values = used.into_iter().map(|col| (col, std::mem::take(&mut sums[col as usize]) as f32));
    (mean, values.filter(|entry| entry.1 != 0.0).collect())
}
