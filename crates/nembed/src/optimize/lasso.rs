//! The group lasso γ Σ ‖axis‖, which removes the axes that a map can do without.

use super::state::State;
use crate::forces::positions::Vectors;

/// The penalty at one step.
pub(super) struct Lasso {
    gamma: f64,
    /// Each axis's Euclidean norm across the points.
    norms: Vec<f64>,
}

impl Lasso {
    pub fn at(gamma: f64, positions: &Vectors) -> Self {
        let squares = if gamma > 0.0 {
            positions.axis_sums(|value| value * value)
        } else {
            vec![0.0; positions.stride]
        };
        Self { gamma, norms: squares.into_iter().map(f64::sqrt).collect() }
    }

    pub fn penalty(&self) -> f64 {
        self.gamma * self.norms.iter().sum::<f64>()
    }

    /// For each axis, the penalty's gradient over the coordinate.
    pub fn stiffness(&self) -> impl Iterator<Item = f64> {
        self.norms.iter().map(|&norm| if norm > 1e-30 { self.gamma / norm } else { 0.0 })
    }

    /// The proximal part of the step just taken: an axis that the penalty carried to zero, or through
    /// it, stops there. The forces along it then vanish, so it stays.
    ///
    /// `rate` is the step size, momentum included. The axis went through zero if ⟨y, y − v⟩ ≤ 0, with y the new position.
    pub fn settle(&self, rate: f64, state: &mut State) {
        let stride = state.positions.stride;
        let mut products = state.positions.clone();
        products.values.iter_mut().zip(&state.velocities.values).for_each(|(y, v)| *y *= *y - v);
        let agreements = products.axis_sums(|product| product);
        for (axis, &norm) in self.norms.iter().enumerate() {
            if norm > 0.0 && (norm <= rate * self.gamma || agreements[axis] <= 0.0) {
                for vectors in [&mut state.positions, &mut state.velocities, &mut state.anchor] {
                    vectors.values[axis..].iter_mut().step_by(stride).for_each(|value| *value = 0.0);
                }
            }
        }
    }
}
