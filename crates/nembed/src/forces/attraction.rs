//! Forces along the edges of a sparse graph.

use super::law::Law;
use super::positions::{TASK_POINTS, Vectors};
use crate::Csr;
use crate::parallel::Parallel;
use crate::simd::{LANES, Simd, SimdBase, SimdCombine, SimdFloat, f32x4, f32x8, load, splat, vectorized};

/// Eight edges of one point: a cache line. A row's last block is filled with weightless loops.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
struct Block {
    ends: [u32; LANES],
    weights: [f32; LANES],
}

/// The edges of one task's points.
#[derive(Debug, Default)]
struct Rows {
    blocks: Vec<Block>,
    /// How many blocks each point has.
    lengths: Vec<u32>,
}

impl Rows {
    fn push(&mut self, point: u32, edges: &[(u32, f32)]) {
        self.lengths.push(edges.len().div_ceil(LANES) as u32);
        self.blocks.extend(edges.chunks(LANES).map(|edges| {
            let mut block = Block { ends: [point; LANES], weights: [0.0; LANES] };
            for (lane, &(end, weight)) in edges.iter().enumerate() {
                (block.ends[lane], block.weights[lane]) = (end, weight);
            }
            block
        }));
    }
}

/// A graph packed for the kernel, with its points renumbered.
#[derive(Debug, Default)]
pub(crate) struct Edges {
    points: usize,
    tasks: Vec<Rows>,
}

impl Edges {
    /// Packs `graph` so that its point `order[i]` is point `i`; `ranks` is the inverse of `order`.
    ///
    /// Returns the strong edges and the weak ones: those below `weak_share` of their row's mean weight.
    pub fn pack(graph: &Csr, order: &[u32], ranks: &[u32], weak_share: f32) -> (Self, Self) {
        let points = order.len();
        assert!(ranks.iter().all(|&rank| (rank as usize) < points), "the kernel does not check edges' ends");
        let tasks = order.chunks(TASK_POINTS).enumerate().par_map(|(task, order)| {
            let (mut strong, mut weak, mut edges) = (Rows::default(), Rows::default(), Vec::new());
            for (point, &row) in ((task * TASK_POINTS) as u32..).zip(order) {
                let (ends, weights) = graph.row(row as usize);
                let threshold = weak_share * crate::simd::sum(weights) / weights.len() as f32;
                edges.resize(ends.len(), (0, 0.0));
                // Strong edges fill the row from the front and weak ones from the back, without a branch.
                let (mut front, mut back) = (0, ends.len());
                for (&end, &weight) in ends.iter().zip(weights) {
                    let edge = (ranks[end as usize], weight);
                    (edges[front], edges[back - 1]) = (edge, edge);
                    front += usize::from(weight >= threshold);
                    back -= usize::from(weight < threshold);
                }
                let (head, tail) = edges.split_at(front.next_multiple_of(LANES).min(ends.len()));
                strong.push(point, head);
                weak.push(point, tail);
            }
            strong.blocks.shrink_to_fit();
            weak.blocks.shrink_to_fit();
            (strong, weak)
        });
        let (strong, weak) = tasks.into_iter().unzip();
        (Self { points, tasks: strong }, Self { points, tasks: weak })
    }

    /// Sets `forces` to Σⱼ law · (yᵢ − yⱼ), and returns the sum that `law` measures.
    pub fn pull(&self, law: impl Law, positions: &Vectors, forces: &mut Vectors) -> f64 {
        assert_eq!(positions.len(), self.points, "the kernel does not check edges' ends");
        forces.tasks_mut().zip(&self.tasks).enumerate().par_sum(|(task, (forces, rows))| {
            let first = task * TASK_POINTS;
            vectorized!(simd => match positions.stride {
                2 => pull_narrow::<_, 2, 2>(simd, law, rows, first, positions, forces),
                4 => pull_narrow::<_, 3, 4>(simd, law, rows, first, positions, forces),
                _ => pull_wide(simd, law, rows, first, positions, forces),
            })
        })
    }
}

/// The coordinates of a block's ends, one vector per axis.
#[inline(always)]
fn gather<S: Simd, const D: usize, const STRIDE: usize>(
    simd: S,
    points: &[[f32; STRIDE]],
    block: &Block,
) -> [f32x8<S>; D] {
    // SAFETY: `Edges::pack` checks that every end is below the number of points, and `Edges::pull` that
    // `points` has that length. Eight bounds checks a block would cost as much as the loads themselves.
    let point = |lane: usize| unsafe { points.get_unchecked(block.ends[lane] as usize) };
    let mut axes = [splat(simd, 0.0); D];
    if STRIDE == 2 {
        use crate::simd::Bytes;
        // A point is moved as one 64-bit value. The order of the lanes is the one that unzipping undoes.
        let pair = |lane: usize| {
            f64::from_bits(u64::from(point(lane)[0].to_bits()) | u64::from(point(lane)[1].to_bits()) << 32)
        };
        let low = fearless_simd::f64x4::load_array(simd, [pair(0), pair(1), pair(2), pair(3)])
            .bitcast::<f32x8<S>>();
        let high = fearless_simd::f64x4::load_array(simd, [pair(4), pair(5), pair(6), pair(7)])
            .bitcast::<f32x8<S>>();
        (axes[0], axes[1]) = low.deinterleave(high);
    } else {
        let two = |lane: usize| {
            f32x4::from_slice(simd, point(lane)).combine(f32x4::from_slice(simd, point(lane + 1)))
        };
        let ((xz_low, y_low), (xz_high, y_high)) = (two(0).deinterleave(two(2)), two(4).deinterleave(two(6)));
        (axes[0], axes[D - 1]) = xz_low.deinterleave(xz_high);
        axes[1] = y_low.unzip_low(y_high);
    }
    axes
}

#[inline(always)]
fn pull_narrow<S: Simd, const D: usize, const STRIDE: usize>(
    simd: S,
    law: impl Law,
    rows: &Rows,
    first: usize,
    positions: &Vectors,
    forces: &mut [f32],
) -> f64 {
    let points = positions.values.as_chunks::<STRIDE>().0;
    let (mut blocks, mut measured) = (&rows.blocks[..], splat(simd, 0.0));
    for ((own, force), &length) in
        points[first..].iter().zip(forces.as_chunks_mut::<STRIDE>().0).zip(&rows.lengths)
    {
        let row;
        (row, blocks) = blocks.split_at(length as usize);
        let (mut sums, mut row_measured) = ([splat(simd, 0.0); D], splat(simd, 0.0));
        for block in row {
            let mut offsets = gather::<S, D, STRIDE>(simd, points, block);
            let mut square = splat(simd, 0.0);
            for (offset, &own) in offsets.iter_mut().zip(own) {
                *offset = splat(simd, own) - *offset;
                square = offset.mul_add(*offset, square);
            }
            let (factor, term) = law.apply(simd, load(simd, &block.weights), square);
            row_measured += term;
            for (sum, offset) in sums.iter_mut().zip(offsets) {
                *sum = factor.mul_add(offset, *sum);
            }
        }
        measured += row_measured;
        for (force, sum) in force.iter_mut().zip(sums) {
            *force = sum.reduce_sum();
        }
    }
    measured.reduce_sum().into()
}

/// From four dimensions on, the lanes run along the axes.
#[inline(always)]
fn pull_wide<S: Simd>(
    simd: S,
    law: impl Law,
    rows: &Rows,
    first: usize,
    positions: &Vectors,
    forces: &mut [f32],
) -> f64 {
    let (mut blocks, mut measured) = (rows.blocks.iter(), 0.0);
    forces.fill(0.0);
    for ((point, force), &length) in
        (first..).zip(forces.chunks_exact_mut(positions.stride)).zip(&rows.lengths)
    {
        let own = positions.get(point);
        for block in blocks.by_ref().take(length as usize) {
            let mut squares = [0.0; LANES];
            for (square, &end) in squares.iter_mut().zip(&block.ends) {
                let mut sum = splat(simd, 0.0);
                for (own, other) in
                    own.chunks_exact(LANES).zip(positions.get(end as usize).chunks_exact(LANES))
                {
                    let offset = load(simd, own) - load(simd, other);
                    sum = offset.mul_add(offset, sum);
                }
                *square = sum.reduce_sum();
            }
            let (factors, terms) = law.apply(simd, load(simd, &block.weights), load(simd, &squares));
            measured += f64::from(terms.reduce_sum());
            for (factor, &end) in factors.to_array().into_iter().zip(&block.ends) {
                for ((force, own), other) in force.iter_mut().zip(own).zip(positions.get(end as usize)) {
                    *force += factor * (own - other);
                }
            }
        }
    }
    measured
}
