//! The force kernels one at a time, for measuring them.

use super::law::PlainKl;
use super::positions::{Vectors, inverse, spatial_order};
use super::repeller::Repeller;
use super::{Curve, DEFAULT_ANGLE, Edges, Repulsion, check_graph, sampled};
use crate::{Csr, Map, Progress, Result};

/// A map and its graph as a descent holds them. Each call does one step's work of one kernel.
pub struct Kernels {
    positions: Vectors,
    forces: Vectors,
    edges: Edges,
    repeller: Repeller,
}

impl Kernels {
    /// Sorts the points and packs the edges.
    pub fn new(graph: &Csr, map: &Map, method: Repulsion) -> Result<Self> {
        check_graph(graph, map)?;
        method.check(map.cols())?;
        let positions = Vectors::from_map(map);
        let order = spatial_order(&positions);
        Ok(Self {
            positions: positions.selected(&order),
            forces: positions.zeros_like(),
            edges: Edges::pack(graph, &order, &inverse(&order), 0.0, &Progress::unwatched())?.0,
            repeller: Repeller::new(method, DEFAULT_ANGLE, map.rows(), map.cols()),
        })
    }

    /// t-SNE's attraction along every edge.
    pub fn attract(&mut self) {
        self.edges.pull(PlainKl, &self.positions, &mut self.forces);
    }

    /// t-SNE's repulsion. Returns Z.
    pub fn repel(&mut self) -> Result<f64> {
        self.repeller.push(&self.positions, &mut self.forces, &Progress::unwatched())
    }

    /// UMAP's repulsion from `samples` random points each.
    pub fn repel_sampled(&mut self, samples: usize) {
        sampled::push(Curve::new(1.58, 0.9), samples, 0, &self.positions, &mut self.forces);
    }
}
