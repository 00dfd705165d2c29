use super::*;
use crate::{Csr, Metric, Silent, with_threads};

/// Non-negative, half-empty rows with four factors of distinct strength.
fn factors(rows: usize, cols: usize) -> Dense<'static> {
    let mut rng = Rng::new(3, 0);
    let loadings = Small::from_fn(4, cols, |factor, _| rng.normal() * (5 - factor) as f64);
    let signal = Small::from_fn(rows, 4, |_, _| rng.normal()) * loadings;
    Dense::from_fn(rows, cols, |row, col| (signal[(row, col)] + rng.normal()).max(0.0) as f32)
}

fn plain_scores(points: &Dense, count: usize) -> Small {
    let mut centered = Small::from_fn(points.rows(), points.cols(), |row, col| points.row(row)[col].into());
    centered.column_iter_mut().for_each(|mut col| col.add_scalar_mut(-col.mean()));
    let mut axes = small::eigen(centered.tr_mul(&centered)).unwrap().1.columns(0, count).into_owned();
    axes.column_iter_mut().for_each(|mut axis| axis *= small::sign_of_largest(axis.iter().copied()));
    centered * axes
}

fn error(found: &Dense, expected: &Small, first_row: usize) -> f64 {
    let rows = first_row..found.rows();
    let found = Small::from_fn(rows.len(), found.cols(), |row, col| found.row(first_row + row)[col].into());
    let expected = expected.rows_range(rows).into_owned();
    let relative = |col| (found.column(col) - expected.column(col)).norm() / expected.column(col).norm();
    (0..found.ncols()).map(relative).fold(0.0, |worst, error| if error < worst { worst } else { error })
}

fn fit(points: &Matrix, count: usize) -> Result<Pca> {
    Pca::fit_rows(points, &Vec::from_iter(0..points.rows() as u32), count, 0, &Silent)
}

fn scores(points: &Matrix, count: usize) -> Dense<'static> {
    fit(points, count).unwrap().project(points, &Silent).unwrap()
}

#[test]
fn every_route_and_scale_agrees_with_the_plain_definition() {
    for cols in [13, 150] {
        for scale in [1.0, 1e-20, 1e20] {
            let dense = factors(300, cols).map(|value| value * scale);
            let expected = plain_scores(&dense, 4);
            for points in [Matrix::from(Csr::from_dense(&dense)), dense.view().into()] {
                assert!(error(&scores(&points, 4), &expected, 0) < 2e-3, "{cols} features × {scale}");
                let variance = fit(&points, 4).unwrap().variances[1];
                assert!((variance * 299.0 / expected.column(1).norm_squared() - 1.0).abs() < 1e-4);
            }
        }
    }
}

#[test]
fn many_rows_get_the_same_axes_after_a_warm_start() {
    let dense = factors(WARM_START_ROWS, 130);
    let expected = plain_scores(&dense, 4);
    for points in [Matrix::from(Csr::from_dense(&dense)), dense.view().into()] {
        assert!(error(&scores(&points, 4), &expected, 0) < 2e-3);
    }
}

#[test]
fn a_far_sample_does_not_drown_the_later_components() {
    for cols in [13, 150] {
        let mut dense = factors(300, cols);
        dense.values_mut()[..cols].iter_mut().for_each(|value| *value *= 1e5);
        assert!(
            error(&scores(&dense.view().into(), 4), &plain_scores(&dense, 4), 1) < 0.02,
            "{cols} features"
        );
    }
}

#[test]
fn views_agree_with_transformed_copies() {
    let dense = factors(200, 150);
    for metric in [Metric::Cosine, Metric::Correlation, Metric::Hellinger, Metric::POISSON] {
        let copy = Dense::from_rows(200, 150, |row, out| {
            let mean =
                if metric == Metric::Correlation { dense.row(row).iter().sum::<f32>() / 150.0 } else { 0.0 };
            for (out, &value) in out.iter_mut().zip(dense.row(row)) {
                *out = if metric.needs_non_negative() { value.sqrt() } else { value - mean };
            }
            let norm = out.iter().map(|value| value * value).sum::<f32>().sqrt();
            out.iter_mut().filter(|_| metric != Metric::POISSON).for_each(|value| *value /= norm);
        });
        for points in [Matrix::from(Csr::from_dense(&dense)), dense.view().into()] {
            let (view, progress) =
                (View::new(&points, metric.row_transform()), Progress::new(&Silent, Stage::Start, 0));
            let pca = Pca::fit_view(&view, &(0..200).collect::<Vec<_>>(), 3, 0, &progress).unwrap();
            assert!(
                error(&pca.project_view(&view, &progress).unwrap(), &plain_scores(&copy, 3), 0) < 5e-3,
                "{metric}"
            );
        }
    }
}

#[test]
fn data_of_low_rank_still_gets_orthonormal_axes() {
    for used in [0, 2] {
        let dense =
            Dense::from_fn(
                20,
                200,
                |row, col| if col < used { ((row + 1) * (row + col) % 7) as f32 } else { 0.0 },
            );
        let pca = fit(&dense.into(), 6).unwrap();
        let axes = Small::from_iterator(200, 6, pca.components.iter().map(|&value| value.into()));
        assert!((axes.tr_mul(&axes) - Small::identity(6, 6)).amax() < 1e-4);
        assert!(pca.variances[used..].iter().all(|&variance| variance < 1e-5));
    }
}

#[test]
fn neither_threads_nor_batches_change_a_bit() {
    for cols in [20, 140] {
        let points = Matrix::from(Csr::from_dense(&factors(5000, cols)));
        let on = |threads| with_threads(Some(threads), || fit(&points, 10)).unwrap();
        let pca = on(1);
        assert_eq!(pca, on(7));
        let alone = pca.project(&points.gather(&[4321]), &Silent).unwrap();
        assert_eq!(alone.row(0), pca.project(&points, &Silent).unwrap().row(4321));
    }
}

#[test]
fn bad_input_is_an_error() {
    let pca = fit(&factors(10, 4).into(), 9).unwrap();
    assert_eq!(pca.count(), 4);
    assert!(pca.project(&factors(10, 5).into(), &Silent).is_err());
    assert!(Pca { components: vec![1.0], ..pca }.project(&factors(10, 4).into(), &Silent).is_err());
    for cols in [4, 200] {
        assert!(fit(&Dense::from_fn(5, cols, |_, _| f32::NAN).into(), 2).is_err());
    }
}
