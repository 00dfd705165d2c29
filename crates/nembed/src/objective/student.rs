//! The map kernel of t-SNE and p-SNE.

use std::f32::consts::LN_2;

use super::term::Term;
use crate::Result;
use crate::simd::{Simd, SimdBase, SimdFloat, exp2, f32x8, log2, splat};

/// w = uᵛ with u = 1 / (1 + d² / ν), for ν degrees of freedom. At 1 this is the Cauchy kernel. More give it a
/// lighter tail, which keeps a continuum whole; fewer split clusters further (Kobak et al. 2019).
///
/// The derivative of ln w in d² is −u for any ν, so the gradients keep their form.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Student {
    dof: f32,
    power: Power,
}

/// The powers that need no logarithm.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Power {
    One,
    Two,
    Three,
    Half,
    Other,
}

impl Student {
    /// 1 / (1 + d²).
    pub const CAUCHY: Self = Self { dof: 1.0, power: Power::One };

    /// The kernel of `dof` degrees of freedom.
    pub fn new(dof: f64) -> Result<Self> {
        crate::error::require("dof", dof, 0.1..=1000.0)?;
        let power = match dof {
            1.0 => Power::One,
            2.0 => Power::Two,
            3.0 => Power::Three,
            0.5 => Power::Half,
            _ => Power::Other,
        };
        Ok(Self { dof: dof as f32, power })
    }

    /// ν.
    pub fn dof(self) -> f64 {
        self.dof.into()
    }

    #[inline(always)]
    pub(super) fn offset(self) -> f32 {
        self.dof
    }

    /// `count` times w, from ν + d². Weighing the value first saves a multiplication in the hottest loop.
    #[inline(always)]
    pub(super) fn similarity<S: Simd>(self, simd: S, count: f32x8<S>, square: f32x8<S>) -> Term<S> {
        let base = splat(simd, self.dof) / square;
        let value = match self.power {
            Power::One => base,
            Power::Two => base * base,
            Power::Three => base * base * base,
            Power::Half => base.sqrt(),
            // The value stops short of the subnormal numbers, which are slow.
            Power::Other => exp2(simd, (log2(simd, base) * self.dof).max(splat(simd, -60.0))),
        } * count;
        Term::new(value, -(value * base))
    }

    /// −ln w, from ν + d². Its slope is u.
    #[inline(always)]
    pub(super) fn negative_log<S: Simd>(self, simd: S, square: f32x8<S>) -> Term<S> {
        let base = splat(simd, self.dof) / square;
        Term::new(log2(simd, base) * (-self.dof * LN_2), base)
    }
}
