//! The products of a few sparse queries with every point.
//!
//! A feature that many points have is stored with its zeros, in panels of 64 points, so that one entry
//! of a query meets a whole panel in eight vector instructions. The others go through an inverted index.

use rayon::prelude::*;

use crate::Csr;
use crate::simd::*;

/// Points per panel.
pub(super) const PANEL: usize = 8 * LANES;
/// A feature goes into the panels if one point in this many has it: where the two ways cost the same.
const FREQUENT: usize = 12;
const RARE: u32 = u32::MAX;

/// The points' values, by feature.
pub(super) struct Products {
    /// Each feature's place within a panel, or `RARE`.
    slots: Vec<u32>,
    /// How many features the panels hold.
    frequent: usize,
    panels: Vec<[f32; PANEL]>,
    /// Where each rare feature's `(point, value)` pairs begin in `postings`.
    starts: Vec<usize>,
    postings: Vec<(u32, f32)>,
    points: usize,
}

/// A query's entries: `(slot, value)` for frequent features and `(feature, value)` for rare ones.
#[derive(Debug, Clone, Default)]
pub(super) struct Split {
    frequent: Vec<(u32, f32)>,
    rare: Vec<(u32, f32)>,
}

impl Products {
    /// Arranges `value(row, feature, x)` for each entry x of `points`.
    pub fn new(points: &Csr, value: impl Fn(usize, usize, f32) -> f32 + Sync) -> Self {
        let mut slots = vec![0u32; points.cols()];
        points.indices().iter().for_each(|&col| slots[col as usize] += 1);
        let (mut frequent, mut rare_entries) = (0, 0);
        let mut starts = Vec::with_capacity(points.cols() + 1);
        starts.push(0);
        for slot in &mut slots {
            let count = std::mem::replace(slot, RARE) as usize;
            // Until the postings are written, `starts[feature + 1]` is that feature's cursor.
            starts.push(rare_entries);
            if count * FREQUENT > points.rows().max(PANEL) {
                *slot = frequent as u32;
                frequent += 1;
            } else {
                rare_entries += count;
            }
        }
        let mut panels = vec![[0.0; PANEL]; points.rows().div_ceil(PANEL) * frequent];
        panels.par_chunks_mut(frequent.max(1)).enumerate().for_each(|(index, panel)| {
            for row in index * PANEL..points.rows().min((index + 1) * PANEL) {
                for (col, x) in points.entries(row).filter(|&(col, _)| slots[col] != RARE) {
                    panel[slots[col] as usize][row % PANEL] = value(row, col, x);
                }
            }
        });
        let mut postings = vec![(0, 0.0); rare_entries];
        for row in 0..points.rows() {
            for (col, x) in points.entries(row).filter(|&(col, _)| slots[col] == RARE) {
                postings[starts[col + 1]] = (row as u32, value(row, col, x));
                starts[col + 1] += 1;
            }
        }
        Self { slots, frequent, panels, starts, postings, points: points.rows() }
    }

    /// The number of points, rounded up to whole panels.
    pub fn width(&self) -> usize {
        self.points.max(1).next_multiple_of(PANEL)
    }

    pub fn split(&self, entries: impl Iterator<Item = (u32, f32)>) -> Split {
        let mut split = Split::default();
        for (col, value) in entries {
            match self.slots[col as usize] {
                RARE => split.rare.push((col, value)),
                slot => split.frequent.push((slot, value)),
            }
        }
        split
    }

    /// Writes one row of [`Products::width`] sums for each query: of u · v, or of |u| + |v| − |u − v|.
    pub fn multiply(&self, queries: &[Split], overlap: bool, sums: &mut [f32]) {
        if overlap {
            vectorized!(simd => self.kernel::<_, true>(simd, queries, sums));
        } else {
            vectorized!(simd => self.kernel::<_, false>(simd, queries, sums));
        }
    }

    #[inline(always)]
    fn kernel<S: Simd, const OVERLAP: bool>(&self, simd: S, queries: &[Split], sums: &mut [f32]) {
        let width = self.width();
        let zero = splat(simd, 0.0);
        for index in 0..width / PANEL {
            let panel = self.panels.get(index * self.frequent..(index + 1) * self.frequent).unwrap_or(&[]);
            for (query, row) in queries.iter().zip(sums.chunks_exact_mut(width)) {
                let mut totals = [zero; PANEL / LANES];
                for &(slot, value) in &query.frequent {
                    let u = splat(simd, value);
                    for (total, lanes) in totals.iter_mut().zip(panel[slot as usize].chunks_exact(LANES)) {
                        let v = load(simd, lanes);
                        *total = if OVERLAP {
                            // Twice the smaller size where the signs agree, without cancellation.
                            let shared = (v * value.signum()).max(zero).min(u.abs());
                            *total + (shared + shared)
                        } else {
                            u.mul_add(v, *total)
                        };
                    }
                }
                for (total, lanes) in totals.iter().zip(row[index * PANEL..].chunks_exact_mut(LANES)) {
                    total.store_slice(lanes);
                }
            }
        }
        for (query, row) in queries.iter().zip(sums.chunks_exact_mut(width)) {
            for &(col, u) in &query.rare {
                for &(point, v) in &self.postings[self.starts[col as usize]..self.starts[col as usize + 1]] {
                    row[point as usize] +=
                        if OVERLAP { 2.0 * (v * u.signum()).max(0.0).min(u.abs()) } else { u * v };
                }
            }
        }
    }
}
