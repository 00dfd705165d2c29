//! Clusters on the graph of a fit.
//!
//! Leiden's algorithm divides any graph, that of pure noise too. So unless a resolution is given, its clusters are
//! only candidates, and the samples' values decide which of them stay.

mod leiden;
mod partition;
mod shape;
mod support;

use crate::error::require_positive;
use crate::samples::Labels;
use crate::{Dense, Graph, Observer, Points, Progress, Result, Stage, memory};

/// The name of a column of clusters.
pub const COLUMN: &str = "cluster";
/// At this resolution a small group is a piece of its own, even if most of its edges lead into a large cluster.
const FINE: f64 = 8.0;

/// A cluster for each sample. They are numbered from 0 by falling size.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Clusters {
    /// Each sample's cluster.
    pub codes: Vec<u32>,
    /// How many samples each cluster has.
    pub sizes: Vec<usize>,
    /// For each cluster, whether a gap parts it from every other. If not, it is a slice of a continuum.
    pub is_island: Vec<bool>,
    /// The modularity of the graph under these clusters, at the given resolution or else at 1.
    pub modularity: f64,
}

impl Clusters {
    /// Clusters `points` by their `graph`. With a `resolution` this is plain Leiden, which finds more clusters at
    /// a higher one. Without, it keeps only the splits that the points' values support.
    pub fn find(
        points: &Points,
        graph: &Graph,
        resolution: Option<f64>,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        resolution.map_or(Ok(()), check_resolution)?;
        ensure!(graph.points() == points.count(), "the graph is not that of these points")?;
        let (edges, count) = (graph.weights(), points.count());
        let need = 16.0 * edges.values().len() as f64 + 400.0 * count as f64;
        memory::require(need, format!("clustering {count} samples"), "fit on a sample and place the rest")?;
        let progress = Progress::new(observer, Stage::Cluster, 3);
        let gamma = resolution.unwrap_or(1.0);
        let mut partition = leiden::communities(edges, gamma, leiden::MOST_ROUNDS, seed, &progress)?;
        progress.advance(1)?;
        let coordinates: Option<Dense> = points.coordinates(seed, &progress)?;
        match (&coordinates, resolution) {
            (Some(coordinates), None) => {
                let pieces = leiden::communities(edges, FINE, 1, seed, &progress)?;
                partition = shape::join_overlapping(partition, edges, coordinates);
                partition = shape::free_small_islands(&partition, &pieces, coordinates, &progress)?;
                partition = support::supported(&partition, edges, coordinates, points, &progress)?;
            }
            (None, None) => observer.notice(
                "a graph alone cannot tell which splits are real, so the clusters are Leiden's at `resolution=1`",
            ),
            _ => {}
        }
        progress.advance(1)?;
        let (partition, sizes) = partition.by_size(&points.copies.counts());
        let between = partition.contract(edges);
        let clusters = Self {
            codes: points.copies.point_of_row.iter().map(|&point| partition.codes[point as usize]).collect(),
            sizes,
            is_island: shape::islands(&partition, &between, coordinates.as_ref()),
            modularity: partition.modularity(&between, gamma),
        };
        progress.advance(1).map(|()| clusters)
    }

    /// The clusters as labels, named [`COLUMN`].
    pub fn labels(&self) -> Labels {
        let classes = (0..self.sizes.len()).map(|code| code.to_string()).collect();
        Labels { name: COLUMN.into(), classes, codes: self.codes.clone() }
    }
}

/// Fails unless `resolution` can be used.
pub fn check_resolution(resolution: f64) -> Result<()> {
    require_positive("resolution", resolution)
}
