//! Forces over all pairs, in up to three dimensions.

use super::blocks::{Force, PointBlock, Repel, repel};
use super::positions::Vectors;
use crate::objective::Loss;
use crate::parallel::Parallel;
use crate::simd::{LANES, SimdBase, load, splat, vectorized};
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

/// The affinities of a graph that holds most pairs, as a table. Both forces then come from one pass.
#[derive(Debug)]
pub(crate) struct PairTable(Dense<'static>);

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
        let (blocks, stride, own) = (blocks::<D>(positions), positions.stride, loss.repulsion_at(0.0));
        sum_tasks(forces, progress, &|first, pull, push| {
            let (loss, mut sums) = (loss, [0.0; 2]);
            let forces = pull.chunks_exact_mut(stride).zip(push.chunks_exact_mut(stride));
            vectorized!(simd => for (point, (pull, push)) in (first..).zip(forces) {
                let (target, mut values) = (PointBlock::position(&blocks, point), [splat(simd, 0.0); 2]);
                let [mut attraction, mut repulsion] = [Force::zero(simd); 2];
                for (block, affinities) in blocks.iter().zip(self.0.row(point).chunks_exact(LANES)) {
                    let (gaps, square) = block.seen_from(simd, &target, loss.kernel().offset());
                    let edge = loss.attraction(simd, load(simd, affinities), square);
                    let pair = loss.repulsion(simd, load(simd, &block.masses), square);
                    attraction.add(edge.slope, &gaps);
                    repulsion.add(pair.slope, &gaps);
                    values[1] += pair.value;
                    if L::sums_attraction(measures) {
                        values[0] += edge.value;
                    }
                }
                attraction.store(pull);
                repulsion.store(push);
                sums[0] += f64::from(values[0].reduce_sum());
                sums[1] += f64::from(values[1].reduce_sum()) - f64::from(own);
            });
            sums
        })
    }
}

type PairTask<'a> = &'a (dyn Fn(usize, &mut [f32], &mut [f32]) -> [f64; 2] + Sync);

/// Runs `each(first point, attraction, repulsion)` over the tasks, and adds up its two sums in order.
fn sum_tasks(forces: [&mut Vectors; 2], progress: &Progress, each: PairTask) -> Result<[f64; 2]> {
    let [pull, push] = forces.map(|forces| forces.values.chunks_mut(TASK_POINTS * forces.stride));
    let tasks = pull.zip(push).enumerate();
    let parts = tasks.par_try_map(|(task, (pull, push))| {
        progress.check().map(|()| each(task * TASK_POINTS, pull, push))
    })?;
    Ok([0, 1].map(|kind| parts.iter().map(|sums| sums[kind]).sum()))
}
