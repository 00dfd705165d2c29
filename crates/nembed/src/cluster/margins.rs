//! Cross-validated margins between two sets of pieces.
//!
//! The direction of a split is the linear discriminant of three quarters of the points, and the fourth quarter is
//! measured along it. Each quarter is left out in turn.

use std::ops::Range;

use nalgebra::{Cholesky, DVector, Dyn};

use super::evidence::Side;
use super::nearest::distance;
use super::witnesses::Witnesses;
use crate::Dense;
use crate::linalg::small::Small;
use crate::linalg::{dot, quantile};
use crate::random::Rng;
use crate::simd::vectorized;

const FOLDS: usize = 4;
/// A piece is known by at most so many of its points.
const SAMPLED: usize = 512;
/// A test measures about so many points, and at least the second number of each piece. With more, the slightest
/// departure from the shape of a peak would count.
const MEASURED: usize = 4096;
const FEWEST_MEASURED: usize = 32;
/// A point this many median distances from its piece's center is an outlier, and has no say in any direction.
const OUTLYING: f32 = 4.0;

/// A small cluster, which is never divided.
pub(super) struct Piece {
    size: f64,
    center: DVector<f64>,
    /// Its [`dealt`] points, less the center.
    rows: Dense<'static>,
    /// For each fold, the moments of the other folds.
    training: [Moments; FOLDS],
}

/// The number of points that a sample stands for, their mean, and Σ (x − mean)(x − mean)ᵀ.
struct Moments {
    sampled: f64,
    count: f64,
    mean: DVector<f64>,
    scatter: Small,
}

impl Piece {
    /// The most memory that one takes.
    pub fn bytes(coordinates: &Dense) -> f64 {
        (coordinates.cols() * (4 * SAMPLED + 8 * FOLDS * coordinates.cols())) as f64
    }

    pub fn new(witnesses: &Witnesses, members: &[u32], rng: &mut Rng) -> Self {
        let coordinates = &witnesses.coordinates;
        let (mut rows, width) =
            (coordinates.gather(&dealt(&witnesses.among(members), rng)), coordinates.cols());
        let median = |col| quantile(rows.values().iter().copied().skip(col).step_by(width).collect(), 0.5);
        let center = Vec::from_iter((0..width).map(median));
        let radii = Vec::from_iter(rows.values().chunks(width).map(|row| distance(row, &center)));
        let reach = OUTLYING * quantile(radii.clone(), 0.5);
        rows.values_mut().iter_mut().zip(center.iter().cycle()).for_each(|(value, center)| *value -= center);

        let (mut counts, mut sums, mut products) = (
            [0.0; FOLDS],
            [(); FOLDS].map(|()| vec![0.0; width]),
            [(); FOLDS].map(|()| vec![0.0; width * width]),
        );
        vectorized!(_ => for (number, row) in rows.values().chunks(width).enumerate() {
            if radii[number] <= reach {
                let fold = number % FOLDS;
                counts[fold] += 1.0;
                sums[fold].iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
                for (products, factor) in products[fold].chunks_exact_mut(width).zip(row) {
                    products.iter_mut().zip(row).for_each(|(product, value)| *product += factor * value);
                }
            }
        });
        let center = DVector::from_iterator(width, center.into_iter().map(f64::from));
        let each = members.len() as f64 / rows.rows() as f64;
        let training = std::array::from_fn(|left_out| {
            let others = || (0..FOLDS).filter(move |&fold| fold != left_out);
            let total =
                |parts: &[Vec<f32>], at: usize| others().map(|fold| f64::from(parts[fold][at])).sum::<f64>();
            let sampled: f64 = others().map(|fold| counts[fold]).sum();
            let offset = DVector::from_fn(width, |col, _| total(&sums, col) / sampled.max(1.0));
            let scatter = Small::from_fn(width, width, |a, b| {
                each * (total(&products, b * width + a) - sampled * offset[a] * offset[b])
            });
            Moments { sampled, count: each * sampled, mean: &center + offset, scatter }
        });
        Self { size: members.len() as f64, center, rows, training }
    }
}

/// A sample of the rising `members`, in which place i belongs to fold i mod [`FOLDS`].
///
/// A fold is a block of consecutive points. Rows that follow each other can share their noise, as overlapping bins of a
/// recording do, and would vouch for each other from different folds.
fn dealt(members: &[u32], rng: &mut Rng) -> Vec<u32> {
    let sample = rng.sample(members.len(), SAMPLED);
    let (mut dealt, mut rest) = (vec![0; sample.len()], &sample[..]);
    for fold in 0..FOLDS {
        let places = (fold..sample.len()).step_by(FOLDS);
        let block = rest.split_off(..places.len()).unwrap_or_default();
        for (place, turn) in places.zip(rng.permutation(block.len())) {
            dealt[place] = members[block[turn as usize] as usize];
        }
    }
    dealt
}

/// Some pieces, among which splits are tested.
pub(super) struct Region<'a> {
    pieces: Vec<&'a Piece>,
    /// For each fold, the other folds; `None` if those do not vary.
    folds: Option<Vec<Training>>,
}

/// The mean of some points, and the factor of their scatter.
type Training = (DVector<f64>, Cholesky<f64, Dyn>);

impl<'a> Region<'a> {
    pub fn new(pieces: Vec<&'a Piece>) -> Self {
        let width = pieces[0].center.len();
        let fold = |fold: usize| {
            let parts = || pieces.iter().map(|piece| &piece.training[fold]);
            let (count, sampled) =
                parts().fold((0.0, 0.0), |sums, part| (sums.0 + part.count, sums.1 + part.sampled));
            let mean =
                parts().fold(DVector::zeros(width), |sum, part| sum + &part.mean * (part.count / count));
            let mut scatter = parts().fold(Small::zeros(width, width), |sum, part| sum + &part.scatter);
            let within = scatter.trace();
            for part in parts() {
                let offset = &part.mean - &mean;
                scatter.ger(part.count, &offset, &offset, 1.0);
            }
            // The ridge weighs as much as one more point for each coordinate, in a round cloud of the pieces' spread.
            // Its second term is the error of the sums in single precision.
            let ridge = within / sampled + 1e-6 * scatter.trace() / width as f64;
            (0..width).for_each(|col| scatter[(col, col)] += ridge);
            Some((mean, scatter.cholesky()?))
        };
        Self { folds: (0..FOLDS).map(fold).collect(), pieces }
    }

    /// The margins of a `run` of the pieces, and those of the others.
    ///
    /// The boundary divides all the points in the two sides' proportion, whichever piece each is of. So a side's margins
    /// do not depend on how sharply its pieces were drawn. They are measured from the other side's nearest point.
    pub fn sides(&self, run: Range<usize>) -> [Side; 2] {
        let Some(folds) = &self.folds else { return [Side::UNKNOWN; 2] };
        let most = (MEASURED / self.pieces.len()).max(FEWEST_MEASURED);
        let mut scores: Vec<(f32, f32)> = Vec::with_capacity(most.min(SAMPLED) * self.pieces.len());
        for (fold, (mean, scatter)) in folds.iter().enumerate() {
            let parts = self.pieces[run.clone()].iter().map(|piece| &piece.training[fold]);
            let pull =
                parts.fold(DVector::zeros(mean.len()), |sum, part| sum + (&part.mean - mean) * part.count);
            // This regresses membership on the coordinates, so all folds' scores have one scale.
            let direction = scatter.solve(&pull);
            let (narrow, origin) =
                (Vec::from_iter(direction.iter().map(|&part| part as f32)), direction.dot(mean));
            vectorized!(_ => for piece in &self.pieces {
                let (count, offset) = (piece.rows.rows().min(most), (direction.dot(&piece.center) - origin) as f32);
                for row in (fold..count).step_by(FOLDS) {
                    scores.push((offset + dot(&narrow, piece.rows.row(row)), piece.size as f32 / count as f32));
                }
            });
        }
        scores.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut left: f64 = self.pieces[run].iter().map(|piece| piece.size).sum();
        let is_inside = |score: &&(f32, f32)| {
            left -= f64::from(score.1);
            left > -f64::from(score.1) / 2.0
        };
        let (inside, outside) = scores.split_at(scores.iter().take_while(is_inside).count());
        let (Some(last), Some(first)) = (inside.last(), outside.first()) else { return [Side::UNKNOWN; 2] };
        [
            Side::of(inside.iter().rev().map(|score| ((score.0 - first.0).into(), score.1.into()))),
            Side::of(outside.iter().map(|score| ((last.0 - score.0).into(), score.1.into()))),
        ]
    }
}
