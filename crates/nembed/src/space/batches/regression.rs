//! A batch's mean in a cluster, as the cluster's mean plus a common and a local shift.

use super::evidence::{Contrast, Support, Whitening};
use super::mixture::{Effect, Mixture};
use super::sums::{Sums, TINY};
use crate::simd::add;

/// The ridge on a local shift, as a share of the rows that the batch would have in the cluster if all mixed. A batch
/// that has next to none there does not pull the cluster towards them.
const RIDGE: f64 = 0.2;
/// The ridge on a common shift, as a share of the batch's rows. Batches that share no cluster are left apart.
const COMMON_RIDGE: f64 = 0.1 * RIDGE / (1.0 + RIDGE);
/// The share of its sampling variance by which a shift is shrunk, as in the James-Stein estimator.
const SHRINKAGE: f64 = 0.5;
/// Half of a local shift is applied if its square is this many times the variance of its cluster, plus this share of the
/// common shift's square. A much longer one would join two types.
const LONG: f64 = 2.0;
const LONG_BESIDE_COMMON: f64 = 0.25;
const STEPS: usize = 10;

/// One batch, beside clusters that hold these shares of all rows.
struct Batch<'a> {
    sums: &'a Sums,
    width: usize,
    rows: f64,
    /// Its mean in each cluster.
    means: Vec<f64>,
    /// The rows that it would have in each cluster if all mixed.
    expected: Vec<f64>,
    common: Vec<f64>,
}

impl<'a> Batch<'a> {
    fn new(sums: &'a Sums, shares: &[f32], effect: &Effect) -> Self {
        let (width, rows) = (effect.common.len(), sums.sizes.iter().sum::<f64>());
        let mean = |(place, total): (usize, &f64)| total / sums.sizes[place / width].max(TINY);
        Self {
            sums,
            width,
            rows,
            means: sums.totals.iter().enumerate().map(mean).collect(),
            expected: shares.iter().map(|&share| rows * f64::from(share) + 1e-3).collect(),
            common: doubled(&effect.common),
        }
    }

    fn mean(&self, cluster: usize) -> &[f64] {
        &self.means[cluster * self.width..][..self.width]
    }

    /// How much of a local shift the ridge leaves.
    fn kept(&self, cluster: usize) -> f64 {
        self.sums.sizes[cluster] / (self.sums.sizes[cluster] + RIDGE * self.expected[cluster])
    }

    /// How much the batch says about a cluster's mean, given that its local shift is unknown.
    fn weight(&self, cluster: usize) -> f64 {
        RIDGE * self.expected[cluster] * self.kept(cluster)
    }

    /// What is left of the batch's mean in `cluster` after the cluster's own and the common shift.
    fn residual(&self, cluster: usize, means: &[f64]) -> Vec<f64> {
        let mut residual = self.mean(cluster).to_vec();
        add(&mut residual, -1.0, &means[cluster * self.width..][..self.width]);
        add(&mut residual, -1.0, &self.common);
        residual
    }

    /// Fits the common shift to the clusters that the batch really has, each as far as it is `trusted`.
    fn fit_common(&mut self, means: &[f64], trusted: &[f64]) {
        let (mut sum, mut total) = (vec![0.0; self.width], COMMON_RIDGE * self.rows + TINY);
        for (cluster, mean) in means.chunks(self.width).enumerate() {
            let presence = (self.sums.sizes[cluster] / self.expected[cluster]).min(1.0);
            let weight = trusted[cluster] * presence * self.weight(cluster);
            add(&mut sum, weight, self.mean(cluster));
            add(&mut sum, -weight, mean);
            total += weight;
        }
        self.common = sum.iter().map(|sum| sum / total).collect();
    }

    /// Its contrast in `cluster` with other rows, which have this `mean`, sampling `noise` and `share` of the cluster.
    fn contrast(&self, cluster: usize, mean: &[f64], noise: f64, share: f64) -> Contrast {
        let (mut difference, size) = (self.mean(cluster).to_vec(), self.sums.sizes[cluster]);
        add(&mut difference, -1.0, mean);
        let noise = noise + self.sums.squared_shares[cluster] / size.max(TINY).powi(2);
        Contrast { difference, noise, weight: size * share }
    }

    /// Its contrasts with the other batches, in the clusters where it meets them. `all` are the sums of every batch.
    fn contrasts(&self, all: &Sums) -> Vec<Contrast> {
        let contrast = |(cluster, totals): (usize, &[f64])| {
            let others = all.sizes[cluster] - self.sums.sizes[cluster];
            let own = &self.sums.totals[cluster * self.width..];
            let mean = Vec::from_iter(totals.iter().zip(own).map(|(total, own)| (total - own) / others));
            let noise = (all.squared_shares[cluster] - self.sums.squared_shares[cluster]) / others.powi(2);
            (others > 1e-3).then(|| self.contrast(cluster, &mean, noise, others / all.sizes[cluster]))
        };
        all.totals.chunks(self.width).enumerate().filter_map(contrast).collect()
    }

    /// How far the residual in `cluster` can be an effect, if one of the squared length `long` is so by half.
    fn trust(&self, cluster: usize, means: &[f64], long: f64) -> f64 {
        1.0 / (1.0 + (square(&self.residual(cluster, means)) / long.max(f64::MIN_POSITIVE)).powi(2))
    }

    /// Writes both shifts. `others` is the share of each cluster that other batches hold.
    fn finish(
        mut self,
        mixture: &Mixture,
        others: &dyn Fn(usize) -> f64,
        (trusted, support): (&[f64], Support),
        effect: &mut Effect,
    ) {
        let (means, sizes) = (doubled(&mixture.means), &self.sums.sizes);
        let variance = |cluster: usize| mixture.variance(cluster) * others(cluster);
        let noise = (0..sizes.len()).map(|cluster| variance(cluster) * sizes[cluster]).sum::<f64>();
        let factor = support.common * signal(&self.common, 2.0 * noise / self.rows.powi(2).max(TINY));
        self.common.iter_mut().for_each(|value| *value *= factor);
        effect.common = self.common.iter().map(|&value| value as f32).collect();
        for (cluster, local) in effect.local.chunks_mut(self.width).enumerate() {
            let residual = self.residual(cluster, &means);
            let noise =
                variance(cluster) * self.sums.squared_shares[cluster] / sizes[cluster].powi(2).max(TINY);
            let factor = support.local * trusted[cluster] * self.kept(cluster) * signal(&residual, noise);
            local.iter_mut().zip(residual).for_each(|(local, value)| *local = (factor * value) as f32);
        }
    }
}

/// Fits the clusters' means, shares and spreads, and every batch's shifts.
pub(super) fn fit(sums: &[Sums], whitening: &Whitening, mixture: &mut Mixture, effects: &mut [Effect]) {
    let (count, width) = (mixture.count(), effects[0].common.len());
    let mut all = Sums::zeros(count, width);
    sums.iter().for_each(|sums| all.add(sums));
    let sizes = Vec::from_iter(all.sizes.iter().map(|size| size + TINY));
    let rows: f64 = sizes.iter().sum();
    mixture.shares = sizes.iter().map(|size| (size / rows) as f32).collect();
    let mut batches = Vec::from_iter(
        sums.iter().zip(&*effects).map(|(sums, effect)| Batch::new(sums, &mixture.shares, effect)),
    );
    for (cluster, spread) in mixture.spreads.iter_mut().enumerate() {
        let scatter = |batch: &Batch| {
            batch.sums.squares[cluster] - batch.sums.sizes[cluster] * square(batch.mean(cluster))
        };
        *spread = (batches.iter().map(scatter).sum::<f64>().max(0.0) / sizes[cluster]).sqrt() as f32;
    }
    let (mut means, trusted) = (vec![0.0; count * width], vec![1.0; count]);
    for _ in 0..STEPS {
        for (cluster, mean) in means.chunks_mut(width).enumerate() {
            let total = TINY + batches.iter().map(|batch| batch.weight(cluster)).sum::<f64>();
            mean.fill(0.0);
            for batch in &batches {
                add(mean, batch.weight(cluster) / total, batch.mean(cluster));
                add(mean, -batch.weight(cluster) / total, &batch.common);
            }
        }
        let mut average = vec![0.0; width];
        for batch in &mut batches {
            batch.fit_common(&means, &trusted);
            add(&mut average, batch.rows / rows, &batch.common);
        }
        batches.iter_mut().for_each(|batch| add(&mut batch.common, -1.0, &average));
    }
    mixture.means = means.iter().map(|&value| value as f32).collect();
    for ((batch, sums), effect) in batches.into_iter().zip(sums).zip(effects) {
        let long = |cluster| LONG * mixture.variance(cluster) + LONG_BESIDE_COMMON * square(&batch.common);
        let trusted = Vec::from_iter((0..count).map(|cluster| batch.trust(cluster, &means, long(cluster))));
        let support = whitening.support(&batch.contrasts(&all));
        batch.finish(
            mixture,
            &|cluster| 1.0 - sums.sizes[cluster] / sizes[cluster],
            (&trusted, support),
            effect,
        );
    }
}

/// Fits the shifts of one more batch.
///
/// Its rows must all go to the known clusters, those of a new type too. So rows that the common shift leaves farther
/// from a cluster than its own rows are keep their distance.
pub(super) fn adapt(sums: &Sums, whitening: &Whitening, mixture: &Mixture, effect: &mut Effect) {
    let (mut batch, means) = (Batch::new(sums, &mixture.shares, effect), doubled(&mixture.means));
    let mut trusted = vec![1.0; mixture.count()];
    for _ in 0..STEPS {
        // All clusters are far from a batch with a large effect, so only their trust relative to each other counts.
        let usual = trusted.iter().zip(&sums.sizes).map(|(trust, size)| trust * size).sum::<f64>()
            / batch.rows.max(TINY);
        batch.fit_common(&means, &Vec::from_iter(trusted.iter().map(|trust| trust / usual.max(TINY))));
        for (cluster, trust) in trusted.iter_mut().enumerate() {
            *trust = batch.trust(cluster, &means, mixture.variance(cluster));
        }
    }
    let contrasts =
        means.chunks(batch.width).enumerate().map(|(cluster, mean)| batch.contrast(cluster, mean, 0.0, 1.0));
    let support = whitening.support(&Vec::from_iter(contrasts));
    batch.finish(mixture, &|_| 1.0, (&trusted, support), effect);
}

/// The share of `shift` that is kept, if sampling alone gives it this mean square.
fn signal(shift: &[f64], noise: f64) -> f64 {
    (1.0 - SHRINKAGE * noise / square(shift).max(f64::MIN_POSITIVE)).max(0.0)
}

fn square(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}

fn doubled(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(f64::from).collect()
}
