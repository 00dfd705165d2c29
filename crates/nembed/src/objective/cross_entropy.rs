//! UMAP's loss.

use std::f32::consts::LN_2;

use super::curve::Curve;
use super::kernel::Kernel;
use super::loss::{Loss, Sums, Total};
use super::term::Term;
use crate::Result;
use crate::error::require;
use crate::simd::{Simd, SimdBase, SimdFloat, f32x8, log2, splat};

/// The strongest force between two points, as in umap-learn. Without a cap it is infinite at a distance of zero.
const CAP: f32 = 4.0;

/// The cross-entropy −Σ p ln w over the edges, and −Σ ln(1 − w) over random pairs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CrossEntropy {
    kernel: Curve,
    repulsion: f64,
    /// The distance within which the repulsion is capped, and a d²ᵇ there.
    capped_distance: f32,
    capped_power: f32,
}

impl CrossEntropy {
    /// The loss in which all pairs together weigh `repulsion` times as much as the edges.
    pub fn new(kernel: Curve, repulsion: f64) -> Result<Self> {
        require("the weight of the repulsion", repulsion, 0.0..=1e10)?;
        // The force 2b w / d falls with d and is below 2b / d, so bisection finds where it meets the cap.
        let (a, b) = kernel.parameters();
        let reach = 2.0 * b / f64::from(CAP);
        let (mut near, mut far) = (0.0, reach);
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = f64::midpoint(near, far);
            *(if middle < reach * kernel.at(middle * middle) { &mut near } else { &mut far }) = middle;
        }
        Ok(Self {
            kernel,
            repulsion,
            capped_distance: far as f32,
            capped_power: (a * far.powf(2.0 * b)) as f32,
        })
    }
}

impl Loss for CrossEntropy {
    #[inline(always)]
    fn kernel(self) -> Kernel {
        Kernel::Curve(self.kernel)
    }

    /// −p ln w = p ln(1 + a d²ᵇ).
    #[inline(always)]
    fn attraction<S: Simd>(self, simd: S, affinity: f32x8<S>, square: f32x8<S>) -> Term<S> {
        let power = self.kernel.quick_power(simd, square);
        let slope = power * self.kernel.exponent() / square.mul_add(power, square);
        Term::new(log2(simd, power + 1.0) * LN_2, slope).times(affinity)
    }

    /// −ln(1 − w) = ln(1 + 1 / (a d²ᵇ)), which goes on as a straight line in d where the force is capped.
    #[inline(always)]
    fn repulsion<S: Simd>(self, simd: S, count: f32x8<S>, square: f32x8<S>) -> Term<S> {
        let (power, distance, b) =
            (self.kernel.quick_power(simd, square), square.sqrt(), self.kernel.exponent());
        let odds = splat(simd, 1.0) / power.max(splat(simd, self.capped_power));
        let line = (splat(simd, self.capped_distance) - distance).max(splat(simd, 0.0)) * CAP;
        let slope = splat(simd, -b) / square.mul_add(power, square).max(distance * (2.0 * b / CAP));
        Term::new(log2(simd, odds + 1.0) * LN_2 + line, slope).times(count)
    }

    fn total(self, sums: Sums) -> Total {
        Total::with_repulsion(self.repulsion * sums.mass / sums.points.powi(2))
    }
}
