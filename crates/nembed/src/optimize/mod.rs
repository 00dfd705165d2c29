//! Moving the points.

use serde::{Deserialize, Serialize};

/// The course of a t-SNE or p-SNE descent. `None` is chosen from the data, and filled in by a fit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// The most steps, exaggerated ones included.
    pub iterations: Option<usize>,
    /// The factor on the attraction in the first steps; 1 for none.
    pub exaggeration: f64,
    /// How many steps are exaggerated.
    pub exaggeration_iterations: Option<usize>,
    /// The step size, in the units of scikit-learn's `learning_rate` for t-SNE and of `eta` for p-SNE.
    pub learning_rate: Option<f64>,
    /// The momentum of the first steps; 0 for none.
    pub momentum: f64,
    /// The momentum of the remaining steps.
    pub final_momentum: f64,
    /// The step at which the momentum changes.
    pub momentum_switch: Option<usize>,
    /// When to stop before the last step.
    pub stop: Stop,
}

/// Reasons to stop early. They apply once the map has unfolded.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Stop {
    /// Stop when the cost changes by less than this in one step.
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
    pub divergence: f64,
    /// The divergence plus any penalty.
    pub total: f64,
}
