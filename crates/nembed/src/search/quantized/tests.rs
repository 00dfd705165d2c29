use super::*;
use crate::random::Rng;
use crate::search::dense::DenseIndex;
use crate::search::tests::recall;
use crate::{Csr, Silent, with_threads};

const DIMS: usize = 101;

/// Clusters that each spread along twelve directions of their own, `apart` times as far from each other as wide.
fn clusters(rows: usize, apart: f64, seed: u64) -> Dense<'static> {
    let mut rng = Rng::new(0, 0);
    let shapes = Dense::from_fn(7 * DIMS, 13, |_, _| rng.normal());
    Dense::from_rows(rows, DIMS, |row, values| {
        let mut rng = Rng::new(seed, row as u64);
        let latent: [f64; 13] =
            std::array::from_fn(|axis| if axis == 0 { 3.0 * apart } else { rng.normal() });
        for (col, value) in values.iter_mut().enumerate() {
            *value =
                shapes.row(row % 7 * DIMS + col).iter().zip(latent).map(|(a, b)| a * b).sum::<f64>() as f32;
        }
    })
}

fn index<'a>(points: &'a Dense, metric: Metric, effort: Search) -> QuantizedIndex<'a> {
    QuantizedIndex::new(points.view(), metric, effort, 1)
}

fn assert_close(found: &[f32], truth: &[f32], what: &str) {
    assert_eq!(found.len(), truth.len());
    for (found, truth) in found.iter().zip(truth) {
        assert!((found - truth).abs() <= 1e-3 * truth, "{what}: {found} for {truth}");
    }
}

#[test]
fn rounding_loses_no_neighbor() {
    let mut awkward = clusters(530, 1.0, 1).map(f32::abs);
    // An empty row, a huge one, a huge value, and two copies.
    awkward.values_mut()[..DIMS].fill(0.0);
    awkward.values_mut()[DIMS..2 * DIMS].iter_mut().for_each(|value| *value *= 1e9);
    awkward.values_mut()[2 * DIMS] = 1e4;
    awkward.values_mut().copy_within(3 * DIMS..4 * DIMS, 4 * DIMS);
    let ties = Dense::from_fn(DIMS, DIMS, |row, col| f32::from(row == col));
    let mut cases = vec![(clusters(400, 1e4, 1), Metric::Euclidean), (ties, Metric::Euclidean)];
    cases.extend(
        [Metric::Euclidean, Metric::Cosine, Metric::Correlation, Metric::Hellinger]
            .map(|metric| (awkward.clone(), metric)),
    );
    for (points, metric) in cases {
        let (ours, plain) = (
            index(&points, metric, Search::Exact),
            DenseIndex::new(points.view(), metric, Search::Exact, 1, &Silent).unwrap(),
        );
        let (ids, queries) =
            (Vec::from_iter(0..points.rows() as u32), Matrix::from(points.gather(&[0, 1, 2, 3, 50])));
        let table = plain.dissimilarities(&ids, &Silent).unwrap();
        assert_close(ours.dissimilarities(&ids, &Silent).unwrap().values(), table.values(), metric.name());
        for k in [1, 14, points.rows() - 1] {
            let found = ours.nearest(None, k, &Silent).unwrap();
            assert_close(
                &found.distances,
                &plain.nearest(None, k, &Silent).unwrap().distances,
                metric.name(),
            );
            let claimed = found.indices.iter().enumerate().map(|(at, &id)| table.row(at / k)[id as usize]);
            assert_close(&found.distances, &Vec::from_iter(claimed), metric.name());
            let [found, truth] = [&ours as &dyn Searcher, &plain]
                .map(|index| index.nearest(Some(&queries), k, &Silent).unwrap());
            assert_close(&found.distances, &truth.distances, metric.name());
        }
    }
}

#[test]
fn leaves_hold_nearly_all_neighbors_for_points_and_queries_on_any_thread_count() {
    let (mut points, mut queries) = (clusters(12_000, 1.0, 1), clusters(300, 1.0, 2));
    points.values_mut()[..DIMS].fill(0.0);
    queries.values_mut()[..DIMS].fill(0.0);
    for (metric, k) in [(Metric::Cosine, 14), (Metric::Euclidean, 90)] {
        let search = |effort, threads| {
            with_threads(Some(threads), || {
                let index = index(&points, metric, effort);
                let found = [
                    index.nearest(None, k, &Silent)?,
                    index.nearest(Some(&queries.view().into()), k, &Silent)?,
                ];
                for row in [0, 1, 299] {
                    let alone =
                        index.nearest(Some(&Csr::from_dense(&queries.gather(&[row])).into()), k, &Silent)?;
                    assert_eq!(alone.row(0), found[1].row(row as usize));
                }
                assert_eq!(index.leaves(k, &Silent)?.count() > 1, effort == Search::Auto);
                Ok::<_, crate::Error>(found)
            })
            .unwrap()
        };
        let (found, truth) = (search(Search::Auto, 1), search(Search::Exact, 2));
        assert_eq!(found, search(Search::Auto, 3));
        for (found, truth) in found.iter().zip(&truth) {
            assert!(recall(found, truth) > 0.93, "{metric}: {}", recall(found, truth));
        }
    }
}

#[test]
fn in_noise_the_neighbors_that_are_found_are_hardly_farther_than_the_true_ones() {
    let mut rng = Rng::new(0, 0);
    let noise = Dense::from_fn(60_000, DIMS, |_, _| rng.normal() as f32);
    let quick = index(&noise, Metric::Euclidean, Search::Auto);
    let found = quick.nearest(None, 10, &Silent).unwrap();
    assert!(quick.leaves(10, &Silent).unwrap().count() > 1);
    let truth = quick.exact(&noise.gather(&Vec::from_iter(0..300)), 11, &Progress::unwatched()).unwrap();
    let excess = found.distances[..3000].iter().sum::<f32>()
        / truth.distances.iter().map(|score| score.sqrt()).sum::<f32>();
    assert!((1.0..1.01).contains(&excess), "{excess}");
}

#[test]
fn small_tight_groups_and_a_thin_curve_keep_their_neighbors_and_every_distance_is_exact() {
    let (mut points, mut rng) = (clusters(12_000, 1.0, 1), Rng::new(0, 0));
    let anchors = points.clone();
    for (row, values) in points.values_mut().chunks_mut(DIMS).enumerate().take(3000) {
        for (col, value) in values.iter_mut().enumerate() {
            *value = match row {
                // Fifty groups of 40, each far narrower than a step of the rounding.
                ..2000 => anchors.row(row / 40)[col] + 1e-3 * rng.normal() as f32,
                _ => anchors.row(50)[col] + (0.01 * row as f32 + col as f32).sin() + 2e-3 * row as f32,
            };
        }
    }
    let quick = index(&points, Metric::Euclidean, Search::Auto);
    let [found, truth] = [&quick, &index(&points, Metric::Euclidean, Search::Exact)]
        .map(|own| own.nearest(None, 14, &Silent).unwrap());
    assert!(quick.leaves(14, &Silent).unwrap().count() > 1);
    assert_eq!(found.indices[..2000 * 14], truth.indices[..2000 * 14]);
    assert_close(&found.distances[2000 * 14..3000 * 14], &truth.distances[2000 * 14..3000 * 14], "the curve");
    let rows = Vec::from_iter((0..12_000).step_by(100));
    let table = quick.dissimilarities(&rows, &Silent).unwrap();
    for (place, &row) in rows.iter().enumerate() {
        let (ids, distances) = found.row(row as usize);
        assert_eq!(distances, Vec::from_iter(ids.iter().map(|&id| table.row(place)[id as usize])));
    }
}

#[test]
fn values_that_are_not_finite_are_refused() {
    for value in [f32::NAN, f32::INFINITY] {
        let mut points = clusters(200, 1.0, 1);
        points.values_mut()[7] = value;
        for metric in [Metric::Euclidean, Metric::Cosine] {
            assert!(index(&points, metric, Search::Exact).nearest(None, 5, &Silent).is_err());
        }
    }
}
