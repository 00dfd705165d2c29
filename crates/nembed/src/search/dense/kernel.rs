//! Distances from four rows to sixteen points at a time.
//!
//! The kernel takes differences rather than expanding the square, so nothing cancels and no candidate
//! needs rescoring.

use crate::Dense;
use crate::simd::{LANES, Simd, SimdBase, SimdFloat, SimdMask, f32x8, last_lanes, load, splat, vectorized};

/// Points per panel.
pub(super) const WIDTH: usize = 2 * LANES;
/// Rows per call of [`tile`]. Their sums fill half of the sixteen vector registers.
pub(super) const HEIGHT: usize = 4;
/// Features between two checks of whether a tile can be abandoned. A check costs about as much as one feature.
const STRIDE: usize = 16;

/// One value for each of [`HEIGHT`] rows and each point of a panel.
pub(super) type Tile<S> = [[f32x8<S>; 2]; HEIGHT];

/// One feature of the points of a panel.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(super) struct Line([f32; WIDTH]);

/// What is gathered over the features. The result is a *score*: it ranks as the distance does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::search) enum Norm {
    Squares,
    Magnitudes,
    Largest,
}

impl Norm {
    #[inline(always)]
    pub fn distance(self, score: f32) -> f32 {
        match self {
            Self::Squares => score.sqrt(),
            Self::Magnitudes | Self::Largest => score,
        }
    }

    pub fn score(self, a: &[f32], b: &[f32]) -> f32 {
        vectorized!(simd => self.score_by(simd, a, b))
    }

    /// [`Norm::score`], within a loop that has chosen its instructions.
    #[inline(always)]
    pub(super) fn score_by<S: Simd>(self, simd: S, a: &[f32], b: &[f32]) -> f32 {
        let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
        let mut sums = splat(simd, 0.0);
        for (a, b) in a_blocks.iter().zip(b_blocks) {
            sums = self.gather(sums, load(simd, a) - load(simd, b));
        }
        sums = self.gather(sums, last_lanes(simd, a, a_rest) - last_lanes(simd, b, b_rest));
        if self == Self::Largest { sums.reduce_max() } else { sums.reduce_sum() }
    }

    #[inline(always)]
    fn gather<S: Simd>(self, sums: f32x8<S>, differences: f32x8<S>) -> f32x8<S> {
        match self {
            Self::Squares => differences.mul_add(differences, sums),
            Self::Magnitudes => sums + differences.abs(),
            Self::Largest => sums.max(differences.abs()),
        }
    }
}

/// Points stored feature by feature, [`WIDTH`] at a time. Unused places are NaN, which no bound admits.
#[derive(Debug, Clone)]
pub(super) struct Panels {
    dims: usize,
    lines: Vec<Line>,
}

impl Panels {
    pub fn new<'a>(dims: usize, points: impl ExactSizeIterator<Item = &'a [f32]>) -> Self {
        let mut lines = vec![Line([f32::NAN; WIDTH]); points.len().div_ceil(WIDTH) * dims];
        for (place, point) in points.enumerate() {
            let panel = &mut lines[place / WIDTH * dims..][..dims];
            panel.iter_mut().zip(point).for_each(|(line, &value)| line.0[place % WIDTH] = value);
        }
        Self { dims, lines }
    }

    /// Every row of `points`.
    pub fn of(points: &Dense) -> Self {
        Self::new(points.cols(), points.values().chunks(points.cols()))
    }

    #[inline(always)]
    pub(super) fn iter(&self) -> std::slice::ChunksExact<'_, Line> {
        self.lines.chunks_exact(self.dims)
    }

    /// Writes the scores of each of `rows` against the points, padded to whole panels, and returns that width.
    pub fn scores(&self, norm: Norm, rows: &[&[f32]], scores: &mut Vec<f32>) -> usize {
        let width = self.iter().len() * WIDTH;
        scores.resize(rows.len().next_multiple_of(HEIGHT) * width, 0.0);
        vectorized!(simd => self.fill_scores(simd, norm, rows, scores, width));
        width
    }

    #[inline(always)]
    fn fill_scores<S: Simd>(&self, simd: S, norm: Norm, rows: &[&[f32]], scores: &mut [f32], width: usize) {
        for (group, scores) in rows.chunks(HEIGHT).zip(scores.chunks_mut(HEIGHT * width)) {
            for (number, panel) in self.iter().enumerate() {
                let sums = tile(simd, norm, filled(group), panel, None).expect("nothing bounds the tile");
                for (row, [low, high]) in sums.into_iter().enumerate() {
                    let place = &mut scores[row * width + number * WIDTH..][..WIDTH];
                    low.store_slice(&mut place[..LANES]);
                    high.store_slice(&mut place[LANES..]);
                }
            }
        }
    }

    /// For each of `rows`, the place of its nearest point; the first of equals.
    pub fn nearest(&self, norm: Norm, rows: &[&[f32]]) -> Vec<u32> {
        let (mut scores, mut places) = (Vec::new(), Vec::with_capacity(rows.len()));
        for batch in rows.chunks(64) {
            let width = self.scores(norm, batch, &mut scores);
            vectorized!(simd => {
                for scores in scores.chunks_exact(width).take(batch.len()) {
                    places.push(first_minimum(simd, scores));
                }
            });
        }
        places
    }
}

#[inline(always)]
fn first_minimum<S: Simd>(simd: S, scores: &[f32]) -> u32 {
    let mut least = splat(simd, f32::INFINITY);
    for lanes in scores.chunks_exact(LANES) {
        least = least.min_precise(load(simd, lanes));
    }
    let least = least.reduce_min();
    for (block, lanes) in scores.chunks_exact(LANES).enumerate() {
        let found = load(simd, lanes).simd_eq(least).to_bitmask();
        if found != 0 {
            return (block * LANES) as u32 + found.trailing_zeros();
        }
    }
    0
}

/// A short group, filled up by repeating its last member.
#[inline(always)]
pub(super) fn filled<T: Copy>(group: &[T]) -> [T; HEIGHT] {
    std::array::from_fn(|row| group[row.min(group.len() - 1)])
}

/// The scores of `rows` against a panel, or `None` once all of them have passed their bounds.
#[inline(always)]
pub(super) fn tile<S: Simd>(
    simd: S,
    norm: Norm,
    rows: [&[f32]; HEIGHT],
    panel: &[Line],
    bounds: Option<&Tile<S>>,
) -> Option<Tile<S>> {
    let mut sums = [[splat(simd, 0.0); 2]; HEIGHT];
    let mut done = 0;
    while done < panel.len() {
        // A short last stretch is not worth a check of its own.
        let len = if panel.len() - done < STRIDE + STRIDE / 2 { panel.len() - done } else { STRIDE };
        let lines = &panel[done..][..len];
        let values = [
            &rows[0][done..][..len],
            &rows[1][done..][..len],
            &rows[2][done..][..len],
            &rows[3][done..][..len],
        ];
        match norm {
            // A constant in each arm takes the choice out of the loop.
            Norm::Squares => accumulate(simd, Norm::Squares, values, lines, &mut sums),
            Norm::Magnitudes => accumulate(simd, Norm::Magnitudes, values, lines, &mut sums),
            Norm::Largest => accumulate(simd, Norm::Largest, values, lines, &mut sums),
        }
        done += len;
        if let Some(bounds) = bounds {
            let mut alive = sums[0][0].simd_le(bounds[0][0]) | sums[0][1].simd_le(bounds[0][1]);
            for row in 1..HEIGHT {
                alive |= sums[row][0].simd_le(bounds[row][0]) | sums[row][1].simd_le(bounds[row][1]);
            }
            if alive.all_false() {
                return None;
            }
        }
    }
    Some(sums)
}

#[inline(always)]
fn accumulate<S: Simd>(simd: S, norm: Norm, rows: [&[f32]; HEIGHT], lines: &[Line], sums: &mut Tile<S>) {
    for (feature, line) in lines.iter().enumerate() {
        let points = [load(simd, &line.0), load(simd, &line.0[LANES..])];
        for (row, sums) in rows.iter().zip(sums.iter_mut()) {
            let value = splat(simd, row[feature]);
            for (sum, points) in sums.iter_mut().zip(points) {
                *sum = norm.gather(*sum, points - value);
            }
        }
    }
    // A product restores the NaN of an unused place, which a maximum may drop.
    if norm == Norm::Largest {
        for sums in sums {
            sums[0] = load(simd, &lines[0].0).mul_add(0.0, sums[0]);
            sums[1] = load(simd, &lines[0].0[LANES..]).mul_add(0.0, sums[1]);
        }
    }
}
