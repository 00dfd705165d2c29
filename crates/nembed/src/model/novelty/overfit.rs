//! Making training samples and new ones comparable in principal components.
//!
//! The weak components of wide data fit the noise of the very samples that they were learned from. Along them, training
//! cells spread up to four times as far as new ones (Lee, Zou and Wright 2010). New samples then lie closer to everything,
//! and closest to each other, so any comparison of the two needs their noise to be alike.

use crate::linalg::quantile;
use crate::parallel::Parallel;
use crate::search::Geometry;
use crate::{Matrix, Points};

/// So many points give each coordinate's variance.
const SAMPLE: usize = 10_000;
/// Coordinates count as principal components if so large a share of them has more variance than the one a quarter of the
/// list further on. Not all need to, since a batch correction may have followed.
const FALLING: f64 = 0.8;
/// This quantile of the variances stands for noise. The least may be zero, if there were few samples.
const NOISE: f64 = 0.1;
/// Each level has at most this share of the noise of the one before.
const STEP: f32 = 0.8;
/// Noise is lowered by this power of the ratio between new and training points' medians, and so to below both, since it
/// can only be lowered. At 2, models of 200 cells raised three times the false alarms; at 1, large ones found 3% less.
const EQUALIZING_POWER: f32 = 1.4;
/// A lower ratio is not from the fit, but from new samples that are nearly empty.
const LEAST_RATIO: f32 = 0.1;

/// Which part of a point is noise that the components may have fitted.
pub(in crate::model) struct Overfit {
    means: Vec<f32>,
    /// The share of each coordinate's variance that is noise.
    noise_shares: Vec<f32>,
    /// The factor on each coordinate in the length of a point's noise, which is 1 for the median training point.
    factors: Vec<f32>,
}

impl Overfit {
    /// The last level has a quarter of the training points' noise.
    pub const LEVELS: usize = 7;

    /// `None` unless `points` are principal components. Their variances tell, since the caller may have made them.
    pub fn of(points: &Points) -> Option<Self> {
        let Geometry::Features(Matrix::Dense(matrix)) = points.geometry() else { return None };
        let rows = Vec::from_iter((0..matrix.rows()).step_by(matrix.rows().div_ceil(SAMPLE)));
        let mean = |col: usize, of: &dyn Fn(f64) -> f64| {
            rows.iter().map(|&row| of(matrix.row(row)[col].into())).sum::<f64>() / rows.len() as f64
        };
        let (means, variances): (Vec<f64>, Vec<f64>) = (0..matrix.cols())
            .par_map(|col| {
                let center = mean(col, &|value| value);
                (center, mean(col, &|value| (value - center).powi(2)))
            })
            .into_iter()
            .unzip();
        let gains = squared_gains(points);
        let components = (0..matrix.cols()).filter(|&col| gains[col] > 0.0);
        let spectrum = Vec::from_iter(components.map(|col| variances[col] / gains[col]));
        let noise = quantile(spectrum.clone(), NOISE);
        if !(noise > 0.0 && falls(&spectrum)) {
            return None;
        }
        let share = |col: usize| (noise * gains[col] / variances[col].max(f64::MIN_POSITIVE)).min(1.0);
        let shares = Vec::from_iter((0..matrix.cols()).map(share));
        // A coordinate in its own standard deviations, times its share of noise.
        let factor = |(share, gain): (&f64, &f64)| match *gain > 0.0 {
            true => (share * (share / (noise * gain)).sqrt()) as f32,
            false => 0.0,
        };
        let mut overfit = Self {
            means: means.iter().map(|&mean| mean as f32).collect(),
            noise_shares: shares.iter().map(|&share| share as f32).collect(),
            factors: shares.iter().zip(&gains).map(factor).collect(),
        };
        let usual = quantile(rows.iter().map(|&row| overfit.noise(matrix.row(row))).collect(), 0.5);
        overfit.factors.iter_mut().for_each(|factor| *factor /= usual);
        usual.is_normal().then_some(overfit)
    }

    /// The last level whose limit the noise of a `row` of `points` is within. Level 0 has no limit.
    pub fn level(&self, points: &Points, row: usize) -> usize {
        let noise = self.noise(row_of(points, row));
        (1..Self::LEVELS).take_while(|&level| noise <= STEP.powi(level as i32)).count()
    }

    /// Gives training `points` no more noise than new ones of this `level` have.
    pub fn lower_to(&self, level: usize, points: &mut Points) {
        if level > 0 {
            self.scale_noise(points, |noise| STEP.powi(level as i32) / noise);
        }
    }

    /// Brings the noise of `training` and `new` points to one length, as far as the two differ.
    pub fn equalize(&self, training: &mut Points, new: &mut Points) {
        let median = |points: &Points| {
            quantile((0..points.count()).par_map(|row| self.noise(row_of(points, row))), 0.5)
        };
        let usual = median(training);
        let factor = (median(new) / usual).clamp(LEAST_RATIO, 1.0).powf(EQUALIZING_POWER);
        let lowering = |noise: f32| (factor * usual / noise).max(factor * factor);
        self.scale_noise(training, lowering);
        self.scale_noise(new, lowering);
    }

    fn noise(&self, point: &[f32]) -> f32 {
        let parts = point.iter().zip(&self.means).zip(&self.factors);
        parts.map(|((value, mean), factor)| ((value - mean) * factor).powi(2)).sum::<f32>().sqrt()
    }

    /// Multiplies each point's noise by the `factor` of its length, where that is below 1.
    fn scale_noise(&self, points: &mut Points, factor: impl Fn(f32) -> f32 + Sync) {
        let Matrix::Dense(matrix) = &mut points.matrix else { return };
        matrix.values_mut().chunks_mut(self.means.len()).par_for_each(|point| {
            let removed = 1.0 - factor(self.noise(point)).min(1.0);
            for ((value, mean), share) in point.iter_mut().zip(&self.means).zip(&self.noise_shares) {
                *value -= removed * share * (*value - mean);
            }
        });
    }
}

fn row_of<'p>(points: &'p Points, row: usize) -> &'p [f32] {
    match &points.matrix {
        Matrix::Dense(matrix) => matrix.row(row),
        Matrix::Sparse(_) => &[],
    }
}

/// The square of what each component was multiplied by. It is zero for a coordinate that is no component.
fn squared_gains(points: &Points) -> Vec<f64> {
    let (space, cols) = (points.space(), points.matrix.cols());
    let Some(divergence) = &space.divergence else {
        // The other metrics compare values for equality, or need them to be positive.
        let can_shrink = !(space.metric().plainest().is_pairwise() || space.metric().needs_non_negative());
        return vec![f64::from(can_shrink || space.components().is_some()); cols];
    };
    let mut gains = vec![0.0; cols];
    for feature in 0..divergence.axes.rows() {
        gains
            .iter_mut()
            .zip(divergence.axes.row(feature))
            .for_each(|(sum, &part)| *sum += f64::from(part).powi(2));
    }
    gains
}

fn falls(variances: &[f64]) -> bool {
    let lag = variances.len() / 4;
    let falling = variances.iter().zip(&variances[lag..]).filter(|(first, later)| first > later).count();
    lag > 0 && falling as f64 >= FALLING * (variances.len() - lag) as f64
}
