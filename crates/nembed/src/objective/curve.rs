//! UMAP's map kernel.

use std::f32::consts::LN_2;

use super::term::Term;
use crate::Result;
use crate::error::require;
use crate::simd::{Bytes, Simd, SimdBase, SimdFloat, SimdInt, exp2, f32x8, i32x8, log2, splat};

/// w = 1 / (1 + a d²ᵇ).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Curve {
    parameters: (f64, f64),
    b: f32,
    /// What turns b times the bits of d² into the bits of a d²ᵇ.
    bias: f32,
}

impl Curve {
    /// The kernel of these parameters.
    pub fn new(a: f64, b: f64) -> Result<Self> {
        require("a", a, 1e-10..=1e10)?;
        require("b", b, 0.01..=100.0)?;
        let bias = ((a.log2() + 127.0 * (1.0 - b)) * f64::from(1 << 23)) as f32;
        Ok(Self { parameters: (a, b), b: b as f32, bias })
    }

    /// The kernel that umap-learn fits to these settings.
    pub fn fitted(min_dist: f64, spread: f64) -> Result<Self> {
        require("spread", spread, 1e-2..=1e2)?;
        require("min_dist", min_dist, 0.0..=spread)?;
        let (a, b) = fit_curve(min_dist, spread);
        Self::new(a, b)
    }

    /// `(a, b)`.
    pub fn parameters(self) -> (f64, f64) {
        self.parameters
    }

    /// w at the squared distance `square`.
    pub(super) fn at(self, square: f64) -> f64 {
        1.0 / (1.0 + self.parameters.0 * square.powf(self.parameters.1))
    }

    /// b.
    #[inline(always)]
    pub(super) fn exponent(self) -> f32 {
        self.b
    }

    /// −ln w in full precision, for a positive d².
    #[inline(always)]
    pub(super) fn negative_log<S: Simd>(self, simd: S, square: f32x8<S>) -> Term<S> {
        let log_a = splat(simd, (self.parameters.0 as f32).log2());
        let power = exp2(simd, log2(simd, square).mul_add(splat(simd, self.b), log_a).min(splat(simd, 60.0)));
        Term::new(log2(simd, power + 1.0) * LN_2, power * self.b / square.mul_add(power, square))
    }

    /// a d²ᵇ for a positive d². Its error of 0.1% is far less than the noise of the negative samples.
    ///
    /// A float's bits, read as an integer, are its logarithm interpolated linearly between powers of two.
    /// A cubic in the mantissa corrects that, on the way there and on the way back.
    #[inline(always)]
    pub(super) fn quick_power<S: Simd>(self, simd: S, square: f32x8<S>) -> f32x8<S> {
        let bits = square.bitcast::<i32x8<S>>();
        let log = bend(bits.to_float(), bits, [0.42086, -0.15639]);
        let scaled =
            log.mul_add(self.b, self.bias).max(splat(simd, 64.0 * UNIT)).min(splat(simd, 190.0 * UNIT));
        bend(scaled, scaled.to_int(), [-0.30407, -0.07913]).to_int::<i32x8<S>>().bitcast()
    }
}

/// One step of a float's exponent, in its bits.
const UNIT: f32 = (1 << 23) as f32;

/// `value` + t (1 − t) (first + second · t) in those steps, where t is the mantissa of `bits`.
#[inline(always)]
fn bend<S: Simd>(value: f32x8<S>, bits: i32x8<S>, [first, second]: [f32; 2]) -> f32x8<S> {
    let t: f32x8<S> = (bits & (UNIT as i32 - 1)).to_float();
    t.mul_add(-second / (UNIT * UNIT), (second - first) / UNIT).mul_add(t, first).mul_add(t, value)
}

/// The `(a, b)` for which 1 / (1 + a d²ᵇ) is nearest, by least squares on 300 distances up to 3 · `spread`,
/// to a curve that is 1 up to `min_dist` and then decays as exp(−d / `spread`).
fn fit_curve(min_dist: f64, spread: f64) -> (f64, f64) {
    // Gauss-Newton in (ln a, b), with distances in units of `spread`.
    let (mut log_a, mut b) = (0.0, 1.0);
    for _ in 0..40 {
        let (mut aa, mut ab, mut bb, mut along_a, mut along_b) = (0.0, 0.0, 0.0, 0.0, 0.0);
        for distance in (1..300).map(|step| 3.0 * f64::from(step) / 299.0) {
            let value = 1.0 / (1.0 + f64::exp(log_a + 2.0 * b * distance.ln()));
            let residual = (min_dist / spread - distance).min(0.0).exp() - value;
            let by_a = -value * (1.0 - value);
            let by_b = by_a * 2.0 * distance.ln();
            (aa, ab, bb) = (aa + by_a * by_a, ab + by_a * by_b, bb + by_b * by_b);
            (along_a, along_b) = (along_a + by_a * residual, along_b + by_b * residual);
        }
        let determinant = aa * bb - ab * ab;
        log_a += (bb * along_a - ab * along_b) / determinant;
        b += (aa * along_b - ab * along_a) / determinant;
    }
    (log_a.exp() / spread.powf(2.0 * b), b)
}

#[cfg(test)]
mod tests {
    use super::fit_curve;

    #[test]
    fn the_curve_is_the_least_squares_fit() {
        // From SciPy's curve_fit.
        for (min_dist, spread, expected) in [
            (0.1, 1.0, (1.576943, 0.895061)),
            (0.0, 1.0, (1.932808, 0.790495)),
            (1.0, 1.0, (0.114976, 1.929237)),
            (0.5, 2.0, (0.258879, 1.057500)),
        ] {
            let (a, b) = fit_curve(min_dist, spread);
            assert!((a / expected.0 - 1.0).abs() < 1e-4 && (b - expected.1).abs() < 1e-4, "{a} {b}");
        }
    }
}
