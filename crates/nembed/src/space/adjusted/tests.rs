use super::divergence::{RANK, add_rows};
use super::*;
use crate::Silent;
use crate::random::Rng;
use crate::simd::vectorized;
use crate::{Csr, Dense, Progress};

/// Counts of so many `kinds` with `depth` in all on average, and each type's rates.
fn cells(kinds: usize, rows: usize, cols: usize, depth: f64) -> (Csr<'static>, Dense<'static, f64>) {
    let raised = |kind: usize, col| if Rng::new(kind as u64, col as u64).below(8) == 0 { 6.0 } else { 1.0 };
    let rate = |kind: usize, col: usize| raised(kind, col) / (20 + col) as f64;
    let totals = Vec::from_iter((0..kinds).map(|kind| (0..cols).map(|col| rate(kind, col)).sum::<f64>()));
    let rates = Dense::from_fn(kinds, cols, |kind, col| depth * rate(kind, col) / totals[kind]);
    let mut rng = Rng::new(3, 0);
    let counts = Dense::from_fn(rows, cols, |row, col| rng.poisson(rates.row(row % kinds)[col]));
    (Csr::from_dense(&counts), rates)
}

fn learned(counts: &Csr) -> (Divergence, Dense<'static>) {
    let progress = Progress::polling(&Silent);
    let divergence = Divergence::fit(counts, 0, &progress).unwrap();
    let sketches = divergence.sketches(counts, &progress).unwrap();
    (divergence, sketches)
}

#[test]
fn the_sketch_s_kernel_is_a_plain_product_at_any_rank() {
    let mut rng = Rng::new(0, 0);
    let entries = Vec::from_iter([0, 3, 4, 9].map(|col| (col, rng.normal())));
    for rank in [1, 20, RANK, RANK + 1, 85, 2 * RANK] {
        let (axes, mut sums) = (Dense::from_fn(10, rank, |_, _| rng.normal() as f32), vec![0.0; rank]);
        vectorized!(simd => add_rows(simd, &entries, &axes, &mut sums));
        for (axis, &sum) in sums.iter().enumerate() {
            let plain: f64 =
                entries.iter().map(|&(col, value)| value * f64::from(axes.row(col as usize)[axis])).sum();
            assert!((f64::from(sum) - plain).abs() < 1e-5, "rank {rank}");
        }
    }
}

#[test]
fn the_data_choose_the_rank_and_whether_the_profiles_are_needed() {
    let choice = |kinds, cols, depth| {
        let divergence = learned(&cells(kinds, 1500, cols, depth).0).0;
        (divergence.axes.cols(), divergence.compares_profiles)
    };
    assert_eq!(choice(4, 900, 600.0), (RANK, false));
    assert_eq!(choice(4, 900, 100.0), (RANK, false));
    assert_eq!(choice(4, 900, 5.0), (RANK, true));
    assert_eq!(choice(300, 900, 2000.0), (85, false));
    assert_eq!(choice(300, 4000, 300.0), (85, true));
}

#[test]
fn the_signal_left_is_that_of_plain_residuals() {
    let (rows, progress) = (cells(12, 60, 80, 100.0).0, Progress::polling(&Silent));
    let pca =
        crate::linalg::Pca::fit_rows(&rows.view().into(), &Vec::from_iter(0..60), 3, 0, &Silent).unwrap();
    let (values, scores) = (rows.to_dense(), pca.project(&rows.view().into(), &Silent).unwrap());
    let residuals = Dense::from_fn(60, 80, |row, col| {
        let on_axes: f32 = (0..3).map(|axis| scores.row(row)[axis] * pca.components[axis * 80 + col]).sum();
        f64::from(values.row(row)[col] - pca.mean[col] - on_axes)
    });
    let likeness = |a: usize, b: usize, half| {
        let cols = (0..80).filter(|&col| crate::random::hash(7, col as u64) & 1 == half);
        cols.map(|col| residuals.row(a)[col] * residuals.row(b)[col]).sum::<f64>()
    };
    let pairs = (0..60).flat_map(|a| (0..a).map(move |b| (a, b)));
    let plain = 4.0 * pairs.map(|(a, b)| likeness(a, b, 0) * likeness(a, b, 1)).sum::<f64>() / 1770.0;
    let found = residual::signal_left(&rows, &pca, 7, &progress).unwrap();
    assert!((found / plain - 1.0).abs() < 1e-3, "{found} for {plain}");
}

#[test]
fn a_type_s_mean_sketch_gives_back_its_rates() {
    let (counts, rates) = cells(4, 800, 300, 400.0);
    let (divergence, sketches) = learned(&counts);
    for kind in 0..4 {
        let mean = |axis| (kind..800).step_by(4).map(|row| f64::from(sketches.row(row)[axis]) / 200.0).sum();
        let expected = divergence.expected_row(&Vec::from_iter((0..sketches.cols()).map(mean)), 300);
        let error: f64 = expected.iter().zip(rates.row(kind)).map(|(a, b)| (a - b).abs()).sum();
        assert!(error < 0.1 * 400.0, "type {kind}: {error}");
    }
}
