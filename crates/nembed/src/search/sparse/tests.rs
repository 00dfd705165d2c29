use super::*;
use crate::random::Rng;
use crate::search::Index;
use crate::search::tests::assert_exact;
use crate::{Metric, Points, Silent};

const PLAIN: [Metric; 6] = [
    Metric::Euclidean,
    Metric::Cosine,
    Metric::Correlation,
    Metric::Manhattan,
    Metric::Hellinger,
    Metric::POISSON,
];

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

fn index(points: &Dense, metric: Metric, effort: Search) -> Index<'static> {
    let points = Box::leak(Box::new(Points::of(Csr::from_dense(points), metric)));
    Index::new(points, effort, 1, &Silent).unwrap()
}

/// The `k` nearest of `points` to each of `rows`.
fn query(points: &Dense, metric: Metric, effort: Search) -> impl Fn(&Csr, usize) -> Neighbors {
    let points = Points::of(Csr::from_dense(points), metric);
    move |rows, k| {
        let (index, data) = (Index::new(&points, effort, 1, &Silent).unwrap(), rows.view().into());
        index.query(&points.locate(&data, None, true, 1, &Silent).unwrap(), k, &Silent).unwrap()
    }
}

fn assert_matches_plain_formula(points: &Dense, metric: Metric) {
    assert_exact(&index(points, metric, Search::Exact), (points, metric), 7, 1, |found, truth| {
        (found - truth).abs() <= 3e-5 * truth || (found == 0.0 && truth < 1e-14)
    });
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
    let (points, queries) = (all.gather(&Vec::from_iter(2..150)), Csr::from_dense(&all));
    for metric in PLAIN.into_iter().chain([Metric::Adjusted]) {
        for effort in [Search::Exact, Search::Approximate] {
            let query = query(&points, metric, effort);
            let together = query(&queries, 9);
            for row in [0, 1, 70, 199] {
                let alone = query(&queries.gather(&[row]), 9);
                assert_eq!(alone.row(0), together.row(row as usize), "{metric}");
            }
        }
    }
}

/// Poisson counts of `depth(row)` in all, with frequencies in proportion to `rate(row, col)`.
fn draws(
    rows: usize,
    cols: usize,
    depth: impl Fn(usize) -> f64,
    rate: impl Fn(usize, usize) -> f64,
) -> Dense<'static> {
    let scales: Vec<f64> =
        (0..rows).map(|row| depth(row) / (0..cols).map(|col| rate(row, col)).sum::<f64>()).collect();
    let mut rng = Rng::new(5, 0);
    Dense::from_fn(rows, cols, |row, col| {
        let mean = scales[row] * rate(row, col);
        if mean > 50.0 { (mean + mean.sqrt() * rng.normal()).round() as f32 } else { rng.poisson(mean) }
    })
}

/// The rates of one of many types: a common long tail, with a tenth of the features raised.
fn of_type(kind: usize, col: usize) -> f64 {
    (if Rng::new(kind as u64, col as u64).below(10) == 0 { 6.0 } else { 1.0 }) / (5 + col) as f64
}

/// The share of all pairs of a row and its neighbor for which `holds`.
fn share(neighbors: &Neighbors, holds: impl Fn(usize, usize) -> bool) -> f64 {
    let pairs = neighbors.indices.iter().enumerate();
    pairs.filter(|&(at, &other)| holds(at / neighbors.k, other as usize)).count() as f64
        / neighbors.indices.len() as f64
}

#[test]
fn the_approximate_search_finds_most_neighbors_and_fills_every_list() {
    let points =
        draws(900, 200, |row| if row % 100 == 0 { 0.0 } else { 150.0 }, |row, col| of_type(row % 15, col));
    for metric in PLAIN.into_iter().chain([Metric::Adjusted]) {
        let [exact, found] = [Search::Exact, Search::Approximate]
            .map(|effort| index(&points, metric, effort).neighbors(10, &Silent).unwrap());
        let pairs = found.distances.iter().enumerate();
        let near = pairs.filter(|&(at, &distance)| distance <= 1.0001 * exact.row(at / 10).1[9]).count();
        assert!(near > 8550, "{metric}: {near} of 9000");
        for row in 0..900 {
            let ids = std::collections::BTreeSet::from_iter(found.row(row).0);
            assert!(ids.len() == 10 && ids.iter().all(|&&id| id < 900 && id as usize != row), "{metric}");
        }
    }
}

#[test]
fn shortlists_hold_the_neighbors_of_long_rows_and_of_a_group_with_only_rare_features() {
    let rate = |row: usize, col: usize| match (row < 12, col >= 760) {
        (true, is_rare) => f64::from(is_rare),
        (false, is_rare) => f64::from(!is_rare) * of_type(row % 100, col),
    };
    let points = Csr::from_dense(&draws(2000, 800, |row| if row == 20 { 0.0 } else { 500.0 }, rate));
    let queries = Matrix::Sparse(points.gather(&all(100)));
    for metric in PLAIN.into_iter().filter(|metric| !metric.is_divergence()) {
        let search = |effort, threads| {
            let job = || {
                let index = SparseIndex::new(points.view(), metric, effort, 1, &Silent)?;
                let found = [index.nearest(None, 10, &Silent)?, index.nearest(Some(&queries), 10, &Silent)?];
                let is_listed = matches!(index.plan.get(10, || Ok(Plan::Cells(0)))?, Plan::Shortlist(..));
                Ok::<_, crate::Error>((found, is_listed))
            };
            crate::with_threads(Some(threads), job).unwrap()
        };
        let ((found, is_listed), (truth, _)) = (search(Search::Approximate, 1), search(Search::Exact, 2));
        assert!(is_listed, "{metric}");
        assert_eq!(found, search(Search::Approximate, 3).0);
        for (found, truth) in found.iter().zip(&truth) {
            let length = |lists: &Neighbors| lists.distances.iter().sum::<f32>();
            assert!((0.9999..1.01).contains(&(length(found) / length(truth))), "{metric}");
            assert!(found.indices[..120].iter().all(|&id| id < 12), "{metric}");
        }
    }
}

#[test]
fn the_search_among_sketches_finds_the_least_divergences_of_the_plain_formula() {
    let rate =
        |row: usize, col: usize| of_type(row % 30, col) * (1.0 + (row / 30 * (col % 7)) as f64 / 120.0);
    let counts = Csr::from_dense(&draws(12_000, 150, |row| if row == 5 { 0.0 } else { 300.0 }, rate));
    let points = Points::of(counts, Metric::Adjusted);
    assert!(points.counts.is_none() && points.hubness.iter().any(|&extra| extra > 0.0));
    let (sketches, index) =
        (points.latent().unwrap(), Index::new(&points, Search::Auto, 1, &Silent).unwrap());
    let on = |threads| crate::with_threads(Some(threads), || index.neighbors(20, &Silent)).unwrap();
    let (found, table) = (on(1), index.dissimilarities(&Vec::from_iter(0..40), &Silent).unwrap());
    assert_eq!(found, on(3));
    let mut right = 0;
    for row in 0..40 {
        let product =
            |other| sketches.row(row).iter().zip(sketches.row(other)).map(|(a, b)| a * b).sum::<f32>();
        let plain = Vec::from_iter((0..12_000).map(|other| 1.0 - product(other) + points.hubness[other]));
        assert!((0..12_000).all(|other| other == row || (table.row(row)[other] - plain[other]).abs() < 1e-5));
        for (&other, distance) in found.row(row).0.iter().zip(found.row(row).1) {
            assert!(other as usize != row && (distance - plain[other as usize]).abs() < 1e-5);
            right += usize::from(plain.iter().filter(|&&value| value < distance - 1e-5).count() <= 20);
        }
    }
    assert!(right > 780, "{right} of 800");
}

#[test]
fn the_thread_count_changes_no_bit() {
    let points = counts(300, 150);
    for effort in [Search::Exact, Search::Approximate] {
        let [one, three] = [1, 3].map(|threads| {
            crate::with_threads(Some(threads), || {
                index(&points, Metric::Adjusted, effort).neighbors(9, &Silent)
            })
            .unwrap()
        });
        assert_eq!(one, three);
    }
}

#[test]
fn adjusted_neighbors_share_a_type_and_mix_depths_that_the_published_divergence_splits() {
    let points = draws(600, 400, |row| [300.0, 900.0][row / 4 % 2], |row, col| of_type(row % 4, col));
    let neighbors = index(&points, Metric::Adjusted, Search::Exact).neighbors(15, &Silent).unwrap();
    assert!(share(&neighbors, |a, b| a % 4 == b % 4) > 0.99);
    let same_depth = share(&neighbors, |a, b| a / 4 % 2 == b / 4 % 2);
    // Within a type there is nothing but noise and depth here, so depth still shows.
    assert!(same_depth < 0.8, "{same_depth}");
    let published = index(&points, Metric::POISSON, Search::Exact).neighbors(15, &Silent).unwrap();
    assert!(share(&published, |a, b| a / 4 % 2 == b / 4 % 2) > 0.95);
}

#[test]
fn adjusted_keeps_the_order_of_a_gradient_at_any_size_and_depth() {
    let along =
        |row: usize, col: usize| if col.is_multiple_of(2) { 50.0 + row as f64 } else { 250.0 - row as f64 };
    let single = Dense::from_fn(200, 1, |row, _| 20.0 + row as f32);
    for points in [
        single,
        draws(200, 2, |_| 2e5, along),
        draws(200, 30, |_| 3e6, along),
        draws(200, 300, |_| 3e4, along),
    ] {
        let neighbors = index(&points, Metric::Adjusted, Search::Exact).neighbors(6, &Silent).unwrap();
        let near = share(&neighbors, |a, b| a.abs_diff(b) <= 30);
        assert!(near > 0.95, "{} features: {near}", points.cols());
    }
}

#[test]
fn adjusted_is_one_function_for_points_and_new_rows() {
    let points = counts(120, 140);
    let fitted = index(&points, Metric::Adjusted, Search::Exact);
    let all = fitted.dissimilarities(&Vec::from_iter(0..120), &Silent).unwrap();
    assert!(all.values().iter().all(|value| value.is_finite() && *value >= 0.0));
    assert!((all.row(2)[3] - all.row(3)[2]).abs() < 1e-6 && all.row(2)[3] < all.row(2)[4]);
    let again = query(&points, Metric::Adjusted, Search::Exact)(&Csr::from_dense(&points), 5);
    for row in (0..120).filter(|&row| points.nonzeros(row).count() > 0) {
        for (&other, &value) in again.row(row).0.iter().zip(again.row(row).1) {
            assert!(other as usize == row || (value - all.row(row)[other as usize]).abs() < 1e-6);
        }
    }
    for scale in [1e-20, 1e20] {
        let scaled = index(&points.map(|x| x * scale), Metric::Adjusted, Search::Exact);
        let scaled = scaled.dissimilarities(&Vec::from_iter(0..120), &Silent).unwrap();
        assert!(scaled.values().iter().zip(all.values()).all(|(a, b)| (a - b).abs() < 1e-2 * (0.01 + b)));
    }
}

#[test]
fn degenerate_counts_get_finite_neighbors() {
    let identity = Dense::from_fn(200, 200, |row, col| f32::from(row == col));
    let extreme = Dense::from_fn(20, 3, |row, col| [0.0, 1e-40, 0.3, 3e38][(row + col * row / 3) % 4]);
    for points in [Dense::zeros(5, 3), Dense::from_fn(9, 4, |_, _| 2.0), counts(2, 1), identity, extreme] {
        for metric in PLAIN.into_iter().chain([Metric::Adjusted]) {
            for effort in [Search::Exact, Search::Approximate] {
                let found = index(&points, metric, effort).neighbors(points.rows() - 1, &Silent).unwrap();
                assert!(found.distances.iter().all(|value| value.is_finite() && *value >= 0.0), "{metric}");
                assert!(found.indices.iter().all(|&id| (id as usize) < points.rows()), "{metric}");
            }
        }
    }
}
