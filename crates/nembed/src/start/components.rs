//! The connected components of an affinity graph.

use std::ops::Range;

use crate::linalg::laplacian::Graph;
use crate::{Csr, Progress, Result};

/// An edge with less than this share of the weight at both its ends does not connect them. Its eigenvalue
/// would be lost in the rounding of single precision.
const NEGLIGIBLE: f32 = 1e-6;

/// A graph's nodes in breadth-first order, which also brings neighbors close together in memory.
pub struct Components<'a> {
    graph: &'a Csr<'a>,
    /// What makes the mean degree 1.
    scale: f32,
    order: Vec<u32>,
    /// Each node's place in `order`.
    places: Vec<u32>,
    /// The part of `order` that each component takes, largest first.
    pub spans: Vec<Range<usize>>,
    /// The most edges between a component's first node and any other, in any component.
    deepest: usize,
}

impl<'a> Components<'a> {
    pub fn find(edges: &'a crate::Graph, progress: &Progress) -> Result<Self> {
        const UNSEEN: u32 = u32::MAX;
        let (graph, len, degrees) = (edges.weights(), edges.points(), edges.degrees());
        let (mut order, mut places, mut spans) = (Vec::with_capacity(len), vec![UNSEEN; len], Vec::new());
        let mut deepest = 0;
        for root in 0..len {
            if places[root] != UNSEEN {
                continue;
            }
            let (first, mut next) = (order.len(), order.len());
            places[root] = first as u32;
            order.push(root as u32);
            let (mut depth, mut level_end) = (0, first + 1);
            while let Some(&node) = order.get(next) {
                if next == level_end {
                    (depth, level_end) = (depth + 1, order.len());
                }
                edges.prefetch(&order[next..]);
                let degree = degrees[node as usize];
                for (other, weight) in graph.entries(node as usize) {
                    if places[other] == UNSEEN && weight > NEGLIGIBLE * degree.min(degrees[other]) {
                        places[other] = order.len() as u32;
                        order.push(other as u32);
                    }
                }
                next += 1;
                if next % 4096 == 0 {
                    progress.check()?;
                }
            }
            spans.push(first..next);
            deepest = deepest.max(depth);
        }
        spans.sort_by_key(|span| std::cmp::Reverse(span.len()));
        let total: f64 = degrees.iter().map(|&degree| f64::from(degree)).sum();
        Ok(Self { graph, scale: (len as f64 / total).min(1e30) as f32, order, places, spans, deepest })
    }

    /// The nodes of one component.
    pub fn nodes(&self, span: &Range<usize>) -> &[u32] {
        &self.order[span.clone()]
    }

    /// Whether most nodes are in components that are long and thin.
    ///
    /// A component of m neighborhoods is about m steps across if it is a curve, 2√m to 4√m if it is a sheet, and
    /// fewer if it has more dimensions.
    pub fn are_curves(&self, progress: &Progress) -> Result<bool> {
        /// Over √m; just more than any sheet has.
        const THIN: f64 = 5.0;
        /// In a shorter component, a few edges at its rim would decide.
        const FEWEST_STEPS: usize = 20;
        let mut along_curves = 0;
        for span in self.spans.iter().take_while(|span| span.len() > FEWEST_STEPS) {
            let edges: usize =
                self.nodes(span).iter().map(|&node| self.graph.span(node as usize).len()).sum();
            let neighborhoods = (span.len() as f64).powi(2) / edges as f64;
            let is_long = |steps: usize| steps >= FEWEST_STEPS && steps as f64 > THIN * neighborhoods.sqrt();
            // Any two nodes are joined by way of the first, which mostly settles it without a second search.
            if is_long(2 * self.deepest) && is_long(self.steps_across(span, progress)?) {
                along_curves += span.len();
            }
        }
        Ok(2 * along_curves > self.order.len())
    }

    /// The most edges between a component's last node, which lies at its rim, and any other.
    fn steps_across(&self, span: &Range<usize>, progress: &Progress) -> Result<usize> {
        let (mut is_seen, mut front, mut steps) =
            (vec![false; span.len()], vec![self.order[span.end - 1]], 0);
        is_seen[span.len() - 1] = true;
        loop {
            progress.check()?;
            let mut is_new = |&node: &u32| {
                let place = (self.places[node as usize] as usize).wrapping_sub(span.start);
                is_seen.get_mut(place).is_some_and(|is_seen| !std::mem::replace(is_seen, true))
            };
            let ends = front.iter().flat_map(|&node| self.graph.row(node as usize).0);
            front = ends.copied().filter(&mut is_new).collect();
            if front.is_empty() {
                return Ok(steps);
            }
            steps += 1;
        }
    }

    /// One component as a graph of its own, numbered as [`Components::nodes`] lists it.
    pub fn subgraph(&self, span: &Range<usize>, progress: &Progress) -> Result<Graph> {
        let nodes = self.nodes(span);
        let size = |node: usize| self.graph.span(nodes[node] as usize).len();
        Graph::new(
            nodes.len(),
            size,
            |node, edges| {
                for (other, weight) in self.graph.entries(nodes[node] as usize) {
                    let (other, weight) =
                        ((self.places[other] as usize).wrapping_sub(span.start), weight * self.scale);
                    // Weights that could make a product subnormal would only slow it down.
                    if other < nodes.len() && other != node && weight > 1e-20 {
                        edges.push(other as u32, weight);
                    }
                }
            },
            progress,
        )
    }
}
