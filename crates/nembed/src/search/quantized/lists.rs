//! Lists of neighbors that any thread can improve.
//!
//! A list ends as the best of the points that it was shown, by their exact scores, in whatever order they came.

use std::sync::{Mutex, MutexGuard};

use fearless_simd::u32x8;

use super::panel::{PANEL, Tile};
use super::vectors::{Vectors, score};
use crate::search::dense::kmeans::Scaled;
use crate::search::neighbors::Neighbors;
use crate::search::select::{List, NONE, Nearest};
use crate::simd::{LANES, Simd, SimdBase, SimdMask, f32x8, load, prefetch, set_bits, splat, vectorized};

/// Rounding must not put a tie out of reach.
const SLACK: f32 = 1.0 + 1e-4;

/// The best of `points` so far, for each of `queries`.
pub(super) struct Lists<'a> {
    pub points: &'a Vectors<'a>,
    pub queries: &'a Vectors<'a>,
    /// Whether the queries are the points, and none is its own neighbor.
    pub own: bool,
    /// Whether a bound stands for the distance, so that nothing is scored in full.
    pub is_rough: bool,
    seed: u64,
    lists: Vec<Mutex<List<'a>>>,
    /// The lists' length, and the addresses of their ids and their scores, for prefetching without a lock.
    pub k: usize,
    addresses: [usize; 2],
}

impl<'a> Lists<'a> {
    /// Without `queries`, the points search for each other.
    pub fn new(
        points: &'a Vectors,
        queries: Option<&'a Vectors>,
        found: &'a mut Neighbors,
        seed: u64,
    ) -> Self {
        let (k, addresses) = (found.k, [found.indices.as_ptr().addr(), found.distances.as_ptr().addr()]);
        let (own, lists) = (queries.is_none(), found.lists_mut().map(Mutex::new).collect());
        Self { points, queries: queries.unwrap_or(points), own, is_rough: false, seed, lists, k, addresses }
    }

    /// Starts to fetch the lists of `queries`, which lie all over memory.
    pub fn prefetch(&self, queries: &[u32]) {
        for &query in queries {
            prefetch(&raw const self.lists[query as usize], 1);
            for address in self.addresses {
                prefetch(
                    std::ptr::without_provenance::<u32>(address).wrapping_add(query as usize * self.k),
                    self.k,
                );
            }
        }
    }

    #[inline]
    fn lock(&self, query: u32) -> MutexGuard<'_, List<'a>> {
        self.lists[query as usize].lock().expect("nothing panics under this lock")
    }

    /// The queries whose lists are not full.
    pub fn unfinished(&self) -> Vec<u32> {
        (0..self.lists.len() as u32).filter(|&query| self.lock(query).0.last() == Some(&NONE)).collect()
    }

    /// Shows the points `ids` to a panel of `queries`, given lower bounds on their distances. Those that the bounds
    /// do not rule out are scored in full.
    #[inline(never)]
    pub fn improve(&self, queries: &[u32], ids: &[u32], bounds: &[Tile<f32>], scratch: &mut Scratch) {
        vectorized!(simd => for (row, &query) in queries.iter().enumerate() {
            let (list, vector) = (&mut *self.lock(query), self.queries.get(query));
            let own = if self.own { query } else { NONE };
            let mut range = (f32::NEG_INFINITY, reach(list));
            let is_full = range.1 < f32::INFINITY;
            if is_full {
                scratch.collect(simd, bounds, row, range);
            }
            // Of many, the likeliest go first, which saves scoring most of the others.
            if !is_full || scratch.places.len() > 3 * self.k {
                range.1 = scratch.pivot(simd, bounds, row, self.k).min(range.1);
                scratch.collect(simd, bounds, row, range);
            }
            loop {
                scratch.keep_new(simd, ids, own, list.0);
                let Scratch { places, nearest, .. } = scratch;
                let mut later = places.iter().skip(1);
                // Each merge lowers the reach, and takes time in proportion to k.
                for batch in places.chunks(self.k.div_ceil(2)) {
                    let reach = reach(list);
                    nearest.reset(self.seed, own).limit(list.1[self.k - 1].min(f32::MAX));
                    for &place in batch {
                        if let Some(&next) = later.next().filter(|_| !self.is_rough) {
                            self.points.prefetch(ids[next]);
                        }
                        let bound = bounds[place / PANEL][row][place % PANEL];
                        if bound <= reach {
                            let score = match self.is_rough {
                                true => bound.max(0.0).powi(2),
                                false => score(simd, vector, self.points.get(ids[place])),
                            };
                            if score <= nearest.bound() {
                                nearest.offer(score, ids[place]);
                            }
                        }
                    }
                    nearest.merge_into((list.0, list.1));
                }
                range = (range.1, reach(list));
                if range.0 >= range.1 {
                    break;
                }
                scratch.collect(simd, bounds, row, range);
            }
        });
    }
}

/// No point farther than this can enter `list`.
#[inline(always)]
fn reach((_, scores): &List) -> f32 {
    scores[scores.len() - 1].sqrt() * SLACK
}

#[inline(always)]
fn contains<S: Simd>(simd: S, ids: &[u32], id: u32) -> bool {
    let Some(&last) = ids.last_chunk() else { return ids.contains(&id) };
    let mut found = u32x8::load_array(simd, last).simd_eq(id);
    for &block in ids.as_chunks().0 {
        found |= u32x8::load_array(simd, block).simd_eq(id);
    }
    found.any_true()
}

pub(super) struct Scratch {
    nearest: Nearest,
    places: Vec<usize>,
    minima: Vec<[f32; LANES]>,
}

impl Scratch {
    pub fn new(k: usize) -> Self {
        Self { nearest: Nearest::new(k), places: Vec::new(), minima: Vec::new() }
    }

    /// Lists the places in one row of `bounds` that are above `low`, and not above `high`.
    #[inline(always)]
    fn collect<S: Simd>(&mut self, simd: S, bounds: &[Tile<f32>], row: usize, (low, high): (f32, f32)) {
        self.places.clear();
        for (number, tiles) in bounds.chunks(64 / PANEL).enumerate() {
            let mut inside = 0;
            for (place, tile) in tiles.iter().enumerate() {
                for half in [0, LANES] {
                    let values = load(simd, &tile[row][half..]);
                    inside |=
                        (values.simd_gt(low) & values.simd_le(high)).to_bitmask() << (place * PANEL + half);
                }
            }
            self.places.extend(set_bits(inside).map(|bit| number * 64 + bit));
        }
    }

    /// Keeps the places whose point is neither `own` nor `known`. Points that share several leaves meet in each, so many
    /// are known, and there is no branch on that.
    #[inline(always)]
    fn keep_new<S: Simd>(&mut self, simd: S, ids: &[u32], own: u32, known: &[u32]) {
        let mut kept = 0;
        for at in 0..self.places.len() {
            let Some(&id) = ids.get(self.places[at]) else { break };
            self.places[kept] = self.places[at];
            kept += usize::from((id != own) & !contains(simd, known, id));
        }
        self.places.truncate(kept);
    }

    /// A value with a little over `k` of one row of `bounds` at or below it: the kth least of the minima of 2k groups.
    #[inline(always)]
    fn pivot<S: Simd>(&mut self, simd: S, bounds: &[Tile<f32>], row: usize, k: usize) -> f32 {
        let groups = (2 * k).div_ceil(PANEL);
        self.minima.clear();
        for group in 0..groups {
            let mut least: [f32x8<S>; 2] = [splat(simd, f32::INFINITY); 2];
            for tile in bounds.iter().skip(group).step_by(groups) {
                least = [least[0].min(load(simd, &tile[row])), least[1].min(load(simd, &tile[row][LANES..]))];
            }
            self.minima.extend([least[0].to_array(), least[1].to_array()]);
        }
        // The minimum turns NaN, from input that is not finite, into infinity.
        self.minima.as_flattened_mut().select_nth_unstable_by(k, f32::total_cmp).1.min(f32::INFINITY)
    }
}
