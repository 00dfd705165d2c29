//! What placing a new sample takes from the settings of a fit.

use super::novelty;
use crate::error::ensure;
use crate::graph::Affinity;
use crate::layout::place::FrozenLoss;
use crate::objective::Loss;
use crate::search::{Isolation, Search};
use crate::{Common, Method, Metric, Result};

/// How a new sample is placed. It is fixed by the fit, so a later default cannot change it.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Placing {
    pub(super) search: Search,
    pub(super) seed: u64,
    /// How many neighbors attract a sample, and how they are weighed.
    pub(super) neighbors: usize,
    pub(super) affinity: Affinity,
    /// Whether only the sample's own affinities count, and not its neighbors' to it.
    pub(super) is_one_sided: bool,
    /// Whether the mutual affinities are raised to the power 2, and not 1.5.
    pub(super) squares_affinities: bool,
    pub(super) loss: Loss,
    pub(super) partition: Option<f64>,
    /// How many neighbors its novelty is measured on.
    pub(super) novelty_neighbors: usize,
}

impl Placing {
    pub(super) fn new(method: &Method, loss: Loss, partition: Option<f64>, points: usize) -> Self {
        let Common { search, seed, dims, .. } = *method.common();
        let neighbors = method.affinity_neighbors().unwrap_or(points).min(points).max(1);
        // On a line, or where a neighborhood is much of the map, a correction for hubs sends samples too far out.
        let is_one_sided = dims == 1 || points <= 3 * neighbors.min(novelty::FEWEST_NEIGHBORS);
        let novelty_neighbors =
            Isolation::reach(method.neighbor_count().max(novelty::FEWEST_NEIGHBORS), points);
        Self {
            search,
            seed,
            neighbors,
            affinity: method.affinity(),
            is_one_sided,
            // This divergence leaves no hub to discount, so the strongest must count for more still.
            squares_affinities: method.metric() == Metric::Adjusted,
            loss,
            partition,
            novelty_neighbors,
        }
    }

    /// The loss as one free point feels it on a map of so many `points`.
    pub(super) fn frozen_loss(&self, points: usize) -> Result<FrozenLoss> {
        FrozenLoss::new(self.loss, points, self.partition)
    }

    /// Fails unless this suits a map of so many `points`.
    pub(super) fn check(&self, points: usize) -> Result<()> {
        let fits = self.novelty_neighbors < points && (1..=points).contains(&self.neighbors);
        ensure(fits, "it has more neighbors than points")?;
        self.affinity.check()?;
        self.frozen_loss(points).map(drop)
    }
}
