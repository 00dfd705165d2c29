//! Forces along the edges of a sparse graph.

#![allow(unsafe_code)]

use fearless_simd::f64x4;

use super::positions::{TASK_POINTS, Vectors};
use super::slices::{Block, Slices};
use crate::graph::{Coding, Rows};
use crate::objective::Loss;
use crate::parallel::Parallel;
use crate::simd::{
    Bytes, LANES, Simd, SimdBase, SimdCombine, SimdFloat, SimdSplit, f32x4, f32x8, i32x8, load,
    prefetch_line, splat, transposed, transposed_halves, unzipped_halves, vectorized,
};
use crate::{Graph, Progress, Result};

/// Blocks are fetched this far ahead, since the processor's own guess stops at each page.
const BLOCKS_AHEAD: usize = 64;
/// The positions of more points than this fill a last-level cache. Edges' ends are then fetched a few blocks ahead.
const CACHED_POINTS: usize = 1 << 22;
const ENDS_AHEAD: usize = 4;
/// The offsets of so many blocks are gathered before their forces are worked out. Two short chains of instructions
/// overlap better than one long one.
const STAGED: usize = 32;

/// A graph packed for the kernel, with its points renumbered.
#[derive(Debug)]
pub(super) struct Edges {
    points: usize,
    coding: Coding,
    tasks: Vec<Slices>,
}

/// Adds one row to each of `N` graphs, from a point's number and edges in the graph that they are made of.
pub(super) type Split<'a, const N: usize> = &'a (dyn Fn(u32, &[u32], &mut [Rows<u32>; N]) + Sync);

impl Edges {
    /// Packs `graph` so that its point `order[i]` is point `i`; `ranks` is the inverse of `order`.
    pub fn pack(graph: &Graph, order: &[u32], ranks: &[u32], progress: &Progress) -> Result<Self> {
        let coding = graph.coding();
        let renumber = |_, words: &[u32], [rows]: &mut [Rows<u32>; 1]| {
            rows.add(words.len(), 0, |row| {
                for (out, word) in row.iter_mut().zip(words) {
                    *out = word & !coding.end_mask | ranks[(word & coding.end_mask) as usize];
                }
                words.len()
            });
        };
        Self::split(graph, coding, order, &renumber, progress).map(|[edges]| edges)
    }

    /// Packs the graphs that `split` makes of the points in `order`.
    pub fn split<const N: usize>(
        graph: &Graph,
        coding: Coding,
        order: &[u32],
        split: Split<N>,
        progress: &Progress,
    ) -> Result<[Self; N]> {
        let (points, scratch) = (order.len(), || (Vec::new(), std::array::from_fn(|_| Rows::default())));
        let tasks = order.chunks(TASK_POINTS).par_try_map_init(scratch, |(words, rows), order| {
            progress.check()?;
            rows.iter_mut().for_each(Rows::clear);
            for (place, &row) in order.iter().enumerate() {
                graph.prefetch(&order[place..]);
                split(row, graph.words(row as usize, coding, words), rows);
            }
            Ok(rows.each_ref().map(|rows| Slices::new(rows, coding.end_mask, points)))
        });
        let mut all = std::array::from_fn(|_| Self { points, coding, tasks: Vec::new() });
        for slices in tasks? {
            all.iter_mut().zip(slices).for_each(|(edges, slices)| edges.tasks.push(slices));
        }
        Ok(all)
    }

    /// Sets the `forces` on one task's points, and their `stiffness` to the sum of their edges' slopes. Returns the sum
    /// of the values if [`Loss::sums_attraction`].
    #[inline(never)]
    pub fn pull(
        &self,
        loss: impl Loss,
        measures: bool,
        positions: &Vectors,
        task: usize,
        forces: &mut [f32],
        stiffness: &mut [f32; TASK_POINTS],
    ) -> f64 {
        assert_eq!(positions.len(), self.points, "the kernel does not check edges' ends");
        let (slices, own) = (&self.tasks[task], &positions.values[task * TASK_POINTS * positions.stride..]);
        self.tasks.get(task + 1).inspect(|next| next.prefetch(BLOCKS_AHEAD));
        let (places, out) = ((positions, own), (forces, stiffness));
        vectorized!(simd => match positions.dims {
            ..=2 => self.pull_narrow::<_, _, 2, 2>(simd, (loss, measures), slices, places, out),
            3 => self.pull_narrow::<_, _, 3, 4>(simd, (loss, measures), slices, places, out),
            // Maps for clustering mostly have five axes.
            4..=5 => self.pull_narrow::<_, _, 5, LANES>(simd, (loss, measures), slices, places, out),
            6..=LANES => self.pull_narrow::<_, _, LANES, LANES>(simd, (loss, measures), slices, places, out),
            _ => self.pull_wide(simd, (loss, measures), slices, places, positions.stride / LANES, out),
        })
    }

    #[inline(always)]
    fn weights<S: Simd>(&self, simd: S, block: &Block) -> f32x8<S> {
        self.coding.weights(i32x8::load_array(simd, block.0))
    }

    #[inline(always)]
    fn end(&self, block: &Block, lane: usize) -> usize {
        (block.0[lane] as u32 & self.coding.end_mask) as usize
    }

    #[inline(always)]
    fn pull_narrow<S: Simd, L: Loss, const D: usize, const STRIDE: usize>(
        &self,
        simd: S,
        (loss, measures): (L, bool),
        slices: &Slices,
        (positions, own): (&Vectors, &[f32]),
        (forces, stiffness): (&mut [f32], &mut [f32; TASK_POINTS]),
    ) -> f64 {
        let (points, own) = (positions.values.as_chunks::<STRIDE>().0, own.as_chunks::<STRIDE>().0);
        let (mut measured, mut staged) = (0.0, [([splat(simd, 0.0); D], splat(simd, 0.0)); STAGED]);
        for (slice, blocks) in slices.iter() {
            let origins = by_axis::<S, D, STRIDE>(simd, |lane| &own[usize::from(slice.members[lane])]);
            let (mut sums, [mut values, mut slopes]) = ([splat(simd, 0.0); D], [splat(simd, 0.0); 2]);
            let mut later =
                blocks.get(ENDS_AHEAD..).filter(|_| self.points > CACHED_POINTS).unwrap_or_default().iter();
            for blocks in blocks.chunks(STAGED) {
                for (block, (kept, squares)) in blocks.iter().zip(&mut staged) {
                    prefetch_line(std::ptr::from_ref(block).wrapping_add(BLOCKS_AHEAD));
                    if let Some(later) = later.next() {
                        (0..LANES).for_each(|lane| {
                            prefetch_line(points.as_ptr().wrapping_add(self.end(later, lane)))
                        });
                    }
                    // SAFETY: `Slices::new` checks that every end is below the number of points, and `pull_task` that
                    // `points` has that length. Eight bounds checks would cost as much as the eight loads.
                    let end = |lane: usize| unsafe { points.get_unchecked(self.end(block, lane)) };
                    let (mut offsets, mut square) =
                        (by_axis::<S, D, STRIDE>(simd, end), splat(simd, loss.kernel().offset()));
                    for (offset, origin) in offsets.iter_mut().zip(origins) {
                        *offset = origin - *offset;
                        square = offset.mul_add(*offset, square);
                    }
                    (*kept, *squares) = (offsets, square);
                }
                for (block, &(offsets, square)) in blocks.iter().zip(&staged) {
                    let term = loss.attraction(simd, self.weights(simd, block), square);
                    if L::sums_attraction(measures) {
                        values += term.value;
                    }
                    slopes += term.slope;
                    for (sum, offset) in sums.iter_mut().zip(offsets) {
                        *sum = term.slope.mul_add(offset, *sum);
                    }
                }
            }
            measured += f64::from(values.reduce_sum());
            let (sums, slopes) = (sums.map(|sum| sum.to_array()), slopes.to_array());
            // Backwards, so that a repeated member is left with the sum of its first lane.
            for (lane, &member) in slice.members.iter().enumerate().rev() {
                for (force, sum) in forces[usize::from(member) * STRIDE..].iter_mut().zip(&sums) {
                    *force = sum[lane];
                }
                stiffness[usize::from(member)] = slopes[lane];
            }
        }
        measured
    }

    #[inline(always)]
    fn ends<'p>(
        &self,
        edges: &Block,
        points: &'p [[f32; LANES]],
        width: usize,
    ) -> [&'p [[f32; LANES]]; LANES] {
        let mut ends = [&points[..width]; LANES];
        for at in 0..LANES {
            ends[at] = &points[self.end(edges, at) * width..][..width];
        }
        ends
    }

    /// From nine dimensions on, a point is `width` vectors along the axes, and meets eight of its ends at a time.
    #[inline(always)]
    fn pull_wide<S: Simd, L: Loss>(
        &self,
        simd: S,
        (loss, measures): (L, bool),
        slices: &Slices,
        (positions, own): (&Vectors, &[f32]),
        width: usize,
        (forces, stiffness): (&mut [f32], &mut [f32; TASK_POINTS]),
    ) -> f64 {
        let (points, own) = (positions.values.as_chunks::<LANES>().0, own.as_chunks::<LANES>().0);
        forces.fill(0.0);
        let (forces, zero, mut measured) = (forces.as_chunks_mut::<LANES>().0, splat(simd, 0.0), 0.0);
        for (slice, blocks) in slices.iter() {
            let (members, mut values, mut totals_of) = (slice.members.map(usize::from), zero, [zero; LANES]);
            for blocks in blocks.chunks(LANES) {
                let mut rows = [zero; LANES];
                rows.iter_mut()
                    .zip(blocks)
                    .for_each(|(row, block)| *row = i32x8::load_array(simd, block.0).bitcast());
                // Each stage takes all the members, so that none waits for its own last result.
                let (mut edges, mut factors) = ([Block::default(); LANES], [[0.0; LANES]; LANES]);
                edges
                    .iter_mut()
                    .zip(transposed(rows))
                    .for_each(|(edges, row)| edges.0 = row.bitcast::<i32x8<S>>().to_array());
                for lane in 0..LANES {
                    let (origin, ends, mut parts) = (
                        &own[members[lane] * width..][..width],
                        self.ends(&edges[lane], points, width),
                        [zero; LANES],
                    );
                    for axes in 0..width {
                        for at in 0..LANES {
                            let offset = load(simd, &origin[axes]) - load(simd, &ends[at][axes]);
                            parts[at] = offset.mul_add(offset, parts[at]);
                        }
                    }
                    factors[lane] = (totals(parts) + loss.kernel().offset()).to_array();
                }
                for lane in 0..LANES {
                    let term =
                        loss.attraction(simd, self.weights(simd, &edges[lane]), load(simd, &factors[lane]));
                    if L::sums_attraction(measures) {
                        values += term.value;
                    }
                    (factors[lane], totals_of[lane]) = (term.slope.to_array(), totals_of[lane] + term.slope);
                }
                for lane in 0..LANES {
                    let (origin, ends) =
                        (&own[members[lane] * width..][..width], self.ends(&edges[lane], points, width));
                    let (force, factors) = (&mut forces[members[lane] * width..][..width], factors[lane]);
                    for axes in 0..width {
                        let mut sums = [load(simd, &force[axes]), zero];
                        for at in 0..LANES {
                            let offset = load(simd, &origin[axes]) - load(simd, &ends[at][axes]);
                            sums[at % 2] = offset.mul_add(factors[at], sums[at % 2]);
                        }
                        force[axes] = (sums[0] + sums[1]).to_array();
                    }
                }
            }
            measured += f64::from(values.reduce_sum());
            // Backwards, so that a repeated member is left with the sum of its first lane.
            members
                .into_iter()
                .zip(totals(totals_of).to_array())
                .rev()
                .for_each(|(member, sum)| stiffness[member] = sum);
        }
        measured
    }
}

/// The sum of each vector, in one lane each.
#[inline(always)]
fn totals<S: Simd>(mut vectors: [f32x8<S>; LANES]) -> f32x8<S> {
    for count in [4, 2] {
        for place in 0..count {
            let (even, odd) = unzipped_halves(vectors[2 * place], vectors[2 * place + 1]);
            vectors[place] = even + odd;
        }
    }
    let (first, second) = (vectors[0].split(), vectors[1].split());
    first.0.combine(second.0) + first.1.combine(second.1)
}

/// The coordinates of eight points, one vector per axis.
#[inline(always)]
fn by_axis<'a, S: Simd, const D: usize, const STRIDE: usize>(
    simd: S,
    point: impl Fn(usize) -> &'a [f32; STRIDE],
) -> [f32x8<S>; D] {
    let mut axes = [splat(simd, 0.0); D];
    if STRIDE == 2 {
        // A point is loaded as one 64-bit value, and two shuffles within the halves of a vector take the axes apart.
        let pair = |lane: usize| {
            f64::from_bits(u64::from(point(lane)[0].to_bits()) | u64::from(point(lane)[1].to_bits()) << 32)
        };
        let first = f64x4::load_array(simd, [pair(0), pair(1), pair(4), pair(5)]).bitcast::<f32x8<S>>();
        let second = f64x4::load_array(simd, [pair(2), pair(3), pair(6), pair(7)]).bitcast::<f32x8<S>>();
        (axes[0], axes[1]) = unzipped_halves(first, second);
    } else {
        for (first, axes) in (0..).step_by(4).zip(axes.chunks_mut(4)) {
            let mut rows = [splat(simd, 0.0); 4];
            for (lane, row) in rows.iter_mut().enumerate() {
                let (low, high) = (&point(lane)[first..][..4], &point(lane + 4)[first..][..4]);
                *row = f32x4::from_slice(simd, low).combine(f32x4::from_slice(simd, high));
            }
            axes.copy_from_slice(&transposed_halves(rows)[..axes.len()]);
        }
    }
    axes
}
