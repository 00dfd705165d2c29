use proptest::prelude::*;

use super::*;
use crate::random::Rng;
use crate::samples::Copies;
use crate::samples::is_counts;
use crate::{Csr, Data, Dense, Error, Matrix, Points, Result, Samples, Silent};

fn run<'a>(data: &'a Data, preparation: Preparation, metric: Metric) -> Result<Points<'a>> {
    Points::fit(Samples::new(data.view()), &preparation, metric, 0, &Silent)
}

fn with(preprocess: Preprocess, pca: Option<usize>) -> Preparation {
    Preparation { preprocess, pca, ..Preparation::default() }
}

fn doubles(rows: usize, values: &[f64]) -> Data<'static> {
    Data::Double(Dense::new(rows, values.len() / rows, values.to_vec()).unwrap())
}

fn gaussian(rows: usize, cols: usize) -> Dense<'static, f64> {
    let mut rng = Rng::new(1, 0);
    Dense::from_fn(rows, cols, |_, _| rng.normal())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_format_and_every_batch_gives_the_same_points(
        (rows, cols, seed) in (2..50usize, 1..100usize, any::<u64>()),
        density in 0.0..0.6,
        factor in prop::sample::select(vec![1.0, 1e-20, 1e12]),
        first_column in prop::sample::select(vec![0.0, 1e5]),
        metric in prop::sample::select(&Metric::ALL[..7]),
        preprocess in prop::sample::select(vec![Preprocess::None, Preprocess::LogNorm, Preprocess::Arcsinh { cofactor: 5.0 }]),
        pca in prop::option::of(1..6usize),
    ) {
        let mut rng = Rng::new(seed, 0);
        let dense = Dense::from_fn(rows, cols, |_, col| {
            let count = if rng.uniform() < density { 1 + rng.below(3) } else { 0 };
            count as f32 * factor + if col == 0 { first_column } else { 0.0 }
        });
        let preparation = with(preprocess, pca.filter(|_| !metric.needs_non_negative()));
        let formats = [Data::Double(dense.map(f64::from)), Csr::from_dense(&dense).into(), dense.view().into()];
        let expected = run(&formats[0], preparation.clone(), metric).unwrap();
        for data in &formats {
            let prepared = run(data, preparation.clone(), metric).unwrap();
            prop_assert_eq!(&prepared.matrix, &expected.matrix);
            prop_assert_eq!(&prepared.copies, &expected.copies);
            prop_assert_eq!(prepared.check(), Ok(()));
            for (row, &point) in (0..).zip(&expected.copies.point_of_row) {
                let alone = data.gather(&[row]);
                prop_assert_eq!(expected.space.apply(&alone, &expected.copies, &Silent).unwrap(), expected.matrix.gather(&[point]));
            }
        }
    }
}

#[test]
fn clean_input_is_borrowed() {
    let dense = gaussian(100, 10).map(|value| value as f32);
    let data = dense.view().into();
    let prepared = run(&data, Preparation::default(), Metric::Euclidean).unwrap();
    assert!(std::ptr::eq(prepared.matrix.values(), dense.values()));
}

#[test]
fn storage_follows_the_values() {
    let is_sparse = |cols, filled, metric| {
        let data =
            Dense::from_fn(8, cols, |row, col| if col < filled { row as f32 + 1.0 } else { 0.0 }).into();
        matches!(run(&data, Preparation::default(), metric).unwrap().matrix, Matrix::Sparse(_))
    };
    assert!(!is_sparse(64, 1, Metric::Cosine) && is_sparse(65, 1, Metric::Cosine));
    assert!(!is_sparse(100, 25, Metric::Euclidean) && is_sparse(100, 24, Metric::Euclidean));
    assert!(is_sparse(3, 3, Metric::POISSON));
}

#[test]
fn differences_survive_any_offset_and_scale() {
    let base = gaussian(40, 3);
    for (factor, offset) in
        [(1e-20, 0.0), (1e20, 0.0), (1e200, 0.0), (1e-300, 0.0), (1.0, 1e6), (1e30, -1e38)]
    {
        let mut values = base.map(|value| value * factor + offset);
        // One sample that lacks the offset must not hide it.
        values.values_mut()[..3].fill(0.0);
        let data = Data::Double(values);
        let prepared = run(&data, Preparation::default(), Metric::Euclidean).unwrap();
        let (points, unit) = (prepared.matrix.values(), prepared.space.distance_unit());
        assert!(points.iter().all(|value| (value * value).is_finite()));
        for entry in 6..points.len() {
            let found = f64::from(points[entry] - points[entry - 3]) * unit / factor;
            let expected = base.values()[entry] - base.values()[entry - 3];
            assert!((found - expected).abs() < 1e-6, "× {factor} + {offset}: {found} for {expected}");
        }
    }
}

#[test]
fn correlation_loses_only_a_common_offset_and_cosine_none() {
    let data = Data::Double(gaussian(40, 4).map(|value| value + 1e6));
    let first_row =
        |metric| run(&data, Preparation::default(), metric).unwrap().matrix.values()[..4].to_vec();
    let (found, base) = (first_row(Metric::Correlation), gaussian(40, 4));
    for col in 1..4 {
        assert!((f64::from(found[col] - found[0]) - (base.row(0)[col] - base.row(0)[0])).abs() < 1e-6);
    }
    assert!(first_row(Metric::Cosine).iter().all(|&value| value > 9e5));
}

#[test]
fn a_value_that_would_wipe_out_the_rest_is_named() {
    let mut values = gaussian(40, 3);
    values.values_mut()[17] = 1e20;
    assert!(run(&Data::Double(values.view()), Preparation::default(), Metric::Euclidean).is_ok());
    values.values_mut()[17] = 9.97e36;
    let error = run(&Data::Double(values), Preparation::default(), Metric::Euclidean).unwrap_err();
    assert!(matches!(error, Error::Value { sample: 5, feature: 2, value: 9.97e36, .. }), "{error}");
}

#[test]
fn lognorm_scales_to_the_median_depth_of_the_rows_that_have_counts() {
    let data = doubles(4, &[1.0, 1.0, 0.0, 0.0, 0.0, 4.0, 6.0, 3.0]);
    let prepared = run(&data, with(Preprocess::LogNorm, None), Metric::Euclidean).unwrap();
    let expected =
        [2.0, 2.0, 0.0, 0.0, 0.0, 4.0, 8.0 / 3.0, 4.0 / 3.0].map(|value: f64| value.ln_1p() as f32);
    assert_eq!(prepared.matrix.values(), expected);
}

#[test]
fn arcsinh_divides_by_a_cofactor_that_must_be_positive() {
    let data = doubles(2, &[-10.0, 150.0]);
    let arcsinh = |cofactor| run(&data, with(Preprocess::Arcsinh { cofactor }, None), Metric::Euclidean);
    assert_eq!(arcsinh(5.0).unwrap().matrix.values(), [-2f64.asinh() as f32, 30f64.asinh() as f32]);
    assert!(matches!(arcsinh(0.0), Err(Error::Setting { name: "cofactor", .. })));
}

#[test]
fn copies_are_numbered_by_first_appearance() {
    let data = Dense::new(6, 1, vec![3.0, 0.0, 3.0, 7.0, -0.0, 3.0]).unwrap().into();
    let copies = run(&data, Preparation::default(), Metric::Euclidean).unwrap().copies;
    assert_eq!(*copies, Copies { point_of_row: vec![0, 1, 0, 2, 1, 0], first_row: vec![0, 1, 3] });
    let apart = Preparation { keep_copies: true, ..Preparation::default() };
    assert_eq!(*run(&data, apart, Metric::Euclidean).unwrap().copies, Copies::none(6));
}

#[test]
fn a_distance_matrix_loses_the_rows_and_columns_of_copies() {
    let copy = [0.0, 0.0, f64::INFINITY, 3.0];
    let data = doubles(4, [copy, copy, [2.0, 2.0, 0.0, 1.0], [3.0, 3.0, 1.0, 0.0]].as_flattened());
    let prepared = run(&data, Preparation::default(), Metric::Precomputed).unwrap();
    assert_eq!(prepared.matrix.values(), [0.0, f32::INFINITY, 3.0, 2.0, 0.0, 1.0, 3.0, 1.0, 0.0]);
}

#[test]
fn a_huge_stand_in_for_infinity_leaves_the_short_distances_alone() {
    let data = Dense::from_fn(20, 20, |row, col| match row.abs_diff(col) {
        gap @ 0..10 => gap as f32,
        _ => f32::MAX,
    })
    .into();
    let prepared = run(&data, Preparation::default(), Metric::Precomputed).unwrap();
    assert_eq!(prepared.matrix.values()[..3], [0.0, 1.0, 2.0]);
    assert!(prepared.matrix.values().iter().all(|value| (value * value).is_finite()));
}

#[test]
fn a_graph_keeps_its_stored_zeros_and_its_equal_rows() {
    let graph =
        Csr::keeping_zeros(4, vec![0, 1, 2, 4, 5], vec![2, 2, 0, 3, 2], vec![0.0, 0.0, 1.0, 1.0, 1.0])
            .unwrap();
    let data = graph.view().into();
    assert_eq!(run(&data, Preparation::default(), Metric::Precomputed).unwrap().matrix, graph.view().into());
}

#[test]
fn only_whole_numbers_that_are_not_negative_are_counts() {
    assert!(is_counts(&doubles(2, &[0.0, 1e9])));
    for value in [0.5, -1.0, f64::NAN, f64::INFINITY] {
        assert!(!is_counts(&doubles(2, &[1.0, value])), "{value}");
    }
}

#[test]
fn standardizing_gives_each_feature_one_spread_whatever_an_outlier_does() {
    let mut rng = Rng::new(0, 0);
    let mut table = Dense::from_fn(400, 4, |row, col| {
        [1e4 * rng.normal(), 7.0 + 1e-3 * rng.normal(), 3.0, f64::from(row == 9)][col]
    });
    table.values_mut()[5] = 99_999.0;
    let data = Data::Double(table);
    for metric in [Metric::Euclidean, Metric::Cosine] {
        let points = run(&data, with(Preprocess::Standardize, None), metric).unwrap().matrix;
        for (col, expected) in [1.0, 1.0, 0.0, 1.0].into_iter().enumerate() {
            let values = || (2..400).map(|row| f64::from(points.values()[4 * row + col]));
            let mean = values().sum::<f64>() / 398.0;
            let deviation = (values().map(|value| (value - mean).powi(2)).sum::<f64>() / 398.0).sqrt();
            assert!((deviation - expected).abs() < 0.01, "{metric}, column {col}: {deviation}");
            assert!(metric == Metric::Euclidean || mean.abs() < 0.02, "angles are about the mean: {mean}");
        }
    }
}

#[test]
fn a_mask_drops_features_after_they_have_counted_towards_depth() {
    let mut rng = Rng::new(0, 0);
    let dense =
        Dense::from_fn(50, 300, |_, _| if rng.below(9) == 0 { 1.0 + rng.below(4) as f32 } else { 0.0 });
    let (mask, preparation) =
        (Vec::from_iter((0..300).map(|col| col % 3 == 1)), with(Preprocess::LogNorm, None));
    for data in [Data::from(dense.view()), Csr::from_dense(&dense).into()] {
        let whole = run(&data, preparation.clone(), Metric::Euclidean).unwrap().matrix.to_sparse().to_dense();
        let masked = run(
            &data,
            Preparation { mask: Some(mask.clone().into()), ..preparation.clone() },
            Metric::Euclidean,
        )
        .unwrap();
        assert_eq!(
            masked.matrix.to_sparse().to_dense(),
            Dense::from_fn(50, 100, |row, col| whole.row(row)[3 * col + 1])
        );
        assert_eq!(masked.space.apply(&data, &masked.copies, &Silent).unwrap(), masked.matrix);
    }
}

#[test]
fn equal_rows_of_different_batches_are_different_points() {
    let data = Data::from(Dense::from_fn(6, 2, |row, _| (row % 2) as f32));
    let batches = crate::samples::Labels {
        name: "donor".into(),
        classes: vec!["a".into(), "b".into()],
        codes: vec![0, 0, 1, 0, 0, 1],
    };
    let samples = Samples::new(data).with_batches(batches).unwrap();
    let points = Points::fit(samples, &Preparation::default(), Metric::Euclidean, 0, &Silent).unwrap();
    assert_eq!(
        (points.copies.point_of_row(), points.copies.counts()),
        (&[0, 1, 2, 1, 0, 3][..], vec![2, 2, 1, 1])
    );
}

#[test]
fn each_feature_may_have_a_cofactor_of_its_own() {
    let data = Data::from(Dense::new(2, 2, vec![10.0, 300.0, -5.0, 0.0]).unwrap());
    let own = |cofactors: &[f64]| Preparation {
        cofactors: Some(cofactors.into()),
        ..with(Preprocess::Arcsinh { cofactor: 1.0 }, None)
    };
    let expected = [2f64, 2.0, -1.0, 0.0].map(|ratio| ratio.asinh() as f32);
    assert_eq!(run(&data, own(&[5.0, 150.0]), Metric::Euclidean).unwrap().matrix.values(), expected);
    assert!([&[5.0][..], &[5.0, 0.0]].iter().all(|bad| run(&data, own(bad), Metric::Euclidean).is_err()));
}
