//! Each row's weights, with the width of its kernel fitted by Newton's method.

use std::f32::consts::LOG2_E;

use crate::Result;
use crate::error::{require, require_positive};
use crate::simd::{LANES, Select, Simd, SimdBase, SimdFloat, exp2, f32x8, load, splat, vectorized};

/// How one row's dissimilarities become weights. An infinite dissimilarity gets none.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Affinity {
    /// p(j|i) ∝ exp(−βᵢ d), with βᵢ set to a perplexity. The results for several are averaged.
    Perplexity {
        /// The effective numbers of neighbors.
        perplexities: Vec<f64>,
        /// Whether d is the square of the dissimilarity.
        squared: bool,
    },
    /// p(j|i) ∝ exp(−β d) with one β for all rows.
    Exponential {
        /// β.
        rate: f64,
    },
    /// UMAP's exp(−(d − ρᵢ) / σᵢ), with σᵢ set so that a row of k neighbors sums to log₂(k + 1).
    /// Rows must be in ascending order.
    Fuzzy {
        /// ρᵢ is the distance to this neighbor.
        local_connectivity: f64,
        /// From the intersection (0) to the union (1) of an edge's two directions.
        mix: f64,
    },
}

impl Affinity {
    /// Fails if a number is out of range.
    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Perplexity { perplexities, .. } if perplexities.is_empty() => {
                reject!("perplexity", "needs at least one value")
            }
            Self::Perplexity { perplexities, .. } => {
                perplexities.iter().try_for_each(|&perplexity| require_positive("perplexity", perplexity))
            }
            Self::Exponential { rate: weight } => require_positive("weight_exp", *weight),
            Self::Fuzzy { local_connectivity, mix } => {
                require("set_op_mix_ratio", *mix, 0.0..=1.0)?;
                require("local_connectivity", *local_connectivity, 0.0..)
            }
        }
    }

    /// Replaces the dissimilarities in `row` by weights. `scratch` is reused between calls.
    pub fn weigh(&self, row: &mut [f32], scratch: &mut Vec<f32>) {
        let least = row.iter().copied().fold(f32::INFINITY, f32::min);
        if least == f32::INFINITY {
            return row.fill(0.0);
        }
        match self {
            Self::Perplexity { perplexities, squared } => {
                // Subtracting the least first keeps the differences of large, nearly equal values.
                let (least, squared) = (f64::from(least), *squared);
                gaps(row, scratch, |d| if squared { (d - least) * (d + least) } else { d - least });
                row.fill(0.0);
                vectorized!(simd => for &perplexity in perplexities {
                    let rate = fit_perplexity(simd, scratch, perplexity as f32);
                    add_weights(simd, scratch, rate, moments(simd, scratch, rate)[0] * perplexities.len() as f32, row);
                });
            }
            Self::Exponential { rate: weight } => {
                let rate = (weight * gaps(row, scratch, |d| d - f64::from(least))).clamp(1e-20, 1e30) as f32;
                row.fill(0.0);
                vectorized!(simd => add_weights(simd, scratch, rate, moments(simd, scratch, rate)[0], row));
            }
            Self::Fuzzy { local_connectivity, .. } => {
                let finite = &row[..row.partition_point(|d| d.is_finite())];
                let (size, rho) = (finite.len() as f64 + 1.0, connected_radius(finite, *local_connectivity));
                let narrowest = 1e-3 * finite.iter().map(|&d| f64::from(d)).sum::<f64>() / size;
                let unit = gaps(row, scratch, |d| (d - rho).max(0.0));
                row.fill(0.0);
                vectorized!(simd => {
                    let rate = fit_sum(simd, scratch, size.log2() as f32).min((unit / narrowest) as f32);
                    add_weights(simd, scratch, rate, 1.0, row);
                });
            }
        }
    }

    /// An edge's weight from those of its two directions, given the sum of all directed weights.
    pub(crate) fn combination(&self, total: f64) -> impl Fn(f32, f32) -> f32 + Sync + use<> {
        let (sum, product) = match *self {
            Self::Fuzzy { mix, .. } => (mix as f32, (1.0 - 2.0 * mix) as f32),
            _ => ((0.5 / total) as f32, 0.0),
        };
        move |a, b| sum * (a + b) + product * (a * b)
    }
}

/// The distance within which a row is fully connected, interpolated between its non-zero distances.
fn connected_radius(sorted: &[f32], connectivity: f64) -> f64 {
    let positive = &sorted[sorted.partition_point(|&d| d <= 0.0)..];
    let nth = |n: usize| n.min(positive.len()).checked_sub(1).map_or(0.0, |place| f64::from(positive[place]));
    let whole = connectivity as usize;
    nth(whole) + connectivity.fract() * (nth(whole.saturating_add(1)) - nth(whole))
}

/// Fills `out` with `gap` of each value, over the mean finite gap, padded with infinity. Returns that mean.
#[inline(always)]
fn gaps(row: &[f32], out: &mut Vec<f32>, gap: impl Fn(f64) -> f64) -> f64 {
    let (mut sums, mut count) = ([0.0; 4], 0);
    for (place, &d) in row.iter().enumerate().filter(|(_, d)| d.is_finite()) {
        sums[place % 4] += gap(d.into());
        count += 1;
    }
    let sum: f64 = sums.iter().sum();
    let unit = if sum > 0.0 { sum / f64::from(count) } else { 1.0 };
    let scale = unit.recip();
    out.clear();
    out.extend(row.iter().map(|&d| (gap(d.into()) * scale) as f32));
    out.resize(row.len().next_multiple_of(LANES), f32::INFINITY);
    unit
}

/// Past this exponent a weight is zero, which keeps subnormal numbers out of every later stage.
const FAINTEST: f32 = 50.0;

/// t = rate · gap, and e⁻ᵗ.
#[inline(always)]
fn decay<S: Simd>(simd: S, gaps: &[f32], rate: f32) -> (f32x8<S>, f32x8<S>) {
    let t = (load(simd, gaps) * rate).min(splat(simd, FAINTEST));
    (t, t.simd_lt(FAINTEST).select(exp2(simd, t * -LOG2_E), splat(simd, 0.0)))
}

/// Σ e⁻ᵗ, Σ t e⁻ᵗ and Σ t² e⁻ᵗ.
#[inline(always)]
fn moments<S: Simd>(simd: S, gaps: &[f32], rate: f32) -> [f32; 3] {
    let [mut zeroth, mut first, mut second] = [splat(simd, 0.0); 3];
    for gaps in gaps.chunks_exact(LANES) {
        let (t, weight) = decay(simd, gaps, rate);
        zeroth += weight;
        first = weight.mul_add(t, first);
        second = (weight * t).mul_add(t, second);
    }
    [zeroth.reduce_sum(), first.reduce_sum(), second.reduce_sum()]
}

#[inline(always)]
fn add_weights<S: Simd>(simd: S, gaps: &[f32], rate: f32, divisor: f32, out: &mut [f32]) {
    for (gaps, out) in gaps.chunks_exact(LANES).zip(out.chunks_mut(LANES)) {
        let weights = (decay(simd, gaps, rate).1 / divisor).to_array();
        out.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight);
    }
}

/// The entropy is ln Σe⁻ᵗ + mean(t), and its derivative in ln(rate) is −var(t).
#[inline(always)]
fn fit_perplexity<S: Simd>(simd: S, gaps: &[f32], perplexity: f32) -> f32 {
    let (mut search, target) = (RateSearch::new(), perplexity.ln());
    loop {
        let [zeroth, first, second] = moments(simd, gaps, search.rate);
        let mean = first / zeroth;
        if search.finished(zeroth.ln() + mean - target, second / zeroth - mean * mean) {
            return search.rate;
        }
    }
}

#[inline(always)]
fn fit_sum<S: Simd>(simd: S, gaps: &[f32], target: f32) -> f32 {
    let mut search = RateSearch::new();
    loop {
        let [zeroth, first, _] = moments(simd, gaps, search.rate);
        if search.finished(zeroth - target, first) {
            return search.rate;
        }
    }
}

/// Newton's method in ln(rate) on a falling function, kept inside a shrinking bracket.
struct RateSearch {
    rate: f32,
    low: f32,
    high: f32,
    steps: u32,
}

impl RateSearch {
    fn new() -> Self {
        Self { rate: 3.0, low: 1e-6, high: 1e30, steps: 0 }
    }

    /// Takes the function's value at `rate` and its steepness there, and moves `rate` unless it is done.
    #[inline(always)]
    fn finished(&mut self, excess: f32, steepness: f32) -> bool {
        self.steps += 1;
        // Ties can put the target out of reach: the function is then flat.
        if excess.abs() < 1e-5 || self.steps == 60 || (excess > 0.0 && steepness <= 0.0 && self.rate > 1e3) {
            return true;
        }
        *(if excess > 0.0 { &mut self.low } else { &mut self.high }) = self.rate;
        let next = self.rate * (excess / steepness.max(1e-10)).clamp(-2.0, 2.0).exp();
        self.rate =
            if self.low < next && next < self.high { next } else { self.low.sqrt() * self.high.sqrt() };
        false
    }
}
