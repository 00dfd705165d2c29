//! Shapes on which initial layouts fail.

use std::f32::consts::TAU;

use nembed::quality::{axis_agreement, tears};
use nembed::random::Rng;
use nembed::{Dense, Map, Method, Metric, Psne, Silent, Start};

use crate::support::*;

/// The spectral start on a graph of `k` neighbors, or the informative one that took its place.
fn spectral_start(method: &Method, points: &Dense, k: usize) -> Map {
    let method =
        with(with_neighbors(with_steps(method.clone(), 0), k), |common| common.start = Start::Spectral);
    let (data, notices) = (points.view().into(), Notices::default());
    let fit = method.fit(&data, &notices).unwrap();
    assert!(fit.start == Start::Spectral || fit.start == Start::Pca && notices.text().contains("spectral"));
    fit.map
}

#[test]
fn two_blobs_joined_by_one_weak_link() {
    let mut rng = Rng::new(0, 0);
    let center = |row: usize| if row == 600 { 1012.0 } else { 1000.0 + 24.0 * (row % 2) as f32 };
    let points =
        Dense::from_fn(601, 3, |row, _| center(row) + if row == 600 { 0.0 } else { rng.normal() as f32 });
    for method in geometric_methods() {
        assert_eq!(accuracy(&spectral_start(&method, &points, 14), 600, 2), 1.0, "{}", method.name());
    }
}

#[test]
fn a_long_line_keeps_its_order() {
    let places = Rng::new(0, 0).permutation(10_000);
    let points = Dense::from_fn(10_000, 2, |row, col| (10_000 + (col as u32 + 1) * places[row]) as f32);
    let first_axis = |map: &Dense| Dense::from_fn(map.rows(), 1, |row, _| map.row(row)[0]);
    for method in geometric_methods() {
        let agreement =
            axis_agreement(&first_axis(&spectral_start(&method, &points, 14)), &first_axis(&points));
        assert!(agreement.clone().unwrap() > 0.98, "{}: {agreement:?}", method.name());
    }
}

#[test]
fn three_rings_keep_their_order() {
    const RING: usize = 600;
    let points = Dense::from_fn(3 * RING, 2, |row, col| {
        let (sin, cos) = (TAU * (row % RING) as f32 / RING as f32).sin_cos();
        1000.0 + if col == 0 { 100.0 * cos + 300.0 * (row / RING) as f32 } else { 100.0 * sin }
    });
    for method in geometric_methods() {
        let start = spectral_start(&method, &points, 14);
        for ring in first(3 * RING).chunks(RING) {
            let correlation = distance_correlation(&points.rows_at(ring), &start.rows_at(ring));
            assert!(
                tears(&start, ring).unwrap() == 0 && correlation > 0.9,
                "{}: {correlation}",
                method.name()
            );
        }
    }
}

#[test]
fn five_hundred_components_lie_as_they_do_in_the_data() {
    let mut rng = Rng::new(0, 0);
    let points = Dense::from_fn(3000, 2, |row, col| {
        let cell = if col == 0 { row % 500 % 25 } else { row % 500 / 25 };
        (10_000 + 200 * cell) as f32 + 10.0 * rng.uniform() as f32
    });
    for method in geometric_methods() {
        let correlation = distance_correlation(&points, &spectral_start(&method, &points, 5));
        assert!(correlation > 0.9, "{}: {correlation}", method.name());
    }
}

#[test]
fn rows_with_equal_leading_components_separate() {
    let points = Dense::from_fn(200, 3, |row, col| match col {
        0 => (1000 + 60 * (row / 2 % 10)) as f32,
        1 => (1000 + 50 * (row / 20)) as f32,
        _ => (1000 + 40 * (row % 2)) as f32,
    });
    let mut methods = geometric_methods();
    // Under a lighter tail, the best map of this lattice has one layer on the other.
    methods[0] = Psne { divergence: Metric::POISSON, dof: 1.0, ..Psne::default() }.into();
    for method in methods {
        let map = map_of(&with(method.clone(), |common| common.start = Start::Pca), &points.view().into());
        let gap = median((0..100).map(|pair| distance(map.row(2 * pair), map.row(2 * pair + 1))));
        assert_eq!(distinct_rows(&map), 200, "{}", method.name());
        assert!(gap > 1e-3 * distance(map.row(0), map.row(199)), "{}: {gap}", method.name());
    }
}

#[test]
fn a_small_structureless_cloud_does_not_collapse() {
    let mut rng = Rng::new(0, 0);
    for (rows, cols) in [(50, 10), (100, 50), (300, 5)] {
        let points = Dense::from_fn(rows, cols, |_, _| 100.0 + 10.0 * rng.normal() as f32);
        for method in methods() {
            let map = map_of(&method, &points.view().into());
            let spacing = median(nearest(&map, 1).distances().to_vec());
            let recalls = nembed::quality::recall_by_sample(&nearest(&points, 10), &map, 0, &Silent).unwrap();
            let (recall, chance) = (recalls.iter().sum::<f32>() / rows as f32, 10.0 / rows as f32);
            assert!(
                spacing > 0.02 && recall > 1.5 * chance,
                "{} of {rows}: {spacing}, {recall}",
                method.name()
            );
        }
    }
}

#[test]
fn umap_starts_a_helix_from_its_graph_and_keeps_it_whole() {
    const POINTS: usize = 3000;
    let mut rng = Rng::new(0, 0);
    let helix = Dense::from_fn(POINTS, 3, |row, col| {
        let along = row as f32 / POINTS as f32;
        let (sin, cos) = (8.0 * TAU * along).sin_cos();
        [cos, sin, 2.0 * along][col] + 0.01 * rng.normal() as f32
    });
    let (data, [_, _, umap]) = (helix.into(), methods());
    let fit = umap.fit(&data, &Silent).unwrap();
    // The gap between the two ends counts as one.
    assert_eq!((fit.start, tears(&fit.map, &first(POINTS)).unwrap()), (Start::Spectral, 1));
    let from_pca = map_of(&with(umap, |common| common.start = Start::Pca), &data);
    assert!(tears(&from_pca, &first(POINTS)).unwrap() > 1);
}

#[test]
fn umap_starts_clusters_and_sheets_from_pca() {
    let mut rng = Rng::new(0, 0);
    let strip = Dense::from_fn(3000, 2, |_, col| [3.0, 1.0][col] * rng.uniform() as f32);
    let [_, _, umap] = methods();
    for data in [strip, counts(600, 6, 0), counts(12, 2, 0), Dense::zeros(5, 2)] {
        assert_eq!(with_steps(umap.clone(), 0).fit(&data.into(), &Silent).unwrap().start, Start::Pca);
    }
}

#[test]
fn the_start_does_not_change_what_umap_minimizes() {
    let ([_, _, umap], data) = (methods(), counts(300, 1, 0).into());
    let [from_pca, from_graph] = [Start::Pca, Start::Spectral].map(|start| {
        let map = map_of(&with(with_steps(umap.clone(), 2000), |common| common.start = start), &data);
        median(
            (0..300).flat_map(|a| (0..a).map(move |b| (a, b))).map(|(a, b)| distance(map.row(a), map.row(b))),
        )
    });
    // A third more repulsion would make the map about a tenth wider.
    assert!((from_pca / from_graph - 1.0).abs() < 0.03, "{from_pca} and {from_graph}");
}
