//! A few numbers for each point, between which Euclidean distance resembles the metric.

use super::points::{Geometry, Points};
use crate::linalg::{Pca, View};
use crate::random::Rng;
use crate::{Dense, Matrix, Metric, Progress, Result};

/// The most coordinates.
const WIDTH: usize = 64;
/// Wider points get this many principal components, fitted on at most so many of them.
const COMPONENTS: usize = 50;
const FITTED_ROWS: usize = 20_000;

impl Points<'_> {
    /// `None` if only a graph is known. A Gaussian cloud stays one under the Euclidean metric.
    pub(crate) fn coordinates(&self, seed: u64, progress: &Progress) -> Result<Option<Dense<'_>>> {
        let (mut rng, metric) = (Rng::new(seed, u64::from_le_bytes(*b"position")), self.space.metric());
        Ok(match (self.geometry(), &self.space.divergence) {
            (Geometry::Graph, _) => None,
            (Geometry::Distances(distances), _) => {
                from_landmarks(distances, &rng.sample(self.count(), WIDTH))
            }
            // The leading components, without the depth.
            (Geometry::Features(_), Some(divergence)) => self.scaled_sketches().map(|sketches| {
                let width = divergence.axes.cols().clamp(1, WIDTH);
                Dense::from_rows(self.count(), width, |row, out| {
                    out.copy_from_slice(&sketches.row(row)[..width])
                })
            }),
            (Geometry::Features(Matrix::Dense(dense)), _)
                if dense.cols() <= WIDTH && matches!(metric, Metric::Euclidean | Metric::Manhattan) =>
            {
                Some(dense.view())
            }
            (Geometry::Features(matrix), _) => {
                let (view, rows) =
                    (View::new(matrix, metric.row_transform()), rng.sample(self.count(), FITTED_ROWS));
                Some(Pca::fit_view(&view, &rows, COMPONENTS, seed, progress)?.project_view(&view, progress)?)
            }
        })
    }
}

/// Squared Euclidean distances to landmarks, less their mean, are linear in a point's position.
fn from_landmarks(distances: &Dense, landmarks: &[u32]) -> Option<Dense<'static>> {
    let to = |row: usize, col: u32| if row == col as usize { 0.0 } else { distances.row(row)[col as usize] };
    let mut table = Dense::from_fn(distances.rows(), landmarks.len(), |row, place| to(row, landmarks[place]));
    let longest = table.values().iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    for row in table.values_mut().chunks_mut(landmarks.len()) {
        row.iter_mut().for_each(|distance| *distance = (*distance / longest).powi(2));
        let mean = row.iter().sum::<f32>() / row.len() as f32;
        row.iter_mut().for_each(|square| *square -= mean);
    }
    longest.is_finite().then_some(table)
}
