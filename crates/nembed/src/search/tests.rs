use proptest::prelude::*;

use super::*;
use crate::random::Rng;
use crate::{Csr, Dense, Matrix, Metric, Silent};

const METRICS: [Metric; 6] = [
    Metric::Euclidean,
    Metric::Chebyshev,
    Metric::Cosine,
    Metric::Correlation,
    Metric::Manhattan,
    Metric::Hellinger,
];

fn plain(metric: Metric, x: &[f32], y: &[f32]) -> f64 {
    let cols = x.len() as f64;
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        x.iter().zip(y).map(|(&x, &y)| term(x.into(), y.into())).sum::<f64>()
    };
    let cosine = |a: f64, b: f64| {
        let norms = (sum(&|x, _| (x - a).powi(2)) * sum(&|_, y| (y - b).powi(2))).sqrt();
        if norms > 0.0 { 1.0 - sum(&|x, y| (x - a) * (y - b)) / norms } else { 1.0 }
    };
    let (total_x, total_y) = (sum(&|x, _| x), sum(&|_, y| y));
    match metric {
        Metric::Euclidean => sum(&|x, y| (x - y).powi(2)).sqrt(),
        Metric::Manhattan => sum(&|x, y| (x - y).abs()),
        Metric::Chebyshev => {
            x.iter().zip(y).map(|(&x, &y)| (f64::from(x) - f64::from(y)).abs()).fold(0.0, f64::max)
        }
        Metric::Cosine => cosine(0.0, 0.0),
        Metric::Correlation => cosine(total_x / cols, total_y / cols),
        Metric::Hellinger if total_x * total_y == 0.0 => 1.0,
        Metric::Hellinger => {
            (sum(&|x, y| ((x / total_x).sqrt() - (y / total_y).sqrt()).powi(2)) / 2.0).sqrt()
        }
        Metric::Poisson { epsilon } => sum(&|x, y| x * ((x + epsilon) / (y + epsilon)).ln() + y - x) / cols,
        _ => unreachable!(),
    }
}

pub(super) fn recall(found: &Neighbors, truth: &Neighbors) -> f64 {
    let hits = |row| truth.row(row).0.iter().filter(|id| found.row(row).0.contains(id)).count();
    (0..truth.rows()).map(hits).sum::<usize>() as f64 / truth.indices.len() as f64
}

/// Checks the `k` neighbors and all the dissimilarities of every `step`-th point against the plain formula.
pub(super) fn assert_exact(
    index: &Index,
    (points, metric): (&Dense, Metric),
    k: usize,
    step: usize,
    is_close: fn(f64, f64) -> bool,
) {
    let rows = Vec::from_iter((0..points.rows() as u32).step_by(step));
    let (found, all) = (index.neighbors(k, &Silent).unwrap(), index.dissimilarities(&rows, &Silent).unwrap());
    for (place, row) in rows.iter().map(|&row| row as usize).enumerate() {
        let truth =
            |other| if other == row { 0.0 } else { plain(metric, points.row(row), points.row(other)) };
        let check = |ours: f32, truth: f64| {
            assert!(is_close(ours.into(), truth), "{metric}, row {row}: {ours} for {truth}")
        };
        (0..points.rows()).for_each(|other| check(all.row(place)[other], truth(other)));
        let mut sorted: Vec<f64> = (0..points.rows()).filter(|&other| other != row).map(truth).collect();
        sorted.sort_by(f64::total_cmp);
        let (ids, distances) = found.row(row);
        for rank in 0..k {
            assert!(ids[rank] as usize != row && !ids[..rank].contains(&ids[rank]));
            check(distances[rank], sorted[rank]);
            check(distances[rank], truth(ids[rank] as usize));
        }
    }
}

/// Non-negative clusters; the first two rows are empty.
fn clusters(rows: usize, cols: usize, seed: u64) -> Dense<'static> {
    let mut rng = Rng::new(seed, 0);
    let centers = Dense::from_fn(12, cols, |_, _| 3.0 * rng.normal());
    Dense::from_fn(rows, cols, |row, col| {
        if row < 2 { 0.0 } else { (centers.row(row % 12)[col] + rng.normal()).abs() as f32 }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn exact_search_agrees_with_plain_formulas(rows in 2usize..400, cols in 1usize..45, k in 1usize..40, seed: u64) {
        let (points, k) = (clusters(rows, cols, seed), k.min(rows - 1));
        for metric in METRICS {
            let given = Points::of(points.view(), metric);
            let index = Index::new(&given, Search::Exact, seed, &Silent).unwrap();
            assert_exact(&index, (&points, metric), k, 29, |ours, truth| (ours - truth).abs() < 1e-5 * (1.0 + truth));
        }
    }
}

#[test]
fn approximate_search_finds_95_percent_on_clusters_and_on_noise() {
    let mut rng = Rng::new(3, 0);
    let noise = Dense::from_fn(6000, 24, |_, _| rng.normal() as f32);
    for (points, metric) in [
        (clusters(6000, 10, 1), Metric::Euclidean),
        (clusters(6000, 30, 2), Metric::Manhattan),
        (clusters(6000, 100, 2), Metric::Manhattan),
        (clusters(6000, 10, 3), Metric::Chebyshev),
        (clusters(6000, 10, 3), Metric::Canberra),
        (noise, Metric::Cosine),
    ] {
        let points = Matrix::from(points);
        let [exact, quick] = [Search::Exact, Search::Approximate]
            .map(|effort| nearest(&points, 15, metric, effort, 0, &Silent).unwrap());
        assert!(recall(&quick, &exact) >= 0.95, "{metric}: {}", recall(&quick, &exact));
    }
}

#[test]
fn a_query_does_not_depend_on_its_batch_or_its_storage() {
    let (points, queries) = (Points::of(clusters(3000, 20, 1), Metric::Euclidean), clusters(200, 20, 2));
    let index = Index::new(&points, Search::Approximate, 0, &Silent).unwrap();
    let together = index.query(&points.beside(queries.view().into()), 10, &Silent).unwrap();
    for row in 0..200 {
        let alone = index
            .query(&points.beside(Csr::from_dense(&queries.gather(&[row])).into()), 10, &Silent)
            .unwrap();
        assert_eq!(alone.row(0), together.row(row as usize));
    }
}

#[test]
fn short_rows_of_a_precomputed_graph_are_filled_at_infinity() {
    let graph = Csr::keeping_zeros(3, vec![0, 2, 4, 4], vec![0, 2, 0, 2], vec![0.0, 5.0, 2.0, 0.0]).unwrap();
    let found = nearest(&graph.into(), 2, Metric::Precomputed, Search::Auto, 0, &Silent).unwrap();
    assert_eq!(found.indices[..4], [2, 1, 2, 0]);
    assert_eq!(found.distances, [5.0, f32::INFINITY, 0.0, 2.0, f32::INFINITY, f32::INFINITY]);
}
