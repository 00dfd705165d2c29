//! Scoring a map and comparing the methods, each as a whole job with named results.

use nembed::quality::{self, NEIGHBORS, Scores};
use nembed::samples::is_counts;
use nembed::space::Preparation;
use nembed::study::{Compare, Comparison, Contender, Subsamples};
use nembed::{Dense, Method, Metric, Observer, Result, Tsne};

use crate::agreement::{self, Agreement, Order};
use crate::input::Input;
use crate::labels::Scored;
use crate::preparation::{Kind, Preparing, Reason};
use crate::request::Request;
use crate::words;

/// The options of t-SNE that define a space in which any map can be scored.
pub const SPACE_OPTIONS: [&str; 7] =
    ["preprocess", "cofactor", "pca", "metric", "epsilon", "p", "random_state"];
/// Those of them that set the scale on which features are shown.
pub const FEATURE_OPTIONS: [&str; 3] = ["preprocess", "cofactor", "metric"];
/// Those that a comparison takes besides.
pub const MAP_OPTIONS: [&str; 3] = ["n_components", "global_strength", "search"];

/// The name of the score for how batches mix in a map.
pub const MIXING: &str = "batch_mixing";

/// Scores under the names that they have in JSON, in CSV, on a page and in Python. `None` is undefined for this input.
pub type Named = Vec<(String, Option<f64>)>;

/// Every score of `map` in the space of `method`, and its agreement with `labels`, over so many `neighbors`.
///
/// Any batches of `input` are corrected in that space, and their mixing in the map is the last agreement.
pub fn score(
    method: &Method,
    input: &Input,
    map: &Dense,
    labels: &[Scored],
    neighbors: usize,
    observer: &dyn Observer,
) -> Result<(Scores, Vec<Agreement>)> {
    check_lengths(labels, input)?;
    let (preparation, seed) = (method.common().preparation.clone(), method.common().seed);
    let settings = quality::Settings { metric: method.metric(), preparation, neighbors, seed };
    let scores = quality::score_samples(input.samples()?, map, None, &settings, observer)?;
    let order = input.timeline.as_ref().map_or(Order::None, Order::Known);
    let mut agreements = agreement::score(&[map], (labels, order), neighbors, seed, observer)?.concat();
    if let Some(batches) = &input.batches {
        let value =
            quality::batch_mixing(map, (batches, input.preserved.as_ref()), neighbors, seed, observer)?;
        agreements.push(Agreement {
            column: batches.name.clone(),
            measure: MIXING,
            value: Some(value),
            unlabeled: 0,
            held_out: None,
        });
    }
    Ok((scores, agreements))
}

/// What the options of a comparison are unless they are given.
pub fn defaults() -> Request {
    Request::new(Tsne { common: Compare::default().common, ..Tsne::default() }.into())
}

/// A contender's heading, such as "t-SNE, PCA start, global 0.15".
pub fn title(Contender { method, start, global_strength, .. }: &Contender) -> String {
    let title = words::title(method, *start);
    if *global_strength > 0.0 { format!("{title}, global {global_strength}") } else { title }
}

/// Maps `input` by each method in each arm. Returns the maps, and all the scores of each.
pub fn compare(
    request: &Request,
    counts: Option<bool>,
    subsamples: Subsamples,
    input: &Input,
    labels: &[Scored],
    observer: &dyn Observer,
) -> Result<(Comparison, Vec<Named>)> {
    check_lengths(labels, input)?;
    let comparison =
        study(request, counts, subsamples, input, observer)?.run(&input.data.whole()?, None, observer)?;
    let maps = Vec::from_iter(comparison.contenders.iter().map(|contender| &contender.map));
    let agreements =
        agreement::score(&maps, (labels, Order::None), NEIGHBORS, request.method.common().seed, observer)?;
    let results = comparison.contenders.iter().zip(agreements).map(|(contender, agreements)| {
        let own = [
            ("reproducibility", contender.reproducibility.last().map(|largest| largest.mean)),
            ("deviance_explained", contender.deviance_explained),
        ];
        let measured =
            own.into_iter().filter(|own| own.1.is_some()).map(|(name, score)| (name.into(), score));
        named_scores(&contender.scores, &agreements).into_iter().chain(measured).collect()
    });
    let results = results.collect();
    Ok((comparison, results))
}

fn check_lengths(labels: &[Scored], input: &Input) -> Result<()> {
    let rows = input.data.rows();
    let wrong = labels.iter().map(|scored| scored.column.values.len()).find(|&count| count != rows);
    wrong.map_or(Ok(()), |count| {
        Err(nembed::Error::Input(format!("there are {count} labels for {rows} samples; give one for each")))
    })
}

/// The comparison of `input` in the space of `request`. Unless `counts` says, the values tell whether p-SNE
/// takes part.
fn study(
    request: &Request,
    counts: Option<bool>,
    subsamples: Subsamples,
    input: &Input,
    observer: &dyn Observer,
) -> Result<Compare> {
    let plan = request.plan(input, observer)?;
    let (mut common, metric) = (plan.method.common().clone(), plan.method.metric());
    let is_automatic = request.preparing == Preparing::default();
    // The study takes counts with no preparation to mean the standard pipeline.
    let refuses_pipeline =
        metric == Metric::Euclidean && !is_automatic && common.preparation == Preparation::default();
    let counts = counts.unwrap_or_else(|| {
        let is_other = refuses_pipeline || matches!(plan.reason, Some(Reason::Cytometry(_)));
        !is_other
            && metric != Metric::Precomputed
            && is_counts(&input.data.glance())
            && Kind::of(&input.data.glance()) == Kind::Counts
    });
    let is_for_counts = plan.reason == Some(Reason::Values(Kind::Counts)) && is_counts(&input.data.glance());
    let is_standard = metric == Metric::Euclidean && common.preparation.mask.is_none();
    if is_automatic && is_for_counts && (!counts || is_standard) {
        common.preparation = Preparation::default();
    }
    Ok(Compare { common, metric, counts: Some(counts), subsamples })
}

/// `request`'s method, with the space in which `comparison` was scored.
pub fn space(request: &Request, comparison: &Comparison) -> Method {
    let mut method = request.method.clone();
    if let Some(contender) = comparison.contenders.first() {
        method.common_mut().preparation = contender.scores.settings.preparation.clone();
    }
    method
}

/// `scores` and `agreements` by name.
pub fn named_scores(scores: &Scores, agreements: &[Agreement]) -> Named {
    let own = [
        ("neighbor_recall", Some(scores.neighbor_recall)),
        ("trustworthiness", scores.trustworthiness),
        ("continuity", Some(scores.continuity)),
        ("false_gaps", Some(scores.false_gaps)),
        ("distance_correlation", scores.distance_correlation),
        ("distance_rank_correlation", scores.distance_rank_correlation),
    ];
    own.into_iter().map(|(name, score)| (name.into(), score)).chain(agreement::named(agreements)).collect()
}
