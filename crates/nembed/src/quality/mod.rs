//! How faithful a map is to its data. Scores take any tool's map, and memory linear in the samples.

mod check;
mod distances;
mod folds;
mod gaps;
mod labels;
mod local;
mod pairs;
mod shape;
#[cfg(test)]
mod tests;
pub mod thinning;

use serde::{Deserialize, Serialize};

pub use self::check::NEIGHBORS;
pub(crate) use self::check::check_labels;
use self::check::{check_map, check_neighbors};
pub use self::folds::{FOLDS, are_consecutive, folds};
pub use self::labels::{are_unordered, held_out_accuracy, held_out_r2, label_accuracy, label_r2};
pub use self::local::{LocalScores, local_scores, recall_by_sample};
pub use self::pairs::{DistanceBin, PAIR_SAMPLES, Pairs};
pub use self::shape::{axis_agreement, tears};
use crate::observer::Quiet;
use crate::samples::Labels;
use crate::search::{Index, Search};
use crate::space::Preparation;
use crate::{Data, Dense, Metric, Neighborhood, Observer, Points, Result, Samples};

/// The space in which a map is judged, and how samples are drawn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// How input samples are compared. The map's distances are always Euclidean.
    pub metric: Metric,
    /// What is done to the input first. Copies of a row are always kept apart.
    pub preparation: Preparation,
    /// The size of a neighborhood.
    pub neighbors: usize,
    /// The seed of the samples of rows, and of the order of ties.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            metric: Metric::Euclidean,
            preparation: Preparation::default(),
            neighbors: NEIGHBORS,
            seed: 42,
        }
    }
}

/// Every score of one map. `None` is a score that this input does not define.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scores {
    /// The space they were measured in, with the neighborhood size as it was used.
    pub settings: Settings,
    /// How many samples the three neighborhood scores were measured on, each against all samples.
    pub scored_samples: usize,
    /// The share of a sample's true neighbors that are among its neighbors in the map.
    pub neighbor_recall: f64,
    /// 1 if neighbors in the map are neighbors in the input, about 0.5 by chance. `None` for a graph.
    pub trustworthiness: Option<f64>,
    /// 1 if neighbors in the input are neighbors in the map, about 0.5 by chance.
    pub continuity: f64,
    /// The share of the links to true neighbors that cross empty space in the map; 0 if it tears nothing.
    pub false_gaps: f64,
    /// Pearson's r of input and map distances. `None` for a graph, or if either is constant.
    pub distance_correlation: Option<f64>,
    /// Spearman's ρ of the same.
    pub distance_rank_correlation: Option<f64>,
    /// How often the vote of a sample's neighbors in the map gives its label. `None` without labels.
    pub label_accuracy: Option<f64>,
}

/// Scores `map`, which has one row per row of `data`. `labels` holds a class number or [`crate::samples::UNLABELED`] per row.
pub fn score(
    data: &Data,
    map: &Dense,
    labels: Option<&[u32]>,
    settings: &Settings,
    observer: &dyn Observer,
) -> Result<Scores> {
    score_samples(Samples::new(data.view()), map, labels, settings, observer)
}

/// As [`score`], after correcting any batches of the `samples`.
pub fn score_samples(
    samples: Samples,
    map: &Dense,
    labels: Option<&[u32]>,
    settings: &Settings,
    observer: &dyn Observer,
) -> Result<Scores> {
    check_map(map, samples.data.rows())?;
    labels.map_or(Ok(()), |labels| check_labels(labels, samples.data.rows()))?;
    let Settings { metric, neighbors, seed, .. } = *settings;
    check_neighbors(neighbors)?;
    let preparation = Preparation { keep_copies: true, ..settings.preparation.clone() };
    let points = Points::fit(samples, &preparation, metric, seed, observer)?;
    Ok(score_points(&points, &[map], labels, settings, observer)?.swap_remove(0).0)
}

/// How well `batches` mix among so many `neighbors` in `map`, within any `preserved` condition, as in [`crate::space::Mixing`].
pub fn batch_mixing(
    map: &Dense,
    (batches, preserved): (&Labels, Option<&Labels>),
    neighbors: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<f64> {
    check_map(map, batches.codes.len())?;
    check_neighbors(neighbors)?;
    let quiet = Quiet(observer);
    let points = Points::as_given(map.view().into(), Metric::Euclidean, seed, &quiet)?;
    Neighborhood::new(points, neighbors, Search::Auto, seed, &quiet)?.mixing_within(batches, preserved)
}

/// As [`score`], for one point a sample and for each of `maps`, with the pairs that were measured.
pub(crate) fn score_points(
    points: &Points,
    maps: &[&Dense],
    labels: Option<&[u32]>,
    settings: &Settings,
    observer: &dyn Observer,
) -> Result<Vec<(Scores, Pairs)>> {
    let (neighbors, seed, quiet) = (settings.neighbors, settings.seed, Quiet(observer));
    let index = Index::new(points, Search::Auto, seed, &quiet)?;
    let locals = local::local_scores_of_each((points, &index), maps, neighbors, seed, observer)?;
    let pairs = Pairs::measure_each(points, maps, PAIR_SAMPLES, seed, observer)?;
    let (rows, k) = (gaps::sample(points.count(), seed), locals[0].neighbors);
    let links = gaps::links(&rows, &index.query(&points.gather(&rows), k + 1, &quiet)?, k, |place| place);
    let score = |((map, local), pairs): ((&&Dense, LocalScores), Pairs)| {
        let accuracy = labels.map(|labels| label_accuracy(map, labels, neighbors, seed, observer));
        let scores = Scores {
            false_gaps: gaps::false_gaps(&links, map, seed, observer)?,
            settings: Settings { neighbors: k, ..settings.clone() },
            scored_samples: local.samples,
            neighbor_recall: local.recall,
            trustworthiness: local.trustworthiness,
            continuity: local.continuity,
            distance_correlation: pairs.correlation(),
            distance_rank_correlation: pairs.rank_correlation(),
            label_accuracy: accuracy.transpose()?.flatten(),
        };
        Ok((scores, pairs))
    };
    maps.iter().zip(locals).zip(pairs).map(score).collect()
}

/// The main scores, from small samples.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct QuickScores {
    /// The dissimilarity that they were measured with.
    pub metric: Metric,
    /// The size of a neighborhood.
    pub neighbors: usize,
    /// As [`Scores::neighbor_recall`], against the neighbors that were given.
    pub neighbor_recall: f64,
    /// As [`Scores::false_gaps`].
    pub false_gaps: f64,
    /// As [`Scores::distance_correlation`].
    pub distance_correlation: Option<f64>,
}

/// The scores for a run's summary, at a small share of the run's cost.
///
/// `map` has one row per input row.
pub fn quick_scores(
    neighborhood: &Neighborhood,
    map: &Dense,
    seed: u64,
    observer: &dyn Observer,
) -> Result<QuickScores> {
    let Neighborhood { points, neighbors } = neighborhood;
    check_map(map, points.samples())?;
    let (map, metric) = (map.gather(&points.copies.first_row), points.space.metric());
    if map.rows() == 1 {
        return Ok(QuickScores {
            metric,
            neighbors: 0,
            neighbor_recall: 1.0,
            false_gaps: 0.0,
            distance_correlation: None,
        });
    }
    // The pairs grow with the square of this, and must stay a small share of the fit.
    let pair_samples = (map.rows() / 16).clamp(500, 2000);
    let rows = gaps::sample(map.rows(), seed);
    let links = gaps::links(&rows, neighbors, NEIGHBORS, |place| rows[place] as usize);
    Ok(QuickScores {
        false_gaps: gaps::false_gaps(&links, &map, seed, observer)?,
        metric,
        neighbors: NEIGHBORS.min(neighbors.k),
        neighbor_recall: local::sampled_recall(neighbors, &map, 2000, seed, observer)?,
        distance_correlation: Pairs::measure(points, &map, pair_samples, seed, observer)?.correlation(),
    })
}
