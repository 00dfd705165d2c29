//! Counts averaged over the neighboring samples of their track.

use super::metric::Metric;
use super::preparation::{Preparation, Preprocess};
use crate::parallel::Parallel;
use crate::samples::{Timeline, is_counts, require_one_each};
use crate::{Csr, Data, Error, Observer, Progress, Result, memory};

/// The kernel ends so many widths out, where its weight is a hundredth.
const REACH: f64 = 3.0;
/// The widths that are tried rise by √2 from one step to 32. Below one step, a left-out sample is predicted by its two
/// nearest whatever the width, so the trial could not tell them apart.
const WIDTHS: i32 = 11;
/// So many samples are left out, each in its turn.
const TRIALS: usize = 2000;
/// At most so many samples on each side of one can overlap it.
const MOST_OVERLAPPING: usize = 16;

/// A Gaussian kernel in time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Smoothing {
    /// The standard deviation, in the unit of the times.
    pub width: f64,
    /// The factor on the weighted mean that makes its variance equal to its mean again, as that of a count is.
    pub gain: f64,
}

impl Preparation {
    /// The width over which `data` is smoothed before `metric` compares it: the one that was asked for, or else the one
    /// that best predicts left-out samples. It is 0 for no smoothing.
    pub fn smoothing_of(
        &self,
        data: &Data,
        timeline: &Timeline,
        metric: Metric,
        observer: &dyn Observer,
    ) -> Result<f64> {
        require_one_each(timeline.times().len(), "times", data.rows(), "samples")?;
        self.check_smoothing()?;
        let takes_counts = metric.is_divergence() || self.preprocess == Preprocess::LogNorm;
        match self.smoothing {
            None if takes_counts && is_counts(data) => best_width(data, timeline, observer),
            Some(width) if width > 0.0 && (metric == Metric::Precomputed || !is_counts(data)) => {
                reject!("smoothing", "is for raw counts, and the input holds other values; leave it out")
            }
            width => Ok(width.unwrap_or(0.0)),
        }
    }

    pub(crate) fn check_smoothing(&self) -> Result<()> {
        self.smoothing.map_or(Ok(()), |width| crate::error::require("smoothing", width, 0.0..=f64::MAX))
    }
}

impl Smoothing {
    /// The kernel of this `width` for samples like those of `timeline`; `None` for a width of 0.
    pub fn new(width: f64, timeline: &Timeline) -> Option<Self> {
        let rows = timeline.times().len();
        let effective = |row| {
            let (sum, squares) = weights(timeline, row, width)
                .fold((0.0, 0.0), |(sum, squares), (_, weight)| (sum + weight, squares + weight * weight));
            sum * sum / squares
        };
        let gain = || (0..rows).step_by(rows.div_ceil(TRIALS).max(1)).map(effective).fold(1.0, f64::max);
        (width > 0.0).then(|| Self { width, gain: gain() })
    }

    /// The smoothed `counts`. A sample at the end of a track has fewer neighbors, and the same expected value.
    pub fn apply(
        &self,
        counts: &Data,
        timeline: &Timeline,
        observer: &dyn Observer,
    ) -> Result<Data<'static>> {
        require_one_each(timeline.times().len(), "times", counts.rows(), "samples")?;
        if !is_counts(counts) {
            return Err(Error::Input("only raw counts can be smoothed in time; give those".into()));
        }
        let (rows, cols) = (counts.rows(), counts.cols());
        let most = (rows as f64 * cols as f64).min(counts.stored() as f64 * 2.0 * self.gain);
        memory::require(24.0 * most, "smoothing the counts", "set `smoothing=0`")?;
        let progress = Progress::polling(observer);
        let smoothed = (0..rows).par_try_map_init(
            || vec![0.0; cols],
            |sums, row| {
                let mut total = 0.0;
                for (other, weight) in weights(timeline, row, self.width) {
                    counts.for_each_nonzero(other, |col, count| sums[col] += weight * count);
                    total += weight;
                }
                let found = (0..).zip(sums.iter_mut().map(std::mem::take)).filter(|entry| entry.1 > 0.0);
                let found = Vec::from_iter(found.map(|(col, sum)| (col, (self.gain * sum / total) as f32)));
                progress.check().map(|()| found)
            },
        )?;
        Ok(Csr::of_rows(cols, smoothed.into_iter())?.into())
    }

    pub fn is_sound(&self) -> bool {
        [self.width, self.gain].iter().all(|number| number.is_finite() && *number > 0.0)
    }
}

/// The samples around `row`, itself included, with their weights.
fn weights(timeline: &Timeline, row: usize, width: f64) -> impl Iterator<Item = (usize, f64)> {
    let times = timeline.times();
    // Times such as 0.1 are rounded, which must not decide if a sample at the very end is within reach.
    timeline.around(row, REACH * width * (1.0 + 1e-6)).iter().map(move |&other| {
        (other as usize, (-0.5 * ((times[other as usize] - times[row]) / width).powi(2)).exp())
    })
}

/// The width at which its neighbors best predict a left-out sample, or 0.
///
/// A slow drift is best predicted by a wide kernel, which would erase whatever changes from one sample to the next. So the
/// neighbors must also predict most of the variance that counting noise does not explain.
fn best_width(counts: &Data, timeline: &Timeline, observer: &dyn Observer) -> Result<f64> {
    let (rows, progress) = (counts.rows(), Progress::polling(observer));
    let trials = Vec::from_iter((0..rows).step_by(rows.div_ceil(TRIALS).max(1)));
    let mut means = vec![0.0; counts.cols()];
    (0..rows).for_each(|row| counts.for_each_nonzero(row, |col, count| means[col] += count / rows as f64));
    // Errors count in units of a feature's noise, but the rarest features must not decide.
    let floor = 0.1 * means.iter().sum::<f64>() / means.len() as f64;
    let units = Vec::from_iter(means.iter().map(|mean| (mean + floor).max(f64::MIN_POSITIVE).recip()));

    // The squared error of the prediction from some weighted rows, and the part of it that Poisson noise explains.
    let error = |residuals: &mut Vec<f64>, row: usize, others: &[(usize, f64)]| {
        let (total, mut noise) = (others.iter().map(|other| other.1).sum::<f64>(), 0.0);
        residuals.clear();
        residuals.extend(means.iter().map(|mean| if others.is_empty() { *mean } else { 0.0 }));
        for (other, share) in
            others.iter().map(|&(other, weight)| (other, weight / total)).chain([(row, -1.0)])
        {
            counts.for_each_nonzero(other, |col, count| {
                residuals[col] += share * count;
                noise += share * share * count * units[col];
            });
        }
        (residuals.iter().zip(&units).map(|(residual, unit)| residual * residual * unit).sum::<f64>(), noise)
    };
    let total_error = |width: Option<f64>, gap: usize| -> Result<(f64, f64)> {
        let each = trials.iter().par_try_map_init(Vec::new, |residuals, &row| {
            let others = width.into_iter().flat_map(|width| weights(timeline, row, width));
            let others =
                Vec::from_iter(others.filter(|other| timeline.lag(row as u32, other.0 as u32) > Some(gap)));
            progress.check().map(|()| error(residuals, row, &others))
        })?;
        Ok(each.into_iter().fold((0.0, 0.0), |sums, own| (sums.0 + own.0, sums.1 + own.1)))
    };
    let of_mean = total_error(None, 0)?;
    let best_beyond = |gap: usize| {
        let mut widths = (0..WIDTHS).map(|power| timeline.step() * 2f64.powf(f64::from(power) / 2.0));
        widths.try_fold((0.0, of_mean), |best, width| {
            total_error(Some(width), gap).map(|found| if found.0 < best.1.0 { (width, found) } else { best })
        })
    };
    // Bins that overlap predict each other far better than counting noise allows, so they are left out together.
    let ((mut best, mut least), mut gap) = (best_beyond(0)?, 0);
    while best > 0.0 && least.0 < least.1 / 2.0 && gap < MOST_OVERLAPPING {
        gap += 1;
        (best, least) = best_beyond(gap)?;
    }
    let [signal, unpredicted] = [of_mean, least].map(|(error, noise)| error - noise);
    Ok(if unpredicted < signal / 2.0 { best } else { 0.0 })
}
