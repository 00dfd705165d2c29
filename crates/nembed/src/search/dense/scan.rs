//! Searching the cells for a group of rows that share a home cell.

use super::kernel::{HEIGHT, Norm, Panels, WIDTH, filled, tile};
use super::kmeans::{Members, means, rows_of};
use crate::parallel::Parallel;
use crate::search::select::{Nearest, least};
use crate::simd::{
    LANES, Simd, SimdBase, SimdCombine, SimdFloat, SimdMask, f32x8, for_each_up_to, load, set_bits, splat,
    vectorized,
};
use crate::sort::sort_keys;
use crate::{Dense, Progress, Result};

/// Rounding must not make the triangle inequality skip a true neighbor.
const SLACK: f32 = 1.0 + 1e-4;

/// Which cells a row visits, of those whose bounding ball is within the distance r of its kth neighbor so far.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::search) struct Reach {
    /// Only those whose border with the home cell is within this multiple of r.
    pub border: Option<f32>,
    /// Only the ones nearest to the home cell that hold this many points, which must be more than k.
    pub points: usize,
}

impl Reach {
    /// The exact search.
    pub const BALL: Self = Self { border: None, points: usize::MAX };

    /// The [`Reach::points`] that usually suffice for `k` neighbors, and keep the time linear.
    pub fn usual_points(k: usize) -> usize {
        const FEWEST: usize = 8192;
        const PER_NEIGHBOR: usize = 16;
        FEWEST.max(PER_NEIGHBOR * k)
    }
}

/// The points, in cells.
pub(super) struct Cells {
    pub norm: Norm,
    pub members: Members,
    panels: Vec<Panels>,
    centers: Dense<'static>,
    pub center_panels: Panels,
    /// The distance from each center to its farthest member, and the largest of those.
    radii: Vec<f32>,
    widest: f32,
}

/// A cell that some row may have to visit.
#[derive(Clone, Copy)]
struct Target {
    cell: usize,
    radius: f32,
    /// The distance between its center and the home cell's.
    between: f32,
}

impl Cells {
    pub fn new(points: &Dense, norm: Norm, members: Members) -> Self {
        let centers = means(points, &members);
        let cells = members.iter().enumerate().par_map(|(cell, members)| {
            let rows = rows_of(points, members);
            let farthest = rows.iter().map(|row| norm.score(row, centers.row(cell))).fold(0.0, f32::max);
            (Panels::new(points.cols(), rows.into_iter()), norm.distance(farthest))
        });
        let (panels, radii): (_, Vec<f32>) = cells.into_iter().unzip();
        let widest = radii.iter().copied().fold(0.0, f32::max);
        Self { norm, members, panels, center_panels: Panels::of(&centers), centers, radii, widest }
    }

    /// The distance from `row` to the plane midway between the centers of its `home` and an `other` cell.
    pub fn border(&self, row: &[f32], home: u32, other: u32) -> f32 {
        let [home, other] = [home, other].map(|cell| self.centers.row(cell as usize));
        let [to_home, to_other, between] = [(row, home), (row, other), (home, other)]
            .map(|(a, b)| self.norm.distance(self.norm.score(a, b)));
        (to_other - to_home) * (to_other + to_home) / (2.0 * between).max(f32::MIN_POSITIVE)
    }

    /// Offers the `lists` of `rows` the points within `reach`, from the cells nearest to `home` outwards.
    ///
    /// What a row visits depends on its home and on its own list, never on the other rows.
    pub fn scan(
        &self,
        home: usize,
        rows: &[&[f32]],
        lists: &mut [Nearest],
        reach: Reach,
        progress: &Progress,
    ) -> Result<()> {
        let (mut group, mut to_centers) = (Group::new(self, home, rows, lists, reach), Vec::new());
        self.center_panels.scores(self.norm, &[self.centers.row(home)], &mut to_centers);
        to_centers.truncate(self.members.len());
        let target = |cell: usize| Target {
            cell,
            radius: self.radii[cell],
            between: self.norm.distance(to_centers[cell]),
        };
        // The nearest cells rule out most others, which are therefore listed and sorted only afterwards.
        let first = least(&to_centers, WIDTH);
        group.visit(first.iter().map(|&cell| target(cell as usize)));
        let (limit, mut rest) = (SLACK * group.horizon()(self.widest), Vec::new());
        let limit = if self.norm == Norm::Squares { limit * limit } else { limit };
        vectorized!(simd => for_each_up_to(simd, &to_centers, limit, |cell, score| {
            // Scores are not negative, so their bits order as they do.
            rest.extend((!first.contains(&(cell as u32))).then_some(u64::from(score.to_bits()) << 32 | cell as u64));
            limit
        }));
        sort_keys(&mut rest);
        for keys in rest.chunks(4 * WIDTH) {
            progress.check()?;
            if group.budget == 0 {
                break;
            }
            group.visit(keys.iter().map(|&key| target(key as u32 as usize)));
        }
        Ok(())
    }
}

/// The rows that search together.
struct Group<'a> {
    cells: &'a Cells,
    reach: Reach,
    /// How many more points they may be compared with.
    budget: usize,
    rows: &'a [&'a [f32]],
    lists: &'a mut [Nearest],
    /// The rows again, for scoring them against centers.
    panels: Panels,
    /// Each row's distance to the home center, and to its kth neighbor so far.
    to_home: Vec<f32>,
    radii: Vec<f32>,
    /// The rows' scores against the centers of a few targets, and those that visit one of them.
    scores: Vec<f32>,
    visitors: Vec<usize>,
}

impl<'a> Group<'a> {
    fn new(
        cells: &'a Cells,
        home: usize,
        rows: &'a [&'a [f32]],
        lists: &'a mut [Nearest],
        reach: Reach,
    ) -> Self {
        let (panels, mut scores) = (Panels::new(cells.centers.cols(), rows.iter().copied()), Vec::new());
        let width = panels.scores(cells.norm, &[cells.centers.row(home)], &mut scores);
        let to_home = scores[..width].iter().map(|&score| cells.norm.distance(score)).collect();
        let (radii, visitors) = (vec![f32::INFINITY; width], Vec::new());
        Self { cells, reach, budget: reach.points, rows, lists, panels, to_home, radii, scores, visitors }
    }

    /// By the triangle inequality, how far from the home center a cell of a given radius can be if any row reaches it.
    fn horizon(&self) -> impl Fn(f32) -> f32 + use<> {
        let farthest = |factor: f32| {
            self.radii
                .iter()
                .zip(&self.to_home)
                .map(|(radius, to_home)| factor * radius + to_home)
                .fold(0.0, f32::max)
        };
        let ball = farthest(1.0);
        let border = self.reach.border.map_or(f32::INFINITY, |factor| 2.0 * farthest(factor));
        move |radius| SLACK * SLACK * border.min(ball + radius)
    }

    fn visit(&mut self, targets: impl Iterator<Item = Target>) {
        let (horizon, mut near) = (self.horizon(), Vec::new());
        for target in targets {
            if self.budget > 0 && target.between <= horizon(target.radius) {
                near.push(target);
            }
            // A cell counts even if it is out of reach, which depends on the other rows.
            self.budget = self.budget.saturating_sub(self.cells.members[target.cell].len());
        }
        self.visit_near(&near);
    }

    fn visit_near(&mut self, targets: &[Target]) {
        vectorized!(simd => for targets in targets.chunks(HEIGHT) {
            if self.score_centers(simd, filled(targets)) {
                for (place, target) in targets.iter().enumerate() {
                    self.choose_visitors(simd, place, target);
                    self.compare(simd, target.cell);
                }
            }
        });
    }

    /// For eight rows from `first` on, the highest score against the center of `target` at which they visit it.
    #[inline(always)]
    fn limits<S: Simd>(&self, simd: S, target: &Target, first: usize) -> f32x8<S> {
        let (radii, to_home) = (load(simd, &self.radii[first..]), load(simd, &self.to_home[first..]));
        let ball = (radii + target.radius) * SLACK;
        let mut square = ball * ball;
        if let Some(factor) = self.reach.border {
            let across = (2.0 * factor * target.between).max(f32::MIN_POSITIVE);
            square = square.min(radii.mul_add(across, to_home * to_home));
        }
        if self.cells.norm == Norm::Squares { square } else { square.sqrt() * SLACK }
    }

    /// Scores the rows against the centers of `targets`, and says whether any is within reach.
    #[inline(always)]
    fn score_centers<S: Simd>(&mut self, simd: S, targets: [Target; HEIGHT]) -> bool {
        let centers = targets.map(|target| self.cells.centers.row(target.cell));
        let (width, mut in_reach) = (self.radii.len(), false);
        for (first, panel) in (0..).step_by(WIDTH).zip(self.panels.iter()) {
            let mut limits = [[splat(simd, 0.0); 2]; HEIGHT];
            for (limits, target) in limits.iter_mut().zip(&targets) {
                *limits = [self.limits(simd, target, first), self.limits(simd, target, first + LANES)];
            }
            let sums = tile(simd, self.cells.norm, centers, panel, Some(&limits));
            in_reach |= sums.is_some();
            let sums = sums.unwrap_or([[splat(simd, f32::NAN); 2]; HEIGHT]);
            for (place, [low, high]) in sums.into_iter().enumerate() {
                low.combine(high).store_slice(&mut self.scores[place * width + first..][..WIDTH]);
            }
        }
        in_reach
    }

    /// Lists the rows that reach `target`, whose center was scored at this `place`.
    #[inline(always)]
    fn choose_visitors<S: Simd>(&mut self, simd: S, place: usize, target: &Target) {
        let width = self.radii.len();
        self.visitors.clear();
        for first in (0..width).step_by(LANES) {
            let near =
                load(simd, &self.scores[place * width + first..]).simd_le(self.limits(simd, target, first));
            self.visitors.extend(set_bits(near.to_bitmask()).map(|lane| first + lane));
        }
    }

    /// Offers each visitor the members of `cell`.
    #[inline(always)]
    fn compare<S: Simd>(&mut self, simd: S, cell: usize) {
        let (Cells { norm, members, panels, .. }, lists) = (self.cells, &mut *self.lists);
        for visitors in self.visitors.chunks(HEIGHT) {
            let rows = filled(visitors);
            let values = rows.map(|row| self.rows[row]);
            for (panel, ids) in panels[cell].iter().zip(members[cell].chunks(WIDTH)) {
                let mut bounds = [[splat(simd, 0.0); 2]; HEIGHT];
                for (bounds, row) in bounds.iter_mut().zip(rows) {
                    *bounds = [splat(simd, lists[row].bound()); 2];
                }
                let Some(sums) = tile(simd, *norm, values, panel, Some(&bounds)) else { continue };
                // One mask for the whole tile leaves one unpredictable branch instead of four.
                let (mut admitted, mut scores) = (0, [[[0.0; LANES]; 2]; HEIGHT]);
                for (place, ([low, high], [bound, _])) in sums.into_iter().zip(bounds).enumerate() {
                    let mask = low.simd_le(bound).to_bitmask() | high.simd_le(bound).to_bitmask() << LANES;
                    admitted |= mask << (place * WIDTH);
                    scores[place] = [low.to_array(), high.to_array()];
                }
                for bit in set_bits(admitted & u64::MAX >> ((HEIGHT - visitors.len()) * WIDTH)) {
                    lists[rows[bit / WIDTH]]
                        .offer(scores.as_flattened().as_flattened()[bit], ids[bit % WIDTH]);
                }
            }
        }
        for &row in &self.visitors {
            lists[row].tighten_if_loose();
            self.radii[row] = norm.distance(lists[row].bound());
        }
    }
}
