//! What an edge contributes, as a function of its weight p and its squared length.

use crate::simd::{Simd, SimdBase, SimdFloat, exp2, f32x8, log2, splat};

/// A force between the ends of an edge.
pub(crate) trait Law: Copy + Sync {
    /// The factor on yᵢ − yⱼ, and the edge's term of whatever sum is being measured.
    fn apply<S: Simd>(self, simd: S, weight: f32x8<S>, square: f32x8<S>) -> (f32x8<S>, f32x8<S>);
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
    pub fn with_kernel<S: Simd>(self, simd: S, weight: f32x8<S>, kernel: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
        let product = weight * kernel;
        match self {
            Self::Kl => (product, splat(simd, 0.0)),
            Self::KlWithLogLoss => (product, -weight * log2(simd, kernel)),
            Self::KlWithOverlap => (product, product.sqrt()),
            Self::Hellinger => {
                let overlap = product.sqrt();
                (overlap * kernel, overlap)
            }
        }
    }
}

impl Law for Cauchy {
    #[inline(always)]
    fn apply<S: Simd>(self, simd: S, weight: f32x8<S>, square: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
        self.with_kernel(simd, weight, splat(simd, 1.0) / (square + 1.0))
    }
}

/// UMAP's kernel 1 / (1 + a d²ᵇ). As a [`Law`] it is the attraction, the gradient of p ln(1 + a d²ᵇ).
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Curve {
    pub a: f32,
    pub b: f32,
}

impl Curve {
    /// What keeps the repulsion finite at d = 0, as in umap-learn.
    pub const CORE: f32 = 1e-3;

    /// a d²ᵇ, for a positive d².
    #[inline(always)]
    fn power<S: Simd>(self, simd: S, square: f32x8<S>) -> f32x8<S> {
        exp2(simd, (log2(simd, square) * self.b).min(splat(simd, 60.0))) * self.a
    }

    /// The factor on yᵢ − yⱼ in the repulsion between two points, 2b / (d² (1 + a d²ᵇ)). The force is
    /// capped at 4, as in umap-learn.
    #[inline(always)]
    pub fn repulsion<S: Simd>(self, simd: S, square: f32x8<S>) -> f32x8<S> {
        let square = square + 1e-12;
        let divisor = (square + Self::CORE) * (self.power(simd, square) + 1.0);
        splat(simd, 2.0 * self.b) / divisor.max(square.sqrt() * (0.5 * self.b))
    }
}

impl Law for Curve {
    #[inline(always)]
    fn apply<S: Simd>(self, simd: S, weight: f32x8<S>, square: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
        let square = square + 1e-8;
        let power = self.power(simd, square);
        (weight * power * (2.0 * self.b) / square.mul_add(power, square), splat(simd, 0.0))
    }
}
