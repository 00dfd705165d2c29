//! The graph, and how it is made from neighbors or from the caller's weights.

use std::ops::Range;

use super::affinity::Affinity;
use super::coding::{Coding, MAX_POINTS};
use super::merge::merged;
use super::rounded::Rounded;
use super::symmetric::{self, TASK_ROWS};
use crate::parallel::Parallel;
use crate::simd::{largest_magnitude, prefetch, prefetch_line, vectorized};
use crate::{Csr, Dense, Neighbors, Observer, Progress, Result, Stage};

/// From so many neighbors in all, the affinities of t-SNE and p-SNE are rounded as the forces would round them.
/// That halves their memory, which for fewer is too little to matter.
const FEWEST_ROUNDED: usize = 1 << 22;

/// Symmetric weights from 0 to 1 between points, with none from a point to itself.
#[derive(Debug, Clone, PartialEq)]
pub struct Graph(Edges);

#[derive(Debug, Clone, PartialEq)]
enum Edges {
    Exact(Csr<'static>),
    Rounded(Rounded),
}

/// No points.
impl Default for Graph {
    fn default() -> Self {
        Self::empty(0)
    }
}

impl Graph {
    /// The caller's weights, which may have any scale. An edge's two directions are averaged, and the diagonal is
    /// ignored.
    pub fn new(weights: &Csr) -> Result<Self> {
        let (rows, cols) = (weights.rows(), weights.cols());
        ensure!(rows == cols, "a graph must be a square matrix, not {rows} × {cols}")?;
        let is_usable = weights.values().iter().all(|weight| (0.0..f32::INFINITY).contains(weight));
        ensure!(is_usable, "a graph's weights must be finite, and not negative")?;
        let mean = |row, col, out: f32, back: f32| if row == col { 0.0 } else { out / 2.0 + back / 2.0 };
        let graph = Self::of_symmetric(merged(weights, &weights.transposed(), &mean));
        ensure!(graph.edges() > 0, "the graph has no edge between two samples")?;
        let heaviest = graph.heaviest();
        Ok(if heaviest > 1.0 { graph.divided_by(heaviest.into()) } else { graph })
    }

    /// The graph of `affinity` on each row's neighbors. Their storage is reused, so they are taken by value.
    ///
    /// Under [`Affinity::Fuzzy`] an edge's weight is its membership. Under the others the weights are
    /// (p(j|i) + p(i|j)) / 2n, which sum to 1. From four million neighbors on, these are rounded to save memory: by up to
    /// 0.1% among 100,000 points, and 0.8% among a million.
    pub fn from_neighbors(
        mut neighbors: Neighbors,
        affinity: &Affinity,
        observer: &dyn Observer,
    ) -> Result<Self> {
        affinity.check()?;
        let (rows, k) = (neighbors.rows(), neighbors.k);
        let progress = Progress::new(observer, Stage::Affinities, 2 * rows);
        let total = weigh_rows(&mut neighbors.distances, k, affinity, &progress)?;
        let combine = affinity.combination(total);
        if Self::is_rounded(rows, k, affinity) {
            symmetric::rounded(neighbors, combine, &progress).map(|edges| Self(Edges::Rounded(edges)))
        } else {
            symmetric::exact(neighbors, combine, &progress).map(Self::of_symmetric)
        }
    }

    /// Whether [`Graph::from_neighbors`] rounds the graph of `k` neighbors for each of so many points.
    pub(crate) fn is_rounded(points: usize, k: usize, affinity: &Affinity) -> bool {
        points.saturating_mul(k) >= FEWEST_ROUNDED
            && points <= MAX_POINTS
            && !matches!(affinity, Affinity::Fuzzy { .. })
    }

    /// As [`Graph::from_neighbors`], over all pairs of a square table whose diagonal is ignored.
    pub(crate) fn from_all_pairs(
        mut table: Dense<'static>,
        affinity: &Affinity,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let rows = table.rows();
        let progress = Progress::new(observer, Stage::Affinities, 2 * rows);
        table.values_mut().iter_mut().step_by(rows + 1).for_each(|own| *own = f32::INFINITY);
        let total = weigh_rows(table.values_mut(), rows, affinity, &progress)?;
        symmetric::table(table, affinity.combination(total), &progress).map(Self::of_symmetric)
    }

    pub(crate) fn of_symmetric(weights: Csr<'static>) -> Self {
        Self(Edges::Exact(weights))
    }

    /// Points with no edges.
    pub(crate) fn empty(points: usize) -> Self {
        Self::of_symmetric(Csr::from_sorted(points, vec![0; points + 1], Vec::new(), Vec::new()))
    }

    /// How many points there are.
    pub fn points(&self) -> usize {
        self.offsets().len() - 1
    }

    /// How many edges there are, with both directions counted.
    pub fn edges(&self) -> usize {
        self.offsets()[self.points()] as usize
    }

    /// The weights, one row per point.
    pub fn weights(&self) -> &Csr<'static> {
        match &self.0 {
            Edges::Exact(weights) => weights,
            Edges::Rounded(edges) => edges.matrix(),
        }
    }

    /// The weights, one row per point.
    pub fn into_weights(self) -> Csr<'static> {
        match self.0 {
            Edges::Exact(weights) => weights,
            Edges::Rounded(edges) => edges.into_matrix(),
        }
    }

    /// The sum of each point's weights.
    pub(crate) fn degrees(&self) -> Vec<f32> {
        (0..self.points())
            .par_map_init(Vec::new, |scratch, row| crate::simd::sum(self.weights_in(self.span(row), scratch)))
    }

    /// What `measure` makes of each of some parts of the weights.
    pub(crate) fn by_parts<T: Send>(&self, measure: impl Fn(&[f32]) -> T + Sync) -> Vec<T> {
        // A part's decoded weights stay in the first-level cache.
        const PART: usize = 1 << 12;
        (0..self.edges()).step_by(PART).par_map_init(Vec::new, |scratch, start| {
            measure(self.weights_in(start..self.edges().min(start + PART), scratch))
        })
    }

    /// The sum of all the weights.
    pub(crate) fn mass(&self) -> f64 {
        self.by_parts(|weights| {
            weights.chunks(256).map(|part| f64::from(crate::simd::sum(part))).sum::<f64>()
        })
        .iter()
        .sum()
    }

    /// How [`Graph::words`] holds the edges.
    pub(crate) fn coding(&self) -> Coding {
        match &self.0 {
            Edges::Exact(_) => Coding::new(self.points(), self.heaviest()),
            Edges::Rounded(edges) => edges.coding,
        }
    }

    /// One point's edges under [`Graph::coding`].
    #[inline]
    pub(crate) fn words<'w>(&'w self, row: usize, coding: Coding, scratch: &'w mut Vec<u32>) -> &'w [u32] {
        match &self.0 {
            Edges::Exact(weights) => {
                let (ends, weights) = weights.row(row);
                scratch.resize(ends.len(), 0);
                vectorized!(_ => for ((word, end), &weight) in scratch.iter_mut().zip(ends).zip(weights) {
                    *word = coding.code(weight) | end;
                });
                scratch
            }
            Edges::Rounded(edges) => &edges.words[self.span(row)],
        }
    }

    /// Asks for what is soon needed of the points whose edges are about to be read, in this order.
    #[inline]
    pub(crate) fn prefetch(&self, coming: &[u32]) {
        // A point's offset is needed before its edges can be asked for.
        coming.get(12).inspect(|&&row| prefetch_line(&raw const self.offsets()[row as usize]));
        let Some(Range { start, end }) = coming.get(4).map(|&row| self.span(row as usize)) else { return };
        let len = (end - start).min(256);
        match &self.0 {
            Edges::Exact(weights) => {
                prefetch(weights.indices()[start..].as_ptr(), len);
                prefetch(weights.values()[start..].as_ptr(), len);
            }
            Edges::Rounded(edges) => prefetch(edges.words[start..].as_ptr(), len),
        }
    }

    /// The same graph with weights that sum to 1, as t-SNE and p-SNE need them.
    pub fn normalized(self) -> Self {
        let total = self.mass();
        // Dividing by what is 1 but for rounding would only change the last bits.
        let rounding = if matches!(self.0, Edges::Exact(_)) { 1e-5 } else { 1e-2 };
        if total == 0.0 || (total - 1.0).abs() < rounding { self } else { self.divided_by(total) }
    }

    /// The same graph with 1 as its heaviest weight, as UMAP needs it.
    pub fn saturated(self) -> Self {
        match self.heaviest() {
            0.0 => self,
            heaviest if heaviest > 1.0 - 1e-5 => self,
            heaviest => self.divided_by(heaviest.into()),
        }
    }

    /// Each edge's length −ln(weight / the heaviest), by which a graph stands in for distances.
    pub(crate) fn lengths(&self) -> Csr<'static> {
        let heaviest = f64::from(self.heaviest());
        self.weights().map(|weight| (heaviest / f64::from(weight)).ln() as f32).into_owned()
    }

    fn heaviest(&self) -> f32 {
        largest_magnitude(&self.by_parts(largest_magnitude))
    }

    fn offsets(&self) -> &[u64] {
        match &self.0 {
            Edges::Exact(weights) => weights.offsets(),
            Edges::Rounded(edges) => &edges.offsets,
        }
    }

    fn span(&self, row: usize) -> Range<usize> {
        self.offsets()[row] as usize..self.offsets()[row + 1] as usize
    }

    fn weights_in<'w>(&'w self, span: Range<usize>, scratch: &'w mut Vec<f32>) -> &'w [f32] {
        match &self.0 {
            Edges::Exact(weights) => &weights.values()[span],
            Edges::Rounded(edges) => {
                scratch.resize(span.len(), 0.0);
                edges.decode(span, scratch);
                scratch
            }
        }
    }

    fn divided_by(self, divisor: f64) -> Self {
        let (points, (offsets, ends, mut weights)) = (self.points(), self.into_weights().into_parts());
        weights.iter_mut().for_each(|weight| *weight = (f64::from(*weight) / divisor) as f32);
        Self::of_symmetric(Csr::from_sorted(points, offsets, ends, weights))
    }
}

/// Turns each row of dissimilarities into weights, and returns the sum of all the weights.
fn weigh_rows(values: &mut [f32], width: usize, affinity: &Affinity, progress: &Progress) -> Result<f64> {
    let sums = values.chunks_mut(TASK_ROWS * width.max(1)).par_try_map(|values| {
        let mut scratch = Vec::new();
        values.chunks_mut(width).for_each(|row| affinity.weigh(row, &mut scratch));
        progress.advance(values.len() / width)?;
        Ok(values.chunks(width).map(|row| f64::from(crate::simd::sum(row))).sum::<f64>())
    });
    let total: f64 = sums?.iter().sum();
    if total > 0.0 { Ok(total) } else { bail!("no two samples are at a finite distance") }
}
