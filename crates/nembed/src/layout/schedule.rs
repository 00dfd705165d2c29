//! The course of a t-SNE or p-SNE descent, and when it ends.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;

/// At the automatic rate and momentum, so many steps keep as many of Fashion-MNIST's neighbors as openTSNE's 750.
const ITERATIONS: usize = 400;
/// A quarter of the steps, as in scikit-learn.
const EXAGGERATED_ITERATIONS: usize = 100;
/// The most steps for a rate below the automatic one: as many as scikit-learn takes.
const MOST_ITERATIONS: usize = 1000;
/// The longest warm-up after the early exaggeration. A long run is to spend most of its steps under its own loss.
const MOST_WARM_UP: usize = 250;

/// The course of a t-SNE or p-SNE descent. `None` is chosen automatically.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Schedule {
    /// The most steps, exaggerated ones included.
    pub iterations: Option<usize>,
    /// The factor on the attraction in the first steps; 1 for none.
    pub early_exaggeration: f64,
    /// How many steps are fully exaggerated. The factor then fades over a tenth as many.
    pub exaggeration_iterations: Option<usize>,
    /// The momentum of the first steps; 0 for none.
    pub momentum: f64,
    /// The momentum of the remaining steps. The automatic one grows with the number of points.
    pub final_momentum: Option<f64>,
    /// The step at which the momentum changes.
    pub momentum_switch: Option<usize>,
    /// When to stop before the last step.
    pub stop: Stop,
}

/// Reasons to stop early. They apply once the map has unfolded.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stop {
    /// Stop when the cost changes by less than this per step.
    pub cost_change: f64,
    /// Stop when the gradient's Euclidean norm falls below this.
    pub gradient_norm: f64,
    /// Stop when the cost has not reached a new low for this many steps.
    pub patience: Option<usize>,
}

/// The cost before one step.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// How many steps had been taken.
    pub iteration: usize,
    /// The KL divergence or the Hellinger distance, without exaggeration.
    pub loss: f64,
    /// The loss plus any penalty.
    pub total: f64,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            iterations: None,
            early_exaggeration: 12.0,
            exaggeration_iterations: None,
            momentum: 0.8,
            final_momentum: None,
            momentum_switch: None,
            stop: Stop::default(),
        }
    }
}

impl Schedule {
    /// So many steps, with no early exaggeration.
    pub(super) fn plain(steps: usize) -> Self {
        Self {
            iterations: Some(steps),
            early_exaggeration: 1.0,
            exaggeration_iterations: Some(0),
            ..Self::default()
        }
    }

    /// Fails if a setting is out of range.
    pub fn check(&self) -> Result<()> {
        require("early exaggeration", self.early_exaggeration, 1.0..=1e6)?;
        require("momentum", self.momentum, 0.0..1.0)?;
        require("final momentum", self.final_momentum.unwrap_or(0.0), 0.0..1.0)?;
        require("tol", self.stop.cost_change, 0.0..)?;
        require("min_grad_norm", self.stop.gradient_norm, 0.0..)
    }

    /// The same schedule with its automatic settings chosen for this many points, under a kernel of `dof` degrees of
    /// freedom.
    pub fn resolved(self, points: usize, dof: f64) -> Self {
        let plan = self.plan(points, dof, 1.0);
        Self {
            iterations: Some(plan.iterations),
            exaggeration_iterations: Some(plan.exaggerated),
            final_momentum: Some(plan.momenta[1]),
            momentum_switch: Some(plan.momentum_switch),
            ..self
        }
    }

    /// The same schedule, with an automatic length fixed at `extra` steps more than suit a given `rate`.
    ///
    /// The usual length suits the automatic rate, which is the number of points. A lower rate needs more steps to go as far.
    pub(crate) fn lengthened(self, points: usize, rate: Option<f64>, extra: usize) -> Self {
        let slowness = rate.map_or(1.0, |rate| points as f64 / rate);
        let usual = ((slowness * ITERATIONS as f64) as usize).clamp(ITERATIONS, MOST_ITERATIONS);
        Self { iterations: self.iterations.or(Some(usual + extra)), ..self }
    }

    /// `lasting` is the exaggeration that stays to the end.
    pub(super) fn plan(&self, points: usize, dof: f64, lasting: f64) -> Plan {
        let iterations = self.iterations.unwrap_or(ITERATIONS);
        let early = self
            .exaggeration_iterations
            .unwrap_or(EXAGGERATED_ITERATIONS.min(iterations / 3))
            .min(iterations);
        // A large map has far to expand, and its slow modes need a long memory. A small one would overshoot.
        // Under a light tail a map is small and stiff at any size, and a long memory shakes points out of their clusters.
        let least_friction = 0.05 * dof.clamp(1.0, 2.5);
        let automatic_momentum = 1.0 - (points as f64).powf(-0.29).max(least_friction).min(0.2);
        Plan {
            iterations,
            exaggerated: if self.early_exaggeration == 1.0 { 0 } else { early },
            exaggerations: [self.early_exaggeration.max(lasting), lasting],
            momenta: [self.momentum, self.final_momentum.unwrap_or(automatic_momentum)],
            momentum_switch: self.momentum_switch.unwrap_or(early),
            unfolded: 0,
            stop: self.stop,
        }
    }
}

/// A schedule with nothing left to choose.
#[derive(Debug, Clone, Copy)]
pub(super) struct Plan {
    pub iterations: usize,
    pub exaggerated: usize,
    /// The first step at which the map has its own loss and all its penalties, and may stop.
    pub unfolded: usize,
    pub stop: Stop,
    exaggerations: [f64; 2],
    momenta: [f64; 2],
    momentum_switch: usize,
}

impl Plan {
    /// The first step with no early exaggeration left. Letting go at once would tear thin structures.
    pub fn released(&self) -> usize {
        self.iterations.min(self.exaggerated + self.exaggerated / 10)
    }

    /// A warm-up lasts through the early exaggeration and a third of the remaining steps.
    pub fn end_of_warm_up(&self) -> usize {
        self.released() + ((self.iterations - self.released()) / 3).min(MOST_WARM_UP)
    }

    /// The share of the run that remains at this step.
    pub fn left(&self, step: usize) -> f64 {
        1.0 - step as f64 / self.iterations as f64
    }

    pub fn exaggeration(&self, step: usize) -> f64 {
        let left =
            self.released().saturating_sub(step) as f64 / (self.released() - self.exaggerated + 1) as f64;
        let [early, lasting] = self.exaggerations;
        lasting * (early / lasting).powf(left.min(1.0))
    }

    pub fn momentum(&self, step: usize) -> f64 {
        self.momenta[usize::from(step >= self.momentum_switch)]
    }
}

/// Applies [`Stop`]'s rules about the cost to a history as it grows.
#[derive(Debug)]
pub(super) struct EarlyStopping {
    stop: Stop,
    /// How many records in a row must be still.
    records_needed: usize,
    still_records: usize,
    last: Option<Cost>,
    best: Option<Cost>,
}

impl EarlyStopping {
    pub fn new(stop: Stop, records_needed: usize) -> Self {
        Self { stop, records_needed, still_records: 0, last: None, best: None }
    }

    pub fn is_over(&mut self, cost: Cost) -> bool {
        let still = self.last.replace(cost).is_some_and(|last| {
            (cost.total - last.total).abs() < self.stop.cost_change * (cost.iteration - last.iteration) as f64
        });
        self.still_records = if still { self.still_records + 1 } else { 0 };
        self.best.take_if(|best| cost.total < best.total);
        let since_best = cost.iteration - self.best.get_or_insert(cost).iteration;
        self.still_records >= self.records_needed
            || self.stop.patience.is_some_and(|patience| since_best > patience)
    }
}
