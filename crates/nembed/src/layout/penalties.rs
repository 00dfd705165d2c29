//! The penalties of an objective as forces, the same under every loss and update rule.

use super::density::DensityField;
use super::forces::positions::Vectors;
use super::global::GlobalField;
use super::objective::Objective;
use super::state::{Gradient, State};
use crate::Result;
use crate::objective::Penalty;

/// Up to densMAP's default λ, the usual rate of a descent with momentum is stable.
const STABLE_DENSITY_WEIGHT: f64 = 2.0;
/// The global term's c per unit of all affinity. At λ = 0.15 it then has most of its effect on t-SNE.
const GLOBAL_CONSTANT: f64 = 9.0;

#[derive(Default)]
pub(super) struct Penalties {
    global: Option<GlobalField>,
    /// The global term's λ.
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
    pub fn new(objective: &Objective, state: &State) -> Result<Self> {
        let mut all = Self { norms: vec![0.0; state.positions.stride], ..Self::default() };
        for penalty in &objective.penalties {
            match penalty {
                Penalty::GroupLasso { gamma } => all.gamma += gamma,
                Penalty::Density { target, settings } => {
                    let is_sound = all.density.is_none() && target.log_radii.len() == state.positions.len();
                    ensure!(is_sound, "a map can have one density term, of its own points")?;
                    all.density = Some(DensityField::new(target, objective.kernel(), *settings, state));
                }
                Penalty::Global { regions, strength } => {
                    let is_sound = all.global.is_none() && regions.shares.len() == state.positions.len();
                    ensure!(is_sound, "a map can have one global term, of its own points")?;
                    // The term's curvature is c λ / σ², which this keeps below that of the attraction.
                    let floor =
                        (3.0 + GLOBAL_CONSTANT * strength) as f32 * objective.kernel().width().powi(2);
                    (all.strength, all.global) = (*strength, Some(GlobalField::new(regions, floor, state)));
                }
            }
        }
        Ok(all)
    }

    /// Takes in the positions of the step of this `number`, which has the share `left` of the run still before it, and returns the group
    /// lasso's value there. The lasso and the density term act only once the map has unfolded.
    pub fn measure(&mut self, state: &State, is_unfolded: bool, (number, left): (usize, f64)) -> f64 {
        self.global.iter_mut().for_each(|global| global.update(state, number));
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

    /// The gradient of the whole cost at the measured positions, from the loss's `forces` with their weights. The affinities
    /// sum to `mass`, and the last argument has the density's c and a factor on the lasso.
    pub fn gradient<'a>(
        &'a self,
        forces: [(&'a Vectors, f64); 2],
        mass: f64,
        [density, lasso]: [f64; 2],
    ) -> Gradient<'a> {
        let [global, density] = [GLOBAL_CONSTANT * self.strength, density * self.density_weight]
            .map(|weight| -(weight * mass) as f32);
        let lasso = |norm: f64| if norm > 1e-30 { self.gamma / norm * lasso } else { 0.0 };
        Gradient {
            forces: forces.map(|(forces, weight)| (forces, weight as f32)),
            stiffness: self.norms.iter().map(|&norm| lasso(norm) as f32).collect(),
            terms: [
                self.global.as_ref().map(|field| (&field.gradient, global)),
                self.density.as_ref().filter(|_| density != 0.0).map(|field| (&field.gradient, density)),
            ],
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
                for vectors in [&mut state.positions, &mut state.velocities] {
                    vectors.values[axis..].iter_mut().step_by(stride).for_each(|value| *value = 0.0);
                }
            }
        }
    }
}
