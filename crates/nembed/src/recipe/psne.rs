//! p-SNE: affinities from a divergence between counts, under the Hellinger objective.

use serde::{Deserialize, Serialize};

use super::common::{Common, Recipe, START_SIZE, clamp_perplexities, neighbors_for};
use crate::graph::Affinity;
use crate::layout::{
    DEFAULT_ANGLE, Momentum, Objective, Optimizer, Repulsion, Sampler, Schedule, Stop, UpdateRule,
};
use crate::objective::{Hellinger, Penalty, Student};
use crate::space::Preparation;
use crate::start::Given;
use crate::{Graph, Map, Metric, Observer, Result, Start};

/// How p-SNE turns divergences into affinities.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SMode {
    /// Each sample's kernel is set to this perplexity; the affinities of several are averaged.
    Perplexity(Vec<f64>),
    /// exp(−weight · D) over all pairs.
    WeightExp(f64),
}

/// p-SNE.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Psne {
    /// The settings that every method has.
    pub common: Common,
    /// [`Metric::Poisson`] (the published one) or [`Metric::Adjusted`].
    pub divergence: Metric,
    /// How divergences become affinities.
    pub s_mode: SMode,
    /// The degrees of freedom of the map's kernel, (1 + d² / dof)^−dof.
    pub dof: f64,
    /// The factor on the attraction that stays to the end.
    pub exaggeration: f64,
    /// How strongly long edges keep pulling, which holds clusters apart. `None` is 0 up to a `dof` of 1, and else
    /// 0.25, times √(n / 500,000) for more points than that.
    pub cohesion: Option<f64>,
    /// The weight of the group lasso on the map's axes.
    pub gamma: f64,
    /// The step size. The automatic one changes with the exaggeration, so a fit leaves it `None`.
    pub eta: Option<f64>,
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
            common: Common { global_strength: Common::USUAL_GLOBAL_STRENGTH, ..Common::default() },
            divergence: Metric::Adjusted,
            s_mode: SMode::Perplexity(vec![30.0]),
            dof: 3.0,
            exaggeration: 1.0,
            cohesion: None,
            gamma: 0.0,
            eta: None,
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
            momentum: 0.5,
            final_momentum: Some(0.8),
            momentum_switch: Some(250),
            ..Self::default().schedule
        };
        Self {
            common: Common { dims: 3, start: Start::StudentT, preparation, ..Common::default() },
            divergence: Metric::POISSON,
            s_mode: SMode::WeightExp(1.0),
            dof: 1.0,
            eta: Some(200.0),
            schedule,
            repulsion: Repulsion::Exact,
            published: true,
            ..Self::default()
        }
    }

    /// A kernel with a heavy tail holds clusters apart by itself.
    fn usual_cohesion(&self) -> f64 {
        if self.dof > 1.0 { 0.25 } else { 0.0 }
    }
}

/// The most points that the usual cohesion holds apart.
const UNCROWDED_POINTS: f64 = 500_000.0;

impl Recipe for Psne {
    fn check(&self) -> Result<()> {
        if !self.divergence.is_divergence() {
            reject!("divergence", "must be kl or adjusted, not {}", self.divergence);
        }
        Ok(())
    }

    fn resolve(&mut self, points: usize, observer: &dyn Observer) -> Result<()> {
        match &mut self.s_mode {
            SMode::Perplexity(perplexities) if !self.published => {
                clamp_perplexities(perplexities, points, observer)
            }
            SMode::Perplexity(perplexities)
                if perplexities.iter().any(|&perplexity| perplexity >= points as f64) =>
            {
                reject!("perplexity", "must be below the number of samples, {points}");
            }
            _ => {}
        }
        // A map's radius grows as (n / cohesion²)^¼. Left to grow, its clusters fill one disk and crumble into grains.
        let crowding = (points as f64 / UNCROWDED_POINTS).sqrt();
        if crowding > 1.0 && self.cohesion.is_none() {
            self.cohesion = Some(self.usual_cohesion() * crowding);
        }
        if self.neighbors().is_none() && self.repulsion == Repulsion::Auto {
            self.repulsion = Repulsion::Exact;
        }
        self.schedule =
            self.schedule.lengthened(points, self.eta, self.common.extra_steps()).resolved(points, self.dof);
        Ok(())
    }

    fn neighbors(&self) -> Option<usize> {
        match &self.s_mode {
            SMode::Perplexity(perplexities) if !self.published => Some(neighbors_for(perplexities)),
            _ => None,
        }
    }

    fn affinity(&self) -> Affinity {
        match &self.s_mode {
            SMode::Perplexity(perplexities) => {
                Affinity::Perplexity { perplexities: perplexities.clone(), squared: false }
            }
            SMode::WeightExp(weight) => Affinity::Exponential { rate: *weight },
        }
    }

    fn global_factor(&self) -> f64 {
        0.1
    }

    fn start_size(&self) -> f32 {
        if self.published { 1.0 } else { START_SIZE }
    }

    fn adopt_layout(&self, layout: Map, graph: &Graph, seed: u64) -> Option<Map> {
        match self.published {
            true => Some(layout),
            false => Some(Given::new(layout, seed)?.continued_or_sized(graph, START_SIZE)),
        }
    }

    fn objective(&self) -> Result<Objective> {
        let cohesion = self.cohesion.unwrap_or(self.usual_cohesion());
        // The cohesion packs large clusters, which raises Z, so small ones need the soft core. A density term sets their
        // areas by itself.
        let has_soft_core = cohesion > 0.0 && !self.common.density.has_effect();
        let loss = Hellinger::new(Student::new(self.dof)?, cohesion, has_soft_core)?;
        Ok(Objective::new(loss)
            .exaggerated(self.exaggeration)
            .with(Penalty::GroupLasso { gamma: self.gamma }))
    }

    fn optimizer(&self) -> Optimizer {
        let Self { schedule, eta: rate, repulsion, published, .. } = *self;
        Optimizer {
            sampler: Sampler::AllPairs { repulsion, angle: DEFAULT_ANGLE, samples_edges: !published },
            rule: UpdateRule::Momentum(Momentum { schedule, rate, adaptive: !published }),
        }
    }
}
