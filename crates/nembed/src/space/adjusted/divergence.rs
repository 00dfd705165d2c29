//! What was learned, and the sketches and profiles that it makes of counts.

use super::scale::{Scale, inverse_root, sum_of};
use crate::data::Occupied;
use crate::parallel::Parallel;
use crate::simd::{LANES, Simd, SimdBase, load, splat, vectorized};
use crate::{Csr, Dense, Progress, Result, memory};

/// The usual number of components. With its spare vectors, a PCA of this rank works on 64.
pub(crate) const RANK: usize = 53;

/// The columns and the values of a sparse row.
type Row<'r> = (&'r [u32], &'r [f32]);

/// What was learned from the training samples.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Divergence {
    pub scale: Scale,
    /// The mean profile, at unit length.
    pub center: Vec<f64>,
    /// The principal axes, each times its shrinkage, by feature.
    pub axes: Dense<'static>,
    /// The coordinates of `center` along `axes`.
    pub center_along_axes: Vec<f32>,
    /// The factor on a sample's depth in its sketch.
    pub depth_weight: f64,
    /// Beyond this many common depths, depth counts by its logarithm.
    pub deep: f64,
    /// How much of the part along `center` stays. With none, samples along one gradient would have just
    /// two directions between them.
    pub anchor: f64,
    /// The profile's weight in the divergence, if it is compared; the sketch has the rest.
    pub profile_weight: f64,
    /// Whether the profiles themselves are compared, so that the points keep their counts.
    pub compares_profiles: bool,
}

impl Divergence {
    /// Whether a divergence that was read from outside suits rows of `cols` features, and keeps every result finite.
    pub fn is_sound(&self, cols: usize) -> bool {
        let Scale { unit, depth, occupied, weights } = &self.scale;
        let cols = occupied.as_ref().map_or(cols, Occupied::slots);
        let mut shares = self.center.iter().chain([&self.anchor, &self.profile_weight]);
        [weights.len(), self.center.len(), self.axes.rows()] == [cols; 3]
            && self.center_along_axes.len() == self.axes.cols()
            && [unit, depth, &self.deep, &self.depth_weight, &self.anchor]
                .iter()
                .all(|&value| (1e-60..1e60).contains(value))
            && weights.iter().all(|weight| (0.0..1e60).contains(weight))
            && shares.all(|value| (0.0..=1.0 + 1e-9).contains(value))
            && self.axes.values().iter().chain(&self.center_along_axes).all(|value| value.abs() <= 1e3)
    }

    /// The length of a sketch: the components, the depth and the anchor.
    pub fn width(&self) -> usize {
        self.axes.cols() + 2
    }

    /// The sketch of each row's unit profile. That of an empty row is zero.
    pub fn sketches(&self, counts: &Csr, progress: &Progress) -> Result<Dense<'static>> {
        let (rows, width) = (counts.rows(), self.width());
        memory::require(
            4.0 * rows as f64 * width as f64,
            format!("sketching {rows} samples"),
            "fit on a sample",
        )?;
        let mut sketches = Dense::zeros(rows, width);
        sketches.values_mut().chunks_mut(width).enumerate().par_try_for_each_init(
            Vec::new,
            |entries, (row, sketch)| {
                sketch[width - 1] = (self.anchor * self.project(counts.row(row), entries, sketch)) as f32;
                progress.check()
            },
        )?;
        Ok(sketches)
    }

    /// Writes a row's components and depth to the zeros of `sketch`. Returns its unit profile's part along the mean one.
    pub(super) fn project(&self, row: Row, entries: &mut Vec<(u32, f64)>, sketch: &mut [f32]) -> f64 {
        let along = self.unit_profile(row, entries);
        if along == 0.0 {
            return 0.0;
        }
        let (components, rest) = sketch.split_at_mut(self.axes.cols());
        vectorized!(simd => add_rows(simd, entries, &self.axes, components));
        components
            .iter_mut()
            .zip(&self.center_along_axes)
            .for_each(|(sum, center)| *sum -= along as f32 * center);
        let depth = self.deep * (self.scale.depth_of(row.1) / self.scale.depth / self.deep).asinh();
        rest[0] = (along * self.depth_weight * (depth - 1.0)) as f32;
        along
    }

    /// Writes a row's profile at unit length, and returns its part along the mean one.
    fn unit_profile(&self, row: Row, entries: &mut Vec<(u32, f64)>) -> f64 {
        self.scale.direction(row, entries);
        sum_of(entries, |&(col, value)| value * self.center[col as usize])
    }

    /// `sketches` at the length at which their product is the sketches' part of one minus the divergence.
    pub fn scaled(&self, sketches: &Dense) -> Dense<'static> {
        let length = if self.compares_profiles { (1.0 - self.profile_weight).max(0.0).sqrt() } else { 1.0 };
        Dense::from_rows(sketches.rows(), sketches.cols(), |row, scaled| {
            let stretch = length * inverse_root(squared_length(sketches.row(row)));
            scaled
                .iter_mut()
                .zip(sketches.row(row))
                .for_each(|(out, &value)| *out = (f64::from(value) * stretch) as f32);
        })
    }

    /// Each row's profile, then its [`Divergence::scaled`] sketch, then the part along the mean profile that centering would
    /// take out. One minus the divergence is the product of two such rows, with the last column's sign turned.
    pub fn with_profiles(&self, scaled: &Dense, counts: &Csr, progress: &Progress) -> Result<Csr<'static>> {
        let (features, rows) = (self.center.len() as u32, counts.rows());
        let need = 16.0 * (counts.values().len() + scaled.values().len() + rows) as f64;
        memory::require(need, format!("comparing the profiles of {rows} samples"), "fit on a sample")?;
        let vectors = (0..rows).par_try_map_init(Vec::new, |entries, row| {
            let lost =
                self.unit_profile(counts.row(row), entries) * (1.0 - self.anchor.powi(2)).max(0.0).sqrt();
            let sketch = scaled.row(row);
            // The profile takes exactly the length that the rounded sketch leaves, so equal rows are at 0.
            let stretch = (1.0 - squared_length(sketch)).max(0.0).sqrt() * inverse_root(1.0 - lost * lost);
            // Features that no training sample has share a slot, and match nothing.
            let is_known = |slot: u32| self.scale.occupied.is_none() || slot + 1 < features;
            let profile = entries
                .iter()
                .filter(|entry| is_known(entry.0))
                .map(|&(col, value)| (col, (value * stretch) as f32));
            let rest = (features..).zip(sketch.iter().copied().chain([(lost * stretch) as f32]));
            progress.check().map(|()| Vec::from_iter(profile.chain(rest).filter(|entry| entry.1 != 0.0)))
        })?;
        let ends = vectors.iter().scan(0, |end, vector| {
            *end += vector.len() as u64;
            Some(*end)
        });
        let offsets = std::iter::once(0).chain(ends).collect();
        let (cols, values) = vectors.into_iter().flatten().unzip();
        Ok(Csr::from_sorted(features as usize + self.width() + 1, offsets, cols, values))
    }
}

/// Adds each entry times its row of `axes` to the zeros of `sums`, as many at a time as stay in registers.
#[inline(always)]
pub(super) fn add_rows<S: Simd>(simd: S, entries: &[(u32, f64)], axes: &Dense, sums: &mut [f32]) {
    const VECTORS: usize = RANK.div_ceil(LANES);
    let Some(last) = sums.len().checked_sub(RANK) else {
        for &(col, value) in entries {
            sums.iter_mut().zip(axes.row(col as usize)).for_each(|(sum, axis)| *sum += value as f32 * axis);
        }
        return;
    };
    // The last vector overlaps the one before it, and so does the last block.
    let (start, width) = (|part: usize| (part * LANES).min(RANK - LANES), sums.len());
    for first in (0..width).step_by(RANK).map(|first| first.min(last)) {
        let (values, mut parts) = (&axes.values()[first..], [splat(simd, 0.0); VECTORS]);
        for &(col, value) in entries {
            let (row, value) = (&values[col as usize * width..][..RANK], splat(simd, value as f32));
            for (part, sum) in parts.iter_mut().enumerate() {
                *sum += value * load(simd, &row[start(part)..]);
            }
        }
        for (part, sum) in parts.into_iter().enumerate() {
            sum.store_slice(&mut sums[first + start(part)..][..LANES]);
        }
    }
}

pub(super) fn squared_length(values: &[f32]) -> f64 {
    values.iter().map(|&value| f64::from(value).powi(2)).sum()
}
