//! What an edge contributes, as a function of its weight p and its squared length.

use crate::simd::{Bytes, Simd, SimdBase, SimdFloat, SimdInt, f32x8, i32x8, log2, splat};

/// A force between the ends of an edge.
pub(crate) trait Law: Copy + Sync {
    /// What is added to the squared length before [`Law::apply`] sees it.
    fn floor(self) -> f32;

    /// The factor on yᵢ − yⱼ. The edge's term of whatever sum is being measured is added to `terms`.
    fn apply<S: Simd>(self, simd: S, weight: f32x8<S>, square: f32x8<S>, terms: &mut f32x8<S>) -> f32x8<S>;
}

/// The attraction of t-SNE and p-SNE, with w = 1 / (1 + d²).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cauchy {
    /// Pulls with p w and measures nothing.
    Kl,
    /// Pulls with p w and measures −p log₂ w.
    KlWithLogLoss,
    /// Pulls with p w and measures √(p w).
    KlWithOverlap,
    /// Pulls with √(p w) w and measures √(p w).
    Hellinger,
}

impl Cauchy {
    /// [`Law::apply`] for a caller that already has w.
    #[inline(always)]
    pub fn with_kernel<S: Simd>(
        self,
        simd: S,
        weight: f32x8<S>,
        kernel: f32x8<S>,
        terms: &mut f32x8<S>,
    ) -> f32x8<S> {
        let product = weight * kernel;
        match self {
            Self::Kl => {}
            Self::KlWithLogLoss => *terms -= weight * log2(simd, kernel),
            Self::KlWithOverlap => *terms += product.sqrt(),
            Self::Hellinger => {
                let overlap = product.sqrt();
                *terms += overlap;
                return overlap * kernel;
            }
        }
        product
    }
}

impl Law for Cauchy {
    fn floor(self) -> f32 {
        1.0
    }

    #[inline(always)]
    fn apply<S: Simd>(self, simd: S, weight: f32x8<S>, square: f32x8<S>, terms: &mut f32x8<S>) -> f32x8<S> {
        self.with_kernel(simd, weight, splat(simd, 1.0) / square, terms)
    }
}

/// [`Cauchy::Kl`] as a type of its own, so that t-SNE's hottest loop has no branch.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PlainKl;

impl Law for PlainKl {
    fn floor(self) -> f32 {
        1.0
    }

    #[inline(always)]
    fn apply<S: Simd>(self, _: S, weight: f32x8<S>, square: f32x8<S>, _: &mut f32x8<S>) -> f32x8<S> {
        weight / square
    }
}

/// UMAP's kernel 1 / (1 + a d²ᵇ). As a [`Law`] it is the attraction, the gradient of p ln(1 + a d²ᵇ).
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Curve {
    b: f32,
    /// What turns b times the bits of d² into the bits of a d²ᵇ.
    bias: f32,
}

impl Curve {
    /// What keeps the repulsion finite at d = 0, as in umap-learn.
    const CORE: f32 = 1e-3;

    pub fn new(a: f64, b: f64) -> Self {
        Self { b: b as f32, bias: ((a.log2() + 127.0 * (1.0 - b)) * f64::from(1 << 23)) as f32 }
    }

    /// a d²ᵇ to 0.1%, for a positive d²: far less than the noise of the negative samples.
    ///
    /// A float's bits, read as an integer, are its logarithm interpolated linearly between powers of two.
    /// A cubic in the mantissa corrects that, on the way there and on the way back.
    #[inline(always)]
    fn power<S: Simd>(self, simd: S, square: f32x8<S>) -> f32x8<S> {
        let bits = square.bitcast::<i32x8<S>>();
        let log = bend(bits.to_float(), bits, [0.42086, -0.15639]);
        let scaled =
            log.mul_add(self.b, self.bias).max(splat(simd, 64.0 * UNIT)).min(splat(simd, 190.0 * UNIT));
        bend(scaled, scaled.to_int(), [-0.30407, -0.07913]).to_int::<i32x8<S>>().bitcast()
    }

    /// The factor on yᵢ − yⱼ in the repulsion between two points, 2b / (d² (1 + a d²ᵇ)). The force is
    /// capped at 4, as in umap-learn.
    #[inline(always)]
    pub fn repulsion<S: Simd>(self, simd: S, square: f32x8<S>) -> f32x8<S> {
        let divisor = (square + Self::CORE) * (self.power(simd, square) + 1.0);
        splat(simd, 2.0 * self.b) / divisor.max(square.sqrt() * (0.5 * self.b))
    }
}

impl Law for Curve {
    fn floor(self) -> f32 {
        1e-8
    }

    #[inline(always)]
    fn apply<S: Simd>(self, simd: S, weight: f32x8<S>, square: f32x8<S>, _: &mut f32x8<S>) -> f32x8<S> {
        let power = self.power(simd, square);
        weight * power * (2.0 * self.b) / square.mul_add(power, square)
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
