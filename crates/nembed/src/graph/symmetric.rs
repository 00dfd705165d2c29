//! Joining the two directions of each edge.

use std::array::from_fn;
use std::ops::Range;

use super::coding::Coding;
use super::rounded::Rounded;
use super::rows::Rows;
use crate::parallel::Parallel;
use crate::simd::vectorized;
use crate::{Csr, Dense, Neighbors, Progress, Result};

/// Rows per task: enough to repay the taking of a task, and few enough to share a small graph among threads.
pub(super) const TASK_ROWS: usize = 256;

/// How an edge is held in `N` words, the first of which has its end. Many edges are `N` *planes* of words.
trait Form<const N: usize>: Copy + Sync {
    fn edge(self, end: u32, weight: f32) -> [u32; N];
    fn end(self, first: u32) -> u32;
    fn weight(self, edge: [u32; N]) -> f32;

    /// Writes an edge after the first `len` of a `row`, and counts it unless it is weightless.
    #[inline(always)]
    fn push(self, row: &mut [[u32; N]], len: &mut usize, end: u32, weight: f32) {
        let edge = self.edge(end, weight);
        row[*len] = edge;
        *len += usize::from(self.weight(edge) > 0.0);
    }
}

#[derive(Clone, Copy)]
struct Exact;

impl Form<2> for Exact {
    #[inline(always)]
    fn edge(self, end: u32, weight: f32) -> [u32; 2] {
        [end, weight.to_bits()]
    }

    #[inline(always)]
    fn end(self, first: u32) -> u32 {
        first
    }

    #[inline(always)]
    fn weight(self, [_, bits]: [u32; 2]) -> f32 {
        f32::from_bits(bits)
    }
}

impl Form<1> for Coding {
    #[inline(always)]
    fn edge(self, end: u32, weight: f32) -> [u32; 1] {
        [self.code(weight) | end]
    }

    #[inline(always)]
    fn end(self, first: u32) -> u32 {
        first & self.end_mask
    }

    #[inline(always)]
    fn weight(self, [word]: [u32; 1]) -> f32 {
        Coding::weight(self, word)
    }
}

/// The graph of a square table of directed weights.
pub(super) fn table(
    table: Dense,
    combine: impl Fn(f32, f32) -> f32 + Sync,
    progress: &Progress,
) -> Result<Csr<'static>> {
    let rows = table.rows();
    let assembled = assemble(rows, rows * rows, progress, &|range, band| {
        for row in range {
            band.rows.add(rows, [0; 2], |edges| {
                let mut len = 0;
                for (col, &weight) in table.row(row).iter().enumerate() {
                    Exact.push(
                        edges,
                        &mut len,
                        col as u32,
                        combine(weight, table.values()[col * rows + row]),
                    );
                }
                len
            });
        }
    });
    assembled.map(matrix)
}

/// The graph of neighbor lists whose `distances` have become directed weights.
pub(super) fn exact(
    mut lists: Neighbors,
    combine: impl Fn(f32, f32) -> f32 + Sync,
    progress: &Progress,
) -> Result<Csr<'static>> {
    sort_by_index(&mut lists, Exact, progress)?;
    let planes = [lists.indices, lists.distances.into_iter().map(f32::to_bits).collect()];
    Directed { k: lists.k, planes, form: Exact }.joined(Exact, combine, progress).map(matrix)
}

/// As [`exact`] in half of the memory, for directed weights of at most 1.
pub(super) fn rounded(
    mut lists: Neighbors,
    combine: impl Fn(f32, f32) -> f32 + Sync,
    progress: &Progress,
) -> Result<Rounded> {
    let [form, coding] = [1.0, combine(1.0, 1.0)].map(|heaviest| Coding::new(lists.rows(), heaviest));
    sort_by_index(&mut lists, form, progress)?;
    let directed = Directed { k: lists.k, planes: [lists.into_parts().0], form };
    let (offsets, [words]) = directed.joined(coding, combine, progress)?;
    Ok(Rounded::new(coding, offsets, words))
}

/// Where each row begins, and the planes.
type Assembled<const N: usize> = (Vec<u64>, [Vec<u32>; N]);

fn matrix((offsets, [ends, bits]): Assembled<2>) -> Csr<'static> {
    Csr::from_sorted(offsets.len() - 1, offsets, ends, bits.into_iter().map(f32::from_bits).collect())
}

/// Sorts each list by its ends, and puts each edge's first word in the place of its end.
fn sort_by_index<const N: usize>(
    lists: &mut Neighbors,
    form: impl Form<N>,
    progress: &Progress,
) -> Result<()> {
    let (k, rows) = (lists.k, lists.rows());
    let tasks = lists.indices.chunks_mut(TASK_ROWS * k).zip(lists.distances.chunks_mut(TASK_ROWS * k));
    tasks.enumerate().par_try_for_each(|(task, (indices, weights))| {
        let mut keys = Vec::with_capacity(k);
        for (row, (indices, weights)) in
            (task * TASK_ROWS..).zip(indices.chunks_mut(k).zip(weights.chunks_mut(k)))
        {
            keys.clear();
            keys.extend(
                indices
                    .iter()
                    .zip(weights.iter())
                    .map(|(&index, weight)| u64::from(index) << 32 | u64::from(weight.to_bits())),
            );
            crate::sort::sort_keys(&mut keys);
            let is_sound = vectorized!(_ => {
                let mut is_sound = ((keys[k - 1] >> 32) as usize) < rows;
                for ((index, weight), &key) in indices.iter_mut().zip(&mut *weights).zip(&keys) {
                    (*index, *weight) = ((key >> 32) as u32, f32::from_bits(key as u32));
                    is_sound &= *index != row as u32;
                }
                indices.iter().zip(&indices[1..]).for_each(|(index, next)| is_sound &= index < next);
                for (index, &weight) in indices.iter_mut().zip(&*weights) {
                    *index = form.edge(*index, weight)[0];
                }
                is_sound
            });
            ensure!(is_sound, "the neighbors of sample {row} are not {k} distinct other samples")?;
        }
        progress.check()
    })
}

/// `k` edges from each point, sorted by their ends.
struct Directed<const N: usize, F> {
    k: usize,
    planes: [Vec<u32>; N],
    form: F,
}

impl<const N: usize, F: Form<N>> Directed<N, F> {
    fn joined(
        self,
        into: F,
        combine: impl Fn(f32, f32) -> f32 + Sync,
        progress: &Progress,
    ) -> Result<Assembled<N>> {
        let edges = self.planes[0].len();
        assemble(edges / self.k, 2 * edges, progress, &|range, band| {
            self.gather(range.clone(), &mut band.incoming);
            let Incoming { edges, starts, .. } = &band.incoming;
            for (row, span) in range.zip(starts.windows(2)) {
                let incoming = &edges[span[0]..span[1]];
                band.rows.add(self.k + incoming.len(), [0; N], |edges| {
                    let mut len = 0;
                    self.merge(row, incoming, |end, out, inward| {
                        into.push(edges, &mut len, end, combine(out, inward))
                    });
                    len
                });
            }
        })
    }

    #[inline(always)]
    fn edges(&self, span: Range<usize>) -> impl Fn(usize) -> [u32; N] {
        let planes: [&[u32]; N] = from_fn(|plane| &self.planes[plane][span.clone()]);
        move |place| from_fn(|plane| planes[plane][place])
    }

    /// Finds the edges into `targets`.
    fn gather(&self, targets: Range<usize>, Incoming { edges, starts, spans }: &mut Incoming<N>) {
        let (form, first, end) = (self.form, targets.start as u32, targets.end as u32);
        starts.clear();
        starts.resize(targets.len() + 2, 0);
        spans.clear();
        vectorized!(_ => for words in self.planes[0].chunks_exact(self.k) {
            let (mut before, mut inside) = (0, 0);
            for &word in words {
                before += u32::from((form.end(word) as i32) < first as i32);
                inside += u32::from((form.end(word) as i32) < end as i32);
            }
            spans.push((before, inside - before));
            for &word in &words[before as usize..inside as usize] {
                starts[(form.end(word) - first) as usize + 2] += 1;
            }
        });
        (1..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
        edges.resize(starts.pop().unwrap_or(0), [0; N]);
        for (source, &(before, count)) in spans.iter().enumerate() {
            let start = source * self.k + before as usize;
            for mut edge in (0..count as usize).map(self.edges(start..start + count as usize)) {
                let target = form.end(edge[0]);
                let next = &mut starts[(target - first) as usize + 1];
                edge[0] ^= target ^ source as u32;
                edges[*next] = edge;
                *next += 1;
            }
        }
    }

    /// Visits each end of a row's own and `incoming` edges, with the weights of both directions. No branch depends on the
    /// data, as it would be mispredicted half of the time.
    #[inline(always)]
    fn merge(&self, row: usize, incoming: &[[u32; N]], mut visit: impl FnMut(u32, f32, f32)) {
        let (form, own) = (self.form, self.edges(row * self.k..(row + 1) * self.k));
        let kept =
            |edge: [u32; N], take: bool| form.weight(edge.map(|word| word & u32::from(take).wrapping_neg()));
        let (mut out, mut inward) = (0, 0);
        while out < self.k && inward < incoming.len() {
            let (leaving, arriving) = (own(out), incoming[inward]);
            let (target, source) = (form.end(leaving[0]), form.end(arriving[0]));
            let (take_out, take_in) = (target <= source, source <= target);
            visit(target.min(source), kept(leaving, take_out), kept(arriving, take_in));
            out += usize::from(take_out);
            inward += usize::from(take_in);
        }
        (out..self.k).map(own).for_each(|edge| visit(form.end(edge[0]), form.weight(edge), 0.0));
        incoming[inward..].iter().for_each(|&edge| visit(form.end(edge[0]), 0.0, form.weight(edge)));
    }
}

/// The edges into one band of rows.
#[derive(Default)]
struct Incoming<const N: usize> {
    /// With their sources for ends, by target and then source.
    edges: Vec<[u32; N]>,
    /// Where each target's edges begin.
    starts: Vec<usize>,
    /// Each source's first edge into the band, and how many it has.
    spans: Vec<(u32, u32)>,
}

/// What one thread holds of some consecutive rows of the result.
#[derive(Default)]
struct Band<const N: usize> {
    rows: Rows<[u32; N]>,
    incoming: Incoming<N>,
}

/// Builds the graph one band per thread at a time, so that only a twelfth of it per thread is ever held twice.
fn assemble<const N: usize>(
    rows: usize,
    most_edges: usize,
    progress: &Progress,
    fill: &(dyn Fn(Range<usize>, &mut Band<N>) + Sync),
) -> Result<Assembled<N>> {
    let threads = rayon::current_num_threads();
    let band_rows = rows.div_ceil(12usize.next_multiple_of(threads)).max(1);
    let mut bands: Vec<Band<N>> = (0..threads).map(|_| Band::default()).collect();
    // Zeros that are never written cost no memory.
    let (mut offsets, mut planes, mut edges) = (vec![0], from_fn(|_| vec![0; most_edges]), 0);
    let mut free: [&mut [u32]; N] = planes.each_mut().map(Vec::as_mut_slice);
    for first in (0..rows).step_by(band_rows * threads) {
        bands.iter_mut().enumerate().par_try_for_each(|(number, band)| {
            let start = rows.min(first + number * band_rows);
            let range = start..rows.min(start + band_rows);
            band.rows.clear();
            fill(range.clone(), band);
            progress.advance(range.len())
        })?;
        let mut copies = Vec::new();
        for Band { rows, .. } in &bands {
            offsets.extend(rows.ends.iter().map(|end| (edges + end) as u64));
            let values = rows.values();
            edges += values.len();
            for (plane, free) in free.iter_mut().enumerate() {
                copies.push((free.split_off_mut(..values.len()).unwrap_or_default(), values, plane));
            }
        }
        copies.into_iter().par_for_each(|(words, edges, plane)| {
            words.iter_mut().zip(edges).for_each(|(word, edge)| *word = edge[plane.min(N - 1)]);
        });
    }
    for plane in &mut planes {
        plane.truncate(edges);
        plane.shrink_to_fit();
    }
    Ok((offsets, planes))
}
