//! Sums of a kernel over weighted places in the map.

use std::f32::consts::LN_2;

use crate::simd::*;

/// A function of the squared distance s. UMAP's two are singular at zero, so they add `core` to s.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kernel {
    /// 1 / (1 + s).
    Cauchy,
    /// 1 / √(1 + s).
    RootCauchy,
    /// ln(1 + s).
    LogCauchy,
    /// ln(1 + a sᵇ).
    Pull { a: f32, b: f32, core: f32 },
    /// ln(1 + 1 / (a sᵇ)).
    Push { a: f32, b: f32, core: f32 },
}

impl Kernel {
    /// The value and its derivative in s.
    #[inline(always)]
    fn at<S: Simd>(self, simd: S, square: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
        let one = splat(simd, 1.0);
        match self {
            Self::Cauchy => {
                let cauchy = one / (square + 1.0);
                (cauchy, -(cauchy * cauchy))
            }
            Self::RootCauchy => {
                let cauchy = one / (square + 1.0);
                let root = cauchy.sqrt();
                (root, root * cauchy * -0.5)
            }
            Self::LogCauchy => (log2(simd, square + 1.0) * LN_2, one / (square + 1.0)),
            Self::Pull { a, b, core } | Self::Push { a, b, core } => {
                let square = square + core;
                let log_power = log2(simd, square).mul_add(splat(simd, b), splat(simd, a.log2()));
                let log_power = log_power.min(splat(simd, 60.0));
                let power = exp2(simd, log_power);
                let (log, slope) = (log2(simd, power + 1.0), splat(simd, b) / (square * (power + 1.0)));
                match self {
                    Self::Pull { .. } => (log * LN_2, slope * power),
                    _ => ((log - log_power) * LN_2, -slope),
                }
            }
        }
    }
}

/// Weighted places, in blocks of eight: their weights, then their coordinates axis by axis.
pub(super) struct Cloud {
    dims: usize,
    len: usize,
    blocks: Vec<[f32; LANES]>,
    partial_gradient: Vec<[f32; LANES]>,
}

impl Cloud {
    pub fn new(dims: usize) -> Self {
        Self { dims, len: 0, blocks: Vec::new(), partial_gradient: vec![[0.0; LANES]; dims] }
    }

    pub fn clear(&mut self) {
        self.len = 0;
        self.blocks.clear();
    }

    #[inline]
    pub fn push(&mut self, place: &[f32], weight: f32) {
        let lane = self.len % LANES;
        if lane == 0 {
            self.blocks.resize(self.blocks.len() + self.dims + 1, [0.0; LANES]);
        }
        let start = self.blocks.len() - self.dims - 1;
        self.blocks[start][lane] = weight;
        self.blocks[start + 1..].iter_mut().zip(place).for_each(|(axis, &value)| axis[lane] = value);
        self.len += 1;
    }

    /// Σ weight · kernel(|at − place|²), and the same sum of the kernel's derivative. Writes the first
    /// sum's gradient.
    pub fn sum(&mut self, kernel: Kernel, at: &[f32], gradient: &mut [f32]) -> (f32, f32) {
        vectorized!(simd => self.sum_with(simd, kernel, at, gradient))
    }

    #[inline(always)]
    fn sum_with<S: Simd>(&mut self, simd: S, kernel: Kernel, at: &[f32], gradient: &mut [f32]) -> (f32, f32) {
        let zero = splat(simd, 0.0);
        let (mut values, mut slopes) = (zero, zero);
        self.partial_gradient.fill([0.0; LANES]);
        for block in self.blocks.chunks_exact(self.dims + 1) {
            let (weight, axes) = (load(simd, &block[0]), &block[1..]);
            let mut square = zero;
            for (axis, &own) in axes.iter().zip(at) {
                let gap = splat(simd, own) - load(simd, axis);
                square = gap.mul_add(gap, square);
            }
            let (value, slope) = kernel.at(simd, square);
            let slope = slope * weight;
            values = value.mul_add(weight, values);
            slopes += slope;
            for ((axis, &own), partial) in axes.iter().zip(at).zip(&mut self.partial_gradient) {
                *partial = slope.mul_add(splat(simd, own) - load(simd, axis), load(simd, partial)).into();
            }
        }
        let total = |lanes: [f32; LANES]| lanes.iter().sum::<f32>();
        gradient.iter_mut().zip(&self.partial_gradient).for_each(|(sum, &lanes)| *sum = 2.0 * total(lanes));
        (total(values.into()), total(slopes.into()))
    }
}
