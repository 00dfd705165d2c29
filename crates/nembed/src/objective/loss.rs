//! What every loss provides.

use super::kernel::Kernel;
use super::term::Term;
use crate::simd::{Simd, f32x8, splat, vectorized};

/// How a map is compared with a graph: a function of two sums, the attraction over the graph's edges and the repulsion
/// over all pairs of points. Fitting and placing know a loss by this trait alone.
///
/// The terms are inlined into the innermost loops, so mark them `#[inline(always)]`. Their `square` is the squared
/// distance plus [`Kernel::offset`].
pub trait Loss: Copy + std::fmt::Debug + Send + Sync + 'static {
    /// Whether the loss divides the map's kernel by its sum Z, as t-SNE's does. Only such a loss has its sums measured
    /// and its value reported.
    const IS_NORMALIZED: bool = false;

    /// Whether an edge pulls in proportion to its affinity, whatever the other edges do. Otherwise no sample of the
    /// edges can stand in for them, and a run begins with a warm-up; see [`Loss::linearized`].
    const IS_LINEAR: bool = true;

    /// The similarity of two points in the map.
    fn kernel(self) -> Kernel;

    /// The cost of edges of this `affinity`.
    fn attraction<S: Simd>(self, simd: S, affinity: f32x8<S>, square: f32x8<S>) -> Term<S>;

    /// The cost of `count` pairs of points at one distance.
    fn repulsion<S: Simd>(self, simd: S, count: f32x8<S>, square: f32x8<S>) -> Term<S>;

    /// How the two sums make the loss.
    fn total(self, sums: Sums) -> Total;

    /// The loss near a map whose attraction sums to `attraction`. `None` asks for a linear loss for the warm-up.
    fn linearized(self, _attraction: Option<f64>) -> Self {
        self
    }

    /// The same loss with its settings written as constants, if they are the plainest. A loop that is compiled for it
    /// then holds none of the other settings' branches.
    #[inline(always)]
    fn plain(self) -> Option<Self> {
        None
    }

    /// Whether the loops sum the attraction's values, in a step that `measures` the loss or does not.
    #[inline(always)]
    fn sums_attraction(measures: bool) -> bool {
        !Self::IS_LINEAR || (Self::IS_NORMALIZED && measures)
    }

    /// The value of [`Loss::repulsion`] at one squared distance, which has no offset.
    fn repulsion_at(self, square: f32) -> f32 {
        vectorized!(simd => self.repulsion(simd, splat(simd, 1.0), splat(simd, square + self.kernel().offset())).value[0])
    }
}

/// The sums that a loss is made of. They are over ordered pairs, so each pair counts twice.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sums {
    /// How many points there are.
    pub points: f64,
    /// Σ p over the affinities p.
    pub mass: f64,
    /// Σ p ln p.
    pub negative_entropy: f64,
    /// The sum of the values of [`Loss::attraction`].
    pub attraction: f64,
    /// The sum of the values of [`Loss::repulsion`], which is Z for a normalized loss.
    pub repulsion: f64,
}

/// A loss as a whole. Its gradient at point i is
///
/// ```text
/// scale · Σⱼ (attraction · the slope of edge ij + repulsion · the slope of pair ij) (yᵢ − yⱼ)
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Total {
    /// The value that is reported.
    pub value: Option<f64>,
    /// The attraction's part of the cost that is followed, if that is not its sum. `attraction` is its derivative.
    pub attraction_cost: Option<f64>,
    /// The weight of the attraction.
    pub attraction: f64,
    /// The weight of the repulsion.
    pub repulsion: f64,
    /// The factor that the adaptive update rules leave out of their steps.
    pub scale: f64,
}

impl Total {
    /// The attraction plus so many times the `repulsion`. The scale is 4 because a pair counts twice, and the gradient
    /// of its squared distance is 2 (yᵢ − yⱼ).
    pub fn with_repulsion(repulsion: f64) -> Self {
        Self { value: None, attraction_cost: None, attraction: 1.0, repulsion, scale: 4.0 }
    }
}
