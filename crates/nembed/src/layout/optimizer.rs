//! How a run goes about lowering any objective.

use super::adam::Adam;
use super::field::MEASURE_INTERVAL;
use super::forces::Sampler;
use super::momentum::Momentum;
use super::objective::Objective;
use super::schedule::{Plan, Schedule};
use crate::Result;

/// How a run finds the gradient, and what it does with it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Optimizer {
    /// Which pairs of points a step visits.
    pub sampler: Sampler,
    /// How a gradient moves the points.
    pub rule: UpdateRule,
}

/// How a gradient moves the points.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum UpdateRule {
    /// As in t-SNE and p-SNE.
    Momentum(Momentum),
    /// As in UMAP.
    Adam(Adam),
}

impl Optimizer {
    /// Fails if a setting is out of range, or does not suit a map of `dims` dimensions.
    pub fn check(&self, dims: usize) -> Result<()> {
        self.sampler.check(dims)?;
        match self.rule {
            // The noise of the samples dies down only if the steps shrink.
            UpdateRule::Momentum(_) if matches!(self.sampler, Sampler::Negative { .. }) => {
                reject!("the update rule", "must be Adam with negative sampling")
            }
            UpdateRule::Momentum(momentum) => momentum.check(),
            UpdateRule::Adam(adam) => adam.check(),
        }
    }

    /// The optimizer of this kind for so many `steps` on a map that has unfolded already. It has no early exaggeration,
    /// which would drag a new island back into its nearest old points.
    pub(crate) fn continued(self, steps: usize) -> Self {
        let sampler =
            if matches!(self.sampler, Sampler::AllPairs { .. }) { Sampler::default() } else { self.sampler };
        let rule = match self.rule {
            UpdateRule::Momentum(_) => {
                UpdateRule::Momentum(Momentum { schedule: Schedule::plain(steps), ..Momentum::default() })
            }
            UpdateRule::Adam(adam) => UpdateRule::Adam(Adam { epochs: steps, ..adam }),
        };
        Self { sampler, rule }
    }
}

impl UpdateRule {
    /// The course of a run on so many `points`.
    pub(super) fn plan(self, objective: &Objective, points: usize) -> Plan {
        let schedule = match self {
            Self::Momentum(Momentum { schedule, adaptive: true, .. }) => schedule,
            Self::Momentum(Momentum { schedule, .. }) => Schedule { early_exaggeration: 1.0, ..schedule },
            Self::Adam(adam) => Schedule::plain(adam.epochs),
        };
        let mut plan = schedule.plan(points, objective.kernel().tail(), objective.exaggeration);
        plan.unfolded = match self {
            Self::Momentum(Momentum { adaptive: false, .. }) => 0,
            _ if !objective.loss.is_linear() => plan.end_of_warm_up(),
            // Just after the exaggeration, the gradient is still small enough to pass for convergence.
            Self::Momentum(_) => plan.released() + MEASURE_INTERVAL,
            Self::Adam(_) => 0,
        };
        plan
    }

    /// The steps at which the map has changed enough to sort its points again.
    pub(super) fn sorting_steps(self, plan: &Plan) -> [usize; 2] {
        match self {
            Self::Momentum(_) => [plan.iterations / 10, plan.unfolded],
            Self::Adam(_) => [plan.iterations / 4; 2],
        }
    }

    /// The density term's c per unit of all affinity, which gives its λ about the effect that it has in densMAP.
    pub(super) fn density_constant(self) -> f64 {
        match self {
            Self::Momentum(_) => 0.1,
            // umap-learn's would be 0.25, which costs more recall here.
            Self::Adam(_) => 0.175,
        }
    }
}
