//! Forces over all pairs, in up to three dimensions.

use super::blocks::{Force, PointBlock, Repel, repel};
use super::positions::Vectors;
use crate::objective::Loss;
use crate::parallel::Parallel;
use crate::simd::{LANES, Simd, SimdBase, SimdFloat, load, splat, vectorized};
use crate::{Csr, Dense, Progress, Result};

/// Points per task. Each is a whole pass over the map, so tasks are short.
const TASK_POINTS: usize = 32;

fn blocks<const D: usize>(positions: &Vectors) -> Vec<PointBlock<D>> {
    let len = positions.len();
    (0..len).step_by(LANES).map(|first| PointBlock::of(positions, first..len.min(first + LANES))).collect()
}

/// Sets `forces` to the repulsion, and returns Z.
pub(super) fn push(
    loss: impl Loss,
    positions: &Vectors,
    forces: &mut Vectors,
    progress: &Progress,
) -> Result<f64> {
    match positions.stride {
        2 => push_by::<2>(&|to, from, out| repel(loss, to, from, out), positions, forces, progress),
        _ => push_by::<3>(&|to, from, out| repel(loss, to, from, out), positions, forces, progress),
    }
}

fn push_by<const D: usize>(
    repel: Repel<D>,
    positions: &Vectors,
    forces: &mut Vectors,
    progress: &Progress,
) -> Result<f64> {
    let blocks = blocks(positions);
    let tasks = forces.values.chunks_mut(TASK_POINTS * forces.stride).zip(blocks.chunks(TASK_POINTS / LANES));
    Ok(tasks
        .par_try_map(|(forces, targets)| progress.check().map(|()| repel(targets, &blocks, forces)))?
        .iter()
        .sum())
}

/// The affinities of a graph that holds most pairs, as a table. Both forces then come from one pass over half of it.
#[derive(Debug)]
pub(crate) struct PairTable(Dense<'static>);

/// The attraction and the repulsion on the points of a block, by axis.
type BlockForces<const D: usize> = [[[f32; LANES]; D]; 2];

impl PairTable {
    pub fn new(graph: &Csr) -> Self {
        let width = graph.rows().next_multiple_of(LANES);
        Self(Dense::from_rows(graph.rows(), width, |row, out| {
            graph.entries(row).for_each(|(col, weight)| out[col] = weight)
        }))
    }

    /// Sets the attraction and the repulsion, and returns the sum of each one's values.
    /// The attraction's is measured as in [`super::Attractor::pull`].
    pub fn forces(
        &self,
        loss: impl Loss,
        measures: bool,
        positions: &Vectors,
        forces: [&mut Vectors; 2],
        progress: &Progress,
    ) -> Result<[f64; 2]> {
        match positions.stride {
            2 => self.narrow::<_, 2>(loss, measures, positions, forces, progress),
            _ => self.narrow::<_, 3>(loss, measures, positions, forces, progress),
        }
    }

    fn narrow<L: Loss, const D: usize>(
        &self,
        loss: L,
        measures: bool,
        positions: &Vectors,
        forces: [&mut Vectors; 2],
        progress: &Progress,
    ) -> Result<[f64; 2]> {
        // Each task has its own forces on all points, so they are few. A power of two divides evenly among most cores.
        let blocks = blocks::<D>(positions);
        let tasks = (blocks.len() / 16).next_power_of_two().min(32);
        let parts = (0..tasks).par_try_map(|task| {
            let (mut forces, mut values) = (vec![[[[0.0; LANES]; D]; 2]; blocks.len()], [0.0; 2]);
            for block in (task..blocks.len()).step_by(tasks) {
                progress.check()?;
                let own = self.add_strip(loss, measures, block, &blocks[block..], &mut forces[block..]);
                values = [values[0] + own[0], values[1] + own[1]];
            }
            Ok((forces, values))
        })?;
        for (kind, out) in forces.into_iter().enumerate() {
            vectorized!(simd => for (block, out) in out.values.chunks_mut(LANES * positions.stride).enumerate() {
                for axis in 0..D {
                    let mut sum = splat(simd, 0.0);
                    for (forces, _) in &parts {
                        sum += load(simd, &forces[block][kind][axis]);
                    }
                    out.iter_mut().skip(axis).step_by(positions.stride).zip(sum.to_array()).for_each(|(out, sum)| *out = sum);
                }
            });
        }
        let [attraction, repulsion] = [0, 1].map(|kind| parts.iter().map(|part| part.1[kind]).sum::<f64>());
        Ok([attraction, repulsion - positions.len() as f64 * f64::from(loss.repulsion_at(0.0))])
    }

    /// Adds to `forces` what the first of `blocks`, which has this `number`, and all of them exert on each other. Returns
    /// the sums of the values over those pairs, in both orders.
    #[inline(never)]
    fn add_strip<L: Loss, const D: usize>(
        &self,
        loss: L,
        measures: bool,
        number: usize,
        blocks: &[PointBlock<D>],
        forces: &mut [BlockForces<D>],
    ) -> [f64; 2] {
        vectorized!(simd => match loss.plain() {
            Some(plain) => self.add_strip_by(simd, (plain, measures), (number, blocks), forces),
            None => self.add_strip_by(simd, (loss, measures), (number, blocks), forces),
        })
    }

    #[inline(always)]
    fn add_strip_by<S: Simd, L: Loss, const D: usize>(
        &self,
        simd: S,
        (loss, measures): (L, bool),
        (number, blocks): (usize, &[PointBlock<D>]),
        forces: &mut [BlockForces<D>],
    ) -> [f64; 2] {
        let (first, mut sums) = (number * LANES, [0.0; 2]);
        for lane in 0..LANES.min(self.0.rows() - first) {
            let target = PointBlock::position(blocks, lane);
            let (mut own, mut values) = ([Force::zero(simd); 2], [splat(simd, 0.0); 2]);
            // The first block's pairs come up twice, so each counts half.
            let mut share = splat(simd, 0.5);
            let affinities = self.0.row(first + lane)[first..].chunks_exact(LANES);
            for ((block, affinities), theirs) in blocks.iter().zip(affinities).zip(&mut *forces) {
                let (gaps, square) = block.seen_from(simd, &target, loss.kernel().offset());
                let edge = loss.attraction(simd, load(simd, affinities), square);
                let pair = loss.repulsion(simd, load(simd, &block.masses), square);
                for (kind, slope) in [edge.slope * share, pair.slope * share].into_iter().enumerate() {
                    own[kind].add(slope, &gaps);
                    for axis in 0..D {
                        theirs[kind][axis] =
                            (-slope).mul_add(gaps[axis], load(simd, &theirs[kind][axis])).to_array();
                    }
                }
                values[1] = pair.value.mul_add(share, values[1]);
                if L::sums_attraction(measures) {
                    values[0] = edge.value.mul_add(share, values[0]);
                }
                share = splat(simd, 1.0);
            }
            for kind in 0..2 {
                let mut total = [0.0; D];
                own[kind].store(&mut total);
                forces[0][kind].iter_mut().zip(total).for_each(|(axis, total)| axis[lane] += total);
                sums[kind] += 2.0 * f64::from(values[kind].reduce_sum());
            }
        }
        sums
    }
}
