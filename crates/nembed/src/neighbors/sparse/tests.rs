use super::*;
use crate::Silent;
use crate::random::Rng;

const PLAIN: [Metric; 6] = [
    Metric::Euclidean,
    Metric::Cosine,
    Metric::Correlation,
    Metric::Manhattan,
    Metric::Hellinger,
    Metric::POISSON,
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

/// Counts with frequent and rare features. Row 0 is empty, row 1 flat and row 3 a copy of row 2.
fn counts(rows: usize, cols: usize) -> Dense<'static> {
    Dense::from_fn(rows, cols, |row, col| {
        let mut rng = Rng::new(if row == 3 { 2 } else { row as u64 }, col as u64);
        match row {
            0 => 0.0,
            1 => 3.0,
            _ if rng.below(2 + col) < 2 => 1.0 + rng.below(6) as f32,
            _ => 0.0,
        }
    })
}

fn index(points: &Dense, metric: Metric, effort: Search) -> SparseIndex<'static> {
    SparseIndex::new(Csr::from_dense(points), metric, effort, 1, &Silent).unwrap()
}

fn assert_matches_plain_formula(points: &Dense, metric: Metric) {
    let (count, k) = (points.rows(), 7);
    let index = index(points, metric, Search::Exact);
    let all = index.dissimilarities(&(0..count as u32).collect::<Vec<_>>(), &Silent).unwrap();
    let neighbors = index.neighbors(k, &Silent).unwrap();
    for row in 0..count {
        let truth =
            |other: usize| if other == row { 0.0 } else { plain(metric, points.row(row), points.row(other)) };
        let check = |found: f32, truth: f64| {
            let close = (f64::from(found) - truth).abs() <= 3e-5 * truth || (found == 0.0 && truth < 1e-14);
            assert!(close, "{metric}, row {row}: {found} for {truth}");
        };
        (0..count).for_each(|other| check(all.row(row)[other], truth(other)));
        let mut sorted: Vec<f64> = (0..count).filter(|&other| other != row).map(truth).collect();
        sorted.sort_by(f64::total_cmp);
        let (indices, distances) = neighbors.row(row);
        for rank in 0..k {
            assert!(indices[rank] as usize != row && !indices[..rank].contains(&indices[rank]));
            check(distances[rank], sorted[rank]);
            check(distances[rank], truth(indices[rank] as usize));
        }
    }
}

#[test]
fn every_metric_matches_its_plain_formula() {
    for metric in PLAIN {
        assert_matches_plain_formula(&counts(150, 90), metric);
    }
}

#[test]
fn negative_values_and_extreme_scales_match_too() {
    let points = counts(70, 40);
    for metric in PLAIN.into_iter().filter(|metric| !metric.needs_non_negative()) {
        for scale in [1.0, 1e-20, 1e20] {
            assert_matches_plain_formula(
                &points.map(|x| scale * if x % 2.0 == 0.0 { -x } else { x }),
                metric,
            );
        }
    }
}

#[test]
fn large_counts_survive_cancellation() {
    let mut rng = Rng::new(0, 0);
    let points =
        Dense::from_fn(80, 30, |row, _| (1e5 * (1 + row % 2) as f64 + 300.0 * rng.normal()).round() as f32);
    for metric in PLAIN {
        assert_matches_plain_formula(&points, metric);
    }
}

#[test]
fn a_query_does_not_depend_on_its_batch() {
    let all = counts(200, 60);
    let (points, queries) = (all.select_rows(&Vec::from_iter(2..150)), Csr::from_dense(&all));
    for metric in PLAIN.into_iter().chain([Metric::Adjusted]) {
        for effort in [Search::Exact, Search::Approximate] {
            let index = index(&points, metric, effort);
            let together = index.query(&queries, 9, &Silent).unwrap();
            for row in [0, 1, 70, 199] {
                let alone = index.query(&queries.select_rows(&[row]), 9, &Silent).unwrap();
                assert_eq!(alone.row(0), together.row(row as usize), "{metric}");
            }
        }
    }
}
