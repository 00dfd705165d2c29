use std::collections::HashSet;

use super::*;
use crate::linalg::distance;
use crate::{Dense, Metric, Silent};

fn start(start: Start, points: &Dense, metric: Metric, dims: usize) -> Map {
    let (points, graph) = (Points::of(points.view(), metric), Graph::empty(points.rows()));
    let (map, used) = layout(start, &points, &graph, dims, 1, &Silent).unwrap();
    assert_eq!(used, start);
    map
}

/// A Gaussian cloud whose axes shrink in turn.
fn cloud(rows: usize, cols: usize) -> Dense<'static> {
    let mut rng = Rng::new(5, 0);
    Dense::from_fn(rows, cols, |_, col| rng.normal() as f32 / (1 + col) as f32)
}

fn distances(points: &Dense) -> Dense<'static> {
    Dense::from_fn(points.rows(), points.rows(), |a, b| distance(points.row(a), points.row(b)))
}

/// The root mean square difference between the distances of consecutive rows in two layouts.
fn mismatch(a: &Map, b: &Map, rows: usize) -> f32 {
    let step = |map: &Map, row: usize| distance(map.row(row - 1), map.row(row));
    ((1..rows).map(|row| (step(a, row) - step(b, row)).powi(2)).sum::<f32>() / rows as f32).sqrt()
}

fn assert_contract(map: &Map) {
    let rows = map.rows() as f32;
    for axis in 0..map.cols() {
        assert!(((0..map.rows()).map(|row| map.row(row)[axis]).sum::<f32>() / rows).abs() < 1e-3);
    }
    let deviation =
        |axis: usize| ((0..map.rows()).map(|row| map.row(row)[axis].powi(2)).sum::<f32>() / rows).sqrt();
    let widest = (0..map.cols()).map(deviation).fold(0.0, f32::max);
    assert!((0.99..1.3).contains(&widest), "{widest}");
    let bits = |point: &[f32]| point.iter().map(|value| value.to_bits()).collect::<Vec<_>>();
    assert_eq!(map.values().chunks(map.cols()).map(bits).collect::<HashSet<_>>().len(), map.rows());
}

#[test]
fn every_start_is_centered_scaled_and_free_of_ties() {
    let two_spots = Dense::from_fn(3000, 3, |row, _| (row % 2) as f32);
    for points in [cloud(500, 6), cloud(2, 9), cloud(40, 1), cloud(5, 300), Dense::zeros(50, 4), two_spots] {
        for kind in [Start::Pca, Start::Random, Start::StudentT] {
            for dims in [2, 10] {
                assert_contract(&start(kind, &points, Metric::Euclidean, dims));
            }
        }
    }
}

#[test]
fn an_axis_that_only_far_points_use_does_not_set_the_scale() {
    let mut map = Map::from_fn(1000, 2, |row, axis| [if row < 10 { 1e5 } else { 0.0 }, row as f32][axis]);
    finish::finish(&mut map, 0);
    assert_contract(&map);
}

#[test]
fn jitter_keeps_the_order_of_a_long_line() {
    let line = Dense::from_fn(10_000, 3, |row, col| (row * (col + 1)) as f32);
    let map = start(Start::Pca, &line, Metric::Euclidean, 2);
    assert!((0..10_000).map(|row| map.row(row)[0]).is_sorted());
}

#[test]
fn one_far_sample_leaves_the_rest_alone() {
    for (cols, far) in [(6, 1e6), (200, 1e6), (6, 1e15)] {
        let mut points = cloud(400, cols);
        let (alone, alone_by_distance) = (
            start(Start::Pca, &points, Metric::Euclidean, 2),
            start(Start::Pca, &distances(&points), Metric::Precomputed, 2),
        );
        points.values_mut()[399 * cols..].fill(far);
        let map = start(Start::Pca, &points, Metric::Euclidean, 2);
        let by_distance = start(Start::Pca, &distances(&points), Metric::Precomputed, 2);
        assert!(mismatch(&map, &alone, 399) < 0.02 && mismatch(&by_distance, &alone_by_distance, 399) < 0.02);
        assert!(map.values().iter().chain(by_distance.values()).all(|value| value.abs() < 12.0));
    }
}

#[test]
fn distances_give_the_layout_of_their_points_even_with_gaps() {
    let points = cloud(600, 4);
    let (expected, mut distances) = (start(Start::Pca, &points, Metric::Euclidean, 2), distances(&points));
    (0..600).for_each(|row| distances.values_mut()[row * 600 + (row + 7) % 600] = f32::INFINITY);
    assert!(mismatch(&start(Start::Pca, &distances, Metric::Precomputed, 2), &expected, 600) < 0.08);
}
