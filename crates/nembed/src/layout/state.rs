//! What a run keeps per point, in an order that follows the map.

use super::forces::positions::{TASK_POINTS, Vectors, inverse, spatial_order};
use crate::Map;
use crate::parallel::Parallel;
use crate::simd::{add, vectorized};

pub(super) struct State {
    pub positions: Vectors,
    pub velocities: Vectors,
    /// Each coordinate's gain, or its mean squared gradient.
    pub scales: Vectors,
    /// Whether the forces do not sum to zero, so that the map has to be centered when it is read.
    pub drifts: bool,
    /// The points with the caller's numbers below this do not move.
    pub frozen: usize,
    /// The caller's number for each point, and its inverse.
    pub order: Vec<u32>,
    pub ranks: Vec<u32>,
}

/// The parts of a cost's gradient.
pub(super) struct Gradient<'a> {
    /// The attraction and the repulsion, each with its weight.
    pub forces: [(&'a Vectors, f32); 2],
    /// For each axis, the factor on the position.
    pub stiffness: Vec<f32>,
    /// The gradients of the global and of the density term, each with its weight.
    pub terms: [Option<(&'a Vectors, f32)>; 2],
}

/// The coordinates of one task, with what an update rule needs of each.
pub(super) struct Coordinates<'a> {
    pub gradient: &'a mut [f32],
    pub stiffness: &'a [f32],
    pub positions: &'a mut [f32],
    pub velocities: &'a mut [f32],
    pub scales: &'a mut [f32],
}

/// Moves some coordinates, and returns the squared norm of their gradient if it is wanted.
type Advance<'a> = &'a (dyn Fn(Coordinates) -> f64 + Sync);

impl State {
    pub fn new(start: &Map) -> Self {
        let (positions, order) = (Vectors::from_map(start), Vec::from_iter(0..start.rows() as u32));
        let [velocities, scales] = [(); 2].map(|()| positions.zeros_like());
        Self { positions, velocities, scales, drifts: false, frozen: 0, ranks: order.clone(), order }
    }

    /// Adds up the gradient's `parts`, and moves every point by `advance`. Returns the root of the sum of what that returns.
    pub fn descend(&mut self, parts: &Gradient, advance: Advance) -> f64 {
        let len = TASK_POINTS * self.positions.stride;
        let stiffness: Vec<f32> = parts.stiffness.iter().copied().cycle().take(len).collect();
        let Self { positions, velocities, scales, order, frozen, .. } = self;
        let tasks = positions.tasks_mut().zip(velocities.tasks_mut()).zip(scales.tasks_mut());
        let squares = tasks.enumerate().par_map_init(
            || vec![0.0; len],
            |gradient, (task, ((positions, velocities), scales))| {
                let (count, points) =
                    (positions.len(), &order[task * TASK_POINTS..order.len().min((task + 1) * TASK_POINTS)]);
                let is_frozen = |&point: &u32| (point as usize) < *frozen;
                if points.iter().all(is_frozen) {
                    return 0.0;
                }
                let (gradient, stiffness) = (&mut gradient[..count], &stiffness[..count]);
                let [(pull, attraction), (push, repulsion)] =
                    parts.forces.map(|(forces, weight)| (&forces.values[task * len..][..count], weight));
                vectorized!(_ => for i in 0..count {
                    gradient[i] = attraction * pull[i] + repulsion * push[i] + stiffness[i] * positions[i];
                });
                for (term, factor) in parts.terms.into_iter().flatten() {
                    vectorized!(_ => add(gradient, factor, &term.values[task * len..]));
                }
                if *frozen > 0 {
                    let rows = gradient.chunks_mut(count / points.len()).zip(points);
                    rows.filter(|row| is_frozen(row.1)).for_each(|row| row.0.fill(0.0));
                }
                advance(Coordinates { gradient, stiffness, positions, velocities, scales })
            },
        );
        squares.iter().sum::<f64>().sqrt()
    }

    /// Exaggeration can shrink a cluster, or a whole small map, until its points coincide and no force can part them. A
    /// copy of the `start` of a hundredth of the kernel's width parts them along informative directions, and is lost
    /// elsewhere.
    pub fn perturb(&mut self, start: &Vectors) {
        let start = start.selected(&self.order);
        let scale = (0.01 * (start.len() as f64).sqrt() / start.norm().max(1e-15)) as f32;
        self.positions
            .values
            .iter_mut()
            .zip(&start.values)
            .for_each(|(value, start)| *value += scale * start);
    }

    /// Makes neighbors in the map neighbors in memory. Frozen points come last.
    pub fn renumber(&mut self) {
        let mut previous = spatial_order(&self.positions);
        if self.frozen > 0 {
            previous.sort_by_key(|&point| (self.order[point as usize] as usize) < self.frozen);
        }
        for vectors in [&mut self.positions, &mut self.velocities, &mut self.scales] {
            *vectors = vectors.selected(&previous);
        }
        self.order = previous.iter().map(|&point| self.order[point as usize]).collect();
        self.ranks = inverse(&self.order);
    }

    /// The map in the caller's order.
    pub fn map(&self) -> Map {
        let mut positions = self.positions.selected(&self.ranks);
        if self.drifts {
            let (sums, count) = (positions.axis_sums(|value| value), positions.len() as f64);
            positions
                .values
                .iter_mut()
                .zip(sums.iter().cycle())
                .for_each(|(value, sum)| *value -= (sum / count) as f32);
        }
        positions.to_map()
    }
}
