//! Top-k selection: keeping the best few of a stream of candidates. Every search ranks through [`Nearest`].

use crate::random::hash;
use crate::simd::{
    LANES, Simd, SimdBase, SimdFloat, SimdMask, for_each_up_to, i32x8, load, padded, splat, vectorized,
};
use crate::sort::sort_keys;

/// The id of no point: an empty place in a list, or the own id of a query that is not one of the points.
pub(crate) const NONE: u32 = u32::MAX;

/// One row's neighbors and their scores, nearest first. Empty places come last, with an infinite score.
pub(crate) type List<'l> = (&'l mut [u32], &'l mut [f32]);

/// The `k` lowest scores offered so far.
///
/// Candidates collect in a buffer that is cut back to about `k` whenever it fills, which costs less than
/// a heap. Ties fall in a seeded order that differs from row to row and does not depend on the order of
/// the offers.
#[derive(Debug, Clone)]
pub(crate) struct Nearest {
    scores: Vec<f32>,
    ids: Vec<u32>,
    len: usize,
    k: usize,
    bound: f32,
    own: u32,
    salt: u32,
    /// Scratch for exact ordering: each score's bits above its scrambled id.
    keys: Vec<u64>,
}

impl Nearest {
    pub fn new(k: usize) -> Self {
        // A cut takes time in proportion to the buffer, so with room for k more it costs a constant for each offer.
        let capacity = 2 * (k + LANES);
        let (scores, ids) = (vec![0.0; capacity], vec![0; capacity]);
        Self { scores, ids, len: 0, k, bound: f32::INFINITY, own: NONE, salt: 0, keys: Vec::new() }
    }

    /// Starts afresh for the point `own`, which is not its own neighbor, or for a query if that is [`NONE`].
    #[inline]
    pub fn reset(&mut self, seed: u64, own: u32) -> &mut Self {
        (self.len, self.bound, self.own) = (0, f32::INFINITY, own);
        self.salt = hash(seed, own.into()) as u32;
        self
    }

    /// Asks for no score above `bound`.
    #[inline]
    pub fn limit(&mut self, bound: f32) -> &mut Self {
        self.bound = self.bound.min(bound);
        self
    }

    /// Nothing above this can be among the best `k`, so kernels need not offer it.
    #[inline(always)]
    pub fn bound(&self) -> f32 {
        self.bound
    }

    /// Offers a candidate that has not been offered before. Its score may be negative, not NaN.
    #[inline(always)]
    pub fn offer(&mut self, score: f32, id: u32) {
        (self.scores[self.len], self.ids[self.len]) = (score, id);
        self.len += usize::from(id != self.own);
        if self.len == self.scores.len() {
            self.tighten();
        }
    }

    /// Offers those of `scores` that are within the bound, each with its place as its id.
    pub fn offer_all(&mut self, scores: &[f32]) -> &mut Self {
        self.offer_from(0, scores)
    }

    /// As [`Nearest::offer_all`], where the ids begin at `first`.
    pub fn offer_from(&mut self, first: usize, scores: &[f32]) -> &mut Self {
        vectorized!(simd => for_each_up_to(simd, scores, self.bound, |place, score| {
            self.offer(score, (first + place) as u32);
            self.bound
        }));
        self
    }

    /// Lowers the bound, if enough has come in to make that worth its cost.
    #[inline]
    pub fn tighten_if_loose(&mut self) {
        if self.len > self.k + self.k / 2 || (self.len >= self.k && self.bound == f32::INFINITY) {
            self.tighten();
        }
    }

    /// The best `k` as `(id, score)`, nearest first.
    pub fn sorted(&mut self) -> impl ExactSizeIterator<Item = (u32, f32)> {
        self.sort();
        self.keys.iter().map(|&key| decode(key, self.salt))
    }

    /// Moves the candidates into `list`, which holds none of them and keeps the best `k` of both. Returns the first
    /// place that changed, or `k`.
    #[inline(always)]
    pub fn merge_into(&mut self, (ids, scores): List) -> usize {
        if self.len == 0 {
            return self.k;
        }
        self.sort();
        self.len = 0;
        // Merging from the far end needs no second list. An entry moves back by the number of candidates before it.
        let mut place = ids.len();
        for (before, &key) in self.keys.iter().enumerate().rev() {
            let (id, score) = decode(key, self.salt);
            let loses_tie = |other: u32| other == NONE || scramble(other ^ self.salt) > key as u32;
            while place > 0
                && scores[place - 1] >= score
                && (scores[place - 1] > score || loses_tie(ids[place - 1]))
            {
                if place + before < ids.len() {
                    (ids[place + before], scores[place + before]) = (ids[place - 1], scores[place - 1]);
                }
                place -= 1;
            }
            if place + before < ids.len() {
                (ids[place + before], scores[place + before]) = (id, score);
            }
        }
        self.limit(scores[self.k - 1]);
        place
    }

    /// Cuts `k` or more candidates to little more than the best `k`.
    fn tighten(&mut self) {
        let Some(bound) = vectorized!(simd => threshold(simd, &self.scores[..self.len], self.k)) else {
            // Ties, or a very uneven spread, need an exact selection.
            self.encode();
            self.keys.select_nth_unstable(self.k - 1);
            for (place, &key) in self.keys[..self.k].iter().enumerate() {
                (self.ids[place], self.scores[place]) = decode(key, self.salt);
            }
            (self.len, self.bound) = (self.k, self.scores[self.k - 1]);
            return;
        };
        let (scores, ids, mut kept) = (&mut self.scores[..self.len], &mut self.ids[..self.len], 0);
        for place in 0..scores.len() {
            let score = scores[place];
            (scores[kept], ids[kept]) = (score, ids[place]);
            kept += usize::from(score <= bound);
        }
        (self.len, self.bound) = (kept, bound);
    }

    /// Leaves the best `k` in `keys`, in order.
    #[inline(always)]
    fn sort(&mut self) {
        if self.len > self.k + self.k / 4 {
            self.tighten();
        }
        self.encode();
        if self.len > 1 {
            sort_keys(&mut self.keys);
        }
        self.keys.truncate(self.k);
    }

    #[inline(always)]
    fn encode(&mut self) {
        let key = |(&score, id)| u64::from(ordered_bits(score)) << 32 | u64::from(scramble(id ^ self.salt));
        self.keys.clear();
        self.keys.extend(self.scores[..self.len].iter().zip(&self.ids).map(key));
    }
}

/// The places of the `k` least of `values`, least first. NaN is never among them.
pub(super) fn least(values: &[f32], k: usize) -> Vec<u32> {
    Nearest::new(k).offer_all(values).sorted().map(|(place, _)| place).collect()
}

/// A value with from `k` to 9/8 `k` of `values` at or below it. Each round counts the values under eight evenly spaced
/// probes, which narrows the range ninefold without a branch on the data. An exact selection in its place makes the
/// dense search a fifth slower.
#[inline(always)]
fn threshold<S: Simd>(simd: S, values: &[f32], k: usize) -> Option<f32> {
    let (mut lows, mut highs) = (splat(simd, f32::INFINITY), splat(simd, f32::NEG_INFINITY));
    for block in values.chunks(LANES) {
        let block = load(simd, &padded(block, block[0]));
        (lows, highs) = (lows.min(block), highs.max(block));
    }
    let (mut low, mut high, mut count) = (lows.reduce_min(), highs.reduce_max(), values.len());
    for _ in 0..4 {
        if count <= k + k / 8 {
            return Some(high);
        }
        let probes = load(simd, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]).mul_add((high - low) / 9.0, low);
        let mut counts = i32x8::splat(simd, 0);
        for &value in values {
            counts -= probes.simd_ge(value).to_vector();
        }
        let too_low = counts.simd_lt(k as i32).to_bitmask().count_ones() as usize;
        if too_low > 0 {
            low = probes[too_low - 1];
        }
        if too_low < LANES {
            (high, count) = (probes[too_low], counts[too_low] as usize);
        }
    }
    None
}

#[inline(always)]
fn decode(key: u64, salt: u32) -> (u32, f32) {
    (unscramble(key as u32) ^ salt, from_ordered_bits((key >> 32) as u32))
}

/// Maps floats to integers of the same order. Adding zero makes −0 and +0 one value.
#[inline(always)]
fn ordered_bits(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
}

#[inline(always)]
fn from_ordered_bits(bits: u32) -> f32 {
    f32::from_bits(bits ^ ((!bits as i32 >> 31) as u32 | 1 << 31))
}

/// 2³² over the golden ratio, which spreads consecutive ids evenly.
const MULTIPLIER: u32 = 0x9e37_79b1;
/// The inverse of `MULTIPLIER` modulo 2³².
const INVERSE: u32 = 0x0e8b_2f51;

/// A hash that can be undone, so that a key holds both the order of ties and the id.
#[inline(always)]
fn scramble(id: u32) -> u32 {
    let mixed = id.wrapping_mul(MULTIPLIER);
    (mixed ^ (mixed >> 16)).wrapping_mul(MULTIPLIER)
}

#[inline(always)]
fn unscramble(code: u32) -> u32 {
    let mixed = code.wrapping_mul(INVERSE);
    (mixed ^ (mixed >> 16)).wrapping_mul(INVERSE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    /// The best `k` for the point `own`, when they are offered in `order` and merged `batch` at a time.
    fn best(scores: &[f32], order: &[u32], k: usize, own: u32, batch: usize) -> Vec<(u32, f32)> {
        let (mut nearest, mut ids, mut kept) = (Nearest::new(k), vec![NONE; k], vec![f32::INFINITY; k]);
        nearest.reset(1, own);
        for batch in order.chunks(batch) {
            for &id in batch {
                if scores[id as usize] <= nearest.bound() {
                    nearest.offer(scores[id as usize], id);
                }
            }
            let before = ids.clone();
            let first = nearest.merge_into((&mut ids, &mut kept));
            assert_eq!(first, before.iter().zip(&ids).take_while(|(old, new)| old == new).count());
        }
        ids.into_iter().zip(kept).collect()
    }

    #[test]
    fn keeps_what_a_full_sort_keeps() {
        let mut rng = Rng::new(0, 0);
        let scores: Vec<f32> = (0..500).map(|_| rng.normal() as f32).collect();
        let mut sorted: Vec<(u32, f32)> = (0..).zip(scores.iter().copied()).collect();
        sorted.sort_by(|a, b| a.1.total_cmp(&b.1));
        for (k, batch) in [1, 7, 300, 499].into_iter().flat_map(|k| [(k, 1), (k, 30), (k, 500)]) {
            assert_eq!(best(&scores, &rng.permutation(500), k, NONE, batch), sorted[..k]);
            assert_eq!(best(&scores, &rng.permutation(500), k, sorted[0].0, batch), sorted[1..=k]);
            assert!(least(&scores, k).iter().eq(sorted[..k].iter().map(|(place, _)| place)));
        }
    }

    #[test]
    fn ties_depend_on_the_row_and_not_on_the_order_of_offers() {
        for scores in [[1.0; 500], [f32::INFINITY; 500]] {
            let mut rng = Rng::new(0, 0);
            let first = best(&scores, &rng.permutation(500), 10, 0, 500);
            assert_eq!(first, best(&scores, &rng.permutation(500), 10, 0, 7));
            assert_ne!(first, best(&scores, &rng.permutation(500), 10, 1, 500));
        }
    }
}
