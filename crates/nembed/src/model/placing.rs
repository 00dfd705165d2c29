//! What placing a new sample takes from the settings of a fit.

use super::novelty;
use crate::graph::Affinity;
use crate::search::{Isolation, Search};
use crate::{Common, Method};

/// How a new sample is placed. All but Z follows from the method's settings and the number of points.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Placing {
    pub(super) search: Search,
    pub(super) seed: u64,
    /// How many neighbors attract a sample, and how they are weighed.
    pub(super) neighbors: usize,
    pub(super) affinity: Affinity,
    /// Z, the sum of the map's kernel over all ordered pairs, if the loss has one.
    pub(super) partition: Option<f64>,
    /// How many neighbors its novelty is measured on.
    pub(super) novelty_neighbors: usize,
}

impl Placing {
    pub(super) fn new(method: &Method, partition: Option<f64>, points: usize) -> Self {
        let Common { search, seed, .. } = *method.common();
        Self {
            search,
            seed,
            neighbors: method.affinity_neighbors().unwrap_or(points).min(points).max(1),
            affinity: method.affinity(),
            partition,
            novelty_neighbors: Isolation::reach(
                method.neighbor_count().max(novelty::FEWEST_NEIGHBORS),
                points,
            ),
        }
    }
}
