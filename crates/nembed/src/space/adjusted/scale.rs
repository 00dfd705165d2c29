//! From counts to profiles: rarefied logarithms, weighted by each feature's rarity.

use super::rarefy::Rarefied;
use crate::Csr;
use crate::data::Occupied;
use crate::linalg::quantile;
use crate::parallel::Parallel;
use crate::simd::largest_magnitude;

/// The variance of a log count that no depth removes, as in a negative binomial with θ near 30. Without it, a few genes with
/// huge counts would outweigh all others.
const OVERDISPERSION: f64 = 0.03;

/// The common depth, as a quantile of the samples' depths. Most samples can be thinned to it, and little is thrown away.
const COMMON_DEPTH: f64 = 0.3;

/// From counts to profiles.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Scale {
    /// The value of one count.
    pub unit: f64,
    /// The common depth.
    pub depth: f64,
    /// The features that the training samples have, if many are empty. What is stored by feature is then by slot.
    pub occupied: Option<Occupied>,
    /// The weight of each feature.
    pub weights: Vec<f64>,
}

impl Scale {
    pub(super) fn new(sample: &Csr) -> Self {
        /// The rows are summed in so many parts, each of which holds two numbers a feature.
        const PARTS: usize = 8;
        // Counts times a constant are still counts.
        let blocks = || sample.values().chunks(1 << 16);
        let least = |values: &[f32]| values.iter().copied().fold(f32::MAX, f32::min);
        let smallest = f64::from(least(&blocks().par_map(least)));
        let is_multiple = |&value: &f32| {
            let ratio = f64::from(value) / smallest;
            (ratio - ratio.round()).abs() <= 1e-6 * ratio
        };
        let are_multiples =
            || blocks().par_map(|block| block.iter().all(is_multiple)).into_iter().all(|all| all);
        let scaled = smallest > 0.0 && smallest != 1.0 && !sample.values().is_empty() && are_multiples();
        let unit = if scaled { smallest } else { 1.0 };
        let mut scale = Self { unit, depth: 1.0, occupied: None, weights: Vec::new() };

        let depths: Vec<f64> = (0..sample.rows()).par_map(|row| scale.depth_of(sample.row(row).1));
        let logs = depths.iter().filter(|&&depth| depth > 0.0).map(|depth| depth.ln() as f32).collect();
        scale.depth = f64::from(quantile(logs, COMMON_DEPTH)).exp();

        // For each feature at the common depth: the share of samples that have it, and the mean of 1 / (1 + x), which
        // stands for the variance of a count's log. Taken at the mean count, that would overweigh one type's marker in the
        // other types, which its stray counts then split into lumps.
        let each = 1.0 / sample.rows() as f64;
        let parts = depths.chunks(depths.len().div_ceil(PARTS)).enumerate().par_map(|(part, own)| {
            let mut means = vec![[0.0; 2]; sample.cols()];
            for (row, depth) in
                (part * depths.len().div_ceil(PARTS)..).zip(own).filter(|&(_, &depth)| depth > 0.0)
            {
                let kept = scale.depth / depth;
                let rarefied = Rarefied::new(kept, 0.0);
                let terms = |count: f64| [rarefied.seen(count), -kept * count / (1.0 + kept * count)];
                let small: [_; 8] = std::array::from_fn(|count| terms(count as f64));
                for (col, value) in sample.entries(row) {
                    let count = f64::from(value) / unit;
                    let listed = small.get(count as usize).filter(|_| f64::from(count as u32) == count);
                    let terms = listed.copied().unwrap_or_else(|| terms(count));
                    means[col].iter_mut().zip(terms).for_each(|(mean, term)| *mean += each * term);
                }
            }
            means
        });
        let mean = |col: usize, term: usize| parts.iter().map(|means| means[col][term]).sum::<f64>();
        // Rarity, over the standard deviation of the noise.
        let weight = |col: usize| {
            let (seen, noise) = (mean(col, 0), 1.0 + mean(col, 1));
            seen.max(each).recip().ln_1p() * (noise + OVERDISPERSION).recip().sqrt()
        };
        scale.weights = (0..sample.cols()).map(weight).collect();
        scale
    }

    pub(super) fn depth_of(&self, counts: &[f32]) -> f64 {
        sum_of(counts, |&count| count.into()) / self.unit
    }

    /// Writes the profile of a row at unit length.
    pub(super) fn direction(&self, (cols, counts): (&[u32], &[f32]), entries: &mut Vec<(u32, f64)>) {
        entries.clear();
        let per_unit = self.unit.recip();
        let largest = f64::from(largest_magnitude(counts)) * per_unit;
        let rarefied = Rarefied::new(self.depth / self.depth_of(counts), largest);
        // The usual case has a loop of its own, which calls nothing and so keeps its values in registers.
        let (weights, mut has_others) = (&self.weights[..], self.unit != 1.0);
        let mut entry = |col: u32, count: f32| {
            let log = rarefied.listed(count);
            has_others |= log.is_none();
            (col, weights[col as usize] * log.unwrap_or(0.0))
        };
        match &self.occupied {
            Some(occupied) => {
                entries.extend(cols.iter().zip(counts).map(|(&col, &count)| entry(occupied.slot(col), count)))
            }
            None => entries.extend(cols.iter().zip(counts).map(|(&col, &count)| entry(col, count))),
        }
        if has_others {
            for ((col, value), &count) in entries.iter_mut().zip(counts) {
                if value.to_bits() == 0 || self.unit != 1.0 {
                    *value = weights[*col as usize] * rarefied.log(f64::from(count) * per_unit);
                }
            }
        }
        let factor = inverse_root(sum_of(entries, |entry| entry.1.powi(2)));
        entries.iter_mut().for_each(|entry| entry.1 *= factor);
    }
}

/// In four running parts, since each addition would otherwise wait for the last.
#[inline(always)]
pub(super) fn sum_of<T>(items: &[T], term: impl Fn(&T) -> f64) -> f64 {
    let ((blocks, rest), mut parts) = (items.as_chunks::<4>(), [0.0; 4]);
    blocks.iter().for_each(|block| parts.iter_mut().zip(block).for_each(|(part, item)| *part += term(item)));
    parts.into_iter().chain(rest.iter().map(term)).sum()
}

pub(super) fn inverse_root(square: f64) -> f64 {
    if square > 0.0 { square.sqrt().recip() } else { 0.0 }
}
