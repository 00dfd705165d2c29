//! What may be asked of a map beside its loss.

use super::density::{Density, DensityTarget};
use super::regions::Regions;
use crate::Result;
use crate::error::require;

/// A term of the cost that does not involve the graph.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Penalty {
    /// −λ c · the correlation between the distances of regions in the data and in the map. c is in proportion to the sum
    /// of the affinities.
    Global {
        /// The points' regions, and their distances in the data.
        regions: Regions,
        /// λ, from 0 to 1.
        strength: f64,
    },
    /// −λ c · the correlation between the points' log radii in the data and in the map, in the last steps. c is in
    /// proportion to the sum of the affinities.
    Density {
        /// The points' neighbors and radii in the data.
        target: DensityTarget,
        /// λ, and the other settings.
        settings: Density,
    },
    /// γ Σ ‖axis‖, which removes the axes that a map can do without.
    GroupLasso {
        /// γ.
        gamma: f64,
    },
}

impl Penalty {
    pub(crate) fn check(&self) -> Result<()> {
        match *self {
            Self::Global { strength, .. } => require("global_strength", strength, 0.0..=1.0),
            Self::Density { settings, .. } => settings.check(),
            Self::GroupLasso { gamma } => require("gamma", gamma, 0.0..=1e15),
        }
    }
}
