//! Any one of the methods.

use serde::{Deserialize, Serialize};

use super::common::{Common, Recipe};
use super::psne::Psne;
use super::tsne::Tsne;
use super::umap::Umap;
use crate::graph::Affinity;
use crate::layout::{Objective, Optimizer};
use crate::{Metric, Observer, Result};

/// Any of the three methods.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// p-SNE.
    Psne(Psne),
    /// t-SNE.
    Tsne(Tsne),
    /// UMAP.
    Umap(Umap),
}

macro_rules! each_method {
    ($method:expr, $inner:ident => $body:expr) => {
        match $method {
            Method::Psne($inner) => $body,
            Method::Tsne($inner) => $body,
            Method::Umap($inner) => $body,
        }
    };
}

impl Method {
    /// "p-SNE", "t-SNE" or "UMAP".
    pub fn name(&self) -> &'static str {
        match self {
            Self::Psne(_) => "p-SNE",
            Self::Tsne(_) => "t-SNE",
            Self::Umap(_) => "UMAP",
        }
    }

    /// The settings that every method has.
    pub fn common(&self) -> &Common {
        each_method!(self, method => &method.common)
    }

    /// The settings that every method has.
    pub fn common_mut(&mut self) -> &mut Common {
        each_method!(self, method => &mut method.common)
    }

    /// How samples are compared.
    pub fn metric(&self) -> Metric {
        match self {
            Self::Psne(psne) => psne.divergence,
            Self::Tsne(tsne) => tsne.metric,
            Self::Umap(umap) => umap.metric,
        }
    }

    /// How dissimilarities become affinities.
    pub fn affinity(&self) -> Affinity {
        self.recipe().affinity()
    }

    /// The most neighbors of a sample that have an affinity; `None` if all the other samples do.
    pub fn affinity_neighbors(&self) -> Option<usize> {
        self.recipe().neighbors()
    }

    /// How many do among so many `points`. Among sketches, a perplexity reaches three times as many neighbors up to half a
    /// million points. Then they fall, to 1.2 times as many: the far ones of noisy counts are no nearer than many others.
    pub(crate) fn affinity_neighbors_among(&self, points: usize) -> Option<usize> {
        const MOST_IN_FULL: f64 = 500_000.0;
        let share = match self.affinity() {
            Affinity::Perplexity { .. } if self.metric() == Metric::Adjusted => {
                (MOST_IN_FULL / points as f64).clamp(0.4, 1.0)
            }
            _ => 1.0,
        };
        self.affinity_neighbors().map(|most| (share * most as f64).ceil() as usize)
    }

    /// Fails if a setting is out of range, or does not suit an input of `rows` samples.
    pub fn check(&self, rows: usize) -> Result<()> {
        self.common().check(rows)?;
        self.metric().check()?;
        self.recipe().check()?;
        self.affinity().check()?;
        self.objective()?.check()?;
        self.optimizer().check(self.common().dims)
    }

    /// The settings as they are used on so many points: none automatic, and none too large.
    pub(super) fn resolved(&self, points: usize, observer: &dyn Observer) -> Result<Self> {
        let mut method = self.clone();
        // One point has nothing to arrange, so nothing needs to be said of its settings.
        let observer = if points < 2 { &crate::Silent } else { observer };
        each_method!(&mut method, method => method.resolve(points.max(2), observer))?;
        Ok(method)
    }

    pub(super) fn metric_mut(&mut self) -> &mut Metric {
        match self {
            Self::Psne(psne) => &mut psne.divergence,
            Self::Tsne(tsne) => &mut tsne.metric,
            Self::Umap(umap) => &mut umap.metric,
        }
    }

    /// What the map minimizes, without the penalties of [`Common`], which need the samples.
    pub fn objective(&self) -> Result<Objective> {
        self.recipe().objective()
    }

    /// The sampler and the update rule.
    pub(crate) fn optimizer(&self) -> Optimizer {
        self.recipe().optimizer()
    }

    pub(super) fn recipe(&self) -> &dyn Recipe {
        each_method!(self, method => method)
    }
}
