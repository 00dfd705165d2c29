//! A descent that can be stepped, paused and resumed.

use super::field::Field;
use super::forces::positions::Vectors;
use super::forces::{Sampler, check_graph};
use super::momentum::Momentum;
use super::objective::Objective;
use super::optimizer::{Optimizer, UpdateRule};
use super::penalties::Penalties;
use super::schedule::{Cost, EarlyStopping, Plan};
use super::state::State;
use crate::objective::Total;
use crate::{Graph, Map, Observer, Progress, Result, Stage};

/// Up to this many points stay in cache in any order, so they are not sorted again as the map takes shape.
const CACHED_POINTS: usize = 20_000;

/// Where a run ended.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Layout {
    /// The points' positions.
    pub map: Map,
    /// How many steps were taken.
    pub iterations: usize,
    /// The cost along the way. UMAP has none.
    pub history: Vec<Cost>,
    /// The final KL divergence or Hellinger distance.
    pub loss: Option<f64>,
    /// The final Z, the sum of the map kernel over all ordered pairs.
    pub partition: Option<f64>,
}

/// A map on its way downhill. Its course does not depend on where it is paused, or on the threads that step it.
pub struct Run<'a> {
    state: State,
    field: Field<'a>,
    penalties: Penalties,
    rule: UpdateRule,
    plan: Plan,
    /// The start, which is kept until the early exaggeration ends.
    start: Option<Vectors>,
    /// The last step for which the points were sorted.
    sorted: Option<usize>,
    stopping: EarlyStopping,
    history: Vec<Cost>,
    steps: usize,
    has_converged: bool,
}

impl<'a> Run<'a> {
    /// A run from `start`, which has one row per point of `graph`. No step is taken yet.
    pub fn new(graph: &'a Graph, start: &Map, objective: &Objective, optimizer: &Optimizer) -> Result<Self> {
        Self::beside(0, graph, start, objective, optimizer)
    }

    /// As [`Run::new`], but the first `frozen` points stay. The graph needs only the edges that touch the others.
    pub(crate) fn beside(
        frozen: usize,
        graph: &'a Graph,
        start: &Map,
        objective: &Objective,
        optimizer: &Optimizer,
    ) -> Result<Self> {
        check_graph(graph, start)?;
        objective.check()?;
        optimizer.check(start.cols())?;
        let Optimizer { sampler, rule } = *optimizer;
        let drifts = frozen == 0 && matches!(sampler, Sampler::Negative { .. });
        let mut state = State { frozen, drifts, ..State::new(start) };
        if let UpdateRule::Momentum(_) = rule {
            state.scales.values.fill(1.0);
        }
        let plan = rule.plan(objective, graph.points());
        let is_plain = matches!(rule, UpdateRule::Momentum(Momentum { adaptive: false, .. }));
        Ok(Self {
            penalties: Penalties::new(objective, &state)?,
            field: Field::new(graph, objective.loss.clone(), sampler, &state),
            start: (plan.exaggerated > 0 && frozen == 0).then(|| state.positions.clone()),
            state,
            rule,
            plan,
            sorted: None,
            // The published p-SNE stops at the first still step. With gains, a cost can stand still once by chance.
            stopping: EarlyStopping::new(plan.stop, if is_plain { 1 } else { 5 }),
            history: Vec::new(),
            steps: 0,
            has_converged: false,
        })
    }

    /// How many steps have been taken.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Whether the schedule has ended, or one of its rules has stopped it.
    pub fn is_finished(&self) -> bool {
        self.has_converged || self.steps >= self.plan.iterations
    }

    /// The positions now.
    pub fn map(&self) -> Map {
        self.state.map()
    }

    /// The cost so far.
    pub fn history(&self) -> &[Cost] {
        &self.history
    }

    /// Takes one step unless the run is finished, and says whether it did. After [`crate::Error::Cancelled`] the run
    /// can go on as if nothing had happened.
    pub fn step(&mut self, observer: &dyn Observer) -> Result<bool> {
        if self.is_finished() {
            return Ok(false);
        }
        let progress = Progress::polling(observer);
        progress.check()?;
        let (number, is_unfolded) = (self.steps, self.steps >= self.plan.unfolded);
        self.prepare_step();
        let total = self.field.evaluate(number, !is_unfolded, &self.state, &progress)?;
        let penalty = self.penalties.measure(&self.state, is_unfolded, (number, self.plan.left(number)));
        let may_stop = is_unfolded && !self.penalties.has_density();
        if let Some(loss) = total.value {
            let cost = Cost { iteration: number, loss, total: loss + penalty };
            self.history.push(cost);
            if may_stop && self.stopping.is_over(cost) {
                self.has_converged = true;
                return Ok(false);
            }
        }
        let Some(norm) = self.move_points(total) else {
            // Nothing may be computed from such a map, so the run cannot go on.
            self.has_converged = true;
            self.state.positions.values.fill(0.0);
            reject!("the learning rate", "is too high: the map diverged at step {number}");
        };
        self.steps += 1;
        self.has_converged = may_stop && total.scale * norm < self.plan.stop.gradient_norm;
        Ok(true)
    }

    /// Does what is due before a step's forces. None of it happens twice if the step is cancelled and taken again.
    fn prepare_step(&mut self) {
        if let Some(start) = self.start.take_if(|_| self.steps == self.plan.exaggerated) {
            self.state.perturb(&start);
        }
        let is_large = self.state.positions.len() > CACHED_POINTS;
        let is_due =
            self.steps == 0 || (is_large && self.rule.sorting_steps(&self.plan).contains(&self.steps));
        if is_due && self.sorted.replace(self.steps) != Some(self.steps) {
            self.field.renumber(&mut self.state);
        }
    }

    /// Moves the points by the field's forces and the penalties. Returns the norm of the gradient without its scale, or
    /// `None` if the map has diverged.
    fn move_points(&mut self, total: Total) -> Option<f64> {
        let Self { state, field, penalties, plan, steps: number, .. } = self;
        let (exaggeration, scale) = (plan.exaggeration(*number), total.scale.max(1e-30));
        let sums = field.sums;
        let gradient = penalties.gradient(
            [(&field.pull, exaggeration * total.attraction), (&field.push, total.repulsion)],
            sums.mass,
            [self.rule.density_constant(), scale.recip()],
        );
        match self.rule {
            UpdateRule::Adam(adam) => {
                adam.step(*number, &gradient, state);
                Some(0.0)
            }
            UpdateRule::Momentum(rule) => {
                // A point's attraction is about as stiff as its affinities' sum, and a step of its inverse is stable.
                let automatic = sums.points / (sums.mass.round().max(1.0) * exaggeration);
                let (rate, momentum) =
                    (rule.rate.unwrap_or(automatic) / penalties.stiffening(), plan.momentum(*number));
                let norm =
                    rule.step(if rule.adaptive { rate } else { rate * scale }, momentum, &gradient, state);
                if rule.adaptive {
                    penalties.settle(rate / scale / (1.0 - momentum), state);
                }
                (norm.is_finite() && (rule.adaptive || state.positions.norm() <= 1e15)).then_some(norm)
            }
        }
    }

    /// Takes the remaining steps, with the progress and the snapshots that `observer` asks for.
    pub fn complete(mut self, observer: &dyn Observer) -> Result<Layout> {
        let progress = Progress::new(observer, Stage::Optimize, self.plan.iterations);
        progress.advance(self.steps)?;
        while self.step(observer)? {
            progress.advance(1)?;
            let is_due =
                observer.snapshot_interval().is_some_and(|interval| self.steps.is_multiple_of(interval));
            if is_due && observer.snapshot(self.steps, &self.map()).is_break() {
                break;
            }
        }
        progress.advance(self.plan.iterations - self.steps)?;
        self.stop(observer)
    }

    /// Ends the run where it is.
    pub fn stop(mut self, observer: &dyn Observer) -> Result<Layout> {
        let (loss, partition) = self.field.measure(&self.state, &Progress::polling(observer))?.unzip();
        Ok(Layout { map: self.state.map(), iterations: self.steps, history: self.history, loss, partition })
    }
}
