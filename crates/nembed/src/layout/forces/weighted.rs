//! The forces on one free point from weighted points that stay where they are.

use crate::objective::Loss;
use crate::simd::*;

/// Which of a loss's terms acts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    /// The weights are affinities.
    Attraction,
    /// The weights are numbers of points.
    Repulsion,
}

/// Points in blocks of eight: their weights, then their coordinates axis by axis.
pub(crate) struct WeightedPoints {
    side: Side,
    /// What is added to each squared distance.
    softening: f32,
    len: usize,
    blocks: Vec<[f32; LANES]>,
    /// For each axis, the lanes of the last sum's gradient.
    gradient: Vec<[f32; LANES]>,
}

impl WeightedPoints {
    pub fn new(side: Side, dims: usize, softening: f32) -> Self {
        Self { side, softening, len: 0, blocks: Vec::new(), gradient: vec![[0.0; LANES]; dims] }
    }

    pub fn clear(&mut self) {
        self.len = 0;
        self.blocks.clear();
    }

    #[inline]
    pub fn push(&mut self, place: &[f32], weight: f32) {
        let (lane, size) = (self.len % LANES, self.gradient.len() + 1);
        if lane == 0 {
            self.blocks.resize(self.blocks.len() + size, [0.0; LANES]);
        }
        let start = self.blocks.len() - size;
        self.blocks[start][lane] = weight;
        self.blocks[start + 1..].iter_mut().zip(place).for_each(|(axis, &value)| axis[lane] = value);
        self.len += 1;
    }

    /// The sums of the values, the penalties and the slopes of the terms between these points and one that is `at`
    /// some place.
    pub fn sum(&mut self, loss: impl Loss, at: &[f32]) -> [f32; 3] {
        let (side, offset, gradient) =
            (self.side, loss.kernel().offset() + self.softening, &mut self.gradient[..]);
        gradient.fill([0.0; LANES]);
        vectorized!(simd => {
            let (loss, [mut values, mut penalties, mut slopes]) = (loss, [splat(simd, 0.0); 3]);
            for block in self.blocks.chunks_exact(gradient.len() + 1) {
                let (weight, axes, mut square) = (load(simd, &block[0]), &block[1..], splat(simd, offset));
                for (axis, &own) in axes.iter().zip(at) {
                    let gap = splat(simd, own) - load(simd, axis);
                    square = gap.mul_add(gap, square);
                }
                let term = match side {
                    Side::Attraction => loss.attraction(simd, weight, square),
                    Side::Repulsion => loss.repulsion(simd, weight, square),
                };
                (values, penalties, slopes) = (values + term.value, penalties + term.penalty, slopes + term.slope);
                for ((axis, &own), sum) in axes.iter().zip(at).zip(&mut *gradient) {
                    *sum = term.slope.mul_add(splat(simd, own) - load(simd, axis), load(simd, sum)).into();
                }
            }
            [values.reduce_sum(), penalties.reduce_sum(), slopes.reduce_sum()]
        })
    }

    /// The gradient of the values and the penalties of the last sum.
    pub fn gradient(&self) -> impl Iterator<Item = f32> {
        self.gradient.iter().map(|lanes| 2.0 * lanes.iter().sum::<f32>())
    }
}
