//! The gradient of the correlation between the regions' distances in the data and in the map.
//!
//! A region's center is the mean of its points, weighted by their shares, and a pair of regions weighs as the product w of their
//! sizes. With D standardized, r = Σ w D d / σ for the distances d between the centers, so ∂r/∂d = w (D − r (d − d̄) / σ) / σ.
//! A point takes its regions' gradients by its shares, so neighbors move together and keep their places among each other.
//!
//! The distances between points also vary by their spread around the centers, so σ² includes that. Without it, a small island
//! would fly off to shift the center of a region in which it has a small share.

use super::forces::positions::Vectors;
use super::state::State;
use crate::linalg::dot;
use crate::objective::{Regions, Shares};
use crate::parallel::Parallel;
use crate::simd::{add, sum, vectorized};

/// Points per task, which are many so that a task's sums for all regions are a small part of its work.
const TASK_POINTS: usize = 4096;
/// Regions of more points than this are large, which they are from about 20,000 points on.
const SLOW_POINTS: usize = 50;

pub(super) struct GlobalField {
    /// The order of the points that `shares` is in.
    order: Vec<u32>,
    shares: Vec<Shares>,
    /// Each region's share of the points that any region has, and the number of those.
    sizes: Vec<f32>,
    points: f32,
    /// The sum of w over the pairs of different regions.
    pairs: f32,
    /// D, by region; all 0 if the regions are equally far apart.
    goals: Vec<f32>,
    /// d, by region.
    distances: Vec<f32>,
    /// What is added to σ², so that the gradient is bounded while the map is still small.
    floor: f32,
    /// The gradient of the correlation.
    pub gradient: Vectors,
}

impl GlobalField {
    pub fn new(Regions { shares, distances }: &Regions, floor: f32, state: &State) -> Self {
        let count = distances.rows();
        let mut sizes = vec![0.0; count];
        for Shares { regions, weights } in shares {
            regions
                .iter()
                .zip(weights)
                .for_each(|(&region, &weight)| sizes[usize::from(region)] += f64::from(weight));
        }
        let points = sizes.iter().sum::<f64>().max(1.0);
        let total = |term: &dyn Fn(f64) -> f64| {
            let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
            pairs.map(|(a, b)| 2.0 * sizes[a] * sizes[b] * term(distances.row(a)[b].into())).sum::<f64>()
                / points.powi(2)
        };
        let pairs = total(&|_| 1.0).max(1e-30);
        let mean = total(&|distance| distance) / pairs;
        let deviation = (total(&|distance| (distance - mean).powi(2)) / pairs).sqrt();
        // Equal distances differ only by rounding, which is nothing to keep.
        let scale = if deviation > 1e-5 * mean.abs() { deviation.recip() } else { 0.0 };
        Self {
            order: Vec::from_iter(0..shares.len() as u32),
            shares: shares.clone(),
            sizes: sizes.iter().map(|size| (size / points) as f32).collect(),
            points: points as f32,
            pairs: pairs as f32,
            goals: distances.values().iter().map(|&own| ((f64::from(own) - mean) * scale) as f32).collect(),
            distances: vec![0.0; count * count],
            floor,
            gradient: state.positions.zeros_like(),
        }
    }

    /// As [`GlobalField::measure`], for the step of this `number`. The centers of large regions move so slowly that each
    /// gradient serves two steps.
    pub fn update(&mut self, state: &State, number: usize) {
        let are_large = self.shares.len() > SLOW_POINTS * self.sizes.len();
        if !(are_large && number % 2 == 1 && self.order == state.order) {
            self.measure(state);
        }
    }

    /// Brings the gradient up to date, and returns the correlation.
    pub fn measure(&mut self, state: &State) -> f64 {
        if self.order != state.order {
            let mut shares = self.shares.clone();
            for (&point, own) in self.order.iter().zip(&self.shares) {
                shares[state.ranks[point as usize] as usize] = *own;
            }
            (self.shares, self.order) = (shares, state.order.clone());
        }
        let (positions, stride) = (&state.positions, state.positions.stride);
        let (axes, square) = self.centers(positions);
        let (correlation, forces, stiffness) = vectorized!(_ => self.forces(&axes, square, stride));
        let len = TASK_POINTS * stride;
        let tasks = self.gradient.values.chunks_mut(len).zip(positions.values.chunks(len));
        tasks.zip(self.shares.chunks(TASK_POINTS)).par_for_each(|(task, shares)| {
            vectorized!(_ => match stride {
                2 => spread::<2>((&forces, stiffness), shares, 2, task),
                _ => spread::<4>((&forces, stiffness), shares, stride, task),
            })
        });
        correlation.into()
    }

    /// The regions' centers, axis by axis, and the mean squared length of their points' positions.
    fn centers(&self, positions: &Vectors) -> (Vec<Vec<f32>>, f32) {
        let (count, stride) = (self.sizes.len(), positions.stride);
        let tasks = positions.values.chunks(TASK_POINTS * stride).zip(self.shares.chunks(TASK_POINTS));
        let parts = tasks.par_map(|(positions, shares)| {
            vectorized!(_ => match stride {
                2 => collect::<2>(positions, shares, 2, count),
                _ => collect::<4>(positions, shares, stride, count),
            })
        });
        let mut sums = vec![0.0; count * stride];
        parts.iter().for_each(|part| add(&mut sums, 1.0, &part.0));
        let center = |axis: usize| {
            let sums = sums.iter().skip(axis).step_by(stride).zip(&self.sizes);
            sums.map(|(sum, size)| sum / (size * self.points).max(f32::MIN_POSITIVE)).collect()
        };
        ((0..positions.dims).map(center).collect(), parts.iter().map(|part| part.1 / self.points).sum())
    }

    /// The correlation, and the gradient of a point that lies in one region alone: that region's force, less a stiffness
    /// times the point's position.
    #[inline(always)]
    fn forces(&mut self, axes: &[Vec<f32>], square: f32, stride: usize) -> (f32, Vec<f32>, f32) {
        let (count, sizes) = (self.sizes.len(), &self.sizes[..]);
        let (mut moments, mut terms) = ([0.0f32; 3], vec![0.0; count]);
        for (region, (distances, goals)) in
            self.distances.chunks_mut(count).zip(self.goals.chunks(count)).enumerate()
        {
            distances.fill(1e-12);
            for axis in axes {
                let own = axis[region];
                distances
                    .iter_mut()
                    .zip(axis)
                    .for_each(|(square, other)| *square += (own - other) * (own - other));
            }
            distances.iter_mut().for_each(|square| *square = square.sqrt());
            terms
                .iter_mut()
                .zip(&*distances)
                .zip(sizes)
                .for_each(|((term, distance), size)| *term = distance * size);
            let own = [sum(&terms), dot(&terms, distances), dot(&terms, goals)];
            add(&mut moments, sizes[region] / self.pairs, &own);
        }
        let of_centers: f32 =
            axes.iter().flat_map(|axis| axis.iter().zip(sizes)).map(|(at, size)| size * at * at).sum();
        // A point's variance around its center, along one axis.
        let ([mean, squared_distance, covariance], share) = (moments, 1.0 / axes.len() as f32);
        let within = share * (square - of_centers).max(0.0);
        let variance = (squared_distance - mean * mean).max(0.0) + within + self.floor;
        let (slope, unit) = (covariance / variance, (self.points * variance.sqrt()).recip());
        let (mut forces, stiffness) = (vec![0.0; count * stride], share * slope * unit);
        let rows = self.distances.chunks(count).zip(self.goals.chunks(count)).zip(forces.chunks_mut(stride));
        for (region, ((distances, goals), force)) in rows.enumerate() {
            for ((term, size), (distance, goal)) in
                terms.iter_mut().zip(sizes).zip(distances.iter().zip(goals))
            {
                *term = size * (goal - slope * (distance - mean)) / distance;
            }
            terms[region] = 0.0;
            let total = sum(&terms);
            for (force, axis) in force.iter_mut().zip(axes) {
                *force = 2.0 * unit / self.pairs * (axis[region] * total - dot(&terms, axis))
                    + stiffness * axis[region];
            }
        }
        (covariance / variance.sqrt(), forces, stiffness)
    }
}

/// Each of so many regions' sum of `positions`, weighted by the points' shares, `N` axes at a time. Also the sum of their squares.
#[inline(always)]
fn collect<const N: usize>(
    positions: &[f32],
    shares: &[Shares],
    stride: usize,
    regions: usize,
) -> (Vec<f32>, f32) {
    let (mut sums, mut squares, blocks) = (vec![[0.0; N]; regions * stride / N], [0.0; N], stride / N);
    for (position, own) in positions.as_chunks::<N>().0.chunks_exact(blocks).zip(shares) {
        for (block, position) in position.iter().enumerate() {
            for (&region, weight) in own.regions.iter().zip(own.weights) {
                let sum = &mut sums[usize::from(region) * blocks + block];
                *sum = std::array::from_fn(|axis| sum[axis] + weight * position[axis]);
            }
            squares =
                std::array::from_fn(|axis| squares[axis] + own.total() * position[axis] * position[axis]);
        }
    }
    (sums.into_flattened(), squares.iter().sum())
}

/// Gives each point the `forces` of its regions, weighted by its shares, less the `stiffness` times its position.
#[inline(always)]
fn spread<const N: usize>(
    (forces, stiffness): (&[f32], f32),
    shares: &[Shares],
    stride: usize,
    (gradient, positions): (&mut [f32], &[f32]),
) {
    let (forces, blocks) = (forces.as_chunks::<N>().0, stride / N);
    let points = gradient
        .as_chunks_mut::<N>()
        .0
        .chunks_exact_mut(blocks)
        .zip(positions.as_chunks::<N>().0.chunks_exact(blocks));
    for ((gradient, position), own) in points.zip(shares) {
        for (block, (gradient, position)) in gradient.iter_mut().zip(position).enumerate() {
            let spring = position.map(|at| -stiffness * own.total() * at);
            *gradient = own.regions.iter().zip(own.weights).fold(spring, |sum, (&region, weight)| {
                let force = forces[usize::from(region) * blocks + block];
                std::array::from_fn(|axis| sum[axis] + weight * force[axis])
            });
        }
    }
}
