//! t-SNE's loss.

use super::kernel::Kernel;
use super::loss::{Loss, Sums, Total};
use super::student::Student;
use super::term::Term;
use crate::simd::{Simd, f32x8};

/// The KL divergence Σ p ln(p / q) of q = w / Z from affinities p that sum to 1, under this kernel w.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Kl(pub Student);

impl Loss for Kl {
    const IS_NORMALIZED: bool = true;

    #[inline(always)]
    fn kernel(self) -> Kernel {
        Kernel::Student(self.0)
    }

    /// −p ln w.
    #[inline(always)]
    fn attraction<S: Simd>(self, simd: S, affinity: f32x8<S>, square: f32x8<S>) -> Term<S> {
        self.0.negative_log(simd, square).times(affinity)
    }

    /// w.
    #[inline(always)]
    fn repulsion<S: Simd>(self, simd: S, count: f32x8<S>, square: f32x8<S>) -> Term<S> {
        self.0.similarity(simd, count, square)
    }

    fn total(self, sums: Sums) -> Total {
        let value = sums.negative_entropy + sums.attraction + sums.mass * sums.repulsion.ln();
        Total { value: Some(value), ..Total::with_repulsion(sums.repulsion.recip()) }
    }
}
