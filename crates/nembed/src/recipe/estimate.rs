//! How much memory the stages of a fit take, beside the points themselves.

use super::method::Method;
use crate::objective::Regions;
use crate::{Graph, Matrix, Metric, Result, Start, memory};

/// What a fit has been through when its memory is checked.
#[derive(Debug, Clone, Copy)]
pub(super) enum Done {
    Points,
    Neighbors,
    Graph,
}

/// Threads' stacks and scratch, the mesh, and what the allocator holds back.
const FIXED: f64 = 64e6;

impl Method {
    /// Fails unless the stages that are left fit in memory.
    pub(super) fn require_memory(&self, points: &Matrix, done: Done) -> Result<()> {
        let count = points.rows();
        let remedy = match (self.affinity_neighbors(), self) {
            (Some(_), _) => "use fewer neighbors, or fit on a sample and place the rest",
            (None, Self::Psne(psne)) if psne.published => {
                "use the default p-SNE in perplexity mode, which is sparse"
            }
            (None, Self::Psne(_)) => "use perplexity mode (s_mode \"perplexity\"), which is sparse",
            (None, _) => "use the automatic method, which is sparse",
        };
        let pairs = if self.affinity_neighbors().is_none() { " over all pairs" } else { "" };
        memory::require(self.need(points, done), format!("{}{pairs} of {count} samples", self.name()), remedy)
    }

    /// The starts that read the graph expand it.
    fn keeps_graph_rounded(&self, points: usize, k: usize) -> bool {
        Graph::is_rounded(points, k, &self.affinity())
            && matches!(self.common().start, Start::Pca | Start::Random | Start::StudentT)
            && self.metric() != Metric::Precomputed
    }

    fn need(&self, points: &Matrix, done: Done) -> f64 {
        let count = points.rows() as f64;
        // An edge is 8 bytes as a neighbor. The graph and its packed copy each hold it again, and about 60% of the
        // edges in the other direction too. Rounding halves both. Of the rest that a point takes, the spectral start
        // needs the most.
        let (lists, graph) = match self.affinity_neighbors() {
            Some(k) => {
                let k = k.min(points.rows());
                let bytes = if self.keeps_graph_rounded(points.rows(), k) { 6.5 } else { 13.0 };
                (8.0 * count * k as f64, bytes * count * k as f64)
            }
            None => (0.0, 8.0 * count * count),
        };
        let regions = if self.common().global_strength > 0.0 { Regions::bytes(points.rows()) } else { 0.0 };
        let layout = graph + regions + count * (450.0 + 32.0 * self.common().dims as f64);
        let search = lists + 10.0 * points.values().len() as f64;
        FIXED
            + match done {
                Done::Points => search.max(graph + layout),
                Done::Neighbors => graph + layout - lists,
                Done::Graph => layout,
            }
    }
}
