//! The scores of ordinary samples, by which another score becomes a p-value.

/// The tail's decay is measured on this share of the scores, and on at least so many.
const TAIL_SHARE: f64 = 0.1;
const FEWEST_IN_TAIL: usize = 5;

/// A weighted sample of scores, of which the high ones are unusual.
pub(in crate::model) struct Null {
    /// Falling.
    scores: Vec<f32>,
    /// The p-value of a score that so many of `scores` reach.
    p_values: Vec<f32>,
    /// The rise in score over which the p-value falls by a factor of e, beyond the highest score.
    decay: f32,
}

impl Null {
    /// From scores with their weights. Those that are not finite or have no weight are left out.
    pub fn new(weighted: impl Iterator<Item = (f32, f32)>) -> Self {
        let mut weighted =
            Vec::from_iter(weighted.filter(|&(score, weight)| score.is_finite() && weight > 0.0));
        weighted.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (scores, weights): (Vec<f32>, Vec<f32>) = weighted.into_iter().unzip();
        // As in any conformal test, the sample that is tested counts as one more.
        let total: f64 = weights.iter().copied().map(f64::from).sum();
        let own = if weights.is_empty() { 1.0 } else { total / weights.len() as f64 };
        let p_values = [0.0].iter().chain(&weights).scan(own, |above, &weight| {
            *above += f64::from(weight);
            Some((*above / (total + own)) as f32)
        });
        let tail = ((TAIL_SHARE * scores.len() as f64) as usize).max(FEWEST_IN_TAIL);
        let decay = scores[..scores.len().min(tail + 1)].split_last().map_or(0.0, |(base, tail)| {
            tail.iter().map(|score| score - base).sum::<f32>() / tail.len().max(1) as f32
        });
        Self { p_values: p_values.collect(), scores, decay }
    }

    /// The share of ordinary samples that score at least `score`.
    ///
    /// Beyond the highest that was seen, the tail is taken to be exponential, so that a small model can still be sure of
    /// a far outlier.
    pub fn p_value(&self, score: f32) -> f32 {
        match (self.scores.partition_point(|&seen| seen >= score), self.scores.first()) {
            _ if score == f32::INFINITY => 0.0,
            (0, Some(highest)) => self.p_values[0] * ((highest - score) / self.decay).exp(),
            (reaching, _) => self.p_values[reaching],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    #[test]
    fn p_values_are_uniform_even_for_a_small_sample() {
        let mut rng = Rng::new(0, 0);
        for size in [10, 500] {
            let p_values = Vec::from_iter((0..4000).map(|_| {
                let null = Null::new((0..size).map(|_| (rng.normal() as f32, 1.0)));
                null.p_value(rng.normal() as f32)
            }));
            for rate in [0.02, 0.05, 0.3] {
                let alarms = p_values.iter().filter(|&&p| p <= rate).count() as f32 / 4000.0;
                assert!(alarms < 1.2 * rate && alarms > 0.3 * rate, "{size} scores: {alarms} for {rate}");
            }
        }
    }

    #[test]
    fn weights_count_and_degenerate_samples_give_numbers() {
        let null = Null::new([(1.0, 5.0), (2.0, 1.0), (9.0, 0.0), (f32::INFINITY, 1.0)].into_iter());
        assert_eq!([0.0, 1.5, f32::INFINITY].map(|score| null.p_value(score)), [1.0, 4.0 / 9.0, 0.0]);
        let equal = Null::new([(1.0, 1.0); 3].into_iter());
        assert_eq!([1.0, 1.1].map(|score| equal.p_value(score)), [1.0, 0.0]);
        assert_eq!(Null::new([].into_iter()).p_value(5.0), 1.0);
    }
}
