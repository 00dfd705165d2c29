//! Which points serve as negative samples.
//!
//! Nearly all of a point's repulsion comes from the few percent of the map around it, which uniform samples seldom hit.
//! A run holds its points in an order that follows the map, so equal runs of that order are compact *strata*. Near strata
//! are drawn more often than far ones, and weigh less by the same factor. The estimate is unbiased in any order.

use super::positions::Vectors;
use crate::Dense;
use crate::random::Rng;
use crate::simd::{LANES, add, sum, vectorized};

/// The most strata. One is then about as wide as the kernel, in a map of the usual size.
const MOST_STRATA: usize = 256;
/// The fewest points of a stratum, so that drawing the pool costs little beside a step.
const FEWEST_POINTS: usize = 64;
/// A stratum has this many blocks of the pool for each draw that it would get if all were alike.
const BLOCKS_PER_DRAW: usize = 4;
/// Every stratum can be drawn, even where the squares overflow.
const LEAST_CHANCE: f32 = 1e-12;

/// Random points of each stratum, for one step.
pub(super) struct Pool {
    /// A row for each eight points, with one vector per axis.
    pub blocks: Dense<'static, [f32; LANES]>,
    /// How many of them each stratum has; a power of two.
    depth: usize,
    /// For each axis, the mean of each stratum's first block; and those blocks' mean squared radii.
    centers: Dense<'static>,
    spreads: Vec<f32>,
}

/// One negative sample for every point of a task.
#[derive(Clone, Copy)]
pub(super) struct Draw {
    first_block: usize,
    /// The share of all points that it stands for.
    pub share: f32,
}

impl Pool {
    /// For so many `samples` a point.
    pub fn new(positions: &Vectors, samples: usize, rng: &mut Rng) -> Self {
        let (count, dims) = (positions.len(), positions.dims.max(2));
        let strata = (count / FEWEST_POINTS).clamp(1, MOST_STRATA);
        // A point meets only its own lane, which must hold enough for the strata that it draws most.
        let depth = (BLOCKS_PER_DRAW * samples.div_ceil(strata)).next_power_of_two();
        let mut blocks = Dense::zeros(strata * depth, dims);
        for (block, axes) in blocks.values_mut().chunks_mut(dims).enumerate() {
            for lane in 0..LANES {
                let point = positions.get((block / depth * count + rng.below(count)) / strata);
                axes.iter_mut()
                    .zip(point)
                    .for_each(|(lanes, &value): (&mut [f32; LANES], _)| lanes[lane] = value);
            }
        }
        let first = |stratum: usize| blocks.row(stratum * depth);
        let centers = Dense::from_fn(dims, strata, |axis, stratum| sum(&first(stratum)[axis]) / LANES as f32);
        let spread = |stratum: usize| {
            let squares =
                |axis: usize| first(stratum)[axis].map(|value| (value - centers.row(axis)[stratum]).powi(2));
            (0..dims).map(|axis| sum(&squares(axis))).sum::<f32>() / LANES as f32
        };
        Self { spreads: (0..strata).map(spread).collect(), blocks, depth, centers }
    }

    /// So many `samples` for some `points`, whose kernel has this `width`. They are a systematic sample of the strata, each
    /// with a chance that falls with its mean squared distance.
    pub fn draws(&self, points: (&[f32], usize), width: f32, samples: usize, rng: &mut Rng) -> Vec<Draw> {
        let mut chances = self.spreads.clone();
        let total = vectorized!(_ => {
            let (center, spread) = moments(points);
            for (centers, own) in self.centers.values().chunks(chances.len()).zip(center) {
                chances.iter_mut().zip(centers).for_each(|(square, center)| *square += (center - own).powi(2));
            }
            let floor = spread + width * width;
            chances.iter_mut().for_each(|square| *square = (floor / (floor + *square)).max(LEAST_CHANCE));
            sum(&chances)
        });
        let (step, mut draws) = (total / samples as f32, Vec::with_capacity(samples));
        let mut ahead = rng.uniform() as f32 * step;
        for (stratum, &chance) in chances.iter().enumerate() {
            ahead -= chance;
            while ahead < 0.0 {
                draws.push(Draw {
                    first_block: stratum * self.depth,
                    share: step / (chance * chances.len() as f32),
                });
                ahead += step;
            }
        }
        draws
    }

    /// The axes of a block for `draw`. Consecutive `turn`s give different blocks.
    #[inline(always)]
    pub fn block(&self, draw: Draw, turn: usize) -> &[[f32; LANES]] {
        self.blocks.row(draw.first_block + (turn & (self.depth - 1)))
    }
}

/// The mean of every eighth of some `points` with this `stride`, and their mean squared distance from it.
#[inline(always)]
fn moments((points, stride): (&[f32], usize)) -> (Vec<f32>, f32) {
    let some = || points.chunks(LANES * stride).map(|group| &group[..stride]);
    let (mut center, each) = (vec![0.0; stride], (some().len() as f32).recip());
    some().for_each(|point| add(&mut center, each, point));
    let spread = each * some().map(|point| crate::linalg::square_distance(point, &center)).sum::<f32>();
    (center, spread)
}
