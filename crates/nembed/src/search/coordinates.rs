//! A few numbers for each point, between which Euclidean distance resembles the metric.

use super::points::{Geometry, Points};
use crate::linalg::{Pca, View};
use crate::random::Rng;
use crate::space::adjusted::RANK;
use crate::{Dense, Matrix, Metric, Progress, Result};

/// No point has more coordinates than this.
pub(crate) const MOST_COORDINATES: usize = 64;
/// Wider points get this many principal components, fitted on at most so many of them.
const COMPONENTS: usize = 50;
const FITTED_ROWS: usize = 20_000;

impl Points<'_> {
    /// `None` if only a graph is known. A Gaussian cloud stays one under the Euclidean metric.
    pub(crate) fn coordinates(&self, seed: u64, progress: &Progress) -> Result<Option<Dense<'_>>> {
        Ok(match self.geometry() {
            Geometry::Graph => None,
            Geometry::Distances(distances) => {
                from_landmarks(distances, &drawing(seed).sample(self.count(), MOST_COORDINATES))
            }
            Geometry::Features(matrix) => Some(self.coordinates_of(matrix, seed, progress)?),
        })
    }

    /// The coordinates of any `rows` that are points of this space of features.
    pub(crate) fn coordinates_of<'m>(
        &self,
        rows: &'m Matrix,
        seed: u64,
        progress: &Progress,
    ) -> Result<Dense<'m>> {
        let metric = self.space.metric();
        Ok(match (rows, &self.space.divergence) {
            // The leading components, without the depth. Among few of them, scaling to one length would make a
            // ring of a Gaussian.
            (_, Some(divergence)) => {
                let (rank, sketches) = (divergence.axes.cols(), rows.to_dense());
                let sketches = if rank < RANK { sketches } else { divergence.scaled(&sketches) };
                let width = rank.clamp(1, MOST_COORDINATES);
                Dense::from_rows(rows.rows(), width, |row, out| {
                    out.copy_from_slice(&sketches.row(row)[..width])
                })
            }
            (Matrix::Dense(dense), _)
                if dense.cols() <= MOST_COORDINATES
                    && matches!(metric, Metric::Euclidean | Metric::Manhattan) =>
            {
                dense.view()
            }
            _ => {
                let own = View::new(&self.matrix, metric.row_transform());
                let pca = Pca::fit_view(
                    &own,
                    &drawing(seed).sample(self.count(), FITTED_ROWS),
                    COMPONENTS,
                    seed,
                    progress,
                )?;
                pca.project_view(&View::new(rows, metric.row_transform()), progress)?
            }
        })
    }
}

fn drawing(seed: u64) -> Rng {
    Rng::new(seed, u64::from_le_bytes(*b"position"))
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
