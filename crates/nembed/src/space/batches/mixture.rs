//! Soft clusters of directions, and a batch's effect in each.

use std::ops::Range;

use super::sums::{Sums, TINY};
use crate::random::Rng;
use crate::simd::{self, LANES, Simd, SimdBase, add};

pub(super) const MOST_CLUSTERS: usize = 100;
/// σ: a cluster's weight falls by e for every σ of squared distance between unit vectors.
pub(super) const SOFTNESS: f32 = 0.07;
/// A cluster with less of a row's weight than this is skipped.
pub(super) const NEGLIGIBLE: f32 = 1e-4;

/// The first clusters are picked among so many rows.
const CANDIDATES: usize = 3000;
/// A batch whose preference for a cluster is above this has a small part of its share there, or none.
const ABSENT: f32 = 2.3;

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
    /// What each coordinate of a shifted row's offset from its clusters adds to the row; empty for nothing.
    pub linear: Vec<f32>,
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

    pub fn width(&self) -> usize {
        self.means.len() / self.count()
    }

    /// Points these `clusters` at `rows` that are far from each other, as k-means++ picks them.
    pub fn scatter(&mut self, clusters: Range<usize>, rows: &[&[f32]], rng: &mut Rng) {
        let unit = |row: u32| {
            let factor = inverse_length(rows[row as usize]);
            Vec::from_iter(rows[row as usize].iter().map(|value| f64::from(value * factor)))
        };
        let candidates = Vec::from_iter(rng.sample(rows.len(), CANDIDATES).into_iter().map(unit));
        let mut gaps = vec![4.0; candidates.len()];
        for cluster in clusters.filter(|_| !candidates.is_empty()) {
            let mut left = rng.uniform() * gaps.iter().sum::<f64>();
            let passes = |gap: &f64| {
                left -= gap;
                left <= 0.0
            };
            let chosen = &candidates[gaps.iter().position(passes).unwrap_or(0)];
            self.point(cluster, chosen);
            for (gap, candidate) in gaps.iter_mut().zip(&candidates) {
                *gap = gap.min(candidate.iter().zip(chosen).map(|(a, b)| (a - b).powi(2)).sum());
            }
        }
    }

    /// Sets the shares and the spreads from each batch's `sums`, of which `all` is the total.
    pub(super) fn describe(&mut self, sums: &[Sums], all: &Sums) {
        let (rows, width, mut scatters) =
            (all.sizes.iter().sum::<f64>().max(TINY), self.width(), all.squares.clone());
        for Sums { sizes, totals, .. } in sums {
            for ((scatter, size), total) in scatters.iter_mut().zip(sizes).zip(totals.chunks(width)) {
                *scatter -= total.iter().map(|sum| sum * sum).sum::<f64>() / size.max(TINY);
            }
        }
        self.shares = all.sizes.iter().map(|size| (size / rows) as f32).collect();
        let spread = |(scatter, size): (&f64, &f64)| (scatter.max(0.0) / size.max(TINY)).sqrt() as f32;
        self.spreads = scatters.iter().zip(&all.sizes).map(spread).collect();
    }

    /// Takes the mean of its clusters from a `row` that has these `shares` in them.
    #[inline(always)]
    pub fn subtract_mean(&self, shares: &[f32], row: &mut [f32]) {
        for (mean, &share) in self.means.chunks_exact(row.len()).zip(shares) {
            if share > NEGLIGIBLE {
                add(row, -share, mean);
            }
        }
    }

    /// The square of a cluster's spread.
    pub fn variance(&self, cluster: usize) -> f64 {
        f64::from(self.spreads[cluster]).powi(2)
    }

    /// Turns `cluster` towards `vector`, unless that is 0. Returns its length.
    pub fn point(&mut self, cluster: usize, vector: &[f64]) -> f64 {
        let (length, count) = (vector.iter().map(|value| value * value).sum::<f64>().sqrt(), self.count());
        for (col, value) in vector.iter().enumerate().filter(|_| length > 0.0) {
            self.directions[col * count + cluster] = (value / length) as f32;
        }
        length
    }

    /// Writes the weights for `row` of the clusters from the `first` on, under this `softness`. The largest is 1.
    #[inline(always)]
    pub fn kernel<S: Simd>(
        &self,
        simd: S,
        row: &[f32],
        (softness, first): (f32, usize),
        weights: &mut [f32],
    ) {
        let factor = inverse_length(row);
        weights.fill(0.0);
        for (directions, value) in self.directions.chunks_exact(self.count()).zip(row) {
            add(weights, value * factor, &directions[first..]);
        }
        let nearest = weights.iter().copied().fold(f32::MIN, f32::max);
        for block in weights.chunks_mut(LANES) {
            let gaps = simd::load(simd, &simd::padded(block, nearest)) - nearest;
            // The floor keeps products of weights clear of the subnormal numbers, which are slow.
            let powers = simd::exp2(simd, gaps * (2.0 * std::f32::consts::LOG2_E / softness)) + 1e-15;
            block.copy_from_slice(&powers.as_slice()[..block.len()]);
        }
    }
}

impl Effect {
    /// No effect.
    pub fn none(count: usize, width: usize) -> Self {
        Self {
            common: vec![0.0; width],
            local: vec![0.0; count * width],
            preference: vec![1.0; count],
            linear: Vec::new(),
        }
    }

    /// The squared distance of `row`, less the common shift, from the batch's nearest mean in a cluster that it has.
    #[inline(always)]
    pub fn least_square(&self, row: &[f32], mixture: &Mixture) -> f32 {
        let means = mixture.means.chunks_exact(row.len()).zip(self.local.chunks_exact(row.len()));
        let (mut least, mut offset) = (f32::INFINITY, row.to_vec());
        for ((mean, local), _) in means.zip(&self.preference).filter(|pair| *pair.1 > 0.0 && *pair.1 < ABSENT)
        {
            offset
                .iter_mut()
                .zip(row)
                .zip(mean)
                .zip(local)
                .for_each(|(((out, value), mean), local)| *out = value - mean - local);
            least = least.min(crate::linalg::dot(&offset, &offset));
        }
        least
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
