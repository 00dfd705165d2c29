//! The attraction of a graph, with variance reduction if most steps visit only a sample of its edges.
//!
//! As in SVRG, the sample tells how the force has changed since the map y₀ of the last visit of all edges:
//!
//! ```text
//! all(y) ≈ all(y₀) + λ (sample(y) − sample(y₀))
//! ```
//!
//! Here λ is the point's ratio of the two stiffnesses. The estimate is exact at rest, so the minima are those of the whole
//! graph. An edge is drawn with a chance in proportion to its weight, and made heavier to match. The heaviest edges alone
//! would not do: they are short, so they miss the pull between regions, and the map shakes.

use super::attraction::Edges;
use super::positions::{TASK_POINTS, Vectors};
use crate::graph::{Coding, Rows};
use crate::objective::Loss;
use crate::parallel::Parallel;
use crate::simd::vectorized;
use crate::{Graph, Progress, Result};

/// A point's sample has this many edges times the root of the mean degree, which is 36 at the usual perplexity. With
/// half as many the map shakes.
const DRAWN: f32 = 3.2;
/// The most that λ may be. A sample that missed a point's short edges would otherwise magnify its noise without limit.
const STEEPEST: f32 = 4.0;

/// How much of the graph a step visits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visit {
    /// The sample of the edges, if there is one. The first visit cannot be this.
    Sample,
    All,
    /// All the edges, with the sum of their values.
    Measure,
}

pub(crate) struct Attractor {
    all: Edges,
    sample: Option<Sample>,
}

struct Sample {
    edges: Edges,
    /// For each coordinate, λ and all(y₀) − λ sample(y₀).
    slopes: Vectors,
    intercepts: Vectors,
    /// The sum of all the edges' values, over that of the sample's.
    value_ratio: f64,
}

/// [`Edges::pull`] for some loss and map.
type Pull<'a> = &'a (dyn Fn(&Edges, usize, &mut [f32], &mut [f32; TASK_POINTS]) -> f64 + Sync);

impl Attractor {
    /// Packs `graph` so that its point `order[i]` is point `i`; `ranks` is the inverse of `order`.
    pub fn new(
        graph: &Graph,
        (order, ranks): (&[u32], &[u32]),
        dims: usize,
        samples_edges: bool,
        progress: &Progress,
    ) -> Result<Self> {
        if !samples_edges {
            return Ok(Self { all: Edges::pack(graph, order, ranks, progress)?, sample: None });
        }
        let (coding, per_point) =
            (graph.coding(), DRAWN * (graph.edges() as f32 / graph.points() as f32).sqrt());
        // Each point's rank, with the weight from which it draws every edge. One word for both is one cache miss.
        let points = Vec::from_iter(
            graph.degrees().iter().zip(ranks).map(|(degree, rank)| coding.code(degree / per_point) | rank),
        );
        let split = |row: u32, words: &[u32], [all, sample]: &mut [Rows<u32>; 2]| {
            all.add(words.len(), 0, |all| {
                all.iter_mut().zip(words).for_each(|(end, word)| *end = points[(word & coding.end_mask) as usize]);
                sample.add(words.len(), 0, |sample| vectorized!(_ => draw_row(coding, (row, points[row as usize]), words, all, sample)));
                words.len()
            });
        };
        let [all, edges] = Edges::split(graph, coding, order, &split, progress)?;
        let [slopes, intercepts] = [(); 2].map(|()| Vectors::zeros(order.len(), dims));
        Ok(Self { all, sample: Some(Sample { edges, slopes, intercepts, value_ratio: 0.0 }) })
    }

    /// From now on every edge is visited at every step.
    pub fn stop_sampling(&mut self) {
        self.sample = None;
    }

    /// Sets `forces` to the attraction, and returns the sum of its values if [`Loss::sums_attraction`].
    pub fn pull(&mut self, loss: impl Loss, visit: Visit, positions: &Vectors, forces: &mut Vectors) -> f64 {
        self.pull_by(visit, forces, &|edges, task, forces, stiffness| {
            edges.pull(loss, visit == Visit::Measure, positions, task, forces, stiffness)
        })
    }

    fn pull_by(&mut self, visit: Visit, forces: &mut Vectors, pull: Pull) -> f64 {
        let (all, stride, in_full) = (&self.all, forces.stride, visit != Visit::Sample);
        let Some(Sample { edges, slopes, intercepts, value_ratio }) = &mut self.sample else {
            let tasks = forces.tasks_mut().enumerate();
            return tasks.par_sum(|(task, forces)| pull(all, task, forces, &mut [0.0; TASK_POINTS]));
        };
        let tasks = forces.tasks_mut().zip(slopes.tasks_mut()).zip(intercepts.tasks_mut());
        let values = tasks.enumerate().par_map(|(task, ((forces, slopes), intercepts))| {
            let [mut stiffness, mut full_stiffness] = [[0.0; TASK_POINTS]; 2];
            let mut values = [pull(edges, task, forces, &mut stiffness), 0.0];
            if in_full {
                values[1] = pull(all, task, intercepts, &mut full_stiffness);
                for (point, slopes) in slopes.chunks_exact_mut(stride).enumerate() {
                    slopes.fill((full_stiffness[point] / stiffness[point].max(1e-37)).min(STEEPEST));
                }
            }
            vectorized!(_ => for ((force, slope), intercept) in forces.iter_mut().zip(&*slopes).zip(intercepts) {
                *intercept -= if in_full { slope * *force } else { 0.0 };
                *force = slope * *force + *intercept;
            });
            values
        });
        let [sampled, whole] = [0, 1].map(|kind| values.iter().map(|sums| sums[kind]).sum::<f64>());
        if in_full && sampled != 0.0 {
            *value_ratio = whole / sampled;
        }
        sampled * *value_ratio
    }
}

/// Turns the points at the `ends` of a row's `words` into its renumbered edges. Writes those that it draws to `sample`, and
/// returns how many they are.
#[inline(always)]
fn draw_row(
    coding: Coding,
    (row, own): (u32, u32),
    words: &[u32],
    ends: &mut [u32],
    sample: &mut [u32],
) -> usize {
    let mask = coding.end_mask;
    for ((&word, end), drawn) in words.iter().zip(ends).zip(&mut *sample) {
        let (weight, certain, rank) = (word & !mask, own.min(*end) & !mask, *end & mask);
        let is_drawn = draw(row, word & mask) * coding.weight(certain) < coding.weight(weight);
        (*end, *drawn) = (weight | rank, if is_drawn { weight.max(certain) | rank } else { 0 });
    }
    let mut kept = 0;
    for place in 0..sample.len() {
        let word = sample[place];
        sample[kept] = word;
        kept += usize::from(word != 0);
    }
    kept
}

/// A number from 0 to 1 that is the same for both directions of an edge. Uneven draws would make the forces circulate.
#[inline(always)]
fn draw(a: u32, b: u32) -> f32 {
    let mixed = a.min(b).wrapping_mul(0x9e37_79b1) ^ a.max(b);
    let mixed = (mixed ^ mixed >> 16).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ mixed >> 13).wrapping_mul(0xc2b2_ae35) >> 8) as i32 as f32 / (1 << 24) as f32
}
