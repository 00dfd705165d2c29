//! How far a sample is from the training data, compared with how far its neighbors there are from theirs.

use crate::model::votes::{counted, twin_first};
use crate::search::{Index, Isolation, finite_mean};
use crate::{Observer, Points, Result};

/// With fewer, a handful of strays of its kind in the training data hide a novel sample.
pub(in crate::model) const FEWEST_NEIGHBORS: usize = 90;

/// The local outlier factor (Breunig et al. 2000), in its simplified form.
pub(in crate::model) struct OutlierFactor {
    isolation: Isolation,
}

impl OutlierFactor {
    /// Measures the points of `index` on `k` neighbors, unless the fit has `known` that already.
    pub fn new(index: &Index, known: &Isolation, k: usize, observer: &dyn Observer) -> Result<Self> {
        let isolation = match k {
            _ if k == known.neighbors || k == 0 => known.clone(),
            _ => Isolation::new(&index.neighbors(k, observer)?, known.means.len()),
        };
        Ok(Self { isolation })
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
}

/// The factor on the novelty of `point` of `new`, whose `neighbors` are among `training`.
///
/// A sketch cannot show counts that lie off all its axes. But they shorten the part of the unit profile that lies along the
/// mean one, which is the sketch's last coordinate. The factor is how far that falls short of every neighbor's.
pub(in crate::model) fn off_axes(training: &Points, neighbors: &[u32], new: &Points, point: usize) -> f32 {
    if training.space.divergence.as_ref().is_none_or(|divergence| divergence.compares_profiles) {
        return 1.0;
    }
    let along =
        |points: &Points, point: usize| points.matrix.values()[(point + 1) * points.matrix.cols() - 1];
    let least = neighbors.iter().map(|&neighbor| along(training, neighbor as usize)).fold(f32::MAX, f32::min);
    (least / along(new, point).max(f32::EPSILON * least.abs())).max(1.0)
}
