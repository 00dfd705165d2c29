//! How much memory the stages of a fit take, beside the points themselves.

use super::method::Method;
use crate::objective::Regions;
use crate::space::Size;
use crate::{Error, Graph, Metric, Result, Start, memory};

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
    pub(super) fn require_memory(&self, size: Size, done: Done) -> Result<()> {
        let count = size.points;
        let remedy = match (self.affinity_neighbors(), self) {
            (Some(_), _) => "use fewer neighbors, or fit on a sample and place the rest",
            (None, Self::Psne(psne)) if psne.published => {
                "use the default p-SNE in perplexity mode, which is sparse"
            }
            (None, Self::Psne(_)) => "use perplexity mode (s_mode \"perplexity\"), which is sparse",
            (None, _) => "use the automatic method, which is sparse",
        };
        let pairs = if self.affinity_neighbors().is_none() { " over all pairs" } else { "" };
        let job = format!("{}{pairs} of {count} samples", self.name());
        memory::require(self.need(size, done), job, remedy).map_err(|mut error| {
            if let Error::Memory { limit, remedy, .. } = &mut error {
                remedy.extend(
                    self.most_points(size, *limit as f64)
                        .map(|most| format!(" (about {most} samples would fit)")),
                );
            }
            error
        })
    }

    /// The most points like those of `size` whose whole fit takes no more than `room`, to two digits.
    fn most_points(&self, size: Size, room: f64) -> Option<usize> {
        let fits = |&points: &usize| {
            let values = size.values * points as f64 / size.points as f64;
            self.need(Size { points, values, unmade: 4.0 * values }, Done::Points) <= room
        };
        let round = (0..8).flat_map(|zeros| (10..100).map(move |digits| digits * 10usize.pow(zeros)));
        round.take_while(fits).last()
    }

    /// The starts that read the graph expand it.
    fn keeps_graph_rounded(&self, points: usize, k: usize) -> bool {
        Graph::is_rounded(points, k, &self.affinity())
            && matches!(self.common().start, Start::Pca | Start::Random | Start::StudentT)
            && self.metric() != Metric::Precomputed
    }

    fn need(&self, Size { points, values, unmade }: Size, done: Done) -> f64 {
        let count = points as f64;
        // An edge is 8 bytes as a neighbor. The graph and its packed copy each hold it again, and about 60% of the
        // edges in the other direction too. Rounding halves both. Of the rest that a point takes, the spectral start
        // needs the most.
        let (lists, graph) = match self.affinity_neighbors_among(points) {
            Some(k) => {
                let k = k.min(points);
                let bytes = if self.keeps_graph_rounded(points, k) { 6.5 } else { 13.0 };
                (8.0 * count * k as f64, bytes * count * k as f64)
            }
            None => (0.0, 8.0 * count * count),
        };
        let regions = if self.common().global_strength > 0.0 { Regions::bytes(points) } else { 0.0 };
        let layout = graph + regions + count * (450.0 + 32.0 * self.common().dims as f64);
        let search = lists + 10.0 * values;
        FIXED
            + unmade
            + match done {
                Done::Points => search.max(graph + layout),
                Done::Neighbors => graph + layout - lists,
                Done::Graph => layout,
            }
    }
}
