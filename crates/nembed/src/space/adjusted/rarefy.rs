//! A logarithm for counts whose mean does not depend on a sample's depth.
//!
//! Any curved function of a count, such as log(1 + x / depth), has a mean that changes with the depth,
//! so shallow samples look alike. Samples thinned to one depth are comparable but noisier. We take the
//! mean over all thinnings instead, which is as comparable and uses every count. For the harmonic
//! numbers H(y) = 1 + ½ + … + 1/y ≈ log y, and a share q of the counts kept, it has a closed form:
//!
//! ```text
//! g(x) = E H(Binomial(x, q)) = Σ (1 − (1 − q)ᵏ) / k   over k = 1 … x
//! ```
//!
//! A sample below the common depth has q > 1. There g(x) = H(x) + log q, which continues the slope in q.

/// Counts up to this are looked up.
const TABLE: usize = 64;
const EULER: f64 = 0.577_215_664_901_532_9;

/// g for one sample.
pub(super) struct Rarefied {
    table: [f64; TABLE + 2],
    /// −log(1 − q).
    rate: f64,
}

impl Rarefied {
    /// g for a share `kept` of the counts, none of which is above `largest`.
    pub fn new(kept: f64, largest: f64) -> Self {
        let share = kept.min(1.0 - 1e-12);
        let (mut table, mut seen, mut sum) = ([0.0; TABLE + 2], 0.0, kept.max(1.0).ln());
        for (count, value) in table.iter_mut().enumerate().skip(1).take(largest.ceil() as usize) {
            seen += (1.0 - seen) * share;
            sum += seen / count as f64;
            *value = sum;
        }
        Self { table, rate: -(-share).ln_1p() }
    }

    /// g(`count`), linear between small whole numbers.
    #[inline]
    pub fn log(&self, count: f64) -> f64 {
        if count <= TABLE as f64 {
            let whole = count as u32;
            let (below, above) = (self.table[whole as usize], self.table[whole as usize + 1]);
            return below + (count - f64::from(whole)) * (above - below);
        }
        // The rest of the sum, as an integral.
        self.table[TABLE] + ein(self.rate * (count + 0.5)) - ein(self.rate * (TABLE as f64 + 0.5))
    }

    /// g(`count`), if it is a small whole number.
    #[inline(always)]
    pub fn listed(&self, count: f32) -> Option<f64> {
        // Adding 2²³ leaves the nearest whole number in the lowest bits, sooner than a cast would.
        const RAISE: f32 = (1 << 23) as f32;
        let raised = count + RAISE;
        let log = self.table[..=TABLE].get(raised.to_bits().wrapping_sub(RAISE.to_bits()) as usize);
        log.copied().filter(|_| (raised - RAISE).to_bits() == count.to_bits())
    }

    /// The chance that thinning leaves any of `count`.
    pub fn seen(&self, count: f64) -> f64 {
        -(-self.rate * count).exp_m1()
    }
}

/// The mean of a Poisson count whose harmonic number is `log` on average, and its derivative by `log`.
pub(super) fn poisson_mean(log: f64) -> (f64, f64) {
    // That average is `ein` of the mean, which is concave, so Newton's method rises to the answer from this lower bound.
    let rise = |mean: f64| if mean > 0.0 { mean / -(-mean).exp_m1() } else { 1.0 };
    let start = log.max((log - EULER).exp() - 1.0);
    let mean = (0..3).fold(start, |mean, _| mean + (log - ein(mean)) * rise(mean));
    (mean, rise(mean))
}

/// ∫ (1 − e⁻ᵗ) / t from 0 to `end`.
fn ein(end: f64) -> f64 {
    if end > 16.0 {
        return end.ln() + EULER;
    }
    let (mut term, mut sum, mut order) = (end, 0.0, 1.0);
    while term.abs() > 1e-10 * end {
        sum += term / order;
        order += 1.0;
        term *= -end / order;
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean of `value` under Binomial(`count`, `share`).
    fn binomial_mean(count: usize, share: f64, value: impl Fn(usize) -> f64) -> f64 {
        let mut log_chance = count as f64 * (1.0 - share).ln();
        let term = |left: usize| {
            let term = log_chance.exp() * value(left);
            log_chance += ((count - left) as f64 / (left + 1) as f64 * share / (1.0 - share)).ln();
            term
        };
        (0..=count).map(term).sum()
    }

    #[test]
    fn it_is_the_mean_harmonic_number_after_thinning() {
        let harmonic = |count: usize| (1..=count).map(|k| 1.0 / k as f64).sum();
        for count in [1, 2, 7, 64, 65, 900] {
            for share in [1e-4, 0.03, 0.5, 0.999] {
                let found = Rarefied::new(share, count as f64).log(count as f64);
                let truth = binomial_mean(count, share, harmonic);
                assert!((found / truth - 1.0).abs() < 1e-5, "{count} at {share}: {found} for {truth}");
            }
        }
    }

    #[test]
    fn a_poisson_mean_comes_back_from_its_mean_logarithm() {
        for mean in [0.0, 1e-3, 0.4, 2.0, 9.0, 1e4] {
            assert!((poisson_mean(ein(mean)).0 - mean).abs() <= 1e-4 * mean, "{mean}");
        }
    }

    #[test]
    fn thinning_a_sample_first_leaves_its_mean_unchanged() {
        for count in [1, 5, 200] {
            let (deep, shallow) = (Rarefied::new(0.2, 200.0), Rarefied::new(0.6, 200.0));
            let mean = binomial_mean(count, 1.0 / 3.0, |left| shallow.log(left as f64));
            assert!((mean / deep.log(count as f64) - 1.0).abs() < 1e-5);
        }
    }
}
