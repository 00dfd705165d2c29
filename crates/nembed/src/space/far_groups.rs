//! Groups of samples so far apart that single precision would lose the differences within them.
//!
//! Their centers are moved closer together, all by one factor. Distances within a group stay as they are, the
//! groups keep their arrangement, and they stay much farther apart than they are wide.

use super::transform::Transform;
use crate::parallel::Parallel;
use crate::random::Rng;
use crate::{Data, Dense, Observer};

/// How many rows are compared with each other: random ones, among which a group of a twentieth of the rows usually has
/// three, and those farthest out, which may be a smaller group.
const SAMPLE: usize = 64;
const FARTHEST: usize = 8;
/// Distances within a group should keep 10 of single precision's 24 bits. Far groups are also this many times as far
/// apart as they are wide, or more.
const RESOLUTION: f64 = 1024.0;
/// Two rows are blurred if rounding them to single precision moves them by this share of their distance.
const BLUR: f64 = RESOLUTION * f32::EPSILON as f64;
/// The most that is wanted between any two centers in the end, in radii of the widest group: the other 14 bits.
const SPAN: f64 = 2.0 / BLUR;
/// The distance that is left between the two nearest centers, in those radii. At six, each group is still twice as far
/// from the next as it is wide. The upper end leaves room in the span for 64 groups in a row.
const SPACING: std::ops::RangeInclusive<f64> = 6.0..=SPAN / 64.0;
/// Differences under this share of a row's length are the rounding of double precision.
const NOISE: f64 = 64.0 * f64::EPSILON;
/// Each row is compared with every center, so more groups would take too long.
const MOST_GROUPS: usize = 4096;

/// x ↦ `factor` · (c − the first center) + (x − c), where c is the center nearest to x.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct FarGroups {
    /// One row of each group, the largest group's first.
    pub centers: Dense<'static, f64>,
    pub factor: f64,
    /// The part of x − c beyond this length shrinks by the factor too, as the gap that it lies in does.
    pub radius: f64,
}

impl FarGroups {
    /// The far groups in `data` after `transform`, if taking out `offsets` is not enough.
    pub(super) fn find(
        data: &Data,
        transform: &Transform,
        offsets: &[(u32, f64)],
        observer: &dyn Observer,
    ) -> Option<Self> {
        let Data::Double(_) = data else { return None };
        let (rows, width) = (data.rows(), transform.width(data.cols()));
        let reach = length_in_gap(data, transform, offsets)?;
        // Each row joins the first center within reach, or becomes one.
        let (mut groups, mut widest) = (Vec::<(Vec<f64>, usize)>::new(), 0.0f64);
        for row in (0..rows).map(|row| full_row(data, transform, row)) {
            let has_room = groups.len() < MOST_GROUPS.min(rows / 3);
            match groups.iter_mut().find_map(|(center, size)| Some((within(center, &row, reach)?, size))) {
                Some((distance, size)) => (widest, *size) = (widest.max(distance), *size + 1),
                None if has_room => groups.push((row, 1)),
                None => return None,
            }
        }
        groups.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
        let nearest = (1..groups.len()).par_map(|group| {
            let closer =
                |least, other: &(Vec<f64>, _)| within(&groups[group].0, &other.0, least).unwrap_or(least);
            groups[..group].iter().fold(f64::INFINITY, closer)
        });
        let nearest = nearest.into_iter().reduce(f64::min)?;
        let shared = groups.iter().filter(|&&(_, size)| size > 1);
        let span = shared.map(|(center, _)| distance(center, &groups[0].0)).fold(nearest, f64::max) / nearest;
        let spacing = (SPAN / span).clamp(*SPACING.start(), *SPACING.end());
        // Beyond this, the distances within a group keep fewer than four bits.
        if spacing * span > 64.0 * SPAN {
            observer.notice(
                "some groups of samples lie over a million times their width from the rest, so single precision \
                 rounds the distances within them; map each group alone",
            );
        }
        let factor = spacing * widest / nearest;
        let centers = Dense::from_fn(groups.len(), width, |group, col| groups[group].0[col]);
        (factor > 0.0 && factor < 1.0).then_some(Self { centers, factor, radius: spacing * widest / 4.0 })
    }

    /// One row of `data` after `transform`, with the gaps between the groups narrowed.
    pub(super) fn narrow(&self, data: &Data, transform: &Transform, row: usize) -> Vec<f64> {
        let (mut values, groups) = (full_row(data, transform, row), 0..self.centers.rows());
        let from =
            |group, limit| within(self.centers.row(group), &values, limit).map(|length| (group, length));
        let (group, length) =
            groups.clone().find_map(|group| from(group, self.radius)).unwrap_or_else(|| {
                groups.fold((0, f64::INFINITY), |best, group| from(group, best.1).unwrap_or(best))
            });
        let kept = self.factor + (1.0 - self.factor) * (self.radius / length).min(1.0);
        for ((value, center), first) in
            values.iter_mut().zip(self.centers.row(group)).zip(self.centers.row(0))
        {
            *value = self.factor * (center - first) + kept * (*value - center);
        }
        values
    }

    /// Whether groups that were read from outside fit rows of this `width`.
    pub(super) fn is_sound(&self, width: usize) -> bool {
        (self.centers.rows() > 0 && self.centers.cols() == width)
            && self.centers.values().iter().all(|value| value.abs() <= LARGEST)
            && (self.factor > 0.0 && self.factor < 1.0)
            && (self.radius > 0.0 && self.radius.is_finite())
    }
}

/// Values saturate here, so that their squares add up to a finite sum.
const LARGEST: f64 = 1e140;

/// Every value of one row after `transform`.
pub(super) fn full_row(data: &Data, transform: &Transform, row: usize) -> Vec<f64> {
    let mut values = vec![0.0; transform.width(data.cols())];
    transform.for_each(data, row, |col, value| values[col] = value.clamp(-LARGEST, LARGEST));
    values
}

/// A distance that lies in the gap between blurred groups, if a sample of the rows shows one.
fn length_in_gap(data: &Data, transform: &Transform, offsets: &[(u32, f64)]) -> Option<f64> {
    let mut origin = vec![0.0; transform.width(data.cols())];
    offsets.iter().for_each(|&(col, offset)| origin[col as usize] = offset);
    let mut lengths: Vec<(f64, u32)> =
        (0..data.rows()).par_map(|row| (distance(&full_row(data, transform, row), &origin), row as u32));
    let last = FARTHEST.min(data.rows()) - 1;
    lengths.select_nth_unstable_by(last, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let mut sample = Rng::new(0, u64::from_le_bytes(*b"gulfs   ")).sample(data.rows(), SAMPLE);
    sample.extend(lengths[..=last].iter().map(|&(_, row)| row));

    let rows: Vec<Vec<f64>> = sample.iter().map(|&row| full_row(data, transform, row as usize)).collect();
    let (mut pairs, zero) = (Vec::new(), vec![0.0; origin.len()]);
    for (place, row) in rows.iter().enumerate() {
        let rounded = |(value, origin): (&f64, &f64)| f64::from((value - origin) as f32) + origin;
        let error = distance(&Vec::from_iter(row.iter().zip(&origin).map(rounded)), row);
        let noise = NOISE * distance(row, &zero);
        let gaps = rows[..place].iter().map(|other| distance(row, other)).filter(|&gap| gap > noise);
        pairs.extend(gaps.map(|gap| (gap, error > BLUR * gap)));
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    // One or two close pairs are near copies, not groups.
    let third_blurred = pairs.iter().enumerate().filter(|(_, pair)| pair.1).nth(2)?.0;
    let gap = pairs[third_blurred..].windows(2).find(|pair| pair[1].0 > RESOLUTION * pair[0].0)?;
    Some(gap[0].0.sqrt() * gap[1].0.sqrt())
}

pub(super) fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

/// The distance between two rows if it is at most `limit`. Rows of different groups fail at their first values.
fn within(a: &[f64], b: &[f64], limit: f64) -> Option<f64> {
    let add =
        |sum: f64, (a, b): (&f64, &f64)| Some(sum + (a - b) * (a - b)).filter(|&sum| sum <= limit * limit);
    a.iter().zip(b).try_fold(0.0, add).map(f64::sqrt)
}
