//! What may be asked of a map beside its loss.

use super::density::{Density, DensityTarget};
use crate::error::require;
use crate::{Map, Result};

/// A term of the cost that does not involve the graph.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Penalty {
    /// Draws the map towards a layout, as in DREAMS: the cost becomes (1 − λ) · the loss + c λ² · mean |y − α ỹ|²,
    /// where α gives the layout the map's size.
    Anchor {
        /// ỹ, centered.
        layout: Map,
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
            Self::Anchor { strength, .. } => require("global_strength", strength, 0.0..=1.0),
            Self::Density { settings, .. } => settings.check(),
            Self::GroupLasso { gamma } => require("gamma", gamma, 0.0..=1e15),
        }
    }
}
