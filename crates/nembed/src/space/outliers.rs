//! Samples so far from all others that they would decide a variance, or a correlation, alone.

use crate::Matrix;
use crate::linalg::{RowTransform, View};
use crate::parallel::Parallel;

/// Outliers are at least this many times as far out as every other sample. Each is then farther from all of those than
/// any of them is from the center.
const GAP: f32 = 2.0;
/// At most one sample in this many is an outlier, or a single one. More would be a part of the data's shape.
const ONE_IN: usize = 100;
/// Among fewer samples than this, such a gap comes about by chance.
const FEWEST: usize = 20;

/// The places, ascending, of the few `radii` that lie beyond a gap. A radius is a distance from the center.
pub(crate) fn beyond_gap(radii: &[f32]) -> Vec<u32> {
    if radii.len() < FEWEST {
        return Vec::new();
    }
    let (most, mut farthest) = ((radii.len() / ONE_IN).max(1), radii.to_vec());
    farthest.select_nth_unstable_by(most, |a, b| b.total_cmp(a));
    farthest.truncate(most + 1);
    farthest.sort_unstable_by(f32::total_cmp);
    let gap = farthest.windows(2).find(|pair| pair[0] > 0.0 && pair[1] > GAP * pair[0]);
    let limit = gap.map_or(f32::INFINITY, |pair| pair[0]);
    (0..).zip(radii).filter(|&(_, &radius)| radius > limit).map(|(place, _)| place).collect()
}

/// The rows of `matrix` without the outliers. Several that lie together are a rare class, and stay.
pub(super) fn inliers(matrix: &Matrix) -> Vec<u32> {
    // A few failed measurements can agree by chance, but hardly this many.
    const CLASS: usize = 5;
    // Each outlier is compared with at most this many others, which keeps the time linear.
    const COMPARED: usize = 200;
    let (view, mut rows) =
        (View::new(matrix, RowTransform::default()), Vec::from_iter(0..matrix.rows() as u32));
    let radii = view.distances_from_center(&rows);
    let far = beyond_gap(&radii);
    let is_alone = |(own, other): &mut (Vec<f32>, Vec<f32>), &row: &u32| {
        let own = view.full_row(row as usize, &[], own);
        let is_near = |&&to: &&u32| {
            let gaps = view.full_row(to as usize, own, other).iter();
            gaps.map(|&gap| f64::from(gap).powi(2)).sum::<f64>().sqrt()
                < f64::from(radii[row as usize]) / f64::from(GAP)
        };
        far.iter().step_by(far.len().div_ceil(COMPARED)).filter(is_near).take(CLASS).count() < CLASS
    };
    let alone = far.iter().par_map_init(Default::default, is_alone);
    rows.retain(|row| !far.binary_search(row).is_ok_and(|place| alone[place]));
    rows
}
