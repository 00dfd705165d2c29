//! Learning the adjusted divergence from a sample of the rows.
//!
//! The constants were chosen by the label accuracy of maps on the sets of `docs/benchmarks/counts.md`. A model stores
//! what was learned, so they may change.

use super::divergence::{Divergence, RANK, squared_length};
use super::residual::signal_left;
use super::scale::{Scale, inverse_root};
use crate::data::{Occupied, by_rows};
use crate::linalg::{Pca, View, quantile};
use crate::parallel::Parallel;
use crate::random::Rng;
use crate::{Csr, Dense, Matrix, Progress, Result};

/// Components are multiplied by their variance to minus this power, so that those of small groups count too.
const WHITENING: f64 = 0.15;
/// What one common depth more adds to the sketch, in standard deviations of a noise component. Among very few features,
/// depth is much of what there is to know, so its factor is at least the second number over their count.
const DEPTH_WEIGHT: f64 = 0.45;
const DEPTH_WEIGHT_AMONG_FEW: f64 = 6.0;
/// As [`Divergence::deep`]. It keeps a sample of a thousand times the depth from being an outlier.
const DEEP: f64 = 10.0;
/// The anchor, as a share of the typical spread about the mean profile.
const ANCHOR: f64 = 0.5;
/// The share of the variance in the sketch at which the sketch and the profile weigh the same.
const EVEN_SHARE: f64 = 0.03;
/// Rows with fewer features than this have too little for a sketch to average over, so it weighs less, and never suffices.
const SHORT_ROW: f64 = 32.0;
/// The rank for data that the usual one does not exhaust. A PCA of it works on 104 vectors, and a point takes under 400 bytes.
const HIGH_RANK: usize = 85;
/// A sketch suffices if the profile would have less weight than this, or else if the signal that it leaves out is less than
/// the second number times what it holds. That ratio is at most 0.1 for the benchmark's cells, and near 0.5 for its texts.
const SLIGHT_WEIGHT: f64 = 0.4;
const SLIGHT_SIGNAL: f64 = 0.2;

impl Divergence {
    /// Learns from the rows of `counts`, or from a seeded sample of them if they are many.
    pub fn fit(counts: &Csr, seed: u64, progress: &Progress) -> Result<Self> {
        let Some(occupied) = Occupied::of(counts) else {
            return Ok(Self::fit_columns(counts, seed, progress)?.0);
        };
        let (mut divergence, rarest) = Self::fit_columns(&occupied.squeeze(counts), seed, progress)?;
        // A new sample's counts in the empty columns are as rare as can be, and lie off every axis.
        divergence.scale.weights.push(rarest);
        divergence.center.push(0.0);
        let axes = &divergence.axes;
        divergence.axes = Dense::from_fn(occupied.slots(), axes.cols(), |slot, axis| {
            *axes.row(slot).get(axis).unwrap_or(&0.0)
        });
        divergence.scale.occupied = Some(occupied);
        Ok(divergence)
    }

    /// Also returns the weight of a feature that no sample has.
    fn fit_columns(counts: &Csr, seed: u64, progress: &Progress) -> Result<(Self, f64)> {
        // About eight million values fix the axes of common types. A larger input has rarer ones, and time for more.
        let row_len = counts.values().len().div_ceil(counts.rows()).max(1);
        let size = (8_000_000 / row_len).clamp(10_000, 100_000).max(counts.rows() / 4);
        let sample = match size < counts.rows() {
            true => {
                counts.gather(&Rng::new(seed, u64::from_le_bytes(*b"profiles")).sample(counts.rows(), size))
            }
            false => counts.view(),
        };
        let scale = Scale::new(&sample);
        progress.check()?;

        let mut values = vec![0.0; sample.values().len()];
        by_rows(sample.offsets(), &mut values).enumerate().par_for_each_init(
            Vec::new,
            |entries, (row, values)| {
                scale.direction(sample.row(row), entries);
                values.iter_mut().zip(entries).for_each(|(value, entry)| *value = entry.1 as f32);
            },
        );
        let profiles = sample.with_values(values);
        let length =
            f64::from(quantile((0..sample.rows()).map(|row| sample.span(row).len() as f32).collect(), 0.5));
        let (matrix, rows) = (Matrix::Sparse(profiles.view()), Vec::from_iter(0..sample.rows() as u32));
        let mut rank = RANK;
        loop {
            let pca = Pca::fit_view(&View::new(&matrix, Default::default()), &rows, rank, seed, progress)?;
            // The last component's variance stands for the noise in each.
            let noise = pca.variances.get(rank - 1).copied();
            let noise = noise
                .unwrap_or_else(|| noise_among_few(&sample, scale.unit, profiles.values(), &pca.variances));
            let mut divergence = Self::along_axes(scale.clone(), &pca, noise);
            divergence.weigh(&sample, length);
            divergence.compares_profiles = length < SHORT_ROW;
            if length >= SHORT_ROW && divergence.profile_weight > SLIGHT_WEIGHT {
                let held: f64 =
                    pca.variances.iter().map(|variance| (variance - noise).max(0.0).powi(2)).sum();
                let left = signal_left(&profiles, &pca, seed, progress)?;
                divergence.compares_profiles = left >= SLIGHT_SIGNAL * held;
                // No further component has more variance than the last.
                let room = (HIGH_RANK - rank) as f64 * noise.powi(2);
                if divergence.compares_profiles && (0.0..room).contains(&left) {
                    rank = HIGH_RANK;
                    continue;
                }
            }
            return Ok((divergence, (sample.rows() as f64).ln_1p()));
        }
    }

    /// The sketch on the axes of `pca`, each of which has so much `noise` in its variance.
    fn along_axes(scale: Scale, pca: &Pca, noise: f64) -> Self {
        let (cols, factor) = (pca.mean.len(), inverse_root(squared_length(&pca.mean)));
        let center: Vec<f64> = pca.mean.iter().map(|&mean| f64::from(mean) * factor).collect();
        let shrink = |&variance: &f64| {
            let signal = if variance > noise { 1.0 - noise / variance } else { return 0.0 };
            (signal.sqrt() * (pca.variances[0] / variance).min(1e4).powf(WHITENING)) as f32
        };
        let shrinkage: Vec<f32> = pca.variances.iter().map(shrink).collect();
        let axes = Dense::from_fn(cols, pca.count(), |col, axis| {
            shrinkage[axis] * pca.components[axis * cols + col]
        });
        let along =
            |axis| (0..cols).map(|col| center[col] * f64::from(axes.row(col)[axis])).sum::<f64>() as f32;
        Self {
            center_along_axes: (0..pca.count()).map(along).collect(),
            depth_weight: (DEPTH_WEIGHT * noise.sqrt() * factor).max(DEPTH_WEIGHT_AMONG_FEW / cols as f64),
            scale,
            center,
            axes,
            deep: DEEP,
            anchor: 0.0,
            profile_weight: 0.0,
            compares_profiles: false,
        }
    }

    /// Sets the anchor and the profile's weight from the typical sketch of `sample`, whose rows typically have `length` values.
    fn weigh(&mut self, sample: &Csr, length: f64) {
        // Each sample's spread about the mean profile: relative to its part along it, and the sketch's share.
        let spread = |entries: &mut Vec<_>, row| {
            let mut sketch = vec![0.0; self.width()];
            let along = self.project(sample.row(row), entries, &mut sketch);
            let square = squared_length(&sketch);
            let share = square / (1.0 - along * along).max(square + 1e-12);
            (along > 0.0).then(|| ((square.sqrt() / along) as f32, share as f32))
        };
        let (spreads, shares): (Vec<f32>, Vec<f32>) =
            (0..sample.rows()).par_map_init(Vec::new, spread).into_iter().flatten().unzip();
        self.anchor = (ANCHOR * f64::from(quantile(spreads, 0.5))).clamp(1e-3, 1.0);
        let share = f64::from(quantile(shares, 0.5)) * (length.max(1.0) / SHORT_ROW).min(1.0);
        self.profile_weight = EVEN_SHARE / (EVEN_SHARE + share);
    }
}

/// The variance that noise alone would give the first component, when there are too few for the last to tell.
///
/// A feature's noise is at most the median component's variance, and at most what counting explains, which is 1 / x
/// of the square of an entry for a count of x. Marchenko and Pastur's law gives the largest variance that it mimics.
fn noise_among_few(counts: &Csr, unit: f64, profiles: &[f32], variances: &[f64]) -> f64 {
    let (rows, cols) = (counts.rows() as f64, counts.cols() as f64);
    let counting =
        |(&entry, &count): (&f32, &f32)| f64::from(entry).powi(2) * (unit / f64::from(count)).min(1.0);
    let counting: f64 = profiles.iter().zip(counts.values()).map(counting).sum();
    match variances.get(variances.len() / 2) {
        Some(median) if rows > cols => {
            median.min(counting / (rows * cols)) * (1.0 + (cols / rows).sqrt()).powi(2)
        }
        _ => 0.0,
    }
}
