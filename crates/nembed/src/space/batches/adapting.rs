//! The effect of a batch that the correction was not learned from.
//!
//! The batch may hold the known types in any shares, down to a single sorted one, so it must not be spread over the clusters
//! as the batches of a fit are. The known rows are described by small, sharp clusters. The batch's shares of those are
//! free, and are fitted in turn with its shift, by expectation maximization. A shift is thus only what no mix of the known
//! types explains.

use super::alignment;
use super::blocks::{self, Block, gather, recenter, weigh};
use super::evidence::{Contrast, Whitening, moments};
use super::mixture::{Effect, Mixture, NEGLIGIBLE, SOFTNESS};
use super::regression::{signal, square};
use super::sums::TINY;
use crate::linalg::small::{self, Small};
use crate::linalg::{dot, quantile};
use crate::parallel::Parallel;
use crate::random::Rng;
use crate::simd::{add, vectorized};
use crate::{Dense, Progress, Result};

/// The known rows, and each new batch, are judged by at most so many rows.
pub(super) const ROWS: usize = 10_000;
/// Clusters this small tell subtypes apart, and still have a mean.
const ROWS_PER_CLUSTER: usize = 20;
const MOST_CLUSTERS: usize = 200;
/// Rounds of k-means, and then of soft clusters.
const HARD_ROUNDS: usize = 8;
const SOFT_ROUNDS: usize = 4;
/// A softness that gives a row to its nearest cluster alone.
const HARD: f32 = 1e-6;
/// The softness, in squared distances per coordinate between a row's direction and its cluster's. A spherical Gaussian
/// would have 2, but clusters are longer in some directions than in others.
const SHARP: f64 = 4.0;
/// Rounds that fit the shift, and the steps in each that fit the shares.
const ROUNDS: usize = 10;
const SHARE_STEPS: usize = 5;
/// A row weighs half if its squared distance from its clusters is this many times the median. Those of a new type are farther.
const FAR: f32 = 2.0;
/// Half of a shift is applied along an axis on which the batch has this share of the known rows' variance. A batch that
/// lacks the variation along an axis is sorted by it, and a shift along it would only turn one type into another.
const SORTED: f64 = 0.1;

/// The known rows, as a new batch is compared with them.
pub(super) struct Known {
    pub mixture: Mixture,
    softness: f32,
    whitening: Whitening,
    rows: f64,
    /// Their principal axes, and the variance along each.
    axes: Small,
    variances: Vec<f64>,
}

impl Known {
    /// From corrected `rows`.
    pub fn new(rows: &Dense, seed: u64, progress: &Progress) -> Result<Self> {
        let (count, width) = ((rows.rows() / ROWS_PER_CLUSTER).clamp(1, MOST_CLUSTERS), rows.cols());
        let (mut mixture, mut effects) = (Mixture::blank(count, width), [Effect::none(count, width)]);
        let mut rng = Rng::new(seed, u64::from_le_bytes(*b"subtypes"));
        mixture.scatter(0..count, &Vec::from_iter(rows.values().chunks(width)), &mut rng);
        let (mut blocks, mut softness, total) =
            (blocks::split(rows, 0, 0..count), HARD, rows.rows().max(1) as f64);
        for round in 1..=HARD_ROUNDS + SOFT_ROUNDS {
            weigh(&mut blocks, &mixture, &|_, _| softness, progress)?;
            if round > HARD_ROUNDS {
                fit_shares(&blocks, &mut effects);
            }
            blocks::assign(&mut blocks, &effects);
            let cosine = recenter(&mut blocks, &effects, &mut mixture) / total;
            if round == HARD_ROUNDS {
                softness = HARD.max((SHARP * (2.0 - 2.0 * cosine) / width as f64) as f32);
            }
        }
        weigh(&mut blocks, &mixture, &|_, _| softness, progress)?;
        let (sums, moments) = (gather(&mut blocks, &effects), moments([rows])?);
        mixture.describe(&sums, &sums[0]);
        let mean = |(place, sum): (usize, &f64)| (sum / sums[0].sizes[place / width].max(TINY)) as f32;
        mixture.means = sums[0].totals.iter().enumerate().map(mean).collect();
        let (variances, axes) = small::eigen(covariance(rows, &moments))?;
        Ok(Self {
            whitening: Whitening::new(&moments, &sums)?,
            mixture,
            softness,
            rows: total,
            axes,
            variances,
        })
    }

    /// The effect of a batch of `rows`, with its local shifts in the clusters of the `saved` mixture.
    pub fn effect(&self, rows: &Dense, saved: &Mixture, progress: &Progress) -> Result<Effect> {
        let (count, width) = (self.mixture.count(), self.mixture.width());
        let mut effect = Effect::none(saved.count(), width);
        if rows.rows() < 2 {
            return Ok(effect);
        }
        // A far batch whose groups spread as the known ones do is not sorted, however narrow it looks on their axes.
        let first = alignment::first_shift(rows, &self.mixture)?;
        let kept = if first.is_some() { vec![1.0; width] } else { self.unsorted(rows)? };
        let mut shift = first.unwrap_or_else(|| vec![0.0; width]);
        let mut blocks = blocks::split(rows, 0, 0..count);
        let mut shares = [Effect { preference: self.mixture.shares.clone(), ..Effect::none(0, width) }];
        let (mut residuals, mut weights) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            blocks.iter_mut().for_each(|block| block.subtract(&shift));
            weigh(&mut blocks, &self.mixture, &|_, _| self.softness, progress)?;
            (0..SHARE_STEPS).for_each(|_| fit_shares(&blocks, &mut shares));
            blocks::assign(&mut blocks, &shares);
            residuals = blocks.iter().par_map(|block| self.residuals(block)).concat();
            weights = robust_weights(&residuals, width);
            let (mut mean, total) = (doubled(&shift), weights.iter().copied().map(f64::from).sum::<f64>());
            for (residual, &weight) in residuals.chunks(width).zip(&weights) {
                add(&mut mean, f64::from(weight) / total, &doubled(residual));
            }
            let next = singled(&self.along(&kept, mean), 1.0);
            residuals.chunks_mut(width).for_each(|residual| {
                add(residual, 1.0, &shift);
                add(residual, -1.0, &next);
            });
            shift = next;
        }
        let pairs = shares[0].preference.iter().zip(&self.mixture.shares);
        let known_noise =
            pairs.map(|(&own, &known)| f64::from(own * own) / (f64::from(known) * self.rows).max(1.0));
        let noise = known_noise.sum::<f64>() + 1.0 / rows.rows() as f64;
        let support = self.whitening.support(&[Contrast { difference: doubled(&shift), noise, weight: 1.0 }]);
        effect.common = singled(&doubled(&shift), support.common);

        let mut blocks = blocks::split(rows, 0, 0..saved.count());
        blocks.iter_mut().for_each(|block| block.subtract(&shift));
        weigh(&mut blocks, saved, &|_, _| SOFTNESS, progress)?;
        blocks::assign(&mut blocks, std::slice::from_ref(&effect));
        let shares = blocks.iter().flat_map(|block| block.weights.chunks(saved.count()));
        let rows = shares.zip(residuals.chunks(width)).zip(weights);
        self.write_local(rows, (&kept, support.local), &mut effect.local);
        Ok(effect)
    }

    /// Writes each cluster's mean residual, from `rows` of shares, residuals and weights. A residual that is longer than the
    /// known clusters are wide is that of a new type, which keeps its distance.
    fn write_local<'a>(
        &self,
        rows: impl Iterator<Item = ((&'a [f32], &'a [f32]), f32)>,
        (kept, support): (&[f64], f64),
        local: &mut [f32],
    ) {
        let width = self.mixture.width();
        let mut sizes = vec![(TINY, 0.0); local.len() / width];
        for ((shares, residual), weight) in rows {
            for (cluster, share) in shares.iter().enumerate().filter(|pair| *pair.1 > NEGLIGIBLE) {
                add(&mut local[cluster * width..], share * weight, residual);
                sizes[cluster].0 += f64::from(share * weight);
                sizes[cluster].1 += f64::from(share * weight).powi(2);
            }
        }
        let shares = self.mixture.shares.iter().enumerate();
        let variance =
            shares.map(|(cluster, &share)| f64::from(share) * self.mixture.variance(cluster)).sum::<f64>();
        for (local, (size, squares)) in local.chunks_mut(width).zip(sizes).filter(|pair| pair.1.1 > 0.0) {
            let mean = Vec::from_iter(local.iter().map(|&sum| f64::from(sum) / size));
            let trust = 1.0 / (1.0 + (square(&mean) / variance.max(f64::MIN_POSITIVE)).powi(2));
            // A cluster with less than a row has no mean of its own.
            let factor = support * trust * size.min(1.0) * signal(&mean, variance * squares / (size * size));
            local.copy_from_slice(&singled(&self.along(kept, mean), factor));
        }
    }

    /// How much of a shift along each principal axis applies to a batch of `rows`.
    fn unsorted(&self, rows: &Dense) -> Result<Vec<f64>> {
        let turned = covariance(rows, &moments([rows])?) * &self.axes;
        let kept = |(axis, known): (usize, &f64)| {
            let own = turned.column(axis).dot(&self.axes.column(axis)).max(f64::MIN_POSITIVE);
            1.0 / (1.0 + (SORTED * known.max(0.0) / own).powi(2))
        };
        Ok(self.variances.iter().enumerate().map(kept).collect())
    }

    /// `shift`, of which the share `kept` is left along each principal axis.
    fn along(&self, kept: &[f64], shift: Vec<f64>) -> Vec<f64> {
        let mut scores = self.axes.tr_mul(&Small::from_vec(kept.len(), 1, shift));
        scores.iter_mut().zip(kept).for_each(|(score, kept)| *score *= kept);
        (&self.axes * scores).as_slice().into()
    }

    /// Each corrected row of `block`, less the mean of its clusters.
    fn residuals(&self, block: &Block) -> Vec<f32> {
        let mut residuals = block.corrected.clone();
        let rows = residuals.chunks_mut(self.mixture.width()).zip(block.weights.chunks(self.mixture.count()));
        vectorized!(_ => for (residual, shares) in rows {
            self.mixture.subtract_mean(shares, residual);
        });
        residuals
    }
}

/// One step towards the likeliest shares of the clusters in the one batch of `blocks`, which become its preferences.
fn fit_shares(blocks: &[Block], effects: &mut [Effect; 1]) {
    let sizes = blocks::sizes(blocks, effects).concat();
    let rows = sizes.iter().sum::<f64>().max(TINY);
    effects[0].preference = sizes.iter().map(|size| (size / rows).max(TINY) as f32).collect();
}

fn robust_weights(residuals: &[f32], width: usize) -> Vec<f32> {
    let squares = Vec::from_iter(residuals.chunks(width).map(|residual| dot(residual, residual)));
    let far = (FAR * quantile(squares.clone(), 0.5)).max(f32::MIN_POSITIVE);
    squares.iter().map(|square| 1.0 / (1.0 + (square / far).powi(2))).collect()
}

/// The covariance of `rows`, which have these `moments`.
fn covariance(rows: &Dense, moments: &Small) -> Small {
    let (mut mean, count) = (Small::zeros(rows.cols(), 1), rows.rows().max(1) as f64);
    for row in rows.values().chunks(rows.cols()) {
        mean.iter_mut().zip(row).for_each(|(mean, &value)| *mean += f64::from(value) / count);
    }
    moments / count - &mean * mean.transpose()
}

fn doubled(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(f64::from).collect()
}

fn singled(values: &[f64], factor: f64) -> Vec<f32> {
    values.iter().map(|value| (factor * value) as f32).collect()
}
