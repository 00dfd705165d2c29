//! A batch's mean in a cluster, as the cluster's mean plus a common and a local shift.

use super::design::Design;
use super::evidence::Support;
use super::mixture::{Effect, Mixture};
use super::sums::{Sums, TINY};
use crate::parallel::Parallel;
use crate::simd::add;

/// The ridge on a local shift, as a share of the rows that the batch would have in the cluster if all mixed. A batch
/// that has next to none there does not pull the cluster towards them.
const RIDGE: f64 = 0.2;
/// The ridge on a common shift, as a share of the batch's rows. Batches that share no cluster are left apart.
const COMMON_RIDGE: f64 = 0.1 * RIDGE / (1.0 + RIDGE);
/// The share of its sampling variance by which a shift is shrunk, as in the James-Stein estimator.
const SHRINKAGE: f64 = 0.75;
/// The gap between a batch and the others in a cluster is an effect as long as its square is below this many times the
/// cluster's variance, plus this many times the square of the common gap. A stimulus may move one type three times as far
/// as the rest.
const LONG: f64 = 2.0;
const LONG_BESIDE_COMMON: f64 = 10.0;
/// Nor may its square exceed this many times that of its midpoint, which is an angle of 57°. Types of cells lie at about
/// right angles.
const LONG_BESIDE_LENGTH: f64 = 1.2;
/// The trust falls with this power of the square, so that a gap is either closed or left, and seldom halved.
const STEEPNESS: i32 = 12;
const STEPS: usize = 10;

/// One batch's part in the clusters.
struct Batch<'a> {
    sums: &'a Sums,
    rows: f64,
    /// The rows that it would have in each cluster if all mixed.
    expected: Vec<f64>,
    /// How much it says about each cluster's mean, given that its local shift is unknown.
    weights: Vec<f64>,
    common: Vec<f64>,
}

/// What the batches together say about the clusters.
struct Clusters<'a> {
    sizes: &'a [f64],
    weights: Vec<f64>,
    means: Vec<f64>,
    variances: Vec<f64>,
}

impl<'a> Batch<'a> {
    fn new(sums: &'a Sums, expected: Vec<f64>, effect: &Effect) -> Self {
        let weight =
            |(size, expected): (&f64, &f64)| RIDGE * expected * size / (size + RIDGE * expected + TINY);
        let weights = sums.sizes.iter().zip(&expected).map(weight).collect();
        let common = effect.common.iter().copied().map(f64::from).collect();
        Self { sums, rows: sums.sizes.iter().sum(), expected, weights, common }
    }

    /// Adds `factor` times its mean in `cluster`, less the common shift, to `sum`.
    fn add_mean(&self, sum: &mut [f64], factor: f64, cluster: usize) {
        add(sum, factor / self.sums.sizes[cluster].max(TINY), &self.sums.totals[cluster * sum.len()..]);
        add(sum, -factor, &self.common);
    }

    /// Fits the common shift to the clusters that the batch really has.
    fn fit_common(&mut self, means: &[f64]) {
        let (mut sum, mut total) = (vec![0.0; self.common.len()], COMMON_RIDGE * self.rows + TINY);
        self.common.fill(0.0);
        for (cluster, mean) in means.chunks(sum.len()).enumerate() {
            let presence = (self.sums.sizes[cluster] / self.expected[cluster].max(TINY)).min(1.0);
            let weight = presence * self.weights[cluster];
            self.add_mean(&mut sum, weight, cluster);
            add(&mut sum, -weight, mean);
            total += weight;
        }
        self.common = sum.iter().map(|sum| sum / total).collect();
    }

    /// The variance that a row of this batch in `cluster` has about the others' mean, as far as they hold the cluster.
    fn variance(&self, cluster: usize, clusters: &Clusters) -> f64 {
        clusters.variances[cluster] * (1.0 - self.sums.sizes[cluster] / clusters.sizes[cluster].max(TINY))
    }

    /// Keeps as much of the common shift as the `support` and the sampling noise allow.
    fn shrink_common(&mut self, clusters: &Clusters, support: f64) {
        let sizes = self.sums.sizes.iter().enumerate();
        let noise: f64 = sizes.map(|(cluster, size)| self.variance(cluster, clusters) * size).sum();
        let factor = support * signal(&self.common, 2.0 * noise / self.rows.powi(2).max(TINY));
        self.common.iter_mut().for_each(|value| *value *= factor);
    }

    /// Writes its local shifts. The batches that it is compared with hold the share `others` of their rows.
    fn write_local(&self, clusters: &Clusters, (support, others): (f64, f64), local: &mut [f32]) {
        let width = self.common.len();
        let (common_gap, mut residual) = (square(&self.common) / others.powi(2).max(TINY), vec![0.0; width]);
        for (cluster, (local, mean)) in local.chunks_mut(width).zip(clusters.means.chunks(width)).enumerate()
        {
            residual.iter_mut().zip(mean).for_each(|(residual, mean)| *residual = -mean);
            self.add_mean(&mut residual, 1.0, cluster);
            // The cluster's mean is partly the batch's own, so the others' mean is farther away.
            let stretch = (1.0 - self.weights[cluster] / clusters.weights[cluster]).max(1e-6).recip();
            let midpoint =
                mean.iter().zip(&residual).map(|(mean, rest)| (mean + rest * (1.0 - stretch / 2.0)).powi(2));
            let variance = clusters.variances[cluster];
            let long = (LONG * variance + LONG_BESIDE_COMMON * common_gap)
                .min(variance.max(LONG_BESIDE_LENGTH * midpoint.sum::<f64>()));
            let gap = square(&residual) * stretch * stretch;
            let trust = 1.0 / (1.0 + (gap / long.max(f64::MIN_POSITIVE)).powi(STEEPNESS));
            // A batch that has its share of the cluster is moved all the way.
            let size = self.sums.sizes[cluster];
            let kept = ((1.0 + RIDGE) * size / (size + RIDGE * self.expected[cluster] + TINY)).min(1.0);
            let noise =
                self.variance(cluster, clusters) * self.sums.squared_shares[cluster] / size.powi(2).max(TINY);
            let factor = support * trust * kept * signal(&residual, noise);
            local.iter_mut().zip(&residual).for_each(|(local, value)| *local = (factor * value) as f32);
        }
    }
}

/// Fits the clusters' means, shares and spreads and every batch's local shifts, and if it `learns_common` the common ones.
/// `all` is the total of each batch's `sums`.
pub(super) fn fit(
    (sums, all): (&[Sums], &Sums),
    design: &Design,
    (supports, learns_common): (&[Support], bool),
    mixture: &mut Mixture,
    effects: &mut [Effect],
) {
    mixture.describe(sums, all);
    let (count, width) = (mixture.count(), mixture.width());
    let batch = |place: usize| {
        Batch::new(&sums[place], design.expected(&sums[place].sizes, &all.sizes), &effects[place])
    };
    let mut batches = Vec::from_iter((0..sums.len()).map(batch));
    let (mut weights, mut family_rows) = (vec![TINY; count], vec![TINY; batches.len()]);
    for (batch, &family) in batches.iter().zip(&design.families) {
        add(&mut weights, 1.0, &batch.weights);
        family_rows[family] += batch.rows;
    }
    let mut means = weighted_means(&batches, &weights, width);
    for _ in (0..STEPS).filter(|_| learns_common) {
        batches.iter_mut().par_for_each(|batch| batch.fit_common(&means));
        // What a whole family has in common is no effect of its batches.
        let mut averages = vec![0.0; batches.len() * width];
        for (batch, &family) in batches.iter().zip(&design.families) {
            add(&mut averages[family * width..], batch.rows / family_rows[family], &batch.common);
        }
        for (batch, &family) in batches.iter_mut().zip(&design.families) {
            add(&mut batch.common, -1.0, &averages[family * width..]);
        }
        means = weighted_means(&batches, &weights, width);
    }
    mixture.means = means.iter().map(|&value| value as f32).collect();
    let variances = (0..count).map(|cluster| mixture.variance(cluster)).collect();
    let clusters = Clusters { sizes: &all.sizes, weights, means, variances };
    batches.iter_mut().zip(effects).enumerate().par_for_each(|(place, (batch, effect))| {
        if learns_common {
            batch.shrink_common(&clusters, supports[place].common);
            effect.common = batch.common.iter().map(|&value| value as f32).collect();
        }
        let others = 1.0 - batch.rows / family_rows[design.families[place]];
        batch.write_local(&clusters, (supports[place].local, others), &mut effect.local);
    });
}

/// Each cluster's mean over the `batches`, whose weights in it sum to these `totals`.
fn weighted_means(batches: &[Batch], totals: &[f64], width: usize) -> Vec<f64> {
    /// Batches per task.
    const BATCHES: usize = 64;
    let parts = batches.chunks(BATCHES).par_map(|batches| {
        let mut means = vec![0.0; totals.len() * width];
        for batch in batches {
            for (cluster, mean) in means.chunks_mut(width).enumerate() {
                batch.add_mean(mean, batch.weights[cluster] / totals[cluster], cluster);
            }
        }
        means
    });
    let mut means = vec![0.0; totals.len() * width];
    parts.iter().for_each(|part| add(&mut means, 1.0, part));
    means
}

/// The share of `shift` that is kept, if sampling alone gives it this mean square.
pub(super) fn signal(shift: &[f64], noise: f64) -> f64 {
    (1.0 - SHRINKAGE * noise / square(shift).max(f64::MIN_POSITIVE)).max(0.0)
}

pub(super) fn square(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}
