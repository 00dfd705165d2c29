//! The repulsion by negative sampling: an estimate from a few random points for each.
//!
//! Each step draws a small [`Pool`] of points. Eight points, one per lane, then meet blocks of eight from it, so negative
//! samples cost no scattered loads.

use super::positions::{TASK_POINTS, Vectors};
use super::strata::{Draw, Pool};
use crate::Graph;
use crate::objective::Loss;
use crate::parallel::Parallel;
use crate::random::{Rng, hash};
use crate::simd::{LANES, Select, Simd, SimdBase, SimdFloat, load, padded, splat, transposed, vectorized};

/// More samples than this would add time, and change the forces' noise by little.
const MOST_SAMPLES: f64 = 512.0;

pub(crate) struct NegativeSampler {
    /// How many random points each point meets.
    samples: usize,
    seed: u64,
    /// How many points may move. They come first.
    movable: usize,
    /// What turns a point's mean repulsion into its force: the number of points, times its degree over the mean degree.
    /// The first are in the graph's order, and the second in the run's.
    weights: Vec<f32>,
    ordered_weights: Vec<f32>,
}

/// Sets the forces on a task's points, and returns the sum of their mean values.
type Repel<'a> = &'a (dyn Fn(&mut Task, &[f32], &mut [f32]) -> f32 + Sync);

impl NegativeSampler {
    pub fn new(graph: &Graph, rate: usize, seed: u64, frozen: usize) -> Self {
        let (degrees, movable) = (graph.degrees(), graph.points() - frozen);
        let sum = |degrees: &[f32]| degrees.iter().map(|&degree| f64::from(degree)).sum::<f64>();
        let samples =
            (rate as f64 * sum(&degrees[frozen..]) / movable as f64).round().clamp(1.0, MOST_SAMPLES);
        let scale = (degrees.len() as f64).powi(2) / sum(&degrees).max(1e-30);
        let weights = degrees.iter().map(|&degree| (f64::from(degree) * scale) as f32).collect();
        Self { samples: samples as usize, seed, movable, weights, ordered_weights: Vec::new() }
    }

    pub fn renumber(&mut self, order: &[u32]) {
        self.ordered_weights =
            order[..self.movable].iter().map(|&point| self.weights[point as usize]).collect();
    }

    /// Sets `forces` to an estimate of the repulsion for the step of this `number`, and returns one of Z.
    pub fn push(&self, loss: impl Loss, number: usize, positions: &Vectors, forces: &mut Vectors) -> f64 {
        let seed = hash(self.seed, number as u64);
        let pool = Pool::new(positions, self.samples, &mut Rng::new(seed, u64::MAX));
        let repel = |task: &mut Task, points: &[f32], forces: &mut [f32]| {
            // Arrays of a known length stay in registers.
            vectorized!(simd => match positions.stride {
                2 => task.repel::<_, _, 2>(simd, loss, points, forces),
                4 => task.repel::<_, _, 3>(simd, loss, points, forces),
                _ => task.repel_wide(simd, loss, points, forces),
            })
        };
        let mean = self.mean_over_tasks((seed, loss.kernel().width()), &pool, positions, forces, &repel);
        (positions.len() as f64).powi(2) * mean
    }

    /// Sets the forces on the movable points, and returns the mean value of a pair. A point that draws itself counts as
    /// zero.
    fn mean_over_tasks(
        &self,
        (seed, width): (u64, f32),
        pool: &Pool,
        positions: &Vectors,
        forces: &mut Vectors,
        repel: Repel,
    ) -> f64 {
        let stride = positions.stride;
        let tasks = positions.tasks().zip(forces.tasks_mut()).zip(self.ordered_weights.chunks(TASK_POINTS));
        let sum = tasks.enumerate().par_sum(|(number, ((points, forces), weights))| {
            let (points, mut rng) = (&points[..weights.len() * stride], Rng::new(seed, number as u64));
            let draws = pool.draws((points, stride), width, self.samples, &mut rng);
            repel(&mut Task { pool, draws, stride, weights, rng }, points, &mut forces[..points.len()]).into()
        });
        sum / self.movable as f64
    }
}

/// One task's negative samples, and its points' weights.
struct Task<'a> {
    pool: &'a Pool,
    draws: Vec<Draw>,
    stride: usize,
    weights: &'a [f32],
    rng: Rng,
}

impl Task<'_> {
    /// With more axes than registers, several blocks meet several groups of eight points at a time, which saves
    /// loads. The force is x Σ f − Σ f y.
    #[inline(always)]
    fn repel_wide<S: Simd, L: Loss>(&mut self, simd: S, loss: L, points: &[f32], forces: &mut [f32]) -> f32 {
        // Their eight running sums take half of the vector registers.
        const BLOCKS: usize = 4;
        const GROUPS: usize = 2;
        let (stride, dims, zero) = (self.stride, self.pool.blocks.cols(), splat(simd, 0.0));
        let (mut own, mut sums) = (vec![[zero; GROUPS]; stride], vec![[zero; GROUPS]; stride]);
        let (len, mut value) = (LANES * stride, 0.0);
        let parts = points.chunks(GROUPS * len).zip(forces.chunks_mut(GROUPS * len));
        for ((points, forces), weights) in parts.zip(self.weights.chunks(GROUPS * LANES)) {
            let [mut totals, mut values] = [[zero; GROUPS]; 2];
            for (group, points) in points.chunks(len).enumerate() {
                for first in (0..stride).step_by(LANES) {
                    let mut rows = [zero; LANES];
                    for (row, point) in rows.iter_mut().zip(points.chunks_exact(stride)) {
                        *row = load(simd, &point[first..]);
                    }
                    for (own, axis) in own[first..].iter_mut().zip(transposed(rows)) {
                        own[group] = axis;
                    }
                }
            }
            sums.fill([zero; GROUPS]);
            let (along, summed) = (&own[..dims], &mut sums[..dims]);
            let turns = (self.rng.bits() as usize / 2..).step_by(BLOCKS);
            for (draws, turn) in self.draws.chunks(BLOCKS).zip(turns) {
                let (mut others, mut shares) = ([&self.pool.blocks.values()[..dims]; BLOCKS], [0.0; BLOCKS]);
                for (block, &draw) in draws.iter().enumerate() {
                    (others[block], shares[block]) =
                        (&self.pool.block(draw, turn + block)[..dims], draw.share);
                }
                let mut factors = [[zero; GROUPS]; BLOCKS];
                for axis in 0..dims {
                    for block in 0..BLOCKS {
                        for group in 0..GROUPS {
                            let offset = along[axis][group] - load(simd, &others[block][axis]);
                            factors[block][group] = offset.mul_add(offset, factors[block][group]);
                        }
                    }
                }
                for (squares, share) in factors.iter_mut().zip(shares) {
                    for (group, square) in squares.iter_mut().enumerate() {
                        let term = loss.repulsion(simd, splat(simd, share), *square + loss.kernel().offset());
                        // A point's huge slope with itself would round the others away.
                        let is_other = square.simd_gt(0.0);
                        *square = is_other.select(term.slope, zero);
                        totals[group] += *square;
                        if L::IS_NORMALIZED {
                            values[group] += is_other.select(term.value, zero);
                        }
                    }
                }
                for axis in 0..dims {
                    let mut sum = summed[axis];
                    for block in 0..BLOCKS {
                        for group in 0..GROUPS {
                            sum[group] =
                                factors[block][group].mul_add(load(simd, &others[block][axis]), sum[group]);
                        }
                    }
                    summed[axis] = sum;
                }
            }
            for (group, (forces, weights)) in forces.chunks_mut(len).zip(weights.chunks(LANES)).enumerate() {
                let scale = load(simd, &padded(weights, 0.0));
                value += values[group].to_array()[..weights.len()].iter().sum::<f32>();
                for first in (0..stride).step_by(LANES) {
                    let mut means = [zero; LANES];
                    for (axis, mean) in (first..).zip(&mut means) {
                        *mean = (own[axis][group] * totals[group] - sums[axis][group]) * scale;
                    }
                    for (force, mean) in forces.chunks_exact_mut(stride).zip(transposed(means)) {
                        mean.store_slice(&mut force[first..][..LANES]);
                    }
                }
            }
        }
        value
    }

    /// In up to three dimensions.
    #[inline(always)]
    fn repel<S: Simd, L: Loss, const D: usize>(
        &mut self,
        simd: S,
        loss: L,
        points: &[f32],
        forces: &mut [f32],
    ) -> f32 {
        let (stride, zero) = (D.next_power_of_two(), splat(simd, 0.0));
        let (parts, mut value) = (points.chunks(LANES * stride).zip(forces.chunks_mut(LANES * stride)), 0.0);
        for ((points, forces), weights) in parts.zip(self.weights.chunks(LANES)) {
            let ([mut own, mut gaps, mut sums], mut values) = ([[zero; D]; 3], zero);
            for (axis, own) in own.iter_mut().enumerate() {
                let lanes: [f32; LANES] =
                    std::array::from_fn(|lane| points.get(lane * stride + axis).copied().unwrap_or(0.0));
                *own = load(simd, &lanes);
            }
            for (&draw, turn) in self.draws.iter().zip(self.rng.bits() as usize / 2..) {
                let (others, mut square) =
                    (&self.pool.block(draw, turn)[..D], splat(simd, loss.kernel().offset()));
                for axis in 0..D {
                    gaps[axis] = own[axis] - load(simd, &others[axis]);
                    square = gaps[axis].mul_add(gaps[axis], square);
                }
                let term = loss.repulsion(simd, splat(simd, draw.share), square);
                if L::IS_NORMALIZED {
                    let mut apart = zero;
                    for gap in gaps {
                        apart += gap.abs();
                    }
                    values += apart.simd_gt(0.0).select(term.value, zero);
                }
                for (sum, gap) in sums.iter_mut().zip(gaps) {
                    *sum = term.slope.mul_add(gap, *sum);
                }
            }
            let scale = load(simd, &padded(weights, 0.0));
            for (axis, sum) in sums.into_iter().enumerate() {
                let lanes = (sum * scale).to_array();
                forces.chunks_exact_mut(stride).zip(lanes).for_each(|(force, lane)| force[axis] = lane);
            }
            if L::IS_NORMALIZED {
                value += values.to_array()[..weights.len()].iter().sum::<f32>();
            }
        }
        value
    }
}
