//! Whether what a sketch leaves out is signal or noise.
//!
//! The features are split at random into two halves. Noise is independent between features, so two samples' residuals are
//! alike in both halves only if signal is left. The mean product of the two likenesses is a quarter of the sum of the
//! squared covariances between different features, which for signal is the sum of its components' squared variances.

use super::divergence::add_rows;
use super::scale::sum_of;
use crate::linalg::{Pca, dot};
use crate::parallel::Parallel;
use crate::random::{Rng, hash};
use crate::simd::vectorized;
use crate::{Csr, Dense, Progress, Result};

/// All pairs among so many rows are compared. Few pairs of texts share a rare word, so fewer rows would miss those.
const ROWS: usize = 768;
/// Features per task.
const BLOCK: usize = 2048;

/// The sum of the squared variances of the signal that `pca` leaves in `profiles`.
pub(super) fn signal_left(profiles: &Csr, pca: &Pca, seed: u64, progress: &Progress) -> Result<f64> {
    let (cols, width) = (profiles.cols(), pca.count() + 1);
    // The mean is one more axis, on which every score is 1. A residual is then x − W y.
    let entry = |col: usize, axis: usize| *pca.components.get(axis * cols + col).unwrap_or(&pca.mean[col]);
    let axes =
        Dense::from_rows(cols, width, |col, row| (0..width).for_each(|axis| row[axis] = entry(col, axis)));
    let half = |col: u32| (hash(seed, col.into()) & 1) as usize;
    let grams = grams(&axes, half);
    let of_mean = |axis: usize| grams.iter().map(|gram| gram[(width - 1) * width + axis]).sum::<f32>();

    let rows = Rng::new(seed, u64::from_le_bytes(*b"residual")).sample(profiles.rows(), ROWS);
    let rows = rows.iter().par_map(|&row| {
        let (mut entries, mut products) = ([const { Vec::new() }; 2], [(); 2].map(|()| vec![0.0; width]));
        profiles
            .entries(row as usize)
            .for_each(|(col, value)| entries[half(col as u32)].push((col as u32, value.into())));
        vectorized!(simd => for (entries, products) in entries.iter().zip(&mut products) {
            add_rows(simd, entries, &axes, products);
        });
        let mut scores =
            Vec::from_iter((0..width).map(|axis| products[0][axis] + products[1][axis] - of_mean(axis)));
        scores[width - 1] = 1.0;
        for (products, gram) in products.iter_mut().zip(&grams) {
            products
                .iter_mut()
                .zip(gram.chunks(width))
                .for_each(|(product, gram)| *product -= dot(gram, &scores) / 2.0);
        }
        Residual { entries, scores, products }
    });
    let sums = (0..rows.len()).par_try_map_init(
        || vec![0.0; cols],
        |spread, first| {
            let (row, own) = (&rows[first], rows[first].entries.iter().flatten());
            own.clone().for_each(|&(col, value)| spread[col as usize] = value);
            let in_both = |other: &Residual| row.likeness(spread, other, 0) * row.likeness(spread, other, 1);
            let sum: f64 = vectorized!(_ => rows[..first].iter().map(in_both).sum());
            own.for_each(|&(col, _)| spread[col as usize] = 0.0);
            progress.check().map(|()| sum)
        },
    )?;
    Ok(8.0 * sums.iter().sum::<f64>() / (rows.len() * (rows.len() - 1)).max(1) as f64)
}

/// A row's residual x − W y in each half of the features, without its zeros filled in.
struct Residual {
    /// x.
    entries: [Vec<(u32, f64)>; 2],
    /// y.
    scores: Vec<f32>,
    /// Wᵀx − WᵀW y / 2.
    products: [Vec<f32>; 2],
}

impl Residual {
    /// The product of two residuals in one `half`. `spread` has this one's x with its zeros.
    #[inline(always)]
    fn likeness(&self, spread: &[f64], other: &Self, half: usize) -> f64 {
        let direct = sum_of(&other.entries[half], |&(col, value)| value * spread[col as usize]);
        direct
            - f64::from(dot(&self.products[half], &other.scores) + dot(&self.scores, &other.products[half]))
    }
}

/// WᵀW over each half of the features.
fn grams(axes: &Dense, half: impl Fn(u32) -> usize + Sync) -> [Vec<f32>; 2] {
    let width = axes.cols();
    let zeros = || [(); 2].map(|()| vec![0.0; width * width]);
    let blocks = (0..axes.rows()).step_by(BLOCK).par_map(|first| {
        let mut grams = zeros();
        vectorized!(_ => for col in first..axes.rows().min(first + BLOCK) {
            for (sums, &factor) in grams[half(col as u32)].chunks_mut(width).zip(axes.row(col)) {
                sums.iter_mut().zip(axes.row(col)).for_each(|(sum, entry)| *sum += factor * entry);
            }
        });
        grams
    });
    blocks.into_iter().fold(zeros(), |mut sums, block| {
        sums.iter_mut().flatten().zip(block.iter().flatten()).for_each(|(sum, part)| *sum += part);
        sums
    })
}
