//! Lists of neighbors that any thread can improve.
//!
//! A list ends as the best of the points that it was shown, each by the lowest score that it came with, in whatever order they
//! came.

use std::sync::{Mutex, MutexGuard};

use fearless_simd::u32x8;

use super::codes::Codes;
use super::panel::{PANEL, Tile};
use super::vectors::{Vectors, score};
use crate::parallel::Parallel;
use crate::search::dense::kmeans::Scaled;
use crate::search::neighbors::Neighbors;
use crate::search::searcher::TASK_ROWS;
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
    /// As in [`Codes::bounds`].
    pub trusted: f32,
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
        trusted: f32,
        seed: u64,
    ) -> Self {
        let (k, addresses) = (found.k, [found.indices.as_ptr().addr(), found.distances.as_ptr().addr()]);
        let (own, lists) = (queries.is_none(), found.lists_mut().map(Mutex::new).collect());
        Self { points, queries: queries.unwrap_or(points), own, trusted, seed, lists, k, addresses }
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

    /// Shows `points` to a `panel` of `queries`, given their [`Codes::bounds`]. Those that a mere bound does not rule out
    /// are scored in full.
    #[inline(never)]
    pub fn improve(
        &self,
        queries: &Codes,
        panel: usize,
        points: &Codes,
        bounds: &[Tile<f32>],
        scratch: &mut Scratch,
    ) {
        vectorized!(simd => for (row, &query) in queries.ids[panel * PANEL..].iter().take(PANEL).enumerate() {
            let (list, error) = (&mut *self.lock(query), queries.error(panel * PANEL + row));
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
                let Scratch { places, nearest, .. } = scratch;
                // Each merge lowers the reach, and takes time in proportion to k.
                for batch in places.chunks(self.k) {
                    let reach = reach(list);
                    nearest.reset(self.seed, own).limit(list.1[self.k - 1].min(f32::MAX));
                    for &place in batch {
                        let bound = bounds[place / PANEL][row][place % PANEL];
                        let Some(&id) = points.ids.get(place).filter(|&&id| id != own && bound <= reach) else { continue };
                        let score = match bound > (error + points.error(place)) * self.trusted {
                            true => bound * bound,
                            false => score(simd, self.queries.get(query), self.points.get(id)),
                        };
                        if score <= nearest.bound() && makes_way(simd, list, id, score) {
                            nearest.offer(score, id);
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

    /// Scores each list's points in full, and sorts them again. Near queries should follow each other in `order`.
    pub fn rescore(&self, order: &[u32]) {
        let nearest = || Nearest::new(self.k);
        order.chunks(TASK_ROWS).par_for_each_init(nearest, |nearest, queries| {
            vectorized!(simd => for (place, &query) in queries.iter().enumerate() {
                self.prefetch(&queries[place..queries.len().min(place + 2)]);
                let (ids, scores) = &mut *self.lock(query);
                nearest.reset(self.seed, if self.own { query } else { NONE });
                for (rank, &id) in ids.iter().enumerate() {
                    ids.get(rank + 1).inspect(|&&next| self.points.prefetch(next));
                    nearest.offer(score(simd, self.queries.get(query), self.points.get(id)), id);
                }
                nearest.sorted().enumerate().for_each(|(rank, found)| (ids[rank], scores[rank]) = found);
            });
        });
    }
}

/// No point farther than this can enter `list`.
#[inline(always)]
fn reach((_, scores): &List) -> f32 {
    scores[scores.len() - 1].sqrt() * SLACK
}

/// Whether `list` lacks `id`, once any entry of it with a higher `score` is taken out. Points that share several leaves
/// meet in each.
#[inline(always)]
fn makes_way<S: Simd>(simd: S, (ids, scores): &mut List, id: u32, score: f32) -> bool {
    let Some(place) = position(simd, ids, id) else { return true };
    if scores[place] <= score {
        return false;
    }
    ids.copy_within(place + 1.., place);
    scores.copy_within(place + 1.., place);
    (ids[ids.len() - 1], scores[ids.len() - 1]) = (NONE, f32::INFINITY);
    true
}

#[inline(always)]
fn position<S: Simd>(simd: S, ids: &[u32], id: u32) -> Option<usize> {
    let Some(last) = ids.len().checked_sub(LANES) else { return ids.iter().position(|&own| own == id) };
    let mut count = 0;
    // An id is there once at most, but the last block overlaps the one before it.
    for first in (0..ids.len()).step_by(LANES).map(|first| first.min(last)) {
        let found = u32x8::from_slice(simd, &ids[first..][..LANES]).simd_eq(id).to_bitmask();
        count = count.max(if found == 0 { 0 } else { first + 1 + found.trailing_zeros() as usize });
    }
    count.checked_sub(1)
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
