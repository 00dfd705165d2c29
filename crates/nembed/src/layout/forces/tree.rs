//! Barnes-Hut repulsion on a tree that is eight wide at every level.
//!
//! Points in [`spatial_order`] make the tree implicit: cell i of a level is block i of the level below.
//! One vector operation tests a cell's eight children, and a group of nearby points shares one walk.
//! Between sorts only the boxes and the centers of mass are brought up to date.

use super::blocks::{PointBlock, Repel, repel};
use super::positions::{TASK_POINTS, Vectors, inverse, spatial_order};
use crate::objective::{Kernel, Loss};
use crate::parallel::Parallel;
use crate::simd::{LANES, Select, Simd, SimdBase, SimdFloat, SimdMask, load, set_bits, splat, vectorized};

/// Blocks of points that share a walk. More would save walks, but their larger box would open more cells.
const GROUP_BLOCKS: usize = 4;
/// Steps between two sorts. In between the boxes grow a little, which costs time and no accuracy.
const SORT_INTERVAL: usize = 8;
/// The kernel is nearly flat within this squared distance, so even touching cells can be small enough.
const FLAT_SQUARE: f32 = 0.1;

/// Eight cells and their bounding boxes.
#[derive(Debug, Clone, Copy)]
struct Cells<const D: usize> {
    centers: PointBlock<D>,
    low: [[f32; LANES]; D],
    high: [[f32; LANES]; D],
    /// The squared diagonal of each box.
    sizes: [f32; LANES],
}

impl<const D: usize> Cells<D> {
    /// The cells that sum up `children`, each given with the corners of its members.
    #[inline(always)]
    fn above<'a, S: Simd>(
        simd: S,
        children: impl Iterator<Item = (&'a PointBlock<D>, [&'a [[f32; LANES]; D]; 2])>,
    ) -> Self {
        let mut cells = Self {
            centers: PointBlock::EMPTY,
            low: [[0.0; LANES]; D],
            high: [[0.0; LANES]; D],
            sizes: [0.0; LANES],
        };
        for (lane, (block, [low, high])) in children.enumerate() {
            let masses = load(simd, &block.masses);
            let (used, mass) = (masses.simd_gt(0.0), masses.reduce_sum());
            cells.centers.masses[lane] = mass;
            for axis in 0..D {
                let least = used.select(load(simd, &low[axis]), splat(simd, f32::INFINITY)).reduce_min();
                let most = used.select(load(simd, &high[axis]), splat(simd, f32::NEG_INFINITY)).reduce_max();
                cells.centers.axes[axis][lane] = (masses * load(simd, &block.axes[axis])).reduce_sum() / mass;
                (cells.low[axis][lane], cells.high[axis][lane]) = (least, most);
                cells.sizes[lane] += (most - least) * (most - least);
            }
        }
        cells
    }
}

/// What the tree keeps from step to step.
#[derive(Debug, Default)]
pub(super) struct Tree {
    order: Vec<u32>,
    ranks: Vec<u32>,
    age: usize,
}

impl Tree {
    /// Sets `forces` to about the repulsion, and returns Z.
    pub fn push(&mut self, loss: impl Loss, angle: f32, positions: &Vectors, forces: &mut Vectors) -> f64 {
        if self.age.is_multiple_of(SORT_INTERVAL) {
            self.order = spatial_order(positions);
            self.ranks = inverse(&self.order);
        }
        self.age += 1;
        let (kernel, mut sorted) = (loss.kernel(), positions.zeros_like());
        let partition = match positions.stride {
            2 => Levels::<2>::new(positions, &self.order).push(
                &|to, from, out| repel(loss, to, from, out),
                kernel,
                angle,
                &mut sorted,
            ),
            _ => Levels::<3>::new(positions, &self.order).push(
                &|to, from, out| repel(loss, to, from, out),
                kernel,
                angle,
                &mut sorted,
            ),
        };
        *forces = sorted.selected(&self.ranks);
        partition
    }
}

struct Levels<const D: usize> {
    points: Vec<PointBlock<D>>,
    /// From the cells of eight points up to a single block.
    levels: Vec<Vec<Cells<D>>>,
}

impl<const D: usize> Levels<D> {
    fn new(positions: &Vectors, order: &[u32]) -> Self {
        let blocks = order.chunks(LANES);
        let points: Vec<_> =
            blocks.par_map(|ids| PointBlock::of(positions, ids.iter().map(|&id| id as usize)));
        let leaves = points.chunks(LANES).par_map(|blocks| {
            vectorized!(simd => Cells::above(simd, blocks.iter().map(|block| (block, [&block.axes; 2]))))
        });
        let mut levels = vec![leaves];
        while let Some(below) = levels.last().filter(|level| level.len() > 1) {
            let above = below.chunks(LANES).map(|blocks| {
                vectorized!(simd => Cells::above(simd, blocks.iter().map(|cells| (&cells.centers, [&cells.low, &cells.high]))))
            });
            levels.push(above.collect());
        }
        Self { points, levels }
    }

    fn push(&self, repel: Repel<D>, kernel: Kernel, angle: f32, forces: &mut Vectors) -> f64 {
        let stride = forces.stride;
        // In the plane the angle is the usual side over distance, for a square with the box's diagonal. In
        // space a monopole is a closer fit, so a wider angle gives the same error.
        let tolerance = if D == 2 { 2.0 } else { 5.5 } * angle * angle;
        // A lighter tail bends more sharply across a cell.
        let tolerance = tolerance * (2.0 / kernel.tail() as f32).clamp(0.25, 1.0);
        let flat = FLAT_SQUARE * kernel.width().powi(2);
        forces.tasks_mut().enumerate().par_sum(|(task, forces)| {
            let (mut sources, mut stack, mut partition) =
                (Vec::with_capacity(256), Vec::with_capacity(64), 0.0);
            let groups = (task * TASK_POINTS / LANES..)
                .step_by(GROUP_BLOCKS)
                .zip(forces.chunks_mut(GROUP_BLOCKS * LANES * stride));
            for (first, forces) in groups {
                vectorized!(simd => self.walk(simd, first, (tolerance, flat), &mut stack, &mut sources));
                partition += repel(&self.points[first..], &sources, forces);
            }
            partition
        })
    }

    /// Lists the cells and points that act on the group of blocks beginning at `first`.
    #[inline(always)]
    fn walk<S: Simd>(
        &self,
        simd: S,
        first: usize,
        (tolerance, flat): (f32, f32),
        stack: &mut Vec<(usize, usize)>,
        sources: &mut Vec<PointBlock<D>>,
    ) {
        let leaves = &self.levels[0][first / LANES];
        let lanes = first % LANES..first % LANES + GROUP_BLOCKS.min(self.points.len() - first);
        let low = leaves.low.map(|axis| axis[lanes.clone()].iter().copied().fold(f32::INFINITY, f32::min));
        let high =
            leaves.high.map(|axis| axis[lanes.clone()].iter().copied().fold(f32::NEG_INFINITY, f32::max));
        sources.clear();
        stack.push((self.levels.len() - 1, 0));
        while let Some((level, block)) = stack.pop() {
            let cells = &self.levels[level][block];
            let mut square = splat(simd, flat);
            for axis in 0..D {
                let centers = load(simd, &cells.centers.axes[axis]);
                let gap = (splat(simd, low[axis]) - centers).max(centers - high[axis]).max(splat(simd, 0.0));
                square = gap.mul_add(gap, square);
            }
            let near = load(simd, &cells.sizes).simd_gt(square * tolerance);
            if !near.all_true() {
                let masses = near.select(splat(simd, 0.0), load(simd, &cells.centers.masses)).to_array();
                sources.push(PointBlock { masses, ..cells.centers });
            }
            for child in set_bits(near.to_bitmask()).map(|lane| block * LANES + lane) {
                match level {
                    0 => sources.push(self.points[child]),
                    _ => stack.push((level - 1, child)),
                }
            }
        }
    }
}
