//! What a caller's layout needs before a map can start from it.

use super::finish::{self, BULK};
use crate::linalg::quantile;
use crate::{Graph, Map};

/// A caller's layout that tells its points apart.
pub(crate) struct Given {
    layout: Map,
    /// How far the bulk of the points is from their median, and from the origin.
    radius: f32,
    extent: f32,
    seed: u64,
}

impl Given {
    /// `None` if nearly all of `layout` is one point, which says nothing of where to start.
    pub fn new(layout: Map, seed: u64) -> Option<Self> {
        let bulk = |middle: &[f32]| quantile(finish::radii(&layout, middle), BULK);
        let (radius, extent) = (bulk(&finish::middle(&layout)), bulk(&vec![0.0; layout.cols()]));
        (radius > 0.0).then_some(Self { layout, radius, extent, seed })
    }

    /// For t-SNE and p-SNE: the layout itself if a descent can go on from it, and else its shape at a deviation of
    /// `size`.
    pub fn continued_or_sized(self, graph: &Graph, size: f32) -> Map {
        /// In widths of the kernel. A finished map's edges are about 2 long. Much longer ones pull too weakly to bring
        /// neighbors together in a run.
        const LONGEST_EDGE: f32 = 5.0;
        /// Over √points. A finished map has about 1, so a layout of this extent is on another scale.
        const LARGEST_EXTENT: f32 = 20.0;
        let is_precise = self.radius > 1e-7 && self.radius > 1e-3 * self.extent;
        let is_near = self.extent < LARGEST_EXTENT * (self.layout.rows() as f32).sqrt();
        if is_precise && is_near && !self.is_flat() && median_edge(&self.layout, graph) < LONGEST_EDGE {
            return self.layout;
        }
        self.finished().map(|value| value * size)
    }

    /// For UMAP: the layout centered and `width` wide, with its far points pulled in.
    pub fn widened(self, width: f32) -> Map {
        let mut layout = if self.is_flat() { self.finished() } else { self.layout };
        finish::pull_in(&mut layout);
        let ranges = ranges(&layout);
        let widest = ranges.iter().map(|(low, high)| high - low).fold(f32::MIN_POSITIVE, f32::max);
        Map::from_fn(layout.rows(), layout.cols(), |row, col| {
            (layout.row(row)[col] - ranges[col].0.midpoint(ranges[col].1)) / widest * width
        })
    }

    /// No force acts along an axis on which all points agree, so the map would never use it.
    fn is_flat(&self) -> bool {
        ranges(&self.layout).iter().any(|(low, high)| low == high)
    }

    fn finished(mut self) -> Map {
        finish::finish(&mut self.layout, self.seed);
        self.layout
    }
}

/// Each axis's least and greatest value.
fn ranges(layout: &Map) -> Vec<(f32, f32)> {
    let widen = |(low, high): (f32, f32), &value: &f32| (low.min(value), high.max(value));
    let range =
        |col: usize| layout.values()[col..].iter().step_by(layout.cols()).fold((f32::MAX, f32::MIN), widen);
    (0..layout.cols()).map(range).collect()
}

/// The length that half of the weight of a sample of the graph's edges is within.
fn median_edge(layout: &Map, graph: &Graph) -> f32 {
    /// So many fix a median to a few percent.
    const ROWS: usize = 1000;
    let mut edges = Vec::new();
    for row in (0..layout.rows()).step_by(layout.rows().div_ceil(ROWS)) {
        let length = |other: usize| crate::linalg::distance(layout.row(row), layout.row(other));
        edges.extend(graph.weights().entries(row).map(|(other, weight)| (length(other), f64::from(weight))));
    }
    edges.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = edges.iter().map(|edge| edge.1).sum::<f64>() / 2.0;
    let passes_half = |edge: &&(f32, f64)| {
        left -= edge.1;
        left <= 0.0
    };
    edges.iter().find(passes_half).map_or(0.0, |edge| edge.0)
}
