//! How far each point is from its neighbors: the yardstick for the novelty of new samples.

use super::neighbors::Neighbors;
use crate::parallel::Parallel;

/// Each point's mean dissimilarity to its nearest neighbors.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Isolation {
    /// How many neighbors the means are over.
    pub neighbors: usize,
    /// One mean per point; infinite for a point with no neighbor at a finite distance.
    pub means: Vec<f32>,
}

impl Isolation {
    /// How many of `k` neighbors count among so many `points`. Among few they would reach into other clusters and
    /// hide what is novel, so they are cut to a tenth of the points, or ten.
    pub fn reach(k: usize, points: usize) -> usize {
        k.min((points / 10).max(10)).min(points.saturating_sub(1))
    }

    /// The isolation of `points` points, over their `neighbors`.
    pub fn new(neighbors: &Neighbors, points: usize) -> Self {
        let k = Self::reach(neighbors.k, points);
        let means = (0..points).par_map(|point| finite_mean(neighbors.row(point).1[..k].iter().copied()));
        Self { neighbors: k, means }
    }

    /// Fails unless what was read from outside is of so many `points`.
    pub fn check(&self, points: usize) -> crate::Result<()> {
        let fits = self.means.len() == points && self.neighbors < points;
        ensure!(fits && self.means.iter().all(|&mean| mean >= 0.0), "its novelty scale is unusable",)
    }
}

/// The mean of the finite values; infinite if there are none.
pub(crate) fn finite_mean(values: impl Iterator<Item = f32>) -> f32 {
    let finite = values.filter(|value| value.is_finite());
    let (sum, count) = finite.fold((0.0, 0.0), |(sum, count), value| (sum + f64::from(value), count + 1.0));
    if count > 0.0 { (sum / count) as f32 } else { f32::INFINITY }
}
