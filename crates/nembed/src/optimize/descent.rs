//! Gradient descent with momentum on the KL or the Hellinger objective.

use super::Optimized;
use super::lasso::Lasso;
use super::schedule::{Cost, Schedule, Watch};
use super::state::{Anchor, CACHED_POINTS, State, length};
use crate::error::require;
use crate::forces::positions::{TASK_POINTS, Vectors};
use crate::forces::{Cauchy, DEFAULT_ANGLE, Field, Objective, Repulsion, check_graph};
use crate::parallel::Parallel;
use crate::simd::vectorized;
use crate::{Csr, Error, Map, Observer, Progress, Result, Stage};

/// Steps between two measurements of the KL divergence.
const KL_INTERVAL: usize = 24;
/// The most steps that a Hellinger run spends under plain KL.
const MOST_WARM_UP: usize = 250;
/// Edges below this share of their row's mean weight are most of a graph but little of its pull, so
/// theirs is refreshed only every few steps. The fixed points stay the same. Much more would oscillate.
const WEAK_SHARE: f32 = 0.6;
const WEAK_INTERVAL: usize = 4;
/// Up to this many points, every edge is fresh at every step.
const LAZY_POINTS: usize = 2000;
/// The anchor's first stiffness over λ². It gives λ about the effect that it has in DREAMS.
const SPRING: f64 = 0.36;
/// The longest move along one axis in one step.
const LONGEST_STEP: f32 = 5.0;
/// The size of the copy of the start that is added when the exaggeration ends.
const NUDGE: f64 = 0.01;

/// What to minimize, and how.
#[derive(Debug, Clone, Copy)]
pub struct Descent<'a> {
    /// The cost.
    pub objective: Objective,
    /// The steps. Its learning rate multiplies the gradient without its constant: 4 for KL, B/H for Hellinger.
    pub schedule: Schedule,
    /// How the repulsion is computed.
    pub repulsion: Repulsion,
    /// The Barnes-Hut opening angle.
    pub angle: f64,
    /// The weight of the group lasso on the axes.
    pub gamma: f64,
    /// A layout to stay close to.
    pub anchor: Option<Anchor<'a>>,
    /// Take the published p-SNE's steps: the true gradient, with no gains, clipping, exaggeration or warm-up.
    pub plain: bool,
}

/// Moves the points from `start` downhill, for symmetric affinities that sum to 1.
pub fn descend(graph: &Csr, start: &Map, descent: &Descent, observer: &dyn Observer) -> Result<Optimized> {
    descent.check(start.cols())?;
    check_graph(graph, start)?;
    let Descent { objective, schedule, plain, .. } = *descent;
    let mut plan = schedule.plan(start.rows());
    if plain {
        plan.exaggerated = 0;
    }
    let (iterations, points) = (plan.iterations, start.rows() as f64);
    // Hellinger attraction fades with distance and strands points, so the map first unfolds under KL.
    let unfolded = match objective {
        _ if plain => 0,
        Objective::Kl => plan.released() + KL_INTERVAL,
        Objective::Hellinger => plan.released() + ((iterations - plan.released()) / 3).min(MOST_WARM_UP),
    };
    let weak_share = if objective == Objective::Kl && start.rows() > LAZY_POINTS { WEAK_SHARE } else { 0.0 };

    let progress = Progress::new(observer, Stage::Optimize, iterations);
    let mut state = State::new(start, descent.anchor, 1.0)?;
    let mut field = Field::new(graph, start.cols(), descent.repulsion, descent.angle, weak_share);
    let mut watch = Watch::new(schedule.stop, if plain { 1 } else { 5 });
    let (mut history, mut steps) = (Vec::new(), 0);
    while steps < iterations {
        if steps == plan.exaggerated && steps > 0 {
            nudge(&mut state, start);
        }
        let renumbering = steps == 0 || (start.rows() > CACHED_POINTS && [40, unfolded].contains(&steps));
        if renumbering && field.can_renumber() {
            state.renumber();
            field.renumber(&state.order, &state.ranks, &progress)?;
        }
        let law = match objective {
            Objective::Kl if steps.is_multiple_of(KL_INTERVAL) => Cauchy::KlWithLogLoss,
            Objective::Kl => Cauchy::Kl,
            Objective::Hellinger if steps < unfolded => Cauchy::KlWithOverlap,
            Objective::Hellinger => Cauchy::Hellinger,
        };
        let with_weak = law != Cauchy::Kl || renumbering || steps.is_multiple_of(WEAK_INTERVAL);
        field.evaluate(law, &state.positions, with_weak, &progress)?;
        let lasso = Lasso::at(descent.gamma, &state.positions);
        if let Some(divergence) = field.divergence() {
            let cost = Cost { iteration: steps, divergence, total: divergence + lasso.penalty() };
            history.push(cost);
            if steps >= unfolded && watch.is_over(cost) {
                break;
            }
        }

        let exaggeration = plan.exaggeration(steps);
        let rate = schedule.learning_rate.unwrap_or(points / exaggeration);
        // The gradient is worked out without its constant factor, so the penalty's is divided by it.
        let factor = field.gradient_factor().max(1e-30);
        let penalized = descent.gamma > 0.0 && steps >= unfolded;
        let (strength, anchor_size) = state.anchoring();
        // The global layout sets early, so a pull that fades keeps it and costs less local structure.
        let spring = SPRING * (1.0 - steps as f64 / iterations as f64) * strength * strength / points;
        let step = Step {
            pull: ((1.0 - strength) * exaggeration * field.pull_factor()) as f32,
            push: ((1.0 - strength) / field.partition) as f32,
            stiffness: lasso
                .stiffness()
                .map(|own| (spring + if penalized { own / factor } else { 0.0 }) as f32)
                .collect(),
            anchor: spring as f32 * anchor_size,
            rate: (if plain { rate * factor } else { rate }).min(1e30) as f32,
            momentum: plan.momentum(steps) as f32,
            adaptive: !plain,
        };
        let gradient_norm = factor * step.take(&field, &mut state);
        if penalized && !plain {
            lasso.settle(rate / factor / (1.0 - plan.momentum(steps)), &mut state);
        }
        if !gradient_norm.is_finite() || (plain && length(&state.positions) > 1e15) {
            return Err(Error::setting(
                "the learning rate",
                format!("is too high: the map diverged at step {steps}"),
            ));
        }
        steps += 1;
        progress.advance(1)?;
        if state.show(steps, observer).is_break()
            || (steps > unfolded && gradient_norm < schedule.stop.gradient_norm)
        {
            break;
        }
    }
    if iterations == 0 {
        field.renumber(&state.order, &state.ranks, &progress)?;
    }
    field.evaluate(objective.measuring(), &state.positions, true, &progress)?;
    progress.advance(iterations - steps)?;
    Ok(Optimized {
        map: state.map(),
        iterations: steps,
        history,
        divergence: field.divergence(),
        partition: Some(field.partition),
    })
}

/// t-SNE's descent.
impl Default for Descent<'_> {
    fn default() -> Self {
        Self {
            objective: Objective::Kl,
            schedule: Schedule::default(),
            repulsion: Repulsion::Auto,
            angle: DEFAULT_ANGLE,
            gamma: 0.0,
            anchor: None,
            plain: false,
        }
    }
}

impl Descent<'_> {
    /// Fails if a setting is out of range, or does not suit a map of `dims` dimensions.
    pub fn check(&self, dims: usize) -> Result<()> {
        require("angle", self.angle, 0.0..=1.0)?;
        require("gamma", self.gamma, 0.0..=1e15)?;
        self.repulsion.check(dims)?;
        self.schedule.check()
    }
}

/// Exaggeration can shrink a cluster, or a whole small map, until its points coincide and no force can
/// part them. A faint copy of the start parts them along informative directions, and is lost elsewhere.
fn nudge(state: &mut State, start: &Map) {
    let start = Vectors::from_map(start).selected(&state.order);
    let scale = (NUDGE * (start.len() as f64).sqrt() / length(&start).max(1e-15)) as f32;
    state.positions.values.iter_mut().zip(&start.values).for_each(|(value, start)| *value += scale * start);
}

/// The factors of one step.
struct Step {
    pull: f32,
    push: f32,
    /// The factor on each axis's own coordinate.
    stiffness: Vec<f32>,
    anchor: f32,
    rate: f32,
    momentum: f32,
    adaptive: bool,
}

impl Step {
    /// Moves the points, and returns the gradient's norm.
    fn take(&self, field: &Field, state: &mut State) -> f64 {
        let len = TASK_POINTS * state.positions.stride;
        let stiffness: Vec<f32> = self.stiffness.iter().copied().cycle().take(len).collect();
        let State { positions, velocities, scales, anchor, .. } = state;
        let tasks = positions.tasks_mut().zip(velocities.tasks_mut()).zip(scales.tasks_mut());
        let squares = tasks.enumerate().par_map_init(
            || vec![0.0; len],
            |gradient, (task, ((positions, velocities), gains))| {
                let (count, gradient) = (positions.len(), &mut gradient[..positions.len()]);
                let [pull, weak_pull, push, anchor] = [&field.pull, &field.weak_pull, &field.push, anchor]
                    .map(|vectors| &vectors.values[task * len..][..count]);
                let stiffness = &stiffness[..count];
                vectorized!(_ => {
                    for i in 0..count {
                        let forces = self.pull * (pull[i] + weak_pull[i]) - self.push * push[i];
                        gradient[i] = forces + stiffness[i] * positions[i] - self.anchor * anchor[i];
                    }
                    self.advance(gradient, stiffness, positions, velocities, gains)
                })
            },
        );
        squares.iter().sum::<f64>().sqrt()
    }

    /// A coordinate's gain grows while it keeps going downhill, and shrinks when it overshoots. The
    /// springs are stepped implicitly, since the lasso's grows without bound as its axis shrinks.
    #[inline(always)]
    fn advance(
        &self,
        gradient: &mut [f32],
        stiffness: &[f32],
        positions: &mut [f32],
        velocities: &mut [f32],
        gains: &mut [f32],
    ) -> f64 {
        let (growth, decay, implicit, longest) =
            if self.adaptive { (0.2, 0.8, 1.0, LONGEST_STEP) } else { (0.0, 1.0, 0.0, f32::INFINITY) };
        let coordinates = positions.iter_mut().zip(velocities).zip(gains);
        for ((slope, stiffness), ((position, velocity), gain)) in
            gradient.iter_mut().zip(stiffness).zip(coordinates)
        {
            *gain =
                if (*slope < 0.0) != (*velocity < 0.0) { *gain + growth } else { (*gain * decay).max(0.01) };
            let rate = self.rate * *gain;
            let free = (self.momentum * *velocity - rate * *slope) / (1.0 + implicit * rate * stiffness);
            *velocity = free.max(-longest).min(longest);
            *position += *velocity;
            *slope *= *slope;
        }
        crate::simd::sum(gradient).into()
    }
}
