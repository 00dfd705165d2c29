//! One pair's part of a loss.

use crate::simd::{Simd, f32x8, splat};

/// What each of eight pairs of points adds to a cost. The loops are compiled for each loss, so a field that a loop
/// does not read is never computed.
#[derive(Clone, Copy)]
pub struct Term<S: Simd> {
    /// The pair's part of the loss.
    pub value: f32x8<S>,
    /// A further cost that shapes the map but is not reported, such as p-SNE's cohesion.
    pub penalty: f32x8<S>,
    /// The derivative of `value` + `penalty` in the pair's squared distance.
    pub slope: f32x8<S>,
}

impl<S: Simd> Term<S> {
    /// A term with no penalty.
    #[inline(always)]
    pub fn new(value: f32x8<S>, slope: f32x8<S>) -> Self {
        Self { value, penalty: splat(value.simd, 0.0), slope }
    }

    /// The term with a weight on it.
    #[inline(always)]
    pub fn times(self, weight: f32x8<S>) -> Self {
        Self { value: self.value * weight, penalty: self.penalty * weight, slope: self.slope * weight }
    }
}
