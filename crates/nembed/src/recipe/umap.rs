//! UMAP: a fuzzy graph, under cross-entropy with negative sampling.

use serde::{Deserialize, Serialize};

use super::common::{Common, Recipe};
use crate::error::require;
use crate::graph::{Affinity, Supervision};
use crate::layout::{Adam, Objective, Optimizer, Sampler, UpdateRule};
use crate::objective::{CrossEntropy, Curve};
use crate::start::{Given, are_curves};
use crate::{Graph, Map, Metric, Observer, Result, Start};

/// How many times an edge pulls for each set of negative samples, as in umap-learn 0.6.
const PULLS: f64 = 1.5;
/// So many epochs of full steps are enough for the clusters to form.
const FULL_STEP_EPOCHS: usize = 125;

/// UMAP. The settings have umap-learn's meanings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Umap {
    /// The settings that every method has.
    pub common: Common,
    /// How samples are compared.
    pub metric: Metric,
    /// The size of a neighborhood, the sample itself included.
    pub n_neighbors: usize,
    /// How close points may sit in the map.
    pub min_dist: f64,
    /// The scale of the map's kernel.
    pub spread: f64,
    /// The kernel 1 / (1 + a d²ᵇ) as `(a, b)`; `None` fits it to `min_dist` and `spread`.
    pub curve: Option<(f64, f64)>,
    /// How many steps to take; `None` chooses by size.
    pub epochs: Option<usize>,
    /// A factor on the step size.
    pub learning_rate: f64,
    /// Repelling pairs per attracting pair.
    pub negative_sample_rate: usize,
    /// A factor on the repulsion.
    pub repulsion_strength: f64,
    /// From the fuzzy intersection (0) to the fuzzy union (1) of the two directions of an edge.
    pub set_op_mix_ratio: f64,
    /// How many neighbors are fully connected to each sample.
    pub local_connectivity: f64,
}

impl Default for Umap {
    fn default() -> Self {
        let supervision = Supervision { weight: Some(Supervision::WEIGHT), ..Supervision::default() };
        Self {
            common: Common { start: Start::Auto, supervision, ..Common::default() },
            metric: Metric::Euclidean,
            n_neighbors: 15,
            min_dist: 0.1,
            spread: 1.0,
            curve: None,
            epochs: None,
            learning_rate: 1.0,
            negative_sample_rate: 5,
            repulsion_strength: 1.0,
            set_op_mix_ratio: 1.0,
            local_connectivity: 1.0,
        }
    }
}

impl Umap {
    fn kernel(&self) -> Result<Curve> {
        let fitted = Curve::fitted(self.min_dist, self.spread)?;
        self.curve.map_or(Ok(fitted), |(a, b)| Curve::new(a, b))
    }
}

impl Recipe for Umap {
    fn check(&self) -> Result<()> {
        require("repulsion_strength", self.repulsion_strength, 0.0..=1e6)?;
        require("negative_sample_rate", self.negative_sample_rate as f64, 0.0..=1e4)?;
        require("n_neighbors", self.n_neighbors as f64, 2.0..)
    }

    fn resolve(&mut self, points: usize, observer: &dyn Observer) -> Result<()> {
        if self.n_neighbors > points {
            observer.notice(&format!(
                "n_neighbors {} is more than the {points} distinct samples; using {points}",
                self.n_neighbors
            ));
            self.n_neighbors = points;
        }
        self.curve = Some(self.kernel()?.parameters());
        // umap-learn takes 500 epochs up to 10,000 points and 200 above, but with noisier samples. From 6,000 points
        // on, this keeps the work constant until it reaches the fewest that the clusters need.
        self.epochs.get_or_insert(
            usize::div_ceil(500 * 6000, points).clamp(FULL_STEP_EPOCHS, 500) + self.common.extra_steps(),
        );
        Ok(())
    }

    fn neighbors(&self) -> Option<usize> {
        Some(self.n_neighbors.saturating_sub(1))
    }

    fn affinity(&self) -> Affinity {
        Affinity::Fuzzy { local_connectivity: self.local_connectivity, mix: self.set_op_mix_ratio }
    }

    fn adopt_graph(&self, graph: Graph) -> Graph {
        graph.saturated()
    }

    /// That of umap-learn's start, which fills a square of side 10.
    fn global_factor(&self) -> f64 {
        0.1
    }

    fn start_size(&self) -> f32 {
        (3.0 * self.spread) as f32
    }

    /// A curve grows longer than a start of the usual size lets it be, and then buckles and tears. With a deviation of
    /// 10, curves of 500 to 20,000 points stayed whole. At 30 the shorter ones broke into beads.
    fn spectral_start_size(&self, graph: &Graph, observer: &dyn Observer) -> Result<f32> {
        Ok(if are_curves(graph, observer)? { (10.0 * self.spread) as f32 } else { self.start_size() })
    }

    /// Adam's steps have a fixed length, so a layout of any size is centered and made 10 wide, as in umap-learn.
    fn adopt_layout(&self, layout: Map, _: &Graph, seed: u64) -> Option<Map> {
        Some(Given::new(layout, seed)?.widened(10.0))
    }

    fn objective(&self) -> Result<Objective> {
        let repulsion = self.repulsion_strength * self.negative_sample_rate as f64 / PULLS;
        Ok(Objective::new(CrossEntropy::new(self.kernel()?, repulsion)?))
    }

    /// Long steps for many epochs let clusters wander from where PCA has them, and gain no local structure. So more
    /// epochs make the steps shorter, down to a quarter.
    fn optimizer_from(&self, start: Start) -> Optimizer {
        // The density term comes in the last steps, which are short enough already.
        // PCA that was asked for by name may be of a curve, which short steps tear.
        if start != Start::Pca || self.common.start == Start::Pca || self.common.density.has_effect() {
            return self.optimizer();
        }
        let share =
            (FULL_STEP_EPOCHS as f64 * self.spread / self.epochs.unwrap_or_default() as f64).clamp(0.25, 1.0);
        Self { learning_rate: self.learning_rate * share, ..self.clone() }.optimizer()
    }

    fn optimizer(&self) -> Optimizer {
        Optimizer {
            // Half as many samples, drawn by nearness, are less noisy than uniform ones. Their weight makes up the number.
            sampler: Sampler::Negative {
                rate: self.negative_sample_rate.div_ceil(2),
                seed: self.common.seed,
            },
            rule: UpdateRule::Adam(Adam {
                epochs: self.epochs.unwrap_or_default(),
                learning_rate: self.learning_rate,
            }),
        }
    }
}
