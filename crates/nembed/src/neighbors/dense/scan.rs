//! Searching the cells for a group of rows that share a home cell.

use super::kernel::{HEIGHT, Norm, Panels, WIDTH, filled, tile};
use super::{Cell, DenseIndex};
use crate::neighbors::select::Nearest;
use crate::simd::{LANES, Simd, SimdBase, SimdMask, vectorized};
use crate::{Progress, Result};

/// Stands for "no point" as a row's own id.
pub(super) const OUTSIDER: u32 = u32::MAX;

/// Which cells a row visits, given the distance r of its kth neighbor so far.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// Those whose bounding ball is within r: the search is exact.
    Ball,
    /// Of these, the ones whose border with the home cell is within this multiple of r.
    Border(f32),
}

/// The distance from a row to the plane midway between two centers, from its distances to both.
#[inline(always)]
pub(super) fn border_distance(to_home: f32, to_other: f32, between: f32) -> f32 {
    (to_other - to_home) * (to_other + to_home) / (2.0 * between).max(f32::MIN_POSITIVE)
}

/// Rounding must not make the triangle inequality skip a true neighbor.
const SLACK: f32 = 1.0 + 1e-4;

impl DenseIndex<'_> {
    /// Fills `lists` with the neighbors of `rows`, whose own ids are `selves`.
    ///
    /// What a row visits depends on its home and on its own list, never on the other rows.
    pub(super) fn scan(
        &self,
        home: usize,
        rows: &[&[f32]],
        selves: &[u32],
        lists: &mut [Nearest],
        reach: Reach,
        progress: &Progress,
    ) -> Result<()> {
        let norm = self.norm;
        let mut scores = Vec::new();
        self.center_panels.scores(norm, &[self.centers.row(home)], &mut scores);
        // Scores are not negative, so their bits order as they do.
        let mut queue: Vec<(u32, u32)> =
            (0..self.cells.len()).map(|cell| (scores[cell].to_bits(), cell as u32)).collect();
        let between = |(bits, _): (u32, u32)| norm.distance(f32::from_bits(bits));
        let to_home: Vec<f32> =
            rows.iter().map(|row| norm.distance(norm.score(row, self.centers.row(home)))).collect();
        let mut radii = vec![f32::INFINITY; rows.len()];
        let mut visitors = Vec::with_capacity(rows.len());
        let mut batch_len = WIDTH;
        while !queue.is_empty() {
            progress.check()?;
            if queue.len() > batch_len {
                queue.select_nth_unstable(batch_len);
            }
            let mut batch: Vec<_> = queue.drain(..batch_len.min(queue.len())).collect();
            batch.sort_unstable();
            let centers = batch.iter().map(|&(_, cell)| self.centers.row(cell as usize));
            let width = Panels::new(self.centers.cols(), centers).scores(norm, rows, &mut scores);
            for (place, &entry) in batch.iter().enumerate() {
                let cell = &self.cells[entry.1 as usize];
                let between = between(entry);
                visitors.resize(rows.len(), 0);
                let mut count = 0;
                for (row, (&radius, &to_home)) in radii.iter().zip(&to_home).enumerate() {
                    let to_cell = norm.distance(scores[row * width + place]);
                    let near_border = match reach {
                        Reach::Ball => true,
                        Reach::Border(factor) => {
                            border_distance(to_home, to_cell, between) <= factor * radius
                        }
                    };
                    visitors[count] = row;
                    count += usize::from(near_border & (to_cell <= SLACK * (radius + cell.radius)));
                }
                visitors.truncate(count);
                vectorized!(simd => visit(simd, norm, cell, &visitors, rows, selves, lists));
                for &row in &visitors {
                    lists[row].tighten_if_loose();
                    radii[row] = norm.distance(lists[row].bound());
                }
            }
            // Drop the cells that the triangle inequality already puts out of every row's reach.
            let farthest = |scale: f32| {
                radii.iter().zip(&to_home).map(|(r, to_home)| scale * r + to_home).fold(0.0, f32::max)
            };
            let ball_limit = farthest(1.0);
            let border_limit =
                if let Reach::Border(factor) = reach { 2.0 * farthest(factor) } else { f32::INFINITY };
            queue.retain(|&entry| {
                between(entry)
                    <= SLACK * SLACK * border_limit.min(ball_limit + self.cells[entry.1 as usize].radius)
            });
            batch_len = (2 * batch_len).min(16 * WIDTH);
        }
        Ok(())
    }
}

#[inline(always)]
fn visit<S: Simd>(
    simd: S,
    norm: Norm,
    cell: &Cell,
    visitors: &[usize],
    rows: &[&[f32]],
    selves: &[u32],
    lists: &mut [Nearest],
) {
    for group in visitors.chunks(HEIGHT) {
        let members = filled(group);
        let values = members.map(|row| rows[row]);
        for (panel, ids) in cell.panels.iter().zip(cell.members.chunks(WIDTH)) {
            let bounds = members.map(|row| lists[row].bound());
            let Some(sums) = tile(simd, norm, values, panel, Some(bounds)) else { continue };
            for ((&row, [low, high]), bound) in group.iter().zip(sums).zip(bounds) {
                let mut admitted =
                    low.simd_le(bound).to_bitmask() | high.simd_le(bound).to_bitmask() << LANES;
                let scores = [low.to_array(), high.to_array()];
                while admitted != 0 {
                    let place = admitted.trailing_zeros() as usize;
                    admitted &= admitted - 1;
                    if ids[place] != selves[row] {
                        lists[row].offer(scores.as_flattened()[place], ids[place]);
                    }
                }
            }
        }
    }
}
