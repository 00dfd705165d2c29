//! Soft clusters of directions, and a batch's effect in each.

use crate::simd::{self, LANES, Simd, SimdBase, add};

pub(super) const MOST_CLUSTERS: usize = 100;
/// σ: a cluster's weight falls by e for every σ of squared distance between unit vectors.
const SOFTNESS: f32 = 0.07;
/// A cluster with less of a row's weight than this is skipped.
pub(super) const NEGLIGIBLE: f32 = 1e-4;

/// The clusters that all batches share.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Mixture {
    /// The clusters' unit vectors, by coordinate.
    pub directions: Vec<f32>,
    /// The mean corrected row of each cluster.
    pub means: Vec<f32>,
    /// Each cluster's share of the rows.
    pub shares: Vec<f32>,
    /// The root mean square distance of a cluster's rows from the mean of their batch in it.
    pub spreads: Vec<f32>,
}

/// How one batch differs.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Effect {
    /// The shift of all its rows.
    pub common: Vec<f32>,
    /// The further shift in each cluster.
    pub local: Vec<f32>,
    /// The factor on each cluster's weight, which is above 1 where the batch is scarce.
    pub preference: Vec<f32>,
}

impl Mixture {
    /// So many clusters in rows of this `width`, of which nothing is known yet.
    pub fn blank(count: usize, width: usize) -> Self {
        let (table, each) = (vec![0.0; count * width], vec![0.0; count]);
        Self { directions: table.clone(), means: table, shares: each.clone(), spreads: each }
    }

    pub fn count(&self) -> usize {
        self.shares.len()
    }

    /// The square of a cluster's spread.
    pub fn variance(&self, cluster: usize) -> f64 {
        f64::from(self.spreads[cluster]).powi(2)
    }

    /// Turns `cluster` towards `vector`, unless that is 0.
    pub fn point(&mut self, cluster: usize, vector: &[f64]) {
        let (length, count) = (vector.iter().map(|value| value * value).sum::<f64>().sqrt(), self.count());
        for (col, value) in vector.iter().enumerate().filter(|_| length > 0.0) {
            self.directions[col * count + cluster] = (value / length) as f32;
        }
    }

    /// Writes each cluster's weight for `row`, of which the largest is 1. Returns 1 / the row's length.
    #[inline(always)]
    pub fn kernel<S: Simd>(&self, simd: S, row: &[f32], weights: &mut [f32]) -> f32 {
        let factor = inverse_length(row);
        weights.fill(0.0);
        for (directions, value) in self.directions.chunks_exact(weights.len()).zip(row) {
            add(weights, value * factor, directions);
        }
        let nearest = weights.iter().copied().fold(f32::MIN, f32::max);
        for block in weights.chunks_mut(LANES) {
            let gaps = simd::load(simd, &simd::padded(block, nearest)) - nearest;
            // The floor keeps products of weights clear of the subnormal numbers, which are slow.
            let powers = simd::exp2(simd, gaps * (2.0 * std::f32::consts::LOG2_E / SOFTNESS)) + 1e-15;
            block.copy_from_slice(&powers.as_slice()[..block.len()]);
        }
        factor
    }
}

impl Effect {
    /// No effect.
    pub fn none(count: usize, width: usize) -> Self {
        Self { common: vec![0.0; width], local: vec![0.0; count * width], preference: vec![1.0; count] }
    }

    /// Turns the kernel's `weights` for a row of this batch into shares.
    #[inline(always)]
    pub fn assign(&self, weights: &mut [f32]) {
        weights.iter_mut().zip(&self.preference).for_each(|(weight, factor)| *weight *= factor);
        let factor = simd::sum(weights).max(f32::MIN_POSITIVE).recip();
        weights.iter_mut().for_each(|weight| *weight *= factor);
    }

    /// Writes the shift of a row that has these `shares` in the clusters.
    #[inline(always)]
    pub fn shift(&self, shares: &[f32], shift: &mut [f32]) {
        shift.copy_from_slice(&self.common);
        for (local, &share) in self.local.chunks_exact(shift.len()).zip(shares) {
            if share > NEGLIGIBLE {
                add(shift, share, local);
            }
        }
    }
}

/// 0 for a row that has no length.
#[inline(always)]
pub(super) fn inverse_length(row: &[f32]) -> f32 {
    let mut parts = [0.0; LANES];
    let (blocks, rest) = row.as_chunks::<LANES>();
    for block in blocks.iter().chain([&simd::padded(rest, 0.0)]) {
        parts.iter_mut().zip(block).for_each(|(part, &value)| *part += f64::from(value).powi(2));
    }
    let factor = parts.iter().sum::<f64>().sqrt().recip() as f32;
    if factor.is_finite() { factor } else { 0.0 }
}
