//! The offset and the scale that let single precision hold the differences between samples.
//!
//! Both come from order statistics of a few rows, so they depend on the values alone, not on their
//! format, and one outlier does not move them.

use super::far_groups::FarGroups;
use super::transform::Transform;
use crate::linalg::quantile;
use crate::{Data, Error, Observer, Result};

/// 2⁵⁰: below this, a sum of a million squares is still finite in single precision.
pub(super) const LIMIT: f64 = (1u64 << 50) as f64;
/// Samples of a size from 2⁻²⁰ to 2³⁰ need no scale: their squares are far from both ends of single precision.
const ORDINARY: std::ops::Range<f64> = 1.0 / (1 << 20) as f64..(1 << 30) as f64;
/// An offset is taken out when it is this many times the spread, and so would cost eight bits.
const LARGE_OFFSET: f64 = 256.0;
/// How many rows are looked at. Their quartiles need only be right to within a few powers of two.
const SAMPLE: usize = 31;

/// Which changes leave a metric's neighbors as they are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Freedom {
    Fixed,
    Scale,
    /// A scale, and one offset for all features.
    CommonOffset,
    /// A scale, and an offset for each feature.
    Offsets,
}

/// x ↦ (x − offset) · scale.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Frame {
    /// The offsets that are not zero, by ascending feature.
    pub offsets: Vec<(u32, f64)>,
    /// A power of two, which rounds nothing.
    pub scale: f64,
    /// In place of the offsets, where no one offset suits all samples.
    pub far_groups: Option<FarGroups>,
}

impl Frame {
    pub const IDENTITY: Self = Self { offsets: Vec::new(), scale: 1.0, far_groups: None };

    /// The frame for `data` after `transform`. No magnitude in `data` exceeds `largest`.
    pub(super) fn choose(
        data: &Data,
        transform: &Transform,
        freedom: Freedom,
        largest: f64,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let rows = sample(data);
        let mut frame = Self { offsets: offsets(data, transform, freedom, &rows), ..Self::IDENTITY };
        if freedom == Freedom::Offsets {
            frame.far_groups = FarGroups::find(data, transform, &frame.offsets, observer);
        }
        // The most that is added to a magnitude.
        let shift = match frame.far_groups {
            Some(_) => {
                frame.offsets.clear();
                3.0 * transform.bound(largest)
            }
            None => frame.offsets.iter().map(|offset| offset.1.abs()).fold(0.0, f64::max),
        };
        let peak = |frame: &Self, row: usize| {
            let mut peak = (0.0, 0);
            frame.for_each(data, transform, row, |col, value| {
                if value.abs() > peak.0 {
                    peak = (value.abs(), col);
                }
            });
            peak
        };

        let sizes: Vec<f64> =
            rows.iter().map(|&row| peak(&frame, row).0).filter(|&size| size > 0.0).collect();
        let bound = shift + transform.bound(largest);
        let typical = if sizes.is_empty() { bound } else { quantile(sizes, 0.75) };
        let free = freedom != Freedom::Fixed && typical > 0.0;
        let mut scale = if free { scale_for(typical) } else { 1.0 };

        if bound * scale > LIMIT {
            let peaks = (0..data.rows()).map(|row| (peak(&frame, row), row));
            let ((size, feature), sample) = peaks.max_by(|a, b| a.0.0.total_cmp(&b.0.0)).unwrap_or_default();
            if size * scale > LIMIT {
                scale = power_of_two(LIMIT / size);
                if !free || size.is_infinite() || typical * scale < 1.0 / ORDINARY.end {
                    return Err(too_large(data, sample, transform.feature(feature), free));
                }
            }
        }
        frame.scale = scale;
        Ok(frame)
    }

    /// Calls `visit(feature, value)` in order for the values of `row` that are stored or have an offset.
    #[inline]
    pub fn for_each(
        &self,
        data: &Data,
        transform: &Transform,
        row: usize,
        mut visit: impl FnMut(usize, f64),
    ) {
        if let Some(far_groups) = &self.far_groups {
            let values = far_groups.narrow(data, transform, row).into_iter().enumerate();
            return values.for_each(|(col, value)| visit(col, value * self.scale));
        }
        let mut offsets = self.offsets.iter().map(|&(col, offset)| (col as usize, offset)).peekable();
        transform.for_each(data, row, |col, value| {
            while let Some((skipped, offset)) = offsets.next_if(|next| next.0 < col) {
                visit(skipped, -offset * self.scale);
            }
            let offset = offsets.next_if(|next| next.0 == col).map_or(0.0, |next| next.1);
            visit(col, (value - offset) * self.scale);
        });
        offsets.for_each(|(col, offset)| visit(col, -offset * self.scale));
    }
}

/// The scale for a matrix of distances, which suits the short ones: the long ones may stand for infinity.
pub(super) fn scale_for_distances(data: &Data) -> f64 {
    // A row's very nearest may be itself or its near copies.
    const RANK: usize = 4;
    let short = |row| {
        let mut distances = Vec::new();
        data.for_each_nonzero(row, |_, value| distances.push(value));
        distances.retain(|distance| distance.is_normal());
        let rank = RANK.min(distances.len().checked_sub(1)? / 2);
        Some(*distances.select_nth_unstable_by(rank, f64::total_cmp).1)
    };
    let typical = quantile(sample(data).into_iter().filter_map(short).collect(), 0.75);
    if typical > 0.0 { scale_for(typical) } else { 1.0 }
}

pub(super) fn sample(data: &Data) -> Vec<usize> {
    let count = SAMPLE.min(data.rows());
    (0..count).map(|index| index * data.rows() / count).collect()
}

fn scale_for(typical: f64) -> f64 {
    if ORDINARY.contains(&typical) { 1.0 } else { power_of_two(1.0 / typical) }
}

/// The medians of `rows`, if they are large against the widest interquartile range.
fn offsets(data: &Data, transform: &Transform, freedom: Freedom, rows: &[usize]) -> Vec<(u32, f64)> {
    if matches!(freedom, Freedom::Fixed | Freedom::Scale) {
        return Vec::new();
    }
    let mut entries = Vec::new();
    for &row in rows {
        transform.for_each(data, row, |col, value| entries.push((col as u32, value)));
    }
    entries.sort_unstable_by_key(|entry| entry.0);
    let (mut medians, mut spread, mut column) = (Vec::new(), 0.0, Vec::new());
    for stored in entries.chunk_by(|a, b| a.0 == b.0) {
        column.clear();
        column.extend(stored.iter().map(|entry| entry.1));
        column.resize(rows.len(), 0.0);
        column.sort_unstable_by(f64::total_cmp);
        let quarter = rows.len() / 4;
        spread = f64::max(spread, column[rows.len() - 1 - quarter] - column[quarter]);
        medians.push((stored[0].0, column[rows.len() / 2]));
    }
    medians.retain(|median| median.1 != 0.0);
    if freedom == Freedom::CommonOffset {
        // The offset must be common to all features, so their differences count as spread.
        let values = || medians.iter().map(|median| median.1);
        let (low, high) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        if medians.len() < transform.width(data.cols()) {
            return Vec::new();
        }
        spread = spread.max(high - low);
        medians.iter_mut().for_each(|median| median.1 = low);
    }
    if medians.iter().any(|median| median.1.abs() > LARGE_OFFSET * spread) { medians } else { Vec::new() }
}

/// The largest power of two that is at most `value`, kept well inside the range of a double.
fn power_of_two(value: f64) -> f64 {
    const MANTISSA: u64 = (1 << 52) - 1;
    f64::from_bits(value.clamp(1e-305, 1e305).to_bits() & !MANTISSA)
}

fn too_large(data: &Data, sample: usize, feature: usize, scalable: bool) -> Error {
    let mut value = 0.0;
    data.for_each_nonzero(sample, |col, stored| value = if col == feature { stored } else { value });
    let problem = if scalable {
        "it is over 1e23 times the size of a typical sample; if it marks a missing value replace it, and \
         otherwise take logarithms"
    } else {
        "the Poisson divergence takes counts up to 1e15; scale the data down"
    };
    Error::Value { sample, feature, value, problem }
}
