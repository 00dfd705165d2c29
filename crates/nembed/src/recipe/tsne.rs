//! t-SNE: Gaussian affinities by perplexity, under the KL objective.

use serde::{Deserialize, Serialize};

use super::common::{Common, Recipe, clamp_perplexities, neighbors_for};
use crate::graph::Affinity;
use crate::layout::{
    DEFAULT_ANGLE, Momentum, Objective, Optimizer, Repulsion, Sampler, Schedule, UpdateRule,
};
use crate::objective::{Kl, Student};
use crate::{Metric, Observer, Result};

/// t-SNE.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tsne {
    /// The settings that every method has.
    pub common: Common,
    /// How samples are compared.
    pub metric: Metric,
    /// The effective number of neighbors; the affinities of several are averaged.
    pub perplexities: Vec<f64>,
    /// The degrees of freedom of the map's kernel, (1 + d² / dof)^−dof.
    pub dof: f64,
    /// The factor on the attraction that stays to the end.
    pub exaggeration: f64,
    /// The step size, as in scikit-learn. The automatic one changes with the exaggeration, so a fit leaves it `None`.
    pub learning_rate: Option<f64>,
    /// The course of the descent.
    pub schedule: Schedule,
    /// How the repulsion is computed. [`Repulsion::Exact`] also takes all pairs as neighbors.
    pub repulsion: Repulsion,
    /// The Barnes-Hut opening angle.
    pub angle: f64,
}

impl Default for Tsne {
    fn default() -> Self {
        Self {
            common: Common::default(),
            metric: Metric::Euclidean,
            perplexities: vec![30.0],
            dof: 1.0,
            exaggeration: 1.0,
            learning_rate: None,
            schedule: Schedule::default(),
            repulsion: Repulsion::Auto,
            angle: DEFAULT_ANGLE,
        }
    }
}

impl Tsne {
    /// The learning rate once the early exaggeration is over, in a fit of so many distinct samples.
    pub fn final_learning_rate(&self, points: usize) -> f64 {
        self.learning_rate.unwrap_or(points as f64 / (4.0 * self.exaggeration))
    }
}

impl Recipe for Tsne {
    fn resolve(&mut self, points: usize, observer: &dyn Observer) -> Result<()> {
        clamp_perplexities(&mut self.perplexities, points, observer);
        self.schedule = self
            .schedule
            .lengthened(points, self.learning_rate.map(|rate| 4.0 * rate), self.common.extra_steps())
            .resolved(points, self.dof);
        Ok(())
    }

    fn neighbors(&self) -> Option<usize> {
        (self.repulsion != Repulsion::Exact).then(|| neighbors_for(&self.perplexities))
    }

    fn affinity(&self) -> Affinity {
        Affinity::Perplexity {
            perplexities: self.perplexities.clone(),
            squared: !self.metric.is_divergence(),
        }
    }

    fn objective(&self) -> Result<Objective> {
        Ok(Objective::new(Kl(Student::new(self.dof)?)).exaggerated(self.exaggeration))
    }

    fn optimizer(&self) -> Optimizer {
        // scikit-learn's rate multiplies the whole gradient, its factor of 4 included.
        let rate = self.learning_rate.map(|rate| 4.0 * rate);
        let Self { schedule, repulsion, angle, .. } = *self;
        Optimizer {
            sampler: Sampler::AllPairs { repulsion, angle, samples_edges: true },
            rule: UpdateRule::Momentum(Momentum { schedule, rate, adaptive: true }),
        }
    }
}
