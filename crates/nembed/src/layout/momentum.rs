//! Gradient descent with momentum, and with Jacobs's delta-bar-delta gains.

use super::schedule::Schedule;
use super::state::{Coordinates, Gradient, State};
use crate::Result;
use crate::error::require_positive;
use crate::simd::vectorized;

/// The longest move along one axis in one step, in widths of the kernel. A point that went further would overshoot the
/// neighbors that pull it.
const LONGEST_STEP: f32 = 5.0;

/// The settings of a descent with momentum.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Momentum {
    /// The steps.
    pub schedule: Schedule,
    /// The factor on the gradient without its constant, which is 4 for KL and B / H for Hellinger. `None` is the
    /// inverse of a point's mean affinity, which is the number of points in t-SNE, over the step's exaggeration.
    pub rate: Option<f64>,
    /// False takes the published p-SNE's steps: `rate` times the true gradient, with no gains, clipping, early
    /// exaggeration or warm-up.
    pub adaptive: bool,
}

impl Default for Momentum {
    fn default() -> Self {
        Self { schedule: Schedule::default(), rate: None, adaptive: true }
    }
}

impl Momentum {
    pub(super) fn check(&self) -> Result<()> {
        self.schedule.check()?;
        self.rate.map_or(Ok(()), |rate| require_positive("the learning rate", rate))
    }

    /// Takes one step, and returns the norm of the gradient.
    pub(super) fn step(&self, rate: f64, momentum: f64, gradient: &Gradient, state: &mut State) -> f64 {
        let (rate, momentum) = (rate.min(1e30) as f32, momentum as f32);
        state.descend(
            gradient,
            &|coordinates| vectorized!(_ => advance(rate, momentum, self.adaptive, coordinates)),
        )
    }
}

/// A coordinate's gain grows while it keeps going downhill, and shrinks when it overshoots, by the amounts of the t-SNE
/// paper's code. The penalties are stepped implicitly, since the lasso's stiffness grows without bound as its axis shrinks.
#[inline(always)]
fn advance(
    rate: f32,
    momentum: f32,
    adaptive: bool,
    Coordinates { gradient, stiffness, positions, velocities, scales: gains }: Coordinates,
) -> f64 {
    let (growth, decay, implicit, longest) =
        if adaptive { (0.2, 0.8, 1.0, LONGEST_STEP) } else { (0.0, 1.0, 0.0, f32::INFINITY) };
    let coordinates = positions.iter_mut().zip(velocities).zip(gains);
    for ((slope, stiffness), ((position, velocity), gain)) in
        gradient.iter_mut().zip(stiffness).zip(coordinates)
    {
        *gain = if (*slope < 0.0) != (*velocity < 0.0) { *gain + growth } else { (*gain * decay).max(0.01) };
        let rate = rate * *gain;
        let free = (momentum * *velocity - rate * *slope) / (1.0 + implicit * rate * stiffness);
        *velocity = free.max(-longest).min(longest);
        *position += *velocity;
        *slope *= *slope;
    }
    crate::simd::sum(gradient).into()
}
