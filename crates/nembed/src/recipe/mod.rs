//! The three methods: each a dissimilarity, an affinity and an objective over the shared stages.

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::forces::Repulsion;
use crate::init::Start;
use crate::neighbors::Search;
use crate::optimize::{Cost, Schedule};
use crate::prepare::{Preparation, Prepared};
use crate::{Csr, Data, Map, Metric, Neighbors, Observer, Result, Stage};

/// The settings that every method has.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
    /// From 0 to 1, how strongly the map is pulled towards the PCA layout.
    pub global_strength: f64,
    /// What is done to the input first.
    pub preparation: Preparation,
    /// How hard the neighbor search tries.
    pub search: Search,
}

/// t-SNE.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tsne {
    /// The settings that every method has.
    pub common: Common,
    /// How samples are compared.
    pub metric: Metric,
    /// The effective number of neighbors; the affinities of several are averaged.
    pub perplexities: Vec<f64>,
    /// The course of the descent.
    pub schedule: Schedule,
    /// How the repulsion is computed. [`Repulsion::Exact`] also takes all pairs as neighbors.
    pub repulsion: Repulsion,
    /// The Barnes-Hut opening angle.
    pub angle: f64,
}

/// How p-SNE turns divergences into affinities.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SMode {
    /// Each sample's kernel is set to this perplexity; the affinities of several are averaged.
    Perplexity(Vec<f64>),
    /// exp(−weight · D) over all pairs.
    WeightExp(f64),
}

/// p-SNE.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Psne {
    /// The settings that every method has.
    pub common: Common,
    /// [`Metric::Poisson`] (the published one) or [`Metric::Adjusted`].
    pub divergence: Metric,
    /// How divergences become affinities.
    pub s_mode: SMode,
    /// The weight of the group lasso on the map's axes.
    pub gamma: f64,
    /// The course of the descent.
    pub schedule: Schedule,
    /// How the repulsion is computed.
    pub repulsion: Repulsion,
    /// Follow the published package step by step: all pairs, no gains, no exaggeration, a subgradient.
    pub published: bool,
}

/// UMAP. The settings have umap-learn's meanings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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

/// Any of the three methods.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// p-SNE.
    Psne(Psne),
    /// t-SNE.
    Tsne(Tsne),
    /// UMAP.
    Umap(Umap),
}

/// Prepared points and their neighbors: the part of a fit that several fits can share.
#[derive(Debug, Clone)]
pub struct Neighborhood<'a> {
    /// The points.
    pub prepared: Prepared<'a>,
    /// Their neighbors.
    pub neighbors: Cow<'a, Neighbors>,
}

/// A map, and how it was made.
#[derive(Debug, Clone)]
pub struct Fit<'a> {
    /// One row per input row.
    pub map: Map,
    /// The settings, with every automatic or clamped one as it was used.
    pub method: Method,
    /// The start that was really used.
    pub start: Start,
    /// How many steps were taken.
    pub iterations: usize,
    /// The final KL divergence or Hellinger distance; `None` for UMAP.
    pub divergence: Option<f64>,
    /// The cost along the way: at every step of p-SNE, at intervals for t-SNE, never for UMAP.
    pub history: Vec<Cost>,
    /// Z = Σ 1 / (1 + |yᵢ − yⱼ|²) over all ordered pairs of points in the final map; `None` for UMAP.
    pub partition: Option<f64>,
    /// The symmetric affinities between the points.
    pub graph: Csr<'static>,
    /// The points, with up to 15 of their nearest neighbors.
    pub neighborhood: Neighborhood<'a>,
    /// Where the time went.
    pub timings: Vec<(Stage, Duration)>,
}

impl Method {
    /// Maps `data`.
    pub fn fit<'a>(&self, _data: &'a Data, _observer: &dyn Observer) -> Result<Fit<'a>> {
        todo!()
    }
}
