//! The loop over pairs of points that the exact sum and the tree share, in up to three dimensions.

use super::positions::Vectors;
use crate::objective::Loss;
use crate::simd::{LANES, Simd, SimdBase, SimdFloat, f32x8, load, splat, vectorized};

/// Eight points, or eight cells that each stand for several. Unused lanes have no mass.
#[derive(Debug, Clone, Copy)]
#[repr(align(32))]
pub(super) struct PointBlock<const D: usize> {
    pub axes: [[f32; LANES]; D],
    pub masses: [f32; LANES],
}

impl<const D: usize> PointBlock<D> {
    pub const EMPTY: Self = Self { axes: [[0.0; LANES]; D], masses: [0.0; LANES] };
    /// The values per point of the [`Vectors`] that such blocks come from.
    pub const STRIDE: usize = D.next_power_of_two();

    /// Up to eight of `positions`.
    pub fn of(positions: &Vectors, points: impl Iterator<Item = usize>) -> Self {
        let mut block = Self::EMPTY;
        for (lane, point) in points.enumerate() {
            block.axes.iter_mut().zip(positions.get(point)).for_each(|(axis, &value)| axis[lane] = value);
            block.masses[lane] = 1.0;
        }
        block
    }

    /// The position of a point among `blocks`.
    #[inline(always)]
    pub fn position(blocks: &[Self], point: usize) -> [f32; D] {
        std::array::from_fn(|axis| blocks[point / LANES].axes[axis][point % LANES])
    }

    /// The vectors from these points to `target`, and their squared lengths plus `offset`.
    #[inline(always)]
    pub fn seen_from<S: Simd>(&self, simd: S, target: &[f32; D], offset: f32) -> ([f32x8<S>; D], f32x8<S>) {
        let (mut gaps, mut square) = ([splat(simd, 0.0); D], splat(simd, offset));
        for axis in 0..D {
            gaps[axis] = splat(simd, target[axis]) - load(simd, &self.axes[axis]);
            square = gaps[axis].mul_add(gaps[axis], square);
        }
        (gaps, square)
    }
}

/// A running Σ slope · gap.
#[derive(Clone, Copy)]
pub(super) struct Force<S: Simd, const D: usize>([f32x8<S>; D]);

impl<S: Simd, const D: usize> Force<S, D> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([splat(simd, 0.0); D])
    }

    #[inline(always)]
    pub fn add(&mut self, slope: f32x8<S>, gaps: &[f32x8<S>; D]) {
        for (sum, gap) in self.0.iter_mut().zip(gaps) {
            *sum = slope.mul_add(*gap, *sum);
        }
    }

    #[inline(always)]
    pub fn store(self, out: &mut [f32]) {
        for (out, sum) in out.iter_mut().zip(self.0) {
            *out = sum.reduce_sum();
        }
    }
}

/// [`repel`] for some loss.
pub(super) type Repel<'a, const D: usize> =
    &'a (dyn Fn(&[PointBlock<D>], &[PointBlock<D>], &mut [f32]) -> f64 + Sync);

/// Sets the `forces` on the first points of `targets` from `sources`, which include them. Returns their part of Z.
#[inline(never)]
pub(super) fn repel<L: Loss, const D: usize>(
    loss: L,
    targets: &[PointBlock<D>],
    sources: &[PointBlock<D>],
    forces: &mut [f32],
) -> f64 {
    let own = f64::from(loss.repulsion_at(0.0));
    vectorized!(simd => {
        let (loss, mut partition) = (loss, 0.0);
        for (point, force) in forces.chunks_exact_mut(PointBlock::<D>::STRIDE).enumerate() {
            let (target, mut sum, mut values) = (PointBlock::position(targets, point), Force::zero(simd), splat(simd, 0.0));
            for block in sources {
                let (gaps, square) = block.seen_from(simd, &target, loss.kernel().offset());
                let term = loss.repulsion(simd, load(simd, &block.masses), square);
                if L::IS_NORMALIZED {
                    values += term.value;
                }
                sum.add(term.slope, &gaps);
            }
            sum.store(force);
            partition += f64::from(values.reduce_sum()) - own;
        }
        partition
    })
}
