//! p-SNE's loss.

use super::kernel::Kernel;
use super::loss::{Loss, Sums, Total};
use super::student::Student;
use super::term::Term;
use crate::Result;
use crate::error::require;
use crate::simd::{Simd, SimdFloat, f32x8, splat};

/// The Hellinger distance H = √(1 − B) between q = w / Z and affinities p that sum to 1, where B = Σ √(p q).
///
/// The descent follows −2 ln B = −2 ln Σ √(p w) + ln Z, which has the same minima and the repulsion of t-SNE.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hellinger {
    kernel: Student,
    cohesion: f32,
    /// 1 with the soft core, and 0 without.
    soft_core: f32,
    /// Σ √(p w) when it was last measured; `None` during the warm-up.
    overlap: Option<f32>,
}

impl Hellinger {
    /// The loss with two corrections, neither of which is part of the reported distance.
    ///
    /// - The attraction gives up on long edges, so clusters of high dimension swell until they touch. `cohesion` is
    ///   the weight of a KL attraction that only long edges feel: −ln w = ν Σₖ (1 − u)ᵏ / k from its third term on.
    /// - A group with too few members to reach its share of Z would shrink to a point. A soft core prevents that: the
    ///   attraction is multiplied by 1 − w², so the shortest edges do not pull.
    pub fn new(kernel: Student, cohesion: f64, has_soft_core: bool) -> Result<Self> {
        require("cohesion", cohesion, 0.0..=100.0)?;
        Ok(Self { kernel, cohesion: cohesion as f32, soft_core: has_soft_core.into(), overlap: Some(0.0) })
    }
}

impl Loss for Hellinger {
    const IS_NORMALIZED: bool = true;
    const IS_LINEAR: bool = false;

    #[inline(always)]
    fn kernel(self) -> Kernel {
        Kernel::Student(self.kernel)
    }

    /// −2 √(p w).
    #[inline(always)]
    fn attraction<S: Simd>(self, simd: S, affinity: f32x8<S>, square: f32x8<S>) -> Term<S> {
        let (similarity, kl) = (
            self.kernel.similarity(simd, splat(simd, 1.0), square).value,
            self.kernel.negative_log(simd, square),
        );
        let root = (affinity * similarity).sqrt();
        let value = root * -2.0;
        let Some(overlap) = self.overlap else {
            // This attraction would leave distant points stranded, so the map unfolds under that of t-SNE.
            return Term { value, penalty: affinity * kl.value - value, slope: affinity * kl.slope };
        };
        if self.cohesion == 0.0 && self.soft_core == 0.0 {
            return Term::new(value, root * kl.slope);
        }
        // The whole attraction is later divided by the overlap, which the cohesion must not be.
        let (cohesion, stretch) = (affinity * (self.cohesion * overlap), splat(simd, 1.0) - kl.slope);
        let tail = kl.value - stretch * (stretch * 0.5 + 1.0) * self.kernel.dof() as f32;
        let core = root * similarity * similarity * self.soft_core;
        Term {
            value,
            penalty: cohesion * tail + core * 0.4,
            slope: cohesion.mul_add(stretch * stretch, root - core) * kl.slope,
        }
    }

    /// w.
    #[inline(always)]
    fn repulsion<S: Simd>(self, simd: S, count: f32x8<S>, square: f32x8<S>) -> Term<S> {
        self.kernel.similarity(simd, count, square)
    }

    /// The loss of the p-SNE paper.
    #[inline(always)]
    fn plain(self) -> Option<Self> {
        let overlap = Some(self.overlap?);
        Some(Self { kernel: Student::CAUCHY, cohesion: 0.0, soft_core: 0.0, overlap })
            .filter(|&own| own == self)
    }

    fn total(self, sums: Sums) -> Total {
        let overlap = (-0.5 * sums.attraction).max(1e-30);
        let coefficient = overlap / sums.repulsion.sqrt();
        let distance = (sums.mass.midpoint(1.0) - coefficient).max(0.0).sqrt();
        let total = Total { value: Some(distance), ..Total::with_repulsion(sums.repulsion.recip()) };
        match self.overlap {
            None => total,
            // A distance below 1e-4 is the rounding error of the sums.
            Some(_) => Total {
                attraction_cost: Some(-2.0 * overlap.ln()),
                attraction: overlap.recip(),
                scale: coefficient / distance.max(1e-4),
                ..total
            },
        }
    }

    fn linearized(self, attraction: Option<f64>) -> Self {
        Self { overlap: attraction.map(|sum| -0.5 * sum as f32), ..self }
    }
}
