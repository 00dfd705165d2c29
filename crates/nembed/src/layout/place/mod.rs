//! A loss when one point may move and the rest are frozen, and its descent.
//!
//! The point has affinities p that sum to 1, as an average point's would in a fit if they were all multiplied by the
//! number of points n. So the repulsion has n times the weight that [`crate::objective::Loss::total`] gives it. For t-SNE
//! the cost is −Σ pⱼ ln wⱼ + (n / Z) Σ wₖ. More repulsion would push new points into rings.

#[cfg(test)]
mod tests;
mod tree;

use std::sync::Arc;

pub(crate) use self::tree::Tree;
use super::forces::{Side, WeightedPoints};
use super::objective::{AnyLoss, Objective};
use crate::linalg::dot;
use crate::linalg::square_distance;
use crate::objective::Sums;
use crate::{Map, Result};

/// How many of the nearest neighbors' positions are tried as the start. Each costs an evaluation, and farther ones pull less.
const STARTS: usize = 12;
/// The most evaluations of the cost in one descent, and the most descents. They only bound the time of a rare slow point.
const STEPS: usize = 30;
const DESCENTS: usize = 4;
/// A descent ends when a step is shorter than this share of the kernel's width, which no picture would show.
const TOLERANCE: f32 = 2e-3;
/// This share of the kernel's squared width is added to squared distances. A point starts on top of a neighbor, where
/// UMAP's attraction has no finite curvature.
const SOFTENING: f32 = 1e-3;

/// A loss as one free point feels it.
#[derive(Debug, Clone)]
pub(crate) struct FrozenLoss {
    loss: Arc<dyn AnyLoss>,
    sums: Sums,
    repulsion_weight: f32,
    /// The distance over which the map's kernel changes.
    width: f32,
}

impl FrozenLoss {
    /// The loss of `objective` on a map of so many `points`, whose Z is `partition`.
    pub fn new(objective: &Objective, points: usize, partition: Option<f64>) -> Result<Self> {
        objective.check()?;
        // A map of one point has no pairs, and repels nothing.
        let repulsion = partition.filter(|&sum| sum > 0.0).unwrap_or(f64::INFINITY);
        let sums = Sums { points: points as f64, mass: 1.0, repulsion, ..Sums::default() };
        let repulsion_weight =
            (objective.loss.total_of(sums).repulsion * sums.points / objective.exaggeration) as f32;
        let width = objective.kernel().width();
        if !width.is_normal() || !repulsion_weight.is_finite() {
            bail!("the map's kernel or repulsion is out of range");
        }
        Ok(Self { loss: objective.loss.clone(), sums, repulsion_weight, width })
    }
}

/// One task's working space for placing points.
pub(crate) struct FreePoint<'a> {
    /// Its loss is linearized as the point moves.
    frozen: FrozenLoss,
    penalty_weight: f32,
    map: &'a Map,
    tree: &'a Tree,
    neighbors: WeightedPoints,
    /// The cells of the tree that stand in for all the points.
    cells: WeightedPoints,
}

/// The cost at one place.
#[derive(Clone)]
struct Probe {
    at: Vec<f32>,
    cost: f32,
    gradient: Vec<f32>,
    /// The sum of the attraction's values.
    attraction: f32,
    /// The curvature of a parabola that bounds the attraction from above, so its inverse is a safe rate.
    stiffness: f32,
}

impl Probe {
    fn new(at: &[f32]) -> Self {
        Self {
            at: at.to_vec(),
            cost: f32::INFINITY,
            gradient: vec![0.0; at.len()],
            attraction: 0.0,
            stiffness: 1.0,
        }
    }
}

impl<'a> FreePoint<'a> {
    pub fn new(frozen: &FrozenLoss, map: &'a Map, tree: &'a Tree) -> Self {
        let softening = SOFTENING * frozen.width.powi(2);
        let [neighbors, cells] =
            [Side::Attraction, Side::Repulsion].map(|side| WeightedPoints::new(side, map.cols(), softening));
        Self { frozen: frozen.clone(), penalty_weight: 1.0, map, tree, neighbors, cells }
    }

    /// The position of a point with the given affinities to the given neighbors, nearest first.
    pub fn place(&mut self, neighbors: &[u32], affinities: &[f32]) -> Vec<f32> {
        let mut best = self.start(neighbors, affinities);
        let mut trial = best.clone();
        // The attraction alone is cheap, and leads most of the way.
        self.descend(&mut best, &mut trial, 50.0 * TOLERANCE);
        for _ in 0..DESCENTS {
            let origin = best.at.clone();
            self.linearize(&best);
            self.gather_cells(&origin);
            self.evaluate(&mut best);
            self.descend(&mut best, &mut trial, TOLERANCE);
            if square_distance(&origin, &best.at) < self.frozen.width.powi(2) {
                break;
            }
        }
        best.at
    }

    /// Takes on a new point, and returns the neighbor's position that attracts it most. An average of
    /// positions could fall between two clusters.
    fn start(&mut self, neighbors: &[u32], affinities: &[f32]) -> Probe {
        self.neighbors.clear();
        self.cells.clear();
        for (&point, &affinity) in neighbors.iter().zip(affinities) {
            self.neighbors.push(self.map.row(point as usize), affinity);
        }
        let mut best = Probe::new(self.map.row(neighbors[0] as usize));
        let mut trial = best.clone();
        if !self.frozen.loss.is_linear() {
            self.evaluate(&mut trial);
            self.linearize(&trial);
        }
        for &point in neighbors.iter().take(STARTS) {
            trial.at.copy_from_slice(self.map.row(point as usize));
            self.evaluate(&mut trial);
            if trial.cost < best.cost {
                std::mem::swap(&mut best, &mut trial);
            }
        }
        best
    }

    /// Fixes what the loss's penalties take from the attraction's sum, at its value at `probe`.
    fn linearize(&mut self, probe: &Probe) {
        let FrozenLoss { loss, sums, .. } = &mut self.frozen;
        if !loss.is_linear() {
            sums.attraction = probe.attraction.into();
            *loss = loss.linearized_at(Some(sums.attraction));
            self.penalty_weight = loss.total_of(*sums).attraction as f32;
        }
    }

    /// Fixes the cells that stand in for the map near `at`, which makes the cost smooth there.
    fn gather_cells(&mut self, at: &[f32]) {
        // The number of cells grows as 1 / angle to the power of the dimension, so the angle widens with it. A
        // normalized loss's repulsion is as strong as its attraction, and needs the narrower limit.
        let widest = if self.frozen.loss.is_normalized() { 0.3 } else { 0.6 };
        self.tree.gather(at, (0.12 * at.len() as f32).min(widest), self.frozen.width, &mut self.cells);
    }

    fn evaluate(&mut self, probe: &mut Probe) {
        let [attraction, penalty, slope] = self.frozen.loss.sum(&mut self.neighbors, &probe.at);
        let [repulsion, ..] = self.frozen.loss.sum(&mut self.cells, &probe.at);
        let FrozenLoss { ref loss, sums, repulsion_weight, .. } = self.frozen;
        let total =
            (!loss.is_linear()).then(|| loss.total_of(Sums { attraction: attraction.into(), ..sums }));
        let pull = total.and_then(|total| total.attraction_cost).map_or(attraction, |cost| cost as f32);
        let weight = total.map_or(1.0, |total| total.attraction as f32);
        let gradients = probe.gradient.iter_mut().zip(self.neighbors.gradient().zip(self.cells.gradient()));
        gradients.for_each(|(sum, (pull, push))| *sum = weight * pull + repulsion_weight * push);
        probe.cost = pull + self.penalty_weight * penalty + repulsion_weight * repulsion;
        probe.stiffness = 2.0 * weight * slope;
        probe.attraction = attraction;
    }

    /// Gradient descent with Barzilai-Borwein rates. Only steps that lower the cost are taken.
    fn descend(&mut self, best: &mut Probe, trial: &mut Probe, tolerance: f32) {
        // A point that lies within the soft core of all its neighbors feels no stiffness at all.
        let mut rate = (1.0 / best.stiffness).min(self.frozen.width.powi(2) / SOFTENING);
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
            if length.max(rate * dot(&best.gradient, &best.gradient).sqrt()) < tolerance * self.frozen.width {
                break;
            }
        }
    }
}
