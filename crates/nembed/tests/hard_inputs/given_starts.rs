//! Starts that the caller gives, of any size.

use nembed::quality::{axis_agreement, recall_by_sample};
use nembed::{Data, Dense, Map, Method, Psne, Silent, Start};

use crate::support::*;

const ROWS: usize = 300;

/// A coordinate from its row, its axis and its value in the default start.
type Change = fn(usize, usize, f32) -> f32;

fn from(method: &Method, layout: Map) -> Method {
    with(method.clone(), |common| (common.start, common.layout) = (Start::Given, Some(layout)))
}

fn recall(data: &Dense, map: &Map) -> f32 {
    let recalls = recall_by_sample(&nearest(data, 10), map, 0, &Silent).unwrap();
    recalls.iter().sum::<f32>() / ROWS as f32
}

#[test]
fn a_start_of_any_size_gives_as_good_a_map_as_the_default() {
    let counts = counts(ROWS, 6, 0);
    let data = Data::from(counts.view());
    for method in methods() {
        let (start, default) = (map_of(&with_steps(method.clone(), 0), &data), map_of(&method, &data));
        let largest = start.values().iter().fold(0.0f32, |largest, value| largest.max(value.abs()));
        let changes: [(&str, Change); 6] = [
            ("wide", |_, _, value| 300.0 * value),
            ("vast", |_, _, value| 1e12 * value),
            ("tiny", |_, _, value| 1e-30 * value),
            ("off center", |_, _, value| 1e5 + value),
            ("flat", |_, axis, value| if axis == 0 { value } else { 3.0 }),
            ("wide with an outlier", |row, _, value| if row == 0 { 1e12 } else { 300.0 * value }),
        ];
        for (name, change) in changes {
            let given = from(
                &method,
                Dense::from_fn(ROWS, 2, |row, axis| change(row, axis, start.row(row)[axis] / largest)),
            );
            let fit = given.fit(&data, &Silent).unwrap();
            let (found, expected) = (recall(&counts, &fit.map), recall(&counts, &default));
            let context = format!("{}, {name}: {found} for {expected}", method.name());
            assert!(
                fit.start == Start::Given && found > expected - 0.03 && accuracy(&fit.map, ROWS, 6) > 0.98,
                "{context}"
            );
            if name != "flat" {
                let (adopted, others) = (map_of(&with_steps(given, 0), &data), &first(ROWS)[1..]);
                let shape = axis_agreement(&adopted.rows_at(others), &start.rows_at(others)).unwrap();
                assert!(shape > 0.999, "{context}, {shape}");
            }
        }
    }
}

#[test]
fn a_start_that_is_one_point_gives_way_to_the_default() {
    let data = counts(100, 3, 0).into();
    for method in methods() {
        let (given, notices) = (from(&method, Dense::from_fn(100, 2, |_, _| 7.0)), Notices::default());
        let fit = given.fit(&data, &notices).unwrap();
        assert!(
            fit.start == Start::Pca
                && fit.map == map_of(&method, &data)
                && notices.text().contains("one point")
        );
    }
}

#[test]
fn a_finished_map_and_any_start_of_the_published_method_are_taken_as_they_are() {
    let data = counts(ROWS, 6, 0).into();
    for method in &methods()[..2] {
        let map = map_of(method, &data);
        assert_eq!(map_of(&with_steps(from(method, map.clone()), 0), &data), map, "{}", method.name());
    }
    for size in [0.0, 1e4] {
        let layout = Dense::from_fn(ROWS, 3, |row, axis| size * (row * axis) as f32);
        assert_eq!(map_of(&with_steps(from(&Psne::published().into(), layout.clone()), 0), &data), layout);
    }
}
