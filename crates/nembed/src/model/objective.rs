//! What a method's cost becomes when one point may move and the rest are frozen, and its descent.
//!
//! With p the new point's affinities, which sum to 1, w the map's kernel and n the number of points:
//!
//! ```text
//! t-SNE   −Σ pⱼ ln wⱼ         + (n / Z) Σ wₖ
//! p-SNE   −2 ln Σ √(pⱼ wⱼ)    + (n / Z) Σ wₖ
//! UMAP    −Σ pⱼ ln wⱼ         − (negative samples × strength / 2n) Σ ln(1 − wₖ)
//! ```
//!
//! The repulsion has the weight that a fitted point feels. More would push new points into rings.

use super::Model;
use super::cloud::{Cloud, Kernel};
use super::tree::{Tree, square_distance};
use crate::{Error, Map, Method, Result};

/// How many of the nearest neighbors' positions are tried as the start.
const STARTS: usize = 12;
/// The most evaluations of the cost between two looks at the tree, and the most looks.
const STEPS: usize = 30;
const LOOKS: usize = 4;
/// The descent ends when a step is shorter than this share of the kernel's width.
const TOLERANCE: f32 = 2e-3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Objective {
    pub attraction: Kernel,
    pub repulsion: Kernel,
    pub repulsion_weight: f32,
    /// The distance at which the map's kernel has fallen to a half.
    pub width: f32,
}

impl Objective {
    pub fn new(model: &Model) -> Result<Self> {
        let points = model.positions.rows() as f64;
        let normalized = |attraction| {
            let weight = model.header.partition.filter(|&sum| sum > 0.0).map_or(0.0, |sum| points / sum);
            Self { attraction, repulsion: Kernel::Cauchy, repulsion_weight: weight as f32, width: 1.0 }
        };
        let objective = match model.method() {
            Method::Tsne(_) => normalized(Kernel::LogCauchy),
            Method::Psne(_) => normalized(Kernel::RootCauchy),
            Method::Umap(umap) => {
                let (a, b) = umap.curve.map_or((1.0, 1.0), |(a, b)| (a as f32, b as f32));
                let width = a.powf(-0.5 / b);
                // In a fit, an edge pulls both its ends and its negative samples push only one.
                let weight = umap.negative_sample_rate as f64 * umap.repulsion_strength / (2.0 * points);
                Self {
                    attraction: Kernel::Pull { a, b, core: 1e-3 * width * width },
                    // This caps the force as a fit does, and smooths over the tree's smallest cells.
                    repulsion: Kernel::Push { a, b, core: 0.08 * width * width },
                    repulsion_weight: weight as f32,
                    width,
                }
            }
        };
        if objective.width.is_normal() && (0.0..f32::INFINITY).contains(&objective.repulsion_weight) {
            Ok(objective)
        } else {
            Err(Error::Input("the map's kernel or repulsion is out of range".into()))
        }
    }
}

/// One task's working space for placing points.
pub(super) struct Descent<'a> {
    objective: Objective,
    map: &'a Map,
    tree: &'a Tree,
    neighbors: Cloud,
    crowd: Cloud,
    push: Vec<f32>,
}

/// The cost at one place.
#[derive(Clone)]
pub(super) struct Probe {
    pub at: Vec<f32>,
    pub cost: f32,
    pub gradient: Vec<f32>,
    /// The curvature of a parabola that bounds the attraction from above, so its inverse is a safe rate.
    stiffness: f32,
}

impl Probe {
    pub fn new(at: &[f32]) -> Self {
        Self { at: at.to_vec(), cost: f32::INFINITY, gradient: vec![0.0; at.len()], stiffness: 1.0 }
    }
}

impl<'a> Descent<'a> {
    pub fn new(objective: Objective, map: &'a Map, tree: &'a Tree) -> Self {
        let dims = map.cols();
        Self {
            objective,
            map,
            tree,
            neighbors: Cloud::new(dims),
            crowd: Cloud::new(dims),
            push: vec![0.0; dims],
        }
    }

    /// The position of a point with the given affinities to the given neighbors, nearest first.
    pub fn place(&mut self, neighbors: &[u32], affinities: &[f32]) -> Vec<f32> {
        let mut best = self.start(neighbors, affinities);
        let mut trial = best.clone();
        // The attraction alone is cheap, and leads most of the way.
        self.descend(&mut best, &mut trial, 50.0 * TOLERANCE);
        let reach = self.objective.width;
        for _ in 0..LOOKS {
            let origin = best.at.clone();
            self.look(&origin);
            self.evaluate(&mut best);
            self.descend(&mut best, &mut trial, TOLERANCE);
            if square_distance(&origin, &best.at) < reach * reach {
                break;
            }
        }
        best.at
    }

    /// Takes on a new point, and returns the neighbor's position that attracts it most. An average of
    /// positions could fall between two clusters.
    pub fn start(&mut self, neighbors: &[u32], affinities: &[f32]) -> Probe {
        self.neighbors.clear();
        self.crowd.clear();
        for (&point, &affinity) in neighbors.iter().zip(affinities) {
            let weight =
                if self.objective.attraction == Kernel::RootCauchy { affinity.sqrt() } else { affinity };
            self.neighbors.push(self.map.row(point as usize), weight);
        }
        let mut best = Probe::new(self.map.row(neighbors[0] as usize));
        let mut trial = best.clone();
        for &point in neighbors.iter().take(STARTS) {
            trial.at.copy_from_slice(self.map.row(point as usize));
            self.evaluate(&mut trial);
            if trial.cost < best.cost {
                std::mem::swap(&mut best, &mut trial);
            }
        }
        best
    }

    /// Fixes the places that stand in for the map near `at`, which makes the cost smooth there.
    pub fn look(&mut self, at: &[f32]) {
        // The number of cells grows as 1 / angle to the power of the dimension. UMAP's repulsion is weak
        // enough for a wide angle, and only its maps are both large and of many dimensions.
        let widest = if self.objective.repulsion == Kernel::Cauchy { 0.3 } else { 0.6 };
        let angle = (0.12 * at.len() as f32).min(widest);
        self.tree.gather(at, angle, self.objective.width, &mut self.crowd);
    }

    pub fn evaluate(&mut self, probe: &mut Probe) {
        let Objective { attraction, repulsion, repulsion_weight, .. } = self.objective;
        let (sum, slope) = self.neighbors.sum(attraction, &probe.at, &mut probe.gradient);
        let (pull, factor) =
            if attraction == Kernel::RootCauchy { (-2.0 * sum.ln(), -2.0 / sum) } else { (sum, 1.0) };
        let (push, _) = self.crowd.sum(repulsion, &probe.at, &mut self.push);
        for (gradient, push) in probe.gradient.iter_mut().zip(&self.push) {
            *gradient = factor * *gradient + repulsion_weight * push;
        }
        (probe.cost, probe.stiffness) = (pull + repulsion_weight * push, 2.0 * factor * slope);
    }

    /// Gradient descent with Barzilai-Borwein rates. Only steps that lower the cost are taken.
    fn descend(&mut self, best: &mut Probe, trial: &mut Probe, tolerance: f32) {
        let mut rate = 1.0 / best.stiffness;
        for _ in 0..STEPS {
            let steepness = dot(&best.gradient, &best.gradient);
            for ((to, from), gradient) in trial.at.iter_mut().zip(&best.at).zip(&best.gradient) {
                *to = from - rate * gradient;
            }
            self.evaluate(trial);
            let length = rate * steepness.sqrt();
            if trial.cost < best.cost {
                // The secant puts the minimum along the step at 1 / flattening of its length.
                let flattening = 1.0 - dot(&best.gradient, &trial.gradient) / steepness;
                rate /= flattening.max(0.25);
                std::mem::swap(best, trial);
            } else {
                rate *= 0.25;
            }
            if length.max(rate * dot(&best.gradient, &best.gradient).sqrt())
                < tolerance * self.objective.width
            {
                break;
            }
        }
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
