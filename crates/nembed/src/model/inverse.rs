//! From a position in the map back to features.

use super::fitted::Model;
use crate::parallel::Parallel;
use crate::search::{Index, Search};
use crate::{Dense, Map, Metric, Observer, Points, Progress, Result, Stage, memory, with_threads};

/// A position's features are a mean over this many points, or a tenth of them all if that is fewer.
const NEIGHBORS: usize = 30;

impl Model {
    /// The features of a typical sample at each of `positions`: a weighted mean of the training samples nearby.
    ///
    /// The mean is taken after the preprocessing, which is then undone. Log-normalized counts thus come back at
    /// the median depth, and what PCA or a sketch left out stays out. Features that were masked are NaN.
    pub fn inverse(&self, positions: &Map, observer: &dyn Observer) -> Result<Dense<'static>> {
        self.check()?;
        let Some(pipeline) = self.space().pipeline() else {
            bail!("a map of precomputed distances has no features to go back to");
        };
        let (given, dims) = (positions.cols(), self.dims());
        ensure!(given == dims, "the positions have {given} components and the map has {dims}")?;
        crate::layout::forces::check_map(positions)?;
        let (rows, features, training) = (positions.rows(), self.features(), self.points());
        let matrix = &training.counts().map_or(training.matrix.view(), |counts| counts.view().into());
        let sketched_by = self.space().divergence.as_ref().filter(|divergence| !divergence.compares_profiles);
        memory::require(
            4.0 * rows as f64 * features as f64,
            format!("{rows} rows of {features} features"),
            "give fewer positions at a time",
        )?;
        with_threads(None, || {
            let (seed, k) = (self.seed(), NEIGHBORS.min(self.points().count().div_ceil(10)));
            let map = Points::as_given(self.positions.view().into(), Metric::Euclidean, seed, observer)?;
            let near = Index::new(&map, Search::Auto, seed, observer)?.query(
                &map.beside(positions.view().into()),
                k,
                observer,
            )?;
            let (mut restored, progress) =
                (Dense::zeros(rows, features), Progress::new(observer, Stage::Optimize, rows));
            restored.values_mut().chunks_mut(features).enumerate().par_try_for_each(|(row, features)| {
                let (points, distances) = near.row(row);
                let weights = weights(distances);
                let mut mean = vec![0.0; matrix.cols()];
                for (&point, weight) in points.iter().zip(weights) {
                    matrix.for_each_nonzero(point as usize, |col, value| {
                        mean[col] += weight * f64::from(value)
                    });
                }
                if let Some(divergence) = sketched_by {
                    mean = divergence.expected_row(&mean, pipeline.width());
                }
                pipeline.undo(mean, features);
                progress.advance(1)
            })?;
            Ok(restored)
        })
    }
}

/// Epanechnikov's kernel, scaled to sum to 1. It falls to zero at the farthest, so the result is continuous.
fn weights(distances: &[f32]) -> Vec<f64> {
    let reach = f64::from(distances[distances.len() - 1]).powi(2);
    let heights = Vec::from_iter(distances.iter().map(|&distance| reach - f64::from(distance).powi(2)));
    let total: f64 = heights.iter().sum();
    heights
        .iter()
        .map(|height| if total > 0.0 { height / total } else { 1.0 / heights.len() as f64 })
        .collect()
}
