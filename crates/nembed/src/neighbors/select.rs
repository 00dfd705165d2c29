//! Keeping the best few of a stream of candidates.

use crate::random::hash;

/// The `k` smallest dissimilarities offered so far.
///
/// Candidates collect in a buffer that is cut back to `k` whenever it fills, which costs less than a heap.
/// Each is one integer, its dissimilarity above its scrambled id, so ties fall in a seeded order that
/// differs from row to row and does not depend on the order of the offers.
#[derive(Debug, Clone)]
pub(crate) struct Nearest {
    keys: Vec<u64>,
    k: usize,
    capacity: usize,
    bound: f32,
    salt: u32,
}

impl Nearest {
    pub fn new(k: usize) -> Self {
        let capacity = 2 * k + 8;
        Self { keys: Vec::with_capacity(capacity), k, capacity, bound: f32::INFINITY, salt: 0 }
    }

    /// Empties the list. `row` names the order of its ties; queries all pass the same value.
    pub fn reset(&mut self, seed: u64, row: u64) {
        self.keys.clear();
        self.bound = f32::INFINITY;
        self.salt = hash(seed, row) as u32;
    }

    /// Nothing above this can be among the best `k`, so kernels need not offer it.
    #[inline(always)]
    pub fn bound(&self) -> f32 {
        self.bound
    }

    /// Offers a candidate that has not been offered before. Its dissimilarity may be negative, not NaN.
    #[inline(always)]
    pub fn offer(&mut self, dissimilarity: f32, id: u32) {
        self.keys.push(u64::from(ordered_bits(dissimilarity)) << 32 | u64::from(scramble(id ^ self.salt)));
        if self.keys.len() == self.capacity {
            self.tighten();
        }
    }

    /// Cuts the list to the best `k`, which makes [`Nearest::bound`] as low as it can be.
    pub fn tighten(&mut self) {
        if self.keys.len() >= self.k && self.k > 0 {
            let last = *self.keys.select_nth_unstable(self.k - 1).1;
            self.bound = from_ordered_bits((last >> 32) as u32);
        }
        self.keys.truncate(self.k);
    }

    /// Tightens only if enough has come in to make that worth its cost.
    #[inline]
    pub fn tighten_if_loose(&mut self) {
        if self.keys.len() > self.k + self.k / 2 || (self.bound == f32::INFINITY && self.keys.len() >= self.k)
        {
            self.tighten();
        }
    }

    /// The best `k` as `(id, dissimilarity)`, nearest first.
    pub fn sorted(&mut self) -> impl ExactSizeIterator<Item = (u32, f32)> {
        self.tighten();
        self.keys.sort_unstable();
        self.keys
            .iter()
            .map(|&key| (unscramble(key as u32) ^ self.salt, from_ordered_bits((key >> 32) as u32)))
    }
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

const MULTIPLIER: u32 = 0x9e37_79b1;
/// The inverse of `MULTIPLIER` modulo 2³².
const INVERSE: u32 = 0x0e8b_2f51;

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

    fn best(values: &[f32], order: &[u32], k: usize, row: u64) -> Vec<(u32, f32)> {
        let mut nearest = Nearest::new(k);
        nearest.reset(1, row);
        for &id in order {
            if values[id as usize] <= nearest.bound() {
                nearest.offer(values[id as usize], id);
            }
        }
        nearest.sorted().collect()
    }

    #[test]
    fn keeps_what_a_full_sort_keeps() {
        let mut rng = Rng::new(0, 0);
        let values: Vec<f32> = (0..500).map(|_| rng.normal() as f32).collect();
        let mut sorted: Vec<(u32, f32)> = (0..).zip(values.iter().copied()).collect();
        sorted.sort_by(|a, b| a.1.total_cmp(&b.1));
        for k in [1, 7, 300, 500] {
            assert_eq!(best(&values, &rng.permutation(500), k, 0), sorted[..k]);
        }
    }

    #[test]
    fn ties_depend_on_the_row_and_not_on_the_order_of_offers() {
        let (mut rng, values) = (Rng::new(0, 0), [1.0; 500]);
        let first = best(&values, &rng.permutation(500), 10, 0);
        assert_eq!(first, best(&values, &rng.permutation(500), 10, 0));
        assert_ne!(first, best(&values, &rng.permutation(500), 10, 1));
    }
}
