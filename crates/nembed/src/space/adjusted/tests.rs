use super::*;
use crate::Silent;
use crate::random::Rng;

/// Counts of four types with `depth` in all on average, and each type's rates.
fn cells(rows: usize, cols: usize, depth: f64) -> (Csr<'static>, Dense<'static, f64>) {
    let raised =
        |kind: usize, col: usize| if Rng::new(kind as u64, col as u64).below(8) == 0 { 6.0 } else { 1.0 };
    let rate = |kind, col: usize| raised(kind, col) / (20 + col) as f64;
    let totals = [0, 1, 2, 3].map(|kind| (0..cols).map(|col| rate(kind, col)).sum::<f64>());
    let (rates, mut rng) =
        (Dense::from_fn(4, cols, |kind, col| depth * rate(kind, col) / totals[kind]), Rng::new(3, 0));
    let counts = Dense::from_fn(rows, cols, |row, col| {
        let mut left = rates.row(row % 4)[col];
        let mut arrives = || {
            left += (1.0 - rng.uniform()).ln();
            left > 0.0
        };
        (0..).take_while(|_| arrives()).count() as f32
    });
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
    for rank in [1, 20, RANK_STEP, 2 * RANK_STEP, 4 * RANK_STEP] {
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
fn cells_need_only_their_sketches_and_rows_of_a_few_counts_need_their_profiles() {
    assert!(!learned(&cells(600, 900, 600.0).0).0.compares_profiles);
    assert!(learned(&cells(3000, 900, 5.0).0).0.compares_profiles);
}

#[test]
fn counts_off_every_axis_shorten_a_sketch() {
    let (all, mut rng) = (cells(600, 900, 600.0).0.to_dense(), Rng::new(1, 0));
    let known =
        Csr::from_dense(&Dense::from_fn(600, 1000, |row, col| *all.row(row).get(col).unwrap_or(&0.0)));
    let strange = Dense::from_fn(8, 1000, |row, col| {
        all.row(row).get(col).map_or(1.0 + rng.below(3) as f32, |&count| count)
    });
    let (divergence, sketches) = learned(&known);
    let others = divergence.sketches(&Csr::from_dense(&strange), &Progress::polling(&Silent)).unwrap();
    let (usual, unusual) = (divergence.scaled(&sketches), divergence.scaled(&others));
    assert!((0..8).all(|row| squared_length(unusual.row(row)) < squared_length(usual.row(row)) - 0.005));
}

#[test]
fn a_type_s_mean_sketch_gives_back_its_rates() {
    let (counts, rates) = cells(800, 300, 400.0);
    let (divergence, sketches) = learned(&counts);
    for kind in 0..4 {
        let mean = |axis| (kind..800).step_by(4).map(|row| f64::from(sketches.row(row)[axis]) / 200.0).sum();
        let expected = divergence.expected_counts(&Vec::from_iter((0..sketches.cols()).map(mean)), 300);
        let error: f64 = expected.iter().zip(rates.row(kind)).map(|(a, b)| (a - b).abs()).sum();
        assert!(error < 0.1 * 400.0, "type {kind}: {error}");
    }
}
