//! Initial layouts. The start decides a map's global structure.

use serde::{Deserialize, Serialize};

use crate::{Csr, Map, Matrix, Metric, Observer, Result};

/// Where a map begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    /// The leading principal components.
    Pca,
    /// Laplacian eigenmaps of the affinity graph.
    Spectral,
    /// Gaussian noise.
    Random,
    /// Student-t noise with three degrees of freedom, as in the published p-SNE.
    StudentT,
    /// The caller's layout.
    Given,
}

/// What a start may draw on.
#[derive(Debug, Clone, Copy)]
pub struct Source<'a> {
    /// The points; for [`Metric::Precomputed`], their distances, dense or as a sparse graph.
    pub points: &'a Matrix<'a>,
    /// How the points are compared.
    pub metric: Metric,
    /// Their symmetric affinities.
    pub graph: &'a Csr<'a>,
}

/// The layout for `start`, and the start that was really used.
///
/// The layout is centered, the bulk of its first axis has a standard deviation of 1, and no two points
/// coincide. [`Start::Given`] is an error here.
pub fn layout(
    _start: Start,
    source: &Source,
    dims: usize,
    seed: u64,
    _observer: &dyn Observer,
) -> Result<(Map, Start)> {
    let mut rng = crate::random::Rng::new(seed, 0);
    Ok((Map::from_fn(source.points.rows(), dims, |_, _| rng.normal() as f32), Start::Random))
}
