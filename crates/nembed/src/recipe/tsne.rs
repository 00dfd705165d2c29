//! t-SNE: Gaussian affinities by perplexity, under the KL objective.

use serde::{Deserialize, Serialize};

use super::common::{check_perplexities, clamp_perplexities, neighbors_for};
use super::{Common, Recipe, START_SIZE};
use crate::affinity::Kernel;
use crate::forces::{DEFAULT_ANGLE, Repulsion};
use crate::optimize::{Anchor, Descent, Optimized, Schedule, descend};
use crate::{Csr, Map, Metric, Observer, Result};

/// t-SNE.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tsne {
    /// The settings that every method has.
    pub common: Common,
    /// How samples are compared.
    pub metric: Metric,
    /// The effective number of neighbors; the affinities of several are averaged.
    pub perplexities: Vec<f64>,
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
            schedule: Schedule::default(),
            repulsion: Repulsion::Auto,
            angle: DEFAULT_ANGLE,
        }
    }
}

impl Tsne {
    fn descent<'a>(&self, schedule: Schedule, anchor: Option<Anchor<'a>>) -> Descent<'a> {
        Descent { schedule, repulsion: self.repulsion, angle: self.angle, anchor, ..Descent::default() }
    }
}

impl Recipe for Tsne {
    fn check(&self) -> Result<()> {
        check_perplexities(&self.perplexities)?;
        self.descent(self.schedule, None).check(self.common.dims)
    }

    fn resolve(&mut self, points: usize, observer: &dyn Observer) -> Result<()> {
        clamp_perplexities(&mut self.perplexities, points, observer);
        self.schedule = self.schedule.resolved(points);
        Ok(())
    }

    fn neighbors(&self) -> Option<usize> {
        (self.repulsion != Repulsion::Exact).then(|| neighbors_for(&self.perplexities))
    }

    fn kernel(&self) -> Kernel {
        Kernel::Perplexity { perplexities: self.perplexities.clone(), squared: !self.metric.is_divergence() }
    }

    fn start_size(&self) -> f32 {
        START_SIZE
    }

    fn optimize(
        &self,
        graph: &Csr,
        start: &Map,
        anchor: Option<Anchor>,
        observer: &dyn Observer,
    ) -> Result<Optimized> {
        // scikit-learn's rate multiplies the whole gradient, its factor of 4 included.
        let schedule =
            Schedule { learning_rate: self.schedule.learning_rate.map(|rate| 4.0 * rate), ..self.schedule };
        descend(graph, start, &self.descent(schedule, anchor), observer)
    }
}
