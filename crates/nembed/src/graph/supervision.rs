//! Letting labels shape a graph.
//!
//! The edges are first weighed by how well their ends' labels agree. Each point's edges are then scaled back up,
//! so that a point among others of another class still has neighbors.

use serde::{Deserialize, Serialize};

use super::affinity::Affinity;
use super::merge::merged;
use super::weighted::Graph;
use crate::error::require;
use crate::random::Rng;
use crate::samples::{Target, UNLABELED};
use crate::search::{Search, nearest};
use crate::{Csr, Dense, Metric, Neighbors, Observer, Result};

/// The membership of an edge that only one of the data's and the numbers' graphs has, in the other. Zero would
/// cut nearly every edge.
const ABSENT: f32 = 1e-3;
/// An edge with less than this share of the heaviest at both of its ends is dropped, since it would only cost time.
const FAINTEST: f32 = 1e-6;

/// How a [`Target`] guides the map. The settings have the meanings of umap-learn's `target_*`.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Supervision {
    /// From 0, where the data decides the most, to 1, where the target does. `None` is [`Supervision::WEIGHT`].
    pub weight: Option<f64>,
    /// How targets are compared.
    pub metric: TargetMetric,
    /// For numbers, the size of a neighborhood among them, the sample included; `None` for that of the data.
    pub neighbors: Option<usize>,
}

/// How two samples' targets are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TargetMetric {
    /// Categorical for classes and for one column of whole numbers, and else Euclidean.
    #[default]
    Auto,
    /// They are equal or not.
    Categorical,
    /// √Σ (x − y)².
    Euclidean,
    /// Σ |x − y|.
    Manhattan,
}

impl Supervision {
    /// The weight that balances the data and the target.
    pub const WEIGHT: f64 = 0.5;

    pub(crate) fn check(&self) -> Result<()> {
        require("target_weight", self.weight.unwrap_or(Self::WEIGHT), 0.0..=1.0)?;
        require("target_n_neighbors", self.neighbors.unwrap_or(2) as f64, 2.0..)
    }

    /// `target`, unless it labels no sample.
    pub(crate) fn admit(&self, target: Target, observer: &dyn Observer) -> Result<Option<Target>> {
        if target.codes(self.metric_for(&target)?.is_none()).iter().any(|&code| code != UNLABELED) {
            return Ok(Some(target));
        }
        observer.notice(&format!("no sample has a label in {:?}, so the map is not supervised", target.name));
        Ok(None)
    }

    /// The metric of `target`'s numbers; `None` if they are classes.
    fn metric_for(&self, target: &Target) -> Result<Option<Metric>> {
        match self.metric {
            TargetMetric::Categorical => Ok(None),
            TargetMetric::Auto if target.is_discrete() => Ok(None),
            _ if target.are_codes => reject!(
                "target_metric",
                "compares numbers, and {:?} holds classes; leave it out",
                target.name
            ),
            TargetMetric::Manhattan => Ok(Some(Metric::Manhattan)),
            _ => Ok(Some(Metric::Euclidean)),
        }
    }
}

impl Graph {
    /// This graph of `affinity` on `k` neighbors, as `target` shapes it. That has one row per point.
    pub(crate) fn supervised(
        self,
        target: &Target,
        settings: &Supervision,
        (affinity, k): (&Affinity, usize),
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (metric, weight) = (settings.metric_for(target)?, settings.weight.unwrap_or(Supervision::WEIGHT));
        let codes = target.codes(metric.is_none());
        if codes.iter().all(|&code| code == UNLABELED) {
            return Ok(self);
        }
        // The edges are held expanded, weighed and restored.
        crate::memory::require(
            24.0 * self.edges() as f64,
            "a supervised graph",
            "fit on a sample and place the rest",
        )?;
        let weighed = match metric {
            None => self.by_classes(&codes, weight),
            Some(metric) => {
                let k = settings.neighbors.map_or(k, |size| size - 1);
                self.by_numbers(&graph_of_numbers(target, &codes, metric, k, seed, observer)?, weight)
            }
        };
        Ok(self.restored(&weighed, affinity))
    }

    /// As in umap-learn, an edge between two classes is weakened by exp(−2.5 / (1 − weight)), and one with an
    /// unlabeled end by exp(−1).
    fn by_classes(&self, codes: &[u32], weight: f64) -> Csr<'static> {
        let (between, unknown) = ((-2.5 / (1.0 - weight)).max(-30.0).exp() as f32, (-1.0f32).exp());
        merged(self.weights(), Self::empty(0).weights(), &|a, b, weight, _| match (codes[a], codes[b]) {
            (UNLABELED, _) | (_, UNLABELED) => weight * unknown,
            (a, b) if a != b => weight * between,
            _ => weight,
        })
    }

    /// The fuzzy intersection: a product of the two memberships, with the lesser side's raised to a power below 1.
    fn by_numbers(&self, numbers: &Csr, weight: f64) -> Csr<'static> {
        let roots: Vec<f32> = row_maxima(self.weights()).into_iter().map(f32::sqrt).collect();
        let [of_data, of_target] =
            [1.0 - weight, weight].map(|side| (side / weight.max(1.0 - weight)) as f32);
        merged(self.weights(), numbers, &|a, b, data, target| {
            (data / (roots[a] * roots[b])).max(ABSENT).powf(of_data) * target.max(ABSENT).powf(of_target)
        })
    }

    /// `weighed`, with each point's heaviest edge at 1 for UMAP, and otherwise its sum as in this graph.
    fn restored(&self, weighed: &Csr, affinity: &Affinity) -> Self {
        let (maxima, is_fuzzy) = (row_maxima(weighed), matches!(affinity, Affinity::Fuzzy { .. }));
        let sum = |graph: &Csr, point: usize| crate::simd::sum(graph.row(point).1);
        let factors =
            Vec::from_iter((0..self.points()).map(|point| sum(self.weights(), point) / sum(weighed, point)));
        let graph = Self::of_symmetric(merged(weighed, Self::empty(0).weights(), &|a, b, weight, _| {
            let (out, back) = (weight / maxima[a], weight / maxima[b]);
            match is_fuzzy {
                _ if out.max(back) < FAINTEST => 0.0,
                true => (out + back - out * back).min(1.0),
                false => weight * (factors[a] + factors[b]),
            }
        }));
        if is_fuzzy { graph } else { graph.normalized() }
    }
}

fn row_maxima(weights: &Csr) -> Vec<f32> {
    (0..weights.rows()).map(|row| weights.row(row).1.iter().copied().fold(0.0, f32::max)).collect()
}

/// The fuzzy graph of each labeled point's `k` nearest by their numbers. Equal numbers share one of `codes`.
///
/// Only the distinct values are searched, since a search among many equal ones would be quadratic.
fn graph_of_numbers(
    target: &Target,
    codes: &[u32],
    metric: Metric,
    k: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Csr<'static>> {
    let labeled = Vec::from_iter((0..codes.len() as u32).filter(|&point| codes[point as usize] != UNLABELED));
    let (k, mut rng) = (k.min(labeled.len() - 1), Rng::new(seed, u64::from_le_bytes(*b"targets.")));
    if k == 0 {
        return Ok(Graph::empty(codes.len()).into_weights());
    }
    crate::memory::require(
        32.0 * k as f64 * labeled.len() as f64,
        "the graph of the targets",
        "lower target_n_neighbors",
    )?;
    let code_of = |place: u32| codes[labeled[place as usize] as usize] as usize;
    let mut groups = vec![Vec::new(); (0..labeled.len() as u32).map(code_of).max().unwrap_or(0) + 1];
    rng.permutation(labeled.len()).into_iter().for_each(|place| groups[code_of(place)].push(place));
    let distinct = target.gather(&Vec::from_iter(groups.iter().map(|group| labeled[group[0] as usize])));
    let near = match k.min(groups.len() - 1) {
        0 => Neighbors::zeros(0, 0),
        count => nearest(&unit_range(&distinct.values).into(), count, metric, Search::Auto, seed, observer)?,
    };

    let (mut indices, mut distances) = (Vec::new(), Vec::new());
    for place in 0..labeled.len() as u32 {
        let ((others, lengths), end) = (near.row(code_of(place)), indices.len() + k);
        let others = others.iter().map(|&other| other as usize).zip(lengths.iter().copied());
        for (group, distance) in std::iter::once((code_of(place), 0.0)).chain(others) {
            let (before, after) = groups[group].split_at(rng.below(groups[group].len()));
            let members = after.iter().chain(before).filter(|&&member| member != place);
            indices.extend(members.take(end - indices.len()));
            distances.resize(indices.len(), distance);
        }
    }
    let fuzzy = Affinity::Fuzzy { local_connectivity: 1.0, mix: 1.0 };
    let (starts, ends, weights) =
        Graph::from_neighbors(Neighbors { k, indices, distances }, &fuzzy, observer)?
            .into_weights()
            .into_parts();
    let offsets =
        (0..=codes.len() as u32).map(|point| starts[labeled.partition_point(|&other| other < point)]);
    Ok(Csr::from_sorted(
        codes.len(),
        offsets.collect(),
        ends.iter().map(|&end| labeled[end as usize]).collect(),
        weights,
    ))
}

/// `values` from the first row's, over the largest of those, so that times and the like survive single precision.
fn unit_range(values: &Dense<f64>) -> Dense<'static> {
    let halves = Dense::from_fn(values.rows(), values.cols(), |row, col| {
        values.row(row)[col] / 2.0 - values.row(0)[col] / 2.0
    });
    let largest = halves.values().iter().fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    halves.map(|value| (value / largest) as f32)
}
