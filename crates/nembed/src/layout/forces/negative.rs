//! The repulsion by negative sampling: an estimate from a few random points for each.
//!
//! Each step draws a small pool of points. Eight points, one per lane, then meet runs of eight from the
//! pool at random offsets, so negative samples cost no scattered loads.

use super::positions::{TASK_POINTS, Vectors};
use crate::objective::Loss;
use crate::parallel::Parallel;
use crate::random::{Rng, hash};
use crate::simd::{LANES, Select, Simd, SimdBase, SimdFloat, load, padded, splat, transposed, vectorized};
use crate::{Dense, Graph};

/// The most points in the pool; it stays in the first-level cache.
const POOL_POINTS: usize = 2048;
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
type Repel<'a> = &'a (dyn Fn(&mut Draw, &[f32], &mut [f32]) -> f32 + Sync);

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
        let (seed, dims, count) = (hash(self.seed, number as u64), positions.dims.max(2), positions.len());
        let mut rng = Rng::new(seed, u64::MAX);
        // Above three dimensions a point meets only its own lane of the pool, which must be large enough alone.
        let wanted = 4 * count * if dims > 3 { LANES } else { 1 };
        let drawn: Vec<usize> = (0..POOL_POINTS.min(wanted) + LANES).map(|_| rng.below(count)).collect();
        let mean = if dims > 3 {
            let pool = in_blocks(positions, &drawn);
            self.mean_over_tasks(seed, positions, forces, &|draw, points, forces| {
                vectorized!(simd => draw.repel_wide(simd, loss, &pool, points, forces))
            })
        } else {
            let pool = Dense::from_fn(dims, drawn.len(), |axis, place| positions.get(drawn[place])[axis]);
            // Arrays of a known length stay in registers.
            self.mean_over_tasks(seed, positions, forces, &|draw, points, forces| {
                vectorized!(simd => match dims {
                    2 => draw.repel(simd, loss, [pool.row(0), pool.row(1)], points, forces),
                    _ => draw.repel(simd, loss, [pool.row(0), pool.row(1), pool.row(2)], points, forces),
                })
            })
        };
        (count as f64).powi(2) * mean
    }

    /// Sets the forces on the movable points, and returns the mean value of the pairs that were drawn. A point that
    /// draws itself counts as zero.
    fn mean_over_tasks(&self, seed: u64, positions: &Vectors, forces: &mut Vectors, repel: Repel) -> f64 {
        let (samples, stride) = (self.samples, positions.stride);
        let tasks = positions.tasks().zip(forces.tasks_mut()).zip(self.ordered_weights.chunks(TASK_POINTS));
        let sum = tasks.enumerate().par_sum(|(task, ((points, forces), weights))| {
            let mut draw = Draw { samples, stride, weights, rng: Rng::new(seed, task as u64) };
            repel(&mut draw, &points[..weights.len() * stride], &mut forces[..weights.len() * stride]).into()
        });
        sum / self.movable as f64
    }
}

/// The `drawn` points with one row per eight of them, and in it one vector per axis.
fn in_blocks(positions: &Vectors, drawn: &[usize]) -> Dense<'static, [f32; LANES]> {
    Dense::from_rows(drawn.len() / LANES, positions.dims, |block, axes| {
        for (axis, lanes) in axes.iter_mut().enumerate() {
            *lanes = std::array::from_fn(|lane| positions.get(drawn[block * LANES + lane])[axis]);
        }
    })
}

/// One task's draws, and its points' weights.
struct Draw<'a> {
    samples: usize,
    stride: usize,
    weights: &'a [f32],
    rng: Rng,
}

impl Draw<'_> {
    /// With more axes than registers, the pool is held in blocks of eight points. Several blocks meet several groups of
    /// eight points at a time, which saves loads. The force is x Σ f − Σ f y.
    #[inline(always)]
    fn repel_wide<S: Simd, L: Loss>(
        &mut self,
        simd: S,
        loss: L,
        pool: &Dense<[f32; LANES]>,
        points: &[f32],
        forces: &mut [f32],
    ) -> f32 {
        // Their eight running sums take half of the vector registers.
        const BLOCKS: usize = 4;
        const GROUPS: usize = 2;
        let (stride, dims, zero) = (self.stride, pool.cols(), splat(simd, 0.0));
        let (mut own, mut sums) = (vec![[zero; GROUPS]; stride], vec![[zero; GROUPS]; stride]);
        let (rounds, len) = (self.samples.div_ceil(BLOCKS), LANES * stride);
        let (draws, mut value) = ((rounds * BLOCKS) as f32, 0.0);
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
            for _ in 0..rounds {
                let (mut others, mut factors) = ([pool.values(); BLOCKS], [[zero; GROUPS]; BLOCKS]);
                others.iter_mut().for_each(|block| *block = &pool.row(self.rng.below(pool.rows()))[..dims]);
                for axis in 0..dims {
                    for block in 0..BLOCKS {
                        for group in 0..GROUPS {
                            let offset = along[axis][group] - load(simd, &others[block][axis]);
                            factors[block][group] = offset.mul_add(offset, factors[block][group]);
                        }
                    }
                }
                for squares in &mut factors {
                    for (group, square) in squares.iter_mut().enumerate() {
                        let term = loss.repulsion(simd, splat(simd, 1.0), *square + loss.kernel().offset());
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
                let scale = load(simd, &padded(weights, 0.0)) / draws;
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
        value / draws
    }

    /// In up to three dimensions, `pool` has the coordinates axis by axis.
    #[inline(always)]
    fn repel<S: Simd, L: Loss, const D: usize>(
        &mut self,
        simd: S,
        loss: L,
        pool: [&[f32]; D],
        points: &[f32],
        forces: &mut [f32],
    ) -> f32 {
        let (stride, starts, zero) = (D.next_power_of_two(), pool[0].len() - LANES, splat(simd, 0.0));
        let (parts, mut value) = (points.chunks(LANES * stride).zip(forces.chunks_mut(LANES * stride)), 0.0);
        for ((points, forces), weights) in parts.zip(self.weights.chunks(LANES)) {
            let ([mut own, mut gaps, mut sums], mut values) = ([[zero; D]; 3], zero);
            for (axis, own) in own.iter_mut().enumerate() {
                let lanes: [f32; LANES] =
                    std::array::from_fn(|lane| points.get(lane * stride + axis).copied().unwrap_or(0.0));
                *own = load(simd, &lanes);
            }
            for _ in 0..self.samples {
                let (start, mut square) = (self.rng.below(starts), splat(simd, loss.kernel().offset()));
                for axis in 0..D {
                    gaps[axis] = own[axis] - load(simd, &pool[axis][start..]);
                    square = gaps[axis].mul_add(gaps[axis], square);
                }
                let term = loss.repulsion(simd, splat(simd, 1.0), square);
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
            let scale = load(simd, &padded(weights, 0.0)) / self.samples as f32;
            for (axis, sum) in sums.into_iter().enumerate() {
                let lanes = (sum * scale).to_array();
                forces.chunks_exact_mut(stride).zip(lanes).for_each(|(force, lane)| force[axis] = lane);
            }
            if L::IS_NORMALIZED {
                value += values.to_array()[..weights.len()].iter().sum::<f32>();
            }
        }
        value / self.samples as f32
    }
}
