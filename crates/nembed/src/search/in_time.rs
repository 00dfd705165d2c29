//! Which points are alike only because they were taken at nearly the same time.

use super::neighbors::Neighbors;
use super::points::{Geometry, Points};
use crate::parallel::Parallel;
use crate::samples::Timeline;
use crate::{Matrix, Result};

/// The distance at each lag is measured on so many pairs.
const PAIRS: usize = 2000;
/// Samples count as independent from the lag beyond which a doubling adds less than this share to their squared distance.
const SETTLED: f64 = 0.1;
/// A slow drift never settles. Samples this many places apart count as independent in any case.
const LONGEST: usize = 32;

/// Smoothed samples that are less than so many widths apart share over a third of their noise.
const SHARING: f64 = 2.0;

/// The neighbors in time of each point, which are no independent evidence about it.
#[derive(Debug, Clone, Copy)]
pub struct TimeNeighbors<'a> {
    timeline: &'a Timeline,
    points: &'a Points<'a>,
    span: usize,
}

impl Points<'_> {
    /// `None` unless the samples have times and features.
    pub fn time_neighbors(&self) -> Option<TimeNeighbors<'_>> {
        let (timeline, Geometry::Features(matrix)) = (self.annotations.timeline.as_ref()?, self.geometry())
        else {
            return None;
        };
        let (mut span, at) = (1, |lag| variogram(matrix, &self.copies.point_of_row, timeline, lag));
        while span < LONGEST && at(2 * span) > (1.0 + SETTLED) * at(span) {
            span *= 2;
        }
        Some(TimeNeighbors { timeline, points: self, span })
    }

    /// The `k` neighbors of each point that `search` finds, without those that smoothing has made of the same counts.
    ///
    /// They would crowd out all others, and the map would be a thread in the order of time.
    pub(super) fn unshared(
        &self,
        k: usize,
        search: impl FnOnce(usize) -> Result<Neighbors>,
    ) -> Result<Neighbors> {
        // Rounded times must not decide about a sample at the very limit.
        let reach = SHARING * self.space.smoothing() * (1.0 - 1e-6);
        let Some(timeline) = self.annotations.timeline.as_ref().filter(|_| reach > 0.0) else {
            return search(k);
        };
        let rows = &self.copies.first_row;
        let most = rows.iter().map(|&row| timeline.around(row as usize, reach).len() - 1).max().unwrap_or(0);
        let (found, mut kept) =
            (search((k + most).min(self.count() - 1))?, Neighbors::zeros(self.count(), k));
        kept.lists_mut().enumerate().par_for_each(|(point, (ids, distances))| {
            let ((all, lengths), own) = (found.row(point), rows[point]);
            let is_shared = |&place: &usize| {
                let (other, times) = (rows[all[place] as usize], timeline.times());
                timeline.lag(own, other).is_some()
                    && (times[own as usize] - times[other as usize]).abs() <= reach
            };
            // If too few others are left, the nearest of those that share fill the list.
            let mut places = Vec::from_iter(0..all.len());
            places.sort_by_cached_key(is_shared);
            places[..k].sort_unstable();
            (0..k).for_each(|at| (ids[at], distances[at]) = (all[places[at]], lengths[places[at]]));
        });
        Ok(kept)
    }
}

impl TimeNeighbors<'_> {
    /// How many consecutive samples count as one.
    pub fn span(&self) -> usize {
        self.span
    }

    /// Whether two points are of one track and less than a span apart. A point is where its first sample is.
    pub fn are_near(&self, first: u32, second: u32) -> bool {
        let [first, second] = [first, second].map(|point| self.points.copies.first_row[point as usize]);
        self.timeline.lag(first, second).is_some_and(|lag| lag < self.span)
    }

    /// The rising points of one sample in each span.
    pub fn independent(&self) -> Vec<u32> {
        let rows = self.timeline.paths().iter().flat_map(|path| path.iter().step_by(self.span));
        let mut points = Vec::from_iter(rows.map(|&row| self.points.copies.point_of_row[row as usize]));
        points.sort_unstable();
        points.dedup();
        points
    }
}

/// The mean squared distance between samples that are `lag` places apart; NaN if none are.
fn variogram(points: &Matrix, point_of_row: &[u32], timeline: &Timeline, lag: usize) -> f64 {
    let pairs = timeline.paths().iter().flat_map(|path| path.iter().zip(path.iter().skip(lag)));
    let pairs = Vec::from_iter(pairs.step_by(point_of_row.len().div_ceil(PAIRS)));
    let squares = pairs.iter().par_map_init(
        || vec![0.0; points.cols()],
        |differences, &(&first, &second)| {
            for (row, sign) in [(first, 1.0), (second, -1.0)] {
                let point = point_of_row[row as usize] as usize;
                points.for_each_nonzero(point, |col, value| differences[col] += sign * f64::from(value));
            }
            differences.iter_mut().map(|difference| std::mem::take(difference).powi(2)).sum::<f64>()
        },
    );
    squares.iter().sum::<f64>() / squares.len() as f64
}
