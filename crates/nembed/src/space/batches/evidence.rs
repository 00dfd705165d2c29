//! Whether a batch differs from the others by more than its mix of types explains.
//!
//! Clusters are soft and types blend, so a batch with more of one type also has another mean within a cluster. That
//! difference lies along the directions in which each batch spreads by itself, and is about as long as the spread. A real
//! effect is far longer. So the measure is the squared Mahalanobis distance under the covariance within a batch and cluster.

use super::sums::{Sums, TINY};
use crate::linalg::panel;
use crate::linalg::small::{self, Small};
use crate::parallel::Parallel;
use crate::simd::LANES;
use crate::{Dense, Result};

/// The separations at which half of a common shift and half of a local one are applied. A mix of types hardly biases
/// the first, since its errors in different clusters cancel.
const HALF_COMMON: f64 = 2.5;
const HALF_LOCAL: f64 = 12.0;
/// A variance under this share of the rows' mean square is rounding.
const ROUNDING: f64 = 1e-6;

/// A batch with fewer rows than this in a cluster is not there.
const TRACE: f64 = 1e-6;
/// Batches per task.
const BATCHES: usize = 16;

/// The shares of a batch's shifts that the evidence supports.
#[derive(Debug, Clone, Copy)]
pub(super) struct Support {
    pub common: f64,
    pub local: f64,
}

/// A batch's mean in one cluster, beside that of the other rows there.
pub(super) struct Contrast {
    pub difference: Vec<f64>,
    /// The variance that sampling gives the difference, in units of one row's.
    pub noise: f64,
    pub weight: f64,
}

/// Σ x xᵀ over the rows of all `batches`.
pub(super) fn moments<'a>(batches: impl IntoIterator<Item = &'a Dense<'a>>) -> Result<Small> {
    let (mut width, mut rows) = (0, Vec::new());
    for batch in batches {
        width = batch.cols();
        rows.extend(batch.values().chunks(width));
    }
    panel::symmetric_product(rows.len(), width, &|range, left, right| {
        for (row, out) in rows[range].iter().zip(left.chunks_mut(width.next_multiple_of(LANES))) {
            out.iter_mut().zip(*row).for_each(|(out, &value)| *out = value.into());
        }
        right.copy_from_slice(left);
        Ok(())
    })
}

/// The axes of the covariance within a batch and cluster, each over its standard deviation.
pub(super) struct Whitening {
    axes: Small,
    /// How many of them the rows vary along.
    rank: f64,
}

impl Whitening {
    /// From the rows' `moments`, and each batch's `sums` over the same rows.
    pub fn new(moments: &Small, sums: &[Sums]) -> Result<Self> {
        let (width, mut scatter) = (moments.nrows(), moments.clone());
        let between = |sums: &[Sums]| {
            let means = Vec::from_iter(
                sums.iter()
                    .flat_map(|sums| sums.totals.chunks(width).zip(&sums.sizes))
                    .filter(|pair| *pair.1 > TRACE),
            );
            let scaled =
                Small::from_fn(width, means.len(), |col, place| means[place].0[col] / means[place].1.sqrt());
            &scaled * scaled.transpose()
        };
        sums.chunks(BATCHES).par_map(between).iter().for_each(|between| scatter -= between);
        let rows = sums.iter().flat_map(|sums| &sums.sizes).sum::<f64>().max(TINY);
        let (floor, (values, mut axes)) =
            (ROUNDING * moments.trace() + f64::MIN_POSITIVE, small::eigen(scatter)?);
        for (mut axis, value) in axes.column_iter_mut().zip(&values) {
            axis *= rows.sqrt() / value.max(floor).sqrt();
        }
        Ok(Self { axes, rank: values.iter().filter(|&&value| value > floor).count() as f64 })
    }

    /// The support for each batch's shifts, from its contrasts with the others in the clusters where it meets them. `all` is
    /// the total of their `sums`.
    pub fn supports(&self, sums: &[Sums], all: &Sums) -> Vec<Support> {
        let width = self.axes.nrows();
        sums.iter().par_map(|own| {
            let contrast = |(cluster, (own_total, total)): (usize, (&[f64], &[f64]))| {
                let (size, squares) = (own.sizes[cluster], own.squared_shares[cluster]);
                let others = all.sizes[cluster] - size;
                (size > TRACE && others > 1e-3).then(|| Contrast {
                    difference: own_total
                        .iter()
                        .zip(total)
                        .map(|(own, total)| own / size - (total - own) / others)
                        .collect(),
                    noise: squares / size.powi(2) + (all.squared_shares[cluster] - squares) / others.powi(2),
                    weight: size * others / all.sizes[cluster],
                })
            };
            let totals = own.totals.chunks(width).zip(all.totals.chunks(width));
            self.support(&Vec::from_iter(totals.enumerate().filter_map(contrast)))
        })
    }

    /// The support for the shifts of a batch with these `contrasts`. Without any, nothing speaks against them.
    pub fn support(&self, contrasts: &[Contrast]) -> Support {
        let differences =
            Small::from_fn(contrasts.len(), self.axes.nrows(), |place, col| contrasts[place].difference[col]);
        let (mut sum, mut total) = (0.0, 0.0);
        for (whitened, contrast) in (differences * &self.axes).row_iter().zip(contrasts) {
            sum += contrast.weight * (whitened.norm_squared() - self.rank * contrast.noise);
            total += contrast.weight;
        }
        let separation = if total > 0.0 { (sum / total).max(TINY) } else { f64::INFINITY };
        let [common, local] = [HALF_COMMON, HALF_LOCAL].map(|half| 1.0 / (1.0 + (half / separation).powi(4)));
        Support { common, local }
    }
}
