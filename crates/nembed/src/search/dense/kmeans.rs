//! k-means. Every search that needs cells or centers gets them from [`lloyd`], with its own way to find a point's
//! nearest center.
//!
//! In [`partition`], a tree of sixteen-way splits makes the cells in n log n time. Its borders are those of its upper
//! levels, so a few steps among nearby cells then bring each point to its nearest center.

use super::kernel::{HEIGHT, Norm, Panels, WIDTH};
use crate::parallel::Parallel;
use crate::random::{Rng, hash};
use crate::search::searcher::{TASK_ROWS, all};
use crate::search::select::least;
use crate::simd::vectorized;
use crate::{Dense, Progress, Result};

/// Points per center that a split is trained on. Their mean is off by a seventh of the cell's radius.
const TRAINING_POINTS: usize = 48;
/// The steps of a split, which cost little on a sample, and those that all points take in the end.
const SPLIT_STEPS: usize = 4;
const FINAL_STEPS: usize = 2;
/// In a final step a point chooses among the centers around its own: as many as the three splits above it compared.
const RIVALS: usize = 3 * WIDTH;

/// The members of each cell.
pub(in crate::search) type Members = Vec<Vec<u32>>;

/// Points whose means can be taken.
pub(in crate::search) trait Scaled: Sync {
    fn dims(&self) -> usize;

    /// A point's values, and the factor on them.
    fn get(&self, id: u32) -> (&[f32], f32);
}

impl Scaled for Dense<'_> {
    fn dims(&self) -> usize {
        self.cols()
    }

    #[inline(always)]
    fn get(&self, id: u32) -> (&[f32], f32) {
        (self.row(id as usize), 1.0)
    }
}

/// Lloyd's iteration. In each step, `assign(means, cells)` groups some points by the nearest of the cells' means.
/// Cells that end up empty are dropped.
pub(in crate::search) fn lloyd(
    points: &impl Scaled,
    cells: Members,
    steps: usize,
    mut assign: impl FnMut(Dense<'static>, &Members) -> Result<Members>,
) -> Result<Members> {
    (0..steps).try_fold(cells, |cells, _| {
        let mut cells = assign(means(points, &cells), &cells)?;
        cells.retain(|cell| !cell.is_empty());
        Ok(cells)
    })
}

/// The mean of each cell.
pub(in crate::search) fn means(points: &impl Scaled, cells: &[Vec<u32>]) -> Dense<'static> {
    Dense::from_rows(cells.len(), points.dims(), |cell, mean| {
        vectorized!(_ => for &member in &cells[cell] {
            let (values, factor) = points.get(member);
            let share = factor / cells[cell].len() as f32;
            mean.iter_mut().zip(values).for_each(|(sum, value)| *sum += share * value);
        });
    })
}

/// For each of so many `cells`, the `members` whose entry in `homes` names it.
pub(crate) fn by_home(cells: usize, members: impl IntoIterator<Item = u32>, homes: &[u32]) -> Members {
    let mut groups = vec![Vec::new(); cells];
    members.into_iter().zip(homes).for_each(|(member, &home)| groups[home as usize].push(member));
    groups
}

/// The given rows of `points`.
pub(super) fn rows_of<'a>(points: &'a Dense, ids: &[u32]) -> Vec<&'a [f32]> {
    ids.iter().map(|&id| points.row(id as usize)).collect()
}

/// Divides `points` into cells of about `size`. None is empty, and near cells have near numbers.
pub(in crate::search) fn partition(
    points: &Dense,
    norm: Norm,
    size: usize,
    seed: u64,
    progress: &Progress,
) -> Result<Members> {
    let tree = Tree { points, norm, size, progress };
    let cells = tree.split(all(points.rows()), seed)?;
    lloyd(points, cells, FINAL_STEPS, |means, cells| tree.assign_nearby(&means, cells))
}

struct Tree<'a> {
    points: &'a Dense<'a>,
    norm: Norm,
    size: usize,
    progress: &'a Progress<'a>,
}

impl Tree<'_> {
    fn split(&self, members: Vec<u32>, seed: u64) -> Result<Members> {
        let ways = ((members.len() + self.size / 2) / self.size).min(WIDTH);
        if ways < 2 {
            return Ok(vec![members]);
        }
        let mut rng = Rng::new(seed, 0);
        let training = Vec::from_iter((0..ways * TRAINING_POINTS).map(|_| members[rng.below(members.len())]));
        let first = training[..ways].iter().map(|&point| vec![point]).collect();
        let trained = lloyd(self.points, first, SPLIT_STEPS, |means, _| self.assign(&means, &training))?;
        let mut parts = lloyd(self.points, trained, 1, |means, _| self.assign(&means, &members))?;
        // Equal or equidistant points do not divide, and peeling them off a few at a time would be quadratic.
        if let Some(bulk) = parts.iter_mut().find(|part| 8 * part.len() > 7 * members.len()) {
            let half = bulk.split_off(bulk.len() / 2);
            parts.push(half);
        }
        drop(members);
        let cells = parts
            .into_iter()
            .enumerate()
            .par_try_map(|(number, part)| self.split(part, hash(seed, number as u64)))?;
        Ok(cells.into_iter().flatten().collect())
    }

    /// `members` by the nearest of all `centers`.
    fn assign(&self, centers: &Dense, members: &[u32]) -> Result<Members> {
        let homes = nearest(&Panels::of(centers), self.norm, self.points, members, self.progress)?;
        Ok(by_home(centers.rows(), members.iter().copied(), &homes))
    }

    /// The members of `cells` by the nearest of the `centers` around their own.
    fn assign_nearby(&self, centers: &Dense, cells: &Members) -> Result<Members> {
        let panels = Panels::of(centers);
        let homes = all(cells.len()).chunks(HEIGHT).par_try_map_init(Vec::new, |scores, batch| {
            let (width, mut homes) = (panels.scores(self.norm, &rows_of(centers, batch), scores), Vec::new());
            for (&cell, scores) in batch.iter().zip(scores.chunks_mut(width)) {
                // A cell comes first among its rivals, so that a tie moves nothing.
                scores[cell as usize] = -1.0;
                let (rivals, members) = (least(scores, RIVALS), rows_of(self.points, &cells[cell as usize]));
                let nearest = Panels::of(&centers.gather(&rivals)).nearest(self.norm, &members);
                homes.extend(nearest.into_iter().map(|place| rivals[place as usize]));
            }
            self.progress.check().map(|()| homes)
        })?;
        Ok(by_home(cells.len(), cells.iter().flatten().copied(), &homes.concat()))
    }
}

/// The nearest of `centers` to each of the rows `ids` of `points`.
pub(super) fn nearest(
    centers: &Panels,
    norm: Norm,
    points: &Dense,
    ids: &[u32],
    progress: &Progress,
) -> Result<Vec<u32>> {
    let homes = |ids: &[u32]| progress.check().map(|()| centers.nearest(norm, &rows_of(points, ids)));
    Ok(ids.chunks(TASK_ROWS).par_try_map(homes)?.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_hold_each_point_once_near_its_center_and_stay_small_among_copies() {
        let mut rng = Rng::new(0, 0);
        let cloud = Dense::from_fn(3000, 3, |_, _| rng.normal() as f32);
        for points in [cloud, Dense::zeros(3000, 3)] {
            let cells = partition(&points, Norm::Squares, 50, 1, &Progress::unwatched()).unwrap();
            let mut members = cells.concat();
            members.sort_unstable();
            assert_eq!(members, all(3000));
            assert!(cells.iter().all(|cell| (1..150).contains(&cell.len())));
            let centers = means(&points, &cells);
            let to = |point: u32, cell| Norm::Squares.score(points.row(point as usize), centers.row(cell));
            let at_home = |(cell, members): (usize, &Vec<u32>)| {
                let is_home =
                    |&&point: &&u32| (0..cells.len()).all(|other| to(point, cell) <= to(point, other));
                members.iter().filter(is_home).count()
            };
            assert!(cells.iter().enumerate().map(at_home).sum::<usize>() > 2700);
        }
    }
}
