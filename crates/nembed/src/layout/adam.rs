//! Adam, whose steps have about the same length whatever the gradient's size.

use super::state::{Coordinates, Gradient, State};
use crate::Result;
use crate::error::{require, require_positive};
use crate::simd::vectorized;

/// β₁ and β₂: how much of the gradient's running mean, and of its square's, a step keeps. A run has only a few hundred
/// steps, so both memories are far shorter than is usual in training networks.
const MEAN_MEMORY: f64 = 0.5;
const SQUARE_MEMORY: f64 = 0.9;

/// The settings of a descent by Adam.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Adam {
    /// How many steps to take.
    pub epochs: usize,
    /// The length of the first step.
    pub learning_rate: f64,
}

impl Adam {
    pub(super) fn check(&self) -> Result<()> {
        require_positive("learning_rate", self.learning_rate)?;
        require("learning_rate", self.learning_rate, ..=1e6)
    }

    /// Takes the step of this `number`. Steps shrink quadratically, since fine structure settles only once they are
    /// shorter than it.
    pub(super) fn step(&self, number: usize, gradient: &Gradient, state: &mut State) {
        let remaining = 1.0 - number as f64 / self.epochs as f64;
        let seen = |memory: f64| 1.0 - memory.powf(number as f64 + 1.0);
        let rate = self.learning_rate * remaining.powi(2) * seen(SQUARE_MEMORY).sqrt() / seen(MEAN_MEMORY);
        state.descend(gradient, &|coordinates| vectorized!(_ => advance(rate as f32, coordinates)));
    }
}

/// Adam has no use for the gradient's norm.
#[inline(always)]
fn advance(
    rate: f32,
    Coordinates { gradient, positions, velocities: means, scales: squares, .. }: Coordinates,
) -> f64 {
    for ((slope, position), (mean, square)) in
        gradient.iter().zip(positions).zip(means.iter_mut().zip(squares))
    {
        *mean = slope + MEAN_MEMORY as f32 * (*mean - slope);
        *square = slope * slope + SQUARE_MEMORY as f32 * (*square - slope * slope);
        *position -= rate * *mean / (square.sqrt() + 1e-8);
    }
    0.0
}
