//! Outliers, groups that lie far apart, and crowds of copies.

use nembed::quality::{self, Settings, label_accuracy};
use nembed::random::Rng;
use nembed::search::{Index, Search};
use nembed::space::Preparation;
use nembed::{Data, Dense, Method, Metric, Model, Placer, Points, Samples, Silent, Tsne};

use crate::support::*;

fn prepared<'a>(data: &'a Data, pca: Option<usize>) -> Points<'a> {
    let preparation = Preparation { pca, keep_copies: true, ..Preparation::default() };
    Points::fit(Samples::new(data.view()), &preparation, Metric::Euclidean, 0, &Silent).unwrap()
}

/// `rows` samples of three classes, with `cols` features.
fn blobs(rows: usize, cols: usize, seed: u64) -> Dense<'static> {
    let mut rng = Rng::new(seed, 0);
    Dense::from_fn(rows, cols, |row, col| rng.normal() as f32 + if col % 3 == row % 3 { 4.0 } else { 0.0 })
}

#[test]
fn an_outlying_value_or_row_takes_no_principal_component() {
    for (cols, outlier, whole_row) in
        [(12, 999.0, false), (12, 1e12, true), (300, 1e6, false), (300, 1e18, true)]
    {
        let clean = blobs(200, cols, 0);
        let extra = Dense::from_fn(1, cols, |_, col| if whole_row || col == 5 { outlier } else { 0.0 });
        let (data, clean) = (stack(&clean, &extra).into(), clean.into());
        let (found, expected) = (prepared(&data, Some(2)), prepared(&clean, Some(2)));
        let unit = found.space().distance_unit() as f32;
        let mut pairs = found.matrix().values().iter().zip(expected.matrix().values());
        assert!(
            pairs.all(|(found, expected)| (found * unit - expected).abs() < 0.01),
            "{cols} with {outlier}"
        );
    }
}

#[test]
fn a_rare_far_class_keeps_its_principal_component() {
    let base = blobs(1000, 12, 0);
    let data = Dense::from_fn(1000, 13, |row, col| {
        *base.row(row).get(col).unwrap_or(if row < 6 { &200.0 } else { &0.0 })
    });
    assert!(prepared(&data.into(), Some(3)).matrix().values()[0] > 190.0);
}

#[test]
fn an_outlying_sample_or_distance_leaves_the_scores_of_the_rest() {
    let clean = blobs(300, 12, 0);
    let map = map_of(&Tsne::default().into(), &clean.view().into());
    let score = |data: Dense, map: &Dense, metric| {
        let settings = Settings { metric, ..Settings::default() };
        let scores = quality::score(&data.into(), map, None, &settings, &Silent).unwrap();
        [
            scores.distance_correlation.unwrap(),
            scores.distance_rank_correlation.unwrap(),
            scores.neighbor_recall,
        ]
    };
    let expected = score(clean.view(), &map, Metric::Euclidean);
    let is_expected = |found: [f64; 3]| found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01);
    for (outlier, place) in [(99.0, 0.0), (99_999.0, 0.0), (1e20, 1e25)] {
        let data = stack(&clean, &Dense::from_fn(1, 12, |_, col| if col == 5 { outlier } else { 0.0 }));
        let found = score(data, &stack(&map, &Dense::from_fn(1, 2, |_, _| place)), Metric::Euclidean);
        assert!(is_expected(found), "{outlier}: {found:?} for {expected:?}");
    }
    let entry = |a: usize, b: usize| {
        if a + b == 9 && a * b == 20 { 1e9 } else { distance(clean.row(a), clean.row(b)) }
    };
    let distances = Dense::from_fn(300, 300, entry);
    let precomputed = Tsne { metric: Metric::Precomputed, ..Tsne::default() }.into();
    let own_map = map_of(&precomputed, &distances.view().into());
    assert!(is_expected(score(distances, &map, Metric::Precomputed)));
    assert!(distance_correlation(&clean, &own_map) > expected[0] - 0.05);
}

/// `base` with each row moved to the center of its group, and those about `apart` from each other.
fn scattered(base: &Dense, apart: f64, group: impl Fn(usize) -> u64) -> Dense<'static, f64> {
    Dense::from_fn(base.rows(), base.cols(), |row, col| {
        f64::from(base.row(row)[col]) + apart * Rng::new(group(row), col as u64).normal()
    })
}

#[test]
fn groups_far_apart_in_double_precision_keep_their_neighbors_and_distances() {
    const K: usize = 10;
    let groupings: [fn(usize) -> u64; 4] = [
        |row| row as u64 % 2,
        |row| row as u64 % 25,
        |row| u64::from(row < 6),
        |row| (row % 2 + 2 * usize::from(row == 77)) as u64,
    ];
    for (kind, group) in groupings.into_iter().enumerate() {
        for (cols, apart, metric) in
            [(3, 1e6, Metric::Euclidean), (20, 1e8, Metric::Euclidean), (20, 1e11, Metric::Manhattan)]
        {
            let values = scattered(&blobs(400, cols, 0), apart, group);
            let truth = |a: usize, b: usize| {
                let gaps = values.row(a).iter().zip(values.row(b)).map(|(a, b)| (a - b).abs());
                if metric == Metric::Manhattan {
                    gaps.sum()
                } else {
                    gaps.map(|gap| gap * gap).sum::<f64>().sqrt()
                }
            };
            let data = Data::Double(values.view());
            let points =
                Points::fit(Samples::new(data.view()), &Preparation::default(), metric, 0, &Silent).unwrap();
            let found = Index::new(&points, Search::Auto, 0, &Silent).unwrap().neighbors(K, &Silent).unwrap();
            let (found, mut right) = (points.in_input_units(found, &data), 0);
            for row in 0..400 {
                let mut others: Vec<usize> = (0..400).filter(|&other| other != row).collect();
                others.sort_by(|&a, &b| truth(row, a).total_cmp(&truth(row, b)));
                let (ids, distances) = found.row(row);
                right += ids.iter().filter(|&&id| others[..K].contains(&(id as usize))).count();
                let mut pairs = distances.iter().zip(&others);
                assert!(
                    pairs.all(|(&found, &other)| (f64::from(found) / truth(row, other) - 1.0).abs() < 0.01),
                    "{kind}"
                );
            }
            assert!(right >= 400 * K * 99 / 100, "grouping {kind}, {cols} features: {right}");
        }
    }
}

#[test]
fn groups_far_apart_are_mapped_saved_and_joined_by_new_samples() {
    // Class r mod 3 in group r mod 2 makes six classes, r mod 6.
    for (cols, pca) in [(20, None), (20, Some(6)), (300, Some(6))] {
        let [old, new] =
            [0, 1].map(|seed| Data::Double(scattered(&blobs(240, cols, seed), 1e8, |row| row as u64 % 2)));
        for method in methods_with(Metric::Euclidean) {
            let method: Method = with(method, |common| common.preparation.pca = pca);
            let fit = method.fit(&old, &Silent).unwrap();
            let model = Model::from_bytes(&Model::new(&fit).to_bytes()).unwrap();
            let placer = Placer::new(model, &Silent).unwrap();
            assert_eq!(placer.place(&old, &Silent).unwrap().map, fit.map);
            let both = stack(&fit.map, &placer.place(&new, &Silent).unwrap().map);
            let context = format!("{} of {cols} with {pca:?}", method.name());
            assert!(distinct_rows(&both) == 480 && accuracy(&both, 480, 6) > 0.98, "{context}");
        }
    }
}

#[test]
fn label_votes_among_copies_are_fair_and_count_each_copy() {
    // Each of five spots holds a run of one label and then one of another, so row order would give every answer away.
    let (rows, spot) = (40_000, |row: usize| row / 8000);
    let map = Dense::from_fn(rows, 2, |row, axis| (spot(row) * (axis + 1)) as f32);
    let score = |label: &dyn Fn(usize) -> usize| {
        let labels = Vec::from_iter((0..rows).map(|row| label(row) as u32));
        label_accuracy(&map, &labels, 10, 0, &Silent).unwrap().unwrap()
    };
    assert_eq!(score(&spot), 1.0);
    assert!((score(&|row| row / 4000) - 0.5).abs() < 0.02);

    // Two copies alone are outvoted by the crowd next to them.
    let map = Dense::from_fn(42, 1, |row, _| [0.0, 50.0, 1.0][row / 20]);
    let labels = Vec::from_iter((0..42).map(|row| row / 20));
    assert_eq!(label_accuracy(&map, &labels, 10, 0, &Silent).unwrap(), Some(40.0 / 42.0));
}
