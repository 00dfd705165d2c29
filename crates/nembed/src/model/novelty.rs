//! How unlike the training data a sample is, and how far its label can then be trusted.

use super::votes::{counted, twin_first};
use crate::linalg::quantile;
use crate::search::{Index, Isolation, finite_mean};
use crate::{Observer, Points, Result};

/// With fewer, a handful of strays of its kind in the training data hide a novel sample.
pub(super) const FEWEST_NEIGHBORS: usize = 90;
/// The trust in a sample that is unusual, but no more so than some training samples are.
const DOUBTFUL: f32 = 0.6;
/// How many training points show what novelty is usual.
const SAMPLE: usize = 1000;

/// The yardstick of the local outlier factor (Breunig et al. 2000), in its simplified form.
pub(super) struct Novelty {
    isolation: Isolation,
    /// Up to the first novelty a sample is typical, and beyond the second hardly a training sample is like it.
    usual: f32,
    extreme: f32,
    /// The step in novelty over which trust changes.
    margin: f32,
}

impl Novelty {
    /// Measures the training points on `k` neighbors, unless the fit has `known` that already.
    pub fn new(
        points: &Points,
        index: &Index,
        known: &Isolation,
        k: usize,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let count = points.count();
        let isolation = match k {
            _ if k == known.neighbors || k == 0 => known.clone(),
            _ => Isolation::new(&index.neighbors(k, observer)?, count),
        };
        let mut novelty = Self { isolation, usual: 1.0, extreme: 1.0, margin: 1.0 };
        let sample = Vec::from_iter((0..count as u32).step_by(count.div_ceil(SAMPLE)));
        let (found, once) = (index.query(&points.gather(&sample), k + 1, observer)?, vec![1; count]);
        let scores: Vec<f32> = sample
            .iter()
            .enumerate()
            .map(|(row, &point)| novelty.of(found.row(row), Some(point), &once))
            .collect();
        // A PCA fits its own samples' noise, which raises all their scores, so what is usual comes from their spread.
        let spread = quantile(scores.clone(), 0.8) / quantile(scores.clone(), 0.5) - 1.0;
        let spread = if spread.is_finite() { spread } else { 0.0 };
        (novelty.usual, novelty.margin) = (1.0 + spread.max(0.05), spread.max(0.1));
        novelty.extreme = quantile(scores, 0.999).clamp(novelty.usual, novelty.usual + 5.0 * novelty.margin);
        Ok(novelty)
    }

    /// A sample's mean dissimilarity to its nearest training samples, over the mean of those samples' own.
    ///
    /// A training sample, whose point is `twin`, is not its own neighbor, so that it scores as a new sample would.
    /// `copies` has each point's number of samples.
    pub fn of(&self, (ids, distances): (&[u32], &[f32]), twin: Option<u32>, copies: &[u32]) -> f32 {
        let others = |&id: &u32| copies[id as usize] - u32::from(Some(id) == twin);
        let nearest = twin_first(ids.iter().copied().zip(distances.iter().copied()), twin);
        let times = counted(nearest.clone().map(|(id, _)| others(&id)), self.isolation.neighbors);
        let finite = nearest.zip(times).filter(|((_, distance), _)| distance.is_finite());
        let samples = finite.flat_map(|(sample, times)| std::iter::repeat_n(sample, times as usize));
        let own = finite_mean(samples.clone().map(|(_, distance)| distance));
        match own / finite_mean(samples.map(|(id, _)| self.isolation.means[id as usize])) {
            ratio if !ratio.is_nan() => ratio,
            _ if own == 0.0 || twin.is_some() => 1.0,
            _ => f32::INFINITY,
        }
    }

    /// From 1 for a sample like the training data, to 0 for one that is plainly not.
    pub fn trust(&self, novelty: f32) -> f32 {
        let [unusual, extreme] =
            [self.usual, self.extreme].map(|limit| (novelty - limit).max(0.0) / self.margin);
        (1.0 - 0.2 * unusual).max(DOUBTFUL) * (-0.5 * extreme * extreme).exp()
    }
}

/// The factor on the novelty of `point` of `new`, whose `neighbors` are among `training`.
///
/// A sketch cannot show counts that lie off all its axes. But they shorten the part of the unit profile that lies along the
/// mean one, which is the sketch's last coordinate. The factor is how far that falls short of every neighbor's.
pub(super) fn off_axes(training: &Points, neighbors: &[u32], new: &Points, point: usize) -> f32 {
    if training.space.divergence.as_ref().is_none_or(|divergence| divergence.compares_profiles) {
        return 1.0;
    }
    let along =
        |points: &Points, point: usize| points.matrix.values()[(point + 1) * points.matrix.cols() - 1];
    let least = neighbors.iter().map(|&neighbor| along(training, neighbor as usize)).fold(f32::MAX, f32::min);
    (least / along(new, point).max(f32::EPSILON * least.abs())).max(1.0)
}
