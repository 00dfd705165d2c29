//! How well batches mix among their neighbors.

use std::collections::HashMap;

use super::dense::DenseIndex;
use super::neighborhood::Neighborhood;
use super::neighbors::Neighbors;
use super::points::Points;
use super::searcher::{Search, Searcher};
use crate::random::Rng;
use crate::samples::{Labels, UNLABELED};
use crate::space::Mixing;
use crate::{Csr, Dense, Metric, Result, Silent};

/// A correction's mixing is measured among so many points, which fixes it to about 0.01, by as many neighbors as a fit keeps.
const MEASURED_POINTS: usize = 4000;
const NEIGHBORS: usize = 15;

/// Each point's batch, and the condition within which it should mix. A point without either does not count.
struct Division {
    codes: Vec<(u32, u32)>,
    /// The share of the other points of its condition that are of other batches.
    chances: Vec<f64>,
}

impl Division {
    /// Of the samples in these `rows`.
    fn new(batches: &Labels, conditions: Option<&Labels>, rows: impl Iterator<Item = u32>) -> Self {
        let code = |labels: &Labels, row: u32| labels.codes.get(row as usize).copied().unwrap_or(UNLABELED);
        let codes = Vec::from_iter(rows.map(|row| match code(batches, row) {
            UNLABELED => (UNLABELED, UNLABELED),
            batch => (batch, conditions.map_or(0, |conditions| code(conditions, row))),
        }));
        let (mut alike, mut all) = (HashMap::<_, f64>::new(), HashMap::<_, f64>::new());
        for &own in &codes {
            *alike.entry(own).or_default() += 1.0;
            *all.entry(own.1).or_default() += 1.0;
        }
        let chances =
            codes.iter().map(|own| (all[&own.1] - alike[own]) / (all[&own.1] - 1.0).max(1.0)).collect();
        Self { codes, chances }
    }

    /// The weight of those of a `point`'s `links` within its condition that lead to other batches, and that weight by chance.
    fn tally(&self, point: usize, links: impl Iterator<Item = (usize, f32)>) -> [f64; 2] {
        let (batch, condition) = self.codes[point];
        let within = links.filter(|link| condition != UNLABELED && self.codes[link.0].1 == condition);
        within.fold([0.0; 2], |[found, expected], (other, weight)| {
            let (weight, is_stranger) =
                (f64::from(weight), f64::from(u8::from(self.codes[other].0 != batch)));
            [found + weight * is_stranger, expected + weight * self.chances[point]]
        })
    }

    fn mixing(&self, neighbors: &Neighbors) -> f64 {
        let tally = |point| self.tally(point, neighbors.row(point).0.iter().map(|&id| (id as usize, 1.0)));
        ratio(
            (0..self.codes.len()).map(tally).fold([0.0; 2], |sums, own| [sums[0] + own[0], sums[1] + own[1]]),
        )
    }
}

/// 1 if there is only one batch.
fn ratio([found, expected]: [f64; 2]) -> f64 {
    if expected > 0.0 { found / expected } else { 1.0 }
}

impl Points<'_> {
    /// How well the batches mix among a sample of the points, which the seed alone chooses; within any preserved condition.
    pub(super) fn sampled_mixing(&self, batches: &Labels, seed: u64) -> Result<f32> {
        let ids = self.measured(seed);
        let neighbors = self.nearest_among(self.matrix.gather(&ids).to_dense(), seed)?;
        Ok(self.division(batches, self.annotations.preserved.as_ref(), &ids).mixing(&neighbors) as f32)
    }

    /// How well the classes of each of `columns` mixed before the batch correction, and do after it. Empty without one.
    pub fn label_mixing(&self, columns: &[&Labels], seed: u64) -> Result<Vec<Mixing>> {
        columns.iter().try_for_each(|labels| labels.check(self.samples()))?;
        let corrected = self.space.correction.as_ref().zip(self.annotations.batches.as_ref());
        let Some((correction, batches)) = corrected.filter(|_| !columns.is_empty()) else {
            return Ok(Vec::new());
        };
        let ids = self.measured(seed);
        let codes = Vec::from_iter(self.division(batches, None, &ids).codes.iter().map(|code| code.0));
        let rows = self.matrix.gather(&ids);
        let before = self.nearest_among(correction.undo(&rows.to_dense(), &codes), seed)?;
        let after = self.nearest_among(rows.to_dense(), seed)?;
        let of_column = |labels: &&Labels| {
            let division = self.division(labels, None, &ids);
            Mixing { before: division.mixing(&before) as f32, after: division.mixing(&after) as f32 }
        };
        Ok(columns.iter().map(of_column).collect())
    }

    /// How well the batches mix in each of so many `groups`, such as clusters, which `codes` give for each sample. `weights`
    /// are those of a graph of the points. `None` if the points have no batches.
    ///
    /// The measure is that of [`Mixing`] over a group's points, so a group of one batch has 0 and one like the whole has 1.
    pub fn mixing_by_group(&self, weights: &Csr, codes: &[u32], groups: usize) -> Result<Option<Vec<f64>>> {
        let Some(batches) = &self.annotations.batches else { return Ok(None) };
        let fits =
            (codes.len(), weights.rows(), weights.cols()) == (self.samples(), self.count(), self.count());
        ensure!(fits, "the groups and the graph are not those of the {} samples", self.samples())?;
        let rows = self.copies.first_row.iter().copied();
        let (division, mut sums) = (
            Division::new(batches, self.annotations.preserved.as_ref(), rows.clone()),
            vec![[0.0; 2]; groups],
        );
        for (point, row) in rows.enumerate() {
            if let Some(sums) = sums.get_mut(codes[row as usize] as usize) {
                crate::simd::add(sums, 1.0, &division.tally(point, weights.entries(point)));
            }
        }
        Ok(Some(sums.into_iter().map(ratio).collect()))
    }

    fn measured(&self, seed: u64) -> Vec<u32> {
        Rng::new(seed, u64::from_le_bytes(*b"mixing  ")).sample(self.count(), MEASURED_POINTS)
    }

    fn division(&self, batches: &Labels, conditions: Option<&Labels>, ids: &[u32]) -> Division {
        Division::new(batches, conditions, ids.iter().map(|&id| self.copies.first_row[id as usize]))
    }

    fn nearest_among(&self, rows: Dense, seed: u64) -> Result<Neighbors> {
        let metric = if self.space.divergence.is_some() { Metric::Cosine } else { self.space.metric() };
        let k = NEIGHBORS.min(rows.rows() - 1);
        DenseIndex::new(rows, metric, Search::Exact, seed, &Silent)?.nearest(None, k, &Silent)
    }
}

impl Neighborhood<'_> {
    /// How well the samples of these `batches` mix among their neighbors, as in [`Mixing`]; within any `preserved` condition.
    pub fn mixing_within(&self, batches: &Labels, preserved: Option<&Labels>) -> Result<f64> {
        preserved.into_iter().chain([batches]).try_for_each(|labels| labels.check(self.points.samples()))?;
        Ok(Division::new(batches, preserved, self.points.copies.first_row.iter().copied())
            .mixing(&self.neighbors))
    }

    /// The same, over all samples.
    pub fn mixing(&self, batches: &Labels) -> Result<f64> {
        self.mixing_within(batches, None)
    }
}
