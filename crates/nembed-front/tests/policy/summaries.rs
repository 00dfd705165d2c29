//! What a summary says about labels and about the features' weights.

use std::f64::consts::TAU;

use nembed::random::Rng;
use nembed::space::Preprocess;
use nembed::{Data, Dense, Method, Silent, Umap};
use nembed_front::agreement::{self, ACCURACY, Agreement, R2};
use nembed_front::dominance;
use nembed_front::labels::{Kind, Scored};
use nembed_io::Column;

const SAMPLES: usize = 1000;

fn noise(cols: usize, seed: u64) -> Dense<'static> {
    let mut rng = Rng::new(seed, 0);
    Dense::new(SAMPLES, cols, Vec::from_iter((0..SAMPLES * cols).map(|_| rng.normal() as f32))).unwrap()
}

fn score(map: &Dense, label: impl Fn(usize) -> f64, declared: Option<Kind>) -> Agreement {
    let column = Column::numbers("y", (0..SAMPLES).map(label).collect());
    agreement::score(
        &[map],
        (&[Scored { column: &column, declared }], agreement::Order::None),
        10,
        0,
        &Silent,
    )
    .unwrap()
    .concat()
    .remove(0)
}

#[test]
fn whole_numbers_are_scored_as_what_they_are() {
    let (map, error) = (noise(2, 1), noise(1, 2));
    let measured = |scale: f32, offset: f32| {
        let (map, error) = (&map, &error);
        move |row: usize| f64::from((scale * (map.row(row)[0] + error.row(row)[0]) + offset).round())
    };
    // Ages with few enough values for a legend, scores from 0, and prices.
    for (scale, offset) in [(4.0, 40.0), (12.0, 45.0), (1000.0, 0.0)] {
        let found = score(&map, measured(scale, offset), None);
        assert!(found.measure == R2 && (0.35..0.55).contains(&found.value.unwrap()), "{scale} {found:?}");
    }
    assert_eq!(score(&map, measured(12.0, 45.0), Some(Kind::Classes)).measure, ACCURACY);

    let centers = noise(2, 3);
    let clusters =
        Dense::from_fn(SAMPLES, 2, |row, axis| 1000.0 * centers.row(row % 80)[axis] + map.row(row)[axis]);
    for first in [0, 1000] {
        let found = score(&clusters, |row| (first + row % 80) as f64, None);
        assert_eq!((found.measure, found.value), (ACCURACY, Some(1.0)));
    }
    assert_eq!(
        score(&map, |row| (row % 20) as f64, None).measure,
        ACCURACY,
        "codes stay classes on a bad map"
    );
}

#[test]
fn angles_are_scored_on_their_circle() {
    let angle = |row: usize| TAU * row as f64 / SAMPLES as f64;
    let ring = Dense::from_fn(SAMPLES, 2, |row, axis| (angle(row) + axis as f64 * TAU / 4.0).cos() as f32);
    assert!(score(&ring, angle, None).value.unwrap() > 0.9999);
}

fn notice(data: Dense, names: &[String], indicators: usize, preprocess: Preprocess) -> Option<String> {
    let mut method = Method::from(Umap::default());
    method.common_mut().preparation.preprocess = preprocess;
    dominance::notice(&Data::from(data), Some(names), &names[names.len() - indicators..], &method)
}

#[test]
fn a_feature_that_decides_the_distances_is_named() {
    let (values, names) = (noise(8, 1), Vec::from_iter((0..8).map(|col| format!("f{col}"))));
    let with = |own: fn(usize) -> f32| {
        Dense::from_fn(SAMPLES, 8, |row, col| values.row(row)[col] + if col == 5 { own(row) } else { 0.0 })
    };
    let id = notice(with(|row| row as f32), &names, 0, Preprocess::None).unwrap();
    assert!(id.starts_with("the feature \"f5\" has 99% of the variance"), "{id}");
    assert_eq!(notice(with(|row| row as f32), &names, 0, Preprocess::Standardize), None);
    assert_eq!(notice(with(|_| 1e6), &names, 0, Preprocess::None), None, "a mean is no distance");
}

#[test]
fn a_text_column_is_named_if_it_cuts_the_map_and_the_other_features_do_not() {
    let values = noise(6, 1);
    let names = (0..6).map(|col| format!("f{col}")).chain((0..5).map(|class| format!("city={class}")));
    let names = Vec::from_iter(names);
    let table = |spread: f32, shift: f32| {
        Dense::from_fn(SAMPLES, 11, |row, col| match col.checked_sub(6) {
            Some(class) => f32::from(row % 5 == class),
            None => spread * values.row(row)[col] + shift * f32::from(row % 5 == col),
        })
    };
    let cut = notice(table(10.0, 0.0), &names, 5, Preprocess::Standardize).unwrap();
    assert!(cut.starts_with("the text column \"city\" decides the map"), "{cut}");
    assert_eq!(notice(table(10.0, 0.0), &names, 5, Preprocess::None), None);
    assert_eq!(notice(table(1.0, 10.0), &names, 5, Preprocess::Standardize), None);
}
