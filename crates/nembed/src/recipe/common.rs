//! What the three methods share.

use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::graph::{Affinity, Supervision};
use crate::layout::{Objective, Optimizer};
use crate::objective::Density;
use crate::search::Search;
use crate::space::Preparation;
use crate::start::{Given, Start};
use crate::{Graph, Map, Observer, Result};

/// The most dimensions that a map may have. More is surely a mistake, such as the number of features.
const MAX_DIMS: usize = 1024;

/// How many neighbors of each point a fit keeps, for scores and local radii. It is UMAP's usual number.
pub(super) const KEPT_NEIGHBORS: usize = 15;

/// The standard deviation of a t-SNE or p-SNE start: so small that the map unfolds without knots.
pub(super) const START_SIZE: f32 = 1e-4;

/// What sets one method apart from the others.
pub(super) trait Recipe {
    /// Fails if a setting is out of range that the affinity, the objective and the optimizer do not check.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Fills in the automatic settings, and clamps those that are too large for so few points.
    fn resolve(&mut self, points: usize, observer: &dyn Observer) -> Result<()>;

    /// How many neighbors the affinities need; `None` for all pairs.
    fn neighbors(&self) -> Option<usize>;

    fn affinity(&self) -> Affinity;

    /// The caller's graph on the scale that the loss needs.
    fn adopt_graph(&self, graph: Graph) -> Graph {
        graph.normalized()
    }

    /// The factor on the global strength, by which one value suits every method. The term pulls harder on a smaller map.
    fn global_factor(&self) -> f64 {
        1.0
    }

    /// The standard deviation that a computed start is given.
    fn start_size(&self) -> f32 {
        START_SIZE
    }

    /// The same for the spectral start of `graph`.
    fn spectral_start_size(&self, _graph: &Graph, _: &dyn Observer) -> Result<f32> {
        Ok(self.start_size())
    }

    /// The start that the caller's layout stands for; `None` if it is all one point.
    fn adopt_layout(&self, layout: Map, graph: &Graph, seed: u64) -> Option<Map> {
        Some(Given::new(layout, seed)?.continued_or_sized(graph, self.start_size()))
    }

    /// The cost, without the terms of [`Common`].
    fn objective(&self) -> Result<Objective>;

    fn optimizer(&self) -> Optimizer;

    /// The optimizer for a descent from this kind of start.
    fn optimizer_from(&self, _: Start) -> Optimizer {
        self.optimizer()
    }
}

/// The settings that every method has.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Common {
    /// The map's dimension.
    pub dims: usize,
    /// The initial layout.
    pub start: Start,
    /// The layout for [`Start::Given`], one row per input row.
    #[serde(skip)]
    pub layout: Option<Map>,
    /// The seed of every random choice.
    pub seed: u64,
    /// How many threads to use; `None` for every core. The map does not depend on it.
    #[serde(skip)]
    pub threads: Option<usize>,
    /// From 0 to 1, how strongly the map keeps the distances between whole neighborhoods.
    pub global_strength: f64,
    /// What is done to the input first.
    pub preparation: Preparation,
    /// How hard the neighbor search tries.
    pub search: Search,
    /// How the samples' target guides the map, if they have one.
    pub supervision: Supervision,
    /// Whether and how the map keeps the data's density.
    pub density: Density,
}

impl Default for Common {
    fn default() -> Self {
        Self {
            dims: 2,
            start: Start::Pca,
            layout: None,
            seed: 42,
            threads: None,
            global_strength: 0.0,
            preparation: Preparation::default(),
            search: Search::Auto,
            supervision: Supervision::default(),
            density: Density::default(),
        }
    }
}

impl Common {
    /// A global strength that orders a map and costs next to no neighbors.
    pub const USUAL_GLOBAL_STRENGTH: f64 = 0.15;

    /// How many steps are added to an automatic number of them. As in umap-learn, the density term gets its own.
    pub(super) fn extra_steps(&self) -> usize {
        if self.density.has_effect() { 200 } else { 0 }
    }

    pub(super) fn check(&self, rows: usize) -> Result<()> {
        crate::layout::forces::check_size(rows)?;
        require("the number of components", self.dims as f64, 1.0..=MAX_DIMS as f64)?;
        require("global_strength", self.global_strength, 0.0..=1.0)?;
        self.preparation.check_smoothing()?;
        self.supervision.check()?;
        self.density.check()?;
        match (&self.layout, self.start) {
            (None, Start::Given) => reject!("init", "is a given layout, but none was given"),
            (Some(layout), Start::Given) if (layout.rows(), layout.cols()) != (rows, self.dims) => {
                let (given, wanted) =
                    (format!("{} × {}", layout.rows(), layout.cols()), format!("{rows} × {}", self.dims));
                reject!("init", "must be {wanted} (samples × components), not {given}")
            }
            (Some(layout), Start::Given) => crate::layout::forces::check_map(layout),
            _ => Ok(()),
        }
    }
}

/// A perplexity above half of the other points keeps fewer neighbors, and near all of them it makes the map a dot.
pub(super) fn clamp_perplexities(perplexities: &mut [f64], points: usize, observer: &dyn Observer) {
    let lowered = ((points - 1) as f64 / 2.0).max(1.0);
    for perplexity in perplexities.iter_mut().filter(|perplexity| **perplexity > lowered) {
        observer.notice(&format!(
            "perplexity {perplexity} is too high for {points} distinct samples; using {lowered:.1}"
        ));
        *perplexity = lowered;
    }
}

/// Beyond three times the perplexity, neighbors have next to no weight.
pub(super) fn neighbors_for(perplexities: &[f64]) -> usize {
    (3.0 * perplexities.iter().copied().fold(1.0, f64::max)).ceil() as usize
}
