//! UMAP's repulsion, estimated from a random sample of points.
//!
//! Each step draws a small pool of points and lays it out for the vector unit. A point then meets whole
//! blocks of the pool, so its negative samples cost no scattered loads.

use super::law::Curve;
use super::positions::{TASK_POINTS, Vectors};
use crate::parallel::Parallel;
use crate::random::Rng;
use crate::simd::{LANES, Simd, SimdBase, SimdFloat, load, splat, vectorized};

/// The most blocks in the pool; it stays in the first-level cache.
const POOL_BLOCKS: usize = 256;

/// Sets `forces` to each point's mean repulsion from `blocks` × 8 random points.
pub(crate) fn push(curve: Curve, blocks: usize, seed: u64, positions: &Vectors, forces: &mut Vectors) {
    let (len, dims) = (positions.len(), positions.dims.max(2));
    let mut rng = Rng::new(seed, u64::MAX);
    let mut pool = vec![[0.0; LANES]; POOL_BLOCKS.min(len) * dims];
    for block in pool.chunks_exact_mut(dims) {
        for lane in 0..LANES {
            block.iter_mut().zip(positions.get(rng.below(len))).for_each(|(axis, &value)| axis[lane] = value);
        }
    }
    positions.tasks().zip(forces.tasks_mut()).enumerate().par_for_each(|(task, (points, forces))| {
        let mut rng = Rng::new(seed, (task * TASK_POINTS) as u64);
        let pairs = points.chunks_exact(positions.stride).zip(forces.chunks_exact_mut(positions.stride));
        vectorized!(simd => match dims {
            2 => for (own, force) in pairs {
                repel(simd, curve, blocks, &mut rng, &pool, &own[..2], &mut [splat(simd, 0.0); 2], force);
            },
            _ => {
                let mut sums = vec![splat(simd, 0.0); dims];
                for (own, force) in pairs {
                    sums.fill(splat(simd, 0.0));
                    repel(simd, curve, blocks, &mut rng, &pool, &own[..dims], &mut sums, force);
                }
            }
        });
    });
}

#[inline(always)]
#[expect(clippy::too_many_arguments, reason = "inlined, so that two axes stay in registers")]
fn repel<S: Simd>(
    simd: S,
    curve: Curve,
    blocks: usize,
    rng: &mut Rng,
    pool: &[[f32; LANES]],
    own: &[f32],
    sums: &mut [crate::simd::f32x8<S>],
    force: &mut [f32],
) {
    let dims = own.len();
    for _ in 0..blocks {
        let others = &pool[rng.below(pool.len() / dims) * dims..][..dims];
        let mut square = splat(simd, 0.0);
        for (&own, others) in own.iter().zip(others) {
            let offset = splat(simd, own) - load(simd, others);
            square = offset.mul_add(offset, square);
        }
        let factor = curve.repulsion(simd, square);
        for ((&own, others), sum) in own.iter().zip(others).zip(sums.iter_mut()) {
            *sum = factor.mul_add(splat(simd, own) - load(simd, others), *sum);
        }
    }
    for (force, sum) in force.iter_mut().zip(sums) {
        *force = sum.reduce_sum() / (blocks * LANES) as f32;
    }
}
