//! p-SNE: affinities from a divergence between counts, under the Hellinger objective.

use serde::{Deserialize, Serialize};

use super::common::{check_perplexities, clamp_perplexities, neighbors_for};
use super::{Common, Recipe, START_SIZE};
use crate::affinity::Kernel;
use crate::error::require_positive;
use crate::forces::{DEFAULT_ANGLE, Objective, Repulsion};
use crate::optimize::{Anchor, Descent, Optimized, Schedule, Stop, descend};
use crate::prepare::Preparation;
use crate::{Csr, Error, Map, Metric, Observer, Result, Start};

/// How p-SNE turns divergences into affinities.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SMode {
    /// Each sample's kernel is set to this perplexity; the affinities of several are averaged.
    Perplexity(Vec<f64>),
    /// exp(−weight · D) over all pairs.
    WeightExp(f64),
}

/// p-SNE.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Psne {
    /// The settings that every method has.
    pub common: Common,
    /// [`Metric::Poisson`] (the published one) or [`Metric::Adjusted`].
    pub divergence: Metric,
    /// How divergences become affinities.
    pub s_mode: SMode,
    /// The weight of the group lasso on the map's axes.
    pub gamma: f64,
    /// The course of the descent.
    pub schedule: Schedule,
    /// How the repulsion is computed.
    pub repulsion: Repulsion,
    /// Follow the published package step by step: all pairs, no gains, no exaggeration, a subgradient.
    pub published: bool,
}

impl Default for Psne {
    fn default() -> Self {
        Self {
            common: Common::default(),
            divergence: Metric::Adjusted,
            s_mode: SMode::Perplexity(vec![30.0]),
            gamma: 0.0,
            schedule: Schedule { stop: Stop { cost_change: 1e-8, ..Stop::default() }, ..Schedule::default() },
            repulsion: Repulsion::Auto,
            published: false,
        }
    }
}

impl Psne {
    /// The published package's method and defaults.
    pub fn published() -> Self {
        let preparation = Preparation { keep_copies: true, ..Preparation::default() };
        let schedule = Schedule {
            iterations: Some(1000),
            exaggeration_iterations: Some(250),
            learning_rate: Some(200.0),
            momentum: 0.5,
            final_momentum: Some(0.8),
            momentum_switch: Some(250),
            ..Self::default().schedule
        };
        Self {
            common: Common { dims: 3, start: Start::StudentT, preparation, ..Common::default() },
            divergence: Metric::POISSON,
            s_mode: SMode::WeightExp(1.0),
            gamma: 0.0,
            schedule,
            repulsion: Repulsion::Exact,
            published: true,
        }
    }

    fn descent<'a>(&self, anchor: Option<Anchor<'a>>) -> Descent<'a> {
        Descent {
            objective: Objective::Hellinger,
            schedule: self.schedule,
            repulsion: self.repulsion,
            angle: DEFAULT_ANGLE,
            gamma: self.gamma,
            anchor,
            plain: self.published,
        }
    }
}

impl Recipe for Psne {
    fn check(&self) -> Result<()> {
        if !self.divergence.is_divergence() {
            return Err(Error::setting(
                "divergence",
                format!("must be kl or adjusted, not {}", self.divergence),
            ));
        }
        match &self.s_mode {
            SMode::Perplexity(perplexities) => check_perplexities(perplexities)?,
            SMode::WeightExp(weight) => require_positive("weight_exp", *weight)?,
        }
        self.descent(None).check(self.common.dims)
    }

    fn resolve(&mut self, points: usize, observer: &dyn Observer) -> Result<()> {
        match &mut self.s_mode {
            SMode::Perplexity(perplexities) if !self.published => {
                clamp_perplexities(perplexities, points, observer)
            }
            SMode::Perplexity(perplexities)
                if perplexities.iter().any(|&perplexity| perplexity >= points as f64) =>
            {
                return Err(Error::setting(
                    "perplexity",
                    format!("must be below the number of samples, {points}"),
                ));
            }
            _ => {}
        }
        if self.neighbors().is_none() && self.repulsion == Repulsion::Auto {
            self.repulsion = Repulsion::Exact;
        }
        self.schedule = self.schedule.resolved(points);
        Ok(())
    }

    fn neighbors(&self) -> Option<usize> {
        match &self.s_mode {
            SMode::Perplexity(perplexities) if !self.published => Some(neighbors_for(perplexities)),
            _ => None,
        }
    }

    fn kernel(&self) -> Kernel {
        match &self.s_mode {
            SMode::Perplexity(perplexities) => {
                Kernel::Perplexity { perplexities: perplexities.clone(), squared: false }
            }
            SMode::WeightExp(weight) => Kernel::Weight(*weight),
        }
    }

    fn start_size(&self) -> f32 {
        if self.published { 1.0 } else { START_SIZE }
    }

    fn optimize(
        &self,
        graph: &Csr,
        start: &Map,
        anchor: Option<Anchor>,
        observer: &dyn Observer,
    ) -> Result<Optimized> {
        let optimized = descend(graph, start, &self.descent(anchor), observer)?;
        if self.gamma > 0.0 && optimized.map.values().iter().all(|&value| value == 0.0) {
            observer
                .notice(&format!("gamma {} removed every axis of the map; use a smaller one", self.gamma));
        }
        Ok(optimized)
    }
}
