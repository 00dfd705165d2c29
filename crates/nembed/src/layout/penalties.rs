//! The penalties of an objective as forces, the same under every loss and update rule.

use super::density::DensityField;
use super::forces::check_map;
use super::forces::positions::Vectors;
use super::objective::Objective;
use super::state::{Gradient, State};
use crate::Result;
use crate::objective::Penalty;

/// Up to densMAP's default λ, the usual rate of a descent with momentum is stable.
const STABLE_DENSITY_WEIGHT: f64 = 2.0;

#[derive(Default)]
pub(super) struct Penalties {
    /// The anchor's λ. Its layout is part of the state.
    strength: f64,
    /// The group lasso's γ.
    gamma: f64,
    /// Each axis's Euclidean norm across the points, when they were last measured; zeros while the lasso waits.
    norms: Vec<f64>,
    density: Option<DensityField>,
    /// The density's λ when it was last measured, which is 0 before its steps.
    density_weight: f64,
}

impl Penalties {
    pub fn new(objective: &Objective, state: &mut State) -> Result<Self> {
        let mut all = Self { norms: vec![0.0; state.positions.stride], ..Self::default() };
        for penalty in &objective.penalties {
            match penalty {
                Penalty::GroupLasso { gamma } => all.gamma += gamma,
                Penalty::Density { target, settings } => {
                    let is_sound = all.density.is_none() && target.log_radii.len() == state.positions.len();
                    ensure!(is_sound, "a map can have one density term, of its own points")?;
                    all.density = Some(DensityField::new(target, objective.kernel(), *settings, state));
                }
                Penalty::Anchor { layout, strength } => {
                    check_map(layout)?;
                    let shape = (state.positions.len(), state.positions.dims);
                    ensure!(
                        (layout.rows(), layout.cols()) == shape,
                        "the anchor and the start differ in shape",
                    )?;
                    ensure!(all.strength == 0.0, "a map can have only one anchor")?;
                    (all.strength, state.anchor) = (*strength, Vectors::from_map(layout));
                    let length = state.anchor.norm().max(1e-30);
                    state.anchor.values.iter_mut().for_each(|value| *value /= length as f32);
                }
            }
        }
        Ok(all)
    }

    /// Takes in the positions of a step that has the share `left` of the run still before it, and returns the group
    /// lasso's value there. The lasso and the density term act only once the map has unfolded.
    pub fn measure(&mut self, state: &State, is_unfolded: bool, left: f64) -> f64 {
        let is_due = |density: &&mut DensityField| is_unfolded && left <= density.settings.fraction;
        if let Some(density) = self.density.as_mut().filter(is_due) {
            density.measure(state);
            self.density_weight = density.settings.weight;
        }
        if self.gamma == 0.0 {
            return 0.0;
        }
        let norms =
            Vec::from_iter(state.positions.axis_sums(|value| value * value).into_iter().map(f64::sqrt));
        if is_unfolded {
            self.norms.clone_from(&norms);
        }
        self.gamma * norms.iter().sum::<f64>()
    }

    /// Whether a term is still to join the cost, or has, so that the loss alone cannot tell when to stop.
    pub fn has_density(&self) -> bool {
        self.density.is_some()
    }

    /// By how much a heavy density term makes the cost stiffer. Steps must shrink with it.
    pub fn stiffening(&self) -> f64 {
        (self.density_weight / STABLE_DENSITY_WEIGHT).max(1.0)
    }

    /// The gradient of the whole cost at the measured positions, from the loss's `forces` with their weights. The last
    /// argument has the anchor's c, the density's c and a factor on the lasso.
    pub fn gradient<'a>(
        &'a self,
        forces: [(&'a Vectors, f64); 2],
        positions: &Vectors,
        [anchor, density, lasso]: [f64; 3],
    ) -> Gradient<'a> {
        let (spring, density) = (anchor * self.strength.powi(2), -(density * self.density_weight) as f32);
        let lasso = |norm: f64| if norm > 1e-30 { self.gamma / norm * lasso } else { 0.0 };
        Gradient {
            forces: forces.map(|(forces, weight)| (forces, ((1.0 - self.strength) * weight) as f32)),
            stiffness: self.norms.iter().map(|&norm| (spring + lasso(norm)) as f32).collect(),
            anchor: if spring > 0.0 { (spring * positions.norm()) as f32 } else { 0.0 },
            density: self.density.as_ref().filter(|_| density != 0.0).map(|field| (&field.gradient, density)),
        }
    }

    /// The proximal part of the step just taken: an axis that the penalty carried to zero, or through
    /// it, stops there. The forces along it then vanish, so it stays.
    ///
    /// `rate` is the step size, momentum included. The axis went through zero if ⟨y, y − v⟩ ≤ 0, with y the new position.
    pub fn settle(&self, rate: f64, state: &mut State) {
        if self.gamma == 0.0 {
            return;
        }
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
