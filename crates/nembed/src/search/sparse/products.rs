//! The products of a few sparse queries with every point.
//!
//! A feature that many points have is stored with its zeros, in panels of 64 points, so that one entry
//! of a query meets a whole panel in eight vector instructions. The others go through an inverted index.

use crate::parallel::Parallel;
use crate::simd::*;

/// Points per panel.
pub(super) const PANEL: usize = 8 * LANES;
/// A feature goes into the panels if one point in this many has it: where the two ways cost the same.
const FREQUENT: usize = 12;
/// The features of a panel that are in the first-level cache at a time. They take 24 KB.
const BAND: usize = 96;
const RARE: u32 = u32::MAX;

/// One feature of one panel, on whole cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lane([f32; PANEL]);

/// The points' values, by feature.
pub(super) struct Products {
    /// Each feature's place within a panel, or `RARE`.
    slots: Vec<u32>,
    /// How many features the panels hold.
    frequent: usize,
    panels: Vec<Lane>,
    /// Where each rare feature's `(point, value)` pairs begin in `postings`.
    starts: Vec<usize>,
    postings: Vec<(u32, f32)>,
    points: usize,
}

/// A query's entries: `(slot, value)` for frequent features and `(feature, value)` for rare ones.
#[derive(Debug, Clone, Default)]
pub(super) struct Split {
    frequent: Vec<(u32, f32)>,
    /// Where each band begins in `frequent`, and where the last ends.
    bands: Vec<usize>,
    rare: Vec<(u32, f32)>,
}

impl Products {
    /// Arranges the `(feature, value)` pairs of each point.
    pub fn new(points: &[Vec<(u32, f32)>], features: usize) -> Self {
        let mut slots = vec![0u32; features];
        points.iter().flatten().for_each(|&(col, _)| slots[col as usize] += 1);
        let (mut frequent, mut rare_entries) = (0, 0);
        let mut starts = Vec::with_capacity(features + 1);
        starts.push(0);
        for slot in &mut slots {
            let count = std::mem::replace(slot, RARE) as usize;
            // Until the postings are written, `starts[feature + 1]` is that feature's cursor.
            starts.push(rare_entries);
            if count * FREQUENT > points.len().max(PANEL) {
                *slot = frequent as u32;
                frequent += 1;
            } else {
                rare_entries += count;
            }
        }
        let mut panels = vec![Lane([0.0; PANEL]); points.len().div_ceil(PANEL) * frequent];
        panels.chunks_mut(frequent.max(1)).zip(points.chunks(PANEL)).par_for_each(|(panel, points)| {
            for (place, point) in points.iter().enumerate() {
                for &(col, value) in point.iter().filter(|entry| slots[entry.0 as usize] != RARE) {
                    panel[slots[col as usize] as usize].0[place] = value;
                }
            }
        });
        let mut postings = vec![(0, 0.0); rare_entries];
        for (place, point) in (0..).zip(points) {
            for &(col, value) in point.iter().filter(|entry| slots[entry.0 as usize] == RARE) {
                let cursor = &mut starts[col as usize + 1];
                postings[*cursor] = (place, value);
                *cursor += 1;
            }
        }
        Self { slots, frequent, panels, starts, postings, points: points.len() }
    }

    /// About how many processor cycles one of these points takes against another.
    pub fn cycles_per_pair(&self) -> f64 {
        let squares =
            |counts: &mut dyn Iterator<Item = usize>| counts.map(|count| (count as f64).powi(2)).sum::<f64>();
        let rare = squares(&mut self.starts.windows(2).map(|span| span[1] - span[0]));
        let frequent = self.panels.iter().flat_map(|lane| &lane.0).filter(|&&value| value != 0.0).count();
        let points = self.points as f64;
        1.0 + (frequent as f64 / points + FREQUENT as f64 * rare / points.powi(2)) / LANES as f64
    }

    /// The number of points, rounded up to whole panels.
    pub fn width(&self) -> usize {
        self.points.max(1).next_multiple_of(PANEL)
    }

    /// Sorts out a query's entries, whose features must ascend if any point has them.
    pub fn split(&self, entries: &[(u32, f64)], split: &mut Split) {
        split.frequent.resize(entries.len(), (0, 0.0));
        split.rare.resize(entries.len(), (0, 0.0));
        // Each entry is written to both lists and kept in one, since a branch here cannot be predicted.
        let (mut frequent, mut rare) = (0, 0);
        for &(col, value) in entries {
            let slot = self.slots[col as usize];
            split.frequent[frequent] = (slot, value as f32);
            split.rare[rare] = (col, value as f32);
            frequent += usize::from(slot != RARE);
            rare += usize::from(slot == RARE);
        }
        split.frequent.truncate(frequent);
        split.rare.truncate(rare);
        let start = |band: usize| split.frequent.partition_point(|entry| (entry.0 as usize) < band * BAND);
        split.bands.clear();
        split.bands.extend((0..=self.frequent.div_ceil(BAND)).map(start));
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
        let mut running = vec![[zero; PANEL / LANES]; queries.len()];
        for index in 0..width / PANEL {
            let panel = &self.panels[index * self.frequent..][..self.frequent];
            for band in 0..self.frequent.div_ceil(BAND) {
                let next = panel.as_ptr().wrapping_add(self.frequent.min((band + 1) * BAND));
                for (number, (query, running)) in queries.iter().zip(&mut running).enumerate() {
                    // A full tile of queries fetches the next band, a little each.
                    prefetch(next.wrapping_add(2 * number), if 2 * number < BAND { 2 } else { 0 });
                    let mut totals = *running;
                    for &(slot, value) in &query.frequent[query.bands[band]..query.bands[band + 1]] {
                        let (u, values) = (splat(simd, value), &panel[slot as usize].0);
                        // Indices, unlike zipped iterators, keep the totals in registers in every build.
                        for part in 0..PANEL / LANES {
                            let v = load(simd, &values[part * LANES..]);
                            totals[part] = if OVERLAP {
                                // Twice the smaller size where the signs agree, without cancellation.
                                let shared = (v * value.signum()).max(zero).min(u.abs());
                                totals[part] + (shared + shared)
                            } else {
                                u.mul_add(v, totals[part])
                            };
                        }
                    }
                    *running = totals;
                }
            }
            for (totals, row) in running.iter_mut().zip(sums.chunks_exact_mut(width)) {
                let (out, _) = row[index * PANEL..][..PANEL].as_chunks_mut::<LANES>();
                for part in 0..PANEL / LANES {
                    out[part] = totals[part].to_array();
                    totals[part] = zero;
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
