//! Clusters on the graph of a fit, at three nested levels.
//!
//! Leiden's algorithm divides any graph, that of pure noise too. So unless a resolution is given, its clusters are
//! only candidates, and a split stands if it holds on points that did not define its direction.

mod clusters;
mod evidence;
mod islets;
mod joining;
mod leiden;
mod levels;
mod margins;
mod nearest;
mod partition;
mod splits;
mod stability;
mod witnesses;

use std::sync::OnceLock;

pub use self::clusters::{COLUMN, Clusters, Level};
use self::leiden::MOST_ROUNDS;
use self::levels::Nodes;
use self::nearest::List;
use self::partition::Partition;
use self::witnesses::Witnesses;
use crate::error::require_positive;
use crate::parallel::once;
use crate::{Graph, Observer, Points, Progress, Result, Stage, memory};

/// The clusters of a fit at each of [`Level::ALL`], or at one resolution.
#[derive(Debug)]
pub struct Hierarchy {
    levels: Vec<Clusters>,
    resolution: Option<f64>,
    seed: u64,
    /// What the levels were found on, and what is resampled. Plain Leiden clusters are found without them.
    nodes: OnceLock<Nodes>,
    stability: OnceLock<Vec<Vec<f64>>>,
}

impl Hierarchy {
    /// Clusters `points` by their `graph`. With a `resolution` there is one level, of plain Leiden clusters, which are more
    /// at a higher one.
    pub fn find(
        points: &Points,
        graph: &Graph,
        resolution: Option<f64>,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        resolution.map_or(Ok(()), check_resolution)?;
        ensure!(graph.points() == points.count(), "the graph is not that of these points")?;
        let (count, wide, progress) =
            (points.count(), graph.weights(), Progress::new(observer, Stage::Cluster, 3));
        let need = 16.0 * graph.edges() as f64 + 1000.0 * count as f64;
        memory::require(need, format!("clustering {count} samples"), "fit on a sample and place the rest")?;
        let coordinates = points.coordinates(seed, &progress)?;
        let (near, is_mutual) = {
            let mut lists = List::of_all(wide, coordinates.as_ref(), &progress)?;
            // A few consecutive samples are each other's nearest without being a group.
            if points.time_neighbors().is_none_or(|in_time| in_time.span() == 1) {
                islets::cut(&mut lists, points);
            }
            nearest::graph(&lists)
        };
        progress.advance(1)?;

        let nodes = OnceLock::new();
        let (partitions, levels) = if let Some(resolution) = resolution {
            (
                vec![leiden::communities(wide, resolution, MOST_ROUNDS, seed, &progress)?],
                &[Level::Default][..],
            )
        } else {
            if coordinates.is_none() {
                observer
                    .notice("a graph alone cannot tell which splits are real, so the clusters are Leiden's");
            }
            let nodes = once(&nodes, || Nodes::new(wide, &near, seed, &progress))?;
            let witnesses =
                coordinates.map(|own| Witnesses::new(points, own, seed, &progress)).transpose()?;
            let partitions = nodes.levels(witnesses.as_ref(), seed, &progress)?;
            (partitions.iter().map(|groups| nodes.of_points.grouped(groups)).collect(), &Level::ALL[..])
        };
        progress.advance(1)?;
        let graphs = (wide, &near, &is_mutual[..]);
        let levels =
            clusters::described(&partitions, levels, &points.copies, graphs, resolution.unwrap_or(1.0));
        progress.advance(1)?;
        Ok(Self { levels, resolution, seed, nodes, stability: OnceLock::new() })
    }

    /// The levels, the coarsest first.
    pub fn levels(&self) -> &[Clusters] {
        &self.levels
    }

    /// The place of [`Level::Default`] among the levels.
    pub fn default_level(&self) -> usize {
        self.levels.len() / 2
    }

    /// The resolution, if one was given.
    pub fn resolution(&self) -> Option<f64> {
        self.resolution
    }

    /// For each level, each cluster's mean Jaccard index with the most similar cluster that is found in 80% of the data.
    /// It is computed once, from the `points` and the `graph` that were clustered.
    pub fn stability(&self, points: &Points, graph: &Graph, observer: &dyn Observer) -> Result<&[Vec<f64>]> {
        let are_ours = points.samples() == self.levels[0].codes.len() && graph.points() == points.count();
        ensure!(are_ours, "the clusters are not those of these points")?;
        let compute = || {
            let (wide, progress) =
                (graph.weights(), Progress::new(observer, Stage::Cluster, stability::RESAMPLES));
            let nodes = once(&self.nodes, || Nodes::new(wide, wide, self.seed, &progress))?;
            let coordinates =
                self.resolution.map_or_else(|| points.coordinates(self.seed, &progress), |_| Ok(None))?;
            let witnesses =
                coordinates.map(|own| Witnesses::new(points, own, self.seed, &progress)).transpose()?;
            let cluster = |nodes: &Nodes, seed: u64| match self.resolution {
                Some(resolution) => {
                    Ok(vec![leiden::communities(&nodes.wide, resolution, MOST_ROUNDS, seed, &progress)?])
                }
                None => nodes.levels(witnesses.as_ref(), seed, &progress).map(Vec::from),
            };
            let of_points = |level: &Clusters| Partition {
                codes: points.copies.first_row.iter().map(|&row| level.codes[row as usize]).collect(),
                count: level.sizes.len(),
            };
            let found = Vec::from_iter(self.levels.iter().map(of_points));
            stability::of(&found, (nodes, &points.copies.counts()), cluster, self.seed, &progress)
        };
        once(&self.stability, compute).map(Vec::as_slice)
    }
}

impl Clusters {
    /// The default level of [`Hierarchy::find`].
    pub fn find(
        points: &Points,
        graph: &Graph,
        resolution: Option<f64>,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let mut found = Hierarchy::find(points, graph, resolution, seed, observer)?;
        Ok(found.levels.swap_remove(found.default_level()))
    }
}

/// Fails unless `resolution` can be used.
pub fn check_resolution(resolution: f64) -> Result<()> {
    require_positive("resolution", resolution)
}
