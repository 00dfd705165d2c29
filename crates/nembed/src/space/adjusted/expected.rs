//! From a sketch back to the counts that a sample with it would have on average.

use super::divergence::Divergence;
use super::rarefy::poisson_mean;

impl Divergence {
    /// The mean number of counts in each slot, at the sketch's depth. What the axes leave out is taken to be zero.
    pub fn expected_counts(&self, sketch: &[f64]) -> Vec<f64> {
        let rank = self.axes.cols();
        let along = sketch[rank + 1] / self.anchor;
        if along <= 0.0 {
            return vec![0.0; self.center.len()];
        }
        // An axis was multiplied by its shrinkage, and so was the coordinate on it.
        let mut squares = vec![f64::MIN_POSITIVE; rank];
        for axes in self.axes.values().chunks(rank.max(1)) {
            squares.iter_mut().zip(axes).for_each(|(square, &entry)| *square += f64::from(entry).powi(2));
        }
        let log = |slot: usize| {
            let terms = self.axes.row(slot).iter().zip(sketch).zip(&squares);
            let off_center: f64 =
                terms.map(|((&entry, score), square)| f64::from(entry) * score / square).sum();
            (along * self.center[slot] + off_center).max(0.0)
                / self.scale.weights[slot].max(f64::MIN_POSITIVE)
        };
        let logs = Vec::from_iter((0..self.center.len()).map(log));

        // The profile's length was lost, but at the right one the counts add up to the common depth. Their sum is convex in
        // it and starts from zero, so Newton's method falls to it from above.
        let mut length = self.scale.depth / logs.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        length = length
            .min((1.0 + self.scale.depth.ln_1p()) / logs.iter().copied().fold(f64::MIN_POSITIVE, f64::max));
        for _ in 0..30 {
            let (sum, slope) = logs.iter().fold((0.0, 0.0), |(sum, slope), log| {
                let (mean, rise) = poisson_mean(length * log);
                (sum + mean, slope + rise * log)
            });
            let step = (sum - self.scale.depth) / slope.max(f64::MIN_POSITIVE);
            if step < 1e-3 * length {
                break;
            }
            length -= step;
        }
        let depths = self.deep * ((sketch[rank] / (along * self.depth_weight) + 1.0) / self.deep).sinh();
        logs.iter().map(|log| poisson_mean(length * log).0 * depths.max(0.0)).collect()
    }

    /// [`Divergence::expected_counts`] as a row of the input, which has so many `features`.
    pub fn expected_row(&self, sketch: &[f64], features: usize) -> Vec<f64> {
        let values = self.expected_counts(sketch).into_iter().map(|count| count * self.scale.unit);
        let Some(occupied) = &self.scale.occupied else { return values.collect() };
        let mut row = vec![0.0; features];
        occupied.columns().iter().zip(values).for_each(|(&col, value)| row[col as usize] = value);
        row
    }
}
