//! A first shift for a batch that is so far from the others that it shares no cluster with them.
//!
//! It may hold other types, or the same ones under a large effect. Only the same types spread in the same
//! directions, and show there as groups and not as one bell. Only then is its mean moved onto the others'.

use super::design::{Design, Group};
use super::mixture::Mixture;
use crate::linalg::small::{self, Small};
use crate::{Dense, Result};

/// A batch is apart if it has less than this share of the company that it would have if all mixed.
const APART: f64 = 0.05;
/// The least cosine between the covariances of batches of the same types, without their isotropic parts.
const ALIKE: f64 = 0.4;
/// Groups have at most this kurtosis along their widest axis. A Gaussian has 3, and two equal groups have 1.
const GROUPED: f64 = 2.3;
/// A batch is judged by at most so many rows, and needs at least so many.
const ROWS: std::ops::RangeInclusive<usize> = 30..=500;

/// Each batch's first shift, given its `sizes` in clusters of the uncorrected rows; `None` if no batch gets one.
pub(super) fn first_shifts(
    groups: &[Group],
    design: &Design,
    sizes: &[Vec<f64>],
) -> Result<Option<Vec<Vec<f32>>>> {
    let mut shifts = None;
    for (condition, clusters) in design.clusters.iter().enumerate() {
        let groups = Vec::from_iter(groups.iter().filter(|group| group.condition == condition));
        let batches =
            Vec::from_iter(groups.iter().map(|group| (&group.rows, &sizes[group.batch][clusters.clone()])));
        for (group, shift) in groups.iter().zip(among(&batches)?) {
            shifts.get_or_insert_with(|| vec![vec![0.0; shift.len()]; sizes.len()])[group.batch] =
                shift.clone();
        }
    }
    Ok(shifts)
}

/// The first shifts of the `batches` of one condition, each with its rows and its sizes; none if no batch gets one.
fn among(batches: &[(&Dense, &[f64])]) -> Result<Vec<Vec<f32>>> {
    let Some(&(first, clusters)) = batches.first() else { return Ok(Vec::new()) };
    let (width, mut sizes) = (first.cols(), vec![0.0; clusters.len()]);
    batches.iter().for_each(|batch| crate::simd::add(&mut sizes, 1.0, batch.1));
    let all: f64 = sizes.iter().sum();
    let is_apart = |&(rows, own): &(&Dense, &[f64])| {
        let company: f64 =
            own.iter().zip(&sizes).map(|(own, size)| own * (1.0 - own / size.max(1e-12))).sum();
        rows.rows() >= *ROWS.start()
            && company < APART * rows.rows() as f64 * (1.0 - rows.rows() as f64 / all)
    };
    let mut moves = Vec::from_iter(batches.iter().map(is_apart));
    if !moves.contains(&true) {
        return Ok(Vec::new());
    }
    let batches = Vec::from_iter(batches.iter().map(|batch| batch.0));
    let (means, offsets): (Vec<_>, Vec<_>) = batches.iter().copied().map(centered).unzip();
    let pooled =
        offsets.iter().fold(Small::zeros(width, width), |sum, offsets| sum + offsets.tr_mul(offsets));
    for (moves, offsets) in moves.iter_mut().zip(&offsets).filter(|pair| *pair.0) {
        *moves = has_same_types(offsets, &pooled - offsets.tr_mul(offsets))?;
    }
    // They move to the batches that stay, or if there are none, to the middle.
    let has_stayers = batches.iter().zip(&moves).any(|(rows, moves)| !moves && rows.rows() > 0);
    let weight = |batch: usize| if has_stayers && moves[batch] { 0.0 } else { batches[batch].rows() as f64 };
    let total: f64 = (0..batches.len()).map(weight).sum();
    let target = (0..batches.len())
        .fold(Small::zeros(1, width), |sum, batch| sum + &means[batch] * (weight(batch) / total));
    let shift = |(mean, &moves): (&Small, &bool)| {
        (mean - &target).iter().map(|&value| if moves { value as f32 } else { 0.0 }).collect()
    };
    Ok(if moves.contains(&true) { means.iter().zip(&moves).map(shift).collect() } else { Vec::new() })
}

/// The first shift of a further batch. It is apart if its mean is farther from the clusters' than from its own rows.
pub(super) fn first_shift(rows: &Dense, mixture: &Mixture) -> Result<Option<Vec<f32>>> {
    let (width, (mean, offsets)) = (rows.cols(), centered(rows));
    let means =
        Small::from_fn(mixture.count(), width, |cluster, col| mixture.means[cluster * width + col].into());
    let shares = Small::from_fn(1, mixture.count(), |_, cluster| mixture.shares[cluster].into());
    let middle = &shares * &means;
    let spread = Small::from_fn(mixture.count(), width, |cluster, col| {
        shares[cluster].sqrt() * (means[(cluster, col)] - middle[col])
    });
    let shift = mean - middle;
    let is_apart = rows.rows() >= *ROWS.start()
        && shift.norm_squared() * offsets.nrows() as f64 > offsets.norm_squared();
    let moves = is_apart && has_same_types(&offsets, spread.tr_mul(&spread))?;
    Ok(moves.then(|| shift.iter().map(|&value| value as f32).collect()))
}

/// Whether a batch's `offsets` from its mean are groups that spread as the others' `scatter` does.
fn has_same_types(offsets: &Small, scatter: Small) -> Result<bool> {
    let own = offsets.tr_mul(offsets);
    let along = offsets * small::eigen(own.clone())?.1.column(0);
    let kurtosis = along.len() as f64 * along.map(|value| value.powi(4)).sum() / along.norm_squared().powi(2);
    let (own, others) = (anisotropy(own), anisotropy(scatter));
    Ok(kurtosis < GROUPED && own.dot(&others) > ALIKE * own.norm() * others.norm())
}

/// The mean of some of `rows`, and their offsets from it.
fn centered(rows: &Dense) -> (Small, Small) {
    let count = rows.rows().min(*ROWS.end());
    // The golden ratio keeps the choice out of step with any period in the rows' order.
    let row = |place: usize| {
        if count == rows.rows() {
            place
        } else {
            ((place as f64 * 0.618_033_988_75).fract() * rows.rows() as f64) as usize
        }
    };
    let mut offsets = Small::from_fn(count, rows.cols(), |place, col| rows.row(row(place))[col].into());
    let mean = Small::from_fn(1, rows.cols(), |_, col| offsets.column(col).sum() / count.max(1) as f64);
    offsets.column_iter_mut().zip(mean.iter()).for_each(|(mut column, mean)| column.add_scalar_mut(-mean));
    (mean, offsets)
}

/// `scatter` less the multiple of the identity that is nearest to it. The last coordinate is none of the data's.
fn anisotropy(scatter: Small) -> Small {
    let width = scatter.nrows() - 1;
    let scatter = scatter.resize(width, width, 0.0);
    let even = Small::identity(width, width) * (scatter.trace() / width as f64);
    scatter - even
}
