//! The choice of a sampler.

use super::all_pairs::{AllPairs, DEFAULT_ANGLE, Repulsion};
use super::negative::NegativeSampler;
use super::positions::Vectors;
use crate::error::require;
use crate::objective::Loss;
use crate::{Graph, Progress, Result};

/// Which pairs of points a step visits. Any sampler serves any loss.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Sampler {
    /// The repulsion is summed over all pairs, as in t-SNE.
    AllPairs {
        /// How that sum is computed.
        repulsion: Repulsion,
        /// The Barnes-Hut opening angle.
        angle: f64,
        /// Whether most steps on a large graph may estimate the attraction from a sample of the edges, and every other
        /// one may keep the last repulsion.
        samples_edges: bool,
    },
    /// Each point is repelled by random points in proportion to its degree, as in UMAP. Every edge is visited.
    Negative {
        /// The number of random points per unit of degree.
        rate: usize,
        /// Their seed.
        seed: u64,
    },
}

impl Default for Sampler {
    fn default() -> Self {
        Self::AllPairs { repulsion: Repulsion::Auto, angle: DEFAULT_ANGLE, samples_edges: true }
    }
}

impl Sampler {
    pub(crate) fn check(self, dims: usize) -> Result<()> {
        match self {
            Self::AllPairs { repulsion, angle, .. } => {
                require("angle", angle, 0.0..=1.0).and(repulsion.check(dims))
            }
            Self::Negative { .. } => Ok(()),
        }
    }
}

/// A sampler's repulsion, with what it keeps from step to step.
pub(crate) enum Repeller {
    AllPairs(Box<AllPairs>),
    Negative(NegativeSampler),
}

impl Repeller {
    /// The first `frozen` points of `graph` need no force.
    pub fn new(sampler: Sampler, graph: &Graph, frozen: usize) -> Self {
        match sampler {
            Sampler::AllPairs { repulsion, angle, .. } => {
                Self::AllPairs(AllPairs::new(repulsion, angle, graph.points()).into())
            }
            Sampler::Negative { rate, seed } => {
                Self::Negative(NegativeSampler::new(graph, rate, seed, frozen))
            }
        }
    }

    pub fn is_exact(&self) -> bool {
        matches!(self, Self::AllPairs(sampler) if sampler.is_exact())
    }

    /// From now on the graph's point `order[i]` is point `i`.
    pub fn renumber(&mut self, order: &[u32]) {
        match self {
            Self::AllPairs(sampler) => sampler.forget_order(),
            Self::Negative(sampler) => sampler.renumber(order),
        }
    }

    /// Sets the `forces` for the step of this `number`. Returns Z if the loss is normalized.
    pub fn push(
        &mut self,
        loss: impl Loss,
        number: usize,
        positions: &Vectors,
        forces: &mut Vectors,
        progress: &Progress,
    ) -> Result<f64> {
        match self {
            Self::AllPairs(sampler) => sampler.push(loss, positions, forces, progress),
            Self::Negative(sampler) => Ok(sampler.push(loss, number, positions, forces)),
        }
    }
}
