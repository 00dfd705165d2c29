//! Local radii, and the term that keeps their order in the map (Narayan, Berger and Cho 2021).

use serde::{Deserialize, Serialize};

use super::kernel::Kernel;
use crate::error::require;
use crate::graph::Affinity;
use crate::parallel::Parallel;
use crate::{Csr, Graph, Map, Metric, Neighbors, Observer, Result};

/// The settings of a density-preserving map, with the meanings of umap-learn's `densmap` and `dens_*`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Density {
    /// Whether a dense region of the data is to be dense in the map.
    pub is_preserved: bool,
    /// λ, the weight of the correlation between the log radii in the data and in the map.
    pub weight: f64,
    /// The share of the steps, at the end, that have the term.
    pub fraction: f64,
    /// What is added to the variance of the map's log radii.
    pub variance_shift: f64,
    /// Whether a fit's output is to have the [`Radii`]. The map does not depend on it.
    pub is_reported: bool,
}

impl Default for Density {
    fn default() -> Self {
        Self { is_preserved: false, weight: 2.0, fraction: 0.3, variance_shift: 0.1, is_reported: false }
    }
}

impl Density {
    pub(crate) fn check(&self) -> Result<()> {
        require("dens_lambda", self.weight, 0.0..=1e6)?;
        require("dens_frac", self.fraction, 0.0..=1.0)?;
        require("dens_var_shift", self.variance_shift, 0.0..)
    }

    /// Whether the term changes the map.
    pub(crate) fn has_effect(&self) -> bool {
        self.is_preserved && self.weight > 0.0 && self.fraction > 0.0
    }
}

/// The logarithm of each sample's local radius: its mean squared distance to its neighbors in the data.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Radii {
    /// In the data, with each neighbor weighed by its membership. NaN for a sample that has no neighbor.
    pub input: Vec<f32>,
    /// In the map, with each of the same neighbors weighed by the map's kernel.
    pub map: Vec<f32>,
}

/// Each point's neighbors in either direction, and its log radius in the data.
#[derive(Debug, Clone, PartialEq)]
pub struct DensityTarget {
    pub(crate) edges: Csr<'static>,
    pub(crate) log_radii: Vec<f32>,
}

/// The least squared radius in a map. Points may coincide.
pub(crate) const LEAST_SQUARE: f32 = 1e-8;

/// The factor on a squared distance before the kernel weighs it for a radius.
///
/// Neighbors in a t-SNE map are as far apart as its kernel is wide. Under that kernel the nearest alone would decide
/// a radius, and a dense region would break into tiny clumps and not shrink. So it is made five times as wide.
pub(crate) fn radius_scale(kernel: Kernel) -> f32 {
    if matches!(kernel, Kernel::Student(_)) { 1.0 / 25.0 } else { 1.0 }
}

impl DensityTarget {
    /// From the points' `neighbors` by `metric`. Their distances are in units of `unit`.
    pub fn new(neighbors: &Neighbors, metric: Metric, unit: f64, observer: &dyn Observer) -> Result<Self> {
        let fuzzy = Affinity::Fuzzy { local_connectivity: 1.0, mix: 1.0 };
        let edges = Graph::from_neighbors(neighbors.clone(), &fuzzy, observer)?.into_weights();
        let listed = |from: usize, to: usize| {
            let (ids, distances) = neighbors.row(from);
            ids.iter().position(|&id| id as usize == to).map(|place| f64::from(distances[place]))
        };
        // A divergence is on the scale of a square already.
        let power = if metric.is_divergence() { 1 } else { 2 };
        let squares = (0..edges.rows()).par_map(|point| {
            let distance = |other| {
                [listed(point, other), listed(other, point)].into_iter().flatten().find(|d| d.is_finite())
            };
            mean(
                edges
                    .entries(point)
                    .map(|(other, weight)| (weight.into(), distance(other).unwrap_or(0.0).powi(power))),
            )
        });
        // Distinct rows can be at a distance of zero, as under the cosine. They are as dense as the densest others.
        let least = squares.iter().copied().filter(|&square| square > 0.0).reduce(f64::min).unwrap_or(1.0);
        let log =
            |square: f64| (if square == 0.0 { least } else { square }).ln() + f64::from(power) * unit.ln();
        Ok(Self { edges, log_radii: squares.into_iter().map(|square| log(square) as f32).collect() })
    }

    /// The radii of the points, whose positions are `map`, for each of `rows`.
    pub(crate) fn radii(&self, map: &Map, kernel: Kernel, rows: &[u32]) -> Radii {
        let in_map = (0..map.rows()).par_map(|point| {
            let square = |other| {
                map.row(point).iter().zip(map.row(other)).map(|(a, b)| f64::from(a - b).powi(2)).sum()
            };
            let pairs = self
                .edges
                .entries(point)
                .map(|(other, _)| square(other))
                .map(|square| (kernel.at(square * f64::from(radius_scale(kernel))), square));
            (mean(pairs) + f64::from(LEAST_SQUARE)).ln() as f32
        });
        let each = |radii: &[f32]| rows.iter().map(|&point| radii[point as usize]).collect();
        Radii { input: each(&self.log_radii), map: each(&in_map) }
    }
}

/// The mean of `(weight, value)` pairs.
fn mean(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (weights, sum) =
        pairs.fold((0.0, 0.0), |(weights, sum), (weight, value)| (weights + weight, sum + weight * value));
    sum / weights
}
