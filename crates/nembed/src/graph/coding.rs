//! An edge in one word: its end in the low bits, and its weight in the rest.

use crate::simd::{Bytes, Simd, f32x8, i32x8};

/// The most points that a graph may have: an edge's end must leave room for its weight.
pub(crate) const MAX_POINTS: usize = 1 << 27;

/// The bits of a float that a code leaves out: the sign and the top of the exponent.
const DROPPED: u32 = 4;
/// What is taken from the bits of a weight's share of the heaviest, so that 1 has the largest exponent that is left.
const LOWERED: u32 = 96 << 23;
const SMALLEST_NORMAL: u32 = 1 << 23;

/// How the weights of one graph are rounded.
///
/// A weight's *code* is a float with five bits of exponent, relative to the heaviest weight. Codes order as weights do. They
/// are exact to 0.05% among 100,000 points and to 0.4% among a million. Among ten million they are
/// within 6%, and among the most they are powers of two, which costs a map nothing that shows. They are zero below a billionth of the heaviest.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Coding {
    /// The bits of a word that hold the end.
    pub end_mask: u32,
    per_heaviest: f32,
    /// What the float in a code is multiplied by.
    unit: f32,
}

impl Coding {
    /// For a graph of so many `points`, whose weights are at most `heaviest`, which is at most 1.
    pub fn new(points: usize, heaviest: f32) -> Self {
        assert!(points <= MAX_POINTS, "an edge's end leaves no room for its weight");
        // A power of two scales without rounding.
        let heaviest = f32::from_bits(heaviest.max(1e-20).to_bits().next_multiple_of(SMALLEST_NORMAL));
        let unit = f32::from_bits(heaviest.to_bits() + LOWERED);
        Self { end_mask: points.next_power_of_two() as u32 - 1, per_heaviest: heaviest.recip(), unit }
    }

    /// A word without its end. A weight past the heaviest counts as that.
    #[inline(always)]
    pub fn code(self, weight: f32) -> u32 {
        let bits = (weight * self.per_heaviest).to_bits().min(1f32.to_bits()).saturating_sub(LOWERED);
        if bits < SMALLEST_NORMAL { 0 } else { ((bits << DROPPED) + self.end_mask / 2) & !self.end_mask }
    }

    #[inline(always)]
    pub fn weight(self, word: u32) -> f32 {
        f32::from_bits((word & !self.end_mask) >> DROPPED) * self.unit
    }

    /// [`Coding::weight`] of eight words.
    #[inline(always)]
    pub fn weights<S: Simd>(self, words: i32x8<S>) -> f32x8<S> {
        let codes = words.bitcast::<fearless_simd::u32x8<S>>() & !self.end_mask;
        (codes >> DROPPED).bitcast::<f32x8<S>>() * self.unit
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;
    use crate::simd::{SimdBase, vectorized};

    #[test]
    fn a_weight_comes_back_within_half_a_step_whatever_its_end() {
        let mut rng = Rng::new(0, 0);
        for (points, error) in
            [(100, 1e-6), (100_000, 5e-4), (1_000_000, 4e-3), (1 << 24, 0.0625), (MAX_POINTS, 0.5)]
        {
            for heaviest in [1.0, 0.3, 1e-9] {
                let coding = Coding::new(points, heaviest);
                let weights = (0..500).map(|_| heaviest * (-20.0 * rng.uniform() as f32).exp());
                for weight in weights.chain([heaviest]) {
                    let word = coding.code(weight) | (points as u32 - 1);
                    assert!((coding.weight(word) / weight - 1.0).abs() <= error, "{weight} among {points}");
                    let lane = vectorized!(simd => coding.weights(i32x8::splat(simd, word as i32))[0]);
                    assert_eq!(lane, coding.weight(word));
                }
                assert_eq!([0.0, 1e-10 * heaviest].map(|weight| coding.code(weight)), [0, 0]);
            }
        }
    }
}
